//! The bends of one room, and the straight stretches between them. Each is worked out when a search first needs it.
//!
//! A shortest way for a disc is made of arcs round corners and tangents between them. A point is taken as a tiny disc,
//! so that walls which only touch are sealed, and a way along a thin wall has a side.

use std::ops::Range;
use std::sync::Arc;

use glam::DVec2;
use smallvec::SmallVec;

use super::buckets::Buckets;
use super::gate::Gates;
use super::geometry::{Circle, SAME_DIRECTION, TURN, Tangent, Wedge, bearing, direction, radians, wrapped};
use super::island::Island;
use super::layout::Layout;
use super::visible::{Eye, Visible};
use crate::EPSILON;
use crate::space::face::Face;

/// The radius that stands for a point. It is more than the gap at which travel stops short of a wall.
const POINT: f64 = 1e-4;
/// A disc is taken as this much smaller, so that it fits an opening of just its own width.
const SQUEEZE: f64 = 1e-5;
/// How much nearer than its radius rounding may take a way to a wall.
pub const SLACK: f64 = 2e-6;
/// How far in front of a portal its ways are tested, so that the back of the wall that it is in does not count.
pub const LIFT: f64 = 4e-6;
pub const NONE: u32 = u32::MAX;

/// The size of what is routed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Disc {
    pub radius: f64,
}

impl Disc {
    pub fn new(radius: f64) -> Self {
        Self { radius: (radius - SQUEEZE).max(POINT) }
    }

    pub fn is_point(self) -> bool {
        self.radius == POINT
    }
}

/// A free arc round a corner, in one direction.
#[derive(Clone, Copy)]
pub struct Bend {
    pub circle: Circle,
    /// The bearing of travel where it starts, and how far that turns to its end.
    start: f32,
    span: f32,
    pub corner: u32,
    /// Where its stretches start and end, or [`NONE`].
    stretches: [u32; 2],
    /// The search that last reached it, and its last visit in that search.
    pub reached: (u32, u32),
    pub sees_mouths: bool,
}

impl Bend {
    /// How far along the arc travel has this bearing, if it is on the arc.
    #[inline]
    pub fn progress(&self, bearing: f64) -> Option<f32> {
        let turned = wrapped((bearing - f64::from(self.start)) * self.circle.radius.signum() + SAME_DIRECTION);
        (turned <= f64::from(self.span) + 2.0 * SAME_DIRECTION).then_some(turned as f32)
    }

    /// The direction of travel at a point of the arc, if no more than half a turn of the arc is left.
    pub fn heading_within_half_turn(&self, progress: f32) -> Option<DVec2> {
        let heading =
            f64::from(self.start) + (f64::from(progress) - 4.0 * SAME_DIRECTION) * self.circle.radius.signum();
        (f64::from(self.span - progress) < TURN / 2.0 - 1e-3).then(|| direction(heading))
    }

    /// The angle between two points of the arc.
    pub fn angle(&self, from: f32, to: f32) -> f64 {
        let at = |progress: f32| radians(f64::from(self.start) + f64::from(progress) * self.circle.radius.signum());
        (at(to) - at(from)).abs()
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Clearance {
    Untested,
    Clear,
    Blocked,
}

/// A tangent from one bend to another.
#[derive(Clone, Copy)]
pub struct Stretch {
    pub length: f64,
    pub to: u32,
    pub leaves: f32,
    pub arrives: f32,
    clearance: Clearance,
}

pub struct Graph {
    /// Tells it from every other graph of its world.
    pub number: u64,
    pub layout: Layout,
    pub disc: Disc,
    /// For each way of taking doors, the count of changes at which it was last found to be the room's layout.
    pub checked: [Option<u64>; 2],
    pub buckets: Buckets,
    pub bends: Vec<Bend>,
    pub stretches: Vec<Stretch>,
    /// For each mouth, once known.
    pub gates: Vec<Option<Arc<Gates>>>,
    /// For each corner, where its bends start and end, or [`NONE`].
    corner_bends: Vec<[u32; 2]>,
    /// Those that were asked for last.
    islands: Vec<Arc<Island>>,
    /// Each bend that may see mouths, with those.
    seen_mouths: rustc_hash::FxHashMap<u32, SmallVec<[u32; 4]>>,
}

/// Where a circle round a corner is blocked: the direction from the corner, and the first and last that are free.
#[derive(Clone, Copy)]
struct Split {
    at: f64,
    before: f64,
    after: f64,
    /// The sign of the circles that it does not block.
    lets_pass: f64,
}

impl Split {
    /// `spread` is the cosine of half the angle that is blocked.
    fn new(way: DVec2, spread: f64) -> Self {
        let at = bearing(way);
        if spread == 0.0 {
            return Self { at, before: 2.0, after: 2.0, lets_pass: 0.0 };
        }
        let turn = DVec2::new(spread, (1.0 - spread * spread).sqrt());
        let half = |difference: f64| wrapped(difference + 1.0) - 1.0;
        let before = half(at - bearing(turn.with_y(-turn.y).rotate(way)));
        Self { at, before, after: half(bearing(turn.rotate(way)) - at), lets_pass: 0.0 }
    }
}

impl Graph {
    pub fn new(number: u64, layout: Layout, disc: Disc) -> Self {
        let buckets = layout.buckets(if disc.is_point() { 0.0 } else { disc.radius });
        Self {
            number,
            disc,
            checked: [None; 2],
            corner_bends: vec![[NONE; 2]; buckets.corners.len()],
            gates: vec![None; layout.mouths.len()],
            layout,
            buckets,
            bends: Vec::new(),
            stretches: Vec::new(),
            islands: Vec::new(),
            seen_mouths: rustc_hash::FxHashMap::default(),
        }
    }

    pub fn is_clear(&self, from: DVec2, to: DVec2) -> bool {
        self.buckets.is_clear(from, to, self.disc.radius - SLACK)
    }

    /// The island of its map that a point is on.
    pub fn island(&mut self, point: DVec2) -> Option<Arc<Island>> {
        const MAX_ISLANDS: usize = 4;
        if let Some(known) = self.islands.iter().find(|island| island.holds(point)) {
            return Some(known.clone());
        }
        let island = Arc::new(Island::around(point, self.layout.map.as_ref()?, self.layout.size)?);
        self.islands.truncate(MAX_ISLANDS - 1);
        self.islands.insert(0, island.clone());
        Some(island)
    }

    /// The nearest point to `point` that the disc fits on, if there is one close by.
    pub fn settle(&self, point: DVec2) -> Option<DVec2> {
        let radius = self.disc.radius;
        let mut pos = point;
        for round in 0..48 {
            let overlap = |face: &Face| {
                let (away, distance) = face.push(pos)?;
                let (least, wanted) =
                    if face.needs_clearance() { (radius, radius + SLACK) } else { (LIFT, 2.0 * LIFT) };
                let away = if face.needs_clearance() { away } else { face.normal };
                (distance < least && away != DVec2::ZERO).then_some((wanted - distance, away))
            };
            let deepest = self.buckets.faces_near(pos, radius).filter_map(overlap).max_by(|a, b| a.0.total_cmp(&b.0));
            let Some((depth, away)) = deepest else {
                let through_wall =
                    self.buckets.faces_near(point, point.distance(pos)).any(|face| face.is_crossed(point, pos));
                return (!through_wall && point.distance(pos) <= (3.0 * radius).max(0.01)).then_some(pos);
            };
            // In a sharp corner, exact pushes would only creep towards the way out.
            pos += away * depth * if round < 8 { 1.0 } else { 1.8 };
        }
        None
    }

    /// The bends round a corner.
    #[inline]
    pub fn bends_of(&mut self, corner: u32) -> Range<u32> {
        if self.corner_bends[corner as usize][0] == NONE {
            self.add_bends(corner);
        }
        let [start, end] = self.corner_bends[corner as usize];
        start..end
    }

    /// Whatever part of the circle a face blocks is in one piece, and holds the direction of its nearest point. So an
    /// arc between two free points is free unless it holds such a direction.
    fn splits(&self, centre: DVec2) -> SmallVec<[Split; 8]> {
        let radius = self.disc.radius;
        let mut splits = SmallVec::<[Split; 8]>::new();
        let reach = DVec2::splat(2.0 * radius);
        for face in
            self.buckets.faces_near(centre, reach.x).filter(|face| face.overlaps(centre - reach, centre + reach))
        {
            let way = face.nearest(centre) - centre;
            let distance = way.length();
            if !face.needs_clearance() {
                let depth = face.depth(centre);
                let half_chord = (radius * radius - depth * depth).sqrt();
                for sign in [1.0, -1.0] {
                    let way = face.normal.perp() * half_chord * sign - face.normal * depth;
                    if (centre + way - face.a).dot(centre + way - face.b) <= 0.0 {
                        splits.push(Split { at: bearing(way), before: 0.0, after: 0.0, lets_pass: -sign });
                    }
                }
            } else if distance < SLACK {
                let ends = [face.a - centre, face.b - centre].into_iter().filter(|way| way.length() > 2.0 * SLACK);
                splits.extend(ends.map(|way| Split::new(way, 0.0)));
            } else if distance < 2.0 * (radius - SLACK) {
                splits.push(Split::new(way, (distance + 2.0 * SLACK) / (2.0 * radius)));
            }
        }
        splits.sort_unstable_by(|a, b| a.at.total_cmp(&b.at).then(a.after.total_cmp(&b.after)));
        splits
    }

    fn add_bends(&mut self, corner: u32) {
        let centre = self.buckets.corners[corner as usize];
        let splits = self.splits(centre);
        let first = self.bends.len() as u32;
        for sign in [1.0, -1.0] {
            let blocking = || splits.iter().filter(move |split| split.lets_pass != sign);
            let mut add = |start: f64, span: f64| {
                self.bends.push(Bend {
                    circle: Circle { centre, radius: self.disc.radius * sign },
                    start: wrapped(if sign > 0.0 { start + 2.0 } else { start + span - 2.0 }) as f32,
                    span: span.min(TURN - 1e-3) as f32,
                    corner,
                    stretches: [NONE; 2],
                    reached: (0, NONE),
                    sees_mouths: false,
                });
            };
            let Some(lowest) = blocking().next() else {
                // A whole circle has no start. Any half of it lies within one of these.
                add(0.0, TURN - 0.01);
                add(TURN / 2.0, TURN - 0.01);
                continue;
            };
            let nexts = blocking().skip(1).map(|next| next.at).chain([lowest.at + TURN]);
            for (split, next) in blocking().zip(nexts).filter(|(split, next)| next - split.at > EPSILON) {
                let start = blocking().map(|other| other.after - wrapped(split.at - other.at)).fold(0.0, f64::max);
                let end = blocking().map(|other| other.before - wrapped(other.at - next + EPSILON)).fold(0.0, f64::max);
                if next - split.at - start - end > 1e-7 {
                    add(split.at + start, next - split.at - start - end);
                }
            }
        }
        self.corner_bends[corner as usize] = [first, self.bends.len() as u32];
    }

    /// What to scan for all that a tangent from a bend can reach. The line between the two centres lies within the
    /// band that the disc sweeps, and is turned from the tangent by at most a right angle.
    fn eye_of(&self, bend: &Bend) -> Eye<'static> {
        let margin = if self.disc.is_point() { 0.02 } else { 2.0 };
        let span = f64::from(bend.span) + margin + 1e-3;
        let start = f64::from(bend.start) + if bend.circle.radius > 0.0 { -margin } else { margin - span };
        let near = if self.disc.is_point() { 300.0 * POINT } else { 2.0 * self.disc.radius };
        Eye { pos: bend.circle.centre, wedge: Wedge { start, span: span.min(TURN) }, near, behind: None }
    }

    /// The stretches that leave a bend, those that leave it last coming first.
    #[inline]
    pub fn stretches_of(&mut self, bend: u32, visible: &mut Visible) -> Range<usize> {
        if self.bends[bend as usize].stretches[0] == NONE {
            self.add_stretches(bend, visible);
        }
        let [start, end] = self.bends[bend as usize].stretches;
        start as usize..end as usize
    }

    fn add_stretches(&mut self, index: u32, visible: &mut Visible) {
        let bend = self.bends[index as usize];
        visible.scan(&self.buckets, self.eye_of(&bend));
        let first = self.stretches.len();
        for &corner in &visible.corners {
            for to in self.bends_of(corner) {
                let other = &self.bends[to as usize];
                let Some(Tangent { direction: way, length, .. }) = bend.circle.tangent(other.circle) else { continue };
                let heading = bearing(way);
                if let Some(arrives) = other.progress(heading)
                    && let Some(leaves) = bend.progress(heading)
                {
                    self.stretches.push(Stretch { length, to, leaves, arrives, clearance: Clearance::Untested });
                }
            }
        }
        self.stretches[first..].sort_by(|a, b| b.leaves.total_cmp(&a.leaves));
        let bend = &mut self.bends[index as usize];
        bend.stretches = [first as u32, self.stretches.len() as u32];
        bend.sees_mouths = !visible.mouths.is_empty();
        if bend.sees_mouths {
            self.seen_mouths.insert(index, visible.mouths[..].into());
        }
    }

    pub fn mouths_seen_by(&self, bend: u32) -> SmallVec<[u32; 4]> {
        self.seen_mouths.get(&bend).cloned().unwrap_or_default()
    }

    #[inline]
    pub fn is_blocked(&self, stretch: usize) -> bool {
        self.stretches[stretch].clearance == Clearance::Blocked
    }

    /// Whether a stretch that leaves `from` is clear.
    #[inline]
    pub fn test(&mut self, from: Circle, index: usize) -> bool {
        let stretch = self.stretches[index];
        if stretch.clearance == Clearance::Untested {
            let tangent = from.tangent(self.bends[stretch.to as usize].circle);
            let clear = tangent.is_some_and(|tangent| self.is_clear(tangent.from, tangent.to));
            self.stretches[index].clearance = if clear { Clearance::Clear } else { Clearance::Blocked };
        }
        !self.is_blocked(index)
    }
}
