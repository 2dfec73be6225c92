//! Custom properties, in each of the forms that Tiled has written.

use std::collections::BTreeMap;

use super::Result;
use super::document::{Body, Node, quoted};
use crate::formats::data::Data;

pub(super) type Properties = BTreeMap<String, Data>;

pub(super) fn read(owner: Node) -> Result<Properties> {
    if let Some(before_1_2 @ Data::Map(_)) = owner.value("properties") {
        return Ok(from_map(before_1_2));
    }
    let holder = owner.elements(&["properties"]).next().unwrap_or(owner);
    let named = |property: Node| Ok((property.required("name", Node::text)?.to_owned(), value(property)?));
    holder.children(&["property"], "properties")?.into_iter().map(named).collect()
}

/// Properties as JSON had them before Tiled 1.2: a plain map.
pub(super) fn from_map(map: &Data) -> Properties {
    entries(map).map(|(name, value)| (name.to_owned(), value.clone())).collect()
}

/// The keys and values of a JSON object.
pub(super) fn entries(map: &Data) -> impl Iterator<Item = (&str, &Data)> {
    let pairs = if let Data::Map(pairs) = map { pairs.as_slice() } else { &[] };
    pairs.iter().filter_map(|(key, value)| if let Data::Text(key) = key { Some((key.as_str(), value)) } else { None })
}

pub(super) fn to_data(properties: Properties) -> Data {
    Data::Map(properties.into_iter().map(|(name, value)| (Data::Text(name), value)).collect())
}

/// How many values a copy of `text` counts as, towards the limit.
pub(super) fn text_weight(text: &str) -> usize {
    1 + text.len() / size_of::<Data>()
}

/// How many values a copy of `value` counts as, towards the limit.
pub(super) fn weight(value: &Data) -> usize {
    match value {
        Data::Text(text) => text_weight(text),
        Data::List(items) => 1 + items.iter().map(weight).sum::<usize>(),
        Data::Map(pairs) => 1 + pairs.iter().map(|(key, value)| weight(key) + weight(value)).sum::<usize>(),
        _ => 1,
    }
}

/// The value of a property, or of an item in a list.
fn value(property: Node) -> Result<Data> {
    let kind = property.text("type")?.unwrap_or_default();
    if let Body::Json(json) = property.body {
        return Ok(typed(kind, json.get("value").unwrap_or(&Data::Nil)));
    }
    // Text of several lines is the element's content.
    let text = property.text("value")?.map_or_else(|| property.content(), str::to_owned);
    let parsed = match (kind, text.trim()) {
        ("class", _) => Some(to_data(read(property)?)),
        ("list", _) => Some(Data::List(property.elements(&["item"]).map(value).collect::<Result<_>>()?)),
        ("int" | "object", number) => number.parse().ok().map(Data::Int),
        ("float", number) => number.parse().ok().filter(|float: &f64| float.is_finite()).map(Data::Float),
        ("bool", "true" | "1") => Some(Data::Bool(true)),
        ("bool", "false" | "0") => Some(Data::Bool(false)),
        ("bool", _) => None,
        _ => return Ok(Data::Text(text)),
    };
    parsed.ok_or_else(|| property.error(format_args!("is of type {kind}, but its value is {}", quoted(&text))))
}

/// A JSON value as the same value in XML reads: floats stay floats, and each item of a list loses its `type` wrapper.
fn typed(kind: &str, value: &Data) -> Data {
    let item = |item: &Data| match (item.get("type"), item.get("value")) {
        (Some(Data::Text(kind)), Some(value)) => typed(kind, value),
        _ => typed("", item),
    };
    match value {
        Data::Int(whole) if kind == "float" => Data::Float(*whole as f64),
        Data::List(items) => Data::List(items.iter().map(item).collect()),
        Data::Map(_) => to_data(entries(value).map(|(name, member)| (name.to_owned(), typed("", member))).collect()),
        _ => value.clone(),
    }
}
