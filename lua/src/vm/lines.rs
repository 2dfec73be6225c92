//! Following a script line by line. It makes each line many times slower, so it is on only while it is needed.

use mlua_sys as ffi;

use super::anchor::Own;
use super::native::push_raw;
use super::{Lua, Native, interrupt};

impl Lua {
    /// Has `visit` called before each new line, and as each function returns; or with `None`, no longer. Its argument
    /// is true when the innermost of the [calls](Self::find_in_calls) is the one that returns.
    pub fn follow_lines(&self, visit: Option<Native>) {
        if let Some(visit) = visit {
            self.set_own(Own::LineVisitor, self.function(visit));
        }
        self.interrupts.follow_lines(visit.is_some());
    }
}

pub(super) unsafe extern "C-unwind" fn on_line(state: *mut ffi::lua_State, event: *mut ffi::lua_Debug) {
    // SAFETY: a hook has room for twenty values and may call a function, and this frame has nothing to drop. The
    // table library calls an armed hook with no event.
    unsafe {
        let lua = Lua::of(state);
        if !lua.interrupts.wants_lines() {
            interrupt::stop(state, event);
        } else if !event.is_null() {
            ffi::lua_getinfo(state, c"l".as_ptr(), event);
            push_raw(state, lua.own(Own::LineVisitor));
            ffi::lua_pushboolean(state, ((*event).event == ffi::LUA_HOOKRET && (*event).currentline >= 0).into());
            ffi::lua_call(state, 1, 0);
        }
    }
}
