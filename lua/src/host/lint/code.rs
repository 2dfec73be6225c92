//! What a scenario's code may do later, as far as can be told without running it.

use std::collections::{BTreeMap, BTreeSet};

use mlua::{Lua, LuaOptions, StdLib};

use super::Place;
use super::bytecode::{self, Compiled, op};
use crate::formats::files::{Answer, Files, Request};

/// The methods whose options are looked at.
const MAKERS: [&str; 3] = ["tag", "sensor", "armor"];

#[derive(Default)]
pub(super) struct Code {
    /// Each with the first place that reads it.
    pub globals_read: BTreeMap<String, Place>,
    pub globals_set: BTreeSet<String>,
    /// The fields that a function sets, on any table or handle.
    fields_set: BTreeSet<String>,
    calls: Vec<Call>,
}

/// A call, within a function, of one of the [`MAKERS`].
pub(super) struct Call {
    method: &'static str,
    pub place: Place,
    /// `None` unless the options are written out in the call. A value is `None` unless it is a plain string.
    options: Option<BTreeMap<String, Option<String>>>,
}

impl Call {
    /// The text given for an option, under any of its `names`, or else `default`. `None` if only a run could tell.
    pub fn option<'a>(&'a self, names: &[&str], default: &'a str) -> Option<&'a str> {
        let options = self.options.as_ref()?;
        names.iter().find_map(|name| options.get(*name)).map_or(Some(default), Option::as_deref)
    }
}

impl Code {
    /// Looks through the script and each module that it has loaded.
    pub fn of(files: &Files) -> Self {
        let mut code = Self::default();
        let Ok(lua) = Lua::new_with(StdLib::NONE, LuaOptions::default()) else { return code };
        for read in files.reads_after(0) {
            let (Request::File(file), Answer::Text(text)) = (read.request, read.answer) else { continue };
            if file != files.script() && !crate::formats::files::is_lua(&file) {
                continue;
            }
            let compiled = lua.load(&*text).set_mode(mlua::ChunkMode::Text).into_function().ok();
            for function in compiled.and_then(|chunk| bytecode::functions(&chunk.dump(false))).unwrap_or_default() {
                code.note(&file, &function);
            }
        }
        code
    }

    pub fn calls(&self, method: &str) -> impl Iterator<Item = &Call> {
        self.calls.iter().filter(move |call| call.method == method)
    }

    pub fn may_set(&self, field: &str) -> bool {
        self.fields_set.contains(field)
    }

    fn note(&mut self, file: &str, function: &Compiled) {
        for (index, instruction) in function.code.iter().enumerate() {
            let place = || Place { file: file.to_owned(), line: instruction.line };
            let (read, set) = match instruction.parts() {
                (op::GETTABUP, _, upvalue, key) if function.is_globals(upvalue) => (function.text(key), None),
                (op::SETTABUP, upvalue, key, _) if function.is_globals(upvalue) => (None, function.text(key)),
                (op::GETUPVAL, register, upvalue, _) if function.is_globals(upvalue) => {
                    far_global(function, index, register)
                }
                _ => (None, None),
            };
            self.globals_set.extend(set.map(str::to_owned));
            if let Some(name) = read {
                let first = self.globals_read.entry(name.to_owned()).or_insert_with(place);
                first.line = if first.file == file { first.line.min(instruction.line) } else { first.line };
            }
            // The top level has run, and what it did is in the world.
            match instruction.parts() {
                _ if function.is_top => {}
                (op::SETFIELD | op::SETTABUP, _, key, _) => {
                    self.fields_set.extend(function.text(key).map(str::to_owned));
                }
                (op::SELF, base, ..) => {
                    let name = instruction.constant_c().and_then(|name| function.text(name));
                    if let Some(method) = MAKERS.into_iter().find(|method| Some(*method) == name) {
                        self.calls.push(Call { method, place: place(), options: options(function, index, base) });
                    }
                }
                _ => {}
            }
        }
    }
}

/// The global that is read, or the one that is set, by code that fetches the table of globals at `start`. That is
/// how Lua reaches one whose name is long, or comes after a function's first 256 constants.
fn far_global(function: &Compiled, start: usize, table: u32) -> (Option<&str>, Option<&str>) {
    let Some((key, name)) = function.code.get(start + 1).and_then(|next| next.loads()) else { return (None, None) };
    let uses = function.code[start + 2..].iter().find_map(|instruction| match instruction.parts() {
        (op::GETTABLE, _, from, with) if (from, with) == (table, key) => Some((function.text(name), None)),
        (op::SETTABLE, into, with, _) if (into, with) == (table, key) => Some((None, function.text(name))),
        _ => None,
    });
    uses.unwrap_or_default()
}

/// The options of the method call that begins at `start`, and keeps its function in the register `base`.
fn options(function: &Compiled, start: usize, base: u32) -> Option<BTreeMap<String, Option<String>>> {
    let (mut table, mut options) = (None, BTreeMap::new());
    for (index, instruction) in function.code.iter().enumerate().skip(start + 1) {
        match instruction.parts() {
            // The register after the function holds `self`; a name may come before the options.
            (op::NEWTABLE, register, ..) if table.is_none() && register <= base + 3 => table = Some(register),
            (op::SETFIELD, into, key, _) if Some(into) == table => {
                let value = instruction.constant_c().and_then(|value| function.text(value));
                options.insert(function.text(key)?.to_owned(), value.map(str::to_owned));
            }
            (op::SETTABLE, into, ..) if Some(into) == table => return None,
            // The count is one more than that of the arguments, or 0 if the last of them is a call.
            (op::CALL | op::TAILCALL, callee, count, _) if callee == base => {
                let has_none = count == 2 || (count == 3 && function.code[index - 1].loads().is_some());
                return (has_none || (count > 0 && table == Some(base + count - 1))).then_some(options);
            }
            _ => {}
        }
    }
    None
}
