//! `ruleyard replay`.

use std::path::PathBuf;
use std::process::ExitCode;

use ruleyard_lua::{Diagnostic, Plan, Recording};

use crate::args::{LengthArgs, LoadArgs};
use crate::launch::ShowArgs;

const EXAMPLES: &str = "\
Examples:
  ruleyard replay bug.jsonl                             Watch it again
  ruleyard replay bug.jsonl --quiet                     Check that it repeats exactly
  ruleyard replay bug.jsonl --with door.lua --quiet     Find the tick at which an edit changes it";

/// Play a recording, and name the first tick that differs
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// The recording, from --record or saved in the dashboard
    file: PathBuf,
    /// Play its inputs against this script, in place of the recorded one
    #[arg(long, value_name = "FILE", help_heading = "Scenario")]
    with: Option<PathBuf>,
    #[command(flatten)]
    length: LengthArgs,
    #[command(flatten)]
    show: ShowArgs,
    #[command(flatten)]
    load: LoadArgs,
}

pub(crate) fn run(args: Args) -> Result<ExitCode, Diagnostic> {
    let with = args.with.as_deref().map(|script| args.load.files(script)).transpose()?;
    let mut plan = Plan::replay(Recording::read(&args.file)?, with);
    plan.setup = args.load.limit(plan.setup);
    plan.length = args.length.length();
    let recording = args.file.file_name().unwrap_or_default().to_string_lossy();
    let title = format!("{} ({recording})", plan.setup.files.script());
    args.show.show(title, plan, vec![args.file], None)
}
