//! Straight lines that belong to things, found by place or by thing. Each index is built when it is first asked.

use std::sync::OnceLock;

use glam::DVec2;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::collide::Sweep;
use super::sweep_index::SweepIndex;
use crate::{Id, Leg};

#[derive(Clone, Debug, Default)]
pub(crate) struct Segments {
    sweeps: Vec<Sweep>,
    index: OnceLock<SweepIndex>,
    by_object: OnceLock<FxHashMap<Id, SmallVec<[Leg; 1]>>>,
}

impl Segments {
    pub fn is_empty(&self) -> bool {
        self.sweeps.is_empty()
    }

    pub fn add(&mut self, id: Id, legs: impl IntoIterator<Item = Leg>) {
        self.sweeps.extend(legs.into_iter().filter(|leg| leg.from != leg.to).map(|leg| Sweep { id, leg }));
    }

    pub fn clear(&mut self) {
        self.sweeps.clear();
        self.index.take();
        self.by_object.take();
    }

    pub fn legs(&self) -> impl Iterator<Item = Leg> {
        self.sweeps.iter().map(|sweep| sweep.leg)
    }

    /// None for an object that has stood still.
    pub fn of(&self, object: Id) -> &[Leg] {
        let by_object = self.by_object.get_or_init(|| {
            let mut by_object = FxHashMap::<Id, SmallVec<[Leg; 1]>>::default();
            self.sweeps.iter().for_each(|sweep| by_object.entry(sweep.id).or_default().push(sweep.leg));
            by_object
        });
        by_object.get(&object).map_or(&[], |legs| legs)
    }

    /// Visits, in no set order, at least each leg in `room` that reaches into a box.
    pub fn visit(&self, room: Id, min: DVec2, max: DVec2, mut visit: impl FnMut(Id, &Leg)) {
        let index = self.index.get_or_init(|| SweepIndex::new(&self.sweeps, |_| 0.0));
        index.visit(room, min, max, |at| visit(self.sweeps[at].id, &self.sweeps[at].leg));
    }
}
