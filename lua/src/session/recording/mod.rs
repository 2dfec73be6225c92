//! A run in one file: the text that it loaded, what was done to it and when, and hashes to check a replay against.

mod exact;
mod format;
mod read;
mod write;

use std::sync::Arc;

use crate::diagnostic::Diagnostic;
use crate::engine::TimeOut;
use crate::engine::setup::Setup;
use crate::formats::files::Files;
use crate::host::Input;
pub(crate) use write::Writer;

/// A recording, fully read and validated.
#[derive(Clone)]
pub struct Recording {
    pub(crate) setup: Setup,
    pub(crate) entries: Arc<[Entry]>,
    /// Whether the program that made it merged a save by older rules than this one does.
    pub(crate) merged_otherwise: bool,
    /// The functions that its run was offered, which a playback needs too.
    pub(crate) offered: Vec<String>,
}

impl Recording {
    /// Whether the run was killed before it could end. It then plays up to its last whole line.
    pub fn cut_short(&self) -> bool {
        !matches!(self.entries.last(), Some(Entry { action: Action::End(_), .. }))
    }

    /// The tick at which it stops.
    pub fn last_tick(&self) -> u64 {
        match self.entries.last() {
            Some(Entry { action: Action::Rewind(to), .. }) => *to,
            Some(Entry { action: Action::Restart(_), .. }) | None => 0,
            Some(entry) => entry.when.tick(),
        }
    }
}

/// When something was done to a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum When {
    /// As this tick, which is never 0, began.
    In(u64),
    /// Between this tick and the next.
    After(u64),
}

impl When {
    pub(crate) fn tick(self) -> u64 {
        let (Self::In(tick) | Self::After(tick)) = self;
        tick
    }

    /// How many ticks had passed by then.
    pub(crate) fn due(self) -> u64 {
        match self {
            Self::In(tick) => tick - 1,
            Self::After(tick) => tick,
        }
    }
}

#[derive(Clone)]
pub(crate) struct Entry {
    pub when: When,
    pub action: Action,
    /// For a save, why it failed, if it did and that is known.
    pub failed: Option<Box<Diagnostic>>,
}

impl Entry {
    pub(crate) fn new(when: When, action: Action) -> Self {
        Self { when, action, failed: None }
    }

    /// The files of a save in `keep` mode.
    pub(crate) fn saved_files(&self) -> Option<&Files> {
        let Action::Input(input) = &self.action else { return None };
        if let Input::Reload(files) = &**input { Some(files) } else { None }
    }

    pub(crate) fn is_hash(&self) -> bool {
        matches!(self.action, Action::Hash(_))
    }
}

/// What was done. The large cases are boxed, because nearly every entry of a long run is a hash.
#[derive(Clone)]
pub(crate) enum Action {
    Input(Box<Input>),
    /// The tick ran out of time here.
    TimeOut(TimeOut),
    Replay(Box<Load>),
    Restart(Box<Load>),
    Rewind(u64),
    Hash(u64),
    End(u64),
}

/// What a world was made from. A load that failed has no seed.
#[derive(Clone)]
pub(crate) struct Load {
    pub files: Files,
    pub seed: Option<u64>,
}

#[cfg(test)]
mod tests;
