//! Subscriptions. Frequent events are built only if something subscribes to them.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::kind::{Behaviour, Holders, Stored};
use crate::error::{MAX_ITEMS, invalid};
use crate::{Error, Event, EventKind, Happening, Id, Kind, Result, World};

/// A request for one kind of event from the thing that holds it, or from another.
///
/// Without one, or [`World::watch`], these are not built: `tick`, `rise`, `fall`, `change`, `enter`, `leave`,
/// `final_damage` and `combat`. Only a subscription brings `collide` and `damage`, since those change a run.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Subscription {
    /// The event, which cannot be changed.
    pub event: EventKind,
    /// Whether the caller is to destroy it after one event.
    pub once: bool,
    /// The thing whose event it is, if not its holder. It cannot be changed, and the subscription ends with either.
    pub subject: Option<Id>,
}

impl Default for Subscription {
    fn default() -> Self {
        Self { event: EventKind::Destroy, once: false, subject: None }
    }
}

impl Subscription {
    /// For the next such event only.
    pub fn once(event: EventKind) -> Self {
        Self { event, once: true, subject: None }
    }
}

pub(crate) type Subscribers = FxHashMap<(Id, EventKind), SmallVec<[Id; 2]>>;

impl Behaviour for Subscription {
    type State = ();

    const HOLDERS: Holders = Holders::Everything;

    fn check(&self, world: &World, _: Id, old: Option<(Id, &Self)>) -> Result<()> {
        match old {
            Some((_, old)) if old.event != self.event => {
                invalid("a subscription's `event` is fixed", "cancel it and make another")
            }
            Some((_, old)) if old.subject != self.subject => {
                invalid("a subscription's `subject` is fixed", "cancel it and make another")
            }
            Some(_) => Ok(()),
            None => self.subject.map_or(Ok(()), |subject| world.kind(subject).map(drop).ok_or(Error::NoSuch("thing"))),
        }
    }

    fn on_create(world: &mut World, id: Id) {
        let Self { event, subject, .. } = world.node::<Self>(id).settings;
        if subject.is_some_and(|subject| world.is_gone(subject)) {
            return world.end(id, false);
        }
        let subject = subject.unwrap_or(world.things[id].holder);
        world.subscribers.entry((subject, event)).or_default().push(id);
        if world.things[subject].subscribed & event.bit() == 0 {
            world.things[subject].subscribed |= event.bit();
            world.subscriptions_changed(subject);
        }
    }

    /// One that goes with its subject still hears of that subject's death and end.
    fn on_destroy(world: &mut World, id: Id) {
        if world.node::<Self>(id).settings.subject.is_some_and(|subject| world.alive(subject)) {
            world.unsubscribe(id);
        }
    }
}

impl World {
    /// Subscribes to an event of `subject`. Destroy the result to cancel.
    pub fn subscribe(&mut self, subject: Id, event: EventKind) -> Result<Id> {
        self.add(subject, event.name(), Subscription { event, once: false, subject: None })
    }

    /// The former name of [`subscribe`](Self::subscribe).
    #[deprecated(note = "use `subscribe`")]
    pub fn hear(&mut self, subject: Id, event: EventKind) -> Result<Id> {
        self.subscribe(subject, event)
    }

    /// Asks for these events from every thing, in place of those asked for before. It never changes a run.
    pub fn watch(&mut self, events: impl IntoIterator<Item = EventKind>) {
        let before = self.watched;
        self.watched = events.into_iter().fold(0, |mask, event| mask | event.bit());
        if (before ^ self.watched) & (EventKind::Enter.bit() | EventKind::Leave.bit() | EventKind::Change.bit()) != 0 {
            for id in [self.list(Kind::Sensor), self.list(Kind::Timer)].concat() {
                self.subscriptions_changed(id);
            }
        }
    }

    /// The subscriptions to an event of `subject`, oldest first. They last until it has gone.
    pub fn subscribers(&self, subject: Id, event: EventKind) -> &[Id] {
        if !self.subscribed(subject, event) {
            return &[];
        }
        self.subscribers.get(&(subject, event)).map_or(&[], |list| list)
    }

    pub(crate) fn subscribed(&self, subject: Id, event: EventKind) -> bool {
        self.things.get(subject).is_some_and(|thing| thing.subscribed & event.bit() != 0)
    }

    pub(crate) fn wanted(&self, subject: Id, event: EventKind) -> bool {
        (self.things[subject].subscribed | self.watched) & event.bit() != 0
    }

    /// Queues an event for the next React phase.
    pub(crate) fn raise(&mut self, subject: Id, what: Happening) {
        if self.raised.len() >= MAX_ITEMS {
            self.overflowed = true;
        } else if self.receives_events(subject) {
            if self.is_tracing() {
                self.trace_raised(subject, &what);
            }
            self.raised.push(Event { subject, what });
        }
    }

    fn subscriptions_changed(&mut self, subject: Id) {
        match self.things[subject].kind() {
            Kind::Sensor => self.retrack_sensor(subject),
            Kind::Timer => self.refresh_timer(subject),
            Kind::Object => self.update_collider(subject),
            _ => {}
        }
    }

    /// Takes `id` off its subject's list, if it is a subscription.
    pub(super) fn unsubscribe(&mut self, id: Id) {
        let Some(node) = self.things.get(id).and_then(|thing| Subscription::downcast(&thing.node)) else { return };
        let subject = node.settings.subject.unwrap_or(self.things[id].holder);
        let event = node.settings.event;
        let Some(list) = self.subscribers.get_mut(&(subject, event)) else { return };
        list.retain(|other| *other != id);
        if list.is_empty() {
            self.subscribers.remove(&(subject, event));
            self.things[subject].subscribed &= !event.bit();
            self.subscriptions_changed(subject);
        }
    }

    pub(super) fn drop_subscriptions(&mut self, subject: Id) {
        let subscribed = std::mem::take(&mut self.things[subject].subscribed);
        if subscribed != 0 {
            for &event in EventKind::ALL.iter().filter(|event| subscribed & event.bit() != 0) {
                // Those that other things hold are still alive.
                for id in self.subscribers.remove(&(subject, event)).into_iter().flatten() {
                    self.end(id, true);
                }
            }
        }
    }
}
