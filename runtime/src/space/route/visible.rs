//! Finding the corners and mouths that may be in sight of a point, at the cost of what is in sight.
//!
//! Each quarter of the view is scanned outwards, a row of buckets at a time, keeping the slopes that no wall has
//! covered yet. What is hidden only by a wall of its own row is reported too, so callers test each line that they use.

use glam::DVec2;

use super::buckets::Buckets;
use super::geometry::{TURN, Wedge, wrapped};
use crate::space::face::{Face, FaceKind, Mouth, keep_positive};

/// A corner this near the edge of a shadow is in sight, and a gap this narrow between two shadows is shut.
const GRAZE: f64 = 1e-9;

/// What a scan found, with the buffers that it needs.
#[derive(Default)]
pub struct Visible {
    pub corners: Vec<u32>,
    pub mouths: Vec<u32>,
    open: Vec<(f64, f64)>,
    shadows: Vec<(f64, f64)>,
}

/// Where a scan looks from.
#[derive(Clone, Copy)]
pub struct Eye<'a> {
    pub pos: DVec2,
    pub wedge: Wedge,
    /// Whatever is this near is reported, in the wedge or not.
    pub near: f64,
    /// The mouth that it looks out of. Walls behind that hide nothing.
    pub behind: Option<&'a Mouth>,
}

impl Visible {
    pub fn scan(&mut self, buckets: &Buckets, eye: Eye) {
        self.corners.clear();
        self.mouths.clear();
        for bucket in buckets.around(eye.pos, eye.near) {
            let near =
                |&corner: &u32| buckets.corners[corner as usize].distance_squared(eye.pos) <= eye.near * eye.near;
            self.corners.extend(buckets.corners_in(bucket).filter(near));
            self.mouths.extend(buckets.faces_in(bucket).filter_map(|face| match face.kind {
                FaceKind::Mouth(mouth) => Some(mouth),
                _ => None,
            }));
        }
        for (quarter, forward) in (0..).zip([DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y]) {
            let start = wrapped(eye.wedge.start - f64::from(2 * quarter)) - 1.0;
            let slopes = [start - TURN, start].map(|start| (start.max(-1.0), (start + eye.wedge.span).min(1.0)));
            self.open.clear();
            self.open.extend(slopes.into_iter().filter(|(low, high)| low < high));
            self.scan_quarter(buckets, &eye, forward);
        }
        for found in [&mut self.corners, &mut self.mouths] {
            found.sort_unstable();
            found.dedup();
        }
    }

    fn scan_quarter(&mut self, buckets: &Buckets, eye: &Eye, forward: DVec2) {
        let along = usize::from(forward.x == 0.0);
        let across = 1 - along;
        let (ahead, left) = (forward[along], forward.perp()[across]);
        let local = |point: DVec2| DVec2::new(forward.dot(point - eye.pos), forward.perp_dot(point - eye.pos));
        let sides = [0.0, buckets.counts[across] as f64 * buckets.size]
            .map(|offset| (buckets.origin[across] + offset - eye.pos[across]) * left);
        let (rightmost, leftmost) = (sides[0].min(sides[1]), sides[0].max(sides[1]));
        let mut row = buckets.index(along, eye.pos[along]);
        while !self.open.is_empty() && row < buckets.counts[along] {
            let edge = (buckets.origin[along] + row as f64 * buckets.size - eye.pos[along]) * ahead;
            let far = if ahead > 0.0 { edge + buckets.size } else { edge };
            let near = (far - buckets.size).max(0.0);
            self.open.retain(|&(low, high)| {
                !((low >= 0.0 && low * near > leftmost) || (high <= 0.0 && high * near < rightmost))
            });
            let mut done = None;
            for index in 0..self.open.len() {
                let (low, high) = self.open[index];
                let place = |offset: f64| buckets.index(across, eye.pos[across] + offset * left);
                let mut at = place((low * near).min(low * far) - 1e-6);
                let last = place((high * near).max(high * far) + 1e-6);
                loop {
                    if done.is_none_or(|done| if left > 0.0 { at > done } else { at < done }) {
                        done = Some(at);
                        let bucket = row * buckets.stride(along) + at * buckets.stride(across);
                        self.look_in(buckets, bucket, eye, far, local);
                    }
                    if at == last || far < 0.0 {
                        break;
                    }
                    at = at.wrapping_add_signed(left as isize);
                }
            }
            while let Some(shadow) = self.shadows.pop() {
                cover(&mut self.open, shadow);
            }
            row = row.wrapping_add_signed(ahead as isize);
        }
    }

    #[inline]
    fn look_in(&mut self, buckets: &Buckets, bucket: usize, eye: &Eye, far: f64, local: impl Fn(DVec2) -> DVec2) {
        for corner in buckets.corners_in(bucket) {
            let DVec2 { x, y } = local(buckets.corners[corner as usize]);
            if x > 0.0 && self.open.iter().any(|&(low, high)| y >= (low - GRAZE) * x && y <= (high + GRAZE) * x) {
                self.corners.push(corner);
            }
        }
        for face in buckets.faces_in(bucket) {
            match face.kind {
                FaceKind::Wall(_) if face.depth(eye.pos) > 1e-5 => self.shadows.extend(shadow(face, eye, far, &local)),
                FaceKind::Mouth(mouth) => self.mouths.push(mouth),
                _ => {}
            }
        }
    }
}

/// The slopes that the part of a face up to `far` ahead covers.
#[inline]
fn shadow(face: &Face, eye: &Eye, far: f64, local: impl Fn(DVec2) -> DVec2) -> Option<(f64, f64)> {
    const LEAST: f64 = 1e-7;
    let (mut a, mut b) = (local(face.a), local(face.b));
    if a.x.min(b.x) < LEAST || a.x.max(b.x) > far || eye.behind.is_some() {
        let mut span = keep_positive((0.0, 1.0), a.x - LEAST, b.x - LEAST);
        span = keep_positive(span, far - a.x, far - b.x);
        if let Some(mouth) = eye.behind {
            span = keep_positive(span, mouth.depth(face.a) - 1e-5, mouth.depth(face.b) - 1e-5);
        }
        if span.0 >= span.1 {
            return None;
        }
        (a, b) = (a.lerp(b, span.0), a.lerp(b, span.1));
    }
    // The eye is to its left, so it runs anticlockwise.
    (a.x > 0.0 && b.x > 0.0).then(|| (a.y / a.x, b.y / b.x))
}

/// Takes a shadow out of the open slopes, which stay in order.
fn cover(open: &mut Vec<(f64, f64)>, (start, end): (f64, f64)) {
    let mut index = 0;
    while let Some(&(low, high)) = open.get(index).filter(|(low, _)| *low < end) {
        if high <= start {
            index += 1;
            continue;
        }
        match (start - low > GRAZE, high - end > GRAZE) {
            (true, true) if start < end => {
                open[index].1 = start;
                return open.insert(index + 1, (end, high));
            }
            (true, true) => return,
            (true, false) => {
                open[index].1 = start;
                index += 1;
            }
            (false, true) => {
                open[index].0 = end;
                return;
            }
            (false, false) => {
                open.remove(index);
            }
        }
    }
}
