//! Tags: what sensors detect.

use std::sync::Arc;

use glam::DVec3;
use smallvec::smallvec;

use super::Seat;
use super::snapshot::Member;
use crate::digest::digest;
use crate::error::{invalid, vector};
use crate::thing::kind::{Behaviour, Holders, Wires};
use crate::{Color, Id, Kind, Result, Signal, Wire, World};

/// A beacon that sensors of its colour and label detect.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Tag {
    /// Its colour, which cannot be changed.
    pub color: Color,
    /// Its label, which cannot be changed.
    pub label: Option<Arc<str>>,
    /// It is on while this is, and this is its strength.
    pub input: Wire,
    /// Where it is, in its object's frame.
    pub offset: DVec3,
}

impl Default for Tag {
    fn default() -> Self {
        Self { color: Color::Green, label: None, input: Wire::ON, offset: DVec3::ZERO }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Beacon {
    /// Its input, as sensors have heard it.
    pub(super) input: Signal,
    pub(super) seat: Option<Seat>,
    /// The Sense phase after which it was destroyed.
    pub(super) ended_after: u64,
    /// The last Sense phase that seated it.
    seated_in: u64,
    on: bool,
    /// Whether it has come on since the last Sense phase, and so is owed one sensing.
    fresh: bool,
    /// Its strength when it was last on.
    strength: f64,
}

pub(super) fn check_tuning(new: (Color, &Option<Arc<str>>), old: Option<(Color, &Option<Arc<str>>)>) -> Result<()> {
    if !Color::of_tags().contains(&new.0) {
        let names: Vec<_> = Color::of_tags().iter().map(|color| color.name()).collect();
        return invalid(
            format!("a tag or a sensor cannot be {}", new.0.name()),
            format!("use one of: {}", names.join(", ")),
        );
    }
    if old.is_some_and(|old| old != new) {
        return invalid("`color` and `label` are fixed", "make another, and switch between the two");
    }
    Ok(())
}

impl Tag {
    fn hear(world: &mut World, id: Id, input: Signal) {
        world.node_mut::<Self>(id).run.input = input;
        world.refresh_tag(id);
    }
}

impl Behaviour for Tag {
    type Run = Beacon;

    const HOLDERS: Holders = Holders::Placed;

    fn check(&self, _: &World, _: Id, old: Option<(Id, &Self)>) -> Result<()> {
        check_tuning((self.color, &self.label), old.map(|(_, old)| (old.color, &old.label)))
            .and(vector("offset", self.offset))
    }

    fn wires(&self) -> Wires {
        smallvec![self.input]
    }

    fn made(world: &mut World, id: Id) {
        world.node_mut::<Self>(id).set.label.take_if(|label| label.is_empty());
        world.list_on_object(id, true);
        Self::changed(world, id, &Self::default());
    }

    fn changed(world: &mut World, id: Id, _: &Self) {
        Self::hear(world, id, world.last_carried(world.node::<Self>(id).set.input));
    }

    fn ended(world: &mut World, id: Id) {
        world.node_mut::<Self>(id).run.ended_after = world.senses.phase;
        world.list_on_object(id, false);
        world.refresh_tag(id);
    }

    fn evaluate(world: &mut World, id: Id) {
        Self::hear(world, id, world.carried(world.node::<Self>(id).set.input));
    }

    fn digest(world: &World, id: Id, state: u64) -> u64 {
        let node = world.node::<Self>(id);
        digest!(state, node.set.color.name(), node.set.label, node.set.offset, node.run.on, node.run.input.value)
    }
}

impl World {
    pub(crate) fn refresh_tag(&mut self, id: Id) {
        let live = self.alive(id) && self.enabled(id);
        let beacon = &mut self.node_mut::<Tag>(id).run;
        let on = live && beacon.input.active;
        beacon.fresh |= on && !beacon.on;
        (beacon.on, beacon.strength) = (on, if on { beacon.input.value } else { beacon.strength });
        self.senses.review(id);
    }

    /// What a tag was while it was being declared is owed no sensing.
    pub(crate) fn forget_blinks(&mut self) {
        for place in 0..self.list(Kind::Tag).len() {
            let beacon = &mut self.node_mut::<Tag>(self.list(Kind::Tag)[place]).run;
            beacon.fresh &= beacon.on;
        }
    }

    /// Where a tag is in its room.
    pub(super) fn tag_pos(&self, id: Id) -> DVec3 {
        let row = self.body_of(id).0 as usize;
        self.bodies.pos[row] + self.bodies.frame[row].place(self.mounting(id, self.node::<Tag>(id).set.offset))
    }

    pub(super) fn seat_tag(&mut self, id: Id) {
        let (phase, (body, room)) = (self.senses.phase, self.body_of(id));
        let offset = self.mounting(id, self.node::<Tag>(id).set.offset);
        let node = self.node_mut::<Tag>(id);
        if std::mem::replace(&mut node.run.seated_in, phase) == phase {
            return;
        }
        let (on, fresh) = (node.run.on, std::mem::take(&mut node.run.fresh));
        let (member, tuning) =
            (Member { tag: id, strength: node.run.strength }, (room, node.set.color, node.set.label.clone()));
        if let Some((channel, place)) = node.run.seat.take() {
            self.senses.stir(channel).remove_tag(place);
        }
        if on || fresh {
            let channel = self.senses.channel_for(tuning);
            let place = self.senses.stir(channel).add_tag(member, body, offset);
            self.node_mut::<Tag>(id).run.seat = Some((channel, place));
        }
        if fresh && !on {
            self.senses.review(id);
        }
    }
}
