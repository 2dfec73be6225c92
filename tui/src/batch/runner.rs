//! Plays one run of a batch, and says how to play it again.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use ruleyard_lua::{Diagnostic, Event, Fault, Files, Interest, Plan, Session, What};

use super::grid::{Axis, Combination};
use super::row::{FIXED_COLUMNS, Row, Status};
use crate::args::{DEFAULT_LENGTH, LoadArgs, PlayArgs, TuningArgs};
use crate::words::command_line;

/// So many values of each axis, and its last, are tried before the first run.
const MAX_TRIED: usize = 32;

/// What to say if runs timed out and no length was given.
pub(crate) const TIMEOUT_NOTE: &str =
    "Runs that did not call world:finish were stopped after 60 simulated seconds; --for changes that.";

/// The flags that decide a batch's runs.
#[derive(Clone, Copy)]
pub(crate) struct Flags<'a> {
    pub file: &'a Path,
    pub vary: &'a [Axis],
    pub tuning: &'a TuningArgs,
    pub play: &'a PlayArgs,
    pub load: &'a LoadArgs,
}

pub(crate) struct Runner<'a> {
    args: Flags<'a>,
    /// All runs share its files, so a save during the batch changes none of them.
    plan: Plan,
    interrupted: &'a AtomicBool,
}

impl<'a> Runner<'a> {
    /// The batch will have at least so many `seeds`.
    pub fn new(args: Flags<'a>, seeds: u64, interrupted: &'a AtomicBool) -> Result<Self, Diagnostic> {
        for (index, axis) in args.vary.iter().enumerate() {
            let earlier = args.vary[..index].iter().map(|axis| &axis.key);
            if earlier.chain(args.tuning.sets.iter().map(|(key, _)| key)).any(|key| *key == axis.key) {
                return Err(Diagnostic::usage(format!("`{}` is given twice", axis.key))
                    .help("give each key to one --vary, or to --set"));
            }
        }
        let mut plan = Plan::new(args.tuning.apply(args.load.setup(args.file)?)?);
        plan.inputs = args.play.inputs()?;
        plan.length = Some(args.play.length().unwrap_or(DEFAULT_LENGTH));
        let runner = Self { args, plan: plan.unattended(), interrupted };
        runner.try_each_value(seeds)?;
        Ok(runner)
    }

    pub fn files(&self) -> &Files {
        &self.plan.setup.files
    }

    /// The inputs file, and the scripts that it saves.
    pub fn inputs(&self) -> Vec<&Path> {
        self.args.play.inputs.as_deref().into_iter().chain(self.plan.inputs.scripts()).collect()
    }

    /// Refuses a key or a value that the scenario does not take, and a scenario that loads with none of the values.
    fn try_each_value(&self, seeds: u64) -> Result<(), Diagnostic> {
        let first: Vec<&str> = self.args.vary.iter().map(|axis| &*axis.values[0]).collect();
        let seeds = 0..seeds.min(2);
        let mut combinations: Vec<_> = seeds.map(|seed| Combination { values: first.clone(), seed }).collect();
        for (index, axis) in self.args.vary.iter().enumerate() {
            let others = &axis.values[1..];
            for value in others.iter().take(MAX_TRIED).chain(others.iter().skip(MAX_TRIED).next_back()) {
                let mut values = first.clone();
                values[index] = value;
                combinations.push(Combination { values, seed: 0 });
            }
        }
        let mut errors = Vec::new();
        for combination in combinations.iter().take_while(|_| !self.interrupted.load(Ordering::Relaxed)) {
            match self.open(combination) {
                Ok(_) => {}
                Err(error) if error.fault == Fault::Usage => return Err(error),
                Err(error) => errors.push(error),
            }
        }
        if errors.len() == combinations.len() { Err(errors.swap_remove(0)) } else { Ok(()) }
    }

    /// Loads a run. The axes past the combination's values keep the scenario's own.
    pub fn open(&self, combination: &Combination) -> Result<Session, Diagnostic> {
        let mut plan = self.plan.clone();
        plan.setup.seed = Some(combination.seed);
        for (axis, value) in self.args.vary.iter().zip(&combination.values) {
            plan.setup.overrides = plan.setup.overrides.set(&axis.key, value);
        }
        Session::open(plan)
    }

    /// The run's row, or `None` if the batch was interrupted first.
    pub fn play(&self, combination: &Combination) -> Option<Row> {
        let goes_on = || (!self.interrupted.load(Ordering::Relaxed)).then_some(());
        goes_on()?;
        let mut session = match self.open(combination) {
            Ok(session) => session,
            Err(error) => return Some(Row::failed(0.0, &error)),
        };
        session.set_interest(Interest::Essential);
        session.start();
        let mut status = Status::Timeout;
        loop {
            let time = session.host().time();
            for event in session.events() {
                let Event::Report(report) = event else { continue };
                match report.what {
                    What::Error(error) | What::Console { result: Err(error), .. } => {
                        return Some(Row::failed(time, &error));
                    }
                    What::End { results, .. } => {
                        return Some(Row::ended(time, status, &results, |name| self.has_column(name)));
                    }
                    _ => {}
                }
            }
            if session.over() {
                status = if session.host().finished() { Status::Finished } else { Status::Timeout };
                session.finish();
            } else {
                goes_on()?;
                session.step();
            }
        }
    }

    fn has_column(&self, name: &str) -> bool {
        FIXED_COLUMNS.contains(&name) || self.args.vary.iter().any(|axis| axis.key == name)
    }

    /// The command that opens a run in the dashboard.
    pub fn command(&self, combination: &Combination) -> String {
        let Flags { file, vary, tuning, play, load } = self.args;
        let mut words = vec!["ruleyard".into(), "run".into(), file.to_string_lossy().into_owned()];
        for (axis, value) in vary.iter().zip(&combination.values) {
            words.extend(["--set".into(), format!("{}={value}", axis.key)]);
        }
        words.extend(["--seed".into(), combination.seed.to_string()]);
        words.extend([tuning.words(), play.words(), load.words()].concat());
        command_line(words.iter().map(String::as_str))
    }

    /// Stands for all that decides a row but its combination.
    pub fn fingerprint(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        let mut sets = self.args.tuning.sets.clone();
        sets.sort_by(|a, b| a.0.cmp(&b.0));
        let inputs: Vec<_> = self.inputs().iter().map(|path| path.is_file().then(|| fs::read(path).ok())).collect();
        (self.files().digest(), sets, inputs, format!("{:?}", self.plan.length)).hash(&mut hasher);
        hasher.finish()
    }
}
