//! What a scenario has, and whether any play exercised it.

use std::collections::BTreeMap;

use ruleyard_runtime::{Id, Kind, Role, Rule, World};
use rustc_hash::FxHashMap;

use super::observer::Observer;

/// Each by its name, with whether it ran, came on, was entered or was reached.
#[derive(Debug, Default)]
pub(crate) struct Coverage {
    pub handlers: BTreeMap<(String, u32), bool>,
    pub signals: BTreeMap<String, bool>,
    pub rooms: BTreeMap<String, bool>,
    pub goals: BTreeMap<String, bool>,
}

fn merge<K: Ord>(into: &mut BTreeMap<K, bool>, from: impl IntoIterator<Item = (K, bool)>) {
    for (name, is_exercised) in from {
        *into.entry(name).or_default() |= is_exercised;
    }
}

impl Coverage {
    pub(super) fn merge(&mut self, other: Self) {
        merge(&mut self.handlers, other.handlers);
        merge(&mut self.signals, other.signals);
        merge(&mut self.rooms, other.rooms);
        merge(&mut self.goals, other.goals);
    }
}

/// A script may make up names without end.
const MAX_NOTED: usize = 100_000;

/// What one worker has seen, by [`Observer::name`].
#[derive(Default)]
pub(super) struct Notes {
    things: FxHashMap<(u64, Kind), (String, bool)>,
    last_rooms: [Option<Id>; super::places::MAX_PLAYERS],
}

impl Notes {
    pub fn note(&mut self, world: &World, observer: &Observer, id: Id, is_exercised: bool) {
        let Some(kind) = world.kind(id) else { return };
        let key = (observer.name(world, id), kind);
        if let Some((_, known)) = self.things.get_mut(&key) {
            *known |= is_exercised;
        } else if self.things.len() < MAX_NOTED {
            self.things.insert(key, (label(world, id, world.age(id) > observer.declared_until), is_exercised));
        }
    }

    /// Notes the signals, rooms and goals that there are: all, or else only those that play has made.
    pub fn survey(&mut self, world: &World, observer: &Observer, all: bool) {
        for &kind in Kind::ALL
            .iter()
            .filter(|kind| kind.is_signal() && **kind != Kind::Key || matches!(kind, Kind::Room | Kind::Rule))
        {
            let declared = world.list(kind).iter().copied().take(if all { usize::MAX } else { 0 });
            for id in declared.chain(observer.made(world, kind)) {
                let is_wanted = match kind {
                    Kind::Room => id != Id::MAIN || world.main_in_use(),
                    Kind::Rule => world.get::<Rule>(id).is_some_and(|rule| rule.role == Role::Goal),
                    // One that play makes may be on from its start to its end, unseen.
                    Kind::Gate => world.age(id) <= observer.declared_until,
                    _ => true,
                };
                if is_wanted {
                    self.note(world, observer, id, world.signal(id).active);
                }
            }
        }
    }

    /// Call it after every tick.
    pub fn follow_players(&mut self, world: &World, observer: &Observer) {
        for (index, (player, _)) in observer.places.players(world).enumerate() {
            let room = world.room_of(player);
            // Another play may have given a new room the same id.
            let is_new =
                self.last_rooms[index] != room || room.is_some_and(|room| world.age(room) > observer.declared_until);
            if let Some(room) = room.filter(|_| is_new) {
                self.last_rooms[index] = Some(room);
                self.note(world, observer, room, true);
            }
        }
    }

    pub fn coverage(&self, handlers: Vec<((String, u32), bool)>) -> Coverage {
        let mut coverage = Coverage { handlers: handlers.into_iter().collect(), ..Coverage::default() };
        for (&(_, kind), entry) in &self.things {
            match kind {
                Kind::Key => {}
                Kind::Room => merge(&mut coverage.rooms, [entry.clone()]),
                Kind::Rule => merge(&mut coverage.goals, [entry.clone()]),
                _ => merge(&mut coverage.signals, [entry.clone()]),
            }
        }
        coverage
    }
}

/// A thing's path, where all objects of one name count as one.
fn label(world: &World, id: Id, is_made_in_play: bool) -> String {
    let own = || {
        if is_made_in_play {
            world.name(id).to_owned()
        } else {
            world.path(id).rsplit('/').next().unwrap_or_default().to_owned()
        }
    };
    match world.object_of(id) {
        _ if world.kind(id) == Some(Kind::Gate) && !is_made_in_play => world.label(id),
        Some(object) if is_made_in_play || world.path(object) != world.name(object) => {
            format!("{}/{}", world.name(object), own())
        }
        _ if is_made_in_play || world.kind(id) == Some(Kind::Rule) => world.name(id).to_owned(),
        _ => world.path(id),
    }
}
