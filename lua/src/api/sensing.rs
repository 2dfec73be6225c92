//! Tags and sensors.

use mlua::Value;
use ruleyard_runtime::{Detection, EventKind, Kind, Sensor, Tag};

use super::{Call, Spec, Val, opt, record};
use crate::engine::Result;

pub(super) fn tags() -> Spec {
    type K = Tag;
    Spec::new(vec![opt!(color).fixed(), opt!(label).fixed(), opt!(input), opt!(offset)])
}

pub(super) fn sensors() -> Spec {
    type K = Sensor;
    let options = vec![
        opt!(color).fixed(),
        opt!(label).fixed(),
        opt!(range),
        opt!(min_range),
        opt!(arc),
        opt!(yaw),
        opt!(offset),
        opt!(same_layer),
        opt!(required),
        opt!(output),
        opt!(line_of_sight),
        opt!(portals),
    ];
    Spec::new(options)
        .field("count", |world, id| world.count(id).into())
        .method("detected", |call| call.give(Val::list(call.world().detected(call.id).iter().map(detection))))
        .method("why", |call| why(call, "tag", Kind::Tag))
        .events(&[EventKind::Enter, EventKind::Leave])
}

pub(super) fn why(call: &Call, what: &str, kind: Kind) -> Result<Value> {
    let verdict = call.world().why(call.id, call.thing(0, what, kind)?)?;
    call.give(Val::list(verdict.misses.iter().map(|miss| miss.condition)))
}

pub(super) fn detection(seen: &Detection) -> Val {
    record! { "tag": seen.tag, "object": seen.object, "distance": seen.distance, "pos": seen.pos, "strength": seen.strength }
}
