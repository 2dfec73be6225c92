//! Moving objects away from what an edit takes: their room, their floor space, or what they were attached to.

use ruleyard_runtime::{Id, Kind, Object};
use rustc_hash::FxHashMap;

use super::things::Merger;
use crate::engine::{Engine, Record};
use crate::error::Result;
use crate::schema::options::Options;
use crate::schema::schema;
use crate::schema::val::Val;

/// The options that put an object where it was declared.
pub(super) fn declared_place(record: &Record) -> Options {
    let mut place = Options::default();
    for option in ["room", "pos", "x", "y", "z"] {
        let unsaid = matches!(option, "room" | "pos").then_some(Val::Default);
        if let Some(value) = record.options.get(Kind::Object, option).cloned().or(unsaid) {
            place.set(Kind::Object, option, value);
        }
    }
    place
}

/// Frees what was only attached to an object that is being dropped.
pub(super) fn detach_others(engine: &Engine, parent: Id) -> Result<()> {
    let mut world = engine.world_mut();
    let own = format!("{}/", world.path(parent));
    let attached: Vec<Id> = world
        .held(parent)
        .filter(|&id| world.alive(id) && world.pos(id).is_some() && !world.path(id).starts_with(&own))
        .collect();
    Ok(attached
        .into_iter()
        .try_for_each(|id| world.edit(id, |object: &mut Object| (object.parent, object.worn) = (None, false)))?)
}

/// Sends back to its declared place each object that is now in a wall, or in a room that is to go.
pub(super) fn stranded_objects(merger: &mut Merger, records: &[Record], reshaped: &[Id], going: &[Id]) -> Result<()> {
    if reshaped.is_empty() && going.is_empty() {
        return Ok(());
    }
    let declared: FxHashMap<Id, &Record> = records.iter().map(|record| (record.id, record)).collect();
    let instances = merger.engine.instances();
    let spawned: FxHashMap<Id, &Record> =
        instances.iter().filter_map(|instance| instance.records.first()).map(|record| (record.id, record)).collect();
    let mut world = merger.engine.world_mut();
    for id in world.list(Kind::Object).to_vec() {
        let (Some(room), Some(pos), true) =
            (world.room_of(id), world.pos(id), world.alive(id) && world.root(id) == Some(id))
        else {
            continue;
        };
        let why = if going.contains(&room) {
            format!("{} is gone", world.path(room))
        } else if reshaped.contains(&room) && world.solid_at(room, pos) {
            "a wall is where it stood".to_owned()
        } else {
            continue;
        };
        let home = declared.get(&id).or(spawned.get(&id)).map(|record| declared_place(record));
        let home = home.filter(|home| !matches!(home.get(Kind::Object, "room"), Some(Val::Thing(room)) if going.contains(room) || !world.alive(*room)));
        if let Some(home) = &home {
            schema(Kind::Object).edit(&mut world, id, home)?;
        }
        match (home, going.contains(&room)) {
            (Some(_), _) if (world.room_of(id), world.pos(id)) == (Some(room), Some(pos)) => {}
            (Some(_), _) => {
                merger.changes.dropped.push(format!("{} went back to its declared place, since {why}", world.path(id)));
            }
            (None, true) => merger.changes.dropped.push(format!("{} was destroyed, since {why}", world.path(id))),
            (None, false) => {}
        }
    }
    Ok(())
}
