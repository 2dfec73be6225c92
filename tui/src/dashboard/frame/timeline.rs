//! The whole run, in the columns of one row.

use std::ops::Range;

use ruleyard_lua::Mark;

#[derive(Clone, Debug, Default)]
pub struct Timeline {
    /// The last tick that has been played, and its time.
    pub latest: u64,
    pub latest_time: f64,
    /// The last tick that a click can go to. Only a recording's lies past the latest.
    pub reach: u64,
    /// The tick at its right end.
    pub end: u64,
    /// For each column, what most matters in it, and at which tick.
    pub marks: Vec<Option<(Mark, u64)>>,
}

impl Timeline {
    /// The ticks that lie in a column. In a short run, some columns have none.
    pub fn ticks_of(&self, column: usize) -> Range<u64> {
        let first =
            |column: usize| (column as u128 * (u128::from(self.end) + 1)).div_ceil(self.marks.len().max(1) as u128);
        first(column) as u64..first(column + 1) as u64
    }

    pub fn column_of(&self, tick: u64) -> usize {
        (u128::from(tick.min(self.end)) * self.marks.len() as u128 / (u128::from(self.end) + 1)) as usize
    }

    /// Where pointing at a column leads. The last one leads to the very end.
    pub fn tick_at(&self, column: usize) -> u64 {
        if column + 1 >= self.marks.len() { self.reach } else { self.ticks_of(column).start.min(self.reach) }
    }
}
