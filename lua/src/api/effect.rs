//! Effects, and the stats that they modify.

use std::sync::Arc;

use ruleyard_runtime::{Application, Kind};

use super::call::{Call, parse_options};
use super::methods::Methods;
use super::param;
use crate::engine::NewThing;
use crate::error::{Result, fail};
use crate::schema::val::Val;
use crate::vm::Value;

/// Adds those that objects have.
pub(super) fn with_bearer_methods(own: Methods) -> Methods {
    own.with("stat", stat)
        .with("apply", apply)
        .with("effects", |call| call.give(Val::list(call.world().effects(call.id).iter().copied())))
        .with("has", |call| {
            let name = name_or_group(call)?;
            call.give(call.world().effects_named(call.id, &name).next())
        })
        .with("dispel", |call| {
            call.engine.check_playing(call.name)?;
            let name = name_or_group(call)?;
            let count = call.engine.world_mut().dispel(call.id, &name);
            call.give(count as i64)
        })
}

pub(super) fn stat_methods() -> Methods {
    Methods::default().with("within", param::within).with("why", |call| {
        let world = call.world();
        call.give(Val::list(world.modifiers(call.id).filter(|&modifier| world.modifier_counts(modifier))))
    })
}

/// The first argument, for a kind that is found by its name.
fn required_name(call: Call) -> Result<Arc<str>> {
    let name: Arc<str> = call.get(0, "name")?;
    if name.is_empty() { fail(format!("{}: `name` is empty", call.name), "give it a name") } else { Ok(name) }
}

/// Reads `(name, [options])`.
fn named_thing(call: Call, kind: Kind) -> Result<NewThing> {
    let new = NewThing { name: Some(required_name(call)?), ..NewThing::new(kind, call.id) };
    call.no_more(2, "name, [options]")?;
    parse_options(call.engine, new, &call.argument(1))
}

/// `world:effect`. In play, it takes the place of the last definition of its name.
pub(super) fn define(call: Call) -> Result<Value> {
    let name = required_name(call)?;
    let (given, index) = call.options_before_function(1);
    let code = call.optional_function(index)?;
    call.no_more(index + 1, "name, [options,] [fn]")?;
    let older = call.world().effect_type(&name);
    if older.is_some() && call.engine.is_loading() && call.engine.declaring_instance().is_none() {
        return fail(format!("there is an effect `{name}` already"), "give this one another name");
    }
    let new = NewThing { name: Some(name), code, ..NewThing::new(Kind::EffectType, call.id) };
    let handle = call.make(parse_options(call.engine, new, &given)?)?;
    // A dry run sees the live definition as an older one, and the runs of other instances.
    if let Some(older) = older.filter(|_| !call.engine.is_dry_run()) {
        call.engine.world_mut().destroy(older)?;
    }
    Ok(handle)
}

fn apply(call: Call) -> Result<Value> {
    call.engine.check_playing(call.name)?;
    let name: Arc<str> = call.get(0, "name")?;
    let mut application = Application::default();
    call.fields(1, &["source", "duration"], |fields| {
        application.source = fields.get("source")?;
        application.duration = fields.get("duration")?;
        Ok(())
    })?;
    call.no_more(2, "name, [options]")?;
    call.give(call.engine.apply_effect(call.id, &name, application)?)
}

/// An effect that has outlived its definition can still be named.
fn name_or_group(call: Call) -> Result<Arc<str>> {
    let name: Arc<str> = call.get(0, "name")?;
    let world = call.world();
    if world.names_effects(&name) || world.effects_named(call.id, &name).next().is_some() {
        return Ok(name);
    }
    Err(call.engine.no_such_effect(&name, true))
}

fn stat(call: Call) -> Result<Value> {
    let new = named_thing(call, Kind::Stat)?;
    let name = new.name.as_deref().unwrap_or_default();
    // A dry run sees the stat that the first run made.
    if call.world().stat(call.id, name).is_some() && !call.engine.is_dry_run() {
        return fail(
            format!("{} has a stat `{name}` already", call.engine.describe(call.id)),
            format!("find it with obj:get(\"{name}\"), or change it with obj:modify(\"{name}\", …)"),
        );
    }
    call.make(new)
}

pub(super) fn modify(call: Call) -> Result<Value> {
    call.make(named_thing(call, Kind::Modifier)?)
}
