//! Which areas have to count again, so that those far from all that has changed cost nothing.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::shape::{EDGE, Shape};
use crate::space::Segments;
use crate::{Area, Id, Kind, Leg, World};

#[derive(Clone, Debug, Default)]
pub(crate) struct AreaIndex {
    /// The diagonal of each area's bounds.
    diagonals: Segments,
    /// The areas that have been made or edited since `diagonals` was. They count again whenever anything does.
    unindexed: FxHashSet<Id>,
    /// How many more such counts it takes for a rebuild to be cheaper.
    rebuild_budget: usize,
    counted_by: FxHashMap<Id, SmallVec<[Id; 2]>>,
    /// Objects that may count differently, though they have not moved.
    changed: Vec<Id>,
    has_edits: bool,
    /// Set when a count has been dropped at the time limit.
    pub(super) all_due: bool,
}

impl AreaIndex {
    pub(super) fn note_edit(&mut self, area: Id) {
        self.unindexed.insert(area);
        self.has_edits = true;
    }

    pub(super) fn note_entry(&mut self, area: Id, object: Id) {
        self.counted_by.entry(object).or_default().push(area);
    }

    pub(super) fn note_exit(&mut self, area: Id, object: Id) {
        let areas = self.counted_by.entry(object).or_default();
        areas.retain(|other| *other != area);
        if areas.is_empty() {
            self.counted_by.remove(&object);
        }
    }

    pub(super) fn note_end(&mut self, area: Id) {
        self.unindexed.remove(&area);
    }
}

impl World {
    /// For an object that has been destroyed, or has become of another sort.
    pub(crate) fn recount_in_areas(&mut self, object: Id) {
        if !self.list(Kind::Area).is_empty() {
            self.senses.areas.changed.push(object);
        }
    }

    /// At least the living areas whose counts may have changed since the last call, oldest first.
    pub(super) fn take_due_areas(&mut self) -> Vec<Id> {
        let index = &mut self.senses.areas;
        let changed = std::mem::take(&mut index.changed);
        let has_edits = std::mem::take(&mut index.has_edits);
        let all_due = std::mem::take(&mut index.all_due);
        let count = changed.len() + self.bodies.moved.len() + self.bodies.drifting.len() + self.senses.stale.len();
        let mut due = if all_due || count >= self.list(Kind::Area).len() {
            self.list(Kind::Area).to_vec()
        } else if has_edits || count > 0 {
            self.areas_near_changes(changed)
        } else {
            Vec::new()
        };
        due.retain(|&area| self.alive(area));
        self.things.sort(&mut due);
        due.dedup();
        due
    }

    fn areas_near_changes(&mut self, mut objects: Vec<Id>) -> Vec<Id> {
        let mut due: Vec<Id> = self.senses.areas.unindexed.iter().copied().collect();
        match self.senses.areas.rebuild_budget.checked_sub(due.len()) {
            Some(left) => self.senses.areas.rebuild_budget = left,
            None => self.index_areas(),
        }
        let bodies = &self.bodies;
        objects.extend(bodies.moved.iter().chain(&bodies.drifting).map(|&row| bodies.ids[row as usize]));
        objects.extend(self.senses.stale.iter().filter_map(|&id| self.object_of(id)));
        let index = &self.senses.areas;
        due.extend(objects.iter().filter_map(|object| index.counted_by.get(object)).flatten());
        let places = objects.iter().filter_map(|&object| self.room_of(object).zip(self.pos(object)));
        for leg in places.map(|(room, pos)| Leg::whole(room, pos, pos)).chain(self.motion.trails.legs()) {
            let (min, max) = (leg.from.min(leg.to).truncate(), leg.from.max(leg.to).truncate());
            index.diagonals.visit(leg.room, min, max, |area, diagonal| {
                let overlaps = diagonal.from.truncate().cmple(max).all() && diagonal.to.truncate().cmpge(min).all();
                due.extend(overlaps.then_some(area));
            });
        }
        due
    }

    fn index_areas(&mut self) {
        let mut diagonals = Segments::default();
        for &id in self.list(Kind::Area) {
            let Some((min, max)) = self.node::<Area>(id).settings.shape().map(Shape::bounds) else { continue };
            let [from, to] = [min - EDGE, max + EDGE].map(|corner| corner.extend(0.0));
            diagonals.add(id, [Leg::whole(self.things[id].holder, from, to)]);
        }
        self.senses.areas.rebuild_budget = self.list(Kind::Area).len();
        self.senses.areas.diagonals = diagonals;
        self.senses.areas.unindexed.clear();
    }
}
