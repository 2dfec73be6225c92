//! Effect types: the rules by which the effects of one name stack, last and are resisted.

use std::sync::Arc;

use crate::digest::digest;
use crate::error::{invalid, magnitude, not_negative, require};
use crate::named::named;
use crate::thing::kind::{Behaviour, Holders};
use crate::{Effect, Id, Kind, Result, World};

named! {
    /// What a further application of duration `d` leaves of the time `r` that an effect has left.
    pub enum Refresh {
        /// The greater of the two.
        Reset = "reset",
        /// `r + d`.
        Extend = "extend",
        /// `r`.
        Keep = "keep",
        /// `d + min(r, 0.3 * d)`.
        Pandemic = "pandemic",
    }
}

/// Shortens the successive applications of a group to one object.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Diminish {
    /// What each one's duration is multiplied by. The last repeats, and 0 is resisted.
    pub steps: Arc<[f64]>,
    /// The count starts afresh this many seconds after the last one ended.
    pub reset: f64,
}

impl Default for Diminish {
    fn default() -> Self {
        Self { steps: [1.0, 0.5, 0.25, 0.0].into(), reset: 18.0 }
    }
}

/// Defines the [`Effect`]s of its name, for [`World::apply`]. A change reaches those that are on already.
///
/// Of several with one name, the newest holds.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct EffectType {
    /// Seconds. With none, an effect lasts until it is destroyed.
    pub duration: Option<f64>,
    /// Each further application adds a stack, up to this.
    pub max_stacks: u32,
    /// What a further application does to the time left.
    pub refresh: Refresh,
    /// Whether each source has an effect of its own.
    pub per_source: bool,
    /// A second name, which several types may share.
    pub group: Option<Arc<str>>,
    /// The names and groups that an object resists while it has this effect.
    pub immune: Arc<[Arc<str>]>,
    /// How its group's successive applications are shortened.
    pub diminish: Option<Diminish>,
}

impl Default for EffectType {
    fn default() -> Self {
        Self {
            duration: None,
            max_stacks: 1,
            refresh: Refresh::Reset,
            per_source: false,
            group: None,
            immune: Arc::default(),
            diminish: None,
        }
    }
}

impl Behaviour for EffectType {
    /// A copy of its settings, which its effects share and keep if it is destroyed.
    type State = Arc<Self>;

    const HOLDERS: Holders = Holders::Only(&[Kind::World]);

    fn check(&self, _: &World, _: Id, _: Option<(Id, &Self)>) -> Result<()> {
        not_negative("duration", self.duration.unwrap_or(0.0))?;
        require(self.max_stacks > 0, "max_stacks", 0.0, "use 1 or more")?;
        let Some(Diminish { steps, reset }) = &self.diminish else { return Ok(()) };
        if steps.is_empty() {
            return invalid("`diminish.steps` is empty", "list what each duration is multiplied by: { 1, 0.5, 0 }");
        }
        steps.iter().try_for_each(|&step| magnitude("diminish.steps", step))?;
        not_negative("diminish.reset", *reset)
    }

    fn on_create(world: &mut World, id: Id) {
        let before = world.effect_type(world.name(id)).map(|older| world.node::<Self>(older).state.clone());
        world.effects.types.entry(world.things[id].name.clone()).or_default().push(id);
        world.publish_effect_type(id, before.as_deref());
    }

    fn on_change(world: &mut World, id: Id, old: &Self) {
        if world.alive(id) {
            world.leave_group(old.group.as_ref());
            world.publish_effect_type(id, Some(old));
        }
    }

    fn on_destroy(world: &mut World, id: Id) {
        world.leave_group(world.node::<Self>(id).settings.group.clone().as_ref());
        let name = &world.things[id].name;
        if let Some(types) = world.effects.types.get_mut(name) {
            types.retain(|other| *other != id);
            if types.is_empty() {
                world.effects.types.remove(name);
            }
        }
    }

    fn digest(world: &World, id: Id, hash: u64) -> u64 {
        let Self { duration, max_stacks, refresh, per_source, group, .. } = &world.node::<Self>(id).settings;
        digest!(hash, *duration, *max_stacks, refresh.name(), *per_source, *group)
    }
}

impl World {
    /// The living effect type of this name.
    pub fn effect_type(&self, name: &str) -> Option<Id> {
        self.effects.types.get(name)?.last().copied()
    }

    /// Whether a living effect type has this as its name or its group.
    #[doc(hidden)]
    pub fn names_effects(&self, name: &str) -> bool {
        self.effects.types.contains_key(name) || self.effects.groups.contains_key(name)
    }

    /// The name and the group of each living effect type, in no order and perhaps more than once.
    #[doc(hidden)]
    pub fn effect_names(&self) -> impl Iterator<Item = &str> {
        self.effects.types.keys().chain(self.effects.groups.keys()).map(|name| &**name)
    }

    /// `before` are the rules that the effects of its name have been under.
    fn publish_effect_type(&mut self, id: Id, before: Option<&EffectType>) {
        let node = self.node_mut::<EffectType>(id);
        node.state = Arc::new(node.settings.clone());
        let rules = node.state.clone();
        if let Some(group) = &rules.group {
            *self.effects.groups.entry(group.clone()).or_default() += 1;
        }
        if before != Some(&rules) && self.effect_type(self.name(id)) == Some(id) {
            let is_own = |&effect: &Id| self.alive(effect) && self.name(effect) == self.name(id);
            for effect in self.list(Kind::Effect).iter().copied().filter(is_own).collect::<Vec<_>>() {
                self.node_mut::<Effect>(effect).state.rules = rules.clone();
                self.set_stacks(effect, self.node::<Effect>(effect).settings.stacks);
            }
        }
    }

    fn leave_group(&mut self, group: Option<&Arc<str>>) {
        if let Some((group, count)) = group.and_then(|group| Some((group, self.effects.groups.get_mut(group)?))) {
            *count -= 1;
            if *count == 0 {
                self.effects.groups.remove(group);
            }
        }
    }
}
