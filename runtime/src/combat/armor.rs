//! Combat 2 Armor.

use std::sync::Arc;

use glam::DVec3;
use smallvec::SmallVec;

use super::rules::RuleContext;
use super::{Descriptor, Modifier, Rules, Volume};
use crate::digest::digest;
use crate::error::{finite, invalid, magnitude, not_negative, positive, require, vector};
use crate::named::named;
use crate::thing::kind::{Behaviour, Holders};
use crate::time::later;
use crate::{DamageType, EPSILON, Id, Object, Random, Result, World};

named! {
    /// What an [`Armor`]'s settings make it.
    pub enum Edition {
        /// It has no rules.
        Simple = "simple",
        /// It has rules.
        Basic = "basic",
        /// It has a `size`, and so six faces.
        Cuboid = "cuboid",
        /// It has `volumes`.
        Component = "component",
    }
}

/// Takes an object's hits in points, of 100 damage each, through its rules.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Armor {
    /// The most points that it can have, and the most that one hit can take or give.
    pub max: f64,
    /// Its points; at its making, `None` is `max`.
    pub points: Option<f64>,
    /// What it does to each hit.
    pub rules: Rules,
    /// Whether its object stays when the points run out.
    pub persistent: bool,
    /// The seconds, at most 60, from its making until its object is destroyed.
    pub lifetime: Option<f64>,
    /// Whether it takes LBA's messages.
    pub lba: bool,
    /// How many of each consumable it starts with. Changing one restocks it.
    pub consumables: Arc<[u32]>,
    /// The box whose faces are its zones.
    pub size: Option<DVec3>,
    /// The spheres that are its zones.
    pub volumes: Arc<[Volume]>,
}

impl Default for Armor {
    fn default() -> Self {
        Self {
            max: 100.0,
            points: None,
            rules: Rules::default(),
            persistent: false,
            lifetime: None,
            lba: true,
            consumables: Arc::default(),
            size: None,
            volumes: Arc::default(),
        }
    }
}

impl Armor {
    /// What its settings make it.
    pub fn edition(&self) -> Edition {
        match self {
            Self { size: Some(_), .. } => Edition::Cuboid,
            _ if !self.volumes.is_empty() => Edition::Component,
            _ if self.rules.is_empty() => Edition::Simple,
            _ => Edition::Basic,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct ArmorState {
    pub(crate) expires: Option<f64>,
    created_at: f64,
    supplies: Supplies,
}

#[derive(Clone, Debug, Default)]
struct Supplies {
    random: Random,
    left: SmallVec<[u32; 4]>,
}

struct ArmorContext<'a> {
    supplies: &'a mut Supplies,
    fired: Option<&'a mut Vec<Modifier>>,
}

impl RuleContext for ArmorContext<'_> {
    fn chance(&mut self, percent: f64) -> bool {
        self.supplies.random.fraction() * 100.0 < percent
    }

    fn spend(&mut self, consumable: usize) -> bool {
        self.supplies.left.get_mut(consumable).filter(|left| **left > 0).map(|left| *left -= 1).is_some()
    }

    fn fired(&mut self, modifier: Modifier) {
        if let Some(fired) = &mut self.fired {
            fired.push(modifier);
        }
    }
}

impl Armor {
    fn apply(&self, points: f64, kind: DamageType, zone: Option<i64>, context: &mut ArmorContext) -> f64 {
        self.rules.apply(points, kind, zone, context).clamp(-self.max, self.max)
    }

    fn bring_in_bounds(world: &mut World, id: Id) {
        let node = world.node_mut::<Self>(id);
        let points = node.settings.points.unwrap_or(node.settings.max).min(node.settings.max);
        node.settings.points = Some(if points <= EPSILON { 0.0 } else { points });
        node.state.expires = node.settings.lifetime.map(|lifetime| later(node.state.created_at, lifetime));
        world.schedule_lifetime(id);
    }
}

impl Behaviour for Armor {
    type State = ArmorState;

    const HOLDERS: Holders = Holders::Placed;

    fn check(&self, world: &World, holder: Id, old: Option<(Id, &Self)>) -> Result<()> {
        let worn = world
            .object_of(holder)
            .filter(|&object| old.is_none() && world.armor(object).is_some_and(|armor| world.alive(armor)));
        if let Some(object) = worn {
            return invalid(
                format!("{} has armor already", world.describe(object)),
                "change that armor, or give this to a part",
            );
        }
        positive("max", self.max)
            .and(magnitude("max", self.max))
            .and(not_negative("points", self.points.unwrap_or(0.0)))?;
        let lifetime = self.lifetime.unwrap_or(0.0);
        require(
            (0.0..=60.0 + EPSILON).contains(&lifetime),
            "lifetime",
            lifetime,
            "short-lived armor lasts at most 60 seconds",
        )?;
        if let Some(size) = self.size {
            vector("size", size)?;
            require(
                size.min_element() > 0.0,
                "size",
                size.min_element(),
                "give the box a length, a width and a height",
            )?;
            if !self.volumes.is_empty() {
                return invalid(
                    "armor cannot have both `size` and `volumes`",
                    "keep the one that gives the zones that you want",
                );
            }
        }
        self.volumes
            .iter()
            .try_for_each(|volume| vector("offset", volume.offset).and(magnitude("radius", volume.radius)))
    }

    fn on_create(world: &mut World, id: Id) {
        let now = world.time();
        let random = world.random(id);
        let node = world.node_mut::<Self>(id);
        node.state.created_at = now;
        node.state.supplies = Supplies { random, left: node.settings.consumables[..].into() };
        Self::bring_in_bounds(world, id);
        if let Some(object) = world.object_of(id) {
            world.node_mut::<Object>(object).state.armor = Some(id);
        }
        world.count_script_component(id, 1);
        world.combat.mailbox.forget_armors();
    }

    fn on_change(world: &mut World, id: Id, old: &Self) {
        let now = world.time();
        let node = world.node_mut::<Self>(id);
        let left = node.settings.consumables.iter().enumerate().map(|(i, &stock)| {
            node.state.supplies.left.get(i).copied().filter(|_| old.consumables.get(i) == Some(&stock)).unwrap_or(stock)
        });
        node.state.supplies.left = left.collect();
        if old.lifetime.is_none() {
            node.state.created_at = now;
        }
        Self::bring_in_bounds(world, id);
    }

    fn on_destroy(world: &mut World, id: Id) {
        world.count_script_component(id, -1);
        if let Some(object) = world.object_of(id).filter(|&object| world.alive(object)) {
            world.node_mut::<Object>(object).state.armor = None;
        }
    }

    fn digest(world: &World, id: Id, hash: u64) -> u64 {
        let node = world.node::<Self>(id);
        let hash = digest!(
            hash,
            node.settings.max,
            node.settings.points,
            node.settings.persistent,
            node.settings.rules.to_string().as_str()
        );
        node.state.supplies.left.iter().fold(hash, |hash, left| digest!(hash, *left))
    }
}

impl World {
    /// An object's armor.
    pub fn armor(&self, object: Id) -> Option<Id> {
        self.try_node::<Object>(object)?.state.armor
    }

    /// What a hit of so many points would come to. No consumable is spent, and no chance used up.
    pub fn preview(&self, armor: Id, points: f64, kind: DamageType, zone: Option<i64>) -> Result<f64> {
        let node = self.try_node::<Armor>(armor).ok_or(crate::Error::NoSuch("armor"))?;
        finite("points", points)?;
        Ok(node.settings.apply(
            points,
            kind,
            zone,
            &mut ArmorContext { supplies: &mut node.state.supplies.clone(), fired: None },
        ))
    }

    /// How many of each consumable an armor has left.
    pub fn consumables_left(&self, armor: Id) -> &[u32] {
        self.try_node::<Armor>(armor).map_or(&[], |node| &node.state.supplies.left)
    }

    /// The eight capitals under which an armor is to be addressed.
    pub fn filter(&self, armor: Id) -> String {
        let mut random = self.random(armor).keyed("filter");
        (0..8).map(|_| char::from(b'A' + random.up_to(25) as u8)).collect()
    }

    /// An object's description. Armor keeps it at its [`Descriptor`].
    pub fn description(&self, object: Id) -> Option<String> {
        let Some((armor, (points, max))) = self.armor(object).zip(self.pool(object)) else {
            return self.try_node::<Object>(object)?.settings.description.as_deref().map(str::to_owned);
        };
        Some(Descriptor::new(self.filter(armor), self.node::<Armor>(armor).settings.lba, points, max).to_string())
    }

    pub(super) fn absorb(
        &mut self,
        armor: Id,
        points: f64,
        kind: DamageType,
        zone: Option<i64>,
        fired: Option<&mut Vec<Modifier>>,
    ) -> f64 {
        let node = self.node_mut::<Armor>(armor);
        node.settings.apply(points, kind, zone, &mut ArmorContext { supplies: &mut node.state.supplies, fired })
    }

    pub(crate) fn set_armor_pool(&mut self, armor: Id, points: Option<f64>, max: Option<f64>) {
        let settings = &mut self.node_mut::<Armor>(armor).settings;
        settings.points = points.or(settings.points);
        settings.max = max.filter(|&max| max > 0.0 && max.is_finite()).unwrap_or(settings.max);
        Armor::bring_in_bounds(self, armor);
    }
}
