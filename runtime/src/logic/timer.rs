//! Timers. One that nobody reads costs nothing while it runs: its progress is worked out when asked for.

use smallvec::smallvec;

use super::Edge;
use crate::digest::digest;
use crate::error::{finite, positive};
use crate::named::named;
use crate::thing::kind::{Behaviour, Wires};
use crate::time::later;
use crate::{EPSILON, EventKind, Id, Result, Signal, Wire, World};

named! {
    /// How a [`Timer`] follows its input.
    #[derive(Default)]
    pub enum TimerMode {
        /// Runs while it is on, and holds while it is off.
        #[default]
        OnOff = "on_off",
        /// Runs while it is on, and drains while it is off.
        ForwardsBackwards = "forwards_backwards",
        /// Runs on after a rise.
        Start = "start",
        /// Runs as fast as its value.
        Speed = "speed",
    }
}

/// Fills with time. It is on when full, and its value is the fraction.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Timer {
    /// What runs it.
    pub input: Wire,
    /// Empties it on each rise.
    pub reset_on: Wire,
    /// The seconds that it takes to fill.
    pub duration: f64,
    /// How it follows `input`.
    pub mode: TimerMode,
    /// The seconds counted, which are kept within 0 and `duration`.
    pub elapsed: f64,
}

impl Default for Timer {
    fn default() -> Self {
        Self { input: Wire::ON, reset_on: Wire::OFF, duration: 1.0, mode: TimerMode::OnOff, elapsed: 0.0 }
    }
}

/// The timer had counted `base` at the time `since`, and has counted `slope` in each second after.
#[derive(Clone, Copy, Debug, Default)]
pub struct TimerState {
    base: f64,
    since: f64,
    slope: f64,
    started: bool,
    was_on: bool,
    frozen: bool,
    reset: Edge,
}

impl TimerState {
    fn at(&self, time: f64, duration: f64) -> f64 {
        let elapsed = self.base + self.slope * (time - self.since);
        if elapsed >= duration - EPSILON {
            duration
        } else if elapsed <= EPSILON {
            0.0
        } else {
            elapsed
        }
    }
}

impl Behaviour for Timer {
    type State = TimerState;

    fn check(&self, _: &World, _: Id, _: Option<(Id, &Self)>) -> Result<()> {
        positive("duration", self.duration)?;
        finite("elapsed", self.elapsed)
    }

    fn read(world: &World, id: Id) -> Self {
        let node = world.node::<Self>(id);
        Self { elapsed: node.state.at(world.circuit.now, node.settings.duration), ..node.settings }
    }

    fn wires(&self) -> Wires {
        smallvec![self.input, self.reset_on]
    }

    fn on_create(world: &mut World, id: Id) {
        let Self { reset_on, elapsed, .. } = world.node::<Self>(id).settings;
        let reset = world.edge(reset_on);
        let frozen = world.frozen(id);
        world.node_mut::<Self>(id).state = TimerState { base: elapsed, reset, frozen, ..TimerState::default() };
        world.set_signal(id, world.timer_signal(id));
        world.wake(id);
    }

    fn on_change(world: &mut World, id: Id, old: &Self) {
        let now = world.circuit.now;
        let node = world.node_mut::<Self>(id);
        if (node.settings.elapsed, node.settings.duration) != (old.elapsed, old.duration) {
            node.state.base = node.settings.elapsed.clamp(0.0, node.settings.duration);
            node.state.since = now;
        }
        world.set_signal(id, world.timer_signal(id));
        world.wake(id);
    }

    fn on_destroy(world: &mut World, id: Id) {
        let elapsed = Self::read(world, id).elapsed;
        let state = &mut world.node_mut::<Self>(id).state;
        state.base = elapsed;
        state.slope = 0.0;
    }

    fn evaluate(world: &mut World, id: Id) {
        let node = world.node::<Self>(id);
        let Self { input, reset_on, duration, mode, .. } = node.settings.clone();
        let mut state = node.state;
        let before = world.circuit.before;
        let now = world.circuit.now;
        let input = world.input(id, input);
        let reset = world.rose(id, reset_on, &mut state.reset);
        state.frozen = world.frozen(id);
        if reset && !state.frozen {
            // A reset that comes round a loop happened in the last tick, so a timer that resets itself keeps time.
            state.base = 0.0;
            state.since = if world.closes_loop(id, reset_on) { before } else { now };
            state.started = false;
        }
        if !state.frozen {
            state.started |= !std::mem::replace(&mut state.was_on, input.active) && input.active;
        }
        let slope = match mode {
            _ if state.frozen => 0.0,
            TimerMode::OnOff => f64::from(input.active),
            TimerMode::ForwardsBackwards => f64::from(input.active) * 2.0 - 1.0,
            TimerMode::Start => f64::from(state.started),
            TimerMode::Speed => input.value,
        };
        if slope != state.slope {
            let since = before.max(state.since);
            state.base = state.at(since, duration);
            state.since = since;
            state.slope = slope;
        }
        world.node_mut::<Self>(id).state = state;
        world.set_signal(id, world.timer_signal(id));

        let elapsed = state.at(now, duration);
        if (slope > 0.0 && elapsed < duration) || (slope < 0.0 && elapsed > 0.0) {
            let each_tick = elapsed == duration || world.things[id].has_readers || world.wanted(id, EventKind::Change);
            if each_tick {
                world.wake_at(id, later(now, 0.0));
            } else if slope > 0.0 {
                world.wake_at(id, later(now, (duration - elapsed - EPSILON) / slope));
            }
        }
    }

    fn digest(world: &World, id: Id, hash: u64) -> u64 {
        let timer = Self::read(world, id);
        digest!(hash, timer.elapsed, timer.duration, timer.mode.name())
    }
}

impl World {
    /// Empties a timer, and stops one that a rise had started.
    pub fn reset_timer(&mut self, id: Id) -> Result<()> {
        self.edit(id, |timer: &mut Timer| timer.elapsed = 0.0)?;
        self.node_mut::<Timer>(id).state.started = false;
        Ok(())
    }

    pub(super) fn timer_signal(&self, id: Id) -> Signal {
        let node = self.node::<Timer>(id);
        let value = node.state.at(self.circuit.now, node.settings.duration) / node.settings.duration;
        if node.state.frozen { Signal::OFF } else { Signal { active: value == 1.0, value } }
    }

    /// Brings a timer that ran unread up to date, now that someone reads it.
    pub(crate) fn refresh_timer(&mut self, id: Id) {
        let value = self.timer_signal(id).value;
        let thing = &mut self.things[id];
        if !thing.signal_changed {
            thing.signal.value = value;
            thing.settled.value = value;
        }
        self.wake(id);
    }
}
