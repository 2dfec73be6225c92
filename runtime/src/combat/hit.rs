//! Sending hits.

use std::num::NonZeroU32;

use glam::DVec3;

use super::zone::Approach;
use crate::error::{MAX_ITEMS, invalid, require, vector};
use crate::{DamageType, Error, EventKind, Id, Kind, Label, Object, Result, World};

/// What a projectile deals.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Impact {
    /// The damage, which the world's `max_impact` caps.
    pub amount: f64,
    /// Its type.
    pub damage_type: DamageType,
}

impl Impact {
    /// So much damage of a type.
    pub fn new(amount: f64, damage_type: DamageType) -> Self {
        Self { amount, damage_type }
    }
}

/// A hit to send.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Blow {
    /// The damage. Below 0, it heals.
    pub amount: f64,
    /// Its type.
    pub damage_type: DamageType,
    /// The object that deals it.
    pub source: Option<Id>,
    /// The object that answers for it, if not the source's owner.
    pub owner: Option<Id>,
    /// The point that it comes from, which gives it a zone.
    pub from: Option<DVec3>,
    /// Its zone, whatever it comes from.
    pub zone: Option<i64>,
    /// Its name.
    pub label: Option<Label>,
    /// A number of the caller's own, by which it can find what else it keeps for the hit.
    pub token: Option<NonZeroU32>,
}

impl Blow {
    /// So much generic damage, from nowhere.
    pub fn new(amount: f64) -> Self {
        Self { amount, ..Self::default() }
    }
}

/// A hit on its way, or one that has landed.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The object that takes it.
    pub target: Id,
    /// The damage as it now stands.
    pub amount: f64,
    /// The damage as it was sent.
    pub initial: f64,
    /// `amount` in points, on armor.
    pub points: Option<f64>,
    /// Its type.
    pub damage_type: DamageType,
    /// The zone of the armor that it strikes.
    pub zone: Option<i64>,
    /// The object that dealt it.
    pub source: Option<Id>,
    /// The object that answers for it.
    pub owner: Option<Id>,
    /// Its name.
    pub label: Option<Label>,
    /// A number of the caller's own, by which it can find what else it keeps for the hit.
    pub token: Option<NonZeroU32>,
    pub(super) approach: Option<Approach>,
    /// The number under which a tracer keeps its cause, or 0.
    pub(crate) trace: u32,
}

/// Larger amounts count as this, so that millions of them still add up to a number.
pub(super) const MAX_DAMAGE: f64 = 1e290;

pub(super) fn check_amount(amount: f64) -> Result<()> {
    require(amount.is_finite(), "amount", amount, "use a finite amount of damage")
}

impl World {
    /// Queues a hit for the next Damage phase. On an object that has been destroyed, it does nothing.
    pub fn damage(&mut self, target: Id, blow: Blow) -> Result<()> {
        check_amount(blow.amount)?;
        blow.from.map(|from| vector("from", from)).transpose()?;
        for (option, id) in [("target", Some(target)), ("source", blow.source), ("owner", blow.owner)] {
            if let Some(id) = id.filter(|&id| self.kind(id).is_some_and(|kind| kind != Kind::Object)) {
                return invalid(format!("a hit's `{option}` cannot be {}", self.describe(id)), "use an object");
            }
        }
        if self.combat.sent.len() >= MAX_ITEMS {
            return Err(Error::Limit("hits pending"));
        }
        self.send_hit(target, blow, blow.from.map(|point| Approach { point, course: None }));
        Ok(())
    }

    /// The hits that have been sent, and wait for the next Damage phase.
    #[doc(hidden)]
    pub fn pending_hits(&self) -> &[Hit] {
        &self.combat.sent
    }

    pub(super) fn send_hit(&mut self, target: Id, blow: Blow, approach: Option<Approach>) {
        if self.alive(target) {
            let Blow { amount, damage_type, source, zone, label, token, .. } = blow;
            let amount = amount.clamp(-MAX_DAMAGE, MAX_DAMAGE);
            let owner = blow.owner.or_else(|| self.owner(source?));
            let trace = if self.is_tracing() { self.trace_hit(target, source) } else { 0 };
            self.combat.sent.push(Hit {
                target,
                amount,
                initial: amount,
                points: None,
                damage_type,
                zone,
                source,
                owner,
                label,
                token,
                approach,
                trace,
            });
        }
    }

    /// Whether an object has health, armor, or a subscription to `damage` or `final_damage`.
    pub fn damageable(&self, object: Id) -> bool {
        self.pool(object).is_some()
            || self.subscribed(object, EventKind::Damage)
            || self.subscribed(object, EventKind::FinalDamage)
    }

    /// The object that takes a hit on this one.
    pub(super) fn damage_receiver(&self, object: Id) -> Option<Id> {
        let object = Some(object).filter(|&object| self.alive(object))?;
        if self.damageable(object) { Some(object) } else { self.root(object).filter(|&root| self.damageable(root)) }
    }

    /// Sends a projectile's hit, from `offset` beside the target. Returns false if it is no projectile, or the target
    /// takes no damage.
    pub(crate) fn hit_with_projectile(&mut self, projectile: Id, target: Id, offset: DVec3, course: DVec3) -> bool {
        let Some(impact) =
            self.node::<Object>(projectile).settings.impact.filter(|_| self.damage_receiver(target).is_some())
        else {
            return false;
        };
        let limit = self.config().max_impact;
        // Past the limit on labels, the hit still lands, with none.
        let text = self.node::<Object>(projectile).settings.impact_label.clone();
        let blow = Blow {
            label: text.and_then(|text| self.make_label(&text).ok()),
            damage_type: impact.damage_type,
            source: Some(projectile),
            ..Blow::new(impact.amount.clamp(-limit, limit))
        };
        let point = self.pos(target).unwrap_or_default() + offset;
        self.send_hit(target, blow, Some(Approach { point, course: course.try_normalize() }));
        true
    }
}
