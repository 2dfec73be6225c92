//! `obj:damage`, and the hits that handlers are given.

use std::sync::Arc;

use ruleyard_runtime::{Blow, Hit};

use super::call::{Call, argument};
use crate::engine::{Engine, Root};
use crate::error::{Result, fail};
use crate::schema::convert::{Convert, suggestion};
use crate::schema::events::{hit_fields, hit_label};
use crate::schema::val::Val;
use crate::vm::{Frame, HeldHit, Lua, Outcome, Value};

const FIELDS: [&str; 12] = [
    "amount",
    "initial",
    "points",
    "type",
    "type_name",
    "zone",
    "source",
    "owner",
    "target",
    "label",
    "data",
    "cancel",
];

pub(super) fn damage(call: Call) -> Result<Value> {
    let mut blow = Blow::new(call.get(0, "amount")?);
    let given = |name| call.argument(1).as_table().map(|options| call.engine.unfrozen(options).get(name));
    let (label, data) = call.fields(1, &["type", "source", "owner", "from", "zone", "label", "data"], |fields| {
        blow.damage_type = fields.get("type")?.unwrap_or_default();
        blow.source = fields.get("source")?;
        blow.owner = fields.get("owner")?;
        blow.from = fields.get("from")?;
        blow.zone = fields.get("zone")?;
        let data = match fields.raw("data") {
            Val::Nil => None,
            _ => Some(given("data").and_then(Value::into_table).ok_or("for `data`, use a table")?),
        };
        Ok((fields.get::<Arc<str>>("label")?, data))
    })?;
    call.engine.check_playing(call.name)?;
    blow.token = data.map(|data| call.engine.keep_hit_data(&data));
    call.act(|world| {
        blow.label = label.map(|label| world.make_label(&label)).transpose()?;
        world.damage(call.id, blow)
    })
}

pub(super) fn register(lua: &Lua) {
    let metatable = lua.metatable_of::<HeldHit>();
    metatable.set_field("__index", lua.closure(read, &[&lua.function(cancel)]));
    metatable.set_field("__newindex", lua.function(write));
    let describe = lua.function(|frame| {
        let world = Engine::of(frame).world();
        let text = hit_fields(&world, &this(frame)?.hit).display(&world).to_string();
        frame.give(text)
    });
    metatable.set_field("__tostring", describe);
}

fn this(frame: Frame) -> Result<HeldHit> {
    frame
        .get(0)
        .read()
        .map_or_else(|| fail("`cancel` was called with a dot, and needs a colon", "write hit:cancel()"), Ok)
}

/// Changes the hit that is the first argument, unless it has landed.
fn change(frame: Frame, change: impl FnOnce(&mut HeldHit)) -> Result<Outcome> {
    let mut held = this(frame)?;
    if !held.open {
        return fail("this hit has landed, and cannot be changed", "change it in a `damage` handler");
    }
    change(&mut held);
    if Engine::of(frame).is_tracing() {
        Engine::of(frame).trace_hit_changed(&held.hit);
    }
    frame.get(0).write(held);
    frame.done()
}

fn cancel(frame: Frame) -> Result<Outcome> {
    change(frame, |held| held.cancelled = true)
}

fn field(hit: &Hit, name: &str) -> Result<Val> {
    Ok(match name {
        "amount" => hit.amount.into(),
        "initial" => hit.initial.into(),
        "points" => hit.points.into(),
        "type" => hit.damage_type.to_val(),
        "type_name" => hit.damage_type.name().into(),
        "zone" => hit.zone.into(),
        "source" => hit.source.into(),
        "owner" => hit.owner.into(),
        "target" => hit.target.into(),
        _ => return fail(format!("a hit has no field `{name}`"), suggestion(name, FIELDS)),
    })
}

fn read(frame: Frame) -> Result<Outcome> {
    let engine = Engine::of(frame);
    let key = frame.get(1);
    match &*key.as_name() {
        "cancel" => frame.give(frame.upvalue(0)),
        "data" => frame.give(engine.table(Root::HitData).get(frame.get(0))),
        "label" => frame.give(engine.value(&hit_label(&engine.world(), &this(frame)?.hit).into(), true)?),
        name => frame.give(engine.value(&field(&this(frame)?.hit, name)?, true)?),
    }
}

fn write(frame: Frame) -> Result<Outcome> {
    let key = frame.get(1);
    let name = key.as_name();
    if name != "amount" {
        if !FIELDS.contains(&&*name) {
            field(&this(frame)?.hit, &name)?;
        }
        return fail(format!("a hit's `{name}` cannot be written"), "set `amount`, or call hit:cancel()");
    }
    let amount: f64 = argument(Engine::of(frame), &frame.get(2), "hit", "amount")?;
    if !amount.is_finite() {
        return fail(format!("hit: `amount` cannot be {amount}"), "use a finite amount of damage");
    }
    change(frame, |held| {
        held.hit.amount = amount;
        held.hit.points = held.hit.points.map(|_| amount / 100.0);
    })
}
