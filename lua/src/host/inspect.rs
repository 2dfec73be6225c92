//! What the inspector shows of a thing.

use ruleyard_runtime::{Id, Kind, Subscription};

use super::Host;
use crate::engine::{Root, SourceLine};
use crate::formats::syntax::is_name;
use crate::schema::schema;
use crate::schema::val::Val;
use crate::vm::{Table, Value};

/// Of one table, and of the handlers of one thing.
const MAX_LISTED: usize = 500;

/// One option or field of a thing, as text.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Field {
    /// Its name in scripts.
    pub name: &'static str,
    /// Its value. A wire shows as the path of its source.
    pub value: String,
}

/// An entry of a thing's `data`, or of a table within it.
#[doc(hidden)]
#[derive(Clone, Debug)]
pub struct DataRow {
    /// As a script would reach it from the thing: `data.bag[2]`.
    pub path: String,
    /// Where its own key starts in `path`.
    pub key_start: usize,
    /// How many tables it is in.
    pub depth: usize,
    pub value: String,
    /// For a table with entries, whether they follow.
    pub is_open: Option<bool>,
    /// The thing, if it is a handle.
    pub thing: Option<Id>,
}

/// A function that the engine calls for a thing.
#[doc(hidden)]
#[derive(Clone, Debug)]
pub struct Handler {
    /// Such as `on rise`.
    pub when: String,
    pub file: String,
    pub line: u32,
}

impl Host {
    /// A thing's `data`, and the entries of each table whose path `is_open`. Reading them runs no script.
    #[doc(hidden)]
    pub fn data_rows(&self, id: Id, is_open: &dyn Fn(&str) -> bool) -> Vec<DataRow> {
        let mut rows = Vec::new();
        let data = self.engine.stored(Root::Data, id);
        if self.world().kind(id).is_some() && data.as_table().is_some_and(|data| data.entries().next().is_some()) {
            self.add_data_rows(&mut rows, ("data".into(), 0), 0, &data, is_open);
        }
        rows
    }

    fn add_data_rows(
        &self,
        rows: &mut Vec<DataRow>,
        (path, key_start): (String, usize),
        depth: usize,
        value: &Value,
        is_open: &dyn Fn(&str) -> bool,
    ) {
        let table = value.as_table().map(|table| self.engine.unfrozen(table));
        let has_entries = table.as_ref().is_some_and(|table| table.entries().next().is_some());
        let open = has_entries.then(|| is_open(&path));
        let text = table.as_ref().map_or_else(|| self.literal(value), |table| self.table_summary(table));
        rows.push(DataRow { path: path.clone(), key_start, depth, value: text, is_open: open, thing: value.id() });
        let Some(table) = table.filter(|_| open == Some(true)) else { return };
        let (entries, is_whole) = self.sorted_entries(&table, MAX_LISTED);
        for (key, item) in entries {
            let key_start = path.len() + usize::from(key.starts_with('.'));
            self.add_data_rows(rows, (format!("{path}{key}"), key_start), depth + 1, &item, is_open);
        }
        if !is_whole {
            let value = format!("only {MAX_LISTED} entries are listed");
            let key_start = path.len();
            rows.push(DataRow { path: path + "…", key_start, depth: depth + 1, value, is_open: None, thing: None });
        }
    }

    /// Up to `limit` entries, with each key as `.name` or `[1]`, numbers first. Also tells whether those are all.
    fn sorted_entries<'a>(&self, table: &Table<'a>, limit: usize) -> (Vec<(String, Value<'a>)>, bool) {
        let written = |key: &Value| match key.as_string().map(|text| text.to_string_lossy()) {
            Some(name) if is_name(&name) => format!(".{name}"),
            _ => format!("[{}]", self.literal(key)),
        };
        let ranked = |(key, item): (Value, Value<'a>)| (key.as_number().unwrap_or(f64::INFINITY), written(&key), item);
        let mut entries = table.entries();
        let mut first: Vec<_> = entries.by_ref().take(limit).map(ranked).collect();
        first.sort_by(|a, b| a.0.total_cmp(&b.0).then_with(|| a.1.cmp(&b.1)));
        (first.into_iter().map(|(_, key, item)| (key, item)).collect(), entries.next().is_none())
    }

    fn table_summary(&self, table: &Table) -> String {
        const MAX_SUMMARISED: usize = 12;
        let (entries, is_whole) = self.sorted_entries(table, MAX_SUMMARISED);
        let entry = |(index, (key, item)): (usize, (String, Value))| {
            let item = self.literal(&item);
            if key == format!("[{}]", index + 1) { item } else { format!("{} = {item}", key.trim_start_matches('.')) }
        };
        let parts: Vec<String> =
            entries.into_iter().enumerate().map(entry).chain((!is_whole).then(|| "…".into())).collect();
        if parts.is_empty() { "{}".into() } else { format!("{{ {} }}", parts.join(", ")) }
    }

    /// A value in a few words, without what it holds.
    fn literal(&self, value: &Value) -> String {
        const MAX_BYTES: usize = 2000;
        match value {
            Value::Table(_) => "{…}".into(),
            Value::String(text) => {
                let bytes = text.as_bytes();
                format!("\"{}\"", String::from_utf8_lossy(&bytes[..bytes.len().min(MAX_BYTES)]))
            }
            Value::Function(_) => {
                self.start_of(value).map_or("a function".into(), |line| format!("function at {line}"))
            }
            other => self.engine.val(other).display(&self.world()).to_string(),
        }
    }

    fn start_of(&self, function: &Value) -> Option<SourceLine> {
        self.engine.program().sources().start_of(&function.as_function()?.definition()?)
    }

    /// The thing's own function, and those of the subscriptions, schedules and tasks that it holds.
    #[doc(hidden)]
    pub fn handlers(&self, id: Id) -> Vec<Handler> {
        let world = self.world();
        let handler = |owner: Id| {
            let when = match (world.kind(owner)?, world.get::<Subscription>(owner)) {
                (_, Some(Subscription { event, once, .. })) => {
                    format!("{} {}", if once { "once" } else { "on" }, event.name())
                }
                _ if owner == id => "runs".to_owned(),
                (Kind::Key, _) => format!("key {}", world.name(owner)),
                (Kind::Schedule | Kind::Task | Kind::Listener, _) => world.name(owner).to_owned(),
                _ => return None,
            };
            let line = self.start_of(&self.engine.stored(Root::Code, owner))?;
            Some(Handler { when, file: line.file.to_string(), line: line.number })
        };
        [id].into_iter()
            .chain(world.held(id).take(MAX_LISTED))
            .filter(|&id| world.alive(id))
            .filter_map(handler)
            .collect()
    }

    /// The text of a line of a script.
    #[doc(hidden)]
    pub fn source_line(&self, file: &str, line: u32) -> Option<String> {
        let program = self.engine.program();
        program.sources().line(&program.sources().at(file, line)).map(str::to_owned)
    }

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
            .map(|(name, value)| Field { name, value: value.display(&world).to_string() })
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
