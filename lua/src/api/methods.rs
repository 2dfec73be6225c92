//! Which methods each kind has.

use std::sync::LazyLock;

use ruleyard_runtime::Kind;

use super::call::Call;
use super::{area, armor, common, effect, logic, machine, messages, object, param, room, scans, sensing, time, world};
use crate::error::Result;
use crate::vm::Value;

pub(super) type Method = for<'a> fn(Call<'a>) -> Result<Value<'a>>;

/// A kind's methods, by name.
#[derive(Default)]
pub(super) struct Methods(Vec<(&'static str, Method)>);

impl Methods {
    pub fn with(mut self, name: &'static str, method: Method) -> Self {
        self.0.push((name, method));
        self
    }

    /// One function under several names, which it tells apart by [`Call::name`].
    pub fn with_each(self, names: &[&'static str], method: Method) -> Self {
        names.iter().fold(self, |methods, name| methods.with(name, method))
    }
}

fn own_methods(kind: Kind) -> Methods {
    match kind {
        Kind::World => world::methods(),
        Kind::Room => room::methods(),
        Kind::Object => effect::with_bearer_methods(object::methods()),
        Kind::Sensor => sensing::methods(),
        Kind::Scanner => scans::methods(),
        Kind::Area => area::methods(),
        Kind::Chip => logic::chip_methods(),
        Kind::Switch => logic::switch_methods(),
        Kind::Counter => logic::counter_methods(),
        Kind::Timer => logic::timer_methods(),
        Kind::Selector | Kind::Randomizer => logic::selector_methods(),
        Kind::Param => param::methods(),
        Kind::Schedule => time::schedule_methods(),
        Kind::Armor => armor::methods(),
        Kind::Cooldown => time::cooldown_methods(),
        Kind::Effect => common::mount_methods().with("listen", messages::listen),
        Kind::Stat => effect::stat_methods(),
        Kind::Machine => machine::machine_methods(),
        Kind::State => machine::state_methods().with("listen", messages::listen),
        Kind::Key | Kind::Task | Kind::Listener | Kind::Rule | Kind::Subscription => {
            Methods::default().with("cancel", common::cancel)
        }
        _ => Methods::default(),
    }
}

static METHODS: LazyLock<Vec<Methods>> =
    LazyLock::new(|| Kind::ALL.iter().map(|&kind| common::with_handle_methods(own_methods(kind))).collect());

pub(super) fn of(kind: Kind) -> &'static [(&'static str, Method)] {
    &METHODS[kind as usize].0
}

/// The index of a method among those [of](of) a kind.
pub(super) fn find(kind: Kind, name: &[u8]) -> Option<usize> {
    of(kind).iter().position(|method| method.0.as_bytes() == name)
}

pub(crate) fn names(kind: Kind) -> impl Iterator<Item = &'static str> {
    of(kind).iter().map(|method| method.0)
}
