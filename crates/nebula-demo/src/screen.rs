//! The window, and the surface that frames are drawn to.

use crate::game::Game;
use crate::hud::{self, Hud};
use crate::render::{Gpu, Renderer, is_linear};
use anyhow::{Context, Result};
use nebula_terrain::Terrain;
use nebula_terrain::mesh::Streamer;
use std::sync::Arc;
use wgpu::{CurrentSurfaceTexture, TextureFormat};
use winit::dpi::{LogicalSize, PhysicalSize};
use winit::event_loop::ActiveEventLoop;
use winit::window::{CursorGrabMode, Window};

pub struct Screen {
    pub window: Arc<Window>,
    pub hud: Hud,
    /// Whether the window system has said that none of the window shows.
    pub is_occluded: bool,
    instance: wgpu::Instance,
    surface: wgpu::Surface<'static>,
    configuration: wgpu::SurfaceConfiguration,
    gpu: Gpu,
    renderer: Renderer,
}

/// Only a format that the surface offers will do: not every driver can view one as another.
/// Water and the panel blend best in one that takes sRGB colours as they are.
fn configuration(
    offered: &wgpu::SurfaceCapabilities,
    [width, height]: [u32; 2],
) -> Option<wgpu::SurfaceConfiguration> {
    let is_usual = |format: TextureFormat| {
        matches!(format.remove_srgb_suffix(), TextureFormat::Bgra8Unorm | TextureFormat::Rgba8Unorm)
    };
    let formats = offered.formats.iter().copied();
    Some(wgpu::SurfaceConfiguration {
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT,
        format: formats.min_by_key(|&format| (!is_usual(format), is_linear(format)))?,
        color_space: wgpu::SurfaceColorSpace::Auto,
        width,
        height,
        present_mode: wgpu::PresentMode::AutoVsync,
        desired_maximum_frame_latency: 2,
        alpha_mode: wgpu::CompositeAlphaMode::Auto,
        view_formats: Vec::new(),
    })
}

/// The window's size in pixels, or as much of it as the device can draw.
fn drawable_size(window: &Window, gpu: &Gpu) -> [u32; 2] {
    let size: [u32; 2] = window.inner_size().into();
    size.map(|side| side.clamp(1, gpu.device.limits().max_texture_dimension_2d))
}

impl Screen {
    pub fn open(events: &ActiveEventLoop, game: &Game, [width, height]: [u32; 2]) -> Result<Self> {
        let attributes = Window::default_attributes()
            .with_title("Nebula Terrain")
            .with_inner_size(LogicalSize::new(width, height));
        let window = Arc::new(events.create_window(attributes)?);
        let instance = Gpu::instance();
        let surface = instance.create_surface(window.clone()).context(Gpu::NO_ADAPTER)?;
        let gpu = Gpu::new(&instance, Some(&surface))?;
        let offered = surface.get_capabilities(&gpu.adapter);
        let configuration =
            configuration(&offered, drawable_size(&window, &gpu)).context(Gpu::NO_ADAPTER)?;
        surface.configure(&gpu.device, &configuration);
        let renderer = Renderer::new(&gpu, game.terrain(), configuration.format);
        let hud = Hud::new(&gpu, &window, configuration.format);
        Ok(Self {
            window,
            hud,
            is_occluded: false,
            instance,
            surface,
            configuration,
            gpu,
            renderer,
        })
    }

    pub fn set_terrain(&mut self, terrain: &Terrain) {
        self.renderer = Renderer::new(&self.gpu, terrain, self.configuration.format);
    }

    fn is_hidden(&self) -> bool {
        let size = self.window.inner_size();
        self.is_occluded
            || size.width == 0
            || size.height == 0
            || self.window.is_minimized() == Some(true)
    }

    /// `None` if nothing can be shown now.
    pub fn next_frame(&mut self) -> Option<wgpu::SurfaceTexture> {
        if self.is_hidden() {
            return None;
        }
        let size = drawable_size(&self.window, &self.gpu);
        if size != <[u32; 2]>::from(self.window.inner_size()) {
            // Some drivers show only a frame that fills the window.
            _ = self.window.request_inner_size(PhysicalSize::<u32>::from(size));
        }
        if size != [self.configuration.width, self.configuration.height] {
            [self.configuration.width, self.configuration.height] = size;
            self.configure();
        }
        match self.surface.get_current_texture() {
            CurrentSurfaceTexture::Success(frame) | CurrentSurfaceTexture::Suboptimal(frame) => {
                return Some(frame);
            }
            CurrentSurfaceTexture::Outdated => self.configure(),
            CurrentSurfaceTexture::Lost => self.renew_surface(),
            _ => {}
        }
        None
    }

    pub fn draw(
        &mut self,
        frame: wgpu::SurfaceTexture,
        game: &Game,
        streamer: &mut Streamer,
        seconds: f64,
    ) {
        let size = [self.configuration.width, self.configuration.height];
        self.renderer.apply(streamer.update(&[game.camera.viewer(size)]));
        let target = frame.texture.create_view(&Default::default());
        let stats = self.renderer.draw(game, streamer.selection(), &target);
        let figures = hud::figures(game, streamer, stats, seconds);
        self.hud.draw(&self.gpu, &self.window, &target, &figures, game);
        // With this, Wayland holds back the next frame while the window is hidden.
        self.window.pre_present_notify();
        self.gpu.queue.present(frame);
    }

    fn configure(&self) {
        self.surface.configure(&self.gpu.device, &self.configuration);
    }

    /// If this fails, the next frame tries again.
    fn renew_surface(&mut self) {
        if let Ok(surface) = self.instance.create_surface(self.window.clone()) {
            self.surface = surface;
            self.configure();
        }
    }

    /// Returns whether it has the mouse now.
    pub fn take_mouse(&self, takes: bool) -> bool {
        // Each platform has only one of the two ways.
        let modes = if takes {
            &[CursorGrabMode::Locked, CursorGrabMode::Confined][..]
        } else {
            &[CursorGrabMode::None]
        };
        let has_mouse =
            modes.iter().any(|&mode| self.window.set_cursor_grab(mode).is_ok()) && takes;
        self.window.set_cursor_visible(!has_mouse);
        has_mouse
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use TextureFormat::{Bgra8Unorm, Bgra8UnormSrgb, Rgb10a2Unorm, Rgba16Float};

    #[test]
    fn a_surface_is_asked_only_for_a_format_that_it_offers() {
        for (formats, best) in [
            (vec![Bgra8UnormSrgb, Bgra8Unorm], Bgra8Unorm),
            (vec![Rgba16Float, Bgra8UnormSrgb], Bgra8UnormSrgb),
            (vec![Rgba16Float, Rgb10a2Unorm], Rgb10a2Unorm),
        ] {
            let offered = wgpu::SurfaceCapabilities { formats, ..Default::default() };
            let chosen = configuration(&offered, [1, 1]).unwrap();
            assert_eq!((chosen.format, chosen.view_formats), (best, vec![]));
        }
    }
}
