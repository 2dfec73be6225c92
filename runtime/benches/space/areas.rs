//! A few objects that travel among many areas.

use ruleyard_runtime::{Area, DVec2, DVec3, EventKind, Id, Object, Random, World};

use crate::millis;

const TICKS: u32 = 300;

pub fn many() {
    for side in [32, 316] {
        let mut world = World::new(0);
        world.watch([EventKind::Enter, EventKind::Leave]);
        for index in 0..side * side {
            let mut area = Area::default();
            area.circle = Some((DVec2::new((index % side).into(), (index / side).into()) * 4.0, 1.0));
            world.add(Id::MAIN, "", area).unwrap();
        }
        let mut random = Random::new(1);
        for _ in 0..100 {
            let mut point = || DVec3::new(random.fraction(), random.fraction(), 0.0);
            let mut object = Object::default();
            object.pos = point() * 4.0 * f64::from(side);
            object.vel = point();
            object.physical = true;
            world.add(Id::MAIN, "", object).unwrap();
        }
        let mut tick =
            |ticks: u32| millis(|| (0..ticks).for_each(|_| world.run_tick(|_, _| {}).unwrap())) / f64::from(ticks);
        tick(5);
        println!("100 objects among {} areas: {:.3} ms a tick", side * side, tick(TICKS));
    }
}
