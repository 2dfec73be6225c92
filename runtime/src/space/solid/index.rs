//! Where the solid bodies are. Each size has a grid of its own, so that a few large ones do not widen every query.

use glam::{DVec2, I64Vec2};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Solid;
use crate::Id;

#[derive(Clone, Debug)]
struct Level {
    /// A power of two. No body of the level, with its skin, reaches farther than this from its anchor.
    reach: f64,
    cells: FxHashMap<I64Vec2, SmallVec<[u32; 4]>>,
}

impl Level {
    fn cell(&self, point: DVec2) -> I64Vec2 {
        (point / (2.0 * self.reach)).floor().as_i64vec2()
    }
}

#[derive(Clone, Debug, Default)]
pub struct Index {
    rooms: FxHashMap<Id, SmallVec<[Level; 1]>>,
    widest: f64,
}

fn reach_of(body: &Solid) -> f64 {
    libm::exp2(libm::log2(body.radius + body.skin()).ceil())
}

impl Index {
    /// The farthest that any body has reached from its anchor.
    pub fn widest(&self) -> f64 {
        self.widest
    }

    pub fn insert(&mut self, slot: u32, body: &Solid) {
        let reach = reach_of(body);
        self.widest = self.widest.max(body.radius + body.skin());
        let levels = self.rooms.entry(body.room).or_default();
        let at = levels.iter().position(|level| level.reach == reach).unwrap_or_else(|| {
            levels.push(Level { reach, cells: FxHashMap::default() });
            levels.len() - 1
        });
        let cell = levels[at].cell(body.anchor);
        levels[at].cells.entry(cell).or_default().push(slot);
    }

    pub fn remove(&mut self, slot: u32, body: &Solid) {
        let reach = reach_of(body);
        let Some(levels) = self.rooms.get_mut(&body.room) else { return };
        let Some(level) = levels.iter_mut().find(|level| level.reach == reach) else { return };
        let cell = level.cell(body.anchor);
        let emptied = level.cells.get_mut(&cell).is_some_and(|slots| {
            slots.retain(|other| *other != slot);
            slots.is_empty()
        });
        if emptied {
            level.cells.remove(&cell);
            levels.retain(|level| !level.cells.is_empty());
            if levels.is_empty() {
                self.rooms.remove(&body.room);
            }
        }
    }

    /// Visits, in no set order, at least each body of `room` that with its skin comes within `reach` of `centre`.
    pub fn visit(&self, room: Id, centre: DVec2, reach: f64, mut visit: impl FnMut(u32)) {
        for level in self.rooms.get(&room).into_iter().flatten() {
            let (min, max) = (level.cell(centre - reach - level.reach), level.cell(centre + reach + level.reach));
            if (max.as_dvec2() - min.as_dvec2() + 1.0).element_product() > level.cells.len() as f64 {
                level.cells.values().flatten().copied().for_each(&mut visit);
                continue;
            }
            for row in min.y..=max.y {
                let cells = (min.x..=max.x).filter_map(|column| level.cells.get(&I64Vec2::new(column, row)));
                cells.flatten().copied().for_each(&mut visit);
            }
        }
    }
}
