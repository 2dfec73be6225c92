//! What a session is asked to run.

use std::fmt;
use std::str::FromStr;

use crate::diagnostic::Diagnostic;
use crate::engine::setup::Setup;
use crate::formats::files::Files;
use crate::host::Host;
use crate::host::inputs::Inputs;
use crate::session::recording::{Action, Entry, Recording};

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
    /// `began` is the tick and the time from which it counts.
    pub(super) fn last_tick(self, host: &Host, began: (u64, f64)) -> u64 {
        match self {
            Self::Ticks(ticks) => began.0.saturating_add(ticks),
            Self::Seconds(0.0) => began.0,
            Self::Seconds(seconds) => host.tick_at(began.1 + seconds),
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
    /// How many bytes the checkpoints for going back may hold: 256 MiB unless it is set. With less, a jump plays more
    /// ticks again. The first and the last tick are kept whatever they hold, but with 0 the run cannot go back.
    pub checkpoint_memory: usize,
    /// The files with which the playback goes on live.
    pub(super) continues_with: Option<Files>,
}

impl Plan {
    /// A run with no inputs and no end.
    pub fn new(setup: Setup) -> Self {
        Self {
            setup,
            inputs: Inputs::default(),
            length: None,
            reload: ReloadMode::Keep,
            playback: None,
            checkpoint_memory: 256 << 20,
            continues_with: None,
        }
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

    /// A run that plays `recording` in silence, without its `finish` handlers, and goes on live from its last tick.
    /// `files` are applied as a save there if they differ from the recorded ones. The length counts from there.
    pub fn continuing(recording: Recording, mut files: Files) -> Result<Self, Diagnostic> {
        let recorded = &recording.setup.files;
        if files.script() != recorded.script() {
            let problem = format!("this recording is of `{}`, not of `{}`", recorded.script(), files.script());
            return Err(Diagnostic::usage(problem).help("continue it with a script of that name"));
        }
        // A recording from someone else must not widen what may be read, so a tuning file out of reach stays as it was.
        if let Some(name) = &recording.setup.overrides.file
            && !matches!(files.read(name), Ok(Some(_)))
            && let Ok(Some(text)) = recorded.read(name)
        {
            files = files.with_kept_text(name, &text);
        }
        files.read(files.script())?;
        // This also makes them known as files that the run reads, which no output may replace.
        recorded.stores_what_is_in(&files);
        Ok(Self { continues_with: Some(files), ..Self::replay(recording, None) })
    }

    /// The files that a save reads afresh.
    #[doc(hidden)]
    pub fn live_files(&self) -> &Files {
        self.continues_with.as_ref().unwrap_or(&self.setup.files)
    }

    /// Whether the run ends with its recording.
    #[doc(hidden)]
    pub fn is_replay(&self) -> bool {
        self.playback.is_some() && self.continues_with.is_none()
    }

    pub(super) fn memory_for_checkpoints(&self) -> usize {
        self.checkpoint_memory.max(self.has_recorded(|entry| matches!(entry.action, Action::Rewind(_))).into())
    }

    fn has_recorded(&self, wanted: impl Fn(&Entry) -> bool) -> bool {
        self.playback.iter().flat_map(|recording| recording.entries.iter()).any(wanted)
    }

    /// For a run that nobody will wind back: keeps checkpoints only if its recording does so.
    #[doc(hidden)]
    pub fn forwards_only(mut self) -> Self {
        if !self.has_recorded(|entry| matches!(entry.action, Action::Rewind(_))) {
            self.checkpoint_memory = 0;
        }
        self
    }

    /// For a run that nobody will edit or wind back: keeps only the history that its own inputs need, which is faster.
    pub fn unattended(mut self) -> Self {
        let goes_back = |entry: &Entry| {
            entry.saved_files().is_some() || matches!(entry.action, Action::Replay(_) | Action::Rewind(_))
        };
        self.setup.reloadable = self.inputs.reloads() || self.continues_with.is_some() || self.has_recorded(goes_back);
        self.forwards_only()
    }
}
