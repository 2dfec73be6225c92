use std::sync::Arc;

use ruleyard_runtime::{
    DVec2, DVec3, EventKind, Facing, Id, Kind, Object, Order, Room, Sensor, Settings, Side, Steering, Tag, Target,
    World,
};

use crate::rng::{Rng, for_seeds};

fn populated(rng: &mut Rng) -> (World, Vec<Id>) {
    let mut world = World::new(0);
    world.watch(EventKind::ALL.iter().copied());
    let [level, falling] = [0.0, 9.0].map(|gravity| {
        let mut room = Room::with(|room| room.size = Some(DVec2::splat(8.0)));
        room.gravity = gravity;
        world.add(Id::WORLD, "", room).unwrap()
    });
    world.adjoin(level, falling, Side::East).unwrap();
    let mut ids = vec![Id::NOTHING, level];
    for _ in 0..10 {
        let mut object = Object::with(|object| object.pos = rng.point(4.0) + DVec3::new(4.0, 4.0, 0.0));
        object.physical = rng.one_in(2);
        object.drag = rng.pick(&[0.0, 0.0, 3.0]);
        object.speed = 20.0;
        object.lifetime = rng.one_in(5).then_some(1.0);
        object.health = rng.one_in(3).then_some(5.0);
        object.steering = rng.one_in(4).then(|| Arc::new(Steering::default()));
        let id = world.add(rng.pick(&[Id::WORLD, level, falling]), "", object).unwrap();
        world.add(id, "", Tag::default()).unwrap();
        world.add(id, "", Sensor::with(|sensor| sensor.portals = rng.pick(&[0, 1]))).unwrap();
        ids.push(id);
        if rng.one_in(2) {
            let part = world.add(id, "", Object::with(|part| part.offset = rng.point(3.0))).unwrap();
            world.add(part, "", Tag::default()).unwrap();
            ids.push(part);
        }
    }
    (world, ids)
}

fn some_vector(rng: &mut Rng, now: Option<DVec3>) -> DVec3 {
    match rng.below(12) {
        0 | 1 => now.unwrap_or_default(),
        2 => DVec3::ZERO,
        3 => DVec3::X * rng.pick(&[f64::NAN, f64::INFINITY, 2e15, 1e15]),
        4 => rng.point(60.0),
        _ => rng.point(8.0).abs().with_z(rng.pick(&[0.0, 2.0])),
    }
}

#[test]
fn the_setters_do_what_edit_does() {
    for_seeds(30, |rng| {
        let (mut edited, ids) = populated(rng);
        let mut set = edited.clone();
        for _ in 0..300 {
            let id = rng.pick(&ids);
            let target = if rng.one_in(2) { Target::Point(rng.point(8.0)) } else { Target::Thing(rng.pick(&ids)) };
            let parent = rng.one_in(3).then(|| rng.pick(&ids));
            let mut in_both = |change: &dyn Fn(&mut Object)| assert_eq!(set.edit(id, change), edited.edit(id, change));
            match rng.below(24) {
                0..=5 => {
                    let vel = some_vector(rng, set.vel(id));
                    assert_eq!(set.set_vel(id, vel), edited.edit(id, |object: &mut Object| object.vel = vel));
                }
                6..=10 => {
                    let pos = some_vector(rng, set.pos(id));
                    assert_eq!(set.set_pos(id, pos), edited.edit(id, |object: &mut Object| object.pos = pos));
                }
                11..=13 => in_both(&|object| object.order = Some(Arc::new(Order::MoveTo(target)))),
                14 | 15 => in_both(&|object| object.order = None),
                16 => in_both(&|object| object.facing = Some(Arc::new(Facing::new(target, 2.0)))),
                17 => in_both(&|object| object.parent = parent),
                18 if rng.one_in(4) => assert_eq!(set.destroy(id), edited.destroy(id)),
                19 => {
                    set.press("left");
                    edited.press("left");
                }
                _ => assert_eq!(crate::step(&mut set), crate::step(&mut edited)),
            }
            assert_eq!(set.hash(), edited.hash());
            assert_eq!(set.get::<Object>(id), edited.get::<Object>(id));
        }
        for &sensor in set.list(Kind::Sensor) {
            assert_eq!(set.detected(sensor), edited.detected(sensor));
        }
    });
}
