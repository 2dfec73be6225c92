//! A deterministic world of tags, sensors, timers, decaying params, portals and typed damage.

/// The float noise that every edge forgives: a value this near a bound is the bound.
pub const EPSILON: f64 = 1e-9;
