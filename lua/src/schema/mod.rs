//! What each kind has: its options, fields and events, and their values. Nothing here knows of a Lua state, so a
//! declaration can be kept, compared and applied to another world.

pub(crate) mod convert;
pub(crate) mod events;
pub(crate) mod key_name;
mod kinds;
pub(crate) mod options;
pub(crate) mod table;
pub(crate) mod val;

use std::sync::LazyLock;

use ruleyard_runtime::Kind;

use table::Schema;

static SCHEMAS: LazyLock<Vec<Schema>> =
    LazyLock::new(|| Kind::ALL.iter().map(|&kind| kinds::schema_of(kind)).collect());

#[inline]
pub(crate) fn schema(kind: Kind) -> &'static Schema {
    &SCHEMAS[kind as usize]
}
