//! A call that is still running, and waiting for what it prints.

use std::io::{self, BufRead, BufReader};
use std::process::{Child, Command};
use std::thread;
use std::time::{Duration, Instant};

use crossbeam_channel::Receiver;

/// Only a test that is failing waits so long.
const PATIENCE: Duration = Duration::from_secs(120);

/// It is killed when it is dropped, so that a test that fails leaves no process behind.
pub struct Live {
    child: Child,
    lines: Receiver<String>,
    /// The lines that have been read, from both standard output and standard error.
    pub seen: Vec<String>,
}

impl Live {
    pub fn start(mut command: Command) -> Self {
        let (reader, writer) = io::pipe().unwrap();
        let child = command.stdout(writer.try_clone().unwrap()).stderr(writer).spawn().unwrap();
        let (sender, lines) = crossbeam_channel::unbounded();
        thread::spawn(move || BufReader::new(reader).lines().map_while(Result::ok).try_for_each(|it| sender.send(it)));
        Self { child, lines, seen: Vec::new() }
    }

    /// The next line that has `part`.
    #[track_caller]
    pub fn see(&mut self, part: &str) -> String {
        let deadline = Instant::now() + PATIENCE;
        while Instant::now() < deadline
            && let Ok(line) = self.lines.recv_deadline(deadline)
        {
            self.seen.push(line.clone());
            if line.contains(part) {
                return line;
            }
        }
        panic!("never saw {part}; the last lines were {:#?}", &self.seen[self.seen.len().saturating_sub(20)..]);
    }

    /// Sends a signal, reads the rest of the lines, and gives the exit code.
    #[cfg(unix)]
    #[track_caller]
    pub fn end_by(&mut self, signal: rustix::process::Signal) -> Option<i32> {
        rustix::process::kill_process(rustix::process::Pid::from_child(&self.child), signal).unwrap();
        let deadline = Instant::now() + PATIENCE;
        while Instant::now() < deadline
            && let Ok(line) = self.lines.recv_deadline(deadline)
        {
            self.seen.push(line);
        }
        assert!(Instant::now() < deadline, "it did not end");
        self.child.wait().unwrap().code()
    }
}

impl Drop for Live {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
