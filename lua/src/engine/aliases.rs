//! The prefabs of objects that have a name of their own, and finding objects by either.

use std::sync::Arc;

use ruleyard_runtime::Id;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Engine;

/// With no more objects of a name than this, looking at each is quicker than listing a room.
const FEW_OBJECTS: usize = 64;

#[derive(Clone, Default)]
pub(super) struct Aliases {
    prefabs: FxHashMap<Id, Arc<str>>,
    objects: FxHashMap<Arc<str>, FxHashSet<Id>>,
}

impl Aliases {
    pub fn get(&self, id: Id) -> Option<&Arc<str>> {
        self.prefabs.get(&id)
    }

    pub fn insert(&mut self, id: Id, prefab: Arc<str>) {
        self.remove(id);
        self.objects.entry(prefab.clone()).or_default().insert(id);
        self.prefabs.insert(id, prefab);
    }

    pub fn remove(&mut self, id: Id) {
        if let Some(objects) = self.prefabs.remove(&id).and_then(|prefab| self.objects.get_mut(&prefab)) {
            objects.remove(&id);
        }
    }
}

impl Engine {
    /// The living objects that were not made as parts, oldest first: all, or those of a room, a name or a prefab.
    pub fn objects(&self, room: Option<Id>, name: Option<&str>) -> Vec<Id> {
        let mut world = self.world_to_search();
        let Some(name) = name else {
            return room.map_or_else(|| world.objects().collect(), |room| world.objects_in(room));
        };
        let aliases = &self.program().aliases;
        let spawned = aliases.objects.get(name);
        let many = world.most_objects_named(name) + spawned.map_or(0, FxHashSet::len) > FEW_OBJECTS;
        if let Some(room) = room.filter(|_| many) {
            let mut found = world.objects_in(room);
            found.retain(|id| world.name(*id) == name || spawned.is_some_and(|spawned| spawned.contains(id)));
            return found;
        }
        let mut found = world.objects_named(name);
        if let Some(spawned) = spawned {
            found.extend(spawned.iter().filter(|&&id| world.alive(id) && world.name(id) != name));
            found.sort_unstable_by_key(|&id| world.age(id));
        }
        found.retain(|&id| room.is_none() || world.room_of(id) == room);
        found
    }
}
