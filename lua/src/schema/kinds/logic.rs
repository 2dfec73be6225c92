//! Gates and gadgets.

use ruleyard_runtime::{
    Chip, Counter, Delay, Destroyer, Emitter, EventKind, Gate, Output, Randomizer, Selector, Switch, Timer,
};

use crate::schema::convert::Convert;
use crate::schema::options::opt;
use crate::schema::table::Schema;

pub(super) fn gates() -> Schema {
    type K = Gate;
    Schema::new(vec![opt!(operation).hidden().fixed(), opt!(inputs)])
}

pub(super) fn switches() -> Schema {
    type K = Switch;
    Schema::new(vec![opt!(active), opt!(value), opt!(toggle_on)])
}

pub(super) fn counters() -> Schema {
    type K = Counter;
    Schema::new(vec![opt!(input), opt!(down), opt!(reset_on), opt!(target), opt!(count)])
}

pub(super) fn timers() -> Schema {
    type K = Timer;
    Schema::new(vec![opt!(input), opt!(reset_on), opt!(duration), opt!(mode), opt!(elapsed)])
}

pub(super) fn delays() -> Schema {
    type K = Delay;
    Schema::new(vec![opt!(input), opt!(by)])
}

pub(super) fn selectors() -> Schema {
    type K = Selector;
    let outputs = opt!(outputs).read_by(|selector| selector.output_count().into()).set_by(|selector, value| {
        selector.outputs = <u32 as Convert>::from_val(value)
            .ok()
            .filter(|&outputs| outputs > 0)
            .ok_or("use a whole number, 1 or more")?;
        Ok(())
    });
    Schema::new(vec![outputs, opt!(cycle), opt!(inputs), opt!(selected)])
}

pub(super) fn randomizers() -> Schema {
    type K = Randomizer;
    Schema::new(vec![opt!(outputs), opt!(every), opt!(input)])
        .field("selected", |world, id| world.get::<K>(id).map(|randomizer| randomizer.selected).into())
}

pub(super) fn outputs() -> Schema {
    type K = Output;
    Schema::new(vec![opt!(index).fixed()])
}

pub(super) fn emitters() -> Schema {
    type K = Emitter;
    Schema::new(vec![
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

pub(super) fn destroyers() -> Schema {
    type K = Destroyer;
    Schema::new(vec![opt!(input)])
}

pub(super) fn chips() -> Schema {
    type K = Chip;
    Schema::new(vec![opt!(enable), opt!(offset)])
}
