//! Calling handlers, and waking those that wait.

use std::sync::Arc;
use std::time::Duration;

use ruleyard_runtime::{EventKind, Id, Kind, Subscription};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Engine, Root, TimeOut};
use crate::diagnostic::Diagnostic;
use crate::error::{Error, Result, fail};
use crate::vm::{Stop, Thread, Value};

/// What the running code may do about time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Context {
    Handler,
    /// It must return at once. The text says what it is.
    Immediate(&'static str),
    Test,
}

impl Default for Context {
    fn default() -> Self {
        Self::Immediate("this place")
    }
}

/// What a coroutine that is about to yield waits for.
#[derive(Clone, Debug)]
pub(crate) enum WaitRequest {
    Seconds(f64),
    Event {
        subject: Id,
        event: EventKind,
        timeout: Option<f64>,
    },
    Ticks(u64),
    /// A test waits for the last input of this file.
    Inputs(Arc<str>),
}

#[derive(Clone, Copy, Debug)]
struct Waiter {
    /// The subscription, schedule or task that started it.
    owner: Id,
    subscription: Option<Id>,
    timed: bool,
}

#[derive(Clone, Default)]
pub(super) struct Calls {
    context: Context,
    request: Option<WaitRequest>,
    /// What started the handler that is running.
    running: Option<Id>,
    testing: bool,
    /// How many calls this tick has begun.
    begun: u64,
    /// For a replay: where this tick ran out of time.
    cut_at: Option<TimeOut>,
    /// The first error since it was last taken.
    pub first_error: Option<Box<Diagnostic>>,
    waiters: FxHashMap<u64, Waiter>,
    by_subscription: FxHashMap<Id, u64>,
    next_token: u64,
}

impl Engine {
    pub fn context(&self) -> Context {
        self.calls.borrow().context
    }

    pub fn set_context(&self, context: Context) {
        self.calls.borrow_mut().context = context;
    }

    /// The state whose function is running.
    pub fn running_state(&self) -> Option<Id> {
        self.world().state_of_task(self.calls.borrow().running?)
    }

    /// Whether this run is one of the scenario's tests.
    pub fn is_testing(&self) -> bool {
        self.calls.borrow().testing
    }

    pub fn begin_testing(&self) {
        self.calls.borrow_mut().testing = true;
    }

    /// Says what the running coroutine, which is about to yield, waits for.
    pub fn request_wait(&self, request: Option<WaitRequest>) {
        if self.is_tracing() && matches!(request, Some(WaitRequest::Event { .. })) {
            self.trace_wait();
        }
        self.calls.borrow_mut().request = request;
    }

    pub(super) fn is_about_to_wait(&self) -> bool {
        self.calls.borrow().request.is_some()
    }

    pub fn take_wait_request(&self) -> Option<WaitRequest> {
        self.calls.borrow_mut().request.take()
    }

    /// A number for the world to give back when something's time has come.
    pub fn new_token(&self) -> u64 {
        let mut calls = self.calls.borrow_mut();
        calls.next_token += 1;
        calls.next_token - 1
    }

    pub(super) fn owners_of_waiters(&self) -> Vec<Id> {
        self.calls.borrow().waiters.values().map(|waiter| waiter.owner).collect()
    }

    /// Runs a tick, counting the calls that it makes into the script.
    pub fn count_calls(&self, tick: impl FnOnce()) {
        self.calls.borrow_mut().begun = 0;
        self.searches.follow(self.calls.borrow().cut_at);
        tick();
        self.end_unfinished_line();
        if self.calls.borrow_mut().cut_at.take().is_some() {
            self.searches.follow(None);
            self.lua.budget().set_limit(self.time_limit());
        }
    }

    /// How far the last tick got.
    pub fn time_out(&self) -> TimeOut {
        TimeOut { call: self.calls.borrow().begun, search: self.searches.first_dropped() }
    }

    /// Has the next tick run out of time where a recorded one did.
    pub fn time_out_at(&self, time_out: TimeOut) {
        self.calls.borrow_mut().cut_at = Some(time_out);
    }

    /// Refuses to wait where nothing may.
    pub fn check_may_wait(&self, name: &str) -> Result<Context> {
        self.check_playing(name)?;
        match self.context() {
            Context::Immediate(code) => fail(
                format!("`{name}` cannot be used in {code}, which must answer at once"),
                "start a task or a schedule from it, and wait there",
            ),
            context => Ok(context),
        }
    }

    /// Counts a call into a script, and says whether it may go ahead.
    pub fn begin_call(&self) -> bool {
        /// Long enough for a replay to get as far as the recorded run did in all that matters.
        const CUT_SHORT: Duration = Duration::from_millis(50);
        if self.is_halted() {
            return false;
        }
        let mut calls = self.calls.borrow_mut();
        calls.begun += 1;
        match calls.cut_at.map(|at| at.call) {
            Some(last) if last == calls.begun => self.lua.budget().set_limit(CUT_SHORT),
            Some(last) if last < calls.begun => {
                self.halted.replace(Some(self.setup.limits.out_of_time()));
                return false;
            }
            _ => {}
        }
        true
    }

    /// A coroutine to run handlers on.
    pub fn new_worker(&self) -> Result<Thread<'_>> {
        let worker = self.lua.thread()?;
        self.table(Root::Workers).set_object(&worker, true);
        self.lua.check_memory().map(|()| worker)
    }

    /// Runs the function of a subscription, a schedule or their like as a handler.
    pub fn start_own_code(&self, owner: Id, context: Context, arguments: &[Value]) {
        self.start(owner, context, &self.stored(Root::Code, owner), arguments);
    }

    pub fn start(&self, owner: Id, context: Context, function: &Value, arguments: &[Value]) {
        if self.begin_call() {
            self.note_handler(owner, function, true);
            self.set_context(context);
            let idle = self.root(Root::IdleWorker).into_thread();
            self.set_root(Root::IdleWorker, Value::Nil);
            match idle.map_or_else(|| self.new_worker(), Ok) {
                Ok(worker) => self.run_handler(&worker, owner, Some(function), arguments),
                Err(error) => self.report_error(error),
            }
        }
    }

    /// Runs a worker until it waits or ends, and reports its error. Returns false if it is of no more use.
    pub fn run_worker(&self, worker: &Thread, function: Option<&Value>, arguments: &[Value]) -> bool {
        let definition = || match function {
            Some(function) => function.as_function()?.definition(),
            None => worker.outermost_function(),
        };
        let stop = self.profiled(function.is_some(), definition, || self.lua.run(worker, function, arguments));
        self.end_unfinished_line();
        let (error, usable): (Error, _) = match stop {
            Ok(Stop::Yielded) => return true,
            Ok(Stop::Returned) => {
                // A wait whose yield failed, under a `pcall`, has left its request.
                self.take_wait_request();
                return true;
            }
            Ok(Stop::Failed(problem)) => (self.diagnose(&problem).into(), true),
            Err(error) => (error, false),
        };
        self.take_wait_request();
        self.report_error(error);
        if let Some(owner) = self.calls.borrow().running {
            self.world_mut().note_failed_task(owner);
        }
        usable
    }

    fn run_handler(&self, worker: &Thread, owner: Id, function: Option<&Value>, arguments: &[Value]) {
        let run = || self.run_worker(worker, function, arguments);
        self.calls.borrow_mut().running = Some(owner);
        let usable = if self.is_tracing() { self.trace_handler(worker, owner, function, run) } else { run() };
        self.calls.borrow_mut().running = None;
        let ended = if let Some(request) = self.take_wait_request() {
            self.park(worker, owner, &request)
        } else {
            self.set_root(Root::IdleWorker, usable.then_some(worker));
            self.end_task(owner)
        };
        if let Err(error) = ended {
            self.report_error(error);
        }
    }

    fn end_task(&self, owner: Id) -> Result<()> {
        let mut world = self.world_mut();
        if world.kind(owner) == Some(Kind::Task) {
            world.destroy(owner)?;
        }
        Ok(())
    }

    fn park(&self, worker: &Thread, owner: Id, request: &WaitRequest) -> Result<()> {
        let token = self.new_token();
        let mut world = self.world_mut();
        let (timeout, subscription) = match *request {
            WaitRequest::Event { subject, event, timeout } => {
                // States are left all the time, so what one waits for goes with it.
                let holder = world.state_of_task(owner);
                let mut subscription = Subscription::once(event);
                subscription.subject = holder.map(|_| subject);
                (timeout, Some(world.add(holder.unwrap_or(subject), event.name(), subscription)?))
            }
            WaitRequest::Seconds(seconds) => (Some(seconds), None),
            WaitRequest::Ticks(_) | WaitRequest::Inputs(_) => (Some(0.0), None),
        };
        if let Some(seconds) = timeout {
            world.alarm(token, seconds, owner)?;
        }
        let mut calls = self.calls.borrow_mut();
        calls.by_subscription.extend(subscription.map(|subscription| (subscription, token)));
        calls.waiters.insert(token, Waiter { owner, subscription, timed: timeout.is_some() });
        self.table(Root::Waiting).set_index(token as i64, worker);
        Ok(())
    }

    /// Takes a waiter off every list, and returns its coroutine.
    fn unpark(&self, token: u64) -> Result<Option<(Waiter, Thread<'_>)>> {
        let mut calls = self.calls.borrow_mut();
        let Some(waiter) = calls.waiters.remove(&token) else { return Ok(None) };
        let mut world = self.world_mut();
        world.cancel_alarm(token);
        if let Some(subscription) = waiter.subscription {
            calls.by_subscription.remove(&subscription);
            world.destroy(subscription)?;
        }
        let waiting = self.table(Root::Waiting);
        let worker = waiting.get_index(token as i64).into_thread();
        waiting.set_index(token as i64, Value::Nil);
        Ok(worker.map(|worker| (waiter, worker)))
    }

    /// A task stops with its holder. A handler that has begun is let finish.
    fn is_cancelled(&self, waiter: &Waiter) -> bool {
        let world = self.world();
        world.kind(waiter.owner) == Some(Kind::Task) && !world.alive(waiter.owner)
    }

    /// Resumes a waiter: with the arguments of its event, or with none as its time is up.
    pub fn wake(&self, token: u64, event: Option<&[Value]>) {
        match self.unpark(token) {
            Ok(Some((waiter, worker))) if !self.is_cancelled(&waiter) => {
                if self.begin_call() {
                    let mut answer = SmallVec::<[Value; 3]>::from_elem(Value::Boolean(event.is_some()), 1);
                    answer.extend(event.unwrap_or_default().iter().cloned());
                    self.set_context(Context::Handler);
                    self.run_handler(&worker, waiter.owner, None, &answer);
                } else if let Err(error) = self.park(&worker, waiter.owner, &WaitRequest::Seconds(0.0)) {
                    self.report_error(error);
                }
            }
            Ok(_) => {}
            Err(error) => self.report_error(error),
        }
    }

    /// Drops the waiters that `unwanted` picks, given each one's owner, and those that can never be woken.
    pub fn drop_waiters(&self, unwanted: impl Fn(Id) -> bool) -> Result<()> {
        let must_go = |waiter: &Waiter| {
            let waits_for_ever = !waiter.timed && waiter.subscription.is_some_and(|id| self.world().is_gone(id));
            waits_for_ever || self.is_cancelled(waiter) || unwanted(waiter.owner)
        };
        let mut tokens: Vec<u64> =
            self.calls.borrow().waiters.iter().filter(|(_, waiter)| must_go(waiter)).map(|(&token, _)| token).collect();
        tokens.sort_unstable();
        tokens.into_iter().try_for_each(|token| self.unpark(token).map(drop))
    }

    /// Calls each subscriber to an event, for as long as `go_on` says.
    pub fn dispatch(&self, subject: Id, event: EventKind, arguments: &[Value], go_on: impl Fn() -> bool) {
        let subscribers = SmallVec::<[Id; 4]>::from_slice(self.world().subscribers(subject, event));
        let was_alive = self.world().alive(subject);
        let context =
            if event == EventKind::Damage { Context::Immediate("a `damage` handler") } else { Context::Handler };
        for id in subscribers {
            let mut world = self.world_mut();
            if world.alive(subject) != was_alive || !go_on() {
                return;
            }
            if !world.alive(id) && !world.subscribers(subject, event).contains(&id) {
                continue;
            }
            let once = world.get::<Subscription>(id).is_some_and(|subscription| subscription.once);
            let token = (once && world.destroy(id).is_ok())
                .then(|| self.calls.borrow().by_subscription.get(&id).copied())
                .flatten();
            drop(world);
            match token {
                Some(token) => self.wake(token, Some(arguments)),
                None => self.start_own_code(id, context, arguments),
            }
        }
    }
}
