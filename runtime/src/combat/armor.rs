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
pub struct Plating {
    pub(crate) expires: Option<f64>,
    made: f64,
    supplies: Supplies,
}

#[derive(Clone, Debug, Default)]
struct Supplies {
    random: Random,
    left: SmallVec<[u32; 4]>,
}

struct Judging<'a> {
    supplies: &'a mut Supplies,
    fired: Option<&'a mut Vec<Modifier>>,
}

impl RuleContext for Judging<'_> {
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
    fn apply(&self, points: f64, kind: DamageType, zone: Option<i64>, judging: &mut Judging) -> f64 {
        self.rules.apply(points, kind, zone, judging).clamp(-self.max, self.max)
    }

    fn bring_in_bounds(world: &mut World, id: Id) {
        let node = world.node_mut::<Self>(id);
        let points = node.set.points.unwrap_or(node.set.max).min(node.set.max);
        node.set.points = Some(if points <= EPSILON { 0.0 } else { points });
        node.run.expires = node.set.lifetime.map(|lifetime| later(node.run.made, lifetime));
        world.book_lifetime(id);
    }
}

impl Behaviour for Armor {
    type Run = Plating;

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

    fn made(world: &mut World, id: Id) {
        let (now, random) = (world.time(), world.random(id));
        let node = world.node_mut::<Self>(id);
        (node.run.made, node.run.supplies) = (now, Supplies { random, left: node.set.consumables[..].into() });
        Self::bring_in_bounds(world, id);
        if let Some(object) = world.object_of(id) {
            world.node_mut::<Object>(object).run.armor = Some(id);
        }
        world.count_service(id, 1);
        world.combat.post.forget_armors();
    }

    fn changed(world: &mut World, id: Id, old: &Self) {
        let now = world.time();
        let node = world.node_mut::<Self>(id);
        let left = node.set.consumables.iter().enumerate().map(|(i, &stock)| {
            node.run.supplies.left.get(i).copied().filter(|_| old.consumables.get(i) == Some(&stock)).unwrap_or(stock)
        });
        node.run.supplies.left = left.collect();
        if old.lifetime.is_none() {
            node.run.made = now;
        }
        Self::bring_in_bounds(world, id);
    }

    fn ended(world: &mut World, id: Id) {
        world.count_service(id, -1);
        if let Some(object) = world.object_of(id).filter(|&object| world.alive(object)) {
            world.node_mut::<Object>(object).run.armor = None;
        }
    }

    fn digest(world: &World, id: Id, state: u64) -> u64 {
        let node = world.node::<Self>(id);
        let state =
            digest!(state, node.set.max, node.set.points, node.set.persistent, node.set.rules.to_string().as_str());
        node.run.supplies.left.iter().fold(state, |state, left| digest!(state, *left))
    }
}

impl World {
    /// An object's armor.
    pub fn armor(&self, object: Id) -> Option<Id> {
        self.try_node::<Object>(object)?.run.armor
    }

    /// What a hit of so many points would come to. No consumable is spent, and no chance used up.
    pub fn preview(&self, armor: Id, points: f64, kind: DamageType, zone: Option<i64>) -> Result<f64> {
        let node = self.try_node::<Armor>(armor).ok_or(crate::Error::NoSuch("armor"))?;
        finite("points", points)?;
        Ok(node.set.apply(points, kind, zone, &mut Judging { supplies: &mut node.run.supplies.clone(), fired: None }))
    }

    /// How many of each consumable an armor has left.
    pub fn consumables_left(&self, armor: Id) -> &[u32] {
        self.try_node::<Armor>(armor).map_or(&[], |node| &node.run.supplies.left)
    }

    /// The eight capitals under which an armor is to be addressed.
    pub fn filter(&self, armor: Id) -> String {
        let mut random = self.random(armor).keyed("filter");
        (0..8).map(|_| char::from(b'A' + random.up_to(25) as u8)).collect()
    }

    /// An object's description. Armor keeps it at its [`Descriptor`].
    pub fn description(&self, object: Id) -> Option<String> {
        let Some((armor, (points, max))) = self.armor(object).zip(self.pool(object)) else {
            return self.try_node::<Object>(object)?.set.description.as_deref().map(str::to_owned);
        };
        Some(Descriptor::new(self.filter(armor), self.node::<Armor>(armor).set.lba, points, max).to_string())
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
        node.set.apply(points, kind, zone, &mut Judging { supplies: &mut node.run.supplies, fired })
    }

    pub(crate) fn set_armor_pool(&mut self, armor: Id, points: Option<f64>, max: Option<f64>) {
        let settings = &mut self.node_mut::<Armor>(armor).set;
        settings.points = points.or(settings.points);
        settings.max = max.filter(|&max| max > 0.0 && max.is_finite()).unwrap_or(settings.max);
        Armor::bring_in_bounds(self, armor);
    }
}
