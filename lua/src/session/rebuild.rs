//! A replay under new text, built beside the live world a slice at a time.

use std::time::{Duration, Instant};

use super::input_log::Logged;
use super::timeline::Timeline;
use crate::diagnostic::Diagnostic;
use crate::engine::report::{Interest, What};
use crate::engine::setup::Setup;
use crate::session::recording::{Action, When};

/// How long one call may build, where the caller gives no budget.
pub(super) const SLICE: Duration = Duration::from_millis(20);

/// How far a rewind or a replay has come, in ticks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// The ticks that have been run.
    pub done: u64,
    /// The ticks to run in all.
    pub total: u64,
}

/// Who asked for a new world.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Requester {
    /// The user, who may cancel.
    User,
    /// An inputs file or a recording, at this moment. The old world waits.
    Script(When),
}

pub(super) struct Rebuild {
    pub requester: Requester,
    pub new: Rerun,
    /// The old run over again, to compare each tick with. It is dropped at the first that differs.
    /// Running it costs nothing until a replay is asked for, which a hash of every live tick would.
    old: Option<Rerun>,
    pub differs_at: Option<u64>,
}

impl Rebuild {
    pub(super) fn begin(
        setup: Setup,
        requester: Requester,
        live: &Timeline,
        interest: Interest,
    ) -> Result<Self, Diagnostic> {
        let new = Rerun::start(live.successor(setup)?, true, interest);
        let old = Timeline::load(live.setup.clone(), 0).ok().map(|old| Rerun::start(old, false, Interest::Essential));
        Ok(Self { requester, new, old, differs_at: None })
    }

    pub(super) fn progress(&self, live: &Timeline) -> Progress {
        Progress { done: self.new.timeline.host.tick(), total: live.host.tick() }
    }

    /// Builds for about `budget`, and tells whether the world is ready. New text that passes a limit is an error.
    pub(super) fn work(&mut self, live: &Timeline, budget: Duration) -> Result<bool, Diagnostic> {
        let began = Instant::now();
        loop {
            self.new.timeline.host.halted().map_or(Ok(()), |why| Err(why.clone()))?;
            self.compare(live.log.played());
            let Progress { done, total } = self.progress(live);
            if done >= total || self.new.timeline.host.finished() {
                self.differs_at = self.differs_at.or((done < total).then_some(done));
                return Ok(true);
            }
            for rerun in [Some(&mut self.new), self.old.as_mut()].into_iter().flatten() {
                rerun.timeline.step(None);
                rerun.drain_reports();
            }
            if began.elapsed() >= budget {
                return Ok(false);
            }
        }
    }

    fn compare(&mut self, played: &[Logged]) {
        self.new.catch_up(played);
        let Some(old) = &mut self.old else { return };
        old.catch_up(played);
        if old.timeline.host.world().outcome_hash() != self.new.timeline.host.world().outcome_hash() {
            self.differs_at = Some(self.new.timeline.host.tick());
            self.old = None;
        }
    }
}

/// A world that is given the inputs of another, and whose reports are dropped.
pub(super) struct Rerun {
    pub timeline: Timeline,
    next: usize,
    /// Whether it takes only the player's inputs.
    new_script: bool,
    /// The first error in a handler, and its tick.
    pub first_error: Option<(u64, Diagnostic)>,
}

impl Rerun {
    fn start(mut timeline: Timeline, new_script: bool, interest: Interest) -> Self {
        timeline.host.set_interest(interest);
        timeline.start();
        let mut rerun = Self { timeline, next: 0, new_script, first_error: None };
        rerun.drain_reports();
        rerun
    }

    /// Gives the world what came between its last tick and the next.
    fn catch_up(&mut self, played: &[Logged]) {
        let tick = self.timeline.host.tick();
        while let Some(logged) = played.get(self.next).filter(|logged| logged.entry.when.due() <= tick) {
            self.next += 1;
            match logged.entry.action {
                Action::TimeOut(call) if !self.new_script => self.timeline.host.time_out_next_tick(call),
                Action::Input(_) if !self.new_script || logged.is_players() => {
                    self.timeline.add(logged.clone());
                    self.timeline.collect();
                }
                _ => {}
            }
        }
        self.drain_reports();
    }

    fn drain_reports(&mut self) {
        for report in self.timeline.reports.drain(..) {
            if let (What::Error(error), None) = (report.what, &self.first_error) {
                self.first_error = Some((report.tick, error));
            }
        }
    }
}
