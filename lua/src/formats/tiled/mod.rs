//! Tiled's maps and worlds as plain room data: metres, with y to the north.
//!
//! Every kind of file comes as XML or as JSON, mixed freely. [`document`] hides the difference, so that the rest
//! reads each thing once.

mod classes;
mod document;
mod map;
mod object;
mod outline;
mod properties;
mod reader;
#[cfg(test)]
mod tests;
mod tile_data;
mod tile_shapes;
mod tileset;
mod world;
mod xml;

use crate::diagnostic::Diagnostic;
use crate::formats::data::Data;
use crate::formats::files::Files;
use document::{Document, Kind};
use map::Walls;
use reader::Reader;

type Result<T> = std::result::Result<T, Diagnostic>;
type Point = (f64, f64);

/// One map.
#[derive(Debug, PartialEq)]
pub(crate) struct Level {
    /// The file's name, without folder or extension.
    pub name: String,
    pub file: String,
    /// `None` for an infinite map.
    pub size: Option<(f64, f64)>,
    pub properties: Data,
    /// The south-west corners of the solid cells, sorted, each once.
    pub solid: Vec<(i32, i32)>,
    pub shapes: Vec<Shape>,
    pub objects: Vec<MapObject>,
    /// The shapes on the layers of areas, each with its corners.
    pub areas: Vec<(MapObject, Vec<Point>)>,
}

/// The outline of a wall. A closed one is solid inside.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Shape {
    pub points: Vec<Point>,
    pub closed: bool,
}

/// An object on a map, with what it inherits from its template and its tile.
#[derive(Debug, PartialEq)]
pub(crate) struct MapObject {
    pub id: u32,
    pub name: String,
    pub class: String,
    /// The centre of its bounding box.
    pub pos: Point,
    /// Its extent before it is turned.
    pub size: (f64, f64),
    pub yaw: f64,
    pub properties: Data,
}

impl MapObject {
    pub fn is_portal(&self) -> bool {
        self.class.eq_ignore_ascii_case("portal")
    }
}

#[derive(Default)]
pub(crate) struct Options {
    /// The solid layers, in place of the default.
    pub walls: Option<Vec<String>>,
    /// The layers whose shapes are areas.
    pub areas: Vec<String>,
    /// The project file that has the defaults of classes.
    pub project: Option<String>,
    /// Whether a tile's own collision shapes are its walls.
    pub shapes: bool,
}

/// Reads a map, or the maps of a world.
///
/// On solid layers and those of areas, portals and objects whose class `is_prefab` stay objects.
pub(crate) fn load(
    files: &Files,
    path: &str,
    options: &Options,
    is_prefab: &dyn Fn(&str) -> bool,
) -> Result<Vec<Level>> {
    let mut reader = Reader::new(files, options.shapes);
    if let Some(project) = &options.project {
        let text = files.read(project)?.ok_or_else(|| reader::missing(Kind::Project, project))?;
        classes::read(&mut reader, Document::parse(project, &text)?.root(Kind::Project)?)?;
    }
    let mut walls = Walls::new(options, is_prefab);
    let text = files.read(path)?.ok_or_else(|| reader::missing(Kind::Map, path))?;
    let document = Document::parse(path, &text)?;
    let levels = if document.kind() == Some(Kind::World) {
        let world = document.root(Kind::World)?;
        let maps = world::maps(files, world)?;
        let read =
            |file: &String| reader.open(world, file, Kind::Map, |reader, map| map::read(reader, map, &mut walls));
        maps.iter().map(read).collect::<Result<_>>()?
    } else {
        vec![map::read(&mut reader, document.root(Kind::Map)?, &mut walls)?]
    };
    walls.check_all_found(path)?;
    Ok(levels)
}
