//! The Lua state behind a safe face, and the only `unsafe` code in Ruleyard.
//!
//! Four rules make it sound.
//!
//! - **Nothing in Lua's heap owns memory outside it.** So a copy of its bytes is a copy of the state.
//! - **No Lua error passes a Rust frame that has anything to drop.** While Rust runs, the allocator refuses nothing,
//!   and the limit is checked afterwards. Rust calls Lua only in protected mode, and an error of Rust's is raised by
//!   the one trampoline, once the function has returned.
//! - **What Rust holds, the collector sees.** A [`Value`] is an argument on the stack or has an anchor. A bare `Raw` is
//!   held only where the collector cannot run: it runs in calls, in loads, in `collect` and `check_memory`, and where
//!   Lua's own API makes a coroutine or a string. It runs no script, since no table is finalised.
//! - **Lua code that could break these is ours.** `lib/` has `debug` and unchecked coroutines, and gives scripts
//!   neither.
#![allow(unsafe_code)]
#![expect(
    clippy::inline_always,
    reason = "a value that passes through memory costs several times what the work on it does"
)]

mod anchor;
mod call;
mod coroutine;
mod errors;
mod heap;
mod image;
mod interrupt;
mod key_list;
mod lines;
mod native;
mod order;
pub(crate) mod pool;
mod raw;
mod table;
#[cfg(test)]
mod tests;
mod thread_time;
mod userdata;
mod value;
mod watchdog;

use std::any::Any;
use std::cell::{Cell, OnceCell, RefCell, UnsafeCell};
use std::ffi::c_void;
use std::ptr;
use std::rc::{Rc, Weak};
use std::sync::Arc;

use mlua_sys as ffi;

pub(crate) use call::{CallSite, Chunk, Definition};
pub(crate) use coroutine::Stop;
pub(crate) use image::Image;
pub(crate) use key_list::{next, pairs};
pub(crate) use native::{Frame, Native, Outcome};
pub(crate) use order::{compare_numbers, exact_integer};
pub(crate) use table::Table;
pub(crate) use thread_time::thread_time;
pub(crate) use userdata::{Handle, HeldHit};
pub(crate) use value::{Function, Text, Thread, ToLua, Value};
pub(crate) use watchdog::Budget;

use crate::error::{Error, Result};
use anchor::Own;
use heap::Heap;
use interrupt::Interrupts;

/// What the state and our own library need, beside the script's allowance.
const OWN_MEMORY: usize = 1 << 20;

/// A Lua state. It is made in an `Rc`, since Lua holds its address.
#[repr(C)]
pub(crate) struct Lua {
    /// First, so that the allocator's pointer to it also leads to the rest.
    heap: UnsafeCell<Heap>,
    main: Cell<*mut ffi::lua_State>,
    /// The coroutine whose stack a call from Rust is to use.
    current: Cell<*mut ffi::lua_State>,
    /// A coroutine that never runs. Its stack holds the roots and the anchors.
    anchors: Cell<*mut raw::State>,
    free_anchor: Cell<u32>,
    anchored: Cell<usize>,
    /// How many calls from Rust into Lua are under way.
    depth: Cell<usize>,
    /// Of each type of userdata. They are also roots.
    metatables: Cell<[*mut c_void; 3]>,
    owner: OnceCell<Weak<dyn Any>>,
    /// A panic on its way through Lua.
    panic: RefCell<Option<Box<dyn Any + Send>>>,
    interrupts: Interrupts,
    identity: Rc<()>,
    last_image: RefCell<Weak<Image>>,
}

impl Lua {
    /// A state with Lua's own libraries, less those that reach the system. `memory` is in bytes.
    pub fn new(memory: usize, budget: Arc<Budget>) -> Rc<Self> {
        assert!(raw::layout_agrees(), "Lua's structures are not laid out as `raw.rs` has them");
        let lua = Rc::new(Self {
            heap: UnsafeCell::new(Heap::new(memory.saturating_add(OWN_MEMORY))),
            main: Cell::new(ptr::null_mut()),
            current: Cell::new(ptr::null_mut()),
            anchors: Cell::new(ptr::null_mut()),
            free_anchor: Cell::new(0),
            anchored: Cell::new(0),
            depth: Cell::new(0),
            metatables: Cell::new([ptr::null_mut(); 3]),
            owner: OnceCell::new(),
            panic: RefCell::new(None),
            interrupts: Interrupts::new(budget),
            identity: Rc::new(()),
            last_image: RefCell::default(),
        });
        let libraries: [(_, ffi::lua_CFunction); 7] = [
            (c"_G", ffi::luaopen_base),
            (c"coroutine", ffi::luaopen_coroutine),
            (c"table", ffi::luaopen_table),
            (c"string", ffi::luaopen_string),
            (c"utf8", ffi::luaopen_utf8),
            (c"math", ffi::luaopen_math),
            (c"debug", ffi::luaopen_debug),
        ];
        // SAFETY: the heap stays at this address for as long as the state is used, and nothing here can fail while
        // it refuses nothing. The state needs no closing, since dropping the heap frees all that it has.
        unsafe {
            let main = ffi::lua_newstate(heap::allocate, Rc::as_ptr(&lua).cast_mut().cast());
            lua.main.set(main);
            lua.current.set(main);
            lua.interrupts.switch_to(main);
            ffi::lua_gc(main, ffi::LUA_GCSTOP);
            lua.open_anchors();
            for (name, open) in libraries {
                ffi::luaL_requiref(main, name.as_ptr(), open, 1);
                ffi::lua_settop(main, 0);
            }
            lua.make_own_roots();
            ffi::lua_gc(main, ffi::LUA_GCRESTART);
            // Most garbage is option tables and vectors, which die young beside a large world that does not.
            ffi::lua_gc(main, ffi::LUA_GCGEN, 0, 0);
        }
        lua
    }

    fn make_own_roots(&self) {
        let weak_metatables = self.table();
        self.registry().set_index(raw::WEAK_METATABLES, &weak_metatables);
        for (root, mode) in [(Own::WeakKeys, "k"), (Own::WeakValues, "v")] {
            let metatable = self.table();
            metatable.set_field("__mode", mode);
            weak_metatables.set_object(&metatable, true);
            self.set_own(root, metatable);
        }
        let key_lists = self.table_with_weak_keys();
        self.registry().set_index(raw::KEY_LISTS, &key_lists);
        self.set_own(Own::KeyLists, key_lists);
        self.set_own(Own::Ranks, self.table_with_weak_keys());
        self.set_own(Own::Xpcall, self.globals().get("xpcall"));
        self.make_userdata_metatables();
        self.make_error_metatable();
    }

    fn registry(&self) -> Table<'_> {
        // SAFETY: whenever Rust runs there is room on the stack for a value that is taken off at once.
        let value = unsafe {
            ffi::lua_pushvalue(self.current.get(), ffi::LUA_REGISTRYINDEX);
            self.pop(self.current.get())
        };
        value.into_table().expect("the registry is a table")
    }

    /// The globals of our own library. Scripts have others.
    pub fn globals(&self) -> Table<'_> {
        self.registry().get_index(ffi::LUA_RIDX_GLOBALS).into_table().expect("the globals are a table")
    }

    /// Says, once, what [`Frame::owner`] is to give.
    pub fn set_owner(&self, owner: Weak<dyn Any>) {
        assert!(self.owner.set(owner).is_ok(), "a state has one owner");
    }

    /// The state that a coroutine belongs to. The caller uses it only while that coroutine is running.
    unsafe fn of<'a>(state: *mut ffi::lua_State) -> &'a Self {
        let mut heap = ptr::null_mut();
        // SAFETY: `new` gave the allocator the address of the whole.
        unsafe {
            ffi::lua_getallocf(state, &raw mut heap);
            &*heap.cast::<Self>()
        }
    }

    /// `work` must not call Lua, which uses the heap too.
    fn with_heap<R>(&self, work: impl FnOnce(&mut Heap) -> R) -> R {
        // SAFETY: the allocator is not running, since it calls no one, and no caller nests these.
        work(unsafe { &mut *self.heap.get() })
    }

    /// An age that all that is made from now on has at least.
    pub fn next_age(&self) -> i64 {
        self.with_heap(|heap| heap.next_age()) as i64
    }

    /// Fails if what Rust has made takes the state past its limit. Whatever makes values in a loop calls it.
    #[inline]
    pub fn check_memory(&self) -> Result<()> {
        if self.with_heap(|heap| heap.is_over_limit()) { self.reserve(0) } else { Ok(()) }
    }

    /// Fails unless there is room for so many more bytes.
    pub fn reserve(&self, bytes: usize) -> Result<()> {
        if self.with_heap(|heap| heap.has_room_for(bytes)) {
            return Ok(());
        }
        // SAFETY: the collector raises no error, and sees all that Rust holds.
        unsafe { ffi::lua_gc(self.current.get(), ffi::LUA_GCCOLLECT) };
        if self.with_heap(|heap| heap.has_room_for(bytes)) {
            return Ok(());
        }
        self.with_heap(|heap| heap.refused = true);
        Err(Error::new(errors::OUT_OF_MEMORY))
    }

    /// Fails once time is up. Whatever may loop for long without running Lua calls it.
    #[inline]
    pub fn check_time(&self) -> Result<()> {
        if self.budget().is_spent() { Err(Error::new("out of time")) } else { Ok(()) }
    }

    /// Runs the collector if it is due.
    fn collect(&self) {
        // SAFETY: the collector raises no error, and sees all that Rust holds.
        unsafe { raw::ruleyard_collect(self.current.get()) };
    }

    pub fn budget(&self) -> &Budget {
        self.interrupts.budget()
    }

    /// Runs `work` against a fresh allowance of time.
    pub fn timed<R>(&self, work: impl FnOnce() -> R) -> R {
        let _timing = self.interrupts.start_timing();
        work()
    }
}
