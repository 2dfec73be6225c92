//! Warning of a world that grows without end.

use std::collections::BTreeMap;

use ruleyard_runtime::{Id, Kind, World};

use super::Engine;
use super::report::What;
use crate::diagnostic::Diagnostic;

#[derive(Clone, Copy)]
pub(super) struct Growth {
    /// The population past which the next warning comes.
    threshold: usize,
    /// What is no older than this was declared at the start.
    declared_until: u64,
}

fn living(world: &World) -> impl Iterator<Item = Id> {
    Kind::ALL.iter().flat_map(|&kind| world.list(kind)).copied().filter(|&id| world.alive(id))
}

impl Engine {
    /// Takes what a load or a save has declared for no growth.
    pub fn accept_population(&self) {
        let world = self.world();
        let mut growth = self.growth.get().unwrap_or_else(|| {
            let newest = Kind::ALL.iter().filter_map(|&kind| world.list(kind).last()).map(|&id| world.age(id)).max();
            Growth { threshold: 10_000, declared_until: newest.unwrap_or(0) }
        });
        while growth.threshold < world.population() {
            growth.threshold *= 10;
        }
        self.growth.set(Some(growth));
    }

    /// Warns at each tenfold growth during play.
    pub(super) fn warn_of_growth(&self) {
        let Some(Growth { threshold, declared_until }) = self.growth.get() else { return };
        let world = self.world();
        if world.population() <= threshold || self.is_loading() || self.is_dry_run() {
            return;
        }
        self.growth.set(Some(Growth { threshold: threshold * 10, declared_until }));
        let is_new = |&id: &Id| world.age(id) > declared_until;
        let program = self.program();
        let mut counts = BTreeMap::<&str, usize>::new();
        for id in living(&world).filter(is_new) {
            let maker = world.object_of(id).and_then(|object| world.root(object)).filter(is_new).unwrap_or(id);
            *counts.entry(program.aliases.get(&maker).map_or(world.name(maker), |prefab| prefab)).or_default() += 1;
        }
        let commonest = counts.into_iter().max_by_key(|entry| entry.1).map_or("", |entry| entry.0);
        let warning =
            Diagnostic::new(format!("more than {threshold} things are alive; the commonest is \"{commonest}\""))
                .help("give it a `lifetime`, or destroy it when it is done");
        self.report(None, What::Warn(warning));
    }
}
