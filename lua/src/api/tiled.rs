//! `world:tiled`: from Tiled's levels to rooms, portals and objects.

use std::f64::consts::{FRAC_PI_2, PI};
use std::sync::Arc;

use ruleyard_runtime::{DVec2, DVec3, Id, Kind, Map, Outline, Room};

use super::call::Call;
use super::room;
use crate::diagnostic::Diagnostic;
use crate::engine::{NewThing, SpawnRequest, hash_text};
use crate::error::{Error, Result};
use crate::formats::data::Data;
use crate::formats::tiled::{self, Level, MapObject};
use crate::schema::val::Val;
use crate::vm::{Table, Value};

pub(super) fn load(call: Call) -> Result<Value> {
    let engine = call.engine;
    let path = call.get::<Arc<str>>(0, "path")?;
    let options = call.fields(1, &["walls", "areas", "project", "shapes"], |fields| {
        Ok(tiled::Options {
            walls: fields.get::<Arc<[Arc<str>]>>("walls")?.map(|walls| walls.iter().map(ToString::to_string).collect()),
            areas: fields
                .get::<Arc<[Arc<str>]>>("areas")?
                .unwrap_or_default()
                .iter()
                .map(ToString::to_string)
                .collect(),
            project: fields.get::<Arc<str>>("project")?.map(|project| project.to_string()),
            shapes: fields.get("shapes")?.unwrap_or(false),
        })
    })?;
    let files = engine.program().files().clone();
    let levels = tiled::load(&files, &path, &options, &|class| engine.is_prefab_for_map(class, &path))?;
    let in_file = |level: &Level, error: Error| {
        if error.file.is_some() { error } else { error.into_diagnostic().in_file(&level.file).into() }
    };
    let mut rooms = Vec::new();
    let mut links = Vec::new();
    for level in &levels {
        let room = make_room(call, level).map_err(|error| in_file(level, error))?;
        for drawn in level.objects.iter().filter(|drawn| drawn.is_portal()) {
            let portal = make_portal(call, room, drawn).map_err(|error| in_file(level, error))?;
            links.push((level, room, drawn, portal));
        }
        for (drawn, corners) in &level.areas {
            make_area(call, room, drawn, corners).map_err(|error| in_file(level, error))?;
        }
        rooms.push(room);
    }
    for &(level, room, drawn, portal) in &links {
        let by_id = |id: i64| {
            links.iter().find(|other| other.1 == room && i64::from(other.2.id) == id).map(|other| Val::from(other.3))
        };
        let to = match drawn.properties.get("to") {
            None | Some(Data::Int(0)) => continue,
            Some(Data::Text(path)) if path.trim().is_empty() => continue,
            Some(Data::Text(path)) => Some(path.trim().into()),
            Some(Data::Int(id)) => by_id(*id),
            Some(_) => None,
        };
        let wrong =
            || Diagnostic::new(format!("the `to` of {} is no portal", engine.describe(portal))).help("write room/name");
        let linked = to.ok_or_else(|| wrong().into()).and_then(|to| engine.write_one(portal, Kind::Portal, "to", to));
        linked.map_err(|error| in_file(level, error))?;
        engine.attribute_reference_to_map(portal, &level.file);
    }
    for (level, &room) in levels.iter().zip(&rooms) {
        for drawn in level.objects.iter().filter(|drawn| !drawn.is_portal()) {
            make_object(call, level, room, drawn).map_err(|error| in_file(level, error))?;
        }
    }
    call.give(Val::list(rooms))
}

fn point((x, y): (f64, f64)) -> DVec3 {
    DVec3::new(x, y, 0.0)
}

fn data_of<'a>(call: Call<'a>, properties: &Data, class: &str) -> Result<Option<Table<'a>>> {
    let Value::Table(data) = call.engine.data_value(properties)? else { return Ok(None) };
    if !class.is_empty() {
        data.set_field("class", class);
    }
    Ok(Some(data))
}

fn make_room(call: Call, level: &Level) -> Result<Id> {
    let outline =
        |shape: &tiled::Shape| Outline::new(shape.points.iter().copied().map(DVec2::from).collect(), shape.closed);
    let cells = (!level.solid.is_empty()).then(|| Map::from_cells(level.solid.iter().copied())).transpose()?;
    let new = NewThing {
        name: Some(level.name.as_str().into()),
        data: data_of(call, &level.properties, "")?,
        ..NewThing::new(Kind::Room, Id::WORLD)
    }
    .with("size", level.size.filter(|size| size.0 > 0.0 && size.1 > 0.0).map(point))
    .with("map", cells.map(|cells| Val::Cells(Arc::new(cells))))
    .with("walls", Val::Outlines(level.shapes.iter().map(outline).collect()));
    room::make_room(call.engine, new).map(|(id, _)| id)
}

/// Which way a portal would rather face, for when two walls are as near: into the room, and across its own length.
fn facing(call: Call, room: Id, drawn: &MapObject) -> f64 {
    let (across, along) = drawn.size;
    let as_drawn = drawn.yaw + if across > along { FRAC_PI_2 } else { 0.0 };
    let Some(Room { map, size, .. }) = call.world().get(room).filter(|_| drawn.yaw == 0.0) else { return as_drawn };
    let walled = map.map(|map| map.bounds()).filter(|(min, max)| min.cmplt(*max).all());
    let Some((min, max)) = walled.or(size.map(|size| (DVec2::ZERO, size))) else { return as_drawn };
    let pos = point(drawn.pos);
    let sides = [(pos.x - min.x, 0.0), (max.x - pos.x, PI), (pos.y - min.y, FRAC_PI_2), (max.y - pos.y, -FRAC_PI_2)];
    let sides = &sides[if across > along { 2 } else { 0 }..if across < along { 2 } else { 4 }];
    sides.iter().min_by(|a, b| a.0.total_cmp(&b.0)).map_or(as_drawn, |side| side.1)
}

/// A portal or an area, with its name and its `data`.
fn drawn_thing<'a>(call: Call<'a>, kind: Kind, room: Id, drawn: &MapObject) -> Result<NewThing<'a>> {
    Ok(NewThing {
        name: Some(&drawn.name).filter(|name| !name.is_empty()).map(|name| name.as_str().into()),
        line: Some(drawn.id.into()),
        data: data_of(call, &drawn.properties, &drawn.class)?,
        ..NewThing::new(kind, room)
    })
}

/// Sets those of `options` that were drawn as properties.
fn with_properties<'a>(call: Call, mut new: NewThing<'a>, drawn: &MapObject, options: &[&str]) -> Result<NewThing<'a>> {
    for option in options {
        if let Some(value) = drawn.properties.get(option) {
            new = new.with(option, call.engine.val(&call.engine.data_value(value)?));
        }
    }
    Ok(new)
}

fn make_portal(call: Call, room: Id, drawn: &MapObject) -> Result<Id> {
    let (across, along) = drawn.size;
    let mut new = drawn_thing(call, Kind::Portal, room, drawn)?
        .with("pos", point(drawn.pos))
        .with("yaw", facing(call, room, drawn))
        .with("snap", true);
    if across.max(along) > 0.0 {
        new = new.with("width", across.max(along));
    }
    let new = with_properties(call, new, drawn, &["width", "height", "one_way", "vanish", "open"])?;
    call.engine.make(new).map(|(id, _)| id)
}

fn make_area(call: Call, room: Id, drawn: &MapObject, corners: &[(f64, f64)]) -> Result<()> {
    /// An ellipse is drawn with so many corners.
    const ROUND: usize = 24;
    let corners: Vec<DVec3> = corners.iter().copied().map(point).collect();
    let radius = drawn.size.0 / 2.0;
    let is_square = |side: usize| (corners[side] - corners[(side + 1) % 4]).truncate().abs().min_element() == 0.0;
    let (option, shape) = match corners.len() {
        4 if (0..4).all(is_square) => ("rect", Val::list([corners[0].x, corners[2].y, corners[2].x, corners[0].y])),
        ROUND if corners.iter().all(|corner| (corner.distance(point(drawn.pos)) - radius).abs() < radius * 0.01) => {
            ("circle", Val::list([drawn.pos.0, drawn.pos.1, radius]))
        }
        _ => ("polygon", Val::list(corners)),
    };
    let new = drawn_thing(call, Kind::Area, room, drawn)?.with(option, shape);
    call.engine.make(with_properties(call, new, drawn, &["required"])?).map(drop)
}

/// Tiled's own ids tell objects apart across a save, however they are named and ordered.
fn make_object(call: Call, level: &Level, room: Id, drawn: &MapObject) -> Result<()> {
    let data = data_of(call, &drawn.properties, &drawn.class)?;
    let line = hash_text(&format!("{}:{}", level.file, drawn.id));
    let mut new = NewThing { line: Some(line), ..NewThing::new(Kind::Object, Id::WORLD) }
        .with("room", room)
        .with("pos", point(drawn.pos));
    if drawn.yaw != 0.0 {
        new = new.with("yaw", drawn.yaw);
    }
    let name = Some(drawn.name.as_str()).filter(|name| !name.is_empty());
    if call.engine.is_prefab_for_map(&drawn.class, &level.file) {
        let identity = Some((name.unwrap_or(&drawn.class).into(), Some(line)));
        call.engine.spawn(
            SpawnRequest { identity, ..SpawnRequest::new(drawn.class.as_str().into(), new.options) },
            data.as_ref(),
        )?;
    } else {
        call.make(NewThing { data, ..new }.called(name.unwrap_or(Kind::Object.name())))?;
    }
    Ok(())
}
