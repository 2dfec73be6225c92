//! Tags: what sensors detect.

use std::sync::Arc;

use glam::DVec3;
use smallvec::smallvec;

use super::ChannelSlot;
use super::snapshot::Member;
use crate::digest::digest;
use crate::error::{invalid, vector};
use crate::thing::kind::{Behaviour, Holders, Wires};
use crate::{Color, Id, Kind, Result, Signal, Wire, World};

/// A marker that sensors of its colour and label detect.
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
pub struct TagState {
    /// Its input, as of the last Logic phase.
    pub(super) input: Signal,
    pub(super) channel_slot: Option<ChannelSlot>,
    /// The Sense phase after which it was destroyed.
    pub(super) ended_after: u64,
    /// The last Sense phase that updated its slot.
    updated_in: u64,
    on: bool,
    /// Whether it has come on since the last Sense phase, so that the next one must detect it even if it is off again.
    fresh: bool,
    /// Its strength when it was last on.
    pub(super) strength: f64,
}

impl TagState {
    /// Whether the coming Sense phase is to detect it.
    pub(super) fn is_due(&self) -> bool {
        self.on || self.fresh
    }
}

pub(super) fn check_color_and_label(
    new: (Color, &Option<Arc<str>>),
    old: Option<(Color, &Option<Arc<str>>)>,
) -> Result<()> {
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
    fn set_input(world: &mut World, id: Id, input: Signal) {
        world.node_mut::<Self>(id).state.input = input;
        world.refresh_tag(id);
    }
}

impl Behaviour for Tag {
    type State = TagState;

    const HOLDERS: Holders = Holders::Placed;

    fn check(&self, _: &World, _: Id, old: Option<(Id, &Self)>) -> Result<()> {
        check_color_and_label((self.color, &self.label), old.map(|(_, old)| (old.color, &old.label)))
            .and(vector("offset", self.offset))
    }

    fn wires(&self) -> Wires {
        smallvec![self.input]
    }

    fn on_create(world: &mut World, id: Id) {
        world.node_mut::<Self>(id).settings.label.take_if(|label| label.is_empty());
        world.list_on_object(id, true);
        Self::on_change(world, id, &Self::default());
    }

    fn on_change(world: &mut World, id: Id, _: &Self) {
        Self::set_input(world, id, world.last_carried(world.node::<Self>(id).settings.input));
    }

    fn on_destroy(world: &mut World, id: Id) {
        world.node_mut::<Self>(id).state.ended_after = world.senses.phase;
        world.senses.tag_destroyed = true;
        world.list_on_object(id, false);
        world.refresh_tag(id);
    }

    fn evaluate(world: &mut World, id: Id) {
        Self::set_input(world, id, world.carried(world.node::<Self>(id).settings.input));
    }

    fn digest(world: &World, id: Id, hash: u64) -> u64 {
        let node = world.node::<Self>(id);
        digest!(
            hash,
            node.settings.color.name(),
            node.settings.label,
            node.settings.offset,
            node.state.on,
            node.state.input.value
        )
    }
}

impl World {
    pub(crate) fn refresh_tag(&mut self, id: Id) {
        let live = self.alive(id) && self.enabled(id);
        let state = &mut self.node_mut::<Tag>(id).state;
        let on = live && state.input.active;
        state.fresh |= on && !state.on;
        state.on = on;
        state.strength = if on { state.input.value } else { state.strength };
        self.senses.mark_stale(id);
    }

    /// A tag that was on only while it was being declared is never detected.
    pub(crate) fn clear_fresh_tags(&mut self) {
        for index in 0..self.list(Kind::Tag).len() {
            let state = &mut self.node_mut::<Tag>(self.list(Kind::Tag)[index]).state;
            state.fresh &= state.on;
        }
    }

    /// Where a tag is in its room.
    pub(super) fn tag_pos(&self, id: Id) -> DVec3 {
        let row = self.body_of(id).0 as usize;
        self.bodies.pos[row]
            + self.bodies.frame[row].to_room(self.mount_offset(id, self.node::<Tag>(id).settings.offset))
    }

    pub(super) fn update_tag_slot(&mut self, id: Id) {
        let phase = self.senses.phase;
        let (body, room) = self.body_of(id);
        let object = self.bodies.ids[body as usize];
        let age = self.things[id].serial;
        let offset = self.mount_offset(id, self.node::<Tag>(id).settings.offset);
        if offset != DVec3::ZERO {
            self.senses.longest_offset = self.senses.longest_offset.max(offset.length());
        }
        let node = self.node_mut::<Tag>(id);
        if std::mem::replace(&mut node.state.updated_in, phase) == phase {
            return;
        }
        let on = node.state.on;
        let fresh = std::mem::take(&mut node.state.fresh);
        let member = Member { tag: id, object, age, strength: node.state.strength };
        let key = (room, node.settings.color, node.settings.label.clone());
        if let Some((channel, slot)) = node.state.channel_slot.take() {
            self.senses.mark_dirty(channel).remove_tag(slot);
        }
        if on || fresh {
            let channel = self.senses.channel_for(key);
            let slot = self.senses.mark_dirty(channel).add_tag(member, body, offset);
            self.node_mut::<Tag>(id).state.channel_slot = Some((channel, slot));
        }
        if fresh && !on {
            self.senses.mark_stale(id);
        }
    }
}
