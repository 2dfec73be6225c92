//! Params.

use ruleyard_runtime::{Decay, EventKind, Law, Param, ParamState, Within};

use crate::schema::convert::{Convert, Fields, Fix};
use crate::schema::options::{Opt, OptionInfo, opt};
use crate::schema::table::Schema;
use crate::schema::val::{Val, record};

pub(super) fn params() -> Schema {
    type K = Param;
    let bands = Opt {
        info: OptionInfo { name: "bands", ..OptionInfo::default() },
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
    Schema::new(vec![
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
    .events(&[EventKind::Band, EventKind::Min, EventKind::Max])
}

pub(super) fn withins() -> Schema {
    type K = Within;
    Schema::new(vec![opt!(low), opt!(high), opt!(band).fixed()])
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
        decay.delay = fields.get("delay")?.unwrap_or(decay.delay);
        decay.toward = fields.get("toward")?;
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
