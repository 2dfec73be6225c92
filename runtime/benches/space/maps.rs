//! Routes between random cells of large maps.

use ruleyard_runtime::{DVec2, DVec3, Id, Map, Random, Room, Settings, Trip, Wall, World};

use crate::millis;

const SIDE: i32 = 1024;
const QUERIES: usize = 20;
const MAPS: [(&str, IsSolid); 2] = [("city", is_building), ("random blocks", is_block)];

type IsSolid = fn(i32, i32) -> bool;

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

fn world_of(is_solid: impl Fn(i32, i32) -> bool) -> (World, Id) {
    let cells = (0..SIDE).flat_map(|y| (0..SIDE).map(move |x| (x, y))).filter(|&(x, y)| is_solid(x, y));
    let mut room = Room::with(|room| room.size = Some(DVec2::splat(SIDE.into())));
    room.map = Some(Map::from_cells(cells).unwrap().into());
    let mut world = World::new(0);
    let room = world.add(Id::WORLD, "", room).unwrap();
    (world, room)
}

pub fn large() {
    for (name, is_solid) in MAPS {
        let (world, room) = world_of(is_solid);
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

/// Across a map that is cut in two. A thin wall is the dearest case there is, since all of one half is tried.
pub fn cut() {
    for ((name, is_solid), is_thin) in [false, true].into_iter().flat_map(|is_thin| MAPS.map(|map| (map, is_thin))) {
        let (mut world, room) = world_of(|x, y| (x == SIDE / 2 && !is_thin) || (y != SIDE / 2 && is_solid(x, y)));
        let mut wall = Wall::default();
        wall.from = DVec2::new(f64::from(SIDE / 2), 0.0);
        wall.to = wall.from.with_y(SIDE.into());
        world.add(room, "", wall).unwrap();
        let [from, to] = [0.5, f64::from(SIDE) - 0.5].map(|x| DVec3::new(x, f64::from(SIDE / 2) + 0.5, 0.0));
        let time = millis(|| assert!(world.route(&Trip::new(room, from, room, to)).unwrap().is_err()));
        let knife = if is_thin { "a thin wall" } else { "cells" };
        println!("{name}, cut in two by {knife}: {time:.0} ms to find that there is no route");
    }
}
