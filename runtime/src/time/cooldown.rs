//! Cooldowns: charges that are spent, and come back with time.

use super::later;
use crate::digest::digest;
use crate::error::{not_negative, require};
use crate::thing::kind::Behaviour;
use crate::{EPSILON, Id, Result, World};

/// Charges that come back one at a time, as a tick begins. It is a signal, whose value is how many are ready.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Cooldown {
    /// The seconds that one charge takes to come back.
    pub duration: f64,
    /// The most charges that it holds.
    pub charges: u32,
    /// How many are ready; at its making, `None` is all of them.
    pub ready: Option<u32>,
    /// The seconds until the next comes back, or 0 while all are ready. Setting it to 0 brings one back at once, and
    /// setting it higher spends one if none is spent.
    pub remaining: f64,
}

impl Default for Cooldown {
    fn default() -> Self {
        Self { duration: 1.0, charges: 1, ready: None, remaining: 0.0 }
    }
}

/// Each charge is measured from `since`, not from the last, so that rounding never adds up.
#[derive(Clone, Copy, Debug, Default)]
pub struct CooldownState {
    spent: u32,
    since: f64,
    /// The seconds from `since` to the first charge.
    first: f64,
    /// How many have come back since then.
    returned: u64,
}

impl CooldownState {
    /// The seconds from `since` to the next charge.
    fn next(self, duration: f64) -> f64 {
        if self.returned == 0 { self.first } else { self.first + self.returned as f64 * duration }
    }

    fn wait(&mut self, now: f64, seconds: f64) {
        *self = Self { spent: self.spent, since: now, first: seconds, returned: 0 };
    }
}

impl Behaviour for Cooldown {
    type State = CooldownState;

    fn check(&self, _: &World, _: Id, _: Option<(Id, &Self)>) -> Result<()> {
        not_negative("duration", self.duration)?;
        not_negative("remaining", self.remaining)?;
        require(self.charges > 0, "charges", 0.0, "use 1 or more")
    }

    fn read(world: &World, id: Id) -> Self {
        let node = world.node::<Self>(id);
        let left = node.state.next(node.settings.duration) - (world.time() - node.state.since);
        let remaining = if node.state.spent > 0 && left > EPSILON { left } else { 0.0 };
        Self { ready: Some(node.settings.charges - node.state.spent), remaining, ..node.settings }
    }

    fn on_create(world: &mut World, id: Id) {
        let full = Self { ready: None, remaining: 0.0, ..world.node::<Self>(id).settings };
        Self::on_change(world, id, &full);
    }

    fn on_change(world: &mut World, id: Id, old: &Self) {
        let now = world.time();
        let node = world.node_mut::<Self>(id);
        let (new, state) = (&node.settings, &mut node.state);
        let was_full = state.spent == 0;
        if new.ready != old.ready {
            state.spent = new.charges.saturating_sub(new.ready.unwrap_or(new.charges));
        }
        state.spent = state.spent.min(new.charges);
        if new.remaining != old.remaining && new.remaining > 0.0 {
            state.spent = state.spent.max(1);
            state.wait(now, new.remaining);
        } else if new.remaining != old.remaining {
            state.spent = state.spent.saturating_sub(1);
            state.wait(now, new.duration);
        } else if was_full {
            state.wait(now, new.duration);
        } else if new.duration != old.duration {
            // The time that the charge has waited already still counts.
            let waited = if old.remaining.is_finite() { old.duration - old.remaining } else { now - state.since };
            state.wait(now, (new.duration - waited).max(0.0));
        }
        world.update_cooldown(id);
    }

    fn digest(world: &World, id: Id, hash: u64) -> u64 {
        let Self { duration, charges, remaining, .. } = Self::read(world, id);
        digest!(hash, duration, charges, remaining)
    }
}

impl World {
    /// Spends a charge of a cooldown, and says whether there was one. One that has been destroyed has none.
    pub fn use_charge(&mut self, id: Id) -> Result<bool> {
        self.try_node::<Cooldown>(id).ok_or(crate::Error::NoSuch("cooldown"))?;
        if !self.alive(id) || !self.things[id].signal.active {
            return Ok(false);
        }
        self.trace_set(id);
        let now = self.time();
        let node = self.node_mut::<Cooldown>(id);
        if node.state.spent == 0 {
            node.state.wait(now, node.settings.duration);
        }
        node.state.spent += 1;
        self.update_cooldown(id);
        Ok(true)
    }

    fn update_cooldown(&mut self, id: Id) {
        let node = self.node::<Cooldown>(id);
        let (Cooldown { duration, charges, .. }, state) = (node.settings.clone(), node.state);
        if state.spent > 0 {
            self.scheduler.recharging.schedule(&mut self.things, id, later(state.since, state.next(duration)));
        }
        self.set_signal(id, f64::from(charges - state.spent).into());
    }

    /// Comes first in a tick, so that a key or a task that has waited out a cooldown finds it ready.
    pub(crate) fn recharge(&mut self) {
        let now = self.time();
        for id in self.scheduler.recharging.take(&mut self.things, now) {
            let node = self.node_mut::<Cooldown>(id);
            let (duration, state) = (node.settings.duration, &mut node.state);
            let overdue = now + EPSILON - (state.since + state.next(duration));
            if overdue >= 0.0 {
                let further = if duration > 0.0 { (overdue / duration) as u32 } else { u32::MAX };
                let count = further.saturating_add(1).min(state.spent);
                state.spent -= count;
                state.returned += u64::from(count);
            }
            self.update_cooldown(id);
        }
    }
}
