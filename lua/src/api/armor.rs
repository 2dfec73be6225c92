//! Armor, and what `ruleyard.c2a` is built on.

use std::sync::Arc;

use mlua::{Lua, Table, Value};
use ruleyard_runtime::{Armor, DVec3, Descriptor, Kind, RuleError, Rules, Volume, lba_channel};

use super::{Convert, Fields, Fix, Spec, Val, opt, record};
use crate::engine::Engine;

pub(super) fn spec() -> Spec {
    type K = Armor;
    let options = vec![
        opt!(max),
        // An edit that no longer gives `points` keeps those that play has left.
        super::Opt { copy: |_, _| {}, ..opt!(points) },
        opt!(rules),
        opt!(persistent),
        opt!(lifetime),
        opt!(lba),
        opt!(consumables),
        opt!(size),
        opt!(volumes),
    ];
    Spec::new(options)
        .field("edition", |world, id| world.get::<K>(id).map(|armor| armor.edition().name()).into())
        .field("filter", |world, id| world.filter(id).into())
        .field("lba_channel", |world, id| {
            world.object_of(id).and_then(|object| world.uuid(object)).map(|uuid| lba_channel(&uuid)).into()
        })
        .field("consumables_left", |world, id| Val::list(world.consumables_left(id).iter().copied()))
        .method("preview", |call| {
            let (kind, zone) = call.fields(1, &["type", "zone"], |fields| {
                Ok((fields.get("type")?.unwrap_or_default(), fields.get("zone")?))
            })?;
            call.give(call.world().preview(call.id, call.get(0, "points")?, kind, zone)?)
        })
}

pub(super) fn c2a(engine: &Engine, lua: &Lua) -> mlua::Result<Table> {
    if let Some(made) = lua.named_registry_value("c2a")? {
        return Ok(made);
    }
    let binder = engine.binder();
    let parse = binder.function(lua, |engine, lua, text: Value| {
        let found = engine
            .argument::<Option<Arc<str>>>(&text, "parse", "description")?
            .and_then(|text| Descriptor::find(&text));
        let whole = |number: f64| {
            if number.fract() == 0.0 && number.abs() < 9e15 { Val::Int(number as i64) } else { number.into() }
        };
        let found = found.map(|Descriptor { version, filter, lba, points, max, .. }| {
            record! { "version": version, "filter": filter, "lba": lba, "points": whole(points), "max": whole(max) }
        });
        Ok(engine.value(lua, &found.into(), false)?)
    })?;
    let explain = binder.function(lua, |engine, _, rules: Value| {
        Ok(engine.argument::<Rules>(&rules, "explain", "rules")?.explain().join("\n"))
    })?;
    let with_id = binder.function(lua, |engine, lua, uuid: String| {
        let world = engine.world.borrow();
        let found = world
            .list(Kind::Object)
            .iter()
            .copied()
            .find(|&id| world.alive(id) && world.uuid(id).as_ref() == Some(&uuid));
        Ok(engine.value(lua, &found.into(), false)?)
    })?;
    // One table serves every load, so that a reload finds the same functions.
    let made = lua.create_table_from([("parse", parse), ("explain", explain), ("object_with_id", with_id)])?;
    lua.set_named_registry_value("c2a", &made).map(|()| made)
}

impl Convert for Rules {
    fn from_val(value: &Val) -> Result<Self, Fix> {
        let text = Option::<Arc<str>>::from_val(value)?.unwrap_or_default();
        text.parse().map_err(|error: RuleError| format!("{error}; {}", error.help))
    }

    fn to_val(&self) -> Val {
        self.to_string().into()
    }
}

impl Convert for Volume {
    fn from_val(value: &Val) -> Result<Self, Fix> {
        if let Val::List(items) = value
            && let [zone, offset, radius] = &items[..]
        {
            return Ok(Self::new(i64::from_val(zone)?, DVec3::from_val(offset)?, f64::from_val(radius)?));
        }
        let fields = Fields::of(value, &["zone", "offset", "radius"])?;
        Ok(Self::new(
            fields.need("zone")?,
            fields.get("offset")?.unwrap_or_default(),
            fields.get("radius")?.unwrap_or(0.0),
        ))
    }

    fn to_val(&self) -> Val {
        record! { "zone": self.zone, "offset": self.offset, "radius": self.radius }
    }
}
