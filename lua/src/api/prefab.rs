//! `world:prefab`, and `spawn` on the world, a room or an object.

use std::rc::Rc;
use std::sync::Arc;

use mlua::{Table, Value};
use ruleyard_runtime::{Id, Kind, Object};

use super::{Call, spec};
use crate::engine::{Making, Result, Spawning, fail};

fn options_for(call: &Call, name: &Arc<str>, given: &Value) -> Result<Making> {
    call.engine.parse(Making { name: Some(name.clone()), ..Making::new(Kind::Object, Id::WORLD) }, given)
}

pub(super) fn define(call: &Call) -> Result<Value> {
    let name: Arc<str> = call.get(0, "name")?;
    let (given, place) = if call.arguments[1].is_function() { (&Value::Nil, 1) } else { (&call.arguments[1], 2) };
    let build = (!call.arguments[place].is_nil()).then(|| call.function(place)).transpose()?;
    call.no_more(place + 1, "name, [options,] [fn]")?;
    let Making { options, data, .. } = options_for(call, &name, given)?;
    if call.engine.declaring.borrow().loading && call.engine.prefab(&name).is_ok() {
        return fail(format!("there is a prefab `{name}` already"), "give this one another name");
    }
    // Try it now, so that a mistake is told at its own line and not at the first spawn.
    let mut trial = options.clone();
    for option in ["room", "owner"] {
        trial.remove(Kind::Object, option);
    }
    let checked = spec(Kind::Object)
        .build::<Object>(&call.world(), &trial)
        .and_then(|object| Ok(call.world().check(Id::WORLD, &object)?));
    checked.map_err(|trouble| trouble.about(|| format!("prefab \"{name}\"")))?;
    if !call.engine.declaring.borrow().rehearsing {
        let mut stage = call.engine.stage.borrow_mut();
        let prefab = call.lua.create_table()?;
        prefab.raw_set("data", data).and(prefab.raw_set("build", build))?;
        stage.realm.raw_get::<Table>("prefabs")?.raw_set(&*name, prefab)?;
        stage.prefabs.insert(name, Rc::new(options));
    }
    Ok(Value::Nil)
}

/// Parts a spawn's `name` from its other options, leaving the script's table as it is.
fn take_name(call: &Call, given: &Value) -> Result<(Option<Arc<str>>, Value)> {
    let name = given.as_table().map_or(Ok(Value::Nil), |table| table.raw_get("name"))?;
    let Some(table) = given.as_table().filter(|_| !name.is_nil()) else { return Ok((None, given.clone())) };
    let others = call.lua.create_table()?;
    table.for_each(|key: Value, value: Value| others.raw_set(key, value))?;
    others.raw_set("name", Value::Nil)?;
    Ok((Some(call.engine.argument(&name, "spawn", "name")?), Value::Table(others)))
}

pub(super) fn spawn(call: &Call) -> Result<Value> {
    let prefab: Arc<str> = call.get(0, "prefab")?;
    call.no_more(2, "prefab, [options]")?;
    let (name, given) = take_name(call, &call.arguments[1])?;
    let Making { mut options, data, .. } = options_for(call, &prefab, &given)?;
    if call.kind == Kind::Room {
        options.fill(Kind::Object, "room", call.id.into());
    }
    let spawning = Spawning { identity: name.map(|name| (name, None)), ..Spawning::new(prefab, options) };
    let spawning = if call.kind == Kind::Object { call.engine.launch(call.id, spawning)? } else { spawning };
    call.engine.spawn(call.lua, spawning, data).map(|(_, handle)| handle)
}
