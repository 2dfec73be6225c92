//! How a message names a setting: by its flag in the `ruleyard` command, and by its Rust name in any other program.

use std::sync::atomic::{AtomicBool, Ordering};

static BY_FLAG: AtomicBool = AtomicBool::new(false);

/// Has every message of this process name flags.
pub fn name_settings_by_flag() {
    BY_FLAG.store(true, Ordering::Relaxed);
}

fn either(flag: &'static str, in_rust: &'static str) -> &'static str {
    if BY_FLAG.load(Ordering::Relaxed) { flag } else { in_rust }
}

pub(crate) fn time_limit() -> &'static str {
    either("--time-limit", "`Limits::time`")
}

pub(crate) fn memory_limit() -> &'static str {
    either("--memory-limit", "`Limits::memory`")
}

pub(crate) fn seed() -> &'static str {
    either("--seed", "`Setup::seed`")
}

pub(crate) fn start_at() -> &'static str {
    either("--at", "`Setup::start_at`")
}

pub(crate) fn root() -> &'static str {
    either("--root", "the `root` of `Files::on_disk`")
}

pub(crate) fn recorder() -> &'static str {
    either("`ruleyard run FILE --record run.jsonl`", "`Session::record`")
}
