//! Which live value each value of a rerun stands for.
//!
//! What a prefab declared is not copied when it is spawned, which would slow every spawn. The old text is run again
//! instead, and what that makes is laid beside the live values.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Heap;
use super::snapshot::{HeapSnapshot, Node, Shape, SideValues};
use crate::host::reload::align::{Alignment, Side, signature};
use crate::vm::pool::{Item, Type};

struct Search<'s, 'a> {
    heap: &'s Heap<'a>,
    rerun: &'s HeapSnapshot,
    is_own: &'s dyn Fn(Item) -> bool,
    taken: FxHashSet<Item>,
    open: Vec<(&'s Node, Item)>,
    /// Live closures that were met in the place of others.
    moved_closures: Vec<Item>,
}

impl<'s> Search<'s, '_> {
    fn visit(&mut self, declared: Item, live: Item) {
        let (heap, pool) = (self.heap, &self.heap.pool);
        let kind = pool.type_of(live);
        if kind.is_plain() || declared == live || !(self.is_own)(live) {
            return;
        }
        if kind == Type::Vector && heap.equivalent(declared, live) {
            return heap.redirect(declared, live);
        }
        let fits = |node: &&Node| {
            let same_code = || heap.code_identity(node.tag) == heap.code_identity(pool.prototype_of(live));
            heap.replacement_of(declared).is_none()
                && pool.type_of(declared) == kind
                && (!node.is_function() || same_code())
        };
        match self.rerun.find(declared).filter(fits) {
            Some(node) if self.taken.insert(live) => {
                heap.redirect(declared, live);
                self.open.push((node, live));
            }
            _ => self.moved_closures.extend((kind == Type::Closure).then_some(live)),
        }
    }

    fn follow(&mut self, node: &'s Node, live: Item) {
        let (heap, pool) = (self.heap, &self.heap.pool);
        let entries = self.rerun.entries(node);
        match node.shape {
            Shape::Variable => self.visit(entries[0].1, pool.read(live)),
            Shape::Function => {
                let definition = heap.definition(pool.prototype_of(live));
                for (capture, variable) in definition.compiled.captures.iter().zip(pool.variables(live)) {
                    let declared = entries.iter().find(|&&(name, _)| name == capture.name);
                    self.visit(declared.map_or(Item::NIL, |&(_, declared)| declared), variable);
                }
            }
            Shape::Table | Shape::Written => {
                let length = self.rerun.list_length(heap, node).unwrap_or(0);
                let (items, fields) = entries.split_at(length);
                if items.iter().any(|&(_, value)| self.rerun.find(value).is_some()) {
                    let lives = (1..).map(|at| pool.get(live, Item::position(at))).take_while(|item| !item.is_nil());
                    self.visit_aligned(
                        &items.iter().map(|&(_, value)| value).collect::<Vec<_>>(),
                        &lives.collect::<Vec<_>>(),
                    );
                }
                self.visit_own_keys(fields, live);
                for &(key, value) in fields {
                    self.visit(value, pool.get(live, heap.resolve(key)));
                }
                self.visit(node.tag, pool.metatable(live));
            }
            Shape::Opaque if pool.type_of(live) == Type::Closure => {
                entries
                    .iter()
                    .zip(heap.wrapped_threads(live))
                    .for_each(|(&(_, ours), theirs)| self.visit(ours, theirs));
            }
            Shape::Opaque => {}
        }
    }

    fn visit_own_keys(&mut self, fields: &[(Item, Item)], live: Item) {
        let pool = &self.heap.pool;
        let is_made =
            |&key: &Item| matches!(pool.type_of(key), Type::Table | Type::Closure | Type::Vector) && (self.is_own)(key);
        let declared: Vec<_> = fields.iter().map(|&(key, _)| key).filter(is_made).collect();
        if !declared.is_empty() {
            let mut entries = Vec::new();
            pool.references(live, &mut entries);
            self.visit_aligned(&declared, &entries.iter().map(|&(key, _)| key).filter(is_made).collect::<Vec<_>>());
        }
    }

    /// Play may have taken some of them out, put others in, and changed the rest.
    fn visit_aligned(&mut self, declared: &[Item], live: &[Item]) {
        let (heap, pool) = (self.heap, &self.heap.pool);
        let top = |item: Item| match pool.type_of(item) {
            Type::Table => 0,
            Type::Closure => heap.code_identity(pool.prototype_of(item)),
            _ => heap.token(item),
        };
        let features = |item: Item| {
            let mut entries = Vec::new();
            if pool.type_of(item) == Type::Table {
                pool.entries(item, &mut entries);
            }
            entries
                .into_iter()
                .map(|(key, value)| signature((top(key), top(value))))
                .chain([top(item)])
                .collect::<Vec<_>>()
        };
        let features = [declared, live].map(|items| items.iter().map(|&item| features(item)).collect::<Vec<_>>());
        let content = |side: Side, at: usize| Some(signature(&features[side as usize][at]));
        let mut alignment = Alignment::new(declared.len(), live.len());
        alignment.by_signature(content);
        if alignment.differing_positions(content).is_some_and(|count| count <= alignment.unmatched()) {
            alignment.by_position();
        }
        alignment.by_features(|side, at| features[side as usize][at].clone(), |_, _| true).by_place(|_, _| true);
        alignment.pairs().for_each(|(old, new)| self.visit(declared[old], live[new]));
    }

    fn follow_all(&mut self) {
        while let Some((node, live)) = self.open.pop() {
            self.follow(node, live);
        }
    }

    /// Play may have put one declared function where another was, as a state machine does. Such are known by their code.
    fn visit_moved_closures(&mut self) {
        const MAX_MOVED: usize = 256;
        let (heap, pool) = (self.heap, &self.heap.pool);
        let mut lone: FxHashMap<u64, Option<Item>> = FxHashMap::default();
        for node in self.rerun.nodes().iter().filter(|node| node.is_function()) {
            lone.entry(heap.code_identity(node.tag)).and_modify(|one| *one = None).or_insert(Some(node.item));
        }
        let mut seen = FxHashSet::default();
        while let Some(closure) = self.moved_closures.pop().filter(|_| seen.len() < MAX_MOVED) {
            if !seen.insert(closure) || heap.definition(pool.prototype_of(closure)).is_library {
                continue;
            }
            match lone.get(&heap.code_identity(pool.prototype_of(closure))) {
                Some(&Some(declared)) => self.visit(declared, closure),
                _ => {
                    pool.variables(closure).into_iter().for_each(|variable| self.visit(Item::NIL, pool.read(variable)));
                }
            }
            self.follow_all();
            // What only a function that is no longer held could reach is found by its name.
            let definition = heap.definition(pool.prototype_of(closure));
            for (capture, variable) in definition.compiled.captures.iter().zip(pool.variables(closure)) {
                let is_named =
                    |node: &&Node| self.rerun.variable_name(node).is_some_and(|(_, name)| name == capture.name);
                let mut named = self.rerun.nodes().iter().filter(is_named);
                if let (Some(node), None) = (named.next(), named.next()) {
                    self.visit(node.item, variable);
                }
            }
            self.follow_all();
        }
    }
}

impl Heap<'_> {
    /// Gives a rerun's snapshot in live values, where there are such. `live` has what Lua keeps for the live thing of
    /// each of its own, and `is_own` tells the values that the first run may have made.
    pub fn identify(
        &self,
        mut rerun: HeapSnapshot,
        live: &[SideValues],
        is_own: &dyn Fn(Item) -> bool,
    ) -> HeapSnapshot {
        rerun.parts.iter().zip(live).for_each(|(declared, live)| self.redirect(declared.handle, live.handle));
        let written = rerun.nodes().iter().filter(|node| node.shape == Shape::Written);
        let open = written.map(|node| (node, node.item)).collect();
        let mut search =
            Search { heap: self, rerun: &rerun, is_own, taken: FxHashSet::default(), open, moved_closures: Vec::new() };
        for (declared, live) in rerun.parts.iter().zip(live) {
            search.visit(declared.code, live.code);
            search.visit(declared.data, live.data);
        }
        search.follow_all();
        if !search.moved_closures.is_empty() {
            search.visit_moved_closures();
        }
        rerun.map(|item| self.resolve(item));
        rerun.indexed()
    }
}
