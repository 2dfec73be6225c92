//! What scripts write in the log.

use super::Engine;
use super::report::{Report, What};
use crate::diagnostic::{Diagnostic, Fault};
use crate::error::Result;

/// With the room that each line takes beside its text, this is about a million short lines.
const MAX_BYTES: usize = 512 << 20;

#[derive(Default)]
pub(super) struct Log {
    /// How much the work under way has logged.
    bytes: usize,
    /// What `io.write` has written since the last line ended. It is logged by the time that its handler stops.
    unfinished: Vec<u8>,
}

impl Log {
    pub fn begin_work(&mut self) {
        self.bytes = 0;
    }

    fn count(&mut self, bytes: usize) -> Result<()> {
        self.bytes += bytes;
        if self.bytes > MAX_BYTES {
            let problem = Diagnostic::new("the limit on memory for log lines pending in one tick was passed");
            return Err(problem.fault(Fault::Limit).help("look for a loop that logs without end").into());
        }
        Ok(())
    }

    fn take_unfinished(&mut self) -> String {
        String::from_utf8_lossy(&std::mem::take(&mut self.unfinished)).into_owned()
    }
}

impl Engine {
    /// Ends the line that `io.write` has begun, as `print` does in Lua.
    pub fn log(&self, text: &str) -> Result<()> {
        self.log.borrow_mut().count(text.len() + size_of::<Report>())?;
        let line = self.log.borrow_mut().take_unfinished() + text;
        self.log_or_hold(What::Log(line));
        Ok(())
    }

    pub fn warn(&self, text: &str) -> Result<()> {
        self.log.borrow_mut().count(text.len() + size_of::<Report>())?;
        self.end_unfinished_line();
        self.log_or_hold(What::Warn(self.at_caller(Diagnostic::new(text))));
        Ok(())
    }

    /// Logs each line as it ends.
    pub fn write_text(&self, text: &[u8]) -> Result<()> {
        for (index, piece) in text.split(|&byte| byte == b'\n').enumerate() {
            if index > 0 {
                self.log("")?;
            }
            let mut log = self.log.borrow_mut();
            log.count(piece.len())?;
            log.unfinished.extend_from_slice(piece);
        }
        Ok(())
    }

    #[inline]
    pub fn end_unfinished_line(&self) {
        if !self.log.borrow().unfinished.is_empty() {
            let line = self.log.borrow_mut().take_unfinished();
            self.log_or_hold(What::Log(line));
        }
    }

    fn log_or_hold(&self, what: What) {
        let logged_at = self.caller().map(|line| (line.file, line.number));
        let unheld = self.declaring.borrow_mut().hold(Report { logged_at, ..Report::new(0, 0.0, what) });
        if let Some(line) = unheld {
            self.publish(line);
        }
    }

    /// Reports a log line or a warning as of now. The hash covers it.
    pub fn publish(&self, line: Report) {
        if self.is_tracing() {
            self.trace_report(&line.what);
        }
        let mut world = self.world_mut();
        world.note(line.what.logged().unwrap_or_default());
        self.reports.borrow_mut().push(Report { tick: world.tick(), time: world.time(), ..line });
    }
}
