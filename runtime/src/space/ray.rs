//! Rays.

use glam::DVec3;

use super::MAX_PORTALS_SEEN;
use super::collide::first_within;
use super::trace::{Trace, TraceMode};
use crate::error::{invalid, not_negative, require, vector};
use crate::{EPSILON, Id, Leg, Object, Result, Room, World};

/// A line to follow through portals, until it meets a wall or an object.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ray {
    /// The room that it starts in.
    pub room: Id,
    /// Where it starts.
    pub from: DVec3,
    /// Which way it goes.
    pub direction: DVec3,
    /// How far.
    pub range: f64,
    /// The most portals that it goes through. Any more are as if closed.
    pub portals: u32,
    /// Objects that it passes through, with their parts.
    pub ignore: Vec<Id>,
}

impl Ray {
    /// A ray with no end, through at most eight portals.
    pub fn new(room: Id, from: DVec3, direction: DVec3) -> Self {
        Self { room, from, direction, range: f64::INFINITY, portals: 8, ignore: Vec::new() }
    }

    fn length(&self) -> f64 {
        self.range.min(1e10)
    }
}

/// What a [`Ray`] met.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RayHit {
    /// The object, or none for a wall.
    pub object: Option<Id>,
    /// The room.
    pub room: Id,
    /// The point, in that room.
    pub pos: DVec3,
    /// The way that the surface faces.
    pub normal: DVec3,
    /// How far along the ray.
    pub distance: f64,
}

impl World {
    fn follow(&self, ray: &Ray) -> Result<Trace> {
        self.expect::<Room>(ray.room)?;
        vector("from", ray.from).and(vector("direction", ray.direction)).and(not_negative("range", ray.range))?;
        require(ray.portals <= MAX_PORTALS_SEEN, "portals", ray.portals.into(), "the limit is 16")?;
        let Some(direction) = ray.direction.try_normalize() else {
            return invalid("`direction` has no length", "give it a way to go, such as {1, 0}");
        };
        Ok(self.trace(ray.room, ray.from, direction * ray.length(), TraceMode::ray(ray.portals as usize)))
    }

    /// The straight pieces of a ray, up to the first wall. Objects do not stop it.
    pub fn legs(&self, ray: &Ray) -> Result<Vec<Leg>> {
        Ok(self.follow(ray)?.legs.into_vec())
    }

    /// The first wall or sphere that a ray meets. One that starts in a sphere meets it at once.
    pub fn raycast(&self, ray: &Ray) -> Result<Option<RayHit>> {
        // A wall is met only by a line that goes through it, and one at the very end of the range counts.
        let ray = &Ray { range: not_negative("range", ray.range).map(|()| ray.range + 2.0 * EPSILON)?, ..ray.clone() };
        let trace = self.follow(ray)?;
        for leg in &trace.legs {
            let way = leg.to - leg.from;
            let mut first: Option<(f64, u64, Id, DVec3)> = None;
            self.visit_objects(
                leg.room,
                leg.from.min(leg.to).truncate(),
                leg.from.max(leg.to).truncate(),
                true,
                |id, centre| {
                    if let Some(share) = first_within(leg.from - centre, way, self.node::<Object>(id).settings.radius)
                        && first.is_none_or(|first| (share, self.age(id)) < (first.0, first.1))
                        && !self.holders(id).any(|holder| ray.ignore.contains(&holder))
                    {
                        first = Some((share, self.age(id), id, centre));
                    }
                },
            );
            if let Some((share, _, object, centre)) = first {
                // The radius was widened by the tolerance; the answer is on the sphere itself.
                let exact = first_within(leg.from - centre, way, self.node::<Object>(object).settings.radius - EPSILON);
                let pos = leg.from + way * exact.unwrap_or(share);
                let normal = (pos - centre).try_normalize().unwrap_or(-way.normalize_or_zero());
                let distance = leg.start * ray.length() + leg.from.distance(pos);
                return Ok(Some(RayHit { object: Some(object), room: leg.room, pos, normal, distance }));
            }
        }
        Ok(trace.contacts.last().zip(trace.legs.last()).filter(|_| trace.stopped).map(|(contact, leg)| {
            let distance = leg.start * ray.length() + leg.from.distance(contact.pos);
            RayHit { object: None, room: contact.room, pos: contact.pos, normal: contact.normal, distance }
        }))
    }
}
