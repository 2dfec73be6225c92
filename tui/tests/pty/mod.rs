//! Runs a program in a pseudo-terminal, types at it, and reads its screen.

use std::ffi::OsStr;
use std::io::{Read, Write};
use std::path::Path;
use std::sync::{Arc, Condvar, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};

/// Only a test that fails waits this long.
const PATIENCE: Duration = Duration::from_secs(60);

pub struct Output {
    pub parser: vt100::Parser,
    /// Whether it has closed the terminal.
    pub closed: bool,
    /// Whether it is part of the way through a frame.
    drawing: bool,
    /// All that it has written.
    pub bytes: Vec<u8>,
}

pub struct Pty {
    pub master: Box<dyn MasterPty + Send>,
    pub child: Box<dyn Child + Send + Sync>,
    pub output: Arc<(Mutex<Output>, Condvar)>,
    keyboard: Option<Box<dyn Write + Send>>,
}

pub fn command(program: impl AsRef<OsStr>, folder: &Path, args: &[&str]) -> CommandBuilder {
    let mut command = CommandBuilder::new(program);
    command.args(args);
    command.cwd(folder);
    command.env("TERM", "xterm-256color");
    command.env_remove("NO_COLOR");
    command
}

impl Pty {
    pub fn spawn(command: CommandBuilder, (cols, rows): (u16, u16)) -> Self {
        let pair = native_pty_system().openpty(PtySize { rows, cols, ..PtySize::default() }).unwrap();
        let child = pair.slave.spawn_command(command).unwrap();
        let parser = vt100::Parser::new(rows, cols, 0);
        let output =
            Arc::new((Mutex::new(Output { parser, closed: false, drawing: false, bytes: Vec::new() }), Condvar::new()));
        let mut reader = pair.master.try_clone_reader().unwrap();
        let shared = Arc::clone(&output);
        thread::spawn(move || {
            let mut bytes = vec![0; 1 << 16];
            let mut last = Vec::new();
            loop {
                let read = reader.read(&mut bytes).unwrap_or(0);
                let mut output = shared.0.lock().unwrap();
                output.parser.process(&bytes[..read]);
                last.drain(..last.len().saturating_sub(7));
                last.extend(&bytes[..read]);
                if let Some(mark) = last.windows(8).rfind(|window| window.starts_with(b"\x1b[?2026")) {
                    output.drawing = mark[7] == b'h';
                }
                output.bytes.extend(&bytes[..read]);
                output.closed = read == 0;
                shared.1.notify_all();
                if output.closed {
                    return;
                }
            }
        });
        Self { master: pair.master, child, output, keyboard: None }
    }

    pub fn press(&mut self, keys: &str) {
        let keyboard = self.keyboard.get_or_insert_with(|| self.master.take_writer().unwrap());
        keyboard.write_all(keys.as_bytes()).unwrap();
    }

    /// Waits for a whole frame of which `found` makes something.
    #[track_caller]
    pub fn until<T>(&self, what: &str, mut found: impl FnMut(&Output) -> Option<T>) -> T {
        let deadline = Instant::now() + PATIENCE;
        let mut output = self.output.0.lock().unwrap();
        loop {
            if let Some(found) = (!output.drawing || output.closed).then(|| found(&output)).flatten() {
                return found;
            }
            let left = deadline.saturating_duration_since(Instant::now());
            assert!(!left.is_zero() && !output.closed, "never saw {what}:\n{}", output.parser.screen().contents());
            output = self.output.1.wait_timeout(output, left).unwrap().0;
        }
    }

    /// Waits for some text, and gives the screen that has it.
    #[track_caller]
    pub fn see(&self, text: &str) -> String {
        self.until(text, |output| Some(output.parser.screen().contents()).filter(|screen| screen.contains(text)))
    }
}

impl Drop for Pty {
    fn drop(&mut self) {
        if self.child.try_wait().is_ok_and(|status| status.is_none()) {
            let _ = self.child.kill();
            let _ = self.child.wait();
        }
    }
}
