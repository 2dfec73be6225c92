//! Params.

use std::sync::Arc;

use ruleyard_runtime::{Kind, Param};

use super::call::Call;
use super::common;
use super::methods::Methods;
use crate::diagnostic::Diagnostic;
use crate::engine::NewThing;
use crate::error::Result;
use crate::schema::val::Val;
use crate::vm::Value;

pub(super) fn methods() -> Methods {
    Methods::default()
        .with("bump", |call| call.get(0, "amount").and_then(|amount| call.act(|world| world.bump(call.id, amount))))
        .with("within", within)
        .with("in_band", in_band)
}

pub(super) fn within(call: Call) -> Result<Value> {
    let new = NewThing::new(Kind::Within, call.id).with("low", call.get::<f64>(0, "low")?);
    common::make_once(call, new.with("high", call.get::<f64>(1, "high")?).with("band", Val::Nil))
}

fn in_band(call: Call) -> Result<Value> {
    let band: Arc<str> = call.get(0, "band")?;
    let bands = call.world().get::<Param>(call.id).unwrap_or_default().bands;
    if !bands.iter().any(|known| known.0 == band) {
        let problem = Diagnostic::new(format!("{} has no band `{band}`", call.engine.describe(call.id)));
        let problem = problem.help(format!("give it one: bands = {{ {band} = … }}"));
        return Err(problem.suggest(&band, bands.iter().map(|known| &*known.0)).into());
    }
    let new = NewThing { name: Some(band.clone()), ..NewThing::new(Kind::Within, call.id) };
    common::make_once(call, new.with("band", band))
}
