//! Effects, and the stats that they modify.

use ruleyard_runtime::{Diminish, Effect, EffectType, Id, Stat, StatModifier, World};

use crate::schema::convert::{Convert, Fields, Fix};
use crate::schema::options::opt;
use crate::schema::table::Schema;
use crate::schema::val::{Val, record};

fn group(world: &World, id: Id, rules: Option<&EffectType>) -> Val {
    rules.and_then(|rules| rules.group.as_deref()).unwrap_or(world.name(id)).into()
}

pub(super) fn effect_types() -> Schema {
    type K = EffectType;
    Schema::new(vec![
        opt!(duration),
        opt!(max_stacks),
        opt!(refresh),
        opt!(per_source),
        opt!(group),
        opt!(immune),
        opt!(diminish),
    ])
    .field("group", |world, id| group(world, id, world.get(id).as_ref()))
}

pub(super) fn effects() -> Schema {
    type K = Effect;
    Schema::new(vec![opt!(stacks), opt!(remaining), opt!(source)])
        .with_data()
        .field("group", |world, id| group(world, id, world.effect_rules(id)))
}

pub(super) fn stats() -> Schema {
    type K = Stat;
    Schema::new(vec![opt!(base), opt!(min), opt!(max)])
}

pub(super) fn modifiers() -> Schema {
    type K = StatModifier;
    Schema::new(vec![opt!(add), opt!(mul), opt!(set), opt!(input)])
        .field("stat", |world, id| world.modified_stat(id).into())
        .field("holder", |world, id| world.holder(id).into())
}

impl Convert for Diminish {
    fn from_val(value: &Val) -> Result<Self, Fix> {
        let fields = Fields::of(value, &["steps", "reset"])?;
        let mut diminish = Self::default();
        diminish.steps = fields.get("steps")?.unwrap_or(diminish.steps);
        diminish.reset = fields.get("reset")?.unwrap_or(diminish.reset);
        Ok(diminish)
    }

    fn to_val(&self) -> Val {
        record! { "steps": self.steps.to_val(), "reset": self.reset }
    }
}
