//! Directions, and the lines that touch two circles.

use std::f64::consts::FRAC_PI_2;

use glam::DVec2;

/// A whole turn, in the measure of [`bearing`].
pub const TURN: f64 = 8.0;
/// Directions that differ by less are the same.
pub const SAME_DIRECTION: f64 = 2e-6;

/// How far round a square the direction `way` points, from 0 at south-east. It grows with the angle, and a right
/// angle is always 2, which is all that comparing needs.
#[inline]
pub fn bearing(way: DVec2) -> f64 {
    if way.x.abs() >= way.y.abs() {
        way.y / way.x + if way.x > 0.0 { 1.0 } else { 5.0 }
    } else {
        -way.x / way.y + if way.y > 0.0 { 3.0 } else { 7.0 }
    }
}

/// The direction that has a bearing.
pub fn direction(bearing: f64) -> DVec2 {
    let bearing = wrapped(bearing);
    let quarter = (bearing / 2.0).floor();
    let forward = [DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y][quarter as usize % 4];
    forward.rotate(DVec2::new(1.0, bearing - 2.0 * quarter - 1.0)).normalize()
}

/// A difference of two bearings, from 0 up to a turn.
#[inline]
pub fn wrapped(mut turn: f64) -> f64 {
    while turn < 0.0 {
        turn += TURN;
    }
    while turn >= TURN {
        turn -= TURN;
    }
    turn
}

/// The angle of a bearing, which may lie outside the first turn.
pub fn radians(bearing: f64) -> f64 {
    let quarter = (bearing / 2.0).floor();
    quarter * FRAC_PI_2 + libm::atan(bearing - 2.0 * quarter - 1.0)
}

/// The bearings from `start` anticlockwise.
#[derive(Clone, Copy, Debug)]
pub struct Wedge {
    pub start: f64,
    pub span: f64,
}

impl Wedge {
    pub const ALL: Self = Self { start: 0.0, span: TURN };
}

/// What a way goes round: anticlockwise if `radius` is above 0, and clockwise if below. A point has none.
#[derive(Clone, Copy, Debug)]
pub struct Circle {
    pub centre: DVec2,
    pub radius: f64,
}

/// A straight stretch from one circle to another.
#[derive(Clone, Copy, Debug)]
pub struct Tangent {
    pub from: DVec2,
    pub to: DVec2,
    pub direction: DVec2,
    pub length: f64,
}

impl Circle {
    pub fn point(centre: DVec2) -> Self {
        Self { centre, radius: 0.0 }
    }

    /// There is none between circles that overlap and turn opposite ways, or that have one centre.
    #[inline]
    pub fn tangent(self, other: Self) -> Option<Tangent> {
        let apart = other.centre - self.centre;
        let aside = other.radius - self.radius;
        let square = apart.length_squared();
        if square < aside * aside || square < 1e-16 {
            return None;
        }
        let length = (square - aside * aside).sqrt();
        let direction = (apart * length - apart.perp() * aside) / square;
        let left = direction.perp();
        Some(Tangent {
            from: self.centre - left * self.radius,
            to: other.centre - left * other.radius,
            direction,
            length,
        })
    }
}
