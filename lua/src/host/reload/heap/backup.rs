//! Undoing what a prefab or a module does to the live heap, when it is run only to see what it declares.
//!
//! A checkpoint would not do, since what the run has made must outlast it.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::Heap;
use super::snapshot::Writes;
use super::walk::Reached;
use crate::vm::pool::{Item, Type};

#[derive(Default)]
pub(in crate::host::reload) struct Backup {
    /// Each with its metatable and its entries.
    tables: Vec<(Item, Item, Range<usize>)>,
    entries: Vec<(Item, Item)>,
    variables: Vec<(Item, Item)>,
}

impl Backup {
    pub fn take(heap: &Heap, reached: &Reached) -> Self {
        let (pool, mut backup) = (&heap.pool, Self::default());
        for &item in reached.all() {
            match pool.type_of(item) {
                Type::Table => {
                    let start = backup.entries.len();
                    pool.entries(item, &mut backup.entries);
                    backup.tables.push((item, pool.metatable(item), start..backup.entries.len()));
                }
                Type::Variable => backup.variables.push((item, pool.read(item))),
                _ => {}
            }
        }
        backup
    }

    /// Puts every table and variable back. Returns what had been written into the tables.
    pub fn restore(&self, heap: &Heap) -> Vec<Writes> {
        let (pool, mut entries, mut all_writes) = (&heap.pool, Vec::new(), Vec::new());
        for &(table, metatable, ref range) in &self.tables {
            if pool.metatable(table) != metatable {
                pool.set_metatable(table, metatable);
            }
            entries.clear();
            pool.entries(table, &mut entries);
            let saved = &self.entries[range.clone()];
            if entries != saved {
                let by_key: FxHashMap<Item, Item> = saved.iter().copied().collect();
                let writes = entries.iter().copied().filter(|(key, value)| by_key.get(key) != Some(value)).collect();
                all_writes.push((table, writes));
                let added = entries.iter().rev().filter(|(key, _)| !by_key.contains_key(key));
                added.for_each(|&(key, _)| pool.set(table, key, Item::NIL));
                for &(key, value) in saved {
                    pool.set(table, key, value);
                }
            }
        }
        self.variables.iter().for_each(|&(variable, value)| pool.write(variable, value));
        all_writes
    }
}
