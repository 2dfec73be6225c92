//! The collision shapes that are drawn on a tile, and where they lie once it is placed and flipped.

use super::document::Node;
use super::reader::Reader;
use super::{Point, Result, Shape, object, outline};

const FLIPS_ACROSS: u32 = 1 << 31;
const FLIPS_DOWN: u32 = 1 << 30;
/// Swaps x and y, before the other two. Objects do not have it.
const FLIPS_DIAGONALLY: u32 = 1 << 29;

#[derive(Clone)]
pub(super) struct TileShapes {
    /// In pixels from the top left of the picture.
    shapes: Vec<Shape>,
    size: Point,
    /// How far the tileset shifts its pictures.
    offset: Point,
    /// Whether the picture is scaled to the map's cells.
    fits_cell: bool,
    /// Whether it keeps its proportions when it is scaled.
    keeps_aspect: bool,
}

impl TileShapes {
    pub fn read(reader: &mut Reader, tileset: Node, tile: Node, size: Point) -> Result<Option<Self>> {
        let Some(group) = tile.child("objectgroup").filter(|_| reader.reads_shapes) else { return Ok(None) };
        let mut shapes = Vec::new();
        for node in group.children(&["object"], "objects")? {
            shapes.extend(object::read_tile_shape(reader, node)?);
        }
        if shapes.is_empty() {
            return Ok(None);
        }
        if size.0 < 1.0 || size.1 < 1.0 {
            return Err(tile.error("has collision shapes, and no size").help("save the tileset again from Tiled"));
        }
        let offset = match tileset.child("tileoffset") {
            Some(offset) => (offset.number("x")?.unwrap_or(0.0), offset.number("y")?.unwrap_or(0.0)),
            None => (0.0, 0.0),
        };
        let fits_cell = tileset.text("tilerendersize")? == Some("grid");
        let keeps_aspect = tileset.text("fillmode")? == Some("preserve-aspect-fit");
        Ok(Some(Self { shapes, size, offset, fits_cell, keeps_aspect }))
    }

    /// How many points a copy counts as, towards the limit.
    pub fn weight(&self) -> usize {
        self.shapes.iter().map(|shape| shape.points.len()).sum()
    }

    /// The shapes of a tile object of that size. `place` takes pixels from its top left.
    pub fn of_object(&self, gid: u32, size: Point, place: impl Fn(Point) -> Point) -> Vec<Shape> {
        self.fitted(gid & !FLIPS_DIAGONALLY, size, place)
    }

    /// The shapes of a tile in a cell of that size. `place` takes pixels from the cell's top left.
    pub fn of_cell(&self, gid: u32, cell: Point, place: impl Fn(Point) -> Point) -> Vec<Shape> {
        let size = if self.fits_cell { cell } else { self.size };
        let height = if gid & FLIPS_DIAGONALLY == 0 { size.1 } else { size.0 };
        // A picture stands on the bottom left corner of its cell.
        self.fitted(gid, size, |(x, y)| place((x, y + cell.1 - height)))
    }

    fn fitted(&self, gid: u32, size: Point, place: impl Fn(Point) -> Point) -> Vec<Shape> {
        let stretch = (size.0 / self.size.0, size.1 / self.size.1);
        let scale = if self.keeps_aspect { (stretch.0.min(stretch.1), stretch.0.min(stretch.1)) } else { stretch };
        let margin = ((size.0 - self.size.0 * scale.0) / 2.0, (size.1 - self.size.1 * scale.1) / 2.0);
        let fit = |&(x, y): &Point| {
            let across = (margin.0 + x * scale.0, size.0);
            let down = (margin.1 + y * scale.1, size.1);
            let ((x, width), (y, height)) = if gid & FLIPS_DIAGONALLY == 0 { (across, down) } else { (down, across) };
            let x = if gid & FLIPS_ACROSS == 0 { x } else { width - x };
            let y = if gid & FLIPS_DOWN == 0 { y } else { height - y };
            place((x + self.offset.0 * scale.0, y + self.offset.1 * scale.1))
        };
        self.shapes.iter().map(|shape| Shape { points: shape.points.iter().map(fit).collect(), ..*shape }).collect()
    }
}

/// The south-west corner of the cell that `shape` fills exactly, if it does. Most do, and cells are far cheaper.
pub(super) fn filled_cell(shape: &Shape) -> Option<Point> {
    let ((x, y), size) = outline::bounds(&shape.points);
    let corners = [(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)].map(|(dx, dy)| (x + dx, y + dy));
    let is_square = shape.points.len() == 4 && size == (1.0, 1.0) && corners.iter().all(|it| shape.points.contains(it));
    let (west, south) = corners[0];
    (shape.closed && is_square && west.fract() == 0.0 && south.fract() == 0.0).then_some((west, south))
}
