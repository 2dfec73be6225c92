//! When each tick is due in real time, and whether the simulation keeps up. It is told the time, and reads no clock.

use std::time::{Duration, Instant};

/// A simulation that falls further behind than this skips the lost time, and does not speed up to catch up.
const MAX_LAG: Duration = Duration::from_millis(200);
const MEASURED_OVER: Duration = Duration::from_secs(1);

#[derive(Debug)]
pub struct Pacer {
    due: Instant,
    /// When the present measurement began, its ticks so far, and whether time was skipped in it.
    measuring: (Instant, u64, bool),
    /// Ticks a second, when that is fewer than were due.
    pub shortfall: Option<f64>,
}

impl Pacer {
    pub fn new(now: Instant) -> Self {
        Self { due: now, measuring: (now, 0, false), shortfall: None }
    }

    pub fn wait(&self, now: Instant) -> Duration {
        self.due.saturating_duration_since(now)
    }

    /// Counts a tick that should have taken `length`.
    pub fn ticked(&mut self, now: Instant, length: Duration) {
        let (since, ticks, behind) = &mut self.measuring;
        self.due += length;
        *ticks += 1;
        if now.saturating_duration_since(self.due) > MAX_LAG {
            self.due = now;
            *behind = true;
        }
        let elapsed = now - *since;
        if elapsed >= MEASURED_OVER {
            let slow = *behind && length.mul_f64(*ticks as f64) < elapsed.mul_f64(0.9);
            self.shortfall = slow.then(|| *ticks as f64 / elapsed.as_secs_f64());
            self.measuring = (now, 0, false);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TICK: Duration = Duration::from_millis(20);

    /// Runs ticks that each cost this much, and gives the pacer and the time that they took.
    fn run(costs: impl IntoIterator<Item = u64>) -> (Pacer, Duration) {
        let start = Instant::now();
        let mut pacer = Pacer::new(start);
        let mut now = start;
        for cost in costs {
            now += pacer.wait(now) + Duration::from_millis(cost);
            pacer.ticked(now, TICK);
        }
        let took = now + pacer.wait(now) - start;
        (pacer, took)
    }

    #[test]
    fn uneven_ticks_do_not_drift() {
        let (pacer, took) = run([1, 50, 3, 1].repeat(100));
        assert_eq!((took, pacer.shortfall), (TICK * 400, None));
    }

    #[test]
    fn slow_ticks_report_the_rate_reached() {
        assert_eq!(run([50; 60]).0.shortfall, Some(20.0));
    }

    #[test]
    fn a_long_stall_is_not_raced_after() {
        let (pacer, took) = run([5000].into_iter().chain([1; 100]));
        assert_eq!((took, pacer.shortfall), (Duration::from_secs(5) + TICK * 100, None));
    }
}
