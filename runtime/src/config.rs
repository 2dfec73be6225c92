//! The settings of the world itself.

use std::sync::Arc;

use crate::digest::digest;
use crate::error::{not_negative, require};
use crate::space::Lookup;
use crate::thing::kind::{Behaviour, Holders};
use crate::{Id, Moderation, Result, World};

/// The settings of [`Id::WORLD`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Config {
    /// What to call the scenario.
    pub title: Option<Arc<str>>,
    /// Ticks in a second.
    pub rate: f64,
    /// What every random stream and object id comes from.
    pub seed: u64,
    /// The longest range of a scan.
    pub scan_range: f64,
    /// The most results of a scan.
    pub scan_results: u32,
    /// The most damage that a projectile deals.
    pub max_impact: f64,
    /// The limit on how much damage each owner deals.
    pub moderation: Option<Moderation>,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            title: None,
            rate: 30.0,
            seed: 0,
            scan_range: 96.0,
            scan_results: 32,
            max_impact: 100.0,
            moderation: None,
        }
    }
}

impl Behaviour for Config {
    type State = ();

    const HOLDERS: Holders = Holders::Only(&[]);

    fn check(&self, _: &World, _: Id, _: Option<(Id, &Self)>) -> Result<()> {
        require((0.01..=10_000.0).contains(&self.rate), "rate", self.rate, "use 0.01 to 10000 ticks a second")?;
        not_negative("scan_range", self.scan_range)?;
        require(self.scan_results > 0, "scan_results", 0.0, "use 1 or more")?;
        not_negative("max_impact", self.max_impact)?;
        self.moderation.as_ref().map_or(Ok(()), Moderation::check)
    }

    fn on_change(world: &mut World, _: Id, old: &Self) {
        if world.config().seed != old.seed {
            world.lookup = Lookup::default();
        }
        world.clock.set_rate(world.config().rate);
    }

    fn digest(world: &World, _: Id, hash: u64) -> u64 {
        let config = world.config();
        digest!(hash, config.rate, config.scan_range, config.scan_results, config.max_impact, world.combat_digest())
    }
}
