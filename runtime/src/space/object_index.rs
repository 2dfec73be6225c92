//! Where the objects are: the index behind scans, rays and collisions. It is built only when asked.

use std::sync::{Mutex, PoisonError};

use glam::{DVec2, DVec3};
use rustc_hash::FxHashMap;

use super::Grid;
use crate::{Id, Kind, Object, World};

const CELL: f64 = 4.0;
/// An object with a greater radius is looked at by every query of its room, so that it does not widen them all.
const MAX_INDEXED_RADIUS: f64 = 8.0;

#[derive(Clone, Debug, Default)]
struct RoomIndex {
    grid: Grid,
    /// The body of each item of the grid.
    rows: Vec<u32>,
    /// The bodies that are too large for it.
    large: Vec<u32>,
}

#[derive(Clone, Debug, Default)]
struct Index {
    rooms: FxHashMap<Id, RoomIndex>,
    /// Bodies that are new, or that the rooms have at an old position.
    moved: Vec<u32>,
    is_moved: Vec<bool>,
    /// How many more moved bodies queries may look at before a rebuild is cheaper. At 0 it is not built.
    rebuild_budget: usize,
    max_radius: f64,
}

/// Behind a lock so that a query, which may build it, needs only `&World`.
#[derive(Debug, Default)]
pub(crate) struct ObjectIndex(Mutex<Index>);

impl Clone for ObjectIndex {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl ObjectIndex {
    fn index(&mut self) -> &mut Index {
        self.0.get_mut().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn mark_moved(&mut self, row: u32) {
        let index = self.index();
        if index.rebuild_budget > 0 {
            index.mark_moved(row);
        }
    }

    pub fn mark_all_moved(&mut self, rows: &[u32]) {
        let index = self.index();
        if rows.len() * 4 > index.is_moved.len() {
            index.rebuild_budget = 0;
        } else if index.rebuild_budget > 0 {
            for &row in rows {
                index.mark_moved(row);
            }
        }
    }
}

impl Index {
    fn mark_moved(&mut self, row: u32) {
        if self.is_moved.len() <= row as usize {
            self.is_moved.resize(row as usize + 1, false);
        }
        if !std::mem::replace(&mut self.is_moved[row as usize], true) {
            self.moved.push(row);
        }
    }

    fn build(&mut self, world: &World) {
        self.moved.clear();
        self.is_moved.clear();
        self.is_moved.resize(world.bodies.ids.len(), false);
        self.rooms.retain(|&room, RoomIndex { rows, large, .. }| {
            rows.clear();
            large.clear();
            world.alive(room)
        });
        self.max_radius = 0.0;
        for &id in world.list(Kind::Object) {
            let node = world.node::<Object>(id);
            let room = self.rooms.entry(world.bodies.room[node.state.row as usize]).or_default();
            if node.settings.radius > MAX_INDEXED_RADIUS {
                room.large.push(node.state.row);
            } else {
                self.max_radius = self.max_radius.max(node.settings.radius);
                room.rows.push(node.state.row);
            }
        }
        for RoomIndex { grid, rows, .. } in self.rooms.values_mut() {
            grid.build(&rows.iter().map(|&row| world.bodies.pos[row as usize]).collect::<Vec<_>>(), || CELL);
        }
        self.rebuild_budget = 8 * self.is_moved.len() + 64;
    }
}

impl World {
    /// Visits, in no set order, at least each living object of `room` whose centre lies in a box, or with `spheres` any
    /// part of it. `visit` must not query this index, which is locked.
    pub(crate) fn visit_objects(
        &self,
        room: Id,
        min: DVec2,
        max: DVec2,
        spheres: bool,
        mut visit: impl FnMut(Id, DVec3),
    ) {
        let mut index = self.bodies.object_index.0.lock().unwrap_or_else(PoisonError::into_inner);
        index.rebuild_budget = index.rebuild_budget.saturating_sub(index.moved.len());
        if index.rebuild_budget == 0 {
            index.build(self);
        }
        let mut offer = |row: u32| {
            let id = self.bodies.ids[row as usize];
            if self.alive(id) {
                visit(id, self.bodies.pos[row as usize]);
            }
        };
        index.moved.iter().filter(|&&row| self.bodies.room[row as usize] == room).for_each(|&row| offer(row));
        let margin = if spheres { index.max_radius } else { 0.0 } + 1e-6;
        let (min, max) = (min - margin, max + margin);
        if let Some(RoomIndex { grid, rows, large }) = index.rooms.get(&room) {
            large.iter().filter(|&&row| !index.is_moved[row as usize]).for_each(|&row| offer(row));
            grid.visit(min, max, |entry| {
                let row = rows[entry.item as usize];
                let at = entry.pos.truncate();
                if at.cmpge(min).all() && at.cmple(max).all() && !index.is_moved[row as usize] {
                    offer(row);
                }
            });
        }
    }
}
