//! `new`, `check`, `test`, `sweep`, `tune`, `explore` and `completions`, through the binary.

mod checking;
mod definitions;
mod exploring;
#[path = "../yard/live.rs"]
mod live;
mod manual;
#[path = "../pages/mod.rs"]
mod pages;
mod rules;
mod scenarios;
mod starting;
mod sweeping;
mod testing;
mod tuning;
#[path = "../yard/mod.rs"]
mod yard;
