//! Paths: how things are named, and found again.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Thing;
use crate::digest::{FNV_START, mix, text_hash};
use crate::{Id, Kind, World};

/// What tells a thing from an older one of its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Suffix {
    None,
    Declared(u32),
    Played(u32),
}

impl Suffix {
    /// Its text, at the end of `buffer`. `write!` would take several times as long, for every thing made.
    fn text(self, buffer: &mut [u8; 11]) -> &[u8] {
        let (sign, mut number) = match self {
            Self::None => return &[],
            Self::Declared(number) => (b'#', number),
            Self::Played(number) => (b'@', number),
        };
        let mut start = buffer.len() - 1;
        loop {
            buffer[start] = b'0' + (number % 10) as u8;
            number /= 10;
            start -= 1;
            if number == 0 {
                break;
            }
        }
        buffer[start] = sign;
        &buffer[start..]
    }
}

#[derive(Clone, Copy, Debug, Default)]
struct Entry {
    owner: Option<Id>,
    /// How many things have asked for this name.
    asked: u32,
}

/// The entries of one scope that have lost their owner. They are kept for their count, so that the next thing of that
/// name gets another id and random stream, but only until this many other names have gone since.
const NAMES_REMEMBERED: usize = 50_000;

#[derive(Clone, Debug, Default)]
struct Vacant {
    recent: FxHashSet<u64>,
    older: FxHashSet<u64>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Paths {
    /// By a hash of the scope and the last piece of the path.
    entries: FxHashMap<u64, Entry>,
    vacant: FxHashMap<Id, Vacant>,
    /// Parts that have left the parent whose path they continue, and so may outlive it.
    detached_parts: FxHashMap<String, Id>,
    names: FxHashSet<Arc<str>>,
}

fn entry_key(scope_key: u64, name: &str, suffix: Suffix) -> u64 {
    mix(scope_key, text_hash(text_hash(FNV_START, name.as_bytes()), suffix.text(&mut [0; 11])))
}

impl Paths {
    pub fn intern(&mut self, name: &str) -> Arc<str> {
        self.names.get(name).cloned().unwrap_or_else(|| {
            let name: Arc<str> = name.into();
            self.names.insert(name.clone());
            name
        })
    }

    fn remove_if_vacant(&mut self, key: u64) {
        if self.entries.get(&key).is_some_and(|entry| entry.owner.is_none()) {
            self.entries.remove(&key);
        }
    }

    pub fn drop_unused_names(&mut self) {
        self.names.retain(|name| Arc::strong_count(name) > 1);
    }
}

impl World {
    /// Gives a thing the first free path for its name.
    pub(crate) fn claim_path(&mut self, id: Id) {
        let thing = &self.things[id];
        let scope_key = self.things[thing.scope].key;
        let plain = entry_key(scope_key, &thing.name, Suffix::None);
        let mut key = mix(plain, thing.kind() as u64);
        let mut suffix = Suffix::None;
        if thing.kind().has_path() {
            loop {
                let entry = self.paths.entries.entry(plain).or_default();
                entry.asked = entry.asked.wrapping_add(1);
                let number = entry.asked;
                key = mix(plain, u64::from(number));
                if entry.owner.is_none() {
                    entry.owner = Some(id);
                    suffix = Suffix::None;
                    break;
                }
                suffix = if self.declaring { Suffix::Declared(number) } else { Suffix::Played(number) };
                let entry = self.paths.entries.entry(entry_key(scope_key, &thing.name, suffix)).or_default();
                if entry.owner.is_none() {
                    entry.owner = Some(id);
                    break;
                }
            }
        }
        self.things[id].key = key;
        self.things[id].suffix = suffix;
    }

    fn was_made_as_part(&self, id: Id) -> bool {
        self.things[id].kind() == Kind::Object && self.things[id].scope != Id::WORLD
    }

    /// Lets a part be found when nothing is left along its path.
    pub(crate) fn note_detached_part(&mut self, id: Id) {
        if self.was_made_as_part(id) {
            self.paths.detached_parts.insert(self.path(id), id);
        }
    }

    pub(crate) fn release_path(&mut self, id: Id) {
        if !self.paths.detached_parts.is_empty() && self.was_made_as_part(id) {
            let path = self.path(id);
            if self.paths.detached_parts.get(&path) == Some(&id) {
                self.paths.detached_parts.remove(&path);
            }
        }
        if let Some(Vacant { recent, older }) = self.paths.vacant.remove(&id) {
            recent.into_iter().chain(older).for_each(|key| self.paths.remove_if_vacant(key));
        }
        let Thing { scope, ref name, suffix, .. } = self.things[id];
        let key = entry_key(self.things[scope].key, name, suffix);
        let Some(entry) = self.paths.entries.get_mut(&key).filter(|entry| entry.owner == Some(id)) else { return };
        if entry.asked > 0 && self.things.alive(scope) {
            entry.owner = None;
            let recent = &mut self.paths.vacant.entry(scope).or_default().recent;
            recent.insert(key);
            if recent.len() >= NAMES_REMEMBERED {
                self.drop_older_names(scope);
            }
        } else {
            self.paths.entries.remove(&key);
        }
    }

    /// A name that a living thing has with a suffix keeps its count, or a number could be given twice.
    fn drop_older_names(&mut self, scope: Id) {
        let things = Kind::ALL.iter().flat_map(|&kind| self.list(kind)).map(|&id| &self.things[id]);
        let suffixed = things.filter(|thing| thing.scope == scope && thing.suffix != Suffix::None);
        let in_use: FxHashSet<u64> =
            suffixed.map(|thing| entry_key(self.things[scope].key, &thing.name, Suffix::None)).collect();
        let Vacant { mut recent, older } = self.paths.vacant.remove(&scope).unwrap_or_default();
        for key in older {
            if in_use.contains(&key) {
                recent.insert(key);
            } else if !recent.contains(&key) {
                self.paths.remove_if_vacant(key);
            }
        }
        self.paths.vacant.insert(scope, Vacant { recent: FxHashSet::default(), older: recent });
    }

    /// The name that a thing was given.
    pub fn name(&self, id: Id) -> &str {
        self.things.get(id).map_or("", |thing| &thing.name)
    }

    /// The path of a thing, such as `door/lock`. No two living things have the same, but for keys, readouts,
    /// subscriptions, modifiers and effect types, which cannot be looked up.
    pub fn path(&self, id: Id) -> String {
        if self.things.get(id).is_none() {
            return String::new();
        }
        let up = |&id: &Id| Some(self.things[id].scope).filter(|&scope| scope != Id::WORLD);
        let chain: smallvec::SmallVec<[Id; 4]> = std::iter::successors(Some(id), up).collect();
        let mut path = Vec::new();
        for (depth, &id) in chain.iter().rev().enumerate() {
            if depth > 0 {
                path.push(b'/');
            }
            path.extend_from_slice(self.things[id].name.as_bytes());
            path.extend_from_slice(self.things[id].suffix.text(&mut [0; 11]));
        }
        String::from_utf8(path).unwrap_or_default()
    }

    /// A thing as a message names it: `sensor "door/lock"`.
    pub fn describe(&self, id: Id) -> String {
        match self.kind(id) {
            Some(Kind::World) => "the world".to_owned(),
            Some(kind) => format!("{} \"{}\"", kind.name(), self.path(id)),
            None => "a forgotten thing".to_owned(),
        }
    }

    /// The living thing at `path` below `holder`. A room also finds the objects that are in it.
    pub fn find(&self, holder: Id, path: &str) -> Option<Id> {
        const MAX_PIECES: usize = 256;
        self.things.get(holder)?;
        if path.matches('/').count() > MAX_PIECES {
            return None;
        }
        self.find_below(holder, path).or_else(|| {
            let found = self.find_below(Id::WORLD, path).filter(|_| self.kind(holder) == Some(Kind::Room))?;
            (self.room_of(found) == Some(holder) && found != holder).then_some(found)
        })
    }

    /// A name may itself hold a slash, so each way to split the path is tried.
    fn find_below(&self, scope: Id, path: &str) -> Option<Id> {
        let child = |piece: &str| {
            let entry = self.paths.entries.get(&entry_key(self.things[scope].key, piece, Suffix::None));
            let main = || (scope == Id::WORLD && piece == "main" && self.main_in_use()).then_some(Id::MAIN);
            let detached = || self.paths.detached_parts.get(piece).copied().filter(|_| scope == Id::WORLD);
            entry.and_then(|entry| entry.owner).or_else(main).or_else(detached)
        };
        child(path).or_else(|| {
            path.match_indices('/').find_map(|(at, _)| self.find_below(child(&path[..at])?, &path[at + 1..]))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::NAMES_REMEMBERED;
    use crate::{Id, Switch, World};

    #[test]
    fn only_the_latest_names_of_what_has_gone_are_kept() {
        let mut world = World::new(0);
        let add = |world: &mut World, name: &str| world.add(Id::WORLD, name, Switch::default()).unwrap();
        let first = add(&mut world, "twin");
        add(&mut world, "twin");
        world.destroy(first).unwrap();
        for number in 0..3 * NAMES_REMEMBERED {
            let id = add(&mut world, &number.to_string());
            world.destroy(id).unwrap();
            if number % 1000 == 0 {
                world.run_tick(|_, _| {}).unwrap();
            }
        }
        assert!(world.paths.entries.len() <= 2 * NAMES_REMEMBERED);
        assert!(world.paths.names.len() < NAMES_REMEMBERED);
        let twins = [(); 2].map(|()| add(&mut world, "twin"));
        assert_eq!(twins.map(|id| world.path(id)), ["twin", "twin@4"]);
    }
}
