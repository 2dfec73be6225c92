//! A rewind or a replay, built beside the live world a slice at a time.

use std::time::{Duration, Instant};

use super::input_log::{InputLog, Rerun};
use crate::diagnostic::Diagnostic;
use crate::engine::setup::Setup;
use crate::session::recording::When;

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
    /// The user, who may cancel, and for whom the old world may run on.
    User,
    /// An inputs file or a recording, at this moment. The old world waits.
    Script(When),
}

pub(super) struct Rebuild {
    pub goal: Goal,
    pub requester: Requester,
    pub rerun: Rerun,
    /// The old run over again, to compare each tick with. It is dropped at the first that differs.
    /// Running it costs nothing until a replay is asked for, which a hash of every live tick would.
    old: Option<Rerun>,
    pub differs_at: Option<u64>,
}

#[derive(Clone)]
pub(super) enum Goal {
    Rewind(u64),
    /// The live world's tick, under this setup.
    Replay(Box<Setup>),
}

impl Rebuild {
    pub(super) fn begin(goal: Goal, requester: Requester, input_log: &InputLog) -> Result<Self, Diagnostic> {
        let (rerun, old) = match &goal {
            Goal::Rewind(_) => (Rerun::start(input_log.setup.clone(), false)?, None),
            Goal::Replay(setup) => {
                (Rerun::start((**setup).clone(), true)?, Rerun::start(input_log.setup.clone(), false).ok())
            }
        };
        Ok(Self { goal, requester, rerun, old, differs_at: None })
    }

    pub(super) fn progress(&self, live_tick: u64) -> Progress {
        let total = if let Goal::Rewind(tick) = self.goal { tick } else { live_tick };
        Progress { done: self.rerun.host.tick(), total }
    }

    /// Builds for about `budget`, and tells whether the world is ready. New text that passes a limit is an error.
    pub(super) fn work(&mut self, input_log: &InputLog, live_tick: u64, budget: Duration) -> Result<bool, Diagnostic> {
        let began = Instant::now();
        loop {
            if let Goal::Replay(_) = self.goal {
                self.rerun.host.halted().map_or(Ok(()), |why| Err(why.clone()))?;
                self.compare(input_log);
            }
            let Progress { done, total } = self.progress(live_tick);
            if done >= total || self.rerun.host.finished() {
                self.differs_at = self.differs_at.or((done < total).then_some(done));
                return Ok(true);
            }
            self.rerun.step(input_log);
            if let Some(old) = &mut self.old {
                old.step(input_log);
            }
            if began.elapsed() >= budget {
                return Ok(false);
            }
        }
    }

    fn compare(&mut self, input_log: &InputLog) {
        self.rerun.catch_up(input_log);
        let Some(old) = &mut self.old else { return };
        old.catch_up(input_log);
        if old.host.world().outcome_hash() != self.rerun.host.world().outcome_hash() {
            self.differs_at = Some(self.rerun.host.tick());
            self.old = None;
        }
    }
}
