use std::collections::{HashMap, HashSet};
use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, PI};

use ruleyard_runtime::{
    Chip, Color, DVec3, EventKind, Happening, Id, Kind, Object, Reading, Room, Sensor, Settings, Tag, Wire, World,
};

use crate::rng::{Rng, assert_near, for_seeds, in_arc, share_a_layer, turned};
use crate::step;

struct Field<'a> {
    world: World,
    rng: &'a mut Rng,
    rooms: [Id; 2],
    reach: f64,
    /// One object in so many moves, and one component in so many is other than plain.
    moving: usize,
    fancy: usize,
    fastest: f64,
    /// What each sensor with listeners has said is inside it.
    entered: HashMap<Id, HashSet<Id>>,
    /// What has been changed since the last tick. A tag that is on and off again is owed a sensing, which is not
    /// what this oracle is about.
    touched: HashSet<Id>,
}

/// A tag or a sensor, as far as they are alike.
struct Mounted {
    id: Id,
    object: Object,
    pos: DVec3,
    chip: Option<Id>,
    enabled: bool,
}

impl<'a> Field<'a> {
    fn new(rng: &'a mut Rng, objects: usize, moving: usize, fancy: usize) -> Self {
        Self::at_speed(rng, objects, moving, fancy, 30.0)
    }

    fn at_speed(rng: &'a mut Rng, objects: usize, moving: usize, fancy: usize, fastest: f64) -> Self {
        let mut world = World::new(0);
        let rooms = [Id::MAIN, world.add(Id::WORLD, "other", Room::default()).unwrap()];
        let (entered, touched) = Default::default();
        let mut field =
            Self { world, rng, rooms, reach: (objects as f64).sqrt(), moving, fancy, fastest, entered, touched };
        (0..objects).for_each(|_| field.spawn());
        field
    }

    fn is_fancy(&mut self) -> bool {
        self.rng.one_in(self.fancy)
    }

    fn offset(&mut self) -> DVec3 {
        if self.is_fancy() { self.rng.point(2.0) + DVec3::Z * self.rng.pick(&[0.0, 1.0]) } else { DVec3::ZERO }
    }

    fn spawn(&mut self) {
        let mut object = Object::with(|object| object.pos = self.rng.point(self.reach));
        object.vel = if self.rng.one_in(self.moving) { self.rng.point(self.fastest) } else { DVec3::ZERO };
        object.yaw = self.rng.angle();
        object.layers = self.rng.layers();
        let room = self.rooms[usize::from(self.is_fancy())];
        let mut holder = self.world.add(room, "", object).unwrap();
        self.touched.insert(holder);
        for _ in 0..2 {
            if self.is_fancy() {
                let offset = self.offset();
                holder = self.world.add(holder, "", Chip::with(|chip| chip.offset = offset)).unwrap();
            }
        }
        let tag = Tag::with(|tag| {
            tag.color = self.color();
            tag.offset = self.offset();
        });
        self.world.add(holder, "", tag).unwrap();
        let mut sensor = Sensor::with(|sensor| sensor.color = self.color());
        self.tune(&mut sensor);
        self.world.add(holder, "", sensor).unwrap();
    }

    fn color(&mut self) -> Color {
        if self.is_fancy() { Color::Red } else { Color::Green }
    }

    fn tune(&mut self, sensor: &mut Sensor) {
        sensor.output = self.rng.pick(&[Reading::Strength, Reading::Range, Reading::Closeness, Reading::Count]);
        sensor.range = self.rng.pick(&[2.5, 3.0]);
        sensor.min_range = 0.0;
        sensor.required = self.rng.pick(&[1, 3]);
        if self.is_fancy() {
            sensor.range = self.rng.pick(&[0.0, 0.5, 5.0, 20.0, f64::INFINITY]);
            sensor.min_range = self.rng.pick(&[0.0_f64, 1.0]).min(sensor.range);
            sensor.arc = self.rng.pick(&[0.0, FRAC_PI_4, FRAC_PI_2, 2.0, PI]);
            sensor.yaw = self.rng.angle();
            sensor.offset = self.offset();
            sensor.same_layer = self.rng.one_in(3);
            sensor.line_of_sight = self.rng.one_in(9);
        }
    }

    fn change_something(&mut self) {
        let kind = self.rng.pick(&[Kind::Object, Kind::Object, Kind::Tag, Kind::Sensor, Kind::Chip]);
        if self.world.list(kind).is_empty() || self.rng.one_in(8) {
            return self.spawn();
        }
        let id = self.rng.pick(self.world.list(kind));
        if !self.touched.insert(self.world.object_of(id).unwrap()) {
            return;
        }
        let rng = &mut *self.rng;
        let world = &mut self.world;
        let changed = match (kind, rng.below(6)) {
            (_, 0) => world.destroy(id),
            (Kind::Object, 1) => world.edit(id, |object: &mut Object| object.room = Some(rng.pick(&self.rooms))),
            (Kind::Object, 2) => world.edit(id, |object: &mut Object| object.yaw = rng.angle()),
            (Kind::Object, 3) => world.edit(id, |object: &mut Object| object.layers = rng.layers()),
            (Kind::Object, 4) => world.move_by(id, rng.point(3.0)),
            (Kind::Object, _) => world.edit(id, |object: &mut Object| object.pos = rng.point(self.reach)),
            (Kind::Tag, 1) => world.edit(id, |tag: &mut Tag| tag.offset = rng.point(2.0)),
            (Kind::Tag, _) => {
                world.edit(id, |tag: &mut Tag| tag.input = Wire::Fixed(rng.pick(&[0.0, 0.5, -2.0, 1.0]).into()))
            }
            (Kind::Chip, 1) => world.edit(id, |chip: &mut Chip| chip.offset = rng.point(2.0)),
            (Kind::Chip, _) => world.edit(id, |chip: &mut Chip| chip.enable = rng.pick(&[Wire::ON, Wire::OFF])),
            // Only straight after a tick does `detected` still list every tag that may leave.
            (_, 1..=3) if self.touched.len() == 1 && !self.entered.contains_key(&id) => {
                self.entered.insert(id, world.detected(id).iter().map(|detection| detection.tag).collect());
                world.subscribe(id, EventKind::Enter).and(world.subscribe(id, EventKind::Leave)).map(drop)
            }
            _ => {
                let mut sensor = world.get::<Sensor>(id).unwrap();
                self.tune(&mut sensor);
                self.world.set(id, sensor)
            }
        };
        changed.unwrap();
    }

    fn mounted(&self, id: Id, mut offset: DVec3) -> Mounted {
        let mut holder = self.world.holder(id).unwrap();
        let mut chip = None;
        let mut enabled = true;
        while let Some(above) = self.world.get::<Chip>(holder) {
            chip = Some(holder);
            offset = above.offset;
            enabled = enabled && above.enable == Wire::ON;
            holder = self.world.holder(holder).unwrap();
        }
        let object = self.world.get::<Object>(holder).unwrap();
        Mounted { id, pos: object.pos + turned(offset, object.yaw), object, chip, enabled }
    }

    /// Runs a tick, and checks one sensor in `sample` against every tag. Returns how many detections there were.
    fn step_and_check(&mut self, sample: usize) -> usize {
        self.touched.clear();
        for event in step(&mut self.world) {
            let Some(inside) = self.entered.get_mut(&event.subject) else { continue };
            match event.what {
                Happening::Enter(detection) => assert!(inside.insert(detection.tag)),
                Happening::Leave(detection) => assert!(inside.remove(&detection.tag)),
                _ => {}
            }
        }
        let with_place = |&id: &Id| self.world.get::<Tag>(id).map(|tag| (self.mounted(id, tag.offset), tag));
        let tags: Vec<_> = self.world.list(Kind::Tag).iter().filter_map(with_place).collect();
        let sensors = self.world.list(Kind::Sensor).iter().skip(self.rng.below(sample)).step_by(sample);
        sensors.map(|&id| self.check(id, &tags)).sum()
    }

    fn check(&self, id: Id, tags: &[(Mounted, Tag)]) -> usize {
        let sensor = self.world.get::<Sensor>(id).unwrap();
        let eye = self.mounted(id, sensor.offset);
        let mut seen = Vec::new();
        for (it, tag) in tags {
            let way = it.pos - eye.pos;
            let input = self.world.carried(tag.input);
            let detects = (sensor.min_range - 1e-9..=sensor.range + 1e-9).contains(&way.length())
                && (tag.color, it.object.room) == (sensor.color, eye.object.room)
                && (!sensor.same_layer || share_a_layer(it.object.layers, eye.object.layers))
                && (eye.chip.is_none() || eye.chip != it.chip)
                && (input.active && it.enabled && eye.enabled)
                && in_arc(way, eye.object.yaw + sensor.yaw, sensor.arc);
            seen.extend(detects.then_some((it.id, way.length(), input.value)));
            if tags.len() < 20 {
                assert_eq!(self.world.why(id, it.id).unwrap().misses.is_empty(), detects);
            }
        }
        let expected = seen.iter().map(|seen| seen.0).collect::<HashSet<_>>();
        let detected = self.world.detected(id);
        assert_eq!(detected.iter().map(|detection| detection.tag).collect::<HashSet<_>>(), expected, "{sensor:?}");
        assert!(detected.is_sorted_by_key(|detection| detection.distance) && detected.len() == seen.len());
        assert!(self.entered.get(&id).is_none_or(|inside| *inside == expected));
        let signal = self.world.signal(id);
        let active = seen.len() >= sensor.required as usize;
        assert_eq!((self.world.count(id) as usize, signal.active), (seen.len(), active));
        assert_near(signal.value, if active { reading(&sensor, &seen) } else { 0.0 });
        seen.len()
    }
}

fn reading(sensor: &Sensor, seen: &[(Id, f64, f64)]) -> f64 {
    let distances = seen.iter().map(|seen| seen.1);
    let band = sensor.range - sensor.min_range;
    match sensor.output {
        Reading::Count => seen.len() as f64,
        Reading::Range => distances.fold(0.0, f64::max),
        Reading::Closeness if band == 0.0 || band.is_infinite() => 1.0,
        Reading::Closeness => (sensor.range - distances.fold(f64::MAX, f64::min)) / band,
        _ => seen.iter().map(|seen| seen.2).max_by(|a, b| a.abs().total_cmp(&b.abs())).unwrap(),
    }
}

fn play(mut field: Field, ticks: usize, most_changes: usize, sample: usize) -> usize {
    let mut tick = || {
        let detections = field.step_and_check(sample);
        (0..field.rng.below(most_changes + 1)).for_each(|_| field.change_something());
        detections
    };
    (0..ticks).map(|_| tick()).sum()
}

#[test]
fn a_few_sensors_of_every_sort_see_what_the_rules_say() {
    for_seeds(30, |rng| assert!(play(Field::new(rng, 12, 9, 3), 40, 4, 1) > 0));
}

#[test]
fn sensors_follow_a_crowd_in_which_little_moves() {
    for_seeds(2, |rng| assert!(play(Field::new(rng, 200, 60, 8), 60, 3, 2) > 1000));
}

#[test]
fn sensors_follow_a_crowd_in_which_everything_moves() {
    for_seeds(2, |rng| assert!(play(Field::new(rng, 200, 1, 8), 15, 20, 1) > 1000));
}

/// With slow motion and no changes, sensors come to rely on their shortlists.
fn play_with_lulls(mut field: Field, lulls: usize, sample: usize) -> usize {
    let mut lull = || {
        let detections: usize = (0..4 + field.rng.below(24)).map(|_| field.step_and_check(sample)).sum();
        (0..3).for_each(|_| field.change_something());
        detections
    };
    (0..lulls).map(|_| lull()).sum()
}

#[test]
fn sensors_follow_a_crowd_that_drifts_slowly() {
    for_seeds(3, |rng| assert!(play_with_lulls(Field::at_speed(rng, 120, 1, 12, 1.5), 4, 1) > 1000));
    for_seeds(1, |rng| assert!(play_with_lulls(Field::at_speed(rng, 4500, 1, 60, 1.5), 1, 150) > 100));
}

#[test]
fn sensors_follow_a_drifting_crowd_that_nearly_all_stops() {
    for_seeds(3, |rng| {
        let mut field = Field::at_speed(rng, 120, 1, 12, 1.5);
        for ticks in [6 + field.rng.below(8), 3] {
            assert!((0..ticks).map(|_| field.step_and_check(1)).sum::<usize>() > 100);
            for id in field.world.objects().skip(4).collect::<Vec<_>>() {
                field.world.edit(id, |object: &mut Object| object.vel = DVec3::ZERO).unwrap();
            }
        }
    });
}

#[test]
fn sensors_see_the_same_when_the_work_is_shared_among_threads() {
    for moving in [1, 100] {
        for_seeds(1, |rng| assert!(play(Field::new(rng, 5000, moving, 30), 5, 30, 60) > 1000));
    }
}

#[test]
fn a_tag_that_lasts_no_time_is_still_seen_once_by_every_sensor() {
    for_seeds(20, |rng| {
        let mut world = World::new(0);
        let mut sensors = Vec::new();
        for _ in 0..=rng.below(40) {
            let object = world.add(Id::WORLD, "", Object::with(|object| object.pos = rng.point(3.0))).unwrap();
            sensors.push(world.add(object, "", Sensor::default()).unwrap());
        }
        step(&mut world);
        let spark = world.add(Id::WORLD, "", Object::default()).unwrap();
        let tag = world.add(spark, "", Tag::default()).unwrap();
        match rng.below(3) {
            0 => world.edit(tag, |tag: &mut Tag| tag.input = Wire::OFF),
            1 => world.destroy(tag),
            _ => world.destroy(spark),
        }
        .unwrap();
        for expected in [1, 0] {
            step(&mut world);
            assert!(sensors.iter().all(|&sensor| world.count(sensor) == expected));
        }
    });
}
