//! The API as lua-language-server reads it.

macro_rules! embed {
    ($($file:literal),* $(,)?) => { &[$(($file, include_str!(concat!("../../types/", $file)))),*] };
}

/// The name and text of each file of type definitions. In an editor's library they give completion, hover text
/// and type errors for the whole Lua API.
pub const DEFINITIONS: &[(&str, &str)] = embed![
    "c2a.lua",
    "damage.lua",
    "effects.lua",
    "handle.lua",
    "logic.lua",
    "machines.lua",
    "objects.lua",
    "params.lua",
    "rooms.lua",
    "scans.lua",
    "sensors.lua",
    "system.lua",
    "tests.lua",
    "time.lua",
    "vec.lua",
    "world.lua",
];
