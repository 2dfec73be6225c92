//! `tostring` and `string.format`, with no address in what they give. Tables, functions and coroutines are numbered in
//! the order in which they are first shown.

use super::original;
use crate::engine::Engine;
use crate::error::Result;
use crate::vm::{Frame, Lua, Native, Outcome, Table, Value};

pub(super) fn add_to(lua: &Lua, native: &Table) {
    let functions: [(&str, &str, Native); 2] = [("_G", "tostring", to_string), ("string", "format", format)];
    for (library, name, function) in functions {
        native.set_field(name, lua.closure(function, &[&original(lua, library, name)]));
    }
}

fn has_address(value: &Value) -> bool {
    matches!(value, Value::Table(_) | Value::Function(_) | Value::Thread(_))
}

/// What stands for the address of a value that has one.
fn number_of(frame: Frame, value: &Value) -> String {
    format!("0x{:08x}", Engine::of(frame).number_of(value))
}

/// What `tostring` gives for a value that Lua would show by its address.
fn without_address(frame: Frame, value: &Value) -> Option<Vec<u8>> {
    if !has_address(value) {
        return None;
    }
    let metatable = frame.lua().metatable(value);
    let field = |name| metatable.as_ref().map(|metatable| metatable.get(name)).unwrap_or_default();
    let name = field("__name");
    let name = name.as_string().map_or(value.type_name().as_bytes(), |name| name.as_bytes());
    field("__tostring").is_nil().then(|| [name, b": ", number_of(frame, value).as_bytes()].concat())
}

fn to_string(frame: Frame) -> Result<Outcome> {
    match without_address(frame, &frame.get(0)) {
        Some(text) => frame.give(&*text),
        None if frame.len() == 0 => frame.give("nil"),
        None => frame.delegate(),
    }
}

/// Where the letter of each conversion is, in a pattern of `string.format`.
fn conversions(pattern: &[u8]) -> impl Iterator<Item = usize> {
    let mut at = 0;
    let letters = std::iter::from_fn(move || {
        at += pattern.get(at..)?.iter().position(|&byte| byte == b'%')? + 1;
        at += pattern[at..].iter().position(|byte| !b"-+ #.0123456789".contains(byte))? + 1;
        Some(at - 1)
    });
    letters.filter(|&letter| pattern[letter] != b'%')
}

fn format(frame: Frame) -> Result<Outcome> {
    let Value::String(pattern) = frame.get(0) else { return frame.delegate() };
    let pattern = pattern.as_bytes();
    let shows_pointer = || pattern.contains(&b'p') && conversions(pattern).any(|letter| pattern[letter] == b'p');
    if !frame.arguments(1).any(|value| has_address(&value)) && !shows_pointer() {
        return frame.delegate();
    }
    let mut without_pointers = pattern.to_vec();
    conversions(pattern).filter(|&letter| pattern[letter] == b'p').for_each(|letter| without_pointers[letter] = b's');
    frame.push(&*without_pointers)?;
    for (letter, value) in conversions(pattern).zip(frame.arguments(1)) {
        match pattern[letter] {
            b'p' if has_address(&value) => frame.push(number_of(frame, &value)),
            b'p' => frame.push("(null)"),
            b's' => match without_address(frame, &value) {
                Some(text) => frame.push(&*text),
                None => frame.push(value),
            },
            _ => frame.push(value),
        }?;
    }
    frame.delegate()
}
