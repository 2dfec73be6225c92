//! Warning of a world that grows without end.

use std::collections::BTreeMap;

use ruleyard_runtime::{Id, Kind, World};

use super::Engine;
use crate::diagnostic::Diagnostic;
use crate::host::What;

#[derive(Clone, Copy)]
pub(super) struct Growth {
    /// The population past which the next warning comes.
    crowded_at: usize,
    /// What is no older than this was declared at the start.
    declared_until: u64,
}

fn living(world: &World) -> impl Iterator<Item = Id> {
    Kind::ALL.iter().flat_map(|&kind| world.list(kind)).copied().filter(|&id| world.alive(id))
}

impl Engine {
    /// Takes what a load or a save has declared for no growth.
    pub fn accept_population(&self) {
        let world = self.world.borrow();
        let mut growth = self.growth.get().unwrap_or_else(|| {
            let newest = Kind::ALL.iter().filter_map(|&kind| world.list(kind).last()).map(|&id| world.age(id)).max();
            Growth { crowded_at: 10_000, declared_until: newest.unwrap_or(0) }
        });
        while growth.crowded_at < world.population() {
            growth.crowded_at *= 10;
        }
        self.growth.set(Some(growth));
    }

    /// Warns at each tenfold growth during play.
    pub(super) fn mind_growth(&self) {
        let Some(Growth { crowded_at, declared_until }) = self.growth.get() else { return };
        let world = self.world.borrow();
        if world.population() <= crowded_at || self.declaring.borrow().loading || self.declaring.borrow().rehearsing {
            return;
        }
        self.growth.set(Some(Growth { crowded_at: crowded_at * 10, declared_until }));
        let is_new = |&id: &Id| world.age(id) > declared_until;
        let (stage, mut counts) = (self.stage.borrow(), BTreeMap::<&str, usize>::new());
        for id in living(&world).filter(is_new) {
            let maker = world.object_of(id).and_then(|object| world.root(object)).filter(is_new).unwrap_or(id);
            *counts.entry(stage.aliases.get(&maker).map_or(world.name(maker), |prefab| prefab)).or_default() += 1;
        }
        let commonest = counts.into_iter().max_by_key(|entry| entry.1).map_or("", |entry| entry.0);
        let warning =
            Diagnostic::new(format!("more than {crowded_at} things are alive; the commonest is \"{commonest}\""))
                .help("give it a `lifetime`, or destroy it when it is done");
        self.report(None, What::Warn(warning));
    }
}
