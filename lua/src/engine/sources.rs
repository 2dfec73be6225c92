//! The text of the scripts that a load has compiled: for errors, and for telling whether code has changed.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHasher};

use crate::formats::syntax::functions::{Function, functions};
use crate::vm;

/// A line of a script, from 1.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct SourceLine {
    pub file: Arc<str>,
    pub number: u32,
}

impl fmt::Display for SourceLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.number)
    }
}

#[derive(Clone, Debug)]
struct Source {
    name: Arc<str>,
    lines: Vec<Box<str>>,
    /// Of each line.
    hashes: Vec<u64>,
    /// The hash of each function, by its first and last line.
    functions: FxHashMap<(u32, u32), u64>,
    /// Of each function, in the order of their ends.
    headers: Vec<FunctionHeader>,
}

/// How the text introduces a function.
#[derive(Clone, Debug, Default)]
pub(crate) struct FunctionHeader {
    pub name: Option<Arc<str>>,
    /// A hash of each token that leads up to it on its line.
    pub prefix: Arc<[u64]>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Sources(FxHashMap<Arc<str>, Arc<Source>>);

pub(crate) fn hash_text(text: &str) -> u64 {
    ruleyard_runtime::Random::new(0).keyed(text).bits() | 1
}

/// Lua knows a function only by its lines, so those that share both have one hash between them.
fn hash_functions(functions: &[Function]) -> FxHashMap<(u32, u32), u64> {
    let mut by_lines = FxHashMap::default();
    for function in functions {
        let hash: &mut u64 = by_lines.entry((function.first_line, function.last_line)).or_default();
        let mut hasher = FxHasher::default();
        hash.hash(&mut hasher);
        function.hash.hash(&mut hasher);
        *hash = hasher.finish();
    }
    by_lines
}

impl Sources {
    pub fn add(&mut self, name: &str, text: &str) {
        let lines: Vec<Box<str>> = text.lines().map(Into::into).collect();
        let hashes = lines.iter().map(|line| hash_text(line.trim())).collect();
        let functions = functions(text);
        let header = |function: &Function| FunctionHeader {
            name: function.name.map(Into::into),
            prefix: function.prefix.iter().copied().map(hash_text).collect(),
        };
        let headers = functions.iter().map(header).collect();
        let source = Source { name: name.into(), lines, hashes, functions: hash_functions(&functions), headers };
        self.0.insert(source.name.clone(), Arc::new(source));
    }

    /// The file that Lua means by `short`, which it cuts at the front if it is long.
    pub fn resolve(&self, short: &str) -> Option<Arc<str>> {
        let cut = |tail: &str| self.0.keys().filter(|name| name.ends_with(tail)).min().cloned();
        self.name(short).or_else(|| cut(short.strip_prefix("...")?))
    }

    fn name(&self, file: &str) -> Option<Arc<str>> {
        self.0.get(file).map(|source| source.name.clone())
    }

    /// A line, sharing the name of its file with all others.
    pub fn at(&self, file: &str, number: u32) -> SourceLine {
        SourceLine { file: self.name(file).unwrap_or_else(|| file.into()), number }
    }

    /// The line on which a function starts, if that is in a file of the scenario.
    pub fn start_of(&self, function: &vm::Definition) -> Option<SourceLine> {
        Some(SourceLine { file: self.name(&function.file)?, number: function.first_line })
    }

    pub fn line(&self, line: &SourceLine) -> Option<&str> {
        self.0.get(&line.file)?.lines.get(line.number.checked_sub(1)? as usize).map(|line| &**line)
    }

    /// A hash of a line without its indentation. Random draws depend on it, so it must never change.
    pub fn line_hash(&self, line: &SourceLine) -> u64 {
        let hash = || self.0.get(&line.file)?.hashes.get(line.number.checked_sub(1)? as usize);
        hash().copied().unwrap_or(0)
    }

    /// The [`line_hash`](Self::line_hash) of each line of each file.
    pub fn line_hashes(&self) -> impl Iterator<Item = (&Arc<str>, &[u64])> {
        self.0.iter().map(|(name, source)| (name, &*source.hashes))
    }

    /// A hash of a function's text, less spaces and comments. It is never 0.
    pub fn code_hash(&self, function: &vm::Function) -> u64 {
        let hash = |it: vm::Definition| self.0.get(&*it.file)?.functions.get(&(it.first_line, it.last_line)).copied();
        function.definition().and_then(hash).unwrap_or(0) | 1
    }

    /// The first line of the innermost function around a line.
    pub fn function_around(&self, file: &str, line: u32) -> Option<u32> {
        let spans = self.0.get(file)?.functions.keys();
        spans.filter(|(first, last)| (first..=last).contains(&&line)).map(|&(first, _)| first).max()
    }

    /// The header of each function of a file, in the order of their ends.
    pub fn headers(&self, file: &str) -> &[FunctionHeader] {
        self.0.get(file).map_or(&[], |source| &source.headers)
    }
}
