//! The thread that notices a load or a tick that takes too long. It sleeps while no host is at work.

use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};
use std::thread::Thread;
use std::time::Duration;

const POLL: Duration = Duration::from_millis(25);
/// How long past its limit a script may run before it counts as one that cannot be stopped. It is long enough for any
/// of Lua's own functions to get through a string that fills the memory.
const GRACE: Duration = Duration::from_secs(60);

/// Has a host's thread call [`Budget::account`].
pub(super) type Interrupt = Box<dyn Fn(&Budget) + Send>;

/// The processor time of one host. All is atomic, since a signal handler reads and writes it.
#[derive(Default)]
pub(crate) struct Budget {
    limit_micros: AtomicU64,
    /// Odd during a piece of work, and different for each.
    epoch: AtomicU64,
    /// The epoch that `started_micros` is of.
    counted: AtomicU64,
    started_micros: AtomicU64,
    spent: AtomicBool,
    stuck: AtomicBool,
    /// Whether the next signal is the watchdog's, and not one for the program that we are a part of.
    #[cfg(unix)]
    signal_expected: AtomicBool,
    on_stuck: Option<Box<dyn Fn() + Send + Sync>>,
}

impl Budget {
    pub fn new(limit: Duration, on_stuck: Option<Box<dyn Fn() + Send + Sync>>) -> Self {
        let budget = Self { on_stuck, ..Self::default() };
        budget.set_limit(limit);
        budget
    }

    pub fn set_limit(&self, limit: Duration) {
        self.limit_micros.store(u64::try_from(limit.as_micros()).unwrap_or(u64::MAX), Relaxed);
    }

    pub(super) fn begin(&self) {
        self.epoch.store((self.epoch.load(Relaxed) | 1) + 2, SeqCst);
        self.spent.store(false, Relaxed);
        if ASLEEP.load(SeqCst)
            && ASLEEP.swap(false, SeqCst)
            && let Some(thread) = &*WATCHDOG
        {
            thread.unpark();
        }
    }

    pub(super) fn end(&self) {
        self.epoch.store((self.epoch.load(Relaxed) | 1) + 1, Relaxed);
        self.spent.store(false, Relaxed);
    }

    #[cfg(unix)]
    pub(super) fn expect_signal(&self) {
        self.signal_expected.store(true, SeqCst);
    }

    #[cfg(unix)]
    pub(super) fn take_expected_signal(&self) -> bool {
        self.signal_expected.swap(false, SeqCst)
    }

    #[inline]
    pub fn is_spent(&self) -> bool {
        self.spent.load(Relaxed)
    }

    /// Counts the thread's processor time, which is `now`. The clock is read only for work that has lasted a poll.
    pub(super) fn account(&self, now: Duration) {
        let epoch = self.epoch.load(Relaxed);
        let now = now.as_micros() as u64;
        if self.counted.swap(epoch, Relaxed) != epoch {
            self.started_micros.store(now, Relaxed);
        }
        let over = (now - self.started_micros.load(Relaxed)).checked_sub(self.limit_micros.load(Relaxed));
        if let Some(over) = over.filter(|_| epoch % 2 == 1) {
            self.spent.store(true, Relaxed);
            self.stuck.store(over > GRACE.as_micros() as u64, Relaxed);
        }
    }
}

struct Watched {
    budget: Arc<Budget>,
    interrupt: Interrupt,
    last_epoch: u64,
}

static WATCHED: Mutex<Vec<Watched>> = Mutex::new(Vec::new());
static ASLEEP: AtomicBool = AtomicBool::new(true);
static WATCHDOG: LazyLock<Option<Thread>> = LazyLock::new(|| {
    std::thread::Builder::new().name("watchdog".into()).spawn(run).ok().map(|joiner| joiner.thread().clone())
});

fn watched() -> MutexGuard<'static, Vec<Watched>> {
    WATCHED.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(super) fn watch(budget: &Arc<Budget>, interrupt: Interrupt) {
    watched().push(Watched { budget: budget.clone(), interrupt, last_epoch: 0 });
}

pub(super) fn forget(budget: &Arc<Budget>) {
    watched().retain(|watched| !Arc::ptr_eq(&watched.budget, budget));
}

fn run() {
    loop {
        std::thread::sleep(POLL);
        // Set before looking, so that work which starts after the look is sure to wake this thread.
        ASLEEP.store(true, SeqCst);
        let mut busy = false;
        let mut stuck = Vec::new();
        for Watched { budget, interrupt, last_epoch } in watched().iter_mut() {
            let epoch = budget.epoch.load(SeqCst);
            busy |= epoch % 2 == 1 || epoch != *last_epoch;
            if std::mem::replace(last_epoch, epoch) == epoch && epoch % 2 == 1 {
                interrupt(budget);
            }
            stuck.extend(budget.stuck.swap(false, Relaxed).then(|| budget.clone()));
        }
        stuck.iter().filter_map(|budget| budget.on_stuck.as_ref()).for_each(|on_stuck| on_stuck());
        if busy {
            ASLEEP.store(false, SeqCst);
        } else {
            std::thread::park();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn work_is_spent_at_its_limit_and_stuck_only_past_the_grace() {
        let limit = Duration::from_secs(5);
        let budget = Budget::new(limit, None);
        budget.begin();
        let at = |used: Duration| {
            budget.account(Duration::from_secs(100) + used);
            (budget.is_spent(), budget.stuck.load(Relaxed))
        };
        assert_eq!(at(Duration::ZERO), (false, false));
        assert_eq!(at(limit / 2), (false, false));
        assert_eq!(at(limit), (true, false));
        assert_eq!(at(limit + GRACE), (true, false));
        assert_eq!(at(limit + GRACE * 2), (true, true));
        budget.end();
        assert!(!budget.is_spent());
    }
}
