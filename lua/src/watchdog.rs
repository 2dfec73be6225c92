//! The thread that notices a load or a tick that takes too long. It sleeps while no host is at work.

use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};
use std::thread::Thread;
use std::time::Duration;

const POLL: Duration = Duration::from_millis(25);
/// How long past its limit a script may run before it counts as one that cannot be stopped.
const GRACE: Duration = Duration::from_secs(2);

/// Has a host's thread call [`Budget::account`].
pub(crate) type Nudge = Box<dyn Fn(&Budget) + Send>;

/// The processor time of one host. All is atomic, since a signal handler reads and writes it.
#[derive(Default)]
pub(crate) struct Budget {
    limit_micros: AtomicU64,
    /// Odd during a piece of work, and different for each.
    spell: AtomicU64,
    /// The spell that `started_micros` is of.
    counted: AtomicU64,
    started_micros: AtomicU64,
    spent: AtomicBool,
    stuck: AtomicBool,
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

    pub fn begin(&self) {
        self.spell.store((self.spell.load(Relaxed) | 1) + 2, SeqCst);
        self.spent.store(false, Relaxed);
        if ASLEEP.load(SeqCst)
            && ASLEEP.swap(false, SeqCst)
            && let Some(thread) = &*WATCHDOG
        {
            thread.unpark();
        }
    }

    pub fn end(&self) {
        self.spell.store((self.spell.load(Relaxed) | 1) + 1, Relaxed);
        self.spent.store(false, Relaxed);
    }

    pub fn is_spent(&self) -> bool {
        self.spent.load(Relaxed)
    }

    /// Counts the thread's processor time, which is `now`. The clock is read only for work that has lasted a poll.
    pub fn account(&self, now: Duration) {
        let (spell, now) = (self.spell.load(Relaxed), now.as_micros() as u64);
        if self.counted.swap(spell, Relaxed) != spell {
            self.started_micros.store(now, Relaxed);
        }
        let over = (now - self.started_micros.load(Relaxed)).checked_sub(self.limit_micros.load(Relaxed));
        if let Some(over) = over.filter(|_| spell % 2 == 1) {
            self.spent.store(true, Relaxed);
            self.stuck.store(over > GRACE.as_micros() as u64, Relaxed);
        }
    }
}

struct Watched {
    budget: Arc<Budget>,
    nudge: Nudge,
    last_spell: u64,
}

static WATCHED: Mutex<Vec<Watched>> = Mutex::new(Vec::new());
static ASLEEP: AtomicBool = AtomicBool::new(true);
static WATCHDOG: LazyLock<Option<Thread>> = LazyLock::new(|| {
    std::thread::Builder::new().name("watchdog".into()).spawn(watch).ok().map(|joiner| joiner.thread().clone())
});

fn watched() -> MutexGuard<'static, Vec<Watched>> {
    WATCHED.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) fn enrol(budget: &Arc<Budget>, nudge: Nudge) {
    watched().push(Watched { budget: budget.clone(), nudge, last_spell: 0 });
}

pub(crate) fn dismiss(budget: &Arc<Budget>) {
    watched().retain(|watched| !Arc::ptr_eq(&watched.budget, budget));
}

fn watch() {
    loop {
        std::thread::sleep(POLL);
        // Set before looking, so that work which starts after the look is sure to wake this thread.
        ASLEEP.store(true, SeqCst);
        let (mut busy, mut stuck) = (false, Vec::new());
        for Watched { budget, nudge, last_spell } in watched().iter_mut() {
            let spell = budget.spell.load(SeqCst);
            busy |= spell % 2 == 1 || spell != *last_spell;
            if std::mem::replace(last_spell, spell) == spell && spell % 2 == 1 {
                nudge(budget);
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
