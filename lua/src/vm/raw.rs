//! Lua's values and structures as they lie in memory, and the functions of `c/primitives.h`.

use std::ffi::{c_int, c_uint, c_void};
use std::mem::offset_of;

use mlua_sys::lua_State;

/// Slots of the registry. The first two are also in `c/ruleyard.h`.
pub(super) const KEY_LISTS: i64 = 8;
pub(super) const WEAK_METATABLES: i64 = 9;
pub(super) const ANCHORS: i64 = 10;
/// Also in `c/ruleyard.h`.
pub(super) const CHUNK_LOCALS: i64 = 15;

/// The tags of `lobject.h`. Nil has others too, for a slot that is empty.
pub(super) mod tag {
    pub const NIL: u8 = 0;
    pub const FALSE: u8 = 1;
    pub const TRUE: u8 = 17;
    pub const POINTER: u8 = 2;
    pub const INTEGER: u8 = 3;
    pub const NUMBER: u8 = 19;
    pub const SHORT_STRING: u8 = 68;
    pub const LONG_STRING: u8 = 84;
    pub const TABLE: u8 = 69;
    pub const LUA_CLOSURE: u8 = 70;
    pub const C_FUNCTION: u8 = 22;
    pub const C_CLOSURE: u8 = 102;
    pub const USERDATA: u8 = 71;
    pub const THREAD: u8 = 72;
    /// These two are no values to Lua code, but the collector follows them like any other.
    pub const UPVALUE: u8 = 73;
    pub const PROTOTYPE: u8 = 74;
}

#[repr(C)]
#[derive(Clone, Copy)]
pub(super) union Payload {
    pub integer: i64,
    pub number: f64,
    pub pointer: *mut c_void,
}

/// A `TValue`. Nothing keeps what it points to alive, so it is good only until the collector next runs.
///
/// It cannot be named outside `vm`, which is what keeps other code from implementing [`super::ToLua`].
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Raw {
    pub(super) payload: Payload,
    pub(super) tag: u8,
}

impl Raw {
    pub(super) const NIL: Self = Self::bare(tag::NIL);

    pub(super) const fn bare(tag: u8) -> Self {
        Self { payload: Payload { integer: 0 }, tag }
    }

    pub(super) fn integer(integer: i64) -> Self {
        Self { payload: Payload { integer }, tag: tag::INTEGER }
    }

    pub(super) fn number(number: f64) -> Self {
        Self { payload: Payload { number }, tag: tag::NUMBER }
    }

    pub(super) fn object(pointer: *mut c_void, tag: u8) -> Self {
        Self { payload: Payload { pointer }, tag }
    }

    pub(super) fn is_nil(self) -> bool {
        self.tag.trailing_zeros() >= 4
    }

    pub(super) fn as_integer(self) -> Option<i64> {
        // SAFETY: the tag says which field was written.
        if self.tag == tag::INTEGER { Some(unsafe { self.payload.integer }) } else { None }
    }

    pub(super) fn as_float(self) -> Option<f64> {
        // SAFETY: the tag says which field was written.
        if self.tag == tag::NUMBER { Some(unsafe { self.payload.number }) } else { None }
    }

    /// What it points to, if it has this tag, which is that of a pointer.
    pub(super) fn as_object(self, tag: u8) -> Option<*mut c_void> {
        // SAFETY: the tag says which field was written.
        if self.tag == tag { Some(unsafe { self.payload.pointer }) } else { None }
    }

    /// Reads the two fields as they were written, one at a time, which a processor does sooner than both at once.
    #[inline(always)]
    pub(super) unsafe fn read(slot: *const Self) -> Self {
        // SAFETY: the caller passes a slot.
        unsafe { Self { payload: (*slot).payload, tag: (*slot).tag } }
    }

    /// Writes the two fields alone, since Lua keeps other things in the padding of a stack slot.
    pub(super) unsafe fn write_to(self, slot: *mut Self) {
        // SAFETY: the caller passes a slot.
        unsafe {
            (*slot).payload = self.payload;
            (*slot).tag = self.tag;
        }
    }
}

/// The start of a `lua_State`.
#[repr(C)]
pub(super) struct State {
    _next: *mut c_void,
    _small_fields: [u16; 3],
    pub top: *mut Raw,
    _global: *mut c_void,
    pub call: *mut CallInfo,
    _stack_last: *mut Raw,
    pub stack: *mut Raw,
}

/// The start of a `CallInfo`.
#[repr(C)]
pub(super) struct CallInfo {
    pub function: *mut Raw,
    pub top: *mut Raw,
}

/// A `TString`.
#[repr(C)]
pub(super) struct StringObject {
    _next: *mut c_void,
    _small_fields: [u8; 3],
    /// 0xFF for a long string.
    pub short_length: u8,
    _hash: c_uint,
    pub long_length: usize,
    pub bytes: [u8; 0],
}

/// A `Udata` with no user values.
#[repr(C)]
pub(super) struct UserdataObject {
    _next: *mut c_void,
    _small_fields: [u16; 2],
    _length: usize,
    pub metatable: *mut c_void,
    pub bytes: [f64; 0],
}

/// A `CClosure`.
#[repr(C)]
pub(super) struct ClosureObject {
    _next: *mut c_void,
    _small_fields: [u8; 2],
    pub upvalue_count: u8,
    _gray_list: *mut c_void,
    _function: *mut c_void,
    pub upvalues: [Raw; 0],
}

/// How far into its block a `lua_State` lies.
pub(super) const THREAD_OFFSET: usize = size_of::<*mut c_void>();

/// Whether the structures above are laid out as the C compiler laid out Lua's.
pub(super) fn layout_agrees() -> bool {
    let ours = [
        size_of::<Raw>(),
        size_of::<Raw>(),
        offset_of!(Raw, tag),
        offset_of!(State, top),
        offset_of!(State, call),
        offset_of!(State, stack),
        offset_of!(CallInfo, function),
        offset_of!(CallInfo, top),
        offset_of!(StringObject, short_length),
        offset_of!(StringObject, long_length),
        offset_of!(StringObject, bytes),
        offset_of!(UserdataObject, metatable),
        offset_of!(UserdataObject, bytes),
        offset_of!(ClosureObject, upvalue_count),
        offset_of!(ClosureObject, upvalues),
        THREAD_OFFSET,
    ];
    // SAFETY: it is a constant.
    unsafe { ruleyard_layout == ours }
}

/// The bytes of a string, which the caller keeps alive for `'a`.
pub(super) unsafe fn string_bytes<'a>(string: *mut c_void) -> &'a [u8] {
    let string = string.cast::<StringObject>();
    // SAFETY: a string's bytes follow its header, and never change.
    unsafe {
        let length = if (*string).short_length == 0xff { (*string).long_length } else { (*string).short_length.into() };
        std::slice::from_raw_parts((&raw const (*string).bytes).cast(), length)
    }
}

unsafe extern "C" {
    static ruleyard_layout: [usize; 16];

    pub(super) fn ruleyard_new_table(state: *mut lua_State, items: c_uint, fields: c_uint) -> *mut c_void;
    pub(super) fn ruleyard_new_record(
        state: *mut lua_State,
        shape: *mut c_void,
        values: *const Raw,
        count: usize,
    ) -> *mut c_void;
    pub(super) fn ruleyard_new_string(state: *mut lua_State, bytes: *const u8, length: usize) -> *mut c_void;
    pub(super) fn ruleyard_new_userdata(
        state: *mut lua_State,
        size: usize,
        metatable: *mut c_void,
        is_vector: c_int,
    ) -> *mut UserdataObject;
    pub(super) fn ruleyard_next_userdata(
        state: *mut lua_State,
        last: *mut c_void,
        metatable: *mut c_void,
    ) -> *mut c_void;
    pub(super) fn ruleyard_new_closure(
        state: *mut lua_State,
        function: mlua_sys::lua_CFunction,
        upvalues: *const Raw,
        count: c_int,
    ) -> *mut c_void;
    pub(super) fn ruleyard_get(table: *mut c_void, key: &Raw) -> *const Raw;
    pub(super) fn ruleyard_get_index(table: *mut c_void, index: i64) -> *const Raw;
    pub(super) fn ruleyard_set(state: *mut lua_State, table: *mut c_void, key: &Raw, value: &Raw);
    pub(super) fn ruleyard_set_index(state: *mut lua_State, table: *mut c_void, index: i64, value: &Raw);
    pub(super) fn ruleyard_length(table: *mut c_void) -> u64;
    pub(super) fn ruleyard_capacity(table: *mut c_void) -> usize;
    pub(super) fn ruleyard_entry(
        state: *mut lua_State,
        table: *mut c_void,
        position: usize,
        entry: &mut [Raw; 2],
    ) -> usize;
    pub(super) fn ruleyard_metatable(state: *mut lua_State, value: &Raw) -> *mut c_void;
    pub(super) fn ruleyard_set_metatable(state: *mut lua_State, table: *mut c_void, metatable: *mut c_void);
    pub(super) fn ruleyard_has_key_list(table: *mut c_void) -> c_int;
    pub(super) fn ruleyard_start_key_list(table: *mut c_void);
    pub(super) fn ruleyard_collect(state: *mut lua_State);
}
