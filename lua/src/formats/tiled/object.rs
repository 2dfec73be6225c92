//! Objects, and what they inherit from templates and tiles.

use std::rc::Rc;

use super::document::{Kind, Node};
use super::outline::{self, Geometry};
use super::properties::{self, Properties};
use super::reader::{Reader, resolve};
use super::tileset::{ID_BITS, Tile, Tilesets};
use super::{MapObject, Point, Result, Shape};

/// An object without its position: a template, or an object laid over its template. Lengths are in pixels.
#[derive(Clone, Default)]
pub(super) struct Object {
    name: String,
    class: Option<String>,
    width: Option<f64>,
    height: Option<f64>,
    /// Degrees, clockwise.
    rotation: f64,
    geometry: Option<Geometry>,
    tile: Option<Rc<Tile>>,
    properties: Properties,
}

/// How a layer's pixels become metres.
#[derive(Clone, Copy)]
pub(super) struct Transform {
    pub tile: Point,
    /// The map's height in tiles, or 0 if it is infinite.
    pub rows: f64,
    /// In pixels: the layer's own, and that of each group around it.
    pub offset: Point,
}

impl Transform {
    fn metres(self, (x, y): Point) -> Point {
        ((x + self.offset.0) / self.tile.0, self.rows - (y + self.offset.1) / self.tile.1)
    }
}

/// Reads an object, and gives with it the wall that it would make, unless it is a point or text.
pub(super) fn read(
    reader: &mut Reader,
    node: Node,
    tilesets: &Tilesets,
    transform: Transform,
) -> Result<(MapObject, Option<Shape>)> {
    let base = match node.text("template")? {
        Some(source) => Object::clone(&*template(reader, node, resolve(node.file(), source))?),
        None => Object::default(),
    };
    let mut object = base.overridden_by(node, tilesets)?;
    let (tile_size, anchor) = object.inherit_from_tile();
    let size = (object.width.unwrap_or(tile_size.0), object.height.unwrap_or(tile_size.1));
    let geometry = object.geometry.take().unwrap_or(Geometry::Rectangle);
    let outline = geometry.outline(size);
    reader.count(node, object.weight() + outline.len())?;

    let origin = (node.number("x")?.unwrap_or(0.0), node.number("y")?.unwrap_or(0.0));
    let (sin, cos) = sin_cos(object.rotation);
    let to_metres = |&(x, y): &Point| {
        let x = x - anchor.0 * size.0;
        let y = y - anchor.1 * size.1;
        transform.metres((origin.0 + x * cos - y * sin, origin.1 + x * sin + y * cos))
    };
    let points: Vec<Point> = outline.iter().map(to_metres).collect();
    let (width, height) = outline::bounds(&outline).1;
    let map_object = MapObject {
        id: node.integer("id")?.unwrap_or(0),
        name: object.name,
        class: object.class.unwrap_or_default(),
        pos: outline::bounds(&points).0,
        size: (width / transform.tile.0, height / transform.tile.1),
        yaw: 0.0 - object.rotation.to_radians(),
        properties: properties::to_data(object.properties),
    };
    let closed = points.len() > 2 && !matches!(geometry, Geometry::Polyline(_));
    let is_wall = points.len() > 1 && !matches!(geometry, Geometry::Text);
    Ok((map_object, is_wall.then_some(Shape { points, closed })))
}

/// Exact for right angles, so that a turned rectangle still meets the walls beside it.
fn sin_cos(degrees: f64) -> (f64, f64) {
    let (sin, cos) = libm::sincos(degrees.to_radians());
    if degrees % 90.0 == 0.0 { (sin.round(), cos.round()) } else { (sin, cos) }
}

fn template(reader: &mut Reader, referrer: Node, file: String) -> Result<Rc<Object>> {
    if let Some(known) = reader.templates.get(&file) {
        return Ok(known.clone());
    }
    let template = Rc::new(reader.open(referrer, &file, Kind::Template, |reader, root| {
        let tilesets = Tilesets::read(reader, root.child("tileset"))?;
        let object = root.child("object").ok_or_else(|| root.error("has no object"))?;
        Object::default().overridden_by(object, &tilesets)
    })?);
    reader.templates.insert(file, template.clone());
    Ok(template)
}

impl Object {
    fn overridden_by(mut self, node: Node, tilesets: &Tilesets) -> Result<Self> {
        let gid = node.integer("gid")?.filter(|gid: &u32| gid & ID_BITS != 0);
        self.properties.extend(properties::read(node)?);
        Ok(Self {
            name: node.text("name")?.map_or(self.name, str::to_owned),
            class: node.class()?.map(str::to_owned).or(self.class),
            width: node.number("width")?.or(self.width),
            height: node.number("height")?.or(self.height),
            rotation: node.number("rotation")?.unwrap_or(self.rotation),
            geometry: Geometry::read(node)?.or(self.geometry),
            tile: gid.map(|gid| tilesets.tile(gid).clone()).or(self.tile),
            properties: self.properties,
        })
    }

    /// Fills the gaps in class and properties from the tile, and returns its size and anchor.
    fn inherit_from_tile(&mut self) -> (Point, Point) {
        let Some(tile) = self.tile.take() else { return Default::default() };
        self.class = self.class.take().or_else(|| tile.class.clone());
        for (name, value) in &tile.properties {
            self.properties.entry(name.clone()).or_insert_with(|| value.clone());
        }
        (tile.size, tile.anchor)
    }

    fn weight(&self) -> usize {
        let names = self.properties.keys().chain([&self.name]).chain(&self.class);
        let values = self.properties.values().map(properties::weight);
        names.map(|name| properties::text_weight(name)).chain(values).sum()
    }
}
