//! Holding the world's own long searches to the time limit, and stopping the same ones in a replay.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, ThreadId};
use std::time::Duration;

use rustc_hash::FxHashMap;

use crate::vm::{Budget, thread_time};

/// Where a tick ran out of time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct TimeOut {
    /// The first call into the script that did not end, from 1.
    pub call: u64,
    /// The first of the world's long searches that was dropped, from 1.
    pub search: Option<u64>,
}

pub(super) struct Searches {
    budget: Arc<Budget>,
    limit: Duration,
    work: Mutex<Work>,
}

/// Of one load or one tick.
#[derive(Default)]
struct Work {
    /// For a replay: where this tick ran out of time when it was recorded.
    recorded: Option<TimeOut>,
    first_dropped: Option<u64>,
    /// When each thread was first seen in each search. The budget counts only the host's own thread.
    started: FxHashMap<(u64, ThreadId), Duration>,
}

impl Searches {
    pub fn new(budget: Arc<Budget>, limit: Duration) -> Self {
        Self { budget, limit, work: Mutex::default() }
    }

    fn work(&self) -> MutexGuard<'_, Work> {
        self.work.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn begin_work(&self) {
        let mut work = self.work();
        work.first_dropped = None;
        work.started.clear();
    }

    /// Drops the searches that a recorded tick dropped, and no others, until it is given `None`.
    pub fn follow(&self, recorded: Option<TimeOut>) {
        self.work().recorded = recorded;
    }

    pub fn first_dropped(&self) -> Option<u64> {
        self.work().first_dropped
    }

    pub fn must_stop(&self, search: u64) -> bool {
        let mut work = self.work();
        let now = thread_time();
        let used = now.saturating_sub(*work.started.entry((search, thread::current().id())).or_insert(now));
        let stop = match work.recorded {
            Some(recorded) => recorded.search.is_some_and(|first| search >= first),
            None => work.first_dropped.is_some() || self.budget.is_spent() || used > self.limit,
        };
        if stop {
            work.first_dropped.get_or_insert(search);
        }
        stop
    }
}
