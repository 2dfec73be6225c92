//! Messages on numbered channels, and the two protocols that armor speaks on them.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{POINT, lba_channel};
use crate::digest::digest;
use crate::error::{MAX_ITEMS, invalid};
use crate::thing::kind::{Behaviour, Holders};
use crate::{Armor, Blow, DamageType, Error, Event, Happening, Id, Kind, Object, Result, World};

/// The channel on which armor answers questions.
pub const C2A_CHANNEL: i64 = -2_453_997;

/// Something said.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Message {
    /// The channel.
    pub channel: i64,
    /// What was said.
    pub text: Arc<str>,
    /// The name under which it was said; when sending, empty for the sender's own.
    pub name: Arc<str>,
    /// The sender's UUID, which sending fills in.
    pub id: Arc<str>,
    /// The object that said it. What no object says is heard in every room.
    pub sender: Option<Id>,
    /// The one object that is to hear it.
    pub to: Option<Id>,
}

impl Message {
    /// `text` on `channel`, from nobody and for everybody.
    pub fn new(channel: i64, text: &str) -> Self {
        Self { channel, text: text.into(), ..Self::default() }
    }
}

/// Raises `message` for what other objects in its room say on one channel. An empty filter is none.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Listener {
    /// The channel.
    pub channel: i64,
    /// Hears only this name.
    pub named: Option<Arc<str>>,
    /// Hears only this UUID.
    pub id: Option<Arc<str>>,
    /// Hears only this text.
    pub text: Option<Arc<str>>,
}

const MIN_MESSAGE_BYTES: usize = 256;

const NIL_UUID: &str = "00000000-0000-0000-0000-000000000000";

impl Listener {
    fn accepts(&self, message: &Message) -> bool {
        let fits = |filter: &Option<Arc<str>>, text: &str| {
            filter.as_deref().is_none_or(|filter| filter.is_empty() || filter == text)
        };
        let id = self.id.as_deref().filter(|id| !id.is_empty() && *id != NIL_UUID);
        fits(&self.named, &message.name)
            && fits(&self.text, &message.text)
            && id.is_none_or(|id| id.eq_ignore_ascii_case(&message.id))
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Mailbox {
    /// Each message for the next Damage phase, with the room that it was said in.
    sent: Vec<(Arc<Message>, Option<Id>)>,
    sent_bytes: usize,
    listeners: FxHashMap<i64, Vec<Id>>,
    /// Every armor, by its filter and by its object's UUID. It is built when a message may be for one.
    armors: Option<FxHashMap<String, Vec<Id>>>,
}

impl Mailbox {
    pub fn senders(&self) -> impl Iterator<Item = Id> {
        self.sent.iter().filter_map(|(message, _)| message.sender)
    }

    pub fn has_listeners(&self, channel: i64) -> bool {
        self.listeners.contains_key(&channel)
    }

    pub fn forget_armors(&mut self) {
        self.armors = None;
    }

    fn leave(&mut self, channel: i64, id: Id) {
        self.listeners.entry(channel).or_default().retain(|&other| other != id);
        if self.listeners[&channel].is_empty() {
            self.listeners.remove(&channel);
        }
    }
}

impl Behaviour for Listener {
    type State = ();

    const HOLDERS: Holders = Holders::Placed;

    fn on_create(world: &mut World, id: Id) {
        let channel = world.node::<Self>(id).settings.channel;
        world.combat.mailbox.listeners.entry(channel).or_default().push(id);
        world.count_script_component(id, 1);
    }

    fn on_change(world: &mut World, id: Id, old: &Self) {
        let channel = world.node::<Self>(id).settings.channel;
        if channel != old.channel && world.alive(id) {
            world.combat.mailbox.leave(old.channel, id);
            let listeners = world.combat.mailbox.listeners.entry(channel).or_default();
            listeners.push(id);
            world.things.sort(listeners);
        }
    }

    fn on_destroy(world: &mut World, id: Id) {
        world.combat.mailbox.leave(world.node::<Self>(id).settings.channel, id);
        world.count_script_component(id, -1);
    }

    fn digest(world: &World, id: Id, hash: u64) -> u64 {
        digest!(hash, world.node::<Self>(id).settings.channel)
    }
}

impl World {
    /// Queues a message for the next Damage phase.
    pub fn say(&mut self, mut message: Message) -> Result<()> {
        if let Some(to) = message.to.filter(|&to| self.kind(to).is_some_and(|kind| kind != Kind::Object)) {
            return invalid(format!("`to` cannot be {}", self.describe(to)), "use an object");
        }
        if let Some(sender) = message.sender {
            self.expect::<Object>(sender)?;
            message.id = self.uuid(sender).unwrap_or_default().into();
            message.name = if message.name.is_empty() { self.things[sender].name.clone() } else { message.name };
        } else if message.id.is_empty() {
            message.id = NIL_UUID.into();
        }
        // A long message counts as several, so that the limit also bounds memory.
        let bytes = self.combat.mailbox.sent_bytes + (message.text.len() + message.name.len()).max(MIN_MESSAGE_BYTES);
        if bytes > MAX_ITEMS * MIN_MESSAGE_BYTES {
            return Err(Error::Limit("messages pending"));
        }
        self.combat.mailbox.sent_bytes = bytes;
        let room = message.sender.and_then(|sender| self.room_of(sender));
        let message = Arc::new(message);
        if self.is_tracing() {
            self.trace_said(&message);
        }
        self.combat.mailbox.sent.push((message, room));
        Ok(())
    }

    pub(crate) fn deliver_messages(&mut self) {
        self.combat.mailbox.sent_bytes = 0;
        self.trace_messages_taken();
        for (message, room) in std::mem::take(&mut self.combat.mailbox.sent) {
            let listeners = self.combat.mailbox.listeners.get(&message.channel);
            let listeners = listeners.filter(|listeners| self.interrupt.allows(listeners.len()));
            for &listener in listeners.into_iter().flatten() {
                if self.can_receive(listener, &message, room)
                    && self.node::<Listener>(listener).settings.accepts(&message)
                {
                    self.overflowed |= self.outbox.len() >= MAX_ITEMS;
                    if self.outbox.len() < MAX_ITEMS {
                        self.outbox.push_back(Event { subject: listener, what: Happening::Message(message.clone()) });
                    }
                }
            }
            self.because(|world| world.message_cause(&message), |world| world.tell_armors(&message, room));
        }
    }

    fn tell_armors(&mut self, message: &Message, room: Option<Id>) {
        if message.channel == C2A_CHANNEL {
            self.armors_for(&message.name, message, room).into_iter().for_each(|armor| self.answer(armor, message));
        } else if let Some((id, points)) = lba_hit(message) {
            for armor in self.armors_for(id, message, room) {
                let blow = Blow { damage_type: DamageType::Lba, source: message.sender, ..Blow::new(points * POINT) };
                if let Some(object) = self.object_of(armor).filter(|_| self.node::<Armor>(armor).settings.lba) {
                    self.send_hit(object, blow, None);
                }
            }
        }
        if let Err(limit) = self.interrupt.finish() {
            self.pass_limit(limit);
            self.outbox.clear();
        }
    }

    fn can_receive(&self, component: Id, message: &Message, room: Option<Id>) -> bool {
        let object = self.object_of(component);
        self.alive(component)
            && object != message.sender
            && message.to.is_none_or(|to| object == Some(to))
            && room.is_none_or(|room| self.room_of(component) == Some(room))
    }

    /// The armors with this filter, or on the object with this UUID, that can hear a message.
    fn armors_for(&mut self, address: &str, message: &Message, room: Option<Id>) -> Vec<Id> {
        let armors = self.combat.mailbox.armors.take().unwrap_or_else(|| {
            let mut armors: FxHashMap<String, Vec<Id>> = FxHashMap::default();
            for &armor in self.list(Kind::Armor) {
                let uuid = self.object_of(armor).and_then(|object| self.uuid(object));
                uuid.into_iter()
                    .chain([self.filter(armor)])
                    .for_each(|address| armors.entry(address).or_default().push(armor));
            }
            armors
        });
        let is_filter = address.len() == 8;
        let found = armors
            .get(address)
            .into_iter()
            .flatten()
            .copied()
            .filter(|_| is_filter == (message.channel == C2A_CHANNEL));
        let found = found.filter(|&armor| self.can_receive(armor, message, room)).collect();
        self.combat.mailbox.armors = Some(armors);
        found
    }

    fn answer(&mut self, id: Id, question: &Message) {
        let armor = &self.node::<Armor>(id).settings;
        let answer = match &*question.text {
            "c2a-type" => {
                let traits = [armor.persistent.then_some("persistent"), armor.lifetime.map(|_| "short")];
                std::iter::once(armor.edition().name())
                    .chain(traits.into_iter().flatten())
                    .collect::<Vec<_>>()
                    .join(",")
            }
            "c2a-rules" => armor.rules.to_string(),
            "c2a-cons" => armor.consumables.iter().map(u32::to_string).collect::<Vec<_>>().join(","),
            _ => return,
        };
        let text = format!("{}:{answer}", question.text);
        let reply = Message { sender: self.object_of(id), to: question.sender, ..Message::new(C2A_CHANNEL, &text) };
        self.overflowed |= self.say(reply).is_err();
    }
}

/// The id and the points of a well-formed LBA message on that id's own channel. Any further fields are ignored.
fn lba_hit(message: &Message) -> Option<(&str, f64)> {
    let (id, rest) = message.text.split_once(',')?;
    let points = rest.split(',').next()?.trim().parse::<f64>().ok().filter(|points| points.is_finite())?;
    (id.trim().len() == NIL_UUID.len() && lba_channel(id.trim()) == message.channel).then_some((id.trim(), points))
}
