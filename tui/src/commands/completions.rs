//! `ruleyard completions`: a script that teaches a shell the commands and flags.

use std::process::ExitCode;

use clap::CommandFactory;
use clap::builder::PossibleValuesParser;
use clap_complete::Shell;
use ruleyard_lua::Diagnostic;

use crate::cli::Cli;
use crate::stdout;

const EXAMPLES: &str = "\
Examples:
  ruleyard completions bash > ~/.local/share/bash-completion/completions/ruleyard
  ruleyard completions zsh > ~/.zfunc/_ruleyard
  ruleyard completions fish > ~/.config/fish/completions/ruleyard.fish";

/// Print a shell's completion script
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// The shell to write it for
    shell: Shell,
}

pub(crate) fn run(args: &Args) -> Result<ExitCode, Diagnostic> {
    // Only here, since the commands themselves have a better answer to a wrong name than clap's.
    let bundled =
        |arg: clap::Arg| arg.value_parser(PossibleValuesParser::new(ruleyard_scenarios::ALL.iter().map(|it| it.name)));
    let mut cli = Cli::command()
        .mut_subcommand("demo", |demo| demo.mut_arg("name", bundled))
        .mut_subcommand("new", |new| new.mut_arg("from", bundled));
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut cli, "ruleyard", &mut script);
    stdout::line(String::from_utf8_lossy(&script).trim_end())?;
    Ok(ExitCode::SUCCESS)
}
