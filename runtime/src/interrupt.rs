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
    paused: AtomicBool,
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
        if self.paused.load(Relaxed) {
            return true;
        }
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
        if self.paused.load(Relaxed) || self.comparisons.swap(0, Relaxed) < COMPARISONS_BETWEEN_CHECKS {
            return Ok(());
        }
        self.long_searches.fetch_add(1, Relaxed);
        if self.stopped.swap(false, Relaxed) { Err(Error::Interrupted) } else { Ok(()) }
    }

    /// Does `work` that only a traced run does. Its searches are never stopped, and take no number from the run's own.
    pub fn uncounted<T>(&self, work: impl FnOnce() -> T) -> T {
        let was_paused = self.paused.swap(true, Relaxed);
        let result = work();
        self.paused.store(was_paused, Relaxed);
        result
    }
}

impl World {
    /// Has long searches, as for collisions, tags or routes, call `must_stop` every few milliseconds,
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_uncounted_search_is_not_stopped_and_takes_no_number() {
        let interrupt = Interrupt { check: Some(Arc::new(|search| search == 1)), ..Interrupt::default() };
        let search = || (interrupt.allows(COMPARISONS_BETWEEN_CHECKS), interrupt.finish().is_ok());
        assert_eq!(interrupt.uncounted(search), (true, true));
        assert_eq!(search(), (false, false));
        assert_eq!(search(), (true, true));
    }
}
