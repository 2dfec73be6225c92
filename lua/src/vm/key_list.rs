//! `pairs` and `next`, in the order of `order.rs`.
//!
//! A large table keeps a key list, so that it need not be sorted or searched again. `c/tables.h` notes there each key
//! that the table gains. A key that it has lost is found out by looking.

use std::cmp::Ordering;

use super::anchor::Own;
use super::raw::{self, Raw};
use super::{Frame, Lua, Outcome, Table, ToLua, Value, exact_integer};
use crate::error::{Error, Result};

/// A table with room for no more entries than this is quicker to search than to keep a list for.
const MAX_UNLISTED: usize = 32;

/// How many keys the table has gained since they were sorted; -1 if that is not known.
const ADDED_COUNT: i64 = 1;
/// How many of those have been put into a binary heap, with the least first.
const HEAP_SIZE: i64 = 2;
/// The keys in order. It is never changed, since iterators share it.
const SORTED: i64 = 3;
/// The index in that before which every key has gone.
const FIRST_LIVE: i64 = 4;
/// The sorted keys that a traversal by `next` is going through, and the index of the one that it gave last.
const TRAVERSED: i64 = 5;
const CURSOR: i64 = 6;
const FIRST_ADDED: i64 = 7;

/// What is kept for one table: a Lua table with the slots above.
struct KeyList<'a> {
    lua: &'a Lua,
    table: &'a Table<'a>,
    slots: Table<'a>,
}

impl<'a> KeyList<'a> {
    #[inline]
    fn find(table: &'a Table<'a>) -> Option<Self> {
        let lua = table.0.lua;
        // SAFETY: `table` keeps it alive.
        if unsafe { raw::ruleyard_has_key_list(table.0.pointer) } == 0 {
            return None;
        }
        Some(Self { lua, table, slots: lua.own_table(Own::KeyLists).get(table).into_table()? })
    }

    fn of(table: &'a Table<'a>) -> Self {
        Self::find(table).unwrap_or_else(|| {
            let lua = table.0.lua;
            let slots = lua.list([-1_i64; CURSOR as usize]);
            lua.own_table(Own::KeyLists).set_object(table, &slots);
            // SAFETY: the list has the count that `c/tables.h` reads, in its array part.
            unsafe { raw::ruleyard_start_key_list(table.0.pointer) };
            Self { lua, table, slots }
        })
    }

    fn number(&self, slot: i64) -> i64 {
        self.slots.get_index_raw(slot).as_integer().unwrap_or(-1)
    }

    fn list(&self, slot: i64) -> Option<Table<'a>> {
        self.slots.get_index(slot).into_table()
    }

    fn sort(&self) -> Table<'a> {
        let sorted = self.lua.keys(self.table);
        for slot in (FIRST_ADDED..).take_while(|&slot| !self.slots.get_index_raw(slot).is_nil()) {
            self.slots.set_index(slot, Value::Nil);
        }
        self.slots.set_index(SORTED, &sorted);
        for (slot, value) in [(ADDED_COUNT, 0_i64), (HEAP_SIZE, 0), (FIRST_LIVE, 1)] {
            self.slots.set_index(slot, value);
        }
        sorted
    }

    /// The sorted keys, unless the table has gained any since.
    fn complete(&self) -> Option<Table<'a>> {
        self.list(SORTED).filter(|_| self.number(ADDED_COUNT) == 0 && self.number(HEAP_SIZE) == 0)
    }

    /// Just the keys that the table now has, in order.
    fn exact(&self) -> Table<'a> {
        let has_lost_none = |sorted: &Table| sorted.len() == self.table.raw_entries().count();
        self.complete().filter(has_lost_none).unwrap_or_else(|| self.sort())
    }

    fn compare(&self, a: Raw, b: Raw) -> Ordering {
        // SAFETY: callers pass keys that a list or the stack holds.
        unsafe { self.lua.rank(a).compare(&self.lua.rank(b)) }
    }

    fn added(&self, index: i64) -> Raw {
        self.slots.get_index_raw(FIRST_ADDED + index)
    }

    fn set_added(&self, index: i64, key: Raw) {
        // SAFETY: callers pass nil or a key that they have just read from the list, and the collector has not run.
        unsafe { self.slots.set_index_raw(FIRST_ADDED + index, key) };
    }

    /// The least of the added keys that the table still has, or nil.
    fn least_added(&self) -> Raw {
        let mut size = self.number(ADDED_COUNT);
        if size == 0 {
            return Raw::NIL;
        }
        for mut index in self.number(HEAP_SIZE)..size {
            let key = as_stored(self.added(index));
            while index > 0 && self.compare(key, self.added((index - 1) / 2)).is_lt() {
                self.set_added(index, self.added((index - 1) / 2));
                index = (index - 1) / 2;
            }
            self.set_added(index, key);
        }
        while size > 0 && self.table.get_raw(self.added(0)).is_nil() {
            size -= 1;
            let key = self.added(size);
            let mut index = 0;
            while let Some(child) =
                (2 * index + 1..size.min(2 * index + 3)).min_by(|&a, &b| self.compare(self.added(a), self.added(b)))
                && self.compare(self.added(child), key).is_lt()
            {
                self.set_added(index, self.added(child));
                index = child;
            }
            self.set_added(index, key);
            self.set_added(size, Raw::NIL);
        }
        self.slots.set_index(ADDED_COUNT, size);
        self.slots.set_index(HEAP_SIZE, size);
        if size == 0 { Raw::NIL } else { self.added(0) }
    }

    /// The table's first key, or nil.
    fn first(&self) -> Raw {
        let sorted = self.list(SORTED).filter(|_| self.number(ADDED_COUNT) >= 0).unwrap_or_else(|| self.sort());
        let (index, key) = first_live(self.table, &sorted, self.number(FIRST_LIVE));
        self.slots.set_index(FIRST_LIVE, index);
        let added = self.least_added();
        if key.is_nil() || (!added.is_nil() && self.compare(added, key).is_lt()) { added } else { key }
    }

    /// The key after `key`, or nil. A traversal that is under way does not see the keys that are added during it.
    fn after(&self, key: Raw) -> Raw {
        let cursor = self.number(CURSOR);
        let is_at_cursor = |keys: &Table| cursor > 0 && self.compare(keys.get_index_raw(cursor), key).is_eq();
        let (keys, from) = match self.list(TRAVERSED) {
            Some(keys) if is_at_cursor(&keys) => (keys, cursor + 1),
            traversed => {
                let still_good = |keys: &Table| self.complete().is_some_and(|sorted| sorted.is(keys));
                let keys = traversed.filter(still_good).unwrap_or_else(|| self.exact());
                self.slots.set_index(TRAVERSED, &keys);
                let from = self.index_after(&keys, key);
                (keys, from)
            }
        };
        let (index, next) = first_live(self.table, &keys, from);
        self.slots.set_index(CURSOR, index);
        if next.is_nil() {
            self.end_traversal();
        }
        next
    }

    fn index_after(&self, keys: &Table, key: Raw) -> i64 {
        let mut range = 1..keys.len() as i64 + 1;
        while !range.is_empty() {
            let middle = range.start.midpoint(range.end);
            if self.compare(keys.get_index_raw(middle), key).is_le() {
                range.start = middle + 1;
            } else {
                range.end = middle;
            }
        }
        range.start
    }

    fn end_traversal(&self) {
        self.slots.set_index(TRAVERSED, false);
    }
}

/// A float that is a whole number is stored as an integer.
fn as_stored(key: Raw) -> Raw {
    key.as_float().and_then(exact_integer).map_or(key, Raw::integer)
}

/// The first of `keys`, from the index `from`, that the table has; or the index past their end, and nil.
#[inline(always)]
fn first_live(table: &Table, keys: &Table, mut from: i64) -> (i64, Raw) {
    loop {
        let key = keys.get_index_raw(from);
        if key.is_nil() || !table.get_raw(key).is_nil() {
            return (from, key);
        }
        from += 1;
    }
}

/// Returns a key that the table holds and its value, or nil for nil.
#[inline(always)]
fn give_entry(frame: Frame, table: &Table, key: Raw) -> Result<Outcome> {
    if key.is_nil() {
        return frame.give(Value::Nil);
    }
    // SAFETY: the table holds the two, and pushing does not run the collector.
    unsafe {
        frame.push(frame.lua().wrap(key, false))?;
        frame.give(frame.lua().wrap(table.get_raw(key), false))
    }
}

/// `next(t)` costs little however large the table is, and so does each step of a traversal.
pub(crate) fn next(frame: Frame, table: &Table) -> Result<Outcome> {
    let lua = frame.lua();
    let key = frame.get(1).raw(lua);
    if key.as_float().is_some_and(f64::is_nan) {
        return Err(Error::library("invalid key to 'next'"));
    }
    if !key.is_nil() {
        return give_entry(frame, table, KeyList::of(table).after(as_stored(key)));
    }
    if let Some(list) = KeyList::find(table) {
        list.end_traversal();
    }
    let first = if table.capacity() > MAX_UNLISTED {
        KeyList::of(table).first()
    } else {
        // SAFETY: the table holds each key, and the collector does not run here.
        let ranked = table.raw_entries().map(|[key, _]| (unsafe { lua.rank(key) }, key));
        ranked.min_by(|a, b| a.0.compare(&b.0)).map_or(Raw::NIL, |(_, key)| key)
    };
    give_entry(frame, table, first)
}

/// Takes the keys once and reads the values as it goes, so it skips removed keys and ignores added ones.
pub(crate) fn pairs(frame: Frame) -> Result<Outcome> {
    let lua = frame.lua();
    let own = lua.metatable(frame.get(0)).map(|metatable| metatable.get("__pairs"));
    if let Some(own) = own.filter(Value::is_truthy) {
        return frame.tail_call(own, &[&frame.get(0)]);
    }
    let table = frame.table(0, "pairs")?;
    let mut count = 0_i64;
    let is_list = table.raw_entries().all(|[key, _]| {
        count += 1;
        key.as_integer() == Some(count)
    });
    let iterator = if is_list {
        lua.closure(step_through_list, &[&table, &0_i64, &count])
    } else {
        let is_large = table.capacity() > MAX_UNLISTED;
        let keys = if is_large { KeyList::of(&table).exact() } else { lua.keys(&table) };
        lua.closure(step_through_keys, &[&table, &0_i64, &keys])
    };
    frame.push(iterator)?;
    frame.push(&table)?;
    frame.give(Value::Nil)
}

fn step_through_list(frame: Frame) -> Result<Outcome> {
    let (Value::Table(table), Value::Integer(last), Value::Integer(count)) =
        (frame.upvalue(0), frame.upvalue(1), frame.upvalue(2))
    else {
        return frame.done();
    };
    let index = (last + 1..=count).find(|&index| !table.get_index_raw(index).is_nil());
    frame.set_integer_upvalue(1, index.unwrap_or(count));
    give_entry(frame, &table, index.map_or(Raw::NIL, Raw::integer))
}

fn step_through_keys(frame: Frame) -> Result<Outcome> {
    let (Value::Table(table), Value::Integer(last), Value::Table(keys)) =
        (frame.upvalue(0), frame.upvalue(1), frame.upvalue(2))
    else {
        return frame.done();
    };
    let (index, key) = first_live(&table, &keys, last + 1);
    frame.set_integer_upvalue(1, index);
    give_entry(frame, &table, key)
}
