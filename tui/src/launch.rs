//! What `run`, `demo` and `replay` share: where a run is shown, and what is written of it.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Args;
use ruleyard_lua::{Diagnostic, Plan, Session, same_place};

use crate::args::{DEFAULT_LENGTH, values};
use crate::headless::{self, Filter, Format, Headless};
use crate::output::Replaced;
use crate::saved_game::SavedGame;
use crate::{logging, output, stderr};

/// Where a run is shown, and what is written of it.
#[derive(Args, Debug)]
#[command(next_help_heading = "Output")]
pub(crate) struct ShowArgs {
    /// Print events as fast as possible, with no dashboard. Piping does the same
    #[arg(long)]
    headless: bool,
    /// How to print events. Implies --headless [default: text]
    #[arg(long, value_enum, hide_possible_values = true, value_name = "text|json")]
    format: Option<Format>,
    /// Print only these events, between `start` and `end`. Implies --headless
    #[arg(long, value_name = "EVENT,…", value_delimiter = ',', conflicts_with = "quiet")]
    only: Vec<String>,
    /// Print only `end` and errors. Implies --headless
    #[arg(long, short)]
    quiet: bool,
    /// Headless, but in real time and reloading on save
    #[arg(long)]
    watch: bool,
    /// A multiple of real time, for the dashboard and --watch: 2, 1/8 or max
    #[arg(long, value_name = "X", value_parser = values::speed, allow_negative_numbers = true)]
    speed: Option<f64>,
    /// Open the dashboard paused
    #[arg(long)]
    paused: bool,
    /// Stop, or pause the dashboard, when this Lua expression turns true. Repeatable
    #[arg(long = "break", value_name = "LUA", allow_hyphen_values = true)]
    breakpoints: Vec<String>,
    /// Time each handler and each phase of the engine
    #[arg(long)]
    profile: bool,
    /// Record the run, for `ruleyard replay`
    #[arg(long, value_name = "FILE")]
    pub record: Option<PathBuf>,
    /// Write each hit and death as a line of JSON
    #[arg(long, value_name = "FILE")]
    combat_log: Option<PathBuf>,
    /// Memory for going back in the dashboard. With less, a jump takes longer [default: 256M]
    #[arg(long, value_name = "SIZE", value_parser = values::size, help_heading = "Limits")]
    checkpoint_memory: Option<usize>,
    /// Replace output files that exist
    #[arg(long)]
    force: bool,
}

/// A run that is ready to be opened, on whichever thread will drive it.
#[derive(Clone)]
pub(crate) struct Launch {
    pub title: String,
    /// A multiple of real time; infinite for flat out.
    pub speed: f64,
    pub paused: bool,
    pub plan: Plan,
    breakpoints: Vec<String>,
    profile: bool,
    record: Option<PathBuf>,
    saved_game: Option<SavedGame>,
    combat_log: Option<PathBuf>,
    force: bool,
    /// What the run reads besides the scenario's own files.
    also_read: Vec<PathBuf>,
}

impl ShowArgs {
    /// Runs `plan` to its end.
    pub(crate) fn show(
        self,
        title: String,
        mut plan: Plan,
        also_read: Vec<PathBuf>,
        saved_game: Option<SavedGame>,
    ) -> Result<ExitCode, Diagnostic> {
        let filter = Filter::new(self.quiet, self.only.clone())?;
        let on_dashboard = self.wants_dashboard();
        let unattended = !on_dashboard && !self.watch;
        let capped = unattended && plan.length.is_none() && !plan.is_replay();
        if capped {
            plan.length = Some(DEFAULT_LENGTH);
        }
        plan.checkpoint_memory = self.checkpoint_memory.unwrap_or(plan.checkpoint_memory);
        if unattended {
            plan = plan.unattended();
        } else if !on_dashboard {
            plan = plan.forwards_only();
        }
        let headless = Headless {
            format: self.format.unwrap_or(Format::Text),
            filter,
            speed: self.watch.then_some(self.speed.unwrap_or(1.0)),
            capped,
            unshown_seed: (self.quiet && plan.setup.seed.is_none()).then_some(plan.setup.fallback_seed),
            cut_short: plan.is_replay() && plan.playback.as_ref().is_some_and(ruleyard_lua::Recording::cut_short),
        };
        let Self { speed, paused, breakpoints, profile, record, combat_log, force, .. } = self;
        let replaced = Replaced::keep(record.iter().chain(&combat_log), force);
        let files = plan.live_files().clone();
        let launch = Launch {
            title,
            speed: speed.unwrap_or(1.0),
            paused,
            plan,
            breakpoints,
            profile,
            record,
            saved_game,
            combat_log,
            force,
            also_read,
        };
        if paused && !on_dashboard {
            stderr::note("--paused is for the dashboard; a headless run starts at once");
        }
        if unattended && speed.is_some() {
            stderr::note("--speed is for the dashboard and --watch; a headless run goes as fast as it can");
        }
        let outcome = if on_dashboard {
            logging::leave_terminal();
            crate::dashboard::run(launch)
        } else {
            headless::run(launch.open()?, &headless)
        };
        replaced.put_back_inputs(&files).and(outcome)
    }

    pub(crate) fn wants_dashboard(&self) -> bool {
        let printing = self.headless || self.watch || self.quiet || self.format.is_some() || !self.only.is_empty();
        !printing && io::stdout().is_terminal() && std::env::var_os("TERM").is_none_or(|term| term != "dumb")
    }
}

impl Launch {
    /// Loads the scenario and opens its outputs. No output is touched unless all of that can be done.
    pub(crate) fn open(self) -> Result<Session, Diagnostic> {
        let files = self.plan.live_files().clone();
        let mut session = Session::open(self.plan)?;
        tracing::info!(title = self.title, seed = session.host().seed(), "loaded");
        session.set_profiling(self.profile);
        for lua in &self.breakpoints {
            session.add_breakpoint(lua).map_err(|error| {
                Diagnostic::usage(format!("--break `{lua}`: {}", error.message)).help(error.help.unwrap_or_default())
            })?;
        }
        let also_read: Vec<&Path> = self.also_read.iter().map(PathBuf::as_path).collect();
        for path in self.record.iter().chain(&self.combat_log) {
            output::check(path, self.force, &files, &also_read)?;
        }
        if let (Some(record), Some(log)) = (&self.record, &self.combat_log)
            && same_place(record, log)
        {
            return Err(Diagnostic::usage(format!("--record and --combat-log both name `{}`", log.display())));
        }
        if let Some(path) = &self.record {
            session.record(&path.to_string_lossy(), output::create(path, self.force)?);
        }
        if let Some(path) = &self.combat_log {
            session.log_combat(&path.to_string_lossy(), output::create(path, self.force)?);
        }
        self.saved_game.iter().try_for_each(|game| game.record(&mut session))?;
        Ok(session)
    }
}
