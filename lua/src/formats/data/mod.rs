//! Plain values, and the YAML, JSON and CSV files that hold them.

mod cells;
mod conversions;
mod csv;
mod quotes;
pub(crate) mod tree;
pub(crate) mod yaml;

use std::fmt;
use std::path::Path;

use serde::de::DeserializeSeed;
use serde::{Serialize, Serializer};

use crate::diagnostic::{Diagnostic, obeyed};
use crate::formats::files::Files;
pub(crate) use tree::{MAX_DEPTH, MAX_VALUES, ParseState, Tree};

/// A value with no behaviour: what a data file holds, or a run's results.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Data {
    /// No value.
    #[default]
    Nil,
    /// True or false.
    Bool(bool),
    /// A whole number.
    Int(i64),
    /// Any other number.
    Float(f64),
    /// A string.
    Text(String),
    /// Values in order.
    List(Vec<Data>),
    /// Keys and their values, in the order written.
    Map(Vec<(Data, Data)>),
}

impl Data {
    /// The value under `key`, if this is a map that has it.
    pub fn get(&self, key: &str) -> Option<&Self> {
        let Self::Map(pairs) = self else { return None };
        pairs.iter().find(|(name, _)| matches!(name, Self::Text(name) if name == key)).map(|(_, value)| value)
    }

    /// The value as a number, if it is one of either kind.
    pub fn number(&self) -> Option<f64> {
        match *self {
            Self::Int(whole) => Some(whole as f64),
            Self::Float(number) => Some(number),
            _ => None,
        }
    }

    fn first_not_finite(&self) -> Option<f64> {
        match self {
            Self::Float(number) if !number.is_finite() => Some(*number),
            Self::List(items) => items.iter().find_map(Self::first_not_finite),
            Self::Map(pairs) => pairs.iter().find_map(|(_, value)| value.first_not_finite()),
            _ => None,
        }
    }

    pub(crate) fn of_json_value(value: serde_json::Value) -> Self {
        use serde_json::Value;
        match value {
            Value::Null => Self::Nil,
            Value::Bool(value) => Self::Bool(value),
            Value::Number(number) => {
                number.as_i64().map(Self::Int).or(number.as_f64().map(Self::Float)).unwrap_or_default()
            }
            Value::String(text) => Self::Text(text),
            Value::Array(items) => Self::List(items.into_iter().map(Self::of_json_value).collect()),
            Value::Object(pairs) => {
                Self::Map(pairs.into_iter().map(|(key, value)| (Self::Text(key), Self::of_json_value(value))).collect())
            }
        }
    }
}

/// Reads like a Lua table, with text unquoted.
impl fmt::Display for Data {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let comma = |index| if index == 0 { "" } else { ", " };
        match self {
            Self::Nil => f.write_str("nil"),
            Self::Bool(value) => value.fmt(f),
            Self::Int(value) => value.fmt(f),
            Self::Float(value) if value.abs() >= 1e16 || (*value != 0.0 && value.abs() < 1e-6) => {
                write!(f, "{value:e}")
            }
            Self::Float(value) => value.fmt(f),
            Self::Text(text) => f.write_str(text),
            Self::List(items) => {
                f.write_str("{")?;
                items.iter().enumerate().try_for_each(|(index, item)| write!(f, "{}{item}", comma(index)))?;
                f.write_str("}")
            }
            Self::Map(pairs) => {
                f.write_str("{")?;
                pairs
                    .iter()
                    .enumerate()
                    .try_for_each(|(index, (key, value))| write!(f, "{}{key} = {value}", comma(index)))?;
                f.write_str("}")
            }
        }
    }
}

/// Keys are written as text, whatever they are.
impl Serialize for Data {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Nil => serializer.serialize_unit(),
            Self::Bool(value) => serializer.serialize_bool(*value),
            Self::Int(value) => serializer.serialize_i64(*value),
            Self::Float(value) => serializer.serialize_f64(*value),
            Self::Text(text) => serializer.serialize_str(text),
            Self::List(items) => serializer.collect_seq(items),
            Self::Map(pairs) => serializer.collect_map(pairs.iter().map(|(key, value)| (key.to_string(), value))),
        }
    }
}

/// Reads the file `name` as YAML, JSON or CSV, by its extension.
pub(crate) fn read(files: &Files, name: &str) -> Result<Data, Diagnostic> {
    let text = files.read(name)?.ok_or_else(|| {
        Diagnostic::new(format!("there is no file `{name}`")).help("paths are relative to the script")
    })?;
    if text.starts_with("```") {
        let fenced = Diagnostic::new("this file starts with a Markdown code fence").help("remove the lines with ```");
        return Err(fenced.in_file(name).at_line(1, &text));
    }
    let extension = Path::new(name).extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let parsed = match extension.as_str() {
        "yaml" | "yml" => yaml::parse(&text),
        "json" => parse_json(&text),
        "csv" => csv::parse_csv(&text),
        "tsv" => csv::parse_tsv(&text),
        _ => {
            return Err(Diagnostic::new(format!("cannot tell what kind of data `{name}` holds"))
                .help("end its name in .yaml, .yml, .json, .csv or .tsv"));
        }
    };
    parsed.map_err(|error| error.in_file(name))
}

/// Parses JSON that a script holds. An error has no place of its own, since the text is no file.
pub(crate) fn from_json(text: &str) -> Result<Data, Diagnostic> {
    parse_json(text.trim_start_matches('\u{feff}')).map_err(|error| {
        let line = error.line.map(|line| format!(", on line {line} of the text")).unwrap_or_default();
        Diagnostic { help: error.help, ..Diagnostic::new(error.message + &line) }
    })
}

pub(crate) fn to_json(data: &Data) -> Result<String, Diagnostic> {
    if let Some(number) = data.first_not_finite() {
        return Err(Diagnostic::new(format!("JSON cannot hold the number {number}")));
    }
    serde_json::to_string(data).map_err(|error| Diagnostic::new(error.to_string()))
}

/// Adds `value` to `lines` as one line of JSON that is safe to show: JSON escapes only some of what a terminal obeys.
///
/// # Panics
/// If `value` has a map whose keys are not text.
pub fn push_json_line(lines: &mut Vec<u8>, value: &impl Serialize) {
    let start = lines.len();
    serde_json::to_writer(&mut *lines, value).expect("keys are text, and memory takes any write");
    if lines[start..].iter().any(|&byte| byte >= 0x7f) {
        let line = lines.split_off(start);
        for c in String::from_utf8_lossy(&line).chars() {
            if obeyed(c) {
                lines.extend(format!("\\u{:04x}", u32::from(c)).bytes());
            } else {
                lines.extend(c.encode_utf8(&mut [0; 4]).bytes());
            }
        }
    }
    lines.push(b'\n');
}

pub(crate) fn parse_json(text: &str) -> Result<Data, Diagnostic> {
    let state = ParseState::default();
    let mut parser = serde_json::Deserializer::from_str(text);
    // `Tree` counts the depth itself; the parser's own limit is one level short of ours.
    parser.disable_recursion_limit();
    let parsed = Tree::new(&state).deserialize(&mut parser).and_then(|data| parser.end().map(|()| data));
    parsed.map_err(|error| {
        let syntax = || {
            let message = error.to_string();
            let cause = message.split(" at line ").next().unwrap_or_default();
            let invalid = Diagnostic::new(format!("invalid JSON: {cause} at column {}", error.column()));
            let line = text.lines().nth(error.line().saturating_sub(1)).unwrap_or_default();
            match line.as_bytes().get(error.column().saturating_sub(1)) {
                Some(b'/' | b'#') => invalid.help("JSON has no comments; YAML has"),
                Some(b'\'' | 0xe2) => invalid.help("JSON takes straight double quotes only"),
                Some(b'N' | b'I') => invalid.help("JSON has no NaN, Infinity or None; write null"),
                _ => invalid,
            }
        };
        state.take_error().unwrap_or_else(syntax).at_line(error.line().max(1) as u32, text)
    })
}

#[cfg(test)]
mod tests;
