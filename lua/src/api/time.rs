//! Schedules, tasks, cooldowns, keys, readouts and rules.

use std::sync::Arc;

use ruleyard_runtime::Kind;

use super::call::Call;
use super::common;
use super::methods::Methods;
use crate::engine::NewThing;
use crate::error::{Result, fail};
use crate::schema::key_name::key_name;
use crate::vm::Value;

pub(super) fn schedule_methods() -> Methods {
    Methods::default()
        .with("cancel", common::cancel)
        .with_each(&["pause", "resume"], |call| call.write([("paused", Some((call.name == "pause").into()))]))
        .with("restart", |call| call.change(|world| world.restart(call.id)))
}

pub(super) fn cooldown_methods() -> Methods {
    Methods::default().with("use", |call| {
        call.engine.check_playing(call.name)?;
        let used = call.engine.world_mut().use_charge(call.id)?;
        call.give(used)
    })
}

/// `after`, `every` and `task`.
pub(super) fn schedule(call: Call) -> Result<Value> {
    let (name, index) = call.optional_name();
    if call.name == "task" {
        call.no_more(index + 1, "[name,] fn")?;
        return call.make(NewThing { name, code: Some(call.function(index)?), ..NewThing::new(Kind::Task, call.id) });
    }
    let seconds: f64 = call.get(index, "seconds")?;
    call.no_more(index + 2, "[name,] seconds, fn")?;
    let new = NewThing { name, code: Some(call.function(index + 1)?), ..NewThing::new(Kind::Schedule, call.id) };
    call.make(new.with("seconds", seconds).with("repeats", call.name == "every"))
}

/// `world:key(key [, fn [, label]])`.
pub(super) fn bind_key(call: Call) -> Result<Value> {
    let key = key_name(&call.get::<Arc<str>>(0, "key")?)?;
    let code = call.optional_function(1)?;
    let label: Option<Arc<str>> = call.get(2, "label")?;
    call.make(NewThing { code, ..NewThing::new(Kind::Key, call.id) }.called(&key).with("label", label))
}

/// `world:show(name, fn)`.
pub(super) fn show(call: Call) -> Result<Value> {
    let name = Some(call.get(0, "name")?);
    call.make(NewThing { name, code: Some(call.function(1)?), ..NewThing::new(Kind::Readout, call.id) })
}

/// `world:always(name, fn)`, `world:goal(name, fn)` and `world:progress([name,] fn)`.
pub(super) fn rule(call: Call) -> Result<Value> {
    let (name, index) = call.optional_name();
    if name.is_none() && call.name != "progress" {
        return fail(
            format!("`{}` needs a name", call.name),
            format!("write world:{}(\"name\", function() … end)", call.name),
        );
    }
    call.no_more(index + 1, "name, fn")?;
    let new = NewThing { name, code: Some(call.function(index)?), ..NewThing::new(Kind::Rule, call.id) };
    call.make(if new.name.is_some() { new } else { new.called(call.name) }.with("role", call.name))
}
