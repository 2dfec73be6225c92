//! Lua calling Rust, all by way of one trampoline.

use std::any::Any;
use std::ffi::{CStr, c_int, c_void};
use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};

use mlua_sys as ffi;

use super::raw::{self, ClosureObject, Raw, tag};
use super::{Function, Lua, Table, ToLua, Value};
use crate::error::{Error, Result};

/// A function that Lua can call. It captures nothing: what it needs is in its upvalues, or in the state's owner.
pub(crate) type Native = for<'a> fn(Frame<'a>) -> Result<Outcome>;

/// A call from Lua: its arguments, counted from 0, and the way to answer it.
#[derive(Clone, Copy)]
pub(crate) struct Frame<'a> {
    lua: &'a Lua,
    state: *mut ffi::lua_State,
    count: usize,
}

/// What a [`Native`] asks the trampoline to do, once its own frame is gone.
#[derive(Clone, Copy)]
pub(crate) struct Outcome(Request);

#[derive(Clone, Copy)]
enum Request {
    /// Return all that has been pushed.
    Return,
    /// Call the top so many values but one, drop all but `keep` values below them, and go on with `then`.
    Call { arguments: c_int, results: c_int, keep: c_int, then: Native, yieldable: bool },
    /// Go on with what has been pushed as the arguments.
    Continue(Native),
    /// Have one of Lua's own functions answer, with what has been pushed as the arguments if anything has.
    Delegate(ffi::lua_CFunction),
    /// Raise the top value.
    Raise,
}

impl Lua {
    pub fn function(&self, native: Native) -> Function<'_> {
        self.closure(native, &[])
    }

    /// A function with upvalues of its own.
    pub fn closure(&self, native: Native, upvalues: &[&dyn ToLua]) -> Function<'_> {
        let count = upvalues.len() + 1;
        assert!(count <= 8);
        let mut values = [Raw::object(native as *mut c_void, tag::POINTER); 8];
        values[1..].iter_mut().zip(upvalues).for_each(|(slot, upvalue)| *slot = upvalue.raw(self));
        // SAFETY: the upvalues have just been made or are held by the caller, and making a closure cannot fail.
        let closure = unsafe {
            let closure = raw::ruleyard_new_closure(self.main.get(), enter, values.as_ptr(), count as c_int);
            self.wrap(Raw::object(closure, tag::C_CLOSURE), true)
        };
        closure.into_function().expect("a closure is a function")
    }

    /// For a live coroutine of this state.
    #[inline(always)]
    #[expect(clippy::unused_self, reason = "the borrow keeps the coroutine's heap alive")]
    pub(super) fn make_room(&self, state: *mut ffi::lua_State, values: usize) -> Result<()> {
        let fields = state.cast::<raw::State>();
        // SAFETY: callers pass a live coroutine. Growing its stack raises no error, and does not run the collector.
        let has_room = unsafe {
            (*(*fields).call).top.offset_from((*fields).top) >= values as isize
                || ffi::lua_checkstack(state, values.try_into().unwrap_or(c_int::MAX)) != 0
        };
        if has_room { Ok(()) } else { Err(Error::library("stack overflow")) }
    }

    #[inline(always)]
    pub(super) fn push(&self, state: *mut ffi::lua_State, value: impl ToLua) -> Result<()> {
        self.make_room(state, 1)?;
        // SAFETY: there is room, and the value has just been made or is held by the caller.
        unsafe { push_raw(state, value.raw(self)) };
        Ok(())
    }
}

/// The caller has made room, and passes a live value that is no empty slot.
#[inline]
pub(super) unsafe fn push_raw(state: *mut ffi::lua_State, value: Raw) {
    let state = state.cast::<raw::State>();
    // SAFETY: as above. A stack needs no write barrier.
    unsafe {
        value.write_to((*state).top);
        (*state).top = (*state).top.add(1);
    }
}

impl<'a> Frame<'a> {
    #[inline]
    pub fn lua(self) -> &'a Lua {
        self.lua
    }

    /// What [`Lua::set_owner`] was given.
    #[inline(always)]
    pub fn owner<T: Any>(self) -> &'a T {
        let owner = self.lua.owner.get().filter(|owner| owner.strong_count() > 0).expect("the state has its owner");
        // SAFETY: it is alive, and the call into Lua that led here holds it until after `'a`.
        unsafe { &*owner.as_ptr() }.downcast_ref().expect("the owner is of this type")
    }

    /// How many arguments there are.
    #[inline]
    pub fn len(self) -> usize {
        self.count
    }

    /// The stack may move whenever it grows or the collector runs, so this is not to be kept.
    #[inline]
    fn function_slot(self) -> *mut Raw {
        // SAFETY: only the innermost call's Rust code can be running, so the coroutine's call is this one.
        unsafe { (*(*self.state.cast::<raw::State>()).call).function }
    }

    #[inline(always)]
    fn argument_slot(self, index: usize) -> Option<*mut Raw> {
        (index < self.count).then(|| self.function_slot().wrapping_add(index + 1))
    }

    /// An argument, or nil.
    #[inline(always)]
    pub fn get(self, index: usize) -> Value<'a> {
        // SAFETY: the stack holds it for `'a`, since only an integer is ever overwritten.
        unsafe { self.lua.wrap(self.argument_slot(index).map_or(Raw::NIL, |slot| Raw::read(slot)), false) }
    }

    /// An argument of the standard function `name` that must be a table.
    #[inline(always)]
    pub fn table(self, index: usize, name: &str) -> Result<Table<'a>> {
        match self.get(index) {
            Value::Table(table) => Ok(table),
            _ => Err(self.wrong_type(index, name, "table")),
        }
    }

    /// The error of the standard function `name` for an argument that is not what it takes.
    #[cold]
    pub fn wrong_type(self, index: usize, name: &str, expected: &str) -> Error {
        let given = self.get(index);
        let own_name = self.lua.metatable(&given).and_then(|metatable| metatable.get("__name").into_string());
        let given = match &own_name {
            Some(name) => name.to_string_lossy(),
            None => if index < self.count { given.type_name() } else { "no value" }.into(),
        };
        self.bad_argument(index, name, format_args!("{expected} expected, got {given}"))
    }

    /// Worded as Lua's own library words it, where a call as a method does not count `self`.
    #[cold]
    pub fn bad_argument(self, index: usize, name: &str, problem: impl Display) -> Error {
        // SAFETY: level 0 is this call, and its name is a constant or belongs to its caller.
        let is_method = unsafe {
            let mut info: ffi::lua_Debug = std::mem::zeroed();
            ffi::lua_getstack(self.state, 0, &raw mut info);
            ffi::lua_getinfo(self.state, c"n".as_ptr(), &raw mut info);
            CStr::from_ptr(info.namewhat) == c"method"
        };
        Error::library(match index + usize::from(!is_method) {
            0 => format!("calling '{name}' on bad self ({problem})"),
            number => format!("bad argument #{number} to '{name}' ({problem})"),
        })
    }

    pub fn arguments(self, from: usize) -> impl Iterator<Item = Value<'a>> {
        (from..self.count).map(move |index| self.get(index))
    }

    /// An argument that is known to be an integer.
    #[inline(always)]
    pub fn integer(self, index: usize) -> i64 {
        // SAFETY: it is a slot of this call.
        self.argument_slot(index).and_then(|slot| unsafe { Raw::read(slot) }.as_integer()).unwrap_or(0)
    }

    /// Changes an argument that is an integer, which is how a function that [calls](Self::call) keeps its place.
    #[inline(always)]
    pub fn set_integer(self, index: usize, value: i64) {
        // SAFETY: it is a slot of this call.
        unsafe { overwrite_integer(self.argument_slot(index), value) };
    }

    #[inline(always)]
    fn upvalue_slot(self, index: usize) -> Option<*mut Raw> {
        // SAFETY: only `closure` makes functions that lead here, and their first upvalue is the trampoline's.
        unsafe {
            let closure = (*self.function_slot()).payload.pointer.cast::<ClosureObject>();
            let first = (&raw mut (*closure).upvalues).cast::<Raw>();
            (index + 1 < (*closure).upvalue_count.into()).then(|| first.add(index + 1))
        }
    }

    #[inline(always)]
    pub fn upvalue(self, index: usize) -> Value<'a> {
        // SAFETY: the running function holds it for `'a`, since only an integer is ever overwritten.
        unsafe { self.lua.wrap(self.upvalue_slot(index).map_or(Raw::NIL, |slot| Raw::read(slot)), false) }
    }

    /// Changes an upvalue that is an integer.
    #[inline]
    pub fn set_integer_upvalue(self, index: usize, value: i64) {
        // SAFETY: it is a slot of the running function.
        unsafe { overwrite_integer(self.upvalue_slot(index), value) };
    }

    /// Adds a result, or a value to keep over a [`call`](Self::call).
    #[inline(always)]
    pub fn push(self, value: impl ToLua) -> Result<()> {
        self.lua.push(self.state, value)
    }

    /// Returns all that has been pushed.
    #[inline]
    #[expect(clippy::unnecessary_wraps, clippy::unused_self, reason = "it is how a native ends")]
    pub fn done(self) -> Result<Outcome> {
        Ok(Outcome(Request::Return))
    }

    #[inline(always)]
    pub fn give(self, value: impl ToLua) -> Result<Outcome> {
        self.push(value).and_then(|()| self.done())
    }

    /// Has the trampoline run `then`, with what has been pushed as its arguments.
    #[expect(clippy::unnecessary_wraps, clippy::unused_self, reason = "it is how a native ends")]
    pub fn continue_with(self, then: Native) -> Result<Outcome> {
        Ok(Outcome(Request::Continue(then)))
    }

    /// Has the function of Lua's own library that is the first upvalue answer this very call, so that its errors name
    /// the script's call and line. If anything has been pushed, that takes the place of the arguments.
    #[inline]
    #[expect(clippy::unnecessary_wraps, reason = "it is how a native ends")]
    pub fn delegate(self) -> Result<Outcome> {
        let function = self.upvalue(0).raw(self.lua).as_object(tag::C_FUNCTION).expect("it is one of Lua's own");
        // SAFETY: a value with that tag is such a function, and has no upvalues to miss.
        Ok(Outcome(Request::Delegate(unsafe { std::mem::transmute::<*mut c_void, ffi::lua_CFunction>(function) })))
    }

    /// Has the trampoline call a function, and then run `then` with the first `keep` of the arguments and pushed
    /// values, followed by the function's first result. An error in it passes by as through any of Lua's functions.
    #[inline(always)]
    pub fn call(self, function: impl ToLua, arguments: &[&dyn ToLua], keep: u8, then: Native) -> Result<Outcome> {
        self.request(function, arguments, keep, 1, then)
    }

    /// Has the trampoline return all that a function returns.
    pub fn tail_call(self, function: impl ToLua, arguments: &[&dyn ToLua]) -> Result<Outcome> {
        self.request(function, arguments, 0, ffi::LUA_MULTRET, |frame| {
            frame.arguments(0).try_for_each(|result| frame.push(result)).and_then(|()| frame.done())
        })
    }

    #[inline(always)]
    fn request(
        self,
        function: impl ToLua,
        arguments: &[&dyn ToLua],
        keep: u8,
        results: c_int,
        then: Native,
    ) -> Result<Outcome> {
        self.push(function)?;
        for argument in arguments {
            self.push(argument)?;
        }
        Ok(Outcome(Request::Call {
            arguments: arguments.len() as c_int,
            results,
            keep: keep.into(),
            then,
            yieldable: true,
        }))
    }
}

impl Outcome {
    /// Forbids the function that is to be called to yield.
    pub fn without_yielding(mut self) -> Self {
        if let Request::Call { yieldable, .. } = &mut self.0 {
            *yieldable = false;
        }
        self
    }
}

#[inline]
unsafe fn overwrite_integer(slot: Option<*mut Raw>, value: i64) {
    // SAFETY: the caller passes a live slot. An integer keeps nothing alive, and needs no write barrier.
    unsafe {
        let slot = slot.filter(|&slot| (*slot).tag == tag::INTEGER).expect("the slot holds an integer");
        (*slot).payload.integer = value;
    }
}

/// How many values the running call has on its stack.
#[inline]
unsafe fn height(state: *mut ffi::lua_State) -> c_int {
    let state = state.cast::<raw::State>();
    // SAFETY: the caller passes a running coroutine.
    unsafe { (*state).top.offset_from((*(*state).call).function) as c_int - 1 }
}

/// Drops what lies between the top `count` values of the running call and its first `keep`, which do not overlap.
#[inline]
unsafe fn move_down(state: *mut ffi::lua_State, count: c_int, keep: c_int) {
    let state = state.cast::<raw::State>();
    // SAFETY: all of these slots are the running call's.
    unsafe {
        let from = (*state).top.sub(count as usize);
        let to = (*(*state).call).function.add(keep as usize + 1);
        (0..count as usize).for_each(|offset| Raw::read(from.add(offset)).write_to(to.add(offset)));
        (*state).top = to.add(count as usize);
    }
}

unsafe extern "C-unwind" fn enter(state: *mut ffi::lua_State) -> c_int {
    // SAFETY: `closure` made the running function, with a `Native` as its first upvalue.
    unsafe {
        let closure = (*(*(*state.cast::<raw::State>()).call).function).payload.pointer.cast::<ClosureObject>();
        let native = (*(&raw const (*closure).upvalues).cast::<Raw>()).payload.pointer;
        trampoline(state, std::mem::transmute::<*mut c_void, Native>(native))
    }
}

unsafe extern "C-unwind" fn after_yield(state: *mut ffi::lua_State, _: c_int, then: ffi::lua_KContext) -> c_int {
    // SAFETY: the trampoline passed a `Native` as the context.
    unsafe {
        trampoline(state, std::mem::transmute::<*const (), Native>(std::ptr::with_exposed_provenance(then as usize)))
    }
}

/// Lua may jump out of this frame, so it holds nothing that needs dropping.
#[inline]
unsafe fn trampoline(state: *mut ffi::lua_State, mut native: Native) -> c_int {
    // SAFETY: Lua has called us on `state`. A request is checked against the stack, since it may be a stale one.
    unsafe {
        let lua = Lua::of(state);
        loop {
            let count = height(state);
            lua.current.set(state);
            lua.with_heap(|heap| heap.enforcing = false);
            let request = run(native, Frame { lua, state, count: count as usize });
            lua.with_heap(|heap| heap.enforcing = true);
            match request {
                Request::Return => return height(state) - count,
                Request::Continue(then) => {
                    move_down(state, height(state) - count, 0);
                    native = then;
                }
                Request::Delegate(function) => {
                    if height(state) > count {
                        move_down(state, height(state) - count, 0);
                    }
                    ffi::luaL_checkstack(state, ffi::LUA_MINSTACK, std::ptr::null());
                    return function(state);
                }
                Request::Call { arguments, results, keep, then, yieldable } if height(state) > keep + arguments => {
                    move_down(state, arguments + 1, keep);
                    let context = (then as *const ()).expose_provenance() as ffi::lua_KContext;
                    ffi::lua_callk(state, arguments, results, context, yieldable.then_some(after_yield));
                    native = then;
                }
                Request::Call { .. } | Request::Raise => ffi::lua_error(state),
            }
        }
    }
}

/// Runs a native, and turns its error or its panic into a value to raise.
#[inline(always)]
fn run(native: Native, frame: Frame) -> Request {
    let lua = frame.lua;
    let outcome = catch_unwind(AssertUnwindSafe(|| {
        let outcome = native(frame).and_then(|outcome| lua.check_memory().map(|()| outcome));
        lua.collect();
        outcome.map_or_else(|error| raise(frame, &lua.error_value(&error)), |outcome| outcome.0)
    }));
    outcome.unwrap_or_else(|panic| {
        lua.panic.replace(Some(panic));
        lua.interrupts.abort();
        raise(frame, &Value::Nil)
    })
}

#[cold]
fn raise(frame: Frame, error: &Value) -> Request {
    // SAFETY: a call starts with room for twenty values, and its arguments are no longer borrowed.
    unsafe {
        (*frame.state.cast::<raw::State>()).top = frame.function_slot().add(1);
        push_raw(frame.state, error.raw(frame.lua));
    }
    Request::Raise
}
