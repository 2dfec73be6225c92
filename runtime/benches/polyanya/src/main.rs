//! Routes against the `polyanya` crate, on maps of the Moving AI grid benchmarks. Each argument is a `.map` file, with
//! its `.map.scen` beside it.

use std::collections::{BTreeSet, HashSet};

use cpu_time::ThreadTime;
use polyanya::{Mesh, Triangulation};
use ruleyard_runtime::{DVec2, DVec3, Id, Map, Room, Settings, Trip, World};

type Cell = (i32, i32);

/// Anticlockwise.
const WAYS: [Cell; 4] = [(1, 0), (0, 1), (-1, 0), (0, -1)];

fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let began = ThreadTime::now();
    (work(), began.elapsed().as_secs_f64() * 1e3)
}

/// The free cells that are joined to `start`. A mesh is made from one outer edge.
fn floor_around(start: Cell, rows: &[&str]) -> HashSet<Cell> {
    let is_free = |(x, y): Cell| rows.get(y as usize).and_then(|row| row.as_bytes().get(x as usize)) == Some(&b'.');
    let mut floor = HashSet::new();
    let mut open = vec![start];
    while let Some((x, y)) = open.pop() {
        if is_free((x, y)) && floor.insert((x, y)) {
            open.extend(WAYS.map(|(dx, dy)| (x + dx, y + dy)));
        }
    }
    floor
}

/// The corners of each edge of the floor, the outer one first.
fn outlines(floor: &HashSet<Cell>) -> Vec<Vec<[f32; 2]>> {
    let mut sides = BTreeSet::new();
    for &(x, y) in floor {
        for (way, start) in [(x, y), (x + 1, y), (x + 1, y + 1), (x, y + 1)].into_iter().enumerate() {
            let (dx, dy) = WAYS[(way + 3) % 4];
            if !floor.contains(&(x + dx, y + dy)) {
                sides.insert((start, way));
            }
        }
    }
    let mut outlines = Vec::new();
    while let Some(&first) = sides.first() {
        let mut corners = Vec::new();
        let mut side = first;
        loop {
            let ((x, y), way) = side;
            let end = (x + WAYS[way].0, y + WAYS[way].1);
            side = [1, 0, 3].map(|turn| (end, (way + turn) % 4)).into_iter().find(|next| sides.remove(next)).unwrap();
            corners.extend((side.1 != way).then_some([end.0 as f32, end.1 as f32]));
            if side == first {
                break;
            }
        }
        outlines.push(corners);
    }
    outlines
}

fn mesh(outlines: &[Vec<[f32; 2]>]) -> Mesh {
    let points = |outline: &Vec<[f32; 2]>| outline.iter().map(|&corner| corner.into()).collect::<Vec<_>>();
    let mut triangulation = Triangulation::from_outer_edges(&points(&outlines[0]));
    triangulation.add_obstacles(outlines[1..].iter().map(points));
    let mut mesh = triangulation.as_navmesh();
    while mesh.merge_polygons() {}
    mesh.bake();
    mesh
}

fn world(rows: &[&str]) -> (World, Id) {
    let solid = (0..).zip(rows).flat_map(|(y, row)| (0..).zip(row.bytes()).map(move |(x, cell)| ((x, y), cell)));
    let mut room = Room::with(|room| room.size = Some(DVec2::new(rows[0].len() as f64, rows.len() as f64)));
    room.map = Some(Map::from_cells(solid.filter(|cell| cell.1 != b'.').map(|cell| cell.0)).unwrap().into());
    let mut world = World::new(0);
    let room = world.add(Id::WORLD, "", room).unwrap();
    (world, room)
}

fn compare(path: &str) {
    let [map, scen] = [path, &format!("{path}.scen")].map(|path| std::fs::read_to_string(path).expect(path));
    let rows: Vec<&str> = map.lines().skip(4).collect();
    let query = |line: &str| {
        let numbers: Vec<i32> = line.split_whitespace().skip(4).take(4).map(|word| word.parse().unwrap()).collect();
        [(numbers[0], numbers[1]), (numbers[2], numbers[3])]
    };
    let mut queries: Vec<[Cell; 2]> = scen.lines().skip(1).map(query).collect();
    let floor = floor_around(queries[0][0], &rows);
    queries.retain(|ends| ends.iter().all(|end| floor.contains(end)));
    let middle = |(x, y): Cell| DVec3::new(f64::from(x) + 0.5, f64::from(y) + 0.5, 0.0);

    let outlines = outlines(&floor);
    let (mesh, meshing) = timed(|| mesh(&outlines));
    let find = |ends: &[Cell; 2]| {
        let [from, to] = ends.map(|end| polyanya::Coords::on_mesh(middle(end).truncate().as_vec2().to_array().into()));
        mesh.path(from, to).map_or(f64::INFINITY, |path| path.length.into())
    };
    let (theirs, their_time) = timed(|| queries.iter().map(find).collect::<Vec<f64>>());

    let ((world, room), loading) = timed(|| world(&rows));
    let find = |&[from, to]: &[Cell; 2]| world.route(&Trip::new(room, middle(from), room, middle(to))).unwrap();
    let lengths = || queries.iter().map(|ends| find(ends).unwrap().length).collect::<Vec<f64>>();
    let [(ours, first), (_, again)] = [0; 2].map(|_| timed(lengths));

    let differ = ours.iter().zip(theirs).filter(|&(ours, theirs)| (ours - theirs).abs() > 0.01 + ours / 1e3).count();
    println!("{path}: {} queries, of which {differ} differ in length", queries.len());
    println!("  polyanya: {meshing:.1} ms to mesh, {their_time:.1} ms for the queries");
    println!("  Ruleyard: {loading:.1} ms to load, {first:.1} ms for the queries, {again:.1} ms the second time");
}

fn main() {
    std::env::args().skip(1).for_each(|path| compare(&path));
}
