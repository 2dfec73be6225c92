//! Params.

use std::sync::Arc;

use mlua::Value;
use ruleyard_runtime::{Decay, EventKind, Kind, Law, Param, ParamState, Within};

use super::{Call, Convert, Fields, Fix, Opt, Spec, Traits, Val, common, opt, record};
use crate::diagnostic::Diagnostic;
use crate::engine::{Making, Result};

pub(super) fn params() -> Spec {
    type K = Param;
    let bands = Opt {
        traits: Traits { name: "bands", ..Traits::default() },
        get: |param: &K| {
            Val::Record(param.bands.iter().map(|(name, edge)| (name.to_string().into(), (*edge).into())).collect())
        },
        set: |param, value| {
            let edge = |(name, edge): &(std::borrow::Cow<str>, Val)| {
                Ok::<_, Fix>((name.as_ref().into(), f64::from_val(edge).map_err(|fix| format!("for `{name}`, {fix}"))?))
            };
            param.bands = match value {
                Val::Record(bands) => bands.iter().map(edge).collect::<Result<_, _>>()?,
                _ => Fields::of(value, &[])
                    .map(|_| [].into())
                    .map_err(|_| "give each name its lower edge: { low = 0, high = 5 }")?,
            };
            Ok(())
        },
        copy: |param, other| param.bands.clone_from(&other.bands),
    };
    let value = opt!(value).set_by(|param, value| f64::from_val(value).map(|value| param.value = Some(value)));
    Spec::new(vec![
        opt!(min),
        opt!(max),
        value,
        opt!(step),
        opt!(decay),
        opt!(speed),
        bands,
        opt!(hysteresis),
        opt!(computed).hidden(),
    ])
    .with_code("from")
    .field("state", |world, id| world.param_state(id).map(ParamState::name).into())
    .field("band", |world, id| world.band(id).into())
    .method("bump", |call| call.get(0, "amount").and_then(|amount| call.act(|world| world.bump(call.id, amount))))
    .method("within", |call| {
        let (low, high): (f64, f64) = (call.get(0, "low")?, call.get(1, "high")?);
        let making = Making::new(Kind::Within, call.id).with("low", low).with("high", high);
        common::make_once(call, making.with("band", Val::Nil))
    })
    .method("in_band", in_band)
    .events(&[EventKind::Band, EventKind::Min, EventKind::Max])
}

fn in_band(call: &Call) -> Result<Value> {
    let band: Arc<str> = call.get(0, "band")?;
    let bands = call.world().get::<Param>(call.id).unwrap_or_default().bands;
    if !bands.iter().any(|known| known.0 == band) {
        let problem = Diagnostic::new(format!("{} has no band `{band}`", call.engine.describe(call.id)));
        let problem = problem.help(format!("give it one: bands = {{ {band} = … }}"));
        return Err(problem.suggest(&band, bands.iter().map(|known| &*known.0)).into());
    }
    let making = Making { name: Some(band.clone()), ..Making::new(Kind::Within, call.id) };
    common::make_once(call, making.with("band", band))
}

pub(super) fn withins() -> Spec {
    type K = Within;
    Spec::new(vec![opt!(low), opt!(high), opt!(band).fixed()])
}

impl Convert for Decay {
    fn from_val(value: &Val) -> Result<Self, Fix> {
        let fields = Fields::of(value, &["delay", "toward", "amount", "every", "rate", "half_life", "autostart"])?;
        let mut decay = Self::new(
            match (fields.get("amount")?, fields.get("every")?, fields.get("rate")?, fields.get("half_life")?) {
                (Some(amount), Some(every), None, None) => Law::Pulses { amount, every },
                (None, None, Some(rate), None) => Law::Rate(rate),
                (None, None, None, Some(half_life)) => Law::HalfLife(half_life),
                _ => return Err("give exactly one of: `amount` with `every`; `rate`; `half_life`".to_owned()),
            },
        );
        (decay.delay, decay.toward) = (fields.get("delay")?.unwrap_or(decay.delay), fields.get("toward")?);
        decay.autostart = fields.get("autostart")?.unwrap_or(false);
        Ok(decay)
    }

    fn to_val(&self) -> Val {
        let (amount, every, rate, half_life) = match self.law {
            Law::Pulses { amount, every } => (Some(amount), Some(every), None, None),
            Law::Rate(rate) => (None, None, Some(rate), None),
            Law::HalfLife(half_life) => (None, None, None, Some(half_life)),
            _ => (None, None, None, None),
        };
        record! {
            "delay": self.delay, "amount": amount, "every": every, "rate": rate, "half_life": half_life,
            "toward": self.toward, "autostart": self.autostart.then_some(true),
        }
    }
}
