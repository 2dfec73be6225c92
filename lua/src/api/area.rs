//! Areas.

use ruleyard_runtime::{Area, Id, Kind, Target};

use super::call::Call;
use super::methods::Methods;
use super::{route, sensing};
use crate::engine::NewThing;
use crate::error::Result;
use crate::schema::val::Val;
use crate::vm::Value;

pub(super) fn methods() -> Methods {
    Methods::default()
        .with("objects", |call| call.give(Val::list(call.world().inside(call.id))))
        .with("contains", contains)
        .with("why", |call| sensing::why(call, "object", Kind::Object))
}

/// `world:area`.
pub(super) fn make_in_main(call: Call) -> Result<Value> {
    call.make(NewThing { holder: Id::MAIN, ..call.new_thing(Kind::Area)? })
}

fn contains(call: Call) -> Result<Value> {
    let target = call.get(0, "target")?;
    if matches!(target, Target::Thing(id) if !call.world().alive(id)) {
        return call.give(false);
    }
    let own = call.world().room_of(call.id).unwrap_or(Id::MAIN);
    let (room, pos) = route::place_of(call, "target", target, own)?;
    let area: Area = call.world().get(call.id).unwrap_or_default();
    call.give(room == own && area.shape().is_some_and(|shape| shape.contains(pos.truncate())))
}
