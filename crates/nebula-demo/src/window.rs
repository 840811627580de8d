//! The window, its events and its frames.

use crate::controls::{self, Held};
use crate::game::{Action, Game};
use crate::hud::{self, Hud};
use crate::render::{Gpu, Renderer};
use anyhow::{Context, Result};
use nebula_terrain::mesh::Streamer;
use std::sync::Arc;
use std::time::Instant;
use wgpu::CurrentSurfaceTexture::{Lost, Outdated, Suboptimal, Success};
use winit::application::ApplicationHandler;
use winit::event::{
    DeviceEvent, DeviceId, ElementState, KeyEvent, MouseButton, MouseScrollDelta, WindowEvent,
};
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::keyboard::{KeyCode, PhysicalKey};
use winit::window::{CursorGrabMode, Window, WindowId};

/// In radians for each count of the mouse.
const SENSITIVITY: f64 = 0.0025;

struct Screen {
    window: Arc<Window>,
    instance: wgpu::Instance,
    surface: wgpu::Surface<'static>,
    configuration: wgpu::SurfaceConfiguration,
    gpu: Gpu,
    renderer: Renderer,
    hud: Hud,
}

struct App {
    game: Game,
    streamer: Streamer,
    first_size: [u32; 2],
    /// `None` until the event loop runs.
    screen: Option<Screen>,
    held: Held,
    has_mouse: bool,
    last_frame: Instant,
    outcome: Result<()>,
}

pub fn run(game: Game, first_size: [u32; 2]) -> Result<()> {
    let events =
        EventLoop::new().context("cannot open a window; with no display, use --screenshot")?;
    let streamer = Streamer::new(game.terrain());
    let mut app = App {
        game,
        streamer,
        first_size,
        screen: None,
        held: Held::default(),
        has_mouse: false,
        last_frame: Instant::now(),
        outcome: Ok(()),
    };
    events.run_app(&mut app)?;
    app.outcome
}

impl Screen {
    fn open(events: &ActiveEventLoop, game: &Game, [width, height]: [u32; 2]) -> Result<Self> {
        let size = winit::dpi::LogicalSize::new(width, height);
        let window = Arc::new(events.create_window(
            Window::default_attributes().with_title("Nebula Terrain").with_inner_size(size),
        )?);
        let instance = Gpu::instance();
        let surface = instance.create_surface(window.clone()).context(Gpu::NO_ADAPTER)?;
        let gpu = Gpu::new(&instance, Some(&surface))?;
        let mut configuration =
            surface.get_default_config(&gpu.adapter, width, height).context(Gpu::NO_ADAPTER)?;
        // The shader does its own gamma.
        let format = configuration.format.remove_srgb_suffix();
        (configuration.view_formats, configuration.present_mode) =
            (vec![format], wgpu::PresentMode::AutoVsync);
        surface.configure(&gpu.device, &configuration);
        let (renderer, hud) =
            (Renderer::new(&gpu, game.terrain(), format), Hud::new(&gpu, &window, format));
        Ok(Self { window, instance, surface, configuration, gpu, renderer, hud })
    }

    fn draw(&mut self, game: &Game, streamer: &mut Streamer, seconds: f64) {
        let size: [u32; 2] = self.window.inner_size().into();
        if size.contains(&0) {
            return;
        }
        self.renderer.apply(streamer.update(&[game.camera.viewer(size)]));
        if size != [self.configuration.width, self.configuration.height] {
            [self.configuration.width, self.configuration.height] = size;
            self.surface.configure(&self.gpu.device, &self.configuration);
        }
        let frame = match self.surface.get_current_texture() {
            Success(frame) | Suboptimal(frame) => frame,
            Outdated => return self.surface.configure(&self.gpu.device, &self.configuration),
            Lost => return self.renew_surface(),
            _ => return,
        };
        let target = frame.texture.create_view(&wgpu::TextureViewDescriptor {
            format: Some(self.configuration.view_formats[0]),
            ..Default::default()
        });
        let stats = self.renderer.draw(game, streamer.selection(), &target);
        self.hud.draw(
            &self.gpu,
            &self.window,
            &target,
            &hud::figures(game, streamer, stats, seconds),
            &game.notice,
        );
        self.gpu.queue.present(frame);
    }

    /// If this fails, the next frame tries again.
    fn renew_surface(&mut self) {
        if let Ok(surface) = self.instance.create_surface(self.window.clone()) {
            self.surface = surface;
            self.surface.configure(&self.gpu.device, &self.configuration);
        }
    }

    /// Returns whether it has the mouse now.
    fn take_mouse(&self, takes: bool) -> bool {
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

impl ApplicationHandler for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if self.screen.is_none() {
            match Screen::open(events, &self.game, self.first_size) {
                Ok(screen) => self.screen = Some(screen),
                Err(error) => (self.outcome, ()) = (Err(error), events.exit()),
            }
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(screen) = &mut self.screen else { return };
        screen.hud.hear(&screen.window, &event);
        match event {
            WindowEvent::CloseRequested => events.exit(),
            WindowEvent::Focused(false) => {
                (self.held, self.has_mouse) = (Held::default(), screen.take_mouse(false))
            }
            WindowEvent::KeyboardInput {
                event: KeyEvent { physical_key: PhysicalKey::Code(key), state, repeat: false, .. },
                ..
            } => match (state, key) {
                (ElementState::Released, _) => _ = self.held.0.remove(&key),
                (_, KeyCode::Escape) => self.has_mouse = screen.take_mouse(false),
                (_, KeyCode::KeyH) => screen.hud.is_hidden ^= true,
                _ => match controls::action(key) {
                    Some(action) => self.game.act(action),
                    None => _ = self.held.0.insert(key),
                },
            },
            WindowEvent::MouseInput { state: ElementState::Pressed, button, .. } => match button {
                _ if !self.has_mouse => self.has_mouse = screen.take_mouse(true),
                MouseButton::Left => self.game.act(Action::Dig),
                MouseButton::Right => self.game.act(Action::Place),
                _ => {}
            },
            WindowEvent::MouseWheel { delta, .. } => {
                self.game.act(Action::ResizeBrush(match delta {
                    MouseScrollDelta::LineDelta(_, lines) => lines.into(),
                    MouseScrollDelta::PixelDelta(pixels) => pixels.y / 50.0,
                }))
            }
            WindowEvent::RedrawRequested => {
                let seconds =
                    std::mem::replace(&mut self.last_frame, Instant::now()).elapsed().as_secs_f64();
                let [rightward, upward] = self.held.turn().map(|rate| rate * seconds);
                self.game.camera.turn(rightward, upward);
                self.game.advance(self.held.way(), seconds);
                if std::mem::take(&mut self.game.is_new_terrain) {
                    self.streamer = Streamer::new(self.game.terrain());
                    screen.renderer = Renderer::new(
                        &screen.gpu,
                        self.game.terrain(),
                        screen.configuration.view_formats[0],
                    );
                }
                screen.draw(&self.game, &mut self.streamer, seconds);
                screen.window.request_redraw();
            }
            _ => {}
        }
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        if let (DeviceEvent::MouseMotion { delta: (right, down) }, true) = (event, self.has_mouse) {
            self.game.camera.turn(right * SENSITIVITY, -down * SENSITIVITY);
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.screen = None;
    }
}
