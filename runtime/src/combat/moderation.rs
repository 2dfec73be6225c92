//! Flagging, blocking and refunding owners who deal too much damage.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Hit;
use crate::error::{not_negative, positive};
use crate::time::reached;
use crate::{EPSILON, Id, Object, Result, World};

/// A limit on the damage that one owner deals one target.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Moderation {
    /// More damage than this raises `flag`.
    pub limit: f64,
    /// The seconds over which it is summed.
    pub window: f64,
    /// Whether a flag drops that hit and blocks the owner.
    pub block: bool,
    /// Whether a flag gives back the damage of the window.
    pub refund: bool,
}

impl Moderation {
    /// Flags more than `limit` damage in `window` seconds, and does nothing else.
    pub fn new(limit: f64, window: f64) -> Self {
        Self { limit, window, block: false, refund: false }
    }

    pub(crate) fn check(&self) -> Result<()> {
        not_negative("limit", self.limit).and(positive("window", self.window))
    }
}

/// An owner who passed the limit.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Flag {
    /// Who.
    pub owner: Id,
    /// On whom.
    pub target: Id,
    /// The damage in the window.
    pub damage: f64,
}

#[derive(Clone, Copy, Debug)]
struct CountedHit {
    time: f64,
    damage: f64,
    /// In the pool's own unit, as is what the pool held before that tick.
    taken: f64,
    pool: f64,
}

/// What hits took from their pool, less any overkill. Those of this tick are yet to land, so they count whole.
fn taken(hits: &[CountedHit], now: f64) -> f64 {
    let of_a_tick = |hits: &[CountedHit]| {
        let taken: f64 = hits.iter().map(|hit| hit.taken).sum();
        if hits[0].time == now { taken } else { taken.min(hits[0].pool) }
    };
    hits.chunk_by(|a, b| a.time == b.time).map(of_a_tick).sum()
}

/// The hits within the window.
#[derive(Clone, Debug, Default)]
struct Window {
    hits: VecDeque<CountedHit>,
    damage: f64,
}

#[derive(Clone, Debug, Default)]
pub(super) struct ModerationState {
    pub blocked: FxHashSet<Id>,
    windows: FxHashMap<(Id, Id), Window>,
    len_after_prune: usize,
}

impl World {
    /// Drops an owner's hits from now on, or lets them through again.
    pub fn set_blocked(&mut self, owner: Id, blocked: bool) -> Result<()> {
        self.try_node::<Object>(owner).ok_or(crate::Error::NoSuch("object"))?;
        let owners = &mut self.combat.records.blocked;
        owners.retain(|&other| other != owner && self.things.get(other).is_some());
        owners.extend(blocked.then_some(owner));
        Ok(())
    }

    /// Whether an owner's hits are dropped.
    pub fn blocked_owner(&self, owner: Id) -> bool {
        self.combat.records.blocked.contains(&owner)
    }

    /// Counts a hit against its owner. Returns whether it is to land.
    pub(super) fn moderate(&mut self, hit: &Hit) -> bool {
        let (Some(rule), Some(owner), now) =
            (self.config().moderation, hit.owner.filter(|_| hit.amount > 0.0), self.time())
        else {
            return true;
        };
        let pool = self.pool(hit.target).map_or(0.0, |pool| pool.0);
        let records = &mut self.combat.records;
        let expired = |hit: &&CountedHit| reached(now, hit.time + rule.window);
        if records.windows.len() > 2 * records.len_after_prune + 64 {
            records.windows.retain(|_, window| window.hits.back().is_some_and(|last| !expired(&last)));
            records.len_after_prune = records.windows.len();
        }
        let window = records.windows.entry((owner, hit.target)).or_default();
        while let Some(&CountedHit { damage, .. }) = window.hits.front().filter(expired) {
            window.hits.pop_front();
            window.damage = if window.hits.is_empty() { 0.0 } else { window.damage - damage };
        }
        window.hits.push_back(CountedHit {
            time: now,
            damage: hit.amount,
            taken: hit.points.unwrap_or(hit.amount),
            pool,
        });
        window.damage += hit.amount;
        if window.damage <= rule.limit + EPSILON {
            return true;
        }
        let Window { mut hits, damage } = std::mem::take(window);
        if rule.block {
            hits.pop_back();
            records.blocked.insert(owner);
        }
        self.combat.refunds.extend(rule.refund.then(|| (hit.target, taken(hits.make_contiguous(), now))));
        self.combat.flags.push(Flag { owner, target: hit.target, damage });
        !rule.block
    }
}
