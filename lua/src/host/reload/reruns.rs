//! What play has declared: spawned objects, effects, and modules that it was the first to require.
//!
//! The old text and the new are both run again, on a copy of the world, and only their differences apply. Whatever else
//! the two runs do is undone.

use std::ops::Range;
use std::rc::Rc;

use ruleyard_runtime::{Id, Kind, World};
use rustc_hash::{FxHashMap, FxHashSet};

use super::declaration::{Comparison, Declared, Findings};
use super::heap::Heap;
use super::heap::backup::Backup;
use super::heap::snapshot::{HeapSnapshot, SideValues, Writes};
use super::matching::match_records;
use super::things::{Before, mapped};
use crate::engine::{Declaration, Instance, PlayedModule, Recipe, Record, Root};
use crate::error::{Error, Result};
use crate::schema::val::Val;
use crate::vm::pool::{Item, Type};

/// What the old text would declare now, in live values.
pub(super) struct Rerun {
    pub declared: Declared,
    /// The live thing for each of its records.
    pub live: Vec<Id>,
}

impl Rerun {
    /// `born` is the least age of what the first run made. `top_level` has what is certainly none of that.
    fn new(heap: &Heap, mut declared: Declared, live: Vec<Id>, born: i64, top_level: &HeapSnapshot) -> Self {
        let counterparts: FxHashMap<Id, Id> =
            declared.records.iter().map(|record| record.id).zip(live.iter().copied()).collect();
        for record in &mut declared.records {
            record.options = mapped(&record.options, |id| Some(counterparts.get(&id).copied().unwrap_or(id)));
        }
        let parts: Vec<SideValues> = live.iter().map(|&id| SideValues::of(heap, id)).collect();
        let is_own = |item| heap.pool.age(item) >= born && top_level.find(item).is_none();
        declared.snapshot = heap.identify(declared.snapshot, &parts, &is_own);
        Self { declared, live }
    }

    /// Applies how `new` differs from it, and returns the records of that in live ids.
    fn merge(self, heap: &Heap, new: Declared, findings: &mut Findings) -> Result<Vec<Record>> {
        let before = Before { records: &self.declared.records, live: &self.live };
        let mut comparison = Comparison::new(heap, before, self.declared.snapshot, new);
        comparison.link(heap, findings);
        comparison.apply(heap, findings)?;
        Ok(comparison.new.records)
    }
}

/// Runs one declaration under a time limit of its own, and gives the ages of what it made.
fn run(
    heap: &Heap,
    numbers: &[i64],
    declare: impl FnOnce() -> Result<Declaration>,
) -> (Range<i64>, Result<Declaration>) {
    let (engine, lua) = (heap.engine, heap.engine.lua());
    if engine.is_halted() {
        return (0..0, Err(Error::new("a limit has been passed")));
    }
    let born = lua.next_age();
    engine.plan_numbers(numbers);
    let declaration = lua.timed(|| declare().map_err(|error| engine.locate(error).into()));
    (born..lua.next_age(), declaration)
}

fn declared(heap: &Heap, ages: Range<i64>, declaration: Declaration, writes: Vec<Writes>) -> Declared {
    let Declaration { records, numbers, .. } = declaration;
    Declared { snapshot: HeapSnapshot::take(heap, ages, &records, writes), records, numbers }
}

/// What the old text can no longer declare is left as it is, but a limit fails the save.
fn skip_or_fail(heap: &Heap, what: &str, error: Error, findings: &mut Findings) -> Result<()> {
    if heap.engine.is_halted() {
        return Err(error);
    }
    let place = error.place().map(|place| place + ": ").unwrap_or_default();
    findings
        .notes
        .unapplied
        .add(|| format!("{what} keeps what it declared, since its old text no longer runs: {place}{}", error.message));
    Ok(())
}

fn respawn(heap: &Heap, instance: &Instance, live: &World) -> Result<Declaration> {
    let mut request = match &instance.recipe {
        Recipe::Spawn(request) => request.clone(),
        Recipe::Effect(first) => return heap.engine.reapply(first),
    };
    if matches!(request.options.get(Kind::Object, "room"), Some(Val::Thing(room)) if !live.alive(*room)) {
        request.options.remove(Kind::Object, "room");
    }
    let data = heap.engine.stored(Root::SpawnData, instance.records[0].id).into_table();
    heap.engine.declare_instance(&mut request, data.as_ref()).map(|(_, declaration)| declaration)
}

/// Runs the prefab of each instance, with the numbers that are planned for it.
fn dry_run<'i>(
    heap: &Heap,
    backup: &Backup,
    instances: impl Iterator<Item = (&'i Instance, &'i [i64])>,
) -> Vec<Result<Declared>> {
    heap.engine.dry_run(|live| {
        let runs: Vec<_> =
            instances.map(|(instance, numbers)| run(heap, numbers, || respawn(heap, instance, live))).collect();
        // What is kept in an outer table under one of its own handles, as in `brains[self] = …`, is an instance's too.
        let mut own_writes: Vec<Vec<Writes>> = vec![Vec::new(); runs.len()];
        let modules = heap.sandbox_table("modules");
        for (table, writes) in backup.restore(heap) {
            for (key, value) in writes {
                let age = heap.pool.age(key);
                let index = runs.partition_point(|(ages, _)| ages.end <= age);
                if table == modules {
                    // A module is loaded once, whoever asks for it first.
                    heap.pool.set(table, key, value);
                } else if heap.pool.type_of(key) == Type::Handle
                    && runs.get(index).is_some_and(|(ages, _)| ages.contains(&age))
                {
                    match own_writes[index].last_mut().filter(|(last, _)| *last == table) {
                        Some((_, entries)) => entries.push((key, value)),
                        None => own_writes[index].push((table, vec![(key, value)])),
                    }
                }
            }
        }
        let snapshot =
            |((ages, declaration), writes): ((_, Result<_>), _)| Ok(declared(heap, ages, declaration?, writes));
        runs.into_iter().zip(own_writes).map(snapshot).collect()
    })
}

/// Runs the old prefabs of the instances at these indexes.
pub(super) fn rerun_instances(
    heap: &Heap,
    backup: &Backup,
    indexes: &[usize],
    top_level: &HeapSnapshot,
    findings: &mut Findings,
) -> Result<Vec<(usize, Rerun)>> {
    if indexes.is_empty() {
        return Ok(Vec::new());
    }
    let instances = heap.engine.instances().clone();
    let runs = dry_run(heap, backup, indexes.iter().map(|&index| (&*instances[index], &[][..])));
    let mut reruns = Vec::with_capacity(runs.len());
    for (&index, declared) in indexes.iter().zip(runs) {
        let Instance { records, born, .. } = &*instances[index];
        match declared {
            Ok(declared) => {
                let partners = match_records(&heap.engine.world(), records, &declared.records).partners;
                let live = partners.iter().map(|found| found.map_or(Id::NOTHING, |old| records[old].id)).collect();
                reruns.push((index, Rerun::new(heap, declared, live, *born, top_level)));
            }
            Err(error) => skip_or_fail(heap, &heap.engine.world().path(records[0].id), error, findings)?,
        }
    }
    Ok(reruns)
}

/// Runs the new prefabs, and applies how each differs from the old.
pub(super) fn update_instances(heap: &Heap, mut reruns: Vec<(usize, Rerun)>, findings: &mut Findings) -> Result<()> {
    let engine = heap.engine;
    let mut instances = engine.instances().clone();
    reruns.retain(|&(index, _)| {
        let is_defined = match &instances[index].recipe {
            Recipe::Spawn(request) => engine.prefab(&request.prefab).is_ok(),
            Recipe::Effect(first) => engine.world().effect_type(&first.name).is_some(),
        };
        is_defined && engine.has_living_part(&instances[index])
    });
    if reruns.is_empty() {
        return Ok(());
    }
    let backup = Backup::take(heap, &heap.walk(true));
    let runs =
        dry_run(heap, &backup, reruns.iter().map(|(index, rerun)| (&*instances[*index], &*rerun.declared.numbers)));
    for ((index, rerun), new) in reruns.into_iter().zip(runs) {
        let (instance, mut new) = (&instances[index], new?);
        // An instance that play destroyed stays gone, though what it spawned lives on.
        if !engine.world().alive(instance.records[0].id) {
            new.records[0].options = rerun.declared.records[0].options.clone();
        }
        // What the rerun did not make, because a variable has changed since, is still the instance's.
        let rerun_made: FxHashSet<Id> = rerun.live.iter().copied().collect();
        let others = instance.records.iter().filter(|record| !rerun_made.contains(&record.id)).cloned();
        let mut records = rerun.merge(heap, new, findings)?;
        records.retain(|record| record.id != Id::NOTHING);
        records.extend(others);
        instances[index] = Rc::new(Instance { recipe: instance.recipe.clone(), records, born: instance.born });
    }
    engine.set_instances(instances);
    Ok(())
}

pub(super) fn chunk_of(heap: &Heap, module: &PlayedModule) -> Item {
    heap.pool.add(heap.engine.table(Root::Chunks).get(&*module.file))
}

fn dry_run_module(heap: &Heap, backup: &Backup, module: &PlayedModule, numbers: &[i64]) -> Result<Declared> {
    let chunk = heap.pool.value(chunk_of(heap, module)).into_function();
    let chunk = chunk.ok_or_else(|| Error::new(format!("there is no file `{}`", module.file)))?;
    heap.engine.dry_run(|_| {
        let (ages, declaration) = run(heap, numbers, || heap.engine.declare_module(module, &chunk));
        let mut writes = backup.restore(heap);
        // What it adds to the end of a list would be in another place at each run.
        for (_, entries) in &mut writes {
            entries.retain(|&(key, _)| heap.pool.type_of(key) == Type::String);
        }
        // One that returns nothing leaves no trace there, since it is loaded already.
        let (loaded, name) = (heap.sandbox_table("modules"), heap.pool.add(&*module.name));
        if writes.iter().all(|&(table, _)| table != loaded) {
            writes.push((loaded, vec![(name, heap.pool.get(loaded, name))]));
        }
        Ok(declared(heap, ages, declaration?, writes))
    })
}

/// The living thing for each record of a module's rerun: the first since it was loaded that the same line made.
fn things_of(heap: &Heap, module: &PlayedModule, records: &[Record]) -> Vec<Id> {
    let (world, program) = (heap.engine.world(), heap.engine.program());
    let mut made: FxHashMap<_, Vec<Id>> = FxHashMap::default();
    let kinds: FxHashSet<Kind> = records.iter().map(|record| record.kind).collect();
    for &id in kinds.into_iter().flat_map(|kind| world.list(kind).iter().rev()) {
        if world.alive(id) && heap.engine.lua().age(&heap.engine.handle(id)) >= module.born {
            made.entry((world.kind(id), world.name(id), program.origin(id))).or_default().push(id);
        }
    }
    let first =
        records.iter().map(|record| made.get_mut(&(Some(record.kind), &*record.name, record.origin.as_ref()))?.pop());
    first.map(|id| id.unwrap_or(Id::NOTHING)).collect()
}

/// Runs a module's old text.
pub(super) fn rerun_module(
    heap: &Heap,
    backup: &Backup,
    module: &PlayedModule,
    top_level: &HeapSnapshot,
    findings: &mut Findings,
) -> Result<Option<Rerun>> {
    match dry_run_module(heap, backup, module, &[]) {
        Ok(declared) => {
            let live = things_of(heap, module, &declared.records);
            Ok(Some(Rerun::new(heap, declared, live, module.born, top_level)))
        }
        Err(error) => skip_or_fail(heap, &module.file, error, findings).map(|()| None),
    }
}

/// Runs a module's new text, and applies how that differs from the old.
pub(super) fn update_module(heap: &Heap, module: &PlayedModule, rerun: Rerun, findings: &mut Findings) -> Result<()> {
    let backup = Backup::take(heap, &heap.walk(true));
    let prefabs = heap.engine.program().prefabs().clone();
    let new = dry_run_module(heap, &backup, module, &rerun.declared.numbers)?;
    for (name, _) in
        heap.engine.program().prefabs().iter().filter(|&(name, options)| prefabs.get(name) != Some(options))
    {
        findings.notes.changed.add(|| format!("the prefab {name}"));
    }
    heap.note_top_level(&new.snapshot);
    rerun.merge(heap, new, findings).map(drop)
}
