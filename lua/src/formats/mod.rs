//! The files that a scenario is made of, and the plain data in them. Nothing here knows of a Lua state.

pub(crate) mod data;
pub(crate) mod duration;
pub(crate) mod files;
pub(crate) mod syntax;
pub(crate) mod tiled;
pub(crate) mod tuning;
