//! Routes: `world:route` and `go_to`.

use std::sync::Arc;

use ruleyard_runtime::{DVec3, Id, Kind, Order, Portal, Target, Trip};

use super::call::Call;
use crate::error::{Result, fail};
use crate::schema::convert::Convert;
use crate::schema::val::{Val, record};
use crate::vm::Value;

/// Refuses a target that is in no room.
pub(super) fn check_target(call: Call, what: &str, target: Target) -> Result<()> {
    let Target::Thing(id) = target else { return Ok(()) };
    let help = match call.world().kind(id) {
        Some(Kind::Object | Kind::Portal) => return Ok(call.world().present(id)?),
        Some(Kind::Room) => "use a point of it, and give the room beside that",
        _ if call.world().object_of(id).is_some() => "use its `object`",
        _ => "it is in no room: use a point, an object or a portal",
    };
    fail(format!("{}: `{what}` cannot be {}", call.name, call.engine.describe(id)), help)
}

pub(super) fn check_room(call: Call, what: &str, room: Option<Id>) -> Result<Option<Id>> {
    match room {
        Some(id) if call.world().kind(id) != Some(Kind::Room) => {
            fail(format!("{}: `{what}` cannot be {}", call.name, call.engine.describe(id)), "use a room")
        }
        Some(id) => Ok(call.world().present(id).map(|()| room)?),
        None => Ok(None),
    }
}

/// The room and the point of a target. `room` is that of a point.
pub(super) fn place_of(call: Call, what: &str, target: Target, room: Id) -> Result<(Id, DVec3)> {
    check_target(call, what, target)?;
    let world = call.world();
    Ok(match target {
        Target::Point(point) => (room, point),
        Target::Thing(id) => {
            let pos = world.pos(id).or_else(|| world.get::<Portal>(id).map(|portal| portal.pos));
            (world.room_of(id).unwrap_or(room), pos.unwrap_or_default())
        }
        _ => (room, DVec3::ZERO),
    })
}

/// `world:route`.
pub(super) fn find(call: Call) -> Result<Value> {
    let (from, to, room, to_room, radius) = call.fields(0, &["from", "to", "room", "to_room", "radius"], |fields| {
        let radius = fields.get("radius")?.unwrap_or(0.0);
        Ok((fields.need("from")?, fields.need("to")?, fields.get("room")?, fields.get("to_room")?, radius))
    })?;
    let (room, from) = place_of(call, "from", from, check_room(call, "room", room)?.unwrap_or(Id::MAIN))?;
    let (to_room, to) = place_of(call, "to", to, check_room(call, "to_room", to_room)?.unwrap_or(room))?;
    let mut trip = Trip::new(room, from, to_room, to);
    trip.radius = radius;
    let found = call.world().route(&trip)?;
    match found {
        Ok(route) => {
            let steps =
                route.steps.iter().map(|step| record! { "room": step.room, "pos": step.pos, "portal": step.portal });
            call.give(record! { "length": route.length, "steps": Val::list(steps) })
        }
        Err(no_way) => call.frame.push(Value::Nil).and_then(|()| call.give(Val::list(no_way.shut))),
    }
}

pub(super) fn go_to(call: Call) -> Result<Value> {
    let target = call.get(0, "target")?;
    check_target(call, "target", target)?;
    let (room, speed) =
        call.fields(1, &["room", "speed"], |fields| Ok((fields.get("room")?, fields.get::<f64>("speed")?)))?;
    let order = Arc::new(Order::GoTo { target, room: check_room(call, "room", room)? });
    call.write([("order", Some(order.to_val())), ("speed", speed.map(Val::from))])
}
