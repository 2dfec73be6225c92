//! The parts of `math` that must be the same on every system: trigonometry, and random numbers.

use mlua::{Lua, Table, Value};
use ruleyard_runtime::Random;

use crate::engine::{Binder, Engine, Result, fail};

pub(super) fn table(lua: &Lua, binder: &Binder) -> mlua::Result<Table> {
    type Plain = fn(f64) -> f64;
    let plain: [(&str, Plain); 6] = [
        ("sin", libm::sin),
        ("cos", libm::cos),
        ("tan", libm::tan),
        ("asin", libm::asin),
        ("acos", libm::acos),
        ("exp", libm::exp),
    ];
    let math = lua.create_table()?;
    for (name, function) in plain {
        math.raw_set(name, lua.create_function(move |lua, x: Value| Ok(function(number(lua, x, name)?)))?)?;
    }
    let atan = |lua: &Lua, (y, x): (Value, Value)| {
        Ok(libm::atan2(number(lua, y, "atan")?, if x.is_nil() { 1.0 } else { number(lua, x, "atan")? }))
    };
    math.raw_set("atan", lua.create_function(atan)?)?;
    let log = |lua: &Lua, (x, base): (Value, Value)| {
        let x = number(lua, x, "log")?;
        Ok(match (!base.is_nil()).then(|| number(lua, base, "log")).transpose()? {
            None => libm::log(x),
            Some(2.0) => libm::log2(x),
            Some(10.0) => libm::log10(x),
            Some(base) => libm::log(x) / libm::log(base),
        })
    };
    math.raw_set("log", lua.create_function(log)?)?;
    math.raw_set("random", binder.function(lua, random)?)?;
    math.raw_set("randomseed", binder.function(lua, reseed)?)?;
    Ok(math)
}

fn number(lua: &Lua, value: Value, name: &str) -> Result<f64> {
    let given = value.type_name();
    lua.coerce_number(value)?.map_or_else(
        || fail(format!("math.{name} needs a number, not {given}"), "check that the value has been set"),
        Ok,
    )
}

fn draw<T>(engine: &Engine, lua: &Lua, draw: impl FnOnce(&mut Random) -> T) -> T {
    let mut declaring = engine.declaring.borrow_mut();
    let line = || Engine::caller(lua).map_or(0, |(file, line)| engine.stage.borrow().sources.line_hash(&file, line));
    match declaring.is_open().then(line).and_then(|line| declaring.draw(line)) {
        Some(mut stream) => draw(&mut stream),
        None => draw(&mut engine.stage.borrow_mut().random),
    }
}

fn random(engine: &Engine, lua: &Lua, (first, second): (Value, Value)) -> Result<Value> {
    let bound = |value: &Value| engine.argument::<Option<i64>>(value, "math.random", "bound");
    let (low, high) = match (bound(&first)?, bound(&second)?) {
        (None, _) => return Ok(Value::Number(draw(engine, lua, Random::fraction))),
        (Some(0), None) => (i64::MIN, i64::MAX),
        (Some(high), None) => (1, high),
        (Some(low), Some(high)) => (low, high),
    };
    if low > high {
        return fail(
            format!("math.random has no number from {low} to {high}: the interval is empty"),
            "check that the list is not empty",
        );
    }
    Ok(Value::Integer(low.wrapping_add_unsigned(draw(engine, lua, |stream| stream.up_to(high.abs_diff(low))))))
}

/// Without a seed it does nothing, since each run has its own already.
#[expect(clippy::needless_pass_by_value, reason = "mlua hands arguments over")]
fn reseed(engine: &Engine, _: &Lua, seed: Value) -> Result<()> {
    let Some(seed) = engine.argument::<Option<f64>>(&seed, "math.randomseed", "seed")? else { return Ok(()) };
    let (stream, mut declaring) = (Random::new(seed.to_bits()), engine.declaring.borrow_mut());
    declaring.reseed(stream.keyed("declare"));
    if declaring.instance().is_none() {
        engine.stage.borrow_mut().random = stream;
    }
    Ok(())
}
