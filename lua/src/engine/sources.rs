//! The text of the scripts that a load has compiled: for errors, and for telling whether code has changed.

use std::hash::Hasher;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHasher};

#[derive(Clone, Debug)]
struct Source {
    name: Arc<str>,
    lines: Vec<Box<str>>,
    /// Of each line without its indentation; 0 for one that is blank or only a comment.
    hashes: Vec<u64>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Sources(FxHashMap<Arc<str>, Arc<Source>>);

pub(crate) fn hash_text(text: &str) -> u64 {
    ruleyard_runtime::Random::new(0).keyed(text).bits() | 1
}

fn hash_lines<'a>(lines: impl IntoIterator<Item = &'a u64>) -> u64 {
    let mut hasher = FxHasher::default();
    lines.into_iter().filter(|&&hash| hash != 0).for_each(|&hash| hasher.write_u64(hash));
    hasher.finish()
}

impl Sources {
    pub fn add(&mut self, name: &str, text: &str) {
        let lines: Vec<Box<str>> = text.lines().map(Into::into).collect();
        let hashes = lines
            .iter()
            .map(|line| line.trim())
            .map(|line| if line.is_empty() || line.starts_with("--") { 0 } else { hash_text(line) });
        let source = Source { name: name.into(), hashes: hashes.collect(), lines };
        self.0.insert(source.name.clone(), Arc::new(source));
    }

    /// The file that Lua means by `short`, which it cuts at the front if it is long.
    pub fn resolve(&self, short: &str) -> Option<Arc<str>> {
        let cut = |tail: &str| self.0.keys().filter(|name| name.ends_with(tail)).min().cloned();
        self.name(short).or_else(|| cut(short.strip_prefix("...")?))
    }

    pub fn name(&self, file: &str) -> Option<Arc<str>> {
        self.0.get(file).map(|source| source.name.clone())
    }

    pub fn line(&self, file: &str, line: u32) -> Option<&str> {
        self.0.get(file)?.lines.get(line.checked_sub(1)? as usize).map(|line| &**line)
    }

    /// A hash of some lines, from 1 and both included, that ignores indentation, blank lines and comment lines.
    pub fn hash(&self, file: &str, first: usize, last: usize) -> u64 {
        hash_lines(
            self.0.get(file).and_then(|source| source.hashes.get(first.checked_sub(1)?..last)).unwrap_or_default(),
        )
    }

    /// Whether a file still has lines with this [`hash`](Self::hash), which were at most `count`.
    pub fn holds(&self, file: &str, hash: u64, count: usize) -> bool {
        let Some(source) = self.0.get(file) else { return hash == hash_lines([]) };
        let written: Vec<u64> = source.hashes.iter().copied().filter(|&hash| hash != 0).collect();
        (0..written.len()).any(|start| {
            let mut hasher = FxHasher::default();
            written[start..].iter().take(count).any(|&line| {
                hasher.write_u64(line);
                hasher.finish() == hash
            })
        })
    }

    /// What the line on which a function starts calls it: `chase`, in `function chase()` or `chase = function()`.
    pub fn function_name(&self, file: &str, line: u32) -> Option<&str> {
        let in_name = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '.' | ':');
        let (before, after) = self.line(file, line)?.split_once("function")?;
        let declared = after.trim_start().split(|c| !in_name(c)).next().filter(|name| !name.is_empty());
        declared
            .or_else(|| before.trim_end().strip_suffix('=')?.trim_end().rsplit(|c| !in_name(c)).next())
            .filter(|name| !name.is_empty())
    }
}
