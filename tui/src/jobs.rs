//! Independent runs, spread over threads.

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::thread;

use ruleyard_lua::Diagnostic;

/// For a thread that runs scripts. Lua may nest two hundred calls through Rust, which needs more stack than a thread
/// has by default, or than the main one has on Windows.
pub(crate) fn script_thread() -> thread::Builder {
    thread::Builder::new().stack_size(16 << 20)
}

/// How many runs to make at a time.
#[derive(clap::Args)]
pub(crate) struct JobsArgs {
    /// How many to run at a time [default: one for each core]
    #[arg(short, long, value_name = "N", value_parser = crate::args::values::at_least_one::<NonZeroUsize>)]
    jobs: Option<NonZeroUsize>,
}

impl JobsArgs {
    pub(crate) fn count(&self) -> usize {
        self.jobs.or_else(|| thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get)
    }

    /// Calls `work` with each number below `count`, lowest first, and `done`, on this thread, with each result as it
    /// comes. No more are started once `work` gives `None` or `done` fails.
    pub(crate) fn run<T: Send>(
        &self,
        count: usize,
        work: impl Fn(usize) -> Option<T> + Sync,
        mut done: impl FnMut(usize, T) -> Result<(), Diagnostic>,
    ) -> Result<(), Diagnostic> {
        let jobs = self.count();
        let next = AtomicUsize::new(0);
        let ended = AtomicBool::new(false);
        let (sender, results) = crossbeam_channel::unbounded();
        let work = &work;
        let next = &next;
        let ended = &ended;
        let worker = move || {
            while !ended.load(Ordering::Relaxed) {
                let index = next.fetch_add(1, Ordering::Relaxed);
                let Some(result) = (index < count).then(|| work(index)).flatten() else { break };
                let _ = sender.send((index, result));
            }
        };
        thread::scope(|scope| {
            let spawn = |worker| script_thread().spawn_scoped(scope, worker).map(drop);
            let started = std::iter::repeat_n(worker, jobs.min(count)).try_for_each(spawn).map_err(|error| {
                Diagnostic::usage(format!("cannot start {jobs} jobs: {error}")).help("ask for fewer with --jobs")
            });
            let outcome = started.and_then(|()| results.iter().try_for_each(|(index, result)| done(index, result)));
            ended.store(true, Ordering::Relaxed);
            outcome
        })
    }
}
