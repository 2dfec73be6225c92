//! Lua scenarios for the Ruleyard runtime.

mod data;
mod definitions;
mod diagnostic;
mod files;
#[cfg(test)]
mod fuzzing;
mod tiled;
mod tuning;

pub use data::Data;
pub use definitions::DEFINITIONS;
pub use diagnostic::{Diagnostic, Fault, printable};
pub use files::{Files, same_place};
pub use tuning::Overrides;
