//! The spatial index: points sorted into hashed cells, in time and space that do not depend on how far apart they lie.

use glam::{DVec2, DVec3};

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Entry {
    /// NaN once removed, so that it is within no distance.
    pub pos: DVec3,
    pub item: u32,
    row: u32,
}

/// A row of cells lies in consecutive buckets, so a query reads one run of entries for each row.
#[derive(Clone, Debug, Default)]
pub(crate) struct Grid {
    entries: Vec<Entry>,
    /// Where each bucket starts, and then where the last ends. Empty for a grid too small to be worth it.
    starts: Vec<u32>,
    /// Where each point given to `build` went.
    entry_of: Vec<u32>,
    cells: Cells,
}

const MAX_UNINDEXED: usize = 16;

/// Where points fall. It is small and `Copy`, so that loops keep it in registers.
#[derive(Clone, Copy, Debug, Default)]
struct Cells {
    per_metre: f64,
    /// Buckets from one row to the next. Their number times the golden ratio spreads the rows evenly, whatever the
    /// world's shape.
    stride: u64,
    /// One less than the number of buckets.
    mask: usize,
}

impl Cells {
    /// Floats of this size are whole numbers, and their bits count up, so one addition does the work of `floor`.
    /// Far out the cells grow, but stay in order.
    fn of(self, coordinate: f64) -> u64 {
        const WHOLE: f64 = (3_u64 << 51) as f64;
        let shifted = coordinate * self.per_metre + WHOLE;
        (if shifted > 0.0 { shifted } else { 0.0 }).to_bits()
    }

    fn bucket(self, column: u64, row: u64) -> usize {
        row.wrapping_mul(self.stride).wrapping_add(column) as usize & self.mask
    }
}

/// Entries that a query has to look at. Those of other rows only share its buckets, and belong to another run.
pub(crate) struct Run<'a> {
    pub entries: &'a [Entry],
    row: u32,
    row_mask: u32,
}

impl Run<'_> {
    /// Of the runs that hold an entry, this is true for just one.
    pub fn owns(&self, entry: &Entry) -> bool {
        (entry.row ^ self.row) & self.row_mask == 0
    }
}

impl Grid {
    /// Indexes `points`, but for those that are NaN. The `item` of each is its index in the slice.
    pub fn build(&mut self, points: &[DVec3], cell: impl FnOnce() -> f64) {
        self.starts.clear();
        self.entry_of.resize(points.len(), 0);
        self.entries.resize(points.len(), Entry::default());
        if points.len() <= MAX_UNINDEXED {
            for (item, &pos) in (0..).zip(points) {
                self.entries[item as usize] = Entry { pos, item, row: 0 };
                self.entry_of[item as usize] = item;
            }
            return;
        }
        let buckets = (points.len() / 2).next_power_of_two();
        let stride = (buckets as f64 * 0.618_033_988_75) as u64 | 1;
        let cells = Cells { per_metre: cell().recip(), stride, mask: buckets - 1 };
        self.cells = cells;
        // An extra bucket takes the NaN points, and its start is the end of the last real one.
        self.starts.resize(buckets + 1, 0);
        let starts = &mut self.starts[..];
        let entry_of = &mut self.entry_of[..];
        let entries = &mut self.entries[..];
        for (index, pos) in entry_of.iter_mut().zip(points) {
            let bucket = if pos.x.is_nan() { buckets } else { cells.bucket(cells.of(pos.x), cells.of(pos.y)) };
            starts[bucket] += 1;
            *index = bucket as u32;
        }
        let mut end = 0;
        for start in starts.iter_mut() {
            end += *start;
            *start = end;
        }
        // Scattering whole entries would miss the cache on each, so only their numbers are scattered.
        let mut order = vec![0; points.len()];
        for (item, index) in entry_of.iter_mut().enumerate() {
            let start = &mut starts[*index as usize];
            *start -= 1;
            *index = *start;
            order[*index as usize] = item as u32;
        }
        for (entry, item) in entries.iter_mut().zip(order) {
            let pos = points[item as usize];
            *entry = Entry { pos, item, row: cells.of(pos.y) as u32 };
        }
    }

    pub fn remove(&mut self, item: u32) {
        if let Some(&index) = self.entry_of.get(item as usize) {
            self.entries[index as usize].pos = DVec3::NAN;
        }
    }

    /// Folds over runs that hold at least the entries in a box.
    #[inline]
    pub fn fold<T>(&self, min: DVec2, max: DVec2, mut total: T, mut add: impl FnMut(T, Run) -> T) -> T {
        let cells = self.cells;
        let buckets = self.starts.len().saturating_sub(1);
        let (left, bottom) = (cells.of(min.x), cells.of(min.y));
        let (columns, rows) = (cells.of(max.x).saturating_sub(left) + 1, cells.of(max.y).saturating_sub(bottom) + 1);
        if columns.saturating_mul(rows) >= buckets as u64 {
            return add(total, Run { entries: &self.entries, row: 0, row_mask: 0 });
        }
        for row in bottom..bottom + rows {
            let run = |first: usize, last: usize| {
                let entries = &self.entries[self.starts[first] as usize..self.starts[last] as usize];
                Run { entries, row: row as u32, row_mask: u32::MAX }
            };
            let first = cells.bucket(left, row);
            let last = first + columns as usize;
            total = add(total, run(first, last.min(buckets)));
            if last > buckets {
                total = add(total, run(0, last - buckets));
            }
        }
        total
    }

    /// Visits at least the entries in a box, each once.
    pub fn visit(&self, min: DVec2, max: DVec2, mut visit: impl FnMut(&Entry)) {
        self.fold(min, max, (), |(), run| run.entries.iter().filter(|entry| run.owns(entry)).for_each(&mut visit));
    }

    /// Visits each entry within `reach` of `centre`, once.
    pub fn within(&self, centre: DVec3, reach: f64, mut visit: impl FnMut(&Entry)) {
        self.visit(centre.truncate() - reach, centre.truncate() + reach, |entry| {
            if entry.pos.distance_squared(centre) <= reach * reach {
                visit(entry);
            }
        });
    }
}
