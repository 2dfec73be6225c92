//! Rooms, walls, portals and rays.

use std::sync::Arc;

use mlua::Value;
use ruleyard_runtime::{DVec3, EventKind, Id, Kind, Map, Outline, Portal, Ray, Room, Side, Wall};

use super::{Call, Convert, Fix, Spec, Val, common, opt, prefab, record, world};
use crate::engine::{Engine, Making, Result, fail, place};

pub(super) fn rooms() -> Spec {
    type K = Room;
    let outlines = super::Opt {
        traits: super::Traits { name: "walls", hidden: true, ..Default::default() },
        get: |room: &K| Val::Outlines(room.outlines.clone()),
        set: |room, value| {
            room.outlines =
                if let Val::Outlines(outlines) = value { outlines.clone() } else { Arc::<[Outline]>::default() };
            Ok(())
        },
        copy: |room, other| room.outlines.clone_from(&other.outlines),
    };
    Spec::new(vec![opt!(size), opt!(map), outlines, opt!(gravity), opt!(light), opt!(color)])
        .with_data()
        .holder()
        .methods(&["object", "wall", "portal"], common::make)
        .method("spawn", prefab::spawn)
        .method("objects", world::objects)
        .method("find", find)
        .method("solid_at", |call| call.get(0, "pos").and_then(|pos| call.give(call.world().solid_at(call.id, pos))))
}

pub(super) fn walls() -> Spec {
    type K = Wall;
    Spec::new(vec![opt!(from).required(), opt!(to).required(), opt!(open)])
        .field("room", |world, id| world.room_of(id).into())
}

pub(super) fn portals() -> Spec {
    type K = Portal;
    let options = vec![
        opt!(pos),
        opt!(yaw),
        opt!(pitch),
        opt!(width),
        opt!(height),
        opt!(room),
        opt!(to),
        opt!(one_way),
        opt!(vanish),
        opt!(open),
        opt!(snap),
    ];
    Spec::new(options).with_data().events(&[EventKind::Cross])
}

/// `world:room`.
pub(super) fn make(call: &Call) -> Result<Value> {
    make_room(call.engine, call.lua, call.making(Kind::Room)?).map(|(_, handle)| handle)
}

/// A room named `main` is the one that is always there.
pub(super) fn make_room(engine: &Engine, lua: &mlua::Lua, making: Making) -> Result<(Id, Value)> {
    if making.name.as_deref() != Some("main") {
        return engine.make(lua, making);
    }
    engine.write(lua, Id::MAIN, making.options)?;
    if let Some(data) = making.data {
        engine.stage.borrow().shelves.data.raw_set(place(Id::MAIN), data)?;
    }
    Ok((Id::MAIN, engine.handle(Id::MAIN)?))
}

fn find(call: &Call) -> Result<Value> {
    let text: Arc<str> = call.get(0, "character")?;
    let [mark] = text.chars().collect::<Vec<_>>()[..] else {
        return fail(format!("find: `character` cannot be \"{text}\""), "use one character of the map");
    };
    let map = call.world().get::<Room>(call.id).and_then(|room| room.map);
    call.give(Val::list(map.iter().flat_map(|map| map.find(mark))))
}

pub(super) fn adjoin(call: &Call) -> Result<Value> {
    let (a, b, side): (_, _, Side) =
        (call.thing(0, "a", Kind::Room)?, call.thing(1, "b", Kind::Room)?, call.get(2, "side")?);
    let [near, far] = call.world().adjoining(a, b, side)?;
    let making = |room, side: Side, portal: Portal| {
        let making = Making { name: Some(side.name().into()), ..Making::new(Kind::Portal, room) };
        making.with("pos", portal.pos).with("yaw", portal.yaw).with("width", portal.width)
    };
    let (far, _) = call.engine.make(call.lua, making(b, side.opposite(), far))?;
    call.make(making(a, side, near).with("to", far))
}

pub(super) fn raycast(call: &Call) -> Result<Value> {
    let ray = call.fields(0, &["room", "from", "direction", "range", "portals", "ignore"], |fields| {
        let mut ray =
            Ray::new(fields.get("room")?.unwrap_or(Id::MAIN), fields.need::<DVec3>("from")?, fields.need("direction")?);
        (ray.range, ray.portals) =
            (fields.get("range")?.unwrap_or(ray.range), fields.get("portals")?.unwrap_or(ray.portals));
        ray.ignore = match fields.raw("ignore") {
            Val::List(_) => fields.need::<Arc<[Id]>>("ignore")?.to_vec(),
            _ => fields.get("ignore")?.into_iter().collect(),
        };
        Ok(ray)
    })?;
    let hit = call.world().raycast(&ray)?;
    call.give(hit.map(|hit| record! { "object": hit.object, "room": hit.room, "pos": hit.pos, "normal": hit.normal, "distance": hit.distance }))
}

impl Convert for Arc<Map> {
    fn from_val(value: &Val) -> Result<Self, Fix> {
        match value {
            Val::Cells(map) => Ok(map.clone()),
            Val::Text(text) => Map::from_text(text).map(Self::new).map_err(|error| error.to_string()),
            _ => Err("use text in [[ ]], with # for a wall".to_owned()),
        }
    }

    fn to_val(&self) -> Val {
        self.text().map_or_else(|| Val::Cells(self.clone()), Into::into)
    }
}
