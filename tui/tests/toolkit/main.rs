//! `new`, `check`, `test`, `sweep` and `completions`, through the binary.

mod checking;
mod definitions;
mod manual;
mod scenarios;
mod starting;
mod sweeping;
mod testing;
#[path = "../yard/mod.rs"]
mod yard;
