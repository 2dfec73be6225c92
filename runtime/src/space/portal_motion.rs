//! Portals that move, and take in what their fronts pass over.

use glam::DVec3;

use super::portal::Opening;
use super::trace::{Trace, TraceMode};
use crate::{EPSILON, Id, Object, Portal, World};

impl World {
    pub(super) fn update_portal_motion(&mut self, id: Id) {
        let moves = self.alive(id) && self.node::<Portal>(id).settings.vel != DVec3::ZERO;
        let moving = &self.motion.moving_portals;
        match (moving.binary_search_by_key(&self.age(id), |&other| self.age(other)), moves) {
            (Err(index), true) => self.motion.moving_portals.insert(index, id),
            (Ok(index), false) => drop(self.motion.moving_portals.remove(index)),
            _ => {}
        }
    }

    /// Portals move first, and objects then meet them where they have come to.
    pub(super) fn move_portals(&mut self, dt: f64) {
        for id in self.motion.moving_portals.clone() {
            if !self.alive(id) {
                continue;
            }
            let before = self.opening(id).clone();
            let node = self.node_mut::<Portal>(id);
            let step = node.settings.vel * dt;
            node.settings.pos += step;
            node.state.asked.0 += step;
            self.place_portal(id, false);
            for (object, pos) in self.passed_over(id, &before) {
                self.swallow(id, &before, object, pos, dt);
            }
        }
    }

    /// The objects, oldest first, that were in front of a portal and are now behind it, in line with it or not.
    fn passed_over(&self, portal: Id, before: &Opening) -> Vec<(Id, DVec3)> {
        let now = self.opening(portal);
        let height = if now.is_upright() { 0.0 } else { now.max.y.min(1e9) };
        let reach = now.max.x + height + now.pos.distance(before.pos);
        let centre = now.pos.truncate();
        let mut objects = Vec::new();
        self.visit_objects(self.things[portal].holder, centre - reach, centre + reach, false, |object, pos| {
            let is_passed = before.local(pos).x >= -EPSILON && now.local(pos).x < -EPSILON;
            if is_passed && self.node::<Object>(object).settings.parent.is_none() {
                objects.push((object, pos));
            }
        });
        objects.sort_by_key(|&(object, _)| self.age(object));
        objects
    }

    /// Takes an object through, unless by its own travel in this tick it keeps ahead of the portal, or gets aside.
    fn swallow(&mut self, entry: Id, before: &Opening, object: Id, pos: DVec3, dt: f64) {
        let Some((exit, vel)) = self.exit(entry).zip(self.vel(object)) else { return };
        let now = self.opening(entry);
        let (start, end) = (before.local(pos), now.local(pos + vel * dt));
        let met = start.lerp(end, start.x.max(0.0) / (start.x - end.x)).with_x(0.0);
        if end.x >= -EPSILON || !now.admits(met) {
            return;
        }
        let met = now.pos + now.axes * met;
        let turn = now.turn_to(self.opening(exit));
        let mut rest = turn * (pos - met);
        let (room, out) = self.emerge(entry, exit, met, &mut rest);
        let mut trace = Trace { turn, ..Trace::at(room, out) };
        trace.portals.push((entry, exit));
        trace.append(self.trace(room, out, rest, TraceMode::SLIDE));
        self.apply_trace(object, trace, None);
    }
}
