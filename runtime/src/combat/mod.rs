//! Typed damage, and the armor that stands between a hit and an object's health.

mod damage_type;
mod descriptor;
mod rules;

pub use damage_type::DamageType;
pub use descriptor::{Descriptor, lba_channel};
pub use rules::{Modifier, RuleError, Rules};
