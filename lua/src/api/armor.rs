//! Armor, and what `ruleyard.c2a` is built on.

use std::sync::Arc;

use ruleyard_runtime::{Descriptor, Rules};

use super::call::argument;
use super::methods::Methods;
use crate::engine::{Engine, Root};
use crate::error::Result;
use crate::schema::val::{Val, record};
use crate::vm::{Frame, Outcome, Table};

pub(super) fn methods() -> Methods {
    Methods::default().with("preview", |call| {
        let (kind, zone) = call.fields(1, &["type", "zone"], |fields| {
            Ok((fields.get("type")?.unwrap_or_default(), fields.get("zone")?))
        })?;
        call.give(call.world().preview(call.id, call.get(0, "points")?, kind, zone)?)
    })
}

/// One table serves every load, so that a reload finds the same functions.
pub(super) fn c2a(engine: &Engine) -> Table<'_> {
    engine.root(Root::C2a).into_table().unwrap_or_else(|| {
        let functions = engine.lua().table();
        functions.set_functions(&[("parse", parse), ("explain", explain), ("object_with_id", object_with_id)]);
        engine.set_root(Root::C2a, &functions);
        functions
    })
}

fn parse(frame: Frame) -> Result<Outcome> {
    let engine = Engine::of(frame);
    let text = argument::<Option<Arc<str>>>(engine, &frame.get(0), "parse", "description")?;
    let whole = |number: f64| {
        if number.fract() == 0.0 && number.abs() < 9e15 { Val::Int(number as i64) } else { number.into() }
    };
    let found = text.and_then(|text| Descriptor::find(&text)).map(
        |Descriptor { version, filter, lba, points, max, .. }| {
            record! { "version": version, "filter": filter, "lba": lba, "points": whole(points), "max": whole(max) }
        },
    );
    frame.give(engine.value(&found.into(), false)?)
}

fn explain(frame: Frame) -> Result<Outcome> {
    frame.give(argument::<Rules>(Engine::of(frame), &frame.get(0), "explain", "rules")?.explain().join("\n"))
}

fn object_with_id(frame: Frame) -> Result<Outcome> {
    let engine = Engine::of(frame);
    let uuid = frame.get(0).as_name().into_owned();
    let found = engine.world_to_search().object_with_uuid(&uuid);
    frame.give(found.map(|id| engine.handle(id)))
}
