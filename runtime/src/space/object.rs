//! Objects.

use std::sync::Arc;

use glam::DVec3;
use smallvec::SmallVec;

use super::frame::Heading;
use super::order::OrderState;
use super::traits::parse_uuid;
use super::{Facing, Frame, Layers, Order, Script, Steering};
use crate::digest::digest;
use crate::error::{finite, invalid, magnitude, not_negative, require, vector};
use crate::thing::kind::{Behaviour, Holders};
use crate::time::{later, reached};
use crate::{Armor, Color, Id, Impact, Kind, Result, World};

/// Something with a position in a room. One that another object holds is a part.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Object {
    /// Where it is in its room. Changing it teleports.
    pub pos: DVec3,
    /// Its velocity.
    pub vel: DVec3,
    /// How far it is turned anticlockwise: from east, or for a part from its parent.
    pub yaw: f64,
    /// How far it is turned upwards.
    pub pitch: f64,
    /// Its room. At its making, `None` is the room that makes it, or else [`Id::MAIN`].
    pub room: Option<Id>,
    /// Its size, for collisions.
    pub radius: f64,
    /// The layers that it takes up.
    pub layers: Layers,
    /// Whether it is a player or a character.
    pub agent: bool,
    /// Whether it collides and falls.
    pub physical: bool,
    /// Whether it is a disc that keeps clear of walls and pushes other solid objects. It then counts as physical.
    pub solid: bool,
    /// How hard it is to push, if it is solid. An infinite mass cannot be pushed.
    pub mass: f64,
    /// Whether it is an attachment of the agent that it is a part of.
    pub worn: bool,
    /// Whether, as a part, it is set down where it is when its parent is destroyed, and lives on.
    pub drop: bool,
    /// Its own script; see [`World::script`].
    pub script: Script,
    /// A UUID of its own, which cannot be changed; see [`World::uuid`].
    pub id: Option<Arc<str>>,
    /// The object that answers for it, if not its root.
    pub owner: Option<Id>,
    /// The object that spawned it.
    pub rezzer: Option<Id>,
    /// Its own description; see [`World::description`].
    pub description: Option<Arc<str>>,
    /// Its health, or its armor's points. An agent has 100 unless given.
    pub health: Option<f64>,
    /// What healing stops at: its first health unless given.
    pub max_health: Option<f64>,
    /// Makes it a projectile.
    pub impact: Option<Impact>,
    /// The name of the hits that it deals as a projectile.
    pub impact_label: Option<Arc<str>>,
    /// The seconds left until it is destroyed.
    pub lifetime: Option<f64>,
    /// The speed that it loses in each second.
    pub drag: f64,
    /// What stands for it on a map.
    pub glyph: Option<Arc<str>>,
    /// Its colour on a map.
    pub color: Option<Color>,
    /// The object that it is a part of. Changing it attaches or detaches.
    pub parent: Option<Id>,
    /// Where a part is held, in its parent's frame.
    pub offset: DVec3,
    /// How fast `order` and `steering` move it.
    pub speed: f64,
    /// Where it is going.
    pub order: Option<Arc<Order>>,
    /// What it is turning towards.
    pub facing: Option<Arc<Facing>>,
    /// The keys that move it.
    pub steering: Option<Arc<Steering>>,
}

impl Default for Object {
    fn default() -> Self {
        Self {
            pos: DVec3::ZERO,
            vel: DVec3::ZERO,
            yaw: 0.0,
            pitch: 0.0,
            room: None,
            radius: 0.5,
            layers: Layers::default(),
            agent: false,
            physical: false,
            solid: false,
            mass: 1.0,
            worn: false,
            drop: false,
            script: Script::None,
            id: None,
            owner: None,
            rezzer: None,
            description: None,
            health: None,
            max_health: None,
            impact: None,
            impact_label: None,
            lifetime: None,
            drag: 0.0,
            glyph: None,
            color: None,
            parent: None,
            offset: DVec3::ZERO,
            speed: 1.0,
            order: None,
            facing: None,
            steering: None,
        }
    }
}

/// Position, velocity and room are in [`Bodies`](super::Bodies). Those, and the heading and health here, override the
/// copies in the settings.
#[derive(Clone, Debug, Default)]
pub struct ObjectState {
    pub(crate) row: u32,
    pub(crate) heading: Heading,
    /// Its own health and the most that it can have.
    pub(crate) pool: Option<(f64, f64)>,
    pub(crate) dead: bool,
    pub(crate) armor: Option<Id>,
    pub(crate) script_components: u32,
    /// Its tags and sensors.
    pub(crate) sensing: SmallVec<[Id; 2]>,
    pub(super) parts: u32,
    /// For a part, each portal between its parent and it, with the far end.
    pub(super) reach: Box<[(Id, Id)]>,
    pub(super) against_wall: bool,
    /// Its slot among the solid bodies.
    pub(super) solid: Option<u32>,
    pub(super) order_state: Option<Box<OrderState>>,
    /// How long it was given to live, and when.
    lifetime: Option<(f64, f64)>,
}

const AGENT_HEALTH: f64 = 100.0;

impl Object {
    pub(crate) fn is_physical(&self) -> bool {
        self.physical || self.solid
    }

    fn check_numbers(&self) -> Result<()> {
        vector("pos", self.pos)?;
        vector("vel", self.vel)?;
        vector("offset", self.offset)?;
        finite("yaw", self.yaw)?;
        finite("pitch", self.pitch)?;
        magnitude("radius", self.radius)?;
        require(self.mass >= 1e-9, "mass", self.mass, "use a number above 0, or math.huge for what cannot be pushed")?;
        magnitude("drag", self.drag)?;
        magnitude("speed", self.speed)?;
        not_negative("lifetime", self.lifetime.unwrap_or(0.0))?;
        not_negative("health", self.health.unwrap_or(0.0))?;
        not_negative("max_health", self.max_health.unwrap_or(0.0))?;
        finite("impact.amount", self.impact.map_or(0.0, |impact| impact.amount))
    }

    /// The pool that these settings ask for, where there was `old`.
    fn pool(&self, old: Option<(f64, f64)>) -> Option<(f64, f64)> {
        let first = self.max_health.filter(|_| old.is_none());
        let health = self.health.or(first).or(self.agent.then_some(AGENT_HEALTH))?;
        Some((health, self.max_health.unwrap_or(health)))
    }
}

impl Behaviour for Object {
    type State = ObjectState;

    const HOLDERS: Holders = Holders::Only(&[Kind::World, Kind::Room, Kind::Object]);

    fn check(&self, world: &World, holder: Id, old: Option<(Id, &Self)>) -> Result<()> {
        self.check_numbers()?;
        self.id.as_deref().map(parse_uuid).transpose()?;
        if old.is_some_and(|(_, old)| old.id != self.id) {
            return invalid("an object's `id` is fixed", "give it when the object is made");
        }
        if let Some(room) = self.room.filter(|_| old.is_none_or(|(_, old)| old.room != self.room)) {
            world.expect::<crate::Room>(room)?;
        }
        for (option, other) in [("owner", self.owner), ("rezzer", self.rezzer)] {
            if let Some(other) = other.filter(|&other| world.kind(other) != Some(Kind::Object)) {
                return invalid(format!("`{option}` cannot be {}", world.describe(other)), "use an object");
            }
        }
        self.impact_label.as_deref().map(crate::combat::check_label).transpose()?;
        self.check_orders(world)?;
        world.check_part(self, holder, old)
    }

    fn read(world: &World, id: Id) -> Self {
        let node = world.node::<Self>(id);
        let row = node.state.row as usize;
        let pool = world.pool(id);
        let own = Heading { yaw: node.settings.yaw, pitch: node.settings.pitch };
        let Heading { yaw, pitch } = if node.settings.parent.is_some() { own } else { node.state.heading };
        Self {
            pos: world.bodies.pos[row],
            vel: world.bodies.vel[row],
            room: Some(world.bodies.room[row]),
            yaw,
            pitch,
            health: pool.map(|pool| pool.0),
            max_health: pool.map(|pool| pool.1),
            lifetime: node.state.lifetime.map(|(total, since)| (total - (world.time() - since)).max(0.0)),
            ..node.settings.clone()
        }
    }

    fn on_create(world: &mut World, id: Id) {
        let holder = world.things[id].holder;
        let row = world.bodies.add(id);
        let now = world.time();
        let held_by = world.things[holder].kind();
        let node = world.node_mut::<Self>(id);
        node.state.row = row;
        node.state.pool = node.settings.pool(None);
        node.state.lifetime = node.settings.lifetime.map(|total| (total, now));
        node.settings.parent = node.settings.parent.or((held_by == Kind::Object).then_some(holder));
        let Self { pos, vel, yaw, pitch, room, parent, rezzer, .. } = node.settings;
        world.bodies.vel[row as usize] = vel;
        world.put(id, room.or((held_by == Kind::Room).then_some(holder)).unwrap_or(Id::MAIN), pos);
        world.set_heading(id, Heading { yaw, pitch });
        if holder != parent.unwrap_or(Id::WORLD) {
            world.things.set_holder(id, parent.unwrap_or(Id::WORLD));
        }
        if let Some(parent) = parent {
            world.join(id, parent);
        }
        if rezzer.is_some() {
            world.motion.leaving_rezzer.push(id);
        }
        world.take_orders(id, None);
        world.schedule_lifetime(id);
        world.update_solid(id);
        world.update_collider(id);
        world.update_move_mode(id);
    }

    fn on_change(world: &mut World, id: Id, old: &Self) {
        let new = world.node::<Self>(id).settings.clone();
        let now = world.time();
        if world.is_tracing() {
            world.trace_object_edit(id, old, &new);
        }
        if new.lifetime != old.lifetime {
            world.node_mut::<Self>(id).state.lifetime = new.lifetime.map(|total| (total, now));
            world.schedule_lifetime(id);
        }
        if (new.health, new.max_health, new.agent) != (old.health, old.max_health, old.agent) {
            if let Some(armor) = world.node::<Self>(id).state.armor {
                world.set_armor_pool(armor, new.health, new.max_health);
            } else {
                let state = &mut world.node_mut::<Self>(id).state;
                let lowered = new.max_health != old.max_health;
                state.pool =
                    new.pool(state.pool).map(|(health, max)| (if lowered { health.min(max) } else { health }, max));
            }
        }
        let row = world.node::<Self>(id).state.row;
        world.bodies.vel[row as usize] = new.vel;
        if (new.pos, new.room) != (old.pos, old.room) {
            world.put(id, new.room.unwrap_or(Id::MAIN), new.pos);
            world.node_mut::<Self>(id).state.against_wall = false;
        }
        let turned = (new.yaw, new.pitch) != (old.yaw, old.pitch);
        if turned && new.parent.is_none() {
            world.set_heading(id, Heading { yaw: new.yaw, pitch: new.pitch });
        }
        if (new.layers, new.radius) != (old.layers, old.radius) {
            world.bodies.touch(row);
        }
        if new.parent != old.parent {
            world.change_parent(id, old.parent);
        } else if new.parent.is_some() && (turned || new.offset != old.offset) {
            world.place_family(id, true, &[], true);
        } else if turned || (new.pos, new.room, new.vel) != (old.pos, old.room, old.vel) {
            world.place_family(id, false, &[], (new.pos, new.room) == (old.pos, old.room));
        }
        world.take_orders(id, Some(old));
        if (new.agent, new.is_physical()) != (old.agent, old.is_physical()) {
            world.recount_in_areas(id);
        }
        world.update_solid(id);
        if new.impact != old.impact {
            world.update_collider(id);
        }
        world.update_move_mode(id);
    }

    fn on_destroy(world: &mut World, id: Id) {
        world.recount_in_areas(id);
        if let Some(parent) = world.node::<Self>(id).settings.parent {
            world.leave(parent);
        }
        world.effects.drop_bearer(id);
        world.update_solid(id);
        world.update_collider(id);
        world.update_move_mode(id);
    }

    fn digest(world: &World, id: Id, hash: u64) -> u64 {
        let Self { radius, agent, physical, solid, mass, drag, speed, layers, parent, owner, color, .. } =
            world.node::<Self>(id).settings;
        let state = &world.node::<Self>(id).state;
        let bodies = &world.bodies;
        let row = state.row as usize;
        let hash = digest!(hash, bodies.pos[row], bodies.vel[row], world.key(Some(bodies.room[row])));
        let hash =
            digest!(hash, state.heading.yaw, state.heading.pitch, state.pool.map(|pool| pool.0), radius, drag, speed);
        let hash = if solid || mass != 1.0 { digest!(hash, solid, mass) } else { hash };
        let traits = [u8::from(agent), u8::from(physical), layers.span().0, layers.span().1];
        digest!(hash, u32::from_le_bytes(traits), world.key(parent), world.key(owner), color.map(Color::name))
    }
}

impl World {
    fn row(&self, object: Id) -> Option<usize> {
        Some(self.try_node::<Object>(object)?.state.row as usize)
    }

    /// Where an object is in its room.
    pub fn pos(&self, object: Id) -> Option<DVec3> {
        Some(self.bodies.pos[self.row(object)?])
    }

    /// An object's velocity.
    pub fn vel(&self, object: Id) -> Option<DVec3> {
        Some(self.bodies.vel[self.row(object)?])
    }

    /// Which way an object faces in its room, part or not.
    pub fn frame(&self, object: Id) -> Option<Frame> {
        Some(self.bodies.frame[self.row(object)?])
    }

    /// The yaw and pitch, in an object's room, of what has `yaw` and `pitch` in its frame.
    pub fn heading(&self, object: Id, yaw: f64, pitch: f64) -> Option<(f64, f64)> {
        let heading = self.try_node::<Object>(object)?.state.heading.then(Heading { yaw, pitch });
        Some((heading.yaw, heading.pitch))
    }

    /// The room that a thing is in.
    pub fn room_of(&self, id: Id) -> Option<Id> {
        self.holders(id).find_map(|id| match self.things[id].kind() {
            Kind::Room => Some(id),
            _ => self.row(id).map(|row| self.bodies.room[row]),
        })
    }

    /// The object that answers for this one.
    pub fn owner(&self, object: Id) -> Option<Id> {
        self.try_node::<Object>(object)?.settings.owner.or_else(|| self.root(object))
    }

    /// The living objects that were not made as parts, oldest first.
    pub fn objects(&self) -> impl Iterator<Item = Id> {
        self.list(Kind::Object).iter().copied().filter(|&id| self.is_listed(id))
    }

    /// Whether an object is among [`objects`](Self::objects).
    pub(super) fn is_listed(&self, id: Id) -> bool {
        self.alive(id) && self.things[id].scope == Id::WORLD
    }

    pub(super) fn put(&mut self, id: Id, room: Id, pos: DVec3) {
        let ObjectState { row, solid, .. } = self.node::<Object>(id).state;
        if let Some(slot) = solid {
            self.motion.solids.put(slot, room, pos);
        }
        self.bodies.pos[row as usize] = pos;
        self.bodies.touch(row);
        if std::mem::replace(&mut self.bodies.room[row as usize], room) != room {
            for component in self.node::<Object>(id).state.sensing.clone() {
                self.senses.mark_stale(component);
            }
            self.update_move_mode(id);
        }
    }

    pub(super) fn set_heading(&mut self, id: Id, heading: Heading) {
        let state = &mut self.node_mut::<Object>(id).state;
        let row = state.row;
        let old = std::mem::replace(&mut state.heading, heading);
        if old != heading || heading == Heading::default() {
            self.bodies.frame[row as usize] = heading.frame();
            self.bodies.touch(row);
        }
    }

    /// When the object, or the object of this armor, is to be destroyed.
    fn end_of_life(&self, id: Id) -> Option<f64> {
        match self.try_node::<Object>(id) {
            Some(node) => node.state.lifetime.map(|(total, since)| later(since, total)),
            None => self.node::<Armor>(id).state.expires,
        }
    }

    pub(crate) fn schedule_lifetime(&mut self, id: Id) {
        if let Some(at) = self.end_of_life(id) {
            self.scheduler.wake_queue.schedule(&mut self.things, id, at);
        }
    }

    pub(crate) fn check_lifetime(&mut self, id: Id) {
        match (self.end_of_life(id), self.object_of(id)) {
            (Some(at), Some(object)) if reached(self.time(), at) => self.end(object, true),
            _ => self.schedule_lifetime(id),
        }
    }
}
