//! Hashes of a whole world, for telling whether two runs agree.

use std::num::Wrapping;

use rayon::prelude::*;

use crate::digest::digest;
use crate::{Effect, Id, Kind, Signal, World};

impl World {
    /// Adds something of the caller's own, such as a line of a log, to the [`hash`](Self::hash).
    pub fn note(&mut self, text: &str) {
        self.noted = digest!(self.noted, self.clock.tick, text);
    }

    /// A hash of the state of every living thing, and of what was [noted](Self::note).
    pub fn hash(&self) -> u64 {
        self.hash_by(|kind, id| {
            if matches!(kind, Kind::Subscription | Kind::Readout | Kind::Rule) {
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
                Kind::Effect => digest!(key, self.node::<Effect>(id).settings.stacks),
                Kind::Machine => digest!(key, self.state_name(id)),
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
    fn hash_by(&self, of_thing: impl Fn(Kind, Id) -> u64 + Sync) -> u64 {
        const THINGS_PER_THREAD: usize = 8192;
        let mut sum = Wrapping(0);
        for &kind in Kind::ALL {
            let sum_of = |ids: &[Id]| -> Wrapping<u64> {
                ids.iter().filter(|&&id| self.alive(id)).map(|&id| Wrapping(of_thing(kind, id))).sum()
            };
            let ids = self.list(kind);
            let is_large = ids.len() > THINGS_PER_THREAD;
            sum += if is_large { ids.par_chunks(THINGS_PER_THREAD).map(sum_of).sum() } else { sum_of(ids) };
        }
        digest!(sum.0, self.clock.tick, self.noted)
    }

    /// What stands for a thing in a hash.
    pub(crate) fn key(&self, id: Option<Id>) -> Option<u64> {
        Some(self.things.get(id?)?.key)
    }
}
