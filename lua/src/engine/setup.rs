//! What a host is loaded with.

use std::sync::Arc;
use std::time::Duration;

use super::offered::Offered;
use crate::diagnostic::{Diagnostic, Fault};
use crate::formats::files::Files;
use crate::formats::tuning::Overrides;
use crate::wording;

/// What a script may use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// Processor time, for one load or one tick.
    pub time: Duration,
    /// Bytes of Lua memory.
    pub memory: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self { time: Duration::from_secs(5), memory: 1 << 30 }
    }
}

impl Limits {
    pub(crate) fn out_of_time(self) -> Diagnostic {
        let problem = format!("the time limit of {} s for one load or one tick was passed", self.time.as_secs_f64());
        Diagnostic::new(problem)
            .fault(Fault::TimeLimit)
            .help(format!("look for a loop with no `wait` in it, or raise {}", wording::time_limit()))
    }

    pub(crate) fn out_of_memory(self) -> Diagnostic {
        let problem =
            format!("the memory limit of {} MiB was passed", (self.memory as f64 / 10_485.76).round() / 100.0);
        Diagnostic::new(problem)
            .fault(Fault::Limit)
            .help(format!("look for a table or a string that grows without end, or raise {}", wording::memory_limit()))
    }
}

/// All that decides a run, beside its inputs.
#[derive(Clone)]
#[non_exhaustive]
pub struct Setup {
    /// The script, and what it may read.
    pub files: Files,
    /// A seed that outranks the script's own.
    pub seed: Option<u64>,
    /// The seed if neither `seed` nor the script gives one.
    pub fallback_seed: u64,
    /// What is laid over the script's `tuning`.
    pub overrides: Overrides,
    /// What the script may use.
    pub limits: Limits,
    /// The room in which the first agent starts.
    pub start_room: Option<String>,
    /// Its x, y and yaw.
    pub start_at: Option<(f64, f64, Option<f64>)>,
    /// Whether to keep what a reload needs, and where each thing was declared. It costs time and memory, and never
    /// changes a run.
    pub reloadable: bool,
    /// A file of tests, to load after the script.
    pub test_file: Option<String>,
    /// Called on another thread as a last resort, if work is still going a minute past the time limit. All that it
    /// can do is tidy up and end the process. Without it, the work is waited for.
    pub on_stuck: Option<Arc<dyn Fn(Diagnostic) + Send + Sync>>,
    pub(crate) offered: Vec<Offered>,
}

impl Setup {
    /// The usual limits, seed 0 unless the script has its own, and reloadable.
    pub fn new(files: Files) -> Self {
        Self {
            files,
            seed: None,
            fallback_seed: 0,
            overrides: Overrides::default(),
            limits: Limits::default(),
            start_room: None,
            start_at: None,
            reloadable: true,
            test_file: None,
            on_stuck: None,
            offered: Vec::new(),
        }
    }

    /// What the watchdog is to call if a script cannot be stopped.
    pub(super) fn stuck_handler(&self) -> Option<Box<dyn Fn() + Send + Sync>> {
        let on_stuck = self.on_stuck.clone()?;
        let problem = self.limits.out_of_time().in_file(self.files.script());
        let problem = problem.help("it could not be stopped: look for one call that works on a huge value");
        Some(Box::new(move || on_stuck(problem.clone())))
    }
}
