//! `ruleyard demo`.

use std::fmt::Write as _;
use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use ruleyard_lua::{Diagnostic, Files};
use ruleyard_scenarios::{ALL, Scenario};

use super::run::RunArgs;
use crate::stderr;

const EXAMPLES: &str = "\
Examples:
  ruleyard demo                       Choose from the list
  ruleyard demo arena                 Watch a fight that runs by itself
  ruleyard new mine --from arena      Get a copy to edit";

/// Run a bundled scenario
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// Which one. Leave it out for the list
    name: Option<String>,
    #[command(flatten)]
    flags: RunArgs,
}

pub(crate) fn run(args: Args) -> Result<ExitCode, Diagnostic> {
    let chosen = match &args.name {
        Some(name) => Some(named(name)?),
        None => offer(),
    };
    let Some(scenario) = chosen else { return Ok(ExitCode::SUCCESS) };
    let files = scenario.files.iter().map(|&(name, text)| (name.to_owned(), text.to_owned()));
    args.flags.run(Files::in_memory(&format!("{}.lua", scenario.name), files))
}

/// The bundled scenario of that name, or the nearest name as an error.
pub(crate) fn named(name: &str) -> Result<&'static Scenario, Diagnostic> {
    ruleyard_scenarios::find(name).ok_or_else(|| {
        let names = ALL.iter().map(|scenario| scenario.name);
        Diagnostic::usage(format!("there is no bundled scenario `{name}`")).suggest(name, names)
    })
}

/// Prints the list and, on a terminal, asks which to run.
fn offer() -> Option<&'static Scenario> {
    let width = ALL.iter().map(|scenario| scenario.name.len()).max().unwrap_or(0);
    let mut list = String::new();
    for (number, Scenario { name, summary, .. }) in (1..).zip(ALL) {
        let _ = writeln!(list, "{number:>3}  {name:width$}  {summary}");
    }
    let mut out = io::stdout();
    write!(out, "{list}").ok()?;
    if !(out.is_terminal() && io::stdin().is_terminal()) {
        writeln!(out, "\nRun one with `ruleyard demo NAME`.").ok()?;
        return None;
    }
    loop {
        write!(out, "\nRun which? (a number or a name; Enter to leave) ").and_then(|()| out.flush()).ok()?;
        let line = io::stdin().lines().next()?.ok()?;
        let answer = Some(line.trim()).filter(|answer| !matches!(*answer, "" | "q"))?;
        let numbered = answer.parse().ok().and_then(|number: usize| ALL.get(number.checked_sub(1)?));
        match numbered.map_or_else(|| named(answer), Ok) {
            Ok(scenario) => return Some(scenario),
            Err(error) => stderr::error(&error),
        }
    }
}
