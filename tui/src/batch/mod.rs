//! Many runs of one scenario with different tuning values and seeds: what `sweep` and `tune` share.

pub(crate) mod effect;
pub(crate) mod grid;
pub(crate) mod measure;
pub(crate) mod row;
pub(crate) mod runner;
pub(crate) mod stats;
pub(crate) mod text;
