//! The Move phase, and travel at any other time.

use glam::DVec3;
use rustc_hash::{FxHashMap, FxHashSet};

use super::bodies::MoveMode;
use super::collide::Sweep;
use super::meeting::OwedMeetings;
use super::order::Drive;
use super::route::Routes;
use super::segments::Segments;
use super::solid::{Departure, Solids};
use super::trace::{Surface, Trace, TraceMode, WALL_GAP};
use crate::cause::Aspect;
use crate::error::{invalid, vector};
use crate::{EPSILON, Happening, Id, Kind, Leg, Object, Portal, Result, Room, World};

/// Where an object met a wall.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Bump {
    /// The room.
    pub room: Id,
    /// The point.
    pub pos: DVec3,
    /// The way that the wall faces.
    pub normal: DVec3,
    /// The [`Wall`](crate::Wall), if it is one and not the room's own.
    pub wall: Option<Id>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Motion {
    /// Objects whose step ended at the limit of portals.
    pub capped: Vec<Id>,
    pub layout_changed: bool,
    pub(super) routes: Routes,
    pub(super) solids: Solids,
    /// The ways that objects have come since the last Sense phase, for areas and swept sensors.
    pub trails: Segments,
    /// Oldest first.
    pub(super) moving_portals: Vec<Id>,
    /// The solid objects that have set out. They move together, once all have.
    departures: Vec<Departure>,
    pub(super) steered: Vec<Id>,
    /// Projectiles, and objects whose `collide` has a subscription. No other pair can matter.
    pub(super) colliders: FxHashSet<Id>,
    /// Spawned objects that are not yet clear of their rezzer.
    pub(super) leaving_rezzer: Vec<Id>,
    /// The pairs that touch, older first.
    pub(super) touching: FxHashSet<(Id, Id)>,
    pub owed_meetings: OwedMeetings,
    /// Whether travel is being noted in `sweeps`.
    pub(super) sweeping: bool,
    pub(super) sweeps: Vec<Sweep>,
}

/// The step of a projectile, which is taken only once it is known what it meets first.
pub(super) struct Flight {
    pub id: Id,
    pub delta: DVec3,
    drive: Option<Drive>,
}

impl World {
    pub(super) fn gravity_on(&self, id: Id) -> f64 {
        let node = self.node::<Object>(id);
        let room = self.bodies.room[node.state.row as usize];
        if node.settings.is_physical() || node.settings.agent { self.node::<Room>(room).settings.gravity } else { 0.0 }
    }

    pub(super) fn update_move_mode(&mut self, id: Id) {
        let node = self.node::<Object>(id);
        let row = node.state.row;
        let mode = if !self.alive(id) {
            MoveMode::Still
        } else if node.settings.parent.is_some() {
            if node.settings.facing.is_some() { MoveMode::Guided } else { MoveMode::Still }
        } else if self.is_guided(id) || self.gravity_on(id) > 0.0 {
            MoveMode::Guided
        } else if self.bodies.vel[row as usize] == DVec3::ZERO {
            MoveMode::Still
        } else if node.settings.drag > 0.0
            || node.settings.solid
            || node.settings.impact.is_some()
            || node.state.parts > 0
        {
            MoveMode::Guided
        } else if self.node::<Room>(self.bodies.room[row as usize]).state.is_open {
            MoveMode::Drifting
        } else {
            MoveMode::Guided
        };
        self.bodies.set_move_mode(row, mode);
    }

    pub(crate) fn move_bodies(&mut self) {
        let dt = self.clock.dt();
        self.move_portals(dt);
        self.place_all_parts(true);
        self.clear_rezzers();
        self.motion.sweeping = !self.motion.colliders.is_empty();
        let mut guided: Vec<Id> = self.bodies.guided.iter().map(|&row| self.bodies.ids[row as usize]).collect();
        self.things.sort(&mut guided);
        self.plan_journeys(&guided);
        if self.motion.sweeping {
            self.motion.sweeps.extend(self.bodies.drifting.iter().map(|&row| {
                let row = row as usize;
                let bodies = &self.bodies;
                let leg = Leg::whole(bodies.room[row], bodies.pos[row], bodies.pos[row] + bodies.vel[row] * dt);
                Sweep { id: bodies.ids[row], leg }
            }));
        }
        if self.leaves_trails() {
            for row in self.bodies.drifting.iter().map(|&row| row as usize) {
                let (pos, vel) = (self.bodies.pos[row], self.bodies.vel[row]);
                self.motion.trails.add(self.bodies.ids[row], [Leg::whole(self.bodies.room[row], pos, pos + vel * dt)]);
            }
        }
        self.bodies.drift(dt);
        let flights: Vec<Flight> = guided.into_iter().filter_map(|id| self.move_guided(id, dt)).collect();
        self.finish_travel(&flights, true);
        self.motion.capped.reverse();
    }

    fn move_guided(&mut self, id: Id, dt: f64) -> Option<Flight> {
        let ordered = self.is_guided(id);
        if ordered {
            self.keep_facing(id);
        }
        let node = self.node::<Object>(id);
        let row = node.state.row as usize;
        let drag = node.settings.drag;
        let is_part = node.settings.parent.is_some();
        if is_part || !self.alive(id) {
            self.update_move_mode(id);
            return None;
        }
        let vel = self.bodies.vel[row];
        if drag > 0.0 {
            let speed = vel.length();
            self.bodies.vel[row] =
                if speed > drag * dt + EPSILON { vel * (1.0 - drag * dt / speed) } else { DVec3::ZERO };
        }
        let drive = ordered.then(|| self.follow_orders(id));
        let gravity = self.gravity_on(id);
        let room = self.bodies.room[row];
        let pos = self.bodies.pos[row];
        if gravity > 0.0 && (pos.z > 0.0 || self.bodies.vel[row].z != 0.0 || self.over_hole(room, pos)) {
            self.bodies.vel[row].z -= gravity * dt;
        }
        let flight = self.travel(id, self.bodies.vel[row] * dt, drive);
        if ordered || drag > 0.0 {
            self.update_move_mode(id);
        }
        flight
    }

    /// Moves an object at once: through portals, and sliding along walls.
    pub fn move_by(&mut self, object: Id, delta: DVec3) -> Result<()> {
        self.expect::<Object>(object)?;
        vector("delta", delta)?;
        if self.node::<Object>(object).settings.parent.is_some() {
            return invalid("a part cannot travel by itself", "move its `root`, set its `offset`, or detach it");
        }
        if self.alive(object) {
            self.trace_change(object, Aspect::Placed);
            self.motion.sweeping = !self.motion.colliders.is_empty();
            let flight = self.travel(object, delta, None);
            self.finish_travel(flight.as_slice(), false);
        }
        Ok(())
    }

    fn trace_from(&self, id: Id, delta: DVec3, mode: TraceMode) -> Trace {
        let row = self.node::<Object>(id).state.row as usize;
        self.trace(self.bodies.room[row], self.bodies.pos[row], delta, mode)
    }

    fn travel(&mut self, id: Id, delta: DVec3, drive: Option<Drive>) -> Option<Flight> {
        if delta == DVec3::ZERO && drive.is_none() {
            return None;
        }
        if self.node::<Object>(id).state.solid.is_some() {
            self.motion.departures.push(Departure { id, delta, drive });
            return None;
        }
        let flies = self.node::<Object>(id).settings.impact.is_some();
        let mode = if flies { TraceMode::SHOT } else { drive.map_or(TraceMode::SLIDE, |drive| drive.mode) };
        let follows_route = !flies && drive.is_some_and(|drive| drive.routed);
        let trace = if follows_route { self.trace_course(id, delta.z) } else { self.trace_from(id, delta, mode) };
        self.note_travel(id, &trace);
        if flies {
            return Some(Flight { id, delta, drive });
        }
        self.apply_trace(id, trace, drive);
        None
    }

    /// Whether anything reads the trails.
    pub(super) fn leaves_trails(&self) -> bool {
        !self.list(Kind::Area).is_empty() || self.senses.has_swept()
    }

    pub(super) fn note_travel(&mut self, id: Id, trace: &Trace) {
        if self.motion.sweeping {
            self.motion.sweeps.extend(trace.legs.iter().map(|&leg| Sweep { id, leg }));
        }
    }

    /// `everyone` is for the Move phase; otherwise only those that have just travelled can meet anything.
    fn finish_travel(&mut self, flights: &[Flight], everyone: bool) {
        let departures = std::mem::take(&mut self.motion.departures);
        if everyone || !departures.is_empty() {
            self.move_solids(&departures, everyone);
        }
        let stops =
            if std::mem::take(&mut self.motion.sweeping) { self.collide(everyone) } else { FxHashMap::default() };
        for &Flight { id, delta, drive } in flights {
            let share = stops.get(&id).copied();
            let trace = self.trace_from(id, delta * share.unwrap_or(1.0), TraceMode::SHOT);
            let spent = trace.stopped;
            self.apply_trace(id, trace, drive.filter(|_| share.is_none()));
            if spent {
                self.end(id, true);
            }
        }
        for id in stops.into_keys() {
            self.end(id, true);
        }
        if everyone {
            self.drop_ended_contacts();
        }
    }

    pub(super) fn apply_trace(&mut self, id: Id, mut trace: Trace, drive: Option<Drive>) {
        if let Some(Drive { arrives: Some(end), routed, .. }) = drive {
            // A route lies on the floor, and its steps through portals round more.
            let (end, tolerance) = if routed { (end.with_z(trace.pos.z), 1e-6) } else { (end, EPSILON) };
            if end.distance(trace.pos) < tolerance {
                trace.pos = end;
            }
        }
        let state = &self.node::<Object>(id).state;
        let row = state.row as usize;
        let heading = state.heading;
        let was_against = state.against_wall;
        if !trace.portals.is_empty() {
            self.bodies.vel[row] = trace.turn * self.bodies.vel[row];
            self.set_heading(id, heading.turned(trace.turn));
            self.carry_orders(id, &trace);
        }
        self.put(id, trace.room, trace.pos);
        if self.leaves_trails() {
            self.motion.trails.add(id, trace.legs.iter().copied());
        }
        for &(entry, exit) in &trace.portals {
            self.raise_crossing(id, entry, exit);
        }
        let mut met_wall = false;
        for contact in &trace.contacts {
            if contact.surface == Surface::Floor {
                self.bodies.vel[row].z = self.bodies.vel[row].z.max(0.0);
                continue;
            }
            met_wall = true;
            if !was_against || contact.gap > 2.0 * WALL_GAP {
                let bump = Bump { room: contact.room, pos: contact.pos, normal: contact.normal, wall: contact.wall };
                self.raise(id, Happening::Wall(Box::new(bump)));
            }
        }
        self.node_mut::<Object>(id).state.against_wall = met_wall;
        if let Some(drive) = drive {
            self.update_order_progress(id, drive, met_wall);
        }
        self.place_family(id, false, &trace.portals, true);
        if trace.capped {
            self.motion.capped.push(id);
        }
        if self.node::<Object>(id).settings.agent {
            for &(entry, exit) in &trace.portals {
                if self.node::<Portal>(entry).settings.vanish || self.node::<Portal>(exit).settings.vanish {
                    self.end(entry, true);
                    self.end(exit, true);
                }
            }
        }
    }
}
