//! When to take a checkpoint, and which to let go. Distances are in processor time, since that is what a jump costs.

use std::time::Duration;

/// Play runs for this many times the cost of a checkpoint before the next, so checkpoints take under 5% of its time.
const PLAY_PER_CHECKPOINT: u32 = 20;
/// A run in real time is mostly idle, and can spare one part in this many of the wall's time for closer checkpoints.
const WALL_PER_CHECKPOINT: u32 = 100;
/// Those keep a step back well within a tenth of a second.
const IDLE_SPACING: Duration = Duration::from_millis(30);
/// No one notices a jump shorter than this.
const MIN_SPACING: Duration = Duration::from_millis(10);
/// Choosing one to let go looks at them all.
const MAX_KEPT: usize = 512;
/// Checkpoints share memory, so the size of each drifts as others come and go. This many are measured again each time.
const MEASURED_AT_ONCE: usize = 4;

/// A copy of a run.
pub(super) trait Saved {
    fn tick(&self) -> u64;
    /// What it shares with others counts for each in equal parts.
    fn bytes(&self) -> usize;
}

struct Kept<T> {
    saved: T,
    /// The processor time that play took to reach it.
    reached: Duration,
    /// When it was last measured.
    bytes: usize,
}

pub(super) struct Checkpoints<T> {
    /// By tick.
    kept: Vec<Kept<T>>,
    budget: usize,
    /// What one takes to make.
    cost: Duration,
    next_to_measure: usize,
}

impl<T: Saved> Checkpoints<T> {
    /// With a budget of 0 bytes none is ever due.
    pub(super) fn new(budget: usize) -> Self {
        Self { kept: Vec::new(), budget, cost: Duration::ZERO, next_to_measure: 0 }
    }

    pub(super) fn budget(&self) -> usize {
        self.budget
    }

    pub(super) fn len(&self) -> usize {
        self.kept.len()
    }

    pub(super) fn bytes(&self) -> usize {
        self.kept.iter().map(|kept| kept.bytes).sum()
    }

    pub(super) fn at_or_before(&self, tick: u64) -> Option<&T> {
        self.kept[..self.count_up_to(tick)].last().map(|kept| &kept.saved)
    }

    fn count_up_to(&self, tick: u64) -> usize {
        self.kept.partition_point(|kept| kept.saved.tick() <= tick)
    }

    /// Whether to take one at `tick`, which play has taken `since` to reach from the one before.
    ///
    /// On the way to a `goal` one is also due at each half of what is left, since the next jump is likely to be short.
    pub(super) fn is_due(&self, tick: u64, since: Duration, goal: Option<u64>) -> bool {
        let Some(last) = self.at_or_before(tick).map(Saved::tick) else { return self.budget > 0 };
        let halfway = goal.is_some_and(|goal| goal.saturating_sub(tick) <= tick - last && tick < goal);
        let spacing = if halfway { self.cost * 2 } else { self.cost * PLAY_PER_CHECKPOINT };
        last < tick && since >= spacing.max(if halfway { MIN_SPACING / 10 } else { MIN_SPACING })
    }

    /// Whether one is due all the same, since so much time has `passed` on the wall since the last was taken.
    pub(super) fn is_affordable(&self, since: Duration, passed: Duration) -> bool {
        since >= IDLE_SPACING && passed >= self.cost * WALL_PER_CHECKPOINT
    }

    /// Keeps a checkpoint, and lets others go until they fit in the budget, less the bytes that are `reserved`.
    pub(super) fn add(&mut self, saved: T, since: Duration, reserved: usize) {
        let index = self.count_up_to(saved.tick());
        let mut reached = index.checked_sub(1).map_or(Duration::ZERO, |before| self.kept[before].reached) + since;
        if let Some(next) = self.kept.get(index) {
            reached = reached.min(next.reached);
        }
        self.kept.insert(index, Kept { saved, reached, bytes: 0 });
        self.measure_around(index);
        for _ in 0..MEASURED_AT_ONCE {
            self.next_to_measure = (self.next_to_measure + 1) % self.kept.len();
            self.measure(self.next_to_measure);
        }
        while self.kept.len() > 1 && (self.kept.len() > MAX_KEPT || self.bytes() + reserved > self.budget) {
            let index = self.least_missed(reached);
            self.kept.remove(index);
            self.measure_around(index);
        }
    }

    fn measure_around(&mut self, index: usize) {
        self.measure(index.saturating_sub(1));
        self.measure(index);
    }

    fn measure(&mut self, index: usize) {
        if let Some(kept) = self.kept.get_mut(index) {
            kept.bytes = kept.saved.bytes();
        }
    }

    /// Takes in what the last one cost. One that was slow by chance must not open a long gap.
    pub(super) fn note_cost(&mut self, cost: Duration) {
        self.cost = if self.cost.is_zero() { cost } else { (self.cost * 3 + cost) / 4 };
    }

    /// The one that leaves the shortest gap, for its distance from `now`. Gaps so grow as the root of that distance,
    /// which keeps a far jump bearable too. The first is never let go, and the last only when no other can be.
    fn least_missed(&self, now: Duration) -> usize {
        let loss = |index: usize| {
            let gap = self.kept[index + 1].reached.saturating_sub(self.kept[index - 1].reached).as_secs_f64();
            let distance = self.kept[index].reached.abs_diff(now).as_secs_f64();
            gap / (distance + MIN_SPACING.as_secs_f64()).sqrt()
        };
        let last = self.kept.len() - 1;
        (1..last).min_by(|&a, &b| loss(a).total_cmp(&loss(b))).unwrap_or(last)
    }

    pub(super) fn drop_after(&mut self, tick: u64) {
        self.kept.truncate(self.count_up_to(tick));
        self.measure(self.kept.len().saturating_sub(1));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TICK: Duration = Duration::from_millis(1);

    impl Saved for u64 {
        fn tick(&self) -> u64 {
            *self
        }

        fn bytes(&self) -> usize {
            100
        }
    }

    /// Plays ticks of a millisecond, with checkpoints of 100 bytes that take two. Also gives how many were taken.
    fn played(ticks: u64, budget: usize) -> (Checkpoints<u64>, u64) {
        let mut checkpoints = Checkpoints::new(budget);
        checkpoints.note_cost(TICK * 2);
        let mut taken = 0;
        let mut since = Duration::ZERO;
        for tick in 0..=ticks {
            if checkpoints.is_due(tick, since, None) {
                checkpoints.add(tick, std::mem::take(&mut since), 0);
                taken += 1;
            }
            assert!(checkpoints.bytes() <= budget.max(100));
            since += TICK;
        }
        (checkpoints, taken)
    }

    #[test]
    fn checkpoints_take_under_a_twentieth_of_the_time() {
        let (_, taken) = played(10_000, usize::MAX);
        let share = (taken * 2) as f64 / (10_000 + taken * 2) as f64;
        assert!((0.04..0.05).contains(&share), "{taken}");
    }

    #[test]
    fn an_idle_run_can_afford_them_sooner_and_a_busy_one_cannot() {
        let (checkpoints, _) = played(0, usize::MAX);
        let affordable = |since, passed| checkpoints.is_affordable(TICK * since, TICK * passed);
        assert_eq!([affordable(30, 1000), affordable(39, 39), affordable(5, 1000)], [true, false, false]);
    }

    #[test]
    fn within_a_budget_they_are_dense_near_the_present_and_never_far_apart() {
        let (checkpoints, _) = played(20_000, 10_000);
        let ticks: Vec<u64> = checkpoints.kept.iter().map(|kept| kept.saved).collect();
        let gaps: Vec<u64> = ticks.windows(2).map(|pair| pair[1] - pair[0]).collect();
        assert_eq!((ticks.len(), ticks[0], gaps[gaps.len() - 1]), (100, 0, 40));
        assert!(gaps.iter().all(|&gap| gap <= 3 * 20_000 / 100), "{gaps:?}");
    }

    #[test]
    fn a_budget_too_small_for_any_keeps_the_first_and_none_keeps_nothing() {
        assert_eq!(played(500, 1).0.at_or_before(500), Some(&0));
        assert_eq!(played(500, 0).1, 0);
    }

    #[test]
    fn on_the_way_to_a_goal_one_is_due_at_half_of_what_is_left() {
        let (checkpoints, _) = played(10, usize::MAX);
        let first = (1..40).find(|&tick| checkpoints.is_due(tick, TICK * tick as u32, Some(40)));
        assert_eq!(first, Some(20));
    }
}
