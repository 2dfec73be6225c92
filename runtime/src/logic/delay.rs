//! Delays.

use std::collections::VecDeque;

use smallvec::smallvec;

use super::chip::Freeze;
use crate::digest::digest;
use crate::error::not_negative;
use crate::thing::kind::{Behaviour, Wires};
use crate::time::{later, reached};
use crate::{Id, Result, Signal, Wire, World};

/// Gives out its input later, short pulses included.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Delay {
    /// The signal to pass on.
    pub input: Wire,
    /// How many seconds later.
    pub by: f64,
}

impl Default for Delay {
    fn default() -> Self {
        Self { input: Wire::OFF, by: 1.0 }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Line {
    /// Each change that is on its way, with the time at which it came in.
    changes: VecDeque<(f64, Signal)>,
    output: Signal,
    freeze: Freeze,
}

impl Behaviour for Delay {
    type Run = Line;

    fn check(&self, _: &World, _: Id, _: Option<(Id, &Self)>) -> Result<()> {
        not_negative("by", self.by)
    }

    fn wires(&self) -> Wires {
        smallvec![self.input]
    }

    fn made(world: &mut World, id: Id) {
        world.wake(id);
    }

    fn changed(world: &mut World, id: Id, _: &Self) {
        world.wake(id);
    }

    fn evaluate(world: &mut World, id: Id) {
        let Self { input, by } = world.node::<Self>(id).set;
        let (input, frozen, now) = (world.input(id, input), world.frozen(id), world.circuit.now);
        let line = &mut world.node_mut::<Self>(id).run;
        let mut next = None;
        if let Some(lost) = line.freeze.lost(frozen, now) {
            if lost > 0.0 {
                line.changes.iter_mut().for_each(|change| change.0 += lost);
            }
            if line.changes.back().map_or(line.output, |last| last.1) != input {
                line.changes.push_back((now, input));
            }
            while let Some(&(_, signal)) = line.changes.front().filter(|first| reached(now, later(first.0, by))) {
                line.output = signal;
                line.changes.pop_front();
            }
            next = line.changes.front().map(|first| later(first.0, by));
        }
        let output = line.output;
        world.put_out(id, output);
        world.wake_at(id, next.unwrap_or(f64::INFINITY));
    }

    fn digest(world: &World, id: Id, state: u64) -> u64 {
        let node = world.node::<Self>(id);
        let state = digest!(state, node.set.by);
        node.run.changes.iter().fold(state, |state, (at, signal)| digest!(state, *at, signal.active, signal.value))
    }
}
