//! Waking things at a time, so that those that wait cost nothing.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

use super::{later, reached};
use crate::thing::Things;
use crate::{EPSILON, Id};

#[derive(Clone, Copy, Debug)]
struct Booking(f64, Id);

impl PartialEq for Booking {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Booking {}

impl PartialOrd for Booking {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Booking {
    fn cmp(&self, other: &Self) -> Ordering {
        other.0.total_cmp(&self.0)
    }
}

/// A thing may be woken early, and must then book again. So putting off a deadline is free.
#[derive(Clone, Debug, Default)]
pub(crate) struct Agenda {
    bookings: BinaryHeap<Booking>,
    after_tidying: usize,
}

impl Agenda {
    pub fn book(&mut self, things: &mut Things, id: Id, at: f64) {
        if at >= things[id].booked {
            return;
        }
        things[id].booked = at;
        self.bookings.push(Booking(at, id));
        if self.bookings.len() > 2 * self.after_tidying + 1024 {
            self.bookings.retain(|&Booking(at, id)| things.alive(id) && things[id].booked == at);
            self.after_tidying = self.bookings.len();
        }
    }

    /// The living things whose time has come, oldest first.
    pub fn take(&mut self, things: &mut Things, now: f64) -> Vec<Id> {
        let mut woken = Vec::new();
        while let Some(&Booking(at, id)) = self.bookings.peek().filter(|next| reached(now, next.0)) {
            self.bookings.pop();
            if things.alive(id) && things[id].booked == at {
                things[id].booked = f64::INFINITY;
                woken.push(id);
            }
        }
        things.sort(&mut woken);
        woken
    }
}

/// A repeat. Each one is measured from the start, not from the last, so that rounding never adds up.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Beat {
    pub start: f64,
    pub count: u64,
}

impl Beat {
    pub fn from(start: f64) -> Self {
        Self { start, count: 0 }
    }

    pub fn next(self, period: f64) -> f64 {
        later(self.start, (self.count + 1) as f64 * period)
    }

    /// Counts one repeat, if one is due.
    pub fn strike(&mut self, period: f64, now: f64) -> bool {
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
