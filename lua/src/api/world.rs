//! `world`.

use std::sync::Arc;

use ruleyard_runtime::{Id, Kind};

use super::call::{Call, parse_options};
use super::methods::Methods;
use super::{area, common, effect, prefab, room, route, tiled, time};
use crate::engine::NewThing;
use crate::error::{Result, fail};
use crate::formats::data::Data;
use crate::schema::convert::Convert;
use crate::vm::Value;
use crate::wording;

pub(super) fn methods() -> Methods {
    common::holder_methods()
        .with("object", common::make)
        .with("area", area::make_in_main)
        .with("configure", configure)
        .with("room", room::make)
        .with("objects", objects)
        .with("prefab", prefab::define)
        .with("effect", effect::define)
        .with("spawn", prefab::spawn)
        .with("key", time::bind_key)
        .with("show", time::show)
        .with_each(&["always", "goal", "progress"], time::rule)
        .with("finish", finish)
        .with("adjoin", room::adjoin)
        .with("tiled", tiled::load)
        .with("route", route::find)
        .with("raycast", room::raycast)
        .with("moderate", |call| call.write([("moderation", Some(call.engine.val(&call.argument(0))))]))
        .with_each(&["block", "unblock"], |call| {
            let owner = call.thing(0, "owner", Kind::Object)?;
            call.change(|world| world.set_blocked(owner, call.name == "block"))
        })
}

fn configure(call: Call) -> Result<Value> {
    let mut options = parse_options(call.engine, NewThing::new(Kind::World, Id::WORLD), &call.argument(0))?.options;
    if let Some(seed) = options.get(Kind::World, "seed") {
        let Some(seed) = i64::from_val(seed).ok().and_then(|seed| u64::try_from(seed).ok()) else {
            return fail(format!("`seed` cannot be {}", seed.display(&call.world())), "use a whole number, 0 or more");
        };
        if !call.engine.is_loading() {
            return fail(
                "`seed` cannot change during play",
                format!("configure it at the top level, or pass {}", wording::seed()),
            );
        }
        call.engine.program_mut().ask_for_seed(seed);
        options.remove(Kind::World, "seed");
    }
    call.engine.write(Id::WORLD, options).map(|()| Value::Nil)
}

/// `world:objects([name])` and `room:objects([name])`.
pub(super) fn objects(call: Call) -> Result<Value> {
    let name: Option<Arc<str>> = call.get(0, "name")?;
    let found = call.engine.objects(Some(call.id).filter(|&id| id != Id::WORLD), name.as_deref());
    Ok(Value::Table(call.engine.lua().list(found.into_iter().map(|id| call.engine.handle(id)))))
}

fn finish(call: Call) -> Result<Value> {
    let results = match call.engine.data(&call.argument(0), "`results`")? {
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
    if call.engine.program().results().is_none() && !call.engine.is_dry_run() {
        call.engine.world_mut().note(&Data::Map(results.clone()).to_string());
        call.engine
            .program_mut()
            .set_results(results.into_iter().map(|(key, value)| (key.to_string(), value)).collect());
    }
    Ok(Value::Nil)
}
