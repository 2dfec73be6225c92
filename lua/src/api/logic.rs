//! Chips and gadgets.

use ruleyard_runtime::{Kind, Switch};

use super::methods::Methods;
use super::{common, messages};
use crate::engine::NewThing;

pub(super) fn chip_methods() -> Methods {
    common::mount_methods().with("armor", common::make).with("listen", messages::listen)
}

pub(super) fn switch_methods() -> Methods {
    Methods::default().with("toggle", |call| {
        let active = call.world().get::<Switch>(call.id).is_some_and(|switch| switch.active);
        call.write([("active", Some((!active).into()))])
    })
}

pub(super) fn counter_methods() -> Methods {
    Methods::default().with("reset", |call| call.write([("count", Some(0_i64.into()))]))
}

pub(super) fn timer_methods() -> Methods {
    Methods::default().with("reset", |call| call.change(|world| world.reset_timer(call.id)))
}

/// Also those of a randomizer.
pub(super) fn selector_methods() -> Methods {
    Methods::default().with("output", |call| {
        common::make_once(call, NewThing::new(Kind::Output, call.id).with("index", call.get::<u32>(0, "index")?))
    })
}
