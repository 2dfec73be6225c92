//! The classes of a project. A map holds only the values that differ from their defaults.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::Result;
use super::document::Node;
use super::properties::{self, Properties};
use super::reader::Reader;
use crate::formats::data::Data;
use crate::formats::data::tree::MAX_DEPTH;

pub(super) struct Class {
    /// What it may be the class of, by the project's words. Tiled 1.8 has no such list, and allows all.
    uses: Option<Vec<String>>,
    members: Properties,
    weight: usize,
}

/// The use of a class as the type of a property.
const PROPERTY: &str = "property";

impl Class {
    fn is_for(&self, usage: &str) -> bool {
        self.uses.as_ref().is_none_or(|uses| uses.iter().any(|own| own == usage))
    }
}

pub(super) fn read(reader: &mut Reader, project: Node) -> Result<()> {
    let mut unread = Unread::new();
    for node in project.children(&["class"], "propertyTypes")? {
        if node.text("type")? == Some("class") {
            unread.entry(node.required("name", Node::text)?).or_default().push(node);
        }
    }
    while let Some(&name) = unread.keys().next() {
        read_named(reader, name, &mut unread, 0)?;
    }
    Ok(())
}

type Unread<'a> = BTreeMap<&'a str, Vec<Node<'a>>>;

/// Reads the classes of that name, after those that their members are of. Each is taken once, so a circle ends.
fn read_named<'a>(reader: &mut Reader, name: &'a str, unread: &mut Unread<'a>, depth: usize) -> Result<()> {
    for node in unread.remove(name).unwrap_or_default() {
        let too_deep = || node.error("passes the limit of 128 levels of nesting");
        if depth > MAX_DEPTH {
            return Err(too_deep());
        }
        let mut members = Properties::new();
        for member in node.children(&["member"], "members")? {
            if let Some(class) = properties::class_of(member)? {
                read_named(reader, class, unread, depth + 1)?;
            }
            members.insert(member.required("name", Node::text)?.to_owned(), properties::value(reader, member)?);
        }
        if members.values().any(|value| nesting(value) > MAX_DEPTH) {
            return Err(too_deep());
        }
        let uses = match node.value("useAs") {
            Some(Data::List(uses)) => Some(uses.iter().map(ToString::to_string).collect()),
            _ => None,
        };
        let weight =
            members.iter().map(|(name, value)| properties::text_weight(name) + properties::weight(value)).sum();
        reader.classes.entry(name.to_owned()).or_default().push(Rc::new(Class { uses, members, weight }));
    }
    Ok(())
}

fn nesting(value: &Data) -> usize {
    match value {
        Data::List(items) => 1 + items.iter().map(nesting).max().unwrap_or(0),
        Data::Map(pairs) => 1 + pairs.iter().map(|(_, value)| nesting(value)).max().unwrap_or(0),
        _ => 0,
    }
}

impl Reader<'_> {
    /// A copy, for `node`, of the defaults of `class` as the class of a `usage`.
    fn defaults(&mut self, node: Node, class: Option<&str>, usage: &str) -> Result<Option<Properties>> {
        let named = class.and_then(|class| self.classes.get(class));
        let Some(class) = named.into_iter().flatten().find(|class| class.is_for(usage)).cloned() else {
            return Ok(None);
        };
        self.count(node, class.weight)?;
        Ok(Some(class.members.clone()))
    }

    /// Adds the members of `class` that `own` lacks. `usage` is `map`, `tile` or `object`.
    pub fn add_defaults(&mut self, node: Node, class: Option<&str>, usage: &str, own: &mut Properties) -> Result<()> {
        for (name, value) in self.defaults(node, class, usage)?.unwrap_or_default() {
            own.entry(name).or_insert(value);
        }
        Ok(())
    }

    /// The `value` of a property, with the members that it lacks if it is of a class.
    pub fn with_defaults(&mut self, property: Node, value: Data) -> Result<Data> {
        Ok(match self.defaults(property, properties::class_of(property)?, PROPERTY)? {
            Some(defaults) if matches!(value, Data::Map(_)) => laid_over(&properties::to_data(defaults), value),
            _ => value,
        })
    }
}

fn laid_over(default: &Data, own: Data) -> Data {
    match (default, own) {
        (Data::Map(_), own @ Data::Map(_)) => {
            let mut members = properties::from_map(default);
            for (name, value) in properties::from_map(&own) {
                let default = members.remove(&name).unwrap_or_default();
                members.insert(name, laid_over(&default, value));
            }
            properties::to_data(members)
        }
        // JSON gives the members of a class no type of their own.
        (Data::Float(_), Data::Int(whole)) => Data::Float(whole as f64),
        (_, own) => own,
    }
}
