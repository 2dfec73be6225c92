//! A worker's checkpoints, within its share of the memory. Those that were used longest ago go first.

use std::collections::BTreeMap;

use ruleyard_lua::Checkpoint;

use super::play::Moment;

struct Entry {
    checkpoint: Checkpoint,
    used: u64,
}

pub(super) struct Checkpoints {
    /// By leg and tick.
    entries: BTreeMap<(u64, u64), Entry>,
    /// Never less than what they hold: what a new one shares is counted again until the next recount.
    bytes: usize,
    limit: usize,
    uses: u64,
}

impl Checkpoints {
    pub fn new(limit: usize) -> Self {
        Self { entries: BTreeMap::new(), bytes: 0, limit, uses: 0 }
    }

    /// The latest on a moment's own leg that is not past it.
    pub fn nearest(&mut self, moment: &Moment) -> Option<&Checkpoint> {
        let (_, entry) = self.entries.range_mut((moment.leg.id, 0)..=(moment.leg.id, moment.tick)).next_back()?;
        self.uses += 1;
        entry.used = self.uses;
        Some(&entry.checkpoint)
    }

    /// The newest is kept whatever it holds.
    pub fn insert(&mut self, leg: u64, checkpoint: Checkpoint) {
        if self.bytes > self.limit {
            self.thin();
        }
        self.uses += 1;
        self.bytes += checkpoint.bytes();
        self.entries.insert((leg, checkpoint.tick()), Entry { checkpoint, used: self.uses });
    }

    fn thin(&mut self) {
        loop {
            self.bytes = self.entries.values().map(|entry| entry.checkpoint.bytes()).sum();
            if self.bytes <= self.limit / 8 * 7 {
                return;
            }
            let mut uses: Vec<_> = self.entries.values().map(|entry| entry.used).collect();
            let oldest = uses.len() / 16;
            let (_, &mut last_dropped, _) = uses.select_nth_unstable(oldest);
            self.entries.retain(|_, entry| entry.used > last_dropped);
        }
    }
}
