//! The functions, variables and coroutines of a pool, by way of `c/closures.h`.
//!
//! Our own library keeps scripts from what could break the state, so its variables and calls must be given no values of
//! other types than they have.

use std::ffi::{c_int, c_void};
use std::hash::{Hash, Hasher};
use std::mem::MaybeUninit;
use std::ptr;

use mlua_sys::lua_State;
use rustc_hash::FxHasher;
use smallvec::SmallVec;

use super::{Item, Pool};
use crate::vm::raw::{self, CallInfo, ClosureObject, Raw, State, StringObject, tag};
use crate::vm::{Function, Lua, Table, ToLua, Value};

#[repr(C)]
struct Parts {
    code: *const u32,
    constants: *const Raw,
    children: *const *mut c_void,
    source: *mut c_void,
    code_size: c_int,
    constant_count: c_int,
    child_count: c_int,
    capture_count: c_int,
    local_count: c_int,
    first_line: c_int,
    parameters: c_int,
}

unsafe extern "C" {
    fn ruleyard_prototype_parts(prototype: *mut c_void, parts: *mut Parts);
    fn ruleyard_capture(prototype: *mut c_void, index: c_int, is_local: &mut c_int, outer: &mut c_int) -> *mut c_void;
    fn ruleyard_local_name(prototype: *mut c_void, index: c_int) -> *mut c_void;
    fn ruleyard_copy_lines(state: *mut lua_State, to: *mut c_void, from: *mut c_void);
    fn ruleyard_watch_locals(chunk: *mut c_void);
    fn ruleyard_prototype(closure: *mut c_void) -> *mut c_void;
    fn ruleyard_variable(closure: *mut c_void, index: usize) -> *mut c_void;
    fn ruleyard_join(state: *mut lua_State, closure: *mut c_void, index: usize, variable: *mut c_void);
    fn ruleyard_read_variable(variable: *mut c_void) -> *const Raw;
    fn ruleyard_write_variable(state: *mut lua_State, variable: *mut c_void, value: &Raw);
    fn ruleyard_new_lua_closure(state: *mut lua_State, prototype: *mut c_void, all: *const *mut c_void) -> *mut c_void;
    fn ruleyard_outer_call(thread: *mut State, call: *const CallInfo) -> *const CallInfo;
}

/// A variable that a function takes from the one around it.
#[derive(Clone, Copy, Hash)]
pub(crate) struct Capture {
    pub name: Item,
    /// Whether `index` is the register of one of that function's locals, and not the index of one of its captures.
    pub is_local: bool,
    pub index: usize,
}

/// A function as it was compiled.
pub(crate) struct Prototype {
    /// The name of its chunk: `@` and a file, or anything else.
    pub source: Item,
    /// 0 for a chunk.
    pub first_line: u32,
    /// A hash of its instructions and constants, which lines do not change. It holds within one pool.
    pub instructions: u64,
    pub constants: Vec<Item>,
    pub locals: Vec<Item>,
    pub captures: Vec<Capture>,
    /// The functions within it, in order.
    pub children: Vec<Item>,
}

impl Lua {
    /// Has the tables in a chunk's own locals noted as it returns.
    pub fn watch_locals(&self, chunk: &Function) {
        if self.registry().get_index(raw::CHUNK_LOCALS).is_nil() {
            self.registry().set_index(raw::CHUNK_LOCALS, self.table());
        }
        if let Some(chunk) = chunk.raw(self).as_object(tag::LUA_CLOSURE) {
            // SAFETY: it is a Lua function, and any return may close upvalues.
            unsafe { ruleyard_watch_locals(chunk) };
        }
    }

    /// What has been noted since the last call, in threes: the name of the chunk, that of the local, and the table.
    pub fn take_locals(&self) -> Option<Table<'_>> {
        let noted = self.registry().get_index(raw::CHUNK_LOCALS).into_table();
        self.registry().set_index(raw::CHUNK_LOCALS, Value::Nil);
        noted
    }
}

impl Pool<'_> {
    /// The caller passes a live string of this state, or null.
    unsafe fn add_string(&self, string: *mut c_void) -> Item {
        // SAFETY: as above.
        unsafe {
            let Some(object) = string.cast::<StringObject>().as_ref() else { return Item::NIL };
            let tag = if object.short_length == 0xff { tag::LONG_STRING } else { tag::SHORT_STRING };
            self.add_raw(Raw::object(string, tag))
        }
    }

    fn parts(&self, prototype: Item) -> Parts {
        let mut parts = MaybeUninit::uninit();
        // SAFETY: it is a prototype that the pool holds, and every field is written.
        unsafe {
            ruleyard_prototype_parts(self.object(prototype, tag::PROTOTYPE), parts.as_mut_ptr());
            parts.assume_init()
        }
    }

    pub fn prototype_of(&self, closure: Item) -> Item {
        // SAFETY: the pool holds the closure, which holds its prototype.
        unsafe { self.add_raw(Raw::object(ruleyard_prototype(self.object(closure, tag::LUA_CLOSURE)), tag::PROTOTYPE)) }
    }

    pub fn read_prototype(&self, prototype: Item) -> Prototype {
        let parts = self.parts(prototype);
        let object = self.object(prototype, tag::PROTOTYPE);
        // SAFETY: the prototype holds all of these, and each index is below its count.
        unsafe {
            let capture = |index| {
                let [mut is_local, mut outer] = [0; 2];
                let name = self.add_string(ruleyard_capture(object, index, &mut is_local, &mut outer));
                Capture { name, is_local: is_local != 0, index: outer as usize }
            };
            let constants: Vec<_> = (0..parts.constant_count as usize)
                .map(|index| self.add_raw(Raw::read(parts.constants.add(index))))
                .collect();
            let mut hasher = FxHasher::default();
            (parts.parameters, std::slice::from_raw_parts(parts.code, parts.code_size as usize)).hash(&mut hasher);
            constants.hash(&mut hasher);
            Prototype {
                source: self.add_string(parts.source),
                first_line: parts.first_line as u32,
                instructions: hasher.finish(),
                constants,
                locals: (0..parts.local_count).map(|i| self.add_string(ruleyard_local_name(object, i))).collect(),
                captures: (0..parts.capture_count).map(capture).collect(),
                children: (0..parts.child_count as usize)
                    .map(|index| self.add_raw(Raw::object(*parts.children.add(index), tag::PROTOTYPE)))
                    .collect(),
            }
        }
    }

    /// Gives a prototype the file and the lines of another that has the same instructions.
    pub fn copy_lines(&self, to: Item, from: Item) {
        let [to, from] = [to, from].map(|prototype| self.object(prototype, tag::PROTOTYPE));
        // SAFETY: both are prototypes that the pool holds, and the allocator refuses nothing while Rust runs.
        unsafe { ruleyard_copy_lines(self.lua.main.get(), to, from) };
    }

    /// A new closure, with a variable for each that the prototype captures.
    pub fn closure(&self, prototype: Item, variables: &[Item]) -> Item {
        assert_eq!(self.parts(prototype).capture_count as usize, variables.len());
        let variables: Vec<_> = variables.iter().map(|&variable| self.object(variable, tag::UPVALUE)).collect();
        let prototype = self.object(prototype, tag::PROTOTYPE);
        // SAFETY: the pool holds them all, there are enough, and the allocator refuses nothing while Rust runs.
        unsafe {
            let closure = ruleyard_new_lua_closure(self.lua.main.get(), prototype, variables.as_ptr());
            self.add_raw(Raw::object(closure, tag::LUA_CLOSURE))
        }
    }

    pub fn variables(&self, closure: Item) -> SmallVec<[Item; 8]> {
        let closure = self.object(closure, tag::LUA_CLOSURE);
        // SAFETY: the pool holds the closure, which holds each variable.
        unsafe {
            let variables = (0..=255).map(|index| ruleyard_variable(closure, index)).take_while(|one| !one.is_null());
            variables.map(|variable| self.add_raw(Raw::object(variable, tag::UPVALUE))).collect()
        }
    }

    /// Has a closure use another variable.
    pub fn join(&self, closure: Item, index: usize, variable: Item) {
        let closure = self.object(closure, tag::LUA_CLOSURE);
        // SAFETY: the pool holds both, and the index is checked.
        unsafe { ruleyard_join(self.lua.main.get(), closure, index, self.object(variable, tag::UPVALUE)) };
    }

    pub fn read(&self, variable: Item) -> Item {
        // SAFETY: the pool holds the variable, which holds its value.
        unsafe { self.add_raw(Raw::read(ruleyard_read_variable(self.object(variable, tag::UPVALUE)))) }
    }

    pub fn write(&self, variable: Item, value: Item) {
        let variable = self.object(variable, tag::UPVALUE);
        // SAFETY: the pool holds both.
        unsafe { ruleyard_write_variable(self.lua.main.get(), variable, &self.raw_value(value)) };
    }

    /// The strings that a function in Rust or C was made with.
    pub fn native_strings(&self, native: Item) -> Vec<Item> {
        let Some(closure) = self.raw(native).as_object(tag::C_CLOSURE) else { return Vec::new() };
        let closure = closure.cast::<ClosureObject>();
        // SAFETY: the pool holds the closure, which holds so many values.
        unsafe {
            let first = (&raw const (*closure).upvalues).cast::<Raw>();
            let values = (0..usize::from((*closure).upvalue_count)).map(|index| Raw::read(first.add(index)));
            let strings = values.filter(|value| matches!(value.tag, tag::SHORT_STRING | tag::LONG_STRING));
            strings.map(|string| self.add_raw(string)).collect()
        }
    }

    /// Goes down the stack of a coroutine that is not running. `visit` is given each value, and whether that is the
    /// function of a call under way. Any other is replaced by what it returns, if that has the same type.
    pub fn visit_stack(&self, thread: Item, mut visit: impl FnMut(Item, bool) -> Item) {
        assert_eq!(self.lua.depth.get(), 0, "no coroutine is running");
        let thread = self.object(thread, tag::THREAD).cast::<State>();
        // SAFETY: the pool holds the coroutine, whose stack has live values up to its top. The stack is found afresh
        // after each visit, which may have run the collector, and it needs no write barrier.
        unsafe {
            let mut call = ruleyard_outer_call(thread, ptr::null());
            for index in (1..(*thread).top.offset_from((*thread).stack) as usize).rev() {
                let slot = || (*thread).stack.add(index);
                let is_called = !call.is_null() && (*call).function == slot();
                if is_called {
                    call = ruleyard_outer_call(thread, call);
                }
                let value = self.add_raw(Raw::read(slot()));
                let replacement = visit(value, is_called);
                if replacement != value && !is_called && self.type_of(replacement) == self.type_of(value) {
                    self.raw_value(replacement).write_to(slot());
                }
            }
        }
    }
}
