//! Hot reload: what you changed takes effect, and the rest keeps its live value.
//!
//! The new text is declared in a scratch world. Then three versions are compared: declared before, declared now, and
//! live. A save that fails at any point is undone by a snapshot.

mod align;
mod declaration;
mod edits;
mod heap;
mod machines;
mod maps;
mod matching;
mod notes;
mod relocate;
mod report;
mod reruns;
mod save;
mod things;

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::diagnostic::Diagnostic;
use crate::engine::report::{Changes, Report};
use crate::engine::{Declaration, Engine, Record};
use crate::formats::files::Files;
use crate::schema::options::Options;
use crate::vm::pool::Item;
use declaration::Declared;
use heap::Heap;
use heap::snapshot::HeapSnapshot;
use save::Attempt;

type Prefabs = BTreeMap<Arc<str>, Rc<Options>>;

/// What the last good load declared, never the merged result. Its items are those of the pool that the heap has kept.
pub(crate) struct Baseline {
    pub records: Vec<Record>,
    snapshot: HeapSnapshot,
    numbers: Vec<i64>,
    prefabs: Prefabs,
    /// Each prototype of an earlier text that is still in use, with its counterpart in this one.
    prototypes: Vec<(Item, Item)>,
    logged: FxHashSet<String>,
}

impl Baseline {
    /// The baseline of a first load, whose scratch world is the live one.
    pub fn first(engine: &Engine, Declaration { records, logs, numbers }: Declaration) -> Self {
        let heap = Heap::new(engine);
        let declared = Declared { snapshot: HeapSnapshot::of_top_level(&heap, &records), records, numbers };
        Self::keep(&heap, declared, engine.program().prefabs().clone(), &logs)
    }

    fn keep(
        heap: &Heap,
        Declared { records, mut snapshot, numbers }: Declared,
        prefabs: Prefabs,
        logs: &[Report],
    ) -> Self {
        let mut keeping = heap.pool.keeping();
        snapshot.map(|item| keeping.keep(heap.resolve(item)));
        let prototypes = heap.live_prototypes().into_iter().map(|(old, new)| (keeping.keep(old), keeping.keep(new)));
        let prototypes = prototypes.collect();
        keeping.finish();
        let logged = logs.iter().filter_map(|line| line.what.logged()).map(str::to_owned).collect();
        Self { records, snapshot, numbers, prefabs, prototypes, logged }
    }

    /// Reloads from `files`, and returns the next baseline. If that fails, nothing has changed.
    pub fn reload(&self, engine: &Engine, files: &Files) -> Result<(Self, Changes), Diagnostic> {
        let before = engine.snapshot();
        let mut numbers = None;
        loop {
            // The outer allowance is only so that the tick goes on with a fresh one.
            let attempt = engine.lua().timed(|| save::attempt(engine, self, files, numbers.as_deref()));
            match attempt {
                Ok(Attempt::Merged(next, changes)) => return Ok((*next, changes)),
                Ok(Attempt::Misnumbered(better)) => numbers = Some(better),
                Err(error) => {
                    let problem = engine.locate(error);
                    engine.restore(&before);
                    return Err(problem);
                }
            }
            engine.restore(&before);
        }
    }
}
