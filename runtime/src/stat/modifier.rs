//! Modifiers, and how each finds its stat.

use smallvec::{SmallVec, smallvec};

use super::{Stat, bounded};
use crate::cause::Aspect;
use crate::digest::digest;
use crate::error::finite;
use crate::thing::kind::{Behaviour, Wires};
use crate::{Effect, Id, Kind, Result, Wire, World};

/// Changes the [`Stat`] whose name it has: on its object, or else on the nearest parent that has one.
///
/// The stat is `(base + every add) * every mul`, or else the newest `set`, and is then clamped. Under an [`Effect`],
/// `add` counts once for each stack, and so does `mul`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct StatModifier {
    /// What it adds to the base.
    pub add: f64,
    /// What it multiplies the sum by.
    pub mul: f64,
    /// The value that it gives the stat outright.
    pub set: Option<f64>,
    /// It counts while this is on, and no chip above it is off.
    pub input: Wire,
}

impl Default for StatModifier {
    fn default() -> Self {
        Self { add: 0.0, mul: 1.0, set: None, input: Wire::ON }
    }
}

#[derive(Clone, Debug, Default)]
pub struct ModifierState {
    stat: Option<Id>,
    /// The nearest of each above it.
    effect: Option<Id>,
    chip: Option<Id>,
}

impl Behaviour for StatModifier {
    type State = ModifierState;

    fn check(&self, _: &World, _: Id, _: Option<(Id, &Self)>) -> Result<()> {
        finite("add", self.add)?;
        finite("mul", self.mul)?;
        finite("set", self.set.unwrap_or(0.0))
    }

    fn wires(&self) -> Wires {
        smallvec![self.input]
    }

    fn on_create(world: &mut World, id: Id) {
        let effect = world.holders(id).find(|&holder| world.things[holder].kind() == Kind::Effect);
        let chip = world.chips_above(id).next();
        world.node_mut::<Self>(id).state = ModifierState { stat: None, effect, chip };
        world.bind_modifier(id);
        world.update_stats();
    }

    fn on_change(world: &mut World, id: Id, old: &Self) {
        world.mark_stat_of(id, world.node::<Self>(id).settings.input != old.input);
        world.update_stats();
    }

    fn on_destroy(world: &mut World, id: Id) {
        let needs_wiring = world.has_conditions(id);
        world.because(|world| world.last_cause(id, Aspect::Ended), |world| world.mark_stat_of(id, needs_wiring));
    }

    fn digest(world: &World, id: Id, hash: u64) -> u64 {
        let Self { add, mul, set, .. } = world.node::<Self>(id).settings;
        digest!(hash, add, mul, set)
    }
}

impl World {
    /// The stat that a modifier changes, if there is one.
    pub fn modified_stat(&self, modifier: Id) -> Option<Id> {
        self.try_node::<StatModifier>(modifier)?.state.stat.filter(|&stat| self.alive(stat) && self.alive(modifier))
    }

    /// Whether a modifier has a stat, its input is on, and no chip above it is off.
    pub fn modifier_counts(&self, modifier: Id) -> bool {
        let Some(stat) = self.modified_stat(modifier) else { return false };
        let node = self.node::<StatModifier>(modifier);
        let enabled = match node.state.chip.map(Wire::From) {
            Some(chip) if self.closes_loop(stat, chip) => self.last_carried(chip).active,
            Some(_) => self.enabled(modifier),
            None => true,
        };
        enabled && self.input(stat, node.settings.input).active
    }

    /// What a modifier adds and what it multiplies by, with the stacks of its effect.
    pub(crate) fn contribution(&self, modifier: Id) -> Option<(f64, f64)> {
        let node = self.try_node::<StatModifier>(modifier)?;
        let StatModifier { add, mul, .. } = node.settings;
        let effect = node.state.effect.and_then(|effect| self.try_node::<Effect>(effect));
        Some(match effect.map_or(1, |effect| effect.settings.stacks) {
            1 => (add, mul),
            stacks => (bounded(add * f64::from(stacks)), bounded(libm::pow(mul, stacks.into()))),
        })
    }

    /// The wires that can turn a modifier on and off.
    pub(super) fn conditions(&self, modifier: Id) -> impl Iterator<Item = Wire> + use<> {
        let node = self.node::<StatModifier>(modifier);
        let input = Some(node.settings.input).filter(|input| matches!(input, Wire::From(_)));
        input.into_iter().chain(node.state.chip.map(Wire::From))
    }

    fn has_conditions(&self, modifier: Id) -> bool {
        self.conditions(modifier).next().is_some()
    }

    fn mark_stat_of(&mut self, modifier: Id, needs_wiring: bool) {
        if let Some(stat) = self.node::<StatModifier>(modifier).state.stat.filter(|&stat| self.alive(stat)) {
            self.node_mut::<Stat>(stat).state.needs_wiring |= needs_wiring;
            self.mark_stat(stat);
        }
    }

    /// Gives a modifier to the stat that it should now have, and marks the one that it had and that one.
    pub(super) fn bind_modifier(&mut self, id: Id) {
        if !self.alive(id) {
            return;
        }
        let new = self.holders(id).find_map(|holder| self.stat(holder, &self.things[id].name));
        let old = self.node::<StatModifier>(id).state.stat;
        if old == new {
            return self.mark_stat_of(id, false);
        }
        self.mark_stat_of(id, self.has_conditions(id));
        if let Some(old) = old.filter(|&old| self.alive(old)) {
            self.node_mut::<Stat>(old).state.modifiers.retain(|&other| other != id);
        }
        self.node_mut::<StatModifier>(id).state.stat = new;
        let Some(new) = new else { return };
        let modifiers = &self.node::<Stat>(new).state.modifiers;
        let index = modifiers.partition_point(|&other| self.age(other) < self.age(id));
        let is_last = index == modifiers.len();
        self.node_mut::<Stat>(new).state.modifiers.insert(index, id);
        if is_last && !self.has_conditions(id) {
            self.queue_stat(new);
        } else {
            self.mark_stat_of(id, self.has_conditions(id));
        }
    }

    /// Brings up to date the stats that anything under `top` changes, or now should.
    pub(crate) fn refresh_modifiers_under(&mut self, top: Id) {
        let mut open: SmallVec<[Id; 16]> = smallvec![top];
        while let Some(id) = open.pop().filter(|_| !self.list(Kind::Modifier).is_empty()) {
            match self.things[id].kind() {
                Kind::Modifier => self.bind_modifier(id),
                _ => open.extend(self.held(id)),
            }
        }
        self.update_stats();
    }
}
