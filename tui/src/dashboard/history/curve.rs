//! A param's values over a whole run: finely for the last minutes, and more coarsely for each longer stretch.

use ruleyard_runtime::EPSILON;

use super::shared_deque::SharedDeque;

const FINEST_SECONDS: f64 = 0.1;
/// How many slots of one level make a slot of the next.
const FACTOR: u64 = 4;
const MAX_SLOTS: usize = 1200;

/// What a slot keeps, so that a spike of one tick shows at any zoom.
#[derive(Clone, Copy, Debug)]
struct Extent {
    low: f32,
    high: f32,
    last: f32,
}

impl Extent {
    fn of(value: f32) -> Self {
        Self { low: value, high: value, last: value }
    }
}

#[derive(Clone, Debug)]
struct Level {
    closed: SharedDeque<Extent>,
    /// The number of the slot that is being filled.
    slot: u64,
    open: Extent,
}

impl Level {
    fn first_slot(&self) -> u64 {
        self.slot - self.closed.len() as u64
    }
}

#[derive(Clone, Debug, Default)]
pub struct Curve {
    /// The finest first. Each takes in the slots that the one before it closes.
    levels: Vec<Level>,
}

fn slot_seconds(depth: usize) -> f64 {
    FINEST_SECONDS * (FACTOR as f64).powi(depth as i32)
}

impl Curve {
    pub fn sample(&mut self, time: f64, value: f32) {
        self.enter(0, (time / FINEST_SECONDS + EPSILON) as u64, Extent::of(value));
    }

    fn enter(&mut self, depth: usize, slot: u64, extent: Extent) {
        let Some(level) = self.levels.get_mut(depth) else {
            return self.levels.push(Level { closed: SharedDeque::new(MAX_SLOTS), slot, open: extent });
        };
        if slot <= level.slot {
            let Extent { low, high, .. } = level.open;
            level.open = Extent { low: low.min(extent.low), high: high.max(extent.high), last: extent.last };
            return;
        }
        let closed_slot = std::mem::replace(&mut level.slot, slot);
        let closed = std::mem::replace(&mut level.open, extent);
        level.closed.push(closed, 0);
        // A slow rate skips slots, through which the last value stood.
        (closed_slot + 1..slot).take(MAX_SLOTS).for_each(|_| level.closed.push(Extent::of(closed.last), 0));
        self.enter(depth + 1, closed_slot / FACTOR, closed);
    }

    /// Times and values from `from` on, oldest first.
    pub fn points(&self, from: f64) -> Vec<(f64, f64)> {
        let reaches_back = |(depth, level): (usize, &Level)| {
            level.closed.dropped() == 0 || level.first_slot() as f64 * slot_seconds(depth) <= from
        };
        let coarsest = self.levels.iter().enumerate().position(reaches_back).unwrap_or(0);
        let mut points = Vec::new();
        for (depth, level) in self.levels.iter().enumerate().take(coarsest + 1).rev() {
            // The finer levels add only what they have yet to pass on.
            let closed = (level.first_slot()..).zip(level.closed.iter()).filter(|_| depth == coarsest);
            for (slot, &Extent { low, high, last }) in closed.chain([(level.slot, &level.open)]) {
                let time = slot as f64 * slot_seconds(depth);
                let (first, second) = if high - last < last - low { (low, high) } else { (high, low) };
                let values = [first].into_iter().chain((low != high).then_some(second));
                points.extend(values.filter(|_| time >= from).map(|value| (time, f64::from(value))));
            }
        }
        points
    }

    pub fn bytes(&self) -> usize {
        self.levels.iter().map(|level| size_of::<Level>() + level.closed.bytes()).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_spike_of_one_tick_shows_at_every_zoom_in_a_bounded_number_of_points() {
        for (spike, window) in [(5.0, 20_000.0), (19_000.0, 2000.0), (19_990.0, 30.0), (19_999.9, 20_000.0)] {
            let mut curve = Curve::default();
            for tick in 0..=400_000 {
                let time = f64::from(tick) / 20.0;
                curve.sample(time, if (time - spike).abs() < 1e-6 { -9.0 } else { 1.0 });
            }
            let points = curve.points(20_000.0 - window);
            let near = |time: f64, wanted: f64| (time - wanted).abs() <= window / 300.0;
            assert!(points.iter().any(|&(time, value)| value == -9.0 && near(time, spike)), "{spike}");
            assert!(
                near(points[0].0, 20_000.0 - window) && points.len() < 1250 && points.is_sorted_by_key(|point| point.0)
            );
        }
    }
}
