//! `world`.

use std::sync::Arc;

use mlua::Value;
use ruleyard_runtime::{Config, EventKind, Id, Kind, Moderation};

use super::{Call, Convert, Fields, Fix, Spec, Val, common, opt, prefab, record, room, tiled, time};
use crate::engine::{Making, Result, fail};
use crate::formats::data::Data;

pub(super) fn spec() -> Spec {
    use EventKind::{Click, Combat, Finish, Flag, Reload, Start, Tick};
    type K = Config;
    // `configure` takes the seed out, since the whole declaration has to run again under it.
    let seed = super::Opt {
        traits: super::Traits { name: "seed", fixed: true, ..Default::default() },
        get: |config: &K| Val::Int(config.seed as i64),
        set: |_, _| Ok(()),
        copy: |_, _| {},
    };
    Spec::new(vec![
        opt!(title),
        opt!(rate),
        seed,
        opt!(scan_range),
        opt!(scan_results),
        opt!(max_impact),
        opt!(moderation).hidden(),
    ])
    .field("tick", |world, _| Val::Int(world.tick() as i64))
    .field("time", |world, _| world.time().into())
    .kept_in_lua("results")
    .holder()
    .method("object", common::make)
    .method("configure", configure)
    .method("room", room::make)
    .method("objects", objects)
    .method("prefab", prefab::define)
    .method("spawn", prefab::spawn)
    .method("key", time::bind_key)
    .method("show", time::show)
    .method("finish", finish)
    .method("adjoin", room::adjoin)
    .method("tiled", tiled::load)
    .method("raycast", room::raycast)
    .method("moderate", |call| call.write([("moderation", Some(call.engine.val(&call.arguments[0])?))]))
    .methods(&["block", "unblock"], |call| {
        let owner = call.thing(0, "owner", Kind::Object)?;
        Ok(call.engine.world.borrow_mut().set_blocked(owner, call.name == "block").map(|()| Value::Nil)?)
    })
    .events(&[Start, Tick, Reload, Finish, Click, Combat, Flag])
}

fn configure(call: &Call) -> Result<Value> {
    let mut options = call.engine.parse(Making::new(Kind::World, Id::WORLD), &call.arguments[0])?.options;
    if let Some(seed) = options.get(Kind::World, "seed") {
        let Some(seed) = i64::from_val(seed).ok().and_then(|seed| u64::try_from(seed).ok()) else {
            return fail(format!("`seed` cannot be {}", seed.shown(&call.world())), "use a whole number, 0 or more");
        };
        if !call.engine.declaring.borrow().loading {
            return fail("`seed` cannot change during play", "configure it at the top level, or pass --seed");
        }
        call.engine.stage.borrow_mut().asked_seed = Some(seed);
        options.remove(Kind::World, "seed");
    }
    call.engine.write(call.lua, Id::WORLD, options).map(|()| Value::Nil)
}

/// `world:objects([name])` and `room:objects([name])`.
pub(super) fn objects(call: &Call) -> Result<Value> {
    let name: Option<Arc<str>> = call.get(0, "name")?;
    let (world, stage) = (call.world(), call.engine.stage.borrow());
    let named =
        |id: &Id| name.as_ref().is_none_or(|name| **name == *world.name(*id) || stage.aliases.get(id) == Some(name));
    let found = world.objects().filter(|&id| call.id == Id::WORLD || world.room_of(id) == Some(call.id)).filter(named);
    call.give(Val::list(found))
}

fn finish(call: &Call) -> Result<Value> {
    let results = match call.engine.data(&call.arguments[0], "`results`")? {
        Data::Nil => Vec::new(),
        Data::List(items) if items.is_empty() => Vec::new(),
        Data::Map(pairs) => pairs,
        other => {
            return fail(format!("finish: `results` cannot be {other}"), "use a table of named values: { score = 3 }");
        }
    };
    if let Some((key, _)) = results.iter().find(|(_, value)| matches!(value, Data::List(_) | Data::Map(_))) {
        return fail(
            format!("finish: the result `{key}` is a table"),
            "results are flat: use numbers, strings and booleans",
        );
    }
    if call.engine.stage.borrow().results.is_none() && !call.engine.declaring.borrow().rehearsing {
        call.engine.world.borrow_mut().note(&Data::Map(results.clone()).to_string());
        call.engine.stage.borrow_mut().results =
            Some(results.into_iter().map(|(key, value)| (key.to_string(), value)).collect());
    }
    Ok(Value::Nil)
}

impl Convert for Moderation {
    fn from_val(value: &Val) -> Result<Self, Fix> {
        let fields = Fields::of(value, &["limit", "window", "block", "refund"])?;
        let mut moderation = Self::new(fields.need("limit")?, fields.need("window")?);
        (moderation.block, moderation.refund) =
            (fields.get("block")?.unwrap_or(false), fields.get("refund")?.unwrap_or(false));
        Ok(moderation)
    }

    fn to_val(&self) -> Val {
        record! { "limit": self.limit, "window": self.window, "block": self.block, "refund": self.refund }
    }
}
