//! Which part of its armor a hit strikes.

use glam::DVec3;

use crate::{Armor, EPSILON, Id, World};

/// One part of component armor.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Volume {
    /// The zone of a hit that is nearest to it.
    pub zone: i64,
    /// Its centre, in its object's frame.
    pub offset: DVec3,
    /// Its size.
    pub radius: f64,
}

impl Volume {
    /// A sphere that is one zone.
    pub fn new(zone: i64, offset: DVec3, radius: f64) -> Self {
        Self { zone, offset, radius }
    }
}

/// The point that a hit comes from, and for a projectile the way that it was going.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Approach {
    pub point: DVec3,
    pub course: Option<DVec3>,
}

/// Front, back, left, right, top and bottom are 0 to 5.
fn face(axis: usize, outward: f64) -> i64 {
    2 * axis as i64 + i64::from(outward < 0.0)
}

/// The axis of the greatest; the first, of two that differ only by noise.
fn greatest(values: DVec3) -> usize {
    (0..3).find(|&axis| values[axis] >= values.max_element() - EPSILON).unwrap_or(0)
}

fn face_of_box(size: DVec3, point: DVec3, course: Option<DVec3>) -> i64 {
    if let Some(course) = course {
        let (near, far) = ((-size / 2.0 - point) / course, (size / 2.0 - point) / course);
        let (enters, leaves) = (near.min(far), near.max(far));
        if enters.max_element() <= leaves.min_element() {
            let axis = greatest(enters);
            return face(axis, -course[axis]);
        }
    }
    let axis = greatest((point / size).abs());
    face(axis, point[axis])
}

impl World {
    pub(super) fn zone_of(&self, object: Id, approach: Approach) -> Option<i64> {
        let armor = &self.node::<Armor>(self.armor(object)?).settings;
        let to_local = self.frame(object)?.axes().transpose();
        let point = to_local * (approach.point - self.pos(object)?);
        if let Some(size) = armor.size {
            return Some(face_of_box(size, point, approach.course.map(|course| to_local * course)));
        }
        let gap = |volume: &&Volume| volume.offset.distance(point) - volume.radius;
        armor.volumes.iter().min_by(|a, b| gap(a).total_cmp(&gap(b))).map(|volume| volume.zone)
    }
}
