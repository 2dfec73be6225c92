//! How the cells of a room move when its map gains or loses rows or columns.

use ruleyard_runtime::{DVec2, DVec3, Id, Kind, Room, World};

use super::align::{Alignment, signature};
use crate::engine::Record;
use crate::schema::convert::Convert;
use crate::schema::schema;
use crate::schema::val::Val;

/// Beyond this many cells, a map of tiles is not compared cell by cell.
const MAX_CELLS: f64 = (1 << 24) as f64;

/// The room that an object is declared in, and its `pos` if that is given.
pub(super) fn declared_pos(record: &Record) -> (Id, Option<DVec3>) {
    let room = if let Some(&Val::Thing(room)) = record.options.get(Kind::Object, "room") { room } else { Id::MAIN };
    (room, record.options.get(Kind::Object, "pos").and_then(|pos| DVec3::from_val(pos).ok()))
}

#[derive(Default)]
pub(super) struct Shift {
    /// How far each old column has moved east, from the west.
    columns: Vec<f64>,
    /// How far each old row has moved north, from the south.
    rows: Vec<f64>,
    /// How far the north side has moved.
    growth: f64,
}

/// A room's cells, north first, as it is drawn.
fn cells(room: &Room) -> Option<Vec<Vec<char>>> {
    let map = room.map.as_ref()?;
    let size = room.extent()?.ceil();
    if let Some(text) = map.text() {
        let width = map.bounds().1.x as usize;
        return Some(text.lines().map(|row| row.chars().chain(std::iter::repeat(' ')).take(width).collect()).collect());
    }
    let row = |y| (0..size.x as i32).map(|x| if map.solid(x, y) { '#' } else { '.' }).collect();
    (size.x * size.y <= MAX_CELLS).then(|| (0..size.y as i32).rev().map(row).collect())
}

fn transposed(rows: &[Vec<char>]) -> Vec<Vec<char>> {
    (0..rows.first().map_or(0, Vec::len)).map(|x| rows.iter().map(|row| row[x]).collect()).collect()
}

/// For each old line of cells, how many more lines come before it now. One that has gone stays with the line before.
fn moves(old: &[Vec<char>], new: &[Vec<char>]) -> Vec<f64> {
    let mut lines = Alignment::new(old.len(), new.len());
    if old.len() == new.len() {
        lines.by_position();
    }
    // If the lines have changed their length too, they are known by their runs of like cells.
    let same_length = old.first().map(Vec::len) == new.first().map(Vec::len);
    lines.in_order(|side, at| {
        let mut line = side.pick(old, new)[at].clone();
        line.dedup_by(|a, b| !same_length && a == b);
        Some(signature(line))
    });
    lines.by_place(|_, _| true);
    let mut moved = 0.0;
    let follow = |at: usize| {
        moved = lines.new_of(at).map_or(moved, |now| now as f64 - at as f64);
        moved
    };
    (0..old.len()).map(follow).collect()
}

impl Shift {
    /// `None` unless the room's size has changed.
    pub fn between(world: &World, old: &Record, new: &Record) -> Option<Self> {
        if old.options == new.options {
            return None;
        }
        let [old, new] = [old, new].map(|record| schema(Kind::Room).build::<Room>(world, &record.options).ok());
        let (old, new) = (old?, new?);
        let growth = new.extent()? - old.extent()?;
        let Some((old, new)) = cells(&old).zip(cells(&new)) else {
            return (growth != DVec2::ZERO).then(|| Self { growth: growth.y, ..Self::default() });
        };
        let gained = new.len() as f64 - old.len() as f64;
        let rows: Vec<f64> = moves(&old, &new).into_iter().rev().map(|down| gained - down).collect();
        let columns = moves(&transposed(&old), &transposed(&new));
        (growth != DVec2::ZERO || gained != 0.0).then_some(Self { columns, rows, growth: growth.y })
    }

    /// How far the cell at a position has moved.
    pub fn at(&self, pos: DVec3) -> DVec3 {
        let along = |moves: &[f64], at: f64| moves.get(at as usize).or(moves.last()).copied().unwrap_or(0.0);
        DVec3::new(along(&self.columns, pos.x), along(&self.rows, pos.y), 0.0)
    }

    /// How far all has moved that is measured from the north side, as Tiled's objects are.
    pub fn growth(&self) -> DVec3 {
        DVec3::Y * self.growth
    }
}
