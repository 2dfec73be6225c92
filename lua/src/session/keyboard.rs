//! The keys that the player has down. A world can differ from that, once it has been wound back or continued.

use std::collections::BTreeSet;

use super::Session;
use super::recording::When;
use crate::host::Input;

#[derive(Default)]
pub(super) struct Keyboard {
    down: BTreeSet<String>,
    /// Those that an inputs file has held.
    pub fed: BTreeSet<String>,
}

impl Keyboard {
    pub(super) fn follow(&mut self, input: &Input) {
        match input {
            Input::Hold(key) => drop(self.down.insert(key.clone())),
            Input::Release(key) => drop(self.down.remove(key)),
            _ => {}
        }
    }

    /// Lets go of what the inputs file has left held, as the player takes over.
    pub(super) fn take_over(&mut self) {
        self.down.retain(|key| !self.fed.contains(key));
        self.fed.clear();
    }
}

impl Session {
    /// Releases what the world holds and the player does not. Call it before each tick that is played for the first
    /// time: so a release never changes the past, and even the briefest tap lasts a tick.
    pub(super) fn release_keys(&mut self) {
        let is_up = |key: &&str| !self.is_playback() && !self.keyboard.down.contains(*key);
        let up: Vec<String> = self.host().world().held_keys().filter(is_up).map(str::to_owned).collect();
        for key in up {
            self.deliver(When::In(self.host().tick() + 1), Input::Release(key));
        }
    }
}
