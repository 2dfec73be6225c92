//! Telling a collision to both of its objects, or to neither.

use rustc_hash::FxHashMap;

use crate::{EventKind, Id, World};

/// How many `collide` events are owed in this React phase, by the object to be told and the one that it met.
pub(crate) type OwedMeetings = FxHashMap<(Id, Id), u32>;

impl World {
    /// Whether to tell `subject`, whose turn has come, that it met `other`.
    ///
    /// The older has its turn first and decides for both, unless only the younger has a subscription.
    pub(crate) fn tells_of_meeting(&mut self, subject: Id, other: Id) -> bool {
        if let Some(owed) = self.motion.owed_meetings.get_mut(&(subject, other)).filter(|owed| **owed > 0) {
            *owed -= 1;
            return !self.is_gone(subject);
        }
        if !self.receives_events(subject) || self.destroyed_by_caller(other) {
            return false;
        }
        let listens = |id| self.subscribed(id, EventKind::Collide);
        if self.age(subject) < self.age(other) && (listens(subject) || !listens(other)) {
            *self.motion.owed_meetings.entry((other, subject)).or_default() += 1;
        }
        true
    }
}
