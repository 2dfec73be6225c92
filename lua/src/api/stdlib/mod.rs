//! The functions of Lua's standard library that are written here: to be the same in every process and on every
//! system, or so that the time limit can stop them. `lib/sandbox.lua` puts them in place.

mod arguments;
mod math;
mod os;
mod pattern;
mod sort;
#[cfg(test)]
mod tests;
mod text;

use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::vm::{self, Frame, Lua, Native, Outcome, Table, Value};

pub(super) fn add_to(lua: &Lua, native: &Table) {
    native.set_field("math", math::table(lua));
    native.set_functions(&[
        ("pairs", vm::pairs),
        ("next", next),
        ("sorter", sort::sorter),
        ("merge_sort", sort::merge_sort),
    ]);
    text::add_to(lua, native);
    pattern::add_to(lua, native);
    native.set_field("os", os::table(lua));
    native.set_functions(&[("write", write), ("string_argument", string_argument)]);
    let checked: [(&str, &str, Native); 3] =
        [("_G", "setmetatable", set_metatable), ("string", "rep", repeat), ("table", "move", move_items)];
    for (library, name, check) in checked {
        native.set_field(name, lua.closure(check, &[&original(lua, library, name)]));
    }
}

/// A function of Lua's own, for a native to [delegate](Frame::delegate) to.
fn original<'a>(lua: &'a Lua, library: &str, name: &str) -> Value<'a> {
    lua.globals().get(library).as_table().map(|library| library.get(name)).unwrap_or_default()
}

fn next(frame: Frame) -> Result<Outcome> {
    vm::next(frame, &Engine::of(frame).unfrozen(&frame.table(0, "next")?))
}

fn write(frame: Frame) -> Result<Outcome> {
    for index in 0..frame.len() {
        Engine::of(frame).write_text(arguments::string(frame, index, "write")?.as_bytes())?;
    }
    frame.done()
}

/// `string_argument(number, name, value)` reads an argument for a standard function that is written in Lua.
fn string_argument(frame: Frame) -> Result<Outcome> {
    let given = frame.get(2).type_name();
    let [number, name] = [0, 1].map(|index| frame.get(index).as_name().into_owned());
    let wrong = || Error::library(format!("bad argument #{number} to '{name}' (string expected, got {given})"));
    frame.give(frame.lua().coerce_string(frame.get(2)).ok_or_else(wrong)?)
}

fn set_metatable(frame: Frame) -> Result<Outcome> {
    if frame.get(1).as_table().is_some_and(|metatable| !metatable.get("__gc").is_nil()) {
        return Err(Error::library(
            "`__gc` is not allowed, since a run must not depend on the collector; use a `destroy` handler",
        ));
    }
    frame.delegate()
}

/// Lua's own would repeat nothing for as long as it is told to, where the time limit cannot reach it.
fn repeat(frame: Frame) -> Result<Outcome> {
    let is_empty = |value: Value| value.as_string().is_some_and(|text| text.as_bytes().is_empty());
    if is_empty(frame.get(0)) && (frame.get(2).is_nil() || is_empty(frame.get(2))) {
        arguments::integer(frame, 1, "rep")?;
        return frame.give("");
    }
    frame.delegate()
}

fn move_items(frame: Frame) -> Result<Outcome> {
    const MAX_MOVED: f64 = 16e6;
    let bound = |index| frame.lua().coerce_number(&frame.get(index)).and_then(|bound| bound.as_number()).unwrap_or(0.0);
    if bound(2) - bound(1) >= MAX_MOVED {
        return Err(Error::library("table.move passes the limit of 16 million values"));
    }
    frame.delegate()
}
