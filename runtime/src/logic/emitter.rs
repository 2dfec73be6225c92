//! Gadgets that act once the wires have settled: emitters and destroyers.

use std::sync::Arc;

use smallvec::smallvec;

use super::chip::Freeze;
use crate::digest::digest;
use crate::error::{not_negative, period, vector};
use crate::thing::kind::{Behaviour, Holders, Wires};
use crate::time::Beat;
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
pub struct Brood {
    /// Since when it has been on.
    beat: Option<Beat>,
    freeze: Freeze,
    made: u32,
    /// May still name objects that have been destroyed.
    objects: Vec<Id>,
}

impl Behaviour for Emitter {
    type Run = Brood;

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

    fn made(world: &mut World, id: Id) {
        world.put_out(id, world.carried(world.node::<Self>(id).set.input));
        world.wake(id);
    }

    fn changed(world: &mut World, id: Id, old: &Self) {
        let now = world.time();
        let node = world.node_mut::<Self>(id);
        match (&mut node.run.beat, old.every, node.set.every) {
            (Some(beat), Some(old), Some(new)) => beat.retime(old, new, now),
            (Some(beat), None, Some(_)) => *beat = Beat::from(now),
            _ => {}
        }
        world.wake(id);
    }

    fn evaluate(world: &mut World, id: Id) {
        let Self { input, every, total, .. } = world.node::<Self>(id).set;
        let (input, frozen, now) = (world.input(id, input), world.frozen(id), world.circuit.now);
        world.put_out(id, input);
        if world.circuit.first_settling {
            return world.wake_at(id, now);
        }
        let brood = &mut world.node_mut::<Self>(id).run;
        let Some(lost) = brood.freeze.lost(frozen, now) else { return };
        if !input.active {
            brood.beat = None;
            return;
        }
        let mut turns = usize::from(brood.beat.is_none());
        let spent = total.is_some_and(|total| brood.made >= total);
        if let Some(beat) = &mut brood.beat {
            beat.start += lost;
        }
        let beat = brood.beat.get_or_insert(Beat::from(now));
        if let Some(every) = every {
            turns += std::iter::from_fn(|| beat.strike(every, now).then_some(())).count();
            let next = beat.next(every);
            world.wake_at(id, next);
        }
        world.circuit.emitting.extend(std::iter::repeat_n(id, if spent { 0 } else { turns }));
    }

    fn digest(world: &World, id: Id, state: u64) -> u64 {
        let node = world.node::<Self>(id);
        digest!(state, node.run.made, node.set.prefab, node.set.every, node.set.max_alive, node.set.total)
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
    type Run = ();

    const HOLDERS: Holders = Holders::Placed;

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
        if world.circuit.first_settling {
            return world.wake_at(id, world.circuit.now);
        }
        world.put_out(id, world.input(id, world.node::<Self>(id).set.input));
        if world.signal(id).active {
            world.circuit.destroying.extend(world.object_of(id));
        }
    }
}

impl World {
    /// Tells an emitter what was made for it.
    pub fn emitted(&mut self, emitter: Id, object: Id) -> Result<()> {
        self.expect::<Emitter>(emitter)?;
        let brood = &mut self.node_mut::<Emitter>(emitter).run;
        brood.made = brood.made.saturating_add(1);
        brood.objects.push(object);
        if brood.objects.len().is_power_of_two() {
            self.count_brood(emitter);
        }
        self.raise(emitter, Happening::Emit(object));
        Ok(())
    }

    /// How many objects an emitter has made, and how many of them are alive.
    pub fn brood(&self, emitter: Id) -> (u32, usize) {
        self.try_node::<Emitter>(emitter)
            .map_or((0, 0), |node| (node.run.made, node.run.objects.iter().filter(|&&id| self.alive(id)).count()))
    }

    /// Where the objects of an emitter start, in its object's frame.
    pub fn nozzle(&self, emitter: Id) -> Option<DVec3> {
        let pos = self.try_node::<Emitter>(emitter)?.set.pos;
        let chip = self.outermost_chip(emitter).map(|_| self.mounting(emitter, DVec3::ZERO));
        chip.map(|chip| chip + pos.unwrap_or_default()).or(pos)
    }

    fn count_brood(&mut self, emitter: Id) -> usize {
        let mut objects = std::mem::take(&mut self.node_mut::<Emitter>(emitter).run.objects);
        objects.retain(|&id| self.alive(id));
        let count = objects.len();
        self.node_mut::<Emitter>(emitter).run.objects = objects;
        count
    }

    /// An object that one signal both destroys and has emit still emits: that is how debris is made.
    pub(super) fn run_actuators(&mut self) {
        self.things.sort(self.circuit.emitting.make_contiguous());
        while let Some(object) = self.circuit.destroying.pop() {
            self.end(object, true);
        }
    }

    pub(crate) fn next_emitter(&mut self) -> Option<Id> {
        while let Some(id) = self.circuit.emitting.pop_front() {
            let node = self.node::<Emitter>(id);
            let (Emitter { max_alive, total, .. }, made) = (node.set.clone(), node.run.made);
            if self.still_hears(id)
                && total.is_none_or(|total| made < total)
                && max_alive.is_none_or(|most| self.count_brood(id) < most as usize)
            {
                return Some(id);
            }
        }
        None
    }
}
