//! Which new table, function and variable stands for which old one.
//!
//! The two snapshots are walked side by side from their roots. One path proves little about a value that has several:
//! after `level = easy` becomes `level = hard`, hard is still hard. So such a value waits for the votes of its paths,
//! and the likeliest pair is always taken first.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Heap;
use super::signatures::Signatures;
use super::snapshot::{HeapSnapshot, Node, Shape};
use crate::host::reload::align::{Alignment, Side, signature};
use crate::vm::pool::{Item, Type};

const NONE: u32 = u32::MAX;

/// By the indexes of nodes.
pub(in crate::host::reload) struct Pairs {
    /// For each new node, the old one.
    olds: Vec<u32>,
    taken: Vec<bool>,
    /// The new nodes that are paired, in the order in which they were.
    order: Vec<u32>,
}

impl Pairs {
    pub fn old_of(&self, new: usize) -> Option<usize> {
        Some(self.olds[new]).filter(|&old| old != NONE).map(|old| old as usize)
    }

    pub fn is_continued(&self, old: usize) -> bool {
        self.taken[old]
    }

    /// Each old node with its new one.
    pub fn iter(&self) -> impl Iterator<Item = (usize, usize)> {
        self.order.iter().map(|&new| (self.olds[new as usize] as usize, new as usize))
    }
}

/// A pair that some paths speak for. The greatest is the likeliest.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    score: u32,
    uses: Reverse<u32>,
    turn: Reverse<usize>,
    old: usize,
    new: usize,
}

struct Votes {
    count: u32,
    similarity: u32,
    turn: usize,
}

/// What a whole share of the votes, or of the features, adds to a score.
const WHOLE: u32 = 1000;

pub(in crate::host::reload) struct Pairing<'s, 'a> {
    heap: &'s Heap<'a>,
    old: Signatures<'s, 'a>,
    new: Signatures<'s, 'a>,
    pairs: Pairs,
    /// How many of the pairs have been followed.
    followed: usize,
    votes: FxHashMap<(usize, usize), Votes>,
    candidates: BinaryHeap<Candidate>,
    /// The pairs of tables that have keys which the declaration made. They wait until no other path is left.
    keyed: Vec<(usize, usize)>,
    /// The top-level locals that both texts have a table in.
    common_locals: FxHashSet<(Item, Item)>,
}

impl<'s, 'a> Pairing<'s, 'a> {
    pub fn new(heap: &'s Heap<'a>, old: &'s HeapSnapshot, new: &'s HeapSnapshot) -> Self {
        let olds = vec![NONE; new.nodes().len()];
        let old_locals: FxHashSet<_> = old.local_names.values().collect();
        Self {
            heap,
            pairs: Pairs { olds, taken: vec![false; old.nodes().len()], order: Vec::with_capacity(new.nodes().len()) },
            followed: 0,
            votes: FxHashMap::default(),
            candidates: BinaryHeap::new(),
            keyed: Vec::new(),
            common_locals: new.local_names.values().filter(|home| old_locals.contains(home)).copied().collect(),
            old: Signatures { heap, snapshot: old },
            new: Signatures { heap, snapshot: new },
        }
    }

    fn signatures(&self, side: Side) -> Signatures<'s, 'a> {
        side.pick(self.old, self.new)
    }

    fn nodes(&self, old: usize, new: usize) -> (&'s Node, &'s Node) {
        (&self.old.snapshot.nodes()[old], &self.new.snapshot.nodes()[new])
    }

    fn are_free(&self, old: usize, new: usize) -> bool {
        self.pairs.olds[new] == NONE && !self.pairs.taken[old]
    }

    fn join(&mut self, old: usize, new: usize) {
        if self.are_free(old, new) {
            self.pairs.olds[new] = old as u32;
            self.pairs.taken[old] = true;
            self.pairs.order.push(new as u32);
        }
    }

    fn indexes(&self, old: Item, new: Item) -> Option<(usize, usize)> {
        let new = self.new.snapshot.index_of(new)?;
        Some((self.old.snapshot.index_of(old)?, new))
    }

    /// Pairs two values that are known to be the same.
    pub fn force_pair(&mut self, old: Item, new: Item) {
        if let Some((old, new)) = self.indexes(old, new) {
            self.join(old, new);
        }
    }

    /// Whether two tables were first held by different locals, one of which is in both texts.
    fn have_different_locals(&self, old: &Node, new: &Node) -> bool {
        let local_names =
            self.old.snapshot.local_names.get(&old.item).zip(self.new.snapshot.local_names.get(&new.item));
        local_names.is_some_and(|(old, new)| {
            old != new && (self.common_locals.contains(old) || self.common_locals.contains(new))
        })
    }

    fn may_pair(&self, old: &Node, new: &Node) -> bool {
        match new.shape {
            shape if shape != old.shape => false,
            Shape::Function => self.heap.may_continue(old.tag, new.tag),
            Shape::Opaque => self.old.opaque(old.item) == self.new.opaque(new.item),
            Shape::Table if self.have_different_locals(old, new) => {
                // Two locals that merely point into something larger may have changed places.
                (old.uses > 1 || new.uses > 1) && self.old.content(old.item) == self.new.content(new.item)
            }
            _ => true,
        }
    }

    /// How much two values are alike, up to [`WHOLE`], and a little more if one local held both.
    fn similarity(&self, old: &Node, new: &Node) -> u32 {
        let (ours, theirs) = (self.old.features(old.item), self.new.features(new.item));
        let shared = ours.iter().filter(|feature| theirs.contains(feature)).count();
        let home = self.old.snapshot.local_names.get(&old.item);
        let same_local = home.is_some() && home == self.new.snapshot.local_names.get(&new.item);
        WHOLE * (shared as u32 + 1) / (ours.len().max(theirs.len()) as u32 + 1) + u32::from(same_local) * WHOLE / 10
    }

    /// Counts one path by which two values are reached.
    pub fn visit(&mut self, old: Item, new: Item) {
        match self.heap.pool.type_of(new) {
            kind if kind.is_plain() => return,
            // A vector may be a key too, and keys go by which they are.
            Type::Vector if self.heap.replacement_of(new).is_none() && self.heap.equivalent(old, new) => {
                self.heap.redirect(new, old);
            }
            _ => {}
        }
        let Some((old, new)) = self.indexes(old, new).filter(|&(old, new)| self.are_free(old, new)) else { return };
        let (ours, theirs) = self.nodes(old, new);
        if !self.may_pair(ours, theirs) {
            return;
        }
        let (least, most) = (ours.uses.min(theirs.uses).max(1), ours.uses.max(theirs.uses));
        if most <= 1 {
            return self.join(old, new);
        }
        let first = || Votes { count: 0, similarity: self.similarity(ours, theirs), turn: self.votes.len() };
        let first = (!self.votes.contains_key(&(old, new))).then(first);
        let votes = self.votes.entry((old, new)).or_insert_with(|| first.expect("it was made above"));
        votes.count += 1;
        if votes.count >= most {
            return self.join(old, new);
        }
        let score = (u64::from(WHOLE) * u64::from(votes.count) / u64::from(least)) as u32 + votes.similarity;
        self.candidates.push(Candidate { score, uses: Reverse(least + most), turn: Reverse(votes.turn), old, new });
    }

    /// Visits the functions of one thing. If they are not the same function, they may still use the same variables.
    pub fn visit_code(&mut self, old: Item, new: Item) {
        let Some((ours, theirs)) = self.indexes(old, new).map(|(old, new)| self.nodes(old, new)) else { return };
        if self.may_pair(ours, theirs) {
            self.visit(old, new);
        } else if ours.is_function() && theirs.is_function() {
            self.visit_by_key(self.old.snapshot.entries(ours), self.new.snapshot.entries(theirs));
        }
    }

    /// Returns whether any key was one that the declaration made.
    fn visit_by_key(&mut self, olds: &[(Item, Item)], news: &[(Item, Item)]) -> bool {
        let mut by_key: Option<FxHashMap<Item, Item>> = None;
        let mut has_own_keys = false;
        for (index, &(key, value)) in news.iter().enumerate() {
            let key_type = self.heap.pool.type_of(key);
            if key_type == Type::Vector || self.new.node(key).is_some() {
                has_own_keys = true;
            } else if !self.heap.pool.type_of(value).is_plain() {
                let key = self.heap.resolve(key);
                let old = olds.get(index).filter(|old| old.0 == key).map(|old| old.1).or_else(|| {
                    let all = || olds.iter().map(|&(key, value)| (self.heap.resolve(key), value)).collect();
                    by_key.get_or_insert_with(all).get(&key).copied()
                });
                self.visit(old.unwrap_or_default(), value);
            }
        }
        has_own_keys
    }

    fn follow(&mut self, old: usize, new: usize) {
        let (ours, theirs) = self.nodes(old, new);
        let (mut olds, mut news) = (self.old.snapshot.entries(ours), self.new.snapshot.entries(theirs));
        if let Some(old_length) = self.old.snapshot.list_length(self.heap, ours)
            && let Some(new_length) = self.new.snapshot.list_length(self.heap, theirs)
        {
            self.visit_items(&olds[..old_length], &news[..new_length]);
            olds = &olds[old_length..];
            news = &news[new_length..];
        }
        if self.visit_by_key(olds, news) {
            self.keyed.push((old, new));
        }
        if theirs.shape == Shape::Table {
            self.visit(ours.tag, theirs.tag);
        }
    }

    /// Matches values by what they hold, then by the most telling of their fields, and then by their neighbours.
    fn align(&self, olds: &[Item], news: &[Item], contents: [&[u64]; 2]) -> Alignment {
        let item = |side: Side, at: usize| side.pick(olds, news)[at];
        let content = |side: Side, at: usize| Some(contents[side as usize][at]);
        let mut alignment = Alignment::new(olds.len(), news.len());
        if alignment.by_signature(content).unmatched() == 0 {
            return alignment;
        }
        let is_unlabelled = |side, at| self.signatures(side).is_unlabelled(item(side, at));
        if alignment.differing_positions(content).is_some_and(|count| count <= alignment.unmatched())
            && (0..olds.len())
                .all(|at| content(Side::Old, at) == content(Side::New, at) || is_unlabelled(Side::Old, at))
            && self.old.field(olds[0], &[self.heap.pool.add("id")])
                == self.new.field(news[0], &[self.heap.pool.add("id")])
        {
            alignment.by_position();
            return alignment;
        }
        let labels = ["id", "name"].map(|key| self.heap.pool.add(key));
        let label = |side, at| self.signatures(side).field(item(side, at), &labels);
        let shape = |side, at| self.signatures(side).node(item(side, at)).map(|node| node.shape);
        let same_shape = |old, new| shape(Side::Old, old) == shape(Side::New, new);
        alignment
            .by_features(
                |side, at| self.signatures(side).features(item(side, at)),
                |old, new| same_shape(old, new) && label(Side::Old, old) == label(Side::New, new),
            )
            .by_place(same_shape);
        alignment
    }

    fn visit_items(&mut self, olds: &[(Item, Item)], news: &[(Item, Item)]) {
        if news.iter().all(|&(_, value)| self.heap.pool.type_of(value).is_plain()) {
            return;
        }
        let [olds, news] = [olds, news].map(|entries| entries.iter().map(|&(_, value)| value).collect::<Vec<_>>());
        let contents = |signatures: Signatures, items: &[Item]| {
            items.iter().map(|&item| signatures.content(item)).collect::<Vec<_>>()
        };
        let alignment = self.align(&olds, &news, [&contents(self.old, &olds), &contents(self.new, &news)]);
        alignment.pairs().for_each(|(old, new)| self.visit(olds[old], news[new]));
    }

    /// Pairs the keys that the declaration made and that no other path has paired, and visits the values of all.
    fn visit_own_keys(&mut self, old: usize, new: usize) {
        let (ours, theirs) = self.nodes(old, new);
        let is_vector = |key| self.heap.pool.type_of(key) == Type::Vector;
        let own = |signatures: Signatures<'s, 'a>, node| {
            let entries = signatures.snapshot.entries(node).iter().copied();
            entries.filter(|&(key, _)| is_vector(key) || signatures.node(key).is_some()).collect::<Vec<_>>()
        };
        let (mut olds, mut news) = (own(self.old, ours), own(self.new, theirs));
        let mut old_values: FxHashMap<Item, Item> = olds.iter().copied().collect();
        let mut visits = Vec::new();
        news.retain(|&(key, value)| {
            let partner = self.new.snapshot.index_of(key).and_then(|index| self.pairs.old_of(index));
            let old_key = partner.map(|index| self.old.snapshot.nodes()[index].item).or(self.heap.replacement_of(key));
            visits.extend(old_key.and_then(|key| old_values.remove(&key)).map(|old| (old, value)));
            old_key.is_none()
        });
        let is_taken = |key| self.old.snapshot.index_of(key).is_some_and(|index| self.pairs.taken[index]);
        olds.retain(|&(key, _)| old_values.contains_key(&key) && !is_taken(key));

        let entry = |side: Side, at: usize| side.pick(&olds, &news)[at];
        let content = |signatures: Signatures, entries: &[(Item, Item)]| {
            entries
                .iter()
                .map(|&(key, value)| signature((signatures.content(key), signatures.content(value))))
                .collect::<Vec<_>>()
        };
        let keys = [&olds, &news].map(|entries| entries.iter().map(|&(key, _)| key).collect::<Vec<_>>());
        let mut vectors = Alignment::new(olds.len(), news.len());
        vectors.by_signature(|side, at| {
            Some(entry(side, at).0).filter(|&key| is_vector(key)).map(|key| self.heap.token(key))
        });
        let others = self.align(&keys[0], &keys[1], [&content(self.old, &olds), &content(self.new, &news)]);
        let others = others.pairs().filter(|&(_, new)| !is_vector(news[new].0));
        for (old, new) in vectors.pairs().chain(others).collect::<Vec<_>>() {
            visits.extend([(olds[old].0, news[new].0), (olds[old].1, news[new].1)]);
        }
        for (old, new) in visits {
            self.visit(old, new);
        }
    }

    /// Pairs each variable whose name, and each function whose code, no other in either snapshot has.
    fn join_unique(&mut self) {
        let mut found: FxHashMap<u64, [Option<usize>; 2]> = FxHashMap::default();
        let mut several = FxHashSet::default();
        for side in [Side::Old, Side::New] {
            let snapshot = self.signatures(side).snapshot;
            for (index, node) in snapshot.nodes().iter().enumerate() {
                let code = || node.is_function().then(|| self.heap.code_identity(node.tag));
                if let Some(key) = snapshot.variable_name(node).map(signature).or_else(code)
                    && found.entry(key).or_default()[side as usize].replace(index).is_some()
                {
                    several.insert(key);
                }
            }
        }
        let unique = found.into_iter().filter(|(key, _)| !several.contains(key));
        let mut unique: Vec<_> = unique.filter_map(|(_, [old, new])| new.zip(old)).collect();
        unique.sort_unstable();
        for (new, old) in unique {
            self.join(old, new);
        }
    }

    pub fn finish(mut self) -> Pairs {
        self.join_unique();
        let mut keyed = 0;
        loop {
            if let Some(&new) = self.pairs.order.get(self.followed) {
                self.followed += 1;
                self.follow(self.pairs.olds[new as usize] as usize, new as usize);
            } else if let Some(Candidate { old, new, .. }) = self.candidates.pop() {
                self.join(old, new);
            } else if let Some(&(old, new)) = self.keyed.get(keyed) {
                keyed += 1;
                self.visit_own_keys(old, new);
            } else {
                return self.pairs;
            }
        }
    }
}
