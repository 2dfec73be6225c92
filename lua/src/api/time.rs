//! Schedules, tasks, keys and readouts.

use std::sync::Arc;

use mlua::Value;
use ruleyard_runtime::{EventKind, Key, Kind, Readout, Schedule, Task};

use super::{Call, Spec, common, opt};
use crate::diagnostic::Diagnostic;
use crate::engine::{Making, Result};

/// `after`, `every` and `task`.
pub(super) fn schedule(call: &Call) -> Result<Value> {
    let (name, place) = call.optional_name()?;
    if call.name == "task" {
        call.no_more(place + 1, "[name,] fn")?;
        return call.make(Making { name, code: Some(call.function(place)?), ..Making::new(Kind::Task, call.id) });
    }
    let seconds: f64 = call.get(place, "seconds")?;
    call.no_more(place + 2, "[name,] seconds, fn")?;
    let making = Making { name, code: Some(call.function(place + 1)?), ..Making::new(Kind::Schedule, call.id) };
    call.make(making.with("seconds", seconds).with("repeats", call.name == "every"))
}

pub(super) fn schedules() -> Spec {
    type K = Schedule;
    Spec::new(vec![opt!(seconds), opt!(repeats).hidden().fixed(), opt!(paused)])
        .field("remaining", |world, id| world.remaining(id).into())
        .method("cancel", common::cancel)
        .methods(&["pause", "resume"], |call| call.write([("paused", Some((call.name == "pause").into()))]))
        .method("restart", |call| Ok(call.engine.world.borrow_mut().restart(call.id).map(|()| Value::Nil)?))
}

pub(super) fn tasks() -> Spec {
    Spec::new::<Task>(Vec::new()).method("cancel", common::cancel)
}

const NAMED_KEYS: [&str; 26] = [
    "left",
    "right",
    "up",
    "down",
    "space",
    "enter",
    "tab",
    "backspace",
    "delete",
    "insert",
    "home",
    "end",
    "pageup",
    "pagedown",
    "f1",
    "f2",
    "f3",
    "f4",
    "f5",
    "f6",
    "f7",
    "f8",
    "f9",
    "f10",
    "f11",
    "f12",
];

/// The one spelling of a key: a character, or a name in lower case.
pub(crate) fn key_name(text: &str) -> Result<String, Diagnostic> {
    let name = match &*text.to_lowercase() {
        " " => "space".to_owned(),
        "return" => "enter".to_owned(),
        _ if text.chars().count() == 1 && !text.chars().any(char::is_control) => return Ok(text.to_owned()),
        "esc" | "escape" => return Err(Diagnostic::new("Esc belongs to the dashboard").help("use another key")),
        name => name.to_owned(),
    };
    if NAMED_KEYS.contains(&&*name) {
        return Ok(name);
    }
    let mut problem = Diagnostic::new(format!("there is no key `{text}`")).suggest(text, NAMED_KEYS);
    problem.help = problem.help.map(|help| help.replace("use one of", "use one character, or one of"));
    Err(problem)
}

/// `world:key(key [, fn [, label]])`.
pub(super) fn bind_key(call: &Call) -> Result<Value> {
    let key = key_name(&call.get::<Arc<str>>(0, "key")?)?;
    let code = (!call.arguments[1].is_nil()).then(|| call.function(1)).transpose()?;
    let label: Option<Arc<str>> = call.get(2, "label")?;
    call.make(Making { code, ..Making::new(Kind::Key, call.id) }.called(&key).with("label", label))
}

pub(super) fn keys() -> Spec {
    type K = Key;
    Spec::new(vec![opt!(label)]).events(&[EventKind::Press]).method("cancel", common::cancel)
}

/// `world:show(name, fn)`.
pub(super) fn show(call: &Call) -> Result<Value> {
    let name = Some(call.get(0, "name")?);
    call.make(Making { name, code: Some(call.function(1)?), ..Making::new(Kind::Readout, call.id) })
}

pub(super) fn readouts() -> Spec {
    Spec::new::<Readout>(Vec::new())
        .field("text", |world, id| world.get::<Readout>(id).map(|readout| readout.text).into())
}
