//! Lua scenarios for the Ruleyard runtime.
//!
//! A [`Host`] runs one scenario: [load](Host::load) it from some [`Files`], [step](Host::step) it, send it each
//! [`Input`], and take its [`Report`]s. A [`Session`] drives a host by a [`Plan`], and adds timed inputs, recording,
//! reloading on save, and rewinding.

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

pub use data::Data;
pub use definitions::DEFINITIONS;
pub use diagnostic::{Diagnostic, Fault};
pub use files::Files;
pub use host::{CombatReport, Field, Host, Input, Interest, Limits, Report, Setup, What};
pub use inputs::Inputs;
pub use recording::Recording;
pub use reload::Changes;
pub use session::{Event, Length, Plan, Progress, ReloadMode, Session};
pub use tuning::Overrides;
pub use watch::Watcher;
// For the binary alone.
#[doc(hidden)]
pub use {
    api::{KindWords, vocabulary},
    data::push_json_line,
    diagnostic::printable,
    duration::parse_duration,
    files::{LARGEST_FILE, same_place},
};
