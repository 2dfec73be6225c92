//! `obj:scan`, and scanners.

use mlua::Value;
use ruleyard_runtime::{EventKind, Found, Kind, Mask, Scanner, World};

use super::{Call, Convert, Fix, Spec, Val, opt, record, sensing, spec};
use crate::engine::{Making, Result, fail};

pub(super) fn scanners() -> Spec {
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
    Spec::new(options)
        .field("count", |world, id| world.count(id).into())
        .method("detected", |call| call.give(results(&call.world(), &call.world().found(call.id))))
        .method("why", |call| sensing::why(call, "object", Kind::Object))
        .events(&[EventKind::Sensor, EventKind::NoSensor])
}

/// A single scan takes a scanner's options, but for `every`, and sees through no portal unless told to.
pub(super) fn scan(call: &Call) -> Result<Value> {
    const KIND: Kind = Kind::Scanner;
    call.engine.playing("scan")?;
    let mut options = call.engine.parse(Making::new(KIND, call.id).called("scan"), &call.arguments[0])?.options;
    if options.get(KIND, "every").is_some() {
        return fail("a single scan has no option `every`", "to repeat, make a scanner: obj:scanner { every = … }");
    }
    options.fill(KIND, "portals", 0_i64.into());
    let world = call.world();
    let found =
        spec(KIND).build::<Scanner>(&world, &options).and_then(|scanner| Ok(world.scan(call.id, &scanner.scan)?));
    call.give(results(&world, &found.map_err(|trouble| trouble.about(|| "scan".to_owned()))?))
}

pub(super) fn results(world: &World, found: &[Found]) -> Val {
    Val::list(found.iter().map(|&Found { object, pos, distance, mask, .. }| {
        record! { "object": object, "name": world.name(object), "id": world.uuid(object), "pos": pos, "distance": distance, "type": mask.0 }
    }))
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
