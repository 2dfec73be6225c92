//! What has been done to one world, and the hashes that it had, from which any stretch can be played again and checked.

use std::collections::VecDeque;

use crate::diagnostic::Diagnostic;
use crate::host::Input;
use crate::session::recording::{Action, Entry, When};

/// Each input, time-out and hash, in order.
#[derive(Default)]
pub(super) struct InputLog {
    entries: Vec<Logged>,
    /// How many of them the world has been given. It is all of them, except in the past.
    played: usize,
    /// The saves among them that the host has yet to answer.
    unanswered: VecDeque<usize>,
}

#[derive(Clone)]
pub(super) struct Logged {
    pub entry: Entry,
    /// Whether it came from a recording that is being played.
    pub recorded: bool,
}

impl InputLog {
    pub(super) fn add(&mut self, logged: Logged) {
        if logged.entry.saved_files().is_some() && logged.entry.failed.is_none() {
            match logged.entry.when {
                When::In(_) => self.unanswered.push_back(self.entries.len()),
                When::After(_) => self.unanswered.push_front(self.entries.len()),
            }
        }
        self.entries.push(logged);
        self.played = self.entries.len();
    }

    /// Takes the host's answer to the next save, and gives that save. One that failed is never tried again, since it
    /// may have been slow to fail.
    pub(super) fn answer_save(&mut self, failure: Option<&Diagnostic>) -> Option<&Entry> {
        let entry = &mut self.entries[self.unanswered.pop_front()?].entry;
        entry.failed = failure.cloned().map(Box::new);
        Some(entry)
    }

    pub(super) fn played(&self) -> &[Logged] {
        &self.entries[..self.played]
    }

    /// Goes to where it stood when so many entries had been played.
    pub(super) fn seek(&mut self, played: usize) {
        self.played = played;
    }

    /// Takes the next entry, if it is `wanted`.
    pub(super) fn next_if(&mut self, wanted: impl Fn(&Entry) -> bool) -> Option<Entry> {
        let entry = self.entries.get(self.played).map(|logged| &logged.entry).filter(|entry| wanted(entry))?.clone();
        self.played += 1;
        Some(entry)
    }

    /// The hash that was kept straight after `tick`, if that is the last entry played.
    pub(super) fn hash_after(&self, tick: u64) -> Option<u64> {
        match self.played().last()?.entry {
            Entry { when, action: Action::Hash(hash), .. } if when.tick() == tick => Some(hash),
            _ => None,
        }
    }

    /// Takes out all that has not been played.
    pub(super) fn drop_future(&mut self) -> Vec<Logged> {
        self.unanswered.clear();
        self.entries.split_off(self.played)
    }
}

impl Logged {
    /// Whether the player did it, so that it stands under any script.
    pub(super) fn is_players(&self) -> bool {
        matches!(&self.entry.action, Action::Input(input) if !matches!(**input, Input::Reload(_)))
    }
}
