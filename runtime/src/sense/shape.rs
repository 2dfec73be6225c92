//! The shapes of areas.

use std::f64::consts::TAU;

use glam::DVec2;

use crate::EPSILON;
use crate::error::{Result, invalid, magnitude, vector};

/// A box this much wider than its bounds holds all that a shape contains.
pub(super) const EDGE: f64 = 2.0 * EPSILON;
const MAX_CORNERS: usize = 10_000;

/// The floor that an [`Area`](crate::Area) covers. Its edge is inside.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Shape<'a> {
    /// Between two opposite corners.
    Rect(DVec2, DVec2),
    /// With a centre and a radius.
    Circle(DVec2, f64),
    /// With these corners, in either order.
    Polygon(&'a [DVec2]),
}

fn edges(corners: &[DVec2]) -> impl Iterator<Item = (DVec2, DVec2)> {
    corners.iter().copied().zip(corners.iter().copied().cycle().skip(1))
}

fn distance_to(point: DVec2, (a, b): (DVec2, DVec2)) -> f64 {
    let share = if a == b { 0.0 } else { ((point - a).dot(b - a) / a.distance_squared(b)).clamp(0.0, 1.0) };
    point.distance(a.lerp(b, share))
}

/// Whether each goes from one side of the other to its other side.
fn cross((a, b): (DVec2, DVec2), (c, d): (DVec2, DVec2)) -> bool {
    let splits = |a: DVec2, b: DVec2, c: DVec2, d: DVec2| {
        let along = (b - a).normalize_or_zero();
        let sides = [c, d].map(|end| along.perp_dot(end - a));
        sides[0].min(sides[1]) < -EPSILON && sides[0].max(sides[1]) > EPSILON
    };
    splits(a, b, c, d) && splits(c, d, a, b)
}

/// Whether the edge goes through its side `other` just where its side `side` starts.
fn crosses_at_corner(corners: &[DVec2], side: usize, other: usize) -> bool {
    let before = |index: usize| corners[(index + corners.len() - 1) % corners.len()];
    let after = |index: usize| corners[(index + 1) % corners.len()];
    let at = corners[side];
    if distance_to(at, (corners[other], after(other))) > EPSILON || at.distance(after(other)) <= EPSILON {
        return false;
    }
    let from = if at.distance(corners[other]) <= EPSILON { before(other) } else { corners[other] };
    let turn = |to: DVec2| libm::atan2((from - at).perp_dot(to - at), (from - at).dot(to - at)).rem_euclid(TAU);
    let (onward, own) = (turn(after(other)), [before(side), after(side)].map(turn));
    let (low, high) = (own[0].min(own[1]), own[0].max(own[1]));
    EPSILON < low && low < onward - EPSILON && onward + EPSILON < high && high < TAU - EPSILON
}

fn check_polygon(corners: &[DVec2]) -> Result<()> {
    if !(3..=MAX_CORNERS).contains(&corners.len()) {
        return invalid(format!("`polygon` has {} points", corners.len()), format!("give it from 3 to {MAX_CORNERS}"));
    }
    corners.iter().try_for_each(|corner| vector("polygon", corner.extend(0.0)))?;
    let (numbers, distinct): (Vec<usize>, Vec<DVec2>) =
        (1..).zip(edges(corners)).filter(|(_, (a, b))| a != b).map(|(number, (a, _))| (number, a)).unzip();
    let mut sorted: Vec<_> = edges(&distinct).enumerate().collect();
    let west = |(a, b): (DVec2, DVec2)| a.x.min(b.x);
    sorted.sort_by(|a, b| west(a.1).total_cmp(&west(b.1)));
    for (index, &(side, edge)) in sorted.iter().enumerate() {
        let mut beside = sorted[index + 1..].iter().take_while(|other| west(other.1) <= edge.0.x.max(edge.1.x));
        let crosses = |&&(other, (c, d)): &&(usize, (DVec2, DVec2))| {
            let is_level = c.y.min(d.y) <= edge.0.y.max(edge.1.y) && edge.0.y.min(edge.1.y) <= c.y.max(d.y);
            is_level
                && (cross(edge, (c, d))
                    || crosses_at_corner(&distinct, side, other)
                    || crosses_at_corner(&distinct, other, side))
        };
        if let Some(&(other, _)) = beside.find(crosses) {
            let (first, second) = (numbers[side.min(other)], numbers[side.max(other)]);
            return invalid(
                format!("`polygon` crosses itself, between its sides from point {first} and from point {second}"),
                "list the points in order round its edge, or make two areas",
            );
        }
    }
    let far = corners.iter().copied().max_by(|a, b| a.distance(corners[0]).total_cmp(&b.distance(corners[0])));
    let along = far.map_or(DVec2::ZERO, |far| (far - corners[0]).normalize_or_zero());
    if corners.iter().all(|&corner| along.perp_dot(corner - corners[0]).abs() <= EPSILON) {
        return invalid(
            "the points of `polygon` lie on one line",
            "for a tripwire, use a thin `rect` or give it some width",
        );
    }
    Ok(())
}

impl Shape<'_> {
    pub(super) fn check(self) -> Result<()> {
        match self {
            Self::Rect(a, b) => vector("rect", a.extend(0.0)).and(vector("rect", b.extend(0.0))),
            Self::Circle(centre, radius) => vector("circle", centre.extend(0.0)).and(magnitude("radius", radius)),
            Self::Polygon(corners) => check_polygon(corners),
        }
    }

    /// The south-west and north-east corners of a box round it.
    pub fn bounds(self) -> (DVec2, DVec2) {
        match self {
            Self::Rect(a, b) => (a.min(b), a.max(b)),
            Self::Circle(centre, radius) => (centre - radius, centre + radius),
            Self::Polygon(corners) => corners
                .iter()
                .fold((DVec2::INFINITY, DVec2::NEG_INFINITY), |(min, max), &corner| (min.min(corner), max.max(corner))),
        }
    }

    /// How far outside it a point is.
    pub fn distance(self, point: DVec2) -> f64 {
        match self {
            Self::Rect(a, b) => point.distance(point.clamp(a.min(b), a.max(b))),
            Self::Circle(centre, radius) => (point.distance(centre) - radius).max(0.0),
            Self::Polygon(corners) => {
                let is_east = |&(a, b): &(DVec2, DVec2)| {
                    (a.y > point.y) != (b.y > point.y) && point.x < a.x + (b.x - a.x) * (point.y - a.y) / (b.y - a.y)
                };
                if edges(corners).filter(is_east).count() % 2 == 1 {
                    return 0.0;
                }
                edges(corners).map(|edge| distance_to(point, edge)).fold(f64::INFINITY, f64::min)
            }
        }
    }

    /// Whether a point is inside it, or on its edge.
    pub fn contains(self, point: DVec2) -> bool {
        self.distance(point) <= EPSILON
    }

    /// Whether any of a line is inside it.
    pub(super) fn meets(self, line: (DVec2, DVec2)) -> bool {
        let meets_edge =
            |corners: &[DVec2]| edges(corners).any(|edge| cross(edge, line) || distance_to(edge.0, line) <= EPSILON);
        self.contains(line.0)
            || self.contains(line.1)
            || match self {
                Self::Rect(a, b) => meets_edge(&[a, a.with_x(b.x), b, b.with_x(a.x)]),
                Self::Circle(centre, radius) => distance_to(centre, line) <= radius + EPSILON,
                Self::Polygon(corners) => meets_edge(corners),
            }
    }
}
