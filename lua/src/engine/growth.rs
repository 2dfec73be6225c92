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
}

/// Finding a line is slow, so a host that cannot reload notes it for only one thing in about so many.
const SAMPLE_PERIOD: u64 = 32;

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

    /// Notes the line that makes `id`, if it is among the samples. An emitter always is, since its spawns have no line.
    pub(super) fn sample_origin(&self, id: Id, kind: Kind) {
        // Scrambled, so that no loop can keep step with it.
        let scrambled = self.world().age(id).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let is_sample = kind == Kind::Emitter || scrambled < u64::MAX / SAMPLE_PERIOD;
        if let Some(line) = is_sample.then(|| self.caller()).flatten() {
            self.program_mut().sampled_origins.insert(id, line);
        }
    }

    /// Points a diagnostic at the line that makes `things`, which are many and of one `name`.
    pub(super) fn at_maker(&self, diagnostic: Diagnostic, name: &str, things: &[Id]) -> Diagnostic {
        let world = self.world();
        let program = self.program();
        let emits = |&&id: &&Id| world.get::<Emitter>(id).is_some_and(|emitter| *emitter.prefab == *name);
        let mut makers = things.iter().rev().chain(world.list(Kind::Emitter).iter().filter(emits));
        match makers.find_map(|&id| program.origin(id).or(program.sampled_origins.get(&id))) {
            Some(line) => self.at_line(diagnostic, line),
            None => diagnostic.in_file(program.files.script()),
        }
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
        let mut by_name = BTreeMap::<&str, Vec<Id>>::new();
        for id in living(&world).filter(is_new) {
            let maker = world.object_of(id).and_then(|object| world.root(object)).filter(is_new).unwrap_or(id);
            by_name.entry(program.alias(maker).map_or(world.name(maker), |prefab| prefab)).or_default().push(maker);
        }
        let (name, makers) = by_name.into_iter().max_by_key(|(_, makers)| makers.len()).unwrap_or_default();
        let warning = Diagnostic::new(format!("more than {threshold} things are alive; the commonest is \"{name}\""))
            .help("give it a `lifetime`, or destroy it when it is done");
        self.report(None, What::Warn(self.at_maker(warning, name, &makers)));
    }
}
