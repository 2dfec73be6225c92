//! What Rust gives the Lua library. `lib/native.lua` describes each.

use ruleyard_runtime::DVec3;

use super::{globals, handle, hit, modules, sensing, stdlib, vector, waiting};
use crate::engine::Engine;
use crate::vm::{Function, Native, Table};

const ERRORS_AND_LOG: [(&str, Native); 4] = [
    ("as_text", |frame| frame.give(Engine::of(frame).as_text(frame.get(0)))),
    ("halted", |frame| frame.give(Engine::of(frame).is_halted_by(&frame.get(0)))),
    ("log", |frame| Engine::of(frame).log(&frame.get(0).as_name()).and_then(|()| frame.done())),
    ("warn", |frame| Engine::of(frame).warn(&frame.get(0).as_name()).and_then(|()| frame.done())),
];

const CLOCK: [(&str, Native); 1] = [("time", |frame| frame.give(Engine::of(frame).world().time()))];

const VALUES: [(&str, Native); 6] = [
    ("age", |frame| frame.give(frame.lua().age(&frame.get(0)))),
    ("upvalue_age", |frame| match (frame.get(0).as_function(), frame.get(1).as_integer()) {
        (Some(function), Some(index)) => frame.give(frame.lua().upvalue_age(function, index)?),
        _ => frame.give(0_i64),
    }),
    ("keys", |frame| frame.give(frame.lua().keys(&frame.table(0, "keys")?))),
    ("type", |frame| {
        let value = frame.get(0);
        frame.give(value.id().map(|_| "handle").or(value.read::<DVec3>().map(|_| "vec")))
    }),
    ("weak_keys", |frame| frame.give(frame.lua().table_with_weak_keys())),
    ("weak_values", |frame| frame.give(frame.lua().table_with_weak_values())),
];

const CODE: [(&str, Native); 2] = [
    ("definition", |frame| {
        let program = Engine::of(frame).program();
        let Some(function) = frame.get(0).as_function().and_then(Function::definition) else {
            return frame.done();
        };
        frame.push(program.sources().function_name(&function.file, function.first_line))?;
        frame.give(program.sources().function_hash(&function.file, function.first_line, function.last_line) as i64)
    }),
    ("still_written", |frame| {
        let source = frame.get(0);
        let hash = frame.get(1).as_integer().unwrap_or(0) as u64;
        frame.give(Engine::of(frame).program().sources().holds(source.as_name().trim_start_matches('@'), hash))
    }),
];

pub(crate) fn bindings(engine: &Engine) -> Table<'_> {
    let lua = engine.lua();
    handle::register(lua);
    hit::register(lua);
    vector::register(lua);
    sensing::register(engine);
    let native = lua.table();
    native.set_field("globals", globals::table(lua));
    stdlib::add_to(lua, &native);
    for functions in [&ERRORS_AND_LOG[..], &CLOCK, &waiting::FUNCTIONS, &modules::FUNCTIONS, &VALUES, &CODE] {
        native.set_functions(functions);
    }
    native.set_field("switching", lua.switching());
    native.set_field("ranks", lua.ranks());
    native
}
