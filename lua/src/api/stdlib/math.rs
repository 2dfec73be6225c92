//! The parts of `math` that must be the same on every system: those that a C library may round its own way, and
//! random numbers.

use ruleyard_runtime::Random;

use super::arguments::{integer, number};
use crate::api::call::argument;
use crate::engine::Engine;
use crate::error::{Result, fail};
use crate::vm::{Frame, Lua, Native, Outcome, Table};

macro_rules! of_one_number {
    ($name:ident) => {
        (stringify!($name), |frame| frame.give(libm::$name(number(frame, 0, stringify!($name))?)))
    };
}

const FUNCTIONS: [(&str, Native); 15] = [
    of_one_number!(sin),
    of_one_number!(cos),
    of_one_number!(tan),
    of_one_number!(asin),
    of_one_number!(acos),
    of_one_number!(exp),
    ("atan", atan),
    ("log", log),
    ("random", random),
    ("randomseed", reseed),
    of_one_number!(log10),
    of_one_number!(sinh),
    of_one_number!(cosh),
    of_one_number!(tanh),
    ("pow", |frame| frame.give(libm::pow(number(frame, 0, "pow")?, number(frame, 1, "pow")?))),
];

pub(super) fn table(lua: &Lua) -> Table<'_> {
    let math = lua.table();
    math.set_functions(&FUNCTIONS);
    math
}

fn atan(frame: Frame) -> Result<Outcome> {
    let y = number(frame, 0, "atan")?;
    frame.give(libm::atan2(y, if frame.get(1).is_nil() { 1.0 } else { number(frame, 1, "atan")? }))
}

fn log(frame: Frame) -> Result<Outcome> {
    let x = number(frame, 0, "log")?;
    frame.give(match (!frame.get(1).is_nil()).then(|| number(frame, 1, "log")).transpose()? {
        None => libm::log(x),
        Some(2.0) => libm::log2(x),
        Some(10.0) => libm::log10(x),
        Some(base) => libm::log(x) / libm::log(base),
    })
}

/// A bound of nil at the end counts as left out.
fn random(frame: Frame) -> Result<Outcome> {
    let engine = Engine::of(frame);
    let bound = |index| integer(frame, index, "random");
    let (low, high) = match (frame.get(0).is_nil(), frame.get(1).is_nil()) {
        (true, true) => return frame.give(engine.draw(Random::fraction)),
        (false, true) if bound(0)? == 0 => (i64::MIN, i64::MAX),
        (false, true) => (1, bound(0)?),
        _ => (bound(0)?, bound(1)?),
    };
    if low > high {
        return fail(
            format!("math.random has no number from {low} to {high}: the interval is empty"),
            "check that the list is not empty",
        );
    }
    frame.give(low.wrapping_add_unsigned(engine.draw(|stream| stream.up_to(high.abs_diff(low)))))
}

/// Without a seed it does nothing, since each run has its own already.
fn reseed(frame: Frame) -> Result<Outcome> {
    let engine = Engine::of(frame);
    if let Some(seed) = argument::<Option<f64>>(engine, &frame.get(0), "math.randomseed", "seed")? {
        engine.reseed(Random::new(seed.to_bits()));
    }
    frame.done()
}
