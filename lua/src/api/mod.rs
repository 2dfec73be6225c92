//! What scripts see: a file for each kind, each with the one table that says all about it.

mod armor;
mod call;
mod common;
mod convert;
pub(crate) mod definitions;
mod events;
mod globals;
mod handle;
mod hit;
mod logic;
mod math;
mod messages;
mod native;
mod object;
mod orders;
mod param;
mod prefab;
mod room;
mod scans;
mod sensing;
mod spec;
mod tiled;
mod time;
mod val;
mod values;
mod vector;
mod world;

use std::sync::LazyLock;

use ruleyard_runtime::Kind;

pub(crate) use call::Call;
pub(crate) use convert::{Convert, Fields, Fix, nearest};
pub(crate) use events::arguments;
pub(crate) use handle::Handle;
pub(crate) use hit::HeldHit;
pub(crate) use native::natives;
pub(crate) use spec::{Member, Opt, Options, Spec, Traits, opt};
pub(crate) use time::key_name;
pub(crate) use val::{Val, record};
pub(crate) use values::{from_data, id_of};

static SPECS: LazyLock<Vec<Spec>> = LazyLock::new(|| {
    let mut specs = vec![
        world::spec(),
        room::rooms(),
        room::walls(),
        room::portals(),
        object::spec(),
        sensing::tags(),
        sensing::sensors(),
        scans::scanners(),
        logic::chips(),
        logic::gates(),
        logic::switches(),
        logic::counters(),
        logic::timers(),
        logic::delays(),
        logic::selectors(),
        logic::randomizers(),
        logic::outputs(),
        logic::emitters(),
        logic::destroyers(),
        param::params(),
        param::withins(),
        time::keys(),
        time::schedules(),
        time::tasks(),
        time::readouts(),
        armor::spec(),
        messages::listeners(),
        common::subscription(),
    ];
    specs.sort_by_key(|spec| spec.kind);
    specs.into_iter().map(Spec::handle).collect()
});

pub(crate) fn spec(kind: Kind) -> &'static Spec {
    &SPECS[kind as usize]
}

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
    let words = |spec: &Spec| KindWords {
        kind: spec.kind.name(),
        options: spec.names_where(|member| spec.takes(member)),
        fields: spec.names_where(|member| !spec.takes(member) && member.method.is_none()),
        methods: spec.names_where(|member| member.method.is_some()),
        events: spec.events.iter().map(|event| event.name()).collect(),
    };
    SPECS.iter().map(words).collect()
}
