//! Running a scenario's own tests, between its ticks.

use super::Host;
use crate::diagnostic::Diagnostic;
use crate::engine::{Context, Trouble, Wish};
use crate::vm::Callee;

const LONGEST_SECONDS: f64 = 3600.0;
/// A failure shows only the last few, and an hour may hold millions.
const MOST_REPORTS: usize = 1000;

impl Host {
    /// The names of the script's tests, and then the test file's.
    pub fn tests(&self) -> Vec<String> {
        self.engine.stage.borrow().tests.iter().map(|(name, _)| name.clone()).collect()
    }

    /// Starts a freshly loaded host, and runs one of its [`tests`](Self::tests) on it. An error in any handler fails it.
    pub fn run_test(&mut self, index: usize) -> Result<(), Diagnostic> {
        let body = self.engine.stage.borrow().tests.get(index).map(|(_, body)| body.clone());
        let body = body.ok_or_else(|| Diagnostic::usage(format!("there is no test number {}", index + 1)))?;
        let defined = body.info();
        let worker = self.engine.worker(&self.vm).map_err(Trouble::from)?;
        let mut first = Some(Callee::Function(body));
        self.engine.calls.testing.set(true);
        self.start();
        loop {
            self.verdict()?;
            self.work(|host| {
                host.engine.calls.context.set(Context::Test);
                host.engine.drive(&host.vm, &worker, first.take(), &[]);
            });
            let Some(Wish::Ticks(ticks)) = self.engine.calls.wish.take() else { break };
            for _ in 0..ticks {
                self.verdict()?;
                if self.time() >= LONGEST_SECONDS {
                    let problem = Diagnostic::new("the test is still running after a simulated hour")
                        .help("give its waits a timeout");
                    let file = defined.source.as_deref().unwrap_or_default().trim_start_matches('@');
                    return Err(self.engine.place(problem, file, defined.line_defined.unwrap_or(1) as u32));
                }
                self.step();
                if self.finished() {
                    self.finish();
                }
                let mut reports = self.engine.reports.borrow_mut();
                if reports.len() > 2 * MOST_REPORTS {
                    let old = reports.len() - MOST_REPORTS;
                    reports.drain(..old);
                }
            }
        }
        self.verdict()?;
        self.finish();
        self.verdict()
    }

    fn verdict(&self) -> Result<(), Diagnostic> {
        self.engine.calls.first_error.take().map_or(Ok(()), Err)
    }
}
