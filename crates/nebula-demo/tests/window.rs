//! The demo in a real window, on a virtual X server. `.ci/frames` installs what these need, and runs them.

#![cfg(target_os = "linux")]

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

/// A floor, a few metres under the camera.
const SCENE: &str = "[[edit]]\nbox = { min = [-20, -9, -20], max = [20, 0, 20] }\nmaterial = 1";

/// How long a slow, busy machine may take over anything that must happen.
const PATIENCE: Duration = Duration::from_secs(120);

/// A process that ends with the test.
struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

struct Session {
    demo: Process,
    display: String,
    _folder: tempfile::TempDir,
    _server: Process,
}

impl Session {
    /// The window has `scale` pixels for each of `size`.
    fn start(size: &str, scale: u32) -> Self {
        let mut server = Command::new("Xvfb");
        server.args(["-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "640x480x24"]);
        let mut server = Process(server.stdout(Stdio::piped()).spawn().expect("Xvfb is installed"));
        let mut number = String::new();
        BufReader::new(server.0.stdout.as_mut().unwrap()).read_line(&mut number).unwrap();
        let display = format!(":{}", number.trim());
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("scene.toml"), SCENE).unwrap();
        let demo = Command::new(env!("CARGO_BIN_EXE_nebula-demo"))
            .args(["scene.toml", "--eye", "0,6,0", "--pitch", "-80", "--size", size])
            .current_dir(&folder)
            .env("DISPLAY", &display)
            .env_remove("WAYLAND_DISPLAY")
            .env("WINIT_X11_SCALE_FACTOR", scale.to_string())
            .spawn()
            .unwrap();
        Self { demo: Process(demo), display, _folder: folder, _server: server }
    }

    /// Gives the window a command of xdotool's, once it is there.
    fn send(&mut self, command: &str) {
        let mut xdotool = Command::new("xdotool");
        xdotool.env("DISPLAY", &self.display).stdout(Stdio::null());
        xdotool.args(["search", "--name", "Nebula"]).args(command.split(' '));
        self.wait_until(command, |_| xdotool.status().expect("xdotool is installed").success());
    }

    /// The demo must keep running meanwhile.
    fn wait_until(&mut self, what: &str, mut is_done: impl FnMut(&Self) -> bool) {
        let start = Instant::now();
        while !is_done(self) {
            assert_eq!(self.demo.0.try_wait().unwrap(), None, "the demo ended before {what}");
            assert!(start.elapsed() < PATIENCE, "timed out waiting for {what}");
            sleep(Duration::from_millis(100));
        }
    }

    /// The share of a core that the demo takes over the next second.
    fn load(&self) -> f64 {
        const TICKS_PER_SECOND: f64 = 100.0;
        // User and system time are the 14th and 15th fields.
        let ticks = || {
            let stat = std::fs::read_to_string(format!("/proc/{}/stat", self.demo.0.id())).unwrap();
            stat.split(' ').skip(13).take(2).map(|field| field.parse::<f64>().unwrap()).sum::<f64>()
        };
        let before = ticks();
        sleep(Duration::from_secs(1));
        (ticks() - before) / TICKS_PER_SECOND
    }

    /// Whether a fair part of the screen is neither black nor white.
    fn shows_a_picture(&self) -> bool {
        let dump =
            Command::new("xwd").env("DISPLAY", &self.display).args(["-root", "-silent"]).output();
        let dump = dump.expect("xwd is installed").stdout;
        let lit = dump.iter().filter(|&&byte| (20..235).contains(&byte)).count();
        lit > dump.len() / 50
    }
}

#[test]
#[ignore = "needs Xvfb and a graphics adapter; .ci/frames runs it"]
fn a_window_is_drawn_however_wide_it_is() {
    // The first is past wgpu's default limit, and the second past the software driver's own.
    for scale in [2, 4] {
        let mut session = Session::start("4500x20", scale);
        session.wait_until("a picture", Session::shows_a_picture);
    }
}

#[test]
#[ignore = "needs Xvfb and a graphics adapter; .ci/frames runs it"]
fn a_hidden_window_rests_and_is_drawn_again_when_it_shows() {
    // A window that is unmapped, as on another workspace, cannot tell. It draws a few frames a second.
    let ways =
        [("windowmove 5000 5000", "windowmove 0 0", 0.03), ("windowunmap", "windowmap", 0.25)];
    for (hide, show, resting_load) in ways {
        let mut session = Session::start("160x120", 1);
        session.wait_until("a picture", Session::shows_a_picture);
        session.send("windowfocus --sync");
        session.send(hide);
        let least = (0..4).map(|_| session.load()).fold(f64::INFINITY, f64::min);
        assert!(least < resting_load, "{least} of a core after {hide}");
        assert!(!session.shows_a_picture());
        session.send(show);
        session.wait_until("a second picture", Session::shows_a_picture);
    }
}
