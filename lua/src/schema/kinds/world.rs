//! The world, subscriptions and listeners.

use ruleyard_runtime::{Config, EventKind, Listener, Moderation, Subscription};

use crate::schema::convert::{Convert, Fields, Fix};
use crate::schema::options::{Opt, OptionInfo, opt};
use crate::schema::table::Schema;
use crate::schema::val::{Val, record};

pub(super) fn world() -> Schema {
    use EventKind::{Click, Combat, Finish, Flag, Reload, Start, Tick};
    type K = Config;
    // `configure` takes the seed out, since the whole declaration has to run again under it.
    let seed = Opt {
        info: OptionInfo { name: "seed", fixed: true, ..Default::default() },
        get: |config: &K| Val::Int(config.seed as i64),
        set: |_, _| Ok(()),
        copy: |_, _| {},
    };
    Schema::new(vec![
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
    .with_results()
    .events(&[Start, Tick, Reload, Finish, Click, Combat, Flag])
}

pub(super) fn subscriptions() -> Schema {
    type K = Subscription;
    let options = vec![opt!(event).hidden().fixed(), opt!(once).hidden().fixed(), opt!(subject).hidden().fixed()];
    Schema::new(options).field("event", |world, id| {
        world.get::<K>(id).map_or(Val::Nil, |subscription| subscription.event.name().into())
    })
}

pub(super) fn listeners() -> Schema {
    type K = Listener;
    Schema::new(vec![opt!(channel), opt!(named), opt!(id), opt!(text)])
}

impl Convert for Moderation {
    fn from_val(value: &Val) -> Result<Self, Fix> {
        let fields = Fields::of(value, &["limit", "window", "block", "refund"])?;
        let mut moderation = Self::new(fields.need("limit")?, fields.need("window")?);
        moderation.block = fields.get("block")?.unwrap_or(false);
        moderation.refund = fields.get("refund")?.unwrap_or(false);
        Ok(moderation)
    }

    fn to_val(&self) -> Val {
        record! { "limit": self.limit, "window": self.window, "block": self.block, "refund": self.refund }
    }
}
