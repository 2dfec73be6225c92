//! Which prefabs and modules could declare something else after a save. The others need not be run again.

use rustc_hash::FxHashSet;

use super::code::CodeStatus;
use super::{Heap, PerItem};
use crate::engine::Root;
use crate::vm::pool::{Item, Type};

/// The fields and methods by which code can come upon a thing that it holds no handle of.
const LOOKUPS: [&str; 15] = [
    "detected", "get", "holder", "object", "objects", "owner", "parent", "portals", "raycast", "rezzer", "room",
    "root", "route", "scan", "to",
];
/// The functions that read other files than scripts.
const READERS: [&str; 2] = ["data", "tiled"];

/// What a save changes at the top level.
#[derive(Default)]
pub(in crate::host::reload) struct Edited {
    /// Live tables, variables and functions, and the handles of things.
    pub values: FxHashSet<Item>,
    pub globals: FxHashSet<Item>,
    /// Whether any thing has come, gone or been given other options.
    pub things: bool,
    /// Whether any file but a script has changed.
    pub data_files: bool,
}

/// All that some roots could read. Nearly every function can reach the globals, so of those only the ones are followed
/// whose names are in its code.
struct Graph<'h, 'a> {
    heap: &'h Heap<'a>,
    edited: &'h Edited,
    globals: Item,
    /// The `data` of every living thing.
    all_data: Item,
    seen: PerItem<bool>,
    open: Vec<Item>,
    /// Each value with one that holds it.
    holders: Vec<(Item, Item)>,
    affected: Vec<Item>,
}

impl Graph<'_, '_> {
    fn add(&mut self, item: Item, holder: Item) {
        if matches!(
            self.heap.pool.type_of(item),
            Type::Table | Type::Closure | Type::Variable | Type::Handle | Type::Prototype
        ) {
            self.holders.push((item, holder));
            if !self.seen.get(item) {
                self.seen.set(item, true);
                self.open.push(item);
            }
        }
    }

    fn enter(&mut self, item: Item, entries: &mut Vec<(Item, Item)>) {
        let (heap, pool) = (self.heap, &self.heap.pool);
        if self.edited.values.contains(&item) || (item == self.all_data && self.edited.things) {
            return self.affected.push(item);
        }
        match pool.type_of(item) {
            Type::Table => {
                pool.references(item, entries);
                entries.drain(..).flat_map(|(key, value)| [key, value]).for_each(|held| self.add(held, item));
                self.add(pool.metatable(item), item);
            }
            Type::Variable => self.add(pool.read(item), item),
            Type::Closure if !heap.definition(pool.prototype_of(item)).is_library => {
                let prototype = pool.prototype_of(item);
                self.add(prototype, item);
                for (capture, variable) in heap.definition(prototype).compiled.captures.iter().zip(pool.variables(item))
                {
                    if pool.read(variable) != self.globals || capture.name != pool.add("_ENV") {
                        self.add(variable, item);
                    }
                }
            }
            Type::Prototype => self.enter_code(item),
            Type::Handle => {
                if let Some(id) = pool.value(item).id().filter(|&id| heap.engine.world().kind(id).is_some()) {
                    self.add(heap.stored(Root::Data, id), item);
                }
            }
            _ => {}
        }
    }

    fn enter_code(&mut self, prototype: Item) {
        let (heap, pool) = (self.heap, &self.heap.pool);
        let compiled = &heap.definition(prototype).compiled;
        if matches!(heap.code_status(prototype), CodeStatus::Edited(_) | CodeStatus::Removed) {
            return self.affected.push(prototype);
        }
        compiled.children.iter().for_each(|&child| self.add(child, prototype));
        self.add(heap.sandbox_table("strings"), prototype);
        self.add(pool.metatable(self.globals), prototype);
        for &name in compiled.constants.iter().filter(|&&constant| pool.type_of(constant) == Type::String) {
            self.add(pool.get(self.globals, name), prototype);
            let word = heap.text(name);
            if self.edited.globals.contains(&name) || (self.edited.data_files && READERS.contains(&&*word)) {
                self.affected.push(prototype);
            }
            match &*word {
                "load" | "_ENV" => self.add(self.globals, prototype),
                "require" => {
                    let mut modules = Vec::new();
                    pool.references(heap.sandbox_table("modules"), &mut modules);
                    // These two lead to everything, and are seldom required.
                    modules.retain(|&(name, _)| !matches!(&*heap.text(name), "_G" | "package"));
                    for (_, module) in modules {
                        self.add(module, prototype);
                    }
                }
                word if LOOKUPS.contains(&word) => self.add(self.all_data, prototype),
                _ => {}
            }
        }
    }
}

impl Heap<'_> {
    /// A set that has each of `roots` from which something edited can be reached.
    pub fn affected(&self, edited: &Edited, roots: impl Iterator<Item = Item>) -> FxHashSet<Item> {
        let mut affected = FxHashSet::default();
        if edited.values.is_empty() && !edited.things && !edited.data_files && !self.code.differs {
            return affected;
        }
        let mut graph = Graph {
            heap: self,
            edited,
            globals: self.sandbox_table("env"),
            all_data: self.pool.add(self.engine.living_only(Root::Data)),
            seen: PerItem::default(),
            open: Vec::new(),
            holders: Vec::new(),
            affected: Vec::new(),
        };
        roots.for_each(|root| graph.add(root, Item::NIL));
        let mut entries = Vec::new();
        while let Some(item) = graph.open.pop() {
            graph.enter(item, &mut entries);
        }
        let Graph { mut holders, affected: mut open, .. } = graph;
        holders.sort_unstable_by_key(|(item, _)| item.index());
        while let Some(item) = open.pop() {
            if !item.is_nil() && affected.insert(item) {
                let first = holders.partition_point(|(held, _)| held.index() < item.index());
                open.extend(holders[first..].iter().take_while(|(held, _)| *held == item).map(|&(_, holder)| holder));
            }
        }
        affected
    }
}
