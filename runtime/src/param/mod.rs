//! Params: numbers that are bumped, decay, and fall into bands.

mod decay;
mod within;

use std::sync::Arc;

pub use decay::{Decay, Law, ParamState};
pub use within::Within;

use crate::digest::digest;
use crate::error::{finite, invalid, magnitude, require};
use crate::thing::kind::Behaviour;
use crate::time::WakeQueue;
use crate::{EPSILON, Happening, Id, Result, Signal, World};
use decay::DecayAnchor;

/// A number within bounds. It is active above `min`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Param {
    /// The least value.
    pub min: f64,
    /// The greatest value.
    pub max: Option<f64>,
    /// The value; at its making, `None` is `min`.
    pub value: Option<f64>,
    /// What a plain bump adds.
    pub step: f64,
    /// How it moves when left alone.
    pub decay: Option<Decay>,
    /// Scales decay, but not its delay. 0 holds it.
    pub speed: f64,
    /// The name and lower edge of each band.
    pub bands: Arc<[(Arc<str>, f64)]>,
    /// How far below an edge the value must go to leave downwards.
    pub hysteresis: f64,
    /// Whether [`Step::Compute`](crate::Step::Compute) asks for its value each tick.
    pub computed: bool,
}

impl Default for Param {
    fn default() -> Self {
        let bands = Arc::default();
        Self {
            min: 0.0,
            max: None,
            value: None,
            step: 1.0,
            decay: None,
            speed: 1.0,
            bands,
            hysteresis: 0.0,
            computed: false,
        }
    }
}

impl Param {
    fn clamp(&self, value: f64) -> f64 {
        match self.max {
            Some(max) if value >= max - EPSILON => max,
            _ if value <= self.min + EPSILON => self.min,
            _ => value.min(f64::MAX),
        }
    }

    fn band_at(&self, value: f64, current: Option<&Arc<str>>) -> Option<&(Arc<str>, f64)> {
        let reached = self.bands.iter().filter(|band| value >= band.1 - EPSILON).max_by(|a, b| a.1.total_cmp(&b.1));
        let Some(current) = self.bands.iter().find(|band| Some(&band.0) == current) else { return reached };
        let holding =
            self.bands.iter().filter(|band| band.1 <= current.1 && value >= band.1 - self.hysteresis - EPSILON);
        holding.chain(reached).max_by(|a, b| a.1.total_cmp(&b.1))
    }
}

#[derive(Clone, Debug, Default)]
pub struct ParamRunState {
    band: Option<Arc<str>>,
    /// Nothing before the first bump.
    anchor: Option<DecayAnchor>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Params {
    wake_queue: WakeQueue,
    computed: Vec<Id>,
    /// The time up to which decay has been worked out.
    decayed_to: f64,
}

impl Behaviour for Param {
    type State = ParamRunState;

    fn check(&self, _: &World, _: Id, _: Option<(Id, &Self)>) -> Result<()> {
        require(self.min < f64::INFINITY, "min", self.min, "use a finite number")?;
        if let Some(max) = self.max {
            require(max >= self.min, "max", max, &format!("use at least `min`, which is {}", self.min))?;
        }
        finite("value", self.clamp(self.value.unwrap_or(self.min)))?;
        require(!self.value.is_some_and(f64::is_nan), "value", f64::NAN, "use a number")?;
        finite("step", self.step)?;
        magnitude("speed", self.speed)?;
        magnitude("hysteresis", self.hysteresis)?;
        for (i, (name, edge)) in self.bands.iter().enumerate() {
            require(!edge.is_nan(), name, *edge, "give the band's lower edge")?;
            if let Some((other, _)) = self.bands[..i].iter().find(|other| other.1 == *edge) {
                return invalid(
                    format!("the bands `{other}` and `{name}` both start at {edge}"),
                    "give each its own edge",
                );
            }
        }
        match &self.decay {
            Some(_) if self.computed => {
                invalid("a param cannot have both `from` and `decay`", "let the params that it combines decay")
            }
            Some(decay) => decay.check(self.min),
            None => Ok(()),
        }
    }

    fn on_create(world: &mut World, id: Id) {
        let param = &mut world.node_mut::<Self>(id).settings;
        let value = param.clamp(param.value.unwrap_or(param.min));
        let computed = param.computed;
        let autostart = param.decay.is_some_and(|decay| decay.autostart);
        world.things[id].signal.value = value;
        if computed {
            world.params.computed.push(id);
        }
        world.set_param_value(id, value);
        if autostart {
            world.start_delay(id);
        }
    }

    fn on_change(world: &mut World, id: Id, old: &Self) {
        let param = world.node::<Self>(id).settings.clone();
        if param.computed != old.computed {
            world.params.computed.retain(|&other| other != id && world.things.alive(other));
            world.params.computed.extend(param.computed.then_some(id));
            world.things.sort(&mut world.params.computed);
        }
        world.set_param_value(id, param.value.unwrap_or(param.min));
        world.reanchor_decay(id, old);
    }

    fn digest(world: &World, id: Id, hash: u64) -> u64 {
        let node = world.node::<Self>(id);
        digest!(hash, node.state.band, node.settings.min, node.settings.max, node.settings.speed, world.decays_in(id))
    }
}

impl World {
    /// Adds `amount`, or the step, to a param, and restarts the delay before it decays.
    pub fn bump(&mut self, id: Id, amount: Option<f64>) -> Result<()> {
        self.expect::<Param>(id)?;
        let amount = amount.unwrap_or(self.node::<Param>(id).settings.step);
        finite("amount", amount)?;
        self.trace_set(id);
        self.set_param_value(id, self.things[id].signal.value + amount);
        self.start_delay(id);
        Ok(())
    }

    /// The band that a param is in.
    pub fn band(&self, id: Id) -> Option<&str> {
        self.try_node::<Param>(id)?.state.band.as_deref()
    }

    fn set_param_value(&mut self, id: Id, value: f64) {
        let old = self.things[id].signal.value;
        let node = self.node_mut::<Param>(id);
        let value = node.settings.clamp(value);
        node.settings.value = Some(value);
        let (min, max) = (node.settings.min, node.settings.max);
        let band = node.settings.band_at(value, node.state.band.as_ref()).map(|band| &band.0);
        if band != node.state.band.as_ref() {
            let band = band.cloned();
            let left = std::mem::replace(&mut node.state.band, band.clone());
            self.raise(id, Happening::Band(band, left));
            // New edges change the band without changing the signal.
            self.wake_readers(id, false);
        }
        if value != old && value == min {
            self.raise(id, Happening::Min);
        } else if value != old && Some(value) == max {
            self.raise(id, Happening::Max);
        }
        self.set_signal(id, Signal { active: value > min, value });
    }

    /// Decays the params that are due, and returns those that the caller computes.
    pub(crate) fn decay(&mut self) -> Vec<Id> {
        self.params.decayed_to = self.time();
        for id in self.params.wake_queue.take(&mut self.things, self.clock.now) {
            self.apply_decay(id);
        }
        self.params.computed.retain(|&id| self.things.alive(id));
        self.params.computed.clone()
    }
}
