//! Turning towards a target.

use super::frame::{Heading, wrap};
use crate::{EPSILON, Id, Object, Target, World};

/// Turns an object towards a target. It goes on following a thing, and ends once it faces a point.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Facing {
    /// What to face.
    pub target: Target,
    /// Radians in a second.
    pub rate: f64,
}

impl Facing {
    /// Turns towards `target` at `rate`.
    pub fn new(target: Target, rate: f64) -> Self {
        Self { target, rate }
    }
}

impl World {
    /// The yaw and pitch with which an object faces a target, measured as its own are.
    pub fn aim(&self, object: Id, target: Target) -> Option<(f64, f64)> {
        let node = self.try_node::<Object>(object)?;
        let way = self.way_to(object, target).filter(|way| way.length() > EPSILON)?;
        let aim = Heading::along(way, node.state.heading.yaw);
        if node.settings.parent.is_none() {
            return Some((aim.yaw, aim.pitch));
        }
        let Heading { yaw, pitch } = node.state.heading;
        Some((wrap(aim.yaw - (yaw - node.settings.yaw)), aim.pitch - (pitch - node.settings.pitch)))
    }

    /// Turns an object that has a [`Facing`] for one tick.
    pub(super) fn keep_facing(&mut self, id: Id) {
        let node = self.node::<Object>(id);
        let Some(&Facing { target, rate }) = node.settings.facing.as_deref() else { return };
        let is_part = node.settings.parent.is_some();
        let own =
            if is_part { Heading { yaw: node.settings.yaw, pitch: node.settings.pitch } } else { node.state.heading };
        let vanished = matches!(target, Target::Thing(thing) if !self.alive(thing));
        let (yaw, pitch) = self.aim(id, target).filter(|_| !vanished).unwrap_or((own.yaw, own.pitch));
        let limit = rate * self.clock.dt();
        let turn = |from: f64, to: f64| {
            let gap = wrap(to - from);
            if gap.abs() <= limit + EPSILON { to } else { wrap(from + limit.copysign(gap)) }
        };
        let next = Heading { yaw: turn(own.yaw, yaw), pitch: turn(own.pitch, pitch) };
        let object = &mut self.node_mut::<Object>(id).settings;
        if vanished || (next == Heading { yaw, pitch } && matches!(target, Target::Point(_))) {
            object.facing = None;
        }
        object.yaw = next.yaw;
        object.pitch = next.pitch;
        if !is_part {
            self.set_heading(id, next);
        }
        self.place_family(id, is_part, &[], true);
    }
}
