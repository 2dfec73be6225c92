//! Moving objects by keys.

use std::sync::Arc;

use glam::{DMat3, DVec3};

use crate::cause::Aspect;
use crate::time::{PRESS_SECONDS, later, reached};
use crate::{EPSILON, Id, Object, World};

/// The keys that move an object. It moves while any is [held](World::hold_key), and for 0.2 seconds after a
/// [press](World::press).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Steering {
    /// The keys for west, east, north and south.
    pub keys: [Arc<str>; 4],
}

impl Default for Steering {
    fn default() -> Self {
        Self { keys: ["left", "right", "up", "down"].map(Into::into) }
    }
}

const DIRECTIONS: [DVec3; 4] = [DVec3::NEG_X, DVec3::X, DVec3::Y, DVec3::NEG_Y];

/// The keys that steer one object just now.
#[derive(Clone, Debug, Default)]
pub(super) struct KeyState {
    /// The key that was pressed last, where it leads, and until when.
    pressed: Option<(usize, DVec3, f64)>,
    /// Where each key that is held leads.
    held: [Option<DVec3>; 4],
}

impl KeyState {
    pub fn is_steering(&self) -> bool {
        self.pressed.is_some() || self.held.iter().any(Option::is_some)
    }

    /// Keeps each key on its course through a portal.
    pub fn turn(&mut self, turn: DMat3) {
        let pressed = self.pressed.as_mut().map(|(_, direction, _)| direction);
        for direction in self.held.iter_mut().flatten().chain(pressed) {
            *direction = turn * *direction;
        }
    }

    /// Two keys lead between their ways, at the speed of one.
    fn held_direction(&self) -> Option<DVec3> {
        let sum = self.held.into_iter().flatten().reduce(|sum, direction| sum + direction)?;
        Some(if sum.length() > EPSILON { sum.normalize() } else { DVec3::ZERO })
    }
}

impl World {
    /// Follows a change to an object's `steering`, which was `old`.
    pub(super) fn update_steering(&mut self, id: Id, old: Option<&Steering>) {
        let new = self.node::<Object>(id).settings.steering.as_deref();
        if new == old {
            return;
        }
        let steered = new.is_some();
        if steered != old.is_some() {
            self.motion.steered.retain(|&other| other != id && self.things.alive(other));
            self.motion.steered.extend(steered.then_some(id));
            self.things.sort(&mut self.motion.steered);
        }
        self.take_held_keys(id);
    }

    /// Each living object that keys move, with those keys and its speed.
    #[doc(hidden)]
    pub fn steered(&self) -> impl Iterator<Item = (Id, &Steering, f64)> {
        self.motion.steered.iter().filter(|&&id| self.alive(id)).filter_map(|&id| {
            let object = &self.node::<Object>(id).settings;
            Some((id, object.steering.as_deref()?, object.speed))
        })
    }

    pub(crate) fn steering_keys(&self) -> impl Iterator<Item = Arc<str>> {
        self.steered().flat_map(|(_, steering, _)| steering.keys.clone())
    }

    pub(crate) fn steer_by(&mut self, key: &str) {
        self.motion.steered.retain(|&id| self.things.alive(id));
        let now = self.time();
        for id in self.motion.steered.clone() {
            let steering = self.node::<Object>(id).settings.steering.as_ref();
            let Some(way) = steering.and_then(|steering| steering.keys.iter().position(|own| &**own == key)) else {
                continue;
            };
            let pressed = &mut self.order_state(id).keys.pressed;
            // A held key keeps its course through a portal that turns it.
            let held = pressed.filter(|&(held, ..)| held == way).map(|(_, direction, _)| direction);
            *pressed = Some((way, held.unwrap_or(DIRECTIONS[way]), later(now, PRESS_SECONDS)));
            self.trace_change(id, Aspect::Driven);
            self.update_move_mode(id);
        }
    }

    pub(crate) fn steer_by_held_keys(&mut self) {
        self.motion.steered.retain(|&id| self.things.alive(id));
        for id in self.motion.steered.clone() {
            self.take_held_keys(id);
            self.update_move_mode(id);
        }
    }

    fn take_held_keys(&mut self, id: Id) {
        let node = self.node::<Object>(id);
        let before = node.state.order_state.as_ref().map(|order_state| order_state.keys.held).unwrap_or_default();
        let is_held = |way: usize| node.settings.steering.as_ref().is_some_and(|own| self.is_key_held(&own.keys[way]));
        let held = std::array::from_fn(|way| is_held(way).then(|| before[way].unwrap_or(DIRECTIONS[way])));
        if held == before {
            return;
        }
        self.trace_change(id, Aspect::Driven);
        let keys = &mut self.order_state(id).keys;
        *keys = KeyState { pressed: None, held };
        if !keys.is_steering() {
            self.release(id);
        }
    }

    /// Sets an object's velocity for this tick if keys steer it, and says whether they do.
    pub(super) fn follow_keys(&mut self, id: Id, speed: f64) -> bool {
        let now = self.time();
        let keys = &mut self.order_state(id).keys;
        let pressed = keys.pressed.filter(|&(.., until)| !reached(now, until)).map(|(_, direction, _)| direction);
        let direction = keys.held_direction().or(pressed);
        if let Some(direction) = direction {
            self.drive_at(id, direction * speed);
        } else if keys.pressed.take().is_some() {
            self.release(id);
        }
        direction.is_some()
    }
}
