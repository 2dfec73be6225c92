//! Rooms: spaces with coordinates of their own.

use std::sync::Arc;

use glam::{DVec2, DVec3};

use super::Map;
use super::pieces::{Footprint, Piece, Pieces};
use crate::digest::digest;
use crate::error::{magnitude, positive, vector};
use crate::thing::kind::{Behaviour, Holders};
use crate::{Color, EPSILON, Id, Kind, Object, Result, World};

/// A space of its own. Rooms overlap freely, and meet only at portals.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Room {
    /// Walls it in, from the origin to this corner.
    pub size: Option<DVec2>,
    /// Its solid cells.
    pub map: Option<Arc<Map>>,
    /// Its walls of other shapes.
    pub outlines: Arc<[Outline]>,
    /// How fast physical things gain speed downwards. Above 0, it has a floor at z = 0.
    pub gravity: f64,
    /// How bright it is on a map.
    pub light: f64,
    /// Its colour on a map.
    pub color: Option<Color>,
}

impl Default for Room {
    fn default() -> Self {
        Self { size: None, map: None, outlines: Arc::default(), gravity: 0.0, light: 1.0, color: None }
    }
}

/// A wall that runs from point to point.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Outline {
    /// Its corners.
    pub points: Vec<DVec2>,
    /// Whether the last joins the first, and the inside is solid.
    pub closed: bool,
}

impl Outline {
    /// A wall through `points`.
    pub fn new(points: Vec<DVec2>, closed: bool) -> Self {
        Self { points, closed }
    }

    /// Its straight pieces.
    pub fn edges(&self) -> impl Iterator<Item = (DVec2, DVec2)> {
        let back = self.points.first().filter(|_| self.closed);
        self.points.iter().copied().zip(self.points.iter().skip(1).chain(back).copied()).filter(|(a, b)| a != b)
    }

    fn contains(&self, point: DVec2) -> bool {
        let crosses = |&(a, b): &(DVec2, DVec2)| {
            (a.y > point.y) != (b.y > point.y) && point.x < a.x + (b.x - a.x) * (point.y - a.y) / (b.y - a.y)
        };
        self.closed
            && self.edges().filter(crosses).count() % 2 == 1
            && self.edges().all(|(a, b)| nearest_on(a, b, point).distance(point) > EPSILON)
    }
}

pub(super) fn nearest_on(a: DVec2, b: DVec2, point: DVec2) -> DVec2 {
    a + (b - a) * ((point - a).dot(b - a) / (b - a).length_squared()).clamp(0.0, 1.0)
}

impl Room {
    /// The far corner of its size, or else of its map.
    pub fn extent(&self) -> Option<DVec2> {
        self.size.or_else(|| self.map.as_ref().map(|map| map.bounds().1))
    }

    pub(super) fn encloses(&self, point: DVec2) -> bool {
        self.size.is_none_or(|size| point.min(size - point).min_element() >= -EPSILON)
    }

    fn edge_pieces(&self) -> impl Iterator<Item = (Piece, Footprint)> {
        self.outlines.iter().flat_map(Outline::edges).map(|(a, b)| (Piece::Edge(a, b, None), Footprint(a, b, 0.0)))
    }
}

#[derive(Clone, Debug)]
pub struct RoomState {
    pub(super) pieces: Pieces,
    /// Its living portals, oldest first.
    pub(super) portals: Vec<Id>,
    /// Its living walls, oldest first.
    pub(super) walls: Vec<Id>,
    /// The world's count of changes to walls and portals, when this room last had one.
    pub(super) changed_at: u64,
    /// The same count, when a portal that leads into it last had one.
    pub(super) entry_changed_at: u64,
    /// Whether there is nothing in it for a trace to meet.
    pub(super) is_open: bool,
}

impl Default for RoomState {
    fn default() -> Self {
        Self {
            pieces: Pieces::default(),
            portals: Vec::new(),
            walls: Vec::new(),
            changed_at: 0,
            entry_changed_at: 0,
            is_open: true,
        }
    }
}

impl Behaviour for Room {
    type State = RoomState;

    const HOLDERS: Holders = Holders::Only(&[Kind::World]);

    fn check(&self, _: &World, _: Id, _: Option<(Id, &Self)>) -> Result<()> {
        if let Some(size) = self.size {
            positive("size", size.min_element()).and(vector("size", size.extend(0.0)))?;
        }
        self.outlines
            .iter()
            .flat_map(|outline| &outline.points)
            .try_for_each(|point| vector("walls", point.extend(0.0)))?;
        magnitude("gravity", self.gravity).and(magnitude("light", self.light))
    }

    fn on_create(world: &mut World, id: Id) {
        let node = world.node_mut::<Self>(id);
        node.settings.edge_pieces().for_each(|(piece, footprint)| node.state.pieces.insert(piece, footprint));
        node.state.is_open = nothing_to_meet(&node.settings, &node.state);
    }

    fn on_change(world: &mut World, id: Id, old: &Self) {
        let node = world.node_mut::<Self>(id);
        if (node.settings.size, &node.settings.map, &node.settings.outlines, node.settings.gravity)
            == (old.size, &old.map, &old.outlines, old.gravity)
        {
            return;
        }
        old.edge_pieces().for_each(|(piece, footprint)| node.state.pieces.remove(piece, footprint));
        Self::on_create(world, id);
        world.update_occupants(id);
        world.snap_portals_of(id);
        world.layout_changed(id);
    }

    fn on_destroy(world: &mut World, id: Id) {
        world.motion.routes.links_changed();
        world.node_mut::<Self>(id).state.walls.clear();
        for object in world.occupants(id) {
            if world.node::<Object>(object).settings.parent.is_none() {
                world.end(object, false);
            }
        }
    }

    fn digest(world: &World, id: Id, hash: u64) -> u64 {
        let room = &world.node::<Self>(id).settings;
        digest!(hash, room.size, room.gravity, room.light)
    }
}

fn nothing_to_meet(room: &Room, layout: &RoomState) -> bool {
    room.size.is_none() && room.map.is_none() && room.gravity == 0.0 && layout.pieces.is_empty()
}

impl World {
    /// Whether a point of a room is within a wall, or outside the room's size. A boundary is not.
    pub fn solid_at(&self, room: Id, pos: DVec3) -> bool {
        self.try_node::<Room>(room).is_some_and(|node| {
            let room = &node.settings;
            let point = pos.truncate();
            !room.encloses(point)
                || room.map.as_ref().is_some_and(|map| map.solid_at(point))
                || room.outlines.iter().any(|outline| outline.contains(point))
        })
    }

    /// The living portals of a room, oldest first.
    pub fn portals(&self, room: Id) -> &[Id] {
        self.try_node::<Room>(room).map_or(&[], |node| &node.state.portals)
    }

    /// The living walls of a room, open or not, oldest first.
    pub fn walls(&self, room: Id) -> &[Id] {
        self.try_node::<Room>(room).map_or(&[], |node| &node.state.walls)
    }

    /// Whether anything is in [`Id::MAIN`], or it has been given walls.
    #[doc(hidden)]
    pub fn main_in_use(&self) -> bool {
        let holds = |&id: &Id| self.alive(id) && self.room_of(id) == Some(Id::MAIN);
        !self.node::<Room>(Id::MAIN).state.is_open
            || self.held(Id::MAIN).next().is_some()
            || self.list(Kind::Object).iter().any(holds)
    }

    fn occupants(&self, room: Id) -> Vec<Id> {
        self.list(Kind::Object).iter().copied().filter(|&id| self.room_of(id) == Some(room)).collect()
    }

    fn update_occupants(&mut self, room: Id) {
        self.occupants(room).into_iter().for_each(|object| self.update_move_mode(object));
    }

    /// Notes that what blocks or leads out of a room has changed.
    pub(super) fn layout_changed(&mut self, room: Id) {
        self.motion.layout_changed = true;
        self.senses.layout_changed = true;
        self.motion.solids.room_changed(room);
        self.motion.routes.changes += 1;
        let changes = self.motion.routes.changes;
        let node = self.node_mut::<Room>(room);
        node.state.changed_at = changes;
        // A room stays closed once it has been, so that a door that keeps opening and closing costs nothing.
        if node.state.is_open && !nothing_to_meet(&node.settings, &node.state) {
            node.state.is_open = false;
            let drifting = self.bodies.drifting.iter().filter(|&&row| self.bodies.room[row as usize] == room);
            for object in drifting.map(|&row| self.bodies.ids[row as usize]).collect::<Vec<_>>() {
                self.update_move_mode(object);
            }
        }
    }
}
