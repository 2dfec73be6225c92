//! Waking things at a time, so that those that wait cost nothing.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

use super::{later, reached};
use crate::thing::Things;
use crate::{EPSILON, Id};

#[derive(Clone, Copy, Debug)]
struct WakeEntry(f64, Id);

impl PartialEq for WakeEntry {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for WakeEntry {}

impl PartialOrd for WakeEntry {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for WakeEntry {
    fn cmp(&self, other: &Self) -> Ordering {
        other.0.total_cmp(&self.0)
    }
}

/// A thing may be woken early, and must then schedule itself again. So a later deadline needs no change to the heap.
#[derive(Clone, Debug, Default)]
pub(crate) struct WakeQueue {
    heap: BinaryHeap<WakeEntry>,
    len_after_prune: usize,
}

impl WakeQueue {
    pub fn schedule(&mut self, things: &mut Things, id: Id, at: f64) {
        if at >= things[id].wake_time {
            return;
        }
        things[id].wake_time = at;
        self.heap.push(WakeEntry(at, id));
        if self.heap.len() > 2 * self.len_after_prune + 1024 {
            self.heap.retain(|&WakeEntry(at, id)| things.alive(id) && things[id].wake_time == at);
            self.len_after_prune = self.heap.len();
        }
    }

    /// The living things whose time has come, oldest first.
    pub fn take(&mut self, things: &mut Things, now: f64) -> Vec<Id> {
        let mut woken = Vec::new();
        while let Some(&WakeEntry(at, id)) = self.heap.peek().filter(|next| reached(now, next.0)) {
            self.heap.pop();
            if things.alive(id) && things[id].wake_time == at {
                things[id].wake_time = f64::INFINITY;
                woken.push(id);
            }
        }
        things.sort(&mut woken);
        woken
    }
}

/// A repeat. Each one is measured from the start, not from the last, so that rounding never adds up.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Repeat {
    pub start: f64,
    pub count: u64,
}

impl Repeat {
    pub fn from(start: f64) -> Self {
        Self { start, count: 0 }
    }

    pub fn next(self, period: f64) -> f64 {
        later(self.start, (self.count + 1) as f64 * period)
    }

    /// Counts one repeat, if one is due.
    pub fn take_due(&mut self, period: f64, now: f64) -> bool {
        let due = reached(now, self.next(period));
        self.count += u64::from(due);
        due
    }

    /// Measures a new period from the last repeat. One that would be overdue comes next tick, with no catching up.
    pub fn retime(&mut self, old: f64, new: f64, now: f64) {
        if old != new {
            let last = if self.count == 0 { self.start } else { self.start + self.count as f64 * old };
            *self = Self::from(last.max(now - new + 4.0 * EPSILON));
        }
    }
}
