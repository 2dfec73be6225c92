//! Which thing of a new declaration is which of the old.

use std::collections::VecDeque;
use std::hash::{Hash, Hasher};

use ruleyard_runtime::{Id, Kind};
use rustc_hash::{FxHashMap, FxHasher};

use crate::engine::Record;
use crate::schema::val::Val;

/// A holder, as both declarations can name it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Holder {
    /// A place among the old records.
    Declared(usize),
    Outside(Id),
}

type Group<'a> = (Holder, Kind, &'a str);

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

/// What an unnamed thing is known by, from the surest sign to the least; `None` where it has no such sign.
fn signs(record: &Record) -> [Option<u64>; 6] {
    let mut hasher = FxHasher::default();
    for (place, value) in &record.options.0 {
        place.hash(&mut hasher);
        digest(value, &mut hasher);
    }
    let (line, code, options) = (record.line, record.code.rotate_left(21), hasher.finish().rotate_left(42));
    let has_code = record.code != 0;
    [
        Some(line ^ code ^ options),
        Some(line ^ code),
        has_code.then_some(code),
        (!has_code).then_some(options),
        Some(line),
        Some(0),
    ]
}

/// Pairs the members of one group: by their code if they have no names of their own, and then in order.
fn pair(old: &[Record], olds: &[usize], new: &[Record], news: &[usize], matches: &mut [Option<usize>]) {
    if olds.len() == 1 && news.len() == 1 || news.iter().all(|&place| !new[place].unnamed) {
        news.iter().zip(olds).for_each(|(&place, &other)| matches[place] = Some(other));
        return;
    }
    let mut olds: Vec<_> = olds.iter().map(|&place| (place, signs(&old[place]))).collect();
    let mut news: Vec<_> = news.iter().map(|&place| (place, signs(&new[place]))).collect();
    for sign in 0..6 {
        let mut waiting: FxHashMap<u64, VecDeque<usize>> = FxHashMap::default();
        for (index, (_, signs)) in olds.iter().enumerate() {
            signs[sign].into_iter().for_each(|sign| waiting.entry(sign).or_default().push_back(index));
        }
        let mut taken = vec![false; olds.len()];
        news.retain(|(place, signs)| {
            let found = signs[sign].and_then(|sign| waiting.get_mut(&sign)?.pop_front());
            found.inspect(|&index| (matches[*place], taken[index]) = (Some(olds[index].0), true)).is_none()
        });
        let mut taken = taken.into_iter();
        olds.retain(|_| taken.next() == Some(false));
    }
}

pub(super) fn places(records: &[Record]) -> FxHashMap<Id, usize> {
    records.iter().enumerate().map(|(place, record)| (record.id, place)).collect()
}

/// For each new record, the place of the old one that it continues.
pub(super) fn match_records(old: &[Record], new: &[Record]) -> Vec<Option<usize>> {
    let (old_places, new_places) = (places(old), places(new));
    let mut old_groups: FxHashMap<Group, Vec<usize>> = FxHashMap::default();
    for (place, record) in old.iter().enumerate() {
        let holder = old_places.get(&record.holder).filter(|_| record.holder != Id::WORLD);
        let holder = holder.map_or(Holder::Outside(record.holder), |&place| Holder::Declared(place));
        old_groups.entry((holder, record.kind, &record.name)).or_default().push(place);
    }
    let mut new_groups: FxHashMap<(Id, Kind, &str), Vec<usize>> = FxHashMap::default();
    for (place, record) in new.iter().enumerate() {
        new_groups.entry((record.holder, record.kind, &record.name)).or_default().push(place);
    }
    let mut matches = vec![None; new.len()];
    // A holder comes before what it holds, so it is matched by the time that its groups are.
    for record in new {
        let Some(news) = new_groups.remove(&(record.holder, record.kind, &*record.name)) else { continue };
        let holder = match new_places.get(&record.holder).filter(|_| record.holder != Id::WORLD) {
            Some(&place) => matches[place].map(Holder::Declared),
            None => Some(Holder::Outside(record.holder)),
        };
        if let Some(olds) = holder.and_then(|holder| old_groups.get(&(holder, record.kind, &*record.name))) {
            pair(old, olds, new, &news, &mut matches);
        }
    }
    matches
}
