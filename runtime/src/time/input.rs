//! Keys and clicks.

use std::sync::Arc;

use super::Scheduler;
use crate::thing::kind::Behaviour;
use crate::{DVec3, Event, Happening, Id, Kind, Signal, Step, World};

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
    Key(Arc<str>),
    Click(DVec3, Id),
    Token(u64),
}

impl Scheduler {
    pub fn has_input(&self) -> bool {
        !self.inputs.is_empty()
    }
}

impl World {
    /// Presses a key in the next Input phase.
    pub fn press(&mut self, key: &str) {
        self.scheduler.queued_inputs.push_back(Input::Key(key.into()));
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
        while let Some(key) = self.scheduler.held_keys.pop() {
            self.set_signal(key, Signal::OFF);
        }
        std::mem::swap(&mut self.scheduler.inputs, &mut self.scheduler.queued_inputs);
    }

    pub(crate) fn next_input(&mut self) -> Option<Step> {
        match self.scheduler.inputs.pop_front()? {
            Input::Token(token) => return Some(Step::Alarm(token)),
            Input::Click(pos, room) => {
                self.outbox.push_back(Event { subject: Id::WORLD, what: Happening::Click(pos, room) });
            }
            Input::Key(name) => {
                self.steer_by(&name);
                let keys = self.list(Kind::Key).iter().copied();
                for key in keys.filter(|&id| self.alive(id) && self.things[id].name == name).collect::<Vec<_>>() {
                    self.set_signal(key, Signal::ON);
                    self.scheduler.held_keys.push(key);
                    self.outbox.push_back(Event { subject: key, what: Happening::Press });
                }
            }
        }
        None
    }
}
