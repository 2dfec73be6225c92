//! Maps of solid cells, a metre each.

use glam::{DVec2, DVec3, IVec2};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::face::{Face, FaceKind};
use crate::error::invalid;
use crate::{EPSILON, Result};

/// The bits of the first and of the last column of a block.
pub(super) const WEST_COLUMN: u64 = 0x0101_0101_0101_0101;
pub(super) const EAST_COLUMN: u64 = WEST_COLUMN << 7;

/// The solid cells of a room. A cell is named by its south-west corner.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Map {
    /// A bit for each cell, in blocks of 8 by 8, so that distant cells cost nothing for the space between.
    blocks: FxHashMap<IVec2, u64>,
    min: IVec2,
    max: IVec2,
    /// North first.
    rows: Vec<String>,
}

/// A ray is walked cell by cell, so this bounds what one can cost.
const MAX_COORDINATE: i32 = 1 << 20;

/// How far a line may stray into a solid cell: half of the tolerance for a point, so that rounding cannot pass that.
const CELL_TOLERANCE: f64 = EPSILON / 2.0;

fn block_and_bit(cell: IVec2) -> (IVec2, u64) {
    (cell >> 3, 1 << ((cell.y & 7) * 8 + (cell.x & 7)))
}

impl Map {
    /// A map with these cells solid.
    pub fn from_cells(cells: impl IntoIterator<Item = (i32, i32)>) -> Result<Self> {
        let mut map = Self::default();
        for cell in cells.into_iter().map(IVec2::from) {
            if cell.cmplt(IVec2::splat(-MAX_COORDINATE)).any() || cell.cmpgt(IVec2::splat(MAX_COORDINATE)).any() {
                return invalid(
                    format!("the map has a wall at {cell}"),
                    format!("keep walls within {MAX_COORDINATE} m of the origin"),
                );
            }
            let first = map.blocks.is_empty();
            map.min = if first { cell } else { map.min.min(cell) };
            map.max = if first { cell + 1 } else { map.max.max(cell + 1) };
            let (block, bit) = block_and_bit(cell);
            *map.blocks.entry(block).or_default() |= bit;
        }
        Ok(map)
    }

    /// A map drawn with `#` for a solid cell and north at the top. Indentation, and blank lines at either end, are
    /// left out.
    pub fn from_text(text: &str) -> Result<Self> {
        let lines: Vec<&str> = text.lines().map(str::trim_end).skip_while(|line| line.is_empty()).collect();
        let lines = &lines[..lines.iter().rposition(|line| !line.is_empty()).map_or(0, |last| last + 1)];
        let indent_of = |line: &'_ str| line.len() - line.trim_start_matches([' ', '\t']).len();
        let Some(least) = lines.iter().filter(|line| !line.is_empty()).min_by_key(|line| indent_of(line)) else {
            return invalid("`map` is empty", "draw it with # for a wall, a line for each row");
        };
        let indent = &least[..indent_of(least)];
        let mut rows = Vec::new();
        for (number, line) in (1..).zip(lines) {
            match line.strip_prefix(indent).or(line.is_empty().then_some("")) {
                Some(row) if !row.contains('\t') => rows.push(row.to_owned()),
                _ => return invalid(format!("row {number} of `map` mixes tabs and spaces"), "indent every row alike"),
            }
        }
        let mut map = Self::from_cells(cells_of(&rows, '#').map(Into::into))?;
        let width = rows.iter().map(|row| row.chars().count()).max().unwrap_or(0);
        map.min = IVec2::ZERO;
        map.max = IVec2::new(width as i32, rows.len() as i32);
        map.rows = rows;
        Ok(map)
    }

    /// The text that it was drawn with, if it was.
    pub fn text(&self) -> Option<String> {
        (!self.rows.is_empty()).then(|| self.rows.join("\n"))
    }

    /// The centres of the cells drawn with `mark`, in reading order.
    pub fn find(&self, mark: char) -> impl Iterator<Item = DVec3> {
        cells_of(&self.rows, mark).map(|cell| (cell.as_dvec2() + 0.5).extend(0.0))
    }

    /// The south-west and north-east corners of all that is drawn.
    pub fn bounds(&self) -> (DVec2, DVec2) {
        (self.min.as_dvec2(), self.max.as_dvec2())
    }

    /// Whether a cell is solid.
    pub fn solid(&self, x: i32, y: i32) -> bool {
        self.is_solid(IVec2::new(x, y))
    }

    pub(super) fn is_solid(&self, cell: IVec2) -> bool {
        let (block, bit) = block_and_bit(cell);
        self.blocks.get(&block).is_some_and(|bits| bits & bit != 0)
    }

    pub(super) fn cells(&self) -> impl Iterator<Item = IVec2> {
        let cells = self.blocks.keys().flat_map(|&block| (0..64).map(move |i| block * 8 + IVec2::new(i & 7, i >> 3)));
        cells.filter(|&cell| self.is_solid(cell))
    }

    /// The corners of a box that holds every solid cell.
    pub(super) fn cell_bounds(&self) -> (IVec2, IVec2) {
        (self.min, self.max)
    }

    /// A bit for each solid cell of a block, row by row.
    pub(super) fn solid_bits(&self, block: IVec2) -> u64 {
        self.blocks.get(&block).copied().unwrap_or(0)
    }

    /// Its blocks of 8 by 8 cells that have any solid, in a fixed order.
    pub(super) fn blocks(&self) -> Vec<IVec2> {
        let mut blocks: Vec<IVec2> = self.blocks.keys().copied().collect();
        blocks.sort_unstable_by_key(|block| (block.y, block.x));
        blocks
    }

    /// At least those of its blocks that lie in a box, in a fixed order.
    pub(super) fn blocks_within(&self, min: DVec2, max: DVec2) -> SmallVec<[IVec2; 4]> {
        let block = |point: DVec2| point.floor().as_ivec2().clamp(self.min, self.max) >> 3_i32;
        let (min, max) = (block(min), block(max));
        if (max - min + 1).as_dvec2().element_product() > self.blocks.len() as f64 + 4.0 {
            return self
                .blocks()
                .into_iter()
                .filter(|block| block.cmpge(min).all() && block.cmple(max).all())
                .collect();
        }
        (min.y..=max.y).flat_map(|y| (min.x..=max.x).map(move |x| IVec2::new(x, y))).collect()
    }

    /// Gives `face` each straight run of a block's solid cells that borders on free ones, and `corner` each point
    /// where two meet and stick out.
    pub(super) fn outline_block(&self, block: IVec2, mut face: impl FnMut(Face), mut corner: impl FnMut(DVec2)) {
        let Some(&solid) = self.blocks.get(&block) else { return };
        let beside = |way: IVec2| self.solid_bits(block + way);
        // Clockwise, each with the corner of a cell at which that side ends.
        let sides = [
            (DVec2::Y, DVec2::ONE, solid & !(solid >> 8 | beside(IVec2::Y) << 56)),
            (DVec2::X, DVec2::X, solid & !(solid >> 1 & !EAST_COLUMN | (beside(IVec2::X) & WEST_COLUMN) << 7)),
            (DVec2::NEG_Y, DVec2::ZERO, solid & !(solid << 8 | beside(IVec2::NEG_Y) >> 56)),
            (DVec2::NEG_X, DVec2::Y, solid & !(solid << 1 & !WEST_COLUMN | (beside(IVec2::NEG_X) & EAST_COLUMN) >> 7)),
        ];
        let cell = |bit: u32| (block * 8 + IVec2::new(bit as i32 & 7, bit as i32 >> 3)).as_dvec2();
        for (side, &(normal, end, mut open)) in sides.iter().enumerate() {
            let mut corners = open & sides[(side + 1) % 4].2;
            while corners != 0 {
                corner(cell(corners.trailing_zeros()) + end);
                corners &= corners - 1;
            }
            let stride = if side % 2 == 0 { 1 } else { 8 };
            while open != 0 {
                let first = open.trailing_zeros();
                let mut last = first;
                open &= open - 1;
                while (last / stride) % 8 < 7 && open & 1 << (last + stride) != 0 {
                    last += stride;
                    open &= !(1 << last);
                }
                let (first, last) = if side == 0 || side == 3 { (first, last) } else { (last, first) };
                let a = cell(first) + sides[(side + 3) % 4].1;
                face(Face { a, b: cell(last) + end, normal, kind: FaceKind::Wall(None) });
            }
        }
    }

    /// The cell that `point` is in. On a boundary it is a free one if there is any, and the one ahead first.
    fn cell_at(&self, point: DVec2, heading: DVec2) -> IVec2 {
        let lean = heading.signum() * EPSILON;
        let (ahead, behind) = ((point + lean).floor().as_ivec2(), (point - lean).floor().as_ivec2());
        if ahead == behind {
            return ahead;
        }
        let choices = [ahead, IVec2::new(behind.x, ahead.y), IVec2::new(ahead.x, behind.y), behind];
        choices.into_iter().find(|&cell| !self.is_solid(cell)).unwrap_or(ahead)
    }

    pub(super) fn solid_at(&self, point: DVec2) -> bool {
        self.is_solid(self.cell_at(point, DVec2::ONE))
    }

    /// The share of `delta` at which it first enters a solid cell from a free one, and the normal of that face.
    ///
    /// The walk never goes from corner to corner, so cells that touch diagonally are sealed.
    pub(super) fn first_face(&self, from: DVec2, delta: DVec2) -> Option<(f64, DVec2)> {
        let (enters, leaves) = self.clip(from, delta)?;
        let mut cell = self.cell_at(from + delta * enters, delta);
        let step = delta.signum().as_ivec2();
        loop {
            let edge = (cell + step.max(IVec2::ZERO)).as_dvec2();
            let exit = |axis: usize| match delta[axis] {
                0.0 => f64::INFINITY,
                speed => (edge[axis] + CELL_TOLERANCE.copysign(speed) - from[axis]) / speed,
            };
            let axis = usize::from(exit(1) < exit(0));
            if exit(axis) >= leaves {
                return None;
            }
            let mut next = cell;
            next[axis] += step[axis];
            if self.is_solid(next) && !self.is_solid(cell) {
                let share = ((edge[axis] - from[axis]) / delta[axis]).max(0.0);
                let Some(aside) = self.graze(cell, next, from + delta * share, delta, 1 - axis) else {
                    let mut normal = DVec2::ZERO;
                    normal[axis] = -f64::from(step[axis]);
                    return Some((share, normal));
                };
                next += aside;
            }
            cell = next;
        }
    }

    /// The step sideways by which a line that only touches the corner of `next` gets past it.
    fn graze(&self, cell: IVec2, next: IVec2, at: DVec2, delta: DVec2, across: usize) -> Option<IVec2> {
        let within = at[across] - f64::from(cell[across]);
        let mut aside = IVec2::ZERO;
        aside[across] = i32::from(within >= 1.0 - CELL_TOLERANCE) - i32::from(within <= CELL_TOLERANCE);
        let leaving = delta[across] * f64::from(aside[across]) >= -1e-12 * delta[1 - across].abs();
        (aside != IVec2::ZERO && leaving && !self.is_solid(cell + aside) && !self.is_solid(next + aside))
            .then_some(aside)
    }

    /// Whether `point` is where two solid cells touch corners. Nothing may stop there, as it would be on both sides.
    pub(super) fn is_diagonal_gap(&self, point: DVec2) -> bool {
        let corner = (point + 0.5).floor();
        let solid = |x, y| self.is_solid(corner.as_ivec2() - IVec2::new(x, y));
        (point - corner).abs().max_element() <= 2.0 * EPSILON
            && solid(0, 0) == solid(1, 1)
            && solid(0, 1) == solid(1, 0)
            && solid(0, 0) != solid(0, 1)
    }

    /// The shares of `delta` between which it is near the map.
    fn clip(&self, from: DVec2, delta: DVec2) -> Option<(f64, f64)> {
        let (min, max) = (self.min.as_dvec2() - 0.5, self.max.as_dvec2() + 0.5);
        let (mut enters, mut leaves) = (0.0_f64, 1.0_f64);
        for axis in 0..2 {
            let (a, b) = ((min[axis] - from[axis]) / delta[axis], (max[axis] - from[axis]) / delta[axis]);
            enters = enters.max(a.min(b));
            leaves = leaves.min(a.max(b));
        }
        (enters <= leaves).then_some((enters, leaves))
    }
}

fn cells_of(rows: &[String], mark: char) -> impl Iterator<Item = IVec2> {
    (0..rows.len() as i32).rev().zip(rows).flat_map(move |(y, row)| {
        (0..).zip(row.chars()).filter(move |&(_, drawn)| drawn == mark).map(move |(x, _)| IVec2::new(x, y))
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::Map;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::with_cases(2000) })]

        #[test]
        fn any_text_is_refused_or_keeps_each_wall_and_reads_back(text in "([#. \t\né界\u{a0}]|\r\n){0,30}") {
            let Ok(map) = Map::from_text(&text) else { return Ok(()) };
            let walls: Vec<_> = map.find('#').collect();
            prop_assert_eq!(walls.len(), text.matches('#').count());
            prop_assert!(walls.iter().all(|wall| map.solid(wall.x as i32, wall.y as i32)));
            let again = Map::from_text(&map.text().unwrap()).unwrap();
            prop_assert_eq!(again.find('#').collect::<Vec<_>>(), walls);
        }
    }
}
