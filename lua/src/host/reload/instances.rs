//! Objects that were spawned in play. The old and the new prefab are both run again, and only their differences apply.

use ruleyard_runtime::{Id, Kind};
use rustc_hash::FxHashMap;

use super::matching::match_records;
use super::things::{Before, Merger, mapped};
use super::{Declared, roots, side_indexes};
use crate::engine::{Engine, Instance, Record, Root};
use crate::error::{Error, Result};
use crate::schema::val::Val;
use crate::vm::Table;

/// An instance, as its prefab under the old text would make it now.
pub(super) struct Rerun {
    instance: Instance,
    before: Before,
    /// The index of its survey, among the [`Reruns`].
    survey: i64,
    /// What it has that the rerun did not make, because a variable has changed since.
    others: Vec<Record>,
}

/// Lua's side is kept in one list, since Rust can hold only so many Lua values.
pub(super) struct Reruns<'a> {
    pub list: Vec<Rerun>,
    surveys: Table<'a>,
}

/// Runs the prefab of each instance on a copy of the world, and undoes all that it did to the heap. Then gives each
/// declaration to `take`, in order.
fn dry_run<'a>(
    engine: &'a Engine,
    instances: &[&Instance],
    mut take: impl FnMut(Result<Declared<'a>>) -> Result<()>,
) -> Result<()> {
    let undo = engine.call_library("lib.heap", "remember_values", &[&roots(engine)])?.into_function();
    let stocks = engine.lua().table();
    let declared: Vec<Result<Vec<Record>>> = engine.dry_run(|live| {
        let run = |(index, instance): (i64, &&Instance)| {
            let mut request = instance.request.clone();
            if matches!(request.options.get(Kind::Object, "room"), Some(Val::Thing(room)) if !live.alive(*room)) {
                request.options.remove(Kind::Object, "room");
            }
            let data = engine.stored(Root::SpawnData, instance.records[0].id).into_table();
            let born = engine.lua().next_age();
            let (_, declaration) = engine.declare_instance(&mut request, data.as_ref())?;
            let declared = Declared::take(engine, declaration.records, born, None)?;
            stocks.set_index(index, declared.stock);
            Ok(declared.records)
        };
        (1..).zip(instances).map(run).collect()
    });
    engine.lua().call(&undo.ok_or_else(|| Error::new("the heap cannot be put back"))?, &[])?;
    (1..).zip(declared).try_for_each(|(index, records)| {
        take(
            records
                .map(|records| Declared { records, stock: stocks.get_index(index).into_table().expect("it was set") }),
        )
    })
}

/// Reruns the old prefabs. An instance whose prefab can no longer run is left as it is, and returned second.
pub(super) fn rerun_old<'a>(
    engine: &'a Engine,
    instances: &[Instance],
    outcome: &Table,
) -> Result<(Reruns<'a>, Vec<Instance>)> {
    let mut reruns = Reruns { list: Vec::new(), surveys: engine.lua().table() };
    let mut left = Vec::new();
    if instances.is_empty() {
        return Ok((reruns, left));
    }
    let mut each = instances.iter().cloned();
    dry_run(engine, &instances.iter().collect::<Vec<_>>(), |declared| {
        let Some(instance) = each.next() else { return Ok(()) };
        let Ok(mut declared) = declared else {
            left.push(instance);
            return Ok(());
        };
        let matches = match_records(&instance.records, &declared.records);
        let live: Vec<Id> =
            matches.iter().map(|found| found.map_or(Id::NOTHING, |index| instance.records[index].id)).collect();
        let counterparts: FxHashMap<Id, Id> =
            declared.records.iter().map(|record| record.id).zip(live.iter().copied()).collect();
        for record in &mut declared.records {
            record.options = mapped(&record.options, |id| Some(counterparts.get(&id).copied().unwrap_or(id)));
        }
        declared.retarget(&live);
        let survey = reruns.list.len() as i64 + 1;
        let arguments = [&declared.stock, &engine.side_tables(), &side_indexes(engine, &live), outcome];
        let baseline = engine.call_library("lib.reload", "baseline_of", &arguments.map(|table| table as _))?;
        reruns.surveys.set_index(survey, baseline);
        let others = instance.records.iter().filter(|record| !live.contains(&record.id)).cloned().collect();
        reruns.list.push(Rerun { instance, before: Before { records: declared.records, live }, survey, others });
        Ok(())
    })?;
    Ok((reruns, left))
}

/// Runs the new prefabs, and applies how each differs from the old.
pub(super) fn update(merger: &mut Merger, Reruns { list, surveys }: Reruns, outcome: &Table) -> Result<Vec<Instance>> {
    let engine = merger.engine;
    let (reruns, orphans): (Vec<_>, Vec<_>) = list
        .into_iter()
        .filter(|rerun| engine.has_living_part(&rerun.instance))
        .partition(|rerun| engine.prefab(&rerun.instance.request.prefab).is_ok());
    let mut instances: Vec<Instance> = orphans.into_iter().map(|rerun| rerun.instance).collect();
    if reruns.is_empty() {
        return Ok(instances);
    }
    let mut each = reruns.iter();
    dry_run(engine, &reruns.iter().map(|rerun| &rerun.instance).collect::<Vec<_>>(), |declared| {
        let Some(Rerun { instance, before, survey, others }) = each.next() else { return Ok(()) };
        let mut declared = declared?;
        // An instance that play destroyed stays gone, though what it spawned lives on.
        if !engine.world().alive(instance.records[0].id) {
            declared.records[0].options = before.records[0].options.clone();
        }
        let (after, _) = declared.merge(merger, before, &surveys.get_index(*survey), outcome)?;
        let made = after.records.into_iter().filter(|record| record.id != Id::NOTHING);
        instances.push(Instance {
            request: instance.request.clone(),
            records: made.chain(others.iter().cloned()).collect(),
        });
        Ok(())
    })?;
    Ok(instances)
}
