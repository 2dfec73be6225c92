//! Shortest ways on the floor: at any angle, round walls and through portals.

mod buckets;
mod cache;
mod enclosure;
mod estimate;
mod gate;
mod geometry;
mod graph;
mod island;
mod layout;
mod search;
mod through;
mod visible;
mod way;

use glam::{DVec2, DVec3};
use smallvec::SmallVec;

pub(crate) use cache::Routes;
pub(super) use way::{Waypoint, length};

use super::face::{Face, Mouth};
use crate::error::{magnitude, vector};
use crate::{Id, Kind, Result, Room, Wall, World};
use cache::Cache;
use graph::Disc;
use layout::Doors;
use search::{Outcome, Search};

/// After this many steps, a search makes sure that neither end is shut in.
const LONG_SEARCH: usize = 4096;

/// A point of a room's floor.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Place {
    pub room: Id,
    pub pos: DVec2,
}

impl Place {
    pub fn below(room: Id, pos: DVec3) -> Self {
        Self { room, pos: pos.truncate() }
    }
}

/// The way that [`World::route`] is to find.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Trip {
    /// The room that it starts in.
    pub room: Id,
    /// Where it starts.
    pub from: DVec3,
    /// The room that it ends in.
    pub to_room: Id,
    /// Where it ends.
    pub to: DVec3,
    /// How far it keeps from walls. Only its ends may be nearer.
    pub radius: f64,
}

impl Trip {
    /// The trip of a point.
    pub fn new(room: Id, from: DVec3, to_room: Id, to: DVec3) -> Self {
        Self { room, from, to_room, to, radius: 0.0 }
    }
}

/// A way on the floor, in straight steps.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Route {
    /// The metres of all its steps.
    pub length: f64,
    /// Each bend, each portal that is entered, and the end.
    pub steps: Vec<RouteStep>,
}

/// Where a straight step of a [`Route`] ends.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RouteStep {
    /// The room.
    pub room: Id,
    /// The point, on the floor.
    pub pos: DVec3,
    /// The portal that is entered there.
    pub portal: Option<Id>,
    /// Where the next step starts: `pos`, or where the portal leads.
    pub onward: DVec3,
}

/// Why there is no [`Route`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct NoWay {
    /// The shut doors and portals on the way that would be shortest were all of them open, in order. There are none if
    /// that would not help.
    pub shut: Vec<Id>,
}

impl Route {
    pub(super) fn new(from: DVec2, way: &[Waypoint]) -> Self {
        let step = |point: &Waypoint| RouteStep {
            room: point.at.room,
            pos: point.at.pos.extend(0.0),
            portal: point.portal.map(|passage| passage.entry.portal),
            onward: point.onward().pos.extend(0.0),
        };
        Self { length: length(from, way), steps: way.iter().map(step).collect() }
    }
}

/// What a search found.
pub(super) struct Finding {
    /// It ends as near its goal as the disc fits.
    pub way: Option<Vec<Waypoint>>,
    /// The rooms that it looked in. A door in any other makes no difference to it.
    pub rooms: Vec<Id>,
}

impl World {
    /// The shortest way on the floor, round walls and through open portals. Objects are no obstacle.
    ///
    /// ```
    /// use ruleyard_runtime::{DVec2, DVec3, Id, Settings, Trip, Wall, World};
    ///
    /// let mut world = World::new(7);
    /// let fence = Wall::with(|wall| (wall.from, wall.to) = (DVec2::new(3.0, -9.0), DVec2::new(3.0, 4.0)));
    /// world.add(Id::MAIN, "fence", fence)?;
    /// let route = world.route(&Trip::new(Id::MAIN, DVec3::ZERO, Id::MAIN, DVec3::X * 6.0))?.unwrap();
    /// assert!((route.length - 10.0).abs() < 0.01);
    /// # Ok::<(), ruleyard_runtime::Error>(())
    /// ```
    pub fn route(&self, trip: &Trip) -> Result<Result<Route, NoWay>> {
        self.expect::<Room>(trip.room).and(self.expect::<Room>(trip.to_room))?;
        vector("from", trip.from).and(vector("to", trip.to)).and(magnitude("radius", trip.radius))?;
        let ends = [Place::below(trip.room, trip.from), Place::below(trip.to_room, trip.to)];
        let route = self
            .whole_route(ends, trip.radius, f64::INFINITY)
            .ok_or_else(|| NoWay { shut: self.shut_on_way(ends, trip.radius) });
        self.interrupt.finish().map(|()| route)
    }

    /// The route right up to its end, unless it is longer than `limit`.
    pub(crate) fn whole_route(&self, ends: [Place; 2], radius: f64, limit: f64) -> Option<Route> {
        let mut way = self.find_way(ends, radius, limit).way?;
        if way.last().is_some_and(|last| last.at != ends[1]) {
            way.push(Waypoint { at: ends[1], portal: None });
        }
        Some(Route::new(ends[0].pos, &way))
    }

    pub(super) fn find_way(&self, ends: [Place; 2], radius: f64, limit: f64) -> Finding {
        self.search_with(&mut self.route_cache(), ends, Disc::new(radius), Doors::AsTheyAre, limit)
    }

    fn search_with(&self, cache: &mut Cache, ends: [Place; 2], disc: Disc, doors: Doors, limit: f64) -> Finding {
        let mut search = Search::new(self, cache, ends, disc, doors, limit);
        let mut outcome = if search.begin() { search.run(LONG_SEARCH) } else { Outcome::NoWay };
        let mut rooms = Vec::new();
        if matches!(outcome, Outcome::Unfinished) {
            if search.goal_is_shut_in() || search.an_end_is_cut_off() {
                // The search has not come to these, and a portal of theirs may yet open on the goal.
                rooms.extend(search.cache.entries.to(ends[1].room).iter().map(|&entry| self.things[entry].holder));
            } else {
                outcome = search.run(usize::MAX);
            }
        }
        rooms.extend(search.regions.iter().map(|region| region.room));
        let way = if let Outcome::Found(last) = outcome { Some(search.way(last)) } else { None };
        let way = way.map(|mut way| {
            if disc.is_point() {
                // It was only moved off a wall that it lay on.
                way.pop();
                way.push(Waypoint { at: ends[1], portal: None });
            } else if search.start.pos.distance(ends[0].pos) > 1e-3 {
                way.insert(0, Waypoint { at: search.start, portal: None });
            }
            way
        });
        Finding { way, rooms }
    }

    /// The shut doors and portals on the way that would be shortest were all of them open.
    pub(crate) fn shut_on_way(&self, ends: [Place; 2], radius: f64) -> Vec<Id> {
        let shut_door =
            |id: Id| self.try_node::<Wall>(id).and_then(|wall| wall.state.filter(|_| wall.settings.is_door()));
        let is_shut = |portal: Id| self.alive(portal) && self.exit(portal) != self.exit_with(portal, Doors::AllOpen);
        if !self.list(Kind::Wall).iter().any(|&id| shut_door(id).is_some())
            && !self.list(Kind::Portal).iter().any(|&id| is_shut(id))
        {
            return Vec::new();
        }
        let disc = Disc::new(radius);
        let finding = self.search_with(&mut self.route_cache(), ends, disc, Doors::AllOpen, f64::INFINITY);
        let mut shut = Vec::new();
        let mut from = ends[0].pos;
        for point in finding.way.unwrap_or_default() {
            let to = point.at.pos;
            let met = |&door: &Id| {
                let faces = shut_door(door).map(|(a, b)| Face::both_sides(a, b, None))?;
                let (start, end) = (faces[0].depth(from), faces[0].depth(to));
                // A point's way round a jamb comes nearer to the door than its radius, as it has only one step there.
                let blocks = faces.iter().any(|face| face.blocks(from, to, disc.radius * 0.99));
                blocks.then(|| (if start == end { 0.0 } else { start / (start - end) }, door))
            };
            let mut doors: Vec<(f64, Id)> = self.walls(point.at.room).iter().filter_map(met).collect();
            doors.sort_by(|a, b| a.0.total_cmp(&b.0));
            let portal = point.portal.map(|passage| passage.entry.portal).filter(|&portal| is_shut(portal));
            for id in doors.into_iter().map(|(_, door)| door).chain(portal) {
                if !shut.contains(&id) {
                    shut.push(id);
                }
            }
            from = point.onward().pos;
        }
        shut
    }

    /// Lends `with` a test of whether a disc can go straight between two points of a room, with some clearance.
    /// `radius` picks the graph.
    pub(super) fn with_clear_test<T>(
        &self,
        room: Id,
        radius: f64,
        with: impl FnOnce(&dyn Fn(DVec2, DVec2, f64) -> bool) -> T,
    ) -> T {
        let mut cache = self.route_cache();
        let graph = cache.take(self, room, Disc::new(radius), Doors::AsTheyAre);
        let result = with(&|from, to, clearance| graph.buckets.is_clear(from, to, clearance));
        cache.give_back(room, graph);
        result
    }

    /// Both ends of a portal that can be walked through.
    pub(super) fn open_walkway(&self, portal: Id) -> Option<(Mouth, Mouth)> {
        self.walkway(portal, Doors::AsTheyAre)
    }

    /// The portals that are linked to this one.
    pub(super) fn entries_to(&self, exit: Id) -> SmallVec<[Id; 2]> {
        let cache = self.route_cache();
        let entries = cache.entries.to(self.things[exit].holder).iter().copied();
        entries.filter(|&entry| self.exit(entry) == Some(exit)).collect()
    }
}
