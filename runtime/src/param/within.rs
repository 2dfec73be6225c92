//! A range of a param, as a signal.

use std::sync::Arc;

use crate::error::require;
use crate::thing::kind::{Behaviour, Holders};
use crate::{EPSILON, Id, Kind, Result, Wire, World};

/// A signal that is on while the param or stat that holds it is within two bounds, or in a band.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Within {
    /// The least value that counts.
    pub low: f64,
    /// The greatest value that counts.
    pub high: f64,
    /// The band that counts, in place of the bounds.
    pub band: Option<Arc<str>>,
}

impl Behaviour for Within {
    type State = ();

    const HOLDERS: Holders = Holders::Only(&[Kind::Param, Kind::Stat]);

    fn check(&self, _: &World, _: Id, _: Option<(Id, &Self)>) -> Result<()> {
        require(self.high >= self.low, "high", self.high, &format!("use at least `low`, which is {}", self.low))
    }

    fn on_create(world: &mut World, id: Id) {
        Self::evaluate(world, id);
    }

    fn on_change(world: &mut World, id: Id, _: &Self) {
        world.wake(id);
    }

    fn evaluate(world: &mut World, id: Id) {
        let Self { low, high, band } = world.node::<Self>(id).settings.clone();
        let param = world.things[id].holder;
        let inside = match band {
            Some(band) => world.band(param) == Some(&band),
            None => (low - EPSILON..=high + EPSILON).contains(&world.input(id, Wire::From(param)).value),
        };
        world.set_signal(id, inside.into());
    }
}
