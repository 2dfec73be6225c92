//! `ruleyard test`: runs each test in a fresh world, and reports.

mod case;
mod junit;
mod report;
mod suite;

use std::collections::BTreeMap;
use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use ruleyard_lua::{Diagnostic, Files, Watcher};

use crate::args::LoadArgs;
use crate::jobs::JobsArgs;
use crate::{signals, stderr, stdout};
use case::{Case, Outcome};
pub(super) use suite::Suite;

/// How often `--watch` looks for an interrupt, and after how many such looks for new test files.
const POLL_INTERVAL: Duration = Duration::from_millis(100);
const POLLS_PER_SEARCH: u32 = 10;

const EXAMPLES: &str = "\
Examples:
  ruleyard test
  ruleyard test door_test.lua --filter key --watch
  ruleyard test levels --junit report.xml";

/// Run the tests in files and folders
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// Files with tests, or folders to search for them
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    /// Run only the tests with this text in their name, in any letter case
    #[arg(long, value_name = "TEXT")]
    filter: Option<String>,
    /// Run again at each save
    #[arg(long)]
    watch: bool,
    /// Write an XML report for a CI system, replacing an earlier one
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// The seed of every test [default: the scenario's own, or 0]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(..=i64::MAX as u64))]
    seed: Option<u64>,
    #[command(flatten)]
    jobs: JobsArgs,
    #[command(flatten)]
    load: LoadArgs,
}

pub(crate) fn run(args: &Args) -> Result<ExitCode, Diagnostic> {
    let suites = suite::find(&args.paths)?;
    if args.watch {
        return watch(args, suites);
    }
    let passed = round(args, &suites, &mut Vec::new(), &AtomicBool::new(false))?;
    Ok(if passed { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn watch(args: &Args, mut suites: Vec<Suite>) -> Result<ExitCode, Diagnostic> {
    let watcher = Watcher::new();
    let interrupted = signals::catch();

    for number in 0.. {
        if io::stdout().is_terminal() {
            stdout::line("\x1b[H\x1b[2J")?;
        }
        let mut loads = Vec::new();
        match round(args, &suites, &mut loads, interrupted) {
            Ok(_) => {}
            // A wrong call shows at once. Later, a file that has gone may come back.
            Err(error) if number == 0 => return Err(error),
            Err(error) => stderr::error(&error),
        }
        watcher.follow(&loads);
        if !stdout::line("")? {
            break;
        }
        stderr::note("Waiting for a save. Ctrl-C quits.");
        for poll in 1.. {
            let saved = watcher.saves().recv_timeout(POLL_INTERVAL).is_ok() && watcher.at_rest();
            if interrupted.load(Ordering::Relaxed) {
                return Ok(ExitCode::SUCCESS);
            }
            if saved || poll % POLLS_PER_SEARCH == 0 {
                let before = std::mem::replace(&mut suites, suite::find(&args.paths).unwrap_or_default());
                if saved || suites != before {
                    break;
                }
            }
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// Runs every test once, and tells whether there were any and all passed. What was read is added to `loads`.
fn round(args: &Args, suites: &[Suite], loads: &mut Vec<Files>, interrupted: &AtomicBool) -> Result<bool, Diagnostic> {
    let mut cases = Vec::new();
    for suite in suites {
        let mut setup = suite.setup(&args.load)?;
        setup.seed = args.seed;
        setup.reloadable = false;
        loads.push(setup.files.clone());
        cases.extend(Case::all_in(suite, &setup));
    }
    let declared = cases.len();
    cases.retain(|case| args.filter.as_deref().is_none_or(|text| case.passes_filter(text)));
    let check_report = || args.junit.as_deref().map_or(Ok(()), |path| junit::check(path, loads));
    check_report()?;

    let mut outcomes = Vec::<Outcome>::new();
    let mut early = BTreeMap::new();
    let work = |index: usize| (!interrupted.load(Ordering::Relaxed)).then(|| cases[index].run());
    args.jobs.run(cases.len(), work, |index, outcome| {
        early.insert(index, outcome);
        while let Some(outcome) = early.remove(&outcomes.len()) {
            stdout::line(report::line(&outcome, outcomes.last()))?;
            outcomes.push(outcome);
        }
        Ok(())
    })?;

    if cases.is_empty() {
        stderr::error(&no_tests(args, declared));
    }
    stdout::line(report::ending(&outcomes))?;
    if let Some(path) = &args.junit {
        // A test may have read more files since.
        check_report()?;
        junit::write(path, &outcomes)?;
    }
    Ok(!outcomes.is_empty() && outcomes.iter().all(|outcome| outcome.failure.is_none()))
}

fn no_tests(args: &Args, declared: usize) -> Diagnostic {
    match &args.filter {
        Some(text) if declared > 0 => Diagnostic::new(format!("no test has `{text}` in its name")),
        _ => Diagnostic::new("there are no tests")
            .help("write one as test(\"what it shows\", function() … end), in NAME.lua or NAME_test.lua"),
    }
}
