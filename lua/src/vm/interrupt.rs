//! Stopping a script that runs too long, without the cost of a hook that is always armed.
//!
//! As in Lua's own interpreter, a signal handler arms the hook, since `lua_sethook` may be called from one and not
//! from another thread. Where there are no signals the hook is always armed, and the wall clock stands in for
//! processor time.

use std::ptr;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicPtr, compiler_fence};

use mlua_sys as ffi;

use super::Lua;
use super::lines::on_line;
use super::watchdog::{self, Budget};

/// How many instructions pass between two looks at the budget, where there are no signals.
const INSTRUCTIONS_BETWEEN_LOOKS: i32 = 10_000;

/// What the signal handler shares with the thread that it interrupts.
pub(super) struct Interrupts {
    /// The coroutine that is running, which its resumer keeps alive.
    running: AtomicPtr<ffi::lua_State>,
    /// Whether a panic has to get out past every `pcall`.
    aborting: AtomicBool,
    /// Whether each coroutine that runs is to be [followed line by line](Lua::follow_lines).
    following: AtomicBool,
    budget: Arc<Budget>,
}

thread_local! {
    /// The state whose time is being counted on this thread.
    static TIMED: AtomicPtr<Interrupts> = const { AtomicPtr::new(ptr::null_mut()) };
}

/// Gives the signal handler another state, or none, until it is dropped.
pub(super) struct Attention(*mut Interrupts);

impl Attention {
    fn to(interrupts: *const Interrupts) -> Self {
        Self(TIMED.with(|timed| timed.swap(interrupts.cast_mut(), SeqCst)))
    }
}

impl Drop for Attention {
    fn drop(&mut self) {
        TIMED.with(|timed| timed.store(self.0, SeqCst));
    }
}

/// Counts time until it is dropped. Work that it was a part of then gets a fresh allowance.
pub(super) struct Timing<'a>(&'a Interrupts, Attention);

impl Drop for Timing<'_> {
    fn drop(&mut self) {
        if ptr::eq(self.1.0, self.0) { self.0.budget.begin() } else { self.0.budget.end() }
    }
}

impl Interrupts {
    pub fn new(budget: Arc<Budget>) -> Self {
        watchdog::watch(&budget, system::interrupter());
        Self {
            running: AtomicPtr::default(),
            aborting: AtomicBool::new(false),
            following: AtomicBool::new(false),
            budget,
        }
    }

    pub fn budget(&self) -> &Budget {
        &self.budget
    }

    pub fn start_timing(&self) -> Timing<'_> {
        let attention = Attention::to(self);
        self.budget.begin();
        Timing(self, attention)
    }

    /// Keeps the signal handler away from Lua's memory.
    #[expect(clippy::unused_self, reason = "it is this state that the caller means to protect")]
    pub fn suspend(&self) -> Attention {
        Attention::to(ptr::null())
    }

    fn must_stop(&self) -> bool {
        self.budget.is_spent() || self.aborting.load(Relaxed)
    }

    /// Notes which coroutine runs from now on, and returns the one that did. The caller keeps it alive until it has
    /// switched back.
    #[inline]
    pub unsafe fn switch_to(&self, state: *mut ffi::lua_State) -> *mut ffi::lua_State {
        let before = self.running.load(Relaxed);
        self.running.store(state, Relaxed);
        // A signal after the store arms this coroutine, and one before it has marked the budget as spent.
        compiler_fence(SeqCst);
        if self.must_stop() || !cfg!(unix) || self.following.load(Relaxed) {
            self.arm_as_wanted();
        }
        before
    }

    /// A coroutine that was followed puts the usual hook back by itself, at its next line.
    pub fn follow_lines(&self, follow: bool) {
        self.following.store(follow, Relaxed);
        if follow {
            self.arm_as_wanted();
        }
    }

    pub fn wants_lines(&self) -> bool {
        self.following.load(Relaxed) && !self.must_stop()
    }

    #[cold]
    fn arm_as_wanted(&self) {
        if !self.wants_lines() {
            return self.arm();
        }
        // SAFETY: `running` is always a live coroutine. That hook looks at the budget too.
        unsafe { ffi::lua_sethook(self.running.load(Relaxed), Some(on_line), ffi::LUA_MASKLINE | ffi::LUA_MASKRET, 0) };
    }

    fn arm(&self) {
        // SAFETY: `running` is always a live coroutine.
        unsafe { ffi::lua_sethook(self.running.load(Relaxed), Some(stop), ffi::LUA_MASKCOUNT, 1) };
    }

    pub fn abort(&self) {
        self.aborting.store(true, Relaxed);
        self.arm();
    }

    pub fn end_abort(&self) {
        self.aborting.store(false, Relaxed);
    }
}

impl Drop for Interrupts {
    fn drop(&mut self) {
        watchdog::forget(&self.budget);
    }
}

/// Fails at every instruction once time is up, so that no `pcall` can carry on.
pub(super) unsafe extern "C-unwind" fn stop(state: *mut ffi::lua_State, _: *mut ffi::lua_Debug) {
    // SAFETY: a hook may raise an error, and this frame has nothing to drop.
    unsafe {
        // First, so that a signal which comes meanwhile is not undone.
        let mask = if cfg!(unix) { 0 } else { ffi::LUA_MASKCOUNT };
        ffi::lua_sethook(state, Some(stop), mask, INSTRUCTIONS_BETWEEN_LOOKS);
        if Lua::of(state).interrupts.must_stop() {
            ffi::lua_sethook(state, Some(stop), ffi::LUA_MASKCOUNT, 1);
            ffi::lua_pushboolean(state, 0);
            ffi::lua_error(state);
        }
    }
}

#[cfg(not(unix))]
mod system {
    pub fn interrupter() -> super::watchdog::Interrupt {
        let start = std::time::Instant::now();
        Box::new(move |budget| budget.account(start.elapsed()))
    }
}

#[cfg(unix)]
mod system {
    use std::ffi::{c_int, c_void};
    use std::ptr;
    use std::sync::atomic::Ordering::SeqCst;
    use std::sync::atomic::{AtomicBool, AtomicPtr};

    use super::{TIMED, watchdog};
    use crate::vm::thread_time;

    /// It is ignored by default, so a stray one harms nothing.
    const SIGNAL: c_int = libc::SIGURG;

    /// The handler that ours took the place of. It is never freed, since a handler may be reading it.
    static PREVIOUS: AtomicPtr<libc::sigaction> = AtomicPtr::new(ptr::null_mut());

    thread_local! {
        /// Whether the previous handler is running, which may in turn call the one that it found.
        static FORWARDING: AtomicBool = const { AtomicBool::new(false) };
    }

    /// A way for the watchdog to have this thread account for its time.
    pub fn interrupter() -> watchdog::Interrupt {
        // SAFETY: the set is made before it is used. A process inherits its parent's mask, which may block the signal.
        let thread = unsafe {
            let mut set = std::mem::zeroed();
            libc::sigemptyset(&raw mut set);
            libc::sigaddset(&raw mut set, SIGNAL);
            libc::pthread_sigmask(libc::SIG_UNBLOCK, &raw const set, ptr::null_mut());
            libc::pthread_self() as usize
        };
        Box::new(move |budget| {
            install();
            budget.expect_signal();
            // SAFETY: the thread still has its state, since the watchdog calls this under the lock that dropping a
            // state takes.
            unsafe { libc::pthread_kill(thread as libc::pthread_t, SIGNAL) };
        })
    }

    /// Checked before each signal, since the program that we are a part of may set its own handler at any time.
    fn install() {
        let ours = on_signal as *const () as usize;
        // SAFETY: a zeroed action is valid, and only the watchdog's thread gets here.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            libc::sigaction(SIGNAL, ptr::null(), &raw mut action);
            if action.sa_sigaction != ours {
                PREVIOUS.store(Box::into_raw(Box::new(action)), SeqCst);
                action.sa_sigaction = ours;
                action.sa_flags = action.sa_flags & libc::SA_ONSTACK | libc::SA_RESTART | libc::SA_SIGINFO;
                libc::sigaction(SIGNAL, &raw const action, ptr::null_mut());
            }
        }
    }

    extern "C" fn on_signal(signal: c_int, info: *mut libc::siginfo_t, context: *mut c_void) {
        // SAFETY: a guard that borrows the state clears `TIMED`, and all that is called here is safe in a handler.
        unsafe {
            let timed = TIMED.with(|timed| timed.load(SeqCst)).as_ref();
            let Some(interrupts) = timed.filter(|timed| timed.budget.take_expected_signal()) else {
                return forward(signal, info, context);
            };
            interrupts.budget.account(thread_time());
            if interrupts.must_stop() {
                interrupts.arm();
            }
        }
    }

    unsafe fn forward(signal: c_int, info: *mut libc::siginfo_t, context: *mut c_void) {
        type WithInfo = extern "C" fn(c_int, *mut libc::siginfo_t, *mut c_void);
        // SAFETY: the action came from the system, and its flags say which type its handler has.
        unsafe {
            let Some(previous) = PREVIOUS.load(SeqCst).as_ref() else { return };
            if matches!(previous.sa_sigaction, libc::SIG_DFL | libc::SIG_IGN)
                || FORWARDING.with(|is| is.swap(true, SeqCst))
            {
                return;
            }
            if previous.sa_flags & libc::SA_SIGINFO == 0 {
                std::mem::transmute::<usize, extern "C" fn(c_int)>(previous.sa_sigaction)(signal);
            } else {
                std::mem::transmute::<usize, WithInfo>(previous.sa_sigaction)(signal, info, context);
            }
            FORWARDING.with(|is| is.store(false, SeqCst));
        }
    }
}
