//! Gadgets that act once every signal has been evaluated: emitters and destroyers.

use std::sync::Arc;

use smallvec::smallvec;

use super::chip::Freeze;
use crate::digest::digest;
use crate::error::{not_negative, period, vector};
use crate::thing::kind::{Behaviour, Holders, Wires};
use crate::time::Repeat;
use crate::{DVec3, Happening, Id, Result, Wire, World};

/// Asks for objects, with [`Step::Emit`](crate::Step::Emit), while its input is on.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Emitter {
    /// What the caller is to make.
    pub prefab: Arc<str>,
    /// It emits at once when this comes on.
    pub input: Wire,
    /// The seconds between objects. Without it, there is one for each rise.
    pub every: Option<f64>,
    /// Where they start, in its object's frame.
    pub pos: Option<DVec3>,
    /// Their velocity, in its object's frame.
    pub vel: Option<DVec3>,
    /// How long they live.
    pub lifetime: Option<f64>,
    /// It skips its turn while this many are alive.
    pub max_alive: Option<u32>,
    /// It stops once it has made this many.
    pub total: Option<u32>,
}

impl Default for Emitter {
    fn default() -> Self {
        let prefab = Arc::default();
        Self {
            prefab,
            input: Wire::ON,
            every: None,
            pos: None,
            vel: None,
            lifetime: None,
            max_alive: None,
            total: None,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct EmitterState {
    /// Since when it has been on.
    repeat: Option<Repeat>,
    freeze: Freeze,
    made: u32,
    /// May still name objects that have been destroyed.
    objects: Vec<Id>,
}

impl Behaviour for Emitter {
    type State = EmitterState;

    const HOLDERS: Holders = Holders::Placed;

    fn check(&self, _: &World, _: Id, _: Option<(Id, &Self)>) -> Result<()> {
        period("every", self.every.unwrap_or(1.0))?;
        vector("pos", self.pos.unwrap_or_default())?;
        vector("vel", self.vel.unwrap_or_default())?;
        not_negative("lifetime", self.lifetime.unwrap_or(0.0))
    }

    fn wires(&self) -> Wires {
        smallvec![self.input]
    }

    fn on_create(world: &mut World, id: Id) {
        world.set_output(id, world.carried(world.node::<Self>(id).settings.input));
        world.wake(id);
    }

    fn on_change(world: &mut World, id: Id, old: &Self) {
        let now = world.time();
        let node = world.node_mut::<Self>(id);
        match (&mut node.state.repeat, old.every, node.settings.every) {
            (Some(repeat), Some(old), Some(new)) => repeat.retime(old, new, now),
            (Some(repeat), None, Some(_)) => *repeat = Repeat::from(now),
            _ => {}
        }
        world.wake(id);
    }

    fn evaluate(world: &mut World, id: Id) {
        let Self { input, every, total, .. } = world.node::<Self>(id).settings;
        let input = world.input(id, input);
        let frozen = world.frozen(id);
        let now = world.circuit.now;
        world.set_output(id, input);
        if world.circuit.initializing {
            return world.wake_at(id, now);
        }
        let state = &mut world.node_mut::<Self>(id).state;
        let Some(lost) = state.freeze.lost(frozen, now) else { return };
        if !input.active {
            state.repeat = None;
            return;
        }
        let mut turns = usize::from(state.repeat.is_none());
        let spent = total.is_some_and(|total| state.made >= total);
        if let Some(repeat) = &mut state.repeat {
            repeat.start += lost;
        }
        let repeat = state.repeat.get_or_insert(Repeat::from(now));
        if let Some(every) = every {
            turns += std::iter::from_fn(|| repeat.take_due(every, now).then_some(())).count();
            let next = repeat.next(every);
            world.wake_at(id, next);
        }
        world.circuit.emitting.extend(std::iter::repeat_n(id, if spent { 0 } else { turns }));
    }

    fn digest(world: &World, id: Id, hash: u64) -> u64 {
        let node = world.node::<Self>(id);
        digest!(
            hash,
            node.state.made,
            node.settings.prefab,
            node.settings.every,
            node.settings.max_alive,
            node.settings.total
        )
    }
}

/// Destroys its object when its input is on.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Destroyer {
    /// The trigger.
    pub input: Wire,
}

impl Behaviour for Destroyer {
    type State = ();

    const HOLDERS: Holders = Holders::Placed;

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
        if world.circuit.initializing {
            return world.wake_at(id, world.circuit.now);
        }
        world.set_output(id, world.input(id, world.node::<Self>(id).settings.input));
        if world.signal(id).active {
            world.circuit.destroying.extend(world.object_of(id).map(|object| (id, object)));
        }
    }
}

impl World {
    /// Tells an emitter what was made for it.
    pub fn emitted(&mut self, emitter: Id, object: Id) -> Result<()> {
        self.expect::<Emitter>(emitter)?;
        let state = &mut self.node_mut::<Emitter>(emitter).state;
        state.made = state.made.saturating_add(1);
        state.objects.push(object);
        if state.objects.len().is_power_of_two() {
            self.count_alive(emitter);
        }
        self.raise(emitter, Happening::Emit(object));
        Ok(())
    }

    /// How many objects an emitter has made, and how many of them are alive.
    pub fn emitted_counts(&self, emitter: Id) -> (u32, usize) {
        self.try_node::<Emitter>(emitter)
            .map_or((0, 0), |node| (node.state.made, node.state.objects.iter().filter(|&&id| self.alive(id)).count()))
    }

    /// The former name of [`emitted_counts`](Self::emitted_counts).
    #[deprecated(note = "use `emitted_counts`")]
    pub fn brood(&self, emitter: Id) -> (u32, usize) {
        self.emitted_counts(emitter)
    }

    /// Where the objects of an emitter start, in its object's frame.
    pub fn emit_offset(&self, emitter: Id) -> Option<DVec3> {
        let pos = self.try_node::<Emitter>(emitter)?.settings.pos;
        let chip = self.outermost_chip(emitter).map(|_| self.mount_offset(emitter, DVec3::ZERO));
        chip.map(|chip| chip + pos.unwrap_or_default()).or(pos)
    }

    /// The former name of [`emit_offset`](Self::emit_offset).
    #[deprecated(note = "use `emit_offset`")]
    pub fn nozzle(&self, emitter: Id) -> Option<DVec3> {
        self.emit_offset(emitter)
    }

    fn count_alive(&mut self, emitter: Id) -> usize {
        let mut objects = std::mem::take(&mut self.node_mut::<Emitter>(emitter).state.objects);
        objects.retain(|&id| self.alive(id));
        let count = objects.len();
        self.node_mut::<Emitter>(emitter).state.objects = objects;
        count
    }

    /// An object that one signal both destroys and has emit still emits: that is how debris is made.
    pub(super) fn run_actuators(&mut self) {
        self.things.sort(self.circuit.emitting.make_contiguous());
        while let Some((destroyer, object)) = self.circuit.destroying.pop() {
            self.act_as(destroyer, "rise", "fired", |world| world.end(object, true));
        }
    }

    pub(crate) fn next_emitter(&mut self) -> Option<Id> {
        while let Some(id) = self.circuit.emitting.pop_front() {
            let node = self.node::<Emitter>(id);
            let Emitter { max_alive, total, .. } = node.settings.clone();
            let made = node.state.made;
            if self.receives_events(id)
                && total.is_none_or(|total| made < total)
                && max_alive.is_none_or(|limit| self.count_alive(id) < limit as usize)
            {
                return Some(id);
            }
        }
        None
    }
}
