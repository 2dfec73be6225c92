//! Builds [`Data`] from a YAML or JSON parser, within the limits.

use std::cell::Cell;
use std::collections::HashSet;
use std::fmt;

use serde::de::{self, DeserializeSeed, Deserializer, EnumAccess, MapAccess, SeqAccess, Visitor};

use super::Data;
use crate::diagnostic::Diagnostic;

pub(crate) const MAX_DEPTH: usize = 128;
pub(crate) const MAX_VALUES: usize = 16_000_000;
pub(crate) const MAX_TEXT_BYTES: usize = 256 << 20;

/// The state of parsing one file: how far it has expanded, and what was wrong with it.
#[derive(Default)]
pub(crate) struct ParseState {
    values: Cell<usize>,
    text: Cell<usize>,
    /// Serde's errors carry only a string, so the whole diagnostic is kept here until the parser has given its line.
    error: Cell<Option<Diagnostic>>,
    /// Whether values are dropped as soon as they are counted.
    measuring: bool,
}

impl ParseState {
    pub(super) fn measuring() -> Self {
        Self { measuring: true, ..Self::default() }
    }

    /// An error that stops the parser, and that is later replaced by `error`.
    pub(crate) fn stop<E: de::Error>(&self, error: Diagnostic) -> E {
        let serde_error = E::custom(&error.message);
        self.error.set(Some(error));
        serde_error
    }

    pub(super) fn take_error(&self) -> Option<Diagnostic> {
        self.error.take()
    }

    /// Counts one value that holds `text` bytes.
    pub(crate) fn count(&self, text: usize) -> Result<(), Diagnostic> {
        self.values.set(self.values.get() + 1);
        self.text.set(self.text.get() + text);
        if self.values.get() > MAX_VALUES {
            let millions = MAX_VALUES / 1_000_000;
            return Err(Diagnostic::new(format!("this expands past the limit of {millions} million values")));
        }
        if self.text.get() > MAX_TEXT_BYTES {
            return Err(Diagnostic::new(format!(
                "this expands past the limit of {} MiB of text",
                MAX_TEXT_BYTES >> 20
            )));
        }
        Ok(())
    }
}

pub(super) fn too_deep() -> Diagnostic {
    Diagnostic::new(format!("this is nested deeper than the limit of {MAX_DEPTH} levels"))
}

/// Reads any value.
#[derive(Clone, Copy)]
pub(crate) struct Tree<'a> {
    state: &'a ParseState,
    depth: usize,
}

impl<'a> Tree<'a> {
    pub(crate) fn new(state: &'a ParseState) -> Self {
        Self { state, depth: 0 }
    }

    fn counted<E: de::Error>(self, text: usize, value: Data) -> Result<Data, E> {
        self.state.count(text).map(|()| value).map_err(|error| self.state.stop(error))
    }

    fn inside<E: de::Error>(self) -> Result<Self, E> {
        if self.depth == MAX_DEPTH {
            return Err(self.state.stop(too_deep()));
        }
        Ok(Self { depth: self.depth + 1, ..self })
    }
}

impl<'de> DeserializeSeed<'de> for Tree<'_> {
    type Value = Data;

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<Data, D::Error> {
        parser.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Tree<'_> {
    type Value = Data;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value")
    }

    fn visit_unit<E: de::Error>(self) -> Result<Data, E> {
        self.counted(0, Data::Nil)
    }

    fn visit_none<E: de::Error>(self) -> Result<Data, E> {
        self.visit_unit()
    }

    fn visit_bool<E: de::Error>(self, value: bool) -> Result<Data, E> {
        self.counted(0, Data::Bool(value))
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<Data, E> {
        self.counted(0, Data::Int(value))
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<Data, E> {
        self.visit_i128(value.into())
    }

    fn visit_i128<E: de::Error>(self, value: i128) -> Result<Data, E> {
        self.counted(0, i64::try_from(value).map_or(Data::Float(value as f64), Data::Int))
    }

    fn visit_u128<E: de::Error>(self, value: u128) -> Result<Data, E> {
        self.visit_f64(value as f64)
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<Data, E> {
        self.counted(0, Data::Float(value))
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Data, E> {
        self.counted(text.len(), Data::Text(text.to_owned()))
    }

    fn visit_enum<A: EnumAccess<'de>>(self, tagged: A) -> Result<Data, A::Error> {
        let (tag, _) = tagged.variant::<String>()?;
        let error = Diagnostic::new(format!("the YAML tag `!{tag}` means nothing here"));
        Err(self.state.stop(error.help("put text that starts with `!` in quotes")))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Data, A::Error> {
        let inner = self.inside()?;
        let mut list = Vec::new();
        while let Some(item) = items.next_element_seed(inner)? {
            if !self.state.measuring {
                list.push(item);
            }
        }
        self.counted(0, Data::List(list))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Data, A::Error> {
        let inner = self.inside()?;
        let mut pairs = Vec::new();
        let mut merged = Vec::new();
        let mut seen = HashSet::new();
        while let Some(key) = entries.next_key_seed(Key { tree: inner, seen: &mut seen })? {
            let value = entries.next_value_seed(inner)?;
            match (&key, value) {
                _ if self.state.measuring => {}
                (Data::Text(name), value) if name == "<<" && is_mergeable(&value) => flatten(value, &mut merged),
                (_, value) => pairs.push((key, value)),
            }
        }
        pairs.extend(merged.into_iter().filter(|(key, _)| seen.insert(identity(key))));
        self.counted(0, Data::Map(pairs))
    }
}

fn is_mergeable(value: &Data) -> bool {
    match value {
        Data::List(maps) => maps.iter().all(|map| matches!(map, Data::Map(_))),
        other => matches!(other, Data::Map(_)),
    }
}

fn flatten(maps: Data, pairs: &mut Vec<(Data, Data)>) {
    match maps {
        Data::Map(more) => pairs.extend(more),
        Data::List(maps) => maps.into_iter().for_each(|map| flatten(map, pairs)),
        _ => {}
    }
}

/// Equal for keys that are one key in Lua, such as `1` and `1.0`.
fn identity(key: &Data) -> (bool, String) {
    (matches!(key, Data::Text(_)), key.to_string())
}

/// Reads a key that the map does not have yet.
struct Key<'a> {
    tree: Tree<'a>,
    seen: &'a mut HashSet<(bool, String)>,
}

impl Key<'_> {
    fn new_key<E: de::Error>(self, key: Result<Data, E>) -> Result<Data, E> {
        let key = key?;
        if key.number().is_some_and(f64::is_nan) {
            return Err(self.tree.state.stop(Diagnostic::new("a key cannot be NaN")));
        }
        if !self.seen.insert(identity(&key)) {
            let error = Diagnostic::new(format!("the key `{key}` is repeated")).help("keep one of them");
            return Err(self.tree.state.stop(error));
        }
        Ok(key)
    }
}

impl<'de> DeserializeSeed<'de> for Key<'_> {
    type Value = Data;

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<Data, D::Error> {
        parser.deserialize_any(self)
    }
}

/// Each method hands its value to the [`Tree`], and checks the result while the parser is still at the key.
macro_rules! visit_keys {
    ($($method:ident: $type:ty),*) => {$(
        fn $method<E: de::Error>(self, value: $type) -> Result<Data, E> {
            let key = self.tree.$method(value);
            self.new_key(key)
        }
    )*};
}

impl Visitor<'_> for Key<'_> {
    type Value = Data;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a key: text, a number or a boolean")
    }

    visit_keys!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_f64: f64, visit_str: &str);
}
