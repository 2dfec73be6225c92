//! Portals: one-sided openings that lead to one another.

use std::f64::consts::{FRAC_PI_2, PI};

use glam::{DAffine3, DMat3, DVec2, DVec3};
use smallvec::smallvec;

use super::Frame;
use super::pieces::{Footprint, Piece};
use crate::digest::digest;
use crate::error::{finite, invalid, positive, require, vector};
use crate::named::named;
use crate::thing::kind::{Behaviour, Holders, Wires};
use crate::{EPSILON, Happening, Id, Kind, Result, Room, Settings, Wire, World};

/// An opening that is entered from its front, and leads out of the front of another.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Portal {
    /// Its middle; for an upright one at z = 0, the middle of its foot.
    pub pos: DVec3,
    /// Moves it in the Move phase. What its front passes over crosses it.
    pub vel: DVec3,
    /// The way that it faces.
    pub yaw: f64,
    /// How far it faces upwards: π/2 for a hole in the floor.
    pub pitch: f64,
    /// Its width.
    pub width: f64,
    /// Its height. Without one, an upright portal has no limit and any other is square.
    pub height: Option<f64>,
    /// Its room. At its making, `None` is the room that makes it.
    pub room: Option<Id>,
    /// The portal that it leads to.
    pub to: Option<Id>,
    /// Whether `to` is left as it is, and not linked back.
    pub one_way: bool,
    /// Whether both ends go once an agent has passed.
    pub vanish: bool,
    /// It can be entered only while this is on.
    pub open: Wire,
    /// Whether it goes to the wall nearest `pos`, and faces away from it.
    pub snap: bool,
}

impl Default for Portal {
    fn default() -> Self {
        Self {
            pos: DVec3::ZERO,
            vel: DVec3::ZERO,
            yaw: 0.0,
            pitch: 0.0,
            width: 2.0,
            height: None,
            room: None,
            to: None,
            one_way: false,
            vanish: false,
            open: Wire::ON,
            snap: false,
        }
    }
}

named! {
    /// A side of a room.
    pub enum Side {
        East = "east",
        North = "north",
        West = "west",
        South = "south",
    }
}

impl Side {
    /// The side across from this one.
    pub fn opposite(self) -> Self {
        Self::ALL[(self as usize + 2) % 4]
    }
}

impl Portal {
    /// The portal that opens `side` of a room of size `own` to a neighbour of size `other`, as far as both reach
    /// from their south-west corners.
    pub(crate) fn on_edge(side: Side, own: DVec2, other: DVec2) -> Self {
        let shared = own.min(other);
        let (x, y, yaw, width) = match side {
            Side::East => (own.x, shared.y / 2.0, PI, shared.y),
            Side::West => (0.0, shared.y / 2.0, 0.0, shared.y),
            Side::North => (shared.x / 2.0, own.y, -FRAC_PI_2, shared.x),
            Side::South => (shared.x / 2.0, 0.0, FRAC_PI_2, shared.x),
        };
        Self::with(|portal| {
            portal.pos = DVec3::new(x, y, 0.0);
            portal.yaw = yaw;
            portal.width = width;
        })
    }
}

/// An object's way through a portal.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Crossing {
    /// The object.
    pub object: Id,
    /// The portal that it went into.
    pub portal: Id,
    /// The room that it left.
    pub from: Id,
    /// The room that it came to.
    pub to: Id,
}

/// A portal's shape, in the form that traces want.
#[derive(Clone, Debug, Default)]
pub struct Opening {
    pub(super) pos: DVec3,
    /// Its normal, left and up.
    pub(super) axes: DMat3,
    /// The bounds of the opening, to the left and upwards.
    pub(super) min: DVec2,
    pub(super) max: DVec2,
    open: bool,
    /// The position and yaw that were asked for, before snapping.
    pub(super) asked: (DVec3, f64),
    indexed: Option<(Id, Footprint)>,
}

impl Opening {
    /// How far `point` is in front, to the left and above.
    pub(super) fn local(&self, point: DVec3) -> DVec3 {
        self.axes.transpose() * (point - self.pos)
    }

    pub(super) fn admits(&self, local: DVec3) -> bool {
        let across = DVec2::new(local.y, local.z);
        across.cmpge(self.min - EPSILON).all() && across.cmple(self.max + EPSILON).all()
    }

    /// Whether `point` is in front of it, and within `range` of some part of it.
    pub(super) fn is_in_range(&self, point: DVec3, range: f64) -> bool {
        let local = self.local(point);
        let nearest = DVec2::new(local.y, local.z).clamp(self.min, self.max);
        local.x >= -EPSILON && local.distance(DVec3::new(0.0, nearest.x, nearest.y)) <= range + EPSILON
    }

    pub(super) fn is_upright(&self) -> bool {
        self.axes.z_axis == DVec3::Z
    }

    /// Whether it lies in the floor.
    pub(super) fn is_hole(&self) -> bool {
        self.axes.x_axis == DVec3::Z && self.pos.z.abs() <= 1e-6
    }

    /// Its two ends, seen from above.
    pub(super) fn ends(&self) -> (DVec2, DVec2) {
        let half = self.axes.y_axis.truncate() * self.max.x;
        (self.pos.truncate() - half, self.pos.truncate() + half)
    }

    /// How a vector is turned by going in here and out of `exit`.
    pub(super) fn turn_to(&self, exit: &Self) -> DMat3 {
        exit.axes * DMat3::from_diagonal(DVec3::new(-1.0, -1.0, 1.0)) * self.axes.transpose()
    }
}

impl Behaviour for Portal {
    type State = Opening;

    const HOLDERS: Holders = Holders::Only(&[Kind::Room]);

    fn check(&self, world: &World, _: Id, old: Option<(Id, &Self)>) -> Result<()> {
        vector("pos", self.pos).and(vector("vel", self.vel)).and(finite("yaw", self.yaw))?;
        let help = "use radians from -math.pi / 2 to math.pi / 2";
        require(self.pitch.abs() <= FRAC_PI_2 + EPSILON, "pitch", self.pitch, help)?;
        positive("width", self.width).and(positive("height", self.height.unwrap_or(1.0)))?;
        self.room
            .filter(|_| old.is_none_or(|(_, old)| old.room != self.room))
            .map(|room| world.expect::<Room>(room))
            .transpose()?;
        match self.to.filter(|_| old.is_none_or(|(_, old)| old.to != self.to)) {
            Some(to) if world.kind(to) != Some(Kind::Portal) => {
                invalid(format!("`to` cannot be {}", world.describe(to)), "use a portal")
            }
            Some(to) => world.present(to),
            None => Ok(()),
        }
    }

    fn read(world: &World, id: Id) -> Self {
        let portal = &world.node::<Self>(id).settings;
        Self { to: portal.to.filter(|&to| world.alive(to) || !world.alive(id)), ..portal.clone() }
    }

    fn wires(&self) -> Wires {
        smallvec![self.open]
    }

    fn on_create(world: &mut World, id: Id) {
        let room = world.things[id].holder;
        let node = world.node_mut::<Self>(id);
        node.state.asked = (node.settings.pos, node.settings.yaw);
        node.settings.room.get_or_insert(room);
        world.place_portal(id, true);
        world.link_back(id);
        world.update_portal_motion(id);
        world.motion.routes.links_changed();
    }

    fn on_change(world: &mut World, id: Id, old: &Self) {
        if !world.alive(id) {
            return;
        }
        let node = world.node_mut::<Self>(id);
        let new = node.settings.clone();
        node.settings.room = new.room.or(old.room);
        if new.pos != old.pos {
            node.state.asked.0 = new.pos;
        }
        if new.yaw != old.yaw {
            node.state.asked.1 = new.yaw;
        }
        world.place_portal(id, (new.pos, new.yaw, new.room, new.snap) != (old.pos, old.yaw, old.room, old.snap));
        world.update_portal_motion(id);
        if (new.to, new.one_way, new.room) != (old.to, old.one_way, old.room) {
            world.motion.routes.links_changed();
        }
        if (new.to, new.one_way) != (old.to, old.one_way) {
            world.unlink(old.to.filter(|_| !old.one_way), id);
            world.link_back(id);
        }
    }

    fn on_destroy(world: &mut World, id: Id) {
        world.unindex_portal(id);
        world.update_portal_motion(id);
        world.motion.routes.links_changed();
    }

    fn evaluate(world: &mut World, id: Id) {
        let open = world.carried(world.node::<Self>(id).settings.open).active;
        if std::mem::replace(&mut world.node_mut::<Self>(id).state.open, open) != open {
            world.portal_changed(id);
        }
    }

    fn digest(world: &World, id: Id, hash: u64) -> u64 {
        let Self { pos, vel, yaw, pitch, width, height, room, to, .. } = Self::read(world, id);
        let hash = if vel == DVec3::ZERO { hash } else { digest!(hash, vel) };
        digest!(hash, pos, yaw, pitch, width, height, world.key(room), world.key(to), world.node::<Self>(id).state.open)
    }
}

impl World {
    /// Opens the whole edge between two sized rooms, with `b` on that `side` of `a`. Returns the portal in each.
    pub fn adjoin(&mut self, a: Id, b: Id, side: Side) -> Result<(Id, Id)> {
        let [near, far] = self.adjoining(a, b, side)?;
        let far = self.add(b, side.opposite().name(), far)?;
        Ok((self.add(a, side.name(), Portal { to: Some(far), ..near })?, far))
    }

    /// The portals that [`adjoin`](Self::adjoin) would make, not yet linked.
    pub fn adjoining(&self, a: Id, b: Id, side: Side) -> Result<[Portal; 2]> {
        let extent = |room: Id| {
            self.expect::<Room>(room)?;
            let extent = self.node::<Room>(room).settings.extent();
            extent.map_or_else(|| invalid(format!("{} has no edge", self.describe(room)), "give it a `size`"), Ok)
        };
        let own = extent(a)?;
        let other = extent(b)?;
        Ok([Portal::on_edge(side, own, other), Portal::on_edge(side.opposite(), other, own)])
    }

    /// The portal that this one leads out of, if it is open and linked.
    pub fn exit(&self, portal: Id) -> Option<Id> {
        let node = self.try_node::<Portal>(portal).filter(|node| node.state.open && self.alive(portal))?;
        node.settings.to.filter(|&to| self.alive(to))
    }

    /// What carries a point behind `entry` to the same point in front of `exit`.
    pub(crate) fn passage(&self, entry: Id, exit: Id) -> Option<DAffine3> {
        let entry = &self.try_node::<Portal>(entry)?.state;
        let exit = &self.try_node::<Portal>(exit)?.state;
        let turn = entry.turn_to(exit);
        Some(DAffine3::from_mat3_translation(turn, exit.pos - turn * entry.pos))
    }

    pub(super) fn opening(&self, portal: Id) -> &Opening {
        &self.node::<Portal>(portal).state
    }

    pub(super) fn raise_crossing(&mut self, object: Id, entry: Id, exit: Id) {
        let Some((from, to)) = self.holder(entry).zip(self.holder(exit)) else { return };
        let crossing = Box::new(Crossing { object, portal: entry, from, to });
        self.raise(object, Happening::Cross(crossing.clone()));
        self.raise(entry, Happening::Cross(crossing));
    }

    fn unlink(&mut self, portal: Option<Id>, from: Id) {
        if let Some(portal) = portal.filter(|&portal| portal != from && self.alive(portal))
            && self.node_mut::<Portal>(portal).settings.to.take_if(|to| *to == from).is_some()
        {
            self.layout_changed(self.things[portal].holder);
        }
    }

    fn link_back(&mut self, id: Id) {
        let portal = &self.node::<Portal>(id).settings;
        if let Some(far) = portal.to.filter(|&far| !portal.one_way && self.alive(far)) {
            let former = self.node_mut::<Portal>(far).settings.to.replace(id).filter(|&former| former != id);
            self.unlink(
                former.filter(|&former| self.alive(former) && !self.node::<Portal>(former).settings.one_way),
                far,
            );
        }
    }

    fn unindex_portal(&mut self, id: Id) {
        if let Some((room, footprint)) = self.node_mut::<Portal>(id).state.indexed.take() {
            let layout = &mut self.node_mut::<Room>(room).state;
            layout.pieces.remove(Piece::Portal(id), footprint);
            layout.portals.retain(|&other| other != id);
            self.layout_changed(room);
        }
    }

    pub(super) fn place_portal(&mut self, id: Id, snapping: bool) {
        self.unindex_portal(id);
        let node = self.node::<Portal>(id);
        let room = node.settings.room.unwrap_or(Id::MAIN);
        let open = self.last_carried(node.settings.open).active;
        let snapped = (node.settings.snap && snapping)
            .then(|| self.nearest_wall(room, node.state.asked.0, node.state.asked.1))
            .flatten();
        if room != self.things[id].holder {
            self.things.set_holder(id, room);
        }
        let node = self.node_mut::<Portal>(id);
        if let Some((pos, yaw)) = snapped {
            node.settings.pos = pos;
            node.settings.yaw = yaw;
        }
        let Portal { pos, yaw, pitch, width, height, .. } = node.settings;
        let (low, high) = match height {
            None if pitch == 0.0 => (f64::NEG_INFINITY, f64::INFINITY),
            Some(height) if pitch == 0.0 && pos.z == 0.0 => (0.0, height),
            _ => (-height.unwrap_or(width) / 2.0, height.unwrap_or(width) / 2.0),
        };
        let opening = &mut node.state;
        opening.pos = pos;
        opening.axes = Frame::new(yaw, pitch).axes();
        opening.open = open;
        opening.min = DVec2::new(-width / 2.0, low);
        opening.max = DVec2::new(width / 2.0, high);
        let footprint = Footprint(opening.ends().0, opening.ends().1, if pitch == 0.0 { 0.0 } else { high });
        opening.indexed = Some((room, footprint));
        let index = self.portals(room).partition_point(|&other| self.age(other) < self.age(id));
        let layout = &mut self.node_mut::<Room>(room).state;
        layout.portals.insert(index, id);
        layout.pieces.insert(Piece::Portal(id), footprint);
        self.portal_changed(id);
    }

    /// Notes a change to a portal in its own room, and in the one that it leads to.
    fn portal_changed(&mut self, id: Id) {
        self.layout_changed(self.things[id].holder);
        if let Some(far) = self.node::<Portal>(id).settings.to.filter(|&far| self.alive(far)) {
            let changes = self.motion.routes.changes;
            self.node_mut::<Room>(self.things[far].holder).state.entry_changed_at = changes;
        }
    }
}
