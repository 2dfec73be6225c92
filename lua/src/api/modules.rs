//! What `lib/modules.lua` needs to find and compile a module.

use std::sync::Arc;

use super::armor;
use crate::engine::Engine;
use crate::error::{Result, fail};
use crate::formats::files::normalize;
use crate::vm::{Chunk, Frame, Native, Outcome, Value};

pub(super) const FUNCTIONS: [(&str, Native); 4] =
    [("first_file", first_file), ("module", module), ("no_module", no_module), ("c2a", c2a)];

/// Whether a name leads out of the script's folder, as the templates of a system's own search path do.
fn leads_out(file: &str) -> bool {
    let file = normalize(file);
    file.starts_with('/') || file.starts_with("../") || file.get(1..3) == Some(":/")
}

/// A file that cannot be read is an error, unless it is only out of reach, where a later one may be the one meant.
fn first_file(frame: Frame) -> Result<Outcome> {
    let files = Engine::of(frame).program().files().clone();
    for file in frame.table(0, "first_file")?.items() {
        match files.read(&file.as_name()) {
            Ok(Some(_)) => return frame.give(file),
            Err(refusal) if !leads_out(&file.as_name()) => return Err(refusal.into()),
            _ => {}
        }
    }
    frame.give(Value::Nil)
}

fn module(frame: Frame) -> Result<Outcome> {
    let name: Arc<str> = frame.get(0).as_name().into();
    frame.give(Engine::of(frame).compile_module(&name, &frame.get(1).as_name(), &frame.table(2, "module")?)?)
}

/// Raises the error for a module that is in none of these files.
fn no_module(frame: Frame) -> Result<Outcome> {
    let files: Vec<String> = frame.table(1, "no_module")?.items().map(|file| file.as_name().into_owned()).collect();
    let Some(file) = files.iter().find(|file| !leads_out(file)).or(files.first()) else {
        return fail(format!("there is no module `{}`", frame.get(0).as_name()), "`package.path` is empty");
    };
    Engine::of(frame).program().files().read(file)?;
    fail(
        format!("there is no module `{}`", frame.get(0).as_name()),
        format!("make {file} beside the script; write the name without .lua"),
    )
}

/// The loader of `ruleyard.c2a`, and what it is to be given.
fn c2a(frame: Frame) -> Result<Outcome> {
    static C2A: Chunk = Chunk::new("=ruleyard.c2a", include_str!("../../lib/c2a.lua"));
    frame.push(frame.lua().load_chunk(&C2A, &frame.table(0, "c2a")?)?)?;
    frame.give(armor::c2a(Engine::of(frame)))
}
