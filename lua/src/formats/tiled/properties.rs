//! Custom properties, in each of the forms that Tiled has written.

use std::collections::BTreeMap;

use super::Result;
use super::document::{Body, Node, quoted};
use super::reader::Reader;
use crate::formats::data::Data;

pub(super) type Properties = BTreeMap<String, Data>;

pub(super) fn read(reader: &mut Reader, owner: Node) -> Result<Properties> {
    read_each(owner, |property| value(reader, property))
}

fn read_each(owner: Node, mut value: impl FnMut(Node) -> Result<Data>) -> Result<Properties> {
    if let Some(before_1_2 @ Data::Map(_)) = owner.value("properties") {
        return Ok(from_map(before_1_2));
    }
    let holder = owner.elements(&["properties"]).next().unwrap_or(owner);
    let named = |property: Node| Ok((property.required("name", Node::text)?.to_owned(), value(property)?));
    holder.children(&["property"], "properties")?.into_iter().map(named).collect()
}

/// The class or the enum that a property is of. A project spells the key otherwise than a map.
pub(super) fn class_of(property: Node<'_>) -> Result<Option<&str>> {
    Ok(property.text("propertytype")?.or(property.text("propertyType")?))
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
pub(super) fn value(reader: &mut Reader, property: Node) -> Result<Data> {
    let own = own_value(reader, property)?;
    reader.with_defaults(property, own)
}

/// As it is written. Only the outermost class fills the gaps, since it may give an inner one defaults of its own.
fn own_value(reader: &mut Reader, property: Node) -> Result<Data> {
    let kind = property.text("type")?.unwrap_or_default();
    if let Body::Json(json) = property.body {
        return typed(reader, property, kind, json.get("value").unwrap_or(&Data::Nil));
    }
    // Text of several lines is the element's content.
    let text = property.text("value")?.map_or_else(|| property.content(), str::to_owned);
    let parsed = match (kind, text.trim()) {
        ("class", _) => Some(to_data(read_each(property, |member| own_value(reader, member))?)),
        ("list", _) => {
            Some(Data::List(property.elements(&["item"]).map(|item| value(reader, item)).collect::<Result<_>>()?))
        }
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
fn typed(reader: &mut Reader, property: Node, kind: &str, json: &Data) -> Result<Data> {
    Ok(match json {
        Data::Int(whole) if kind == "float" => Data::Float(*whole as f64),
        Data::List(items) => {
            let item = |item: &Data| match (item.get("type"), item.get("value")) {
                (Some(Data::Text(_)), Some(_)) => value(reader, property.json("item", item)),
                _ => typed(reader, property, "", item),
            };
            Data::List(items.iter().map(item).collect::<Result<_>>()?)
        }
        Data::Map(_) => {
            let member = |(name, member): (&str, &Data)| Ok((name.to_owned(), typed(reader, property, "", member)?));
            to_data(entries(json).map(member).collect::<Result<_>>()?)
        }
        _ => json.clone(),
    })
}
