//! How a param moves when it is left alone. Its value is worked out from an anchor, so that no error adds up.

use super::Param;
use crate::error::{finite, magnitude, period, positive};
use crate::named::named;
use crate::time::{later, reached};
use crate::{EPSILON, Id, Result, World};

/// How a param moves once its delay has passed.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Law {
    /// In pulses.
    Pulses {
        /// How far each moves it.
        amount: f64,
        /// The seconds between them.
        every: f64,
    },
    /// By this much in a second.
    Rate(f64),
    /// Half of the way in this many seconds.
    HalfLife(f64),
}

/// The decay of a [`Param`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Decay {
    /// How it moves.
    pub law: Law,
    /// The seconds from the last bump until it starts.
    pub delay: f64,
    /// Where it comes to rest, from either side; `None` is the param's `min`.
    pub toward: Option<f64>,
    /// Whether making the param counts as a bump.
    pub autostart: bool,
}

impl Decay {
    /// Decay to the minimum, two seconds after the last bump.
    pub fn new(law: Law) -> Self {
        Self { law, delay: 2.0, toward: None, autostart: false }
    }

    pub(super) fn check(&self, min: f64) -> Result<()> {
        magnitude("delay", self.delay)?;
        finite("toward", self.toward.unwrap_or(min))?;
        match self.law {
            Law::Pulses { amount, every } => magnitude("amount", amount).and(period("every", every)),
            Law::Rate(rate) => magnitude("rate", rate),
            Law::HalfLife(half_life) => positive("half_life", half_life),
        }
    }
}

named! {
    /// Where a param is in its decay.
    pub enum ParamState {
        /// It has not been bumped, or has no decay.
        Idle = "idle",
        /// The delay is running.
        Waiting = "waiting",
        /// It is on its way.
        Decaying = "decaying",
        /// It has arrived.
        Resting = "resting",
    }
}

/// From the time `since`, the value moves on from `base`, with `carry` seconds towards a pulse already counted.
#[derive(Clone, Copy, Debug)]
pub(super) struct DecayAnchor {
    bumped: f64,
    since: f64,
    base: f64,
    carry: f64,
}

impl DecayAnchor {
    fn progress(&self, time: f64, speed: f64) -> f64 {
        self.carry + (time - self.since).max(0.0) * speed
    }
}

fn pulses(progress: f64, every: f64) -> f64 {
    ((progress + EPSILON) / every).floor()
}

impl Param {
    fn goal(&self) -> Option<f64> {
        Some(self.clamp(self.decay?.toward.unwrap_or(self.min)))
    }
}

impl World {
    /// Where a param is in its decay.
    pub fn param_state(&self, id: Id) -> Option<ParamState> {
        let node = self.try_node::<Param>(id)?;
        Some(match (node.state.anchor, node.settings.goal()) {
            (Some(anchor), Some(_)) if !reached(self.time(), anchor.since) => ParamState::Waiting,
            (Some(_), Some(goal)) if node.settings.value == Some(goal) => ParamState::Resting,
            (Some(_), Some(_)) => ParamState::Decaying,
            _ => ParamState::Idle,
        })
    }

    /// Whether a param would decay, and has never been bumped.
    #[doc(hidden)]
    pub fn awaits_first_bump(&self, id: Id) -> bool {
        let is_away = |param: &Param| param.goal().is_some_and(|goal| goal != self.things[id].signal.value);
        self.try_node::<Param>(id).is_some_and(|node| node.state.anchor.is_none() && is_away(&node.settings))
    }

    /// The seconds left of a param's delay, while it is waiting.
    pub fn decays_in(&self, id: Id) -> Option<f64> {
        let anchor = self.try_node::<Param>(id)?.state.anchor?;
        (self.param_state(id) == Some(ParamState::Waiting)).then(|| self.clock.until(anchor.since))
    }

    pub(super) fn start_delay(&mut self, id: Id) {
        let now = self.time();
        let base = self.things[id].signal.value;
        let node = self.node_mut::<Param>(id);
        let delay = node.settings.decay.map_or(0.0, |decay| decay.delay);
        node.state.anchor = Some(DecayAnchor { bumped: now, since: now + delay, base, carry: 0.0 });
        self.schedule_decay(id);
    }

    /// Anchors a param afresh if what its course was worked out from has changed.
    pub(super) fn reanchor_decay(&mut self, id: Id, old: &Param) {
        let now = self.time();
        let decayed_to = self.params.decayed_to;
        let node = self.node_mut::<Param>(id);
        let new = &node.settings;
        let (Some(decay), Some(value)) = (new.decay, new.value) else { return };
        let Some(anchor) = &mut node.state.anchor else {
            if decay.autostart {
                self.start_delay(id);
            }
            return;
        };
        if (new.value, new.decay, new.speed, new.goal()) == (old.value, old.decay, old.speed, old.goal()) {
            return;
        }
        if anchor.since > decayed_to + EPSILON || old.decay.is_none() {
            anchor.since = (anchor.bumped + decay.delay).max(decayed_to);
        } else if old.value == old.goal() {
            anchor.since = now;
            anchor.carry = 0.0;
        } else {
            let progress = anchor.progress(decayed_to, old.speed);
            anchor.carry = match (old.decay.map(|old| old.law), decay.law) {
                (Some(Law::Pulses { every: old, .. }), Law::Pulses { every, .. }) if old.is_finite() => {
                    (progress - pulses(progress, old) * old).clamp(0.0, every - 4.0 * EPSILON)
                }
                _ => 0.0,
            };
            anchor.since = decayed_to;
        }
        anchor.base = value;
        self.schedule_decay(id);
    }

    pub(super) fn apply_decay(&mut self, id: Id) {
        let node = self.node::<Param>(id);
        let (Some(anchor), Some(decay), Some(goal)) = (node.state.anchor, node.settings.decay, node.settings.goal())
        else {
            return;
        };
        let progress = anchor.progress(self.time(), node.settings.speed);
        let gap = anchor.base - goal;
        let moved = match decay.law {
            Law::Pulses { amount, every } => amount * pulses(progress, every),
            Law::Rate(rate) => rate * progress,
            Law::HalfLife(half_life) => gap.abs() * (1.0 - libm::exp2(-progress / half_life)),
        };
        self.set_param_value(id, if moved >= gap.abs() - EPSILON { goal } else { anchor.base - moved.copysign(gap) });
        self.schedule_decay(id);
    }

    fn schedule_decay(&mut self, id: Id) {
        let node = self.node::<Param>(id);
        let (Some(anchor), Some(decay), speed) = (node.state.anchor, node.settings.decay, node.settings.speed) else {
            return;
        };
        if node.settings.value == node.settings.goal() || speed == 0.0 {
            return;
        }
        let from = anchor.since.max(self.params.decayed_to);
        let wait = match decay.law {
            Law::Pulses { every, .. } => {
                let progress = anchor.progress(from, speed);
                ((pulses(progress, every) + 1.0) * every - progress - EPSILON) / speed
            }
            Law::Rate(_) | Law::HalfLife(_) => 0.0,
        };
        self.params.wake_queue.schedule(&mut self.things, id, later(from, wait));
    }
}
