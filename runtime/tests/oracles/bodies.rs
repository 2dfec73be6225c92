use ruleyard_runtime::{DVec2, DVec3, Happening, Id, Object, Order, Target, Trip, World};

use crate::house::{House, SIDE, add_wall, distance_to};
use crate::rng::{Rng, for_seeds};
use crate::step;

fn add_solid(world: &mut World, room: Id, pos: DVec2, radius: f64, mass: f64) -> Id {
    let mut object = Object::default();
    object.pos = pos.extend(0.0);
    object.solid = true;
    object.radius = radius;
    object.mass = mass;
    world.add(room, "", object).unwrap()
}

fn jolt(world: &mut World, body: Id, rng: &mut Rng) {
    let vel = rng.point(2.0) * rng.pick(&[0.0, 1.0, 3.0, 30.0, 1e4]);
    world.edit(body, |object: &mut Object| object.vel = vel).unwrap();
}

fn assert_apart(world: &World, bodies: &[(Id, f64)]) {
    for (index, &(a, own)) in bodies.iter().enumerate() {
        for &(b, other) in bodies[..index].iter().filter(|&&(b, _)| world.room_of(a) == world.room_of(b)) {
            let distance = world.pos(a).unwrap().distance(world.pos(b).unwrap());
            assert!(
                distance > 0.95 * (own + other),
                "{:?} and {:?} at tick {}",
                world.pos(a),
                world.pos(b),
                world.tick()
            );
        }
    }
}

#[test]
fn no_solid_leaves_a_ring_of_walls_or_sinks_into_another_however_they_push() {
    for_seeds(4, |rng| {
        let mut world = World::new(0);
        let ways = [(1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1)];
        let corners = ways.map(|(x, y)| DVec2::new(x.into(), y.into()) * rng.pick(&[2.0, 2.5, 3.1, 6.0]));
        let walls: Vec<_> = (0..8).map(|side| (corners[side], corners[(side + 1) % 8])).collect();
        for &wall in &walls {
            add_wall(&mut world, Id::MAIN, wall);
        }
        let mut bodies = Vec::new();
        for spot in 0..9 {
            let pos = DVec2::new(f64::from(spot % 3 - 1), f64::from(spot / 3 - 1));
            let radius = rng.pick(&[0.05, 0.3, 0.5]);
            bodies.push((
                add_solid(&mut world, Id::MAIN, pos, radius, rng.pick(&[0.01, 1.0, 50.0, f64::INFINITY])),
                radius,
            ));
        }
        let mut travelled = 0.0;
        for _ in 0..60 {
            let (body, _) = rng.pick(&bodies);
            jolt(&mut world, body, rng);
            let before = world.pos(body).unwrap();
            step(&mut world);
            travelled += before.distance(world.pos(body).unwrap());
            assert_apart(&world, &bodies);
            for &(body, radius) in &bodies {
                let pos = world.pos(body).unwrap().truncate();
                let faces = |&(a, b): &(DVec2, DVec2)| {
                    a.perp_dot(pos) >= 0.0 && pos.perp_dot(b) >= 0.0 && (b - a).perp_dot(pos - a) > 0.0
                };
                assert!(walls.iter().any(faces), "{pos} is outside {corners:?}");
                assert!(walls.iter().all(|&wall| distance_to(pos, wall) > radius - 1e-4), "{pos} among {corners:?}");
            }
        }
        assert!(travelled > 3.0);
    });
}

impl House {
    fn add_solids(&mut self, count: usize, radius: f64, rng: &mut Rng) -> Vec<(Id, f64)> {
        let mut bodies = Vec::new();
        let mut taken: Vec<(usize, DVec2)> = Vec::new();
        for _ in 0..count {
            let (room, pos) = self.spot(radius, rng);
            let in_doorway = self
                .openings
                .iter()
                .any(|opening| opening.room == room && opening.pos.distance(pos) < opening.half + radius);
            if !in_doorway && taken.iter().all(|other| other.0 != room || other.1.distance(pos) > 2.0 * radius) {
                taken.push((room, pos));
                bodies.push((add_solid(&mut self.world, self.rooms[room], pos, radius, 1.0), radius));
            }
        }
        bodies
    }
}

#[test]
fn in_a_house_with_portals_solids_keep_off_its_walls() {
    for_seeds(12, |rng| {
        let mut house = House::new(rng);
        let bodies = house.add_solids(8, 0.4, rng);
        for _ in 0..if bodies.is_empty() { 0 } else { 40 } {
            jolt(&mut house.world, rng.pick(&bodies).0, rng);
            step(&mut house.world);
            for &(body, radius) in &bodies {
                let room = house.rooms.iter().position(|&room| house.world.room_of(body) == Some(room)).unwrap();
                let pos = house.world.pos(body).unwrap().truncate();
                assert!(pos.min_element() > -1e-6 && pos.max_element() < SIDE + 1e-6, "{pos}");
                assert!(house.walls[room].iter().all(|&wall| distance_to(pos, wall) > radius - 1e-4), "{pos}");
            }
        }
    });
}

#[test]
fn a_solid_that_has_a_route_arrives_in_time() {
    for_seeds(100, |rng| {
        let mut house = House::new(rng);
        let radius = rng.pick(&[0.2, 0.33, 0.5]);
        let Some(&(body, _)) = house.add_solids(1, radius, rng).first() else { return };
        let (room, goal) = house.spot(radius, rng);
        let (room, goal): (Id, DVec3) = (house.rooms[room], goal.extend(0.0));
        let world = &mut house.world;
        let mut trip = Trip::new(world.room_of(body).unwrap(), world.pos(body).unwrap(), room, goal);
        trip.radius = radius;
        let Ok(route) = world.route(&trip).unwrap() else { return };
        let order = |object: &mut Object| {
            object.speed = 5.0;
            object.order = Some(Order::GoTo { target: Target::Point(goal), room: Some(room) }.into());
        };
        world.edit(body, order).unwrap();
        // One of 0.33 takes the route of a slightly larger one, if there is one.
        let most = if radius == 0.33 { 20.0 } else { route.length / 5.0 + 0.3 };
        while !step(world).iter().any(|event| event.what == Happening::Arrive(1)) {
            assert!(world.time() < most, "it is at {:?} on {route:?} among {:?}", world.pos(body), house.openings);
        }
        assert!(world.pos(body).unwrap().distance(goal) <= radius / 2.0);
    });
}
