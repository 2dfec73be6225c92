//! What Rust gives the Lua library. `lib/native.lua` describes each.

use ruleyard_runtime::DVec3;

use super::{game, globals, handle, hit, modules, sensing, stdlib, vector, waiting};
use crate::engine::Engine;
use crate::vm::{Native, Table};

const ERRORS_AND_LOG: [(&str, Native); 4] = [
    ("as_text", |frame| frame.give(Engine::of(frame).as_text(frame.get(0)))),
    ("halted", |frame| frame.give(Engine::of(frame).is_halted_by(&frame.get(0)))),
    ("log", |frame| Engine::of(frame).log(&frame.get(0).as_name()).and_then(|()| frame.done())),
    ("warn", |frame| Engine::of(frame).warn(&frame.get(0).as_name()).and_then(|()| frame.done())),
];

const CLOCK: [(&str, Native); 1] = [("time", |frame| frame.give(Engine::of(frame).world().time()))];

const VALUES: [(&str, Native); 5] = [
    ("age", |frame| frame.give(frame.lua().age(&frame.get(0)))),
    ("keys", |frame| frame.give(frame.lua().keys(&frame.table(0, "keys")?))),
    ("type", |frame| {
        let value = frame.get(0);
        frame.give(value.id().map(|_| "handle").or(value.read::<DVec3>().map(|_| "vec")))
    }),
    ("weak_keys", |frame| frame.give(frame.lua().table_with_weak_keys())),
    ("weak_values", |frame| frame.give(frame.lua().table_with_weak_values())),
];

pub(crate) fn bindings(engine: &Engine) -> Table<'_> {
    let lua = engine.lua();
    handle::register(lua);
    hit::register(lua);
    vector::register(lua);
    sensing::register(engine);
    let native = lua.table();
    native.set_field("globals", globals::table(lua));
    native.set_field("game", game::table(engine));
    stdlib::add_to(lua, &native);
    for functions in [&ERRORS_AND_LOG[..], &CLOCK, &waiting::FUNCTIONS, &modules::FUNCTIONS, &VALUES] {
        native.set_functions(functions);
    }
    native.set_field("switching", lua.switching());
    native.set_field("ranks", lua.ranks());
    native
}
