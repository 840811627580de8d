//! The panel of figures and keys, and the sight.

use crate::controls::HELP;
use crate::game::Game;
use crate::render::{Gpu, Stats};
use egui::{Color32, Context, Frame, Grid};
use nebula_terrain::mesh::Streamer;
use winit::event::WindowEvent;
use winit::window::Window;

const NOTICE: Color32 = Color32::from_rgb(255, 214, 110);

pub struct Hud {
    input: egui_winit::State,
    painter: egui_wgpu::Renderer,
    pub is_hidden: bool,
}

fn length(metres: f64) -> String {
    if metres < 10_000.0 { format!("{metres:.0} m") } else { format!("{:.0} km", metres / 1e3) }
}

/// What the panel tells.
pub fn figures(
    game: &Game,
    streamer: &Streamer,
    stats: Stats,
    frame_seconds: f64,
) -> Vec<(&'static str, String)> {
    let (metrics, world) = (game.stepper().ground().metrics(), game.world());
    let mode = game.mode();
    vec![
        ("Camera", format!("{mode}, {} up", length(game.camera.altitude(game.terrain())))),
        (
            "Frame",
            format!(
                "{:.1} ms, {:.2} M triangles",
                frame_seconds * 1e3,
                stats.triangles as f64 / 1e6
            ),
        ),
        (
            "Meshes",
            format!(
                "{} drawn, {} MB, {} to come",
                stats.meshes,
                streamer.memory_bytes() >> 20,
                streamer.pending()
            ),
        ),
        ("Brush", format!("{:.1} voxels; {}", game.brush, game.tool.name())),
        (
            "Strategy",
            format!("{}, {:.1} MB", metrics.strategy_name, metrics.memory_bytes as f64 / 1e6),
        ),
        (
            "Update",
            format!(
                "{:.1} µs a step; start {:.2} ms",
                metrics.update_time_us, metrics.init_time_ms
            ),
        ),
        ("Colliders", format!("{}, with {} faces", metrics.active_colliders, metrics.total_faces)),
        (
            "Chunks",
            format!("{} loaded, {} unloaded", metrics.chunks_loaded, metrics.chunks_unloaded),
        ),
        ("Bodies", format!("{}, {} awake", world.bodies.len(), world.islands.num_active_bodies())),
    ]
}

fn backdrop() -> Frame {
    Frame::new().fill(Color32::from_black_alpha(170)).corner_radius(6).inner_margin(10)
}

fn panel(context: &Context, figures: &[(&str, String)], notice: &str) {
    egui::Area::new(egui::Id::unique("panel")).fixed_pos([10.0, 10.0]).fade_in(false).show(
        context,
        |ui| {
            backdrop().show(ui, |ui| {
                ui.set_width(290.0);
                let figures =
                    Vec::from_iter(figures.iter().map(|(name, value)| (*name, value.as_str())));
                for (id, rows) in [("figures", &figures[..]), ("keys", &HELP[..])] {
                    Grid::new(id).spacing([12.0, 0.0]).show(ui, |ui| {
                        for (name, value) in rows {
                            ui.colored_label(Color32::from_gray(175), *name);
                            ui.colored_label(Color32::WHITE, *value);
                            ui.end_row();
                        }
                    });
                    ui.add_space(8.0);
                }
                ui.colored_label(NOTICE, notice);
            });
        },
    );
}

/// It shows even while the panel is hidden.
fn prompt(context: &Context, question: &str) {
    let area = egui::Area::new(egui::Id::unique("prompt")).order(egui::Order::Foreground);
    area.anchor(egui::Align2::RIGHT_BOTTOM, [-10.0, -10.0]).fade_in(false).show(context, |ui| {
        backdrop().show(ui, |ui| ui.label(egui::RichText::new(question).size(18.0).color(NOTICE)));
    });
}

impl Hud {
    pub fn new(gpu: &Gpu, window: &Window, format: wgpu::TextureFormat) -> Self {
        let input = egui_winit::State::new(
            Context::default(),
            egui::ViewportId::ROOT,
            window,
            Some(window.scale_factor() as f32),
            None,
            None,
        );
        Self {
            input,
            painter: egui_wgpu::Renderer::new(&gpu.device, format, Default::default()),
            is_hidden: false,
        }
    }

    pub fn hear(&mut self, window: &Window, event: &WindowEvent) {
        let _ = self.input.on_window_event(window, event);
    }

    pub fn draw(
        &mut self,
        Gpu { device, queue, .. }: &Gpu,
        window: &Window,
        target: &wgpu::TextureView,
        figures: &[(&str, String)],
        game: &Game,
    ) {
        let context = self.input.egui_ctx().clone();
        let mut output = context.run_ui(self.input.take_egui_input(window), |ui| {
            ui.painter().circle(ui.max_rect().center(), 2.5, Color32::WHITE, (1.0, Color32::BLACK));
            if !self.is_hidden {
                panel(ui.ctx(), figures, &game.notice);
            }
            if let Some(question) = game.question() {
                prompt(ui.ctx(), question);
            }
        });
        for (id, changes) in output.textures_delta.set.drain() {
            changes
                .iter()
                .for_each(|change| self.painter.update_texture(device, queue, id, change));
        }
        let shapes = context.tessellate(output.shapes, output.pixels_per_point);
        let size_in_pixels = [target.texture().width(), target.texture().height()];
        let screen = egui_wgpu::ScreenDescriptor {
            size_in_pixels,
            pixels_per_point: output.pixels_per_point,
        };
        let mut encoder = device.create_command_encoder(&Default::default());
        let uploads = self.painter.update_buffers(device, queue, &mut encoder, &shapes, &screen);
        let ops = wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store };
        let color = wgpu::RenderPassColorAttachment {
            view: target,
            depth_slice: None,
            resolve_target: None,
            ops,
        };
        let pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(color)],
            ..Default::default()
        });
        self.painter.render(&mut pass.forget_lifetime(), &shapes, &screen);
        queue.submit(uploads.into_iter().chain([encoder.finish()]));
        output.textures_delta.free.drain().for_each(|id| self.painter.free_texture(&id));
    }
}
