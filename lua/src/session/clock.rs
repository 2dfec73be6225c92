//! The rates that a run has had, which its world forgets.

use ruleyard_runtime::EPSILON;

use crate::host::Host;

#[derive(Default)]
pub(super) struct Clock(Vec<Stretch>);

/// From here on, ticks came at this rate.
struct Stretch {
    tick: u64,
    time: f64,
    rate: f64,
}

impl Clock {
    pub(super) fn follow(&mut self, host: &Host) {
        if self.0.last().is_none_or(|last| last.rate != host.rate()) {
            self.0.push(Stretch { tick: host.tick(), time: host.time(), rate: host.rate() });
        }
    }

    /// The first tick at or after a time.
    pub(super) fn tick_at(&self, seconds: f64) -> Option<u64> {
        let stretch = self.0.iter().rfind(|stretch| stretch.time <= seconds)?;
        Some(stretch.tick.saturating_add(((seconds - stretch.time - EPSILON) * stretch.rate).ceil() as u64))
    }

    /// Goes on from the tick at which `host` stands.
    pub(super) fn drop_future(&mut self, host: &Host) {
        self.0.retain(|stretch| stretch.tick < host.tick());
        self.follow(host);
    }
}
