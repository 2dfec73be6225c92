//! What the caller claims of a run.

use crate::named::named;
use crate::thing::kind::Behaviour;

named! {
    /// What a [`Rule`] is for: something that must always hold, something to bring about, or a hint for a search.
    pub enum Role {
        Always = "always",
        Goal = "goal",
        Progress = "progress",
    }
}

/// A named question about the world, with its last answer. [`Step::Compute`](crate::Step::Compute) asks it as each tick
/// ends, after the readouts. It is no part of the hash.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Rule {
    /// What it is for.
    pub role: Role,
    /// Whether it did not hold, or could not be answered, when it was last asked.
    pub is_broken: bool,
    /// For a goal, whether it has ever held.
    pub is_reached: bool,
    /// For a hint, a number that stands for its answer.
    pub hint: f64,
}

impl Default for Rule {
    fn default() -> Self {
        Self { role: Role::Always, is_broken: false, is_reached: false, hint: 0.0 }
    }
}

impl Behaviour for Rule {
    type State = ();
}
