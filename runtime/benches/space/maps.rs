//! Routes between random cells of large maps.

use ruleyard_runtime::{DVec2, DVec3, Id, Map, Random, Room, Settings, Trip, World};

use crate::millis;

const SIDE: i32 = 1024;
const QUERIES: usize = 20;

/// Buildings of all sizes, on blocks that are turned from the grid so that every wall is a staircase. One in ten
/// blocks is an open square.
fn is_building(x: i32, y: i32) -> bool {
    let point = DVec2::from_angle(0.4).rotate(DVec2::new(x.into(), y.into())) / 40.0 + 100.0;
    let mut random = Random::new((point.x as u64) << 16 | point.y as u64);
    let half = DVec2::new(random.fraction(), random.fraction()) * 0.2 + 0.25;
    random.fraction() > 0.1 && (point.fract() - 0.5).abs().cmplt(half).all()
}

fn is_block(x: i32, y: i32) -> bool {
    Random::new((x * SIDE + y) as u64).fraction() < 0.2
}

pub fn large() {
    for (name, is_solid) in [("city", is_building as fn(i32, i32) -> bool), ("random blocks", is_block)] {
        let cells = (0..SIDE).flat_map(|y| (0..SIDE).map(move |x| (x, y))).filter(|&(x, y)| is_solid(x, y));
        let mut room = Room::with(|room| room.size = Some(DVec2::splat(SIDE.into())));
        room.map = Some(Map::from_cells(cells).unwrap().into());
        let mut world = World::new(0);
        let room = world.add(Id::WORLD, "", room).unwrap();
        for radius in [0.0, 0.4] {
            let mut random = Random::new(1);
            let mut coordinate = || random.up_to(SIDE as u64 - 1) as i32;
            let cells = std::iter::repeat_with(|| (coordinate(), coordinate())).filter(|&(x, y)| !is_solid(x, y));
            let ends: Vec<DVec3> =
                cells.take(2 * QUERIES).map(|(x, y)| DVec3::new(f64::from(x) + 0.5, f64::from(y) + 0.5, 0.0)).collect();
            let world = world.clone();
            let time = |ends: &[DVec3]| {
                let mut trip = Trip::new(room, ends[0], room, ends[1]);
                trip.radius = radius;
                millis(|| drop(world.route(&trip).unwrap()))
            };
            let index = time(&[ends[0]; 2]);
            let [first, again] = [0; 2].map(|_| ends.chunks(2).map(time).collect::<Vec<f64>>());
            let mean = |times: &[f64]| times.iter().sum::<f64>() / times.len() as f64;
            println!(
                "{name}, radius {radius}: {index:.0} ms to index; {:.1} ms a route, the slowest {:.0}; {:.1} ms the second time",
                mean(&first),
                first.iter().copied().fold(0.0, f64::max),
                mean(&again),
            );
        }
    }
}
