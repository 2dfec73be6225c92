//! Applying an effect: immunity, diminishing returns, stacking and refreshing.

use std::sync::Arc;

use super::{Diminish, Effect, EffectType, Refresh, Returns, check_source};
use crate::error::{invalid, not_negative};
use crate::time::reached;
use crate::{Error, Happening, Id, Object, Result, World};

/// The part of a new duration that [`Refresh::Pandemic`] may carry over from the old.
const CARRIED_OVER: f64 = 0.3;

/// How one effect is applied.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Application {
    /// The object that applies it.
    pub source: Option<Id>,
    /// Seconds, in place of its type's duration.
    pub duration: Option<f64>,
}

/// What came of [`World::apply`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Applied {
    /// This effect was made. It holds nothing yet.
    New(Id),
    /// This effect was on already, and was stacked and refreshed.
    Again(Id),
    /// The object resisted it, or has been destroyed.
    Resisted,
}

impl World {
    /// Applies the effect of an [`EffectType`]'s name to an object, which raises `apply` or `resist`.
    ///
    /// ```
    /// use ruleyard_runtime::{Application, Applied, EffectType, Id, Object, Settings, Stat, StatModifier, World};
    ///
    /// let mut world = World::new(7);
    /// world.add(Id::WORLD, "slow", EffectType::with(|slow| slow.duration = Some(1.0)))?;
    /// let hero = world.add(Id::WORLD, "hero", Object::default())?;
    /// let speed = world.add(hero, "speed", Stat::with(|speed| speed.base = 4.0))?;
    ///
    /// if let Applied::New(slow) = world.apply(hero, "slow", Application::default())? {
    ///     world.add(slow, "speed", StatModifier::with(|modifier| modifier.mul = 0.5))?;
    /// }
    /// assert_eq!(world.signal(speed).value, 2.0);
    /// while world.time() < 1.0 {
    ///     world.run_tick(|_, _| {})?;
    /// }
    /// assert_eq!(world.signal(speed).value, 4.0);
    /// # Ok::<(), ruleyard_runtime::Error>(())
    /// ```
    pub fn apply(&mut self, object: Id, name: &str, application: Application) -> Result<Applied> {
        let Application { source, duration } = application;
        let Some(definition) = self.effect_type(name) else {
            return invalid(format!("there is no effect `{name}`"), "define it first");
        };
        not_negative("duration", duration.unwrap_or(0.0))?;
        check_source(self, source)?;
        if self.kind(object).is_some() {
            self.try_node::<Object>(object).ok_or(Error::NoSuch("object"))?;
        }
        if !self.alive(object) {
            return Ok(Applied::Resisted);
        }
        let rules = self.node::<EffectType>(definition).state.clone();
        let name = self.things[definition].name.clone();
        let group = rules.group.as_ref().unwrap_or(&name);
        let step = rules.diminish.as_ref().map(|diminish| self.diminishing_step(object, group, diminish));
        let scale = step.map_or(1.0, |(_, scale)| scale);
        if scale == 0.0 || self.is_immune(object, &name, group) {
            self.raise(object, Happening::Resist(name));
            return Ok(Applied::Resisted);
        }

        let seconds = duration.or(rules.duration).unwrap_or(f64::INFINITY) * scale;
        let is_same = |&id: &Id| {
            self.things[id].name == name && (!rules.per_source || self.node::<Effect>(id).settings.source == source)
        };
        let existing = self.effects(object).iter().copied().find(is_same);
        let effect = match existing {
            Some(effect) => effect,
            None => self.add(object, &name, Effect { stacks: 1, remaining: Some(seconds), source })?,
        };
        if let Some((index, _)) = step {
            self.count_application(object, group, index + 1);
        }
        if existing.is_some() {
            self.stack(effect, source, seconds);
        }
        self.raise(object, Happening::Apply(effect));
        if self.is_tracing() {
            self.trace_applied(object, effect, existing.is_none());
        }
        Ok(if existing.is_some() { Applied::Again(effect) } else { Applied::New(effect) })
    }

    /// Destroys the effects on an object that have this name or group, and says how many there were.
    pub fn dispel(&mut self, object: Id, name: &str) -> usize {
        let effects: Vec<Id> = self.effects_named(object, name).collect();
        self.batching_stats(|world| effects.iter().for_each(|&effect| world.end(effect, false)));
        effects.len()
    }

    fn is_immune(&self, object: Id, name: &Arc<str>, group: &Arc<str>) -> bool {
        let mut resisted = self.effects(object).iter().flat_map(|&id| &*self.node::<Effect>(id).state.rules.immune);
        resisted.any(|resisted| resisted == name || resisted == group)
    }

    /// How many applications of a group have counted, and what the next one's duration is multiplied by.
    fn diminishing_step(&self, object: Id, group: &Arc<str>, diminish: &Diminish) -> (usize, f64) {
        let counts = |&id: &Id| self.node::<Effect>(id).state.rules.diminish.is_some() && self.group_of(id) == group;
        let holds = |returns: &&Returns| {
            !reached(self.time(), returns.ended + diminish.reset) || self.effects(object).iter().any(counts)
        };
        let all = self.effects.bearers.get(&object).map_or(&[][..], |bearer| &bearer.returns);
        let count = all.iter().find(|returns| returns.group == *group).filter(holds).map_or(0, |returns| returns.count);
        (count, diminish.steps[count.min(diminish.steps.len() - 1)])
    }

    fn count_application(&mut self, object: Id, group: &Arc<str>, count: usize) {
        let ended = self.time();
        let all = &mut self.effects.bearers.entry(object).or_default().returns;
        all.retain(|returns| returns.group != *group);
        all.push(Returns { group: group.clone(), count, ended });
    }

    fn stack(&mut self, effect: Id, source: Option<Id>, seconds: f64) {
        let left = self.time_left(effect);
        let node = self.node_mut::<Effect>(effect);
        node.settings.source = source;
        let stacks = node.settings.stacks.saturating_add(1);
        let refreshed = match node.state.rules.refresh {
            Refresh::Reset => left.max(seconds),
            Refresh::Extend => left + seconds,
            Refresh::Keep => left,
            Refresh::Pandemic => seconds + left.min(CARRIED_OVER * seconds),
        };
        if refreshed != left {
            self.set_time_left(effect, refreshed);
        }
        self.set_stacks(effect, stacks);
    }
}
