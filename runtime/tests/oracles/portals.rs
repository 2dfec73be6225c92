use std::f64::consts::{FRAC_PI_2, PI};

use ruleyard_runtime::{DVec2, DVec3, Id, Map, Object, Outline, Portal, Room, Sensor, Settings, Tag, Wire, World};

use crate::rng::{Rng, assert_near, for_seeds, turned};
use crate::step;
use crate::walls::stride;

/// Two open rooms, joined by a portal that stands anywhere in each.
fn two_rooms(rng: &mut Rng) -> (World, [(Id, Portal); 2]) {
    let mut world = World::new(0);
    let mut to = None;
    let ends = [(); 2].map(|()| {
        let room = world.add(Id::WORLD, "", Room::default()).unwrap();
        let portal = Portal::with(|portal| {
            portal.pos = rng.point(50.0);
            portal.yaw = rng.angle();
            portal.to = to;
        });
        to = world.add(room, "", portal.clone()).ok();
        (room, portal)
    });
    (world, ends)
}

/// The point that is so far in front of a portal, and to its left.
fn before(portal: &Portal, local: DVec3) -> DVec3 {
    portal.pos + turned(local, portal.yaw)
}

#[test]
fn through_and_back_is_where_you_began() {
    for_seeds(500, |rng| {
        let (mut world, [(here, near), (there, far)]) = two_rooms(rng);
        let opening = DVec3::new(0.0, rng.pick(&[-1.0, 1.0, 0.0, 0.3]), 0.0);
        let course = DVec3::new(-1.0, rng.between(-2.0, 2.0), rng.pick(&[0.0, 0.5]));
        let approach = rng.pick(&[0.0, 1e-6, 1.0, 300.0]);
        let beyond = rng.pick(&[1e-6, 1.0, 300.0]);
        let start = before(&near, opening - course * approach);
        let yaw = rng.angle();
        let walker = world
            .add(
                here,
                "",
                Object::with(|it| {
                    it.pos = start;
                    it.yaw = yaw;
                    it.vel = DVec3::X;
                }),
            )
            .unwrap();
        let delta = turned(course * (approach + beyond), near.yaw);
        let turn = far.yaw - near.yaw + PI;

        for (delta, room, pos, turn) in [
            (delta, there, before(&far, turned(opening + course * beyond, PI)), turn),
            (turned(course * -(approach + beyond + 1.0), near.yaw + turn), here, start - turned(course, near.yaw), 0.0),
        ] {
            world.move_by(walker, delta).unwrap();
            let now = world.get::<Object>(walker).unwrap();
            assert_eq!(now.room, Some(room));
            assert_near(now.pos.distance(pos), 0.0);
            assert_near(now.vel.distance(turned(DVec3::X, turn)), 0.0);
            assert_near(turned(DVec3::X, now.yaw).distance(turned(DVec3::X, yaw + turn)), 0.0);
        }
    });
}

#[test]
fn a_crossing_happens_however_slowly() {
    for_seeds(50, |rng| {
        let (mut world, [(here, near), (there, _)]) = two_rooms(rng);
        let step = rng.pick(&[1e-10, 1e-9, 1e-7]);
        let walker = world.add(here, "", Object::with(|it| it.pos = before(&near, DVec3::X * step * 3.0))).unwrap();
        for _ in 0..30 {
            let way = if world.room_of(walker) == Some(here) { -step } else { 0.0 };
            world.move_by(walker, turned(DVec3::X * way, near.yaw)).unwrap();
        }
        assert_eq!(world.room_of(walker), Some(there));
    });
}

#[test]
fn a_sensor_sees_through_a_portal_what_lies_behind_its_opening() {
    for_seeds(100, |rng| {
        let (mut world, [(here, near), (there, far)]) = two_rooms(rng);
        let eye = DVec3::new(rng.between(-1.0, 4.0), rng.between(-3.0, 3.0), 0.0);
        let watcher = world.add(here, "", Object::with(|it| it.pos = before(&near, eye))).unwrap();
        let sensor = world
            .add(
                watcher,
                "",
                Sensor::with(|it| {
                    it.range = 7.0;
                    it.portals = 1;
                }),
            )
            .unwrap();
        let mut expected = Vec::new();
        for _ in 0..30 {
            let apparent = DVec3::new(rng.between(-6.0, 1.0), rng.between(-4.0, 4.0), 0.0);
            let object = world.add(there, "", Object::with(|it| it.pos = before(&far, turned(apparent, PI)))).unwrap();
            let tag = world.add(object, "", Tag::default()).unwrap();
            let through =
                eye.x > 0.0 && apparent.x < 0.0 && eye.lerp(apparent, eye.x / (eye.x - apparent.x)).y.abs() < 1.0;
            expected.extend((through && eye.distance(apparent) < 7.0).then_some((
                tag,
                before(&near, apparent),
                eye.distance(apparent),
            )));
        }
        expected.sort_by(|a, b| a.2.total_cmp(&b.2));
        step(&mut world);
        assert_eq!(world.count(sensor) as usize, expected.len());
        for (detection, (tag, pos, distance)) in world.detected(sensor).iter().zip(expected) {
            assert_eq!(detection.tag, tag);
            assert_near(detection.pos.distance(pos), 0.0);
            assert_near(detection.distance, distance);
        }
    });
}

const SIDE: f64 = 4.0;
const CORNERS: [DVec2; 4] = [DVec2::ZERO, DVec2::new(SIDE, 0.0), DVec2::splat(SIDE), DVec2::new(0.0, SIDE)];

/// A square room from the origin, closed in one of the three ways that there are.
fn cell(rng: &mut Rng, gravity: f64) -> Room {
    let border = (-1..=4).flat_map(|n| [(n, -1), (n, 4), (-1, n), (4, n)]);
    let mut room = Room::with(|room| room.gravity = gravity);
    match rng.below(3) {
        0 => room.size = Some(DVec2::splat(SIDE)),
        1 => room.map = Some(Map::from_cells(border).unwrap().into()),
        _ => room.outlines = [Outline::new([&CORNERS[..], &CORNERS[..1]].concat(), false)].into(),
    }
    room
}

fn in_cell(pos: DVec3) -> bool {
    (pos.truncate() - SIDE / 2.0).abs().max_element() <= SIDE / 2.0 + 2e-9
}

#[test]
fn portals_in_walls_lead_nowhere_but_into_rooms() {
    for_seeds(200, |rng| {
        let mut world = World::new(0);
        let rooms = [(); 2].map(|()| world.add(Id::WORLD, "", cell(rng, 0.0)).unwrap());
        let mut portals = Vec::new();
        let mut marks = CORNERS.to_vec();
        for index in 0..6 {
            let side = rng.below(4);
            let pos = CORNERS[side].lerp(CORNERS[(side + 1) % 4], rng.pick(&[0.125, 0.25, 0.5]));
            let mut portal = Portal::with(|it| {
                it.pos = pos.extend(0.0);
                it.yaw = FRAC_PI_2 * (side + 1) as f64;
            });
            portal.width = rng.pick(&[1.0, 2.0, 4.0]);
            portal.one_way = rng.one_in(4);
            portal.to = portals.last().copied().filter(|_| index % 2 == 1);
            portals.push(world.add(rng.pick(&rooms), "", portal).unwrap());
            marks.push(pos);
        }
        let walker = world.add(rooms[0], "", Object::with(|it| it.pos = DVec3::new(1.0, 2.0, 0.0))).unwrap();
        for _ in 0..200 {
            if rng.one_in(5) {
                let open = rng.pick(&[Wire::ON, Wire::ON, Wire::OFF]);
                world.edit(rng.pick(&portals), |portal: &mut Portal| portal.open = open).unwrap();
            }
            let from = world.pos(walker).unwrap();
            let delta = stride(rng, from, &marks);
            world.move_by(walker, delta).unwrap();
            let to = world.pos(walker).unwrap();
            assert!(in_cell(to), "from {from} by {delta} to {to}");
        }
    });
}

#[test]
fn what_falls_or_is_held_through_portals_stays_in_a_room_and_above_its_floor() {
    for_seeds(60, |rng| {
        let mut world = World::new(0);
        let rooms = [(); 2].map(|()| world.add(Id::WORLD, "", cell(rng, 10.0)).unwrap());
        let mut to = None;
        for index in 0..4 {
            let mut portal = Portal::with(|it| {
                it.pos = rng.point(1.5) + DVec3::new(2.0, 2.0, 0.0);
                it.yaw = rng.angle();
                it.to = to;
            });
            (portal.pitch, portal.snap) = rng.pick(&[(FRAC_PI_2, false), (0.0, true), (0.0, false)]);
            to = Some(world.add(rng.pick(&rooms), "", portal).unwrap()).filter(|_| index % 2 == 0);
        }
        let body = Object::with(|it| {
            it.pos = DVec3::new(1.0, 2.0, 1.0);
            it.physical = true;
        });
        let body = world.add(rooms[0], "", body).unwrap();
        let gun = world.add(body, "", Object::with(|it| it.offset = DVec3::X * rng.pick(&[0.5, 1.0, 6.0]))).unwrap();
        for _ in 0..200 {
            if rng.one_in(10) {
                let vel = rng.point(2.0) * rng.pick(&[0.0, 1.0, 7.5, 300.0]) + DVec3::Z * rng.pick(&[0.0, 0.0, 3.0]);
                world
                    .edit(body, |it: &mut Object| {
                        it.vel = vel;
                        it.yaw = rng.angle();
                    })
                    .unwrap();
            }
            step(&mut world);
            for pos in [body, gun].map(|id| world.pos(id).unwrap()) {
                assert!(in_cell(pos) && pos.z >= -1e-9, "{pos}");
            }
        }
    });
}
