//! A room's faces and corners, sorted into square buckets.

use std::ops::Range;

use glam::DVec2;

use crate::space::face::Face;

/// Fewer make a view slower to scan, and more make it report corners that are hidden.
const FACES_PER_BUCKET: f64 = 1.5;
const MAX_SIDE: f64 = 4096.0;

pub struct Buckets {
    pub faces: Vec<Face>,
    /// In the order of their buckets.
    pub corners: Vec<DVec2>,
    pub origin: DVec2,
    pub size: f64,
    per_metre: f64,
    /// How many there are along each axis.
    pub counts: [usize; 2],
    /// Where each bucket starts in `listed` and in `corners`, and then where the last ends.
    starts: Vec<[u32; 2]>,
    listed: Vec<u32>,
}

impl Buckets {
    pub fn new(faces: Vec<Face>, corners: &[DVec2]) -> Self {
        let ends = faces.iter().flat_map(|face| [face.a, face.b]);
        let first = faces.first().map_or(DVec2::ZERO, |face| face.a);
        let (min, max) = ends.fold((first, first), |(min, max), end| (min.min(end), max.max(end)));
        let extent = max - min;
        let wanted = (faces.len() as f64 / FACES_PER_BUCKET).max(1.0);
        let size = (extent.element_product() / wanted).sqrt().max(extent.max_element() / wanted.min(MAX_SIDE)).max(0.5);
        // Off the round numbers, so that few walls lie on a boundary and are listed twice.
        let origin = min - size * 0.137;
        let counts = ((max - origin) / size).to_array().map(|count| count as usize + 1);
        let mut buckets = Self {
            faces,
            corners: vec![DVec2::ZERO; corners.len()],
            origin,
            size,
            per_metre: size.recip(),
            counts,
            starts: Vec::new(),
            listed: Vec::new(),
        };
        buckets.fill(corners);
        buckets
    }

    fn fill(&mut self, corners: &[DVec2]) {
        let mut entries: Vec<(u32, u32)> = Vec::with_capacity(self.faces.len() * 2);
        for (index, face) in (0..).zip(&self.faces) {
            self.any_bucket(face.a, face.b, 1e-6, |bucket| {
                entries.push((bucket as u32, index));
                false
            });
        }
        let bucket_of = |corner: &DVec2| self.index(0, corner.x) + self.index(1, corner.y) * self.counts[0];
        let homes: Vec<usize> = corners.iter().map(bucket_of).collect();
        let mut starts = vec![[0, 0]; self.counts[0] * self.counts[1] + 1];
        for &(bucket, _) in &entries {
            starts[bucket as usize][0] += 1;
        }
        for &bucket in &homes {
            starts[bucket][1] += 1;
        }
        let mut end = [0, 0];
        for start in &mut starts {
            end = [end[0] + start[0], end[1] + start[1]];
            *start = end;
        }
        self.listed = vec![0; entries.len()];
        for (bucket, face) in entries {
            starts[bucket as usize][0] -= 1;
            self.listed[starts[bucket as usize][0] as usize] = face;
        }
        for (bucket, &corner) in homes.into_iter().zip(corners) {
            starts[bucket][1] -= 1;
            self.corners[starts[bucket][1] as usize] = corner;
        }
        self.starts = starts;
    }

    /// The column or the row that holds a coordinate, or else the nearest.
    #[inline]
    pub fn index(&self, axis: usize, coordinate: f64) -> usize {
        (((coordinate - self.origin[axis]) * self.per_metre) as u32 as usize).min(self.counts[axis] - 1)
    }

    /// How far apart in number two buckets are that are neighbours along an axis.
    pub fn stride(&self, axis: usize) -> usize {
        if axis == 0 { 1 } else { self.counts[0] }
    }

    #[inline]
    pub fn faces_in(&self, bucket: usize) -> impl Iterator<Item = &Face> {
        let listed = &self.listed[self.starts[bucket][0] as usize..self.starts[bucket + 1][0] as usize];
        listed.iter().map(|&face| &self.faces[face as usize])
    }

    #[inline]
    pub fn corners_in(&self, bucket: usize) -> Range<u32> {
        self.starts[bucket][1]..self.starts[bucket + 1][1]
    }

    /// The buckets within `reach` of `point` along each axis.
    pub fn around(&self, point: DVec2, reach: f64) -> impl Iterator<Item = usize> + use<> {
        let span = |axis| self.index(axis, point[axis] - reach)..self.index(axis, point[axis] + reach) + 1;
        let (columns, width) = (span(0), self.counts[0]);
        span(1).flat_map(move |row| columns.clone().map(move |column| row * width + column))
    }

    /// At least the faces within `reach` of `point`, some more than once.
    pub fn faces_near(&self, point: DVec2, reach: f64) -> impl Iterator<Item = &Face> {
        self.around(point, reach).flat_map(|bucket| self.faces_in(bucket))
    }

    /// Tests the buckets within `margin` of a line, from its start on, until one passes.
    #[inline]
    pub fn any_bucket(&self, from: DVec2, to: DVec2, margin: f64, mut test: impl FnMut(usize) -> bool) -> bool {
        let way = to - from;
        let along = usize::from(way.y.abs() > way.x.abs());
        let across = 1 - along;
        let slope = if way[along] == 0.0 { 0.0 } else { way[across] / way[along] };
        let (low, high) = (from[along].min(to[along]), from[along].max(to[along]));
        let (first, last) = (self.index(along, low - margin), self.index(along, high + margin));
        let (forward, sideways) = (self.stride(along), self.stride(across));
        for step in 0..=last - first {
            let strip = if way[along] >= 0.0 { first + step } else { last - step };
            let edge = self.origin[along] + strip as f64 * self.size;
            let side = |at: f64| from[across] + (at.max(low).min(high) - from[along]) * slope;
            let (a, b) = (side(edge - margin), side(edge + self.size + margin));
            for place in self.index(across, a.min(b) - margin)..=self.index(across, a.max(b) + margin) {
                if test(strip * forward + place * sideways) {
                    return true;
                }
            }
        }
        false
    }

    /// Whether a disc can go straight from `from` to `to`.
    pub fn is_clear(&self, from: DVec2, to: DVec2, radius: f64) -> bool {
        !self.any_bucket(from, to, radius, |bucket| self.faces_in(bucket).any(|face| face.blocks(from, to, radius)))
    }
}
