//! Hot reload: what you changed takes effect, and the rest keeps its live value.
//!
//! The new text is declared in a scratch world. Then three versions are compared: declared before, declared now, and
//! live. Things are merged here, and the Lua heap in `lib/merge.lua`.

mod edits;
mod instances;
mod matching;
mod relocate;
mod things;

use std::rc::Rc;
use std::sync::Arc;

use ruleyard_runtime::Id;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::diagnostic::Diagnostic;
use crate::engine::report::{Changes, Report};
use crate::engine::{Declaration, Engine, Loaded, Program, Record, Root, side_index};
use crate::error::Result;
use crate::formats::files::Files;
use crate::vm::{Handle, Table, Value};
use things::{After, Before, Merger, mapped};

/// What the last good load declared, never the merged result. Its survey of the heap is under [`Root::Baseline`].
pub(crate) struct Baseline {
    pub records: Vec<Record>,
    prefabs: Vec<Arc<str>>,
    logged: FxHashSet<String>,
}

/// A declaration that has just run, with a copy of its part of the heap.
struct Declared<'a> {
    records: Vec<Record>,
    stock: Table<'a>,
}

fn side_indexes<'a>(engine: &'a Engine, ids: &[Id]) -> Table<'a> {
    engine.lua().list(ids.iter().map(|&id| if id == Id::NOTHING { 0 } else { side_index(id) }))
}

/// The tables under which lies all that a script holds.
fn roots(engine: &Engine) -> Table<'_> {
    engine.lua().list([engine.table(Root::Sandbox), engine.side_tables(), engine.table(Root::Waiting)])
}

impl<'a> Declared<'a> {
    fn take(engine: &'a Engine, records: Vec<Record>, born: i64, sandbox: Option<&Table>) -> Result<Self> {
        let indexes = engine.lua().list(records.iter().map(|record| side_index(record.id)));
        let stock =
            engine.library_table("lib.reload", "take_stock", &[&engine.side_tables(), &indexes, &born, &sandbox])?;
        Ok(Self { records, stock })
    }

    fn of_top_level(engine: &'a Engine, records: Vec<Record>) -> Result<Self> {
        let sandbox = engine.table(Root::Sandbox);
        Self::take(engine, records, sandbox.get("born").as_integer().unwrap_or(0), Some(&sandbox))
    }

    /// Points its handles at the live things, in case one lies where the merge cannot reach.
    fn retarget(&self, live: &[Id]) {
        if let Value::Table(handles) = self.stock.get("handles") {
            (1..).zip(live).for_each(|(index, &id)| handles.get_index(index).write(Handle(id)));
        }
    }

    /// Merges it into the live world and heap. Returns the next baseline of each.
    fn merge<'b>(
        mut self,
        merger: &mut Merger<'b>,
        before: &Before,
        survey: &Value,
        outcome: &Table,
    ) -> Result<(After, Value<'b>)> {
        let engine = merger.engine;
        let after = merger.merge(before, std::mem::take(&mut self.records))?;
        let live: Vec<Id> = after.records.iter().map(|record| record.id).collect();
        self.retarget(&live);
        let [matched, live] = [&after.matched, &live].map(|ids| side_indexes(engine, ids));
        let survey = engine.call_library(
            "lib.reload",
            "merge",
            &[&self.stock, survey, &engine.side_tables(), &matched, &live, outcome],
        )?;
        Ok((after, survey))
    }
}

impl Baseline {
    /// The baseline of a first load, whose scratch world is the live one.
    pub fn first(engine: &Engine, declaration: Declaration) -> Result<Self> {
        let Declared { records, stock } = Declared::of_top_level(engine, declaration.records)?;
        engine.set_root(Root::Baseline, stock.get("survey"));
        let prefabs = engine.program().prefabs().keys().cloned().collect();
        Ok(Self { records, prefabs, logged: logged(&declaration.logs) })
    }

    /// Reloads from `files`, and returns the next baseline. If that fails, nothing has changed.
    pub fn reload(&self, engine: &Engine, files: Files) -> Result<(Self, Changes), Diagnostic> {
        let before = engine.snapshot();
        let reloaded = self.try_reload(engine, files).map_err(|error| engine.locate(error));
        reloaded.inspect_err(|_| engine.restore(&before))
    }

    fn try_reload(&self, engine: &Engine, files: Files) -> Result<(Self, Changes)> {
        let seed = engine.world().config().seed;
        let live = engine.swap_in_empty(files, seed);
        let (declared, logs) = engine.lua().timed(|| {
            let Declaration { records, logs } = engine.declare()?;
            Declared::of_top_level(engine, records)
                .map(|declared| (declared, logs))
                .map_err(|error| engine.locate(error))
        })?;
        let scratch = engine.swap_back(live)?;
        let (next, changes) =
            engine.lua().timed(|| self.merge(engine, declared, &scratch).map_err(|error| engine.locate(error)))?;
        let next = Self { logged: logged(&logs), ..next };
        let is_new = |report: &Report| !report.what.logged().is_some_and(|line| self.logged.contains(line));
        logs.into_iter().filter(is_new).for_each(|line| engine.publish(line));
        Ok((next, changes))
    }

    fn merge(&self, engine: &Engine, declared: Declared, scratch: &Loaded) -> Result<(Self, Changes)> {
        let heap = |name, callbacks: Table| engine.call_library("lib.heap", name, &[&callbacks]);
        heap("remember", engine.table(Root::Code))?;
        heap("remember", engine.table(Root::Waiting))?;
        let outcome = engine.library_table("lib.reload", "outcome", &[])?;
        let replace = |in_frames: bool| {
            engine.call_library("lib.heap", "replace", &[&roots(engine), &outcome.get("successors"), &in_frames])
        };
        let living: Vec<_> =
            engine.instances().iter().filter(|instance| engine.has_living_part(instance)).cloned().collect();
        let (reruns, mut instances) = instances::rerun_old(engine, &living, &outcome)?;

        let mut changes = Changes::default();
        let prefabs = scratch.program().prefabs().keys().cloned().collect();
        let rewritten = self.rewritten_prefabs(engine, scratch);
        engine.take_files(scratch.program());
        let mut merger = Merger { engine, changes: &mut changes, growth: FxHashMap::default() };
        let before =
            Before { live: self.records.iter().map(|record| record.id).collect(), records: self.records.clone() };
        let (after, survey) = declared.merge(&mut merger, &before, &engine.root(Root::Baseline), &outcome)?;
        engine.set_root(Root::Baseline, survey);
        self.take_prefabs(&mut merger, scratch.program(), &after, &rewritten);
        if !reruns.list.is_empty() {
            replace(false)?;
        }
        instances.extend(instances::update(&mut merger, reruns, &outcome)?);
        instances.sort_by_key(|instance| engine.world().age(instance.records[0].id));
        engine.set_instances(instances);
        replace(true)?;
        engine.drop_waiters(|_| false)?;

        let listed = |name: &str, own: Vec<String>| {
            let lines = outcome.get(name).into_table();
            briefly(lines.iter().flat_map(Table::items).map(|line| line.as_name().into_owned()).chain(own))
        };
        if scratch.program().asked_seed().is_some_and(|seed| seed != engine.world().config().seed)
            && engine.setup().seed.is_none()
        {
            changes.changed.push("the seed, from the next restart".to_owned());
        }
        let count_stale =
            |callbacks| heap("count_stale", callbacks).map(|count| count.as_integer().unwrap_or(0) as usize);
        let changes = Changes {
            changed: listed("changed", changes.changed),
            dropped: listed("dropped", changes.dropped),
            stale: count_stale(engine.living_only(Root::Code))? + count_stale(engine.table(Root::Waiting))?,
        };
        Ok((Self { records: after.records, prefabs, logged: FxHashSet::default() }, changes))
    }

    /// The prefabs whose functions have other text than before.
    fn rewritten_prefabs(&self, engine: &Engine, scratch: &Loaded) -> Vec<Arc<str>> {
        let code = |sandbox: &Value, program: &Program, name: &str| {
            let build = sandbox.as_table()?.get("prefabs").as_table()?.get(name).as_table()?.get("build");
            Some(program.sources().code_hash(build.as_function()?))
        };
        let differs = |name: &&Arc<str>| {
            code(&engine.root(Root::Sandbox), &engine.program(), name)
                != code(scratch.sandbox(), scratch.program(), name)
        };
        self.prefabs.iter().filter(differs).cloned().collect()
    }

    fn take_prefabs(&self, merger: &mut Merger, scratch: &Program, after: &After, rewritten: &[Arc<str>]) {
        let mut program = merger.engine.program_mut();
        for name in self.prefabs.iter().filter(|name| !scratch.prefabs().contains_key(*name)) {
            program.replace_prefab(name, None);
            merger.changes.changed.push(format!("removed the prefab {name}"));
        }
        for (name, options) in scratch.prefabs() {
            let options = Rc::new(mapped(options, |id| after.live.get(&id).copied()));
            match program.replace_prefab(name, Some(options.clone())) {
                None => merger.changes.changed.push(format!("added the prefab {name}")),
                Some(old) if old != options || rewritten.contains(name) => {
                    merger.changes.changed.push(format!("the prefab {name}"));
                }
                Some(_) => {}
            }
        }
    }
}

fn logged(logs: &[Report]) -> FxHashSet<String> {
    logs.iter().filter_map(|line| line.what.logged()).map(str::to_owned).collect()
}

/// Each line once, and no more of them than anyone would read.
fn briefly(lines: impl Iterator<Item = String>) -> Vec<String> {
    const MAX_LINES: usize = 200;
    let mut seen = FxHashSet::default();
    let mut lines: Vec<String> = lines.filter(|line| seen.insert(line.clone())).collect();
    if lines.len() > MAX_LINES {
        let more = format!("and {} more", lines.len() - MAX_LINES);
        lines.splice(MAX_LINES.., [more]);
    }
    lines
}
