//! The record of what a declaration made, for the next reload to compare.

use std::sync::Arc;

use ruleyard_runtime::{Id, Kind, Random};
use rustc_hash::FxHashMap;

use super::SourceLine;
use super::names::ForwardReference;
use super::numbering::Numbering;
use super::report::Report;
use crate::schema::options::Options;

/// One thing, as it was declared.
#[derive(Clone, Debug)]
pub(crate) struct Record {
    pub id: Id,
    pub kind: Kind,
    pub holder: Id,
    pub name: Arc<str>,
    /// A hash of the line that made it.
    pub line: u64,
    /// A hash of the text of its function, or 0.
    pub code: u64,
    /// Only those that were given or written, so that no default and nothing derived counts as an edit.
    pub options: Options,
    pub prefab: Option<Arc<str>>,
    pub origin: Option<SourceLine>,
    pub cancelled: bool,
    pub blocked: bool,
}

impl Record {
    pub fn bare(id: Id, kind: Kind, name: impl Into<Arc<str>>) -> Self {
        Self {
            id,
            kind,
            holder: Id::WORLD,
            name: name.into(),
            line: 0,
            code: 0,
            options: Options::default(),
            prefab: None,
            origin: None,
            cancelled: false,
            blocked: false,
        }
    }
}

/// What a script's top level, or one run of a prefab, declared.
#[derive(Clone, Debug, Default)]
pub(crate) struct Declaration {
    pub records: Vec<Record>,
    /// Log lines that are held back, since the load may yet fail.
    pub logs: Vec<Report>,
    /// The number that `tostring` gave each of its values, in the order in which it showed them.
    pub numbers: Vec<i64>,
}

/// The top level, or a prefab's function.
struct Scope {
    random: Random,
    /// How many draws each line has made, by a hash of its text.
    draws: FxHashMap<u64, u64>,
    instance: Option<Id>,
}

#[derive(Default)]
pub(super) struct Declaring {
    scopes: Vec<Scope>,
    pub(super) declaration: Declaration,
    pub(super) numbering: Option<Numbering>,
    records: FxHashMap<Id, usize>,
    pub(super) forward_references: Vec<ForwardReference>,
    /// Whether the top level is running.
    pub loading: bool,
    /// Whether a prefab is being run only to see what it declares.
    pub dry_run: bool,
}

impl Declaring {
    /// Ends the outermost declaration, and gives it up.
    pub(super) fn finish(&mut self) -> Declaration {
        std::mem::replace(self, Self { dry_run: self.dry_run, ..Self::default() }).declaration
    }

    /// Keeps back a log line while a load or a dry run is under way; otherwise gives it back.
    pub fn hold(&mut self, line: Report) -> Option<Report> {
        if !self.loading && !self.dry_run {
            return Some(line);
        }
        self.declaration.logs.push(line);
        None
    }

    pub fn is_open(&self) -> bool {
        !self.scopes.is_empty()
    }

    pub fn instance(&self) -> Option<Id> {
        self.scopes.last()?.instance
    }

    pub fn open(&mut self, random: Random, instance: Option<Id>) {
        self.scopes.push(Scope { random, draws: FxHashMap::default(), instance });
    }

    pub fn close(&mut self) {
        self.scopes.pop();
    }

    pub fn add(&mut self, record: Record) {
        self.records.insert(record.id, self.declaration.records.len());
        self.declaration.records.push(record);
    }

    pub fn record(&mut self, id: Id) -> Option<&mut Record> {
        self.declaration.records.get_mut(*self.records.get(&id)?)
    }

    /// The stream for one draw by a line with this hash, so that a new draw does not shift the others.
    pub fn stream_for(&mut self, line: u64) -> Random {
        let Some(scope) = self.scopes.last_mut() else { return Random::default() };
        let count = scope.draws.entry(line).or_default();
        *count += 1;
        scope.random.keyed(line.to_le_bytes()).keyed(count.to_le_bytes())
    }

    pub fn reseed(&mut self, random: Random) {
        if let Some(scope) = self.scopes.last_mut() {
            scope.random = random;
            scope.draws.clear();
        }
    }
}
