//! `ruleyard sweep`: every combination of some tuning values and seeds, on all cores.

mod against;
mod effects;
mod resume;
mod sink;
mod summary;
mod table;

use std::io::{self, IsTerminal};
use std::num::NonZeroU64;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use ruleyard_lua::Diagnostic;

use crate::args::{LoadArgs, PlayArgs, TuningArgs, values};
use crate::batch::grid::{Axis, Grid, Shard};
use crate::batch::row::Status;
use crate::batch::runner::{Flags, Runner, TIMEOUT_NOTE};
use crate::jobs::JobsArgs;
use crate::{output, signals, stderr, stdout};
use against::Earlier;
use sink::Sink;
use table::Table;

const EXAMPLES: &str = "\
Examples:
  ruleyard sweep duel.lua --vary gun.damage=80,100,120 --seeds 200
  ruleyard sweep duel.lua --vary armor=0.1..0.5:0.1 --seeds 500 --out runs.csv --resume
  ruleyard sweep duel.lua --seeds 500 --out after.csv --against before.csv
  ruleyard sweep duel.lua --vary armor=1..20 --seeds 5000 --shard 1/4 --out part1.csv";

/// Run every mix of tuning values and seeds, and sum up the results
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// The scenario. What it passes to world:finish are its results
    file: PathBuf,
    /// A tuning key and its values: key=1,2,3 or key=0.1..0.3:0.1, ends included. Repeatable
    #[arg(long, value_name = "KEY=VALUES")]
    vary: Vec<Axis>,
    /// Run each mix with the seeds 0 to N-1
    #[arg(long, value_name = "N", default_value = "1", value_parser = values::at_least_one::<NonZeroU64>)]
    seeds: NonZeroU64,
    /// Run only the I-th of N shares, from 1
    #[arg(long, value_name = "I/N", default_value = "1/1")]
    shard: Shard,
    /// Write the rows to this file, in place of standard output
    #[arg(long, value_name = "FILE.csv")]
    out: Option<PathBuf>,
    /// Keep the rows that the --out file has, and run the rest
    #[arg(long, requires = "out")]
    resume: bool,
    /// Replace the --out file if it exists
    #[arg(long)]
    force: bool,
    /// Compare each run with the same one in an earlier sweep's rows
    #[arg(long, value_name = "OLD.csv")]
    against: Option<PathBuf>,
    #[command(flatten)]
    jobs: JobsArgs,
    #[command(flatten)]
    tuning: TuningArgs,
    #[command(flatten)]
    play: PlayArgs,
    #[command(flatten)]
    load: LoadArgs,
}

pub(crate) fn run(args: &Args) -> Result<ExitCode, Diagnostic> {
    let grid = Grid::new(&args.vary, args.seeds, args.shard)?;
    let Args { file, vary, tuning, play, load, .. } = args;
    let runner = Runner::new(Flags { file, vary, tuning, play, load }, args.seeds.get(), signals::catch())?;
    let replaced = output::Replaced::keep(&args.out, args.force);
    let outcome = sweep(args, &grid, &runner);
    replaced.put_back_inputs(runner.files()).and(outcome)
}

fn sweep(args: &Args, grid: &Grid, runner: &Runner) -> Result<ExitCode, Diagnostic> {
    let earlier = args.against.as_deref().map(|path| Earlier::read(path, grid, &args.tuning.sets)).transpose()?;
    let mut table = Table::new(grid);
    let mut sink = match &args.out {
        Some(path) => open(path, args, runner, &mut table)?,
        None => Sink::stream(io::stdout()),
    };

    let missing: Vec<_> = (0..grid.len).filter(|run| !table.rows.contains_key(run)).collect();
    let bar =
        stderr::progress_bar(grid.len as u64, "{pos}/{len} runs, {eta} left").with_position(table.rows.len() as u64);
    bar.reset_eta();
    let shares_the_screen = args.out.is_none() && io::stdout().is_terminal();
    let mut pipe_closed = false;
    let played = args.jobs.run(
        missing.len(),
        |index| runner.play(&grid.combination(missing[index])),
        |index, row| {
            table.insert(missing[index], row);
            bar.inc(1);
            let written = if shares_the_screen { bar.suspend(|| sink.advance(&table)) } else { sink.advance(&table) };
            tracing::debug!(run = missing[index], "took a row");
            pipe_closed = written.as_ref().is_err_and(stdout::is_closed_pipe);
            written.map_err(|error| unwritten(args, &error))
        },
    );
    bar.finish_and_clear();
    if pipe_closed {
        return Ok(ExitCode::SUCCESS);
    }
    played?;
    sink.close(&table).map_err(|error| unwritten(args, &error))?;

    let gap = if args.out.is_none() { "\n" } else { "" };
    let mut paragraphs = summary::paragraphs(&table, runner);
    paragraphs.extend(earlier.map(|earlier| earlier.compare(&table)));
    stdout::line(format_args!("{gap}{}", paragraphs.join("\n\n")))?;
    Ok(conclude(args, &table))
}

fn open(path: &Path, args: &Args, runner: &Runner, table: &mut Table) -> Result<Sink, Diagnostic> {
    let also_read: Vec<_> = runner.inputs().into_iter().chain(args.against.as_deref()).collect();
    output::check(path, args.force || args.resume, runner.files(), &also_read)?;
    if args.resume && path.is_file() {
        resume::read(path, runner, table)?;
    } else {
        let file = output::create(path, args.force || args.resume)?;
        if !path.is_file() || path.starts_with("/dev") {
            return Ok(Sink::stream(file));
        }
    }
    resume::leave_note(path, runner).and_then(|()| Sink::file(path, table)).map_err(|error| unwritten(args, &error))
}

fn unwritten(args: &Args, error: &io::Error) -> Diagnostic {
    let destination = args.out.as_ref().map(|path| format!(" to `{}`", path.display())).unwrap_or_default();
    Diagnostic::new(format!("cannot write the rows{destination}: {error}"))
}

/// Says what the user should know beyond the figures, and picks the exit code.
fn conclude(args: &Args, table: &Table) -> ExitCode {
    let any = |status| table.rows.values().any(|row| row.status == status);
    if any(Status::Timeout) && args.play.length().is_none() {
        stderr::note(TIMEOUT_NOTE);
    }
    if table.rows.len() < table.grid.len {
        let way_on = if args.out.is_some() { " The same command with --resume runs the rest." } else { "" };
        stderr::note(&format!("Interrupted after {} of {} runs.{way_on}", table.rows.len(), table.grid.len));
        return ExitCode::from(signals::INTERRUPTED);
    }
    if any(Status::Error) { ExitCode::FAILURE } else { ExitCode::SUCCESS }
}
