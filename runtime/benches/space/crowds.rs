//! Solid walkers in a house of many rooms.

use std::f64::consts::{FRAC_PI_2, PI};

use ruleyard_runtime::{
    DVec2, DVec3, Happening, Id, Object, Order, Portal, Random, Room, Settings, Target, Wall, Wire, World,
};

use crate::millis;

const SIDE: f64 = 20.0;

struct House {
    world: World,
    rooms: Vec<Id>,
    /// In each room, the door in the wall that half divides it.
    doors: Vec<Id>,
    random: Random,
    /// How many rooms east or west a walker's goal may lie.
    span: usize,
    arrivals: usize,
}

impl House {
    /// Five rows of rooms, with a portal two metres wide to each neighbour.
    fn new(columns: usize, span: usize, per_room: usize) -> Self {
        let mut world = World::new(0);
        let sized = Room::with(|room| room.size = Some(DVec2::splat(SIDE)));
        let rooms: Vec<Id> = (0..5 * columns).map(|_| world.add(Id::WORLD, "", sized.clone()).unwrap()).collect();
        let mut doors = Vec::new();
        for (index, &room) in rooms.iter().enumerate() {
            let ways =
                [(index + 5, DVec3::X, PI), (if index % 5 < 4 { index + 1 } else { usize::MAX }, DVec3::Y, -FRAC_PI_2)];
            for (other, way, yaw) in
                ways.into_iter().filter_map(|(other, way, yaw)| Some((*rooms.get(other)?, way, yaw)))
            {
                let portal = |side: f64, yaw: f64, to: Option<Id>| {
                    Portal::with(|portal| {
                        portal.pos = (DVec3::new(1.0, 1.0, 0.0) + way * side) * SIDE / 2.0;
                        portal.yaw = yaw;
                        portal.to = to;
                    })
                };
                let far = world.add(other, "", portal(-1.0, yaw + PI, None)).unwrap();
                world.add(room, "", portal(1.0, yaw, Some(far))).unwrap();
            }
            for (from, to) in [(4.0, 9.0), (11.0, 16.0), (9.0, 11.0)] {
                let mut wall = Wall::default();
                wall.from = DVec2::new(7.0, from);
                wall.to = DVec2::new(7.0, to);
                wall.open = Wire::Fixed((from == 9.0).into());
                let wall = world.add(room, "", wall).unwrap();
                doors.extend((from == 9.0).then_some(wall));
            }
        }
        let mut house = Self { world, rooms, doors, random: Random::new(1), span, arrivals: 0 };
        for (room, spot) in (0..house.rooms.len()).flat_map(|room| (0..per_room).map(move |spot| (room, spot))) {
            let mut walker = Object::default();
            walker.pos = DVec3::new((spot % 5 * 4 + 2) as f64, (spot / 5 * 4 + 3) as f64, 0.0);
            walker.solid = true;
            walker.radius = 0.4;
            walker.speed = 2.0;
            let walker = house.world.add(house.rooms[room], "", walker).unwrap();
            house.send(walker);
        }
        house
    }

    fn send(&mut self, walker: Id) {
        let own = self.rooms.iter().position(|&room| Some(room) == self.world.room_of(walker)).unwrap();
        let (first, last) = (own.saturating_sub(5 * self.span), (own + 5 * self.span).min(self.rooms.len() - 1));
        let room = Some(self.rooms[first + self.random.up_to((last - first) as u64) as usize]);
        let goal =
            DVec3::new(self.random.fraction(), self.random.fraction(), 0.0) * (SIDE - 2.0) + DVec3::new(1.0, 1.0, 0.0);
        let order = Order::GoTo { target: Target::Point(goal), room };
        self.world.edit(walker, |walker: &mut Object| walker.order = Some(order.into())).unwrap();
    }

    /// The milliseconds of a tick. Whoever arrives is sent on.
    fn tick(&mut self) -> f64 {
        let mut events = Vec::new();
        let time = millis(|| self.world.run_tick(|_, event| events.push(event)).unwrap());
        for event in events.into_iter().filter(|event| matches!(event.what, Happening::Arrive(_))) {
            self.arrivals += 1;
            self.send(event.subject);
        }
        time
    }
}

pub fn walkers() {
    let mut house = House::new(10, 10, 20);
    let first = house.tick();
    let mut ticks: Vec<f64> = (0..1800).map(|_| house.tick()).collect();
    ticks.sort_by(f64::total_cmp);
    println!(
        "1,000 walkers in 50 rooms, for a minute: {:.2} ms a tick, the slowest {:.1}; {first:.0} ms for the first, in which all plan; {} arrivals",
        ticks.iter().sum::<f64>() / ticks.len() as f64,
        ticks[ticks.len() - 1],
        house.arrivals,
    );
}

/// What one door adds to the second after it changes, against the same house with the door left alone. The houses are
/// of two sizes, and their walkers stay in their own parts.
pub fn doors() {
    for columns in [10, 100] {
        let [mut changed, mut alone] = [0; 2].map(|_| House::new(columns, 1, 4));
        let door = changed.doors[22];
        let mut second_after = |open: bool| {
            changed.world.edit(door, |door: &mut Wall| door.open = Wire::Fixed(open.into())).unwrap();
            (0..32).map(|_| changed.tick() - alone.tick()).sum::<f64>()
        };
        second_after(true);
        let mut times = [false, true].repeat(5).into_iter().map(second_after).collect::<Vec<_>>();
        times.sort_by(f64::total_cmp);
        println!("{} rooms: a door adds {:.1} ms, from {:.1} to {:.1}", 5 * columns, times[5], times[0], times[9]);
    }
}
