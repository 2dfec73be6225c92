//! Hashes of a whole world, for telling whether two runs agree.

use crate::digest::digest;
use crate::{Id, Kind, Signal, World};

impl World {
    /// Adds something of the caller's own, such as a line of a log, to the [`hash`](Self::hash).
    pub fn note(&mut self, text: &str) {
        self.noted = digest!(self.noted, self.clock.tick, text);
    }

    /// A hash of the state of every living thing, and of what was [noted](Self::note).
    pub fn hash(&self) -> u64 {
        self.hash_by(|kind, id| {
            if matches!(kind, Kind::Subscription | Kind::Readout) {
                return 0;
            }
            let signal = self.signal(id);
            (kind.hooks().digest)(self, id, digest!(self.things[id].key, signal.active, signal.value))
        })
    }

    /// Like [`hash`](Self::hash), less the settings and deadlines that show only through what they cause. Two worlds
    /// that differ in a sensor's range agree in this until it detects something else.
    #[doc(hidden)]
    pub fn outcome_hash(&self) -> u64 {
        self.hash_by(|kind, id| {
            let key = self.things[id].key;
            let signal = self.signal(id);
            match kind {
                Kind::Room | Kind::Wall | Kind::Portal | Kind::Object | Kind::Tag => {
                    (kind.hooks().digest)(self, id, key)
                }
                Kind::Armor => {
                    let points =
                        digest!(key, self.object_of(id).and_then(|object| self.pool(object)).map(|pool| pool.0));
                    self.consumables_left(id).iter().fold(points, |hash, left| digest!(hash, *left))
                }
                _ if signal == Signal::OFF => 0,
                _ => digest!(key, signal.active, signal.value),
            }
        })
    }

    /// A sum, so that the order of things does not count.
    fn hash_by(&self, of_thing: impl Fn(Kind, Id) -> u64) -> u64 {
        let mut sum = 0_u64;
        for &kind in Kind::ALL {
            for &id in self.list(kind).iter().filter(|&&id| self.alive(id)) {
                sum = sum.wrapping_add(of_thing(kind, id));
            }
        }
        digest!(sum, self.clock.tick, self.noted)
    }

    /// What stands for a thing in a hash.
    pub(crate) fn key(&self, id: Option<Id>) -> Option<u64> {
        Some(self.things.get(id?)?.key)
    }
}
