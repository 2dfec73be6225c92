//! Stopping work that grows with the square of a crowd. The world reads no clock, so it asks its caller.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};

use crate::{Error, World};

/// Some milliseconds of work, so that asking costs nothing beside it. A search with less is never stopped.
const COMPARISONS_BETWEEN_CHECKS: usize = 1 << 20;

type Check = Arc<dyn Fn(u64) -> bool + Send + Sync>;

/// It is atomic, since sensing runs on several threads.
#[derive(Default)]
pub(crate) struct Interrupt {
    check: Option<Check>,
    /// Of the search under way.
    comparisons: AtomicUsize,
    stopped: AtomicBool,
    /// How many long searches have ended in this tick.
    long_searches: AtomicU64,
}

impl Clone for Interrupt {
    fn clone(&self) -> Self {
        Self { check: self.check.clone(), ..Self::default() }
    }
}

impl std::fmt::Debug for Interrupt {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Interrupt").finish_non_exhaustive()
    }
}

impl Interrupt {
    pub fn begin_tick(&mut self) {
        *self.long_searches.get_mut() = 0;
    }

    /// Whether to go on with work that compares at most so many pairs of things.
    pub fn allows(&self, comparisons: usize) -> bool {
        let before = self.comparisons.fetch_add(comparisons, Relaxed);
        if (before + comparisons) / COMPARISONS_BETWEEN_CHECKS > before / COMPARISONS_BETWEEN_CHECKS
            && self.check.as_ref().is_some_and(|check| check(self.long_searches.load(Relaxed) + 1))
        {
            self.stopped.store(true, Relaxed);
        }
        !self.stopped.load(Relaxed)
    }

    /// Ends a search. Fails if any of its work was refused.
    pub fn finish(&self) -> Result<(), Error> {
        if self.comparisons.swap(0, Relaxed) < COMPARISONS_BETWEEN_CHECKS {
            return Ok(());
        }
        self.long_searches.fetch_add(1, Relaxed);
        if self.stopped.swap(false, Relaxed) { Err(Error::Interrupted) } else { Ok(()) }
    }
}

impl World {
    /// Has long searches for collisions, tags, scanned objects and listeners call `must_stop` every few milliseconds,
    /// on any thread, with their number in the tick. If it gives true, all that the search found is dropped, and
    /// [`Step::Limit`](crate::Step::Limit) says so.
    #[doc(hidden)]
    pub fn set_interrupt(&mut self, must_stop: Arc<dyn Fn(u64) -> bool + Send + Sync>) {
        self.interrupt.check = Some(must_stop);
    }

    /// Has the next call of [`advance`](Self::advance) report a limit, unless it has one to report.
    pub(crate) fn pass_limit(&mut self, limit: Error) {
        self.limit_passed.get_or_insert(limit);
    }
}
