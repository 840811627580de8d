//! The event loop: input, and when to draw.

use crate::controls::{self, Held};
use crate::game::{Action, Game};
use crate::screen::Screen;
use anyhow::{Context, Result};
use nebula_terrain::mesh::Streamer;
use std::time::{Duration, Instant};
use winit::application::ApplicationHandler;
use winit::event::{
    DeviceEvent, DeviceId, ElementState, KeyEvent, MouseButton, MouseScrollDelta, StartCause,
    WindowEvent,
};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::keyboard::{KeyCode, PhysicalKey};
use winit::window::WindowId;

/// In radians for each count of the mouse.
const SENSITIVITY: f64 = 0.0025;

/// The time between frames, or tries at one, for a window that is hidden or in the background.
const IDLE_PERIOD: Duration = Duration::from_millis(100);

struct App {
    game: Game,
    streamer: Streamer,
    first_size: [u32; 2],
    /// `None` until the event loop runs.
    screen: Option<Screen>,
    held: Held,
    has_mouse: bool,
    has_lost_focus: bool,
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
        has_lost_focus: false,
        last_frame: Instant::now(),
        outcome: Ok(()),
    };
    events.run_app(&mut app)?;
    app.outcome
}

impl App {
    /// A hidden window does not wait for the display, so the loop must do the waiting. X11 gives no sign
    /// that a window is on another workspace but the loss of its focus.
    fn frame(&mut self, events: &ActiveEventLoop) {
        let Some(screen) = &mut self.screen else { return };
        let seconds = self.last_frame.elapsed().as_secs_f64();
        self.last_frame = Instant::now();
        let Some(frame) = screen.next_frame() else {
            return events.set_control_flow(ControlFlow::wait_duration(IDLE_PERIOD));
        };
        let [rightward, upward] = self.held.turn().map(|rate| rate * seconds);
        self.game.camera.turn(rightward, upward);
        self.game.advance(self.held.way(), seconds);
        if std::mem::take(&mut self.game.is_new_terrain) {
            self.streamer = Streamer::new(self.game.terrain());
            screen.set_terrain(self.game.terrain());
        }
        screen.draw(frame, &self.game, &mut self.streamer, seconds);
        if self.has_lost_focus {
            events.set_control_flow(ControlFlow::wait_duration(IDLE_PERIOD));
        } else {
            screen.window.request_redraw();
        }
    }
}

impl ApplicationHandler for App {
    fn new_events(&mut self, events: &ActiveEventLoop, cause: StartCause) {
        if let (StartCause::ResumeTimeReached { .. }, Some(screen)) = (cause, &self.screen) {
            events.set_control_flow(ControlFlow::Wait);
            screen.window.request_redraw();
        }
    }

    fn resumed(&mut self, events: &ActiveEventLoop) {
        if self.screen.is_none() {
            match Screen::open(events, &self.game, self.first_size) {
                Ok(screen) => self.screen = Some(screen),
                Err(error) => {
                    self.outcome = Err(error);
                    events.exit();
                }
            }
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(screen) = &mut self.screen else { return };
        screen.hud.hear(&screen.window, &event);
        match event {
            WindowEvent::CloseRequested => {
                self.game.act(Action::Quit);
                if self.game.has_quit {
                    events.exit();
                }
            }
            WindowEvent::Occluded(is_occluded) => screen.is_occluded = is_occluded,
            WindowEvent::Focused(true) => self.has_lost_focus = false,
            WindowEvent::Focused(false) => {
                self.has_lost_focus = true;
                self.held = Held::default();
                self.has_mouse = screen.take_mouse(false);
            }
            WindowEvent::KeyboardInput {
                event: KeyEvent { physical_key: PhysicalKey::Code(key), state, repeat: false, .. },
                ..
            } => match (state, key) {
                (ElementState::Released, _) => _ = self.held.0.remove(&key),
                (_, KeyCode::Escape) => {
                    self.game.dismiss_question();
                    self.has_mouse = screen.take_mouse(false);
                }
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
            WindowEvent::RedrawRequested => self.frame(events),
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
