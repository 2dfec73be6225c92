//! `ruleyard run`.

use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use ruleyard_lua::{Diagnostic, Files, Length, Plan, Recording, ReloadMode, Setup};

use crate::args::values::{self, StartPose};
use crate::args::{LoadArgs, PlayArgs, TuningArgs};
use crate::launch::ShowArgs;
use crate::saved_game::SavedGame;
use crate::stderr;

const EXAMPLES: &str = "\
Examples:
  ruleyard run door.lua                              Watch it, and edit it while it runs
  ruleyard run door.lua --set reach=5 --seed 7       Try a value, repeatably
  ruleyard run door.lua --for 2m --format json       Print two minutes of events at once
  ruleyard run door.lua --record bug.jsonl           Keep the run, to replay or to send
  ruleyard run door.lua --continue bug.jsonl         Play on from where that run stopped
  ruleyard run pet.lua --saved-game pet.jsonl        Keep one game going from day to day";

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
pub(crate) struct RunArgs {
    #[command(flatten)]
    scenario: ScenarioArgs,
    #[command(flatten)]
    show: ShowArgs,
    /// Continue this recording if it exists, and record the run to it
    #[arg(long, value_name = "FILE", conflicts_with_all = ["continued", "record"], help_heading = "Scenario")]
    saved_game: Option<PathBuf>,
    #[command(flatten)]
    load: LoadArgs,
}

/// The flags that decide how a script's run goes.
#[derive(clap::Args)]
#[command(next_help_heading = "Scenario")]
pub(crate) struct ScenarioArgs {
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
    #[arg(long = "continue", value_name = "FILE")]
    continued: Option<PathBuf>,
    #[command(flatten)]
    play: PlayArgs,
    #[command(flatten)]
    tuning: TuningArgs,
}

pub(crate) fn run(args: Args) -> Result<ExitCode, Diagnostic> {
    if args.file.extension().is_some_and(|extension| extension == "jsonl") {
        return Err(Diagnostic::usage(format!("`{}` is a recording, not a script", args.file.display()))
            .help("watch it with `ruleyard replay`, or give it to --continue to play on"));
    }
    let files = args.flags.load.files(&args.file)?;
    args.flags.run(files)
}

impl RunArgs {
    pub(crate) fn run(mut self, files: Files) -> Result<ExitCode, Diagnostic> {
        let title = files.script().to_owned();
        let mut saved_game = None;
        match self.saved_game {
            Some(path) if path.exists() => {
                saved_game = Some(SavedGame::new(&path)?);
                self.scenario.continued = Some(path);
            }
            Some(path) => self.show.record = Some(path),
            None => {}
        }
        let unrecorded = self.scenario.continued.clone().filter(|_| self.show.record.is_none() && saved_game.is_none());
        let unrecorded = unrecorded.filter(|_| self.show.wants_dashboard());
        let plan = self.scenario.plan(files, &self.load)?;
        let ScenarioArgs { play, tuning, continued, .. } = self.scenario;
        let named = play.inputs.into_iter().chain(tuning.tuning).chain(continued);
        let also_read = named.chain(plan.inputs.scripts().map(Path::to_owned)).collect();
        let outcome = self.show.show(title, plan, also_read, saved_game.clone());
        if saved_game.is_some_and(|game| game.discard_draft()) {
            stderr::note("The saved game was not played to its end, so it is as it was.");
        }
        if let Some(path) = unrecorded.filter(|_| outcome.is_ok()) {
            stderr::note(&format!("`{}` is as it was. With --saved-game, it keeps what is played.", path.display()));
        }
        outcome
    }
}

impl ScenarioArgs {
    pub(crate) fn plan(&self, files: Files, load: &LoadArgs) -> Result<Plan, Diagnostic> {
        let mut plan = match &self.continued {
            Some(recording) => {
                if let Some(flag) = self.flag_for_new_runs() {
                    let problem = format!("{flag} cannot be given, since `{}` has its own", recording.display());
                    return Err(Diagnostic::usage(problem)
                        .help("leave it out; an edit of the script or its tuning file is applied as a save"));
                }
                Plan::continuing(Recording::read(recording)?, files)?
            }
            None => self.new_plan(files)?,
        };
        plan.setup = load.limit(plan.setup);
        plan.inputs = self.play.inputs()?;
        plan.length = self.play.length();
        plan.reload = self.reload;
        Ok(plan)
    }

    pub(crate) fn length(&self) -> Option<Length> {
        self.play.length()
    }

    /// One of the flags that were given and that a recording has no use for.
    pub(crate) fn flag_for_scripts(&self) -> Option<&'static str> {
        let flags = [
            ("--reload", self.reload != ReloadMode::Keep),
            ("--continue", self.continued.is_some()),
            ("--inputs", self.play.inputs.is_some()),
        ];
        self.flag_for_new_runs().or(first_given(flags))
    }

    /// One of the flags that were given and that decide how a run starts.
    fn flag_for_new_runs(&self) -> Option<&'static str> {
        first_given([
            ("--seed", self.seed.is_some()),
            ("--room", self.room.is_some()),
            ("--at", self.at.is_some()),
            ("--set", !self.tuning.sets.is_empty()),
            ("--tuning", self.tuning.tuning.is_some()),
        ])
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

fn first_given<const N: usize>(flags: [(&'static str, bool); N]) -> Option<&'static str> {
    flags.into_iter().find_map(|(flag, given)| given.then_some(flag))
}

fn mode(text: &str) -> Result<ReloadMode, String> {
    text.parse().map_err(|error: Diagnostic| error.help.unwrap_or(error.message))
}

/// Short enough to read off a screen. The standard library keys each hasher from the system's randomness.
fn new_seed() -> u64 {
    RandomState::new().hash_one(()) >> 32
}
