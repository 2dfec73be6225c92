//! Where the objects are: the index behind scans, rays and collisions. It is built only when asked.

use std::sync::{Mutex, PoisonError};

use glam::{DVec2, DVec3};
use rustc_hash::FxHashMap;

use super::Grid;
use crate::{Id, Kind, Object, World};

const CELL: f64 = 4.0;
/// An object with a greater radius is looked at by every query, so that it does not widen them all.
const BULKY: f64 = 8.0;

#[derive(Clone, Debug, Default)]
struct Index {
    /// For each room, a grid and the body of each of its items.
    rooms: FxHashMap<Id, (Grid, Vec<u32>)>,
    /// Bodies that the grids do not place rightly.
    loose: Vec<u32>,
    is_loose: Vec<bool>,
    /// How many more loose bodies queries may look at before building afresh is cheaper. At 0 it is not built.
    credit: usize,
    widest: f64,
}

/// Behind a lock so that a query, which may build it, needs only `&World`.
#[derive(Debug, Default)]
pub(crate) struct Crowd(Mutex<Index>);

impl Clone for Crowd {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Crowd {
    fn index(&mut self) -> &mut Index {
        self.0.get_mut().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn loosen(&mut self, row: u32) {
        let index = self.index();
        if index.credit > 0 {
            index.loosen(row);
        }
    }

    pub fn loosen_all(&mut self, rows: &[u32]) {
        let index = self.index();
        if rows.len() * 4 > index.is_loose.len() {
            index.credit = 0;
        } else if index.credit > 0 {
            for &row in rows {
                index.loosen(row);
            }
        }
    }
}

impl Index {
    fn loosen(&mut self, row: u32) {
        if self.is_loose.len() <= row as usize {
            self.is_loose.resize(row as usize + 1, false);
        }
        if !std::mem::replace(&mut self.is_loose[row as usize], true) {
            self.loose.push(row);
        }
    }

    fn build(&mut self, world: &World) {
        self.loose.clear();
        self.is_loose.clear();
        self.is_loose.resize(world.bodies.ids.len(), false);
        self.rooms.retain(|&room, (_, rows)| {
            rows.clear();
            world.alive(room)
        });
        self.widest = 0.0;
        for &id in world.list(Kind::Object) {
            let node = world.node::<Object>(id);
            if node.set.radius > BULKY {
                self.loosen(node.run.row);
            } else {
                self.widest = self.widest.max(node.set.radius);
                self.rooms.entry(world.bodies.room[node.run.row as usize]).or_default().1.push(node.run.row);
            }
        }
        for (grid, rows) in self.rooms.values_mut() {
            grid.build(&rows.iter().map(|&row| world.bodies.pos[row as usize]).collect::<Vec<_>>(), || CELL);
        }
        self.credit = 8 * self.is_loose.len() + 64;
    }
}

impl World {
    /// Visits, in no set order, at least each living object of `room` whose centre lies in a box, or with `spheres`
    /// any part of it. `visit` must not query the crowd.
    pub(crate) fn visit_crowd(
        &self,
        room: Id,
        min: DVec2,
        max: DVec2,
        spheres: bool,
        mut visit: impl FnMut(Id, DVec3),
    ) {
        let mut index = self.bodies.crowd.0.lock().unwrap_or_else(PoisonError::into_inner);
        index.credit = index.credit.saturating_sub(index.loose.len());
        if index.credit == 0 {
            index.build(self);
        }
        let mut offer = |row: u32| {
            let id = self.bodies.ids[row as usize];
            if self.alive(id) {
                visit(id, self.bodies.pos[row as usize]);
            }
        };
        index.loose.iter().filter(|&&row| self.bodies.room[row as usize] == room).for_each(|&row| offer(row));
        let margin = if spheres { index.widest } else { 0.0 } + 1e-6;
        let (min, max) = (min - margin, max + margin);
        if let Some((grid, rows)) = index.rooms.get(&room) {
            grid.visit(min, max, |entry| {
                let (row, at) = (rows[entry.item as usize], entry.pos.truncate());
                if at.cmpge(min).all() && at.cmple(max).all() && !index.is_loose[row as usize] {
                    offer(row);
                }
            });
        }
    }
}
