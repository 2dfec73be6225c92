//! `world:tiled`: from Tiled's levels to rooms, portals and objects.

use std::f64::consts::{FRAC_PI_2, PI};
use std::sync::Arc;

use mlua::{Table, Value};
use ruleyard_runtime::{DVec2, DVec3, Id, Kind, Map, Outline, Room};

use super::values::from_data;
use super::{Call, Val, room};
use crate::diagnostic::Diagnostic;
use crate::engine::{Making, Result, Spawning, Trouble, hash_text};
use crate::formats::data::Data;
use crate::formats::tiled::{self, Level, MapObject};

pub(super) fn load(call: &Call) -> Result<Value> {
    let (engine, path) = (call.engine, call.get::<Arc<str>>(0, "path")?);
    let walls = call.fields(1, &["walls"], |fields| fields.get::<Arc<[Arc<str>]>>("walls"))?;
    let walls: Option<Vec<String>> = walls.map(|walls| walls.iter().map(ToString::to_string).collect());
    let files = engine.stage.borrow().files.clone();
    let levels =
        tiled::load(&files, &path, walls.as_deref(), &|class| engine.stage.borrow().prefabs.contains_key(class))?;
    let in_file = |level: &Level, trouble: Trouble| {
        Trouble::from(if trouble.0.file.is_some() { *trouble.0 } else { trouble.0.in_file(&level.file) })
    };
    let mut rooms = Vec::new();
    let mut links = Vec::new();
    for level in &levels {
        let room = make_room(call, level).map_err(|trouble| in_file(level, trouble))?;
        for placed in level.objects.iter().filter(|placed| placed.is_portal()) {
            let portal = make_portal(call, room, placed).map_err(|trouble| in_file(level, trouble))?;
            links.push((level, room, placed, portal));
        }
        rooms.push(room);
    }
    for &(level, room, placed, portal) in &links {
        let by_id = |id: i64| {
            links.iter().find(|other| other.1 == room && i64::from(other.2.id) == id).map(|other| Val::from(other.3))
        };
        let to = match placed.properties.get("to") {
            None | Some(Data::Int(0)) => continue,
            Some(Data::Text(path)) if path.trim().is_empty() => continue,
            Some(Data::Text(path)) => Some(path.trim().into()),
            Some(Data::Int(id)) => by_id(*id),
            Some(_) => None,
        };
        let wrong =
            || Diagnostic::new(format!("the `to` of {} is no portal", engine.describe(portal))).help("write room/name");
        let linked =
            to.ok_or_else(|| wrong().into()).and_then(|to| engine.write_one(call.lua, portal, Kind::Portal, "to", to));
        linked.map_err(|trouble| in_file(level, trouble))?;
        engine.blame_loose_end(portal, &level.file);
    }
    for (level, &room) in levels.iter().zip(&rooms) {
        for placed in level.objects.iter().filter(|placed| !placed.is_portal()) {
            make_object(call, level, room, placed).map_err(|trouble| in_file(level, trouble))?;
        }
    }
    call.give(Val::list(rooms))
}

fn point((x, y): (f64, f64)) -> DVec3 {
    DVec3::new(x, y, 0.0)
}

fn data_of(call: &Call, properties: &Data, class: &str) -> Result<Option<Table>> {
    let Value::Table(data) = from_data(call.lua, properties)? else { return Ok(None) };
    if !class.is_empty() {
        data.raw_set("class", class)?;
    }
    Ok(Some(data))
}

fn make_room(call: &Call, level: &Level) -> Result<Id> {
    let outline =
        |shape: &tiled::Shape| Outline::new(shape.points.iter().copied().map(DVec2::from).collect(), shape.closed);
    let cells = (!level.solid.is_empty()).then(|| Map::from_cells(level.solid.iter().copied())).transpose()?;
    let making = Making {
        name: Some(level.name.as_str().into()),
        data: data_of(call, &level.properties, "")?,
        ..Making::new(Kind::Room, Id::WORLD)
    }
    .with("size", level.size.filter(|size| size.0 > 0.0 && size.1 > 0.0).map(point))
    .with("map", cells.map(|cells| Val::Cells(Arc::new(cells))))
    .with("walls", Val::Outlines(level.shapes.iter().map(outline).collect()));
    room::make_room(call.engine, call.lua, making).map(|(id, _)| id)
}

/// Which way a portal would rather face, for when two walls are as near: into the room, and across its own length.
fn facing(call: &Call, room: Id, placed: &MapObject) -> f64 {
    let (across, along) = placed.size;
    let drawn = placed.yaw + if across > along { FRAC_PI_2 } else { 0.0 };
    let Some(Room { map, size, .. }) = call.world().get(room).filter(|_| placed.yaw == 0.0) else { return drawn };
    let walled = map.map(|map| map.bounds()).filter(|(min, max)| min.cmplt(*max).all());
    let Some((min, max)) = walled.or(size.map(|size| (DVec2::ZERO, size))) else { return drawn };
    let pos = point(placed.pos);
    let sides = [(pos.x - min.x, 0.0), (max.x - pos.x, PI), (pos.y - min.y, FRAC_PI_2), (max.y - pos.y, -FRAC_PI_2)];
    let sides = &sides[if across > along { 2 } else { 0 }..if across < along { 2 } else { 4 }];
    sides.iter().min_by(|a, b| a.0.total_cmp(&b.0)).map_or(drawn, |side| side.1)
}

fn make_portal(call: &Call, room: Id, placed: &MapObject) -> Result<Id> {
    let (across, along) = placed.size;
    let name = Some(&placed.name).filter(|name| !name.is_empty()).map(|name| name.as_str().into());
    let line = Some(placed.id.into());
    let mut making = Making {
        name,
        line,
        data: data_of(call, &placed.properties, &placed.class)?,
        ..Making::new(Kind::Portal, room)
    }
    .with("pos", point(placed.pos))
    .with("yaw", facing(call, room, placed))
    .with("snap", true);
    if across.max(along) > 0.0 {
        making = making.with("width", across.max(along));
    }
    for option in ["width", "height", "one_way", "vanish", "open"] {
        making = match placed.properties.get(option) {
            Some(value) => making.with(option, call.engine.val(&from_data(call.lua, value)?)?),
            None => making,
        };
    }
    call.engine.make(call.lua, making).map(|(id, _)| id)
}

/// Tiled's own ids tell objects apart across a save, however they are named and ordered.
fn make_object(call: &Call, level: &Level, room: Id, placed: &MapObject) -> Result<()> {
    let (data, line) =
        (data_of(call, &placed.properties, &placed.class)?, hash_text(&format!("{}:{}", level.file, placed.id)));
    let mut making = Making { line: Some(line), ..Making::new(Kind::Object, Id::WORLD) }
        .with("room", room)
        .with("pos", point(placed.pos));
    if placed.yaw != 0.0 {
        making = making.with("yaw", placed.yaw);
    }
    let name = Some(placed.name.as_str()).filter(|name| !name.is_empty());
    if call.engine.stage.borrow().prefabs.contains_key(&*placed.class) {
        let identity = Some((name.unwrap_or(&placed.class).into(), Some(line)));
        call.engine.spawn(
            call.lua,
            Spawning { identity, ..Spawning::new(placed.class.as_str().into(), making.options) },
            data,
        )?;
    } else {
        call.make(Making { data, ..making }.called(name.unwrap_or(Kind::Object.name())))?;
    }
    Ok(())
}
