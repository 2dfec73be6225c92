//! The schema of each kind, in a file for each system.

mod area;
mod armor;
mod effect;
mod logic;
mod machine;
mod object;
mod orders;
mod param;
mod room;
mod sensing;
mod time;
mod world;

use ruleyard_runtime::{EventKind, Kind};

use super::table::Schema;

pub(super) fn schema_of(kind: Kind) -> Schema {
    with_common_members(match kind {
        Kind::World => world::world(),
        Kind::Subscription => world::subscriptions(),
        Kind::Listener => world::listeners(),
        Kind::Room => room::rooms(),
        Kind::Wall => room::walls(),
        Kind::Portal => room::portals(),
        Kind::Object => object::objects(),
        Kind::Tag => sensing::tags(),
        Kind::Sensor => sensing::sensors(),
        Kind::Scanner => sensing::scanners(),
        Kind::Area => area::areas(),
        Kind::Chip => logic::chips(),
        Kind::Gate => logic::gates(),
        Kind::Switch => logic::switches(),
        Kind::Counter => logic::counters(),
        Kind::Timer => logic::timers(),
        Kind::Delay => logic::delays(),
        Kind::Selector => logic::selectors(),
        Kind::Randomizer => logic::randomizers(),
        Kind::Output => logic::outputs(),
        Kind::Emitter => logic::emitters(),
        Kind::Destroyer => logic::destroyers(),
        Kind::Param => param::params(),
        Kind::Within => param::withins(),
        Kind::Key => time::keys(),
        Kind::Schedule => time::schedules(),
        Kind::Task => time::tasks(),
        Kind::Readout => time::readouts(),
        Kind::Rule => time::rules(),
        Kind::Armor => armor::armor(),
        Kind::Cooldown => time::cooldowns(),
        Kind::EffectType => effect::effect_types(),
        Kind::Effect => effect::effects(),
        Kind::Stat => effect::stats(),
        Kind::Modifier => effect::modifiers(),
        Kind::Machine => machine::machines(),
        Kind::State => machine::states(),
        Kind::Transition => machine::transitions(),
        Kind::InState => machine::in_states(),
        other => unreachable!("a {} has no schema", other.name()),
    })
}

/// Adds what every thing has, and what components and signals add to that.
fn with_common_members(schema: Schema) -> Schema {
    let kind = schema.kind;
    let mut schema = schema
        .field("name", |world, id| world.name(id).into())
        .field("kind", |world, id| world.kind(id).map(Kind::name).into())
        .field("path", |world, id| world.path(id).into())
        .field("alive", |world, id| world.alive(id).into())
        .events(&[EventKind::Destroy]);
    if !matches!(kind, Kind::World | Kind::Room | Kind::Object) {
        schema = schema.field("object", |world, id| world.object_of(id).into());
    }
    if kind.is_signal() {
        schema = schema
            .field("active", |world, id| world.signal(id).active.into())
            .field("value", |world, id| world.signal(id).value.into())
            .events(&[EventKind::Rise, EventKind::Fall, EventKind::Change]);
    }
    schema
}
