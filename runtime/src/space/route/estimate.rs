//! The least that is left of a way, were there no walls and no shut portals.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::DVec2;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Place;
use super::cache::Entries;
use super::layout::Doors;
use crate::space::face::Mouth;
use crate::{Id, World};

/// The least distance between two mouths.
pub fn gap(a: &Mouth, b: &Mouth) -> f64 {
    let ends = |mouth: &Mouth| [mouth.half_width, -mouth.half_width].map(|across| mouth.point(across, 0.0));
    let straddles = |mouth: &Mouth, [left, right]: [DVec2; 2]| mouth.depth(left) * mouth.depth(right) < 0.0;
    if straddles(a, ends(b)) && straddles(b, ends(a)) {
        return 0.0;
    }
    let nearer = |mouth: &Mouth, [left, right]: [DVec2; 2]| mouth.distance(left).min(mouth.distance(right));
    nearer(a, ends(b)).min(nearer(b, ends(a)))
}

/// For each portal, the least distance from it to the goal.
pub struct Estimates {
    known: FxHashMap<Id, f64>,
    /// What holds for every other portal.
    beyond: f64,
}

impl Estimates {
    /// Works outwards from the goal only as far as a way from `start` is likely to stray, so that a short way costs
    /// the same in a world of any size.
    pub fn new(world: &World, entries: &Entries, start: Place, goal: Place, limit: f64) -> Self {
        let mut known = FxHashMap::default();
        let mut open = BinaryHeap::new();
        let mut found: Vec<Mouth> = Vec::new();
        let mut shortest = if start.room == goal.room { start.pos.distance(goal.pos) } else { f64::INFINITY };
        let mut last: Option<(f64, Mouth)> = None;
        loop {
            let room = last.map_or(goal.room, |(_, mouth)| world.things[mouth.portal].holder);
            for &entry in entries.to(room).iter().filter(|entry| !known.contains_key(*entry)) {
                if let Some((entry, exit)) = world.walkway(entry, Doors::AllOpen) {
                    let rest = last.map_or_else(|| exit.distance(goal.pos), |(rest, next)| rest + gap(&exit, &next));
                    open.push(Reverse((rest.to_bits(), found.len())));
                    found.push(entry);
                }
            }
            let next = std::iter::from_fn(|| open.pop())
                .map(|Reverse((rest, index))| (f64::from_bits(rest), found[index]))
                .find(|(_, mouth)| !known.contains_key(&mouth.portal));
            let Some((rest, mouth)) = next else { return Self { known, beyond: f64::INFINITY } };
            if rest > limit.min(1.5 * shortest + 1.0) {
                return Self { known, beyond: rest };
            }
            if world.things[mouth.portal].holder == start.room {
                shortest = shortest.min(rest + mouth.distance(start.pos));
            }
            known.insert(mouth.portal, rest);
            last = next;
        }
    }

    pub fn from(&self, portal: Id) -> f64 {
        self.known.get(&portal).copied().unwrap_or(self.beyond)
    }
}

impl World {
    /// Where a way of at most `range` from `start` can come into each room, were there no walls: the room, a point,
    /// and how far from that point the way can end. The first is the start itself.
    pub(crate) fn within_reach(&self, start: Place, range: f64) -> Vec<(Place, f64)> {
        let mut reached = vec![(start, range)];
        let mut passed = FxHashSet::default();
        let mut open = BinaryHeap::new();
        let mut found: Vec<Mouth> = Vec::new();
        let mut last: Option<(f64, Mouth)> = None;
        loop {
            let room = last.map_or(start.room, |(_, exit)| self.things[exit.portal].holder);
            for (entry, exit) in self.portals(room).iter().filter_map(|&portal| self.walkway(portal, Doors::AsTheyAre))
            {
                let so_far =
                    last.map_or_else(|| entry.distance(start.pos), |(so_far, last)| so_far + gap(&last, &entry));
                if so_far <= range && !passed.contains(&exit.portal) {
                    open.push(Reverse((so_far.to_bits(), found.len())));
                    found.push(exit);
                }
            }
            last = std::iter::from_fn(|| open.pop())
                .map(|Reverse((so_far, index))| (f64::from_bits(so_far), found[index]))
                .find(|(_, exit)| passed.insert(exit.portal));
            let Some((so_far, exit)) = last else { return reached };
            reached.push((
                Place { room: self.things[exit.portal].holder, pos: exit.pos },
                range - so_far + exit.half_width,
            ));
        }
    }
}
