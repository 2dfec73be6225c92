//! Processor time, at the price of wall time.

use std::time::{Duration, Instant};

use crate::vm::thread_time;

/// Reading the processor's clock is a system call, so it is read only once this much wall time has been counted.
const BETWEEN_READINGS: Duration = Duration::from_millis(1);

/// Adds up the processor time of some pieces of work, on one thread.
pub(super) struct Stopwatch {
    /// Wall time that has been counted since the last reading.
    unread: Duration,
    last_reading: Duration,
}

impl Stopwatch {
    pub(super) fn new() -> Self {
        Self { unread: Duration::ZERO, last_reading: thread_time() }
    }

    /// Counts the work since `began`. Gives the processor time of all that it has not yet given, or else zero.
    pub(super) fn count(&mut self, began: Instant) -> Duration {
        self.unread += began.elapsed();
        if self.unread < BETWEEN_READINGS { Duration::ZERO } else { self.read() }
    }

    /// Does `work`, and gives its processor time.
    pub(super) fn time(work: impl FnOnce()) -> Duration {
        let mut stopwatch = Self::new();
        let began = Instant::now();
        work();
        stopwatch.unread = began.elapsed();
        stopwatch.read()
    }

    /// The wall clock also counts other programs, and the processor's also counts this thread's other work.
    fn read(&mut self) -> Duration {
        let wall = std::mem::take(&mut self.unread);
        let before = std::mem::replace(&mut self.last_reading, thread_time());
        wall.min(self.last_reading.saturating_sub(before))
    }
}
