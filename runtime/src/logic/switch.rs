//! Switches.

use smallvec::smallvec;

use super::Edge;
use crate::digest::digest;
use crate::error::finite;
use crate::thing::kind::{Behaviour, Wires};
use crate::{Id, Result, Signal, Wire, World};

/// A signal that the caller sets.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Switch {
    /// Whether it is on.
    pub active: bool,
    /// Its value, in place of 1 or 0.
    pub value: Option<f64>,
    /// Flips it on each rise.
    pub toggle_on: Wire,
}

#[derive(Clone, Debug, Default)]
pub struct SwitchState(Edge);

impl Switch {
    fn update_output(world: &mut World, id: Id) {
        let Self { active, value, .. } = world.node::<Self>(id).settings;
        world.set_output(id, Signal { active, value: value.unwrap_or(f64::from(active)) });
    }
}

impl Behaviour for Switch {
    type State = SwitchState;

    fn check(&self, _: &World, _: Id, _: Option<(Id, &Self)>) -> Result<()> {
        finite("value", self.value.unwrap_or(0.0))
    }

    fn wires(&self) -> Wires {
        smallvec![self.toggle_on]
    }

    fn on_create(world: &mut World, id: Id) {
        world.node_mut::<Self>(id).state.0 = world.edge(world.node::<Self>(id).settings.toggle_on);
        Self::update_output(world, id);
    }

    fn on_change(world: &mut World, id: Id, old: &Self) {
        if world.node::<Self>(id).settings.toggle_on != old.toggle_on {
            world.wake(id);
        }
        Self::update_output(world, id);
    }

    fn evaluate(world: &mut World, id: Id) {
        let node = world.node::<Self>(id);
        let mut edge = node.state.0;
        let flips = world.rose(id, node.settings.toggle_on, &mut edge) && !world.frozen(id);
        let node = world.node_mut::<Self>(id);
        node.state.0 = edge;
        node.settings.active ^= flips;
        Self::update_output(world, id);
    }

    fn digest(world: &World, id: Id, hash: u64) -> u64 {
        digest!(hash, world.node::<Self>(id).settings.active)
    }
}
