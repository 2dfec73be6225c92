//! Random houses: rooms of cells and thin walls, joined by portals.

use std::f64::consts::{FRAC_PI_2, PI};

use ruleyard_runtime::{DVec2, Id, Map, Portal, Room, Settings, Wall, Wire, World};

use crate::rng::Rng;

pub const SIDE: f64 = 10.0;

#[derive(Clone, Copy, Debug)]
pub struct Opening {
    pub id: Id,
    pub room: usize,
    pub pos: DVec2,
    pub normal: DVec2,
    pub half: f64,
    /// The index of the one that it leads to.
    pub to: Option<usize>,
}

impl Opening {
    pub fn at(&self, across: f64, depth: f64) -> DVec2 {
        self.pos + self.normal.perp() * across + self.normal * depth
    }
}

pub struct House {
    pub world: World,
    pub rooms: Vec<Id>,
    /// For each room, its thin walls and the four sides of each solid cell.
    pub walls: Vec<Vec<(DVec2, DVec2)>>,
    pub openings: Vec<Opening>,
}

pub fn distance_to(point: DVec2, (a, b): (DVec2, DVec2)) -> f64 {
    let share = if a == b { 0.0 } else { ((point - a).dot(b - a) / a.distance_squared(b)).clamp(0.0, 1.0) };
    point.distance(a.lerp(b, share))
}

pub fn gap((a, b): (DVec2, DVec2), (c, d): (DVec2, DVec2)) -> f64 {
    let splits = |a: DVec2, b: DVec2, c: DVec2, d: DVec2| (b - a).perp_dot(c - a) * (b - a).perp_dot(d - a) < -1e-18;
    if splits(a, b, c, d) && splits(c, d, a, b) {
        return 0.0;
    }
    distance_to(a, (c, d)).min(distance_to(b, (c, d))).min(distance_to(c, (a, b))).min(distance_to(d, (a, b)))
}

pub fn inside(rng: &mut Rng) -> DVec2 {
    rng.point(SIDE / 2.0 - 0.5).truncate() + SIDE / 2.0
}

pub fn add_wall(world: &mut World, room: Id, (from, to): (DVec2, DVec2)) -> Id {
    let mut wall = Wall::default();
    wall.from = from;
    wall.to = to;
    world.add(room, "", wall).unwrap()
}

impl House {
    /// Portals stand in the outer walls and in mid-room, with a metre free all round them.
    pub fn new(rng: &mut Rng) -> Self {
        let mut world = World::new(0);
        let sized = || Room::with(|room| room.size = Some(DVec2::splat(SIDE)));
        let rooms: Vec<Id> = (0..=rng.below(3)).map(|_| world.add(Id::WORLD, "", sized()).unwrap()).collect();
        let mut house = Self { world, walls: vec![Vec::new(); rooms.len()], rooms, openings: Vec::new() };
        for _ in 0..rng.below(5) {
            house.add_pair(rng);
        }
        for room in 0..house.rooms.len() {
            house.furnish(room, rng);
        }
        house
    }

    fn is_free(&self, room: usize, line: (DVec2, DVec2)) -> bool {
        let mut own = self.openings.iter().filter(|opening| opening.room == room);
        own.all(|opening| gap(line, (opening.at(-opening.half, 0.0), opening.at(opening.half, 0.0))) > 1.1)
    }

    fn add_opening(&mut self, half: f64, rng: &mut Rng) -> Option<usize> {
        let room = rng.below(self.rooms.len());
        let along = rng.point(SIDE / 2.0 - half).x + SIDE / 2.0;
        let (x, y, yaw) = match rng.below(6) {
            0 => (0.0, along, 0.0),
            1 => (SIDE, along, PI),
            2 => (along, 0.0, FRAC_PI_2),
            3 => (along, SIDE, -FRAC_PI_2),
            _ => (rng.between(3.0, 7.0), rng.between(3.0, 7.0), rng.angle()),
        };
        let mut opening =
            Opening { id: Id::NOTHING, room, pos: DVec2::new(x, y), normal: DVec2::from_angle(yaw), half, to: None };
        let fits = (half..=SIDE - half).contains(&along)
            && self.is_free(room, (opening.at(-half, 0.0), opening.at(half, 0.0)));
        fits.then(|| {
            let mut portal = Portal::default();
            portal.pos = opening.pos.extend(0.0);
            portal.yaw = yaw;
            portal.width = 2.0 * half;
            opening.id = self.world.add(self.rooms[room], "", portal).unwrap();
            self.openings.push(opening);
            self.openings.len() - 1
        })
    }

    fn add_pair(&mut self, rng: &mut Rng) {
        let half = rng.pick(&[0.5, 1.0, 1.0, 1.7]);
        let Some((near, far)) = self.add_opening(half, rng).zip(self.add_opening(half, rng)) else { return };
        let one_way = rng.one_in(4);
        let is_shut = rng.one_in(8);
        let to = self.openings[far].id;
        let link = |portal: &mut Portal| {
            portal.to = Some(to);
            portal.one_way = one_way;
            portal.open = Wire::Fixed((!is_shut).into());
        };
        self.world.edit(self.openings[near].id, link).unwrap();
        self.openings[near].to = (!is_shut).then_some(far);
        self.openings[far].to = (!one_way).then_some(near);
    }

    fn furnish(&mut self, room: usize, rng: &mut Rng) {
        for _ in 0..rng.below(6) {
            let line = (rng.point(SIDE / 2.0).truncate() + SIDE / 2.0, inside(rng));
            if line.0 != line.1 && self.is_free(room, line) {
                add_wall(&mut self.world, self.rooms[room], line);
                self.walls[room].push(line);
            }
        }
        let mut cells = Vec::new();
        for _ in 0..rng.pick(&[0, 0, 6, 20]) {
            let cell = inside(rng).floor();
            let corners = [cell, cell + DVec2::X, cell + 1.0, cell + DVec2::Y];
            let sides: [_; 4] = std::array::from_fn(|side| (corners[side], corners[(side + 1) % 4]));
            if sides.iter().all(|&side| self.is_free(room, side)) {
                cells.push((cell.x as i32, cell.y as i32));
                self.walls[room].extend(sides);
            }
        }
        let map = Map::from_cells(cells).unwrap();
        self.world.edit(self.rooms[room], |room: &mut Room| room.map = Some(map.into())).unwrap();
    }

    /// How far a point is from every wall and the ends of every portal in use, but for the outer walls.
    pub fn clearance(&self, room: usize, line: (DVec2, DVec2)) -> f64 {
        self.walls[room].iter().chain(&self.posts(room)).map(|&wall| gap(line, wall)).fold(f64::INFINITY, f64::min)
    }

    pub fn posts(&self, room: usize) -> Vec<(DVec2, DVec2)> {
        let in_use = |index: usize| {
            self.openings[index].to.is_some() || self.openings.iter().any(|other| other.to == Some(index))
        };
        let own = self.openings.iter().enumerate().filter(|&(index, opening)| opening.room == room && in_use(index));
        own.flat_map(|(_, opening)| {
            [-opening.half, opening.half].map(|end| (opening.at(end, 0.0), opening.at(end, 0.0)))
        })
        .collect()
    }

    /// A room, and a point of it on which a disc fits.
    pub fn spot(&self, radius: f64, rng: &mut Rng) -> (usize, DVec2) {
        loop {
            let (room, pos) = (rng.below(self.rooms.len()), inside(rng));
            let off_portals = self
                .openings
                .iter()
                .all(|opening| opening.room != room || opening.normal.dot(pos - opening.pos).abs() > 0.01);
            if off_portals
                && self.clearance(room, (pos, pos)) > radius + 0.01
                && !self.world.solid_at(self.rooms[room], pos.extend(0.0))
            {
                return (room, pos);
            }
        }
    }
}
