//! Rooms as they are laid on the map, alone or unfolded, and how one is painted.

use std::f64::consts::PI;

use glam::{DAffine2, DVec2};
use ruleyard_runtime::{Id, Kind, Outline, Portal, Room, Wall, Wire, World};

use super::camera::{self, Bounds};
use super::raster::Raster;
use crate::dashboard::frame::{Ground, Patch, Pixel};

pub const MAX_PLACED_ROOMS: usize = 256;
/// Of a room's portals, and of the things that it holds.
const MAX_DRAWN: usize = 2000;
/// Outlines with more corners than this in all are drawn, but not filled.
const MAX_FILLED: usize = 64;
/// The metres between rooms that no upright portal joins.
const GAP: f64 = 3.0;

pub struct PlacedRoom {
    pub room: Id,
    pub settings: Room,
    /// From the room's coordinates to the map's.
    pub placement: DAffine2,
    /// As seen, the placed room that it shows through.
    pub seen_from: Option<u16>,
    /// How far its floor goes, if not for ever.
    bounds: Option<Bounds>,
}

impl PlacedRoom {
    pub fn new(world: &World, room: Id, placement: DAffine2) -> Self {
        let settings: Room = world.get(room).unwrap_or_default();
        let drawn = settings.map.as_ref().map(|map| map.bounds());
        let bounds = settings.size.map(|size| (DVec2::ZERO, size)).or(drawn).map(|(min, max)| Bounds { min, max });
        Self { room, settings, placement, seen_from: None, bounds }
    }

    pub fn alone(world: &World, room: Id) -> Vec<Self> {
        vec![Self::new(world, room, DAffine2::IDENTITY)]
    }

    /// Among other rooms, an open one is given the floor that its contents need.
    fn with_bounds(world: &World, room: Id, placement: DAffine2) -> Self {
        let placed = Self::new(world, room, placement);
        let contents = || camera::contents(world, room).unwrap_or(Bounds::around(DVec2::ZERO, 1.0));
        Self { bounds: Some(placed.bounds.unwrap_or_else(contents)), ..placed }
    }

    pub fn placed_bounds(&self) -> Option<Bounds> {
        self.bounds.map(|bounds| bounds.placed(self.placement))
    }

    pub fn portals<'a>(&self, world: &'a World) -> &'a [Id] {
        let all = world.portals(self.room);
        &all[..all.len().min(MAX_DRAWN)]
    }

    pub fn patch(&self, world: &World) -> Patch {
        Patch {
            room: world.path(self.room),
            number: world.list(Kind::Room).partition_point(|other| world.age(*other) < world.age(self.room)),
            color: self.settings.color.map(|color| color.name().to_owned()),
            light: self.settings.light,
            bounded: self.bounds.is_some(),
            placement: self.placement,
        }
    }

    /// Tells what is at each point of the map, as far as this room goes.
    pub fn grounds(&self, world: &World) -> impl Fn(DVec2) -> Ground {
        let corners: usize = self.settings.outlines.iter().take(MAX_FILLED).map(|outline| outline.points.len()).sum();
        let filled = (1..=MAX_FILLED).contains(&corners);
        let back = self.placement.inverse();
        move |point| {
            let point = back.transform_point2(point);
            let cell = point.floor().as_ivec2();
            if self.bounds.is_some_and(|bounds| !bounds.contains(point)) {
                Ground::Void
            } else if self.settings.map.as_ref().is_some_and(|map| map.solid(cell.x, cell.y))
                || (filled && world.solid_at(self.room, point.extend(0.0)))
            {
                Ground::Wall
            } else {
                Ground::Floor
            }
        }
    }

    /// Paints its floor, and a wall wherever that floor ends. The inside of a thick wall hides no other room's floor.
    fn paint_ground(&self, world: &World, raster: &mut Raster, patch: u16) {
        let (columns, lines) = raster.cover(self.placed_bounds().unwrap_or(raster.bounds()));
        let camera = raster.camera;
        let ground_at = self.grounds(world);
        let width = columns.len();
        let own = lines.clone().flat_map(|y| columns.clone().map(move |x| camera.point_of(x, y)));
        let own: Vec<Ground> = own.map(ground_at).collect();
        let beside_floor = |x: usize, y: usize| {
            let row = |y: usize| &own[y * width..][x.saturating_sub(1)..(x + 2).min(width)];
            (y.saturating_sub(1)..(y + 2).min(lines.len())).any(|y| row(y).contains(&Ground::Floor))
        };
        for (index, ground) in own.iter().enumerate() {
            let (x, y) = (index % width, index / width);
            let pixel = raster.at(columns.start + x, lines.start + y);
            // Under a pixel to a metre, the cells at a map's edge can fall between pixels.
            let thinned = self.settings.map.is_some() && camera.scale < 1.0;
            let walled = *ground == Ground::Wall || self.settings.size.is_some() || thinned;
            match (ground, pixel.ground) {
                (Ground::Floor, Ground::Floor) => pixel.ground = Ground::Overlap,
                (Ground::Floor, Ground::Void | Ground::WallInterior) => {
                    *pixel = Pixel { ground: Ground::Floor, patch, in_cone: false }
                }
                (Ground::Floor, _) => {}
                _ if walled && beside_floor(x, y) => *pixel = Pixel { ground: Ground::Wall, patch, in_cone: false },
                (Ground::Wall, Ground::Void) => *pixel = Pixel { ground: Ground::WallInterior, patch, in_cone: false },
                _ => {}
            }
        }
    }

    fn paint_walls(&self, world: &World, raster: &mut Raster) {
        let walls = world.held(self.room).take(MAX_DRAWN).filter_map(|id| world.get::<Wall>(id));
        let ground = |wall: &Wall| if matches!(wall.open, Wire::From(_)) { Ground::Shut } else { Ground::Wall };
        let standing = walls.filter(|wall| !world.carried(wall.open).active).map(|it| (it.from, it.to, ground(&it)));
        let edges = self.settings.outlines.iter().flat_map(Outline::edges).take(MAX_DRAWN * 10);
        for (from, to, ground) in edges.map(|(from, to)| (from, to, Ground::Wall)).chain(standing) {
            let [from, to] = [from, to].map(|end| self.placement.transform_point2(end));
            raster.line(from, to, |pixel| pixel.ground = pixel.ground.max(ground));
        }
    }

    /// Paints its portals, on those pixels that `allowed` admits.
    pub fn paint_portals(&self, world: &World, raster: &mut Raster, allowed: impl Fn(&Pixel) -> bool) {
        let pixel_size = raster.pixel_size();
        for (id, portal) in self.portals(world).iter().filter_map(|id| Some((*id, world.get::<Portal>(*id)?))) {
            let ground = if world.exit(id).is_some() { Ground::Portal } else { Ground::Shut };
            let centre = portal.pos.truncate();
            let forward = DVec2::from_angle(portal.yaw);
            let across = forward.perp() * (portal.width - pixel_size).max(0.0) / 2.0;
            let along = forward
                * (portal.height.unwrap_or(portal.width) * portal.pitch.sin().abs() - pixel_size).max(0.0)
                / 2.0;
            // An upright one lies just behind its plane, in its wall. A hole is the square that it covers.
            let centre = if portal.pitch == 0.0 { centre - forward * pixel_size / 2.0 } else { centre };
            let corners = [across + along, along - across, -across - along, across - along, across + along];
            for pair in corners.map(|corner| self.placement.transform_point2(centre + corner)).windows(2) {
                raster.line(pair[0], pair[1], |pixel| {
                    if allowed(pixel) {
                        pixel.ground = pixel.ground.max(ground);
                    }
                });
            }
        }
    }
}

pub fn paint(world: &World, raster: &mut Raster, placed_rooms: &[PlacedRoom]) {
    for (patch, placed) in (0..).zip(placed_rooms) {
        placed.paint_ground(world, raster, patch);
    }
    for placed in placed_rooms {
        placed.paint_walls(world, raster);
        placed.paint_portals(world, raster, |_| true);
    }
}

/// The runtime's own test looks at every object, which a frame cannot afford.
pub fn main_is_used(world: &World) -> bool {
    camera::contents(world, Id::MAIN).is_some()
}

/// Lays every room out from `first`, each about the portal that first reaches it. Those not reached go to the east.
pub fn unfold(world: &World, first: Id) -> Vec<PlacedRoom> {
    let mut placed_rooms: Vec<PlacedRoom> = Vec::new();
    let others = world.list(Kind::Room).iter().copied().filter(|room| *room != Id::MAIN || main_is_used(world));
    for root in [first].into_iter().chain(others).take(MAX_PLACED_ROOMS) {
        if placed_rooms.len() == MAX_PLACED_ROOMS || placed_rooms.iter().any(|placed| placed.room == root) {
            continue;
        }
        let start = placed_rooms.len();
        placed_rooms.push(PlacedRoom::with_bounds(world, root, DAffine2::IDENTITY));
        let mut next = start;
        while let Some((portals, placement)) =
            placed_rooms.get(next).map(|placed| (placed.portals(world), placed.placement))
        {
            for (room, hinge) in portals.iter().filter_map(|portal| beyond(world, *portal)) {
                if placed_rooms.len() < MAX_PLACED_ROOMS && placed_rooms.iter().all(|placed| placed.room != room) {
                    placed_rooms.push(PlacedRoom::with_bounds(world, room, placement * hinge));
                }
            }
            next += 1;
        }
        let extent = |placed_rooms: &[PlacedRoom]| {
            placed_rooms.iter().filter_map(PlacedRoom::placed_bounds).reduce(Bounds::union)
        };
        if let Some((laid, new)) = extent(&placed_rooms[..start]).zip(extent(&placed_rooms[start..])) {
            let shift = DVec2::new(laid.max.x + GAP - new.min.x, laid.centre().y - new.centre().y).round();
            placed_rooms[start..].iter_mut().for_each(|placed| placed.placement.translation += shift);
        }
    }
    placed_rooms
}

/// The room past an upright portal, open or shut, and what carries its points into the portal's own room.
fn beyond(world: &World, portal: Id) -> Option<(Id, DAffine2)> {
    let entry = world.get::<Portal>(portal)?;
    let to = entry.to.filter(|to| world.alive(*to))?;
    let exit = world.get::<Portal>(to).filter(|exit| exit.pitch == 0.0 && entry.pitch == 0.0)?;
    let turn = DAffine2::from_angle_translation(entry.yaw + PI - exit.yaw, entry.pos.truncate());
    Some((world.holder(to)?, turn * DAffine2::from_translation(-exit.pos.truncate())))
}
