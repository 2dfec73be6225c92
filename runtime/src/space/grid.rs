//! The spatial index: points sorted into hashed cells, in time and space that do not depend on how far apart they lie.

use glam::{DVec2, DVec3};

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Entry {
    /// NaN once struck out, so that it is within no distance.
    pub pos: DVec3,
    pub item: u32,
    row: i32,
}

/// A row of cells lies in consecutive buckets, so a query reads one run of entries for each row.
#[derive(Clone, Debug, Default)]
pub(crate) struct Grid {
    entries: Vec<Entry>,
    /// Where each bucket starts, and then where the last ends. Empty for a grid too small to be worth it.
    starts: Vec<u32>,
    /// Where each point given to `build` went.
    places: Vec<u32>,
    cells_per_metre: f64,
    /// Buckets from one row to the next. A golden share of them keeps rows apart, whatever the world's shape.
    stride: i64,
}

const FEW: usize = 16;
const ABSENT: u32 = u32::MAX;

impl Grid {
    /// Adding this makes a cast round down, which is much quicker than `floor`.
    const BIAS: f64 = (1_u64 << 36) as f64;

    fn cell(&self, coordinate: f64) -> i64 {
        (coordinate * self.cells_per_metre + Self::BIAS) as i64
    }

    fn bucket(&self, column: i64, row: i64) -> usize {
        row.wrapping_mul(self.stride).wrapping_add(column) as usize & (self.starts.len() - 2)
    }

    /// Indexes `points`, but for those that are NaN. The `item` of each is its place in the slice.
    pub fn build(&mut self, points: &[DVec3], cell: f64) {
        self.starts.clear();
        self.places.clear();
        if points.len() <= FEW {
            self.entries.clear();
            self.entries.extend((0..).zip(points).map(|(item, &pos)| Entry { pos, item, row: 0 }));
            self.places.extend(0..points.len() as u32);
            return;
        }
        let buckets = (points.len() / 2).next_power_of_two();
        (self.cells_per_metre, self.stride) = (cell.recip(), (buckets as f64 * 0.618_033_988_75) as i64 | 1);
        self.starts.resize(buckets + 1, 0);
        let mut places = std::mem::take(&mut self.places);
        places.extend(points.iter().map(|pos| {
            if pos.x.is_nan() {
                return ABSENT;
            }
            let bucket = self.bucket(self.cell(pos.x), self.cell(pos.y));
            self.starts[bucket] += 1;
            bucket as u32
        }));
        let mut end = 0;
        for start in &mut self.starts {
            end += *start;
            *start = end;
        }
        self.entries.resize(end as usize, Entry::default());
        for ((item, place), &pos) in (0..).zip(&mut places).zip(points).filter(|((_, place), _)| **place != ABSENT) {
            let start = &mut self.starts[*place as usize];
            *start -= 1;
            *place = *start;
            self.entries[*place as usize] = Entry { pos, item, row: self.cell(pos.y) as i32 };
        }
        self.places = places;
    }

    pub fn strike_out(&mut self, item: u32) {
        if let Some(entry) = self.places.get(item as usize).and_then(|&place| self.entries.get_mut(place as usize)) {
            entry.pos = DVec3::NAN;
        }
    }

    /// Visits at least the entries in a box. Of the visits to one entry, just one says `true`: the flag lets a
    /// caller count without a branch. Returns how many rows and entries it read.
    #[inline]
    pub fn visit(&self, min: DVec2, max: DVec2, mut visit: impl FnMut(&Entry, bool)) -> (usize, usize) {
        let (left, right, bottom, top) = (self.cell(min.x), self.cell(max.x), self.cell(min.y), self.cell(max.y));
        let (columns, rows) = (right.abs_diff(left).saturating_add(1), top.abs_diff(bottom).saturating_add(1));
        let buckets = self.starts.len().saturating_sub(1);
        if columns.saturating_mul(rows) >= buckets as u64 {
            self.entries.iter().for_each(|entry| visit(entry, true));
            return (1, self.entries.len());
        }
        let mut read = 0;
        for row in bottom..=top {
            let first = self.bucket(left, row);
            let last = first + columns as usize;
            let run = &self.entries[self.starts[first] as usize..self.starts[last.min(buckets)] as usize];
            read += run.len();
            for entry in run {
                visit(entry, entry.row == row as i32);
            }
            if last > buckets {
                let run = &self.entries[..self.starts[last - buckets] as usize];
                for entry in run {
                    visit(entry, entry.row == row as i32);
                }
            }
        }
        (rows as usize, read)
    }

    /// Visits each entry within `reach` of `centre`, once.
    pub fn within(&self, centre: DVec3, reach: f64, mut visit: impl FnMut(&Entry)) -> (usize, usize) {
        self.visit(centre.truncate() - reach, centre.truncate() + reach, |entry, once| {
            if once && entry.pos.distance_squared(centre) <= reach * reach {
                visit(entry);
            }
        })
    }
}
