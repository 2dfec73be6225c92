//! `ruleyard tune`: the tuning values that give the results asked for, without running the whole grid.

mod answer;
mod knob;
mod model;
mod reading;
mod search;
mod target;
#[cfg(test)]
mod tests;
mod trials;

use std::path::PathBuf;
use std::process::ExitCode;

use ruleyard_lua::{Diagnostic, Tuning};

use crate::args::{LoadArgs, PlayArgs, TuningArgs};
use crate::batch::grid::{Axis, Combination, MAX_RUNS};
use crate::batch::row::{Row, Status, unmarked};
use crate::batch::runner::{Flags, Runner, TIMEOUT_NOTE};
use crate::headless::Format;
use crate::jobs::JobsArgs;
use crate::{output, signals, stderr, stdout};
use answer::Answer;
use knob::{Knob, Point, own_point};
use search::{FEW_SEEDS, Search};
use target::{Request, Target};
use trials::{Stop, Trials};

const EXAMPLES: &str = "\
Examples:
  ruleyard tune duel.lua --vary red.damage=50..300 --target winner.red=0.5
  ruleyard tune duel.lua --vary red.damage=50..300 --vary blue.reload=0.5..2:0.05 \\
    --target winner.red=0.5 --target time=12~0.5 --out tuned.yaml";

/// Find the tuning values that give the results that you ask for
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// The scenario. What it passes to world:finish are its results
    file: PathBuf,
    /// A tuning key and the values that it may take: key=1,2,3 or key=0.1..0.3:0.1. Repeatable
    #[arg(long, value_name = "KEY=VALUES", required = true)]
    vary: Vec<Axis>,
    /// A mean as in time=12, or a share of the runs as in winner.red=0.5. Add ~0.5 for a tolerance. Repeatable
    #[arg(long, value_name = "RESULT=N", required = true)]
    target: Vec<Request>,
    /// The most runs to make
    #[arg(long, value_name = "N", default_value = "20000", value_parser = clap::value_parser!(u64).range(1..=MAX_RUNS))]
    runs: u64,
    /// The seed of the first run; the others follow it
    #[arg(long, value_name = "N", default_value = "0", value_parser = clap::value_parser!(u64).range(..1 << 62))]
    seed: u64,
    /// Write the values to this tuning file
    #[arg(long, value_name = "FILE.yaml")]
    out: Option<PathBuf>,
    /// Replace the --out file if it exists
    #[arg(long)]
    force: bool,
    /// How to print the answer [default: text]
    #[arg(long, value_enum, hide_possible_values = true, value_name = "text|json")]
    format: Option<Format>,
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
    let Args { file, vary, tuning, play, load, .. } = args;
    let runner = Runner::new(Flags { file, vary, tuning, play, load }, FEW_SEEDS, signals::catch())?;
    let check_output =
        || args.out.iter().try_for_each(|path| output::check(path, args.force, runner.files(), &runner.inputs()));
    check_output()?;
    let own = tuning_of(&runner, &Combination { values: Vec::new(), seed: args.seed });
    let knobs: Vec<_> =
        vary.iter().map(|axis| Knob::new(axis, own.as_ref().and_then(|own| own.get(&axis.key)).as_ref())).collect();
    check_request(args, &knobs)?;

    let combination = |point: &Point, seed: u64| Combination {
        values: knobs.iter().zip(point).map(|(knob, &index)| knob.values[index]).collect(),
        seed: args.seed + seed,
    };
    let bar = stderr::progress_bar(args.runs, "{pos} runs, of at most {len}");
    let play = |runs: &[(&Point, u64)]| {
        let mut rows = vec![None; runs.len()];
        let work = |index: usize| runner.play(&combination(runs[index].0, runs[index].1));
        let done = |index: usize, row| {
            rows[index] = Some(row);
            bar.inc(1);
            Ok(())
        };
        args.jobs.run(runs.len(), work, done).map_err(Stop::Failed)?;
        rows.into_iter().collect::<Option<Vec<Row>>>().ok_or(Stop::Interrupted)
    };
    let mut trials = Trials::new(&play, args.runs);
    let answer = solve(&knobs, &args.target, &mut trials);
    bar.finish_and_clear();
    let answer = match answer {
        Ok(answer) => answer,
        Err(Stop::Failed(error)) => return Err(error),
        Err(Stop::Spent) => {
            return Err(Diagnostic::usage("the runs were used up before any answer").help("raise --runs"));
        }
        Err(Stop::Interrupted) => {
            stderr::note(&format!("Interrupted after {} runs, before any values were confirmed.", bar.position()));
            return Ok(ExitCode::from(signals::INTERRUPTED));
        }
    };

    let winning_run = |seed| combination(&answer.winner.point, seed);
    let first_run = winning_run(answer.winner.seeds.start);
    let tuned = tuning_of(&runner, &first_run);
    match args.format {
        Some(Format::Json) => stdout::line(answer.json(tuned.as_ref()))?,
        _ => stdout::line(answer.text(own.as_ref(), &runner.command(&first_run)))?,
    };
    let shortfalls = answer.shortfalls(&trials, |seed| runner.command(&winning_run(seed)));
    shortfalls.iter().for_each(stderr::error);
    if args.play.length().is_none()
        && trials.rows(&answer.winner.point, &answer.winner.seeds).any(|(_, row)| row.status == Status::Timeout)
    {
        stderr::note(TIMEOUT_NOTE);
    }
    if let Some((path, tuned)) = args.out.as_ref().zip(tuned) {
        // A script may have worked out a file's name in play.
        check_output()?;
        let text = answer.comment() + &tuned.to_yaml(&knobs.iter().map(|knob| knob.key).collect::<Vec<_>>())?;
        output::write(path, args.force, &text)?;
    }
    Ok(if shortfalls.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn tuning_of(runner: &Runner, combination: &Combination) -> Option<Tuning> {
    runner.open(combination).ok()?.host().tuning()
}

fn check_request(args: &Args, knobs: &[Knob]) -> Result<(), Diagnostic> {
    for (index, request) in args.target.iter().enumerate() {
        if args.target[..index].iter().any(|earlier| earlier.name == request.name) {
            return Err(Diagnostic::usage(format!("the target `{}` is given twice", request.name)).help("keep one"));
        }
    }
    // The first survey and the measuring of effects, with as much again for the search and its confirmation.
    let least = 4 * FEW_SEEDS * knobs.iter().map(|knob| knob.landmarks().len() as u64 + 1).sum::<u64>();
    if args.runs < least {
        return Err(Diagnostic::usage(format!("--runs {} is too few for these keys", args.runs))
            .help(format!("give at least {least}")));
    }
    Ok(())
}

fn solve<'a>(knobs: &'a [Knob<'a>], requests: &[Request], trials: &mut Trials) -> Result<Answer<'a>, Stop> {
    let targets = find_targets(knobs, requests, trials)?;
    let mut search = Search::new(knobs, &targets, trials);
    let winner = search.run()?;
    let shared = search.shared;
    Answer::new(knobs, targets, winner, &shared, trials)
}

/// Surveys the grid, to learn what results there are.
fn find_targets(knobs: &[Knob], requests: &[Request], trials: &mut Trials) -> Result<Vec<Target>, Stop> {
    const SEEDS_FOR_A_RARE_RESULT: u64 = 100;
    trials.run(&search::survey(knobs, trials.budget), &(0..FEW_SEEDS))?;
    let rows = trials.all_rows();
    if rows.iter().all(|row| row.status == Status::Error) {
        return Err(Stop::Failed(Diagnostic::new(format!("every run failed: {}", unmarked(&rows[0].error)))));
    }
    let resolve = |trials: &Trials| {
        let rows = trials.all_rows();
        requests.iter().map(|request| request.resolve(&rows)).collect::<Result<Vec<_>, _>>().map_err(Stop::Failed)
    };
    if resolve(trials).is_err() {
        trials.run(&[own_point(knobs)], &(0..SEEDS_FOR_A_RARE_RESULT.min(trials.left() / 4)))?;
    }
    resolve(trials)
}
