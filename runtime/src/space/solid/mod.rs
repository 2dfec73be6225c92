//! Solid objects: discs that keep clear of walls and push each other.
//!
//! Every move, of a body's own or by a push, is swept against walls and against the other bodies, which it may overlap
//! only a little. So nothing passes through anything, whatever the speeds and however many push. Pushing works within
//! that little overlap, over several rounds.

mod crowd;
mod index;
mod push;
mod surroundings;
mod sweep;

use glam::{DVec2, DVec3};
use rustc_hash::FxHashSet;

use super::order::Drive;
use super::route::Place;
use crate::{Happening, Id, Layers, Object, Order, Target, World};
use index::Index;
use push::{Mover, Round};
use surroundings::Surroundings;

/// Bodies touch while they are no farther apart than this share of the sum of their radii, and have parted beyond the
/// second.
const TOUCHING: f64 = 1.0 + 1e-6;
const PARTED: f64 = 1.05;

/// A solid object that sets out, and the order that drives it.
#[derive(Clone, Debug)]
pub(super) struct Departure {
    pub id: Id,
    pub delta: DVec3,
    pub drive: Option<Drive>,
}

#[derive(Clone, Debug)]
struct Solid {
    id: Id,
    age: u64,
    root: Id,
    layers: Layers,
    radius: f64,
    /// One over its mass.
    give: f64,
    is_part: bool,
    room: Id,
    pos: DVec3,
    /// Where the index has it. It is never farther from there than its skin.
    anchor: DVec2,
    /// Changes when it jumps, so that the lists that it is on can tell that they are out of date.
    jumps: u64,
    /// All that it can meet without leaving its skin, once that has been looked up.
    around: Option<Box<Surroundings>>,
    awake: bool,
    /// Its index among the movers, while there are any.
    mover: Option<u32>,
    /// How far its last velocity under `go_to` was from the one that its route asked for.
    swerve: DVec2,
}

impl Solid {
    fn skin(&self) -> f64 {
        self.radius.max(0.1)
    }

    /// It is a little smaller to walls than a route takes it for, so that it never catches on one.
    fn wall_radius(&self) -> f64 {
        (self.radius - 2e-5).max(5e-5)
    }

    fn meets(&self, other: &Self) -> bool {
        self.root != other.root && self.layers.share(other.layers)
    }

    /// The distance at which it touches another, unless that is above or below it.
    fn contact_distance(&self, other: &Self) -> Option<f64> {
        Some(self.radius + other.radius).filter(|&sum| (self.pos.z - other.pos.z).abs() < sum)
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Solids {
    bodies: Vec<Solid>,
    free: Vec<u32>,
    index: Index,
    /// Those that may overlap something.
    awake: Vec<u32>,
    /// Rooms whose walls or portals have changed.
    changed_rooms: FxHashSet<Id>,
    jumps: u64,
    /// The pairs that have raised `collide` and not yet parted, older first.
    pressed: FxHashSet<(Id, Id)>,
    /// For how many ticks in a row some have been left deep in each other.
    strained: u32,
}

impl Solids {
    fn is_empty(&self) -> bool {
        self.bodies.len() == self.free.len()
    }

    fn wake(&mut self, slot: u32) {
        if !std::mem::replace(&mut self.bodies[slot as usize].awake, true) {
            self.awake.push(slot);
        }
    }

    pub(super) fn room_changed(&mut self, room: Id) {
        if !self.is_empty() {
            self.changed_rooms.insert(room);
        }
    }

    /// Wakes the bodies that are in a room that has changed, or beside a portal to one.
    fn wake_in_changed_rooms(&mut self) {
        let changed = std::mem::take(&mut self.changed_rooms);
        if changed.is_empty() {
            return;
        }
        for slot in 0..self.bodies.len() as u32 {
            let body = &self.bodies[slot as usize];
            let beyond = body.around.as_deref().into_iter().flat_map(Surroundings::rooms_beyond);
            let is_near = std::iter::once(body.room).chain(beyond).any(|room| changed.contains(&room));
            if body.jumps != 0 && is_near {
                self.wake(slot);
            }
        }
    }

    /// Puts a body somewhere else in the index. Its neighbours there learn of it when it next looks round.
    fn anchor(&mut self, slot: u32, room: Id, pos: DVec3, jumps: bool) {
        let body = &mut self.bodies[slot as usize];
        self.index.remove(slot, body);
        body.room = room;
        body.pos = pos;
        body.anchor = pos.truncate();
        body.around = None;
        if jumps {
            self.jumps += 1;
            body.jumps = self.jumps;
        }
        self.index.insert(slot, body);
    }

    /// Follows an object that has been put somewhere.
    pub(super) fn put(&mut self, slot: u32, room: Id, pos: DVec3) {
        let body = &self.bodies[slot as usize];
        if (body.room, body.pos) != (room, pos) {
            self.anchor(slot, room, pos, true);
            self.wake(slot);
        }
    }
}

impl Object {
    /// A projectile ends at what it meets, so it is never solid.
    pub(super) fn is_solid(&self) -> bool {
        self.solid && self.impact.is_none()
    }
}

impl World {
    /// Brings an object's body into line with its settings.
    pub(super) fn update_solid(&mut self, id: Id) {
        let node = self.node::<Object>(id);
        let is_solid = node.settings.is_solid() && self.alive(id);
        if !is_solid && node.state.solid.is_none() {
            return;
        }
        let Object { radius, layers, mass, parent, .. } = node.settings;
        let row = node.state.row as usize;
        let pos = self.bodies.pos[row];
        let body = Solid {
            id,
            age: self.age(id),
            root: self.root(id).unwrap_or(id),
            layers,
            radius,
            give: if parent.is_some() { 0.0 } else { mass.recip() },
            is_part: parent.is_some(),
            room: self.bodies.room[row],
            pos,
            anchor: pos.truncate(),
            jumps: self.motion.solids.jumps + 1,
            around: None,
            awake: false,
            mover: None,
            swerve: DVec2::ZERO,
        };
        let old_slot = node.state.solid;
        let solids = &mut self.motion.solids;
        if let Some(slot) = old_slot {
            let old = &mut solids.bodies[slot as usize];
            if is_solid && (old.root, old.layers, old.radius, old.give) == (body.root, layers, radius, body.give) {
                return;
            }
            solids.index.remove(slot, old);
            old.jumps = 0;
            old.awake = false;
            old.around = None;
            solids.free.push(slot);
        }
        let slot = is_solid.then(|| {
            let slot = solids.free.pop().unwrap_or(solids.bodies.len() as u32);
            solids.jumps += 1;
            solids.index.insert(slot, &body);
            match solids.bodies.get_mut(slot as usize) {
                Some(old) => *old = body,
                None => solids.bodies.push(body),
            }
            solids.wake(slot);
            slot
        });
        self.node_mut::<Object>(id).state.solid = slot;
    }

    /// For when an object has become a part, or ceased to be one: its own parts have another root too.
    pub(super) fn update_solids_below(&mut self, top: Id) {
        let mut open = vec![top];
        while let Some(id) = open.pop().filter(|_| !self.motion.solids.is_empty()) {
            self.update_solid(id);
            open.extend(self.held(id).filter(|&part| self.try_node::<Object>(part).is_some()));
        }
    }

    /// Moves the solid objects that set out, and all that they push. `everyone` is for the Move phase, in which those
    /// that were left overlapping move apart too.
    pub(super) fn move_solids(&mut self, departures: &[Departure], everyone: bool) {
        if self.motion.solids.is_empty() {
            self.motion.solids.pressed.clear();
            self.motion.solids.awake.clear();
            return;
        }
        let mut solids = std::mem::take(&mut self.motion.solids);
        let mut round = Round::new(self, &mut solids);
        round.begin(departures, everyone);
        let velocities = round.steer();
        round.run();
        let (mut movers, mut met) = round.end();
        if let Err(limit) = self.interrupt.finish() {
            // How far it got depends on the clock, so none of it may count.
            solids.forget_round(self);
            self.motion.solids = solids;
            return self.pass_limit(limit);
        }
        for (slot, vel) in velocities {
            let row = self.node::<Object>(solids.bodies[slot as usize].id).state.row as usize;
            self.bodies.vel[row] = vel.extend(self.bodies.vel[row].z);
        }
        if self.is_tracing() {
            let moved = movers.iter().filter(|mover| !mover.trace.legs.is_empty());
            moved.filter_map(|mover| Some((mover.id, mover.pushed_by?))).for_each(|(id, by)| self.trace_push(id, by));
        }
        movers.sort_by_cached_key(|mover| solids.bodies[mover.slot as usize].age);
        self.motion.solids = solids;
        met.sort_by_key(|&(a, b)| (self.age(a), self.age(b)));
        for mover in movers {
            self.arrive_solid(mover, &met);
        }
        for (a, b) in met {
            let is_heard = self.motion.colliders.contains(&a) || self.motion.colliders.contains(&b);
            if is_heard && self.motion.solids.pressed.insert((a, b)) {
                self.raise(a, Happening::Collide(b));
                self.raise(b, Happening::Collide(a));
            }
        }
        if everyone {
            self.drop_parted_solids();
        }
    }

    /// `met` are the pairs that touched, older first, in order of age.
    fn arrive_solid(&mut self, mover: Mover, met: &[(Id, Id)]) {
        let Mover { id, mut trace, mut drive, hindered, gathers, .. } = mover;
        if trace.legs.is_empty() && trace.contacts.is_empty() && drive.is_none() {
            return;
        }
        if let Some(drive) = drive.as_mut().filter(|drive| hindered && !drive.routed) {
            let object = &self.node::<Object>(id).settings;
            let has_met = |other: Id| {
                let (own, theirs) = (self.age(id), self.age(other));
                let pair = (own.min(theirs), own.max(theirs));
                met.binary_search_by_key(&pair, |&(a, b)| (self.age(a), self.age(b))).is_ok()
            };
            let touches_target =
                matches!(object.order.as_deref(), Some(&Order::MoveTo(Target::Thing(target))) if has_met(target));
            let near = drive.arrives.filter(|end| end.distance(trace.pos) <= object.radius / 2.0);
            drive.arrives = near.or(touches_target.then_some(trace.pos));
        }
        if gathers && let Some(journey) = self.journey_mut(id) {
            journey.gathers = true;
        }
        trace.share_by_length();
        self.note_travel(id, &trace);
        self.apply_trace(id, trace, drive);
        self.update_move_mode(id);
    }

    fn drop_parted_solids(&mut self) {
        let mut solids = std::mem::take(&mut self.motion.solids);
        let mut pressed = std::mem::take(&mut solids.pressed);
        pressed.retain(|&(a, b)| {
            let slot = |id: Id| self.try_node::<Object>(id)?.state.solid;
            slot(a).zip(slot(b)).is_some_and(|(a, b)| solids.are_within(self, a, b, PARTED))
        });
        solids.pressed = pressed;
        self.motion.solids = solids;
    }
}

impl Solids {
    /// Whether two are no farther apart than `share` of the sum of their radii, in one room or across a portal.
    fn are_within(&self, world: &World, a: u32, b: u32, share: f64) -> bool {
        let (body, other) = (&self.bodies[a as usize], &self.bodies[b as usize]);
        let Some(reach) = body.contact_distance(other).map(|sum| sum * share) else { return false };
        let pos = body.pos.truncate();
        (body.room == other.room && pos.distance(other.pos.truncate()) <= reach)
            || world.windows(Place { room: body.room, pos }, reach).iter().any(|window| {
                window.room == other.room
                    && window.show(pos, other.pos.truncate()).is_some_and(|at| at.distance(pos) <= reach)
            })
    }

    /// Puts every body back where its object is, as if it had just been made there.
    fn forget_round(&mut self, world: &World) {
        for slot in 0..self.bodies.len() as u32 {
            let body = &mut self.bodies[slot as usize];
            if let Some((room, pos)) = world.location_of(body.id).filter(|_| body.jumps != 0) {
                body.swerve = DVec2::ZERO;
                self.anchor(slot, room, pos, true);
                self.wake(slot);
            }
        }
        self.strained = u32::MAX / 2;
    }
}
