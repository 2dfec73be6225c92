//! Sensors.

use std::cell::Cell;

use ruleyard_runtime::{Detection, Kind};

use super::call::Call;
use super::methods::Methods;
use crate::engine::{Engine, Root, side_index};
use crate::error::Result;
use crate::schema::val::Val;
use crate::vm::Value;

pub(super) fn methods() -> Methods {
    Methods::default().with("detected", |call| Ok(detected(call))).with("why", |call| why(call, "tag", Kind::Tag))
}

pub(super) fn register(engine: &Engine) {
    engine.set_root(Root::DetectionShape, engine.lua().shape(&["tag", "object", "distance", "pos", "strength"]));
}

/// Scripts call it for every sensor in every tick, so it goes straight from the world to the tables.
fn detected(call: Call) -> Value {
    thread_local! {
        static BUFFER: Cell<Vec<Detection>> = const { Cell::new(Vec::new()) };
    }
    let lua = call.engine.lua();
    let shape = call.engine.table(Root::DetectionShape);
    let handles = call.engine.table(Root::Handles);
    let handle = |id| handles.item(side_index(id));
    let mut detections = BUFFER.take();
    call.world().detected_into(call.id, &mut detections);
    let list = lua.list(detections.iter().map(|seen| {
        lua.record(&shape, [&handle(seen.tag), &handle(seen.object), &seen.distance, &seen.pos, &seen.strength])
    }));
    BUFFER.set(detections);
    Value::Table(list)
}

pub(super) fn why<'a>(call: Call<'a>, what: &str, kind: Kind) -> Result<Value<'a>> {
    let verdict = call.world().why(call.id, call.thing(0, what, kind)?)?;
    call.give(Val::list(verdict.misses.iter().map(|miss| miss.condition)))
}
