//! A world: which maps belong to it.

use std::collections::BTreeSet;

use regex_lite::Regex;

use super::Result;
use super::document::Node;
use super::reader::{folder_of, resolve};
use crate::formats::files::Files;

/// A pattern may match any part of a name, but not that of a backup or of a file that Tiled is still saving.
const MAP_ENDINGS: [&str; 4] = [".tmx", ".tmj", ".json", ".xml"];

/// The files of a world's maps, each once: those listed, then the matches of its patterns by name.
pub(super) fn maps(files: &Files, world: Node) -> Result<Vec<String>> {
    let listed = world.children(&["map"], "maps")?.into_iter().map(|map| map.required("fileName", Node::text));
    let mut names = listed.map(|name| name.map(str::to_owned)).collect::<Result<Vec<_>>>()?;

    let patterns = world.children(&["pattern"], "patterns")?;
    if !patterns.is_empty() {
        let mut neighbours = files.list(folder_of(world.file()))?;
        neighbours.retain(|name| MAP_ENDINGS.iter().any(|ending| name.to_lowercase().ends_with(ending)));
        let mut matches = BTreeSet::new();
        for pattern in patterns {
            let regex = Regex::new(pattern.required("regexp", Node::text)?)
                .map_err(|error| pattern.invalid("regexp", "a regular expression").help(error.to_string()))?;
            matches.extend(neighbours.iter().filter(|name| regex.is_match(name)));
        }
        names.extend(matches.into_iter().cloned());
    }

    let mut seen = BTreeSet::new();
    let maps: Vec<_> =
        names.iter().map(|name| resolve(world.file(), name)).filter(|f| seen.insert(f.clone())).collect();
    if maps.is_empty() {
        return Err(world.error("has no maps").help("it lists none, and no pattern matches a file beside it"));
    }
    Ok(maps)
}
