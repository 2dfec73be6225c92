//! `world:prefab`, and `spawn` on the world, a room or an object.

use std::sync::Arc;

use ruleyard_runtime::{Id, Kind, Object};

use super::call::{Call, argument, parse_options};
use crate::engine::{NewThing, SpawnRequest};
use crate::error::{Result, fail};
use crate::schema::schema;
use crate::vm::Value;

fn options_for<'a>(call: Call<'a>, name: &Arc<str>, given: &Value<'a>) -> Result<NewThing<'a>> {
    parse_options(call.engine, NewThing { name: Some(name.clone()), ..NewThing::new(Kind::Object, Id::WORLD) }, given)
}

pub(super) fn define(call: Call) -> Result<Value> {
    let name: Arc<str> = call.get(0, "name")?;
    let (given, index) = call.options_before_function(1);
    let build = call.optional_function(index)?;
    call.no_more(index + 1, "name, [options,] [fn]")?;
    let NewThing { options, data, .. } = options_for(call, &name, &given)?;
    if call.engine.is_loading() && call.engine.program().prefabs().contains_key(&name) {
        return fail(format!("there is a prefab `{name}` already"), "give this one another name");
    }
    // Try it now, so that a mistake is told at its own line and not at the first spawn.
    let mut trial = options.clone();
    for option in ["room", "owner"] {
        trial.remove(Kind::Object, option);
    }
    let checked = schema(Kind::Object)
        .build::<Object>(&call.world(), &trial)
        .and_then(|object| Ok(call.world().check(Id::WORLD, &object)?));
    checked.map_err(|error| error.about(|| format!("prefab \"{name}\"")))?;
    if call.engine.is_loading() {
        call.engine.note_if_late(&name);
    }
    if !call.engine.is_dry_run() || call.engine.declaring_instance().is_none() {
        call.engine.define_prefab(name, options, data.as_ref(), build.as_ref());
    }
    Ok(Value::Nil)
}

/// Parts a spawn's `name` from its other options, leaving the script's table as it is.
fn take_name<'a>(call: Call<'a>, given: Value<'a>) -> Result<(Option<Arc<str>>, Value<'a>)> {
    let name = given.as_table().map(|table| table.get("name")).unwrap_or_default();
    let Some(table) = given.as_table().filter(|_| !name.is_nil()) else { return Ok((None, given)) };
    let others = call.engine.lua().table();
    table.entries().try_for_each(|(key, value)| others.set(key, value))?;
    others.set_field("name", Value::Nil);
    Ok((Some(argument(call.engine, &name, "spawn", "name")?), Value::Table(others)))
}

pub(super) fn spawn(call: Call) -> Result<Value> {
    let prefab: Arc<str> = call.get(0, "prefab")?;
    call.no_more(2, "prefab, [options]")?;
    let (name, given) = take_name(call, call.argument(1))?;
    let NewThing { mut options, data, .. } = options_for(call, &prefab, &given)?;
    if call.kind == Kind::Room {
        options.fill(Kind::Object, "room", call.id.into());
    }
    let request = SpawnRequest { identity: name.map(|name| (name, None)), ..SpawnRequest::new(prefab, options) };
    let request = if call.kind == Kind::Object { call.engine.in_frame_of(call.id, request)? } else { request };
    call.engine.spawn(request, data.as_ref()).map(|(_, handle)| handle)
}
