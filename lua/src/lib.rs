//! Lua scenarios for the Ruleyard runtime.

mod api;
mod data;
mod definitions;
mod diagnostic;
mod duration;
mod engine;
mod files;
#[cfg(test)]
mod fuzzing;
mod host;
mod inputs;
mod recording;
mod reload;
mod session;
mod tiled;
mod tuning;
mod vm;
mod watch;
mod watchdog;

#[doc(hidden)]
pub use api::{KindWords, vocabulary};
pub use data::{Data, push_json_line};
pub use definitions::DEFINITIONS;
pub use diagnostic::{Diagnostic, Fault, printable};
pub use duration::parse_duration;
pub use files::{Files, same_place};
pub use host::{CombatReport, Field, Host, Input, Interest, Limits, Report, Setup, What};
pub use inputs::Inputs;
pub use recording::Recording;
pub use reload::Changes;
pub use session::{Event, Length, Plan, Progress, ReloadMode, Session};
pub use tuning::Overrides;
pub use watch::Watcher;
