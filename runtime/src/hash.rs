//! Hashes of a whole world, for telling whether two runs agree.

use crate::digest::digest;
use crate::{Frame, Id, Kind, Signal, World};

impl World {
    /// Adds something of the caller's own, such as a line of a log, to the [`hash`](Self::hash).
    pub fn note(&mut self, text: &str) {
        self.noted = digest!(self.noted, self.clock.tick, text);
    }

    /// A hash of the state of every living thing, and of what was [noted](Self::note).
    pub fn hash(&self) -> u64 {
        let mut sum = 0_u64;
        for &kind in Kind::ALL.iter().filter(|&&kind| !matches!(kind, Kind::Subscription | Kind::Readout)) {
            let digest = kind.hooks().digest;
            for &id in self.list(kind).iter().filter(|&&id| self.alive(id)) {
                let signal = self.signal(id);
                sum = sum.wrapping_add(digest(self, id, digest!(self.things[id].key, signal.active, signal.value)));
            }
        }
        digest!(sum, self.clock.tick, self.noted)
    }

    /// A hash of what play has come to: places, health, signals and notes. Two worlds with different settings agree
    /// in it until that makes something happen differently.
    #[doc(hidden)]
    pub fn outcome_hash(&self) -> u64 {
        let living = |kind| self.list(kind).iter().copied().filter(|&id| self.alive(id));
        let objects = living(Kind::Object).map(|id| {
            let (forward, health) = (self.frame(id).map(Frame::forward), self.pool(id).map(|pool| pool.0));
            digest!(self.things[id].key, self.pos(id), self.vel(id), self.key(self.room_of(id)), forward, health)
        });
        let signals = Kind::ALL.iter().filter(|kind| kind.is_signal()).flat_map(|&kind| living(kind)).map(|id| {
            let signal = self.signal(id);
            if signal == Signal::OFF { 0 } else { digest!(self.things[id].key, signal.active, signal.value) }
        });
        digest!(objects.chain(signals).fold(0, u64::wrapping_add), self.clock.tick, self.noted)
    }

    /// What stands for a thing in a hash.
    pub(crate) fn key(&self, id: Option<Id>) -> Option<u64> {
        Some(self.things.get(id?)?.key)
    }
}
