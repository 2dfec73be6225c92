//! `table.sort`: a merge sort, since Lua's own is not stable and picks its pivots by the clock.
//!
//! It keeps all its state among its arguments, and has the trampoline call the comparison, which may therefore wait.

use std::cmp::Ordering;

use crate::error::Result;
use crate::vm::{Frame, Outcome, Table, Value, compare_numbers};

const LIST: usize = 0;
/// The script's comparison, or nil.
const BEFORE: usize = 1;
/// A Lua function that compares with `<`.
const LESS: usize = 2;
/// Two lists, which take turns to be merged from and into.
const BUFFERS: usize = 3;
/// The fields of [`Merge`].
const STATE: usize = 5;
const ANSWER: usize = 10;

/// Where the sort has got to: merging the two runs of `width` items from `start`, of which `left` and `right` are next.
struct Merge {
    count: i64,
    width: i64,
    start: i64,
    left: i64,
    right: i64,
}

/// `sorter(less, through_metamethods)` makes `table.sort`.
pub(super) fn sorter(frame: Frame) -> Result<Outcome> {
    frame.give(frame.lua().closure(sort, &[&frame.get(0), &frame.get(1)]))
}

fn sort(frame: Frame) -> Result<Outcome> {
    let list = frame.table(0, "sort")?;
    let before = frame.get(1);
    let lua = frame.lua();
    let has_any = |value: &Value, names: &[&str]| {
        lua.metatable(value).is_some_and(|metatable| names.iter().any(|name| !metatable.get(name).is_nil()))
    };
    if has_any(&frame.get(0), &["__len", "__index", "__newindex"]) {
        return frame.tail_call(frame.upvalue(1), &[&list, &before]);
    }
    if before.is_truthy() && before.as_function().is_none() && !has_any(&before, &["__call"]) && list.len() > 1 {
        return Err(frame.wrong_type(1, "sort", "function"));
    }
    begin(frame, &list, &frame.upvalue(0), list.len() as i64)
}

/// `merge_sort(list, before, less, count)` sorts the first items of a plain table.
pub(super) fn merge_sort(frame: Frame) -> Result<Outcome> {
    begin(frame, &frame.table(0, "sort")?, &frame.get(2), frame.get(3).as_integer().unwrap_or(0))
}

fn begin(frame: Frame, list: &Table, less: &Value, count: i64) -> Result<Outcome> {
    /// What a table takes for each item.
    const ITEM_BYTES: usize = 16;
    let lua = frame.lua();
    if count >= i32::MAX.into() {
        return Err(frame.bad_argument(0, "sort", "array too big"));
    }
    if count < 2 {
        return frame.done();
    }
    lua.reserve((count as usize).saturating_mul(2 * ITEM_BYTES))?;
    frame.push(list)?;
    frame.push(Some(frame.get(1)).filter(Value::is_truthy))?;
    frame.push(less)?;
    for _ in 0..2 {
        frame.push(lua.list((0..count as usize).map(|index| list.item(index as i64 + 1))))?;
    }
    [count, 1, 1, 1, 2].into_iter().try_for_each(|field| frame.push(field))?;
    frame.continue_with(go_on)
}

/// What `a < b` gives, if that needs no metamethod and raises no error.
#[inline]
fn is_less(a: &Value, b: &Value) -> Option<bool> {
    match (a, b) {
        (Value::String(a), Value::String(b)) => Some(a.as_bytes() < b.as_bytes()),
        _ => compare_numbers(a, b).map(Ordering::is_lt),
    }
}

fn go_on(frame: Frame) -> Result<Outcome> {
    let field = |index| frame.integer(STATE + index);
    let mut merge = Merge { count: field(0), width: field(1), start: field(2), left: field(3), right: field(4) };
    let mut answer = (frame.len() > ANSWER).then(|| frame.get(ANSWER).is_truthy());
    let before = frame.get(BEFORE);
    loop {
        let turn = merge.width.trailing_zeros() as usize % 2;
        let from = frame.table(BUFFERS + turn, "sort")?;
        if merge.width >= merge.count {
            let list = frame.table(LIST, "sort")?;
            (1..=merge.count).for_each(|index| list.set_index(index, from.item(index)));
            return frame.done();
        }
        let to = frame.table(BUFFERS + 1 - turn, "sort")?;
        let middle = (merge.start + merge.width).min(merge.count + 1);
        let stop = (merge.start + 2 * merge.width).min(merge.count + 1);
        while merge.left < middle || merge.right < stop {
            frame.lua().check_time()?;
            let takes_right = merge.right < stop
                && (merge.left >= middle || {
                    let compare_here = || is_less(&from.get_index(merge.right), &from.get_index(merge.left));
                    match answer.take().or_else(|| before.is_nil().then(compare_here)?) {
                        Some(is_before) => is_before,
                        None => return ask(frame, &merge, &from),
                    }
                });
            let index = merge.left + merge.right - middle;
            let taken = if takes_right { &mut merge.right } else { &mut merge.left };
            to.set_index(index, from.item(*taken));
            *taken += 1;
        }
        merge.start = stop;
        if stop > merge.count {
            merge.start = 1;
            merge.width *= 2;
        }
        merge.left = merge.start;
        merge.right = (merge.start + merge.width).min(merge.count + 1);
    }
}

/// Has the two next items compared, and the sort go on with the answer.
#[inline]
fn ask(frame: Frame, merge: &Merge, from: &Table) -> Result<Outcome> {
    for (field, value) in [merge.count, merge.width, merge.start, merge.left, merge.right].into_iter().enumerate() {
        frame.set_integer(STATE + field, value);
    }
    let comparison = frame.get(if frame.get(BEFORE).is_nil() { LESS } else { BEFORE });
    frame.call(comparison, &[&from.item(merge.right), &from.item(merge.left)], ANSWER as u8, go_on)
}
