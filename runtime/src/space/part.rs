//! Parts: objects that are held by another, and placed by tracing from it.

use glam::DVec3;
use smallvec::SmallVec;

use super::collide::Sweep;
use super::frame::Heading;
use super::trace::TraceMode;
use crate::cause::Aspect;
use crate::error::invalid;
use crate::{Happening, Id, Kind, Leg, Object, Result, World};

/// Portals gone through, each with its far end.
pub(super) type PortalPath = SmallVec<[(Id, Id); 2]>;

impl World {
    /// The object at the top of the parts that `object` is among; for one that is no part, itself.
    pub fn root(&self, object: Id) -> Option<Id> {
        self.holders(object).filter(|&id| self.things[id].kind() == Kind::Object).last()
    }

    /// The room and point that `offset`, in an object's frame, leads to, and the frame's heading there.
    ///
    /// It goes through portals and stops at walls, as a part does.
    pub fn reach(&self, object: Id, offset: DVec3) -> Option<(Id, DVec3, glam::DMat3)> {
        let trace =
            self.trace(self.room_of(object)?, self.pos(object)?, self.frame(object)?.to_room(offset), TraceMode::REACH);
        Some((trace.room, trace.pos, trace.turn))
    }

    pub(super) fn check_part(&self, new: &Object, holder: Id, old: Option<(Id, &Object)>) -> Result<()> {
        let made_on = Some(holder).filter(|&holder| old.is_none() && self.things[holder].kind() == Kind::Object);
        let Some(parent) = new.parent.or(made_on) else { return Ok(()) };
        let blank = Object::default();
        let (id, old) = old.map_or((None, &blank), |(id, old)| (Some(id), old));
        if new.parent != old.parent {
            self.expect::<Object>(parent)?;
            if self.holders(parent).any(|above| Some(above) == id) {
                return invalid(
                    format!("{} is this object, or a part of it", self.describe(parent)),
                    "detach it first",
                );
            }
        }
        for (option, differs) in
            [("pos", new.pos != old.pos), ("vel", new.vel != old.vel), ("room", new.room != old.room)]
        {
            if differs && (id.is_none() || old.parent.is_some()) {
                return invalid(
                    format!("a part takes its `{option}` from its parent"),
                    "set its `offset`, or detach it",
                );
            }
        }
        if new.order.is_some() && new.order != old.order {
            return invalid("a part cannot travel by itself", "give the order to its `root`, or detach it");
        }
        Ok(())
    }

    pub(super) fn join(&mut self, part: Id, parent: Id) {
        self.node_mut::<Object>(parent).state.parts += 1;
        self.update_move_mode(parent);
        self.place_family(part, true, &[], false);
    }

    pub(super) fn leave(&mut self, parent: Id) {
        self.node_mut::<Object>(parent).state.parts -= 1;
        self.update_move_mode(parent);
    }

    pub(super) fn change_parent(&mut self, id: Id, old: Option<Id>) {
        if !self.alive(id) {
            self.node_mut::<Object>(id).settings.parent = old;
            return;
        }
        let parent = self.node::<Object>(id).settings.parent;
        self.things.set_holder(id, parent.unwrap_or(Id::WORLD));
        self.note_detached_part(id);
        self.update_solids_below(id);
        self.recount_in_areas(id);
        self.refresh_modifiers_under(id);
        if let Some(old) = old {
            self.leave(old);
            self.raise(id, Happening::Detach(old));
        }
        if let Some(parent) = parent {
            self.join(id, parent);
            self.raise(id, Happening::Attach(parent));
            if !self.alive(parent) {
                self.drop_parts(parent);
                if self.things[id].holder == parent {
                    self.end(id, false);
                }
            }
        } else {
            self.place_family(id, false, &[], false);
        }
    }

    /// Sets down, at rest, the parts that are to outlive `parent`. None outlives the room that it is in.
    pub(crate) fn drop_parts(&mut self, parent: Id) {
        if self.node::<Object>(parent).state.parts == 0 {
            return;
        }
        let drops = |&part: &Id| {
            self.try_node::<Object>(part).is_some_and(|node| {
                node.settings.drop && self.alive(part) && self.alive(self.bodies.room[node.state.row as usize])
            })
        };
        for part in self.held(parent).filter(drops).collect::<SmallVec<[Id; 8]>>() {
            let node = self.node_mut::<Object>(part);
            node.settings.parent = None;
            node.settings.worn = false;
            node.settings.drop = false;
            let row = node.state.row as usize;
            self.bodies.vel[row] = DVec3::ZERO;
            self.trace_change(part, Aspect::Placed);
            self.change_parent(part, Some(parent));
            self.update_move_mode(part);
        }
    }

    /// Places the parts below `top`, and with `itself` that part first. `crossed` is the way that `top` has just
    /// come, and `travelled` is false for a teleport, in which nothing crosses.
    pub(super) fn place_family(&mut self, top: Id, itself: bool, crossed: &[(Id, Id)], travelled: bool) {
        if !itself && self.node::<Object>(top).state.parts == 0 {
            return;
        }
        let mut open = vec![(top, if itself { self.place_part(top, crossed, travelled) } else { crossed.into() })];
        while let Some((parent, crossed)) = open.pop() {
            let parts = self.held(parent).filter(|&id| self.things[id].kind() == Kind::Object && self.alive(id));
            for part in parts.collect::<SmallVec<[Id; 8]>>() {
                open.push((part, self.place_part(part, &crossed, travelled)));
            }
        }
    }

    /// For when walls or portals have changed.
    pub(crate) fn place_all_parts(&mut self, travelled: bool) {
        if !std::mem::take(&mut self.motion.layout_changed) {
            return;
        }
        let has_parts =
            |id: Id| self.node::<Object>(id).state.parts > 0 && self.node::<Object>(id).settings.parent.is_none();
        for root in self.list(Kind::Object).iter().copied().filter(|&id| has_parts(id)).collect::<Vec<_>>() {
            self.place_family(root, false, &[], travelled);
        }
    }

    /// Returns the way that the part itself has come.
    fn place_part(&mut self, part: Id, crossed: &[(Id, Id)], travelled: bool) -> PortalPath {
        let node = self.node::<Object>(part);
        let Object { offset, yaw, pitch, .. } = &node.settings;
        let row = node.state.row as usize;
        let parent = &self.node::<Object>(self.things[part].holder).state;
        let bodies = &self.bodies;
        let above = parent.row as usize;
        let trace =
            self.trace(bodies.room[above], bodies.pos[above], bodies.frame[above].to_room(*offset), TraceMode::REACH);
        let heading = parent.heading.then(Heading { yaw: *yaw, pitch: *pitch }).turned(trace.turn);

        // From its old position back to its parent's, along with the parent, and out again; there and back cancels.
        let mut way = PortalPath::new();
        let back = node.state.reach.iter().rev().map(|&(entry, exit)| (exit, entry));
        for (entry, exit) in
            back.chain(crossed.iter().copied()).chain(trace.portals.iter().copied()).filter(|_| travelled)
        {
            if way.last() == Some(&(exit, entry)) {
                way.pop();
            } else {
                way.push((entry, exit));
            }
        }
        if self.motion.sweeping {
            let straight = way.is_empty() && bodies.room[row] == trace.room;
            let leg = Leg::whole(trace.room, if straight { bodies.pos[row] } else { trace.pos }, trace.pos);
            self.motion.sweeps.push(Sweep { id: part, leg });
        }
        if travelled && way.is_empty() && self.bodies.room[row] == trace.room && self.leaves_trails() {
            self.motion.trails.add(part, [Leg::whole(trace.room, self.bodies.pos[row], trace.pos)]);
        }
        self.bodies.vel[row] = trace.turn * self.bodies.vel[above];
        self.put(part, trace.room, trace.pos);
        self.set_heading(part, heading);
        self.node_mut::<Object>(part).state.reach = trace.portals[..].into();
        for &(entry, exit) in &way {
            self.raise_crossing(part, entry, exit);
        }
        way
    }
}
