//! What joins a world to a Lua state. Bindings call it, and the host drives it.
//!
//! No borrow of the world or the stage is held while a script runs.

mod declare;
mod dispatch;
mod forget;
mod growth;
mod library;
mod load;
mod names;
mod record;
mod sources;
mod spawn;
mod trouble;

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::{Rc, Weak};
use std::sync::Arc;

use mlua::{Function, Lua, Table, Value};
use ruleyard_runtime::{Id, Kind, Random, World};
use rustc_hash::FxHashMap;

pub(crate) use declare::Making;
pub(crate) use dispatch::{Context, Wish};
pub(crate) use record::{Declaration, Record};
pub(crate) use sources::hash_text;
pub(crate) use spawn::{Instance, Spawning};
pub(crate) use trouble::{Result, Trouble, fail};

use crate::api::{self, Handle, Options};
use crate::diagnostic::{Diagnostic, Fault};
use crate::formats::data::Data;
use crate::formats::files::Files;
use crate::host::{Report, Setup, What};
use crate::vm::Vm;
use crate::watchdog::Budget;
use dispatch::Calls;
use growth::Growth;
use library::Library;
use record::Declaring;
use sources::Sources;

/// What Lua keeps for each thing, by [`place`]. It lies in Lua because mlua can hold only about a million references.
#[derive(Clone)]
pub(crate) struct Shelves {
    pub handles: Table,
    /// The function of a subscription, a schedule, a task and their like.
    pub code: Table,
    pub data: Table,
    /// The `data` that an instance was spawned with.
    pub spawned_with: Table,
    /// All of the above, by name.
    pub all: Table,
}

pub(crate) fn place(id: Id) -> i64 {
    id.index() as i64 + 1
}

/// All that belongs to one load, beside its world. A reload declares on a second stage.
#[derive(Clone)]
pub(crate) struct Stage {
    pub files: Files,
    pub sources: Sources,
    pub shelves: Shelves,
    /// Its globals, modules and prefab functions: see `lib/sandbox.lua`.
    pub realm: Table,
    pub prefabs: BTreeMap<Arc<str>, Rc<Options>>,
    /// The prefab of each object that has a name of its own.
    pub aliases: FxHashMap<Id, Arc<str>>,
    /// Where each thing was made, by its index.
    pub origins: Vec<Option<(Arc<str>, u32)>>,
    /// The stream of `math.random` during play.
    pub random: Random,
    /// The modules first required during play, each with its file.
    pub played_modules: Vec<(Arc<str>, String)>,
    pub tuned: bool,
    pub asked_seed: Option<u64>,
    pub results: Option<Vec<(String, Data)>>,
    pub tests: Vec<(String, Function)>,
}

pub(crate) struct Engine {
    pub setup: Setup,
    pub world: RefCell<World>,
    pub stage: RefCell<Stage>,
    pub library: Library,
    pub declaring: RefCell<Declaring>,
    /// The objects spawned in play, for reload.
    pub instances: RefCell<Vec<Instance>>,
    pub calls: Calls,
    pub reports: RefCell<Vec<Report>>,
    /// The limit that the work under way has passed.
    pub halted: RefCell<Option<Diagnostic>>,
    pub budget: Arc<Budget>,
    /// For each kind, what its handles have been asked for: each method, and the number of each field.
    pub known: Vec<Table>,
    /// `None` until the first load has ended.
    growth: Cell<Option<Growth>>,
    pub weak: Weak<Self>,
    logged_bytes: Cell<usize>,
    memory_refused: Box<dyn Fn() -> bool>,
}

impl Stage {
    fn new(lua: &Lua, files: Files, seed: u64) -> mlua::Result<Self> {
        let [handles, code, data, spawned_with] =
            [lua.create_table()?, lua.create_table()?, lua.create_table()?, lua.create_table()?];
        let all = lua.create_table_from([
            ("handles", &handles),
            ("code", &code),
            ("data", &data),
            ("spawned_with", &spawned_with),
        ])?;
        Ok(Self {
            files,
            sources: Sources::default(),
            shelves: Shelves { handles, code, data, spawned_with, all },
            realm: lua.create_table()?,
            prefabs: BTreeMap::new(),
            aliases: FxHashMap::default(),
            origins: Vec::new(),
            random: Random::new(seed).keyed("play"),
            played_modules: Vec::new(),
            tuned: false,
            asked_seed: None,
            results: None,
            tests: Vec::new(),
        })
    }
}

/// Lets a Lua function reach the engine without keeping it alive, since the engine must go before the state does.
#[derive(Clone)]
pub(crate) struct Binder(Rc<RefCell<Weak<Engine>>>);

impl Binder {
    pub fn with<R>(&self, work: impl FnOnce(&Engine) -> Result<R>) -> mlua::Result<R> {
        let engine = self.0.borrow().upgrade().ok_or_else(|| mlua::Error::runtime("the host has gone"))?;
        Ok(work(&engine)?)
    }

    pub fn function<A: mlua::FromLuaMulti, R: mlua::IntoLuaMulti>(
        &self,
        lua: &Lua,
        body: impl Fn(&Engine, &Lua, A) -> Result<R> + 'static,
    ) -> mlua::Result<Function> {
        let binder = self.clone();
        lua.create_function(move |lua, arguments| binder.with(|engine| body(engine, lua, arguments)))
    }
}

impl Engine {
    pub fn new(vm: &Vm, setup: Setup, budget: Arc<Budget>) -> mlua::Result<Rc<Self>> {
        let (lua, binder) = (vm.lua(), Binder(Rc::default()));
        let native = api::natives(vm, &binder)?;
        vm.natives()?.into_iter().try_for_each(|(name, function)| native.raw_set(name, function))?;
        let (library, stage, calls) =
            (Library::open(lua, &native)?, Stage::new(lua, setup.files.clone(), 0)?, Calls::new(lua)?);
        let known = Kind::ALL.iter().map(|_| lua.create_table()).collect::<mlua::Result<_>>()?;
        let engine = Rc::new_cyclic(|weak| Self {
            setup,
            world: RefCell::new(World::new(0)),
            stage: RefCell::new(stage),
            library,
            declaring: RefCell::default(),
            instances: RefCell::default(),
            calls,
            reports: RefCell::default(),
            halted: RefCell::default(),
            budget,
            known,
            growth: Cell::default(),
            weak: weak.clone(),
            logged_bytes: Cell::new(0),
            memory_refused: Box::new(vm.refusals()),
        });
        binder.0.replace(engine.weak.clone());
        Ok(engine)
    }

    pub fn binder(&self) -> Binder {
        Binder(Rc::new(RefCell::new(self.weak.clone())))
    }

    /// The one handle of a thing.
    pub fn handle(&self, id: Id) -> mlua::Result<Value> {
        if self.world.borrow().kind(id).is_none() {
            return Ok(Value::Nil);
        }
        self.stage.borrow().shelves.handles.raw_get(place(id))
    }

    /// Gives a thing that has just been made its handle.
    pub fn enrol(&self, lua: &Lua, id: Id) -> mlua::Result<Value> {
        let handle = Value::UserData(lua.create_any_userdata(Handle(id))?);
        let kind = self.world.borrow().kind(id).unwrap_or(Kind::World);
        self.library.set_user_value.call::<()>((&handle, &self.known[kind as usize]))?;
        self.stage.borrow().shelves.handles.raw_set(place(id), &handle)?;
        Ok(handle)
    }

    pub fn describe(&self, id: Id) -> String {
        self.world.borrow().describe(id)
    }

    pub fn report(&self, subject: Option<Id>, what: What) {
        let world = self.world.borrow();
        let subject = subject.filter(|&id| id != Id::WORLD);
        let path = subject.map(|id| world.path(id));
        self.reports.borrow_mut().push(Report { tick: world.tick(), time: world.time(), subject, path, what });
    }

    /// Starts a load or a tick, with fresh limits.
    pub fn begin_work(&self) {
        self.halted.take();
        self.logged_bytes.set(0);
        (self.memory_refused)();
    }

    pub fn log(&self, lua: &Lua, text: String, warning: bool) -> Result<()> {
        /// With the room that each line takes beside its text, this is about a million short lines.
        const MOST_BYTES: usize = 512 << 20;
        self.logged_bytes.set(self.logged_bytes.get() + text.len() + size_of::<Report>());
        if self.logged_bytes.get() > MOST_BYTES {
            let problem =
                Diagnostic::new("the limit on memory for log lines pending in one tick was passed").fault(Fault::Limit);
            return Err(problem.help("look for a loop that logs without end").into());
        }
        let what = match warning.then(|| Self::caller(lua)).flatten() {
            Some((file, line)) => What::Warn(self.place(Diagnostic::new(text), &file, line)),
            None if warning => What::Warn(Diagnostic::new(text)),
            None => What::Log(text),
        };
        let unheld = self.declaring.borrow_mut().hold(what);
        if let Some(what) = unheld {
            self.publish(what);
        }
        Ok(())
    }

    /// Reports a log line or a warning, which the hash covers.
    pub fn publish(&self, what: What) {
        self.world.borrow_mut().note(what.logged().unwrap_or_default());
        self.report(None, what);
    }
}
