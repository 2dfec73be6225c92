//! Why a signal or a door is as it is now.

use rustc_hash::FxHashSet;

use super::{Aspect, Cause, Fact, Note};
use crate::{Counter, Id, Kind, Portal, Tag, Timer, Verdict, Wall, Wire, World};

/// How many near misses of a sensor are told.
const MAX_MISSES: usize = 3;
/// How many things are followed down from one signal.
const MAX_THINGS: usize = 100;

impl World {
    /// Why a thing is as it is, as a chain. For a signal, a wall, a portal or a tag, it starts with the state of that
    /// thing and of each that keeps it so, from the top down. For any other, it starts with its making or its end.
    #[doc(hidden)]
    pub fn explain_state(&self, id: Id) -> Vec<Fact> {
        let mut states = Vec::new();
        let mut past = Vec::new();
        let mut seen = FxHashSet::default();
        let mut open = vec![id];
        while let Some(id) = open.pop().filter(|_| states.len() < MAX_THINGS) {
            if !seen.insert(id) {
                continue;
            }
            match self.is_on(id).filter(|_| self.alive(id)) {
                Some(on) => {
                    let keepers = self.keepers(id, on);
                    states.push(self.state_fact(id, on, &keepers));
                    past.extend(self.own_past(id, &keepers));
                    past.extend(self.explain_modifiers(id).1);
                    open.extend(keepers.into_iter().rev());
                }
                None if !self.alive(id) => past.push(self.last_cause(id, Aspect::Ended)),
                None if self.kind(id) == Some(Kind::Machine) => past.push(self.last_cause(id, Aspect::Changed)),
                None => past.push(self.last_cause(id, Aspect::Made)),
            }
        }
        states.extend(Fact::chain(&past));
        states
    }

    /// The wire of a kind that has no signal of its own, and is open or on while that is.
    fn followed_wire(&self, id: Id) -> Option<Wire> {
        let wall = self.try_node::<Wall>(id).map(|wall| wall.settings.open);
        let portal = self.try_node::<Portal>(id).map(|portal| portal.settings.open);
        wall.or(portal).or(self.try_node::<Tag>(id).map(|tag| tag.settings.input))
    }

    fn is_on(&self, id: Id) -> Option<bool> {
        let followed = self.followed_wire(id).map(|wire| self.carried(wire).active && self.enabled(id));
        followed.or(self.kind(id)?.is_signal().then(|| self.signal(id).active))
    }

    /// The things that keep `id` on or off, just below it.
    fn keepers(&self, id: Id, on: bool) -> Vec<Id> {
        let is_chip_off = |&holder: &Id| self.kind(holder) == Some(Kind::Chip) && !self.signal(holder).active;
        if let Some(chip) = self.holders(id).skip(1).find(is_chip_off).filter(|_| !on && !self.enabled(id)) {
            return vec![chip];
        }
        let source = |wire: Wire| if let Wire::From(source) = wire { vec![source] } else { Vec::new() };
        let mut keepers = match self.things[id].kind() {
            Kind::Gate => return self.wires_of(id).into_iter().filter(|&source| self.decides(id, source)).collect(),
            Kind::Within | Kind::Output => return self.holder(id).into_iter().collect(),
            Kind::Wall | Kind::Portal | Kind::Tag | Kind::Chip | Kind::Emitter => return self.wires_of(id),
            // What turned a gadget on is in its past.
            _ if on => return Vec::new(),
            Kind::Switch | Kind::Selector => Vec::new(),
            Kind::Timer => source(self.node::<Timer>(id).settings.input),
            Kind::Counter => source(self.node::<Counter>(id).settings.input),
            Kind::Sensor => {
                let is_only_off =
                    |misses: &[crate::Miss]| matches!(misses, [miss] if matches!(miss.condition, "input" | "enable"));
                let near = self.explain(id, MAX_MISSES).into_iter().filter(|verdict| is_only_off(&verdict.misses));
                near.map(|verdict| verdict.subject).collect()
            }
            _ => self.wires_of(id),
        };
        keepers.retain(|&source| self.is_on(source) != Some(true) || !self.alive(source));
        keepers
    }

    fn state_fact(&self, id: Id, on: bool, keepers: &[Id]) -> Fact {
        const MAX_NAMED: usize = 3;
        let kind = self.things[id].kind();
        let mut states: Vec<_> =
            keepers.iter().take(MAX_NAMED).map(|&id| self.state_words(id, self.is_on(id).unwrap_or(false))).collect();
        states.extend((keepers.len() > MAX_NAMED).then(|| format!("{} more", keepers.len() - MAX_NAMED)));
        let mut note = Note {
            event: "state",
            subject: Some(id),
            path: Some(self.path(id).into()),
            title: Some(self.state_words(id, on).into()),
            detail: (!states.is_empty()).then(|| format!("as {}", states.join(", and ")).into()),
            ..Note::default()
        };
        // What a handler writes reaches its readers in the next tick.
        let is_unread = |&source: &Id| self.last_cause(source, Aspect::Changed).tick > self.tick();
        if let Some(source) = self.sources(id).find(is_unread).filter(|_| self.followed_wire(id).is_none()) {
            let now = self.state_words(source, self.signal(source).active);
            note.detail = Some(format!("but {now}, which it reads in the next tick").into());
        }
        match kind {
            Kind::Sensor | Kind::Scanner | Kind::Area => note.remarks = self.near_misses(id),
            Kind::Param if self.awaits_first_bump(id) => {
                note.remarks.push("it decays only once it has been bumped, unless `decay` has `autostart`".to_owned());
            }
            Kind::Stat => note.remarks = self.explain_modifiers(id).0,
            Kind::Portal if on && self.exit(id).is_none() => note.remarks.push("but it leads nowhere".to_owned()),
            _ => {}
        }
        Fact::now(self, note)
    }

    /// What brought a thing to its state, apart from what its keepers have done.
    fn own_past(&self, id: Id, keepers: &[Id]) -> Option<Cause> {
        let kind = self.things[id].kind();
        let is_wired = self.followed_wire(id).is_some();
        let passes_on = is_wired || matches!(kind, Kind::Gate | Kind::Within | Kind::Output | Kind::Chip);
        let cause = match kind {
            _ if is_wired || (passes_on && !keepers.is_empty()) => self.cause_of_settings(id),
            Kind::Param | Kind::Stat | Kind::Counter | Kind::Selector | Kind::Randomizer => {
                self.last_cause(id, Aspect::Changed)
            }
            _ => self.edge_cause(id),
        };
        // That a gate was declared says nothing, unless there is no more to say.
        Some(cause).filter(|cause| keepers.is_empty() || cause.note.event != "declared")
    }

    fn near_misses(&self, watcher: Id) -> Vec<String> {
        let mut verdicts = self.explain(watcher, MAX_MISSES);
        // What it does not look for is worth telling only if there is nothing else.
        let is_sought = |verdict: &Verdict| verdict.misses.iter().all(|miss| !miss.is_mismatch());
        if verdicts.iter().any(is_sought) {
            verdicts.retain(is_sought);
        }
        let mut lines: Vec<String> =
            verdicts.iter().map(|verdict| self.verdict_words(watcher, verdict.subject)).collect();
        lines.extend(verdicts.is_empty().then(|| "there is nothing near for it to see".to_owned()));
        lines
    }
}
