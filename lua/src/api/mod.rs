//! What scripts can call: a file for each kind's methods, and the standard functions that are written in Rust.

mod area;
mod armor;
mod call;
mod common;
pub(crate) mod definitions;
mod effect;
mod game;
mod globals;
mod handle;
mod hit;
mod logic;
mod machine;
mod messages;
pub(crate) mod methods;
mod modules;
mod native;
mod object;
mod param;
mod prefab;
mod room;
mod route;
mod scans;
mod sensing;
mod stdlib;
mod tiled;
mod time;
mod vector;
mod waiting;
mod world;

use ruleyard_runtime::Kind;

pub(crate) use call::argument;
pub(crate) use native::bindings;

use crate::schema::schema;
use crate::schema::table::Member;

/// The names that scripts can use with one kind, for holding the definitions and the manual to the bindings.
#[doc(hidden)]
#[derive(Clone, Debug)]
pub struct KindWords {
    pub kind: &'static str,
    pub options: Vec<&'static str>,
    pub fields: Vec<&'static str>,
    pub methods: Vec<&'static str>,
    pub events: Vec<&'static str>,
}

/// The words of every kind.
#[doc(hidden)]
pub fn vocabulary() -> Vec<KindWords> {
    let words = |&kind: &Kind| KindWords {
        kind: kind.name(),
        options: schema(kind).names_where(Member::is_option),
        fields: schema(kind).names_where(|member| !member.is_option()),
        methods: methods::names(kind).collect(),
        events: schema(kind).events.iter().map(|event| event.name()).collect(),
    };
    Kind::ALL.iter().map(words).collect()
}
