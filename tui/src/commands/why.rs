//! `ruleyard why`.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use ruleyard_lua::{Answer, Diagnostic, Event, Interest, Link, Plan, Question, Recording, Session, What, printable};
use ruleyard_runtime::EPSILON;

use super::run::ScenarioArgs;
use crate::args::{DEFAULT_LENGTH, LoadArgs, values};
use crate::chain::{Columns, doubt};
use crate::events::{clock, details};
use crate::headless::Format;
use crate::{stderr, stdout};

const EXAMPLES: &str = "\
Examples:
  ruleyard why bug.jsonl tank:death                  An event of a thing
  ruleyard why bug.jsonl hero.data.gold --until 42   The last change of a field, up to 42 s
  ruleyard why game.lua score --seed 7 --for 2m      The last change of a variable
  ruleyard why bug.jsonl vault/gate                  What keeps a door shut, or a signal on or off
  ruleyard why bug.jsonl 'log:the police'            A line of the log";

/// How often the progress bar moves.
const SLICE: Duration = Duration::from_millis(100);

/// Explain an event or a value, by the chain of its causes
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// A recording, or a script that ends in .lua
    file: PathBuf,
    /// THING:EVENT, THING.FIELD, VARIABLE, SIGNAL or log:TEXT
    what: String,
    /// Explain the last one up to this time, as in 42, 2m or 1:23.5 [default: the end of the run]
    #[arg(long, value_name = "TIME", value_parser = values::moment, allow_hyphen_values = true)]
    until: Option<f64>,
    /// How to print the chain [default: text]
    #[arg(long, value_enum, hide_possible_values = true, value_name = "text|json")]
    format: Option<Format>,
    #[command(flatten)]
    scenario: ScenarioArgs,
    #[command(flatten)]
    load: LoadArgs,
}

pub(crate) fn run(args: &Args) -> Result<ExitCode, Diagnostic> {
    let question = Question::parse(&args.what)?;
    let plan = args.plan()?;
    let drawn_seed = plan.setup.seed.is_none().then_some(plan.setup.fallback_seed);
    let mut session = Session::open(plan)?;
    let mut notes = Vec::new();
    let until = play(&mut session, args.until, &mut notes);
    let answer = inquire(&mut session, question, until);
    notes.extend(answer.differs_at.map(doubt));
    if drawn_seed == Some(session.host().seed()) {
        notes.push(format!("to ask about this run again, add --seed {}", session.host().seed()));
    }
    let printed = answer.chain.and_then(|links| match args.format {
        Some(Format::Json) => stdout::line(Format::json_links(&links).trim_end()),
        _ => stdout::line(as_text(&links).trim_end()),
    });
    for note in &notes {
        stderr::note(note);
    }
    printed.map(|_| ExitCode::SUCCESS)
}

impl Args {
    fn plan(&self) -> Result<Plan, Diagnostic> {
        if self.file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("lua")) {
            let mut plan = self.scenario.plan(self.load.files(&self.file)?, &self.load)?;
            plan.length = plan.length.or(self.until.is_none().then_some(DEFAULT_LENGTH));
            return Ok(plan);
        }
        let mut plan = Plan::replay(Recording::read(&self.file)?, None);
        if let Some(flag) = self.scenario.flag_for_scripts() {
            let problem = format!("{flag} is for a script, and `{}` is a recording", self.file.display());
            return Err(
                Diagnostic::usage(problem).help("leave it out: a recording has its own seed, settings and inputs")
            );
        }
        plan.setup = self.load.limit(plan.setup);
        plan.setup.reloadable = true;
        plan.length = self.scenario.length();
        Ok(plan)
    }
}

/// Plays the run, and gives its last tick up to the time `until`.
fn play(session: &mut Session, until: Option<f64>, notes: &mut Vec<String>) -> u64 {
    let bar = stderr::progress_bar(0, "{pos}/{len} ticks played");
    let until = until.unwrap_or(f64::INFINITY) + EPSILON;
    let mut last_tick = 0;
    let mut first_error = None;
    session.set_interest(Interest::Essential);
    session.start();
    loop {
        for event in session.events() {
            match event {
                Event::Differs { message, .. } => notes.push(message),
                Event::Report(report) if matches!(report.what, What::Error(_)) && report.time <= until => {
                    first_error
                        .get_or_insert_with(|| format!("an error at {}: {}", clock(report.time), details(&report)));
                }
                _ => {}
            }
        }
        let host = session.host();
        let is_past = host.time() > until;
        last_tick = if is_past { last_tick } else { host.tick() };
        // A recording may yet go back, and shows whether its run went on past a limit.
        if session.over() || (!session.is_playback() && (is_past || host.halted().is_some())) {
            notes.extend(first_error);
            return last_tick;
        }
        if host.tick().is_multiple_of(64) {
            bar.set_length(session.last_tick().unwrap_or(host.tick()));
            bar.set_position(host.tick());
        }
        session.step();
    }
}

fn inquire(session: &mut Session, question: Question, until: u64) -> Answer {
    let bar = stderr::progress_bar(0, "{pos}/{len} ticks traced");
    let mut inquiry = session.ask_why(question, until);
    loop {
        if let Some(answer) = inquiry.work(session, SLICE).filter(|answer| !answer.is_partial) {
            return answer;
        }
        bar.set_length(inquiry.progress().total);
        bar.set_position(inquiry.progress().done);
    }
}

fn as_text(links: &[Link]) -> String {
    let columns = Columns::of(links, usize::MAX);
    let mut text = String::new();
    for link in links {
        let line = format!("{}{}{}", columns.time(link), columns.title(link), printable(&link.detail));
        let remarks = link.remarks.iter().map(|remark| " ".repeat(columns.indent() + 2) + &printable(remark));
        std::iter::once(line).chain(remarks).for_each(|line| text.extend([line.trim_end(), "\n"]));
    }
    text
}
