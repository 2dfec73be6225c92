//! Work that takes many ticks, done a slice at a time: a jump, a replay, or catching up with a recording.

use std::time::Duration;

use super::Session;
use super::rebuild::{Progress, Requester};

impl Session {
    /// How far the jump, the rewind, the replay or the catching up has come, while there is one. It needs calls to
    /// [`work`](Self::work).
    pub fn progress(&self) -> Option<Progress> {
        if let Some(playback) = self.playback.as_ref().filter(|_| self.is_catching_up()) {
            let total = playback.last_tick();
            return Some(Progress { done: self.latest_tick().min(total), total });
        }
        self.jump_progress().or_else(|| Some(self.rebuild.as_ref()?.progress(&self.timeline)))
    }

    /// Works on it for about `budget`.
    pub fn work(&mut self, budget: Duration) {
        if self.is_catching_up() {
            self.catch_up(budget);
        } else {
            self.work_on_world(budget);
        }
    }

    /// Gives it up, unless it is part of the inputs or the recording. A run that is catching up goes live where it is.
    pub fn cancel(&mut self) {
        if self.is_catching_up() {
            self.finish_work();
            self.go_live();
        }
        self.cancel_jump();
        self.rebuild.take_if(|rebuild| rebuild.requester == Requester::User);
    }

    pub(super) fn work_on_world(&mut self, budget: Duration) {
        if self.jump.is_some() {
            self.work_on_jump(budget);
        } else {
            self.build_replay(budget);
        }
    }

    /// Whether no tick can be played until some work is done. Only beside the user's own replay does the world run on.
    pub(super) fn waiting(&self) -> bool {
        self.jump.is_some() || self.rebuild.as_ref().is_some_and(|rebuild| rebuild.requester != Requester::User)
    }

    pub(super) fn is_scripted_work(&self) -> bool {
        self.is_catching_up() || self.is_scripted_jump() || (self.waiting() && self.jump.is_none())
    }

    pub(super) fn finish_work(&mut self) {
        while self.waiting() {
            self.work_on_world(Duration::MAX);
        }
    }
}
