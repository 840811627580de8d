//! Which keys do what.

use crate::game::Action;
use nebula_terrain::{DVec3, Strategy};
use std::collections::HashSet;
use winit::keyboard::KeyCode;

/// As the panel lists them.
pub const HELP: [(&str, &str); 16] = [
    ("Click, Esc", "take and free the mouse"),
    ("Mouse, arrows", "look"),
    ("W A S D", "move; Shift is faster"),
    ("Space, Q", "rise or jump, sink"),
    ("F", "land and walk, or fly"),
    ("R", "drive a rover, or fly"),
    ("Left, right button", "dig, use the tool"),
    ("T", "next tool"),
    ("M", "smooth ground or blocks"),
    ("Wheel", "size of the brush"),
    ("B, N", "throw a box, a ball"),
    ("1 2 3 4", "collision strategy"),
    ("L", "colour chunks by level"),
    ("C", "contacts and active regions"),
    ("F5, F9", "save, load"),
    ("H", "hide this panel"),
];

pub fn action(key: KeyCode) -> Option<Action> {
    let digits = [KeyCode::Digit1, KeyCode::Digit2, KeyCode::Digit3, KeyCode::Digit4];
    Some(match key {
        KeyCode::KeyF => Action::WalkOrFly,
        KeyCode::KeyR => Action::DriveOrFly,
        KeyCode::KeyT => Action::NextTool,
        KeyCode::KeyM => Action::SwitchSurface,
        KeyCode::KeyB => Action::ThrowBox,
        KeyCode::KeyN => Action::ThrowBall,
        KeyCode::F5 => Action::Save,
        KeyCode::F9 => Action::Load,
        KeyCode::KeyL => Action::ToggleLevels,
        KeyCode::KeyC => Action::ToggleContacts,
        _ => Action::Switch(Strategy::ALL[digits.iter().position(|&digit| digit == key)?]),
    })
}

/// The keys that are down.
#[derive(Default)]
pub struct Held(pub HashSet<KeyCode>);

impl Held {
    fn axis(&self, more: KeyCode, less: KeyCode) -> f64 {
        f64::from(self.0.contains(&more)) - f64::from(self.0.contains(&less))
    }

    /// Right, up and back.
    pub fn way(&self) -> DVec3 {
        let way = DVec3::new(
            self.axis(KeyCode::KeyD, KeyCode::KeyA),
            self.axis(KeyCode::Space, KeyCode::KeyQ),
            self.axis(KeyCode::KeyS, KeyCode::KeyW),
        );
        let is_fast = self.0.contains(&KeyCode::ShiftLeft) || self.0.contains(&KeyCode::ShiftRight);
        way.normalize_or_zero() * if is_fast { 4.0 } else { 1.0 }
    }

    /// Rightward and upward, in radians a second.
    pub fn turn(&self) -> [f64; 2] {
        [
            self.axis(KeyCode::ArrowRight, KeyCode::ArrowLeft),
            self.axis(KeyCode::ArrowUp, KeyCode::ArrowDown),
        ]
    }
}
