//! The global functions and constants of a script that are written in Rust.

use std::sync::Arc;

use mlua::{Lua, MultiValue, Table, Value};
use ruleyard_runtime::{C2A_CHANNEL, COMBAT_CHANNEL, COMBAT_LOG_ID, Id, Kind, Mask, Operation};

use super::values::from_data;
use super::vector::{self, Vector};
use super::{Val, key_name};
use crate::engine::{Binder, Context, Engine, Making, Result, fail};
use crate::formats::{data, tuning};

pub(super) fn table(lua: &Lua, binder: &Binder) -> mlua::Result<Table> {
    let globals = lua.create_table_from(Mask::NAMED.map(|(name, flag)| (name, flag.0)))?;
    globals.raw_set("C2A_CHANNEL", C2A_CHANNEL)?;
    globals.raw_set("COMBAT_CHANNEL", COMBAT_CHANNEL)?;
    globals.raw_set("COMBAT_LOG_ID", COMBAT_LOG_ID)?;
    globals.raw_set("vec", lua.create_function(|_, parts| Ok(vector::construct(parts)?))?)?;
    for &operation in Operation::ALL {
        globals.raw_set(
            operation.name(),
            binder.function(lua, move |engine, lua, inputs| gate(engine, lua, operation, &inputs))?,
        )?;
    }
    globals.raw_set("tuning", binder.function(lua, |engine, lua, defaults: Value| tuned(engine, lua, &defaults))?)?;
    globals.raw_set("data", binder.function(lua, read_data)?)?;
    globals.raw_set("test", binder.function(lua, declare_test)?)?;
    globals.raw_set("press", binder.function(lua, press)?)?;
    globals.raw_set("click", binder.function(lua, click)?)?;
    let encode = binder.function(lua, |engine, _, value: Value| Ok(data::to_json(&engine.data(&value, "JSON")?)?))?;
    let decode = binder.function(lua, |engine, lua, text: Value| {
        Ok(from_data(lua, &data::from_json(&engine.argument::<Arc<str>>(&text, "json.decode", "text")?)?)?)
    })?;
    globals.raw_set("json", lua.create_table_from([("encode", encode), ("decode", decode)])?)?;
    Ok(globals)
}

/// A gate that a prefab makes goes with the instance.
fn gate(engine: &Engine, lua: &Lua, operation: Operation, inputs: &MultiValue) -> Result<Value> {
    let inputs = inputs.iter().map(|input| engine.val(input)).collect::<mlua::Result<_>>()?;
    let holder = engine.declaring.borrow().instance().unwrap_or(Id::WORLD);
    let making = Making::new(Kind::Gate, holder).called(operation.name()).with("operation", operation.name());
    engine.make(lua, making.with("inputs", Val::List(inputs))).map(|(_, handle)| handle)
}

fn tuned(engine: &Engine, lua: &Lua, defaults: &Value) -> Result<Value> {
    if !defaults.is_table() {
        return fail("`tuning` needs a table of defaults", "write tuning { speed = 4 }");
    }
    if std::mem::replace(&mut engine.stage.borrow_mut().tuned, true) {
        return fail(
            "`tuning` was called twice",
            "call it once, with every default, and pass its result to what needs it",
        );
    }
    let files = engine.stage.borrow().files.clone();
    let tuned = from_data(lua, &tuning::apply(engine.data(defaults, "tuning")?, &files, &engine.setup.overrides)?)?;
    restore_vectors(lua, tuned, defaults)
}

/// Plain data has lists where the defaults had vectors.
fn restore_vectors(lua: &Lua, tuned: Value, default: &Value) -> Result<Value> {
    match (&tuned, default) {
        (Value::Table(_), Value::UserData(data)) if data.is::<Vector>() => {
            return Ok(Value::UserData(lua.create_userdata(vector::construct((tuned, Value::Nil, Value::Nil))?)?));
        }
        (Value::Table(table), Value::Table(defaults)) => {
            for pair in defaults.pairs::<Value, Value>() {
                let (key, default) = pair?;
                table.raw_set(&key, restore_vectors(lua, table.raw_get(&key)?, &default)?)?;
            }
        }
        _ => {}
    }
    Ok(tuned)
}

#[expect(clippy::needless_pass_by_value, reason = "mlua hands arguments over")]
fn read_data(engine: &Engine, lua: &Lua, path: Value) -> Result<Value> {
    let (path, files) = (engine.argument::<Arc<str>>(&path, "data", "path")?, engine.stage.borrow().files.clone());
    Ok(from_data(lua, &data::read(&files, &path)?)?)
}

fn declare_test(engine: &Engine, _: &Lua, (name, body): (Value, Value)) -> Result<()> {
    let (name, Value::Function(body)) = (engine.argument::<Arc<str>>(&name, "test", "name")?, body) else {
        return fail("`test` needs a function", "write test(\"name\", function() … end)");
    };
    if !engine.declaring.borrow().loading {
        return fail("`test` can be called only at the top level", "move it out of this function");
    }
    engine.stage.borrow_mut().tests.push((name.to_string(), body));
    Ok(())
}

fn only_in_tests(engine: &Engine, name: &str) -> Result<()> {
    if engine.declaring.borrow().is_open() || !engine.calls.testing.get() {
        return fail(format!("`{name}` can be used only in a test"), "call it inside test(\"name\", function() … end)");
    }
    Ok(())
}

#[expect(clippy::needless_pass_by_value, reason = "mlua hands arguments over")]
fn press(engine: &Engine, _: &Lua, key: Value) -> Result<()> {
    only_in_tests(engine, "press")?;
    let key = key_name(&engine.argument::<Arc<str>>(&key, "press", "key")?)?;
    engine.world.borrow_mut().press(&key);
    Ok(())
}

fn click(engine: &Engine, _: &Lua, (point, room): (Value, Value)) -> Result<()> {
    only_in_tests(engine, "click")?;
    let (point, room) =
        (engine.argument(&point, "click", "point")?, engine.argument::<Option<Id>>(&room, "click", "room")?);
    engine.world.borrow_mut().click(room.unwrap_or(Id::MAIN), point);
    Ok(())
}

pub(super) fn step(engine: &Engine, ticks: &Value) -> Result<()> {
    only_in_tests(engine, "step")?;
    if engine.calls.context.get() != Context::Test {
        return fail("`step` cannot be used in a handler, which runs within a tick", "use `wait`");
    }
    let ticks = engine.argument::<Option<u32>>(ticks, "step", "ticks")?.unwrap_or(1);
    engine.calls.wish.set(Some(crate::engine::Wish::Ticks(ticks.into())));
    Ok(())
}
