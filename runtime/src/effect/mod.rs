//! Effects: holders on an object that stack, run out and can be resisted.

mod apply;
mod definition;

use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub use apply::{Application, Applied};
pub use definition::{Diminish, EffectType, Refresh};

use crate::cause::Aspect;
use crate::digest::digest;
use crate::error::{invalid, not_negative, require};
use crate::thing::kind::{Behaviour, Holders};
use crate::time::{WakeQueue, later, reached};
use crate::{EPSILON, Id, Kind, Result, World};

/// An effect on its object, under the rules of the [`EffectType`] whose name it has. It is a holder.
///
/// Make one with [`World::apply`]. It is destroyed in the Time phase of its last tick, after that tick's schedules.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Effect {
    /// How many stacks it has, which is kept within its type's `max_stacks`.
    pub stacks: u32,
    /// The seconds that it has left, unless it lasts until it is destroyed.
    pub remaining: Option<f64>,
    /// The object that applied it last.
    pub source: Option<Id>,
}

impl Default for Effect {
    fn default() -> Self {
        Self { stacks: 1, remaining: None, source: None }
    }
}

#[derive(Clone, Debug, Default)]
pub struct EffectState {
    rules: Arc<EffectType>,
    /// How long it was given, which may be for ever, and when.
    total: f64,
    since: f64,
}

/// The diminishing returns of one group on one object.
#[derive(Clone, Debug)]
struct Returns {
    group: Arc<str>,
    count: usize,
    /// When the last effect that counted ended.
    ended: f64,
}

#[derive(Clone, Debug, Default)]
struct Bearer {
    /// The living ones, oldest first.
    effects: SmallVec<[Id; 4]>,
    returns: Vec<Returns>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Effects {
    /// The living types of each name, oldest first.
    types: FxHashMap<Arc<str>, SmallVec<[Id; 1]>>,
    /// How many living types are in each group.
    groups: FxHashMap<Arc<str>, usize>,
    bearers: FxHashMap<Id, Bearer>,
    expiring: WakeQueue,
}

impl Effects {
    /// Drops what is kept for an object that has been destroyed.
    #[inline]
    pub fn drop_bearer(&mut self, object: Id) {
        if !self.bearers.is_empty() {
            self.bearers.remove(&object);
        }
    }
}

impl Behaviour for Effect {
    type State = EffectState;

    const HOLDERS: Holders = Holders::Only(&[Kind::Object]);

    fn check(&self, world: &World, _: Id, _: Option<(Id, &Self)>) -> Result<()> {
        require(self.stacks > 0, "stacks", 0.0, "use 1 or more, or destroy the effect")?;
        not_negative("remaining", self.remaining.unwrap_or(0.0))?;
        check_source(world, self.source)
    }

    fn read(world: &World, id: Id) -> Self {
        let left = world.time_left(id);
        Self { remaining: left.is_finite().then_some(left), ..world.node::<Self>(id).settings }
    }

    fn on_create(world: &mut World, id: Id) {
        if let Some(definition) = world.effect_type(world.name(id)) {
            world.node_mut::<Self>(id).state.rules = world.node::<EffectType>(definition).state.clone();
        }
        let object = world.things[id].holder;
        if world.alive(object) {
            world.effects.bearers.entry(object).or_default().effects.push(id);
        }
        let node = world.node_mut::<Self>(id);
        node.settings.stacks = node.settings.stacks.min(node.state.rules.max_stacks);
        let remaining = node.settings.remaining;
        world.set_time_left(id, remaining.unwrap_or(f64::INFINITY));
    }

    fn on_change(world: &mut World, id: Id, old: &Self) {
        let settings = &mut world.node_mut::<Self>(id).settings;
        let stacks = std::mem::replace(&mut settings.stacks, old.stacks);
        let remaining = settings.remaining;
        if remaining != old.remaining {
            world.set_time_left(id, remaining.unwrap_or(f64::INFINITY));
        }
        world.set_stacks(id, stacks);
    }

    fn on_destroy(world: &mut World, id: Id) {
        let object = world.things[id].holder;
        world
            .because(|world| world.last_cause(id, Aspect::Ended), |world| world.trace_change(object, Aspect::Affected));
        let now = world.time();
        let group = world.node::<Self>(id).state.rules.diminish.is_some().then(|| world.group_of(id).clone());
        let Some(bearer) = world.effects.bearers.get_mut(&object) else { return };
        bearer.effects.retain(|other| *other != id);
        if let Some(returns) = bearer.returns.iter_mut().find(|returns| Some(&returns.group) == group.as_ref()) {
            returns.ended = now;
        }
    }

    fn digest(world: &World, id: Id, hash: u64) -> u64 {
        let Self { stacks, remaining, source } = Self::read(world, id);
        digest!(hash, stacks, remaining, world.key(source))
    }
}

fn check_source(world: &World, source: Option<Id>) -> Result<()> {
    match source.filter(|&source| world.kind(source).is_some_and(|kind| kind != Kind::Object)) {
        Some(source) => invalid(format!("an effect's `source` cannot be {}", world.describe(source)), "use an object"),
        None => Ok(()),
    }
}

impl World {
    /// The effects on an object, oldest first.
    pub fn effects(&self, object: Id) -> &[Id] {
        self.effects.bearers.get(&object).map_or(&[], |bearer| &bearer.effects)
    }

    /// Those of an object's [effects](Self::effects) that have this name, or are in this group.
    pub fn effects_named<'a>(&'a self, object: Id, name: &'a str) -> impl Iterator<Item = Id> + 'a {
        let fits = move |&id: &Id| self.name(id) == name || &**self.group_of(id) == name;
        self.effects(object).iter().copied().filter(fits)
    }

    /// The rules that an effect is under.
    pub fn effect_rules(&self, effect: Id) -> Option<&EffectType> {
        Some(&self.try_node::<Effect>(effect)?.state.rules)
    }

    /// How much of the time that an effect was last given is left, from 1 down to 0.
    #[doc(hidden)]
    pub fn fraction_left(&self, effect: Id) -> Option<f64> {
        let total = self.try_node::<Effect>(effect)?.state.total;
        Some(if total.is_finite() { self.time_left(effect) / total.max(EPSILON) } else { 1.0 })
    }

    fn group_of(&self, effect: Id) -> &Arc<str> {
        self.node::<Effect>(effect).state.rules.group.as_ref().unwrap_or(&self.things[effect].name)
    }

    fn time_left(&self, effect: Id) -> f64 {
        let EffectState { total, since, .. } = self.node::<Effect>(effect).state;
        let left = total - (self.time() - since);
        if left > EPSILON && self.alive(effect) { left } else { 0.0 }
    }

    fn set_time_left(&mut self, effect: Id, seconds: f64) {
        let now = self.time();
        let state = &mut self.node_mut::<Effect>(effect).state;
        state.total = seconds;
        state.since = now;
        self.effects.expiring.schedule(&mut self.things, effect, later(now, seconds));
    }

    fn set_stacks(&mut self, effect: Id, stacks: u32) {
        let node = self.node_mut::<Effect>(effect);
        let stacks = stacks.min(node.state.rules.max_stacks);
        if std::mem::replace(&mut node.settings.stacks, stacks) != stacks {
            self.refresh_modifiers_under(effect);
        }
    }

    pub(crate) fn expire_effects(&mut self) {
        let now = self.time();
        let woken = self.effects.expiring.take(&mut self.things, now);
        if !woken.is_empty() {
            self.batching_stats(|world| woken.into_iter().for_each(|effect| world.expire_if_due(effect)));
        }
    }

    fn expire_if_due(&mut self, effect: Id) {
        let EffectState { total, since, .. } = self.node::<Effect>(effect).state;
        if reached(self.time(), later(since, total)) {
            self.end(effect, true);
        } else {
            self.effects.expiring.schedule(&mut self.things, effect, later(since, total));
        }
    }
}
