use std::collections::HashSet;

use ruleyard_runtime::{DVec3, DamageType, EventKind, Happening, Id, Impact, Object, Settings, World};

use crate::rng::{Rng, for_seeds, share_a_layer};
use crate::step;

const DT: f64 = 1.0 / 30.0;

/// How far apart the surfaces of two spheres are at their nearest in the coming tick.
fn least_gap(a: &Object, b: &Object) -> f64 {
    let apart = a.pos - b.pos;
    let closing = (a.vel - b.vel) * DT;
    let share =
        if closing == DVec3::ZERO { 0.0 } else { (-apart.dot(closing) / closing.length_squared()).clamp(0.0, 1.0) };
    (apart + closing * share).length() - a.radius - b.radius
}

fn ball(rng: &mut Rng, moving: usize) -> Object {
    Object::with(|ball| {
        ball.pos = DVec3::new(rng.between(-20.0, 20.0), rng.between(-20.0, 20.0), rng.between(0.0, 1.0));
        ball.vel = if rng.one_in(moving) { rng.point(1.0) * rng.pick(&[5.0, 20.0, 20.0, 2000.0]) } else { DVec3::ZERO };
        ball.radius = rng.pick(&[0.0, 0.5, 0.5, 1.0, 1.0, 9.0]);
        ball.physical = rng.one_in(2);
        ball.layers = rng.layers();
    })
}

#[test]
fn spheres_collide_once_as_they_meet_at_any_speed() {
    for_seeds(10, |rng| {
        let mut world = World::new(0);
        let moving = rng.pick(&[1, 2, 10]);
        let ids: Vec<_> = (0..60).map(|_| world.add(Id::WORLD, "", ball(rng, moving)).unwrap()).collect();
        let listeners = &ids[..30];
        for &id in listeners {
            world.subscribe(id, EventKind::Collide).unwrap();
        }
        let mut touching = HashSet::new();
        let mut meetings = 0;
        for _ in 0..20 {
            world.set(rng.pick(&ids), ball(rng, moving)).unwrap();
            let balls: Vec<Object> = ids.iter().map(|&id| world.get(id).unwrap()).collect();
            let mut expected = HashSet::new();
            let was_touching = std::mem::take(&mut touching);
            for (&id, a) in listeners.iter().zip(&balls) {
                for (&other, b) in ids.iter().zip(&balls) {
                    let touched = was_touching.contains(&(id, other));
                    let can_meet = id != other && (a.physical || b.physical) && share_a_layer(a.layers, b.layers);
                    let meets = can_meet && least_gap(a, b) <= 0.0;
                    let overlaps = (a.pos + a.vel * DT).distance(b.pos + b.vel * DT) <= a.radius + b.radius;
                    expected.extend((meets && !touched).then_some((id, other)));
                    touching.extend(((meets || touched) && overlaps).then_some((id, other)));
                }
            }
            for event in step(&mut world).into_iter().filter(|event| listeners.contains(&event.subject)) {
                let Happening::Collide(other) = event.what else { panic!("nobody asked for {event:?}") };
                assert!(expected.remove(&(event.subject, other)), "{event:?} was not due");
                meetings += 1;
            }
            assert_eq!(expected, HashSet::new());
        }
        assert!(meetings > 5);
    });
}

#[test]
fn a_projectile_hits_the_first_damageable_object_on_its_way_and_no_other() {
    for_seeds(100, |rng| {
        let mut world = World::new(0);
        let mut first = None::<(f64, Id)>;
        let mut targets = Vec::new();
        for _ in 0..20 {
            let pos = DVec3::new(rng.between(2.0, 40.0), rng.between(-3.0, 3.0), 0.0);
            let health = (!rng.one_in(3)).then_some(100.0);
            let id = world
                .add(
                    Id::WORLD,
                    "",
                    Object::with(|it| {
                        it.pos = pos;
                        it.health = health;
                    }),
                )
                .unwrap();
            let meets_at = pos.x - (1.0 - pos.y * pos.y).sqrt();
            if health.is_some() && meets_at < first.map_or(f64::MAX, |first| first.0) {
                first = Some((meets_at, id));
            }
            targets.extend(health.and(Some(id)));
        }
        let impact = Some(Impact::new(10.0, DamageType::default()));
        let vel = DVec3::X * rng.pick(&[45.0, 500.0, 1e6]);
        let shell = world
            .add(
                Id::WORLD,
                "",
                Object::with(|it| {
                    it.vel = vel;
                    it.impact = impact;
                }),
            )
            .unwrap();
        (0..30).for_each(|_| drop(step(&mut world)));
        for id in targets {
            let expected = if first.is_some_and(|first| first.1 == id) { 90.0 } else { 100.0 };
            assert_eq!(world.pool(id), Some((expected, 100.0)));
        }
        assert_eq!(world.alive(shell), first.is_none());
    });
}

#[test]
fn a_tick_that_passes_a_limit_says_so_and_still_ends() {
    let mut world = World::new(0);
    world.set_interrupt(std::sync::Arc::new(|_| true));
    for _ in 0..2000 {
        let id = world.add(Id::WORLD, "", Object::with(|ball| ball.physical = true)).unwrap();
        world.subscribe(id, EventKind::Collide).unwrap();
    }
    world.watch([EventKind::Tick]);
    let mut events = Vec::new();
    assert!(world.run_tick(|_, event| events.push(event.what)).is_err());
    assert_eq!((world.tick(), events), (1, vec![Happening::Tick(DT)]));
}
