//! Where the time of a tick goes: to which function of the script, or to which phase of the engine.

use std::time::{Duration, Instant};

use ruleyard_runtime::Phase;
use rustc_hash::FxHashMap;

use super::{Engine, SourceLine};
use crate::vm::Definition;

/// Where the time of some ticks went, by the wall clock.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Profile {
    /// How many ticks were timed.
    pub ticks: u64,
    /// Slowest first.
    pub handlers: Vec<HandlerTime>,
    /// The engine's own seconds in each phase, in the order of a tick.
    pub phases: Vec<(Phase, f64)>,
}

impl Profile {
    /// The seconds of all handlers and phases.
    pub fn seconds(&self) -> f64 {
        self.handlers.iter().map(|handler| handler.seconds).chain(self.phases.iter().map(|phase| phase.1)).sum()
    }
}

/// The time of the functions that start on one line, when the engine called them, with all that they called.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct HandlerTime {
    /// The file.
    pub file: String,
    /// The line.
    pub line: u32,
    /// How often one was started. Going on after a `wait` is no call.
    pub calls: u64,
    /// The time that they ran.
    pub seconds: f64,
}

/// It is no part of a run: an engine only borrows it for a tick.
pub(crate) struct Profiler {
    ticks: u64,
    /// Calls and time.
    handlers: FxHashMap<SourceLine, (u64, Duration)>,
    phases: [Duration; Phase::ALL.len()],
    /// `None` between ticks.
    phase: Option<Phase>,
    last_lap: Instant,
}

impl Profiler {
    pub fn new() -> Self {
        Self {
            ticks: 0,
            handlers: FxHashMap::default(),
            phases: Default::default(),
            phase: None,
            last_lap: Instant::now(),
        }
    }

    pub fn profile(&self) -> Profile {
        let mut handlers: Vec<_> = self.handlers.iter().collect();
        handlers.sort_unstable_by_key(|&(line, &(_, time))| (std::cmp::Reverse(time), line));
        let handler = |(line, &(calls, time)): (&SourceLine, &(u64, Duration))| HandlerTime {
            file: line.file.to_string(),
            line: line.number,
            calls,
            seconds: time.as_secs_f64(),
        };
        Profile {
            ticks: self.ticks,
            handlers: handlers.into_iter().map(handler).collect(),
            phases: Phase::ALL.iter().map(|&phase| (phase, self.phases[phase as usize].as_secs_f64())).collect(),
        }
    }

    fn lap(&mut self) -> Duration {
        let now = Instant::now();
        now - std::mem::replace(&mut self.last_lap, now)
    }

    fn count_engine_time(&mut self) {
        let lap = self.lap();
        if let Some(phase) = self.phase {
            self.phases[phase as usize] += lap;
        }
    }
}

impl Engine {
    /// Lends the engine a profiler, or takes it back.
    pub fn swap_profiler(&self, profiler: Option<Box<Profiler>>) -> Option<Box<Profiler>> {
        self.profiler.replace(profiler)
    }

    /// Notes that a phase begins, or with `None` that the tick is over.
    #[inline]
    pub fn begin_phase(&self, phase: Option<Phase>) {
        if let Some(profiler) = &mut *self.profiler.borrow_mut() {
            profiler.count_engine_time();
            profiler.phase = phase;
            profiler.ticks += u64::from(phase.is_none());
        }
    }

    /// Runs a function of the script, which is a new call unless it goes on after a wait.
    #[inline]
    pub fn profiled<R>(
        &self,
        is_call: bool,
        function: impl FnOnce() -> Option<Definition>,
        run: impl FnOnce() -> R,
    ) -> R {
        // While it is taken out, what this function leads to counts as its own time.
        let Some(mut profiler) = self.profiler.take() else { return run() };
        profiler.count_engine_time();
        let line = function().and_then(|it| self.program().sources.start_of(&it));
        let result = run();
        if let Some(line) = line {
            let lap = profiler.lap();
            let (calls, time) = profiler.handlers.entry(line).or_default();
            *calls += u64::from(is_call);
            *time += lap;
        }
        self.profiler.replace(Some(profiler));
        result
    }
}
