//! `ruleyard check`: loads scenarios without running them, and warns of likely mistakes.

use std::path::PathBuf;
use std::process::ExitCode;

use ruleyard_lua::{Diagnostic, Fault, Host, printable};

use super::test::Suite;
use crate::args::{LoadArgs, TuningArgs};
use crate::words::counted;
use crate::{stderr, stdout};

const EXAMPLES: &str = "\
Examples:
  ruleyard check door.lua
  ruleyard check --strict levels/*.lua";

/// Load scenarios without running them, and warn of likely slips
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// The scripts to load
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Fail on a warning too
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    tuning: TuningArgs,
    #[command(flatten)]
    load: LoadArgs,
}

pub(crate) fn run(args: &Args) -> Result<ExitCode, Diagnostic> {
    let mut worst = 0;
    for file in &args.files {
        let suite = Suite::of(file);
        let (verdict, code) = match warnings(args, &suite) {
            Ok(warnings) if warnings.is_empty() => ("ok".to_owned(), 0),
            Ok(warnings) => {
                for warning in &warnings {
                    stderr::warning(&suite.locate(warning.clone()));
                }
                (counted(warnings.len(), "warning"), u8::from(args.strict))
            }
            Err(error) => {
                let code = if error.fault == Fault::Usage { 2 } else { 1 };
                stderr::error(&suite.locate(error));
                ("does not load".to_owned(), code)
            }
        };
        stdout::line(format_args!("{}: {verdict}", printable(&file.to_string_lossy())))?;
        worst = worst.max(code);
    }
    Ok(ExitCode::from(worst))
}

fn warnings(args: &Args, suite: &Suite) -> Result<Vec<Diagnostic>, Diagnostic> {
    Ok(Host::load(args.tuning.apply(suite.setup(&args.load)?)?)?.warnings())
}
