//! Naming the pile of objects that has made the world pass a limit: each of them meets or detects all the others.

use std::collections::BTreeMap;

use ruleyard_runtime::{Error as WorldError, Id, Kind, World};
use rustc_hash::FxHashMap;

use super::Engine;
use crate::diagnostic::Diagnostic;
use crate::error::Error;
use crate::wording;

/// Fewer objects than this in a square metre are no cause of a limit.
const MIN_PILE: usize = 100;

/// The objects of the most crowded square metre, oldest first.
fn largest_pile(world: &World) -> Vec<Id> {
    let square = |id: Id| world.room_of(id).zip(world.pos(id).map(|pos| pos.truncate().round().as_i64vec2()));
    let objects = || world.list(Kind::Object).iter().copied().filter(|&id| world.alive(id));
    let mut counts = FxHashMap::<_, usize>::default();
    for id in objects() {
        *counts.entry(square(id)).or_default() += 1;
    }
    let most = counts.values().max();
    let crowded = objects().map(square).find(|square| counts.get(square) == most);
    objects().filter(|&id| Some(square(id)) == crowded).collect()
}

impl Engine {
    /// The error for a limit that the world's own work has passed.
    pub fn explain_limit(&self, limit: WorldError) -> Error {
        let limit = match limit {
            WorldError::TooManyViews(_) => return limit.into(),
            // It is reported once, and the pile is costly to find.
            _ if self.is_halted() => return limit.into(),
            WorldError::Interrupted => {
                // Counted as a call, so that a replay lets all the calls before it end.
                self.begin_call();
                let help = format!(
                    "look for many things that each meet, sense or hear all the others, or raise {}",
                    wording::time_limit()
                );
                self.setup.limits.out_of_time().help(help)
            }
            other => Error::from(other).into_diagnostic(),
        };
        let limit = self.name_pile(limit);
        self.replace_halt(Some(limit.clone()));
        limit.into()
    }

    fn name_pile(&self, limit: Diagnostic) -> Diagnostic {
        let world = self.world();
        let program = self.program();
        let limit = limit.in_file(program.files.script());
        let pile = largest_pile(&world);
        let mut by_name = BTreeMap::<&str, Vec<Id>>::new();
        for &id in &pile {
            by_name.entry(program.alias(id).map_or(world.name(id), |prefab| prefab)).or_default().push(id);
        }
        let commonest = by_name.iter().max_by_key(|(_, named)| named.len());
        let Some((name, named)) = commonest.filter(|_| pile.len() >= MIN_PILE) else { return limit };
        let pos = world.pos(named[0]).unwrap_or_default().round() + 0.0;
        let message = format!(
            "{}: {} objects, {} \"{name}\", are piled at ({}, {}) in {}",
            limit.message,
            pile.len(),
            if by_name.len() == 1 { "all" } else { "most often" },
            pos.x,
            pos.y,
            world.describe(world.room_of(named[0]).unwrap_or(Id::MAIN)),
        );
        let limit = Diagnostic { message, ..limit }.help("spread them out: give each its own `pos`");
        self.at_maker(limit, name, named)
    }
}
