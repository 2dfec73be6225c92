//! Spheres that meet, at any speed.

use glam::DVec3;
use rustc_hash::{FxHashMap, FxHashSet};

use super::sweep_index::SweepIndex;
use crate::error::MAX_ITEMS;
use crate::{EPSILON, Error, EventKind, Happening, Id, Leg, Object, Result, World};

/// A straight piece of the way that an object has just come.
#[derive(Clone, Copy, Debug)]
pub(super) struct Sweep {
    pub id: Id,
    pub leg: Leg,
}

/// The first share of `way` at which a point that starts at `start` is within `reach` of the origin.
pub(super) fn first_within(start: DVec3, way: DVec3, reach: f64) -> Option<f64> {
    let reach = reach + EPSILON;
    if start.length_squared() <= reach * reach {
        return Some(0.0);
    }
    // From the point of closest approach, which stays exact for a long, fast step.
    let closest = -start.dot(way) / way.length_squared();
    let clearance = reach * reach - (start + way * closest).length_squared();
    let share = closest - (clearance / way.length_squared()).sqrt();
    (0.0..=1.0).contains(&share).then_some(share)
}

/// When in the step two spheres first touch, and where each then is.
fn collision(a: &Leg, b: &Leg, reach: f64) -> Option<(f64, DVec3, DVec3)> {
    let (start, end) = (a.start.max(b.start), a.end.min(b.end));
    if a.room != b.room || start > end {
        return None;
    }
    let apart = a.at(start) - b.at(start);
    let time = start + (end - start) * first_within(apart, a.at(end) - b.at(end) - apart, reach)?;
    Some((time, a.at(time), b.at(time)))
}

struct Collision {
    time: f64,
    /// Each object, older first, with its position and its direction.
    sides: [(Id, DVec3, DVec3); 2],
}

impl World {
    pub(crate) fn update_collider(&mut self, id: Id) {
        if self.alive(id)
            && (self.node::<Object>(id).settings.impact.is_some() || self.subscribed(id, EventKind::Collide))
        {
            self.motion.colliders.insert(id);
        } else if !self.motion.colliders.is_empty() {
            self.motion.colliders.remove(&id);
        }
    }

    fn radius(&self, id: Id) -> f64 {
        self.node::<Object>(id).settings.radius
    }

    fn overlap(&self, a: Id, b: Id) -> bool {
        self.room_of(a).zip(self.pos(a)).is_some_and(|(room, pos)| self.overlap_at(a, room, pos, b))
    }

    /// Whether `a` would touch `b` from `pos`.
    fn overlap_at(&self, a: Id, room: Id, pos: DVec3, b: Id) -> bool {
        let apart = self.pos(b).map_or(f64::INFINITY, |other| pos.distance(other));
        Some(room) == self.room_of(b) && apart <= self.radius(a) + self.radius(b) + EPSILON
    }

    fn rezzer_root(&self, id: Id) -> Option<Id> {
        self.root(self.try_node::<Object>(id)?.settings.rezzer?)
    }

    /// Whether `touches` is true of a living object, or of any part of it.
    fn any_in_family(&self, root: Option<Id>, touches: impl Fn(Id) -> bool) -> bool {
        let mut family: Vec<Id> = root.into_iter().collect();
        while let Some(member) = family.pop() {
            if self.alive(member) && touches(member) {
                return true;
            }
            family.extend(self.held(member).filter(|&part| self.try_node::<Object>(part).is_some()));
        }
        false
    }

    /// Lets a spawned object collide with its rezzer once it no longer touches its rezzer's root, or any part of that.
    pub(super) fn clear_rezzers(&mut self) {
        let mut leaving_rezzer = std::mem::take(&mut self.motion.leaving_rezzer);
        leaving_rezzer.retain(|&id| {
            self.alive(id) && self.any_in_family(self.rezzer_root(id), |member| self.overlap(id, member))
        });
        self.motion.leaving_rezzer = leaving_rezzer;
    }

    /// Whether a spawned object, on this leg and at this time, is not yet clear of the rezzer that `other` belongs to.
    /// One that leaves by a portal is clear once it is through, even if it is back within the tick.
    fn ignores_rezzer(&self, Sweep { id, leg }: Sweep, time: f64, other: Id, leaving_rezzer: &FxHashSet<Id>) -> bool {
        let rezzer = self.root(id).filter(|root| leaving_rezzer.contains(root)).and_then(|root| self.rezzer_root(root));
        let still_touches = |member| self.overlap_at(id, leg.room, leg.from, member);
        rezzer == self.root(other)
            && (leg.start == 0.0 || time == leg.start || self.any_in_family(rezzer, still_touches))
    }

    fn can_collide(&self, a: Id, b: Id) -> bool {
        let (first, second) = (&self.node::<Object>(a).settings, &self.node::<Object>(b).settings);
        let collides = |object: &Object| object.is_physical() || object.agent || object.impact.is_some();
        // Two solid objects are told as they push each other.
        (collides(first) || collides(second))
            && !(first.is_solid() && second.is_solid())
            && (self.motion.colliders.contains(&a) || self.motion.colliders.contains(&b))
            && first.layers.share(second.layers)
            && self.root(a) != self.root(b)
    }

    /// The collisions of a step, in order of time.
    fn collisions(&self, sweeps: &[Sweep], everyone: bool) -> Result<Vec<Collision>> {
        let travelled: FxHashSet<Id> = sweeps.iter().map(|sweep| sweep.id).collect();
        let leaving_rezzer: FxHashSet<Id> = self.motion.leaving_rezzer.iter().copied().collect();
        let sweep_index = SweepIndex::new(sweeps, |id| self.radius(id));
        let searches = |id: Id| if everyone { self.motion.colliders.contains(&id) } else { travelled.contains(&id) };
        let standing =
            self.motion.colliders.iter().filter(|id| everyone && !travelled.contains(id)).filter_map(|&id| {
                let pos = self.pos(id)?;
                Some(Sweep { id, leg: Leg::whole(self.room_of(id)?, pos, pos) })
            });
        let moving = sweeps.iter().copied().filter(|sweep| searches(sweep.id));
        let mut collisions = Vec::new();
        for Sweep { id, leg } in moving.chain(standing) {
            let radius = self.radius(id);
            let mut compared = 0;
            let mut try_with = |other: Id, way: &Leg| {
                compared += 1;
                // Where both search, each finds the other, and the older notes it.
                if let Some((time, here, there)) = collision(&leg, way, radius + self.radius(other))
                    && (self.age(id) < self.age(other) || !searches(other))
                    && self.can_collide(id, other)
                    && !self.ignores_rezzer(Sweep { id, leg }, time, other, &leaving_rezzer)
                    && !self.ignores_rezzer(Sweep { id: other, leg: *way }, time, id, &leaving_rezzer)
                {
                    let mut sides = [(id, here, leg.to - leg.from), (other, there, way.to - way.from)];
                    sides.sort_by_key(|side| self.age(side.0));
                    collisions.push(Collision { time, sides });
                }
            };
            let (min, max) = (leg.from.min(leg.to).truncate() - radius, leg.from.max(leg.to).truncate() + radius);
            self.visit_objects(leg.room, min, max, true, |other, pos| {
                if !travelled.contains(&other) {
                    try_with(other, &Leg::whole(leg.room, pos, pos));
                }
            });
            sweep_index.visit(leg.room, min, max, |i| try_with(sweeps[i].id, &sweeps[i].leg));
            if !self.interrupt.allows(compared) || collisions.len() > MAX_ITEMS {
                break;
            }
        }
        self.interrupt.finish()?;
        if collisions.len() > MAX_ITEMS {
            return Err(Error::Limit("collisions in one tick"));
        }
        // No time is below 0, so their bits sort as they do.
        collisions.sort_by_cached_key(|collision| {
            ((collision.time + 0.0).to_bits(), collision.sides.map(|side| self.age(side.0)))
        });
        Ok(collisions)
    }

    /// Raises `collide` and sends impacts. Returns the share of its step at which each spent projectile stops.
    pub(super) fn collide(&mut self, everyone: bool) -> FxHashMap<Id, f64> {
        let mut sweeps = std::mem::take(&mut self.motion.sweeps);
        let mut stops = FxHashMap::default();
        let collisions = self.collisions(&sweeps, everyone).unwrap_or_else(|limit| {
            self.pass_limit(limit);
            Vec::new()
        });
        for Collision { time, sides: [a, b] } in collisions {
            if stops.contains_key(&a.0) || stops.contains_key(&b.0) {
                continue;
            }
            let fresh = self.motion.touching.insert((a.0, b.0));
            for ((id, here, course), (other, there, _)) in [(a, b), (b, a)] {
                if fresh {
                    self.raise(id, Happening::Collide(other));
                }
                if self.hit_with_projectile(id, other, here - there, course) {
                    stops.insert(id, time);
                }
            }
        }
        sweeps.clear();
        self.motion.sweeps = sweeps;
        stops
    }

    pub(super) fn drop_ended_contacts(&mut self) {
        let mut touching = std::mem::take(&mut self.motion.touching);
        touching.retain(|&(a, b)| self.alive(a) && self.alive(b) && self.overlap(a, b));
        self.motion.touching = touching;
    }
}
