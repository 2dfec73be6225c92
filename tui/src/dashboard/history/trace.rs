//! The recent values of a sensor.

use ruleyard_runtime::EPSILON;

use super::shared_deque::SharedDeque;

/// A slot is a column of a sparkline.
const SLOT_SECONDS: f64 = 0.5;
const MAX_SLOTS: usize = 240;

/// Samples in equal slots of time. Each slot keeps its greatest, so that a pulse of one tick still shows.
#[derive(Clone, Debug)]
pub struct Trace {
    closed: SharedDeque<Option<f32>>,
    /// The number of the slot that is being filled, and its value.
    open: Option<(u64, Option<f32>)>,
}

impl Default for Trace {
    fn default() -> Self {
        Self { closed: SharedDeque::new(MAX_SLOTS - 1), open: None }
    }
}

impl Trace {
    pub fn sample(&mut self, time: f64, value: Option<f32>) {
        let slot = (time / SLOT_SECONDS + EPSILON) as u64;
        match self.open {
            Some((open, last)) if slot <= open && value.map(f32::abs) <= last.map(f32::abs) => return,
            // A slow rate skips slots, through which the last value stood.
            Some((open, last)) => (open..slot).take(MAX_SLOTS).for_each(|_| self.closed.push(last, 0)),
            None => {}
        }
        self.open = Some((slot, value));
    }

    /// Oldest first.
    pub fn latest(&self, limit: usize) -> Vec<Option<f32>> {
        let all = self.closed.iter().copied().chain(self.open.map(|(_, value)| value));
        all.skip((self.closed.len() + 1).saturating_sub(limit)).collect()
    }

    pub fn bytes(&self) -> usize {
        self.closed.bytes()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pulse_of_one_tick_shows_in_its_slot() {
        let mut trace = Trace::default();
        for tick in 0..45 {
            trace.sample(f64::from(tick) / 30.0, (tick == 20).then_some(0.5));
        }
        assert_eq!(trace.latest(9), [None, Some(0.5), None]);
    }

    #[test]
    fn a_long_run_keeps_only_its_end() {
        let mut trace = Trace::default();
        for second in 0..10_000_u16 {
            trace.sample(second.into(), Some(second.into()));
        }
        assert_eq!(trace.latest(usize::MAX).len(), 240);
        assert_eq!(trace.latest(3), [Some(9998.0), Some(9998.0), Some(9999.0)]);
    }
}
