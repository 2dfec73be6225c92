use std::collections::HashSet;

use ruleyard_runtime::{DVec2, DVec3, Id, Map, Object, Outline, Room, Settings, Wall, World};

use crate::rng::{Rng, for_seeds};

/// Steps of every size, many of them straight at a corner, exactly to it, or along a wall.
pub fn stride(rng: &mut Rng, from: DVec3, corners: &[DVec2]) -> DVec3 {
    let aimed = rng.pick(corners).extend(from.z) - from;
    match rng.below(4) {
        0 => aimed * rng.pick(&[1.0, 1.0, 0.5, 2.0, 1000.0]),
        1 => rng.point(1.0) * rng.pick(&[1e-9, 1e-8, 1e-5, 1e-3]),
        _ => rng.point(2.0) * rng.pick(&[1.0, 1.0, 10.0, 1e5]),
    }
}

/// Walks at random from `start`, and checks each place.
fn roam(mut world: World, room: Id, start: DVec3, corners: &[DVec2], rng: &mut Rng, inside: impl Fn(DVec2) -> bool) {
    let walker = world.add(room, "", Object::with(|object| object.pos = start)).unwrap();
    let mut travelled = 0.0;
    for _ in 0..200 {
        let from = world.pos(walker).unwrap();
        let delta = stride(rng, from, corners);
        world.move_by(walker, delta).unwrap();
        let to = world.pos(walker).unwrap();
        assert!(
            inside(to.truncate()) && !world.solid_at(room, to),
            "from {from} by {delta} to {to}, among {corners:?}"
        );
        assert!(to.distance(from) <= delta.length() + 1e-9);
        travelled += to.distance(from);
    }
    assert!(travelled > 5.0, "it stuck at {:?}", world.pos(walker));
}

#[test]
fn nothing_leaves_a_room_with_a_size() {
    for_seeds(50, |rng| {
        let mut world = World::new(0);
        let size = rng.point(4.0).abs().truncate() + 1.0;
        let room = world.add(Id::WORLD, "", Room::with(|room| room.size = Some(size))).unwrap();
        let corners = [DVec2::ZERO, size.with_x(0.0), size.with_y(0.0), size];
        roam(world, room, DVec3::ZERO, &corners, rng, |pos| {
            pos.min_element() >= -1e-9 && (pos - size).max_element() <= 1e-9
        });
    });
}

#[test]
fn nothing_leaves_the_cells_of_a_map_that_it_can_walk_to() {
    for_seeds(100, |rng| {
        let cells = || (-4..=4).flat_map(|x| (-4..=4).map(move |y| (x, y)));
        let is_solid = |&(x, y): &(i32, i32)| x.abs() + y.abs() >= 4 || ((x, y) != (0, 0) && rng.one_in(3));
        let solid: HashSet<_> = cells().filter(is_solid).collect();
        let mut open = vec![(0, 0)];
        let touches = |a: &(i32, i32), b: (i32, i32)| (a.0 - b.0).abs() + (a.1 - b.1).abs() == 1;
        while let Some(next) =
            cells().find(|c| !solid.contains(c) && !open.contains(c) && open.iter().any(|o| touches(o, *c)))
        {
            open.push(next);
        }
        let mut world = World::new(0);
        let map = Map::from_cells(solid).unwrap();
        let room = world.add(Id::WORLD, "", Room::with(|room| room.map = Some(map.into()))).unwrap();
        let corner = |(x, y): (i32, i32)| DVec2::new(x.into(), y.into());
        let inside = |pos: DVec2| open.iter().any(|&cell| (pos - corner(cell) - 0.5).abs().max_element() <= 0.5 + 2e-9);
        roam(world, room, DVec3::new(0.5, 0.5, 0.0), &cells().map(corner).collect::<Vec<_>>(), rng, inside);
    });
}

/// A star about the origin, anticlockwise, with sharp and hollow corners.
fn star(rng: &mut Rng) -> Vec<DVec2> {
    let ways = [(1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1)];
    let is_round = rng.one_in(2);
    let mut length = || if is_round { rng.pick(&[1.0, 2.0, 9.0]) } else { rng.between(1.0, 9.0) };
    ways.map(|(x, y)| DVec2::new(x.into(), y.into()) * length()).into()
}

fn edges(corners: &[DVec2]) -> impl Iterator<Item = (DVec2, DVec2)> {
    corners.iter().copied().zip(corners.iter().copied().cycle().skip(1))
}

fn in_star(corners: &[DVec2], pos: DVec2) -> bool {
    edges(corners).any(|(a, b)| a.perp_dot(pos) >= 0.0 && pos.perp_dot(b) >= 0.0 && (b - a).perp_dot(pos - a) > 0.0)
}

#[test]
fn nothing_leaves_a_ring_of_walls() {
    for_seeds(100, |rng| {
        let mut world = World::new(0);
        let corners = star(rng);
        for (from, to) in edges(&corners) {
            world
                .add(
                    Id::MAIN,
                    "",
                    Wall::with(|wall| {
                        wall.from = from;
                        wall.to = to;
                    }),
                )
                .unwrap();
        }
        roam(world, Id::MAIN, DVec3::ZERO, &corners, rng, |pos| in_star(&corners, pos));
    });
}

#[test]
fn nothing_enters_a_solid_shape() {
    for_seeds(100, |rng| {
        let mut world = World::new(0);
        let corners = star(rng);
        let fence = [(-10.0, -10.0), (10.0, -10.0), (10.0, 10.0), (-10.0, 10.0), (-10.0, -10.0)].map(DVec2::from);
        let outlines = [Outline::new(corners.clone(), true), Outline::new(fence.into(), false)];
        let room = world.add(Id::WORLD, "", Room::with(|room| room.outlines = outlines.into())).unwrap();
        let inside = |pos: DVec2| pos.abs().max_element() < 10.0 && !in_star(&corners, pos);
        roam(world, room, DVec3::new(9.5, 0.0, 0.0), &corners, rng, inside);
    });
}
