//! The index of a room's walls and portals, so that a trace costs what it passes.

use glam::{DVec2, I64Vec2};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::Id;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Piece {
    /// A wall that blocks from both sides: a [`Wall`](crate::Wall), or an edge of an outline.
    Edge(DVec2, DVec2, Option<Id>),
    Portal(Id),
}

/// What a piece covers, seen from above: a line, widened by a margin.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Footprint(pub DVec2, pub DVec2, pub f64);

const CELL: f64 = 4.0;
/// A piece over more cells is looked at by every trace.
const MAX_CELLS: f64 = 1024.0;

/// Up to this many walls are quicker to test one by one than to look up by cell.
const MAX_LISTED_EDGES: usize = 24;

impl Footprint {
    /// The corners of a box round it, with a margin for rounding.
    fn bounds(self) -> (DVec2, DVec2) {
        let margin = self.2 + 1e-3 + self.0.abs().max(self.1.abs()).max_element() * 1e-9;
        (self.0.min(self.1) - margin, self.0.max(self.1) + margin)
    }

    fn cell_count(self) -> f64 {
        ((self.1 - self.0).abs().element_sum() / CELL + 1.0) * (self.2 / CELL * 2.0 + 1.0).powi(2)
    }

    fn cells(self) -> impl Iterator<Item = I64Vec2> {
        let Self(a, b, margin) = self;
        let (a, b) = if a.x <= b.x { (a, b) } else { (b, a) };
        let margin = margin + 1e-3;
        let cell = |coordinate: f64| (coordinate / CELL).floor() as i64;
        (cell(a.x - margin)..=cell(b.x + margin)).flat_map(move |column| {
            let height =
                |x: f64, end: f64| if x <= a.x || x >= b.x { end } else { a.y + (b.y - a.y) * (x - a.x) / (b.x - a.x) };
            let (left, right) =
                (height(column as f64 * CELL - margin, a.y), height((column + 1) as f64 * CELL + margin, b.y));
            (cell(left.min(right) - margin)..=cell(left.max(right) + margin)).map(move |row| I64Vec2::new(column, row))
        })
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Pieces {
    cells: FxHashMap<I64Vec2, SmallVec<[Piece; 1]>>,
    wide: Vec<Piece>,
    /// Every wall with its bounds, until there have been too many.
    edges: Vec<(Piece, (DVec2, DVec2))>,
    too_many_edges: bool,
}

impl Pieces {
    pub fn is_empty(&self) -> bool {
        self.cells.is_empty() && self.wide.is_empty()
    }

    pub fn insert(&mut self, piece: Piece, footprint: Footprint) {
        if matches!(piece, Piece::Edge(..)) && !self.too_many_edges {
            self.edges.push((piece, footprint.bounds()));
            if self.edges.len() > MAX_LISTED_EDGES {
                self.edges = Vec::new();
                self.too_many_edges = true;
            }
        }
        if footprint.cell_count() > MAX_CELLS {
            return self.wide.push(piece);
        }
        footprint.cells().for_each(|cell| self.cells.entry(cell).or_default().push(piece));
    }

    pub fn remove(&mut self, piece: Piece, footprint: Footprint) {
        self.edges.retain(|(other, _)| *other != piece);
        if footprint.cell_count() > MAX_CELLS {
            return self.wide.retain(|other| *other != piece);
        }
        for cell in footprint.cells() {
            if let Some(pieces) = self.cells.get_mut(&cell) {
                pieces.retain(|other| *other != piece);
                if pieces.is_empty() {
                    self.cells.remove(&cell);
                }
            }
        }
    }

    /// Visits at least the walls in a box, some more than once and in no set order.
    pub fn visit_box(&self, min: DVec2, max: DVec2, visit: impl FnMut(&Piece)) {
        let (first, last) = ((min / CELL).floor(), (max / CELL).floor());
        if (last - first + 1.0).element_product() > self.cells.len() as f64 {
            return self.wide.iter().chain(self.cells.values().flatten()).for_each(visit);
        }
        let (first, last) = (first.as_i64vec2(), last.as_i64vec2());
        let cells = (first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| I64Vec2::new(x, y)));
        self.wide.iter().chain(cells.filter_map(|cell| self.cells.get(&cell)).flatten()).for_each(visit);
    }

    /// Visits at least the pieces near a line, some more than once and in no set order. Portals may be left
    /// out unless `portals` asks for them.
    pub fn visit(&self, from: DVec2, to: DVec2, portals: bool, mut visit: impl FnMut(&Piece)) {
        if !portals && !self.too_many_edges {
            let (min, max) = (from.min(to), from.max(to));
            for (piece, bounds) in &self.edges {
                if (min.cmple(bounds.1) & max.cmpge(bounds.0)).all() {
                    visit(piece);
                }
            }
            return;
        }
        self.wide.iter().for_each(&mut visit);
        let footprint = Footprint(from, to, 0.0);
        if footprint.cell_count() > self.cells.len() as f64 {
            self.cells.values().flatten().for_each(visit);
        } else {
            footprint.cells().filter_map(|cell| self.cells.get(&cell)).flatten().for_each(visit);
        }
    }
}
