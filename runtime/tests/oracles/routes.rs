use std::f64::consts::TAU;

use ruleyard_runtime::{
    DVec2, DVec3, EventKind, Happening, Id, Map, Object, Order, Portal, Room, Route, Settings, Target, Trip, World,
};

use crate::house::{House, SIDE, gap};
use crate::rng::{Rng, for_seeds};
use crate::step;

type Spot = (usize, DVec2);

/// A point is taken as a disc this small, so that walls which touch are sealed.
const TINY: f64 = 2e-4;

impl House {
    /// Whether a disc can go straight between two points of a room, and its centre enters no portal.
    fn is_straight(&self, room: usize, a: DVec2, b: DVec2, radius: f64) -> bool {
        let enters =
            self.openings.iter().filter(|opening| opening.room == room && opening.to.is_some()).any(|opening| {
                let (start, end) = (opening.normal.dot(a - opening.pos), opening.normal.dot(b - opening.pos));
                start > -1e-9 && end < -1e-7 && a.lerp(b, start / (start - end)).distance(opening.pos) < opening.half
            });
        !enters
            && self.walls[room].iter().all(|&wall| gap((a, b), wall) >= radius)
            && self.posts(room).into_iter().all(|post| gap((a, b), post) >= radius)
            && self.keeps_off_sides(room, a, b, radius)
    }

    /// The outer walls count but where a portal in use is.
    fn keeps_off_sides(&self, room: usize, a: DVec2, b: DVec2, radius: f64) -> bool {
        let in_use = |index: usize| {
            self.openings[index].to.is_some() || self.openings.iter().any(|other| other.to == Some(index))
        };
        [a, b].into_iter().all(|end| {
            [DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y].into_iter().all(|normal| {
                let depth = |point: DVec2| normal.dot(point - SIDE / 2.0) + SIDE / 2.0;
                let mut doors = self.openings.iter().enumerate().filter(|&(index, opening)| {
                    in_use(index)
                        && opening.room == room
                        && depth(opening.pos) < 1e-9
                        && opening.normal.dot(normal) > 0.9
                });
                let other = a + b - end;
                let off_wall = end.lerp(other, ((radius - depth(end)) / (depth(other) - depth(end))).clamp(0.0, 1.0));
                let off_wall = if depth(other) < radius { other } else { off_wall };
                depth(end) >= radius
                    || (depth(end) > -1e-9
                        && doors.any(|(_, door)| {
                            [end, off_wall].iter().all(|at| normal.perp_dot(at - door.pos).abs() < door.half)
                        }))
            })
        })
    }

    /// Dijkstra over a ring of points round every corner, and a row of points across every portal. All its ways can be
    /// walked, so none is shorter than the shortest. It tries none longer than `limit`.
    fn slow_length(&self, from: Spot, to: Spot, radius: f64, limit: f64) -> Option<f64> {
        let radius = radius.max(TINY);
        let sides = if radius > TINY { 16 } else { 4 };
        let mut spots = vec![from, to];
        for room in 0..self.rooms.len() {
            let posts = self.posts(room);
            let mut corners: Vec<DVec2> = self.walls[room].iter().chain(&posts).flat_map(|&(a, b)| [a, b]).collect();
            corners.sort_by(|a, b| a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)));
            corners.dedup();
            let out = radius * 1.001 / (TAU / 2.0 / f64::from(sides)).cos();
            let ring = (0..sides).map(|side| DVec2::from_angle(TAU * (f64::from(side) + 0.5) / f64::from(sides)) * out);
            let around = corners.iter().flat_map(|&corner| ring.clone().map(move |offset| corner + offset));
            let is_floor = |&pos: &DVec2| !self.world.solid_at(self.rooms[room], pos.extend(0.0));
            spots.extend(
                around.filter(is_floor).filter(|&pos| self.is_straight(room, pos, pos, radius)).map(|pos| (room, pos)),
            );
        }
        let mut jumps = Vec::new();
        for (entry, exit) in self.openings.iter().filter_map(|entry| Some((entry, self.openings[entry.to?]))) {
            for step in -12..=12 {
                let across = (entry.half - radius * 1.001) * f64::from(step) / 12.0;
                jumps.push((spots.len(), spots.len() + 1));
                spots.extend([(entry.room, entry.at(across, 1e-6)), (exit.room, exit.at(-across, 1e-6))]);
            }
        }
        let mut costs = vec![f64::INFINITY; spots.len()];
        let mut done = vec![false; spots.len()];
        costs[0] = 0.0;
        while !done[1] {
            let open = (0..spots.len()).filter(|&at| !done[at] && costs[at].is_finite());
            let at = open.min_by(|&a, &b| costs[a].total_cmp(&costs[b]))?;
            done[at] = true;
            let (room, pos) = spots[at];
            for (next, &(there, other)) in spots.iter().enumerate() {
                let cost = costs[at] + pos.distance(other);
                if there == room
                    && cost < costs[next].min(costs[1]).min(limit)
                    && self.is_straight(room, pos, other, radius)
                {
                    costs[next] = cost;
                }
            }
            if let Some(&(_, out)) =
                jumps.iter().find(|jump| jump.0 == at && self.clearance(room, (pos, pos)) >= radius)
            {
                costs[out] = costs[out].min(costs[at]);
            }
        }
        Some(costs[1])
    }

    fn route(&self, from: Spot, to: Spot, radius: f64) -> Option<Route> {
        let mut trip = Trip::new(self.rooms[from.0], from.1.extend(0.0), self.rooms[to.0], to.1.extend(0.0));
        trip.radius = radius;
        self.world.route(&trip).unwrap().ok()
    }

    /// Checks that each step is clear, that each portal leads where it does, and that the steps add up.
    fn check_steps(&self, (mut room, mut pos): Spot, to: Spot, route: &Route, radius: f64) {
        let mut length = 0.0;
        for step in &route.steps {
            let end = step.pos.truncate();
            assert_eq!(step.room, self.rooms[room], "{route:?}");
            assert!(self.is_straight(room, pos, end, (radius * 0.99 - 1e-4).max(1e-7)), "{pos} to {end} of {route:?}");
            length += pos.distance(end);
            pos = end;
            if let Some(portal) = step.portal {
                let entry = self.openings.iter().find(|opening| opening.id == portal).unwrap();
                let exit = self.openings[entry.to.unwrap()];
                let across = entry.normal.perp_dot(end - entry.pos);
                assert!(across.abs() <= entry.half && entry.at(across, 0.0).distance(end) < 1e-6);
                (room, pos) = (exit.room, exit.at(-across, 0.0));
            }
        }
        assert_eq!((room, pos), to);
        assert!((length - route.length).abs() < 1e-6);
    }
}

fn compare(rng: &mut Rng, radius: f64, share: f64) {
    let house = House::new(rng);
    for _ in 0..2 {
        let (from, to) = (house.spot(radius, rng), house.spot(radius, rng));
        let route = house.route(from, to, radius);
        if let Some(route) = &route {
            house.check_steps(from, to, route, radius);
        }
        if let Some(slow) =
            house.slow_length(from, to, radius, route.as_ref().map_or(f64::INFINITY, |route| route.length))
        {
            let plan = format!("{from:?} to {to:?} with {radius} among {:.3?} and {:.3?}", house.openings, house.walls);
            let route = route.unwrap_or_else(|| panic!("there is a way of {slow} m from {plan}"));
            assert!(route.length <= slow * (1.0 + share) + 0.002, "{slow} m would do for {route:?} from {plan}");
        }
    }
}

#[test]
fn a_route_can_be_walked_and_no_way_is_shorter() {
    for_seeds(30, |rng| compare(rng, 0.0, 0.0));
}

#[test]
fn so_it_is_for_a_disc() {
    for_seeds(10, |rng| {
        let radius = rng.pick(&[0.1, 0.3, 0.45]);
        compare(rng, radius, 0.006);
    });
}

#[test]
fn go_to_takes_as_long_as_its_route_and_touches_no_wall() {
    for_seeds(150, |rng| {
        let mut house = House::new(rng);
        let (from, to) = (house.spot(0.0, rng), house.spot(0.0, rng));
        let Some(route) = house.route(from, to, 0.0) else { return };
        let mut walker = Object::default();
        walker.pos = from.1.extend(0.0);
        walker.speed = rng.pick(&[3.0, 20.0, 1000.0]);
        walker.order =
            Some(Order::GoTo { target: Target::Point(to.1.extend(0.0)), room: Some(house.rooms[to.0]) }.into());
        let ticks = route.length / walker.speed * 30.0;
        let walker = house.world.add(house.rooms[from.0], "", walker).unwrap();
        let mut events = Vec::new();
        while !events.contains(&Happening::Arrive(1)) {
            assert!((house.world.tick() as f64) < ticks + 1.01, "it is late on {route:?}");
            events.extend(
                step(&mut house.world).into_iter().filter(|event| event.subject == walker).map(|event| event.what),
            );
        }
        assert!(house.world.tick() as f64 >= ticks - 0.01);
        assert_eq!(
            (house.world.room_of(walker), house.world.pos(walker)),
            (Some(house.rooms[to.0]), Some(to.1.extend(0.0)))
        );
        let count = |kind| events.iter().filter(|what| what.kind() == kind).count();
        let portals = route.steps.iter().filter(|step| step.portal.is_some()).count();
        assert_eq!((count(EventKind::Wall), count(EventKind::Cross)), (0, portals), "{route:?}");
    });
}

/// Large enough for long searches, for pockets that a search finds from within, and for a part that is cut off.
#[test]
fn there_is_a_route_between_cells_just_when_they_are_joined_and_what_is_cached_changes_none() {
    const CELLS: usize = 120;
    for_seeds(2, |rng| {
        let cut = CELLS - 5 - rng.below(30);
        let solid: Vec<bool> = (0..CELLS * CELLS).map(|cell| cell % CELLS == cut || rng.one_in(3)).collect();
        let mut region = vec![usize::MAX; solid.len()];
        for first in 0..solid.len() {
            let mut open = vec![first];
            while let Some(cell) = open.pop() {
                if !solid[cell] && region[cell] == usize::MAX {
                    region[cell] = first;
                    let beside =
                        [cell.wrapping_sub(1), cell + 1].into_iter().filter(|other| other / CELLS == cell / CELLS);
                    open.extend(
                        beside.chain([cell.wrapping_sub(CELLS), cell + CELLS]).filter(|&other| other < solid.len()),
                    );
                }
            }
        }
        let place = |cell: usize| ((cell % CELLS) as i32, (cell / CELLS) as i32);
        let mut room = Room::with(|room| room.size = Some(DVec2::splat(CELLS as f64)));
        room.map = Some(Map::from_cells((0..solid.len()).filter(|&cell| solid[cell]).map(place)).unwrap().into());
        let mut world = World::new(0);
        let room = world.add(Id::WORLD, "", room).unwrap();
        for query in 0..40 {
            let [a, b] = [0; 2].map(|_| rng.below(solid.len()));
            let [from, to] = [a, b].map(place).map(|(x, y)| (DVec2::new(x.into(), y.into()) + 0.5).extend(0.0));
            let mut trip = Trip::new(room, from, room, to);
            trip.radius = rng.pick(&[0.0, 0.5]);
            let route = world.route(&trip).unwrap();
            assert_eq!(route.is_ok(), !solid[a] && region[a] == region[b], "{trip:?}");
            if query % 10 == 9 {
                assert_eq!(route, world.clone().route(&trip).unwrap());
            }
        }
    });
}

#[test]
fn a_long_search_finds_the_way_to_an_island_by_a_portal_or_round_the_outside() {
    const CELLS: i32 = 130;
    let is_solid = |x: i32, y: i32| x == CELLS - 20 || (x % 2 == 1 && (x * 7 + y * 3) % 5 == 1 && y > 3);
    let cells = (0..CELLS).flat_map(|y| (0..CELLS).map(move |x| (x, y))).filter(|&(x, y)| is_solid(x, y));
    let map = Map::from_cells(cells).unwrap();
    let side = f64::from(CELLS);
    let mut world = World::new(0);
    let room = world.add(Id::WORLD, "", Room::with(|room| room.map = Some(map.into()))).unwrap();
    let trip = Trip::new(room, DVec3::new(side - 29.5, side / 2.0, 0.0), room, DVec3::new(side - 9.5, side / 2.0, 0.0));
    assert!(world.route(&trip).unwrap().is_ok_and(|route| route.length > side));

    world.edit(room, |room: &mut Room| room.size = Some(DVec2::splat(side))).unwrap();
    assert!(world.route(&trip).unwrap().is_err());

    let portal = |x: f64, to| Portal::with(|portal| (portal.pos, portal.to) = (DVec3::new(x, 1.5, 0.0), to));
    let far = world.add(room, "", portal(side - 19.0, None)).unwrap();
    world.add(room, "", portal(0.0, Some(far))).unwrap();
    assert!(world.route(&trip).unwrap().is_ok_and(|route| route.steps.iter().any(|step| step.portal.is_some())));
}
