//! State machines.

use ruleyard_runtime::{EventKind, InState, Machine, State, Transition};

use crate::schema::options::opt;
use crate::schema::table::Schema;

/// The world has the names of the states, and the engine their functions.
pub(super) fn machines() -> Schema {
    type K = Machine;
    Schema::new(vec![opt!(start).required(), opt!(states).hidden().required()])
        .with_states()
        .field("state", |world, id| world.state_name(id).into())
        .events(&[EventKind::State])
}

pub(super) fn states() -> Schema {
    Schema::new::<State>(Vec::new())
}

pub(super) fn transitions() -> Schema {
    type K = Transition;
    Schema::new(vec![opt!(input), opt!(to)])
}

pub(super) fn in_states() -> Schema {
    type K = InState;
    Schema::new(vec![opt!(state).fixed()])
}
