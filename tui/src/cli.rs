//! The command line: its commands, and which one runs.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use ruleyard_lua::Diagnostic;

use crate::{commands, logging};

const EXAMPLES: &str = "\
Examples:
  ruleyard demo arena           Watch a bundled scenario
  ruleyard new game             Start your own
  ruleyard run game/game.lua    Watch it, and edit it while it runs
  ruleyard test game            Run its tests";

/// Try out game rules in Lua, and watch them live in a terminal dashboard
#[derive(Parser)]
#[command(name = "ruleyard", version, after_help = EXAMPLES, max_term_width = 110)]
pub(crate) struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Write the program's own tracing here. `RUST_LOG` sets the level
    #[arg(long, global = true, value_name = "FILE", help_heading = "Tracing", display_order = 900)]
    log_file: Option<PathBuf>,
}

#[derive(Subcommand)]
enum Command {
    Run(commands::run::Args),
    Demo(commands::demo::Args),
    New(commands::new::Args),
    Check(commands::check::Args),
    Test(commands::test::Args),
    Replay(commands::replay::Args),
    Why(commands::why::Args),
    Sweep(commands::sweep::Args),
    Tune(commands::tune::Args),
    Explore(commands::explore::Args),
    Completions(commands::completions::Args),
}

pub(crate) fn run() -> Result<ExitCode, Diagnostic> {
    let matches = Cli::command().get_matches();
    let cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let force = matches.subcommand().is_some_and(|(_, flags)| matches!(flags.try_get_one("force"), Ok(Some(true))));
    logging::start(cli.log_file.as_deref(), force)?;
    match cli.command {
        Command::Run(args) => commands::run::run(args),
        Command::Demo(args) => commands::demo::run(args),
        Command::New(args) => commands::new::run(&args),
        Command::Check(args) => commands::check::run(&args),
        Command::Test(args) => commands::test::run(&args),
        Command::Replay(args) => commands::replay::run(args),
        Command::Why(args) => commands::why::run(&args),
        Command::Sweep(args) => commands::sweep::run(&args),
        Command::Tune(args) => commands::tune::run(&args),
        Command::Explore(args) => commands::explore::run(&args),
        Command::Completions(args) => commands::completions::run(&args),
    }
}
