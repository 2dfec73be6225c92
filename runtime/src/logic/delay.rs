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
pub struct DelayState {
    /// Each change that is on its way, with the time at which it came in.
    changes: VecDeque<(f64, Signal)>,
    output: Signal,
    freeze: Freeze,
}

impl Behaviour for Delay {
    type State = DelayState;

    fn check(&self, _: &World, _: Id, _: Option<(Id, &Self)>) -> Result<()> {
        not_negative("by", self.by)
    }

    fn wires(&self) -> Wires {
        smallvec![self.input]
    }

    fn on_create(world: &mut World, id: Id) {
        world.wake(id);
    }

    fn on_change(world: &mut World, id: Id, _: &Self) {
        world.wake(id);
    }

    fn evaluate(world: &mut World, id: Id) {
        let Self { input, by } = world.node::<Self>(id).settings;
        let input = world.input(id, input);
        let frozen = world.frozen(id);
        let now = world.circuit.now;
        let state = &mut world.node_mut::<Self>(id).state;
        let mut next = None;
        if let Some(lost) = state.freeze.lost(frozen, now) {
            if lost > 0.0 {
                state.changes.iter_mut().for_each(|change| change.0 += lost);
            }
            if state.changes.back().map_or(state.output, |last| last.1) != input {
                state.changes.push_back((now, input));
            }
            while let Some(&(_, signal)) = state.changes.front().filter(|first| reached(now, later(first.0, by))) {
                state.output = signal;
                state.changes.pop_front();
            }
            next = state.changes.front().map(|first| later(first.0, by));
        }
        let output = state.output;
        world.set_output(id, output);
        world.wake_at(id, next.unwrap_or(f64::INFINITY));
    }

    fn digest(world: &World, id: Id, hash: u64) -> u64 {
        let node = world.node::<Self>(id);
        let hash = digest!(hash, node.settings.by);
        node.state.changes.iter().fold(hash, |hash, (at, signal)| digest!(hash, *at, signal.active, signal.value))
    }
}
