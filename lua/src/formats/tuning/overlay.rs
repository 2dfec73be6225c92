//! Reads YAML into the defaults, which say what each key and value must be.

use std::borrow::Cow;
use std::collections::HashSet;
use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

use super::scalar;
use crate::diagnostic::Diagnostic;
use crate::formats::data::Data;
use crate::formats::data::tree::{ParseState, Tree};
use crate::formats::data::yaml::Scalar;

/// Lays one value over `target`: a table key by key, and a list or a scalar whole.
pub(super) struct Overlay<'a> {
    target: &'a mut Data,
    path: &'a str,
    state: &'a ParseState,
}

impl<'a> Overlay<'a> {
    pub(super) fn new(target: &'a mut Data, path: &'a str, state: &'a ParseState) -> Self {
        Self { target, path, state }
    }
}

impl<'de> DeserializeSeed<'de> for Overlay<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<(), D::Error> {
        *self.target = match &*self.target {
            Data::Map(pairs) if !pairs.is_empty() || self.path.is_empty() => return parser.deserialize_map(self),
            Data::List(_) if self.path.is_empty() => return parser.deserialize_map(self),
            Data::List(items) if !items.is_empty() => return parser.deserialize_seq(self),
            // An empty table says nothing about what it may hold.
            Data::List(_) | Data::Map(_) => match Tree::new(self.state).deserialize(parser)? {
                Data::Nil => return Ok(()),
                table @ (Data::List(_) | Data::Map(_)) => table,
                other => {
                    let error = Diagnostic::new(format!("`{}` must be a list or a table, not `{other}`", self.path));
                    return Err(self.state.stop(error));
                }
            },
            Data::Nil => Tree::new(self.state).deserialize(parser)?,
            default => {
                let convert = |text: &str| scalar::parse_like(default, self.path, text);
                Scalar { state: self.state, expected: "a single value", convert }.deserialize(parser)?
            }
        };
        Ok(())
    }
}

impl<'de> Visitor<'de> for Overlay<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &*self.target {
            Data::List(_) if !self.path.is_empty() => f.write_str("a list, such as `[1, 2]`"),
            _ => f.write_str("keys and their values, such as `range: 5`"),
        }
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        let model = model_item(self.target);
        let mut list = Vec::new();
        loop {
            let mut item = model.clone();
            let path = join(self.path, &(list.len() + 1).to_string());
            if items.next_element_seed(Overlay::new(&mut item, &path, self.state))?.is_none() {
                *self.target = Data::List(list);
                return Ok(());
            }
            list.push(item);
        }
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        let mut seen = HashSet::new();
        loop {
            let table = &mut *self.target;
            let convert = |key: &str| {
                // Moving the borrow in lets the closure, which runs once, return part of it.
                let table = table;
                if !seen.insert(key.to_owned()) {
                    let repeated = Diagnostic::new(format!("the key `{}` is repeated", join(self.path, key)));
                    return Err(repeated.help("keep one of them"));
                }
                Ok((find(table, self.path, key)?, join(self.path, key)))
            };
            let key = Scalar { state: self.state, expected: "a key", convert };
            let Some((target, path)) = entries.next_key_seed(key)? else { return Ok(()) };
            entries.next_value_seed(Overlay::new(target, &path, self.state))?;
        }
    }
}

/// The value whose type the items of a new list take: the default's first, if all its items are one kind of scalar.
fn model_item(default: &Data) -> Data {
    let Data::List(items) = default else { return Data::Nil };
    let all = |kind: fn(&Data) -> bool| items.iter().all(kind);
    let uniform = all(|item| item.number().is_some())
        || all(|item| matches!(item, Data::Text(_)))
        || all(|item| matches!(item, Data::Bool(_)));
    items.first().filter(|_| uniform).cloned().unwrap_or_default()
}

/// The value at a dotted `key` inside `table`, which itself lies at `path`. A list's items count from 1.
pub(super) fn find<'a>(table: &'a mut Data, path: &str, key: &str) -> Result<&'a mut Data, Diagnostic> {
    let Some(route) = route_to(table, key) else { return Err(unknown(table, path, key)) };
    Ok(route.iter().rev().fold(table, |value, &index| match value {
        Data::Map(pairs) => &mut pairs[index].1,
        Data::List(items) => &mut items[index],
        scalar => scalar,
    }))
}

/// What a table or a list holds, each with its name.
fn children(value: &Data) -> impl Iterator<Item = (Cow<'_, str>, &Data)> {
    let pairs = if let Data::Map(pairs) = value { pairs.as_slice() } else { &[] };
    let items = if let Data::List(items) = value { items.as_slice() } else { &[] };
    let named = pairs.iter().map(|(key, child)| (key.text().map_or_else(|| key.to_string().into(), Cow::from), child));
    named.chain((1_usize..).zip(items).map(|(number, child)| (number.to_string().into(), child)))
}

/// The positions that lead to a dotted `key`, innermost first. A name may have dots of its own.
fn route_to(value: &Data, key: &str) -> Option<Vec<usize>> {
    children(value).enumerate().find_map(|(index, (name, child))| {
        let mut route = match key.strip_prefix(&*name)? {
            "" => Vec::new(),
            rest => route_to(child, rest.strip_prefix('.')?)?,
        };
        route.push(index);
        Some(route)
    })
}

/// Lists the dotted name of each value on the way to `wanted` and beside it.
fn list_names(value: &Data, path: &str, wanted: &str, names: &mut Vec<String>) {
    for (key, child) in children(value) {
        let name = join(path, &key);
        if matches!(child, Data::Map(_)) || wanted.starts_with(&name) {
            list_names(child, &name, wanted, names);
        }
        names.push(name);
    }
}

fn unknown(table: &Data, path: &str, key: &str) -> Diagnostic {
    let error = Diagnostic::new(format!("the script's tuning has no key `{}`", join(path, key)));
    let last = |name: &str| name.rsplit('.').next().unwrap_or_default().to_owned();
    let mut names = Vec::new();
    list_names(table, "", key, &mut names);
    // The right key at the wrong depth is a mistake of indentation, which a search by spelling would not find.
    match names.iter().find(|name| last(name) == last(key)) {
        Some(moved) => error.help(format!("did you mean `{}`?", join(path, moved))),
        None => error.suggest(key, names.iter().map(String::as_str)),
    }
}

pub(super) fn join(path: &str, key: &str) -> String {
    if path.is_empty() { key.to_owned() } else { format!("{path}.{key}") }
}
