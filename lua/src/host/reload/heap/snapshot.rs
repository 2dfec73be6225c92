//! A copy of the tables, functions and variables that a declaration made, as it left them.

use std::ops::Range;

use ruleyard_runtime::Id;
use rustc_hash::{FxHashMap, FxHashSet};

use super::names::AccessPath;
use super::{Heap, PerItem};
use crate::engine::{Record, Root};
use crate::vm::Table;
use crate::vm::pool::{Item, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::host::reload) enum Shape {
    /// Its entries are its own, and its tag is its metatable.
    Table,
    /// A table that was there before. Its entries are those that the declaration wrote.
    Written,
    /// Its entries are the name and the variable of each capture, and its tag is its prototype.
    Function,
    /// Its one entry is its name and its value, and its tag is the name of its chunk.
    Variable,
    /// What cannot be edited, only replaced: a coroutine, a read-only view, a function that a library made. Its entries
    /// are what it is known by.
    Opaque,
}

#[derive(Clone)]
pub(in crate::host::reload) struct Node {
    pub item: Item,
    pub tag: Item,
    pub shape: Shape,
    /// Whether an earlier text declared it, and it is kept only in case a later one has it again.
    pub is_removed: bool,
    /// How many places hold it, its own fields apart.
    pub uses: u32,
    /// The first way by which it was reached.
    pub path: AccessPath,
    entries: Range<u32>,
}

impl Node {
    pub fn is_function(&self) -> bool {
        self.shape == Shape::Function
    }
}

/// What Lua keeps for one thing.
#[derive(Clone, Copy, Default)]
pub(in crate::host::reload) struct SideValues {
    pub handle: Item,
    pub code: Item,
    pub data: Item,
}

impl SideValues {
    pub fn of(heap: &Heap, id: Id) -> Self {
        let [handle, code, data] = [Root::Handles, Root::Code, Root::Data].map(|root| heap.stored(root, id));
        Self { handle, code, data }
    }
}

/// What a declaration wrote into a table that was there before.
pub(in crate::host::reload) type Writes = (Item, Vec<(Item, Item)>);

/// Where each value's node is. Values are numbered about as they are reached, so a list is read nearly in order, where
/// a large map would miss the cache at every step. But each list is as long as the pool, so only a top level has one.
#[derive(Clone)]
enum NodeIndex {
    Sparse(FxHashMap<Item, u32>),
    Dense(PerItem<Option<u32>>),
}

impl Default for NodeIndex {
    fn default() -> Self {
        Self::Sparse(FxHashMap::default())
    }
}

impl NodeIndex {
    fn get(&self, item: Item) -> Option<usize> {
        match self {
            Self::Sparse(map) => map.get(&item).map(|&index| index as usize),
            Self::Dense(list) => list.get(item).map(|index| index as usize),
        }
    }

    fn insert(&mut self, item: Item, index: usize) {
        match self {
            Self::Sparse(map) => drop(map.insert(item, index as u32)),
            Self::Dense(list) => list.set(item, Some(index as u32)),
        }
    }

    fn clear(&mut self) {
        match self {
            Self::Sparse(map) => map.clear(),
            Self::Dense(list) => *list = PerItem::default(),
        }
    }
}

#[derive(Clone, Default)]
pub(in crate::host::reload) struct HeapSnapshot {
    nodes: Vec<Node>,
    entries: Vec<(Item, Item)>,
    index: NodeIndex,
    /// One for each of its things.
    pub parts: Vec<SideValues>,
    /// The tables of its sandbox, if it is a top level.
    pub roots: Vec<Item>,
    /// For a table, the first top-level local that held it: the name of the chunk, and its own.
    pub local_names: FxHashMap<Item, (Item, Item)>,
}

struct SnapshotBuilder<'h, 'a> {
    heap: &'h Heap<'a>,
    /// The ages of what the declaration made.
    ages: Range<i64>,
    snapshot: HeapSnapshot,
}

impl SnapshotBuilder<'_, '_> {
    fn visit(&mut self, item: Item, path: AccessPath) {
        let pool = &self.heap.pool;
        let shape = match pool.type_of(item) {
            Type::Table => Shape::Table,
            Type::Closure => Shape::Function,
            Type::Variable => Shape::Variable,
            Type::Thread | Type::Native => Shape::Opaque,
            _ => return,
        };
        if self.ages.contains(&pool.age(item)) {
            let index = self.snapshot.add(item, shape, path);
            self.snapshot.nodes[index].uses += 1;
        }
    }

    /// Copies one node's entries, and visits what they hold. A variable's tag is set by the function that has it.
    fn copy(&mut self, index: usize) {
        let (heap, pool) = (self.heap, &self.heap.pool);
        let Node { item, path, shape, .. } = self.snapshot.nodes[index];
        let (node, entries) = (&mut self.snapshot.nodes[index], &mut self.snapshot.entries);
        let start = entries.len();
        let numbered = |items: Vec<Item>| (1..).map(Item::position).zip(items);
        match (pool.type_of(item), path) {
            _ if shape == Shape::Written => {}
            (Type::Table, _) => {
                node.tag = pool.metatable(item);
                let contents = if node.tag.is_nil() { item } else { heap.unfrozen(item) };
                if contents != item {
                    node.shape = Shape::Opaque;
                }
                pool.entries(contents, entries);
            }
            (Type::Variable, AccessPath::Variable(_, name)) => entries.push((name, pool.read(item))),
            (Type::Closure, _) => {
                node.tag = pool.prototype_of(item);
                let definition = heap.definition(node.tag);
                if definition.is_library {
                    node.shape = Shape::Opaque;
                    entries.extend(numbered(heap.wrapped_threads(item)));
                } else {
                    entries.extend(definition.compiled.captures.iter().map(|it| it.name).zip(pool.variables(item)));
                }
            }
            (Type::Thread, _) => entries.extend(numbered(heap.body_of(item).into_iter().collect())),
            _ => entries.extend(numbered(pool.native_strings(item))),
        }
        if shape != Shape::Written {
            node.entries = start as u32..entries.len() as u32;
        }
        self.visit_children(index);
    }

    fn visit_children(&mut self, index: usize) {
        let Node { item, tag, shape, path, entries, .. } = self.snapshot.nodes[index].clone();
        for at in entries {
            let (key, value) = self.snapshot.entries[at as usize];
            match shape {
                Shape::Table | Shape::Written => {
                    for (held, path) in [(key, AccessPath::Key(item)), (value, AccessPath::Field(item, key))] {
                        if held != item {
                            self.visit(held, path);
                        }
                    }
                }
                Shape::Function => {
                    let count = self.snapshot.nodes.len();
                    self.visit(value, AccessPath::Variable(value, key));
                    if let Some(variable) = self.snapshot.nodes.get_mut(count) {
                        variable.tag = self.heap.definition(tag).compiled.source;
                    }
                }
                Shape::Variable => self.visit(value, path),
                Shape::Opaque => self.visit(value, AccessPath::Within(item)),
            }
        }
        if shape == Shape::Table && tag != item {
            self.visit(tag, AccessPath::Metatable(item));
        }
    }

    fn finish(mut self, records: &[Record]) -> HeapSnapshot {
        self.snapshot.parts = records.iter().map(|record| SideValues::of(self.heap, record.id)).collect();
        for index in 0..records.len() {
            let SideValues { handle, code, data } = self.snapshot.parts[index];
            self.visit(data, AccessPath::Data(handle));
            self.visit(code, AccessPath::Code(handle));
        }
        let mut done = 0;
        while done < self.snapshot.nodes.len() {
            self.copy(done);
            done += 1;
        }
        self.snapshot
    }
}

impl Heap<'_> {
    pub(super) fn unfrozen(&self, table: Item) -> Item {
        self.pool.value(table).as_table().map_or(table, |table| self.pool.add(self.engine.unfrozen(table)))
    }

    /// All that is followed of a function of our own library: the coroutine of one that `coroutine.wrap` made.
    pub(super) fn wrapped_threads(&self, closure: Item) -> Vec<Item> {
        let values = self.pool.variables(closure).into_iter().map(|variable| self.pool.read(variable));
        values.filter(|&value| self.pool.type_of(value) == Type::Thread).collect()
    }

    /// The function that a coroutine was made with, unless it has ended.
    fn body_of(&self, thread: Item) -> Option<Item> {
        let mut lowest = None;
        self.pool.visit_stack(thread, |value, _| *lowest.insert(value));
        lowest.filter(|&value| self.pool.type_of(value) == Type::Closure)
    }
}

impl HeapSnapshot {
    /// Of a prefab or a module that has run, and has made values of these ages.
    pub fn take(heap: &Heap, ages: Range<i64>, records: &[Record], writes: Vec<Writes>) -> Self {
        let mut snapshot = Self::default();
        for (table, entries) in writes {
            let index = snapshot.add(table, Shape::Written, AccessPath::Unseen);
            let start = snapshot.entries.len() as u32;
            snapshot.entries.extend(entries);
            snapshot.nodes[index].entries = start..snapshot.entries.len() as u32;
        }
        SnapshotBuilder { heap, ages, snapshot }.finish(records)
    }

    /// Of the top level that has just run.
    pub fn of_top_level(heap: &Heap, records: &[Record]) -> Self {
        let born = heap.engine.table(Root::Sandbox).get("born").as_integer().unwrap_or(0);
        let snapshot = Self { index: NodeIndex::Dense(PerItem::default()), ..Self::default() };
        let mut builder = SnapshotBuilder { heap, ages: born..i64::MAX, snapshot };
        for (root, path) in heap.sandbox_roots() {
            builder.visit(root, path);
            builder.snapshot.roots.push(root);
        }
        let mut snapshot = builder.finish(records);
        let noted = heap.engine.lua().take_locals();
        let noted: Vec<_> = noted.iter().flat_map(Table::items).map(|value| heap.pool.add(value)).collect();
        // A number stands for a table that nothing can reach, so that its name is known and it is not kept alive.
        for (index, note) in noted.chunks_exact(3).enumerate() {
            let table = if snapshot.find(note[2]).is_some() { note[2] } else { Item::position(index) };
            snapshot.local_names.entry(table).or_insert((note[0], note[1]));
        }
        snapshot
    }

    /// The index of a value's node, which is made with no entries if there is none.
    pub fn add(&mut self, item: Item, shape: Shape, path: AccessPath) -> usize {
        self.index.get(item).unwrap_or_else(|| {
            self.index.insert(item, self.nodes.len());
            self.nodes.push(Node { item, tag: Item::NIL, shape, is_removed: false, uses: 0, path, entries: 0..0 });
            self.nodes.len() - 1
        })
    }

    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    pub fn index_of(&self, item: Item) -> Option<usize> {
        self.index.get(item)
    }

    pub fn find(&self, item: Item) -> Option<&Node> {
        self.index_of(item).map(|index| &self.nodes[index])
    }

    pub fn entries(&self, node: &Node) -> &[(Item, Item)] {
        &self.entries[node.entries.start as usize..node.entries.end as usize]
    }

    /// How many of a table's entries are the items of a list. `None` if it has other numbers as keys too, or is none.
    pub fn list_length(&self, heap: &Heap, node: &Node) -> Option<usize> {
        let entries = self.entries(node);
        let length = (1..).zip(entries).take_while(|(at, (key, _))| key.as_position() == Some(*at)).count();
        let has_others = entries.get(length).is_some_and(|&(key, _)| heap.pool.type_of(key) == Type::Number);
        (node.shape == Shape::Table && !has_others).then_some(length)
    }

    /// What tells a variable from those of other names or files.
    pub fn variable_name(&self, node: &Node) -> Option<(Item, Item)> {
        (node.shape == Shape::Variable).then(|| (node.tag, self.entries(node)[0].0))
    }

    /// Puts other values in the place of all that it names. It cannot be searched until it is [indexed](Self::indexed).
    pub fn map(&mut self, mut to: impl FnMut(Item) -> Item) {
        self.index.clear();
        for node in &mut self.nodes {
            node.item = to(node.item);
            node.tag = to(node.tag);
            node.path = node.path.map(&mut to);
        }
        self.entries.iter_mut().for_each(|entry| *entry = (to(entry.0), to(entry.1)));
        for part in &mut self.parts {
            *part = SideValues { handle: to(part.handle), code: to(part.code), data: to(part.data) };
        }
        self.roots.iter_mut().for_each(|root| *root = to(*root));
        self.local_names =
            self.local_names.iter().map(|(&table, &(chunk, name))| (to(table), (to(chunk), to(name)))).collect();
    }

    pub fn indexed(mut self) -> Self {
        for (index, node) in self.nodes.iter().enumerate() {
            self.index.insert(node.item, index);
        }
        self
    }

    /// Takes in a module's snapshot, as if this declaration had ended by running that module.
    pub fn absorb(&mut self, module: &Self) {
        for node in &module.nodes {
            let mut entries = module.entries(node).to_vec();
            let index = match (node.shape, self.index_of(node.item)) {
                (Shape::Written, Some(index)) => {
                    let written: FxHashSet<Item> = entries.iter().map(|&(key, _)| key).collect();
                    let own = self.entries(&self.nodes[index]).iter().filter(|(key, _)| !written.contains(key));
                    entries.splice(..0, own.copied());
                    index
                }
                (Shape::Written, None) | (_, Some(_)) => continue,
                (_, None) => {
                    let index = self.add(node.item, node.shape, node.path);
                    self.nodes[index] = node.clone();
                    index
                }
            };
            let start = self.entries.len() as u32;
            self.entries.extend(entries);
            self.nodes[index].entries = start..self.entries.len() as u32;
        }
        self.parts.extend(&module.parts);
    }

    /// Keeps the variables of `old` that this text lacks, with all under them, in case the next has them again.
    pub fn keep_removed_variables(&mut self, old: &Self, is_continued: impl Fn(usize) -> bool) {
        let mut names: FxHashSet<_> = self.nodes.iter().filter_map(|node| self.variable_name(node)).collect();
        let mut counts: FxHashMap<_, u32> = FxHashMap::default();
        old.nodes
            .iter()
            .filter_map(|node| old.variable_name(node))
            .for_each(|name| *counts.entry(name).or_default() += 1);
        let is_lacking =
            |node: &&Node| old.variable_name(node).is_some_and(|name| counts[&name] == 1 && names.insert(name));
        let mut open: Vec<Item> = old.nodes.iter().filter(is_lacking).map(|node| node.item).collect();
        while let Some(item) = open.pop() {
            let Some(index) = old.index_of(item).filter(|&index| !is_continued(index)) else { continue };
            let node = &old.nodes[index];
            if self.find(item).is_some() || !matches!(node.shape, Shape::Table | Shape::Variable) {
                continue;
            }
            let start = self.entries.len() as u32;
            self.entries.extend(old.entries(node));
            self.index.insert(item, self.nodes.len());
            self.nodes.push(Node { is_removed: true, entries: start..self.entries.len() as u32, ..node.clone() });
            open.extend(old.entries(node).iter().flat_map(|&(key, value)| [key, value]).chain([node.tag]));
        }
    }
}
