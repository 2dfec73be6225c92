//! Groups of flags that several commands share.

pub(crate) mod values;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use clap::Args;
use ruleyard_lua::{Diagnostic, Files, Inputs, Length, Setup, parse_duration};

use crate::signals;

/// When a run that nobody watches stops, if it is given no length and does not finish.
pub(crate) const DEFAULT_LENGTH: Length = Length::Seconds(60.0);

/// What a script may read and use.
#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Limits")]
pub(crate) struct LoadArgs {
    /// The folder that the script may read [default: its own]
    #[arg(long, value_name = "DIR")]
    root: Option<PathBuf>,
    /// Processor time for one load or one tick [default: 5]
    #[arg(long, value_name = "SECONDS", value_parser = values::time_limit, allow_negative_numbers = true)]
    time_limit: Option<Duration>,
    /// Memory for Lua, as in 64M [default: 1G]
    #[arg(long, value_name = "SIZE", value_parser = values::size)]
    memory_limit: Option<usize>,
}

impl LoadArgs {
    /// A setup for the script at `script`, within these limits.
    pub(crate) fn setup(&self, script: &Path) -> Result<Setup, Diagnostic> {
        Ok(self.limit(Setup::new(self.files(script)?)))
    }

    pub(crate) fn files(&self, script: &Path) -> Result<Files, Diagnostic> {
        Files::on_disk(script, self.root.as_deref())
    }

    pub(crate) fn limit(&self, mut setup: Setup) -> Setup {
        setup.limits.time = self.time_limit.unwrap_or(setup.limits.time);
        setup.limits.memory = self.memory_limit.unwrap_or(setup.limits.memory);
        setup.on_stuck = Some(Arc::new(|why| signals::exit_stuck(&why)));
        setup
    }

    /// The flags, to give to another command.
    pub(crate) fn words(&self) -> Vec<String> {
        words([
            ("--root", self.root.as_deref().map(shown)),
            ("--time-limit", self.time_limit.map(|limit| limit.as_secs_f64().to_string())),
            ("--memory-limit", self.memory_limit.map(|limit| limit.to_string())),
        ])
    }
}

/// What overrides a script's `tuning`.
#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Scenario")]
pub(crate) struct TuningArgs {
    /// Override one tuning value, as in gun.range=8. Repeatable
    #[arg(long = "set", value_name = "KEY=VALUE", value_parser = values::pair)]
    pub sets: Vec<(String, String)>,
    /// The tuning file [default: NAME.yaml beside NAME.lua]
    #[arg(long, value_name = "FILE")]
    pub tuning: Option<PathBuf>,
}

impl TuningArgs {
    pub(crate) fn apply(&self, mut setup: Setup) -> Result<Setup, Diagnostic> {
        if let Some(path) = &self.tuning {
            setup.overrides = setup.overrides.file(setup.files.allow(path)?);
        }
        for (index, (key, value)) in self.sets.iter().enumerate() {
            if self.sets[..index].iter().any(|(earlier, _)| earlier == key) {
                return Err(Diagnostic::usage(format!("the key `{key}` is repeated in --set")).help("keep one of them"));
            }
            setup.overrides = setup.overrides.set(key, value);
        }
        Ok(setup)
    }

    /// The flags, to give to another command.
    pub(crate) fn words(&self) -> Vec<String> {
        let sets = self.sets.iter().map(|(key, value)| ("--set", Some(format!("{key}={value}"))));
        words(sets.chain([("--tuning", self.tuning.as_deref().map(shown))]))
    }
}

/// How long a run lasts.
#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Scenario")]
pub(crate) struct LengthArgs {
    /// Stop after this much simulated time: 30, 30s, 2m or 1h
    #[arg(long = "for", value_name = "TIME", value_parser = parse_duration, allow_hyphen_values = true)]
    seconds: Option<f64>,
    /// Stop after this many ticks
    #[arg(long, value_name = "N", conflicts_with = "seconds", allow_negative_numbers = true)]
    ticks: Option<u64>,
}

impl LengthArgs {
    pub(crate) fn length(&self) -> Option<Length> {
        self.seconds.map(Length::Seconds).or(self.ticks.map(Length::Ticks))
    }
}

/// How long a run lasts, and what is done to it.
#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Scenario")]
pub(crate) struct PlayArgs {
    #[command(flatten)]
    length: LengthArgs,
    /// A YAML list of keys, console lines and saves, each at its time
    #[arg(long, value_name = "FILE")]
    pub inputs: Option<PathBuf>,
}

impl PlayArgs {
    pub(crate) fn length(&self) -> Option<Length> {
        self.length.length()
    }

    pub(crate) fn inputs(&self) -> Result<Inputs, Diagnostic> {
        self.inputs.as_deref().map_or_else(|| Ok(Inputs::default()), Inputs::read)
    }

    /// The flags, to give to another command.
    pub(crate) fn words(&self) -> Vec<String> {
        words([
            ("--for", self.length.seconds.map(|seconds| seconds.to_string())),
            ("--ticks", self.length.ticks.map(|ticks| ticks.to_string())),
            ("--inputs", self.inputs.as_deref().map(shown)),
        ])
    }
}

fn shown(path: &Path) -> String {
    path.display().to_string()
}

fn words(flags: impl IntoIterator<Item = (&'static str, Option<String>)>) -> Vec<String> {
    flags.into_iter().filter_map(|(flag, value)| Some([flag.to_owned(), value?])).flatten().collect()
}
