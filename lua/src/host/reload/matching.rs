//! Which thing of a new declaration is which of the old.

use std::hash::{Hash, Hasher};

use ruleyard_runtime::{DVec3, Id, Kind, World};
use rustc_hash::{FxHashMap, FxHasher};
use smallvec::SmallVec;

use super::align::{Alignment, Side, signature};
use super::maps::{Shift, declared_pos};
use crate::engine::Record;
use crate::schema::schema;
use crate::schema::val::Val;

pub(super) struct Matches {
    /// For each new record, the index of the old one that it continues.
    pub partners: Vec<Option<usize>>,
    /// By the id of each old record that is a room whose size has changed.
    pub shifts: FxHashMap<Id, Shift>,
}

/// The things of one holder, kind and name.
type Groups<'r> = FxHashMap<(Id, Kind, &'r str), SmallVec<[usize; 2]>>;

fn groups(records: &[Record]) -> Groups<'_> {
    let mut groups = Groups::with_capacity_and_hasher(records.len(), rustc_hash::FxBuildHasher);
    for (index, record) in records.iter().enumerate() {
        groups.entry((record.holder, record.kind, &record.name)).or_default().push(index);
    }
    groups
}

pub(super) fn indexes(records: &[Record]) -> FxHashMap<Id, usize> {
    records.iter().enumerate().map(|(index, record)| (record.id, index)).collect()
}

struct Matcher<'r> {
    old: &'r [Record],
    new: &'r [Record],
    new_indexes: FxHashMap<Id, usize>,
    found: Matches,
}

impl Matcher<'_> {
    /// The id by which the old declaration names a thing that the new one does, if it has been matched or is of neither.
    fn old_id(&self, id: Id) -> Option<Id> {
        self.new_indexes.get(&id).map_or(Some(id), |&index| Some(self.old[self.found.partners[index]?].id))
    }

    /// A hash of each option. An old position is taken to where its map has carried it.
    fn features(&self, side: Side, record: &Record) -> Vec<u64> {
        fn digest(value: &Val, hasher: &mut FxHasher) {
            match value {
                Val::Text(text) => text.hash(hasher),
                Val::Bool(value) => value.hash(hasher),
                Val::Vector(vector) => vector.to_array().map(f64::to_bits).hash(hasher),
                Val::List(items) => items.iter().for_each(|item| digest(item, hasher)),
                Val::Record(fields) => fields.iter().for_each(|(_, value)| digest(value, hasher)),
                other => other.number().map(f64::to_bits).hash(hasher),
            }
        }
        let feature = |(index, value): &(usize, Val)| {
            let mut hasher = FxHasher::default();
            index.hash(&mut hasher);
            if record.kind == Kind::Object && matches!(schema(Kind::Object).options[*index].name, "pos" | "room") {
                let (room, pos) = declared_pos(record);
                let shift = self.found.shifts.get(&room).filter(|_| side == Side::Old);
                let pos = pos.map(|pos| pos + shift.map_or(DVec3::ZERO, |shift| shift.at(pos)));
                side.pick(Some(room), self.old_id(room)).hash(&mut hasher);
                digest(&pos.filter(|_| !matches!(value, Val::Thing(_))).into(), &mut hasher);
            } else {
                digest(value, &mut hasher);
            }
            hasher.finish()
        };
        record.options.0.iter().map(feature).collect()
    }

    /// Pairs the members of one group: by their line, code and options, from the surest signature to the least.
    fn pair(&mut self, olds: &[usize], news: &[usize]) {
        if let ([] | [_], [new]) = (olds, news) {
            self.found.partners[*new] = olds.first().copied();
            return;
        }
        let record = |side: Side, at: usize| &side.pick(self.old, self.new)[side.pick(olds, news)[at]];
        let features = [Side::Old, Side::New].map(|side| {
            (0..side.pick(olds, news).len()).map(|at| self.features(side, record(side, at))).collect::<Vec<_>>()
        });
        let options = |side: Side, at: usize| &features[side as usize][at];
        let text = |side, at| signature((record(side, at).line, record(side, at).code));
        let content = |side, at| Some(signature((record(side, at).code, options(side, at))));
        let has_code = |side, at| record(side, at).code != 0;
        let mut alignment = Alignment::new(olds.len(), news.len());
        alignment.by_signature(|side, at| Some(signature((text(side, at), options(side, at)))));
        // One line in a loop, with a number that has changed for most turns of it.
        let same_line = |at| record(Side::Old, at).line == record(Side::Old, 0).line && !has_code(Side::Old, at);
        if (0..olds.len()).all(same_line)
            && alignment
                .by_signature(content)
                .differing_positions(content)
                .is_some_and(|count| count < alignment.unmatched())
        {
            alignment.by_position();
        }
        alignment
            .by_features(|side, at| vec![text(side, at)], |_, _| true)
            .by_signature(|side, at| content(side, at).filter(|_| has_code(side, at)))
            .by_signature(|side, at| has_code(side, at).then(|| text(side, at)))
            .by_signature(|side, at| has_code(side, at).then(|| record(side, at).code))
            .by_signature(|side, at| content(side, at).filter(|_| !has_code(side, at)))
            .by_features(
                |side, at| if has_code(side, at) { Vec::new() } else { options(side, at).clone() },
                |_, _| true,
            )
            .by_signature(|side, at| Some(record(side, at).line))
            .by_place(|_, _| true)
            .anywhere(|_, _| Some(0));
        alignment.pairs().for_each(|(old, new)| self.found.partners[news[new]] = Some(olds[old]));
    }
}

pub(super) fn match_records(world: &World, old: &[Record], new: &[Record]) -> Matches {
    let found = Matches { partners: vec![None; new.len()], shifts: FxHashMap::default() };
    let mut matcher = Matcher { old, new, new_indexes: indexes(new), found };
    matcher.new_indexes.remove(&Id::WORLD);
    let (old_groups, mut new_groups) = (groups(old), groups(new));
    // Rooms come first, since objects are known by where they stand. Otherwise a holder comes before what it holds.
    let is_room = |record: &&Record| record.kind == Kind::Room;
    for record in new.iter().filter(is_room).chain(new) {
        let Some(news) = new_groups.remove(&(record.holder, record.kind, &*record.name)) else { continue };
        let olds =
            matcher.old_id(record.holder).and_then(|holder| old_groups.get(&(holder, record.kind, &*record.name)));
        matcher.pair(olds.map_or(&[], |olds| olds), &news);
        for index in news.into_iter().filter(|_| is_room(&record)) {
            let Some(before) = matcher.found.partners[index].map(|partner| &old[partner]) else { continue };
            matcher.found.shifts.extend(Shift::between(world, before, &new[index]).map(|shift| (before.id, shift)));
        }
    }
    matcher.found
}
