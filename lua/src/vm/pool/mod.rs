//! Values by number, for work on the whole heap at once, as a reload does.
//!
//! A pool keeps each value that it has numbered alive, in a list that no Lua code can reach. So an [`Item`] is plain
//! data: it can be copied, compared and used as an index, and stays good while scripts and the collector run. Variables
//! and prototypes, which are no values to Lua, have numbers too.

mod addresses;
mod functions;
mod tables;

use std::cell::RefCell;
use std::collections::hash_map::Entry;
use std::ffi::c_void;
use std::hash::BuildHasher;

use ruleyard_runtime::DVec3;
use rustc_hash::{FxBuildHasher, FxHashMap};

use addresses::AddressMap;
pub(crate) use functions::Prototype;

use super::anchor::Own;
use super::raw::{self, Raw, tag};
use super::{Lua, Table, ToLua, Value, order};

/// A value of one [`Pool`]. Two are equal if `rawequal` and `math.type` cannot tell them apart, or both are NaN.
///
/// The numbers depend on where things lie in memory, so no order may depend on them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Item(u32);

impl Item {
    pub const NIL: Self = Self(0);
    /// With this bit, the others are a whole number, which needs no place in the list.
    const INTEGER: u32 = 1 << 31;

    /// The key of a list's item, from 1.
    pub fn position(position: usize) -> Self {
        Self(Self::INTEGER | position as u32)
    }

    /// The whole number that it is, if that is from 0 to 2³¹.
    pub fn as_position(self) -> Option<usize> {
        (self.0 & Self::INTEGER != 0).then_some((self.0 ^ Self::INTEGER) as usize)
    }

    /// A small number, for all but [positions](Self::as_position), which give 0.
    pub fn index(self) -> usize {
        if self.0 & Self::INTEGER == 0 { self.0 as usize } else { 0 }
    }

    pub fn is_nil(self) -> bool {
        self == Self::NIL
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Type {
    Nil,
    Boolean,
    Number,
    String,
    Table,
    /// A function that is written in Lua.
    Closure,
    Native,
    Thread,
    Vector,
    Handle,
    OtherUserdata,
    /// A local that a function has captured.
    Variable,
    /// The code that the closures of one function share.
    Prototype,
}

impl Type {
    /// Whether values of it are known by what they are, and not by which they are.
    pub fn is_plain(self) -> bool {
        matches!(self, Self::Nil | Self::Boolean | Self::Number | Self::String)
    }
}

#[derive(Default)]
struct Known {
    values: Vec<Raw>,
    types: Vec<Type>,
    /// By address, which no other can take while the pool holds it.
    objects: AddressMap,
    /// By tag and bits; a long string, by a hash of its bytes.
    others: FxHashMap<(u8, u64), Item>,
}

pub(crate) struct Pool<'a> {
    lua: &'a Lua,
    /// Each value at its number.
    list: Table<'a>,
    known: RefCell<Known>,
}

impl Lua {
    /// A pool that starts with what the last one [kept](Keeping), under the same numbers.
    pub fn pool(&self) -> Pool<'_> {
        // SAFETY: a root is alive.
        let kept = unsafe { self.wrap(self.own(Own::KeptPool), true) }.into_table().unwrap_or_else(|| self.table());
        let count = kept.len();
        // A save declares about as many values again. Growing would copy them all.
        let capacity = 2 * count + count / 8;
        let pool = Pool { lua: self, list: self.table_with_capacity(capacity, 0), known: RefCell::default() };
        {
            let known = &mut *pool.known.borrow_mut();
            known.values.push(Raw::NIL);
            known.types.push(Type::Nil);
            known.values.reserve(capacity);
            for index in 1..=count {
                // SAFETY: the kept list holds it.
                unsafe { pool.number(known, kept.get_index_raw(index as i64)) };
            }
        }
        pool
    }
}

impl<'a> Pool<'a> {
    pub fn add(&self, value: impl ToLua) -> Item {
        // SAFETY: it has just been made, or is held by the caller.
        unsafe { self.add_raw(value.raw(self.lua)) }
    }

    /// The caller passes a live value, upvalue or prototype of this state.
    unsafe fn add_raw(&self, value: Raw) -> Item {
        // SAFETY: as above.
        unsafe { self.number(&mut self.known.borrow_mut(), value) }
    }

    /// The caller passes a live value, upvalue or prototype of this state.
    #[inline]
    unsafe fn number(&self, known: &mut Known, value: Raw) -> Item {
        let next = Item(known.values.len() as u32);
        // SAFETY: the tag says which field was written, and the pool keeps alive each string that it has.
        let found = unsafe {
            let mut other = |bits: u64| *known.others.entry((value.tag, bits)).or_insert(next);
            match value.tag {
                _ if value.is_nil() => Item::NIL,
                tag::FALSE | tag::TRUE => other(0),
                tag::INTEGER => match value.payload.integer {
                    whole @ 0..0x8000_0000 => Item::position(whole as usize),
                    whole => other(whole as u64),
                },
                tag::NUMBER if value.payload.number.is_nan() => other(u64::MAX),
                tag::NUMBER => other(value.payload.number.to_bits()),
                tag::C_FUNCTION | tag::POINTER => other(value.payload.pointer.addr() as u64),
                tag::LONG_STRING => known.long_string(raw::string_bytes(value.payload.pointer), next),
                _ => known.objects.get_or_insert(value.payload.pointer.addr(), next),
            }
        };
        if found == next {
            known.values.push(value);
            // SAFETY: the caller passes a live value, and no Lua code can reach the list.
            unsafe {
                known.types.push(self.type_of_raw(value));
                self.list.set_index_raw(next.0.into(), value);
            }
        }
        found
    }

    /// The caller passes a live value, upvalue or prototype of this state.
    unsafe fn type_of_raw(&self, value: Raw) -> Type {
        match value.tag {
            tag::FALSE | tag::TRUE => Type::Boolean,
            tag::INTEGER | tag::NUMBER => Type::Number,
            tag::SHORT_STRING | tag::LONG_STRING => Type::String,
            tag::TABLE => Type::Table,
            tag::LUA_CLOSURE => Type::Closure,
            tag::C_FUNCTION | tag::C_CLOSURE => Type::Native,
            tag::THREAD => Type::Thread,
            tag::UPVALUE => Type::Variable,
            tag::PROTOTYPE => Type::Prototype,
            // SAFETY: as above.
            _ => match unsafe { self.lua.wrap(value, false) } {
                value if value.id().is_some() => Type::Handle,
                value if value.read::<DVec3>().is_some() => Type::Vector,
                _ => Type::OtherUserdata,
            },
        }
    }

    fn raw(&self, item: Item) -> Raw {
        item.as_position().map_or_else(|| self.known.borrow().values[item.index()], |whole| Raw::integer(whole as i64))
    }

    /// For what is to be stored where Lua code can see it.
    fn raw_value(&self, item: Item) -> Raw {
        let value = self.raw(item);
        assert!(!matches!(value.tag, tag::UPVALUE | tag::PROTOTYPE), "it is no value");
        value
    }

    fn object(&self, item: Item, tag: u8) -> *mut c_void {
        self.raw(item).as_object(tag).expect("the caller knows its type")
    }

    /// Nil for a variable or a prototype.
    pub fn value(&self, item: Item) -> Value<'a> {
        // SAFETY: the pool holds it.
        unsafe { self.lua.wrap(self.raw(item), true) }
    }

    #[inline]
    pub fn type_of(&self, item: Item) -> Type {
        if item.as_position().is_some() { Type::Number } else { self.known.borrow().types[item.index()] }
    }

    /// Greater for a table, closure, coroutine, userdata or variable that was made later; 0 for anything else.
    pub fn age(&self, item: Item) -> i64 {
        // SAFETY: the pool holds it.
        unsafe { order::age(self.raw(item)) }
    }

    /// Starts on the list of what the next pool is to have.
    pub fn keeping(&self) -> Keeping<'_, 'a> {
        Keeping { pool: self, numbers: vec![Item::NIL; self.known.borrow().values.len()], kept: Vec::new() }
    }
}

impl Known {
    /// The number of the long string with these bytes, which is `next` if there is none yet.
    fn long_string(&mut self, bytes: &[u8], next: Item) -> Item {
        let mut hash = FxBuildHasher.hash_one(bytes);
        loop {
            match self.others.entry((tag::LONG_STRING, hash)) {
                Entry::Vacant(entry) => return *entry.insert(next),
                Entry::Occupied(entry) => {
                    // SAFETY: it is a string that the pool holds.
                    if unsafe { raw::string_bytes(self.values[entry.get().index()].payload.pointer) } == bytes {
                        return *entry.get();
                    }
                }
            }
            hash = hash.wrapping_add(1);
        }
    }
}

/// What a pool hands on to the next. It lies in the heap meanwhile, so a copy of the heap has its own.
pub(crate) struct Keeping<'p, 'a> {
    pool: &'p Pool<'a>,
    numbers: Vec<Item>,
    kept: Vec<Item>,
}

impl Keeping<'_, '_> {
    /// The number that an item will have in the next pool.
    pub fn keep(&mut self, item: Item) -> Item {
        let index = item.index();
        if index == 0 {
            return item;
        }
        if self.numbers[index].is_nil() {
            self.kept.push(item);
            self.numbers[index] = Item(self.kept.len() as u32);
        }
        self.numbers[index]
    }

    pub fn finish(self) {
        let lua = self.pool.lua;
        let list = lua.table_with_capacity(self.kept.len(), 0);
        // SAFETY: the pool holds each, and no Lua code can reach the list.
        (1..).zip(&self.kept).for_each(|(index, &item)| unsafe { list.set_index_raw(index, self.pool.raw(item)) });
        lua.set_own(Own::KeptPool, list);
    }
}
