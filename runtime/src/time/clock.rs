//! Ticks and seconds.
//!
//! Deadlines are kept in seconds and met on the first tick that reaches them. So each is rounded once, and all
//! survive a change of rate.

use crate::{EPSILON, World};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Clock {
    pub tick: u64,
    pub now: f64,
    /// The time of the tick before.
    pub before: f64,
    rate: f64,
    /// The tick and time at which the rate was set.
    origin: (u64, f64),
}

impl Clock {
    pub fn new(rate: f64) -> Self {
        Self { tick: 0, now: 0.0, before: 0.0, rate, origin: (0, 0.0) }
    }

    pub fn advance(&mut self) {
        self.tick += 1;
        self.before = self.now;
        self.now = self.time_of(self.tick);
    }

    fn time_of(&self, tick: u64) -> f64 {
        self.origin.1 + (tick as f64 - self.origin.0 as f64) / self.rate
    }

    pub fn set_rate(&mut self, rate: f64) {
        if rate != self.rate {
            self.rate = rate;
            self.origin = (self.tick, self.now);
        }
    }

    pub fn dt(&self) -> f64 {
        1.0 / self.rate
    }

    /// The seconds from now to the tick that reaches `deadline`.
    pub fn until(&self, deadline: f64) -> f64 {
        ((deadline - self.now - EPSILON) * self.rate).ceil().max(0.0) / self.rate + 0.0
    }
}

pub(crate) fn reached(now: f64, deadline: f64) -> bool {
    deadline <= now + EPSILON
}

/// The deadline `seconds` after `start`, and at least one tick after it.
pub(crate) fn later(start: f64, seconds: f64) -> f64 {
    const MIN_DELAY: f64 = 1e-6;
    start + seconds.max(MIN_DELAY)
}

impl World {
    /// The tick under way or last run: 0 before the first.
    pub fn tick(&self) -> u64 {
        self.clock.tick
    }

    /// The time of that tick, in seconds.
    pub fn time(&self) -> f64 {
        self.clock.now
    }

    /// The time of this tick or a later one, if the rate stays as it is.
    pub fn time_of(&self, tick: u64) -> f64 {
        self.clock.time_of(tick)
    }

    /// The time that is `seconds`, and at least one tick, from now.
    #[doc(hidden)]
    pub fn deadline_after(&self, seconds: f64) -> f64 {
        later(self.clock.now, seconds)
    }

    /// Whether this tick is at or after a time.
    #[doc(hidden)]
    pub fn has_reached(&self, deadline: f64) -> bool {
        self.tick_at(deadline) <= self.clock.tick
    }

    /// The first tick at or after a time, if the rate stays as it is.
    pub fn tick_at(&self, seconds: f64) -> u64 {
        let Clock { rate, origin: (tick, time), .. } = self.clock;
        (tick as f64 + ((seconds - time - EPSILON) * rate).ceil()) as u64
    }
}
