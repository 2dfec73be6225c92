//! What the rest of the world tells the tracer. Each of these does nothing unless the world is traced.

use std::sync::Arc;

use smallvec::smallvec;

use super::{Aspect, Cause, Causes, Fact, Note, Queued};
use crate::tick::Stage;
use crate::{EventKind, Happening, Hit, Id, Kind, Message, Object, Signal, Step, World};

impl World {
    /// Notes that what is being done has changed one aspect of a thing.
    #[inline]
    pub(crate) fn trace_change(&mut self, id: Id, aspect: Aspect) {
        if self.is_tracing() {
            self.keep_acting(id, aspect);
        }
    }

    #[cold]
    fn keep_acting(&mut self, id: Id, aspect: Aspect) {
        if let Some(cause) = self.cause() {
            self.keep_cause(id, aspect, cause);
        }
    }

    /// Notes that the caller has changed a thing's settings, or its course.
    #[inline]
    pub(crate) fn trace_set(&mut self, id: Id) {
        self.things[id].as_declared = false;
        self.trace_change(id, Aspect::Set);
    }

    #[cold]
    pub(crate) fn trace_object_edit(&mut self, id: Id, old: &Object, new: &Object) {
        let changes = [
            (
                Aspect::Placed,
                (new.pos, new.room, new.parent, new.offset) != (old.pos, old.room, old.parent, old.offset),
            ),
            (Aspect::Lifetime, new.lifetime != old.lifetime),
            (Aspect::Driven, new.vel != old.vel || new.order != old.order),
            (Aspect::Turned, (new.yaw, new.pitch) != (old.yaw, old.pitch) || new.facing != old.facing),
        ];
        for (aspect, _) in changes.into_iter().filter(|&(_, changed)| changed) {
            self.keep_acting(id, aspect);
        }
    }

    /// Does `work` as the effect of a cause, which is looked for only if the world is traced.
    #[inline]
    pub(crate) fn because<R>(
        &mut self,
        cause: impl FnOnce(&mut Self) -> Cause,
        work: impl FnOnce(&mut Self) -> R,
    ) -> R {
        let before = self.is_tracing().then(|| {
            let cause = cause(self);
            self.set_cause(Some(cause))
        });
        let result = work(self);
        if let Some(before) = before {
            self.set_cause(before);
        }
        result
    }

    /// Does `work` as an act of `id`, which comes of the last change to its wires or its settings. All that `work`
    /// changes, sends or raises leads back to a fact such as `fuse fired`.
    #[inline]
    pub(crate) fn act_as<R>(
        &mut self,
        id: Id,
        event: &'static str,
        verb: &'static str,
        work: impl FnOnce(&mut Self) -> R,
    ) -> R {
        self.because(
            |world| world.add_fact(world.note_of(event, id, verb, None), smallvec![world.input_cause(id)]),
            work,
        )
    }

    /// Does `work` as the effect of a key that was `pressed` or `released`, which has no cause.
    pub(crate) fn because_of_key(&mut self, key: &str, verb: &str, work: impl FnOnce(&mut Self)) {
        let note = || Note { event: "key", title: Some(format!("key {key} was {verb}").into()), ..Note::default() };
        self.because(|world| world.add_fact(note(), Causes::new()), work);
    }

    /// Called once the signal of `id` has been set.
    #[cold]
    pub(crate) fn trace_signal(&mut self, id: Id, old: Signal) {
        let new = self.things[id].signal;
        let what = match (old.active, new.active) {
            (false, true) => Happening::Rise,
            (true, false) => Happening::Fall,
            _ => Happening::Change(new.value),
        };
        let (causes, reason) = match self.cause() {
            Some(cause) => (smallvec![cause], None),
            None => self.signal_causes(id, old.active != new.active),
        };
        let mut note = self.event_note(id, &what);
        note.detail = words_joined(note.detail, reason);
        let before_logic = matches!(self.stage, Stage::Input | Stage::Timers | Stage::Decay | Stage::Compute(_));
        let fact = self.add_fact_at(self.tick() + u64::from(!before_logic), note, causes);
        if old.active != new.active {
            self.keep_cause(id, if new.active { Aspect::Rose } else { Aspect::Fell }, fact.clone());
        }
        let now = self.time();
        for delay in self.readers(id).filter(|&reader| self.kind(reader) == Some(Kind::Delay)).collect::<Vec<_>>() {
            if self.holder(delay) != Some(id)
                && let Some(record) = self.record_mut(delay)
            {
                record.delayed.push_back((now, new.active, fact.clone()));
            }
        }
        self.keep_cause(id, Aspect::Changed, fact);
    }

    /// Called as an event is queued for the next React phase.
    #[cold]
    pub(crate) fn trace_raised(&mut self, subject: Id, what: &Happening) {
        let is_late = !matches!(
            self.stage,
            Stage::Input | Stage::Timers | Stage::Decay | Stage::Compute(_) | Stage::Warn | Stage::Emit
        );
        let fact = self.event_fact(self.tick() + u64::from(is_late), subject, what);
        if *what == Happening::Spawn {
            // All that its prefab goes on to declare comes of the spawn.
            self.keep_cause(subject, Aspect::Made, fact.clone());
            self.set_cause(Some(fact.clone()));
        }
        match what {
            Happening::Band(..) => self.keep_cause(subject, Aspect::Banded, fact.clone()),
            Happening::Cross(_) => self.keep_cause(subject, Aspect::Crossed, fact.clone()),
            Happening::Apply(_) => self.keep_cause(subject, Aspect::Affected, fact.clone()),
            Happening::State(..) => self.keep_cause(subject, Aspect::Changed, fact.clone()),
            _ => {}
        }
        self.queue_fact(subject, what.kind(), fact);
    }

    /// Gives the cause of what is being done to an event that goes straight to the caller.
    #[inline]
    pub(crate) fn trace_sent(&mut self, subject: Id, event: EventKind) {
        if let Some(cause) = self.cause() {
            self.queue_fact(subject, event, cause);
        }
    }

    fn queue_fact(&mut self, subject: Id, event: EventKind, fact: Cause) {
        if let Some(record) = self.record_mut(subject) {
            record.pending.push_back((event, fact));
        }
    }

    /// The fact of an event: one that tells it already, or else a new one.
    pub(crate) fn event_fact(&mut self, tick: u64, subject: Id, what: &Happening) -> Cause {
        let known = match what {
            Happening::Rise => Some(self.last_cause(subject, Aspect::Rose)),
            Happening::Fall => Some(self.last_cause(subject, Aspect::Fell)),
            Happening::Change(_) => Some(self.last_cause(subject, Aspect::Changed)),
            Happening::Destroy => Some(self.last_cause(subject, Aspect::Ended)),
            Happening::Emit(object) => self.last_cause(*object, Aspect::Made).causes.first().cloned(),
            _ => self.cause(),
        };
        let by_decay = known.is_none() && self.kind(subject) == Some(Kind::Param);
        let causes = match known {
            Some(fact) if fact.note.event == what.kind().name() && fact.note.subject == Some(subject) => return fact,
            Some(cause) => smallvec![cause],
            None => self.event_causes(subject, what),
        };
        let mut note = self.event_note(subject, what);
        note.detail = words_joined(note.detail, by_decay.then(|| "by decay".to_owned()));
        self.add_fact_at(tick, note, causes)
    }

    /// Called as `id` is destroyed, along with `first`, which is itself or a holder of it.
    #[cold]
    pub(crate) fn trace_end(&mut self, id: Id, first: Id) {
        let (cause, reason) = match self.cause() {
            _ if id != first => (self.last_cause(first, Aspect::Ended), Some(format!("with {}", self.path(first)))),
            Some(cause) => (cause, None),
            None => self.end_cause(id),
        };
        let note = Note { detail: reason.map(Into::into), ..self.event_note(id, &Happening::Destroy) };
        let fact = self.add_fact(note, smallvec![cause]);
        self.keep_cause(id, Aspect::Ended, fact);
    }

    /// Gives the number by which a hit that is being sent finds its cause again.
    #[cold]
    pub(crate) fn trace_hit(&mut self, target: Id, source: Option<Id>) -> u32 {
        let cause = self.cause().unwrap_or_else(|| self.impact_fact(source.unwrap_or(target), target));
        let Some(tracer) = &mut self.tracer else { return 0 };
        tracer.hits_sent = tracer.hits_sent.checked_add(1).unwrap_or(1);
        tracer.queued[1].hits.insert(tracer.hits_sent, cause);
        tracer.hits_sent
    }

    /// Called as the Damage phase takes its hits.
    #[inline]
    pub(crate) fn trace_hits_taken(&mut self) {
        if let Some(tracer) = &mut self.tracer {
            tracer.queued[0].hits = std::mem::take(&mut tracer.queued[1].hits);
        }
    }

    /// Says that what is being done has changed a hit that is about to land.
    #[doc(hidden)]
    pub fn trace_hit_changed(&mut self, hit: &Hit) {
        if let Some(tracer) = &mut self.tracer {
            tracer.queued[0].hits.extend(tracer.acting.clone().filter(|_| hit.trace != 0).map(|it| (hit.trace, it)));
        }
    }

    #[cold]
    pub(crate) fn trace_landed(&mut self, hit: &Hit) {
        let fact = self.event_fact(self.tick(), hit.target, &Happening::FinalDamage(Box::new(*hit)));
        self.keep_cause(hit.target, Aspect::Hit, fact);
    }

    /// Called as a message is queued.
    #[cold]
    pub(crate) fn trace_said(&mut self, message: &Arc<Message>) {
        let Some(tracer) = &mut self.tracer else { return };
        // Only the combat log speaks with no cause set. It tells of the hits that have just landed.
        let landed = || tracer.queued[0].hits.iter().max_by_key(|hit| hit.0).map(|hit| hit.1.clone());
        if let Some(cause) = tracer.acting.clone().or_else(landed) {
            tracer.queued[1].messages.insert(Arc::as_ptr(message).addr(), (message.clone(), cause));
        }
    }

    /// Called as the Damage phase takes its messages.
    #[inline]
    pub(crate) fn trace_messages_taken(&mut self) {
        if let Some(tracer) = &mut self.tracer {
            tracer.queued[0].messages = std::mem::take(&mut tracer.queued[1].messages);
        }
    }

    fn queued_cause(&self, find: impl FnOnce(&Queued) -> Option<Cause>) -> Cause {
        self.tracer.as_ref().and_then(|tracer| find(&tracer.queued[0])).unwrap_or_else(Fact::untraced)
    }

    pub(super) fn hit_cause(&self, hit: &Hit) -> Cause {
        self.queued_cause(|queued| queued.hits.get(&hit.trace).cloned())
    }

    pub(crate) fn message_cause(&self, message: &Arc<Message>) -> Cause {
        self.queued_cause(|queued| Some(queued.messages.get(&Arc::as_ptr(message).addr())?.1.clone()))
    }

    /// The cause of whatever the caller does in answer to a step, if the world knows one. For an event, it is the
    /// fact of that event. Call it once for each step.
    #[doc(hidden)]
    pub fn cause_of_step(&mut self, step: &Step) -> Option<Cause> {
        Some(match step {
            Step::Event(event) => {
                let pending = &mut self.record_mut(event.subject)?.pending;
                let index = pending.iter().position(|(kind, _)| *kind == event.what.kind());
                match index.and_then(|index| pending.remove(index)) {
                    Some((_, fact)) => fact,
                    None => self.event_fact(self.tick(), event.subject, &event.what),
                }
            }
            Step::Due(id) => self.due_cause(*id),
            Step::Compute(id) => self.cause_of_settings(*id),
            Step::Emit(id) => {
                let note = self.event_note(*id, &Happening::Emit(Id::NOTHING));
                self.add_fact(note, smallvec![self.input_cause(*id)])
            }
            Step::Adjust(hit) => self.add_fact(self.damage_note(hit), smallvec![self.hit_cause(hit)]),
            _ => return None,
        })
    }
}

fn words_joined(first: Option<Arc<str>>, second: Option<String>) -> Option<Arc<str>> {
    match (first, second) {
        (Some(first), Some(second)) => Some(format!("{first}, {second}").into()),
        (first, second) => first.or(second.map(Into::into)),
    }
}
