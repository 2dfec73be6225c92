//! The Lua state, and the only `unsafe` code in Ruleyard. It does five things that mlua cannot.
//!
//! - Its allocator numbers each block, so that tables and functions can be ordered by age and not by address.
//! - It opens `debug` for our own library, which reload needs to join upvalues. Scripts never see it.
//! - It starts a call on a used coroutine, so that a handler which does not wait costs little more than a plain call.
//! - It finds a handle's methods and fields by a table, without passing their names to Rust.
//! - It stops a script that runs too long, without the cost of a hook that is always armed. As in Lua's own
//!   interpreter, a signal handler arms the hook, since `lua_sethook` may be called from one and not from a thread.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::ffi::{c_int, c_void};
use std::sync::Arc;
use std::{alloc, ptr};

use mlua::{Function, Lua, StdLib, Table, Thread, Value, ffi};

use crate::watchdog::Budget;

/// Room for a block's age, which is also the alignment that Lua wants.
const HEADER: usize = 16;

/// What the allocator, the hook and the signal handler share. It is used on one thread only.
struct Shared {
    used: Cell<usize>,
    limit: usize,
    refused: Cell<bool>,
    born: Cell<u64>,
    /// How far into its block lies the memory of a userdata with one user value, as all of mlua's have.
    userdata_offset: Cell<usize>,
    /// The coroutine that is running, which its resumer keeps alive.
    running: Cell<*mut ffi::lua_State>,
    budget: Arc<Budget>,
}

thread_local! {
    /// The state whose time is being counted on this thread.
    static TIMED: Cell<*const Shared> = const { Cell::new(ptr::null()) };
}

/// A coroutine that [`Vm::worker`] has prepared.
pub(crate) struct Worker(pub Thread);

/// What a [`Worker`] is to call.
pub(crate) enum Callee {
    /// The function at this place of its table.
    Place(i64),
    Function(Function),
}

/// Owns a Lua state. Every mlua value made from it must be dropped first.
pub(crate) struct Vm {
    state: *mut ffi::lua_State,
    shared: std::rc::Rc<Shared>,
}

unsafe extern "C" fn allocate(shared: *mut c_void, block: *mut c_void, old: usize, new: usize) -> *mut c_void {
    // SAFETY: `shared` outlives the state, and `block` is null or `HEADER` bytes into an allocation of
    // `old + HEADER` bytes. The limit keeps every size within what a layout allows.
    unsafe {
        let shared = &*shared.cast::<Shared>();
        let (base, old) =
            if block.is_null() { (ptr::null_mut(), 0) } else { (block.cast::<u8>().sub(HEADER), old + HEADER) };
        let layout = |size| alloc::Layout::from_size_align_unchecked(size, HEADER);
        if new == 0 {
            shared.used.set(shared.used.get() - old);
            if !base.is_null() {
                alloc::dealloc(base, layout(old));
            }
            return ptr::null_mut();
        }
        let new = new.saturating_add(HEADER);
        let used = (shared.used.get() - old).saturating_add(new);
        let base = match base.is_null() {
            _ if new > old && used > shared.limit => ptr::null_mut(),
            true => alloc::alloc(layout(new)),
            false => alloc::realloc(base, layout(old), new),
        };
        if base.is_null() {
            shared.refused.set(true);
            return ptr::null_mut();
        }
        shared.used.set(used);
        if block.is_null() {
            base.cast::<u64>().write_unaligned(shared.born.replace(shared.born.get() + 1));
        }
        base.add(HEADER).cast()
    }
}

unsafe fn shared_of<'a>(state: *mut ffi::lua_State) -> &'a Shared {
    let mut shared = ptr::null_mut();
    // SAFETY: the caller passes a state that `Vm::new` made.
    unsafe {
        ffi::lua_getallocf(state, &raw mut shared);
        &*shared.cast::<Shared>()
    }
}

/// `age(value)`, for a table, a closure, a coroutine, a userdata or what `debug.upvalueid` gave. Anything else is 0.
unsafe extern "C-unwind" fn age(state: *mut ffi::lua_State) -> c_int {
    // SAFETY: for these types the pointer leads to the start of a block from `allocate`. Scripts make no userdata.
    unsafe {
        let block = match ffi::lua_type(state, 1) {
            ffi::LUA_TFUNCTION if ffi::lua_iscfunction(state, 1) == 1 && ffi::lua_upvalueid(state, 1, 1).is_null() => {
                ptr::null()
            }
            ffi::LUA_TTABLE | ffi::LUA_TFUNCTION | ffi::LUA_TLIGHTUSERDATA => ffi::lua_topointer(state, 1),
            ffi::LUA_TTHREAD => ffi::lua_getextraspace(ffi::lua_tothread(state, 1)),
            ffi::LUA_TUSERDATA
                if ffi::lua_getiuservalue(state, 1, 1) != ffi::LUA_TNONE
                    && ffi::lua_getiuservalue(state, 1, 2) == ffi::LUA_TNONE =>
            {
                ffi::lua_topointer(state, 1).sub(shared_of(state).userdata_offset.get())
            }
            _ => ptr::null(),
        };
        ffi::lua_pushinteger(state, if block.is_null() { 0 } else { block.sub(HEADER).cast::<i64>().read() });
    }
    1
}

/// `switching(f, coroutine, ...)` calls `f(coroutine, ...)`, for an `f` that runs the coroutine.
unsafe extern "C-unwind" fn switching(state: *mut ffi::lua_State) -> c_int {
    // SAFETY: a copy on this stack keeps the coroutine alive while it is the one that runs, and no error skips the
    // switch back.
    unsafe {
        let (shared, next) = (shared_of(state), ffi::lua_tothread(state, 2));
        ffi::lua_pushvalue(state, 2);
        ffi::lua_insert(state, 1);
        shared.switch_to(if next.is_null() { state } else { next });
        let status = ffi::lua_pcall(state, ffi::lua_gettop(state) - 2, ffi::LUA_MULTRET, 0);
        shared.switch_to(state);
        if status != ffi::LUA_OK {
            ffi::lua_error(state);
        }
        ffi::lua_gettop(state) - 1
    }
}

/// `indexer(by_number, by_name)` makes an `__index` for userdata whose user value is a table. A function in that table
/// is the answer, a number goes to `by_number(userdata, number)`, and any other key to `by_name(userdata, key)`.
unsafe extern "C-unwind" fn indexer(state: *mut ffi::lua_State) -> c_int {
    unsafe extern "C-unwind" fn index(state: *mut ffi::lua_State) -> c_int {
        // SAFETY: each type is checked, a C function has room for twenty values, and this frame has nothing to drop.
        unsafe {
            ffi::luaL_checktype(state, 1, ffi::LUA_TUSERDATA);
            ffi::lua_settop(state, 2);
            let mut known = ffi::LUA_TNIL;
            if ffi::lua_getiuservalue(state, 1, 1) == ffi::LUA_TTABLE {
                ffi::lua_pushvalue(state, 2);
                known = ffi::lua_rawget(state, 3);
            }
            if known != ffi::LUA_TFUNCTION {
                let (reader, key) = if known == ffi::LUA_TNUMBER { (1, 4) } else { (2, 2) };
                ffi::lua_pushvalue(state, ffi::lua_upvalueindex(reader));
                ffi::lua_pushvalue(state, 1);
                ffi::lua_pushvalue(state, key);
                ffi::lua_call(state, 2, 1);
            }
        }
        1
    }
    // SAFETY: the stack has the two upvalues.
    unsafe {
        ffi::lua_settop(state, 2);
        ffi::lua_pushcclosure(state, index, 2);
    }
    1
}

/// Fails at every instruction once time is up, so that no `pcall` can carry on.
unsafe extern "C-unwind" fn stop(state: *mut ffi::lua_State, _: *mut ffi::lua_Debug) {
    // SAFETY: a hook may raise an error, and this frame has nothing to drop.
    unsafe {
        if shared_of(state).budget.is_spent() {
            ffi::lua_sethook(state, Some(stop), ffi::LUA_MASKCOUNT, 1);
            ffi::lua_pushboolean(state, 0);
            ffi::lua_error(state);
        }
        ffi::lua_sethook(state, Some(stop), if cfg!(unix) { 0 } else { ffi::LUA_MASKCOUNT }, 10_000);
    }
}

impl Shared {
    fn switch_to(&self, state: *mut ffi::lua_State) {
        self.running.set(state);
        if self.budget.is_spent() || !cfg!(unix) {
            // SAFETY: `running` is always a live coroutine of this state.
            unsafe { ffi::lua_sethook(state, Some(stop), ffi::LUA_MASKCOUNT, 1) };
        }
    }
}

#[cfg(unix)]
extern "C" fn on_nudge(_: c_int) {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: `TIMED` is cleared before its state is dropped, and all that is called here is safe in a handler.
    unsafe {
        let Some(shared) = TIMED.get().as_ref() else { return };
        libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &raw mut time);
        shared.budget.account(std::time::Duration::new(time.tv_sec as u64, time.tv_nsec as u32));
        shared.switch_to(shared.running.get());
    }
}

/// A way to have this thread account for its time. It must not be called once the thread has ended.
#[cfg(unix)]
fn nudger() -> crate::watchdog::Nudge {
    static INSTALL: std::sync::Once = std::sync::Once::new();
    // SAFETY: the action is fully set. SIGURG is ignored by default, so a stray one harms nothing.
    INSTALL.call_once(|| unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        (action.sa_sigaction, action.sa_flags) = (on_nudge as *const () as usize, libc::SA_RESTART);
        libc::sigaction(libc::SIGURG, &raw const action, ptr::null_mut());
    });
    // SAFETY: the watchdog nudges only under the lock that a `Vm` takes to leave it.
    let thread = unsafe { libc::pthread_self() } as usize;
    Box::new(move |_| _ = unsafe { libc::pthread_kill(thread as libc::pthread_t, libc::SIGURG) })
}

/// Without signals the hook is always armed, and the wall clock stands in for processor time.
#[cfg(not(unix))]
fn nudger() -> crate::watchdog::Nudge {
    let start = std::time::Instant::now();
    Box::new(move |budget| budget.account(start.elapsed()))
}

impl Vm {
    pub fn new(memory: usize, budget: Arc<Budget>) -> mlua::Result<Self> {
        /// What the state and our own library need, beside the script's allowance.
        const OWN_MEMORY: usize = 1 << 20;
        let (used, refused, born, running) = (Cell::new(0), Cell::new(false), Cell::new(1), Cell::new(ptr::null_mut()));
        let shared = std::rc::Rc::new(Shared {
            used,
            limit: memory.saturating_add(OWN_MEMORY).min(usize::MAX / 4),
            refused,
            born,
            userdata_offset: Cell::new(0),
            running,
            budget,
        });
        // SAFETY: `shared` is dropped after the state is closed.
        let state = unsafe { ffi::lua_newstate(allocate, ptr::from_ref(&*shared).cast_mut().cast()) };
        if state.is_null() {
            return Err(mlua::Error::MemoryError("not enough memory".into()));
        }
        shared.running.set(state);
        crate::watchdog::enrol(&shared.budget, nudger());
        let vm = Self { state, shared };
        // SAFETY: the stack is empty, and `OWN_MEMORY` leaves room for this.
        unsafe {
            let before = vm.shared.used.get();
            ffi::lua_newuserdata(state, 0);
            vm.shared.userdata_offset.set(vm.shared.used.get() - before - HEADER);
            ffi::luaL_requiref(state, c"_G".as_ptr(), ffi::luaopen_base, 1);
            ffi::lua_settop(state, 0);
        }
        vm.lua().load_std_libs(
            StdLib::COROUTINE | StdLib::TABLE | StdLib::STRING | StdLib::UTF8 | StdLib::MATH | StdLib::DEBUG,
        )?;
        // Most garbage is option tables and vectors, which die young beside a large world that does not.
        vm.lua().gc_gen(0, 0);
        Ok(vm)
    }

    pub fn lua(&self) -> &Lua {
        // SAFETY: the state is open for as long as `self` is borrowed.
        unsafe { Lua::get_or_init_from_ptr(self.state) }
    }

    pub fn natives(&self) -> mlua::Result<[(&'static str, Function); 2]> {
        // SAFETY: see each function.
        unsafe {
            Ok([("age", self.lua().create_c_function(age)?), ("switching", self.lua().create_c_function(switching)?)])
        }
    }

    /// See [`indexer`].
    pub fn indexer(&self, by_number: Function, by_name: Function) -> mlua::Result<Function> {
        // SAFETY: see the function.
        unsafe { self.lua().create_c_function(indexer) }?.call((by_number, by_name))
    }

    /// Whether memory has been refused since this was last asked.
    pub fn refusals(&self) -> impl Fn() -> bool + 'static {
        let shared = self.shared.clone();
        move || shared.refused.take()
    }

    /// Runs `work` against a fresh allowance of time.
    pub fn timed<R>(&self, work: impl FnOnce() -> R) -> R {
        let outer = TIMED.replace(&raw const *self.shared);
        self.shared.budget.begin();
        let result = work();
        if ptr::eq(outer, &raw const *self.shared) {
            self.shared.budget.begin();
        } else {
            self.shared.budget.end();
        }
        TIMED.set(outer);
        result
    }

    /// Makes a coroutine that runs one call after another. `xpcall`, its message handler and the table of functions
    /// stay at the foot of its stack, so that a call needs no Lua around it.
    pub fn worker(&self, xpcall: Function, handler: Function, code: Table) -> mlua::Result<Worker> {
        let thread = self.lua().create_thread(xpcall)?;
        // SAFETY: a new coroutine has room for these.
        unsafe { self.push(thread.state(), &[Value::Function(handler), Value::Table(code)]) }?;
        Ok(Worker(thread))
    }

    unsafe fn push(&self, state: *mut ffi::lua_State, values: &[Value]) -> mlua::Result<()> {
        // SAFETY: the caller has made room on `state`, and the main stack has room for one while no call is on it.
        self.lua().exec_raw_lua(|lua| unsafe {
            for value in values {
                lua.push_value(value)?;
                ffi::lua_xmove(lua.state(), state, 1);
            }
            Ok(())
        })
    }

    /// Starts a call on a worker that has none, or with no `callee` resumes the call that it has. Returns the error
    /// that ended the call, if one did. It is to be used only from outside Lua.
    pub fn run(&self, worker: &Worker, callee: Option<Callee>, arguments: &[Value]) -> mlua::Result<Option<Value>> {
        const FOOT: c_int = 3;
        let (state, mut count, mut results) = (worker.0.state(), arguments.len() as c_int, 0);
        // SAFETY: the worker keeps its coroutine alive, the stack is checked, and nothing here can raise an error.
        unsafe {
            if callee.is_some() == (ffi::lua_status(state) == ffi::LUA_YIELD)
                || ffi::lua_checkstack(state, count + 3) == 0
            {
                return Err(mlua::Error::CoroutineUnresumable);
            }
            if let Some(callee) = callee {
                ffi::lua_pushvalue(state, 1);
                match callee {
                    Callee::Place(place) => _ = ffi::lua_rawgeti(state, FOOT, place),
                    Callee::Function(function) => self.push(state, &[Value::Function(function)])?,
                }
                ffi::lua_pushvalue(state, 2);
                count += 2;
            }
            if !arguments.is_empty() {
                self.push(state, arguments)?;
            }
            self.shared.switch_to(state);
            let status = ffi::lua_resume(state, self.state, count, &raw mut results);
            self.shared.running.set(self.state);
            let failed = match status {
                ffi::LUA_YIELD => {
                    ffi::lua_pop(state, results);
                    return Ok(None);
                }
                ffi::LUA_OK => ffi::lua_toboolean(state, FOOT + 1) == 0,
                _ => return Err(mlua::Error::MemoryError("not enough memory".into())),
            };
            let problem = failed.then(|| {
                self.lua().exec_raw_lua(|lua| {
                    ffi::lua_xmove(state, lua.state(), 1);
                    lua.pop_value()
                })
            });
            ffi::lua_settop(state, FOOT);
            Ok(problem)
        }
    }
}

impl Drop for Vm {
    fn drop(&mut self) {
        crate::watchdog::dismiss(&self.shared.budget);
        if ptr::eq(TIMED.get(), &raw const *self.shared) {
            TIMED.set(ptr::null());
        }
        // SAFETY: nothing uses the state after this.
        unsafe { ffi::lua_close(self.state) };
    }
}
