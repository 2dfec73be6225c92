//! A room's walls seen from above, as a disc meets them. Routes and solid bodies share this view, so they agree.

use glam::{DAffine2, DVec2};

use super::portal::Opening;
use super::room::nearest_on;
use crate::{EPSILON, Id};

/// A wall this near a portal's plane is the wall that the portal is in.
const FLUSH: f64 = 1.5e-6;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum FaceKind {
    /// A disc keeps its radius from it. It has an id if it is a [`Wall`](crate::Wall).
    Wall(Option<Id>),
    /// The end of a portal: a point that a disc keeps its radius from.
    Post,
    /// A line that a disc may overlap, but that its centre does not cross.
    Sill,
    /// A sill that is the mouth with this index.
    Mouth(u32),
}

/// One side of a wall. It does nothing to what is behind it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Face {
    pub a: DVec2,
    pub b: DVec2,
    /// To the left of the way from `a` to `b`.
    pub normal: DVec2,
    pub kind: FaceKind,
}

impl Face {
    pub fn new(a: DVec2, b: DVec2, kind: FaceKind) -> Self {
        Self { a, b, normal: (b - a).perp().normalize_or_zero(), kind }
    }

    pub fn post(at: DVec2) -> Self {
        Self { a: at, b: at, normal: DVec2::ZERO, kind: FaceKind::Post }
    }

    pub fn both_sides(a: DVec2, b: DVec2, wall: Option<Id>) -> [Self; 2] {
        [Self::new(a, b, FaceKind::Wall(wall)), Self::new(b, a, FaceKind::Wall(wall))]
    }

    /// The four sides of a room with a size.
    pub fn sides(size: DVec2) -> [Self; 4] {
        let corners = [DVec2::ZERO, size.with_y(0.0), size, size.with_x(0.0)];
        std::array::from_fn(|side| Self::new(corners[side], corners[(side + 1) % 4], FaceKind::Wall(None)))
    }

    pub fn needs_clearance(&self) -> bool {
        matches!(self.kind, FaceKind::Wall(_) | FaceKind::Post)
    }

    /// How far `point` is in front of it.
    pub fn depth(&self, point: DVec2) -> f64 {
        self.normal.dot(point - self.a)
    }

    pub fn nearest(&self, point: DVec2) -> DVec2 {
        if self.a == self.b { self.a } else { nearest_on(self.a, self.b, point) }
    }

    /// The way to push a disc off it, and how far the centre is from it, unless the centre is behind it.
    pub fn push(&self, centre: DVec2) -> Option<(DVec2, f64)> {
        if self.depth(centre) < -EPSILON {
            return None;
        }
        let away = centre - self.nearest(centre);
        let distance = away.length();
        Some((if distance > EPSILON { away / distance } else { self.normal }, distance))
    }

    /// Whether the line from `from` to `to` goes from its front to its back.
    pub fn is_crossed(&self, from: DVec2, to: DVec2) -> bool {
        let (start, end) = (self.depth(from), self.depth(to));
        if start < -EPSILON || end >= -EPSILON {
            return false;
        }
        let at = from.lerp(to, start / (start - end));
        (at - self.a).dot(at - self.b) <= 0.0
    }

    /// Whether it stops a disc that goes straight from `from` to `to`.
    #[inline]
    pub fn blocks(&self, from: DVec2, to: DVec2, radius: f64) -> bool {
        let (start, end) = (self.depth(from), self.depth(to));
        if (start >= radius && end >= radius) || (start < -EPSILON && end < -EPSILON) {
            return false;
        }
        if !self.needs_clearance() {
            return self.is_crossed(from, to);
        }
        let way = to - from;
        let (left, right) = (way.perp_dot(self.a - from), way.perp_dot(self.b - from));
        let square = radius * radius;
        let aside = square * way.length_squared();
        if left * right > 0.0 && left * left >= aside && right * right >= aside {
            return false;
        }
        let on_line = || from + way * (start / (start - end)).clamp(0.0, 1.0);
        let from = if start < -EPSILON { on_line() } else { from };
        let to = if end < -EPSILON { on_line() } else { to };
        let near_way = |point: DVec2| from != to && nearest_on(from, to, point).distance_squared(point) < square;
        let near_face = |point: DVec2| self.nearest(point).distance_squared(point) < square;
        near_face(from) || near_face(to) || near_way(self.a) || near_way(self.b)
    }

    /// The part between two shares of its length, if that has any.
    pub fn part(&self, (start, end): (f64, f64)) -> Option<Self> {
        let at = |share: f64| if share >= 1.0 { self.b } else { self.a + (self.b - self.a) * share };
        let part = Self { a: at(start), b: at(end), ..*self };
        (start < end && part.a.distance_squared(part.b) > EPSILON * EPSILON).then_some(part)
    }

    pub fn carried(&self, by: DAffine2) -> Self {
        Self {
            a: by.transform_point2(self.a),
            b: by.transform_point2(self.b),
            normal: by.transform_vector2(self.normal),
            kind: self.kind,
        }
    }

    pub fn overlaps(&self, min: DVec2, max: DVec2) -> bool {
        (self.a.min(self.b).cmple(max) & self.a.max(self.b).cmpge(min)).all()
    }
}

/// The part of `span` in which a value that runs evenly from `at_0` to `at_1` is 0 or more. It is empty if its start
/// is past its end.
pub(super) fn keep_positive((start, end): (f64, f64), at_0: f64, at_1: f64) -> (f64, f64) {
    let zero = at_0 / (at_0 - at_1);
    if at_1 > at_0 {
        (start.max(zero), end)
    } else if at_1 < at_0 {
        (start, end.min(zero))
    } else if at_0 >= 0.0 {
        (start, end)
    } else {
        (f64::INFINITY, f64::NEG_INFINITY)
    }
}

/// An upright portal where it meets the floor.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Mouth {
    pub portal: Id,
    pub pos: DVec2,
    pub normal: DVec2,
    pub half_width: f64,
    /// Half of the width that both ends have.
    pub half_shared: f64,
    /// Otherwise things only come out of it.
    pub can_enter: bool,
}

impl Mouth {
    /// Nothing for a portal that lies flat, or does not reach down to the floor.
    pub fn new(portal: Id, opening: &Opening) -> Option<Self> {
        let rise = opening.axes.z_axis.z;
        let up = -opening.pos.z / rise;
        (rise > EPSILON && (opening.min.y - EPSILON..=opening.max.y + EPSILON).contains(&up)).then(|| Self {
            pos: (opening.pos + opening.axes.z_axis * up).truncate(),
            ..Self::at_any_height(portal, opening)
        })
    }

    pub fn at_any_height(portal: Id, opening: &Opening) -> Self {
        Self {
            portal,
            pos: opening.pos.truncate(),
            normal: -opening.axes.y_axis.truncate().perp(),
            half_width: opening.max.x,
            half_shared: opening.max.x,
            can_enter: false,
        }
    }

    /// The same, as the way in to `exit`.
    pub fn leading_to(self, exit: &Opening) -> Self {
        Self { half_shared: self.half_width.min(exit.max.x), can_enter: true, ..self }
    }

    /// The point that is `across` to its left, and `depth` in front.
    pub fn point(&self, across: f64, depth: f64) -> DVec2 {
        self.pos + self.normal.perp() * across + self.normal * depth
    }

    pub fn depth(&self, point: DVec2) -> f64 {
        self.normal.dot(point - self.pos)
    }

    pub fn across(&self, point: DVec2) -> f64 {
        self.normal.perp_dot(point - self.pos)
    }

    pub fn distance(&self, point: DVec2) -> f64 {
        DVec2::new((self.across(point).abs() - self.half_width).max(0.0), self.depth(point)).length()
    }

    /// What carries a point behind it to the same point in front of `exit`.
    pub fn passage(&self, exit: &Self) -> DAffine2 {
        let turn = DVec2::new(self.normal.dot(-exit.normal), self.normal.perp_dot(-exit.normal));
        DAffine2::from_cols(turn, turn.perp(), exit.pos - turn.rotate(self.pos))
    }

    /// What carries a point to the same point on its other side.
    pub fn mirror(&self) -> DAffine2 {
        let reflect = |way: DVec2| way - self.normal * (2.0 * self.normal.dot(way));
        DAffine2::from_cols(reflect(DVec2::X), reflect(DVec2::Y), self.pos - reflect(self.pos))
    }

    pub fn face(&self, left: f64, right: f64, kind: FaceKind) -> Face {
        Face { a: self.point(left, 0.0), b: self.point(right, 0.0), normal: self.normal, kind }
    }

    /// Opens it in `faces` for a disc of `radius`, and adds its posts. A point, which has no radius, can use the whole
    /// width even where the far end is narrower. Gives `new_end` each end of a face that this makes.
    pub fn cut(&self, faces: &mut Vec<Face>, radius: f64, mut new_end: impl FnMut(DVec2)) {
        let half = if radius > 0.0 { self.half_shared } else { self.half_width };
        let reach = DVec2::splat(half + radius + 1e-3);
        let mut added = Vec::new();
        faces.retain(|face| {
            if !face.overlaps(self.pos - reach, self.pos + reach)
                || !matches!(face.kind, FaceKind::Wall(_))
                || face.normal.dot(self.normal) < 0.5
            {
                return true;
            }
            let (across, depth) =
                ([face.a, face.b].map(|end| self.across(end)), [face.a, face.b].map(|end| self.depth(end)));
            let mut span = keep_positive((0.0, 1.0), half - across[0], half - across[1]);
            span = keep_positive(span, half + across[0], half + across[1]);
            span = keep_positive(span, FLUSH - depth[0], FLUSH - depth[1]);
            span = keep_positive(span, radius + FLUSH + depth[0], radius + FLUSH + depth[1]);
            let Some(opened) = face.part(span) else { return true };
            added.extend([face.part((0.0, span.0)), face.part((span.1, 1.0))].into_iter().flatten());
            added.push(Face { kind: FaceKind::Sill, ..opened });
            new_end(opened.a);
            new_end(opened.b);
            false
        });
        faces.append(&mut added);
        for end in [half, -half] {
            faces.push(Face::post(self.point(end, 0.0)));
            new_end(self.point(end, 0.0));
        }
        if half < self.half_width {
            faces.push(self.face(self.half_width, half, FaceKind::Wall(None)));
            faces.push(self.face(-half, -self.half_width, FaceKind::Wall(None)));
            for end in [self.half_width, -self.half_width] {
                faces.push(Face::post(self.point(end, 0.0)));
                new_end(self.point(end, 0.0));
            }
        }
    }
}
