//! The free cells of a map that are joined to one another. No route leaves them but by a portal, and filling them costs
//! far less than a search that tries every corner.

use glam::{DVec2, IVec2};

use crate::Map;
use crate::space::face::Mouth;
use crate::space::map::{EAST_COLUMN, WEST_COLUMN};

/// A larger floor is not filled.
const MAX_BLOCKS: f64 = (1 << 18) as f64;

pub struct Island {
    /// The first and the last cell that were looked at. Those on the rim stand for all that lies beyond.
    min: IVec2,
    max: IVec2,
    /// A bit for each of its cells, in the map's blocks of 8 by 8, row by row.
    blocks: Vec<u64>,
}

fn bit_of(cell: IVec2) -> u64 {
    1 << ((cell.y & 7) * 8 + (cell.x & 7))
}

/// The cells of a block, among `free`, that are joined to those of `cells`.
fn spread(mut cells: u64, free: u64) -> u64 {
    loop {
        let more = (cells | cells << 8 | cells >> 8 | cells << 1 & !WEST_COLUMN | cells >> 1 & !EAST_COLUMN) & free;
        if more == cells {
            return cells;
        }
        cells = more;
    }
}

impl Island {
    /// The one that `point` is on, in a room of `size`. Nothing if that is too large, or the point's cell is solid.
    pub fn around(point: DVec2, map: &Map, size: Option<DVec2>) -> Option<Self> {
        let (first, last) = map.cell_bounds();
        let (min, max) =
            size.map_or((first.as_dvec2() - 1.0, last.as_dvec2() + 1.0), |size| (DVec2::ZERO, size.ceil() - 1.0));
        if !min.cmple(max).all() || ((max - min) / 8.0 + 2.0).element_product() > MAX_BLOCKS {
            return None;
        }
        let mut island = Self { min: min.as_ivec2(), max: max.as_ivec2(), blocks: Vec::new() };
        island.blocks = vec![0; island.index(island.max >> 3_i32) + 1];
        let cell = island.cell(point);
        let mut open = vec![(cell >> 3_i32, bit_of(cell))];
        while let Some((block, cells)) = open.pop() {
            let free = island.within_bounds(block) & !map.solid_bits(block);
            if cells & free == 0 {
                continue;
            }
            let index = island.index(block);
            let new = spread(cells & free, free) & !island.blocks[index];
            island.blocks[index] |= new;
            let beside = [
                (IVec2::X, (new & EAST_COLUMN) >> 7),
                (IVec2::NEG_X, (new & WEST_COLUMN) << 7),
                (IVec2::Y, new >> 56),
                (IVec2::NEG_Y, new << 56),
            ];
            open.extend(beside.into_iter().filter(|&(_, cells)| cells != 0).map(|(way, cells)| (block + way, cells)));
        }
        island.holds(point).then_some(island)
    }

    fn index(&self, block: IVec2) -> usize {
        let (first, last) = (self.min >> 3_i32, self.max >> 3_i32);
        ((block.y - first.y) * (last.x - first.x + 1) + block.x - first.x) as usize
    }

    fn within_bounds(&self, block: IVec2) -> u64 {
        let (min, max) = ((self.min - block * 8).max(IVec2::ZERO), (self.max - block * 8).min(IVec2::splat(7)));
        let row: u64 = (min.x..=max.x).map(|x| 1 << x).sum();
        (min.y..=max.y).map(|y| row << (8 * y)).sum()
    }

    fn cell(&self, point: DVec2) -> IVec2 {
        point.floor().as_ivec2().clamp(self.min, self.max)
    }

    fn has(&self, cell: IVec2) -> bool {
        self.blocks[self.index(cell >> 3_i32)] & bit_of(cell) != 0
    }

    pub fn holds(&self, point: DVec2) -> bool {
        self.has(self.cell(point))
    }

    /// Whether any of its cells is in the box round a line, or touches that.
    pub fn is_by(&self, a: DVec2, b: DVec2) -> bool {
        let (min, max) = (self.cell(a.min(b) - 0.01), self.cell(a.max(b) + 0.01));
        (min.y..=max.y).any(|y| (min.x..=max.x).any(|x| self.has(IVec2::new(x, y))))
    }

    pub fn is_by_mouth(&self, mouth: &Mouth) -> bool {
        self.is_by(mouth.point(-mouth.half_width, 0.0), mouth.point(mouth.half_width, 0.0))
    }
}
