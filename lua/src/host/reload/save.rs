//! The steps of one save, in order.

use std::borrow::Cow;
use std::rc::Rc;
use std::sync::Arc;

use ruleyard_runtime::{Id, Kind};
use rustc_hash::{FxHashMap, FxHashSet};

use super::align::Alignment;
use super::declaration::{Comparison, Declared, Findings};
use super::heap::Heap;
use super::heap::backup::Backup;
use super::heap::code::Text;
use super::heap::inputs::Edited;
use super::heap::snapshot::HeapSnapshot;
use super::heap::walk::Reached;
use super::notes::Notes;
use super::report::Reporter;
use super::things::{Before, mapped};
use super::{Baseline, Prefabs, machines, reruns};
use crate::engine::report::{Changes, Report};
use crate::engine::{Declaration, Engine, Instance, Loaded, PlayedModule, Recipe, Root, Sources};
use crate::error::Result;
use crate::formats::files::{Answer, Files, Request, is_lua};
use crate::vm::pool::Item;

pub(super) enum Attempt {
    Merged(Box<Baseline>, Changes),
    /// It has to be undone, and tried again with these [numbers](Engine::plan_numbers).
    Misnumbered(Vec<i64>),
}

/// The new text, once it has run in a scratch world.
struct Scratch<'a> {
    loaded: Loaded<'a>,
    logs: Vec<Report>,
    /// The modules that play has required, and the top level still does not.
    modules: Vec<PlayedModule>,
    /// Those that play has required, and the top level now does too.
    adopted: Vec<PlayedModule>,
}

/// `numbers` are what an earlier attempt asked for.
pub(super) fn attempt(engine: &Engine, baseline: &Baseline, files: &Files, numbers: Option<&[i64]>) -> Result<Attempt> {
    let mut heap = Heap::new(engine);
    let last_number = engine.last_number();
    let (new, scratch) = declare(&heap, files, numbers.unwrap_or(&baseline.numbers))?;
    let program = scratch.loaded.program();
    heap.compare_code(
        &Text { chunks: &engine.table(Root::Chunks), sources: engine.program().sources() },
        &Text { chunks: scratch.loaded.chunks(), sources: program.sources() },
        &baseline.prototypes,
    );
    let heap = &heap;
    let [mut declared, mut played] = [Findings::default(), Findings::default()];
    let mut records = Cow::Borrowed(&*baseline.records);
    let mut live: Vec<Id> = records.iter().map(|record| record.id).collect();
    let mut old = baseline.snapshot.clone().indexed();
    // Such a module is compared as if the old top level had required it.
    for module in &scratch.adopted {
        let backup = Backup::take(heap, &heap.walk(false));
        if let Some(rerun) = reruns::rerun_module(heap, &backup, module, &old, &mut played)? {
            old.absorb(&rerun.declared.snapshot);
            records.to_mut().extend(rerun.declared.records);
            live.extend(rerun.live);
        }
    }
    let mut top_level = Comparison::new(heap, Before { records: &records, live: &live }, old, new);
    if let Some(better) = top_level.better_numbers(heap, last_number).filter(|_| numbers.is_none()) {
        return Ok(Attempt::Misnumbered(better));
    }
    top_level.link(heap, &mut declared);
    heap.note_top_level(&top_level.new.snapshot);

    // What play has declared is run under the old text while the live values are still the old ones.
    let (modules, instances) = affected(heap, baseline, &scratch, &top_level);
    let has_reruns = !modules.is_empty() || !instances.is_empty();
    let held = if has_reruns || !declared.journal.abandoned.is_empty() { heap.walk(false) } else { Reached::default() };
    let backup = if has_reruns { Backup::take(heap, &held) } else { Backup::default() };
    let rerun = |module| Ok((module, reruns::rerun_module(heap, &backup, module, &top_level.old, &mut played)?));
    let modules: Vec<_> = modules.into_iter().map(rerun).collect::<Result<_>>()?;
    let instances = reruns::rerun_instances(heap, &backup, &instances, &top_level.old, &mut played)?;
    drop(backup);
    let tasks = tasks(heap);
    let stays = machines::stays(heap);
    let old_files = engine.program().files().clone();

    move_origins(engine, program.sources());
    engine.take_files(&scratch.loaded, scratch.modules.clone());
    let live = top_level.apply(heap, &mut declared)?;
    let prefabs = take_prefabs(engine, &baseline.prefabs, program.prefabs(), &live, &mut declared.notes);
    for (module, rerun) in modules {
        rerun.map(|rerun| reruns::update_module(heap, module, rerun, &mut played)).transpose()?;
    }
    reruns::update_instances(heap, instances, &mut played)?;
    machines::update(heap, stays, || any_file_differs(&old_files, program.files(), |_| true), &mut played.notes);
    restart_tasks(heap, tasks, &mut played)?;
    let reached = heap.walk(true);

    let seed = engine.world().config().seed;
    if let Some(asked) = program.asked_seed().filter(|&asked| Some(asked) != engine.program().asked_seed()) {
        let reason =
            if engine.setup().seed.is_some() { "--seed outranks it" } else { "it takes effect at the next restart" };
        if asked != seed {
            declared.notes.unapplied.add(|| format!("the seed {seed} → {asked}: {reason}"));
        }
        engine.program_mut().ask_for_seed(asked);
    }
    let changes = Reporter::report(heap, &held, &reached, [declared, played]);
    let next = Baseline::keep(heap, top_level.into_baseline(), prefabs, &scratch.logs);
    let is_new = |report: &Report| !report.what.logged().is_some_and(|line| baseline.logged.contains(line));
    scratch.logs.into_iter().filter(is_new).for_each(|line| engine.publish(line));
    Ok(Attempt::Merged(Box::new(next), changes))
}

fn declare<'a>(heap: &Heap<'a>, files: &Files, numbers: &[i64]) -> Result<(Declared, Scratch<'a>)> {
    let engine = heap.engine;
    let (globals, loaded) = (engine.sandbox_table("env"), engine.sandbox_table("modules"));
    let mut modules = engine.program().played_modules().to_vec();
    let seed = engine.world().config().seed;
    let live = engine.swap_in_empty(files.clone(), seed);
    let Declaration { records, logs, numbers } = engine.lua().timed(|| engine.declare(numbers))?;
    modules.retain(|module| !loaded.get(&*module.name).is_nil());
    let is_compiled = |module: &PlayedModule| !engine.table(Root::Chunks).get(&*module.file).is_nil();
    let (adopted, mut modules): (Vec<_>, Vec<_>) = modules.into_iter().partition(is_compiled);
    for module in &modules {
        engine.lua().timed(|| engine.compile(&module.file, &globals))?;
    }
    modules.retain(is_compiled);
    let snapshot = HeapSnapshot::of_top_level(heap, &records);
    let loaded = engine.lua().timed(|| engine.swap_back(live))?;
    Ok((Declared { records, snapshot, numbers }, Scratch { loaded, logs, modules, adopted }))
}

/// Whether a file that has been read, and has a name that `counts`, reads differently now.
fn any_file_differs(old: &Files, new: &Files, counts: impl Fn(&str) -> bool) -> bool {
    old.reads_after(0).into_iter().any(|read| match (read.request, read.answer) {
        (Request::File(name), Answer::Text(text)) if counts(&name) => new.read(&name).ok().flatten() != Some(text),
        _ => false,
    })
}

/// The modules, and the indexes of the instances, that may declare something else after the save.
fn affected<'s>(
    heap: &Heap,
    baseline: &Baseline,
    scratch: &'s Scratch,
    top_level: &Comparison,
) -> (Vec<&'s PlayedModule>, Vec<usize>) {
    let (engine, program) = (heap.engine, scratch.loaded.program());
    let instances = engine.instances();
    if instances.is_empty() && scratch.modules.is_empty() {
        return (Vec::new(), Vec::new());
    }
    let data_files = any_file_differs(engine.program().files(), program.files(), |name| !is_lua(name));
    let mut edited = Edited { data_files, ..top_level.edited(heap) };
    let table = engine.sandbox_table("prefabs");
    let names: Vec<Arc<str>> = engine.program().prefabs().keys().cloned().collect();
    let entries: FxHashMap<&str, Item> =
        names.iter().map(|name| (&**name, heap.pool.add(table.get(&**name)))).collect();
    for (name, options) in program.prefabs() {
        if baseline.prefabs.get(name).is_none_or(|old| **old != top_level.plan.in_live_ids(options)) {
            edited.values.extend(entries.get(&**name));
        }
    }
    let spawn_data = |instance: &Instance| heap.stored(Root::SpawnData, instance.records[0].id);
    let chunks = scratch.modules.iter().map(|module| reruns::chunk_of(heap, module));
    // A definition that has been given another function may have had none, so its handle stands for it.
    edited.values.extend(top_level.given_other_code(heap, Kind::EffectType).map(|id| heap.stored(Root::Handles, id)));
    let inputs = |instance: &Instance| match &instance.recipe {
        Recipe::Spawn(_) => [spawn_data(instance), Item::NIL, Item::NIL, Item::NIL],
        Recipe::Effect(first) => {
            let definition = engine.world().effect_type(&first.name).unwrap_or(Id::NOTHING);
            let source = first.settings.source.unwrap_or(Id::NOTHING);
            let [own, object, source] = [definition, first.object, source].map(|id| heap.stored(Root::Handles, id));
            [heap.stored(Root::Code, definition), own, object, source]
        }
    };
    let roots = entries.values().copied().chain(chunks).chain(instances.iter().flat_map(|instance| inputs(instance)));
    let affected = heap.affected(&edited, roots);

    let modules: Vec<_> =
        scratch.modules.iter().filter(|module| affected.contains(&reruns::chunk_of(heap, module))).collect();
    // What a module will change is not known until it has run, and by then it is too late to run the old prefabs.
    let is_affected = |instance: &Instance| {
        let mut prefabs = instance.records.iter().filter_map(|record| entries.get(record.prefab.as_deref()?));
        !modules.is_empty()
            || prefabs.any(|entry| affected.contains(entry))
            || inputs(instance).iter().any(|input| affected.contains(input))
    };
    let indexes = (0..instances.len())
        .filter(|&index| is_affected(&instances[index]) && engine.has_living_part(&instances[index]));
    let indexes = indexes.collect();
    (modules, indexes)
}

/// Follows the line that made each thing into the new text. What is declared again has its origin set afterwards.
fn move_origins(engine: &Engine, new: &Sources) {
    let news: FxHashMap<_, _> = new.line_hashes().collect();
    let align = |(file, old): (&Arc<str>, &[u64])| {
        let new = *news.get(file).filter(|&&new| new != old)?;
        let mut lines = Alignment::new(old.len(), new.len());
        lines.in_order(|side, at| Some(side.pick(old, new)[at])).by_place(|_, _| true);
        let numbers: Vec<_> = (0..old.len()).map(|at| lines.new_of(at).map(|at| at as u32 + 1)).collect();
        Some((file.clone(), numbers))
    };
    let files: FxHashMap<_, _> = engine.program().sources().line_hashes().filter_map(align).collect();
    engine.program_mut().move_origins(|line| {
        let moved = || *files.get(&line.file)?.get(line.number.checked_sub(1)? as usize)?;
        moved().unwrap_or(line.number)
    });
}

/// Returns the options of the new prefabs, in live ids.
fn take_prefabs(engine: &Engine, old: &Prefabs, new: &Prefabs, live: &FxHashMap<Id, Id>, notes: &mut Notes) -> Prefabs {
    let in_live_ids =
        |(name, options): (&Arc<str>, &Rc<_>)| (name.clone(), Rc::new(mapped(options, |id| live.get(&id).copied())));
    let new: Prefabs = new.iter().map(in_live_ids).collect();
    let mut program = engine.program_mut();
    for name in old.keys().filter(|name| !new.contains_key(*name)) {
        program.replace_prefab(name, None);
        notes.changed.add(|| format!("removed the prefab {name}"));
    }
    for (name, options) in new.iter().filter(|&(name, options)| old.get(name) != Some(options)) {
        program.replace_prefab(name, Some(options.clone()));
        notes.changed.add(|| format!("{}the prefab {name}", if old.contains_key(name) { "" } else { "added " }));
    }
    new
}

/// Each living task, with its function.
fn tasks(heap: &Heap) -> Vec<(Id, Item)> {
    let world = heap.engine.world();
    world.list(Kind::Task).iter().filter(|&&id| world.alive(id)).map(|&id| (id, heap.stored(Root::Code, id))).collect()
}

/// Restarts each of `tasks` whose own code has changed, whether it was declared or started in play.
fn restart_tasks(heap: &Heap, mut tasks: Vec<(Id, Item)>, findings: &mut Findings) -> Result<()> {
    let engine = heap.engine;
    tasks.retain(|&(id, was)| {
        engine.world().alive(id) && !heap.same_code(was, heap.current(heap.stored(Root::Code, id)))
    });
    let restarting: FxHashSet<Id> = tasks.iter().map(|&(id, _)| id).collect();
    engine.drop_waiters(|owner| restarting.contains(&owner))?;
    for (id, was) in tasks {
        engine.world_mut().restart(id)?;
        findings.handlers.push((id, was, heap.resolve(heap.stored(Root::Code, id))));
    }
    Ok(())
}
