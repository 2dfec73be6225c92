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

/// The hits within the window, as time, damage, and what each took from the pool.
#[derive(Clone, Debug, Default)]
struct Window {
    hits: VecDeque<(f64, f64, f64)>,
    damage: f64,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Records {
    pub blocked: FxHashSet<Id>,
    windows: FxHashMap<(Id, Id), Window>,
    after_tidying: usize,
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
        let records = &mut self.combat.records;
        let expired = |&&(time, ..): &&(f64, f64, f64)| reached(now, time + rule.window);
        if records.windows.len() > 2 * records.after_tidying + 64 {
            records.windows.retain(|_, window| window.hits.back().is_some_and(|last| !expired(&last)));
            records.after_tidying = records.windows.len();
        }
        let window = records.windows.entry((owner, hit.target)).or_default();
        while let Some(&(_, damage, _)) = window.hits.front().filter(expired) {
            window.hits.pop_front();
            window.damage = if window.hits.is_empty() { 0.0 } else { window.damage - damage };
        }
        window.hits.push_back((now, hit.amount, hit.points.unwrap_or(hit.amount)));
        window.damage += hit.amount;
        if window.damage <= rule.limit + EPSILON {
            return true;
        }
        let Window { mut hits, damage } = std::mem::take(window);
        if rule.block {
            hits.pop_back();
            records.blocked.insert(owner);
        }
        self.combat.refunds.extend(rule.refund.then(|| (hit.target, hits.iter().map(|hit| hit.2).sum())));
        self.combat.flags.push(Flag { owner, target: hit.target, damage });
        !rule.block
    }
}
