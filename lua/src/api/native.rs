//! What Rust gives the Lua library. `lib/native.lua` describes each.

use std::sync::Arc;

use mlua::{Function, IntoLua, Lua, Table, Value};

use super::values::id_of;
use super::vector::Vector;
use super::{common, globals, handle, math};
use crate::engine::{Binder, Context, Engine, Result, Wish, fail};
use crate::vm::Vm;

pub(crate) fn natives(vm: &Vm, binder: &Binder) -> mlua::Result<Table> {
    let lua = vm.lua();
    handle::register(vm, binder)?;
    super::hit::register(lua, binder)?;
    let native = lua.create_table()?;
    native.raw_set("globals", globals::table(lua, binder)?)?;
    native.raw_set("math", math::table(lua, binder)?)?;
    macro_rules! give {
        ($($name:literal => $body:expr,)*) => { $(native.raw_set($name, binder.function(lua, $body)?)?;)* };
    }
    give! {
        "capture" => |engine, lua, problem: Value| Ok(Value::Error(Box::new(mlua::Error::external(engine.diagnose(lua, problem))))),
        "as_text" => |engine, lua, problem: Value| Ok(engine.as_text(lua, problem)?),
        "halted" => |engine, lua, problem: Value| Ok(engine.is_halted_by(lua, &problem)),
        "log" => |engine, lua, (text, warning): (mlua::String, bool)| engine.log(lua, text.to_string_lossy(), warning),
        "tick" => |engine, _, ()| Ok(engine.world.borrow().tick()),
        "time" => |engine, _, ()| Ok(engine.world.borrow().time()),
        "sleep" => |engine, _, seconds: Value| sleep(engine, &seconds),
        "step" => |engine, _, ticks: Value| globals::step(engine, &ticks),
        "await" => |engine, _, (thing, event, timeout): (Value, Value, Value)| await_event(engine, &thing, &event, &timeout),
        "deadline" => |engine, _, (timeout, name): (Value, String)| deadline(engine, &timeout, &name),
        "module" => |engine, lua, (name, env): (Value, Table)| module(engine, lua, &name, env),
        "type" => |_, _, value: Value| Ok(value.as_userdata().and_then(|data| id_of(&value).map(|_| "handle").or(data.is::<Vector>().then_some("vec")))),
        "definition" => |engine, _, (source, first, last): (String, u32, u32)| {
            let (sources, file) = (&engine.stage.borrow().sources, source.trim_start_matches('@'));
            Ok((sources.function_name(file, first).map(str::to_owned), sources.function_hash(file, first as usize, last as usize) as i64))
        },
        "still_written" => |engine, _, (source, hash): (String, i64)| {
            Ok(engine.stage.borrow().sources.holds(source.trim_start_matches('@'), hash as u64))
        },
    }
    Ok(native)
}

fn seconds(engine: &Engine, value: &Value, name: &str, what: &str) -> Result<Option<f64>> {
    match engine.argument(value, name, what)? {
        Some(seconds) if seconds < 0.0 => {
            fail(format!("{name}: `{what}` cannot be {seconds}"), "use 0 or more seconds")
        }
        seconds => Ok(seconds),
    }
}

/// The first tick that is at least `seconds`, and one tick, from now.
fn tick_after(engine: &Engine, seconds: f64) -> u64 {
    let world = engine.world.borrow();
    world.tick_at(world.time() + seconds).max(world.tick() + 1)
}

fn sleep(engine: &Engine, value: &Value) -> Result<()> {
    let context = engine.may_wait("wait")?;
    let Some(seconds) = seconds(engine, value, "wait", "seconds")? else {
        return fail("wait: `seconds` cannot be nil", "give a time; wait(0) waits for one tick");
    };
    let ticks = || Wish::Ticks(tick_after(engine, seconds) - engine.world.borrow().tick());
    engine.calls.wish.set(Some(if context == Context::Test { ticks() } else { Wish::Seconds(seconds) }));
    Ok(())
}

fn deadline(engine: &Engine, timeout: &Value, name: &str) -> Result<f64> {
    engine.may_wait(name)?;
    Ok(seconds(engine, timeout, name, "timeout")?.map_or(f64::INFINITY, |seconds| tick_after(engine, seconds) as f64))
}

fn await_event(engine: &Engine, thing: &Value, event: &Value, timeout: &Value) -> Result<bool> {
    let subject = engine.argument(thing, "wait_for", "handle")?;
    let event = common::event_of(engine, subject, &engine.argument::<Arc<str>>(event, "wait_for", "event")?)?;
    engine.world.borrow().present(subject)?;
    let is_handler = engine.may_wait("wait_for")? == Context::Handler;
    let timeout = seconds(engine, timeout, "wait_for", "timeout")?;
    engine.calls.wish.set(is_handler.then_some(Wish::Event { subject, event, timeout }));
    Ok(is_handler)
}

fn module(engine: &Engine, lua: &Lua, name: &Value, env: Table) -> Result<(Function, Value)> {
    let name = engine.argument::<Arc<str>>(name, "require", "name")?;
    if &*name == "ruleyard.c2a" {
        let chunk = lua.load(include_str!("../../lib/c2a.lua")).set_name("=ruleyard.c2a").set_environment(env);
        return Ok((chunk.into_function()?, Value::Table(super::armor::c2a(engine, lua)?)));
    }
    let stem = name.strip_suffix(".lua").filter(|_| name.contains('/')).unwrap_or(&name);
    let path = if stem.contains('/') { stem.to_owned() } else { stem.replace('.', "/") };
    for file in [format!("{path}.lua"), format!("{path}/init.lua")] {
        if let Some(chunk) = engine.compile(lua, &file, &env)? {
            if !engine.declaring.borrow().loading {
                engine.stage.borrow_mut().played_modules.push((name.clone(), file));
            }
            return Ok((chunk, (*name).into_lua(lua)?));
        }
    }
    fail(
        format!("there is no module `{name}`"),
        format!("make {path}.lua beside the script; write the name without .lua"),
    )
}
