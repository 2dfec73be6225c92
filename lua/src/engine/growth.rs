//! Warning of a world that grows without end.

use std::collections::BTreeMap;

use ruleyard_runtime::{Emitter, Id, Kind, World};

use super::Engine;
use super::report::What;
use crate::diagnostic::Diagnostic;

#[derive(Clone, Copy)]
pub(super) struct Growth {
    /// The population past which the next warning comes.
    threshold: usize,
    /// What is no older than this was declared at the start.
    declared_until: u64,
    /// Once the threshold is passed, one of the commonest things. The warning waits for the line that makes another.
    commonest: Option<Id>,
}

/// How far past the threshold it waits for that.
const MAX_WAIT: usize = 1000;

fn living(world: &World) -> impl Iterator<Item = Id> {
    Kind::ALL.iter().flat_map(|&kind| world.list(kind)).copied().filter(|&id| world.alive(id))
}

impl Engine {
    /// Takes what a load or a save has declared for no growth.
    pub fn accept_population(&self) {
        let world = self.world();
        let mut growth = self.growth.get().unwrap_or_else(|| {
            let newest = Kind::ALL.iter().filter_map(|&kind| world.list(kind).last()).map(|&id| world.age(id)).max();
            Growth { threshold: 10_000, declared_until: newest.unwrap_or(0), commonest: None }
        });
        while growth.threshold < world.population() {
            growth.threshold *= 10;
        }
        self.growth.set(Some(growth));
    }

    /// Warns at each tenfold growth during play. `made` is the newest thing.
    pub(super) fn warn_of_growth(&self, made: Id) {
        let Some(growth @ Growth { threshold, declared_until, commonest }) = self.growth.get() else { return };
        let world = self.world();
        if world.population() <= threshold || self.is_loading() || self.is_dry_run() {
            return;
        }
        let is_new = |&id: &Id| world.age(id) > declared_until;
        let program = self.program();
        let name_of = |id: Id| {
            let maker = world.object_of(id).and_then(|object| world.root(object)).filter(is_new).unwrap_or(id);
            program.alias(maker).map_or(world.name(maker), |prefab| prefab)
        };
        let commonest = commonest.filter(|&id| world.kind(id).is_some()).unwrap_or_else(|| {
            let mut counts = BTreeMap::<&str, (usize, Id)>::new();
            for id in living(&world).filter(is_new) {
                counts.entry(name_of(id)).or_insert((0, id)).0 += 1;
            }
            counts.into_values().max_by_key(|(count, _)| *count).map_or(made, |(_, id)| id)
        });
        let name = name_of(commonest);
        let is_another = name_of(made) == name && self.declaring_instance().is_none();
        if !is_another && world.population() <= threshold + MAX_WAIT {
            return self.growth.set(Some(Growth { commonest: Some(commonest), ..growth }));
        }
        self.growth.set(Some(Growth { threshold: threshold * 10, declared_until, commonest: None }));
        let emits = |&&id: &&Id| world.get::<Emitter>(id).is_some_and(|emitter| *emitter.prefab == *name);
        let emitter = || program.origin(*world.list(Kind::Emitter).iter().find(emits)?).cloned();
        let warning = Diagnostic::new(format!("more than {threshold} things are alive; the commonest is \"{name}\""))
            .help("give it a `lifetime`, or destroy it when it is done");
        let warning = match self.caller().or_else(emitter) {
            Some(line) => self.at_line(warning, &line),
            None => warning.in_file(program.files.script()),
        };
        self.report(None, What::Warn(warning));
    }
}
