//! Tracing: what led to each thing that happens.
//!
//! While a world is traced, it keeps a [`Fact`] for each change, which points at the facts that caused it. A change
//! that the caller makes has the cause that the caller has [set](World::set_cause). One that a rule makes gets its
//! cause from `rules.rs`. Tracing never changes a run.
//!
//! A new kind is traced with no code here: its signal and its events come of the last change to its wires or its
//! settings. Where its rule acts on another thing, as by a hit or a push, it does so within `World::act_as`.

mod effects;
mod fact;
mod hooks;
mod rules;
mod sensing;
mod space;
mod state;
mod words;

use std::collections::VecDeque;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub use fact::{Cause, Causes, Fact, Note};
pub(crate) use words::short;

use crate::{EventKind, Id, Message, World};

/// What the last cause is kept of, for each thing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Aspect {
    Made,
    /// Its settings were written, or it was bumped or restarted.
    Set,
    /// An object was put somewhere at once.
    Placed,
    /// An object was given a velocity, an order or a key.
    Driven,
    Turned,
    /// An object went through a portal.
    Crossed,
    Lifetime,
    Hit,
    Banded,
    /// An object gained or lost an effect.
    Affected,
    /// A key went down or up.
    Held,
    Rose,
    Fell,
    /// Its signal changed in any way.
    Changed,
    Ended,
}

/// What is kept for one thing.
#[derive(Clone, Debug, Default)]
struct Record {
    path: Option<Arc<str>>,
    last: [Option<Cause>; Aspect::Ended as usize + 1],
    /// Its events that are yet to be delivered.
    pending: VecDeque<(EventKind, Cause)>,
    /// For a delay: each change of its input that may be on its way, with its time and whether it is on.
    delayed: VecDeque<(f64, bool, Cause)>,
    /// What a sensor or a scanner saw at the end of the last Sense phase.
    seen: SmallVec<[Id; 2]>,
}

/// The causes of what is queued for one Damage phase, kept until the end of that phase.
#[derive(Clone, Debug, Default)]
struct Queued {
    /// By the number that each hit carries.
    hits: FxHashMap<u32, Cause>,
    /// By address, which the message kept here stops from being used again.
    messages: FxHashMap<usize, (Arc<Message>, Cause)>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Tracer {
    /// Whether nothing but declaring came before the trace.
    from_start: bool,
    /// How many facts there have been.
    count: u64,
    /// The cause of whatever is being done. With none, the rules are at work.
    acting: Option<Cause>,
    records: FxHashMap<Id, Record>,
    /// For the Damage phase that was last begun, and for the next.
    queued: [Queued; 2],
    hits_sent: u32,
    /// How many facts there were at the end of the last Sense phase but one, and of the last, once they are traced.
    sensed: [Option<u64>; 2],
}

impl World {
    /// Starts tracing, between ticks. Unless it is `from_start`, a chain may end in a fact that
    /// [is untraced](Fact::is_untraced).
    #[doc(hidden)]
    pub fn start_tracing(&mut self, from_start: bool) {
        self.tracer = Some(Box::new(Tracer { from_start, ..Tracer::default() }));
        self.remember_seen();
        for event in self.raised.clone() {
            self.set_cause(Some(self.last_cause(event.subject, Aspect::Placed)));
            self.trace_raised(event.subject, &event.what);
        }
        self.set_cause(None);
    }

    /// Whether causes are being kept.
    #[doc(hidden)]
    #[inline]
    pub fn is_tracing(&self) -> bool {
        self.tracer.is_some()
    }

    /// The cause of what is being done.
    #[doc(hidden)]
    pub fn cause(&self) -> Option<Cause> {
        self.tracer.as_ref()?.acting.clone()
    }

    /// Sets the cause of what the caller does next, and returns the one before. It must be `None` to advance.
    #[doc(hidden)]
    pub fn set_cause(&mut self, cause: Option<Cause>) -> Option<Cause> {
        std::mem::replace(&mut self.tracer.as_mut()?.acting, cause)
    }

    /// Adds a fact of this tick. It gets the path of its subject.
    #[doc(hidden)]
    pub fn add_fact(&mut self, note: Note, causes: Causes) -> Cause {
        self.add_fact_at(self.tick(), note, causes)
    }

    fn add_fact_at(&mut self, tick: u64, mut note: Note, causes: Causes) -> Cause {
        note.path = note.subject.filter(|&id| id != Id::WORLD).map(|id| self.shared_path(id));
        let order = self.tracer.as_mut().map_or(0, |tracer| {
            tracer.count += 1;
            tracer.count
        });
        Fact::new(order, (tick, self.time_of(tick)), note, causes)
    }

    fn shared_path(&mut self, id: Id) -> Arc<str> {
        self.record(id).and_then(|record| record.path.clone()).unwrap_or_else(|| {
            let path = Arc::<str>::from(self.path(id));
            if let Some(record) = self.record_mut(id) {
                record.path = Some(path.clone());
            }
            path
        })
    }

    fn record(&self, id: Id) -> Option<&Record> {
        self.tracer.as_ref()?.records.get(&id)
    }

    fn record_mut(&mut self, id: Id) -> Option<&mut Record> {
        Some(self.tracer.as_mut()?.records.entry(id).or_default())
    }

    fn keep_cause(&mut self, id: Id, aspect: Aspect, cause: Cause) {
        if let Some(record) = self.record_mut(id) {
            record.last[aspect as usize] = Some(cause);
        }
    }

    /// What last changed one aspect of a thing, or else what made the thing.
    pub(crate) fn last_cause(&self, id: Id, aspect: Aspect) -> Cause {
        let kept = |aspect: Aspect| self.record(id)?.last[aspect as usize].clone();
        kept(aspect).or_else(|| kept(Aspect::Made)).unwrap_or_else(|| {
            let from_start = self.tracer.as_ref().is_some_and(|tracer| tracer.from_start);
            let as_declared = self.things.get(id).is_some_and(|thing| thing.as_declared);
            if from_start || (as_declared && matches!(aspect, Aspect::Made | Aspect::Set)) {
                Fact::new(0, (0, 0.0), self.declared_note(id), Causes::new())
            } else {
                Fact::untraced()
            }
        })
    }
}
