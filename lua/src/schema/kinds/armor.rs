//! Armor.

use std::sync::Arc;

use ruleyard_runtime::{Armor, DVec3, RuleError, Rules, Volume, lba_channel};

use crate::schema::convert::{Convert, Fields, Fix};
use crate::schema::options::{Opt, opt};
use crate::schema::table::Schema;
use crate::schema::val::{Val, record};

pub(super) fn armor() -> Schema {
    type K = Armor;
    let options = vec![
        opt!(max),
        // An edit that no longer gives `points` keeps those that play has left.
        Opt { copy: |_, _| {}, ..opt!(points) },
        opt!(rules),
        opt!(persistent),
        opt!(lifetime),
        opt!(lba),
        opt!(consumables),
        opt!(size),
        opt!(volumes),
    ];
    Schema::new(options)
        .field("edition", |world, id| world.get::<K>(id).map(|armor| armor.edition().name()).into())
        .field("filter", |world, id| world.filter(id).into())
        .field("lba_channel", |world, id| {
            world.object_of(id).and_then(|object| world.uuid(object)).map(|uuid| lba_channel(&uuid)).into()
        })
        .field("consumables_left", |world, id| Val::list(world.consumables_left(id).iter().copied()))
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
