//! What has been done in a session, kept for saving or written out as it goes.

use std::io::{self, Write};

use super::cannot_write;
use crate::diagnostic::Diagnostic;
use crate::engine::setup::Setup;
use crate::session::recording::{Entry, Writer};

pub(super) struct Journal {
    /// The first world's.
    setup: Setup,
    seed: u64,
    entries: Vec<Entry>,
    recorder: Option<Recorder>,
}

struct Recorder {
    name: String,
    writer: Writer<Box<dyn Write>>,
    written: usize,
}

impl Journal {
    pub(super) fn new(setup: Setup, seed: u64) -> Self {
        Self { setup, seed, entries: Vec::new(), recorder: None }
    }

    pub(super) fn record(&mut self, name: &str, out: Box<dyn Write>) {
        self.recorder =
            Some(Recorder { name: name.into(), writer: Writer::new(out, &self.setup, self.seed), written: 0 });
    }

    pub(super) fn is_recording(&self) -> bool {
        self.recorder.is_some()
    }

    pub(super) fn is_wanted(&self) -> bool {
        self.setup.reloadable || self.is_recording()
    }

    pub(super) fn add(&mut self, entry: Entry) {
        if self.is_wanted() {
            self.entries.push(entry);
        }
    }

    /// Notes that a save which it holds has failed.
    pub(super) fn mark_failed(&mut self, save: Entry) {
        let is_it = |entry: &&mut Entry| entry.saved_files().zip(save.saved_files()).is_some_and(|(a, b)| a.is(b));
        if let Some(entry) = self.entries.iter_mut().rfind(is_it) {
            entry.failed = save.failed;
        }
    }

    /// Writes what is new. A failure is told once, and ends the recording.
    pub(super) fn write(&mut self) -> Option<Diagnostic> {
        let recorder = self.recorder.as_mut().filter(|recorder| recorder.written < self.entries.len())?;
        let outcome = recorder.writer.append(&self.entries[recorder.written..]);
        if !self.setup.reloadable {
            self.entries.clear();
        }
        recorder.written = self.entries.len();
        let error = outcome.err()?;
        self.recorder.take().map(|recorder| cannot_write(&recorder.name, &error))
    }

    /// Writes the coming tick's inputs, unless one is a reload, whose files are not known until it has run.
    pub(super) fn write_ahead(&mut self) -> Option<Diagnostic> {
        let reloads = |entry: &Entry| entry.saved_files().is_some();
        if self.entries[self.recorder.as_ref()?.written..].iter().any(reloads) { None } else { self.write() }
    }

    pub(super) fn save(&self, out: impl Write, last: &[Entry]) -> io::Result<()> {
        if !self.setup.reloadable {
            return Err(io::Error::other("this run keeps no history"));
        }
        let mut writer = Writer::new(out, &self.setup, self.seed);
        writer.append(&self.entries)?;
        writer.append(last)
    }
}
