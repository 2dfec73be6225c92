//! The tables of a pool. Nothing here runs a metamethod.

use std::ffi::c_void;

use smallvec::SmallVec;

use super::{Item, Pool};
use crate::vm::Table;
use crate::vm::anchor::Ref;
use crate::vm::raw::{self, Raw, tag};

unsafe extern "C" {
    fn ruleyard_clear_metatable(table: *mut c_void);
}

fn has_identity(value: Raw) -> bool {
    matches!(value.tag, tag::TABLE | tag::LUA_CLOSURE | tag::C_CLOSURE | tag::USERDATA | tag::THREAD)
}

impl Pool<'_> {
    fn table(&self, table: Item) -> Table<'_> {
        // SAFETY: the pool keeps it alive for as long as it is borrowed.
        Table(unsafe { Ref::new(self.lua, Raw::object(self.object(table, tag::TABLE), tag::TABLE), false) })
    }

    /// Appends a table's keys and values, in the order of `pairs`.
    pub fn entries(&self, table: Item, to: &mut Vec<(Item, Item)>) {
        self.entries_where(table, to, |_| true);
    }

    /// Likewise, but only those whose key or value is no plain value.
    pub fn references(&self, table: Item, to: &mut Vec<(Item, Item)>) {
        self.entries_where(table, to, |&[key, value]| has_identity(key) || has_identity(value));
    }

    #[inline]
    fn entries_where(&self, table: Item, to: &mut Vec<(Item, Item)>, wanted: impl Fn(&[Raw; 2]) -> bool) {
        let mut entries: SmallVec<[[Raw; 2]; 8]> = self.table(table).raw_entries().filter(wanted).collect();
        let known = &mut *self.known.borrow_mut();
        // SAFETY: the table holds each key and value, and the collector does not run here.
        unsafe {
            entries.sort_unstable_by(|a, b| self.lua.rank(a[0]).compare(&self.lua.rank(b[0])));
            to.extend(entries.iter().map(|&[key, value]| (self.number(known, key), self.number(known, value))));
        }
    }

    /// Puts keys into the order of `pairs`.
    pub fn sort_keys(&self, keys: &mut [Item]) {
        // SAFETY: the pool holds each.
        keys.sort_by(|&a, &b| unsafe { self.lua.rank(self.raw_value(a)).compare(&self.lua.rank(self.raw_value(b))) });
    }

    pub fn get(&self, table: Item, key: Item) -> Item {
        // SAFETY: the table holds it.
        unsafe { self.add_raw(self.table(table).get_raw(self.raw_value(key))) }
    }

    /// `key` is one that a table has had.
    pub fn set(&self, table: Item, key: Item, value: Item) {
        self.table(table).set_object(self.value(key), self.value(value));
    }

    pub fn metatable(&self, table: Item) -> Item {
        // SAFETY: the pool holds the table, which holds its metatable.
        unsafe {
            let metatable = raw::ruleyard_metatable(self.lua.main.get(), &self.raw_value(table));
            if metatable.is_null() { Item::NIL } else { self.add_raw(Raw::object(metatable, tag::TABLE)) }
        }
    }

    pub fn set_metatable(&self, table: Item, metatable: Item) {
        if metatable.is_nil() {
            // SAFETY: it is a table that the pool holds.
            unsafe { ruleyard_clear_metatable(self.object(table, tag::TABLE)) };
        } else {
            self.table(table).with_metatable(&self.table(metatable));
        }
    }
}
