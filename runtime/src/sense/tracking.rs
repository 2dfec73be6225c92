//! Listing what tracked sensors detect, within limits: in a pile, each lists every tag.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;

use super::{MIN_PARALLEL_WORK, TAGS_PER_COMPARISON};
use crate::error::{MAX_DETECTIONS, MAX_ITEMS};
use crate::{Detection, Error, EventKind, Id, Kind, Result, Sensor, World};

impl World {
    /// What [`look`](Self::look) gives for each of `sensors`, or the limit that this Sense phase has passed.
    pub(super) fn look_with_all(&self, sensors: &[Id]) -> Result<Vec<Option<Vec<Detection>>>> {
        let tags = self.list(Kind::Tag).len();
        let listed = AtomicUsize::new(0);
        let entered = AtomicUsize::new(0);
        let look = |&sensor: &Id| {
            if !self.interrupt.allows(tags / TAGS_PER_COMPARISON) {
                return Err(Error::Interrupted);
            }
            let seen = self.look(sensor);
            let count = seen.as_ref().map_or(0, Vec::len);
            let more = count.saturating_sub(self.count(sensor) as usize);
            if more > 0 && self.wanted(sensor, EventKind::Enter) && entered.fetch_add(more, Relaxed) + more > MAX_ITEMS
            {
                return Err(Error::Limit("events pending"));
            }
            if listed.fetch_add(count, Relaxed) + count > MAX_DETECTIONS {
                return Err(Error::TooManyDetections);
            }
            Ok(seen)
        };
        let seen = if sensors.len() * 16 < MIN_PARALLEL_WORK {
            sensors.iter().map(look).collect()
        } else {
            sensors.par_iter().map(look).collect()
        };
        self.interrupt.finish().and(seen)
    }

    /// Has a sensor keep its own list of what it detected at the last sensing. Past the limit, the list is empty.
    pub(super) fn keep_detections(&mut self, sensor: Id) {
        if self.node::<Sensor>(sensor).state.seen.is_none() {
            self.senses.copied_detections += self.count(sensor) as usize;
            let fits = self.senses.copied_detections <= MAX_ITEMS;
            let seen = if fits { self.detections_by_age(sensor) } else { Vec::new() };
            self.node_mut::<Sensor>(sensor).state.seen = Some(seen);
        }
    }
}
