//! The shape that a sensor or a scan covers, and the summing up of what it finds.

use glam::DVec3;

use crate::{EPSILON, Reading, Signal};

/// The directions within a half-angle of forward.
#[derive(Clone, Copy, Debug)]
pub(super) struct Cone {
    sin: f64,
    cos: f64,
}

impl Cone {
    /// Nothing for an arc that is all round.
    pub fn new(arc: f64) -> Option<Self> {
        let (sin, cos) = libm::sincos(arc + EPSILON);
        (arc + EPSILON < std::f64::consts::PI).then_some(Self { sin, cos })
    }

    /// Tests the sine of the angle that is left, which unlike a cosine is exact for a narrow arc.
    pub fn holds(self, forward: DVec3, way: DVec3) -> bool {
        self.sin * forward.dot(way) >= self.cos * forward.cross(way).length()
            || way.length_squared() <= EPSILON * EPSILON
    }
}

/// Where a sensor or a scan looks.
#[derive(Clone, Copy, Debug)]
pub(super) struct Probe {
    pub pos: DVec3,
    pub forward: DVec3,
    pub range: f64,
    pub min_range: f64,
    pub cone: Option<Cone>,
}

impl Probe {
    pub fn reach(&self) -> f64 {
        self.range + EPSILON
    }

    pub fn too_far(&self, way: DVec3) -> bool {
        way.length_squared() > self.reach() * self.reach()
    }

    pub fn too_near(&self, way: DVec3) -> bool {
        self.min_range > 0.0 && way.length() < self.min_range - EPSILON
    }

    pub fn outside_arc(&self, way: DVec3) -> bool {
        self.cone.is_some_and(|cone| !cone.holds(self.forward, way))
    }

    #[inline]
    pub fn covers(&self, way: DVec3) -> bool {
        !(self.too_far(way) || self.too_near(way) || self.outside_arc(way))
    }
}

/// What is known of a sensor's detections, whatever their order. Distances are squared.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tally {
    pub count: u32,
    pub nearest: f64,
    pub farthest: f64,
    pub strongest: f64,
}

impl Tally {
    pub const EMPTY: Self = Self { count: 0, nearest: f64::INFINITY, farthest: 0.0, strongest: 0.0 };

    pub fn add(&mut self, square: f64, strength: f64) {
        self.count += 1;
        // No square is NaN, and `min` and `max` take longer because one might be.
        self.nearest = if square < self.nearest { square } else { self.nearest };
        self.farthest = if square > self.farthest { square } else { self.farthest };
        if (strength.abs(), strength) > (self.strongest.abs(), self.strongest) {
            self.strongest = strength;
        }
    }

    pub fn signal(&self, required: u32, reading: Reading, min_range: f64, range: f64) -> Signal {
        if self.count < required {
            return Signal::OFF;
        }
        let value = match reading {
            _ if self.count == 0 => 0.0,
            Reading::Strength => self.strongest,
            Reading::Count => self.count.into(),
            Reading::Range => self.farthest.sqrt().clamp(min_range, range),
            Reading::Closeness => match self.nearest.sqrt() {
                nearest if range.is_infinite() || range - min_range <= EPSILON || nearest <= min_range + EPSILON => 1.0,
                nearest if nearest >= range - EPSILON => 0.0,
                nearest => (range - nearest) / (range - min_range),
            },
        };
        Signal { active: true, value }
    }
}
