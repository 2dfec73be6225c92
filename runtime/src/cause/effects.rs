//! The causes of effects, stats and machines, and words for them.

use smallvec::smallvec;

use super::words::short;
use super::{Aspect, Cause, Note};
use crate::{Effect, Id, Kind, StatModifier, World};

impl World {
    /// Called once `apply` has been raised. What the caller goes on to declare comes of that event.
    #[cold]
    pub(crate) fn trace_applied(&mut self, object: Id, effect: Id, is_new: bool) {
        let mut fact = self.last_cause(object, Aspect::Affected);
        // The event may wait for the next tick, but what the effect does begins now.
        if fact.tick > self.tick() {
            fact = self.add_fact(fact.note.clone(), fact.causes.clone());
        }
        self.keep_cause(effect, Aspect::Set, fact.clone());
        if is_new {
            self.keep_cause(effect, Aspect::Made, fact.clone());
            self.set_cause(self.cause().and(Some(fact)));
        }
    }

    /// Why a schedule or a task is due. One on an effect has also been kept going by the latest application.
    pub(super) fn due_cause(&mut self, id: Id) -> Cause {
        let own = self.cause_of_settings(id);
        let effect = self.holders(id).find(|&holder| self.things[holder].kind() == Kind::Effect);
        match effect {
            Some(effect) => self.add_fact(Note::default(), smallvec![own, self.cause_of_settings(effect)]),
            None => own,
        }
    }

    /// What turned its wire on, however long before the transition was made.
    pub(crate) fn transition_cause(&self, transition: Id) -> Cause {
        let source = self.wires_of(transition).first().map(|&source| self.edge_cause(source));
        source.filter(|cause| cause.note.event != "declared").unwrap_or_else(|| self.cause_of_settings(transition))
    }

    /// `poison ×2 from spider`.
    pub(super) fn effect_words(&self, effect: Id) -> String {
        let Effect { stacks, source, .. } = self.get(effect).unwrap_or_default();
        let stacks = if stacks > 1 { format!(" ×{stacks}") } else { String::new() };
        let source = source.map(|source| format!(" from {}", self.path(source))).unwrap_or_default();
        format!("{}{stacks}{source}", self.name(effect))
    }

    /// What a modifier does, with the stacks of its effect: `+5 ×0.81`, or `= 0`.
    #[doc(hidden)]
    pub fn modifier_words(&self, modifier: Id) -> String {
        let (add, mul) = self.contribution(modifier).unwrap_or((0.0, 1.0));
        let short = |number: f64| if number.abs() < 1e9 { short(number).to_string() } else { format!("{number:.1e}") };
        let sum = format!("{}{}", if add < 0.0 { "" } else { "+" }, short(add));
        match self.get::<StatModifier>(modifier).and_then(|modifier| modifier.set) {
            Some(value) => format!("= {}", short(value)),
            None if mul == 1.0 => sum,
            None if add == 0.0 => format!("×{}", short(mul)),
            None => format!("{sum} ×{}", short(mul)),
        }
    }

    /// A line for each modifier of a stat that counts, and the facts that made them count as they do.
    pub(super) fn explain_modifiers(&self, stat: Id) -> (Vec<String>, Vec<Cause>) {
        const MAX_TOLD: usize = 20;
        let mut counted = self.modifiers(stat).filter(|&modifier| self.modifier_counts(modifier));
        let tell = |modifier| {
            let holder = self.holder(modifier).unwrap_or(Id::WORLD);
            let inputs =
                self.wires_of(modifier).into_iter().map(|source| format!(", while {} is on", self.label(source)));
            let line =
                format!("{} from {}{}", self.modifier_words(modifier), self.path(holder), inputs.collect::<String>());
            (line, self.input_cause(modifier))
        };
        let (mut lines, causes): (Vec<_>, _) = counted.by_ref().take(MAX_TOLD).map(tell).unzip();
        lines.extend(Some(counted.count()).filter(|&more| more > 0).map(|more| format!("and {more} more")));
        (lines, causes)
    }
}
