//! Values as options hold them: free of Lua, so that they can be kept, compared and applied to another world.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use ruleyard_runtime::{DVec3, Id, Map, Outline, Wire, World};

use crate::formats::data::Data;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum Val {
    #[default]
    Nil,
    /// Puts an option back as it would be had it never been given.
    Default,
    Bool(bool),
    Int(i64),
    Float(f64),
    Text(Arc<str>),
    Vector(DVec3),
    Thing(Id),
    /// A script reads it as whether it is active.
    Wire(Wire),
    List(Vec<Val>),
    Record(Vec<(Cow<'static, str>, Val)>),
    Cells(Arc<Map>),
    Outlines(Arc<[Outline]>),
    /// What no option takes, such as a function. It is kept so that the error can name it.
    Other(&'static str),
}

macro_rules! from {
    ($($ty:ty: |$value:ident| $val:expr;)*) => {$(
        impl From<$ty> for Val {
            fn from($value: $ty) -> Self {
                $val
            }
        }
    )*};
}

from! {
    bool: |value| Self::Bool(value);
    i64: |value| Self::Int(value);
    u32: |value| Self::Int(value.into());
    f64: |value| Self::Float(value);
    &str: |value| Self::Text(value.into());
    String: |value| Self::Text(value.into());
    Arc<str>: |value| Self::Text(value);
    DVec3: |value| Self::Vector(value);
    Id: |value| Self::Thing(value);
}

impl<T: Into<Val>> From<Option<T>> for Val {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Nil, Into::into)
    }
}

/// A [`Val::Record`], without the fields that are nil.
macro_rules! record {
    ($($name:literal: $value:expr),* $(,)?) => {{
        let fields = [$((std::borrow::Cow::Borrowed($name), $crate::schema::val::Val::from($value))),*];
        $crate::schema::val::Val::Record(fields.into_iter().filter(|(_, value)| *value != $crate::schema::val::Val::Nil).collect())
    }};
}
pub(crate) use record;

impl Val {
    pub fn list<T: Into<Self>>(items: impl IntoIterator<Item = T>) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }

    pub fn number(&self) -> Option<f64> {
        match *self {
            Self::Int(whole) => Some(whole as f64),
            Self::Float(number) => Some(number),
            _ => None,
        }
    }

    /// The same, with each thing replaced by its counterpart. It is `None` if one has no counterpart.
    pub fn mapped(&self, counterpart: &impl Fn(Id) -> Option<Id>) -> Option<Self> {
        Some(match self {
            Self::Thing(id) => Self::Thing(counterpart(*id)?),
            Self::List(items) => Self::List(items.iter().map(|item| item.mapped(counterpart)).collect::<Option<_>>()?),
            Self::Record(fields) => Self::Record(
                fields
                    .iter()
                    .map(|(name, value)| Some((name.clone(), value.mapped(counterpart)?)))
                    .collect::<Option<_>>()?,
            ),
            other => other.clone(),
        })
    }

    /// Whether two declarations mean the same. Integers and floats are one type.
    pub fn is_equivalent(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::List(a), Self::List(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.is_equivalent(b)),
            (Self::Record(a), Self::Record(b)) => {
                a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.0 == b.0 && a.1.is_equivalent(&b.1))
            }
            (Self::Vector(a), list @ Self::List(_)) | (list @ Self::List(_), Self::Vector(a)) => {
                super::convert::Convert::from_val(list) == Ok(*a)
            }
            _ => self == other || self.number().is_some_and(|number| Some(number) == other.number()),
        }
    }

    /// As plain data, with paths for things.
    pub fn to_data(&self, world: &World) -> Data {
        match self {
            Self::Nil | Self::Default => Data::Nil,
            Self::Bool(value) => Data::Bool(*value),
            Self::Int(value) => Data::Int(*value),
            Self::Float(value) => Data::Float(*value),
            Self::Text(text) => Data::Text(text.to_string()),
            Self::Vector(vector) => Data::List(vector.to_array().map(Data::Float).into()),
            Self::List(items) => Data::List(items.iter().map(|item| item.to_data(world)).collect()),
            Self::Record(fields) => Data::Map(
                fields.iter().map(|(name, value)| (Data::Text(name.to_string()), value.to_data(world))).collect(),
            ),
            other => Data::Text(other.display(world).to_string()),
        }
    }

    /// As a designer would write it, rounded for reading.
    pub fn display<'a>(&'a self, world: &'a World) -> ValDisplay<'a> {
        ValDisplay(self, world)
    }
}

pub(crate) struct ValDisplay<'a>(&'a Val, &'a World);

fn write_number(f: &mut fmt::Formatter<'_>, number: f64) -> fmt::Result {
    match number.abs() {
        f64::INFINITY => write!(f, "{}math.huge", if number < 0.0 { "-" } else { "" }),
        size if size >= 1e12 || (size < 1e-3 && size > 0.0) => write!(f, "{number:.3e}"),
        _ => write!(f, "{}", (number * 1e4).round() / 1e4 + 0.0),
    }
}

impl fmt::Display for ValDisplay<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const MAX_ITEMS: usize = 8;
        const MAX_LETTERS: usize = 120;
        let Self(value, world) = *self;
        let mut list = |items: Vec<String>| {
            let more = if items.len() > MAX_ITEMS { ", …" } else { "" };
            write!(f, "{{{}{more}}}", items[..items.len().min(MAX_ITEMS)].join(", "))
        };
        match value {
            Val::List(items) => {
                list(items.iter().take(MAX_ITEMS + 1).map(|item| item.display(world).to_string()).collect())
            }
            Val::Record(fields) => {
                list(fields.iter().map(|(name, value)| format!("{name} = {}", value.display(world))).collect())
            }
            Val::Vector(vector) => {
                let parts = vector.to_array().into_iter().take(if vector.z == 0.0 { 2 } else { 3 });
                list(parts.map(|part| Val::Float(part).display(world).to_string()).collect())
            }
            Val::Nil => f.write_str("nil"),
            Val::Default => f.write_str("default"),
            Val::Bool(value) => value.fmt(f),
            Val::Int(value) => value.fmt(f),
            Val::Float(value) => write_number(f, *value),
            Val::Text(text) if text.contains('\n') => write!(f, "{} lines", text.trim().lines().count()),
            Val::Text(text) if text.chars().count() > MAX_LETTERS => {
                write!(f, "\"{}…\"", text.chars().take(MAX_LETTERS).collect::<String>())
            }
            Val::Text(text) => write!(f, "\"{text}\""),
            Val::Thing(id) | Val::Wire(Wire::From(id)) => f.write_str(&world.path(*id)),
            Val::Wire(Wire::Fixed(signal)) if signal.value == f64::from(signal.active) => signal.active.fmt(f),
            Val::Wire(Wire::Fixed(signal)) => write_number(f, signal.value),
            Val::Cells(_) => f.write_str("tiles"),
            Val::Outlines(outlines) => write!(f, "{} shapes", outlines.len()),
            Val::Other(what) => f.write_str(what),
        }
    }
}
