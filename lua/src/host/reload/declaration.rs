//! Merging one declaration, things and Lua values together: a top level, a module, or one run of a prefab.

use ruleyard_runtime::{Id, Kind};
use rustc_hash::FxHashMap;

use super::heap::Heap;
use super::heap::inputs::Edited;
use super::heap::merge::{Journal, Merge};
use super::heap::names::AccessPath;
use super::heap::pairing::{Pairing, Pairs};
use super::heap::snapshot::{HeapSnapshot, Shape, SideValues};
use super::notes::Notes;
use super::things::{Before, Merger, Plan};
use crate::engine::{Record, Root};
use crate::error::Result;
use crate::vm::Handle;
use crate::vm::pool::Item;

/// A declaration that has run.
pub(super) struct Declared {
    pub records: Vec<Record>,
    pub snapshot: HeapSnapshot,
    /// What `tostring` gave its values.
    pub numbers: Vec<i64>,
}

/// All that one stage of a save has to tell.
#[derive(Default)]
pub(super) struct Findings {
    pub notes: Notes,
    pub journal: Journal,
    /// Each thing that has been given another function, with the old and the new.
    pub handlers: Vec<(Id, Item, Item)>,
}

/// A new declaration beside the old.
pub(super) struct Comparison<'r> {
    before: Before<'r>,
    pub old: HeapSnapshot,
    pub new: Declared,
    pub plan: Plan,
    pairs: Pairs,
    differing: Vec<(usize, usize)>,
}

/// `data` is made when it is first read, so one side may have none. Pairing needs a table on both.
fn ensure_data_tables(
    heap: &Heap,
    live: Id,
    (old, ours): (&mut HeapSnapshot, usize),
    (new, theirs): (&mut HeapSnapshot, usize),
) {
    let give = |snapshot: &mut HeapSnapshot, index: usize, data: Item| {
        snapshot.add(data, Shape::Table, AccessPath::Data(snapshot.parts[index].handle));
        snapshot.parts[index].data = data;
    };
    let (was, now) = (old.parts[ours].data, new.parts[theirs].data);
    if was.is_nil() && new.find(now).is_some() && live != Id::NOTHING {
        let data = heap.pool.add(heap.engine.data_of(live));
        if old.find(data).is_none() {
            give(old, ours, data);
        }
    } else if now.is_nil() && old.find(was).is_some() {
        give(new, theirs, heap.pool.add(heap.engine.lua().table()));
    }
}

/// Has each snapshot name every outer table that either declaration wrote into, and returns those.
fn share_written_tables(old: &mut HeapSnapshot, new: &mut HeapSnapshot) -> Vec<Item> {
    let written = old.nodes().iter().chain(new.nodes()).filter(|node| node.shape == Shape::Written);
    let tables: Vec<Item> = written.map(|node| node.item).collect();
    for &table in &tables {
        old.add(table, Shape::Written, AccessPath::Unseen);
        new.add(table, Shape::Written, AccessPath::Unseen);
    }
    tables
}

impl<'r> Comparison<'r> {
    /// Finds which things and values are the same. Nothing that a script can see is changed.
    pub fn new(heap: &Heap, before: Before<'r>, mut old: HeapSnapshot, mut new: Declared) -> Self {
        let plan = Plan::new(heap.engine, before, &new.records);
        let partners = || plan.partners.iter().enumerate().filter_map(|(index, partner)| Some(((*partner)?, index)));
        for (ours, theirs) in partners() {
            heap.redirect(new.snapshot.parts[theirs].handle, old.parts[ours].handle);
            if !plan.recreate[theirs] {
                ensure_data_tables(heap, before.live[ours], (&mut old, ours), (&mut new.snapshot, theirs));
            }
        }
        let written = share_written_tables(&mut old, &mut new.snapshot);
        let mut pairing = Pairing::new(heap, &old, &new.snapshot);
        old.roots.iter().zip(&new.snapshot.roots).for_each(|(&ours, &theirs)| pairing.force_pair(ours, theirs));
        for table in written {
            pairing.force_pair(table, table);
        }
        for (ours, theirs) in partners() {
            let (was, now) = (old.parts[ours], new.snapshot.parts[theirs]);
            pairing.visit_code(was.code, now.code);
            if !plan.recreate[theirs] {
                pairing.visit(was.data, now.data);
            }
        }
        let pairs = pairing.finish();
        Self { before, old, new, plan, pairs, differing: Vec::new() }
    }

    fn merge<'s, 'a>(&'s self, heap: &'s Heap<'a>) -> Merge<'s, 'a> {
        Merge { heap, old: &self.old, new: &self.new.snapshot, pairs: &self.pairs }
    }

    /// The numbers that `tostring` should have given, if they are not those that it gave: each value has to show as
    /// the live one that it stands for, and a new one as no other. `last` is the greatest that was given out before.
    pub fn better_numbers(&self, heap: &Heap, last: i64) -> Option<Vec<i64>> {
        if self.new.numbers.is_empty() {
            return None;
        }
        let numbers = heap.engine.table(Root::Numbers);
        let mut wanted: FxHashMap<i64, i64> = FxHashMap::default();
        for (value, number) in numbers.entries() {
            if let Some((index, number)) = self.new.snapshot.index_of(heap.pool.add(value)).zip(number.as_integer()) {
                let live = self.pairs.old_of(index).map(|old| heap.pool.value(self.old.nodes()[old].item));
                let own = if number > last { number } else { 0 };
                wanted.insert(number, live.and_then(|live| numbers.get(live).as_integer()).unwrap_or(own));
            }
        }
        if wanted.iter().all(|(given, wanted)| given == wanted) {
            return None;
        }
        let taken: rustc_hash::FxHashSet<i64> = wanted.values().copied().collect();
        let better = |given: &i64| wanted.get(given).copied().unwrap_or(if taken.contains(given) { 0 } else { *given });
        Some(self.new.numbers.iter().map(better).map(|number| if number > last { 0 } else { number }).collect())
    }

    /// Has each new value stand for its live one. Still nothing that a script can see is changed.
    pub fn link(&mut self, heap: &Heap, findings: &mut Findings) {
        self.differing = self.merge(heap).link(&mut findings.journal);
        let numbers = heap.engine.table(Root::Numbers);
        for (_, new) in self.pairs.iter().filter(|_| !self.new.numbers.is_empty()) {
            let item = self.new.snapshot.nodes()[new].item;
            let [new, live] = [item, heap.resolve(item)].map(|item| heap.pool.value(item));
            if !numbers.get(&new).is_nil() && numbers.get(&live).is_nil() {
                numbers.set_object(live, numbers.get(new));
            }
        }
    }

    /// What applying it will change, once it is [linked](Self::link).
    pub fn edited(&self, heap: &Heap) -> Edited {
        let mut edited = Edited { things: self.plan.changes_things(), ..Edited::default() };
        edited.values.extend(self.plan.edited.iter().map(|&id| heap.stored(Root::Handles, id)));
        for &pair in &self.differing {
            let item = self.old.nodes()[pair.0].item;
            edited.values.insert(item);
            if self.old.roots.first() == Some(&item) {
                edited.globals.extend(self.merge(heap).edited_keys(pair));
            }
        }
        edited
    }

    /// The live things of a kind that are to have another function, once it is [linked](Self::link).
    pub fn given_other_code(&self, heap: &Heap, kind: Kind) -> impl Iterator<Item = Id> {
        let of_kind = self.new.records.iter().enumerate().filter(move |(_, record)| record.kind == kind);
        of_kind.filter_map(move |(index, _)| {
            let old = self.plan.partners[index]?;
            let is_same = heap.equivalent(self.old.parts[old].code, self.new.snapshot.parts[index].code);
            (!is_same).then_some(self.before.live[old])
        })
    }

    /// Writes the differences into the live world and heap, once it is [linked](Self::link), and leaves the new records in
    /// live ids. Returns the live thing for each id that they had.
    pub fn apply(&mut self, heap: &Heap, findings: &mut Findings) -> Result<FxHashMap<Id, Id>> {
        let engine = heap.engine;
        let live = Merger::merge(engine, &mut findings.notes, &mut self.plan, self.before, &mut self.new.records)?;
        for (record, part) in self.new.records.iter().zip(&self.new.snapshot.parts) {
            // The handle itself may lie where no walk goes, as in a read-only view.
            heap.pool.value(part.handle).write(Handle(record.id));
            heap.redirect(part.handle, heap.stored(Root::Handles, record.id));
        }
        self.merge(heap).apply(&self.differing, &mut findings.journal);
        for (index, record) in self.new.records.iter().enumerate().filter(|(_, record)| record.id != Id::NOTHING) {
            let continued = self.plan.partners[index].filter(|&old| self.before.live[old] == record.id);
            let was = continued.map_or_else(SideValues::default, |old| self.old.parts[old]);
            let now = self.new.snapshot.parts[index];
            for (root, was, now) in [(Root::Code, was.code, now.code), (Root::Data, was.data, now.data)] {
                if !heap.equivalent(was, now) {
                    engine.store(root, record.id, heap.pool.value(heap.resolve(now)));
                }
            }
            let is_other_code = !matches!(record.kind, Kind::Task | Kind::Machine)
                && !heap.same_code(was.code, now.code)
                && (self.old.find(was.code).is_some() || !heap.equivalent(was.code, now.code));
            if continued.is_some() && is_other_code {
                findings.handlers.push((record.id, was.code, now.code));
            }
            if continued.is_some() && !heap.equivalent(was.data, now.data) {
                let path = engine.world().path(record.id);
                findings.notes.changed.add(|| format!("{path}.data {} → {}", heap.show(was.data), heap.show(now.data)));
            }
        }
        Ok(live)
    }

    /// The new declaration, with the variables that only the old one had, as the next save is to find it.
    pub fn into_baseline(mut self) -> Declared {
        self.new.snapshot.keep_removed_variables(&self.old, |old| self.pairs.is_continued(old));
        self.new
    }
}
