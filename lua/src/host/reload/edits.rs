//! Applying to one live thing the options that were declared differently.

use ruleyard_runtime::Kind;

use super::notes::label;
use super::relocate;
use super::things::Merger;
use crate::engine::Record;
use crate::error::Result;
use crate::schema::options::Options;
use crate::schema::schema;
use crate::schema::val::Val;

/// The writes that take a thing from one declaration to another.
pub(super) fn differences(kind: Kind, old: &Options, new: &Options) -> Options {
    let mut edits = Options::default();
    for (index, value) in &new.0 {
        if !old.at(*index).is_some_and(|old| old.is_equivalent(value))
            && (*value != Val::Nil || old.at(*index).is_some())
        {
            edits.put(*index, value.clone());
        }
    }
    old.0
        .iter()
        .filter(|(index, value)| new.at(*index).is_none() && *value != Val::Nil)
        .for_each(|(index, _)| edits.put(*index, Val::Default));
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

/// Says what an edit changes, or with a `reason` why it does not.
fn report_edit(
    merger: &mut Merger,
    record: &Record,
    old: &Record,
    (index, value): &(usize, Val),
    reason: Option<&str>,
) {
    let world = merger.engine.world();
    let name = schema(record.kind).options[*index].name;
    let mut report_edit = |field: &str, was: &Val, now: &Val| {
        let edit = || {
            let [was, now] = [was, now].map(|value| value.display(&world).to_string());
            let values = if was == now { String::new() } else { format!(" {was} → {now}") };
            format!("{} {name}{field}{values}", label(&world, record.id))
        };
        match reason {
            Some(reason) => merger.notes.unapplied.add(|| format!("{}: {reason}", edit())),
            None => merger.notes.changed.add(edit),
        }
    };
    match (old.options.at(*index).unwrap_or(&Val::Default), value) {
        (Val::Record(was), Val::Record(now))
            if was.iter().map(|field| &field.0).eq(now.iter().map(|field| &field.0)) =>
        {
            let edited = was.iter().zip(now).filter(|(a, b)| !a.1.is_equivalent(&b.1));
            edited.for_each(|(a, b)| report_edit(&format!(".{}", a.0), &a.1, &b.1));
        }
        (was, now) => report_edit("", was, now),
    }
}

/// Says what is edited and what is lost of a thing that is about to be made afresh. `record` has its id as it still is.
pub(super) fn report_recreation(merger: &mut Merger, record: &Record, old: &Record) {
    let world = merger.engine.world();
    if world.kind(record.id).is_none() {
        return;
    }
    let edits = differences(record.kind, &old.options, &record.options);
    let is_fixed = |(index, _): &&(usize, Val)| schema(record.kind).options[*index].fixed;
    if world.alive(record.id) {
        edits.0.iter().for_each(|edit| report_edit(merger, record, old, edit, None));
        for (index, _) in schema(record.kind).options.iter().enumerate().filter(|(_, option)| !option.hidden) {
            if !matches!(schema(record.kind).options[index].name, "x" | "y" | "z" | "forward") {
                report_loss(merger, record, old, index);
            }
        }
        if let Some((index, _)) = edits.0.iter().find(is_fixed) {
            let option = schema(record.kind).options[*index].name;
            merger
                .notes
                .dropped
                .add(|| format!("{} starts afresh, since its {option} is fixed", label(&world, record.id)));
        }
    } else if world.holder(record.id).is_some_and(|holder| world.alive(holder)) {
        edits.0.iter().for_each(|edit| report_edit(merger, record, old, edit, None));
        if !record.cancelled {
            merger.notes.changed.add(|| format!("brought back {}", label(&world, record.id)));
        }
    } else if merger.placed.contains(&old.holder) {
        edits.0.iter().for_each(|edit| report_edit(merger, record, old, edit, None));
    } else {
        return edits
            .0
            .iter()
            .for_each(|edit| report_edit(merger, record, old, edit, Some("play has destroyed what holds it")));
    }
    merger.placed.insert(old.id);
}

/// Says what play had made of an option that an edit replaces.
fn report_loss(merger: &mut Merger, record: &Record, old: &Record, index: usize) {
    let (world, schema) = (merger.engine.world(), schema(record.kind));
    let (name, played) = (schema.options[index].name, schema.read_option(&world, record.id, index));
    let is_from = |record: &Record| {
        let mut options = record.options.clone();
        imply_max_health(record, &mut options);
        schema.as_declared(&world, &options, index).is_none_or(|declared| declared.is_equivalent(&played))
    };
    if !matches!(played, Val::Nil | Val::Other(_) | Val::Cells(_) | Val::Outlines(_))
        && !is_from(old)
        && !is_from(record)
    {
        merger.notes.dropped.add(|| format!("{} {name} was {}", label(&world, record.id), played.display(&world)));
    }
}

/// Returns each option that could not be written, with the reason.
fn write(merger: &mut Merger, record: &Record, edits: &Options) -> Vec<(usize, String)> {
    let schema = schema(record.kind);
    let write = |options: &Options| schema.edit(&mut merger.engine.world_mut(), record.id, options);
    if write(edits).is_ok() {
        return Vec::new();
    }
    // An edit may clash with a value that play has set. Then the whole declaration wins, or as much of it as can.
    let mut whole = edits.clone();
    let writable = record.options.0.iter().filter(|(index, _)| !schema.options[*index].fixed);
    writable.for_each(|(index, value)| whole.put(*index, value.clone()));
    if write(&whole).is_ok() {
        let label = label(&merger.engine.world(), record.id);
        merger
            .notes
            .dropped
            .add(|| format!("{label} took all of its declared options, since the edit clashed with a live one"));
        return Vec::new();
    }
    let refusal = |edit: &(usize, Val)| {
        Some((edit.0, write(&Options([edit.clone()].into_iter().collect())).err()?.message.clone()))
    };
    edits.0.iter().rev().filter_map(refusal).collect()
}

/// `old` is the record that a living thing had; `given` is what a new one was made with. Returns whether any option
/// was written.
pub(super) fn apply(
    merger: &mut Merger,
    record: &Record,
    old: Option<&Record>,
    given: Option<&Options>,
) -> Result<bool> {
    let (id, engine) = (record.id, merger.engine);
    let none = Options::default();
    let mut edits = differences(record.kind, old.map(|old| &old.options).or(given).unwrap_or(&none), &record.options);
    let carried = old.and_then(|old| relocate::carry_if_unmoved(merger, record, old, &mut edits));
    let reported = if old.is_some() { edits.clone() } else { Options::default() };
    if let Some(old) = old.filter(|_| !edits.0.is_empty()) {
        imply_max_health(record, &mut edits);
        relocate::complete_move(merger, record, &mut edits);
        edits.0.iter().for_each(|(index, _)| report_loss(merger, record, old, *index));
    }
    if let Some(pos) = carried {
        edits.fill(Kind::Object, "pos", pos.into());
    }
    let refusals = if edits.0.is_empty() { Vec::new() } else { write(merger, record, &edits) };
    if let Some(old) = old {
        for edit in &reported.0 {
            let refusal = refusals.iter().find(|(index, _)| *index == edit.0);
            report_edit(merger, record, old, edit, refusal.map(|(_, reason)| &**reason));
        }
    }
    if record.cancelled && old.is_some() {
        merger.notes.changed.add(|| format!("cancelled {}", label(&engine.world(), id)));
    }
    if old.is_some_and(|old| old.blocked != record.blocked) {
        let verb = if record.blocked { "blocked" } else { "unblocked" };
        merger.notes.changed.add(|| format!("{verb} {}", label(&engine.world(), id)));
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
