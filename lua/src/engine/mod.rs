//! What joins a world to a Lua state. Bindings call it, and the host drives it.
//!
//! It holds no Lua value: what lasts is under the state's roots. No borrow of the world or the program is held while a
//! script runs.

pub(crate) mod absent;
mod aliases;
mod coverage;
mod declare;
mod dispatch;
mod effects;
mod errors;
mod forget;
mod growth;
mod hits;
mod late_prefabs;
mod library;
mod load;
mod log;
mod machines;
mod names;
mod numbering;
mod offered;
mod pile;
pub(crate) mod profile;
mod program;
mod random;
mod reading;
mod record;
pub(crate) mod report;
mod roots;
mod searches;
pub(crate) mod setup;
mod snapshot;
mod sources;
mod spawn;
pub(crate) mod trace;
mod values;

use std::cell::{Cell, OnceCell, Ref, RefCell, RefMut};
use std::rc::Rc;
use std::sync::Arc;

use ruleyard_runtime::{Id, World};

pub(crate) use declare::NewThing;
pub(crate) use dispatch::{Context, WaitRequest};
pub(crate) use load::Loaded;
pub(crate) use program::{PlayedModule, Program};
pub(crate) use record::{Declaration, Record};
pub(crate) use roots::{Root, side_index};
pub(crate) use searches::TimeOut;
pub(crate) use snapshot::Snapshot;
pub(crate) use sources::{FunctionHeader, SourceLine, Sources, hash_text};
pub(crate) use spawn::{Instance, Recipe, SpawnRequest};

use crate::diagnostic::Diagnostic;
use crate::error::Result;
use crate::vm::{Budget, Frame, Lua, Table};
use coverage::Coverage;
use dispatch::Calls;
use growth::Growth;
use log::Log;
use profile::Profiler;
use reading::Reading;
use record::Declaring;
use report::{Report, What};
use searches::Searches;
use setup::Setup;

/// Makes the table of what Rust gives the Lua library, which `lib/native.lua` describes.
pub(crate) type Bindings = fn(&Engine) -> Table<'_>;

pub(crate) struct Engine {
    lua: Rc<Lua>,
    setup: Setup,
    /// Only while exploring.
    coverage: OnceCell<RefCell<Coverage>>,
    world: RefCell<World>,
    program: RefCell<Program>,
    declaring: RefCell<Declaring>,
    /// The objects spawned in play and the effects, for reload.
    instances: RefCell<Vec<Rc<Instance>>>,
    calls: RefCell<Calls>,
    reports: RefCell<Vec<Report>>,
    /// The limit that the work under way has passed.
    halted: RefCell<Option<Diagnostic>>,
    /// `None` until the first load has ended.
    growth: Cell<Option<Growth>>,
    log: RefCell<Log>,
    profiler: RefCell<Option<Box<Profiler>>>,
    reading: Reading,
    searches: Arc<Searches>,
    trace: RefCell<Option<Box<trace::Trace>>>,
    /// Whether there is a trace, which each call from a script asks.
    tracing: Cell<bool>,
}

impl Engine {
    pub fn new(setup: Setup, bindings: Bindings) -> Result<Rc<Self>> {
        let budget = Arc::new(Budget::new(setup.limits.time, setup.stuck_handler()));
        let engine = Rc::new(Self {
            searches: Arc::new(Searches::new(budget.clone(), setup.limits.time)),
            lua: Lua::new(setup.limits.memory, budget),
            coverage: OnceCell::new(),
            world: RefCell::new(World::new(0)),
            program: RefCell::new(Program::new(setup.files.clone(), 0)),
            declaring: RefCell::default(),
            instances: RefCell::default(),
            calls: RefCell::default(),
            reports: RefCell::default(),
            halted: RefCell::default(),
            growth: Cell::default(),
            log: RefCell::default(),
            profiler: RefCell::default(),
            reading: Reading::default(),
            trace: RefCell::default(),
            tracing: Cell::default(),
            setup,
        });
        engine.lua.set_owner(Rc::<Self>::downgrade(&engine));
        engine.set_root(Root::Waiting, engine.lua.table());
        engine.set_root(Root::Numbers, engine.lua.table_with_weak_keys());
        engine.set_root(Root::HitData, engine.lua.table_with_weak_keys());
        engine.open_library(&bindings(&engine))?;
        Ok(engine)
    }

    /// The engine that a call from Lua belongs to.
    #[inline]
    pub fn of(frame: Frame<'_>) -> &Self {
        frame.owner()
    }

    #[inline]
    pub fn lua(&self) -> &Lua {
        &self.lua
    }

    pub fn setup(&self) -> &Setup {
        &self.setup
    }

    #[inline]
    pub fn world(&self) -> Ref<'_, World> {
        self.world.borrow()
    }

    #[inline]
    pub fn world_mut(&self) -> RefMut<'_, World> {
        if self.reading.is_on.get() {
            self.keep_world();
        }
        self.world.borrow_mut()
    }

    /// For a query that brings an index up to date, and changes nothing that a run could notice. A breakpoint may
    /// make such a query, while [`world_mut`](Self::world_mut) counts as acting on the world.
    pub fn world_to_search(&self) -> RefMut<'_, World> {
        self.world.borrow_mut()
    }

    pub fn program(&self) -> Ref<'_, Program> {
        self.program.borrow()
    }

    pub fn program_mut(&self) -> RefMut<'_, Program> {
        if self.reading.is_on.get() {
            self.keep_program();
        }
        self.program.borrow_mut()
    }

    pub fn describe(&self, id: Id) -> String {
        self.world().describe(id)
    }

    pub fn report(&self, subject: Option<Id>, what: What) {
        let world = self.world();
        let subject = subject.filter(|&id| id != Id::WORLD);
        let path = subject.map(|id| world.path(id));
        self.reports.borrow_mut().push(Report { subject, path, ..Report::new(world.tick(), world.time(), what) });
    }

    /// Moves all that has been reported to the end of `reports`.
    pub fn take_reports(&self, reports: &mut Vec<Report>) {
        reports.append(&mut self.reports.borrow_mut());
    }

    /// Drops old reports once there are twice as many as are to be kept.
    pub fn trim_reports(&self, keep: usize) {
        let mut reports = self.reports.borrow_mut();
        if let Some(old) = reports.len().checked_sub(keep).filter(|&old| old > keep) {
            reports.drain(..old);
        }
    }

    /// Starts a load or a tick, with fresh limits.
    pub fn begin_work(&self) {
        self.halted.take();
        self.log.borrow_mut().begin_work();
        self.searches.begin_work();
        self.lua.take_refusal();
    }

    /// Whether the work under way has passed a limit.
    #[inline]
    pub fn is_halted(&self) -> bool {
        self.halted.borrow().is_some()
    }

    /// Sets the limit that the work under way has passed, and returns the one that it had.
    pub fn replace_halt(&self, limit: Option<Diagnostic>) -> Option<Diagnostic> {
        self.halted.replace(limit)
    }
}
