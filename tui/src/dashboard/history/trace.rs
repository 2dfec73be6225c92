//! The recent values of one signal.

use std::collections::VecDeque;

use ruleyard_runtime::EPSILON;

/// Samples in equal slots of time. Each slot keeps its greatest, so that a pulse of one tick still shows.
#[derive(Debug)]
pub struct Trace {
    slot_seconds: f64,
    capacity: usize,
    last_slot: u64,
    slots: VecDeque<Option<f32>>,
}

impl Trace {
    /// A slot to a column of a sparkline.
    pub fn of_sensor() -> Self {
        Self { slot_seconds: 0.5, capacity: 240, last_slot: 0, slots: VecDeque::new() }
    }

    /// The minute that a chart shows, and another to rewind into.
    pub fn of_param() -> Self {
        Self { slot_seconds: 0.1, capacity: 1200, last_slot: 0, slots: VecDeque::new() }
    }

    fn slot_at(&self, time: f64) -> u64 {
        (time / self.slot_seconds + EPSILON) as u64
    }

    pub fn sample(&mut self, time: f64, value: Option<f32>) {
        let slot = self.slot_at(time);
        match self.slots.back_mut() {
            Some(last) if slot <= self.last_slot => {
                if value.map(f32::abs) > last.map(f32::abs) {
                    *last = value;
                }
                return;
            }
            // A slow rate skips slots, through which the last value stood.
            Some(&mut last) => {
                let skipped = (slot - self.last_slot - 1).min(self.capacity as u64);
                self.slots.extend((0..skipped).map(|_| last));
            }
            None => {}
        }
        self.slots.push_back(value);
        self.slots.drain(..self.slots.len().saturating_sub(self.capacity));
        self.last_slot = slot;
    }

    /// Forgets the slot that holds `time`, and all after it.
    pub fn rewind(&mut self, time: f64) {
        let undone = (self.last_slot + 1).saturating_sub(self.slot_at(time));
        self.slots.truncate(self.slots.len().saturating_sub(undone as usize));
        self.last_slot = self.last_slot.saturating_sub(undone);
    }

    pub fn latest(&self, limit: usize) -> Vec<Option<f32>> {
        self.slots.iter().skip(self.slots.len().saturating_sub(limit)).copied().collect()
    }

    /// Times and values, oldest first.
    pub fn points(&self) -> impl Iterator<Item = (f64, f64)> {
        let first = (self.last_slot + 1).saturating_sub(self.slots.len() as u64);
        (first..).zip(&self.slots).filter_map(|(slot, value)| Some((slot as f64 * self.slot_seconds, (*value)?.into())))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pulse_of_one_tick_shows_in_its_slot() {
        let mut trace = Trace::of_sensor();
        for tick in 0..45 {
            trace.sample(f64::from(tick) / 30.0, (tick == 20).then_some(0.5));
        }
        assert_eq!(trace.latest(9), [None, Some(0.5), None]);
    }

    #[test]
    fn a_long_run_keeps_only_its_end_and_a_rewind_takes_that_back() {
        let mut trace = Trace::of_sensor();
        for second in 0..10_000_u16 {
            trace.sample(second.into(), Some(second.into()));
        }
        assert_eq!(trace.points().count(), 240);
        assert_eq!(trace.points().last(), Some((9999.0, 9999.0)));
        trace.rewind(9990.0);
        assert_eq!(trace.points().last(), Some((9989.5, 9989.0)));
    }
}
