//! The Logic phase: signals, the wires between them, and the gadgets that read them.

mod chip;
mod counter;
mod delay;
mod emitter;
mod gate;
mod selector;
mod switch;
mod timer;
mod wiring;

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

pub use chip::Chip;
pub use counter::Counter;
pub use delay::Delay;
pub use emitter::{Destroyer, Emitter};
pub use gate::{Gate, Operation};
pub use selector::{Output, Randomizer, Selector};
pub use switch::Switch;
pub use timer::{Timer, TimerMode};

use crate::time::WakeQueue;
use crate::{EventKind, Happening, Id, Kind, World};
use wiring::Wiring;

/// What travels on a wire: a digital part and an analog one.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Signal {
    /// The digital part.
    pub active: bool,
    /// The analog part.
    pub value: f64,
}

impl Signal {
    /// Off, at 0.
    pub const OFF: Self = Self { active: false, value: 0.0 };
    /// On, at 1.
    pub const ON: Self = Self { active: true, value: 1.0 };
}

impl From<bool> for Signal {
    fn from(active: bool) -> Self {
        if active { Self::ON } else { Self::OFF }
    }
}

impl From<f64> for Signal {
    fn from(value: f64) -> Self {
        Self { active: value != 0.0, value }
    }
}

/// What an input is connected to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Wire {
    /// A signal that never changes.
    Fixed(Signal),
    /// The signal of a thing. It reads as off once that thing is destroyed.
    From(Id),
}

impl Wire {
    /// Always off.
    pub const OFF: Self = Self::Fixed(Signal::OFF);
    /// Always on.
    pub const ON: Self = Self::Fixed(Signal::ON);
}

impl Default for Wire {
    fn default() -> Self {
        Self::OFF
    }
}

/// Remembers an input, to tell when it rises.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Edge(bool);

#[derive(Clone, Debug, Default)]
pub(crate) struct Circuit {
    wiring: Wiring,
    /// Gadgets that wait for a time.
    wake_queue: WakeQueue,
    /// What the next Logic phase is to evaluate.
    woken: Vec<Id>,
    /// Things whose signal has been set since the last Logic phase ended.
    signal_changed: Vec<Id>,
    /// By rank, then age; the last is an index into `turns`.
    queue: BinaryHeap<Reverse<(u32, u64, usize)>>,
    turns: Vec<Id>,
    /// While the first state is worked out, nothing rises and no time passes.
    initializing: bool,
    /// The time of the last Logic phase.
    now: f64,
    /// The time of the one before that.
    before: f64,
    emitting: VecDeque<Id>,
    /// Those that have been found on.
    pub transitions: Vec<Id>,
    /// Each destroyer that is on, with its object.
    destroying: Vec<(Id, Id)>,
}

impl World {
    /// The signal of a thing. It is off for a kind that has none.
    pub fn signal(&self, id: Id) -> Signal {
        match self.things.get(id) {
            Some(thing) if thing.kind() == Kind::Timer => self.timer_signal(id),
            Some(thing) => thing.signal,
            None => Signal::OFF,
        }
    }

    /// What a wire carries now.
    pub fn carried(&self, wire: Wire) -> Signal {
        match wire {
            Wire::Fixed(signal) => signal,
            Wire::From(source) if self.alive(source) => self.signal(source),
            Wire::From(_) => Signal::OFF,
        }
    }

    /// What a wire carried when the last Logic phase ended.
    pub(crate) fn last_carried(&self, wire: Wire) -> Signal {
        match wire {
            Wire::From(source) if self.alive(source) => self.things[source].settled,
            _ => self.carried(wire),
        }
    }

    /// What `reader` gets from one of its wires.
    pub(crate) fn input(&self, reader: Id, wire: Wire) -> Signal {
        if self.closes_loop(reader, wire) { self.last_carried(wire) } else { self.carried(wire) }
    }

    /// Whether `wire` has risen since `edge` last saw it.
    pub(crate) fn rose(&self, reader: Id, wire: Wire, edge: &mut Edge) -> bool {
        let active = self.input(reader, wire).active;
        !std::mem::replace(&mut edge.0, active) && active && !self.circuit.initializing
    }

    /// An edge for which the present state of `wire` is no rise.
    pub(crate) fn edge(&self, wire: Wire) -> Edge {
        Edge(self.last_carried(wire).active)
    }

    pub(crate) fn set_signal(&mut self, id: Id, signal: Signal) {
        if self.things.get(id).is_none_or(|thing| thing.signal == signal) {
            return;
        }
        let thing = &mut self.things[id];
        let old = std::mem::replace(&mut thing.signal, signal);
        if !std::mem::replace(&mut thing.signal_changed, true) {
            self.circuit.signal_changed.push(id);
        }
        let has_readers = thing.has_readers;
        if has_readers {
            self.wake_readers(id, false);
        }
        if self.is_tracing() {
            self.trace_signal(id, old);
        }
        if has_readers && old.active != signal.active {
            self.mark_stats_reading(id);
            self.update_stats();
        }
    }

    /// Has a thing evaluated in this Logic phase if it is under way, or else in the next.
    pub(crate) fn wake(&mut self, id: Id) {
        if !std::mem::replace(&mut self.things[id].queued, true) {
            self.circuit.woken.push(id);
        }
    }

    pub(crate) fn wake_at(&mut self, id: Id, time: f64) {
        self.circuit.wake_queue.schedule(&mut self.things, id, time);
    }

    /// Works out the first state of all that has been declared, in which nothing counts as having risen, and starts
    /// play. The first tick does this unless it has been done.
    pub fn settle(&mut self) {
        if std::mem::take(&mut self.declaring) {
            self.things.mark_as_declared();
        }
        self.snap_portals();
        self.circuit.initializing = true;
        self.evaluate_woken();
        self.raise_signal_events();
        self.circuit.initializing = false;
        self.clear_fresh_tags();
        self.place_all_parts(false);
    }

    pub(crate) fn run_logic(&mut self) {
        self.circuit.before = self.clock.before;
        self.circuit.now = self.clock.now;
        for id in self.circuit.wake_queue.take(&mut self.things, self.clock.now) {
            self.wake(id);
        }
        self.evaluate_woken();
        self.take_transitions();
        self.raise_signal_events();
        self.run_actuators();
    }

    /// Each thing is evaluated after all that it reads, so once; the cost is that of what changed.
    fn evaluate_woken(&mut self) {
        self.rerank();
        loop {
            while let Some(id) = self.circuit.woken.pop() {
                if let Some(thing) = self.things.get(id) {
                    self.circuit.queue.push(Reverse((thing.rank, thing.serial, self.circuit.turns.len())));
                    self.circuit.turns.push(id);
                }
            }
            let Some(Reverse((_, _, turn))) = self.circuit.queue.pop() else { break };
            let id = self.circuit.turns[turn];
            if self.alive(id) {
                (self.things[id].kind().hooks().evaluate)(self, id);
            }
            self.things[id].queued = false;
        }
        self.circuit.turns.clear();
    }

    fn raise_signal_events(&mut self) {
        let mut signal_changed = std::mem::take(&mut self.circuit.signal_changed);
        for id in signal_changed.drain(..) {
            if self.things.get(id).is_none() {
                continue;
            }
            let thing = &mut self.things[id];
            thing.signal_changed = false;
            let old = std::mem::replace(&mut thing.settled, thing.signal);
            let new = thing.signal;
            if thing.has_readers && old != new {
                self.wake_readers(id, true);
            }
            if self.circuit.initializing {
                continue;
            }
            let edge = if new.active { Happening::Rise } else { Happening::Fall };
            if old.active != new.active && self.wanted(id, edge.kind()) {
                self.raise(id, edge);
            }
            if old.value != new.value && self.wanted(id, EventKind::Change) {
                self.raise(id, Happening::Change(new.value));
            }
        }
        self.circuit.signal_changed = signal_changed;
    }
}
