//! `obj:scan`, and scanners.

use ruleyard_runtime::{Kind, Scanner};

use super::call::{Call, parse_options};
use super::methods::Methods;
use super::sensing;
use crate::engine::NewThing;
use crate::error::{Result, fail};
use crate::schema::events::scan_results;
use crate::schema::schema;
use crate::vm::Value;

pub(super) fn methods() -> Methods {
    Methods::default()
        .with("detected", |call| call.give(scan_results(&call.world(), &call.world().found(call.id))))
        .with("why", |call| sensing::why(call, "object", Kind::Object))
}

/// A single scan takes a scanner's options, but for `every`, and sees through no portal unless told to.
pub(super) fn scan(call: Call) -> Result<Value> {
    const KIND: Kind = Kind::Scanner;
    call.engine.check_playing("scan")?;
    let mut options =
        parse_options(call.engine, NewThing::new(KIND, call.id).called("scan"), &call.argument(0))?.options;
    if options.get(KIND, "every").is_some() {
        return fail("a single scan has no option `every`", "to repeat, make a scanner: obj:scanner { every = … }");
    }
    options.fill(KIND, "portals", 0_i64.into());
    let world = call.world();
    let found =
        schema(KIND).build::<Scanner>(&world, &options).and_then(|scanner| Ok(world.scan(call.id, &scanner.scan)?));
    call.give(scan_results(&world, &found.map_err(|error| error.about(|| "scan".to_owned()))?))
}
