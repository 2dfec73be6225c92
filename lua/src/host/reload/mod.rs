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

use mlua::{Function, Lua, Table, Value};
use ruleyard_runtime::Id;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::api::Handle;
use crate::engine::{Declaration, Engine, Record, Result, Stage, place};
use crate::formats::files::Files;
use crate::host::What;
use crate::vm::Vm;
use things::{After, Before, Merger, mapped};

/// What a reload did. Each list stops at 200 entries, with one more that counts the rest.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Changes {
    /// What was declared differently, such as `turret/eye range 8 → 12`.
    pub changed: Vec<String>,
    /// Each value that play had made, and that an edit replaced.
    pub dropped: Vec<String>,
    /// How many callbacks still run code that the files no longer hold.
    pub stale: usize,
}

/// What the last good load declared, never the merged result.
pub(crate) struct Baseline {
    pub records: Vec<Record>,
    survey: Table,
    prefabs: Vec<Arc<str>>,
    logged: FxHashSet<String>,
}

/// A declaration that has just run, with a copy of its part of the heap.
struct Declared {
    records: Vec<Record>,
    stock: Table,
}

fn places_of(lua: &Lua, ids: &[Id]) -> mlua::Result<Table> {
    lua.create_sequence_from(ids.iter().map(|&id| if id == Id::NOTHING { 0 } else { place(id) }))
}

fn roots(engine: &Engine, lua: &Lua) -> mlua::Result<Table> {
    let stage = engine.stage.borrow();
    lua.create_sequence_from([&stage.realm, &stage.shelves.all, &engine.calls.waiting])
}

/// Returns a function that puts the heap back as it is now.
fn checkpoint(engine: &Engine, lua: &Lua) -> mlua::Result<Function> {
    engine.library.call(lua, "lib.heap", "checkpoint", roots(engine, lua)?)
}

impl Declared {
    fn take(engine: &Engine, lua: &Lua, records: Vec<Record>, born: i64, realm: Option<Table>) -> Result<Self> {
        let places = lua.create_sequence_from(records.iter().map(|record| place(record.id)))?;
        let shelves = engine.stage.borrow().shelves.all.clone();
        Ok(Self {
            records,
            stock: engine.library.call(lua, "lib.reload", "take_stock", (shelves, places, born, realm))?,
        })
    }

    fn of_top_level(engine: &Engine, lua: &Lua, records: Vec<Record>) -> Result<Self> {
        let realm = engine.stage.borrow().realm.clone();
        Self::take(engine, lua, records, realm.raw_get("born")?, Some(realm))
    }

    /// Points its handles at the live things, in case one lies where the merge cannot reach.
    fn retarget(&self, live: &[Id]) -> mlua::Result<()> {
        let handles: Table = self.stock.raw_get("handles")?;
        for (place, &id) in (1..).zip(live) {
            if let Value::UserData(handle) = handles.raw_get(place)? {
                handle.borrow_mut::<Handle>()?.0 = id;
            }
        }
        Ok(())
    }

    /// Merges it into the live world and heap. Returns the next baseline of each.
    fn merge(
        mut self,
        merger: &mut Merger,
        before: &Before,
        survey: &Table,
        outcome: &Table,
    ) -> Result<(After, Table)> {
        let (engine, lua) = (merger.engine, merger.lua);
        let after = merger.merge(before, std::mem::take(&mut self.records))?;
        let live: Vec<Id> = after.records.iter().map(|record| record.id).collect();
        self.retarget(&live)?;
        let shelves = engine.stage.borrow().shelves.all.clone();
        let arguments = (self.stock, survey, shelves, places_of(lua, &after.matched)?, places_of(lua, &live)?, outcome);
        Ok((after, engine.library.call(lua, "lib.reload", "merge", arguments)?))
    }
}

impl Baseline {
    /// The baseline of a first load, whose scratch world is the live one.
    pub fn first(engine: &Engine, lua: &Lua, declaration: Declaration) -> Result<Self> {
        let Declared { records, stock } = Declared::of_top_level(engine, lua, declaration.records)?;
        let prefabs = engine.stage.borrow().prefabs.keys().cloned().collect();
        Ok(Self { records, survey: stock.raw_get("survey")?, prefabs, logged: logged(&declaration.logs) })
    }

    /// Reloads from `files`. If that fails, nothing has changed.
    pub fn reload(&mut self, engine: &Engine, vm: &Vm, files: Files) -> Result<Changes> {
        let lua = vm.lua();
        let seed = engine.world.borrow().config().seed;
        let (world, stage) = engine.swap_in_scratch(lua, files, seed)?;
        let declared = vm.timed(|| {
            let Declaration { records, logs } = engine.declare(lua)?;
            Ok::<_, crate::engine::Trouble>((Declared::of_top_level(engine, lua, records)?, logs))
        });
        engine.world.replace(world);
        let scratch = engine.stage.replace(stage);
        engine.enter_realm(lua)?;
        let (declared, logs) = declared?;

        // Only a prefab that fails for a live instance, or a limit, can stop what follows.
        let restore = vm.timed(|| checkpoint(engine, lua))?;
        let undo = (engine.world.borrow().clone(), engine.stage.borrow().clone(), engine.instances.borrow().clone());
        let merged = vm.timed(|| {
            self.merge(engine, lua, declared, &scratch, &restore).map_err(|trouble| engine.locate(lua, trouble))
        });
        let (next, changes) = merged.or_else(|problem| {
            (*engine.world.borrow_mut(), *engine.stage.borrow_mut(), *engine.instances.borrow_mut()) = undo;
            vm.timed(|| restore.call::<()>(()))
                .map_err(Into::into)
                .and(Err::<_, crate::engine::Trouble>(problem.into()))
        })?;
        let before = std::mem::replace(self, Self { logged: logged(&logs), ..next }).logged;
        logs.into_iter()
            .filter(|what| !what.logged().is_some_and(|line| before.contains(line)))
            .for_each(|what| engine.publish(what));
        Ok(changes)
    }

    fn merge(
        &self,
        engine: &Engine,
        lua: &Lua,
        declared: Declared,
        scratch: &Stage,
        restore: &Function,
    ) -> Result<(Self, Changes)> {
        let heap = |name, arguments| engine.library.call::<Value>(lua, "lib.heap", name, arguments);
        let callbacks = || [engine.stage.borrow().shelves.code.clone(), engine.calls.waiting.clone()];
        callbacks().into_iter().try_for_each(|callbacks| heap("remember", callbacks).map(drop))?;
        let outcome: Table = engine.library.call(lua, "lib.reload", "outcome", ())?;
        let replace = |in_frames: bool| {
            engine.library.call::<()>(
                lua,
                "lib.heap",
                "replace",
                (roots(engine, lua)?, outcome.raw_get::<Table>("successors")?, in_frames),
            )
        };
        let living = engine.instances.borrow().iter().filter(|instance| engine.lives_on(instance)).cloned().collect();
        let (reruns, mut instances) = instances::rerun_old(engine, lua, living, restore, &outcome)?;

        let mut changes = Changes::default();
        let prefabs = scratch.prefabs.keys().cloned().collect();
        let rewritten = self.rewritten_prefabs(engine, scratch)?;
        engine.stage.borrow_mut().take_files(scratch)?;
        let mut merger = Merger { engine, lua, changes: &mut changes, growth: FxHashMap::default() };
        let before =
            Before { live: self.records.iter().map(|record| record.id).collect(), records: self.records.clone() };
        let (after, survey) = declared.merge(&mut merger, &before, &self.survey, &outcome)?;
        self.take_prefabs(&mut merger, scratch, &after, &rewritten);
        if !reruns.is_empty() {
            replace(false)?;
        }
        instances.extend(instances::update(&mut merger, reruns, &outcome)?);
        instances.sort_by_key(|instance| engine.world.borrow().age(instance.records[0].id));
        engine.instances.replace(instances);
        replace(true)?;
        engine.drop_waiters(|_| false)?;

        let listed = |name: &str, own: Vec<String>| {
            outcome
                .raw_get::<Vec<mlua::String>>(name)
                .map(|lines| briefly(lines.iter().map(mlua::String::to_string_lossy).chain(own)))
        };
        if scratch.asked_seed.is_some_and(|seed| seed != engine.world.borrow().config().seed)
            && engine.setup.seed.is_none()
        {
            changes.changed.push("the seed, from the next restart".to_owned());
        }
        let [code, waiting] = callbacks();
        let stale = heap("count_stale", engine.living_only(lua, &code)?)?.as_usize().unwrap_or(0)
            + heap("count_stale", waiting)?.as_usize().unwrap_or(0);
        let changes = Changes {
            changed: listed("changed", changes.changed)?,
            dropped: listed("dropped", changes.dropped)?,
            stale,
        };
        Ok((Self { records: after.records, survey, prefabs, logged: FxHashSet::default() }, changes))
    }

    /// The prefabs whose functions have other text than before.
    fn rewritten_prefabs(&self, engine: &Engine, scratch: &Stage) -> Result<Vec<Arc<str>>> {
        let code = |stage: &Stage, name: &str| {
            let prefab = stage.realm.raw_get::<Table>("prefabs")?.raw_get::<Option<Table>>(name)?;
            Ok::<_, mlua::Error>(
                prefab
                    .map(|prefab| prefab.raw_get::<Option<Function>>("build"))
                    .transpose()?
                    .flatten()
                    .map(|build| stage.code_hash(&build)),
            )
        };
        let mut rewritten = Vec::new();
        for name in &self.prefabs {
            rewritten.extend((code(&engine.stage.borrow(), name)? != code(scratch, name)?).then(|| name.clone()));
        }
        Ok(rewritten)
    }

    fn take_prefabs(&self, merger: &mut Merger, scratch: &Stage, after: &After, rewritten: &[Arc<str>]) {
        let prefabs = &mut merger.engine.stage.borrow_mut().prefabs;
        for name in self.prefabs.iter().filter(|name| !scratch.prefabs.contains_key(*name)) {
            prefabs.remove(name);
            merger.changes.changed.push(format!("removed the prefab {name}"));
        }
        for (name, options) in &scratch.prefabs {
            let options = Rc::new(mapped(options, |id| after.live.get(&id).copied()));
            match prefabs.insert(name.clone(), options.clone()) {
                None => merger.changes.changed.push(format!("added the prefab {name}")),
                Some(old) if old != options || rewritten.contains(name) => {
                    merger.changes.changed.push(format!("the prefab {name}"));
                }
                Some(_) => {}
            }
        }
    }
}

fn logged(logs: &[What]) -> FxHashSet<String> {
    logs.iter().filter_map(What::logged).map(str::to_owned).collect()
}

/// Each line once, and no more of them than anyone would read.
fn briefly(lines: impl Iterator<Item = String>) -> Vec<String> {
    const MOST: usize = 200;
    let mut seen = FxHashSet::default();
    let mut lines: Vec<String> = lines.filter(|line| seen.insert(line.clone())).collect();
    if lines.len() > MOST {
        let more = format!("and {} more", lines.len() - MOST);
        lines.splice(MOST.., [more]);
    }
    lines
}
