//! Real time and reloading, for `--watch`.

use std::time::{Duration, Instant};

use crossbeam_channel::Receiver;
use ruleyard_lua::Session;

/// The longest that a signal waits to be handled.
const POLL_INTERVAL: Duration = Duration::from_millis(50);
/// A run that falls further behind than this skips the lost time, and does not speed up to catch up.
const MAX_LAG: Duration = Duration::from_millis(250);

pub(super) struct Pace {
    speed: f64,
    saves: Receiver<()>,
    /// When the last tick was due.
    last: Instant,
}

impl Pace {
    pub(super) fn new(speed: f64, saves: Receiver<()>) -> Self {
        Self { speed, saves, last: Instant::now() }
    }

    /// Does the next thing: builds a replay, answers a save, runs a tick, or waits a moment.
    pub(super) fn advance(&mut self, session: &mut Session, halted: bool) {
        if session.progress().is_some() {
            return session.work(POLL_INTERVAL);
        }
        let period = Duration::try_from_secs_f64(1.0 / (session.host().rate() * self.speed));
        let due = period.ok().filter(|_| !halted).and_then(|period| self.last.checked_add(period));
        let soon = Instant::now() + POLL_INTERVAL;
        if self.saves.recv_deadline(due.map_or(soon, |due| due.min(soon))).is_ok() {
            session.reload();
        } else if let Some(due) = due.filter(|due| *due <= soon) {
            self.last = if due.elapsed() > MAX_LAG { Instant::now() } else { due };
            session.step();
        }
    }
}
