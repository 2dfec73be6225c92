//! Makes the map: lays rooms out, points the camera, and paints what it sees.

mod areas;
mod camera;
mod cone;
mod placed_room;
mod raster;
mod route;
mod seen;
mod visible_objects;

use glam::{DAffine2, DVec2, DVec3};
use ruleyard_runtime::{Id, Kind, Portal, Sensor, World};

use super::player;
use crate::dashboard::frame::{Extent, Label, MapFrame};
use crate::dashboard::request::{MapQuery, MapView};
use camera::Bounds;
use placed_room::PlacedRoom;
use raster::Raster;
use visible_objects::VisibleObjects;

/// With more rooms than this, one is likely to be tall.
const MAX_MEASURED_ROOMS: usize = 64;

/// What the map is to be about.
#[derive(Clone, Copy)]
pub struct Interest<'a> {
    pub chosen: Option<Id>,
    /// The sensor or scanner whose cone is shown.
    pub watcher: Option<Id>,
    /// Picks the objects to show, by path.
    pub filter: &'a str,
    pub running: bool,
    pub loads: u64,
}

#[derive(PartialEq)]
struct Subject {
    query: MapQuery,
    room: Id,
    size: (u16, u16),
    loads: u64,
}

#[derive(Default)]
pub struct MapBuilder {
    /// Another subject starts the two below afresh.
    subject: Option<Subject>,
    /// How far an open room has been seen to reach. It only grows, so that the view does not keep zooming in and out.
    reach: Option<Bounds>,
    visible_objects: VisibleObjects,
}

impl MapBuilder {
    pub fn build(&mut self, world: &World, query: &MapQuery, size: (u16, u16), interest: Interest) -> MapFrame {
        let chosen = interest.chosen.and_then(|id| world.object_of(id));
        let viewer = chosen.or_else(|| player(world));
        let room = room_to_show(world, query, interest.chosen, viewer);
        let viewpoint = viewer.filter(|id| world.room_of(*id) == Some(room)).and_then(|id| world.pos(id));
        let subject = Some(Subject { query: query.clone(), room, size, loads: interest.loads });
        let changed = self.subject != subject;
        if changed {
            self.subject = subject;
            self.reach = None;
        }

        let view = if query.view == MapView::AsSeen && viewpoint.is_none() { MapView::Room } else { query.view };
        let mut placed_rooms =
            if view == MapView::Unfolded { placed_room::unfold(world, room) } else { PlacedRoom::alone(world, room) };
        let bounds = placed_rooms.iter().filter_map(PlacedRoom::placed_bounds).reduce(Bounds::union);
        let bounds = bounds.unwrap_or_else(|| camera::grow(&mut self.reach, world, room));
        let tiled = placed_rooms.iter().any(|placed| placed.settings.map.is_some());
        let mut raster = Raster::new(camera::aim(query, view, size, bounds, tiled, viewpoint.map(DVec3::truncate)));
        match viewpoint.filter(|_| view == MapView::AsSeen) {
            Some(viewpoint) => seen::paint(world, &mut raster, &mut placed_rooms, viewpoint),
            None => placed_room::paint(world, &mut raster, &placed_rooms),
        }
        // As seen, a cone that nobody asked for would only repeat what is in sight.
        if let Some(watcher) = interest.watcher.filter(|id| view != MapView::AsSeen || interest.chosen == Some(*id)) {
            cone::paint(world, &mut raster, &placed_rooms, watcher);
        }
        let (areas, names_of_areas) = areas::paint(world, &mut raster, &placed_rooms);
        if let Some(object) = viewer.and_then(|id| world.root(id)) {
            route::paint(world, &mut raster, &placed_rooms, object);
        }

        self.visible_objects.prepare(interest.filter, changed || !interest.running);
        let mut frame = self.visible_objects.mark(world, &raster, &placed_rooms, view, [chosen, viewer]);
        frame.labels.splice(0..0, labels(world, &placed_rooms, view));
        frame.labels.extend(names_of_areas.into_iter().filter(|_| view == MapView::Room));
        MapFrame {
            areas,
            room: world.path(room),
            next_room: next_room(world, room).map(|next| world.path(next)),
            viewer: viewer.filter(|_| viewpoint.is_some()).map(|id| world.path(id)),
            camera: raster.camera,
            pixels: raster.pixels,
            marks: raster.marks,
            patches: placed_rooms.iter().map(|placed| placed.patch(world)).collect(),
            cone_color: interest
                .watcher
                .and_then(|id| world.get::<Sensor>(id))
                .map(|sensor| sensor.color.name().to_owned()),
            ..frame
        }
    }
}

/// The extent of each room that the map may show. There are none if one is open, or there are many.
pub fn room_extents(world: &World) -> Vec<Extent> {
    let rooms = Some(world.list(Kind::Room)).filter(|rooms| rooms.len() <= MAX_MEASURED_ROOMS).unwrap_or_default();
    let extent = |room: &Id| {
        let placed = PlacedRoom::new(world, *room, DAffine2::IDENTITY);
        let bounds = placed.placed_bounds()?;
        Some(Extent { size: bounds.max - bounds.min, tiled: placed.settings.map.is_some() })
    };
    let shown = rooms.iter().filter(|room| **room != Id::MAIN || placed_room::main_is_used(world));
    shown.map(extent).collect::<Option<_>>().unwrap_or_default()
}

fn room_to_show(world: &World, query: &MapQuery, chosen: Option<Id>, viewer: Option<Id>) -> Id {
    let asked = query.room.as_deref().and_then(|path| world.find(Id::WORLD, path));
    let room = [asked, chosen, viewer].into_iter().flatten().find_map(|id| world.room_of(id));
    room.or_else(|| next_room(world, Id::MAIN)).unwrap_or(Id::MAIN)
}

fn next_room(world: &World, room: Id) -> Option<Id> {
    let rooms = world.list(Kind::Room);
    let later = &rooms[rooms.partition_point(|other| world.age(*other) <= world.age(room))..];
    later.iter().chain(rooms).copied().find(|next| *next != Id::MAIN || placed_room::main_is_used(world))
}

/// Unfolded, each room's name; alone, where each of its portals leads.
fn labels(world: &World, placed_rooms: &[PlacedRoom], view: MapView) -> Vec<Label> {
    let name = |placed: &PlacedRoom| {
        Some(Label { text: world.path(placed.room), at: placed.placed_bounds()?.centre(), side: DVec2::ZERO })
    };
    let destination = |id: &Id| {
        let portal = world.get::<Portal>(*id)?;
        let to = portal.to.filter(|to| world.alive(*to))?;
        let room = world.holder(to)?;
        let name = if world.holder(*id) == Some(room) { world.name(to).to_owned() } else { world.path(room) };
        Some(Label { text: format!("→{name}"), at: portal.pos.truncate(), side: -DVec2::from_angle(portal.yaw) })
    };
    match view {
        MapView::Room => placed_rooms.iter().flat_map(|placed| placed.portals(world)).filter_map(destination).collect(),
        MapView::Unfolded => placed_rooms.iter().filter_map(name).collect(),
        MapView::AsSeen => Vec::new(),
    }
}
