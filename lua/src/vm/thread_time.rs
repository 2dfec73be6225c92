//! The processor time of the calling thread.

use std::time::Duration;

/// It counts from an unknown start.
#[cfg(unix)]
pub(crate) fn thread_time() -> Duration {
    // SAFETY: a zeroed `timespec` is valid, and the call only writes to it.
    let time = unsafe {
        let mut time: libc::timespec = std::mem::zeroed();
        libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &raw mut time);
        time
    };
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

/// The wall clock stands in for it: Windows counts a thread's time in steps of 16 ms, which is too coarse.
#[cfg(not(unix))]
pub(crate) fn thread_time() -> Duration {
    static START: std::sync::LazyLock<std::time::Instant> = std::sync::LazyLock::new(std::time::Instant::now);
    START.elapsed()
}
