//! One world and one Lua state, driven tick by tick.

mod checkpoint;
mod console;
mod exploring;
mod expression;
mod flood;
mod game;
pub(crate) mod inputs;
mod inspect;
mod lint;
mod reload;
mod rules;
mod start;
mod steps;
mod testing;
mod variables;
mod why;

use std::cell::Ref;
use std::rc::Rc;

use ruleyard_runtime::{DVec3, EventKind, Id, Kind, Message, World};
use rustc_hash::FxHashMap;

pub use checkpoint::Checkpoint;
pub use inspect::{DataRow, Field, Handler};
pub use variables::Glimpse;
pub(crate) use why::Finding;
pub use why::Link;

use crate::api;
use crate::diagnostic::Diagnostic;
use crate::engine::profile::Profiler;
use crate::engine::report::{self, Interest, Report, What};
use crate::engine::setup::Setup;
use crate::engine::{Engine, TimeOut};
use crate::error::Result;
use crate::formats::data::Data;
use crate::formats::files::Files;
use crate::formats::tuning::Tuning;
use crate::schema::key_name::key_name;
use flood::Flood;
use reload::Baseline;

/// Something from outside the run.
#[derive(Clone)]
#[non_exhaustive]
pub enum Input {
    /// A key was pressed, and stays down for 0.2 seconds: see [`Host::key_name`].
    Key(String),
    /// A key was pressed, and stays down until its [`Release`](Self::Release).
    Hold(String),
    /// A key that was held has come up.
    Release(String),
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
    /// The game calls a function of the script: see [`Host::call`], which also gives its result.
    Call {
        /// Its name.
        function: String,
        /// Its arguments.
        arguments: Vec<Data>,
    },
    /// The game writes a field: see [`Host::set`].
    Set {
        /// The path of the thing.
        path: String,
        /// The name of the field.
        field: String,
        /// Its new value.
        value: Data,
    },
}

impl Input {
    /// Whether it can be taken between ticks. The rest wait for the next.
    pub(crate) fn can_be_applied(&self) -> bool {
        matches!(self, Self::Lua(_) | Self::Reload(_) | Self::Call { .. } | Self::Set { .. })
    }
}

/// A running scenario. It stays on the thread that made it.
///
/// On Unix, the time limit is kept by sending that thread `SIGURG`, which it unblocks. A handler of your own for that
/// signal still gets those that are not ours.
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
    engine: Rc<Engine>,
    state: State,
    /// The kinds of event that are reported.
    reported: Vec<EventKind>,
    flood: Flood,
    /// What [`reports`](Self::reports) is handing over.
    reports: Vec<Report>,
}

/// The host's own part of a run.
#[derive(Clone, Default)]
struct State {
    baseline: Option<Rc<Baseline>>,
    /// Inputs that wait for their turn in the Input phase, by token.
    inputs: FxHashMap<u64, Input>,
    halted: Option<Diagnostic>,
    /// How many have taken effect.
    saves: i64,
    started: bool,
    ended: bool,
}

impl Host {
    /// Runs a scenario's top level. No handler has run yet.
    pub fn load(setup: Setup) -> Result<Self, Diagnostic> {
        let mut host = Self {
            engine: Engine::new(setup, api::bindings)?,
            state: State::default(),
            reported: Vec::new(),
            flood: Flood::default(),
            reports: Vec::new(),
        };
        host.declare().map_err(|error| host.engine.locate(error))?;
        host.set_interest(Interest::Default);
        Ok(host)
    }

    fn declare(&mut self) -> Result<()> {
        let engine = &*self.engine;
        let setup = engine.setup();
        let declare = |seed| {
            engine.swap_in_empty(setup.files.clone(), seed);
            engine.lua().timed(|| engine.declare(&[]))
        };
        let mut declaration = declare(setup.seed.unwrap_or(setup.fallback_seed));
        let asked = engine.program().asked_seed().filter(|&seed| setup.seed.is_none() && seed != setup.fallback_seed);
        if let Some(seed) = asked {
            engine.begin_work();
            declaration = declare(seed);
        }
        let declaration = declaration?;
        let logs = declaration.logs.clone();
        if setup.reloadable {
            self.state.baseline = Some(Rc::new(Baseline::first(engine, declaration)));
        }
        self.place_first_agent()?;
        engine.world_mut().settle();
        engine.accept_population();
        engine.report(None, What::Start { seed: self.seed(), rate: self.rate() });
        for line in logs {
            engine.publish(line);
        }
        engine.report_late_prefabs();
        Ok(())
    }

    /// The name of each event that can be reported.
    pub fn event_names() -> Vec<&'static str> {
        report::ESSENTIAL.into_iter().chain(report::reportable().map(EventKind::name)).collect()
    }

    /// The one spelling of a key: a character, or a name such as `left`, `space`, `enter` or `f1`.
    pub fn key_name(text: &str) -> Result<String, Diagnostic> {
        key_name(text)
    }

    /// Chooses which events are reported.
    #[expect(clippy::needless_pass_by_value, reason = "callers make one for the call")]
    pub fn set_interest(&mut self, interest: Interest) {
        self.reported = interest.events();
        self.engine.world_mut().watch(self.reported.iter().copied());
    }

    /// Does a piece of work under fresh limits, and reports the limit that stopped it, if one did.
    fn work<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        self.engine.begin_work();
        let outcome = self.engine.clone().lua().timed(|| work(self));
        self.state.halted = self.engine.replace_halt(None);
        if let Some(limit) = &self.state.halted {
            self.engine.report_located(limit.clone());
        }
        outcome
    }

    fn announce(&self, event: EventKind) {
        self.engine.dispatch(Id::WORLD, event, &[], || true);
    }

    /// Runs the `start` handlers. The first [`step`](Self::step) does this unless it has been done.
    pub fn start(&mut self) {
        if !std::mem::replace(&mut self.state.started, true) {
            self.work(|host| {
                host.engine.trace_origin("start", "the run started", None, || host.announce(EventKind::Start));
            });
        }
    }

    /// Has an input land in the next tick's Input phase.
    pub fn send(&mut self, input: Input) {
        let world = || self.engine.world_mut();
        match input {
            Input::Key(key) => world().press(&key),
            Input::Hold(key) => world().hold_key(&key),
            Input::Release(key) => world().release_key(&key),
            Input::Click { room, x, y } => match self.clicked_room(&room) {
                Ok(room) => world().click(room, DVec3::new(x, y, 0.0)),
                Err(problem) => self.engine.report_located(problem),
            },
            other => {
                let token = self.engine.new_token();
                world().interject(token);
                self.state.inputs.insert(token, other);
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

    /// Takes a line of Lua, a save, a call or a write at once, between ticks. Any other input is [sent](Self::send).
    pub fn apply(&mut self, input: Input) {
        if input.can_be_applied() {
            self.start();
            self.work(|host| host.take_input(input));
        } else {
            self.send(input);
        }
    }

    fn take_input(&mut self, input: Input) {
        let engine = self.engine.clone();
        match input {
            Input::Lua(line) => {
                engine.trace_origin("lua", "the console ran", Some(&line), || self.run_console(line.clone()));
            }
            Input::Reload(files) => engine.trace_origin("reload", why::SAVED, None, || self.reload(&files)),
            Input::Say { channel, text } => {
                let mut message = Message::new(channel, &text);
                message.name = "console".into();
                let title = format!("channel {channel} was told");
                let said = engine.trace_origin("say", &title, Some(&text), || engine.world_mut().say(message));
                said.unwrap_or_else(|error| self.engine.report_error(error));
            }
            Input::Call { function, arguments } => {
                let called = engine.trace_origin("game", "the game called", Some(&function), || {
                    self.call_global(&function, &arguments)
                });
                called.map_or_else(|error| engine.report_error(error), drop);
            }
            Input::Set { path, field, value } => {
                let write = || self.write_field(&path, &field, &value);
                let written =
                    engine.trace_origin("game", "the game wrote", Some(&format!("{path}.{field} = {value}")), write);
                written.unwrap_or_else(|error| engine.report_error(error));
            }
            other => self.send(other),
        }
    }

    /// A limit that a reload passes fails that reload, and leaves the run as it was.
    fn reload(&mut self, files: &Files) {
        let halted = self.engine.replace_halt(None);
        let result = match &self.state.baseline {
            Some(baseline) => {
                self.engine.trace_reload(|| baseline.reload(&self.engine, files)).map(|(next, changes)| {
                    self.state.baseline = Some(Rc::new(next));
                    changes
                })
            }
            None => Err(Diagnostic::usage("this host cannot reload").help("load it with `reloadable` set")),
        };
        self.engine.replace_halt(halted);
        let reloaded = result.is_ok();
        let outcome = What::Reload(result);
        if self.engine.is_tracing() {
            self.engine.trace_report(&outcome);
        }
        self.engine.report(None, outcome);
        if reloaded {
            self.state.saves += 1;
            self.engine.report_late_prefabs();
            self.engine.accept_population();
            self.announce(EventKind::Reload);
        }
    }

    /// Runs one tick. An error in a handler is reported, and the tick goes on; past a limit, it calls no more handlers.
    pub fn step(&mut self) {
        self.start();
        self.engine.clone().count_calls(|| self.work(Self::run_tick));
    }

    /// Ends the run, once: runs the `finish` handlers, and reports [`What::End`].
    pub fn finish(&mut self) {
        self.start();
        if !std::mem::replace(&mut self.state.ended, true) {
            self.work(|host| {
                host.engine.trace_origin("end", "the run ended", None, || host.announce(EventKind::Finish));
            });
            let results = self.engine.program().results().unwrap_or_default().to_vec();
            self.engine.report(None, What::End { hash: self.hash(), results });
        }
    }

    /// Takes what has been reported since the last call.
    pub fn reports(&mut self) -> std::vec::Drain<'_, Report> {
        if self.state.started {
            self.engine.take_reports(&mut self.reports);
        }
        self.reports.drain(..)
    }

    /// Whether the script has called `world:finish`.
    pub fn finished(&self) -> bool {
        self.engine.program().results().is_some()
    }

    /// Lends the host a profiler, or takes it back.
    pub(crate) fn swap_profiler(&mut self, profiler: Option<Box<Profiler>>) -> Option<Box<Profiler>> {
        self.engine.swap_profiler(profiler)
    }

    /// Whether [`finish`](Self::finish) has been called.
    pub(crate) fn has_ended(&self) -> bool {
        self.state.ended
    }

    /// The limit that the last tick passed, if it passed one.
    pub fn halted(&self) -> Option<&Diagnostic> {
        self.state.halted.as_ref()
    }

    /// How far the last tick got, for one that ran out of time.
    pub(crate) fn time_out(&self) -> TimeOut {
        self.engine.time_out()
    }

    /// Has the next tick run out of time where a recorded one did.
    pub(crate) fn time_out_next_tick(&mut self, time_out: TimeOut) {
        self.engine.time_out_at(time_out);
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
        self.engine.program().files().clone()
    }

    /// What the script's call of `tuning` gave, if it has made one.
    #[doc(hidden)]
    pub fn tuning(&self) -> Option<Tuning> {
        self.engine.program().tuning.as_deref().cloned()
    }

    /// The world, to read.
    pub fn world(&self) -> Ref<'_, World> {
        self.engine.world()
    }
}
