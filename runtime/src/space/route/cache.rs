//! What searches have worked out and can use again. No result depends on what is in it.

use std::sync::{Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;

use super::graph::{Disc, Graph};
use super::layout::Doors;
use super::visible::Visible;
use crate::{Id, Kind, Portal, World};

/// A room keeps the graphs that were used last, for other sizes of disc and other states of its doors: so many, or
/// fewer if they have more than so many faces in all.
const MAX_GRAPHS: usize = 32;
const MAX_FACES: usize = 1_500_000;

/// For each room, the portals that are linked to one of its own, oldest first.
#[derive(Default)]
pub struct Entries(FxHashMap<Id, Vec<Id>>);

impl Entries {
    pub fn to(&self, room: Id) -> &[Id] {
        self.0.get(&room).map_or(&[], |entries| entries)
    }
}

#[derive(Default)]
pub struct Cache {
    pub entries: Entries,
    /// The count of changed links at which `entries` was made.
    links: u64,
    /// For each room, the last used last.
    graphs: FxHashMap<Id, Vec<Graph>>,
    graphs_made: u64,
    pub searches: u32,
    pub visible: Visible,
}

impl Cache {
    /// Lends out a room's graph, until it is [given back](Self::give_back).
    pub fn take(&mut self, world: &World, room: Id, disc: Disc, doors: Doors) -> Graph {
        let changes = Some(world.motion.routes.changes);
        let graphs = self.graphs.entry(room).or_default();
        let current = |graph: &Graph| graph.disc == disc && graph.checked[doors as usize] == changes;
        if let Some(index) = graphs.iter().rposition(current) {
            return graphs.remove(index);
        }
        let layout = world.layout(room, self.entries.to(room), doors);
        let known = graphs.iter().rposition(|graph| graph.disc == disc && graph.layout == layout);
        self.graphs_made += 1;
        let mut graph = known.map_or_else(|| Graph::new(self.graphs_made, layout, disc), |index| graphs.remove(index));
        graph.checked[doors as usize] = changes;
        graph
    }

    pub fn give_back(&mut self, room: Id, graph: Graph) {
        let graphs = self.graphs.entry(room).or_default();
        graphs.push(graph);
        let faces = |graphs: &[Graph]| graphs.iter().map(|graph| graph.buckets.faces.len()).sum::<usize>();
        while graphs.len() > MAX_GRAPHS || (graphs.len() > 2 && faces(graphs) > MAX_FACES) {
            graphs.remove(0);
        }
    }
}

#[derive(Default)]
pub(crate) struct Routes {
    /// How often a wall or a portal has changed.
    pub(in crate::space) changes: u64,
    /// How often a portal has been made, linked, taken to another room or destroyed, or a room destroyed.
    pub(in crate::space) links: u64,
    /// Behind a lock so that a search needs only `&World`.
    cache: Mutex<Cache>,
}

impl Routes {
    pub(in crate::space) fn links_changed(&mut self) {
        self.links += 1;
        self.changes += 1;
    }
}

impl Clone for Routes {
    fn clone(&self) -> Self {
        Self { changes: self.changes, links: self.links, cache: Mutex::default() }
    }
}

impl std::fmt::Debug for Routes {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Routes").field("changes", &self.changes).finish_non_exhaustive()
    }
}

impl World {
    pub(super) fn route_cache(&self) -> MutexGuard<'_, Cache> {
        let routes = &self.motion.routes;
        let mut cache = routes.cache.lock().unwrap_or_else(PoisonError::into_inner);
        if cache.searches > u32::MAX - 16 {
            *cache = Cache::default();
        }
        if cache.links != routes.links {
            cache.links = routes.links;
            cache.graphs.retain(|&room, _| self.alive(room));
            cache.entries.0.clear();
            for &portal in self.list(Kind::Portal).iter().filter(|&&portal| self.alive(portal)) {
                if let Some(exit) = self.node::<Portal>(portal).settings.to.filter(|&to| self.alive(to)) {
                    cache.entries.0.entry(self.things[exit].holder).or_default().push(portal);
                }
            }
        }
        cache
    }
}
