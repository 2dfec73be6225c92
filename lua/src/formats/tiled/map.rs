//! A map: its layers, and which of them are walls.

use std::collections::BTreeSet;

use super::document::{Body, Node, quoted};
use super::object::{self, Transform};
use super::reader::{Reader, folder_of};
use super::tileset::{ID_BITS, Tilesets};
use super::{Level, Options, Point, Result, properties, tile_data, tile_shapes};
use crate::diagnostic::Diagnostic;

const WALL_WORDS: [&str; 3] = ["wall", "collision", "block"];
const LAYER_TAGS: [&str; 3] = ["layer", "objectgroup", "group"];
/// Small enough that the neighbours of a cell also fit in an `i32`.
const MAX_CELL_COORDINATE: f64 = (1 << 30) as f64;

/// What the shapes of a layer become.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    Walls,
    Areas,
}

/// The choice of what is solid and what is areas, over all the maps of a load.
pub(super) struct Walls<'a> {
    listed: Option<&'a [String]>,
    areas: &'a [String],
    is_prefab: &'a dyn Fn(&str) -> bool,
    layers_seen: BTreeSet<String>,
}

impl<'a> Walls<'a> {
    pub fn new(options: &'a Options, is_prefab: &'a dyn Fn(&str) -> bool) -> Self {
        Self { listed: options.walls.as_deref(), areas: &options.areas, is_prefab, layers_seen: BTreeSet::new() }
    }

    fn role_of(&mut self, layer: &str) -> Option<Role> {
        self.layers_seen.insert(layer.to_owned());
        let is_walls = match self.listed {
            Some(listed) => listed.iter().any(|name| name == layer),
            None => WALL_WORDS.iter().any(|word| layer.to_lowercase().contains(word)),
        };
        if self.areas.iter().any(|name| name == layer) { Some(Role::Areas) } else { is_walls.then_some(Role::Walls) }
    }

    /// Refuses a listed name that no layer has, which would otherwise silently leave a level without walls.
    pub fn check_all_found(&self, path: &str) -> Result<()> {
        let walls = self.listed.unwrap_or_default().iter().map(|name| ("walls", name));
        match walls
            .chain(self.areas.iter().map(|name| ("areas", name)))
            .find(|(_, name)| !self.layers_seen.contains(*name))
        {
            Some((option, name)) => {
                Err(Diagnostic::new(format!("`{option}` lists {}, but {path} has no such layer", quoted(name)))
                    .suggest(name, self.layers_seen.iter().map(String::as_str)))
            }
            None => Ok(()),
        }
    }
}

pub(super) fn read(reader: &mut Reader, map: Node, walls: &mut Walls) -> Result<Level> {
    let orientation = map.text("orientation")?.unwrap_or("orthogonal");
    if orientation != "orthogonal" {
        let error = map.error(format_args!("is {}, and only orthogonal maps can be rooms", quoted(orientation)));
        return Err(error.help("in Tiled, set Orientation to Orthogonal under Map Properties"));
    }
    let positive = |key| match map.required(key, Node::integer)? {
        0_u32 => Err(map.invalid(key, "1 or more")),
        number => Ok(number),
    };
    let size = if map.flag("infinite")? { None } else { Some((positive("width")?, positive("height")?)) };
    let tile = (positive("tilewidth")?.into(), positive("tileheight")?.into());
    let file = map.file();
    let name = &file[folder_of(file).len()..];
    let mut properties = properties::read(reader, map)?;
    reader.add_defaults(map, map.text("class")?, "map", &mut properties)?;
    let level = Level {
        name: name.rsplit_once('.').map_or(name, |(stem, _)| stem).to_owned(),
        file: file.to_owned(),
        size: size.map(|(width, height)| (width.into(), height.into())),
        properties: properties::to_data(properties),
        solid: Vec::new(),
        shapes: Vec::new(),
        objects: Vec::new(),
        areas: Vec::new(),
    };
    let tilesets = Tilesets::read(reader, map.children(&["tileset"], "tilesets")?)?;
    let mut layers = Layers { reader, walls, tilesets, size, level };
    layers.read(map, Transform { tile, rows: size.map_or(0.0, |(_, rows)| rows.into()), offset: (0.0, 0.0) }, None)?;
    let mut level = layers.level;
    level.solid.sort_unstable();
    level.solid.dedup();
    Ok(level)
}

/// A map, while its layers are added.
struct Layers<'a, 'files, 'walls> {
    reader: &'a mut Reader<'files>,
    walls: &'a mut Walls<'walls>,
    tilesets: Tilesets,
    size: Option<(u32, u32)>,
    level: Level,
}

impl Layers<'_, '_, '_> {
    /// Adds the layers of a map or a group, hidden ones too. Those of a group share its role.
    fn read(&mut self, parent: Node, outer: Transform, outer_role: Option<Role>) -> Result<()> {
        for layer in parent.children(&LAYER_TAGS, "layers")? {
            let x = layer.number("offsetx")?.unwrap_or(0.0);
            let y = layer.number("offsety")?.unwrap_or(0.0);
            let transform = Transform { offset: (outer.offset.0 + x, outer.offset.1 + y), ..outer };
            let role = self.walls.role_of(layer.text("name")?.unwrap_or_default()).max(outer_role);
            let kind = match layer.body {
                Body::Xml(xml) => xml.tag_name().name(),
                Body::Json(_) => layer.required("type", Node::text)?,
            };
            match kind {
                "layer" | "tilelayer" => self.tiles(layer, transform, role == Some(Role::Walls))?,
                "objectgroup" => self.objects(layer, transform, role)?,
                "group" => self.read(layer, transform, role)?,
                "imagelayer" => {}
                _ => return Err(layer.invalid("type", "tilelayer, objectgroup, imagelayer or group")),
            }
        }
        Ok(())
    }

    fn tiles(&mut self, layer: Node, transform: Transform, is_walls: bool) -> Result<()> {
        let by_property = self.walls.listed.is_none();
        // Solid cells lie on the room's grid, so an offset moves them by whole tiles.
        let shift = ((transform.offset.0 / transform.tile.0).round(), (transform.offset.1 / transform.tile.1).round());
        for block in tile_data::blocks(self.reader, layer, self.size)? {
            for (index, &gid) in block.gids.iter().enumerate().filter(|&(_, gid)| gid & ID_BITS != 0) {
                let tile = self.tilesets.tile(gid);
                if !(is_walls || (by_property && tile.is_solid())) {
                    continue;
                }
                let column = f64::from(block.left) + (index % block.width) as f64;
                let row = f64::from(block.top) + (index / block.width) as f64;
                let Some(shapes) = &tile.shapes else {
                    self.add_cell(layer, (shift.0 + column, transform.rows - 1.0 - (shift.1 + row)))?;
                    continue;
                };
                self.reader.count(layer, shapes.weight())?;
                let place =
                    |(x, y): Point| transform.metres((column * transform.tile.0 + x, row * transform.tile.1 + y));
                for shape in shapes.of_cell(gid, transform.tile, place) {
                    match tile_shapes::filled_cell(&shape) {
                        Some(corner) => self.add_cell(layer, corner)?,
                        None => self.level.shapes.push(shape),
                    }
                }
            }
        }
        Ok(())
    }

    fn add_cell(&mut self, layer: Node, (x, y): Point) -> Result<()> {
        if x.abs().max(y.abs()) > MAX_CELL_COORDINATE {
            return Err(layer.error("has a solid tile over a billion tiles from the origin"));
        }
        self.level.solid.push((x as i32, y as i32));
        Ok(())
    }

    fn objects(&mut self, layer: Node, transform: Transform, role: Option<Role>) -> Result<()> {
        for node in layer.children(&["object"], "objects")? {
            let (object, shapes) = object::read(self.reader, node, &self.tilesets, transform)?;
            let is_shape =
                |_: &Role| !shapes.is_empty() && !object.is_portal() && !(self.walls.is_prefab)(&object.class);
            match (role.filter(is_shape), &shapes[..]) {
                (Some(Role::Walls), _) => self.level.shapes.extend(shapes),
                (Some(Role::Areas), [shape]) if shape.closed => self.level.areas.push((object, shape.points.clone())),
                (Some(Role::Areas), _) => {
                    let error = node.error("is on a layer of areas, but is not one closed shape");
                    return Err(
                        error.help("draw it as a rectangle, an ellipse or a polygon, or move it to another layer")
                    );
                }
                (None, _) => self.level.objects.push(object),
            }
        }
        Ok(())
    }
}
