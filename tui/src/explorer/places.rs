//! Who the player is, and which square of which room they are in.

use ruleyard_runtime::{DVec2, DVec3, Id, Kind, Object, Portal, Room, Wall, World};
use rustc_hash::FxHashMap;

use super::feature::{Place, hash, rounded};

/// The squares of more players than this would multiply beyond any search.
pub(super) const MAX_PLAYERS: usize = 2;

/// The part of a room that has anything in it at the start.
#[derive(Clone, Copy)]
pub(super) struct Bounds {
    pub min: DVec2,
    pub max: DVec2,
    has_map: bool,
}

pub(super) struct Places {
    bounds: FxHashMap<Id, Bounds>,
    /// Who counts as the player while no object has `steer`.
    pub unsteered: Vec<Id>,
}

impl Places {
    pub fn new(world: &World) -> Self {
        let mut bounds = FxHashMap::<Id, Bounds>::default();
        let mut include = |room: Option<Id>, point: DVec2| {
            let Some(room) = room else { return };
            let has_map = || world.get::<Room>(room).is_some_and(|room| room.map.is_some());
            let known = bounds.entry(room).or_insert_with(|| Bounds { min: point, max: point, has_map: has_map() });
            known.min = known.min.min(point);
            known.max = known.max.max(point);
        };
        for &room in world.list(Kind::Room) {
            let extent = world.get::<Room>(room).and_then(|room| room.extent());
            extent.into_iter().flat_map(|extent| [DVec2::ZERO, extent]).for_each(|corner| include(Some(room), corner));
        }
        for &id in world.list(Kind::Object) {
            include(world.room_of(id), world.pos(id).unwrap_or_default().truncate());
        }
        for portal in world.list(Kind::Portal).iter().filter_map(|&id| world.get::<Portal>(id)) {
            include(portal.room, portal.pos.truncate());
        }
        for &id in world.list(Kind::Wall) {
            let ends = world.get::<Wall>(id).into_iter().flat_map(|wall| [wall.from, wall.to]);
            ends.for_each(|end| include(world.room_of(id), end));
        }
        let first_agent = world.objects().find(|&id| world.get::<Object>(id).is_some_and(|object| object.agent));
        Self { bounds, unsteered: first_agent.into_iter().collect() }
    }

    pub fn bounds(&self, room: Id) -> Option<Bounds> {
        self.bounds.get(&room).copied()
    }

    /// Each player, with their speed if they are steered.
    pub fn players<'a>(&'a self, world: &'a World) -> impl Iterator<Item = (Id, Option<f64>)> {
        let steered = world.steered().map(|(id, _, speed)| (id, Some(speed)));
        let others = if world.steered().next().is_none() { &self.unsteered[..] } else { &[] };
        steered.chain(others.iter().filter(|&&id| world.alive(id)).map(|&id| (id, None))).take(MAX_PLAYERS)
    }

    pub fn place(&self, world: &World) -> Place {
        let mut place = Place::default();
        for (player, speed) in self.players(world) {
            let (room, square) = self.square(world, player, speed);
            place.fine = hash((place.fine, room, square));
            place.coarse = hash((place.coarse, room, square.map(|index| index.div_euclid(2))));
            let lost = world.pool(player).map_or(0.0, |(left, max)| 1.0 - left / max);
            place.wounds += (lost.clamp(0.0, 1.0) * 4.0).ceil() as u8;
        }
        place
    }

    /// A square is about as wide as one press moves a player. Past the room's bounds, squares widen with the distance,
    /// so that open ground is no endless source of new ones.
    pub fn square(&self, world: &World, object: Id, speed: Option<f64>) -> (u64, [i64; 3]) {
        const MARGIN: f64 = 4.0;
        let room = world.room_of(object).unwrap_or(Id::MAIN);
        let pos: DVec3 = world.pos(object).unwrap_or_default();
        let bounds = self.bounds(room);
        let size = match (speed, bounds) {
            (Some(speed), _) if speed > 0.0 => rounded((speed * 0.26).max(0.25), 0),
            (_, Some(bounds)) => rounded(((bounds.max - bounds.min).max_element() / 64.0).max(1.0), 0),
            _ => 1.0,
        };
        let size = if bounds.is_some_and(|bounds| bounds.has_map) { size.min(1.0) } else { size };
        let index = |at: f64, min: f64, max: f64| {
            let at = (at / size).floor();
            let within = at.clamp((min / size).floor() - MARGIN, (max / size).floor() + MARGIN);
            (if at == within { at } else { within + rounded(at - within, 1) }) as i64
        };
        let (min, max) = bounds.map_or((DVec2::MIN, DVec2::MAX), |bounds| (bounds.min, bounds.max));
        // Rooms made in play have other ages in other plays.
        let name = if bounds.is_some() { world.age(room) } else { hash(world.name(room)) };
        (name, [index(pos.x, min.x, max.x), index(pos.y, min.y, max.y), index(pos.z, 0.0, 0.0)])
    }
}
