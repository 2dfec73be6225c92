//! Lua scenarios for the Ruleyard runtime.

mod api;
mod data;
mod definitions;
mod diagnostic;
mod engine;
mod files;
#[cfg(test)]
mod fuzzing;
mod host;
mod reload;
mod tiled;
mod tuning;
mod vm;
mod watchdog;

#[doc(hidden)]
pub use api::{KindWords, vocabulary};
pub use data::Data;
pub use definitions::DEFINITIONS;
pub use diagnostic::{Diagnostic, Fault, printable};
pub use files::{Files, same_place};
pub use host::{CombatReport, Field, Host, Input, Interest, Limits, Report, Setup, What};
pub use reload::Changes;
pub use tuning::Overrides;
