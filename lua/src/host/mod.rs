//! One world and one Lua state, driven tick by tick.

mod console;
mod inspect;
mod lint;
pub(crate) mod reload;
mod report;
mod setup;
mod start;
mod steps;
mod testing;

use std::cell::{Cell, Ref};
use std::rc::Rc;
use std::sync::Arc;

use ruleyard_runtime::{DVec3, EventKind, Id, Kind, Message, World};
use rustc_hash::FxHashMap;

pub use inspect::Field;
pub use report::{CombatReport, Interest, Report, What};
pub use setup::{Limits, Setup};

use crate::diagnostic::Diagnostic;
use crate::engine::{Engine, Result, Trouble};
use crate::formats::files::Files;
use crate::host::reload::Baseline;
use crate::vm::Vm;
use crate::watchdog::Budget;

/// Something from outside the run.
#[derive(Clone)]
#[non_exhaustive]
pub enum Input {
    /// A key was pressed: see [`Host::key_name`].
    Key(String),
    /// The map was clicked.
    Click {
        /// The path of the room.
        room: String,
        /// How far east.
        x: f64,
        /// How far north.
        y: f64,
    },
    /// A line of Lua, to run against the live world.
    Lua(String),
    /// Something said by nobody, in every room.
    Say {
        /// The channel.
        channel: i64,
        /// The text.
        text: String,
    },
    /// The files as they are after a save.
    Reload(Files),
}

/// A running scenario. It stays on the thread that made it.
///
/// On Unix, the time limit is kept by sending that thread `SIGURG`, for which a handler is installed.
///
/// ```
/// use ruleyard_lua::{Files, Host, Setup, What};
///
/// let script = "world:every(1, function() log('second', world.tick // 30) end)";
/// let mut host = Host::load(Setup::new(Files::in_memory("clock.lua", [("clock.lua".into(), script.into())])))?;
/// (0..30).for_each(|_| host.step());
/// assert!(host.reports().any(|report| matches!(report.what, What::Log(text) if text == "second 1")));
/// # Ok::<(), ruleyard_lua::Diagnostic>(())
/// ```
pub struct Host {
    // All that holds Lua values comes before `vm`, so that it is dropped first.
    engine: Rc<Engine>,
    baseline: Option<Baseline>,
    vm: Rc<Vm>,
    /// Inputs that wait for their turn in the Input phase, by token.
    inputs: FxHashMap<u64, Input>,
    reported: Vec<EventKind>,
    reported_in_tick: Cell<usize>,
    reports: Vec<Report>,
    halted: Option<Diagnostic>,
    started: bool,
    ended: bool,
}

impl Host {
    /// Runs a scenario's top level. No handler has run yet.
    pub fn load(setup: Setup) -> Result<Self, Diagnostic> {
        let stuck = setup.limits.out_of_time().in_file(setup.files.script());
        let stuck =
            stuck.help("it could not be stopped: look for one call that runs on, most likely a pattern that backtracks, such as many `.*` in a row");
        let on_stuck = setup
            .on_stuck
            .clone()
            .map(|on_stuck| Box::new(move || on_stuck(stuck.clone())) as Box<dyn Fn() + Send + Sync>);
        let budget = Arc::new(Budget::new(setup.limits.time, on_stuck));
        let vm = Rc::new(Vm::new(setup.limits.memory, budget.clone()).map_err(Trouble::from)?);
        let engine = Engine::new(&vm, setup, budget).map_err(Trouble::from)?;
        let (inputs, reported, reported_in_tick, reports) = Default::default();
        let mut host = Self {
            engine,
            baseline: None,
            vm,
            inputs,
            reported,
            reported_in_tick,
            reports,
            halted: None,
            started: false,
            ended: false,
        };
        host.declare().map_err(|trouble| host.engine.locate(host.vm.lua(), trouble))?;
        host.set_interest(Interest::Default);
        Ok(host)
    }

    fn declare(&mut self) -> Result<()> {
        let (engine, lua, setup) = (&self.engine, self.vm.lua(), &self.engine.setup);
        let declare = |seed| {
            engine.swap_in_scratch(lua, setup.files.clone(), seed).and_then(|_| self.vm.timed(|| engine.declare(lua)))
        };
        let mut declaration = declare(setup.seed.unwrap_or(setup.fallback_seed));
        let asked =
            engine.stage.borrow().asked_seed.filter(|&seed| setup.seed.is_none() && seed != setup.fallback_seed);
        if let Some(seed) = asked {
            engine.begin_work();
            declaration = declare(seed);
        }
        let declaration = declaration?;
        let logs = declaration.logs.clone();
        self.baseline =
            setup.reloadable.then(|| self.vm.timed(|| Baseline::first(engine, lua, declaration))).transpose()?;
        self.place_first_agent()?;
        engine.world.borrow_mut().settle();
        engine.accept_population();
        let (seed, rate) = (self.seed(), self.rate());
        engine.report(None, What::Start { seed, rate });
        for what in logs {
            engine.publish(what);
        }
        Ok(())
    }

    /// The name of each event that can be reported.
    pub fn event_names() -> Vec<&'static str> {
        report::ESSENTIAL.into_iter().chain(report::reportable().map(EventKind::name)).collect()
    }

    /// The one spelling of a key: a character, or a name such as `left`, `space`, `enter` or `f1`.
    pub fn key_name(text: &str) -> Result<String, Diagnostic> {
        crate::api::key_name(text)
    }

    /// Chooses which events are reported.
    #[expect(clippy::needless_pass_by_value, reason = "callers make one for the call")]
    pub fn set_interest(&mut self, interest: Interest) {
        self.reported = interest.events();
        self.engine.world.borrow_mut().watch(self.reported.iter().copied());
    }

    /// Does a piece of work under fresh limits, and reports the limit that stopped it, if one did.
    fn work(&mut self, work: impl FnOnce(&mut Self)) {
        self.engine.begin_work();
        self.vm.clone().timed(|| work(self));
        self.halted = self.engine.halted.take();
        if let Some(limit) = &self.halted {
            self.engine.report_error(limit.clone());
        }
    }

    fn announce(&self, event: EventKind) {
        self.engine.tell(&self.vm, Id::WORLD, event, &[], || true);
    }

    /// Runs the `start` handlers. The first [`step`](Self::step) does this unless it has been done.
    pub fn start(&mut self) {
        if !std::mem::replace(&mut self.started, true) {
            self.work(|host| host.announce(EventKind::Start));
        }
    }

    /// Has an input land in the next tick's Input phase.
    pub fn send(&mut self, input: Input) {
        let world = || self.engine.world.borrow_mut();
        match input {
            Input::Key(key) => world().press(&key),
            Input::Click { room, x, y } => match self.clicked_room(&room) {
                Ok(room) => world().click(room, DVec3::new(x, y, 0.0)),
                Err(problem) => self.engine.report_error(problem),
            },
            other => {
                let token = self.engine.calls.token();
                world().interject(token);
                self.inputs.insert(token, other);
            }
        }
    }

    fn clicked_room(&self, path: &str) -> Result<Id, Diagnostic> {
        let world = self.world();
        let found = world.find(Id::WORLD, path).filter(|&room| world.kind(room) == Some(Kind::Room));
        found.or((path == "main").then_some(Id::MAIN)).ok_or_else(|| {
            let rooms: Vec<String> = world.list(Kind::Room).iter().map(|&room| world.path(room)).collect();
            Diagnostic::new(format!("a click is in `{path}`, and there is no such room"))
                .suggest(path, rooms.iter().map(String::as_str))
        })
    }

    /// Runs a line of Lua, or reloads, at once and between ticks. Any other input is [sent](Self::send).
    pub fn apply(&mut self, input: Input) {
        if matches!(input, Input::Lua(_) | Input::Reload(_)) {
            self.start();
            self.work(|host| host.take_input(input));
        } else {
            self.send(input);
        }
    }

    fn take_input(&mut self, input: Input) {
        match input {
            Input::Lua(line) => self.run_console(line),
            Input::Reload(files) => self.reload(files),
            Input::Say { channel, text } => {
                let mut message = Message::new(channel, &text);
                message.name = "console".into();
                let said = self.engine.world.borrow_mut().say(message);
                said.unwrap_or_else(|error| self.engine.complain(self.vm.lua(), error));
            }
            other => self.send(other),
        }
    }

    /// A limit that a reload passes fails that reload, and leaves the run as it was.
    fn reload(&mut self, files: Files) {
        let halted = self.engine.halted.take();
        let result = match &mut self.baseline {
            Some(baseline) => baseline
                .reload(&self.engine, &self.vm, files)
                .map_err(|trouble| self.engine.locate(self.vm.lua(), trouble)),
            None => Err(Diagnostic::usage("this host cannot reload").help("load it with `reloadable` set")),
        };
        self.engine.halted.replace(halted);
        let reloaded = result.is_ok();
        self.engine.report(None, What::Reload(result));
        if reloaded {
            self.engine.accept_population();
            self.announce(EventKind::Reload);
        }
    }

    /// Runs one tick. An error in a handler is reported, and the tick goes on; past a limit, it calls no more handlers.
    pub fn step(&mut self) {
        self.start();
        self.engine.calls.begun.set(0);
        self.work(Self::run_tick);
        if self.engine.calls.cut_at.take().is_some() {
            self.engine.budget.set_limit(self.engine.setup.limits.time);
        }
    }

    /// Ends the run, once: runs the `finish` handlers, and reports [`What::End`].
    pub fn finish(&mut self) {
        self.start();
        if !std::mem::replace(&mut self.ended, true) {
            self.work(|host| host.announce(EventKind::Finish));
            let results = self.engine.stage.borrow().results.clone().unwrap_or_default();
            self.engine.report(None, What::End { hash: self.hash(), results });
        }
    }

    /// Takes what has been reported since the last call.
    pub fn reports(&mut self) -> std::vec::Drain<'_, Report> {
        if self.started {
            self.reports.append(&mut self.engine.reports.borrow_mut());
        }
        self.reports.drain(..)
    }

    /// Whether the script has called `world:finish`.
    pub fn finished(&self) -> bool {
        self.engine.stage.borrow().results.is_some()
    }

    /// The limit that the last tick passed, if it passed one.
    pub fn halted(&self) -> Option<&Diagnostic> {
        self.halted.as_ref()
    }

    /// How many calls into the script the last tick began.
    pub(crate) fn calls_before_time_out(&self) -> u64 {
        self.engine.calls.begun.get()
    }

    /// Has the next tick run out of time in its `calls`-th call into the script, as a recorded one did.
    pub(crate) fn time_out_next_tick(&mut self, calls: u64) {
        self.engine.calls.cut_at.set(Some(calls));
    }

    /// The tick last run: 0 before the first.
    pub fn tick(&self) -> u64 {
        self.world().tick()
    }

    /// That tick's time, in seconds.
    pub fn time(&self) -> f64 {
        self.world().time()
    }

    /// Ticks in a second.
    pub fn rate(&self) -> f64 {
        self.world().config().rate
    }

    /// The seed of the run.
    pub fn seed(&self) -> u64 {
        self.world().config().seed
    }

    /// A hash of the world's state, and of all that was logged.
    pub fn hash(&self) -> u64 {
        self.world().hash()
    }

    /// The first tick at or after a time.
    pub(crate) fn tick_at(&self, seconds: f64) -> u64 {
        self.world().tick_at(seconds)
    }

    /// The files of the last good load.
    pub fn files(&self) -> Files {
        self.engine.stage.borrow().files.clone()
    }

    /// The world, to read.
    pub fn world(&self) -> Ref<'_, World> {
        self.engine.world.borrow()
    }
}
