//! Rust calling Lua: compiling, calling in protected mode, and looking at the calls under way.

use std::any::Any;
use std::borrow::Cow;
use std::ffi::{CStr, CString, c_int, c_void};
use std::rc::{Rc, Weak};
use std::sync::OnceLock;

use mlua_sys as ffi;

use super::anchor::Own;
use super::native::push_raw;
use super::{Function, Lua, Table, Thread, ToLua, Value};
use crate::error::Result;

/// Lua text of our own, which is compiled once in a process, since a sweep loads thousands of states.
pub(crate) struct Chunk {
    name: &'static str,
    text: &'static str,
    compiled: OnceLock<Vec<u8>>,
}

impl Chunk {
    pub const fn new(name: &'static str, text: &'static str) -> Self {
        Self { name, text, compiled: OnceLock::new() }
    }
}

/// A call that is under way in a Lua function.
pub(crate) struct CallSite<'a> {
    /// The name of its chunk: `@` and a file, or `=` and anything else.
    pub source: Cow<'a, str>,
    pub line: u32,
    /// What its caller calls it, if that was asked for.
    pub name: Option<Cow<'a, str>>,
}

/// Where a Lua function is written.
pub(crate) struct Definition {
    /// The name of its chunk, without the `@` of a file.
    pub file: String,
    pub first_line: u32,
    pub last_line: u32,
}

/// Held while Lua runs on Rust's behalf.
pub(super) struct InLua<'a> {
    lua: &'a Lua,
    caller: *mut ffi::lua_State,
    _owner: Option<Rc<dyn Any>>,
}

impl Drop for InLua<'_> {
    #[inline]
    fn drop(&mut self) {
        self.lua.with_heap(|heap| heap.enforcing = false);
        self.lua.current.set(self.caller);
        self.lua.depth.set(self.lua.depth.get() - 1);
    }
}

impl Lua {
    /// Runs something that may run Lua code, and that catches its errors. A panic of Rust's within it goes on here.
    #[inline]
    pub(super) fn in_lua(&self, work: impl FnOnce() -> c_int) -> c_int {
        let guard = InLua { lua: self, caller: self.current.get(), _owner: self.owner.get().and_then(Weak::upgrade) };
        self.depth.set(self.depth.get() + 1);
        self.with_heap(|heap| heap.enforcing = true);
        let status = work();
        drop(guard);
        if let Some(panic) = self.panic.take() {
            self.interrupts.end_abort();
            std::panic::resume_unwind(panic);
        }
        status
    }

    /// Sets what turns an error in a script into a value, while the calls that led to it are still there to see.
    pub fn set_message_handler(&self, handler: &Function) {
        self.set_own(Own::MessageHandler, handler);
    }

    /// Calls a function of our own, and returns its first result.
    pub fn call(&self, function: &Function, arguments: &[&dyn ToLua]) -> Result<Value<'_>> {
        self.protected_call(function, arguments, false)
    }

    /// Calls a function under the [message handler](Self::set_message_handler), and returns its first result.
    pub fn call_script(&self, function: &Function, arguments: &[&dyn ToLua]) -> Result<Value<'_>> {
        self.protected_call(function, arguments, true)
    }

    fn protected_call(&self, function: &Function, arguments: &[&dyn ToLua], is_script: bool) -> Result<Value<'_>> {
        let state = self.current.get();
        self.make_room(state, arguments.len() + 2)?;
        // SAFETY: there is room, each value is pushed as it is made, and the call is protected.
        unsafe {
            push_raw(state, self.own(Own::MessageHandler));
            let handler = if is_script { ffi::lua_gettop(state) } else { 0 };
            push_raw(state, function.raw(self));
            for argument in arguments {
                push_raw(state, argument.raw(self));
            }
            let status = self.in_lua(|| ffi::lua_pcall(state, arguments.len() as c_int, 1, handler));
            let result = self.pop(state);
            self.pop(state);
            if status == ffi::LUA_OK { Ok(result) } else { Err(self.error_from(&result)) }
        }
    }

    /// Compiles text, with `globals` as its `_ENV`. `name` starts with `@` for a file, and otherwise with `=`.
    pub fn compile(&self, name: &str, text: &str, globals: &Table) -> Result<Function<'_>> {
        // SAFETY: Lua checks text.
        unsafe { self.load(name, text.as_bytes(), c"t", globals) }
    }

    pub fn load_chunk(&self, chunk: &Chunk, globals: &Table) -> Result<Function<'_>> {
        unsafe extern "C-unwind" fn write(
            _: *mut ffi::lua_State,
            bytes: *const c_void,
            length: usize,
            to: *mut c_void,
        ) -> c_int {
            if length > 0 {
                // SAFETY: Lua passes its bytes, and the vector below.
                unsafe { (*to.cast::<Vec<u8>>()).extend_from_slice(std::slice::from_raw_parts(bytes.cast(), length)) };
            }
            0
        }

        if let Some(compiled) = chunk.compiled.get() {
            // SAFETY: this very Lua dumped it.
            return unsafe { self.load(chunk.name, compiled, c"b", globals) };
        }
        let (function, state) = (self.compile(chunk.name, chunk.text, globals)?, self.current.get());
        let mut compiled = Vec::<u8>::new();
        self.push(state, &function)?;
        // SAFETY: the top value is a Lua function, and dumping it raises no error.
        unsafe {
            ffi::lua_dump(state, write, (&raw mut compiled).cast(), 0);
            self.pop(state);
        }
        chunk.compiled.get_or_init(|| compiled);
        Ok(function)
    }

    /// The caller passes text, or else bytecode that can be trusted.
    unsafe fn load(&self, name: &str, code: &[u8], mode: &CStr, globals: &Table) -> Result<Function<'_>> {
        let state = self.current.get();
        let name = CString::new(name.replace('\0', "")).unwrap_or_default();
        self.make_room(state, 2)?;
        // SAFETY: loading is protected, and pushes one value. A chunk's one upvalue is its `_ENV`.
        unsafe {
            let (start, length) = (code.as_ptr().cast(), code.len());
            if self.in_lua(|| ffi::luaL_loadbufferx(state, start, length, name.as_ptr(), mode.as_ptr())) != ffi::LUA_OK
            {
                return Err(self.error_from(&self.pop(state)));
            }
            push_raw(state, globals.raw(self));
            ffi::lua_setupvalue(state, -2, 1);
            Ok(self.pop(state).into_function().expect("a chunk is a function"))
        }
    }

    /// The first answer that `visit` gives for the Lua functions that have led here, innermost first. Finding the
    /// names of functions is slow.
    pub fn find_in_calls<T>(&self, with_names: bool, mut visit: impl FnMut(CallSite) -> Option<T>) -> Option<T> {
        const MAX_LEVELS: c_int = 200;
        let state = self.current.get();
        // SAFETY: nothing here raises an error or pushes a value, and the strings belong to functions that are running.
        unsafe {
            let mut info: ffi::lua_Debug = std::mem::zeroed();
            for level in 1..MAX_LEVELS {
                if ffi::lua_getstack(state, level, &raw mut info) == 0 {
                    break;
                }
                ffi::lua_getinfo(state, if with_names { c"Sln" } else { c"Sl" }.as_ptr(), &raw mut info);
                let Ok(line) = info.currentline.try_into() else { continue };
                let name = (!info.name.is_null()).then(|| CStr::from_ptr(info.name).to_string_lossy());
                if let Some(found) = visit(CallSite { source: source_of(&info), line, name }) {
                    return Some(found);
                }
            }
        }
        None
    }
}

/// The caller has filled in `S`, and keeps the function alive.
unsafe fn source_of(info: &ffi::lua_Debug) -> Cow<'_, str> {
    // SAFETY: as above.
    String::from_utf8_lossy(unsafe { std::slice::from_raw_parts(info.source.cast(), info.srclen) })
}

impl Function<'_> {
    /// `None` unless it is written in Lua.
    pub fn definition(&self) -> Option<Definition> {
        let (lua, state) = (self.0.lua, self.0.lua.current.get());
        lua.push(state, self).ok()?;
        // SAFETY: `>` takes the function off the stack, and `self` keeps it alive.
        unsafe {
            let mut info: ffi::lua_Debug = std::mem::zeroed();
            ffi::lua_getinfo(state, c">S".as_ptr(), &raw mut info);
            definition_of(&info)
        }
    }
}

impl Thread<'_> {
    /// The first Lua function among the calls that a suspended coroutine has under way.
    pub fn outermost_function(&self) -> Option<Definition> {
        const MAX_LEVELS: c_int = 200;
        // SAFETY: `self` keeps the coroutine and its functions alive, and nothing here raises an error or pushes a value.
        unsafe {
            let state = self.raw(self.0.lua).payload.pointer.cast::<ffi::lua_State>();
            let mut info: ffi::lua_Debug = std::mem::zeroed();
            let depth = (0..MAX_LEVELS).find(|&level| ffi::lua_getstack(state, level, &raw mut info) == 0)?;
            (0..depth).rev().find_map(|level| {
                ffi::lua_getstack(state, level, &raw mut info);
                ffi::lua_getinfo(state, c"S".as_ptr(), &raw mut info);
                definition_of(&info)
            })
        }
    }
}

/// The caller has filled in `S`, and keeps the function alive.
unsafe fn definition_of(info: &ffi::lua_Debug) -> Option<Definition> {
    // SAFETY: as above.
    let source = unsafe { source_of(info) };
    Some(Definition {
        first_line: info.linedefined.try_into().ok()?,
        last_line: info.lastlinedefined.try_into().ok()?,
        file: source.strip_prefix('@').unwrap_or(&source).to_owned(),
    })
}
