//! What the files of one load share: access to each other, those already read, and the limit on their size.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::Result;
use super::classes::Class;
use super::document::{Document, Kind, Node};
use super::object::Object;
use super::tileset::Tileset;
use crate::diagnostic::Diagnostic;
use crate::formats::data::tree::MAX_VALUES;
use crate::formats::files::{Files, normalize};

pub(super) struct Reader<'a> {
    files: &'a Files,
    /// Tiles, points and values so far, with compression and templates expanded.
    expanded: usize,
    pub tilesets: BTreeMap<String, Rc<Tileset>>,
    pub templates: BTreeMap<String, Rc<Object>>,
    /// The project's classes by name. Two may share one, for different uses.
    pub classes: BTreeMap<String, Vec<Rc<Class>>>,
    pub reads_shapes: bool,
}

impl<'a> Reader<'a> {
    pub fn new(files: &'a Files, reads_shapes: bool) -> Self {
        Self {
            files,
            expanded: 0,
            tilesets: BTreeMap::new(),
            templates: BTreeMap::new(),
            classes: BTreeMap::new(),
            reads_shapes,
        }
    }

    /// Reads `file`, which `referrer` says is of that `kind`.
    pub fn open<T>(
        &mut self,
        referrer: Node,
        file: &str,
        kind: Kind,
        read: impl FnOnce(&mut Self, Node) -> Result<T>,
    ) -> Result<T> {
        let text = self.files.read(file).and_then(|text| text.ok_or_else(|| missing(kind, file)));
        let text = text.map_err(|error| if error.file.is_some() { error } else { referrer.locate(error) })?;
        read(self, Document::parse(file, &text)?.root(kind)?)
    }

    /// Counts `amount` against the limit, before it is expanded.
    pub fn count(&mut self, node: Node, amount: usize) -> Result<()> {
        self.expanded = self.expanded.saturating_add(amount);
        if self.expanded > MAX_VALUES {
            return Err(node.error("passes the limit of 16 million tiles, points and values in one load"));
        }
        Ok(())
    }
}

pub(super) fn missing(kind: Kind, file: &str) -> Diagnostic {
    Diagnostic::new(format!("the {} `{file}` does not exist", kind.name()))
        .help("a path is relative to the file that gives it")
}

/// The file that `from` means by `reference`.
pub(super) fn resolve(from: &str, reference: &str) -> String {
    let absolute = reference.starts_with(['/', '\\']) || matches!(reference.get(1..3), Some(":/" | ":\\"));
    normalize(&format!("{}{reference}", if absolute { "" } else { folder_of(from) }))
}

/// All of `file` before its own name: empty, or ending in a separator.
pub(super) fn folder_of(file: &str) -> &str {
    file.trim_end_matches(|c| !matches!(c, '/' | '\\'))
}
