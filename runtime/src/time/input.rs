//! Keys and clicks.

use std::sync::Arc;

use super::{Scheduler, later, reached};
use crate::cause::Aspect;
use crate::thing::kind::Behaviour;
use crate::{DVec3, Event, EventKind, Happening, Id, Kind, Signal, Step, World};

/// How long a key stays down after a press for which no release will come.
pub(crate) const PRESS_SECONDS: f64 = 0.2;

/// A signal that is on for the tick in which the key of its name is pressed.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Key {
    /// What it does, in a word or two.
    pub label: Option<Arc<str>>,
}

impl Behaviour for Key {
    type State = ();
}

#[derive(Clone, Debug)]
pub(super) enum Input {
    Press(Arc<str>),
    /// For at most so many seconds.
    Hold(Arc<str>, f64),
    Release(Arc<str>),
    Click(DVec3, Id),
    Token(u64),
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct KeyDown {
    /// When it comes up by itself.
    until: f64,
    /// Keys that are held steer together. Of those that were only pressed, the last one steers.
    is_held: bool,
}

impl Scheduler {
    pub fn has_input(&self) -> bool {
        !self.inputs.is_empty()
    }
}

impl World {
    /// Presses a key in the next Input phase. It stays down for 0.2 seconds.
    pub fn press(&mut self, key: &str) {
        self.scheduler.queued_inputs.push_back(Input::Press(key.into()));
    }

    /// Presses a key in the next Input phase, and keeps it down until [`release_key`](Self::release_key).
    pub fn hold_key(&mut self, key: &str) {
        self.hold_key_for(key, f64::INFINITY);
    }

    /// Like [`hold_key`](Self::hold_key), but the key comes up by itself after `seconds`.
    #[doc(hidden)]
    pub fn hold_key_for(&mut self, key: &str, seconds: f64) {
        self.scheduler.queued_inputs.push_back(Input::Hold(key.into(), seconds));
    }

    /// Lets go of a key in the next Input phase, if [`hold_key`](Self::hold_key) keeps it down.
    pub fn release_key(&mut self, key: &str) {
        self.scheduler.queued_inputs.push_back(Input::Release(key.into()));
    }

    /// Whether a key is down, by a hold or by a recent press.
    pub fn is_key_down(&self, key: &str) -> bool {
        self.scheduler.keys_down.contains_key(key)
    }

    /// The keys that await their release, in order of name.
    pub fn held_keys(&self) -> impl Iterator<Item = &str> {
        self.scheduler.keys_down.iter().filter(|(_, down)| down.until.is_infinite()).map(|(key, _)| &**key)
    }

    pub(crate) fn is_key_held(&self, key: &str) -> bool {
        self.scheduler.keys_down.get(key).is_some_and(|down| down.is_held)
    }

    /// Clicks a point of a room in the next Input phase.
    pub fn click(&mut self, room: Id, pos: DVec3) {
        self.scheduler.queued_inputs.push_back(Input::Click(pos, room));
    }

    /// Has [`Step::Alarm`] give back `token` in the next Input phase, in order with keys and clicks.
    pub fn interject(&mut self, token: u64) {
        self.scheduler.queued_inputs.push_back(Input::Token(token));
    }

    /// Each key that does something, once, with its label: those that steer, then the others.
    pub fn bound_keys(&self) -> Vec<(Arc<str>, Option<Arc<str>>)> {
        let steering = self.steering_keys().map(|key| (key, Some("move".into())));
        let keys = self.list(Kind::Key).iter().filter(|&&id| self.alive(id));
        let keys = keys.map(|&id| (self.things[id].name.clone(), self.node::<Key>(id).settings.label.clone()));
        let mut bound: Vec<(Arc<str>, Option<Arc<str>>)> = Vec::new();
        for (key, label) in steering.chain(keys) {
            match bound.iter_mut().find(|(other, _)| *other == key) {
                Some((_, first)) => *first = first.take().or(label),
                None => bound.push((key, label)),
            }
        }
        bound
    }

    pub(crate) fn take_inputs(&mut self) {
        while let Some(key) = self.scheduler.pressed_keys.pop() {
            self.set_signal(key, Signal::OFF);
        }
        std::mem::swap(&mut self.scheduler.inputs, &mut self.scheduler.queued_inputs);
        let now = self.time();
        let is_pressed_again = |key| {
            !self.is_key_held(key)
                && self.scheduler.inputs.iter().any(|it| matches!(it, Input::Press(it) if &**it == key))
        };
        let lapsed =
            self.scheduler.keys_down.iter().filter(|&(key, down)| reached(now, down.until) && !is_pressed_again(key));
        for key in lapsed.map(|(key, _)| key.clone()).collect::<Vec<_>>() {
            self.key_up(&key);
        }
    }

    pub(crate) fn next_input(&mut self) -> Option<Step> {
        match self.scheduler.inputs.pop_front()? {
            Input::Token(token) => return Some(Step::Alarm(token)),
            Input::Click(pos, room) => {
                self.outbox.push_back(Event { subject: Id::WORLD, what: Happening::Click(pos, room) });
            }
            Input::Press(name) => self.because_of_key(&name, "pressed", |world| {
                world.key_down(&name, PRESS_SECONDS, false);
                world.steer_by(&name);
            }),
            Input::Hold(name, seconds) => self.because_of_key(&name, "pressed", |world| {
                world.key_down(&name, seconds, true);
                world.steer_by_held_keys();
            }),
            Input::Release(name) if self.is_key_held(&name) => self.key_up(&name),
            Input::Release(_) => {}
        }
        None
    }

    fn keys_named(&self, name: &str) -> Vec<Id> {
        self.list(Kind::Key).iter().copied().filter(|&id| self.alive(id) && &*self.things[id].name == name).collect()
    }

    fn key_down(&mut self, name: &Arc<str>, seconds: f64, is_held: bool) {
        let until = later(self.time(), seconds);
        let down = self.scheduler.keys_down.entry(name.clone()).or_default();
        down.until = down.until.max(until);
        down.is_held |= is_held;
        for key in self.keys_named(name) {
            self.set_signal(key, Signal::ON);
            self.scheduler.pressed_keys.push(key);
            self.trace_change(key, Aspect::Held);
            self.trace_sent(key, EventKind::Press);
            self.outbox.push_back(Event { subject: key, what: Happening::Press });
        }
    }

    fn key_up(&mut self, name: &str) {
        self.because_of_key(name, "released", |world| {
            if world.scheduler.keys_down.remove(name).is_some_and(|down| down.is_held) {
                world.steer_by_held_keys();
            }
            for key in world.keys_named(name) {
                world.trace_change(key, Aspect::Held);
                world.trace_sent(key, EventKind::Release);
                world.outbox.push_back(Event { subject: key, what: Happening::Release });
            }
        });
    }
}
