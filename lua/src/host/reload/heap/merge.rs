//! Writing into the live tables and variables what was declared differently.

use rustc_hash::FxHashMap;

use super::names::AccessPath;
use super::pairing::Pairs;
use super::snapshot::{HeapSnapshot, Node, Shape};
use super::{Heap, lists};
use crate::vm::pool::{Item, Type};

#[derive(Clone, Copy)]
pub(in crate::host::reload) enum Slot {
    /// The value of a variable.
    Value,
    Field(Item),
    Metatable,
}

/// `lost` is what play had put there.
#[derive(Clone, Copy)]
pub(in crate::host::reload) enum Change {
    Write {
        slot: Slot,
        was: Item,
        now: Item,
        lost: Option<Item>,
    },
    Insert {
        position: usize,
        value: Item,
    },
    Remove {
        position: usize,
        value: Item,
        lost: Option<Item>,
    },
    Reorder,
    /// An edit of a list's item that play has taken out.
    Missed {
        position: usize,
        was: Item,
        now: Item,
    },
}

impl Change {
    pub(super) fn write(heap: &Heap, slot: Slot, was: Item, now: Item, played: Item) -> Self {
        let lost = Some(played).filter(|&played| !heap.equivalent(played, was) && !heap.equivalent(played, now));
        Self::Write { slot, was, now, lost }
    }
}

/// What the merges of one save have done. It is put into words once it is known what play can still reach.
#[derive(Default)]
pub(in crate::host::reload) struct Journal {
    /// Each with its table or variable.
    pub changes: Vec<(Item, Change)>,
    /// The declared functions whose code has been edited.
    pub rewritten: Vec<Item>,
    /// The tables and variables that are declared no more, and that play had changed.
    pub abandoned: Vec<Item>,
    /// How those in `changes` were declared, and what holds them.
    pub paths: FxHashMap<Item, AccessPath>,
}

/// Two snapshots, once it is known which of their values are the same.
pub(in crate::host::reload) struct Merge<'s, 'a> {
    pub heap: &'s Heap<'a>,
    pub old: &'s HeapSnapshot,
    pub new: &'s HeapSnapshot,
    pub pairs: &'s Pairs,
}

impl<'s> Merge<'s, '_> {
    fn nodes(&self, (old, new): (usize, usize)) -> (&'s Node, &'s Node) {
        (&self.old.nodes()[old], &self.new.nodes()[new])
    }

    /// Has each live value stand for its new one, but for a function that differs, which gives way. Nothing is written
    /// yet. Returns the pairs that differ.
    pub fn link(&self, journal: &mut Journal) -> Vec<(usize, usize)> {
        let heap = self.heap;
        for (old, new) in self.pairs.iter().map(|pair| self.nodes(pair)).filter(|(old, _)| !old.is_function()) {
            heap.redirect(new.item, old.item);
        }
        let mut differing = Vec::new();
        for pair in self.pairs.iter().filter(|&pair| self.nodes(pair).0.is_function()) {
            let (old, new) = self.nodes(pair);
            let live = heap.resolve(old.item);
            let same_variables = || {
                let variables = heap.pool.variables(live).into_iter().zip(self.new.entries(new));
                variables.into_iter().all(|(ours, &(_, theirs))| heap.resolve(ours) == heap.resolve(theirs))
            };
            if heap.same_code(live, new.item) && same_variables() {
                heap.redirect(new.item, live);
            } else {
                heap.replace_function(live, new.item);
                differing.push(pair);
            }
            if heap.definition(old.tag).hash != heap.definition(new.tag).hash {
                journal.rewritten.push(new.item);
            }
        }
        differing.extend(self.pairs.iter().filter(|&pair| self.differs(pair)));
        let unpaired = self.old.nodes().iter().enumerate().filter(|&(index, _)| !self.pairs.is_continued(index));
        journal.abandoned.extend(unpaired.filter(|(_, node)| self.was_played(node)).map(|(_, node)| node.item));
        differing
    }

    fn same_entries(&self, ours: &[(Item, Item)], theirs: &[(Item, Item)]) -> bool {
        let heap = self.heap;
        let same = |(a, b): (&(Item, Item), &(Item, Item))| {
            heap.resolve(a.0) == heap.resolve(b.0) && heap.equivalent(a.1, b.1)
        };
        // Keys that are no plain values may come in another order.
        ours.len() == theirs.len() && (ours.iter().zip(theirs).all(same) || self.edited_fields(ours, theirs).is_empty())
    }

    fn differs(&self, pair: (usize, usize)) -> bool {
        let (old, new) = self.nodes(pair);
        match new.shape {
            Shape::Function | Shape::Opaque => false,
            Shape::Table if !self.heap.equivalent(old.tag, new.tag) => true,
            _ => !self.same_entries(self.old.entries(old), self.new.entries(new)),
        }
    }

    fn was_played(&self, old: &Node) -> bool {
        let mut live = Vec::new();
        match old.shape {
            _ if old.is_removed => false,
            Shape::Variable => !self.heap.equivalent(self.old.entries(old)[0].1, self.heap.pool.read(old.item)),
            Shape::Table => {
                self.heap.pool.entries(old.item, &mut live);
                !self.same_entries(self.old.entries(old), &live)
            }
            _ => false,
        }
    }

    /// Each key whose value differs, as it was first named, with its old and its new value; in the order of `pairs`.
    fn edited_fields(&self, olds: &[(Item, Item)], news: &[(Item, Item)]) -> Vec<[Item; 3]> {
        let heap = self.heap;
        let mut fields: FxHashMap<Item, [Item; 3]> =
            olds.iter().map(|&(key, was)| (heap.resolve(key), [key, was, Item::NIL])).collect();
        for &(key, now) in news {
            fields.entry(heap.resolve(key)).or_insert([heap.resolve(key), Item::NIL, Item::NIL])[2] = now;
        }
        fields.retain(|_, &mut [_, was, now]| !heap.equivalent(was, now));
        let mut keys: Vec<Item> = fields.keys().copied().collect();
        heap.pool.sort_keys(&mut keys);
        keys.iter().map(|key| fields[key]).collect()
    }

    /// The keys under which a table was declared differently.
    pub fn edited_keys(&self, pair: (usize, usize)) -> impl Iterator<Item = Item> {
        let (old, new) = self.nodes(pair);
        self.edited_fields(self.old.entries(old), self.new.entries(new)).into_iter().map(|[key, ..]| key)
    }

    /// Writes the differences of some pairs into their live values.
    pub fn apply(&self, differing: &[(usize, usize)], journal: &mut Journal) {
        let (heap, mut changes) = (self.heap, Vec::new());
        for (old, new) in differing.iter().map(|&pair| self.nodes(pair)) {
            match new.shape {
                Shape::Table | Shape::Written => self.merge_table(old, new, &mut changes),
                Shape::Variable => {
                    let (was, now) = (self.old.entries(old)[0].1, heap.resolve(self.new.entries(new)[0].1));
                    changes.push(Change::write(heap, Slot::Value, was, now, heap.pool.read(old.item)));
                    heap.pool.write(old.item, now);
                }
                Shape::Function | Shape::Opaque => continue,
            }
            journal.changes.extend(changes.drain(..).map(|change| (old.item, change)));
            let mut next = Some(new);
            while let Some(node) = next.filter(|node| !journal.paths.contains_key(&heap.resolve(node.item))) {
                journal.paths.insert(heap.resolve(node.item), node.path.map(|item| heap.resolve(item)));
                next = node.path.holder().and_then(|holder| self.new.find(holder));
            }
        }
    }

    fn merge_table(&self, old: &Node, new: &Node, changes: &mut Vec<Change>) {
        let (heap, pool, table) = (self.heap, &self.heap.pool, old.item);
        if !heap.equivalent(old.tag, new.tag) {
            changes.push(Change::write(heap, Slot::Metatable, old.tag, new.tag, pool.metatable(table)));
            pool.set_metatable(table, heap.resolve(new.tag));
        }
        let (mut olds, mut news) = (self.old.entries(old), self.new.entries(new));
        if let Some(old_length) = self.old.list_length(heap, old)
            && let Some(new_length) = self.new.list_length(heap, new)
            && (self.same_entries(&olds[..old_length], &news[..new_length])
                || self.merge_list(table, &olds[..old_length], &news[..new_length], changes))
        {
            olds = &olds[old_length..];
            news = &news[new_length..];
        }
        for [key, mut was, now] in self.edited_fields(olds, news) {
            // A key that has a replacement may not yet have been replaced by it.
            let mut keys = std::iter::successors(Some(key), |&key| heap.replacement_of(key));
            let key = keys.find(|&key| !pool.get(table, key).is_nil()).unwrap_or_else(|| heap.resolve(key));
            let played = pool.get(table, key);
            // A write of the very value that was there leaves no trace, so a run may have made it unseen.
            if new.shape == Shape::Written {
                if now.is_nil() && pool.type_of(was).is_plain() {
                    continue;
                }
                was = if was.is_nil() { played } else { was };
            }
            changes.push(Change::write(heap, Slot::Field(key), was, now, played));
            pool.set(table, key, heap.resolve(now));
        }
    }

    /// Returns false, having done nothing, if play has made the table into something other than a list.
    fn merge_list(&self, table: Item, olds: &[(Item, Item)], news: &[(Item, Item)], changes: &mut Vec<Change>) -> bool {
        let pool = &self.heap.pool;
        let mut entries = Vec::new();
        pool.entries(table, &mut entries);
        entries.retain(|&(key, _)| pool.type_of(key) == Type::Number);
        let limit = olds.len().max(news.len()) + entries.len();
        let mut live = Vec::new();
        for (key, value) in entries {
            let Some(position) = key.as_position().filter(|position| (1..=limit).contains(position)) else {
                return false;
            };
            live.resize(position - 1, Item::NIL);
            live.push(value);
        }
        let [old, new] = [olds, news].map(|entries| entries.iter().map(|&(_, value)| value).collect::<Vec<_>>());
        let merged = lists::merge(self.heap, &old, &new, &live, changes);
        for position in (merged.len() + 1..=live.len()).rev() {
            pool.set(table, Item::position(position), Item::NIL);
        }
        for (index, &item) in merged.iter().enumerate().filter(|&(index, item)| live.get(index) != Some(item)) {
            pool.set(table, Item::position(index + 1), self.heap.resolve(item));
        }
        true
    }
}
