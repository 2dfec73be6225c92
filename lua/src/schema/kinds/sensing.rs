//! Tags, sensors and scanners.

use ruleyard_runtime::{EventKind, Mask, Scanner, Sensor, Tag};

use crate::schema::convert::{Convert, Fix};
use crate::schema::options::opt;
use crate::schema::table::Schema;
use crate::schema::val::Val;

pub(super) fn tags() -> Schema {
    type K = Tag;
    Schema::new(vec![opt!(color).fixed(), opt!(label).fixed(), opt!(input), opt!(offset)])
}

pub(super) fn sensors() -> Schema {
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
        opt!(route),
        opt!(swept),
    ];
    Schema::new(options)
        .field("count", |world, id| world.count(id).into())
        .events(&[EventKind::Enter, EventKind::Leave])
}

pub(super) fn scanners() -> Schema {
    type K = Scanner;
    let options = vec![
        opt!(every),
        opt!("named" => scan.named),
        opt!("id" => scan.id),
        opt!("type" => scan.mask),
        opt!("range" => scan.range),
        opt!("arc" => scan.arc),
        opt!("line_of_sight" => scan.line_of_sight),
        opt!("portals" => scan.portals),
    ];
    Schema::new(options)
        .field("count", |world, id| world.count(id).into())
        .events(&[EventKind::Sensor, EventKind::NoSensor])
}

impl Convert for Mask {
    fn from_val(value: &Val) -> Result<Self, Fix> {
        u32::from_val(value)
            .map(Self)
            .map_err(|_| "use AGENT, ACTIVE, PASSIVE, SCRIPTED and DAMAGEABLE, joined with |".to_owned())
    }

    fn to_val(&self) -> Val {
        self.0.into()
    }
}
