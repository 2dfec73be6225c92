//! One view of Tiled's two formats, XML and JSON, with errors that say where.

use std::fmt::Display;

use super::{Result, xml};
use crate::diagnostic::Diagnostic;
use crate::formats::data;
use crate::formats::data::Data;

/// What a file holds. Its name does not tell, since `.json` may be any of them.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Map,
    Tileset,
    Template,
    World,
    Project,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Map => "map",
            Self::Tileset => "tileset",
            Self::Template => "template",
            Self::World => "world",
            Self::Project => "project",
        }
    }
}

pub(super) struct Document<'a> {
    file: &'a str,
    text: &'a str,
    tree: Tree<'a>,
}

enum Tree<'a> {
    Xml(roxmltree::Document<'a>),
    Json(Data),
}

impl<'a> Document<'a> {
    pub fn parse(file: &'a str, text: &'a str) -> Result<Self> {
        let trimmed = text.trim_start();
        let tree = match trimmed.chars().next() {
            Some('<') => xml::parse(trimmed, text).map(Tree::Xml),
            Some('{') => data::parse_json(text).map(Tree::Json),
            Some(_) => Err(Diagnostic::new("this is not a Tiled file").help("save it from Tiled as XML or JSON")),
            None => Err(Diagnostic::new("the file is empty")),
        };
        Ok(Self { file, text, tree: tree.map_err(|error| error.in_file(file))? })
    }

    pub fn kind(&self) -> Option<Kind> {
        let named =
            |name| [Kind::Map, Kind::Tileset, Kind::Template, Kind::World].into_iter().find(|k| k.name() == name);
        let json = match &self.tree {
            Tree::Xml(xml) => return named(xml.root_element().tag_name().name()).filter(|kind| *kind != Kind::World),
            Tree::Json(json) => json,
        };
        // Early versions wrote no `type`.
        let typical_keys = [
            ("layers", Kind::Map),
            ("maps", Kind::World),
            ("patterns", Kind::World),
            ("object", Kind::Template),
            ("tilewidth", Kind::Tileset),
            ("propertyTypes", Kind::Project),
            ("folders", Kind::Project),
        ];
        let declared = if let Some(Data::Text(name)) = json.get("type") { named(name) } else { None };
        declared.or_else(|| typical_keys.into_iter().find_map(|(key, kind)| json.get(key).and(Some(kind))))
    }

    /// The top of a file that must be of the `wanted` kind.
    pub fn root(&self, wanted: Kind) -> Result<Node<'_>> {
        let kind = self.kind();
        if kind != Some(wanted) {
            let found = kind.map(|kind| format!(", but a {}", kind.name())).unwrap_or_default();
            return Err(Diagnostic::new(format!("this is not a Tiled {}{found}", wanted.name())).in_file(self.file));
        }
        let body = match &self.tree {
            Tree::Xml(xml) => Body::Xml(xml.root_element()),
            Tree::Json(json) => Body::Json(json),
        };
        Ok(Node { document: self, role: wanted.name(), body })
    }
}

/// An XML element or a JSON object. Its attributes and its keys are both read as fields.
#[derive(Clone, Copy)]
pub(super) struct Node<'a> {
    document: &'a Document<'a>,
    /// What it is, for messages.
    role: &'a str,
    pub body: Body<'a>,
}

#[derive(Clone, Copy)]
pub(super) enum Body<'a> {
    Xml(roxmltree::Node<'a, 'a>),
    Json(&'a Data),
}

impl<'a> Node<'a> {
    pub fn file(self) -> &'a str {
        self.document.file
    }

    /// A piece of this node's JSON, as a node.
    pub fn json(self, role: &'a str, data: &'a Data) -> Self {
        Self { role, body: Body::Json(data), ..self }
    }

    /// The JSON under `key`. XML has none.
    pub fn value(self, key: &str) -> Option<&'a Data> {
        match self.body {
            Body::Json(json) => json.get(key).filter(|value| **value != Data::Nil),
            Body::Xml(_) => None,
        }
    }

    /// The child elements with one of these `tags`. JSON has none.
    pub fn elements(self, tags: &[&str]) -> impl Iterator<Item = Self> {
        let parent = if let Body::Xml(xml) = self.body { Some(xml) } else { None };
        let children = parent.into_iter().flat_map(|parent| parent.children());
        children.filter(|child| child.is_element() && tags.contains(&child.tag_name().name())).map(move |child| Self {
            role: child.tag_name().name(),
            body: Body::Xml(child),
            ..self
        })
    }

    /// The one child of that name, in either format. JSON's `false` stands for none.
    pub fn child(self, name: &'a str) -> Option<Self> {
        let json = self.value(name).filter(|value| **value != Data::Bool(false));
        json.map(|json| self.json(name, json)).or_else(|| self.elements(&[name]).next())
    }

    /// The elements with one of these `tags`, or the list under `key`.
    pub fn children(self, tags: &[&'a str], key: &str) -> Result<Vec<Self>> {
        match self.value(key) {
            Some(Data::List(items)) if items.iter().all(|item| matches!(item, Data::Map(_))) => {
                Ok(items.iter().map(|item| self.json(tags[0], item)).collect())
            }
            Some(_) => Err(self.error(format_args!("has `{key}` that are not a list of objects"))),
            None => Ok(self.elements(tags).collect()),
        }
    }

    /// The text inside an element, less any comments.
    pub fn content(self) -> String {
        let Body::Xml(xml) = self.body else { return String::new() };
        xml.children().filter(roxmltree::Node::is_text).filter_map(|child| child.text()).collect()
    }

    pub fn text(self, key: &str) -> Result<Option<&'a str>> {
        match (self.body, self.value(key)) {
            (Body::Xml(xml), _) => Ok(xml.attribute(key)),
            (_, Some(Data::Text(text))) => Ok(Some(text)),
            (_, Some(_)) => Err(self.invalid(key, "text")),
            (_, None) => Ok(None),
        }
    }

    pub fn number(self, key: &str) -> Result<Option<f64>> {
        let number = match self.value(key) {
            Some(number @ (Data::Int(_) | Data::Float(_))) => number.number(),
            _ => match self.text(key) {
                Ok(None) => return Ok(None),
                text => text.ok().flatten().and_then(|text| text.trim().parse().ok()),
            },
        };
        number.filter(|&n| in_range(n)).map(Some).ok_or_else(|| self.invalid(key, "a number up to 1e12"))
    }

    pub fn integer<T: TryFrom<i64>>(self, key: &str) -> Result<Option<T>> {
        let whole = |number: f64| T::try_from(number as i64).ok().filter(|_| number.fract() == 0.0);
        self.number(key)?.map(|n| whole(n).ok_or_else(|| self.invalid(key, "a whole number in range"))).transpose()
    }

    pub fn flag(self, key: &str) -> Result<bool> {
        match (self.value(key), self.text(key)) {
            (Some(Data::Bool(flag)), _) => Ok(*flag),
            (Some(Data::Int(1)), _) | (_, Ok(Some("1" | "true"))) => Ok(true),
            (Some(Data::Int(0)), _) | (_, Ok(None | Some("0" | "false"))) => Ok(false),
            _ => Err(self.invalid(key, "true or false")),
        }
    }

    /// The class, which only Tiled 1.9 wrote under that name.
    pub fn class(self) -> Result<Option<&'a str>> {
        Ok([self.text("type")?, self.text("class")?].into_iter().flatten().find(|class| !class.is_empty()))
    }

    /// A field that must be there, read by `read`.
    pub fn required<T>(self, key: &str, read: fn(Self, &str) -> Result<Option<T>>) -> Result<T> {
        read(self, key)?.ok_or_else(|| self.error(format_args!("has no `{key}`")))
    }

    /// An error for a field that is not what is `expected`.
    pub fn invalid(self, key: &str, expected: &str) -> Diagnostic {
        self.error(format_args!("has `{key}` = {}, where {expected} is needed", self.shown(key).unwrap_or_default()))
    }

    /// An error whose message starts with this node's name: `layer "walls" has no …`.
    pub fn error(self, rest: impl Display) -> Diagnostic {
        let name = self.shown("name").filter(|name| name != "\"\"");
        let subject = match name.or_else(|| Some(self.shown("id")?.replace('"', ""))) {
            Some(name) => format!("{} {name}", self.role),
            None => format!("the {}", self.role),
        };
        self.locate(Diagnostic::new(format!("{subject} {rest}")))
    }

    /// Puts `error` in this node's file, and on its line if it is XML.
    pub fn locate(self, error: Diagnostic) -> Diagnostic {
        let Document { file, text, .. } = *self.document;
        let Body::Xml(node) = self.body else { return error.in_file(file) };
        let offset = text.len() - text.trim_start().len() + node.range().start;
        error.in_file(file).at_line(xml::line_at(text, offset), text)
    }

    fn shown(self, key: &str) -> Option<String> {
        match (self.body, self.value(key)) {
            (Body::Xml(xml), _) => xml.attribute(key).map(quoted),
            (_, Some(Data::Text(text))) => Some(quoted(text)),
            (_, other) => other.map(|value| shorten(&value.to_string())),
        }
    }
}

/// The bound is far beyond any map, and keeps every sum and product of coordinates finite.
pub(super) fn in_range(number: f64) -> bool {
    number.abs() <= 1e12
}

/// Text from a file, short enough for a message.
pub(super) fn quoted(text: &str) -> String {
    format!("\"{}\"", shorten(text))
}

fn shorten(text: &str) -> String {
    const MAX_CHARS: usize = 40;
    text.char_indices().nth(MAX_CHARS).map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}
