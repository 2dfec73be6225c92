//! Schedules, tasks, cooldowns, keys, readouts and rules.

use ruleyard_runtime::{Cooldown, EventKind, Key, Readout, Rule, Schedule, Task};

use crate::schema::options::opt;
use crate::schema::table::Schema;

pub(super) fn schedules() -> Schema {
    type K = Schedule;
    Schema::new(vec![opt!(seconds), opt!(repeats).hidden().fixed(), opt!(paused)])
        .field("remaining", |world, id| world.remaining(id).into())
}

pub(super) fn tasks() -> Schema {
    Schema::new::<Task>(Vec::new())
}

pub(super) fn cooldowns() -> Schema {
    type K = Cooldown;
    Schema::new(vec![opt!(duration).required(), opt!(charges), opt!(ready), opt!(remaining)])
}

pub(super) fn keys() -> Schema {
    type K = Key;
    Schema::new(vec![opt!(label)])
        .field("held", |world, id| (world.alive(id) && world.is_key_down(world.name(id))).into())
        .events(&[EventKind::Press, EventKind::Release])
}

pub(super) fn readouts() -> Schema {
    Schema::new::<Readout>(Vec::new())
        .field("text", |world, id| world.get::<Readout>(id).map(|readout| readout.text).into())
}

pub(super) fn rules() -> Schema {
    type K = Rule;
    Schema::new(vec![opt!(role).hidden().fixed()])
}
