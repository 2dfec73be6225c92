//! What is read of every object in every tick, in dense arrays.

use glam::DVec3;

use super::Frame;
use super::object_index::ObjectIndex;
use crate::Id;

/// What the Move phase has to do for a body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum MoveMode {
    Still,
    /// It moves in a straight line, with nothing to meet.
    Drifting,
    /// It has walls, gravity, drag, orders or parts to handle.
    Guided,
}

/// A body keeps its row until its object is forgotten.
#[derive(Clone, Debug, Default)]
pub(crate) struct Bodies {
    pub ids: Vec<Id>,
    pub pos: Vec<DVec3>,
    pub vel: Vec<DVec3>,
    pub frame: Vec<Frame>,
    pub room: Vec<Id>,
    pub drifting: Vec<u32>,
    pub guided: Vec<u32>,
    /// The bodies that moved or turned since the last Sense phase, beside those that drift.
    pub moved: Vec<u32>,
    pub object_index: ObjectIndex,
    has_moved: Vec<bool>,
    /// Each body's mode, and its index in that mode's list.
    modes: Vec<(MoveMode, u32)>,
    free: Vec<u32>,
}

impl Bodies {
    pub fn add(&mut self, id: Id) -> u32 {
        if let Some(row) = self.free.pop() {
            self.ids[row as usize] = id;
            return row;
        }
        self.ids.push(id);
        self.pos.push(DVec3::ZERO);
        self.vel.push(DVec3::ZERO);
        self.frame.push(Frame::new(0.0, 0.0));
        self.room.push(Id::MAIN);
        self.has_moved.push(false);
        self.modes.push((MoveMode::Still, 0));
        self.ids.len() as u32 - 1
    }

    pub fn free(&mut self, row: u32) {
        self.free.push(row);
    }

    /// Notes that a body has moved or turned.
    pub fn touch(&mut self, row: u32) {
        if !std::mem::replace(&mut self.has_moved[row as usize], true) {
            self.moved.push(row);
        }
        self.object_index.mark_moved(row);
    }

    pub fn forget_moves(&mut self) {
        for row in self.moved.drain(..) {
            self.has_moved[row as usize] = false;
        }
    }

    fn list(&mut self, mode: MoveMode) -> Option<&mut Vec<u32>> {
        match mode {
            MoveMode::Still => None,
            MoveMode::Drifting => Some(&mut self.drifting),
            MoveMode::Guided => Some(&mut self.guided),
        }
    }

    pub fn set_move_mode(&mut self, row: u32, mode: MoveMode) {
        let (old, index) = self.modes[row as usize];
        if old == mode {
            return;
        }
        if let Some(list) = self.list(old) {
            list.swap_remove(index as usize);
            if let Some(&other) = list.get(index as usize) {
                self.modes[other as usize].1 = index;
            }
            self.touch(row);
        }
        let index = self.list(mode).map_or(0, |list| {
            list.push(row);
            list.len() as u32 - 1
        });
        self.modes[row as usize] = (mode, index);
    }

    pub fn drift(&mut self, dt: f64) {
        for &row in &self.drifting {
            self.pos[row as usize] += self.vel[row as usize] * dt;
        }
        self.object_index.mark_all_moved(&self.drifting);
    }
}
