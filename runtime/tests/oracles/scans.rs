use std::f64::consts::{FRAC_PI_4, PI};

use ruleyard_runtime::{DVec3, Id, Mask, Object, Scan, Script, Settings, World};

use crate::rng::{Rng, assert_near, for_seeds, in_arc};
use crate::step;

fn spawn(world: &mut World, rng: &mut Rng, reach: f64, moving: usize) {
    let mut object = Object::with(|object| {
        object.pos = rng.point(reach);
        object.yaw = rng.angle();
    });
    object.pos.z = rng.pick(&[0.0, 0.0, 3.0]);
    object.vel = if rng.one_in(moving) { rng.point(60.0) } else { DVec3::ZERO };
    object.agent = rng.one_in(4);
    object.physical = rng.one_in(2);
    object.health = rng.one_in(3).then_some(5.0);
    object.script = rng.pick(&[Script::None, Script::Idle, Script::Active]);
    object.radius = rng.pick(&[0.5, 0.5, 20.0]);
    let id = world.add(Id::WORLD, rng.pick(&["rock", "Rock", "tree"]), object).unwrap();
    if rng.one_in(9) {
        world.add(id, "rock", Object::default()).unwrap();
    }
}

/// The table of masks, row by row.
fn fits(object: &Object, mask: Mask) -> bool {
    let busy = (object.physical && object.vel != DVec3::ZERO) || object.script == Script::Active;
    let scripted = object.script != Script::None;
    let found = if mask.has(Mask::SCRIPTED) && mask.has(Mask::PASSIVE) {
        !object.agent && (scripted || !object.physical)
    } else if mask.has(Mask::SCRIPTED) {
        !object.agent && busy && scripted
    } else if object.agent {
        mask.has(Mask::AGENT)
    } else {
        mask.has(if busy { Mask::ACTIVE } else { Mask::PASSIVE })
    };
    found && (!mask.has(Mask::DAMAGEABLE) || object.health.is_some())
}

fn check_a_scan(world: &World, rng: &mut Rng) -> usize {
    let objects: Vec<_> = world.objects().map(|id| (id, world.get::<Object>(id).unwrap())).collect();
    let (scanner, eye) = &objects[rng.below(objects.len())];
    let mut scan = Scan::default();
    scan.mask = Mask(1 + rng.below(15) as u32) | Mask(rng.pick(&[0, 0, 32]));
    scan.range = rng.pick(&[0.0, 5.0, 30.0, 500.0]);
    scan.arc = rng.pick(&[FRAC_PI_4, 2.0, PI, PI]);
    scan.named = rng.pick(&[None, None, Some(""), Some("rock")]).map(Into::into);

    let finds = |&&(id, ref object): &&(Id, Object)| {
        id != *scanner
            && scan.named.as_deref().is_none_or(|name| name.is_empty() || name == world.name(id))
            && fits(object, scan.mask)
            && object.pos.distance(eye.pos) <= scan.range.min(96.0) + 1e-9
            && in_arc(object.pos - eye.pos, eye.yaw, scan.arc)
    };
    let mut expected: Vec<_> = objects.iter().filter(finds).map(|(id, it)| (*id, it.pos.distance(eye.pos))).collect();
    expected.sort_by(|a, b| a.1.total_cmp(&b.1));
    expected.truncate(32);
    let found = world.scan(*scanner, &scan).unwrap();
    assert_eq!(found.len(), expected.len(), "{scan:?}");
    for (found, (id, distance)) in found.iter().zip(expected) {
        assert_eq!(found.object, id);
        assert_near(found.distance, distance);
    }
    found.len()
}

#[test]
fn scans_find_what_the_rules_say_while_things_move_spawn_and_die() {
    for (count, reach, moving) in [(20, 8.0, 3), (400, 80.0, 1), (400, 30.0, 50)] {
        for_seeds(2, |rng| {
            let mut world = World::new(0);
            (0..count).for_each(|_| spawn(&mut world, rng, reach, moving));
            let mut found = 0;
            for _ in 0..150 {
                let id = rng.pick(&world.objects().collect::<Vec<_>>());
                match rng.below(5) {
                    0 if world.objects().count() > 5 => world.destroy(id).unwrap(),
                    1 => spawn(&mut world, rng, reach, moving),
                    2 => world.edit(id, |object: &mut Object| object.pos = rng.point(reach)).unwrap(),
                    _ => drop(step(&mut world)),
                }
                found += check_a_scan(&world, rng);
            }
            assert!(found > 20);
        });
    }
}
