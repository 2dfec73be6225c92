//! Lua scenarios for the Ruleyard runtime.
//!
//! A [`Host`] runs one scenario: [load](Host::load) it from some [`Files`], [step](Host::step) it, send it each
//! [`Input`], and take its [`Report`]s. A [`Session`] drives a host by a [`Plan`], and adds timed inputs, recording,
//! reloading on save, and rewinding. Through either, a game [calls](Host::call) the script's functions and
//! [writes](Host::set) its things, and it can [offer](Setup::offer) functions of its own.

mod api;
mod diagnostic;
mod engine;
mod error;
mod formats;
#[cfg(test)]
mod fuzzing;
mod host;
mod schema;
mod session;
mod vm;
mod wording;

pub use api::definitions::DEFINITIONS;
pub use diagnostic::{Diagnostic, Fault};
pub use engine::report::{Changes, CombatReport, Interest, Report, StaleCode, What};
pub use engine::setup::{Limits, Setup};
pub use formats::data::Data;
pub use formats::files::Files;
pub use formats::tuning::Overrides;
pub use host::inputs::Inputs;
pub use host::{Checkpoint, Field, Host, Input};
/// The world's own types, in the version that this crate uses.
pub use ruleyard_runtime as runtime;
pub use session::recording::Recording;
pub use session::watch::Watcher;
pub use session::{Event, Length, Plan, Progress, ReloadMode, Session};
// For the binary alone.
#[doc(hidden)]
pub use {
    api::{KindWords, vocabulary},
    diagnostic::printable,
    engine::profile::{HandlerTime, Profile},
    engine::trace::question::Question,
    formats::data::push_json_line,
    formats::duration::parse_duration,
    formats::files::{LARGEST_FILE, same_place},
    formats::tuning::Tuning,
    host::{DataRow, Glimpse, Handler, Link},
    session::{Answer, CheckpointCosts, Follower, Inquiry, Mark},
    wording::name_settings_by_flag,
};
