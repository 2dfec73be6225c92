//! Shortlists: while all things move slowly, each sensor looks only at the tags that were within a margin of its range
//! when the index was built. No other tag can come into range until that margin has been travelled.

use super::snapshot::{ActiveSensor, Snapshot};

/// The margin, as a share of the usual range. A wider one lasts longer, and makes each query slower.
const MARGIN: f64 = 0.4;
/// Lists that last fewer ticks than this cost more to build than they save.
const MIN_TICKS: f64 = 4.0;
/// A sensor with more tags near it keeps no list, which bounds the memory.
const MAX_LIST_LEN: usize = 256;

/// Whether a channel's shortlists hold, and whether new ones would save time.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct MarginBudget {
    /// How much nearer a tag and a sensor may yet come.
    left: f64,
    /// Whether the last sensing, too, found the same tags and sensors as the one before.
    steady: bool,
}

pub(super) enum Plan {
    /// The index and the lists still hold.
    Keep,
    /// Build the index with cells of this size, and lists with this margin.
    List { cell: f64, margin: f64 },
    /// Build the index alone.
    Search,
}

impl MarginBudget {
    /// `closed` is the most by which any tag and sensor have neared each other since the last sensing. `usual_range`
    /// gives `None` if lists would be of no use to the sensors.
    pub fn plan(&mut self, closed: f64, usual_range: impl FnOnce() -> Option<f64>) -> Plan {
        self.left -= closed;
        if self.left > 0.0 {
            return Plan::Keep;
        }
        let range = std::mem::replace(&mut self.steady, true).then(usual_range).flatten();
        let Some(range) = range.filter(|range| closed * MIN_TICKS < range * MARGIN) else { return Plan::Search };
        // The hundredth that is held back covers rounding.
        self.left = 0.99 * range * MARGIN;
        Plan::List { cell: range * (1.0 + MARGIN), margin: range * MARGIN }
    }
}

/// Whether most of these sensors are untracked, and see few enough tags to list.
pub(super) fn are_worthwhile(sensors: &[Option<ActiveSensor>]) -> bool {
    let listable =
        sensors.iter().flatten().filter(|sensor| !sensor.tracked && sensor.count as usize <= MAX_LIST_LEN / 4);
    listable.count() * 4 > sensors.len() * 3
}

/// The lists of some sensors, end to end.
#[derive(Clone, Debug, Default)]
pub(super) struct Shortlists(Vec<u32>);

impl Shortlists {
    /// Makes a list for each of `sensors`, from an index that has just been built.
    pub fn make(&mut self, sensors: &mut [Option<ActiveSensor>], snapshot: &Snapshot, margin: f64) {
        let tags = &mut self.0;
        tags.clear();
        for sensor in sensors.iter_mut().flatten() {
            sensor.shortlist = None;
            if sensor.tracked {
                continue;
            }
            let start = tags.len();
            let reach = widened(sensor.reach(), margin);
            let (min, max) = (sensor.pos.truncate() - reach, sensor.pos.truncate() + reach);
            let end = snapshot.grid.fold(min, max, start, |mut end, run| {
                // Each is written, and kept only if it is near, since a branch here could not be predicted.
                tags.resize(end + run.entries.len(), 0);
                for entry in run.entries {
                    tags[end] = entry.item;
                    end += usize::from(run.owns(entry) & (entry.pos.distance_squared(sensor.pos) <= reach * reach));
                }
                end
            });
            sensor.shortlist = (end - start <= MAX_LIST_LEN).then_some((start as u32, end as u32));
            tags.truncate(if sensor.shortlist.is_some() { end } else { start });
        }
    }

    pub fn of(&self, sensor: &ActiveSensor) -> Option<&[u32]> {
        sensor.shortlist.map(|(start, end)| &self.0[start as usize..end as usize])
    }
}

/// A reach plus a margin that is not lost to rounding, however long the reach is.
pub(super) fn widened(reach: f64, margin: f64) -> f64 {
    (reach + margin) * (1.0 + 1e-9)
}
