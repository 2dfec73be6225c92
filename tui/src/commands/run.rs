//! `ruleyard run`.

use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use ruleyard_lua::{Diagnostic, Files, Plan, Recording, ReloadMode, Setup};

use crate::args::values::{self, StartPose};
use crate::args::{LoadArgs, PlayArgs, TuningArgs};
use crate::launch::ShowArgs;

const EXAMPLES: &str = "\
Examples:
  ruleyard run door.lua                              Watch it, and edit it while it runs
  ruleyard run door.lua --set reach=5 --seed 7       Try a value, repeatably
  ruleyard run door.lua --for 2m --format json       Print two minutes of events at once
  ruleyard run door.lua --record bug.jsonl           Keep the run, to replay or to send
  ruleyard run door.lua --continue bug.jsonl         Play on from where that run stopped";

/// Run a scenario, reloading it on save
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// The scenario's script
    file: PathBuf,
    #[command(flatten)]
    flags: RunArgs,
}

/// The flags of `run` and `demo`.
#[derive(clap::Args)]
#[command(next_help_heading = "Scenario")]
pub(crate) struct RunArgs {
    /// The seed for all that is random [default: the script's, or a new one]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(..=i64::MAX as u64), allow_negative_numbers = true)]
    seed: Option<u64>,
    /// What a save does: keep the live state, replay the inputs under the new text, or restart
    #[arg(long, value_name = "keep|replay|restart", default_value = "keep", value_parser = mode)]
    reload: ReloadMode,
    /// The room in which the first agent starts
    #[arg(long, value_name = "NAME")]
    room: Option<String>,
    /// Where the first agent starts
    #[arg(long, value_name = "X,Y[,YAW]", value_parser = values::start_pose, allow_hyphen_values = true)]
    at: Option<StartPose>,
    /// Play this recording in silence, and go on from its last tick, with its seed and settings
    #[arg(long = "continue", value_name = "FILE", conflicts_with_all = ["seed", "room", "at", "sets", "tuning"])]
    continued: Option<PathBuf>,
    #[command(flatten)]
    play: PlayArgs,
    #[command(flatten)]
    tuning: TuningArgs,
    #[command(flatten)]
    show: ShowArgs,
    #[command(flatten)]
    load: LoadArgs,
}

pub(crate) fn run(args: Args) -> Result<ExitCode, Diagnostic> {
    let files = args.flags.load.files(&args.file)?;
    args.flags.run(files)
}

impl RunArgs {
    pub(crate) fn run(self, files: Files) -> Result<ExitCode, Diagnostic> {
        let title = files.script().to_owned();
        let mut plan = match &self.continued {
            Some(recording) => Plan::continuing(Recording::read(recording)?, files)?,
            None => self.new_plan(files)?,
        };
        plan.setup = self.load.limit(plan.setup);
        plan.inputs = self.play.inputs()?;
        plan.length = self.play.length();
        plan.reload = self.reload;
        let named = self.play.inputs.into_iter().chain(self.tuning.tuning).chain(self.continued);
        let also_read = named.chain(plan.inputs.scripts().map(Path::to_owned)).collect();
        self.show.show(title, plan, also_read)
    }

    fn new_plan(&self, files: Files) -> Result<Plan, Diagnostic> {
        let mut setup = self.tuning.apply(Setup::new(files))?;
        setup.seed = self.seed;
        setup.fallback_seed = new_seed();
        setup.start_room.clone_from(&self.room);
        setup.start_at = self.at;
        Ok(Plan::new(setup))
    }
}

fn mode(text: &str) -> Result<ReloadMode, String> {
    text.parse().map_err(|error: Diagnostic| error.help.unwrap_or(error.message))
}

/// Short enough to read off a screen. The standard library keys each hasher from the system's randomness.
fn new_seed() -> u64 {
    RandomState::new().hash_one(()) >> 32
}
