//! State machines.

mod signals;

use std::collections::VecDeque;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

pub use signals::{InState, Transition};

use crate::cause::Aspect;
use crate::digest::digest;
use crate::error::invalid;
use crate::thing::kind::{Behaviour, Holders};
use crate::world::{MAX_DEPTH, MAX_NAME_BYTES};
use crate::{Error, Happening, Id, Kind, Result, Task, World};

/// How many of a machine's latest states are remembered, for a display.
const STATES_REMEMBERED: usize = 8;

/// Is in one of its named states at a time, and raises `state` as it enters each, the first included.
///
/// Each time, it makes a [`State`] that holds a [`Task`]. When that task is due, fill the state with what it needs.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Machine {
    /// The state that it starts in, and goes to if its present one is taken out of `states`.
    pub start: Arc<str>,
    /// The names of its states.
    pub states: Arc<[Arc<str>]>,
}

#[derive(Clone, Debug, Default)]
pub struct MachineState {
    /// When each of the latest was entered, and its name. The first is the present one.
    entered: VecDeque<(f64, Arc<str>)>,
    holder: Option<Id>,
    signals: SmallVec<[Id; 2]>,
    /// Whether the present state's task has ended in an error.
    has_failed: bool,
}

/// One stay of a [`Machine`] in a state, whose name it has. It is a holder, and is destroyed as that state is left.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct State {}

impl Behaviour for State {
    /// The task that it was made with.
    type State = Option<Id>;

    const HOLDERS: Holders = Holders::Only(&[Kind::Machine]);
}

impl Machine {
    fn find(&self, name: &str) -> Result<&Arc<str>> {
        const MAX_LISTED: usize = 40;
        self.states.iter().find(|state| &***state == name).map_or_else(
            || {
                let listed: Vec<&str> = self.states.iter().take(MAX_LISTED).map(|state| &**state).collect();
                invalid(format!("there is no state `{name}`"), format!("use one of: {}", listed.join(", ")))
            },
            Ok,
        )
    }
}

impl Behaviour for Machine {
    type State = MachineState;

    fn check(&self, world: &World, holder: Id, _: Option<(Id, &Self)>) -> Result<()> {
        if self.states.is_empty() {
            return invalid("`states` is empty", "give it at least one");
        }
        let mut seen = FxHashSet::default();
        let mut names = self.states.iter();
        if let Some(name) = names.find(|&name| name.is_empty() || name.len() > MAX_NAME_BYTES || !seen.insert(name)) {
            let help = format!("give each its own name, of 1 to {MAX_NAME_BYTES} bytes");
            return invalid(format!("a state cannot be named \"{name:.80}\""), help);
        }
        if world.holders(holder).count() + 2 > MAX_DEPTH {
            return invalid("its states would be held too deep", format!("nest things less than {MAX_DEPTH} deep"));
        }
        self.find(&self.start).map(drop)
    }

    fn on_create(world: &mut World, id: Id) {
        world.enter_state(id, world.node::<Self>(id).settings.start.clone());
    }

    fn on_change(world: &mut World, id: Id, _: &Self) {
        if !world.alive(id) {
            return;
        }
        let node = world.node::<Self>(id);
        let is_lost = |name: &str| node.settings.find(name).is_err();
        if world.state_name(id).is_none_or(is_lost) {
            return world.enter_state(id, node.settings.start.clone());
        }
        let held = node.state.holder.into_iter().flat_map(|state| world.held(state));
        let leads_nowhere = |&held: &Id| world.try_node::<Transition>(held).is_some_and(|it| is_lost(&it.settings.to));
        for transition in held.filter(leads_nowhere).collect::<Vec<_>>() {
            world.end(transition, false);
        }
    }

    fn digest(world: &World, id: Id, hash: u64) -> u64 {
        digest!(hash, world.state_name(id))
    }
}

impl World {
    /// The name of the state that a machine is in.
    pub fn state_name(&self, machine: Id) -> Option<&str> {
        self.recent_states(machine).next().map(|(_, name)| name)
    }

    /// The [`State`] that a machine is in, unless that has been destroyed.
    pub fn present_state(&self, machine: Id) -> Option<Id> {
        self.try_node::<Machine>(machine)?.state.holder.filter(|&state| self.alive(state))
    }

    /// The time at which a machine entered each of its last few states, with the name, newest first.
    #[doc(hidden)]
    pub fn recent_states(&self, machine: Id) -> impl Iterator<Item = (f64, &str)> {
        let entered = self.try_node::<Machine>(machine).into_iter().flat_map(|node| &node.state.entered);
        entered.map(|(time, name)| (*time, &**name))
    }

    /// The state that a task was made with, if it is the first task of one.
    pub fn state_of_task(&self, task: Id) -> Option<Id> {
        self.holder(task).filter(|&state| self.try_node::<State>(state).is_some_and(|node| node.state == Some(task)))
    }

    /// Notes that a task has ended in an error, if it is the first task of a machine's present state.
    #[doc(hidden)]
    pub fn note_failed_task(&mut self, task: Id) {
        if let Some(state) = self.state_of_task(task).filter(|&state| self.alive(state)) {
            self.node_mut::<Machine>(self.things[state].holder).state.has_failed = true;
        }
    }

    /// Whether a machine's present state was left half made by [an error](Self::note_failed_task).
    #[doc(hidden)]
    pub fn has_failed_state(&self, machine: Id) -> bool {
        self.try_node::<Machine>(machine).is_some_and(|node| node.state.has_failed)
    }

    /// Has a machine enter a state, afresh if it is there already.
    ///
    /// `id` is the machine, or a [`State`] of it. One that has been destroyed, or left, does nothing.
    pub fn go(&mut self, id: Id, name: &str) -> Result<()> {
        let machine = if self.kind(id) == Some(Kind::State) { self.things[id].holder } else { id };
        let node = self.try_node::<Machine>(machine).ok_or(Error::NoSuch("machine"))?;
        let name = node.settings.find(name)?.clone();
        if self.alive(id) {
            self.enter_state(machine, name);
        }
        Ok(())
    }

    fn enter_state(&mut self, machine: Id, name: Arc<str>) {
        let now = self.time();
        let state = &mut self.node_mut::<Machine>(machine).state;
        let old = state.entered.front().map(|(_, old)| old.clone());
        state.entered.truncate(STATES_REMEMBERED - 1);
        state.entered.push_front((now, name.clone()));
        let signals = state.signals.clone();
        self.raise(machine, Happening::State(name, old));
        self.because(
            |world| world.last_cause(machine, Aspect::Changed),
            |world| {
                world.restart_state(machine);
                signals.into_iter().for_each(|signal| world.update_in_state(signal));
            },
        );
    }

    /// Replaces a machine's [`State`] with a new one of the same name, and raises no `state`.
    #[doc(hidden)]
    pub fn restart_state(&mut self, machine: Id) {
        let Some(name) = self.state_name(machine).filter(|_| self.alive(machine)).map(Arc::<str>::from) else { return };
        self.node_mut::<Machine>(machine).state.has_failed = false;
        if let Some(old) = self.node_mut::<Machine>(machine).state.holder.take() {
            self.end(old, false);
        }
        // The machine's own check leaves only the limit on things alive to refuse this.
        if let Err(limit) = self.make_state(machine, &name) {
            self.pass_limit(limit);
        }
    }

    fn make_state(&mut self, machine: Id, name: &str) -> Result<()> {
        let state = self.add(machine, name, State {})?;
        self.node_mut::<Machine>(machine).state.holder = Some(state);
        let task = self.add(state, "", Task {})?;
        self.node_mut::<State>(state).state = Some(task);
        Ok(())
    }
}
