//! Ending in good order when asked to, and at once when a script is stuck.

use std::sync::atomic::AtomicBool;
use std::sync::{Arc, LazyLock};

use ruleyard_lua::Diagnostic;
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

use crate::{headless, stderr};

/// The exit code that shells and schedulers expect of a job that Ctrl-C ended.
pub(crate) const INTERRUPTED: u8 = 130;

#[cfg(unix)]
const ENDING: [i32; 3] = [SIGINT, SIGTERM, signal_hook::consts::SIGHUP];
#[cfg(not(unix))]
const ENDING: [i32; 2] = [SIGINT, SIGTERM];

/// A flag that Ctrl-C, a hang-up or `kill` sets from now on. A second Ctrl-C ends the process there and then.
pub(crate) fn catch() -> &'static AtomicBool {
    static CAUGHT: LazyLock<Arc<AtomicBool>> = LazyLock::new(|| {
        let caught = Arc::new(AtomicBool::new(false));
        // If a handler cannot be set, the signal still ends the process, only less tidily.
        let _ = flag::register_conditional_default(SIGINT, caught.clone());
        for signal in ENDING {
            let _ = flag::register(signal, caught.clone());
        }
        // Caught, a file that passes its size quota is an error to report, and does not kill the process.
        #[cfg(unix)]
        let _ = flag::register(signal_hook::consts::SIGXFSZ, Arc::default());
        caught
    });
    &CAUGHT
}

/// Ends the process from the watchdog's thread, when a library call has outlasted the time limit.
/// Recordings and combat logs are flushed as they are written, so only the events can be waiting.
pub(crate) fn exit_stuck(why: &Diagnostic) -> ! {
    crate::dashboard::restore_terminal();
    headless::flush_before_exit(why);
    stderr::error(why);
    std::process::exit(1)
}
