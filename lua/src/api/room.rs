//! Rooms and rays.

use std::sync::Arc;

use ruleyard_runtime::{DVec3, Id, Kind, Portal, Ray, Room, Side};

use super::call::Call;
use super::methods::Methods;
use super::{common, prefab, world};
use crate::engine::{Engine, NewThing, Root};
use crate::error::{Result, fail};
use crate::schema::val::{Val, record};
use crate::vm::Value;

pub(super) fn methods() -> Methods {
    common::holder_methods()
        .with_each(&["object", "wall", "portal", "area"], common::make)
        .with("spawn", prefab::spawn)
        .with("objects", world::objects)
        .with("portals", |call| call.give(Val::list(call.world().portals(call.id).iter().copied())))
        .with("walls", |call| call.give(Val::list(call.world().walls(call.id).iter().copied())))
        .with("find", find)
        .with("solid_at", |call| call.get(0, "pos").and_then(|pos| call.give(call.world().solid_at(call.id, pos))))
}

/// `world:room`.
pub(super) fn make(call: Call) -> Result<Value> {
    make_room(call.engine, call.new_thing(Kind::Room)?).map(|(_, handle)| handle)
}

/// A room named `main` is the one that is always there.
pub(super) fn make_room<'a>(engine: &'a Engine, new: NewThing) -> Result<(Id, Value<'a>)> {
    if new.name.as_deref() != Some("main") {
        return engine.make(new);
    }
    engine.write(Id::MAIN, new.options)?;
    if let Some(data) = new.data {
        engine.store(Root::Data, Id::MAIN, data);
    }
    Ok((Id::MAIN, engine.handle(Id::MAIN)))
}

fn find(call: Call) -> Result<Value> {
    let text: Arc<str> = call.get(0, "character")?;
    let [mark] = text.chars().collect::<Vec<_>>()[..] else {
        return fail(format!("find: `character` cannot be \"{text}\""), "use one character of the map");
    };
    let map = call.world().get::<Room>(call.id).and_then(|room| room.map);
    call.give(Val::list(map.iter().flat_map(|map| map.find(mark))))
}

pub(super) fn adjoin(call: Call) -> Result<Value> {
    let a = call.thing(0, "a", Kind::Room)?;
    let b = call.thing(1, "b", Kind::Room)?;
    let side: Side = call.get(2, "side")?;
    let [near, far] = call.world().adjoining(a, b, side)?;
    let portal_in = |room, side: Side, portal: Portal| {
        let new = NewThing { name: Some(side.name().into()), ..NewThing::new(Kind::Portal, room) };
        new.with("pos", portal.pos).with("yaw", portal.yaw).with("width", portal.width)
    };
    let (far, _) = call.engine.make(portal_in(b, side.opposite(), far))?;
    call.make(portal_in(a, side, near).with("to", far))
}

pub(super) fn raycast(call: Call) -> Result<Value> {
    let ray = call.fields(0, &["room", "from", "direction", "range", "portals", "ignore"], |fields| {
        let mut ray =
            Ray::new(fields.get("room")?.unwrap_or(Id::MAIN), fields.need::<DVec3>("from")?, fields.need("direction")?);
        ray.range = fields.get("range")?.unwrap_or(ray.range);
        ray.portals = fields.get("portals")?.unwrap_or(ray.portals);
        ray.ignore = match fields.raw("ignore") {
            Val::List(_) => fields.need::<Arc<[Id]>>("ignore")?.to_vec(),
            _ => fields.get("ignore")?.into_iter().collect(),
        };
        Ok(ray)
    })?;
    let hit = call.world().raycast(&ray)?;
    call.give(hit.map(|hit| record! { "object": hit.object, "room": hit.room, "pos": hit.pos, "normal": hit.normal, "distance": hit.distance }))
}
