//! Objects and their standing orders.

use std::sync::Arc;

use ruleyard_runtime::{DVec3, Facing, Frame, Kind, Object, Order, Steering, Target};

use super::call::Call;
use super::methods::Methods;
use super::{common, hit, messages, prefab, route, scans};
use crate::diagnostic::Diagnostic;
use crate::engine::report::What;
use crate::error::{Result, fail};
use crate::schema::convert::{Convert, Fields, Fix};
use crate::schema::val::Val;
use crate::vm::Value;

pub(super) fn methods() -> Methods {
    common::mount_methods()
        .with_each(&["object", "armor"], common::make)
        .with("spawn", prefab::spawn)
        .with("attach", attach)
        .with("detach", detach)
        .with("move", |call| call.get(0, "delta").and_then(|delta| call.act(|world| world.move_by(call.id, delta))))
        .with("move_to", move_to)
        .with("go_to", route::go_to)
        .with("patrol", patrol)
        .with("steer", steer)
        .with("face", face)
        .with("stop", stop)
        .with_each(&["bearing", "distance", "can_see"], measure)
        .with("scan", scans::scan)
        .with("damage", hit::damage)
        .with("say", messages::say)
        .with("listen", messages::listen)
}

fn target(call: Call) -> Result<Target> {
    match call.get(0, "target")? {
        Target::Thing(id) if !matches!(call.world().kind(id), Some(Kind::Object | Kind::Portal)) => fail(
            format!("{}: `target` cannot be {}", call.name, call.engine.describe(id)),
            "use a point, an object or a portal",
        ),
        target => Ok(target),
    }
}

fn speed(fields: &Fields) -> Result<Option<Val>, Fix> {
    Ok(fields.get::<f64>("speed")?.map(Val::from))
}

fn move_to(call: Call) -> Result<Value> {
    let order = Arc::new(Order::MoveTo(target(call)?));
    call.write([("order", Some(order.to_val())), ("speed", call.fields(1, &["speed"], speed)?)])
}

fn patrol(call: Call) -> Result<Value> {
    let (speed, repeat, pause, routed, room) =
        call.fields(1, &["speed", "loop", "pause", "route", "room"], |fields| {
            let repeat = fields.get("loop")?.unwrap_or(true);
            let pause = fields.get("pause")?.unwrap_or(0.0);
            Ok((speed(fields)?, repeat, pause, fields.get("route")?.unwrap_or(false), fields.get("room")?))
        })?;
    let has_things = |stops: Arc<[Target]>| stops.iter().any(|stop| matches!(stop, Target::Thing(_)));
    let order = if routed {
        let stops = call.get::<Arc<[Target]>>(0, "points")?.to_vec();
        stops.iter().try_for_each(|&stop| route::check_target(call, "points", stop))?;
        Order::RoutedPatrol { stops, room: route::check_room(call, "room", room)?, repeat, pause }
    } else if room.is_some() || call.get(0, "points").is_ok_and(has_things) {
        return fail("patrol: in straight lines, it goes only to points of its own room", "add `route = true`");
    } else {
        Order::Patrol { points: call.get::<Arc<[DVec3]>>(0, "points")?.to_vec(), repeat, pause }
    };
    call.write([("order", Some(Arc::new(order).to_val())), ("speed", speed)])
}

fn steer(call: Call) -> Result<Value> {
    let (speed, steering) =
        call.fields(0, &["speed", "keys"], |fields| Ok((speed(fields)?, fields.get::<Arc<Steering>>("keys")?)))?;
    call.write([("steering", Some(steering.unwrap_or_default().to_val())), ("speed", speed)])
}

fn face(call: Call) -> Result<Value> {
    let target = target(call)?;
    if let Some(rate) = call.fields(1, &["rate"], |fields| fields.get("rate"))? {
        return call.write([("facing", Some(Arc::new(Facing::new(target, rate)).to_val()))]);
    }
    let aim = call.world().aim(call.id, target);
    call.write([
        ("facing", Some(Val::Nil)),
        ("yaw", aim.map(|aim| aim.0.into())),
        ("pitch", aim.map(|aim| aim.1.into())),
    ])
}

fn stop(call: Call) -> Result<Value> {
    let object = call.world().get::<Object>(call.id).unwrap_or_default();
    // With no order to end, it stops whatever is moving it.
    let halts = object.order.is_none() && object.facing.is_none() && object.parent.is_none();
    call.write([("order", Some(Val::Nil)), ("facing", Some(Val::Nil)), ("vel", halts.then(|| DVec3::ZERO.into()))])
}

fn attach(call: Call) -> Result<Value> {
    let parent = call.thing(0, "parent", Kind::Object)?;
    let (offset, worn, yaw, drop) = call.fields(1, &["offset", "worn", "yaw", "drop"], |fields| {
        Ok((fields.get::<DVec3>("offset")?, fields.get("worn")?, fields.get("yaw")?, fields.get::<bool>("drop")?))
    })?;
    warn_if_gone_with_parent(call);
    call.write([
        ("parent", Some(parent.into())),
        ("offset", Some(offset.unwrap_or_default().into())),
        ("worn", Some(worn.unwrap_or(false).into())),
        ("drop", Some(drop.unwrap_or(false).into())),
        ("yaw", Some(yaw.unwrap_or(0.0_f64).into())),
        ("pitch", Some(0.0.into())),
        ("order", Some(Val::Nil)),
    ])
}

/// The warning is left out of the hash, which covers only what a script logs itself.
fn warn_if_gone_with_parent(call: Call) {
    let world = call.world();
    let parent = world.holder(call.id).filter(|&parent| world.kind(parent) == Some(Kind::Object));
    if let Some(parent) = parent.filter(|&parent| !world.alive(parent) && !world.is_gone(call.id)) {
        let warning = Diagnostic::new(format!(
            "`{}` comes too late: {} was destroyed with {}",
            call.name,
            world.describe(call.id),
            world.describe(parent)
        ));
        let warning = warning.help("to have it outlive what carries it, use attach(parent, { drop = true })");
        call.engine.report(Some(call.id), What::Warn(call.engine.at_caller(warning)));
    }
}

fn detach(call: Call) -> Result<Value> {
    warn_if_gone_with_parent(call);
    call.write([("parent", Some(Val::Nil)), ("worn", Some(false.into())), ("drop", Some(false.into()))])
}

/// `bearing`, `distance` and `can_see`.
fn measure(call: Call) -> Result<Value> {
    let target = target(call)?;
    let world = call.world();
    let way = || world.way_to(call.id, target);
    match call.name {
        "can_see" => call.give(world.can_see(call.id, target)),
        "distance" => call.give(way().map_or(f64::INFINITY, DVec3::length)),
        _ => call.give(way().map(|way| Frame::angles(way, world.heading(call.id, 0.0, 0.0).unwrap_or_default().0).0)),
    }
}
