//! Gates and gadgets.

use mlua::Value;
use ruleyard_runtime::{
    Chip, Counter, Delay, Destroyer, Emitter, EventKind, Gate, Kind, Output, Randomizer, Selector, Switch, Timer,
};

use super::{Call, Spec, common, opt};
use crate::engine::{Making, Result};

pub(super) fn gates() -> Spec {
    type K = Gate;
    Spec::new(vec![opt!(operation).hidden().fixed(), opt!(inputs)])
}

pub(super) fn switches() -> Spec {
    type K = Switch;
    Spec::new(vec![opt!(active), opt!(value), opt!(toggle_on)]).method("toggle", |call| {
        let active = call.world().get::<K>(call.id).is_some_and(|switch| switch.active);
        call.write([("active", Some((!active).into()))])
    })
}

pub(super) fn counters() -> Spec {
    type K = Counter;
    Spec::new(vec![opt!(input), opt!(down), opt!(reset_on), opt!(target), opt!(count)])
        .method("reset", |call| call.write([("count", Some(0_i64.into()))]))
}

pub(super) fn timers() -> Spec {
    type K = Timer;
    Spec::new(vec![opt!(input), opt!(reset_on), opt!(duration), opt!(mode), opt!(elapsed)])
        .method("reset", |call| Ok(call.engine.world.borrow_mut().reset_timer(call.id).map(|()| Value::Nil)?))
}

pub(super) fn delays() -> Spec {
    type K = Delay;
    Spec::new(vec![opt!(input), opt!(by)])
}

fn output(call: &Call) -> Result<Value> {
    common::make_once(call, Making::new(Kind::Output, call.id).with("index", call.get::<u32>(0, "index")?))
}

pub(super) fn selectors() -> Spec {
    type K = Selector;
    let outputs = opt!(outputs).read_by(|selector| selector.output_count().into()).set_by(|selector, value| {
        selector.outputs = <u32 as super::Convert>::from_val(value)
            .ok()
            .filter(|&outputs| outputs > 0)
            .ok_or("use a whole number, 1 or more")?;
        Ok(())
    });
    Spec::new(vec![outputs, opt!(cycle), opt!(inputs), opt!(selected)]).method("output", output)
}

pub(super) fn randomizers() -> Spec {
    type K = Randomizer;
    Spec::new(vec![opt!(outputs), opt!(every), opt!(input)])
        .field("selected", |world, id| world.get::<K>(id).map(|randomizer| randomizer.selected).into())
        .method("output", output)
}

pub(super) fn outputs() -> Spec {
    type K = Output;
    Spec::new(vec![opt!(index).fixed()])
}

pub(super) fn emitters() -> Spec {
    type K = Emitter;
    Spec::new(vec![
        opt!(prefab).required(),
        opt!(input),
        opt!(every),
        opt!(pos),
        opt!(vel),
        opt!(lifetime),
        opt!(max_alive),
        opt!(total),
    ])
    .field("made", |world, id| world.emitted_counts(id).0.into())
    .events(&[EventKind::Emit])
}

pub(super) fn destroyers() -> Spec {
    type K = Destroyer;
    Spec::new(vec![opt!(input)])
}

pub(super) fn chips() -> Spec {
    type K = Chip;
    Spec::new(vec![opt!(enable), opt!(offset)])
        .mount()
        .method("armor", common::make)
        .method("listen", super::messages::listen)
}
