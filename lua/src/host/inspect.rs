//! What the inspector shows of a thing.

use ruleyard_runtime::Id;

use super::Host;
use crate::engine::Root;
use crate::schema::schema;
use crate::schema::val::Val;

/// One option or field of a thing, as text.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Field {
    /// Its name in scripts.
    pub name: &'static str,
    /// Its value. A wire shows as the path of its source.
    pub value: String,
}

impl Host {
    /// The fields of a thing that have a value, its state first. Reading them runs no script.
    pub fn fields(&self, id: Id) -> Vec<Field> {
        const SHOWN_ELSEWHERE: [&str; 9] = ["name", "kind", "path", "alive", "object", "x", "y", "z", "forward"];
        let world = self.world();
        let Some(schema) = world.kind(id).map(schema) else { return Vec::new() };
        let mut members: Vec<_> =
            schema.members.iter().filter(|member| !SHOWN_ELSEWHERE.contains(&member.name)).collect();
        members.sort_by_key(|member| !matches!(member.name, "active" | "value" | "count" | "state" | "band"));
        let mut values: Vec<_> =
            members.into_iter().filter_map(|member| Some((member.name, schema.read(&world, id, member)?))).collect();
        let orders = schema
            .options
            .iter()
            .enumerate()
            .filter(|(_, option)| matches!(option.name, "order" | "facing" | "moderation"));
        values.extend(orders.map(|(index, option)| (option.name, schema.read_option(&world, id, index))));
        let data = self.engine.stored(Root::Data, id).into_table();
        values.extend(data.map(|data| ("data", self.engine.preview(&data))));
        let is_empty = |value: &Val| match value {
            Val::Text(text) => text.is_empty(),
            Val::List(items) => items.is_empty(),
            Val::Record(fields) => fields.is_empty(),
            other => *other == Val::Nil || *other == Val::Thing(id),
        };
        values
            .iter()
            .filter(|(_, value)| !is_empty(value))
            .map(|(name, value)| Field { name, value: value.shown(&world).to_string() })
            .collect()
    }

    /// The file, line and text of the call that made a thing. It is kept only by a host that can reload.
    #[doc(hidden)]
    pub fn origin(&self, id: Id) -> Option<(String, u32, String)> {
        self.world().kind(id)?;
        let program = self.engine.program();
        let line = program.origin(id)?;
        Some((line.file.to_string(), line.number, program.sources().line(line).unwrap_or_default().to_owned()))
    }
}
