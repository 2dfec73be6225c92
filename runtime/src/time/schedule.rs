//! Things that the caller is told to run: once, again and again, or from the next tick.

use super::Repeat;
use crate::digest::digest;
use crate::error::{not_negative, period};
use crate::thing::kind::Behaviour;
use crate::{Cooldown, Effect, Id, Kind, Result, World};

/// Gives [`Step::Due`](crate::Step::Due) after a time. One that does not repeat ends as it fires.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Schedule {
    /// The wait, or the period.
    pub seconds: f64,
    /// Whether it fires again and again.
    pub repeats: bool,
    /// While paused, the deadline moves on with the clock.
    pub paused: bool,
}

impl Default for Schedule {
    fn default() -> Self {
        Self { seconds: 1.0, repeats: false, paused: false }
    }
}

#[derive(Clone, Debug, Default)]
pub struct ScheduleState {
    repeat: Repeat,
    paused_at: f64,
    spent: bool,
}

impl Behaviour for Schedule {
    type State = ScheduleState;

    fn check(&self, _: &World, _: Id, _: Option<(Id, &Self)>) -> Result<()> {
        if self.repeats { period("seconds", self.seconds) } else { not_negative("seconds", self.seconds) }
    }

    fn on_create(world: &mut World, id: Id) {
        let now = world.time();
        world.node_mut::<Self>(id).state = ScheduleState { repeat: Repeat::from(now), paused_at: now, spent: false };
        world.schedule_firing(id);
    }

    fn on_change(world: &mut World, id: Id, old: &Self) {
        let now = world.time();
        let node = world.node_mut::<Self>(id);
        if old.paused {
            node.state.repeat.start += now - node.state.paused_at;
        }
        node.state.paused_at = now;
        node.state.repeat.retime(old.seconds, node.settings.seconds, now);
        world.schedule_firing(id);
    }

    fn digest(world: &World, id: Id, hash: u64) -> u64 {
        digest!(hash, world.remaining(id), world.node::<Self>(id).settings.paused)
    }
}

/// Gives [`Step::Due`](crate::Step::Due) once, in the next Time phase, and lives until it is destroyed.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Task {}

impl Behaviour for Task {
    type State = ();

    fn on_create(world: &mut World, id: Id) {
        world.scheduler.wake_queue.schedule(&mut world.things, id, world.clock.now);
    }

    fn on_destroy(world: &mut World, id: Id) {
        world.scheduler.waits.remove(&id);
    }
}

impl World {
    /// The seconds until a schedule, a waiting task, a scanner, an emitter, a randomizer, a cooldown or an effect is
    /// next due. For a schedule that has ended it is 0.
    pub fn remaining(&self, id: Id) -> Option<f64> {
        let Some(node) = self.try_node::<Schedule>(id) else {
            if matches!(self.kind(id)?, Kind::Cooldown | Kind::Effect) {
                return self.get::<Cooldown>(id).map(|it| it.remaining).or_else(|| self.get::<Effect>(id)?.remaining);
            }
            let waits = self.scheduler.waits.get(&id).filter(|&&at| at > self.time());
            let wake_time = waits.copied().unwrap_or(self.things.get(id)?.wake_time);
            return (wake_time.is_finite() && self.alive(id)).then(|| self.clock.until(wake_time));
        };
        let held = if node.settings.paused { self.time() - node.state.paused_at } else { 0.0 };
        Some(if self.alive(id) { self.clock.until(node.state.repeat.next(node.settings.seconds) + held) } else { 0.0 })
    }

    /// Starts a schedule or a task afresh. It also brings back a schedule that has fired for the last time.
    pub fn restart(&mut self, id: Id) -> Result<()> {
        if self.try_node::<Task>(id).is_some() {
            self.present(id)?;
            self.trace_set(id);
            Task::on_create(self, id);
            return Ok(());
        }
        if self.try_node::<Schedule>(id).is_some_and(|node| node.state.spent) && self.alive(self.things[id].holder) {
            self.revive(id);
        }
        self.expect::<Schedule>(id)?;
        self.trace_set(id);
        self.node_mut::<Schedule>(id).settings.paused = false;
        self.things[id].wake_time = f64::INFINITY;
        Schedule::on_create(self, id);
        Ok(())
    }

    /// Marks a schedule that has fired as cancelled, so that it cannot be restarted.
    pub(crate) fn cancel_spent(&mut self, id: Id) {
        if self.try_node::<Schedule>(id).is_some() {
            self.node_mut::<Schedule>(id).state.spent = false;
        }
    }

    fn schedule_firing(&mut self, id: Id) {
        let node = self.node::<Schedule>(id);
        if !node.settings.paused {
            let at = node.state.repeat.next(node.settings.seconds);
            self.scheduler.wake_queue.schedule(&mut self.things, id, at);
        }
    }

    pub(super) fn fire_schedule(&mut self, id: Id) -> bool {
        let now = self.time();
        let node = self.node_mut::<Schedule>(id);
        if node.settings.paused || !node.state.repeat.take_due(node.settings.seconds, now) {
            self.schedule_firing(id);
            return false;
        }
        if !node.settings.repeats {
            node.state.spent = true;
            self.end(id, true);
        }
        true
    }
}
