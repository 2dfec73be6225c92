//! Which handlers there have been, and which of them have run, over all the plays of a search.

use std::cell::RefCell;
use std::collections::BTreeMap;

use ruleyard_runtime::{Id, Kind};
use rustc_hash::FxHashSet;

use super::{Engine, Root};
use crate::vm::{Table, Value};

/// The kinds whose function is a handler, or a table of handlers. Others have one that gives a value.
const HANDLERS: [Kind; 6] = [Kind::Machine, Kind::Subscription, Kind::Schedule, Kind::Task, Kind::Key, Kind::Listener];

pub(super) struct Coverage {
    /// By the file and the line on which each starts.
    has_run: BTreeMap<(String, u32), bool>,
    /// The owners that were there from the start and have yet to run. Finding a function's line is slow.
    idle: FxHashSet<Id>,
    declared_until: u64,
}

impl Engine {
    /// From now on goals and hints are asked, and handlers are noted. No checkpoint undoes that.
    pub fn begin_exploring(&self) {
        let owners: Vec<Id> = HANDLERS.iter().flat_map(|&kind| self.world().list(kind).to_vec()).collect();
        let declared_until = owners.iter().map(|&id| self.world().age(id)).max().unwrap_or(0);
        let coverage = Coverage { has_run: BTreeMap::new(), idle: owners.iter().copied().collect(), declared_until };
        self.coverage.get_or_init(|| RefCell::new(coverage));
        for owner in owners {
            self.note_handler(owner, &self.stored(Root::Code, owner), false);
        }
    }

    #[inline]
    pub fn is_exploring(&self) -> bool {
        self.coverage.get().is_some()
    }

    #[inline]
    pub fn note_handler(&self, owner: Id, function: &Value, runs: bool) {
        if let Some(coverage) = self.coverage.get() {
            self.cover(&mut coverage.borrow_mut(), owner, function, runs);
        }
    }

    fn cover(&self, coverage: &mut Coverage, owner: Id, function: &Value, runs: bool) {
        let is_known = runs && self.world().age(owner) <= coverage.declared_until && !coverage.idle.remove(&owner);
        if is_known || !self.world().kind(owner).is_some_and(|kind| HANDLERS.contains(&kind)) {
            return;
        }
        let states = function.as_table().into_iter().flat_map(Table::entries).map(|(_, function)| function);
        for definition in states.chain([function.clone()]).filter_map(|function| function.as_function()?.definition()) {
            *coverage.has_run.entry((definition.file, definition.first_line)).or_default() |= runs;
        }
    }

    /// The file and line of each handler in the scenario's own files, and whether it has run.
    pub fn handlers_noted(&self) -> Vec<((String, u32), bool)> {
        let mut noted = self.coverage.get().map(|coverage| coverage.borrow().has_run.clone()).unwrap_or_default();
        noted.retain(|(file, _), _| self.program().files().text_read(file).is_some());
        noted.into_iter().collect()
    }
}
