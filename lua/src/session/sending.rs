//! How an input gets into a run: into its journal, its timeline and its world.

use std::time::Duration;

use super::Session;
use super::game::check_recordable;
use super::input_log::Logged;
use super::rebuild::Requester;
use crate::engine::report::What;
use crate::host::Input;
use crate::session::recording::{Action, Entry, When};

impl Session {
    /// Queues an input for the next tick. In the past, that drops the future. A playback takes no keys, clicks, calls
    /// or writes but its own.
    pub fn send(&mut self, input: Input) {
        if matches!(input, Input::Release(_)) {
            return self.keyboard.follow(&input);
        }
        if self.accepts(&input) {
            self.branch_for_input();
            if matches!(input, Input::Key(_) | Input::Hold(_)) && self.inputs_left() == 0 {
                self.keyboard.take_over();
            }
            if !self.ended {
                self.deliver(When::In(self.host().tick() + 1), input);
            }
        }
    }

    /// Takes a console line, a `keep` reload, a call or a write at once, between ticks. Other inputs are queued.
    pub fn apply(&mut self, input: Input) {
        if !input.can_be_applied() || !self.accepts(&input) {
            return self.send(input);
        }
        self.branch_for_input();
        self.deliver(When::After(self.host().tick()), input);
        self.collect();
    }

    pub(super) fn branch_for_input(&mut self) {
        while self.jump.is_some() || self.is_catching_up() {
            self.work(Duration::MAX);
        }
        self.branch(Requester::User);
    }

    pub(super) fn accepts(&self, input: &Input) -> bool {
        match input {
            Input::Key(_) | Input::Hold(_) | Input::Click { .. } => self.playback.is_none(),
            Input::Call { .. } | Input::Set { .. } => self.playback.is_none() || self.continuing.is_some(),
            _ => true,
        }
    }

    pub(super) fn deliver(&mut self, when: When, input: Input) {
        if let Err(refusal) = check_recordable(&input) {
            return self.timeline.report(when.tick(), What::Error(refusal));
        }
        self.keyboard.follow(&input);
        self.enter(Logged { entry: Entry::new(when, Action::Input(Box::new(input))), recorded: false });
    }

    pub(super) fn enter(&mut self, logged: Logged) {
        match logged.entry.action {
            // A world that has ended can only be left, so nothing done to it can matter later.
            Action::Input(input) if self.ended => self.timeline.host.apply(*input),
            _ => {
                self.journal.add(logged.entry.clone());
                self.timeline.add(logged);
            }
        }
    }
}
