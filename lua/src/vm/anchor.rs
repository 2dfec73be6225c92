//! How Rust keeps values alive: in slots on the stack of a coroutine that never runs.
//!
//! The first slots are roots, which hold what lasts. The rest are anchors, each held by a [`Ref`]. A free anchor holds
//! the number of the next free one, so nearly all of this is in the heap, and is copied with it.

use std::ffi::{c_int, c_void};

use mlua_sys as ffi;

use super::raw::{self, Raw};
use super::{Lua, ToLua, Value};

/// The roots that `vm` itself uses. Slot 0 is Lua's own.
#[derive(Clone, Copy)]
pub(super) enum Own {
    WeakKeys = 1,
    WeakValues,
    KeyLists,
    Ranks,
    Xpcall,
    MessageHandler,
    Metatables,
    KeptPool,
    LineVisitor,
    ErrorMetatable,
}

const FIRST_OWNERS_ROOT: usize = Own::ErrorMetatable as usize + 1;
const OWNERS_ROOTS: usize = 64;
const ANCHORS_AT_A_TIME: c_int = 32;

/// A value that the collector could free, and what keeps it from doing so.
pub(super) struct Ref<'a> {
    pub lua: &'a Lua,
    pub pointer: *mut c_void,
    tag: u32,
    /// 0 for an argument, which its call keeps alive.
    anchor: u32,
}

impl<'a> Ref<'a> {
    /// The caller passes a live value of `lua`. Unless it is `anchored`, the caller also keeps it alive for `'a`.
    #[inline(always)]
    pub unsafe fn new(lua: &'a Lua, value: Raw, anchored: bool) -> Self {
        // SAFETY: the caller passes a value that is a pointer.
        let pointer = unsafe { value.payload.pointer };
        Self { lua, pointer, tag: value.tag.into(), anchor: if anchored { lua.anchor(value) } else { 0 } }
    }

    #[inline(always)]
    pub fn raw(&self, lua: &Lua) -> Raw {
        assert!(std::ptr::eq(self.lua, lua), "a value belongs to one state");
        Raw::object(self.pointer, self.tag as u8)
    }
}

impl Clone for Ref<'_> {
    #[inline]
    fn clone(&self) -> Self {
        // SAFETY: it is kept alive as the original is.
        unsafe { Self::new(self.lua, self.raw(self.lua), self.anchor != 0) }
    }
}

impl Drop for Ref<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        if self.anchor != 0 {
            self.lua.release(self.anchor);
        }
    }
}

impl Lua {
    /// Called once, before any value is made.
    pub(super) unsafe fn open_anchors(&self) {
        let roots = (FIRST_OWNERS_ROOT + OWNERS_ROOTS) as c_int;
        // SAFETY: the registry keeps the coroutine alive, and its stack is grown before it is filled.
        unsafe {
            let anchors = ffi::lua_newthread(self.main.get());
            ffi::lua_rawseti(self.main.get(), ffi::LUA_REGISTRYINDEX, raw::ANCHORS);
            ffi::lua_checkstack(anchors, roots);
            ffi::lua_settop(anchors, roots);
            self.anchors.set(anchors.cast());
        }
    }

    /// The stack may move whenever it grows or the collector runs, so this is not to be kept.
    #[inline(always)]
    fn slot(&self, index: usize) -> *mut Raw {
        // SAFETY: callers pass a root, or an anchor that `add_anchors` made.
        unsafe { (*self.anchors.get()).stack.add(index) }
    }

    #[inline(always)]
    fn anchor(&self, value: Raw) -> u32 {
        if self.free_anchor.get() == 0 {
            self.add_anchors();
        }
        let anchor = self.free_anchor.get();
        let slot = self.slot(anchor as usize);
        // SAFETY: a free anchor holds an integer. A stack needs no write barrier.
        unsafe {
            self.free_anchor.set((*slot).payload.integer as u32);
            value.write_to(slot);
        }
        self.anchored.set(self.anchored.get() + 1);
        anchor
    }

    #[inline(always)]
    fn release(&self, anchor: u32) {
        // SAFETY: it is an anchor, and its `Ref` is going.
        unsafe { Raw::integer(self.free_anchor.replace(anchor).into()).write_to(self.slot(anchor as usize)) };
        self.anchored.set(self.anchored.get() - 1);
    }

    #[cold]
    fn add_anchors(&self) {
        let anchors = self.anchors.get().cast();
        // SAFETY: the stack is grown before it is filled, and neither step runs the collector.
        unsafe {
            assert!(ffi::lua_checkstack(anchors, ANCHORS_AT_A_TIME) != 0, "Rust holds a million Lua values at once");
            for _ in 0..ANCHORS_AT_A_TIME {
                ffi::lua_pushinteger(anchors, self.free_anchor.get().into());
                self.free_anchor.set(ffi::lua_gettop(anchors) as u32);
            }
        }
    }

    #[inline]
    pub(super) fn own(&self, root: Own) -> Raw {
        // SAFETY: it is a root.
        unsafe { Raw::read(self.slot(root as usize)) }
    }

    pub(super) fn set_own(&self, root: Own, value: impl ToLua) {
        let value = value.raw(self);
        // SAFETY: it is a root.
        unsafe { value.write_to(self.slot(root as usize)) };
    }

    /// What the state's owner keeps under a small number. It is nil at first.
    #[inline(always)]
    pub fn root(&self, number: usize) -> Value<'_> {
        assert!(number < OWNERS_ROOTS);
        // SAFETY: it is a root, which is alive.
        unsafe { self.wrap(Raw::read(self.slot(FIRST_OWNERS_ROOT + number)), true) }
    }

    pub fn set_root(&self, number: usize, value: impl ToLua) {
        assert!(number < OWNERS_ROOTS);
        let value = value.raw(self);
        // SAFETY: it is a root.
        unsafe { value.write_to(self.slot(FIRST_OWNERS_ROOT + number)) };
    }
}
