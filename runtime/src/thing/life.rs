//! How things end: destroyed, then gone, then forgotten.

use rustc_hash::FxHashSet;
use smallvec::{SmallVec, smallvec};

use super::{Life, Thing};
use crate::cause::Aspect;
use crate::error::invalid;
use crate::space::Lookup;
use crate::thing::kind::Stored;
use crate::{
    Area, Effect, Error, Event, EventKind, Happening, Id, Kind, Object, Portal, Result, Subscription, Task, World,
};

impl World {
    /// Whether a thing exists and has not been destroyed.
    pub fn alive(&self, id: Id) -> bool {
        self.things.alive(id)
    }

    /// Whether a thing has been through the Clean phase since it was destroyed.
    pub fn is_gone(&self, id: Id) -> bool {
        self.things.get(id).is_none_or(|thing| thing.life == Life::Gone)
    }

    /// Refuses a thing that has gone. One that was only just destroyed may still be written to and act.
    pub fn present(&self, id: Id) -> Result<()> {
        match self.things.get(id) {
            None => Err(Error::NoSuch("thing")),
            Some(thing) if thing.life == Life::Gone => {
                Err(Error::Gone { what: self.describe(id), tick: thing.ended_at })
            }
            Some(_) => Ok(()),
        }
    }

    /// Destroys a thing and all that it holds, but for parts with [`drop`](Object::drop). They raise `destroy` and go
    /// in the next Clean phase.
    pub fn destroy(&mut self, id: Id) -> Result<()> {
        if id == Id::WORLD || id == Id::MAIN {
            return invalid(format!("{} cannot be destroyed", self.describe(id)), "to end the run, call world:finish");
        }
        self.unsubscribe(id);
        self.cancel_spent(id);
        self.end(id, false);
        Ok(())
    }

    pub(crate) fn end(&mut self, first: Id, by_rule: bool) {
        let mut ending: SmallVec<[Id; 8]> = smallvec![first];
        while let Some(id) = ending.pop() {
            if !self.alive(id) {
                continue;
            }
            if self.is_tracing() {
                self.trace_end(id, first);
            }
            let thing = &mut self.things[id];
            thing.life = Life::Dying;
            thing.ended_by_rule = by_rule;
            thing.ended_at = self.clock.tick;
            let kind = thing.kind();
            self.things.living -= 1;
            self.things.dying.push(id);
            if kind == Kind::Object {
                self.because(|world| world.last_cause(id, Aspect::Ended), |world| world.drop_parts(id));
            }
            ending.extend(self.things.held(id));
            self.release_path(id);
            self.disconnect(id);
            (kind.hooks().on_destroy)(self, id);
        }
        self.update_stats();
    }

    /// Undoes the end of a thing that holds nothing.
    pub(crate) fn revive(&mut self, id: Id) {
        if self.things[id].life == Life::Gone {
            let kind = self.things[id].kind();
            let index = self.things.index_in_list(id);
            self.things.lists[kind as usize].insert(index, id);
            self.things.link(id);
            self.things.gone.retain(|&other| other != id);
        }
        self.things.dying.retain(|&other| other != id);
        self.things[id].life = Life::Alive;
        self.things.living += 1;
        self.claim_path(id);
    }

    /// Whether an event that was raised for `id` is still to be delivered.
    pub(crate) fn receives_events(&self, id: Id) -> bool {
        let receives = |thing: &Thing| thing.life == Life::Alive || (thing.life == Life::Dying && thing.ended_by_rule);
        self.things.get(id).is_some_and(receives)
    }

    pub(crate) fn destroyed_by_caller(&self, id: Id) -> bool {
        self.things.get(id).is_none_or(|thing| thing.life != Life::Alive && !thing.ended_by_rule)
    }

    /// Starts the Clean phase, and returns the things that it is to remove.
    pub(crate) fn begin_clean(&mut self) -> Vec<Id> {
        let mut going = std::mem::take(&mut self.things.dying);
        self.things.sort(&mut going);
        for &id in &going {
            let thing = &self.things[id];
            let notable = matches!(thing.kind(), Kind::Object | Kind::Portal | Kind::Room | Kind::Effect);
            let asked_why = self.is_tracing() && self.wanted(id, EventKind::Destroy);
            if notable || asked_why || thing.subscribed & EventKind::Destroy.bit() != 0 {
                self.outbox.push_back(Event { subject: id, what: Happening::Destroy });
            }
        }
        going
    }

    pub(crate) fn remove(&mut self, mut going: Vec<Id>) {
        going.retain(|&id| self.things[id].life == Life::Dying);
        for &id in &going {
            self.drop_subscriptions(id);
            self.things.unlink(id);
            self.things[id].life = Life::Gone;
        }
        self.things.unlist(&going);
        self.things.gone.append(&mut going);
        if !self.caller_forgets && self.worth_forgetting() {
            self.forget(|_| false);
        }
    }

    /// Leaves it to the caller to [`forget`](Self::forget). Otherwise the world forgets, from time to time, what
    /// went some ticks ago and nothing refers to.
    #[doc(hidden)]
    pub fn keep_the_gone(&mut self) {
        self.caller_forgets = true;
    }

    /// Whether so many things have gone that forgetting them is worth the cost of the search.
    #[doc(hidden)]
    pub fn worth_forgetting(&self) -> bool {
        self.things.gone.len() > 2 * self.things.remembered + self.things.living / 2 + 1024
    }

    /// The other things that can be read from this one.
    #[doc(hidden)]
    pub fn references(&self, id: Id) -> impl Iterator<Item = Id> + use<> {
        let mut found: SmallVec<[Option<Id>; 6]> = SmallVec::new();
        if let Some(thing) = self.things.get(id) {
            found.extend([Some(thing.holder), Some(thing.scope)]);
            if let Some(object) = Object::downcast(&thing.node) {
                found.extend([object.settings.owner, object.settings.rezzer, object.state.armor, self.room_of(id)]);
            } else if let Some(portal) = Portal::downcast(&thing.node) {
                found.push(portal.settings.to);
            } else if let Some(area) = Area::downcast(&thing.node) {
                found.extend(area.state.iter().copied().map(Some));
            } else if let Some(effect) = Effect::downcast(&thing.node) {
                found.push(effect.settings.source);
            } else if let Some(subscription) = Subscription::downcast(&thing.node) {
                found.push(subscription.settings.subject);
            }
        }
        found.into_iter().flatten()
    }

    /// The things that have gone, and that neither the living nor those that `keep` picks refer to.
    #[doc(hidden)]
    pub fn forgettable(&self, keep: impl Fn(Id) -> bool) -> Vec<Id> {
        // A sensor's `leave` and a queued event name things for this long after they go.
        const TICKS_KEPT: u64 = 3;
        let recent = |id: Id| self.things[id].ended_at + TICKS_KEPT >= self.clock.tick;
        let mut open: Vec<Id> = self.things.gone.iter().copied().filter(|&id| recent(id) || keep(id)).collect();
        open.extend(self.combat.references());
        for &id in self.things.lists.iter().flatten() {
            open.extend(self.references(id).filter(|&other| self.is_gone(other)));
        }
        let mut wanted = FxHashSet::default();
        while let Some(id) = open.pop() {
            if self.is_gone(id) && wanted.insert(id) {
                open.extend(self.references(id));
            }
        }
        self.things.gone.iter().copied().filter(|id| !wanted.contains(id)).collect()
    }

    /// Frees what is [`forgettable`](Self::forgettable), and returns those ids, which now name nothing.
    #[doc(hidden)]
    pub fn forget(&mut self, keep: impl Fn(Id) -> bool) -> Vec<Id> {
        let forgotten = self.forgettable(keep);
        let blank = self.paths.intern("");
        for &id in &forgotten {
            if let Some(object) = Object::downcast(&self.things[id].node) {
                self.bodies.free(object.state.row);
            }
            let thing = &mut self.things[id];
            thing.life = Life::Forgotten;
            thing.node = Task::default().store();
            thing.name = blank.clone();
            self.things.free.push(id.slot);
        }
        let slots = &self.things.slots;
        self.things.gone.retain(|id| slots[id.index()].life == Life::Gone);
        self.things.remembered = self.things.gone.len();
        self.lookup = Lookup::default();
        self.paths.drop_unused_names();
        forgotten
    }
}
