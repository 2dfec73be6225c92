//! Counters.

use smallvec::smallvec;

use super::Edge;
use crate::digest::digest;
use crate::error::require;
use crate::thing::kind::{Behaviour, Wires};
use crate::{Id, Result, Signal, Wire, World};

/// Counts rises. It is on when full, and its value is the fraction.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Counter {
    /// Counts up on each rise.
    pub input: Wire,
    /// Counts down on each rise.
    pub down: Wire,
    /// Empties it on each rise.
    pub reset_on: Wire,
    /// The count at which it is full.
    pub target: u32,
    /// The count, which is kept within 0 and `target`.
    pub count: u32,
}

impl Default for Counter {
    fn default() -> Self {
        Self { input: Wire::OFF, down: Wire::OFF, reset_on: Wire::OFF, target: 1, count: 0 }
    }
}

#[derive(Clone, Debug, Default)]
pub struct CounterState([Edge; 3]);

impl Counter {
    fn update_output(world: &mut World, id: Id) {
        let counter = &mut world.node_mut::<Self>(id).settings;
        counter.count = counter.count.min(counter.target);
        let value = f64::from(counter.count) / f64::from(counter.target);
        world.set_output(id, Signal { active: value == 1.0, value });
    }
}

impl Behaviour for Counter {
    type State = CounterState;

    fn check(&self, _: &World, _: Id, _: Option<(Id, &Self)>) -> Result<()> {
        require(self.target > 0, "target", 0.0, "use 1 or more")
    }

    fn wires(&self) -> Wires {
        smallvec![self.input, self.down, self.reset_on]
    }

    fn on_create(world: &mut World, id: Id) {
        let Self { input, down, reset_on, .. } = world.node::<Self>(id).settings;
        world.node_mut::<Self>(id).state.0 = [input, down, reset_on].map(|wire| world.edge(wire));
        Self::update_output(world, id);
    }

    fn on_change(world: &mut World, id: Id, _: &Self) {
        world.wake(id);
        Self::update_output(world, id);
    }

    fn evaluate(world: &mut World, id: Id) {
        let node = world.node::<Self>(id);
        let Self { input, down, reset_on, mut count, .. } = node.settings.clone();
        let mut edges = node.state.0;
        let up = world.rose(id, input, &mut edges[0]);
        let down = world.rose(id, down, &mut edges[1]);
        let reset = world.rose(id, reset_on, &mut edges[2]);
        if !world.frozen(id) {
            // A reset that comes round a loop happened in the last tick, so this tick's rise still counts.
            let counts = !reset || world.closes_loop(id, reset_on);
            count = if reset { 0 } else { count };
            count = count.saturating_add_signed(if counts { i32::from(up) - i32::from(down) } else { 0 });
        }
        let node = world.node_mut::<Self>(id);
        node.settings.count = count;
        node.state.0 = edges;
        Self::update_output(world, id);
    }

    fn digest(world: &World, id: Id, hash: u64) -> u64 {
        let counter = &world.node::<Self>(id).settings;
        digest!(hash, counter.count, counter.target)
    }
}
