//! Feeds an inputs file to a session.

use super::Session;
use super::rebuild::Requester;
use crate::host::inputs::{FeedAction, FeedEntry, Inputs};
use crate::host::{Host, Input};
use crate::session::recording::{Load, When};

#[derive(Default)]
pub(super) struct Feed {
    inputs: Inputs,
    next: usize,
    /// How far `next` has ever come. Keys are pressed again after going back, but a save happens once,
    /// or one that restarts the run would do so for ever.
    reached: usize,
}

impl Feed {
    pub(super) fn new(inputs: Inputs) -> Self {
        Self { inputs, next: 0, reached: 0 }
    }

    /// Goes to the first entry that `host` has yet to reach.
    pub(super) fn seek(&mut self, host: &Host) {
        self.next = self.inputs.entries.partition_point(|entry| tick_of(entry, host) <= host.tick());
    }

    /// Leaves out for good the saves that `host` has passed, and goes on from there.
    pub(super) fn skip_past(&mut self, host: &Host) {
        self.seek(host);
        self.reached = self.next;
    }
}

fn tick_of(entry: &FeedEntry, host: &Host) -> u64 {
    host.tick_at(entry.at).max(1)
}

impl Session {
    /// Sends what lands in the next tick, or as much as comes before a replay that has to be built.
    pub(super) fn feed_inputs(&mut self) {
        while self
            .feed
            .inputs
            .entries
            .get(self.feed.next)
            .is_some_and(|entry| tick_of(entry, self.host()) <= self.host().tick() + 1)
            && !self.waiting()
        {
            let entries = self.feed.inputs.entries.clone();
            let index = self.feed.next;
            let again = index < self.feed.reached;
            self.feed.next += 1;
            self.feed.reached = self.feed.reached.max(self.feed.next);
            let when = When::In(self.host().tick() + 1);
            match &entries[index].action {
                FeedAction::Send(input) => {
                    if let Input::Hold(key) = input {
                        self.keyboard.fed.insert(key.clone());
                    }
                    self.deliver(when, input.clone());
                }
                FeedAction::Save { .. } if again => {}
                FeedAction::Save { text, .. } => {
                    let files = self.host().files();
                    let files = files.fresh().with_text(files.script(), text.clone());
                    self.load(self.mode, Load { files, seed: None }, Requester::Script(when));
                }
            }
        }
    }

    /// How many entries of the inputs file the run has not reached.
    pub fn inputs_left(&self) -> usize {
        self.feed.inputs.entries.len() - self.feed.next
    }
}
