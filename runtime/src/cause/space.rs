//! Why a body was pushed, a walker was blocked, or something crossed a portal.

use std::sync::Arc;

use smallvec::smallvec;

use super::fact::newest;
use super::{Aspect, Causes};
use crate::{Crossing, DVec3, Hindrance, Id, Portal, World};

impl World {
    /// Makes `pusher` the cause of the motion of a body that has none of its own.
    #[cold]
    pub(crate) fn trace_push(&mut self, id: Id, pusher: Id) {
        let cause = self.motion_cause(pusher);
        let last = self.motion_cause(id);
        let goes_on = last.note.event == "push" && last.causes.first().is_some_and(|last| Arc::ptr_eq(last, &cause));
        if !goes_on {
            let note = self.note_of("push", id, "was pushed", Some(format!("by {}", self.path(pusher))));
            let fact = self.add_fact(note, smallvec![cause]);
            self.keep_cause(id, Aspect::Driven, fact);
        }
    }

    fn blocking_doors(&self, id: Id) -> Vec<Id> {
        self.interrupt.uncounted(|| self.shut_ahead(id)).unwrap_or_default()
    }

    /// Its order, and the last change to each door that keeps it from having a route.
    pub(super) fn blocking_causes(&self, id: Id) -> Causes {
        let doors = self.blocking_doors(id).into_iter().map(|door| self.input_cause(door));
        newest(doors).into_iter().chain([self.motion_cause(id)]).collect()
    }

    pub(super) fn blocking_words(&self, id: Id) -> Option<String> {
        Some(match self.hindrance(id)? {
            Hindrance::Wall => "by a wall".to_owned(),
            Hindrance::Unseen => "as its target is out of sight".to_owned(),
            Hindrance::Gone => "as its target was destroyed".to_owned(),
            Hindrance::NoRoute => format!("as {}", self.no_way_words(&self.blocking_doors(id))),
        })
    }

    /// The motion of the object, of the portal, or of both.
    pub(super) fn crossing_causes(&self, crossing: &Crossing) -> Causes {
        let portal_moves =
            self.try_node::<Portal>(crossing.portal).is_some_and(|node| node.settings.vel != DVec3::ZERO);
        let own = (!portal_moves || self.is_moving(crossing.object)).then(|| self.motion_cause(crossing.object));
        own.into_iter().chain(portal_moves.then(|| self.cause_of_settings(crossing.portal))).collect()
    }
}
