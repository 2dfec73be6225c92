//! The global functions and constants of a script that are Ruleyard's own, and are written in Rust.

use std::sync::Arc;

use ruleyard_runtime::{C2A_CHANNEL, COMBAT_CHANNEL, COMBAT_LOG_ID, DVec3, Id, Kind, Mask, Operation};

use super::call::argument;
use super::{vector, waiting};
use crate::engine::{Engine, NewThing};
use crate::error::{Result, fail};
use crate::formats::data;
use crate::formats::tuning::Tuning;
use crate::schema::key_name::key_name;
use crate::vm::{Frame, Lua, Outcome, Table, Value};

pub(super) fn table(lua: &Lua) -> Table<'_> {
    let globals = lua.table();
    for (name, flag) in Mask::NAMED {
        globals.set_field(name, flag.0);
    }
    globals.set_field("C2A_CHANNEL", C2A_CHANNEL);
    globals.set_field("COMBAT_CHANNEL", COMBAT_CHANNEL);
    globals.set_field("COMBAT_LOG_ID", COMBAT_LOG_ID);
    globals.set_field("vec", lua.function(vector::construct));
    for operation in Operation::ALL {
        globals.set_field(operation.name(), lua.closure(gate, &[&operation.name()]));
    }
    globals.set_functions(&[
        ("tuning", tuned),
        ("data", read_data),
        ("test", declare_test),
        ("press", press),
        ("click", click),
    ]);
    let json = lua.table();
    json.set_functions(&[("encode", encode), ("decode", decode)]);
    globals.set_field("json", json);
    globals
}

/// A gate goes with the instance, the effect or the state whose function makes it.
fn gate(frame: Frame) -> Result<Outcome> {
    let engine = Engine::of(frame);
    let operation = frame.upvalue(0);
    let name = &*operation.as_name();
    let inputs = engine.val_list(frame.arguments(0));
    let holder = engine.declaring_instance().or_else(|| engine.running_state());
    let new = NewThing::new(Kind::Gate, holder.unwrap_or(Id::WORLD)).called(name);
    frame.give(engine.make(new.with("operation", name).with("inputs", inputs))?.1)
}

fn tuned(frame: Frame) -> Result<Outcome> {
    let engine = Engine::of(frame);
    let defaults @ Value::Table(_) = frame.get(0) else {
        return fail("`tuning` needs a table of defaults", "write tuning { speed = 4 }");
    };
    if engine.program_mut().mark_tuned() {
        return fail(
            "`tuning` was called twice",
            "call it once, with every default, and pass its result to what needs it",
        );
    }
    let tuning = Tuning::new(engine.data(&defaults, "tuning")?, engine.program().files(), &engine.setup().overrides)?;
    let tuned = engine.data_value(&tuning.values)?;
    engine.program_mut().tuning = Some(Arc::new(tuning));
    frame.give(restore_vectors(frame.lua(), tuned, &defaults)?)
}

/// Plain data has lists where the defaults had vectors.
fn restore_vectors<'a>(lua: &'a Lua, tuned: Value<'a>, default: &Value) -> Result<Value<'a>> {
    match (&tuned, default) {
        (Value::Table(_), _) if default.read::<DVec3>().is_some() => return Ok(lua.value(vector::as_vector(&tuned)?)),
        (Value::Table(table), Value::Table(defaults)) => {
            for (key, default) in defaults.entries() {
                table.set(&key, restore_vectors(lua, table.get(&key), &default)?)?;
            }
        }
        _ => {}
    }
    Ok(tuned)
}

fn read_data(frame: Frame) -> Result<Outcome> {
    let engine = Engine::of(frame);
    let path = argument::<Arc<str>>(engine, &frame.get(0), "data", "path")?;
    frame.give(engine.data_value(&data::read(engine.program().files(), &path)?)?)
}

fn encode(frame: Frame) -> Result<Outcome> {
    frame.give(data::to_json(&Engine::of(frame).data(&frame.get(0), "JSON")?)?)
}

fn decode(frame: Frame) -> Result<Outcome> {
    let engine = Engine::of(frame);
    let text = argument::<Arc<str>>(engine, &frame.get(0), "json.decode", "text")?;
    frame.give(engine.data_value(&data::from_json(&text)?)?)
}

fn declare_test(frame: Frame) -> Result<Outcome> {
    let engine = Engine::of(frame);
    let name = argument::<Arc<str>>(engine, &frame.get(0), "test", "name")?;
    let Value::Function(body) = frame.get(1) else {
        return fail("`test` needs a function", "write test(\"name\", function() … end)");
    };
    if !engine.is_loading() {
        return fail("`test` can be called only at the top level", "move it out of this function");
    }
    engine.add_test(name.to_string(), &body);
    frame.done()
}

pub(super) fn check_testing(engine: &Engine, name: &str) -> Result<()> {
    if engine.is_declaring() || !engine.is_testing() {
        return fail(format!("`{name}` can be used only in a test"), "call it inside test(\"name\", function() … end)");
    }
    Ok(())
}

fn press(frame: Frame) -> Result<Outcome> {
    let engine = Engine::of(frame);
    check_testing(engine, "press")?;
    let key = key_name(&argument::<Arc<str>>(engine, &frame.get(0), "press", "key")?)?;
    match waiting::seconds(engine, &frame.get(1), "press", "seconds")? {
        Some(seconds) => engine.world_mut().hold_key_for(&key, seconds),
        None => engine.world_mut().press(&key),
    }
    frame.done()
}

fn click(frame: Frame) -> Result<Outcome> {
    let engine = Engine::of(frame);
    check_testing(engine, "click")?;
    let point = argument(engine, &frame.get(0), "click", "point")?;
    let room = argument::<Option<Id>>(engine, &frame.get(1), "click", "room")?;
    engine.world_mut().click(room.unwrap_or(Id::MAIN), point);
    frame.done()
}
