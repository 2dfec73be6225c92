//! Telling which entry of a new sequence is which of an old one: things, functions, the items of a list, rows of a map.
//!
//! A caller applies steps from the surest to the least sure, and each looks only at what is still unmatched. Each takes
//! about linear time. Signatures are compared only for equality, so their values never reach a result.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::hash::{BuildHasher, Hash};

use imara_diff::{Algorithm, Diff, InternedInput};
use rustc_hash::{FxBuildHasher, FxHashMap};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Side {
    Old,
    New,
}

impl Side {
    pub fn pick<T>(self, old: T, new: T) -> T {
        if self == Self::Old { old } else { new }
    }
}

pub(super) fn signature(parts: impl Hash) -> u64 {
    FxBuildHasher.hash_one(parts)
}

pub(super) struct Alignment {
    /// For each new entry, the old one.
    olds: Vec<Option<usize>>,
    /// For each old entry, the new one.
    news: Vec<Option<usize>>,
    matched: usize,
}

impl Alignment {
    pub fn new(old_count: usize, new_count: usize) -> Self {
        Self { olds: vec![None; new_count], news: vec![None; old_count], matched: 0 }
    }

    pub fn old_of(&self, new: usize) -> Option<usize> {
        self.olds[new]
    }

    pub fn new_of(&self, old: usize) -> Option<usize> {
        self.news[old]
    }

    /// Each old entry with its new one, in the new order.
    pub fn pairs(&self) -> impl Iterator<Item = (usize, usize)> {
        self.olds.iter().enumerate().filter_map(|(new, old)| Some(((*old)?, new)))
    }

    /// How many entries, of both sides, have no match.
    pub fn unmatched(&self) -> usize {
        self.olds.len() + self.news.len() - 2 * self.matched
    }

    fn is_done(&self) -> bool {
        self.matched == self.olds.len().min(self.news.len())
    }

    fn join(&mut self, old: usize, new: usize) {
        if self.olds[new].is_none() && self.news[old].is_none() {
            self.olds[new] = Some(old);
            self.news[old] = Some(new);
            self.matched += 1;
        }
    }

    fn partners(&self, side: Side) -> &[Option<usize>] {
        side.pick(&self.news, &self.olds)
    }

    /// The unmatched entries of a side that have a signature.
    fn with_signatures(&self, side: Side, signature: &impl Fn(Side, usize) -> Option<u64>) -> Vec<(usize, u64)> {
        let free = self.partners(side).iter().enumerate().filter(|(_, partner)| partner.is_none());
        free.filter_map(|(index, _)| Some((index, signature(side, index)?))).collect()
    }

    /// Matches as many entries of equal signatures as can keep their order.
    pub fn in_order(&mut self, signature: impl Fn(Side, usize) -> Option<u64>) -> &mut Self {
        if self.is_done() {
            return self;
        }
        let [old, new] = [Side::Old, Side::New].map(|side| self.with_signatures(side, &signature));
        let common = old.iter().zip(&new).take_while(|(old, new)| old.1 == new.1).count();
        old[..common].iter().zip(&new).for_each(|(old, new)| self.join(old.0, new.0));
        let [old, new] = [&old[common..], &new[common..]];
        if old.is_empty() || new.is_empty() {
            return self;
        }
        let mut input = InternedInput::default();
        input.update_before(old.iter().map(|entry| entry.1));
        input.update_after(new.iter().map(|entry| entry.1));
        let diff = Diff::compute(Algorithm::Myers, &input);
        let old = (0..).zip(old).filter(|&(index, _)| !diff.is_removed(index));
        let new = (0..).zip(new).filter(|&(index, _)| !diff.is_added(index));
        old.zip(new).for_each(|((_, old), (_, new))| self.join(old.0, new.0));
        self
    }

    /// Matches entries of equal signatures wherever they are, first with first.
    pub fn anywhere(&mut self, signature: impl Fn(Side, usize) -> Option<u64>) -> &mut Self {
        if self.is_done() {
            return self;
        }
        let mut waiting: FxHashMap<u64, VecDeque<usize>> = FxHashMap::default();
        self.with_signatures(Side::Old, &signature)
            .into_iter()
            .for_each(|(old, signature)| waiting.entry(signature).or_default().push_back(old));
        for (new, signature) in self.with_signatures(Side::New, &signature) {
            if let Some(old) = waiting.get_mut(&signature).and_then(VecDeque::pop_front) {
                self.join(old, new);
            }
        }
        self
    }

    /// Matches entries of equal signatures, in order where they can be.
    pub fn by_signature(&mut self, signature: impl Fn(Side, usize) -> Option<u64>) -> &mut Self {
        self.in_order(&signature).anywhere(&signature)
    }

    /// Matches entries that `fit` and share features which no other entry has; those that share the most come first.
    pub fn by_features(
        &mut self,
        features: impl Fn(Side, usize) -> Vec<u64>,
        fit: impl Fn(usize, usize) -> bool,
    ) -> &mut Self {
        #[derive(Clone, Copy, Default, PartialEq)]
        enum Owner {
            #[default]
            None,
            One(usize),
            Several,
        }
        if self.is_done() {
            return self;
        }
        let mut owners: FxHashMap<u64, [Owner; 2]> = FxHashMap::default();
        // The unmatched come first, so that only their features need be kept.
        for (side, is_free) in [(Side::Old, true), (Side::New, true), (Side::Old, false), (Side::New, false)] {
            let entries = self.partners(side).iter().enumerate().filter(|(_, partner)| partner.is_none() == is_free);
            for (index, _) in entries {
                for feature in features(side, index) {
                    if !is_free {
                        owners.remove(&feature);
                        continue;
                    }
                    let owner = &mut owners.entry(feature).or_default()[side as usize];
                    *owner = if [Owner::None, Owner::One(index)].contains(owner) {
                        Owner::One(index)
                    } else {
                        Owner::Several
                    };
                }
            }
        }
        let mut votes: FxHashMap<(usize, usize), usize> = FxHashMap::default();
        for owners in owners.into_values() {
            if let [Owner::One(old), Owner::One(new)] = owners {
                *votes.entry((old, new)).or_default() += 1;
            }
        }
        let mut votes: Vec<_> = votes.into_iter().collect();
        votes.sort_unstable_by_key(|&((old, new), count)| (Reverse(count), old.abs_diff(new), new, old));
        votes.into_iter().filter(|&((old, new), _)| fit(old, new)).for_each(|((old, new), _)| self.join(old, new));
        self
    }

    /// Matches entries that `fit` and stand in each other's place: right after two that match, or first of all.
    pub fn by_place(&mut self, fit: impl Fn(usize, usize) -> bool) -> &mut Self {
        let mut next = 0;
        for new in 0..self.olds.len() {
            if self.olds[new].is_none() && self.news.get(next) == Some(&None) && fit(next, new) {
                self.join(next, new);
            }
            next = self.olds[new].map_or(next, |old| old + 1);
        }
        self
    }

    /// How many positions hold entries that differ, if both sides are as long.
    pub fn differing_positions(&self, signature: impl Fn(Side, usize) -> Option<u64>) -> Option<usize> {
        let differs = |&index: &usize| signature(Side::Old, index) != signature(Side::New, index);
        (self.olds.len() == self.news.len()).then(|| (0..self.olds.len()).filter(differs).count())
    }

    /// Forgets all that has been matched, and matches each entry with the one at its own position.
    pub fn by_position(&mut self) -> &mut Self {
        *self = Self::new(self.news.len(), self.olds.len());
        (0..self.olds.len().min(self.news.len())).for_each(|index| self.join(index, index));
        self
    }
}
