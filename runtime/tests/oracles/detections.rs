use ruleyard_runtime::{DVec3, Id, Object, Sensor, Settings, Tag, World};

use crate::rng::for_seeds;
use crate::step;

/// The worlds are slow enough for shortlists, and have ties, near ties and more detections than one batch holds.
#[test]
fn detections_come_nearest_first_and_then_oldest_first() {
    for_seeds(12, |rng| {
        let mut world = World::new(0);
        let range = rng.pick(&[2.0, 4.0, 9.0]);
        let mut things = Vec::new();
        for _ in 0..150 {
            let mut object = Object::with(|object| object.pos = rng.point(8.0).round());
            object.vel = DVec3::X * rng.pick(&[0.0, 1e-7, 1.0]);
            let object = world.add(Id::WORLD, "", object).unwrap();
            let mut sensor = Sensor::with(|sensor| sensor.range = range);
            sensor.same_layer = rng.one_in(10);
            things.push((
                object,
                world.add(object, "", Tag::default()).unwrap(),
                world.add(object, "", sensor).unwrap(),
            ));
        }
        let mut found = Vec::new();
        for tick in 0..12 {
            step(&mut world);
            if tick % 6 == 5 {
                world.destroy(rng.pick(&things).1).unwrap();
            }
            for &(own, _, sensor) in &things {
                let distance = |object| world.pos(object).unwrap().distance(world.pos(own).unwrap());
                let mut expected: Vec<_> =
                    things.iter().map(|&(object, tag, _)| (tag, object, distance(object))).collect();
                expected.retain(|&(tag, _, distance)| world.alive(tag) && distance <= range + 1e-9);
                expected.sort_by(|a, b| a.2.total_cmp(&b.2));
                world.detected_into(sensor, &mut found);
                assert_eq!(found.iter().map(|it| (it.tag, it.object, it.distance)).collect::<Vec<_>>(), expected);
            }
        }
    });
}
