//! Lua's patterns, from section 6.4.1 of its reference manual. Lua's own matcher cannot be stopped, and this one minds
//! the time limit.

mod find;
mod matcher;
mod parse;
mod substitute;
#[cfg(test)]
mod tests;

use super::arguments::{integer, string};
use crate::error::Result;
use crate::vm::{Frame, Lua, Table};

pub(super) fn add_to(lua: &Lua, native: &Table) {
    let patterns = lua.table();
    patterns.set_functions(&[("find", find::find), ("match", find::first_match), ("gmatch", find::all_matches)]);
    native.set_field("patterns", patterns);
    native.set_field("substituter", lua.function(substitute::substituter));
}

/// The index from 0 that an optional position stands for, where -1 is the last byte. It may be past the end.
fn start_index(frame: Frame, argument: usize, name: &str, length: usize) -> Result<usize> {
    let position = if frame.get(argument).is_nil() { 1 } else { integer(frame, argument, name)? };
    let distance = usize::try_from(position.unsigned_abs()).unwrap_or(usize::MAX);
    Ok(if position < 0 { length.saturating_sub(distance) } else { distance.saturating_sub(1) })
}

/// Whether a pattern must match where the search starts, and the rest of it.
fn split_anchor(pattern: &[u8]) -> (bool, &[u8]) {
    pattern.strip_prefix(b"^").map_or((false, pattern), |rest| (true, rest))
}
