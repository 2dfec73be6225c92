//! Tilesets, as far as rules use them: each tile's class, properties, size, anchor and collision shapes.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::document::{Kind, Node};
use super::properties::{self, Properties};
use super::reader::{Reader, resolve};
use super::tile_shapes::TileShapes;
use super::{Point, Result};
use crate::formats::data::Data;

/// The top four bits of a global tile id say how the tile is flipped and turned.
pub(super) const ID_BITS: u32 = u32::MAX >> 4;

#[derive(Default)]
pub(super) struct Tileset {
    /// The defaults, for a tile that has no entry.
    plain: Rc<Tile>,
    tiles: BTreeMap<u32, Rc<Tile>>,
}

#[derive(Clone)]
pub(super) struct Tile {
    pub class: Option<String>,
    pub properties: Properties,
    /// Those of its class.
    pub defaults: Properties,
    /// In pixels.
    pub size: Point,
    /// Where an object's position lies within it, as fractions from the top left.
    pub anchor: Point,
    /// `None` if it has none, or they were not asked for.
    pub shapes: Option<TileShapes>,
}

impl Default for Tile {
    fn default() -> Self {
        Self {
            class: None,
            properties: Properties::new(),
            defaults: Properties::new(),
            size: (0.0, 0.0),
            anchor: (0.0, 1.0),
            shapes: None,
        }
    }
}

impl Tile {
    pub fn is_solid(&self) -> bool {
        // A property added without choosing its type is text.
        let is_true = |value: &Data| matches!(value, Data::Bool(true)) || matches!(value, Data::Text(t) if t == "true");
        self.shapes.is_some()
            || ["solid", "collides"]
                .iter()
                .any(|name| self.properties.get(*name).or(self.defaults.get(*name)).is_some_and(is_true))
    }
}

/// The tilesets of a map or a template, by the first global id of each.
#[derive(Default)]
pub(super) struct Tilesets {
    by_first_id: BTreeMap<u32, Rc<Tileset>>,
    unknown: Rc<Tile>,
}

impl Tilesets {
    pub fn read<'a>(reader: &mut Reader, references: impl IntoIterator<Item = Node<'a>>) -> Result<Self> {
        let mut by_first_id = BTreeMap::new();
        for node in references {
            let tileset = match node.text("source")? {
                None => Rc::new(read(reader, node)?),
                // The markers for automapping are built into Tiled.
                Some(source) if source.starts_with(":/") || source.starts_with("qrc:") => Rc::default(),
                Some(source) => external(reader, node, resolve(node.file(), source))?,
            };
            by_first_id.insert(node.required("firstgid", Node::integer)?, tileset);
        }
        Ok(Self { by_first_id, unknown: Rc::default() })
    }

    pub fn tile(&self, gid: u32) -> &Rc<Tile> {
        let id = gid & ID_BITS;
        let Some((first, tileset)) = self.by_first_id.range(..=id).next_back() else { return &self.unknown };
        tileset.tiles.get(&(id - first)).unwrap_or(&tileset.plain)
    }
}

fn external(reader: &mut Reader, referrer: Node, file: String) -> Result<Rc<Tileset>> {
    if let Some(known) = reader.tilesets.get(&file) {
        return Ok(known.clone());
    }
    let tileset = Rc::new(reader.open(referrer, &file, Kind::Tileset, |reader, root| read(reader, root))?);
    reader.tilesets.insert(file, tileset.clone());
    Ok(tileset)
}

fn read(reader: &mut Reader, node: Node) -> Result<Tileset> {
    let size = (node.number("tilewidth")?.unwrap_or(0.0), node.number("tileheight")?.unwrap_or(0.0));
    let plain = Tile { size, anchor: anchor(node)?, ..Tile::default() };
    let mut tiles = BTreeMap::new();
    // Before Tiled 1.2, JSON kept tiles, and apart from them their properties, in maps by id.
    let old_id = |id: &str| id.parse::<u32>().map_err(|_| node.error("has a tile whose id is no whole number"));
    if let Some(by_id @ Data::Map(_)) = node.value("tiles") {
        for (id, json) in properties::entries(by_id) {
            tiles.insert(old_id(id)?, tile(reader, node, node.json("tile", json), &plain)?);
        }
    } else {
        for child in node.children(&["tile"], "tiles")? {
            tiles.insert(child.required("id", Node::integer)?, tile(reader, node, child, &plain)?);
        }
    }
    for (id, json) in node.value("tileproperties").into_iter().flat_map(properties::entries) {
        tiles.entry(old_id(id)?).or_insert_with(|| plain.clone()).properties = properties::from_map(json);
    }
    Ok(Tileset { plain: Rc::new(plain), tiles: tiles.into_iter().map(|(id, tile)| (id, Rc::new(tile))).collect() })
}

fn tile(reader: &mut Reader, tileset: Node, node: Node, plain: &Tile) -> Result<Tile> {
    let image = node.elements(&["image"]).next();
    let extent = |key: &str, in_json: &str| -> Result<Option<f64>> {
        Ok(node.number(key)?.or(image.map_or_else(|| node.number(in_json), |image| image.number(key))?))
    };
    let size = extent("width", "imagewidth")?.zip(extent("height", "imageheight")?).unwrap_or(plain.size);
    let class = node.class()?;
    let properties = properties::read(reader, node)?;
    let mut defaults = Properties::new();
    reader.add_defaults(node, class, "tile", &mut defaults)?;
    let shapes = TileShapes::read(reader, tileset, node, size)?;
    Ok(Tile { class: class.map(str::to_owned), properties, defaults, size, anchor: plain.anchor, shapes })
}

fn anchor(tileset: Node) -> Result<Point> {
    Ok(match tileset.text("objectalignment")?.unwrap_or("unspecified") {
        "topleft" => (0.0, 0.0),
        "top" => (0.5, 0.0),
        "topright" => (1.0, 0.0),
        "left" => (0.0, 0.5),
        "center" => (0.5, 0.5),
        "right" => (1.0, 0.5),
        "bottomleft" | "unspecified" => (0.0, 1.0),
        "bottom" => (0.5, 1.0),
        "bottomright" => (1.0, 1.0),
        _ => return Err(tileset.invalid("objectalignment", "a place such as \"topleft\" or \"center\"")),
    })
}
