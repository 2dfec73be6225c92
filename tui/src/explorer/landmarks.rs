//! Which features mark progress, as play shows.
//!
//! A key that was picked up, or a door that opened, changes seldom and stays so. A guard's position or an alarm changes
//! in most plays, or soon changes back. Only the first kind multiply the cells of the main views, so a scenario needs no
//! hint of what matters.

use rustc_hash::{FxHashMap, FxHashSet};

use super::feature::{Class, Feature, Restless, Value, differences, value_of};
use super::rollout::Rollout;

/// A script may make up names without end. Those past this count as no landmarks.
const MAX_FEATURES: usize = 50_000;

#[derive(Clone, Copy, Default)]
struct Habits {
    /// The number of the play in which it first changed.
    since: u32,
    /// In how many plays it has changed, and in how many of those it went back to a value that it had left.
    changes: u32,
    returns: u32,
}

#[derive(Clone, Default)]
pub(super) struct Landmarks {
    habits: FxHashMap<Feature, Habits>,
    /// The features that are known to be none.
    others: FxHashSet<Feature>,
    plays: u32,
    next_review: u32,
}

impl Landmarks {
    pub fn new(restless: &Restless) -> Self {
        Self { others: restless.clone(), next_review: 32, ..Self::default() }
    }

    pub fn has(&self, feature: Feature) -> bool {
        match feature.class() {
            Class::Plain => {
                !self.others.contains(&feature)
                    && (self.habits.len() < MAX_FEATURES || self.habits.contains_key(&feature))
            }
            Class::Restless => false,
            Class::Goal | Class::Hint => true,
        }
    }

    /// Takes in a play, and says whether the landmarks are now others.
    pub fn learn(&mut self, rollout: &Rollout, restless: &Restless) -> bool {
        self.plays += 1;
        let start = rollout.features(&rollout.looks[0]);
        let mut changed = FxHashMap::<Feature, bool>::default();
        let mut values = FxHashSet::<(Feature, u64)>::default();
        for pair in rollout.looks.windows(2) {
            let [old, new] = [0, 1].map(|index| rollout.features(&pair[index]));
            differences(old, new, |feature, value: Value| {
                let has_returned = changed.entry(feature).or_default();
                let bucket = value.fine(feature);
                if !*has_returned && bucket != value_of(old, feature).fine(feature) {
                    *has_returned =
                        bucket == value_of(start, feature).fine(feature) || !values.insert((feature, bucket));
                }
            });
        }
        let mut changed: Vec<_> = changed.into_iter().collect();
        changed.sort_unstable();
        for (feature, has_returned) in changed {
            if self.habits.len() < MAX_FEATURES || self.habits.contains_key(&feature) {
                let habits = self.habits.entry(feature).or_insert(Habits { since: self.plays, ..Habits::default() });
                habits.changes += 1;
                habits.returns += u32::from(has_returned);
            }
        }
        self.plays >= self.next_review && self.review(restless)
    }

    fn review(&mut self, restless: &Restless) -> bool {
        self.next_review = self.plays + (self.plays / 8).max(32);
        let is_other = |habits: &Habits| {
            let plays = self.plays - habits.since;
            habits.changes >= 12
                && (plays >= 24 && habits.changes * 5 > plays * 2 || habits.returns * 3 > habits.changes)
        };
        let others = self.habits.iter().filter(|(_, habits)| is_other(habits)).map(|(&feature, _)| feature);
        let others: FxHashSet<_> = others.chain(restless.iter().copied()).collect();
        others != std::mem::replace(&mut self.others, others.clone())
    }
}
