//! The Damage phase: messages, then hits, and the armor that stands between a hit and an object's health.

mod armor;
mod damage_type;
mod descriptor;
mod hit;
mod label;
mod log;
mod message;
mod moderation;
mod rules;
mod zone;

use std::collections::VecDeque;
use std::sync::Arc;

use rustc_hash::FxHashMap;

pub use armor::{Armor, Edition};
pub use damage_type::DamageType;
pub use descriptor::{Descriptor, lba_channel};
pub use hit::{Blow, Hit, Impact};
pub use label::Label;
pub(crate) use label::check_label;
pub use log::{COMBAT_CHANNEL, COMBAT_LOG_ID, CombatEntry, Outcome};
pub use message::{C2A_CHANNEL, Listener, Message};
pub use moderation::{Flag, Moderation};
pub use rules::{Modifier, RuleError, Rules};
pub use zone::Volume;

use crate::digest::digest;
use crate::{EPSILON, Event, EventKind, Happening, Id, Object, World};
use label::Labels;
use message::Mailbox;
use moderation::ModerationState;

/// The damage that makes one point of armor.
const POINT: f64 = 100.0;

/// The capacity kept for hits between ticks. Anything above it is freed.
const KEPT_HIT_CAPACITY: usize = 1 << 18;

/// A hit that the rules have been through.
#[derive(Clone, Debug)]
struct ResolvedHit {
    hit: Hit,
    /// The amount that `damage` handlers left.
    adjusted: f64,
    fired: Vec<Modifier>,
}

/// What one tick's hits do to one object's health or points.
#[derive(Clone, Copy, Debug)]
struct HealthChange {
    left: f64,
    /// The last hit that took it to 0, as an index into `resolved`.
    fatal: Option<usize>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Combat {
    /// Hits for the next Damage phase.
    sent: Vec<Hit>,
    resolving: VecDeque<Hit>,
    /// The hit that the caller has been asked about; none once it is cancelled.
    asked: Option<Hit>,
    resolved: Vec<ResolvedHit>,
    refunds: Vec<(Id, f64)>,
    flags: Vec<Flag>,
    mailbox: Mailbox,
    records: ModerationState,
    labels: Arc<Labels>,
}

impl Combat {
    /// The things that what is pending names.
    pub fn references(&self) -> impl Iterator<Item = Id> {
        self.sent
            .iter()
            .flat_map(|hit| [Some(hit.target), hit.source, hit.owner])
            .flatten()
            .chain(self.mailbox.senders())
    }
}

impl World {
    /// Answers [`Step::Adjust`](crate::Step::Adjust) with a new amount, or with `None` to cancel the hit.
    pub fn adjust(&mut self, amount: Option<f64>) -> crate::Result<()> {
        amount.map(hit::check_amount).transpose()?;
        let amount = amount.map(|amount| amount.clamp(-hit::MAX_DAMAGE, hit::MAX_DAMAGE));
        self.combat.asked = self.combat.asked.take().zip(amount).map(|(hit, amount)| Hit { amount, ..hit });
        Ok(())
    }

    pub(crate) fn take_hits(&mut self) {
        // The two queues swap buffers, so that millions of hits are not held twice.
        let mut hits = Vec::from(std::mem::take(&mut self.combat.resolving));
        std::mem::swap(&mut hits, &mut self.combat.sent);
        self.combat.resolving = hits.into();
        self.trace_hits_taken();
    }

    /// Resolves hits until one needs an answer from the caller.
    pub(crate) fn resolve_hits(&mut self) -> Option<Box<Hit>> {
        if let Some(hit) = self.combat.asked.take() {
            self.resolve(hit);
        }
        while let Some(mut hit) = self.combat.resolving.pop_front() {
            let Some(target) =
                self.damage_receiver(hit.target).filter(|_| !hit.owner.is_some_and(|owner| self.blocked_owner(owner)))
            else {
                continue;
            };
            hit.target = target;
            hit.zone = hit.zone.or_else(|| self.zone_of(target, hit.approach?));
            hit.points = self.armor(target).map(|_| hit.amount / POINT);
            if self.subscribed(target, EventKind::Damage) {
                self.combat.asked = Some(hit);
                return Some(Box::new(hit));
            }
            self.resolve(hit);
        }
        self.combat.resolving.shrink_to(KEPT_HIT_CAPACITY);
        None
    }

    fn resolve(&mut self, mut hit: Hit) {
        if !self.alive(hit.target) {
            return;
        }
        let adjusted = hit.amount;
        let mut fired = Vec::new();
        if let Some(armor) = self.armor(hit.target) {
            let noted = self.wanted(Id::WORLD, EventKind::Combat).then_some(&mut fired);
            let points = self.absorb(armor, adjusted / POINT, hit.damage_type, hit.zone, noted);
            hit.points = Some(points);
            hit.amount = if points == adjusted / POINT { adjusted } else { points * POINT };
        }
        if self.moderate(&hit) {
            self.combat.resolved.push(ResolvedHit { hit, adjusted, fired });
        }
    }

    /// Sums the tick's hits for each object, clamps once, and only then raises events.
    pub(crate) fn land_hits(&mut self) {
        if self.combat.resolved.is_empty() && self.combat.flags.is_empty() {
            return;
        }
        let mut resolved = std::mem::take(&mut self.combat.resolved);
        resolved.retain(|resolved| self.alive(resolved.hit.target));
        let fatal = self.apply_health_changes(&resolved);
        let logged = self.wanted(Id::WORLD, EventKind::Combat) || self.combat.mailbox.has_listeners(COMBAT_CHANNEL);
        let mut entries = Vec::new();
        for ResolvedHit { hit, adjusted, fired } in &mut resolved {
            if self.is_tracing() {
                self.trace_landed(hit);
            }
            if self.wanted(hit.target, EventKind::FinalDamage) {
                self.outbox.push_back(Event { subject: hit.target, what: Happening::FinalDamage(Box::new(*hit)) });
            }
            entries
                .extend(logged.then(|| Box::new(self.entry(Outcome::Damage, *hit, *adjusted, std::mem::take(fired)))));
        }
        for hit in fatal.into_iter().map(|index| resolved[index].hit) {
            self.outbox.push_back(Event { subject: hit.target, what: Happening::Death(Box::new(hit)) });
            let agent = self.node::<Object>(hit.target).settings.agent;
            let outcome = if agent { Outcome::Death } else { Outcome::ObjectDeath };
            entries.extend(logged.then(|| Box::new(self.entry(outcome, hit, hit.amount, Vec::new()))));
            let lasts = agent || self.armor(hit.target).is_some_and(|id| self.node::<Armor>(id).settings.persistent);
            let death = |world: &mut Self| world.event_fact(world.tick(), hit.target, &Happening::Death(Box::new(hit)));
            self.because(death, |world| {
                world.trace_sent(hit.target, EventKind::Death);
                if !lasts {
                    world.end(hit.target, true);
                }
            });
        }
        self.publish(entries);
        let flags =
            self.combat.flags.drain(..).map(|flag| Event { subject: Id::WORLD, what: Happening::Flag(Box::new(flag)) });
        self.outbox.extend(flags);
        resolved.clear();
        resolved.shrink_to(KEPT_HIT_CAPACITY);
        self.combat.resolved = resolved;
    }

    /// Returns the indices of the hits that killed, in order.
    fn apply_health_changes(&mut self, resolved: &[ResolvedHit]) -> Vec<usize> {
        let mut changes: FxHashMap<Id, HealthChange> = FxHashMap::default();
        let refunds = self.combat.refunds.iter().map(|&(target, amount)| (target, -amount, None));
        let hits = resolved.iter().enumerate().map(|(index, resolved)| {
            (resolved.hit.target, resolved.hit.points.unwrap_or(resolved.hit.amount), Some(index))
        });
        for (target, amount, index) in refunds.chain(hits) {
            let Some((left, _)) = self.pool(target).filter(|_| self.alive(target)) else { continue };
            let change = changes.entry(target).or_insert(HealthChange { left, fatal: None });
            let before = change.left;
            change.left -= amount;
            if amount > 0.0 && change.left <= EPSILON && (before > EPSILON || change.fatal.is_none()) {
                change.fatal = index;
            }
        }
        self.combat.refunds.clear();
        let mut fatal = Vec::new();
        for (target, HealthChange { left, fatal: blow }) in changes {
            let Some((before, max)) = self.pool(target) else { continue };
            let max = max.max(before);
            let left = if left <= EPSILON {
                0.0
            } else if left >= max - EPSILON {
                max
            } else {
                left
            };
            self.set_pool(target, left);
            let dead = &mut self.node_mut::<Object>(target).state.dead;
            let dies = blow.filter(|_| left == 0.0 && (before > 0.0 || !*dead));
            *dead = left == 0.0 && (*dead || dies.is_some());
            fatal.extend(dies);
        }
        fatal.sort_unstable();
        fatal
    }

    /// An object's health and the most that it can have; with armor, its points.
    pub fn pool(&self, object: Id) -> Option<(f64, f64)> {
        let state = &self.try_node::<Object>(object)?.state;
        let Some(armor) = state.armor else { return state.pool };
        let armor = &self.try_node::<Armor>(armor)?.settings;
        Some((armor.points.unwrap_or(armor.max), armor.max))
    }

    fn set_pool(&mut self, object: Id, left: f64) {
        match self.armor(object) {
            Some(armor) => self.node_mut::<Armor>(armor).settings.points = Some(left),
            None => self.node_mut::<Object>(object).state.pool.iter_mut().for_each(|pool| pool.0 = left),
        }
    }

    pub(crate) fn combat_digest(&self) -> u64 {
        let blocked = self.combat.records.blocked.iter().filter(|&&owner| self.alive(owner));
        let blocked = blocked.fold(0, |sum: u64, &owner| sum.wrapping_add(self.things[owner].key));
        self.combat.sent.iter().fold(blocked, |hash, hit| digest!(hash, hit.amount, self.key(Some(hit.target))))
    }
}
