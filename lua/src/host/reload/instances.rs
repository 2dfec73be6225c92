//! Objects that were spawned in play. The old and the new prefab are both run again, and only their differences apply.

use mlua::{Function, Lua, Table};
use ruleyard_runtime::{Id, Kind};
use rustc_hash::FxHashMap;

use super::matching::match_records;
use super::things::{Before, Merger, mapped};
use super::{Declared, checkpoint, places_of};
use crate::api::Val;
use crate::engine::{Engine, Instance, Record, Result, place};

/// An instance, as its prefab under the old text would make it now.
pub(super) struct Rerun {
    instance: Instance,
    before: Before,
    baseline: Table,
    /// What it has that the rerun did not make, because a variable has changed since.
    others: Vec<Record>,
}

/// Runs the prefab of each instance on a copy of the world, and undoes all that it did to the heap.
fn rehearse<'a>(
    engine: &Engine,
    lua: &Lua,
    instances: impl Iterator<Item = &'a Instance>,
    restore: &Function,
) -> Result<Vec<Result<Declared>>> {
    let copy = engine.world.borrow().clone();
    let live = engine.world.replace(copy);
    engine.declaring.borrow_mut().rehearsing = true;
    let run = |instance: &Instance| {
        let mut spawning = instance.spawning.clone();
        if matches!(spawning.options.get(Kind::Object, "room"), Some(Val::Thing(room)) if !live.alive(*room)) {
            spawning.options.remove(Kind::Object, "room");
        }
        let data = engine.stage.borrow().shelves.spawned_with.raw_get(place(instance.records[0].id))?;
        let born = engine.library.now(lua)?;
        let (_, declaration) = engine.declare_instance(lua, &mut spawning, data)?;
        Declared::take(engine, lua, declaration.records, born, None)
    };
    let declared = instances.map(run).collect();
    engine.declaring.borrow_mut().rehearsing = false;
    engine.world.replace(live);
    restore.call::<()>(())?;
    Ok(declared)
}

/// Reruns the old prefabs. An instance whose prefab can no longer run is left as it is, and returned second.
pub(super) fn rerun_old(
    engine: &Engine,
    lua: &Lua,
    instances: Vec<Instance>,
    restore: &Function,
    outcome: &Table,
) -> Result<(Vec<Rerun>, Vec<Instance>)> {
    let (mut reruns, mut left) = (Vec::new(), Vec::new());
    if instances.is_empty() {
        return Ok((reruns, left));
    }
    for (declared, instance) in rehearse(engine, lua, instances.iter(), restore)?.into_iter().zip(instances) {
        let Ok(mut declared) = declared else {
            left.push(instance);
            continue;
        };
        let matches = match_records(&instance.records, &declared.records);
        let live: Vec<Id> =
            matches.iter().map(|found| found.map_or(Id::NOTHING, |place| instance.records[place].id)).collect();
        let counterparts: FxHashMap<Id, Id> =
            declared.records.iter().map(|record| record.id).zip(live.iter().copied()).collect();
        for record in &mut declared.records {
            record.options = mapped(&record.options, |id| Some(counterparts.get(&id).copied().unwrap_or(id)));
        }
        declared.retarget(&live)?;
        let shelves = engine.stage.borrow().shelves.all.clone();
        let baseline = engine.library.call(
            lua,
            "lib.reload",
            "baseline_of",
            (&declared.stock, shelves, places_of(lua, &live)?, outcome),
        )?;
        let others = instance.records.iter().filter(|record| !live.contains(&record.id)).cloned().collect();
        reruns.push(Rerun { instance, before: Before { records: declared.records, live }, baseline, others });
    }
    Ok((reruns, left))
}

/// Runs the new prefabs, and applies how each differs from the old.
pub(super) fn update(merger: &mut Merger, reruns: Vec<Rerun>, outcome: &Table) -> Result<Vec<Instance>> {
    let (engine, lua) = (merger.engine, merger.lua);
    let (reruns, orphans): (Vec<_>, Vec<_>) = reruns
        .into_iter()
        .filter(|rerun| engine.lives_on(&rerun.instance))
        .partition(|rerun| engine.prefab(&rerun.instance.spawning.prefab).is_ok());
    let mut instances: Vec<Instance> = orphans.into_iter().map(|rerun| rerun.instance).collect();
    if reruns.is_empty() {
        return Ok(instances);
    }
    let declared = rehearse(engine, lua, reruns.iter().map(|rerun| &rerun.instance), &checkpoint(engine, lua)?)?;
    for (declared, Rerun { instance, before, baseline, others }) in declared.into_iter().zip(reruns) {
        let mut declared = declared?;
        // An instance that play destroyed stays gone, though what it spawned lives on.
        if !engine.world.borrow().alive(instance.records[0].id) {
            declared.records[0].options = before.records[0].options.clone();
        }
        let (after, _) = declared.merge(merger, &before, &baseline, outcome)?;
        let records = after.records.into_iter().filter(|record| record.id != Id::NOTHING).chain(others).collect();
        instances.push(Instance { records, ..instance });
    }
    Ok(instances)
}
