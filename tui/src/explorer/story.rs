//! What sets a dead end apart, in words: what was done on the way there, and what can no longer be done.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use rustc_hash::FxHashSet;

use super::feature::{Feature, Restless, Value, differences, is_restless, value_of};
use super::play::Moment;
use super::worker::Worker;

/// Something that a play did to a thing that was there at the start.
#[derive(Clone)]
pub(crate) struct Change {
    /// `porch opened`.
    pub words: String,
    /// What to ask `why` of, if it can be asked.
    pub topic: Option<String>,
}

#[derive(Default)]
pub(crate) struct Story {
    /// What differs from the start, in the order in which it came to.
    pub done: Vec<Change>,
    /// What a winning play did, and none from the dead end, in its order.
    pub missing: Vec<Change>,
}

/// Calls `each` with every change of a play, in order, and whether it is back as at the start.
fn follow(worker: &mut Worker, end: &Moment, mut each: impl FnMut(Feature, Change, bool)) {
    worker.go_to(&Moment::after(Vec::new(), 0));
    let (mut before, mut now) = (Vec::new(), Vec::new());
    let _ = worker.play(&end.moves(), end.tick, |worker| {
        worker.observer.observe(&worker.host, &[], &mut now);
        let mut changed = FxHashSet::default();
        differences(&before, &now, |feature, _| changed.extend([feature]));
        for (feature, change) in worker.observer.describe(&worker.host.world(), &changed) {
            each(feature, change, value_of(&now, feature) == Value::AsAtStart);
        }
        std::mem::swap(&mut before, &mut now);
        ControlFlow::Continue(())
    });
}

impl Story {
    /// `seen` is every feature that a play from the dead end had.
    pub(super) fn of(
        worker: &mut Worker,
        stuck: &Moment,
        win: &Moment,
        seen: &FxHashSet<Feature>,
        restless: &Restless,
    ) -> Self {
        let mut lasting = BTreeMap::new();
        let mut order = 0..;
        follow(worker, stuck, |feature, change, is_undone| {
            lasting.insert(feature, (order.next(), Some(change).filter(|_| !is_undone)));
        });
        lasting.retain(|feature, _| !is_restless(*feature, restless));
        let mut done: Vec<_> = lasting.into_values().collect();
        done.sort_by_key(|(order, _)| *order);

        let mut known = seen.clone();
        let mut missing = Vec::new();
        follow(worker, win, |feature, change, _| {
            missing.extend((!is_restless(feature, restless) && known.insert(feature)).then_some(change));
        });
        Self { done: done.into_iter().filter_map(|(_, change)| change).collect(), missing }
    }
}
