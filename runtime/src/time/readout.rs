//! Values that the caller wants shown.

use std::sync::Arc;

use crate::thing::kind::Behaviour;

/// A named value for a display. [`Step::Compute`](crate::Step::Compute) asks for it as each tick ends.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Readout {
    /// The value as it is to be shown.
    pub text: Arc<str>,
    /// The value, if it is a number.
    pub number: Option<f64>,
}

impl Behaviour for Readout {
    type State = ();
}
