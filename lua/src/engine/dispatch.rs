//! Calling handlers, and waking those that wait.

use std::cell::{Cell, RefCell};

use mlua::{Lua, Table, Value};
use ruleyard_runtime::{EventKind, Id, Kind, Subscription};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Engine, Result, Trouble, fail, place};
use crate::diagnostic::Diagnostic;
use crate::host::What;
use crate::vm::{Callee, Vm, Worker};

/// What the running code may do about time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Context {
    Handler,
    /// It must return at once. The text says what it is.
    Prompt(&'static str),
    Test,
}

/// What a coroutine that is about to yield wants.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Wish {
    Seconds(f64),
    Event { subject: Id, event: EventKind, timeout: Option<f64> },
    Ticks(u64),
}

#[derive(Clone, Copy, Debug)]
struct Waiter {
    /// The subscription, schedule or task that started it.
    owner: Id,
    subscription: Option<Id>,
    timed: bool,
}

pub(crate) struct Calls {
    pub context: Cell<Context>,
    pub wish: Cell<Option<Wish>>,
    pub testing: Cell<bool>,
    /// The coroutine of each waiter, by its token.
    pub waiting: Table,
    /// How many calls this tick has begun.
    pub begun: Cell<u64>,
    /// For a replay: the call at which this tick ran out of time.
    pub cut_at: Cell<Option<u64>>,
    /// The first error since it was last taken.
    pub first_error: RefCell<Option<Diagnostic>>,
    idle: Cell<Option<Worker>>,
    waiters: RefCell<FxHashMap<u64, Waiter>>,
    by_subscription: RefCell<FxHashMap<Id, u64>>,
    tokens: Cell<u64>,
}

impl Calls {
    pub(super) fn new(lua: &Lua) -> mlua::Result<Self> {
        Ok(Self {
            context: Cell::new(Context::Prompt("this place")),
            wish: Cell::new(None),
            testing: Cell::new(false),
            waiting: lua.create_table()?,
            begun: Cell::new(0),
            cut_at: Cell::new(None),
            first_error: RefCell::default(),
            idle: Cell::new(None),
            waiters: RefCell::default(),
            by_subscription: RefCell::default(),
            tokens: Cell::new(0),
        })
    }

    pub fn token(&self) -> u64 {
        self.tokens.replace(self.tokens.get() + 1)
    }

    pub(super) fn owners(&self) -> Vec<Id> {
        self.waiters.borrow().values().map(|waiter| waiter.owner).collect()
    }
}

impl Engine {
    /// Refuses to wait where nothing may.
    pub fn may_wait(&self, name: &str) -> Result<Context> {
        self.playing(name)?;
        match self.calls.context.get() {
            Context::Prompt(place) => fail(
                format!("`{name}` cannot be used in {place}, which must answer at once"),
                "start a task or a schedule from it, and wait there",
            ),
            context => Ok(context),
        }
    }

    /// Reports the error that ended a handler. A limit is reported once, as the work ends.
    pub fn complain(&self, lua: &Lua, trouble: impl Into<Trouble>) {
        let mut diagnostic = self.locate(lua, trouble.into());
        if self.halted.borrow().is_none() {
            diagnostic.file.get_or_insert_with(|| self.stage.borrow().files.script().to_owned());
            self.report_error(diagnostic);
        }
    }

    pub fn report_error(&self, diagnostic: Diagnostic) {
        self.calls.first_error.borrow_mut().get_or_insert_with(|| diagnostic.clone());
        self.report(None, What::Error(diagnostic));
    }

    /// Counts a call into a script, and says whether it may go ahead.
    pub fn may_call(&self) -> bool {
        /// Long enough for a replay to get as far as the recorded run did in all that matters.
        const CUT_SHORT: std::time::Duration = std::time::Duration::from_millis(50);
        if self.halted.borrow().is_some() {
            return false;
        }
        self.calls.begun.set(self.calls.begun.get() + 1);
        match self.calls.cut_at.get() {
            Some(last) if last == self.calls.begun.get() => self.budget.set_limit(CUT_SHORT),
            Some(last) if last < self.calls.begun.get() => {
                return self.halted.replace(Some(self.setup.limits.out_of_time())).is_some();
            }
            _ => {}
        }
        true
    }

    pub fn worker(&self, vm: &Vm) -> mlua::Result<Worker> {
        let (code, library) = (self.stage.borrow().shelves.code.clone(), &self.library);
        let worker = vm.worker(library.xpcall.clone(), library.capture.clone(), code)?;
        library.workers.raw_set(&worker.0, true).map(|()| worker)
    }

    pub fn start(&self, vm: &Vm, owner: Id, context: Context, callee: Callee, arguments: &[Value]) {
        if self.may_call() {
            self.calls.context.set(context);
            match self.calls.idle.take().map_or_else(|| self.worker(vm), Ok) {
                Ok(worker) => self.run(vm, worker, owner, Some(callee), arguments),
                Err(error) => self.complain(vm.lua(), error),
            }
        }
    }

    /// Runs a worker until it waits or ends, and reports its error. Returns false if it is of no more use.
    pub fn drive(&self, vm: &Vm, worker: &Worker, callee: Option<Callee>, arguments: &[Value]) -> bool {
        let (problem, usable): (Trouble, _) = match vm.run(worker, callee, arguments) {
            Ok(None) => return true,
            Ok(Some(problem)) => (self.diagnose(vm.lua(), problem).into(), true),
            Err(error) => (error.into(), false),
        };
        self.calls.wish.take();
        self.complain(vm.lua(), problem);
        usable
    }

    fn run(&self, vm: &Vm, worker: Worker, owner: Id, callee: Option<Callee>, arguments: &[Value]) {
        let usable = self.drive(vm, &worker, callee, arguments);
        let ended = if let Some(wish) = self.calls.wish.take() {
            self.park(&worker, owner, wish)
        } else {
            self.calls.idle.set(usable.then_some(worker));
            self.end_task(owner)
        };
        if let Err(trouble) = ended {
            self.complain(vm.lua(), trouble);
        }
    }

    fn end_task(&self, owner: Id) -> Result<()> {
        let mut world = self.world.borrow_mut();
        if world.kind(owner) == Some(Kind::Task) {
            world.destroy(owner)?;
        }
        Ok(())
    }

    fn park(&self, worker: &Worker, owner: Id, wish: Wish) -> Result<()> {
        let (token, mut world) = (self.calls.token(), self.world.borrow_mut());
        let (timeout, subscription) = match wish {
            Wish::Event { subject, event, timeout } => {
                (timeout, Some(world.add(subject, event.name(), Subscription::once(event))?))
            }
            Wish::Seconds(seconds) => (Some(seconds), None),
            Wish::Ticks(_) => (Some(0.0), None),
        };
        if let Some(seconds) = timeout {
            world.alarm(token, seconds, owner)?;
        }
        self.calls.by_subscription.borrow_mut().extend(subscription.map(|subscription| (subscription, token)));
        self.calls.waiters.borrow_mut().insert(token, Waiter { owner, subscription, timed: timeout.is_some() });
        Ok(self.calls.waiting.raw_set(token, &worker.0)?)
    }

    /// Takes a waiter off every list, and returns its coroutine.
    fn unpark(&self, token: u64) -> Result<Option<(Waiter, Worker)>> {
        let Some(waiter) = self.calls.waiters.borrow_mut().remove(&token) else { return Ok(None) };
        let mut world = self.world.borrow_mut();
        world.cancel_alarm(token);
        if let Some(subscription) = waiter.subscription {
            self.calls.by_subscription.borrow_mut().remove(&subscription);
            world.destroy(subscription)?;
        }
        let worker = Worker(self.calls.waiting.raw_get(token)?);
        self.calls.waiting.raw_set(token, Value::Nil)?;
        Ok(Some((waiter, worker)))
    }

    /// A task stops with its holder. A handler that has begun is let finish.
    fn is_cancelled(&self, waiter: &Waiter) -> bool {
        let world = self.world.borrow();
        world.kind(waiter.owner) == Some(Kind::Task) && !world.alive(waiter.owner)
    }

    /// Resumes a waiter: with the arguments of its event, or with none as its time is up.
    pub fn wake(&self, vm: &Vm, token: u64, heard: Option<&[Value]>) {
        match self.unpark(token) {
            Ok(Some((waiter, worker))) if !self.is_cancelled(&waiter) => {
                if self.may_call() {
                    let answer = [&[Value::Boolean(heard.is_some())], heard.unwrap_or_default()].concat();
                    self.calls.context.set(Context::Handler);
                    self.run(vm, worker, waiter.owner, None, &answer);
                } else if let Err(trouble) = self.park(&worker, waiter.owner, Wish::Seconds(0.0)) {
                    self.complain(vm.lua(), trouble);
                }
            }
            Ok(_) => {}
            Err(trouble) => self.complain(vm.lua(), trouble),
        }
    }

    /// Drops the waiters that `unwanted` picks, given each one's owner, and those that can never be woken.
    pub fn drop_waiters(&self, unwanted: impl Fn(Id) -> bool) -> Result<()> {
        let hopeless = |waiter: &Waiter| {
            let deaf = !waiter.timed && waiter.subscription.is_some_and(|id| self.world.borrow().is_gone(id));
            deaf || self.is_cancelled(waiter) || unwanted(waiter.owner)
        };
        let mut tokens: Vec<u64> = self
            .calls
            .waiters
            .borrow()
            .iter()
            .filter(|(_, waiter)| hopeless(waiter))
            .map(|(&token, _)| token)
            .collect();
        tokens.sort_unstable();
        tokens.into_iter().try_for_each(|token| self.unpark(token).map(drop))
    }

    /// Calls each subscriber to an event, for as long as `go_on` says.
    pub fn tell(&self, vm: &Vm, subject: Id, event: EventKind, arguments: &[Value], go_on: impl Fn() -> bool) {
        let (subscribers, was_alive): (SmallVec<[Id; 4]>, _) = {
            let world = self.world.borrow();
            (world.subscribers(subject, event).into(), world.alive(subject))
        };
        let context = if event == EventKind::Damage { Context::Prompt("a `damage` handler") } else { Context::Handler };
        for id in subscribers {
            let mut world = self.world.borrow_mut();
            if world.alive(subject) != was_alive || !go_on() {
                return;
            }
            if !world.alive(id) && !world.subscribers(subject, event).contains(&id) {
                continue;
            }
            let once = world.get::<Subscription>(id).is_some_and(|subscription| subscription.once);
            let token = (once && world.destroy(id).is_ok())
                .then(|| self.calls.by_subscription.borrow().get(&id).copied())
                .flatten();
            drop(world);
            match token {
                Some(token) => self.wake(vm, token, Some(arguments)),
                None => self.start(vm, id, context, Callee::Place(place(id)), arguments),
            }
        }
    }
}
