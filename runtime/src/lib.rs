//! A deterministic world of tags, sensors, timers, decaying params, portals and typed damage.

mod combat;

pub use combat::{DamageType, Descriptor, Modifier, RuleError, Rules, lba_channel};

/// The float noise that every edge forgives: a value this near a bound is the bound.
pub const EPSILON: f64 = 1e-9;
