//! Where an edit leaves objects: on their marks as a map grows, and away from the room, floor or parent that it takes.

use ruleyard_runtime::{DVec3, EPSILON, Id, Kind, Object, Portal};
use rustc_hash::{FxHashMap, FxHashSet};

use super::maps::declared_pos;
use super::things::Merger;
use crate::engine::{Engine, Record};
use crate::error::Result;
use crate::schema::options::Options;
use crate::schema::schema;
use crate::schema::val::Val;

/// The options that put an object where it was declared.
fn declared_place(record: &Record) -> Options {
    let mut place = Options::default();
    for option in ["room", "pos", "x", "y", "z"] {
        let unsaid = matches!(option, "room" | "pos").then_some(Val::Default);
        if let Some(value) = record.options.get(Kind::Object, option).cloned().or(unsaid) {
            place.set(Kind::Object, option, value);
        }
    }
    place
}

/// A declared position means something only in the declared room, so an edit of either takes the object to both.
pub(super) fn complete_move(merger: &mut Merger, record: &Record, edits: &mut Options) {
    let is_edited = |option| edits.get(Kind::Object, option).is_some();
    if record.kind != Kind::Object || !["room", "pos", "x", "y"].into_iter().any(is_edited) {
        return;
    }
    merger.placed.insert(record.id);
    let world = merger.engine.world();
    let has_left = world.root(record.id) == Some(record.id) && world.room_of(record.id) != Some(declared_pos(record).0);
    if has_left || is_edited("room") {
        declared_place(record).0.into_iter().for_each(|(index, value)| edits.put(index, value));
    }
}

/// A declared position that has only moved with its map is no edit, and is taken out of `edits`. Returns where the object
/// is to be, if it is still in that room.
pub(super) fn carry_if_unmoved(
    merger: &mut Merger,
    record: &Record,
    old: &Record,
    edits: &mut Options,
) -> Option<DVec3> {
    if merger.shifts.is_empty() || record.kind != Kind::Object {
        return None;
    }
    let ((room, was), (new_room, now)) = (declared_pos(old), declared_pos(record));
    let shift = merger.shifts.get(&room).filter(|_| room == new_room)?;
    let (was, now) = (was?, now?);
    let world = merger.engine.world();
    let live = world.pos(record.id).filter(|_| world.room_of(record.id) == Some(room));
    let carried = if (was + shift.at(was)).abs_diff_eq(now, EPSILON) {
        live.map(|live| live + shift.at(live))
    } else if (was + shift.growth()).abs_diff_eq(now, EPSILON) {
        live.map(|live| live + shift.growth())
    } else {
        // Coordinates that the text gives outright hold for as long as the object stands at them.
        merger.placed.extend((live == Some(was)).then_some(record.id));
        return None;
    };
    edits.remove(Kind::Object, "pos");
    merger.placed.extend(carried.map(|_| record.id));
    carried.filter(|&pos| Some(pos) != live && world.root(record.id) == Some(record.id))
}

/// Keeps on its cell each object that the edit has not placed, and each portal that play has made.
pub(super) fn carry_with_maps(merger: &Merger, records: &[Record]) -> Result<()> {
    if merger.shifts.is_empty() {
        return Ok(());
    }
    let declared: FxHashSet<Id> = records.iter().map(|record| record.id).collect();
    let mut world = merger.engine.world_mut();
    for id in [world.list(Kind::Object), world.list(Kind::Portal)].concat() {
        let shift = world.room_of(id).and_then(|room| merger.shifts.get(&room));
        let Some(shift) = shift.filter(|_| world.alive(id) && !merger.placed.contains(&id)) else { continue };
        if let Some(pos) = world.pos(id).filter(|&pos| world.root(id) == Some(id) && shift.at(pos) != DVec3::ZERO) {
            world.set_pos(id, pos + shift.at(pos))?;
        } else if world.kind(id) == Some(Kind::Portal)
            && !declared.contains(&id)
            && world.holder(id) == world.room_of(id)
        {
            world.edit(id, |portal: &mut Portal| portal.pos += shift.at(portal.pos))?;
        }
    }
    Ok(())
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
pub(super) fn move_stranded_objects(
    merger: &mut Merger,
    records: &[Record],
    reshaped: &[Id],
    going: &[Id],
) -> Result<()> {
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
                merger.notes.dropped.add(|| format!("{} went back to its declared place, since {why}", world.path(id)));
            }
            (None, true) => merger.notes.dropped.add(|| format!("{} was destroyed, since {why}", world.path(id))),
            (None, false) => {}
        }
    }
    Ok(())
}
