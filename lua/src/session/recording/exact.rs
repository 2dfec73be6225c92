//! A game's values in a recording. Plain JSON would lose keys that are not text, and numbers that are not finite.

use serde::{Deserialize, Serialize};

use crate::formats::data::Data;

#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = "this is no value of a game's")]
pub(super) enum Exact {
    Nil,
    Bool(bool),
    Int(i64),
    Float(f64),
    Text(String),
    List(Vec<Exact>),
    Map { map: Vec<(Exact, Exact)> },
    NotFinite { bits: u64 },
}

impl From<Data> for Exact {
    fn from(data: Data) -> Self {
        match data {
            Data::Nil => Self::Nil,
            Data::Bool(value) => Self::Bool(value),
            Data::Int(value) => Self::Int(value),
            Data::Float(value) if value.is_finite() => Self::Float(value),
            Data::Float(value) => Self::NotFinite { bits: value.to_bits() },
            Data::Text(text) => Self::Text(text),
            Data::List(items) => Self::List(items.into_iter().map(Self::from).collect()),
            Data::Map(pairs) => {
                Self::Map { map: pairs.into_iter().map(|(key, value)| (key.into(), value.into())).collect() }
            }
        }
    }
}

impl From<Exact> for Data {
    fn from(exact: Exact) -> Self {
        match exact {
            Exact::Nil => Self::Nil,
            Exact::Bool(value) => Self::Bool(value),
            Exact::Int(value) => Self::Int(value),
            Exact::Float(value) => Self::Float(value),
            Exact::NotFinite { bits } => Self::Float(f64::from_bits(bits)),
            Exact::Text(text) => Self::Text(text),
            Exact::List(items) => items.into_iter().collect(),
            Exact::Map { map } => Self::Map(map.into_iter().map(|(key, value)| (key.into(), value.into())).collect()),
        }
    }
}
