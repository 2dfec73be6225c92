//! Between option values and the runtime's types.

use std::sync::Arc;

use ruleyard_runtime::{
    Color, DVec2, DVec3, DamageType, Id, Operation, Reading, Script, Side, Target, TimerMode, Wire,
};

use super::val::Val;
use crate::diagnostic::Diagnostic;

/// How to put a wrong value right.
pub(crate) type Fix = String;

pub(crate) trait Convert: Sized {
    fn from_val(value: &Val) -> Result<Self, Fix>;

    fn to_val(&self) -> Val;
}

/// The nearest of the `valid` names, or else all of them.
pub(crate) fn suggestion<'a>(given: &str, valid: impl IntoIterator<Item = &'a str>) -> Fix {
    Diagnostic::default().suggest(given, valid).help.unwrap_or_else(|| "it has none".to_owned())
}

macro_rules! plain {
    ($($ty:ty: $($pattern:pat $(if $guard:expr)? => $value:expr),+; else $fix:expr;)*) => {$(
        impl Convert for $ty {
            fn from_val(value: &Val) -> Result<Self, Fix> {
                match value {
                    $($pattern $(if $guard)? => Ok($value),)+
                    _ => Err($fix.to_owned()),
                }
            }

            fn to_val(&self) -> Val {
                self.clone().into()
            }
        }
    )*};
}

plain! {
    bool: Val::Bool(value) => *value; else "use true or false";
    f64: Val::Int(whole) => *whole as f64, Val::Float(number) if !number.is_nan() => *number; else "use a number";
    i64: Val::Int(whole) => *whole, Val::Float(number) if number.fract() == 0.0 && number.abs() < 9e18 => *number as i64; else "use a whole number";
    Arc<str>: Val::Text(text) => text.clone(); else "use a string";
    Id: Val::Thing(id) => *id; else "use a handle, such as world:get gives";
}

impl Convert for u32 {
    fn from_val(value: &Val) -> Result<Self, Fix> {
        i64::from_val(value)
            .ok()
            .and_then(|whole| whole.try_into().ok())
            .ok_or_else(|| "use a whole number, 0 or more".to_owned())
    }

    fn to_val(&self) -> Val {
        (*self).into()
    }
}

impl<T: Convert> Convert for Option<T> {
    fn from_val(value: &Val) -> Result<Self, Fix> {
        if *value == Val::Nil { Ok(None) } else { T::from_val(value).map(Some) }
    }

    fn to_val(&self) -> Val {
        self.as_ref().map_or(Val::Nil, T::to_val)
    }
}

impl<T: Convert> Convert for Arc<[T]> {
    fn from_val(value: &Val) -> Result<Self, Fix> {
        let Val::List(items) = value else { return Err("use a list, with no gaps".to_owned()) };
        (1..)
            .zip(items)
            .map(|(number, item)| T::from_val(item).map_err(|fix| format!("for item {number}, {fix}")))
            .collect()
    }

    fn to_val(&self) -> Val {
        Val::list(self.iter().map(T::to_val))
    }
}

impl Convert for DVec3 {
    fn from_val(value: &Val) -> Result<Self, Fix> {
        let part = |value: &Val| f64::from_val(value).ok();
        let vector = match value {
            Val::Vector(vector) => Some(*vector).filter(|vector| !vector.is_nan()),
            Val::List(items) => match &items[..] {
                [x, y] => part(x).zip(part(y)).map(|(x, y)| Self::new(x, y, 0.0)),
                [x, y, z] => part(x).zip(part(y)).zip(part(z)).map(|((x, y), z)| Self::new(x, y, z)),
                _ => None,
            },
            Val::Record(fields) => fields.iter().try_fold(Self::ZERO, |mut vector, (name, value)| {
                vector[["x", "y", "z"].iter().position(|axis| axis == name)?] = part(value)?;
                Some(vector)
            }),
            _ => None,
        };
        vector.ok_or_else(|| "use a vector of numbers: {1, 2}, {1, 2, 3} or vec(1, 2, 3)".to_owned())
    }

    fn to_val(&self) -> Val {
        (*self).into()
    }
}

impl Convert for DVec2 {
    fn from_val(value: &Val) -> Result<Self, Fix> {
        DVec3::from_val(value).map(DVec3::truncate)
    }

    fn to_val(&self) -> Val {
        self.extend(0.0).into()
    }
}

impl Convert for Wire {
    fn from_val(value: &Val) -> Result<Self, Fix> {
        match *value {
            Val::Wire(wire) => Ok(wire),
            Val::Thing(id) => Ok(Self::From(id)),
            Val::Bool(active) => Ok(Self::Fixed(active.into())),
            _ => match f64::from_val(value) {
                Ok(number) => Ok(Self::Fixed(number.into())),
                Err(_) => Err("use a signal (a sensor, a gadget, a key or a param), a boolean or a number".to_owned()),
            },
        }
    }

    fn to_val(&self) -> Val {
        Val::Wire(*self)
    }
}

impl Convert for Target {
    fn from_val(value: &Val) -> Result<Self, Fix> {
        match value {
            Val::Thing(id) => Ok(Self::Thing(*id)),
            _ => DVec3::from_val(value)
                .map(Self::Point)
                .map_err(|_| "use a point such as {1, 2}, an object or a portal".to_owned()),
        }
    }

    fn to_val(&self) -> Val {
        match *self {
            Self::Point(point) => point.into(),
            Self::Thing(id) => id.into(),
            _ => Val::Nil,
        }
    }
}

fn text_of(value: &Val) -> &str {
    if let Val::Text(text) = value { text } else { "" }
}

macro_rules! by_name {
    ($($ty:ty),*) => {$(
        impl Convert for $ty {
            fn from_val(value: &Val) -> Result<Self, Fix> {
                Self::named(text_of(value)).ok_or_else(|| suggestion(text_of(value), Self::ALL.iter().map(|one| one.name())))
            }

            fn to_val(&self) -> Val {
                self.name().into()
            }
        }
    )*};
}

by_name!(Script, Reading, TimerMode, Side, Operation, ruleyard_runtime::EventKind, ruleyard_runtime::Refresh);
by_name!(ruleyard_runtime::Role);

impl Convert for Color {
    fn from_val(value: &Val) -> Result<Self, Fix> {
        if let Some(color) = Self::named(text_of(value)) {
            return Ok(color);
        }
        let name = text_of(value).to_lowercase().replace("gray", "grey");
        Self::named(&name).ok_or_else(|| suggestion(&name, Self::ALL.iter().map(|color| color.name())))
    }

    fn to_val(&self) -> Val {
        self.name().into()
    }
}

impl Convert for DamageType {
    fn from_val(value: &Val) -> Result<Self, Fix> {
        match value {
            Val::Text(name) => Self::named(name).ok_or_else(|| suggestion(name, Self::names())),
            _ => i64::from_val(value)
                .map(Self::Code)
                .map_err(|_| "use a whole number, or a name such as \"fire\"".to_owned()),
        }
    }

    fn to_val(&self) -> Val {
        if let Self::Code(code) = *self { code.into() } else { "L".into() }
    }
}

/// A table of named values, such as a method's options or a param's `decay`.
pub(crate) struct Fields<'a>(pub &'a [(std::borrow::Cow<'static, str>, Val)]);

impl<'a> Fields<'a> {
    /// Nil is a table with nothing in it.
    pub fn of(value: &'a Val, valid: &[&str]) -> Result<Self, Fix> {
        let fields = match value {
            Val::Record(fields) => &fields[..],
            Val::List(items) if items.is_empty() => &[],
            Val::Nil => &[],
            _ => return Err(format!("use a table with any of: {}", valid.join(", "))),
        };
        match fields.iter().find(|(name, _)| !valid.contains(&&**name)) {
            Some((name, _)) => Err(format!("it has no option `{name}`; {}", suggestion(name, valid.iter().copied()))),
            None => Ok(Self(fields)),
        }
    }

    pub fn raw(&self, name: &str) -> &'a Val {
        self.0.iter().find(|(own, _)| own == name).map_or(&Val::Nil, |(_, value)| value)
    }

    pub fn get<T: Convert>(&self, name: &str) -> Result<Option<T>, Fix> {
        Option::from_val(self.raw(name)).map_err(|fix| format!("for `{name}`, {fix}"))
    }

    pub fn need<T: Convert>(&self, name: &str) -> Result<T, Fix> {
        self.get(name)?.ok_or_else(|| format!("give it `{name}`"))
    }
}
