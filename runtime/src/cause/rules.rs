//! The cause of what the rules do by themselves.
//!
//! Each function has a default, so a new kind or event is explained without an arm here: a signal by the last change
//! of its wires or settings, and an event by the last change of its subject.

use smallvec::smallvec;

use super::fact::newest;
use super::words::short;
use super::{Aspect, Cause, Causes};
use crate::time::reached;
use crate::{DVec3, Delay, Gate, Happening, Id, Kind, Object, Operation, Timer, World};

impl World {
    /// What last made or changed a thing's settings.
    #[doc(hidden)]
    pub fn cause_of_settings(&self, id: Id) -> Cause {
        self.last_cause(id, Aspect::Set)
    }

    /// What made a thing.
    #[doc(hidden)]
    pub fn cause_of_making(&self, id: Id) -> Cause {
        self.last_cause(id, Aspect::Made)
    }

    /// What gave a field its value, for the fields that rules change.
    #[doc(hidden)]
    pub fn cause_of_field(&self, id: Id, field: &str) -> Option<Cause> {
        let kind = self.kind(id)?;
        Some(match field {
            "alive" if self.alive(id) => self.cause_of_making(id),
            "alive" => self.last_cause(id, Aspect::Ended),
            "active" if kind.is_signal() => self.edge_cause(id),
            "has" | "effects" => self.last_cause(id, Aspect::Affected),
            "state" if kind == Kind::Machine => self.last_cause(id, Aspect::Changed),
            "ready" => self.last_cause(id, Aspect::Changed),
            "stacks" | "source" | "remaining" if kind == Kind::Effect => self.cause_of_settings(id),
            "held" => self.last_cause(id, Aspect::Held),
            "band" => self.last_cause(id, Aspect::Banded),
            "elapsed" | "value" if kind == Kind::Timer => self.input_cause(id),
            "value" | "count" | "selected" | "state" if kind.is_signal() => self.last_cause(id, Aspect::Changed),
            "room" if kind == Kind::Object => {
                let moves = self.carriers(id).map(|object| self.latest(object, &[Aspect::Crossed, Aspect::Placed]));
                self.newest_or_made(id, moves)
            }
            "pos" | "x" | "y" | "z" | "vel" | "order" if kind == Kind::Object => self.motion_cause(id),
            "yaw" | "pitch" | "forward" if kind == Kind::Object => self.latest(id, &[Aspect::Turned, Aspect::Driven]),
            "parent" | "root" => self.last_cause(id, Aspect::Placed),
            "health" | "points" => self.last_cause(self.object_of(id).unwrap_or(id), Aspect::Hit),
            "lifetime" => self.last_cause(id, Aspect::Lifetime),
            "open" => self.input_cause(id),
            _ => return None,
        })
    }

    pub(super) fn latest(&self, id: Id, aspects: &[Aspect]) -> Cause {
        self.newest_or_made(id, aspects.iter().map(|&aspect| self.last_cause(id, aspect)))
    }

    pub(super) fn newest_or_made(&self, id: Id, causes: impl IntoIterator<Item = Cause>) -> Cause {
        newest(causes).unwrap_or_else(|| self.last_cause(id, Aspect::Made))
    }

    /// What made a signal on or off, as a reader finds it now.
    pub(crate) fn edge_cause(&self, id: Id) -> Cause {
        let aspect = if self.signal(id).active { Aspect::Rose } else { Aspect::Fell };
        self.last_cause(id, if self.alive(id) { aspect } else { Aspect::Ended })
    }

    /// The last time that a wire of a thing came on or went off, or that its settings changed.
    #[doc(hidden)]
    pub fn input_cause(&self, id: Id) -> Cause {
        self.newest_input(id, |source| Some(self.edge_cause(source)))
    }

    /// The latest of its own settings, and of what `pick` gives for each thing that it is wired to.
    fn newest_input(&self, id: Id, pick: impl Fn(Id) -> Option<Cause>) -> Cause {
        let lost = self.wires_of(id).into_iter().filter(|&source| !self.alive(source) && self.kind(source).is_some());
        let inputs = self.sources(id).filter(|&source| self.alive(source)).filter_map(pick);
        let ends = lost.map(|source| self.last_cause(source, Aspect::Ended));
        self.newest_or_made(id, inputs.chain(ends).chain([self.cause_of_settings(id)]))
    }

    /// The things that a thing's settings are wired to, destroyed ones included.
    pub(super) fn wires_of(&self, id: Id) -> Vec<Id> {
        let wires = self.kind(id).map(|kind| (kind.hooks().wires)(self, id)).unwrap_or_default();
        wires.into_iter().filter_map(|wire| if let crate::Wire::From(id) = wire { Some(id) } else { None }).collect()
    }

    /// Whether a source of a gate is among those that make it on or off. For any other kind, each is.
    pub(super) fn decides(&self, id: Id, source: Id) -> bool {
        let Some(gate) = self.try_node::<Gate>(id) else { return true };
        let on = self.alive(source) && self.signal(source).active;
        match (gate.settings.operation, self.signal(id).active) {
            (Operation::And, false) => !on,
            (Operation::Or, true) => on,
            _ => true,
        }
    }

    /// Why a signal has just changed, with words for it. `edge` is whether it came on or went off.
    pub(super) fn signal_causes(&mut self, id: Id, edge: bool) -> (Causes, Option<String>) {
        let active = self.things[id].signal.active;
        let kind = self.things[id].kind();
        let any_change = |source| Some(self.last_cause(source, Aspect::Changed));
        let (cause, reason) = match kind {
            Kind::Sensor | Kind::Scanner | Kind::Area => return self.sensing_causes(id, edge),
            Kind::Delay if self.enabled(id) => return self.delay_causes(id),
            Kind::Param => (self.cause_of_settings(id), Some("by decay".to_owned())),
            Kind::Stat => (self.cause_of_settings(id), None),
            Kind::Cooldown => (self.cause_of_settings(id), Some("as a charge came back".to_owned())),
            Kind::Key => (self.last_cause(id, Aspect::Rose), None),
            Kind::Timer => {
                let duration = short(self.node::<Timer>(id).settings.duration);
                (self.input_cause(id), (edge && active).then(|| format!("when its {duration} s were up")))
            }
            Kind::Gate if edge => {
                (self.newest_input(id, |source| self.decides(id, source).then(|| self.edge_cause(source))), None)
            }
            // These act when an input rises, and take no notice of one that falls.
            Kind::Switch | Kind::Counter | Kind::Selector | Kind::Randomizer if self.enabled(id) => {
                (self.newest_input(id, |source| self.signal(source).active.then(|| self.edge_cause(source))), None)
            }
            Kind::Chip | Kind::Emitter | Kind::Destroyer if edge => (self.input_cause(id), None),
            _ => (self.newest_input(id, any_change), None),
        };
        (smallvec![cause], reason)
    }

    fn delay_causes(&mut self, id: Id) -> (Causes, Option<String>) {
        let by = self.node::<Delay>(id).settings.by;
        let now = self.time();
        let active = self.things[id].signal.active;
        let mut found = None;
        if let Some(record) = self.record_mut(id) {
            let due = record.delayed.iter().rposition(|change| change.1 == active && reached(now, change.0 + by));
            found = due.and_then(|due| record.delayed.drain(..=due).next_back());
        }
        let source = self.wires_of(id).first().copied();
        let reason = source.map(|source| format!("{} s after {}", short(by), self.label(source)));
        let from_start = self.tracer.as_ref().is_some_and(|tracer| tracer.from_start);
        let cause = match found {
            Some((.., cause)) => cause,
            None if from_start || source.is_none() => self.cause_of_settings(id),
            None => self.newest_or_made(id, [self.cause_of_settings(id), super::Fact::untraced()]),
        };
        (smallvec![cause], reason)
    }

    /// Why an event has happened.
    pub(super) fn event_causes(&self, subject: Id, what: &Happening) -> Causes {
        let cause = match what {
            Happening::Tick(_) | Happening::Click(..) => return Causes::new(),
            Happening::Enter(seen) | Happening::Leave(seen) => return self.sighting_causes(subject, seen.tag),
            Happening::Sensor(_) | Happening::NoSensor => return self.sensing_causes(subject, true).0,
            Happening::Collide(other) => return self.meeting_causes(subject, *other),
            Happening::Entered(object) | Happening::Left(object) => return self.sighting_causes(subject, *object),
            Happening::Blocked => return self.blocking_causes(subject),
            Happening::Cross(crossing) => return self.crossing_causes(crossing),
            Happening::FinalDamage(hit) | Happening::Death(hit) => self.hit_cause(hit),
            Happening::Combat(entry) => self.hit_cause(&entry.hit),
            Happening::Flag(flag) => self.last_cause(flag.target, Aspect::Hit),
            Happening::Message(message) => self.message_cause(message),
            _ if self.kind(subject) == Some(Kind::Object) => self.motion_cause(subject),
            _ => self.input_cause(subject),
        };
        smallvec![cause]
    }

    /// Why a rule has destroyed a thing, with words for it.
    pub(super) fn end_cause(&self, id: Id) -> (Cause, Option<String>) {
        if self.kind(id) == Some(Kind::Effect) {
            return (self.cause_of_settings(id), Some("as its time ran out".to_owned()));
        }
        if self.kind(id) != Some(Kind::Object) {
            return (self.input_cause(id), None);
        }
        if matches!(self.stage, crate::tick::Stage::Timers) {
            return (self.last_cause(id, Aspect::Lifetime), Some("at the end of its lifetime".to_owned()));
        }
        (self.motion_cause(id), Some("at the end of its flight".to_owned()))
    }

    /// An object, and each that it is a part of.
    pub(super) fn carriers(&self, id: Id) -> impl Iterator<Item = Id> {
        self.holders(id).filter(|&id| self.things[id].kind() == Kind::Object)
    }

    /// What last set a thing, or whatever carries it, on its course.
    pub(super) fn motion_cause(&self, id: Id) -> Cause {
        let root = self.carriers(id).last().map(|root| self.latest(root, &[Aspect::Driven, Aspect::Placed]));
        let placed = self.carriers(id).filter_map(|part| self.record(part)?.last[Aspect::Placed as usize].clone());
        self.newest_or_made(id, root.into_iter().chain(placed))
    }

    pub(super) fn is_moving(&self, id: Id) -> bool {
        self.carriers(id).any(|id| self.vel(id).is_some_and(|vel| vel != DVec3::ZERO))
    }

    /// The motion of whichever of two things moves, or stands where the player left it. Failing that, what last moved
    /// one.
    pub(super) fn meeting_causes(&self, a: Id, b: Id) -> Causes {
        let is_steered = |id| self.carriers(id).any(|id| self.node::<Object>(id).settings.steering.is_some());
        let movers = [a, b].into_iter().filter(|&id| self.is_moving(id) || is_steered(id));
        let moving: Causes = movers.map(|id| self.motion_cause(id)).collect();
        if moving.is_empty() { newest([a, b].map(|id| self.motion_cause(id))).into_iter().collect() } else { moving }
    }

    /// The fact that a projectile has struck. One in flight is the whole cause, however its target was moving.
    pub(super) fn impact_fact(&mut self, projectile: Id, target: Id) -> Cause {
        let causes = if self.is_moving(projectile) {
            smallvec![self.motion_cause(projectile)]
        } else {
            smallvec![self.motion_cause(projectile), self.motion_cause(target)]
        };
        self.add_fact(self.event_note(projectile, &Happening::Collide(target)), causes)
    }
}
