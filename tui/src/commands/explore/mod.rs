//! `ruleyard explore`.

mod files;
mod summary;

use std::path::PathBuf;
use std::process::ExitCode;

use indicatif::ProgressBar;
use ruleyard_lua::{Diagnostic, Host, parse_duration, printable};

use crate::args::{LoadArgs, TuningArgs, values};
use crate::explorer::{self, Ending, Incident, Progress, Request};
use crate::headless::Format;
use crate::jobs::JobsArgs;
use crate::words::counted;
use crate::{signals, stderr, stdout};
use files::Folder;
use summary::Printer;

const EXAMPLES: &str = "\
Examples:
  ruleyard explore shop.lua                           Try to break its rules and reach its goals
  ruleyard explore heist.lua --budget 30M --for 180   Search harder, with longer plays
  ruleyard explore crypt.lua --dead-ends --force      Also look for where a player gets stuck";

/// Play a scenario by its own keys and clicks, to break its rules and reach its goals
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// The scenario, with its world:always and world:goal
    file: PathBuf,
    /// How many ticks to simulate in all, as in 500000 or 20M
    #[arg(long, value_name = "TICKS", default_value = "5M", value_parser = values::count, allow_hyphen_values = true)]
    budget: u64,
    /// The longest play: 30, 30s, 2m or 1h
    #[arg(long = "for", value_name = "TIME", default_value = "60", value_parser = parse_duration, allow_hyphen_values = true)]
    seconds: f64,
    /// Also look for states from which a goal is not found again
    #[arg(long)]
    dead_ends: bool,
    /// The seed of the scenario and of the search [default: the script's, or 0]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(..=i64::MAX as u64), allow_negative_numbers = true)]
    seed: Option<u64>,
    /// The folder for each finding's inputs file
    #[arg(long, value_name = "DIR", default_value = "findings")]
    out: PathBuf,
    /// Replace inputs files that exist
    #[arg(long)]
    force: bool,
    /// How to print the findings [default: text]
    #[arg(long, value_enum, hide_possible_values = true, value_name = "text|json")]
    format: Option<Format>,
    #[command(flatten)]
    jobs: JobsArgs,
    #[command(flatten)]
    tuning: TuningArgs,
    #[command(flatten)]
    load: LoadArgs,
    /// Memory for checkpoints, in all jobs together. With less, more is played again
    #[arg(long, value_name = "SIZE", default_value = "512M", value_parser = values::size, help_heading = "Limits")]
    checkpoint_memory: usize,
}

pub(crate) fn run(args: &Args) -> Result<ExitCode, Diagnostic> {
    if args.seconds == 0.0 {
        return Err(Diagnostic::usage("--for 0 leaves no time to play").help("give the longest play, as in --for 60"));
    }
    let mut setup = args.tuning.apply(args.load.setup(&args.file)?)?;
    setup.seed = args.seed;
    setup.reloadable = false;
    let folder = Folder { path: &args.out, force: args.force, files: setup.files.clone() };
    let (seed, sought) = {
        let host = Host::load(setup.clone())?;
        (host.seed(), explorer::sought(&host.world()))
    };
    folder.check(&sought, args.dead_ends)?;

    let bar = stderr::progress_bar(args.budget, "{human_pos}/{human_len} ticks, {msg}");
    let report = explorer::explore(&Request {
        setup,
        budget: args.budget,
        seconds: args.seconds,
        dead_ends: args.dead_ends,
        jobs: args.jobs.count(),
        checkpoint_memory: args.checkpoint_memory,
        interrupted: signals::catch(),
        progress: &|progress| show(&bar, progress),
    });
    bar.finish_and_clear();
    let report = report?;

    let printer = Printer { args, seed };
    let mut written = Vec::new();
    for finding in &report.findings {
        let path = folder.choose_name(&finding.incident, &written);
        folder.write(&path, &printer.inputs_file(finding, &path))?;
        stdout::line(printer.finding(finding, &path))?;
        written.push(path);
    }
    let unreached: Vec<_> = report.coverage.goals.iter().filter(|(_, is_reached)| !**is_reached).collect();
    for (goal, _) in &unreached {
        stdout::line(printer.unreached(goal))?;
    }
    let mut summary = summary::lines(&report);
    for old in folder.earlier_findings(&sought, args.dead_ends).iter().filter(|path| !written.contains(path)) {
        summary
            .push(format!("{} is from an earlier search, and was not found again.", printable(&old.to_string_lossy())));
    }
    match args.format {
        Some(Format::Json) => summary.iter().for_each(|line| stderr::note(line)),
        _ => drop(stdout::line(summary.join("\n"))?),
    }
    let is_sound = unreached.is_empty() && report.findings.iter().all(|it| matches!(it.incident, Incident::Reached(_)));
    Ok(match report.ending {
        _ if !is_sound => ExitCode::FAILURE,
        Ending::Interrupted => ExitCode::from(signals::INTERRUPTED),
        _ => ExitCode::SUCCESS,
    })
}

fn show(bar: &ProgressBar, progress: Progress) {
    match progress {
        _ if bar.is_hidden() => {}
        Progress::Searching { ticks, cells, findings } => {
            bar.set_position(ticks);
            bar.set_message(format!("{}, {}", counted(cells, "cell"), counted(findings, "finding")));
        }
        Progress::Shrinking { inputs } => bar.set_message(format!("shrinking a finding: {}", counted(inputs, "input"))),
    }
}
