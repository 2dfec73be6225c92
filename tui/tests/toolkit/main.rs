//! `new`, `check`, `test`, `sweep` and `completions`, through the binary.

mod checking;
mod starting;
mod sweeping;
mod testing;
#[path = "../yard/mod.rs"]
mod yard;
