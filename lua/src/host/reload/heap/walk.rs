//! Going through all that a script holds: to learn what play can reach, and to put replacements in place.

use super::names::AccessPath;
use super::{Heap, PerItem};
use crate::engine::Root;
use crate::vm::pool::{Item, Type};

/// What a walk has found.
#[derive(Default)]
pub(in crate::host::reload) struct Reached {
    /// Nearest to the roots first.
    order: Vec<Item>,
    /// How many of those play can reach. The rest belong to things that have gone, and how long those are remembered
    /// differs between runs.
    in_play: usize,
    paths: PerItem<AccessPath>,
    is_in_play: PerItem<bool>,
    /// For each coroutine in play, the functions that it is in the middle of, innermost first.
    pub calls: Vec<Vec<Item>>,
}

impl Reached {
    pub fn all(&self) -> &[Item] {
        &self.order
    }

    pub fn in_play(&self) -> &[Item] {
        &self.order[..self.in_play]
    }

    pub fn has(&self, item: Item) -> bool {
        self.is_in_play.get(item)
    }

    /// The shortest way to a value in play.
    pub fn path(&self, item: Item) -> AccessPath {
        if self.has(item) { self.paths.get(item) } else { AccessPath::Unseen }
    }
}

struct Walk<'h, 'a> {
    heap: &'h Heap<'a>,
    replacing: bool,
    reached: Reached,
    done: usize,
    entries: Vec<(Item, Item)>,
}

impl Walk<'_, '_> {
    fn note(&mut self, item: Item, path: AccessPath) {
        let holds_references = matches!(
            self.heap.pool.type_of(item),
            Type::Table | Type::Closure | Type::Variable | Type::Thread | Type::Handle
        );
        if holds_references && self.reached.paths.get(item) == AccessPath::Unseen {
            self.reached.paths.set(item, path);
            self.reached.order.push(item);
        }
    }

    /// Returns what is to be held in the value's place.
    fn visit(&mut self, item: Item, path: AccessPath) -> Item {
        let current = if self.replacing { self.heap.current(item) } else { item };
        self.note(current, path);
        current
    }

    fn drain(&mut self) {
        while let Some(&item) = self.reached.order.get(self.done) {
            self.done += 1;
            self.enter(item);
        }
    }

    fn enter(&mut self, item: Item) {
        let (heap, pool) = (self.heap, &self.heap.pool);
        match pool.type_of(item) {
            Type::Table => self.enter_table(item),
            Type::Closure => self.enter_closure(item),
            Type::Thread => self.enter_thread(item),
            Type::Variable => {
                let value = pool.read(item);
                let current = self.visit(value, self.reached.paths.get(item));
                if current != value {
                    pool.write(item, current);
                }
            }
            _ => {
                if let Some(id) = pool.value(item).id().filter(|&id| heap.engine.world().kind(id).is_some()) {
                    self.visit(heap.stored(Root::Data, id), AccessPath::Data(item));
                }
            }
        }
    }

    fn enter_table(&mut self, table: Item) {
        let pool = &self.heap.pool;
        let mut entries = std::mem::take(&mut self.entries);
        pool.references(table, &mut entries);
        for (key, value) in entries.drain(..) {
            let new_key = self.visit(key, AccessPath::Key(table));
            let new_value = self.visit(value, AccessPath::Field(table, new_key));
            if new_key != key {
                pool.set(table, key, Item::NIL);
            }
            let must_write = if new_key == key { new_value != value } else { pool.get(table, new_key).is_nil() };
            if must_write {
                pool.set(table, new_key, new_value);
            }
        }
        self.entries = entries;
        let metatable = pool.metatable(table);
        let current = self.visit(metatable, AccessPath::Metatable(table));
        if current != metatable {
            pool.set_metatable(table, current);
        }
    }

    fn enter_closure(&mut self, closure: Item) {
        let (heap, pool) = (self.heap, &self.heap.pool);
        let prototype = pool.prototype_of(closure);
        let definition = heap.definition(prototype);
        if definition.is_library {
            return heap
                .wrapped_threads(closure)
                .into_iter()
                .for_each(|thread| self.note(thread, AccessPath::Within(closure)));
        }
        if self.replacing {
            heap.update_lines(prototype);
        }
        for (index, (variable, capture)) in
            pool.variables(closure).into_iter().zip(&definition.compiled.captures).enumerate()
        {
            let current = self.visit(variable, AccessPath::Variable(heap.resolve(variable), capture.name));
            if current != variable {
                pool.join(closure, index, current);
            }
        }
    }

    fn enter_thread(&mut self, thread: Item) {
        let mut calls = Vec::new();
        self.heap.pool.visit_stack(thread, |value, is_called| {
            // The caller of a function may still have a copy of it, which it will not call.
            if !is_called && !calls.contains(&value) {
                return self.visit(value, AccessPath::Within(thread));
            }
            if is_called && calls.last() != Some(&value) {
                calls.push(value);
            }
            self.note(value, AccessPath::Within(thread));
            value
        });
        self.reached.calls.push(calls);
    }

    /// Visits what a side table holds for living things.
    fn visit_side_table(&mut self, root: Root, path: fn(Item) -> AccessPath) {
        let (heap, pool) = (self.heap, &self.heap.pool);
        let handles = pool.add(heap.engine.root(Root::Handles));
        let mut entries = Vec::new();
        pool.references(pool.add(heap.engine.root(root)), &mut entries);
        let world = heap.engine.world();
        let mut living: Vec<_> = entries
            .into_iter()
            .filter_map(|(index, value)| {
                let handle = pool.get(handles, index);
                pool.value(handle).id().filter(|&id| world.alive(id)).map(|id| (world.age(id), handle, value))
            })
            .collect();
        living.sort_unstable_by_key(|&(age, ..)| age);
        for (_, handle, value) in living {
            self.visit(value, path(handle));
        }
    }
}

impl Heap<'_> {
    /// With `replacing`, each value gives way to what is [current](Self::current), and code takes its new lines.
    pub fn walk(&self, replacing: bool) -> Reached {
        let mut walk = Walk { heap: self, replacing, reached: Reached::default(), done: 0, entries: Vec::new() };
        // A variable is a better name for a module than its place among the loaded, so those come last.
        let [globals, prefabs, later @ ..] = self.sandbox_roots();
        for &(root, path) in &later {
            walk.reached.paths.set(root, path);
        }
        for (root, path) in [globals, prefabs] {
            walk.note(root, path);
        }
        walk.visit_side_table(Root::Data, AccessPath::Data);
        walk.visit_side_table(Root::Code, AccessPath::Code);
        walk.drain();
        walk.reached.order.extend(later.map(|(root, _)| root));
        walk.visit_side_table(Root::SpawnData, AccessPath::Data);
        let mut waiting = Vec::new();
        self.pool.references(self.pool.add(self.engine.root(Root::Waiting)), &mut waiting);
        for (_, thread) in waiting {
            walk.note(thread, AccessPath::Waiting);
        }
        walk.drain();

        let threads = walk.reached.calls.len();
        let reached = &mut walk.reached;
        reached.in_play = reached.order.len();
        reached.order.iter().for_each(|&item| reached.is_in_play.set(item, true));
        for root in [Root::Code, Root::Data, Root::SpawnData, Root::Chunks] {
            walk.enter_table(self.pool.add(self.engine.root(root)));
        }
        walk.drain();
        walk.reached.calls.truncate(threads);
        walk.reached
    }
}
