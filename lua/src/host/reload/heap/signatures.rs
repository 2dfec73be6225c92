//! What a declared value is known by, when its place among its like says little.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHasher;

use super::Heap;
use super::snapshot::{HeapSnapshot, Node, Shape};
use crate::host::reload::align::signature;
use crate::vm::pool::{Item, Type};

const MAX_DEPTH: usize = 4;
/// How many entries of a table tell it from others, where it is not read whole.
const MAX_FEATURES: usize = 32;

#[derive(Clone, Copy)]
pub(super) struct Signatures<'s, 'a> {
    pub heap: &'s Heap<'a>,
    pub snapshot: &'s HeapSnapshot,
}

impl<'s> Signatures<'s, '_> {
    pub fn node(self, item: Item) -> Option<&'s Node> {
        if self.heap.pool.type_of(item).is_plain() { None } else { self.snapshot.find(item) }
    }

    /// A hash of what a value holds. An edit of a function's code does not change it.
    pub fn content(self, item: Item) -> u64 {
        self.node(item).map_or_else(|| self.heap.token(item), |node| self.of_node(node, MAX_DEPTH))
    }

    /// What is shared is read only at its top, or it would be read again for each holder.
    fn held(self, holder: &Node, item: Item, depth: usize) -> u64 {
        match self.node(item) {
            None => self.heap.token(item),
            Some(node) if depth == 0 || item == holder.item => signature(node.shape),
            Some(node) => self.of_node(node, if node.uses > 1 { 0 } else { depth - 1 }),
        }
    }

    fn of_node(self, node: &Node, depth: usize) -> u64 {
        let mut hasher = FxHasher::default();
        let entries = self.snapshot.entries(node);
        for &(key, value) in entries.iter().take(if depth == 0 { MAX_FEATURES } else { entries.len() }) {
            (self.held(node, key, depth), self.held(node, value, depth)).hash(&mut hasher);
        }
        self.kind(node, depth).hash(&mut hasher);
        hasher.finish()
    }

    /// A function's code, or a table's metatable.
    fn kind(self, node: &Node, depth: usize) -> Option<u64> {
        match node.shape {
            Shape::Function => Some(self.heap.code_identity(node.tag)),
            Shape::Table if !node.tag.is_nil() => Some(self.held(node, node.tag, depth)),
            _ => None,
        }
    }

    /// A hash for each of a value's first entries.
    pub fn features(self, item: Item) -> Vec<u64> {
        let Some(node) = self.node(item) else { return Vec::new() };
        let entry = |&(key, value): &(Item, Item)| signature((self.held(node, key, 2), self.held(node, value, 2)));
        self.snapshot.entries(node).iter().take(MAX_FEATURES).map(entry).chain(self.kind(node, 1)).collect()
    }

    /// Whether it is a table of numbers and their like, with no text and no function to say what it is.
    pub fn is_unlabelled(self, item: Item) -> bool {
        let is_label = |&(_, value): &(Item, Item)| {
            matches!(self.heap.pool.type_of(value), Type::String | Type::Closure | Type::Handle)
        };
        self.node(item)
            .is_some_and(|node| node.shape == Shape::Table && !self.snapshot.entries(node).iter().any(is_label))
    }

    /// What a record has under one of `keys`.
    pub fn field(self, item: Item, keys: &[Item]) -> Option<Item> {
        let entries = self.snapshot.entries(self.node(item).filter(|node| node.shape == Shape::Table)?);
        entries.iter().take(MAX_FEATURES).find(|(key, _)| keys.contains(key)).map(|&(_, value)| value)
    }

    /// For what cannot be edited, a hash of all that would have to be.
    pub fn opaque(self, item: Item) -> u64 {
        match self.node(item) {
            Some(node) if node.is_function() => self.heap.code_identity(node.tag),
            Some(node) if node.shape == Shape::Opaque => {
                let entries = self.snapshot.entries(node).iter();
                let entries: Vec<_> = entries.map(|&(key, value)| (key, self.opaque(value))).collect();
                signature((self.heap.pool.type_of(item), entries))
            }
            _ => self.content(item),
        }
    }
}
