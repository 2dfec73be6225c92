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
    /// A side of 0 is that of its tile.
    size: Point,
    /// Degrees, clockwise.
    rotation: f64,
    geometry: Option<Geometry>,
    /// With the global id that says how it is flipped.
    tile: Option<(Rc<Tile>, u32)>,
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
    pub fn metres(self, (x, y): Point) -> Point {
        ((x + self.offset.0) / self.tile.0, self.rows - (y + self.offset.1) / self.tile.1)
    }
}

/// Reads an object, and gives with it the walls that it would make: none if it is a point or text.
pub(super) fn read(
    reader: &mut Reader,
    node: Node,
    tilesets: &Tilesets,
    transform: Transform,
) -> Result<(MapObject, Vec<Shape>)> {
    let base = match node.text("template")? {
        Some(source) => Object::clone(&*template(reader, node, resolve(node.file(), source))?),
        None => Object::default(),
    };
    let object = base.overridden_by(reader, node, tilesets)?;
    place(reader, node, object, transform)
}

/// One of the collision shapes of a tile, in pixels from the top left of its picture.
pub(super) fn read_tile_shape(reader: &mut Reader, node: Node) -> Result<Vec<Shape>> {
    // A template's own tileset is left unread, since it may be the one that is being read.
    let no_tiles = Tilesets::default();
    let base = match node.text("template")? {
        Some(source) => reader.open(node, &resolve(node.file(), source), Kind::Template, |reader, root| {
            Object::of_template(reader, root, &no_tiles)
        })?,
        None => Object::default(),
    };
    let object = base.overridden_by(reader, node, &no_tiles)?;
    // A tile of negative height undoes the turn from pixels to metres.
    let as_pixels = Transform { tile: (1.0, -1.0), rows: 0.0, offset: (0.0, 0.0) };
    Ok(place(reader, node, object, as_pixels)?.1)
}

fn place(reader: &mut Reader, node: Node, mut object: Object, transform: Transform) -> Result<(MapObject, Vec<Shape>)> {
    let (tile, gid) = object.tile.take().unwrap_or_default();
    object.inherit_from(&tile);
    reader.add_defaults(node, object.class.as_deref(), "object", &mut object.properties)?;
    let or_tiles = |own: f64, of_tile: f64| if own == 0.0 { of_tile } else { own };
    let size = (or_tiles(object.size.0, tile.size.0), or_tiles(object.size.1, tile.size.1));
    let anchor = if gid == 0 { (0.0, 0.0) } else { tile.anchor };
    let geometry = object.geometry.take().unwrap_or(Geometry::Rectangle);
    let outline = geometry.outline(size);
    reader.count(node, object.weight() + outline.len())?;

    let origin = (node.number("x")?.unwrap_or(0.0), node.number("y")?.unwrap_or(0.0));
    let (sin, cos) = sin_cos(object.rotation);
    let to_metres = |(x, y): Point| {
        let x = x - anchor.0 * size.0;
        let y = y - anchor.1 * size.1;
        transform.metres((origin.0 + x * cos - y * sin, origin.1 + x * sin + y * cos))
    };
    let points: Vec<Point> = outline.iter().copied().map(to_metres).collect();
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
    if let Some(shapes) = &tile.shapes {
        reader.count(node, shapes.weight())?;
        return Ok((map_object, shapes.of_object(gid, size, to_metres)));
    }
    let closed = points.len() > 2 && !matches!(geometry, Geometry::Polyline(_));
    let is_wall = points.len() > 1 && !matches!(geometry, Geometry::Text);
    Ok((map_object, is_wall.then_some(Shape { points, closed }).into_iter().collect()))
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
        Object::of_template(reader, root, &tilesets)
    })?);
    reader.templates.insert(file, template.clone());
    Ok(template)
}

impl Object {
    fn of_template(reader: &mut Reader, root: Node, tilesets: &Tilesets) -> Result<Self> {
        let object = root.child("object").ok_or_else(|| root.error("has no object"))?;
        Self::default().overridden_by(reader, object, tilesets)
    }

    /// As in Tiled, neither an empty name nor a size without area replaces a template's.
    fn overridden_by(mut self, reader: &mut Reader, node: Node, tilesets: &Tilesets) -> Result<Self> {
        let gid = node.integer("gid")?.filter(|gid: &u32| gid & ID_BITS != 0);
        let size = (node.number("width")?.unwrap_or(0.0), node.number("height")?.unwrap_or(0.0));
        let has_own_size = node.text("template")?.is_none() || (size.0 > 0.0 && size.1 > 0.0);
        self.properties.extend(properties::read(reader, node)?);
        Ok(Self {
            name: node.text("name")?.filter(|name| !name.is_empty()).map_or(self.name, str::to_owned),
            class: node.class()?.map(str::to_owned).or(self.class),
            size: if has_own_size { size } else { self.size },
            rotation: node.number("rotation")?.unwrap_or(self.rotation),
            geometry: Geometry::read(node)?.or(self.geometry),
            tile: gid.map(|gid| (tilesets.tile(gid).clone(), gid)).or(self.tile),
            properties: self.properties,
        })
    }

    /// Fills the gaps in class and properties.
    fn inherit_from(&mut self, tile: &Tile) {
        let has_tiles_class = self.class.is_none() || self.class == tile.class;
        self.class = self.class.take().or_else(|| tile.class.clone());
        for (name, value) in tile.properties.iter().chain(tile.defaults.iter().filter(|_| has_tiles_class)) {
            self.properties.entry(name.clone()).or_insert_with(|| value.clone());
        }
    }

    fn weight(&self) -> usize {
        let names = self.properties.keys().chain([&self.name]).chain(&self.class);
        let values = self.properties.values().map(properties::weight);
        names.map(|name| properties::text_weight(name)).chain(values).sum()
    }
}
