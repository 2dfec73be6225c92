//! One test: how it is run, and what is kept of a failure.

use std::time::{Duration, Instant};

use ruleyard_lua::{Diagnostic, Host, Interest, Setup, What};

use super::Suite;
use crate::events::{clock, describe};

const EVENTS_SHOWN: usize = 10;

pub(super) struct Case<'a> {
    suite: &'a Suite,
    name: String,
    /// How to load it, and its index among that load's tests; or why its file does not load.
    start: Result<(Setup, usize), Diagnostic>,
}

pub(super) struct Outcome {
    pub file: String,
    pub name: String,
    pub took: Duration,
    pub failure: Option<Failure>,
}

pub(super) struct Failure {
    pub error: Diagnostic,
    /// The tick, the seed and the last events, a line each.
    pub context: Vec<String>,
}

impl<'a> Case<'a> {
    /// The tests that the suite's own file declares. A file that does not load is one test, which fails.
    pub fn all_in(suite: &'a Suite, setup: &Setup) -> Vec<Self> {
        let names = match Host::load(setup.clone()) {
            Ok(host) => host.tests(),
            Err(error) => return vec![Self { suite, name: "the file loads".into(), start: Err(error) }],
        };
        let mut alone = setup.clone();
        let in_scenario =
            alone.test_file.take().and_then(|_| Host::load(alone).ok()).map_or(0, |host| host.tests().len());
        let case = |(index, name)| Self { suite, name, start: Ok((setup.clone(), index)) };
        names.into_iter().enumerate().skip(in_scenario).map(case).collect()
    }

    /// A file that does not load passes any filter, since it may hold the test that is wanted.
    pub fn passes_filter(&self, text: &str) -> bool {
        self.start.is_err() || self.name.to_lowercase().contains(&text.to_lowercase())
    }

    pub fn run(&self) -> Outcome {
        let began = Instant::now();
        let loaded = self.start.clone().and_then(|(setup, index)| Ok((Host::load(setup)?, index)));
        let failure = match loaded {
            Ok((mut host, index)) => {
                host.set_interest(Interest::Default);
                host.run_test(index).err().map(|error| (error, context(&mut host)))
            }
            Err(error) => Some((error, Vec::new())),
        };
        Outcome {
            file: self.suite.file.to_string_lossy().into_owned(),
            name: self.name.clone(),
            took: began.elapsed(),
            failure: failure.map(|(error, context)| Failure { error: self.suite.locate(error), context }),
        }
    }
}

fn context(host: &mut Host) -> Vec<String> {
    let mut lines = vec![format!("at tick {} ({}), with seed {}", host.tick(), clock(host.time()), host.seed())];
    let told = host.reports().rev().filter(|report| !matches!(report.what, What::Start { .. } | What::Error(_)));
    let last: Vec<_> = told.take(EVENTS_SHOWN).collect();
    if !last.is_empty() {
        lines.push("last events:".into());
    }
    lines.extend(last.iter().rev().map(|report| format!("  tick {:<5} {}", report.tick, describe(report))));
    lines
}

impl Failure {
    /// All that is known, free of control codes but for the ends of lines.
    pub fn details(&self) -> String {
        self.context.iter().fold(self.error.to_string(), |text, line| text + "\n" + line)
    }
}
