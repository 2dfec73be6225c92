//! What `wait`, `wait_for`, `wait_until`, `step` and `play` are built on. `lib/tasks.lua` does the yielding.

use std::sync::Arc;

use super::call::argument;
use super::{common, globals};
use crate::engine::{Context, Engine, WaitRequest};
use crate::error::{Result, fail};
use crate::vm::{Frame, Native, Outcome, Value};

pub(super) const FUNCTIONS: [(&str, Native); 6] = [
    ("play", play),
    ("sleep", sleep),
    ("step", step),
    ("await", await_event),
    ("deadline", deadline),
    ("has_passed", has_passed),
];

pub(super) fn seconds(engine: &Engine, value: &Value, name: &str, what: &str) -> Result<Option<f64>> {
    match argument(engine, value, name, what)? {
        Some(seconds) if seconds < 0.0 => {
            fail(format!("{name}: `{what}` cannot be {seconds}"), "use 0 or more seconds")
        }
        seconds => Ok(seconds),
    }
}

fn sleep(frame: Frame) -> Result<Outcome> {
    let engine = Engine::of(frame);
    engine.check_may_wait("wait")?;
    let Some(seconds) = seconds(engine, &frame.get(0), "wait", "seconds")? else {
        return fail("wait: `seconds` cannot be nil", "give a time; wait(0) waits for one tick");
    };
    engine.request_wait(Some(WaitRequest::Seconds(seconds)));
    frame.done()
}

fn step(frame: Frame) -> Result<Outcome> {
    let engine = Engine::of(frame);
    globals::check_testing(engine, "step")?;
    if engine.context() != Context::Test {
        return fail("`step` cannot be used in a handler, which runs within a tick", "use `wait`");
    }
    let ticks = argument::<Option<u32>>(engine, &frame.get(0), "step", "ticks")?.unwrap_or(1);
    engine.request_wait(Some(WaitRequest::Ticks(ticks.into())));
    frame.done()
}

fn play(frame: Frame) -> Result<Outcome> {
    let engine = Engine::of(frame);
    globals::check_testing(engine, "play")?;
    if engine.context() != Context::Test {
        return fail("`play` cannot be used in a handler", "call it from the test's own function");
    }
    let path = argument::<Arc<str>>(engine, &frame.get(0), "play", "path")?;
    if engine.program().files().read(&path)?.is_none() {
        return fail(format!("there is no file `{path}`"), "paths are relative to the script");
    }
    engine.request_wait(Some(WaitRequest::Inputs(path)));
    frame.done()
}

fn deadline(frame: Frame) -> Result<Outcome> {
    let engine = Engine::of(frame);
    let name = frame.get(1);
    engine.check_may_wait(&name.as_name())?;
    let timeout = seconds(engine, &frame.get(0), &name.as_name(), "timeout")?;
    let deadline = timeout.map_or(f64::INFINITY, |seconds| engine.world().deadline_after(seconds));
    frame.give(deadline)
}

fn has_passed(frame: Frame) -> Result<Outcome> {
    let passed = frame.get(0).as_number().is_some_and(|deadline| Engine::of(frame).world().has_reached(deadline));
    frame.give(passed)
}

fn await_event(frame: Frame) -> Result<Outcome> {
    let engine = Engine::of(frame);
    let subject = argument(engine, &frame.get(0), "wait_for", "handle")?;
    let event = common::event_of(engine, subject, &argument::<Arc<str>>(engine, &frame.get(1), "wait_for", "event")?)?;
    engine.world().present(subject)?;
    let is_handler = engine.check_may_wait("wait_for")? == Context::Handler;
    let timeout = seconds(engine, &frame.get(2), "wait_for", "timeout")?;
    engine.request_wait(is_handler.then_some(WaitRequest::Event { subject, event, timeout }));
    frame.give(is_handler)
}
