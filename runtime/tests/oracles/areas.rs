use std::collections::HashSet;

use ruleyard_runtime::{Area, Color, DVec2, EventKind, Happening, Id, Object, Room, Settings, Tag, Wire, World};

use crate::rng::{Rng, for_seeds};
use crate::step;

const REACH: f64 = 8.0;

fn reshape(area: &mut Area, rng: &mut Rng) {
    let centre = rng.point(REACH).truncate();
    let size = rng.pick(&[0.5, 2.0, 6.0]);
    area.rect = rng.one_in(2).then_some((centre - size, centre + size));
    area.circle = area.rect.is_none().then_some((centre, size));
    area.tag = rng.one_in(3).then_some((Color::Green, None));
}

fn add_area(world: &mut World, room: Id, rng: &mut Rng) -> Id {
    let mut area = Area::default();
    reshape(&mut area, rng);
    world.add(room, "", area).unwrap()
}

/// An object, and its tag.
fn add_object(world: &mut World, room: Id, rng: &mut Rng) -> (Id, Id) {
    let mut object = Object::default();
    object.pos = rng.point(REACH);
    object.physical = true;
    let object = world.add(room, "", object).unwrap();
    (object, world.add(object, "", Tag::with(|tag| tag.color = Color::Green)).unwrap())
}

fn counts(world: &World, id: Id, (object, tag): (Id, Id)) -> bool {
    let (area, settings) = (world.get::<Area>(id).unwrap(), world.get::<Object>(object).unwrap());
    let pos: DVec2 = settings.pos.truncate();
    let in_rect = area.rect.is_some_and(|(min, max)| pos.cmpge(min - 1e-9).all() && pos.cmple(max + 1e-9).all());
    let in_circle = area.circle.is_some_and(|(centre, radius)| pos.distance(centre) <= radius + 1e-9);
    let is_tagged = world.get::<Tag>(tag).unwrap().input != Wire::OFF;
    let is_of_sort = if area.tag.is_some() { is_tagged } else { settings.physical && settings.parent.is_none() };
    (in_rect || in_circle) && is_of_sort && world.room_of(object) == world.room_of(id)
}

/// There are far more areas than changes, so most of them are left alone in a tick.
#[test]
fn each_area_counts_what_is_in_it_and_its_events_pair() {
    for_seeds(10, |rng| {
        let mut world = World::new(0);
        world.watch([EventKind::Enter, EventKind::Leave]);
        let rooms = [Id::MAIN, world.add(Id::WORLD, "", Room::default()).unwrap()];
        let mut areas: Vec<Id> = (0..30).map(|index| add_area(&mut world, rooms[index % 2], rng)).collect();
        let mut objects: Vec<_> = (0..6).map(|index| add_object(&mut world, rooms[index % 2], rng)).collect();
        let mut entered = HashSet::new();
        for _ in 0..80 {
            let (room, area) = (rng.pick(&rooms), rng.pick(&areas));
            let ((object, tag), (other, _)) = (rng.pick(&objects), rng.pick(&objects));
            // Some of these are refused, such as moving a part.
            let _ = match rng.below(10) {
                0 => world.edit(object, |object: &mut Object| object.pos = rng.point(REACH)),
                1 => world.edit(object, |object: &mut Object| object.room = Some(room)),
                2 => world.edit(object, |object: &mut Object| object.vel = rng.point(9.0) * rng.pick(&[0.0, 1.0])),
                3 => world.edit(object, |object: &mut Object| object.physical ^= true),
                4 => world.edit(object, |object: &mut Object| object.parent = rng.one_in(3).then_some(other)),
                5 => world.edit(tag, |tag: &mut Tag| tag.input = Wire::Fixed(rng.one_in(2).into())),
                6 => world.edit(area, |area: &mut Area| reshape(area, rng)),
                7 => {
                    areas.push(add_area(&mut world, room, rng));
                    world.destroy(area)
                }
                8 => {
                    let destroyed = world.destroy(object);
                    objects.push(add_object(&mut world, room, rng));
                    destroyed
                }
                _ => world.move_by(object, rng.point(REACH)),
            };
            // A tag's input takes a tick to reach it, and one that has come on counts once whatever follows.
            for event in [step(&mut world), step(&mut world)].concat() {
                match event.what {
                    Happening::Entered(object) => assert!(entered.insert((event.subject, object))),
                    Happening::Left(object) => assert!(entered.remove(&(event.subject, object))),
                    _ => {}
                }
            }
            areas.retain(|&area| world.alive(area));
            objects.retain(|&(object, _)| world.alive(object));
            for &area in &areas {
                let expected: Vec<Id> =
                    objects.iter().filter(|&&object| counts(&world, area, object)).map(|object| object.0).collect();
                assert_eq!(world.inside(area).collect::<Vec<_>>(), expected, "at tick {}", world.tick());
                assert!(expected.iter().all(|&object| entered.contains(&(area, object))));
                assert_eq!(entered.iter().filter(|entry| entry.0 == area).count(), expected.len());
            }
        }
    });
}
