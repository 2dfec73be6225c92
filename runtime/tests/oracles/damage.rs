use ruleyard_runtime::{Armor, Blow, DamageType, EventKind, Id, Object, Settings, World};

use crate::rng::{Rng, assert_near, for_seeds};
use crate::step;

fn tank(max: f64, rules: &str) -> (World, Id) {
    let mut world = World::new(0);
    let tank = world.add(Id::WORLD, "", Object::default()).unwrap();
    let armor = Armor::with(|armor| {
        armor.max = max;
        armor.rules = rules.parse().unwrap();
        armor.persistent = true;
    });
    world.add(tank, "", armor).unwrap();
    world.subscribe(tank, EventKind::Death).unwrap();
    (world, tank)
}

fn send(world: &mut World, tank: Id, amount: f64, code: i64) {
    let mut blow = Blow::new(amount);
    blow.damage_type = DamageType::Code(code);
    world.damage(tank, blow).unwrap();
}

#[test]
fn the_hits_of_a_tick_are_summed_and_clamped_once_and_each_fall_to_zero_is_one_death() {
    for_seeds(50, |rng| {
        let (mut world, tank) = tank(8.0, "5|*2");
        let mut points = 8.0;
        for _ in 0..50 {
            let before = points;
            for _ in 0..rng.below(4) {
                let amount = rng.pick(&[-1000.0, -250.0, 0.0, 25.0, 300.0, 500.0]);
                let code = rng.pick(&[0, 5]);
                send(&mut world, tank, amount, code);
                points -= (amount / 100.0 * if code == 5 { 2.0 } else { 1.0 }).clamp(-8.0, 8.0);
            }
            points = f64::clamp(points, 0.0, 8.0);
            assert_eq!(step(&mut world).len(), usize::from(before > 0.0 && points == 0.0));
            assert_near(world.pool(tank).unwrap().0, points);
        }
    });
}

fn wild_rules(rng: &mut Rng) -> String {
    const MODIFIERS: [&str; 12] =
        ["*1e308", "*-1e308", "*0", "+1e308", "F1e308", "C1", "-3", "&", "^", "X2", "%50", ">0"];
    let mut row = || format!("{}|{},{}", rng.pick(&["*", "?", "0+", "1-"]), rng.pick(&MODIFIERS), rng.pick(&MODIFIERS));
    [row(), row(), row()].join("|")
}

#[test]
fn points_stay_between_zero_and_max_whatever_the_rules_and_the_hits() {
    for_seeds(200, |rng| {
        let max = rng.pick(&[1e-6, 1.0, 1e9]);
        let (mut world, tank) = tank(max, &wild_rules(rng));
        for _ in 0..20 {
            for _ in 0..rng.below(5) {
                send(
                    &mut world,
                    tank,
                    rng.pick(&[-1.0, 1.0]) * rng.pick(&[0.0, 1e-300, 70.0, 1e15]),
                    rng.pick(&[0, 1]),
                );
            }
            step(&mut world);
            assert!((0.0..=max).contains(&world.pool(tank).unwrap().0));
        }
    });
}
