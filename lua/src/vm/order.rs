//! The order of keys, which is the same in every process: numbers upwards, booleans, strings by their bytes, and then
//! all else from the oldest.

use std::cmp::Ordering;

use smallvec::SmallVec;

use super::anchor::Own;
use super::heap::age_of;
use super::raw::{self, Raw, THREAD_OFFSET, tag};
use super::{Function, Lua, Table, ToLua, Value};

/// What orders a key. It is good for as long as the [`Raw`] that it was made from.
#[derive(Clone, Copy)]
pub(super) enum Rank<'a> {
    Integer(i64),
    Number(f64),
    Boolean(bool),
    String(&'a [u8]),
    Age(i64),
}

impl Rank<'_> {
    #[inline(always)]
    pub fn compare(&self, other: &Self) -> Ordering {
        let class = |rank: &Self| match rank {
            Self::Integer(_) | Self::Number(_) => 0,
            Self::Boolean(_) => 1,
            Self::String(_) => 2,
            Self::Age(_) => 3,
        };
        match (*self, *other) {
            // Most keys differ in their first byte, which saves a call.
            (Self::String(a), Self::String(b)) => a.first().cmp(&b.first()).then_with(|| a.cmp(b)),
            (Self::Integer(a), Self::Integer(b)) | (Self::Age(a), Self::Age(b)) => a.cmp(&b),
            (Self::Number(a), Self::Number(b)) => a.total_cmp(&b),
            (Self::Integer(a), Self::Number(b)) => compare_mixed(a, b).unwrap_or(Ordering::Less),
            (Self::Number(a), Self::Integer(b)) => compare_mixed(b, a).unwrap_or(Ordering::Less).reverse(),
            (Self::Boolean(a), Self::Boolean(b)) => a.cmp(&b),
            _ => class(self).cmp(&class(other)),
        }
    }
}

/// Exactly, though not every integer is a float.
fn compare_mixed(whole: i64, number: f64) -> Option<Ordering> {
    Some((whole as f64).partial_cmp(&number)?.then_with(|| i128::from(whole).cmp(&(number as i128))))
}

/// The integer that equals a float, if there is one.
#[inline]
pub(crate) fn exact_integer(number: f64) -> Option<i64> {
    (number.fract() == 0.0 && (i64::MIN as f64..-(i64::MIN as f64)).contains(&number)).then_some(number as i64)
}

/// How Lua orders two numbers. `None` if one is NaN, or no number.
#[inline]
pub(crate) fn compare_numbers(a: &Value, b: &Value) -> Option<Ordering> {
    match (a, b) {
        (Value::Integer(a), Value::Integer(b)) => Some(a.cmp(b)),
        (Value::Number(a), Value::Number(b)) => a.partial_cmp(b),
        (&Value::Integer(a), &Value::Number(b)) => compare_mixed(a, b),
        (&Value::Number(a), &Value::Integer(b)) => compare_mixed(b, a).map(Ordering::reverse),
        _ => None,
    }
}

/// The caller passes a live value, upvalue or prototype.
pub(super) unsafe fn age(value: Raw) -> i64 {
    // SAFETY: these types point to their block, or for a coroutine just past its start.
    unsafe {
        match value.tag {
            tag::TABLE | tag::LUA_CLOSURE | tag::C_CLOSURE | tag::USERDATA | tag::UPVALUE => {
                age_of(value.payload.pointer) as i64
            }
            tag::THREAD => age_of(value.payload.pointer.byte_sub(THREAD_OFFSET)) as i64,
            _ => 0,
        }
    }
}

impl Lua {
    /// A number that is greater for a table, closure, coroutine or userdata made later; 0 for anything else.
    pub fn age(&self, value: &Value) -> i64 {
        // SAFETY: `value` keeps it alive.
        unsafe { age(value.raw(self)) }
    }

    /// The age and the value of the variable that is a Lua function's upvalue, from 1; `None` if there is none.
    pub fn upvalue(&self, function: &Function, index: i64) -> Option<(i64, Value<'_>)> {
        let state = self.current.get();
        let (tag::LUA_CLOSURE, Ok(index @ 1..=255)) = (function.raw(self).tag, i32::try_from(index)) else {
            return None;
        };
        self.make_room(state, 2).and_then(|()| self.push(state, function)).ok()?;
        // SAFETY: the id of a Lua function's upvalue is the block of that variable, which `function` keeps alive. There
        // is room for the value, which is pushed whenever there is an id.
        unsafe {
            let id = mlua_sys::lua_upvalueid(state, -1, index);
            let upvalue = (!id.is_null()).then(|| {
                mlua_sys::lua_getupvalue(state, -1, index);
                (age_of(id) as i64, self.pop(state))
            });
            self.pop(state);
            upvalue
        }
    }

    /// What stands for the age of some functions, as keys: one written in C has none, and one that a save has put in
    /// the place of another keeps that one's.
    pub fn ranks(&self) -> Table<'_> {
        self.own_table(Own::Ranks)
    }

    /// The caller passes a live value, and uses the result only while that lives.
    #[inline(always)]
    pub(super) unsafe fn rank<'a>(&self, key: Raw) -> Rank<'a> {
        // SAFETY: the tag says which field was written.
        unsafe {
            match key.tag {
                tag::INTEGER => Rank::Integer(key.payload.integer),
                tag::NUMBER => Rank::Number(key.payload.number),
                tag::FALSE | tag::TRUE => Rank::Boolean(key.tag == tag::TRUE),
                tag::SHORT_STRING | tag::LONG_STRING => Rank::String(raw::string_bytes(key.payload.pointer)),
                tag::LUA_CLOSURE | tag::C_CLOSURE | tag::C_FUNCTION => {
                    Rank::Age(self.ranks().get_raw(key).as_integer().unwrap_or_else(|| age(key)))
                }
                _ => Rank::Age(age(key)),
            }
        }
    }

    /// A new list of the keys of a table, in order. It leaves no trace on the table.
    pub fn keys(&self, table: &Table) -> Table<'_> {
        // SAFETY: the table holds each key, and the collector does not run here.
        unsafe {
            let mut keys: SmallVec<[(Rank, Raw); 16]> = SmallVec::new();
            keys.extend(table.raw_entries().map(|[key, _]| (self.rank(key), key)));
            keys.sort_unstable_by(|a, b| a.0.compare(&b.0));
            let list = self.table_with_capacity(keys.len(), 0);
            (1..).zip(&keys).for_each(|(index, &(_, key))| list.set_index_raw(index, key));
            list
        }
    }
}
