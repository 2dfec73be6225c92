//! Finding objects by name, id or room, without looking at the others.

use std::hash::Hash;
use std::sync::Arc;

use glam::DVec2;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::parse_uuid;
use crate::{Id, Kind, World};

/// Objects by something that never changes, oldest first. It catches up only when asked, so spawning costs no more.
#[derive(Debug)]
struct Table<K> {
    objects: FxHashMap<K, SmallVec<[Id; 2]>>,
    /// Every object with a lower age is in it.
    next_age: u64,
}

impl<K> Default for Table<K> {
    fn default() -> Self {
        Self { objects: FxHashMap::default(), next_age: 0 }
    }
}

impl<K: Hash + Eq> Table<K> {
    fn catch_up(&mut self, world: &World, key: impl Fn(Id) -> Option<K>) {
        let all = world.list(Kind::Object);
        let new = all.iter().rev().take_while(|&&id| world.age(id) >= self.next_age).count();
        for &id in &all[all.len() - new..] {
            if let Some(key) = key(id) {
                self.objects.entry(key).or_default().push(id);
            }
            self.next_age = world.age(id) + 1;
        }
    }
}

/// It holds nothing that cannot be worked out again, so it may be emptied at any time.
#[derive(Debug, Default)]
pub(crate) struct Lookup {
    names: Table<Arc<str>>,
    uuids: Table<u128>,
}

impl Clone for Lookup {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl World {
    fn index_names(&mut self) {
        let mut table = std::mem::take(&mut self.lookup.names);
        table.catch_up(self, |id| self.is_listed(id).then(|| self.things[id].name.clone()));
        self.lookup.names = table;
    }

    /// At least the number of [`objects_named`](Self::objects_named), without looking at them.
    #[doc(hidden)]
    pub fn most_objects_named(&mut self, name: &str) -> usize {
        self.index_names();
        self.lookup.names.objects.get(name).map_or(0, SmallVec::len)
    }

    /// Those of [`objects`](Self::objects) that have this name.
    #[doc(hidden)]
    pub fn objects_named(&mut self, name: &str) -> Vec<Id> {
        self.index_names();
        let Some(named) = self.lookup.names.objects.get_mut(name) else { return Vec::new() };
        named.retain(|id| self.things.alive(*id));
        named.to_vec()
    }

    /// The oldest living object that has this [`uuid`](Self::uuid).
    #[doc(hidden)]
    pub fn object_with_uuid(&mut self, uuid: &str) -> Option<Id> {
        let uuid = parse_uuid(uuid).ok()?;
        let mut table = std::mem::take(&mut self.lookup.uuids);
        table.catch_up(self, |id| self.uuid_bits(id));
        let found = table.objects.get(&uuid).and_then(|ids| ids.iter().copied().find(|&id| self.alive(id)));
        self.lookup.uuids = table;
        found
    }

    /// Those of [`objects`](Self::objects) that are in a room.
    #[doc(hidden)]
    pub fn objects_in(&self, room: Id) -> Vec<Id> {
        /// With no more rooms than this, looking at every object is quicker than building the index.
        const FEW_ROOMS: usize = 8;
        if self.list(Kind::Room).len() <= FEW_ROOMS {
            return self.objects().filter(|&id| self.room_of(id) == Some(room)).collect();
        }
        let mut found = Vec::new();
        self.visit_objects(room, DVec2::NEG_INFINITY, DVec2::INFINITY, false, |id, _| {
            found.extend(self.is_listed(id).then_some(id));
        });
        self.things.sort(&mut found);
        found
    }
}
