//! Applying to one live thing the options that were declared differently.

use ruleyard_runtime::Kind;

use super::things::Merger;
use crate::api::{Options, Val, spec};
use crate::engine::{Record, Result};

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
    let spec = spec(kind);
    for (whole, traits) in spec.options.iter().enumerate() {
        for part in traits.covers.iter().map(|name| spec.place(name)) {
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

/// What follows from an object's edits, though it was not written.
fn consequences(record: &Record, edits: &mut Options) {
    const KIND: Kind = Kind::Object;
    if record.kind != KIND {
        return;
    }
    if let Some(health) =
        edits.get(KIND, "health").cloned().filter(|_| record.options.get(KIND, "max_health").is_none())
    {
        edits.fill(KIND, "max_health", health);
    }
    if edits.get(KIND, "room").is_some() {
        super::rescue::declared_place(record).0.into_iter().for_each(|(place, value)| edits.put(place, value));
    }
}

/// Says what an edit changes, and what play had made of it.
fn tell(merger: &mut Merger, record: &Record, old: &Record, place: usize, value: &Val) {
    let (world, spec) = (merger.engine.world.borrow(), spec(record.kind));
    let (label, name, was) =
        (merger.label(record.id), spec.options[place].name, old.options.at(place).unwrap_or(&Val::Default));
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
    let played = spec.read_option(&world, record.id, place);
    let is_plain = matches!(played, Val::Bool(_) | Val::Int(_) | Val::Float(_) | Val::Vector(_) | Val::Thing(_));
    let declared = if *was == Val::Default { spec.default_of(place) } else { was.clone() };
    if is_plain && !played.means(&declared) && !played.means(value) {
        merger.changes.dropped.push(format!("{label} {name} was {}", played.shown(&world)));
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
    let (id, spec, engine) = (record.id, spec(record.kind), merger.engine);
    let none = Options::default();
    let mut edits = differences(record.kind, old.map(|old| &old.options).or(given).unwrap_or(&none), &record.options);
    if let Some(old) = old {
        edits.0.iter().for_each(|(place, value)| tell(merger, record, old, *place, value));
        consequences(record, &mut edits);
    }
    let write = |options: &Options| spec.edit(&mut engine.world.borrow_mut(), id, options);
    // An edit may clash with a value that play has set. Then the whole declaration wins, or as much of it as can.
    if !edits.0.is_empty() && write(&edits).is_err() {
        let mut whole = edits.clone();
        record
            .options
            .0
            .iter()
            .filter(|(place, _)| !spec.options[*place].fixed)
            .for_each(|(place, value)| whole.put(*place, value.clone()));
        if write(&whole).is_ok() {
            merger.changes.dropped.push(format!(
                "{} took all of its declared options, since the edit clashed with a live one",
                merger.label(id)
            ));
        } else {
            for trouble in
                edits.0.iter().rev().filter_map(|edit| write(&Options([edit.clone()].into_iter().collect())).err())
            {
                merger.changes.dropped.push(format!(
                    "an edit of {} was not applied: {}",
                    merger.label(id),
                    trouble.0.message
                ));
            }
        }
    }
    if old.is_some_and(|old| old.code != record.code) {
        let restarts = record.kind == Kind::Task;
        if restarts {
            engine.drop_waiters(|owner| owner == id)?;
            engine.world.borrow_mut().restart(id)?;
        }
        merger.changes.changed.push(format!(
            "{} {}",
            if restarts { "restarted" } else { "the code of" },
            merger.label(id)
        ));
    }
    let mut world = engine.world.borrow_mut();
    if record.blocked != old.is_some_and(|old| old.blocked) {
        world.set_blocked(id, record.blocked)?;
    }
    if record.cancelled {
        world.destroy(id)?;
    }
    let mut stage = engine.stage.borrow_mut();
    stage.set_origin(id, record.origin.clone());
    stage.aliases.extend(record.prefab.clone().filter(|prefab| *prefab != record.name).map(|prefab| (id, prefab)));
    Ok(!edits.0.is_empty())
}
