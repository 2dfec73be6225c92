//! Tables. Nothing here runs a metamethod.

use std::ffi::c_void;

use super::anchor::{Own, Ref};
use super::raw::{self, Raw, tag};
use super::{Lua, Native, ToLua, Value};
use crate::error::{Error, Result};

/// Lua raises an error for a table with room for 2³⁰ or more, and this is only ever a first guess.
const MAX_RESERVED: usize = 1 << 26;

#[derive(Clone)]
pub(crate) struct Table<'a>(pub(super) Ref<'a>);

/// What a table has at an index, read only when it is stored or passed on, which saves holding it.
pub(crate) struct Item<'a>(&'a Table<'a>, i64);

impl ToLua for Item<'_> {
    #[inline(always)]
    fn raw(&self, lua: &Lua) -> Raw {
        self.0.raw(lua);
        let item = self.0.get_index_raw(self.1);
        if item.is_nil() { Raw::NIL } else { item }
    }
}

impl Lua {
    /// The caller passes a live table of this state.
    #[inline(always)]
    pub(super) unsafe fn wrap_table(&self, table: *mut c_void) -> Table<'_> {
        // SAFETY: it is alive, and is anchored here.
        Table(unsafe { Ref::new(self, Raw::object(table, tag::TABLE), true) })
    }

    pub(super) fn own_table(&self, root: Own) -> Table<'_> {
        // SAFETY: a root is alive.
        unsafe { self.wrap_table(self.own(root).as_object(tag::TABLE).expect("`new` has made it")) }
    }

    pub fn table(&self) -> Table<'_> {
        self.table_with_capacity(0, 0)
    }

    #[inline]
    pub fn table_with_capacity(&self, items: usize, fields: usize) -> Table<'_> {
        let [items, fields] = [items, fields].map(|count| count.min(MAX_RESERVED) as u32);
        // SAFETY: the allocator refuses nothing while Rust runs.
        unsafe { self.wrap_table(raw::ruleyard_new_table(self.main.get(), items, fields)) }
    }

    pub fn list<T: ToLua>(&self, items: impl IntoIterator<Item = T>) -> Table<'_> {
        let items = items.into_iter();
        let list = self.table_with_capacity(items.size_hint().0, 0);
        (1..).zip(items).for_each(|(index, item)| list.set_index(index, item));
        list
    }

    /// The keys of many tables that are to be made by [`record`](Self::record).
    pub fn shape(&self, keys: &[&str]) -> Table<'_> {
        let shape = self.table_with_capacity(0, keys.len());
        keys.iter().enumerate().for_each(|(position, key)| shape.set_field(key, position));
        shape
    }

    /// A table with a value for each key of a [`shape`](Self::shape).
    #[inline(always)]
    pub fn record<const N: usize>(&self, shape: &Table, values: [&dyn ToLua; N]) -> Table<'_> {
        let mut raw_values = [Raw::NIL; N];
        for index in 0..N {
            raw_values[index] = values[index].raw(self);
        }
        // SAFETY: any table will do as a shape, and the collector has not run since the values were made.
        unsafe {
            let shape = shape.0.raw(self).payload.pointer;
            self.wrap_table(raw::ruleyard_new_record(self.main.get(), shape, raw_values.as_ptr(), N))
        }
    }

    /// For our own library. A script's `__mode` has no effect.
    pub fn table_with_weak_keys(&self) -> Table<'_> {
        self.table().with_metatable(&self.own_table(Own::WeakKeys))
    }

    pub fn table_with_weak_values(&self) -> Table<'_> {
        self.table().with_metatable(&self.own_table(Own::WeakValues))
    }

    /// The metatable of any value, whatever its `__metatable`.
    #[inline(always)]
    pub fn metatable(&self, value: impl ToLua) -> Option<Table<'_>> {
        // SAFETY: a metatable lives as long as what has it.
        unsafe {
            let metatable = raw::ruleyard_metatable(self.main.get(), &value.raw(self));
            (!metatable.is_null()).then(|| self.wrap_table(metatable))
        }
    }
}

impl<'a> Table<'a> {
    #[inline(always)]
    pub(super) fn get_raw(&self, key: Raw) -> Raw {
        // SAFETY: `self` keeps the table alive, and Lua gives a slot for any key.
        unsafe { Raw::read(raw::ruleyard_get(self.0.pointer, &key)) }
    }

    #[inline(always)]
    pub(super) fn get_index_raw(&self, index: i64) -> Raw {
        // SAFETY: as above.
        unsafe { Raw::read(raw::ruleyard_get_index(self.0.pointer, index)) }
    }

    /// The caller passes a live value of this state.
    #[inline]
    pub(super) unsafe fn set_index_raw(&self, index: i64, value: Raw) {
        // SAFETY: `self` keeps the table alive, and the allocator refuses nothing while Rust runs.
        unsafe { raw::ruleyard_set_index(self.0.lua.main.get(), self.0.pointer, index, &value) };
    }

    #[inline(always)]
    pub fn get(&self, key: impl ToLua) -> Value<'a> {
        // SAFETY: the table holds it.
        unsafe { self.0.lua.wrap(self.get_raw(key.raw(self.0.lua)), true) }
    }

    #[inline(always)]
    pub fn get_index(&self, index: i64) -> Value<'a> {
        // SAFETY: the table holds it.
        unsafe { self.0.lua.wrap(self.get_index_raw(index), true) }
    }

    #[inline(always)]
    pub fn item(&'a self, index: i64) -> Item<'a> {
        Item(self, index)
    }

    /// Fails for a key that is nil or NaN.
    pub fn set(&self, key: impl ToLua, value: impl ToLua) -> Result<()> {
        let lua = self.0.lua;
        let key = key.raw(lua);
        if key.is_nil() || key.as_float().is_some_and(f64::is_nan) {
            return Err(Error::new(format!("table index is {}", if key.is_nil() { "nil" } else { "NaN" })));
        }
        // SAFETY: the key is one that Lua takes, and the allocator refuses nothing while Rust runs.
        unsafe { raw::ruleyard_set(lua.main.get(), self.0.pointer, &key, &value.raw(lua)) };
        Ok(())
    }

    pub fn set_field(&self, name: &str, value: impl ToLua) {
        self.set_object(name, value);
    }

    pub fn set_functions(&self, functions: &[(&str, Native)]) {
        for &(name, native) in functions {
            self.set_field(name, self.0.lua.function(native));
        }
    }

    /// For a key that is known to be neither nil nor NaN.
    pub fn set_object(&self, key: impl ToLua, value: impl ToLua) {
        self.set(key, value).expect("the key is neither nil nor NaN");
    }

    #[inline(always)]
    pub fn set_index(&self, index: i64, value: impl ToLua) {
        // SAFETY: it has just been made, or is held by the caller.
        unsafe { self.set_index_raw(index, value.raw(self.0.lua)) };
    }

    /// What `rawlen` gives.
    pub fn len(&self) -> usize {
        // SAFETY: `self` keeps the table alive.
        unsafe { raw::ruleyard_length(self.0.pointer) as usize }
    }

    /// Its length, if it is a list with room for nothing more, as `{ 1, 2 }` is. That needs no look at its keys.
    #[inline]
    pub fn plain_list_length(&self) -> Option<usize> {
        let capacity = self.capacity();
        (1..=capacity as i64).all(|index| !self.get_index_raw(index).is_nil()).then_some(capacity)
    }

    /// How many entries it has room for, which is what going through it costs.
    pub(super) fn capacity(&self) -> usize {
        // SAFETY: `self` keeps the table alive.
        unsafe { raw::ruleyard_capacity(self.0.pointer) }
    }

    pub fn with_metatable(self, metatable: &Table) -> Self {
        let lua = self.0.lua;
        // SAFETY: both are live tables of one state.
        unsafe { raw::ruleyard_set_metatable(lua.main.get(), self.0.pointer, metatable.0.raw(lua).payload.pointer) };
        self
    }

    pub fn is(&self, other: &Table) -> bool {
        self.0.pointer == other.0.pointer
    }

    #[inline]
    pub(super) fn raw_entries(&self) -> impl Iterator<Item = [Raw; 2]> {
        let mut position = 0;
        std::iter::from_fn(move || {
            let mut entry = [Raw::NIL; 2];
            // SAFETY: `self` keeps the table alive, and any position is safe.
            let after = unsafe { raw::ruleyard_entry(self.0.lua.main.get(), self.0.pointer, position, &mut entry) };
            position = position.max(after);
            // SAFETY: both have been written.
            (after != 0).then(|| entry.each_ref().map(|slot| unsafe { Raw::read(slot) }))
        })
    }

    /// Its keys and values, in an order that differs from run to run.
    #[inline]
    pub fn entries(&self) -> impl Iterator<Item = (Value<'a>, Value<'a>)> {
        let lua = self.0.lua;
        // SAFETY: the table holds both, and they are anchored before the collector can run.
        self.raw_entries().map(move |[key, value]| unsafe { (lua.wrap(key, true), lua.wrap(value, true)) })
    }

    /// The values at 1, 2 and so on, up to the first nil.
    pub fn items(&self) -> impl Iterator<Item = Value<'a>> {
        (1..).map(|index| self.get_index(index)).take_while(|item| !item.is_nil())
    }
}
