//! Coroutines that run one call after another, so that a handler which does not wait costs little more than a call.

use std::ffi::c_int;

use mlua_sys as ffi;

use super::anchor::Own;
use super::native::push_raw;
use super::raw::{Raw, tag};
use super::{Function, Lua, Thread, ToLua, Value};
use crate::error::{Error, Result};

/// Why a coroutine has stopped running.
pub(crate) enum Stop<'a> {
    Yielded,
    /// Its call has returned, and it can take another.
    Returned,
    /// Its call has failed, and it can take another. The message handler has seen the error, unless memory ran out.
    Failed(Value<'a>),
}

impl Lua {
    pub fn thread(&self) -> Result<Thread<'_>> {
        let state = self.current.get();
        self.make_room(state, 1)?;
        // SAFETY: there is room, and the allocator refuses nothing while Rust runs.
        let thread = unsafe {
            ffi::lua_newthread(state);
            self.pop(state)
        };
        Ok(thread.into_thread().expect("it is a coroutine"))
    }

    /// Starts a call on a coroutine that has none, or with no `function` resumes the call that it has. After an
    /// `Err` it is of no more use.
    pub fn run(&self, thread: &Thread, function: Option<&Value>, arguments: &[Value]) -> Result<Stop<'_>> {
        let caller = self.current.get();
        self.collect();
        // SAFETY: `thread` keeps the coroutine alive, and its state is checked. There is room for what is pushed, and
        // resuming is protected.
        unsafe {
            let state = thread.raw(self).payload.pointer.cast::<ffi::lua_State>();
            let is_ready = match function {
                Some(_) => ffi::lua_status(state) == ffi::LUA_OK && is_idle(state),
                None => ffi::lua_status(state) == ffi::LUA_YIELD,
            };
            if !is_ready {
                return Err(Error::new("this coroutine cannot be resumed"));
            }
            self.make_room(state, arguments.len() + 3)?;
            let mut count = arguments.len() as c_int;
            if let Some(function) = function {
                for value in [self.own(Own::Xpcall), function.raw(self), self.own(Own::MessageHandler)] {
                    push_raw(state, value);
                }
                count += 2;
            }
            for argument in arguments {
                push_raw(state, argument.raw(self));
            }
            let mut results = 0;
            let status = self.in_lua(|| {
                let outer = self.interrupts.switch_to(state);
                let status = ffi::lua_resume(state, caller, count, &raw mut results);
                self.interrupts.switch_to(outer);
                status
            });
            let stop = match status {
                ffi::LUA_YIELD => Stop::Yielded,
                ffi::LUA_OK if ffi::lua_toboolean(state, 1) == 0 => {
                    results -= 1;
                    Stop::Failed(self.pop(state))
                }
                ffi::LUA_OK => Stop::Returned,
                _ => return Err(self.error_from(&self.pop(state))),
            };
            ffi::lua_pop(state, results);
            Ok(stop)
        }
    }

    /// `switching(f, coroutine, ...)` calls `f(coroutine, ...)`, for an `f` that runs the coroutine, so that the time
    /// limit can stop it there.
    pub fn switching(&self) -> Function<'_> {
        // SAFETY: a C function needs no keeping alive.
        let function = unsafe { self.wrap(Raw::object(switching as *mut _, tag::C_FUNCTION), false) };
        function.into_function().expect("it is a function")
    }
}

/// Whether a live coroutine has no call under way and nothing on its stack.
unsafe fn is_idle(state: *mut ffi::lua_State) -> bool {
    let state = state.cast::<super::raw::State>();
    // SAFETY: the caller passes a live coroutine.
    unsafe { (*state).top == (*state).stack.add(1) && (*(*state).call).function == (*state).stack }
}

unsafe extern "C-unwind" fn switching(state: *mut ffi::lua_State) -> c_int {
    // SAFETY: a copy on this stack keeps the coroutine alive while it is the one that runs. No error skips the switch
    // back, and this frame has nothing to drop.
    unsafe {
        ffi::luaL_checkany(state, 2);
        let (lua, next) = (Lua::of(state), ffi::lua_tothread(state, 2));
        ffi::lua_pushvalue(state, 2);
        ffi::lua_insert(state, 1);
        let outer = lua.interrupts.switch_to(if next.is_null() { state } else { next });
        let status = ffi::lua_pcall(state, ffi::lua_gettop(state) - 2, ffi::LUA_MULTRET, 0);
        lua.interrupts.switch_to(outer);
        if status != ffi::LUA_OK {
            ffi::lua_error(state);
        }
        ffi::lua_gettop(state) - 1
    }
}
