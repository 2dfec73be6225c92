//! Moving one body, as far as walls and the other bodies allow.

use glam::{DVec2, DVec3};

use super::push::Round;
use super::surroundings::Surroundings;
use super::{Solid, TOUCHING};
use crate::space::face::{Face, FaceKind};
use crate::space::trace::{CastHit, Contact, Trace, TraceMode};
use crate::{EPSILON, Id};

/// No move takes two bodies nearer than this share of the sum of their radii.
const CLOSEST: f64 = 0.96;
/// Two that are nearer than this were put there. They do not hold up pushes, or a pile could not spread.
pub const DEEP: f64 = 0.952;
/// A move that would overlap by no more than this only grazes.
const GRAZE: f64 = 1e-7;
const MAX_SLIDES: usize = 4;
/// The pieces of a long move grow while they meet nothing, so that this many go farther than any room reaches.
const MAX_PIECES: usize = 256;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Cause {
    /// Its own travel, which waits for what it can push.
    Travel,
    Push,
}

#[derive(Clone, Copy)]
enum Obstacle {
    Face(Face),
    Body(u32),
}

#[derive(Clone, Copy)]
struct Stop {
    share: f64,
    normal: DVec2,
    obstacle: Obstacle,
}

/// The share of `way` at which a point that starts at `from` comes within `reach` of the origin. If it starts within,
/// it may only move away.
pub fn meet_circle(from: DVec2, way: DVec2, reach: f64) -> Option<f64> {
    let closing = -from.dot(way);
    let square = way.length_squared();
    if closing <= 0.0 || closing * closing <= 1e-22 * square * from.length_squared() {
        return None;
    }
    let nearest = from + way * (closing / square).min(1.0);
    if nearest.length_squared() >= (reach - GRAZE).max(0.0).powi(2) {
        return None;
    }
    let clearance = reach * reach - (from + way * (closing / square)).length_squared();
    Some((closing / square - (clearance / square).sqrt()).max(0.0))
}

/// The share of `way` at which a disc meets a face, and the way that the face then pushes it.
fn meet_face(face: &Face, from: DVec2, way: DVec2, radius: f64) -> Option<(f64, DVec2)> {
    let depth = face.depth(from);
    let closing = -face.normal.dot(way);
    if depth < -EPSILON || depth.min(depth - closing) >= radius - GRAZE {
        return None;
    }
    if closing > 1e-11 * way.abs().max_element() {
        let share = ((depth - radius) / closing).max(0.0);
        let at = from + way * share;
        if (at - face.a).dot(face.b - face.a) >= 0.0 && (at - face.b).dot(face.a - face.b) >= 0.0 {
            return Some((share, face.normal));
        }
    }
    let ends = [face.a, face.b].into_iter().filter_map(|end| Some((meet_circle(from - end, way, radius)?, end)));
    let (share, end) = ends.min_by(|a, b| a.0.total_cmp(&b.0))?;
    Some((share, (from + way * share - end).try_normalize()?))
}

fn first_stop(around: &Surroundings, bodies: &[Solid], body: &Solid, way: DVec2, cause: Cause) -> Option<Stop> {
    let from = body.pos.truncate();
    let mut first: Option<Stop> = None;
    let mut offer = |share: f64, normal: DVec2, obstacle: Obstacle| {
        if first.is_none_or(|first| share < first.share) {
            first = Some(Stop { share, normal, obstacle });
        }
    };
    for face in around.faces(from) {
        if let Some((share, normal)) = meet_face(face, from, way, body.wall_radius()) {
            offer(share, normal, Obstacle::Face(*face));
        }
    }
    for other in around.bodies(bodies, body) {
        let apart = from - other.pos;
        let reach = if other.body.give == 0.0 { other.sum } else { other.sum * CLOSEST };
        let is_piled =
            cause == Cause::Push && other.body.give > 0.0 && apart.length_squared() < (other.sum * DEEP).powi(2);
        if let Some(share) = meet_circle(apart, way, reach).filter(|_| !is_piled) {
            offer(share, (apart + way * share).normalize_or_zero(), Obstacle::Body(other.slot));
        }
    }
    first
}

impl Round<'_> {
    /// Moves a body by `delta`. Returns what is left of that when its own travel comes up against what it can push.
    pub fn shift(&mut self, mover: usize, mut delta: DVec3, cause: Cause) -> DVec3 {
        let slot = self.movers[mover].slot;
        let mut longest = 4.0;
        let mut slides = 0;
        for _ in 0..MAX_PIECES {
            if delta.length_squared() < 1e-24 || slides == MAX_SLIDES || self.movers[mover].trace.capped {
                break;
            }
            let body = &self.solids.bodies[slot as usize];
            let (room, from) = (body.room, body.pos);
            let mut share = (longest / delta.truncate().length()).min(1.0);
            let piece = delta * share;
            let (stop, is_alone) = self.look_ahead(slot, piece.truncate(), cause);
            let is_past_portal = |stop: &Stop| {
                !self.world.portals(room).is_empty()
                    && matches!(self.world.cast(room, from, piece, true), CastHit::Portal(share, ..) if share < stop.share)
            };
            let stop = stop.filter(|stop| !is_past_portal(stop));
            longest = if is_alone { 4.0 * longest } else { 4.0 };
            share *= stop.map_or(1.0, |stop| stop.share);
            let trace = self.world.trace(room, from, delta * share, TraceMode::TO_PORTAL);
            let crosses = !trace.portals.is_empty();
            if crosses {
                share *= trace.legs.iter().rev().nth(1).map_or(1.0, |leg| leg.end);
            }
            delta = trace.turn * delta * (1.0 - share);
            self.follow(mover, trace);
            let Some(stop) = stop.filter(|_| !crosses) else { continue };
            match stop.obstacle {
                Obstacle::Face(face) => {
                    if self.meet_wall(mover, &face, stop.normal, cause) {
                        break;
                    }
                }
                Obstacle::Body(other) => {
                    self.meet(slot, other);
                    if cause == Cause::Travel && self.solids.bodies[other as usize].give > 0.0 {
                        return delta;
                    }
                }
            }
            slides += 1;
            delta -= (stop.normal * stop.normal.dot(delta.truncate())).extend(0.0);
        }
        DVec3::ZERO
    }

    /// What first stops a straight move within one room, and whether nothing at all is near it.
    fn look_ahead(&mut self, slot: u32, way: DVec2, cause: Cause) -> (Option<Stop>, bool) {
        let body = &self.solids.bodies[slot as usize];
        let (pos, skin) = (body.pos.truncate(), body.skin());
        if way.length_squared() > skin * skin {
            let around = self.world.surroundings(self.solids, body, pos, way.length() + body.radius + 1e-3);
            self.work += around.len();
            return (first_stop(&around, &self.solids.bodies, body, way, cause), around.is_empty());
        }
        if (pos + way).distance_squared(body.anchor) > skin * skin {
            self.solids.anchor(slot, body.room, body.pos, false);
        }
        self.look_round(slot);
        let body = &self.solids.bodies[slot as usize];
        (body.around.as_ref().and_then(|around| first_stop(around, &self.solids.bodies, body, way, cause)), false)
    }

    /// Takes a body to the end of a trace.
    fn follow(&mut self, index: usize, mut trace: Trace) {
        let mover = &mut self.movers[index];
        let slot = mover.slot;
        let body = &mut self.solids.bodies[slot as usize];
        let crosses = !trace.portals.is_empty();
        body.pos = trace.pos;
        if crosses {
            body.swerve = (trace.turn * body.swerve.extend(0.0)).truncate();
            mover.course.iter_mut().for_each(|piece| *piece = trace.turn * *piece);
        }
        if crosses || trace.pos.truncate().distance_squared(body.anchor) > body.skin().powi(2) {
            self.solids.anchor(slot, trace.room, trace.pos, crosses);
            self.look_round(slot);
        }
        trace.capped = false;
        trace.legs.retain(|leg| leg.from != leg.to);
        let whole = &mut self.movers[index].trace;
        // Pushes come in many tiny moves, which are as good as one straight leg.
        let tiny = self.solids.bodies[slot as usize].radius / 4.0;
        if let (Some(last), [leg]) = (whole.legs.last_mut(), &trace.legs[..])
            && (last.room, last.to) == (leg.room, leg.from)
            && leg.from.distance(leg.to) < tiny
        {
            last.to = leg.to;
            trace.legs.clear();
        }
        whole.append(trace);
    }

    /// Notes that a body has come up against a wall. True if that ends its travel.
    fn meet_wall(&mut self, mover: usize, face: &Face, normal: DVec2, cause: Cause) -> bool {
        let mover = &mut self.movers[mover];
        let body = &self.solids.bodies[mover.slot as usize];
        let stops = mover.drive.is_some_and(|drive| drive.mode == TraceMode::STOP);
        let is_new = mover.trace.contacts.iter().all(|contact| contact.normal.truncate().dot(normal) < 0.9);
        if is_new && (cause == Cause::Travel || !stops) {
            // It slides round a corner by tangents, each of which takes it a little way off.
            let stride = self.world.vel(body.id).unwrap_or_default().length() * self.world.clock.dt();
            let touching = if normal == face.normal { body.radius } else { libm::hypot(body.radius, stride) };
            let gap = face.nearest(mover.start).distance(mover.start) - touching * TOUCHING;
            let wall: Option<Id> = if let FaceKind::Wall(wall) = face.kind { wall } else { None };
            let pos = body.pos - (normal * body.wall_radius()).extend(0.0);
            mover.trace.contacts.push(Contact::on_wall(body.room, pos, normal.extend(0.0), wall, gap));
        }
        if stops && cause == Cause::Travel {
            mover.course.clear();
        }
        stops && cause == Cause::Travel
    }
}
