//! Setting an object's position or velocity without copying its settings, for callers that do so in every tick.

use glam::DVec3;

use crate::cause::Aspect;
use crate::error::is_in_bounds;
use crate::thing::Life;
use crate::{Id, Object, Result, World};

impl World {
    /// Has the effect and the errors of an [`edit`](Self::edit) that changes only `vel`.
    #[doc(hidden)]
    pub fn set_vel(&mut self, object: Id, vel: DVec3) -> Result<()> {
        let Some(row) = self.row_to_set(object, vel) else {
            return self.edit(object, |object: &mut Object| object.vel = vel);
        };
        if std::mem::replace(&mut self.bodies.vel[row], vel) != vel {
            self.place_family(object, false, &[], true);
            self.keep_own_vel(object);
            self.trace_change(object, Aspect::Driven);
        }
        self.update_move_mode(object);
        Ok(())
    }

    /// Has the effect and the errors of an [`edit`](Self::edit) that changes only `pos`.
    #[doc(hidden)]
    pub fn set_pos(&mut self, object: Id, pos: DVec3) -> Result<()> {
        let Some(row) = self.row_to_set(object, pos) else {
            return self.edit(object, |object: &mut Object| object.pos = pos);
        };
        if self.bodies.pos[row] != pos {
            self.trace_change(object, Aspect::Placed);
            self.put(object, self.bodies.room[row], pos);
            self.node_mut::<Object>(object).state.against_wall = false;
            self.place_family(object, false, &[], false);
        }
        self.update_move_mode(object);
        Ok(())
    }

    /// The body row of an object that is no part, if `edit` would certainly accept `value`. Every other case is left
    /// to `edit`, so that the errors have one source.
    fn row_to_set(&self, object: Id, value: DVec3) -> Option<usize> {
        let node = self.try_node::<Object>(object)?;
        let row = node.state.row as usize;
        // These are the numbers that play can take out of bounds after they were checked.
        let accepted = [value, self.bodies.pos[row], self.bodies.vel[row]].into_iter().all(is_in_bounds)
            && node.state.heading.yaw.is_finite()
            && node.state.heading.pitch.is_finite();
        (accepted && node.settings.parent.is_none() && self.things[object].life != Life::Gone).then_some(row)
    }
}
