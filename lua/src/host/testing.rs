//! Running a scenario's own tests, between its ticks.

use super::Host;
use super::inputs::{FeedAction, Inputs};
use crate::diagnostic::Diagnostic;
use crate::engine::{Context, Root, WaitRequest};
use crate::vm::Value;

/// How long a test may last, not counting a `wait` that is longer by itself.
const MAX_SECONDS: f64 = 3600.0;
/// The tick by which such a wait must end.
const MAX_TICKS: u64 = 10_000_000;
/// A failure shows only the last few, and an hour may hold millions.
const MAX_REPORTS: usize = 1000;

impl Host {
    /// The names of the script's tests, and then the test file's.
    pub fn tests(&self) -> Vec<String> {
        self.engine.program().tests().to_vec()
    }

    /// Starts a freshly loaded host, and runs one of its [`tests`](Self::tests) on it. An error in any handler fails it.
    pub fn run_test(&mut self, index: usize) -> Result<(), Diagnostic> {
        let engine = self.engine.clone();
        let number = index.saturating_add(1);
        let body = engine.table(Root::Tests).get_index(number as i64).into_function();
        let body = body.ok_or_else(|| Diagnostic::usage(format!("there is no test number {number}")))?;
        let failure = |problem: &str, help: &str| engine.at_function(Diagnostic::new(problem).help(help), &body);
        let too_long = failure("the test is still running after a simulated hour", "give its waits a timeout");
        let too_far = failure("the test would wait past 10 million ticks", "wait less, or configure a lower `rate`");
        let mut max_seconds = MAX_SECONDS;
        let worker = engine.new_worker()?;
        let mut first = Some(Value::Function(body));
        engine.begin_testing();
        self.start();
        loop {
            self.verdict()?;
            self.work(|_| {
                engine.set_context(Context::Test);
                engine.run_worker(&worker, first.take().as_ref(), &[]);
            });
            let (last_tick, deadline, inputs) = match engine.take_wait_request() {
                Some(WaitRequest::Ticks(ticks)) => (self.tick() + ticks, 0.0, Inputs::default()),
                Some(WaitRequest::Seconds(seconds)) => {
                    if seconds >= MAX_SECONDS {
                        if self.tick_at(self.time() + seconds) > MAX_TICKS {
                            return Err(too_far);
                        }
                        max_seconds += seconds;
                    }
                    (0, self.world().deadline_after(seconds), Inputs::default())
                }
                Some(WaitRequest::Inputs(name)) => (0, 0.0, self.read_inputs(&name)?),
                _ => break,
            };
            let began = self.time();
            let mut entries = inputs.entries.iter().peekable();
            while self.tick() < last_tick || !self.world().has_reached(deadline) || entries.peek().is_some() {
                self.verdict()?;
                if self.time() >= max_seconds {
                    return Err(too_long);
                }
                while let Some(entry) = entries.next_if(|entry| self.tick_at(began + entry.at) <= self.tick() + 1) {
                    if let FeedAction::Send(input) = &entry.action {
                        self.send(input.clone());
                    }
                }
                self.step();
                if self.finished() {
                    self.finish();
                }
                engine.trim_reports(MAX_REPORTS);
            }
        }
        self.verdict()?;
        self.finish();
        self.verdict()
    }

    fn read_inputs(&self, name: &str) -> Result<Inputs, Diagnostic> {
        let text = self.files().read(name)?.unwrap_or_default();
        Inputs::parse_in(&text, None).map_err(|error| error.in_file(name))
    }

    fn verdict(&self) -> Result<(), Diagnostic> {
        self.engine.take_first_error().map_or(Ok(()), Err)
    }
}
