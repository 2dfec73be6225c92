//! The order of a tick.

use rustc_hash::FxHashMap;

use crate::named::named;
use crate::{Error, Event, Happening, Hit, Id, Result, World};

/// What [`World::advance`] returns. Deal with it, and advance again.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Step {
    /// Something happened.
    Event(Event),
    /// A [`Schedule`](crate::Schedule) fires, or a [`Task`](crate::Task) is to start.
    Due(Id),
    /// The time has come for a token given to [`World::alarm`] or [`World::interject`].
    Alarm(u64),
    /// Work out this [`Param`](crate::Param), [`Readout`](crate::Readout) or [`Rule`](crate::Rule), and write its value.
    Compute(Id),
    /// This [`Emitter`](crate::Emitter) is to spawn. Answer with [`World::emitted`], if you make anything.
    Emit(Id),
    /// This hit is about to land on an object that subscribes to `damage`. Answer with [`World::adjust`] to change it.
    Adjust(Box<Hit>),
    /// This object went through as many portals as a tick allows, and its step ended there.
    TooManyPortals(Id),
    /// The tick passed a limit: events were lost, a crowd had too many collisions or detections, or a sensor or a
    /// scanner had too many views and saw nothing.
    Limit(Error),
    /// The tick is over. The next call starts another.
    Done,
}

named! {
    /// A part of a tick. They run in this order.
    pub enum Phase {
        Input = "input",
        Time = "time",
        Move = "move",
        Sense = "sense",
        Logic = "logic",
        React = "react",
        Damage = "damage",
        Clean = "clean",
    }
}

/// What runs once the queued events have been delivered.
#[derive(Clone, Debug)]
pub(crate) enum Stage {
    Between,
    Input,
    Timers,
    Decay,
    Compute(std::vec::IntoIter<Id>),
    Warn,
    Emit,
    Messages,
    Hits,
    ResolveHits,
    Clean,
    Remove(Vec<Id>),
    Readouts(std::vec::IntoIter<Id>),
}

impl World {
    /// Runs the world until it has something to tell or to ask.
    ///
    /// Between two calls the caller may change anything. Each phase takes its queue once, as it starts, so what is
    /// added in answer to an event waits for the next tick.
    pub fn advance(&mut self) -> Step {
        self.advance_by_phases(&mut |_| {})
    }

    /// Like [`advance`](Self::advance), and calls `begin` as each phase begins, for a profiler.
    pub fn advance_by_phases(&mut self, begin: &mut dyn FnMut(Phase)) -> Step {
        loop {
            if let Some(limit) = self.limit_passed.take() {
                return Step::Limit(limit);
            }
            while let Some(event) = self.outbox.pop_front() {
                if self.is_to_be_told(&event) {
                    return Step::Event(event);
                }
            }
            if let Some(step) = self.run_stage(begin) {
                return step;
            }
        }
    }

    fn is_to_be_told(&mut self, event: &Event) -> bool {
        match event.what {
            Happening::Collide(other) => self.tells_of_meeting(event.subject, other),
            _ => matches!(self.stage, Stage::Clean | Stage::Remove(_)) || self.receives_events(event.subject),
        }
    }

    /// Runs one tick for a caller that has no questions to answer. `on_event` gets each event as it happens, and may
    /// change the world.
    ///
    /// # Errors
    /// The first [limit](Step::Limit) that the tick passed. It has still run to its end, and the world can go on.
    pub fn run_tick(&mut self, mut on_event: impl FnMut(&mut Self, Event)) -> Result<()> {
        let mut outcome = Ok(());
        loop {
            match self.advance() {
                Step::Done => return outcome,
                Step::Event(event) => on_event(self, event),
                Step::Limit(limit) => outcome = outcome.and(Err(limit)),
                _ => {}
            }
        }
    }

    /// Runs one tick, and returns its events.
    #[deprecated = "it cannot tell that a limit was passed and events were lost: use `run_tick`"]
    pub fn step(&mut self) -> Vec<Event> {
        let mut events = Vec::new();
        let _ = self.run_tick(|_, event| events.push(event));
        events
    }

    fn run_stage(&mut self, begin: &mut dyn FnMut(Phase)) -> Option<Step> {
        self.stage = match &mut self.stage {
            Stage::Between => {
                begin(Phase::Input);
                if self.clock.tick == 0 && self.declaring {
                    self.settle();
                }
                self.clock.advance();
                self.interrupt.begin_tick();
                // A tracer dates what happens by the stage.
                self.stage = Stage::Input;
                self.recharge();
                self.take_inputs();
                Stage::Input
            }
            Stage::Input => {
                if self.scheduler.has_input() {
                    return self.next_input();
                }
                begin(Phase::Time);
                self.take_due();
                Stage::Timers
            }
            Stage::Timers => {
                if let Some(step) = self.next_due() {
                    return Some(step);
                }
                self.expire_effects();
                self.raise_tick();
                Stage::Decay
            }
            Stage::Decay => Stage::Compute(self.decay().into_iter()),
            Stage::Compute(params) => {
                if let Some(param) = params.next() {
                    return self.alive(param).then_some(Step::Compute(param));
                }
                begin(Phase::Move);
                self.move_bodies();
                begin(Phase::Sense);
                self.sense();
                begin(Phase::Logic);
                self.run_logic();
                Stage::Warn
            }
            Stage::Warn => {
                if let Some(object) = self.motion.capped.pop() {
                    return Some(Step::TooManyPortals(object));
                }
                if std::mem::take(&mut self.overflowed) {
                    return Some(Step::Limit(Error::Limit("events pending")));
                }
                if let Some(id) = self.senses.too_many_views.take() {
                    return Some(Step::Limit(Error::TooManyViews(self.describe(id))));
                }
                Stage::Emit
            }
            Stage::Emit => {
                if let Some(emitter) = self.next_emitter() {
                    return Some(Step::Emit(emitter));
                }
                begin(Phase::React);
                self.take_reactions();
                Stage::Messages
            }
            Stage::Messages => {
                begin(Phase::Damage);
                self.motion.owed_meetings = FxHashMap::default();
                self.deliver_messages();
                Stage::Hits
            }
            Stage::Hits => {
                self.take_hits();
                Stage::ResolveHits
            }
            Stage::ResolveHits => {
                if let Some(hit) = self.resolve_hits() {
                    return Some(Step::Adjust(hit));
                }
                self.land_hits();
                Stage::Clean
            }
            Stage::Clean => {
                begin(Phase::Clean);
                Stage::Remove(self.begin_clean())
            }
            Stage::Remove(going) => {
                let going = std::mem::take(going);
                self.remove(going);
                Stage::Readouts(
                    [crate::Kind::Readout, crate::Kind::Rule].map(|kind| self.list(kind)).concat().into_iter(),
                )
            }
            Stage::Readouts(readouts) => {
                if let Some(readout) = readouts.next() {
                    return self.alive(readout).then_some(Step::Compute(readout));
                }
                self.stage = Stage::Between;
                return Some(Step::Done);
            }
        };
        None
    }

    fn take_reactions(&mut self) {
        let things = &self.things;
        self.raised.retain(|event| things.get(event.subject).is_some());
        self.raised.sort_by_cached_key(|event| things[event.subject].serial);
        self.outbox.extend(self.raised.drain(..));
    }
}
