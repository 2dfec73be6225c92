//! The wires into a machine and out of it.

use std::sync::Arc;

use smallvec::smallvec;

use super::Machine;
use crate::digest::digest;
use crate::thing::kind::{Behaviour, Holders, Wires};
use crate::{Id, Kind, Result, Wire, World};

/// Takes the [`State`](super::State) that holds it to another, in the first Logic phase in which its input is on. Of
/// several that are on, the oldest wins.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Transition {
    /// What it waits for.
    pub input: Wire,
    /// The name of the state that it leads to.
    pub to: Arc<str>,
}

impl Behaviour for Transition {
    type State = ();

    const HOLDERS: Holders = Holders::Only(&[Kind::State]);

    fn check(&self, world: &World, state: Id, _: Option<(Id, &Self)>) -> Result<()> {
        world.node::<Machine>(world.things[state].holder).settings.find(&self.to).map(drop)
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
        if world.input(id, world.node::<Self>(id).settings.input).active {
            world.circuit.transitions.push(id);
        }
    }

    fn digest(world: &World, id: Id, hash: u64) -> u64 {
        digest!(hash, world.node::<Self>(id).settings.to)
    }
}

/// A signal that is on while the [`Machine`] that holds it is in one state.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct InState {
    /// The name of that state.
    pub state: Arc<str>,
}

impl Behaviour for InState {
    type State = ();

    const HOLDERS: Holders = Holders::Only(&[Kind::Machine]);

    fn on_create(world: &mut World, id: Id) {
        world.node_mut::<Machine>(world.things[id].holder).state.signals.push(id);
        world.update_in_state(id);
    }

    fn on_change(world: &mut World, id: Id, _: &Self) {
        world.update_in_state(id);
    }

    fn on_destroy(world: &mut World, id: Id) {
        world.node_mut::<Machine>(world.things[id].holder).state.signals.retain(|other| *other != id);
    }
}

impl World {
    pub(super) fn update_in_state(&mut self, id: Id) {
        let is_on = self.state_name(self.things[id].holder) == Some(&self.node::<InState>(id).settings.state);
        self.set_signal(id, is_on.into());
    }

    /// Takes the transitions that this Logic phase has found on.
    pub(crate) fn take_transitions(&mut self) {
        let mut transitions = std::mem::take(&mut self.circuit.transitions);
        transitions.retain(|&id| self.alive(id));
        self.things.sort(&mut transitions);
        for id in transitions {
            if self.alive(id) {
                let machine = self.things[self.things[id].holder].holder;
                let to = self.node::<Transition>(id).settings.to.clone();
                self.because(|world| world.transition_cause(id), |world| world.enter_state(machine, to));
            }
        }
    }
}
