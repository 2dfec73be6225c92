//! Builds Lua from its own unchanged sources, with the additions in `c/`.
#![allow(unsafe_code)]

use std::env;

fn main() {
    println!("cargo:rerun-if-changed=src/vm/c");
    // `lua-src` takes no flags but these. `LUA_USER_H` is Lua's own way to have a header included in each file.
    let flags = env::var("CFLAGS").unwrap_or_default() + " -Isrc/vm/c -DLUA_USER_H=<ruleyard.h>";
    // SAFETY: this program has no other thread.
    unsafe { env::set_var("CFLAGS", flags) };
    // Tests run whole scenarios, which an unoptimised Lua makes slow.
    lua_src::Build::new().opt_level("2").build(lua_src::Lua54).print_cargo_metadata();
}
