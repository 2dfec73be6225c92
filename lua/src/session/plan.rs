//! What a session is asked to run.

use std::fmt;
use std::str::FromStr;

use crate::diagnostic::Diagnostic;
use crate::engine::setup::Setup;
use crate::formats::files::Files;
use crate::host::{Host, Input};
use crate::session::inputs::Inputs;
use crate::session::recording::{Action, Recording};

/// What a save does to a running world.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum ReloadMode {
    /// What was changed takes effect, and the rest keeps its live value.
    #[default]
    Keep,
    /// The inputs so far are run again from tick 0, under the new text alone.
    Replay,
    /// The run starts over.
    Restart,
}

impl fmt::Display for ReloadMode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Keep => "keep",
            Self::Replay => "replay",
            Self::Restart => "restart",
        })
    }
}

impl FromStr for ReloadMode {
    type Err = Diagnostic;

    fn from_str(text: &str) -> Result<Self, Diagnostic> {
        let found = [Self::Keep, Self::Replay, Self::Restart].into_iter().find(|mode| mode.to_string() == text);
        found
            .ok_or_else(|| Diagnostic::usage(format!("`{text}` is no reload mode")).help("use keep, replay or restart"))
    }
}

/// How long a run lasts, by the world's own clock.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Length {
    /// Up to this tick.
    Ticks(u64),
    /// Up to the first tick at or after this time.
    Seconds(f64),
}

impl Length {
    pub(super) fn last_tick(self, host: &Host) -> u64 {
        match self {
            Self::Ticks(ticks) => ticks,
            Self::Seconds(0.0) => 0,
            Self::Seconds(seconds) => host.tick_at(seconds),
        }
    }
}

/// Everything that a [`Session`](super::Session) needs. Unlike the session, it can be sent to another thread.
#[derive(Clone)]
#[non_exhaustive]
pub struct Plan {
    /// The scenario. Unless this is reloadable, the session keeps no history, so it cannot rewind or replay.
    pub setup: Setup,
    /// What happens from outside.
    pub inputs: Inputs,
    /// When to stop, if the scenario does not finish first.
    pub length: Option<Length>,
    /// What a save does.
    pub reload: ReloadMode,
    /// A recording to play and to check against.
    pub playback: Option<Recording>,
}

impl Plan {
    /// A run with no inputs and no end.
    pub fn new(setup: Setup) -> Self {
        Self { setup, inputs: Inputs::default(), length: None, reload: ReloadMode::Keep, playback: None }
    }

    /// A playback of `recording`: as it was, or `with` another script, which gets its seed, overrides and inputs
    /// but not its reloads.
    pub fn replay(recording: Recording, with: Option<Files>) -> Self {
        let mut setup = recording.setup.clone();
        if let Some(files) = with {
            let tuning = setup.overrides.file.as_ref().and_then(|name| Some((name, setup.files.read(name).ok()??)));
            setup.files = match tuning {
                Some((name, text)) => files.with_kept_text(name, &text),
                None => files,
            };
        }
        Self { playback: Some(recording), ..Self::new(setup) }
    }

    /// For a run that nobody will edit or wind back: keeps only the history that its own inputs need, which is faster.
    pub fn unattended(mut self) -> Self {
        let goes_back = |action: &Action| match action {
            Action::Input(input) => matches!(**input, Input::Reload(_)),
            other => matches!(other, Action::Replay(_) | Action::Rewind(_)),
        };
        let mut recorded = self.playback.iter().flat_map(|recording| recording.entries.iter());
        self.setup.reloadable = self.inputs.reloads() || recorded.any(|entry| goes_back(&entry.action));
        self
    }
}
