//! Applying to one live thing the options that were declared differently.

use ruleyard_runtime::{DVec3, EPSILON, Kind, Room};

use super::things::Merger;
use crate::engine::Record;
use crate::error::Result;
use crate::schema::convert::Convert;
use crate::schema::options::Options;
use crate::schema::schema;
use crate::schema::val::Val;

/// The writes that take a thing from one declaration to another.
pub(super) fn differences(kind: Kind, old: &Options, new: &Options) -> Options {
    let mut edits = Options::default();
    for (place, value) in &new.0 {
        if !old.at(*place).is_some_and(|old| old.means(value)) && (*value != Val::Nil || old.at(*place).is_some()) {
            edits.put(*place, value.clone());
        }
    }
    old.0
        .iter()
        .filter(|(place, value)| new.at(*place).is_none() && *value != Val::Nil)
        .for_each(|(place, _)| edits.put(*place, Val::Default));
    if edits.0.is_empty() {
        return edits;
    }
    // `pos` and `x` set the same thing, so an edit that undoes one must restate the other.
    let schema = schema(kind);
    for (whole, traits) in schema.options.iter().enumerate() {
        for part in traits.covers.iter().map(|name| schema.index_of(name)) {
            match (edits.at(whole), edits.at(part), new.at(whole), new.at(part)) {
                (Some(_), None, _, Some(value)) => edits.put(part, value.clone()),
                (_, Some(Val::Default), Some(value), _) => {
                    edits.0.retain(|edit| edit.0 != part);
                    edits.put(whole, value.clone());
                }
                _ => {}
            }
        }
    }
    edits
}

/// An object's first health is its most, unless that is declared.
fn imply_max_health(record: &Record, options: &mut Options) {
    if record.kind == Kind::Object
        && record.options.get(Kind::Object, "max_health").is_none()
        && let Some(health) = options.get(Kind::Object, "health").cloned()
    {
        options.fill(Kind::Object, "max_health", health);
    }
}

/// Maps are drawn from the top, so rows added below move every declared place north. That is no edit of an object,
/// which keeps its live place on the map. Returns that place.
fn carried_by_map(merger: &Merger, record: &Record, old: &Record) -> Option<DVec3> {
    if merger.growth.is_empty() || record.kind != Kind::Object {
        return None;
    }
    let declared = |record: &Record| DVec3::from_val(record.options.get(Kind::Object, "pos")?).ok();
    let Val::Thing(room) = *record.options.get(Kind::Object, "room")? else { return None };
    let (world, shift) = (merger.engine.world(), DVec3::Y * *merger.growth.get(&room)?);
    let live = world.pos(record.id)? + if world.room_of(record.id) == Some(room) { shift } else { DVec3::ZERO };
    (declared(old)? + shift).abs_diff_eq(declared(record)?, EPSILON).then_some(live)
}

/// Says what an edit changes.
fn tell(merger: &mut Merger, record: &Record, old: &Record, place: usize, value: &Val) {
    let (world, schema) = (merger.engine.world(), schema(record.kind));
    let (label, name, was) =
        (merger.label(record.id), schema.options[place].name, old.options.at(place).unwrap_or(&Val::Default));
    if let (Val::Record(was), Val::Record(now)) = (was, value)
        && was.len() == now.len()
        && was.iter().zip(now).all(|(a, b)| a.0 == b.0)
    {
        let edited = was.iter().zip(now).filter(|(a, b)| !a.1.means(&b.1));
        return merger.changes.changed.extend(
            edited.map(|(a, b)| format!("{label} {name}.{} {} → {}", a.0, a.1.shown(&world), b.1.shown(&world))),
        );
    }
    let (before, after) = (was.shown(&world).to_string(), value.shown(&world).to_string());
    merger.changes.changed.push(if before == after {
        format!("{label} {name}")
    } else {
        format!("{label} {name} {before} → {after}")
    });
}

/// Says what play had made of an option that an edit replaces.
fn tell_loss(merger: &mut Merger, record: &Record, old: &Record, place: usize) {
    let (world, schema) = (merger.engine.world(), schema(record.kind));
    let (name, played) = (schema.options[place].name, schema.read_option(&world, record.id, place));
    let is_from = |record: &Record| {
        let mut options = record.options.clone();
        imply_max_health(record, &mut options);
        schema.as_declared(&world, &options, place).is_none_or(|declared| declared.means(&played))
    };
    if !matches!(played, Val::Nil | Val::Other(_) | Val::Cells(_) | Val::Outlines(_))
        && !is_from(old)
        && !is_from(record)
    {
        merger.changes.dropped.push(format!("{} {name} was {}", merger.label(record.id), played.shown(&world)));
    }
}

/// `old` is the record that a living thing had; `given` is what a new one was made with. Returns whether any option
/// was written.
pub(super) fn apply(
    merger: &mut Merger,
    record: &Record,
    old: Option<&Record>,
    given: Option<&Options>,
) -> Result<bool> {
    let (id, schema, engine) = (record.id, schema(record.kind), merger.engine);
    let none = Options::default();
    let mut edits = differences(record.kind, old.map(|old| &old.options).or(given).unwrap_or(&none), &record.options);
    let height = || engine.world().get::<Room>(id).and_then(|room| room.extent()).map(|size| size.y);
    let height_before = height();
    if let Some(old) = old {
        let carried = carried_by_map(merger, record, old);
        if carried.is_some() {
            edits.remove(Kind::Object, "pos");
        }
        edits.0.iter().for_each(|(place, value)| tell(merger, record, old, *place, value));
        imply_max_health(record, &mut edits);
        edits.0.iter().for_each(|(place, _)| tell_loss(merger, record, old, *place));
        if let Some(pos) = carried {
            edits.fill(Kind::Object, "pos", pos.into());
        }
        if record.kind == Kind::Object && edits.get(Kind::Object, "room").is_some() {
            super::relocate::declared_place(record).0.into_iter().for_each(|(place, value)| edits.put(place, value));
        }
    }
    let write = |options: &Options| schema.edit(&mut engine.world_mut(), id, options);
    // An edit may clash with a value that play has set. Then the whole declaration wins, or as much of it as can.
    if !edits.0.is_empty() && write(&edits).is_err() {
        let mut whole = edits.clone();
        record
            .options
            .0
            .iter()
            .filter(|(place, _)| !schema.options[*place].fixed)
            .for_each(|(place, value)| whole.put(*place, value.clone()));
        if write(&whole).is_ok() {
            merger.changes.dropped.push(format!(
                "{} took all of its declared options, since the edit clashed with a live one",
                merger.label(id)
            ));
        } else {
            for error in
                edits.0.iter().rev().filter_map(|edit| write(&Options([edit.clone()].into_iter().collect())).err())
            {
                merger.changes.dropped.push(format!(
                    "an edit of {} was not applied: {}",
                    merger.label(id),
                    error.message
                ));
            }
        }
    }
    merger.growth.extend(height().zip(height_before).filter(|(now, was)| now != was).map(|(now, was)| (id, now - was)));
    if old.is_some_and(|old| old.code != record.code) {
        let restarts = record.kind == Kind::Task;
        if restarts {
            engine.drop_waiters(|owner| owner == id)?;
            engine.world_mut().restart(id)?;
        }
        merger.changes.changed.push(format!(
            "{} {}",
            if restarts { "restarted" } else { "the code of" },
            merger.label(id)
        ));
    }
    let mut world = engine.world_mut();
    if record.blocked != old.is_some_and(|old| old.blocked) {
        world.set_blocked(id, record.blocked)?;
    }
    if record.cancelled {
        world.destroy(id)?;
    }
    let mut program = engine.program_mut();
    program.set_origin(id, record.origin.clone());
    if let Some(prefab) = record.prefab.clone().filter(|prefab| *prefab != record.name) {
        program.set_alias(id, prefab);
    }
    Ok(!edits.0.is_empty())
}
