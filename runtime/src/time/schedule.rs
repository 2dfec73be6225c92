//! Things that the caller is told to run: once, again and again, or from the next tick.

use super::Beat;
use crate::digest::digest;
use crate::error::{not_negative, period};
use crate::thing::kind::Behaviour;
use crate::{Id, Result, World};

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
pub struct Progress {
    beat: Beat,
    paused_at: f64,
    spent: bool,
}

impl Behaviour for Schedule {
    type Run = Progress;

    fn check(&self, _: &World, _: Id, _: Option<(Id, &Self)>) -> Result<()> {
        if self.repeats { period("seconds", self.seconds) } else { not_negative("seconds", self.seconds) }
    }

    fn made(world: &mut World, id: Id) {
        let now = world.time();
        world.node_mut::<Self>(id).run = Progress { beat: Beat::from(now), paused_at: now, spent: false };
        world.book_schedule(id);
    }

    fn changed(world: &mut World, id: Id, old: &Self) {
        let now = world.time();
        let node = world.node_mut::<Self>(id);
        if old.paused {
            node.run.beat.start += now - node.run.paused_at;
        }
        node.run.paused_at = now;
        node.run.beat.retime(old.seconds, node.set.seconds, now);
        world.book_schedule(id);
    }

    fn digest(world: &World, id: Id, state: u64) -> u64 {
        digest!(state, world.remaining(id), world.node::<Self>(id).set.paused)
    }
}

/// Gives [`Step::Due`](crate::Step::Due) once, in the next Time phase, and lives until it is destroyed.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Task {}

impl Behaviour for Task {
    type Run = ();

    fn made(world: &mut World, id: Id) {
        world.timetable.agenda.book(&mut world.things, id, world.clock.now);
    }

    fn ended(world: &mut World, id: Id) {
        world.timetable.waits.remove(&id);
    }
}

impl World {
    /// The seconds until a schedule, a waiting task, a scanner, an emitter or a randomizer is next due. For a schedule that has
    /// ended it is 0.
    pub fn remaining(&self, id: Id) -> Option<f64> {
        let Some(node) = self.try_node::<Schedule>(id) else {
            let waits = self.timetable.waits.get(&id).filter(|&&at| at > self.time());
            let booked = waits.copied().unwrap_or(self.things.get(id)?.booked);
            return (booked.is_finite() && self.alive(id)).then(|| self.clock.until(booked));
        };
        let held = if node.set.paused { self.time() - node.run.paused_at } else { 0.0 };
        Some(if self.alive(id) { self.clock.until(node.run.beat.next(node.set.seconds) + held) } else { 0.0 })
    }

    /// Starts a schedule or a task afresh. It also brings back a schedule that has fired for the last time.
    pub fn restart(&mut self, id: Id) -> Result<()> {
        if self.try_node::<Task>(id).is_some() {
            self.present(id)?;
            Task::made(self, id);
            return Ok(());
        }
        if self.try_node::<Schedule>(id).is_some_and(|node| node.run.spent) && self.alive(self.things[id].holder) {
            self.revive(id);
        }
        self.expect::<Schedule>(id)?;
        self.node_mut::<Schedule>(id).set.paused = false;
        self.things[id].booked = f64::INFINITY;
        Schedule::made(self, id);
        Ok(())
    }

    /// Marks a schedule that has fired as cancelled, so that it cannot be restarted.
    pub(crate) fn cancel_spent(&mut self, id: Id) {
        if self.try_node::<Schedule>(id).is_some() {
            self.node_mut::<Schedule>(id).run.spent = false;
        }
    }

    fn book_schedule(&mut self, id: Id) {
        let node = self.node::<Schedule>(id);
        if !node.set.paused {
            let at = node.run.beat.next(node.set.seconds);
            self.timetable.agenda.book(&mut self.things, id, at);
        }
    }

    pub(super) fn fire_schedule(&mut self, id: Id) -> bool {
        let now = self.time();
        let node = self.node_mut::<Schedule>(id);
        if node.set.paused || !node.run.beat.strike(node.set.seconds, now) {
            self.book_schedule(id);
            return false;
        }
        if !node.set.repeats {
            node.run.spent = true;
            self.end(id, true);
        }
        true
    }
}
