//! The manual's pages, and their fenced blocks.

use std::fs;
use std::path::{Path, PathBuf};

pub struct Block<'a> {
    pub language: &'a str,
    /// What follows the language on the fence, which readers do not see.
    pub note: &'a str,
    /// How many lines of the page come before its text.
    pub offset: usize,
    pub text: String,
}

/// The README, and then everything under `docs/`, each with its text.
pub fn pages() -> Vec<(PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let mut pages = Vec::new();
    let mut pending = vec![root.join("docs"), root.join("README.md")];
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            pending.extend(fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|extension| extension == "md") {
            let text = fs::read_to_string(&path).unwrap();
            pages.push((path, text));
        }
    }
    pages
}

pub fn blocks(page: &str) -> Vec<Block<'_>> {
    let mut blocks = Vec::new();
    let mut lines = (1..).zip(page.lines());
    while let Some((offset, fence)) = lines.find_map(|(number, line)| Some((number, line.trim().strip_prefix("```")?)))
    {
        let (language, note) = fence.split_once(' ').unwrap_or((fence, ""));
        let inside = lines.by_ref().map(|(_, line)| line).take_while(|line| line.trim() != "```");
        blocks.push(Block { language, note, offset, text: inside.flat_map(|line| [line, "\n"]).collect() });
    }
    blocks
}
