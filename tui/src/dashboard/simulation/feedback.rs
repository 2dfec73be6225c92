//! What the dashboard has told its user. Unlike the history, it stays as it is when the run goes to another tick.

use std::collections::VecDeque;
use std::time::Instant;

use ruleyard_lua::{Changes, Diagnostic, Event, Host, Report, What};

use crate::dashboard::frame::{Exchange, Notice, Problem, Tone};
use crate::dashboard::history::{History, clipped};
use crate::dashboard::words::save_count;
use crate::events::clock;

const MAX_EXCHANGES: usize = 12;
const FAILED_RELOAD: &str = "Reload failed: the old rules run on";
const FAILED_HANDLER: &str = "Paused by an error: save a fix to resume";

#[derive(Debug, Default)]
pub struct Feedback {
    /// How many times the scenario may have come to have other things.
    pub loads: u64,
    pub transcript: VecDeque<Exchange>,
    pub notice: Option<Notice>,
    pub problem: Option<Problem>,
    /// What the program is to fail with once it is quit.
    pub failure: Option<Diagnostic>,
}

/// What an event means for the pace of the run.
pub enum PaceEffect {
    None,
    Error,
    Break,
    Reloaded,
}

impl Feedback {
    /// `again` says that the event comes from a tick of the past.
    pub fn note(&mut self, event: Event, host: &Host, history: &mut History, again: bool) -> PaceEffect {
        match event {
            Event::Report(report) => return self.report(report, again),
            Event::WentTo { .. } => {
                self.notice = None;
                self.forget_error();
                if let Some((_, error)) = history.last_error.as_ref().filter(|(tick, _)| *tick == host.tick()) {
                    self.problem
                        .get_or_insert_with(|| Problem { headline: FAILED_HANDLER, diagnostic: (**error).clone() });
                }
            }
            Event::Rewound { .. } => self.forget_error(),
            Event::Replayed { differs_at, .. } => {
                let verdict =
                    differs_at.map_or("nothing differs".to_owned(), |tick| format!("differs from tick {tick}"));
                history.remark(host, "replay", verdict.clone(), Tone::Good);
                history.reloaded(host.time());
                return self.reloaded("replayed", verdict);
            }
            Event::Restarted { .. } => return self.reloaded("restarted", String::new()),
            Event::Continued { time, .. } => {
                history.unfixed = None;
                self.loads += 1;
                self.announce(Tone::Good, "continued", format!("from {}", clock(time)));
            }
            Event::Break { lua, .. } => {
                self.announce(Tone::Warning, "break", lua);
                return PaceEffect::Break;
            }
            Event::BreakFailed { error, .. } => self.show("A breakpoint has failed", error),
            Event::Diverged { message, .. } => {
                let help = "the run is as it was again further on, unless the future is dropped first";
                self.show("The past came out otherwise", Diagnostic::new(message).help(help));
            }
            Event::Differs { message, .. } => self.fail("The replay differs", Diagnostic::new(message), host, history),
            Event::WriteFailed(error) => self.fail("An output has stopped", error, host, history),
            _ => {}
        }
        PaceEffect::None
    }

    fn report(&mut self, report: Report, again: bool) -> PaceEffect {
        match report.what {
            What::Error(diagnostic) => {
                // The first error of a tick is the likely cause of the rest.
                if self.problem.as_ref().is_none_or(|problem| problem.headline != FAILED_HANDLER) {
                    self.show(FAILED_HANDLER, diagnostic);
                }
                return PaceEffect::Error;
            }
            // An old save says nothing of the files as they are now.
            What::Reload(Ok(_)) if again => self.loads += 1,
            _ if again => {}
            What::Reload(Ok(changes)) => return self.saved(&changes),
            What::Reload(Err(diagnostic)) => {
                self.announce(Tone::Bad, "reload failed", diagnostic.place().unwrap_or_default());
                self.show(FAILED_RELOAD, diagnostic);
            }
            What::Console { line, result, .. } => self.answer(line, result),
            _ => {}
        }
        PaceEffect::None
    }

    /// The end of a long header is cut off, so what needs a look comes first, as counts.
    fn saved(&mut self, changes: &Changes) -> PaceEffect {
        let counts = [
            (save_count(&changes.unapplied), "not applied"),
            (save_count(&changes.dropped), "dropped"),
            (changes.stale.to_string(), "stale"),
        ];
        let counts = counts.into_iter().filter(|(count, _)| count != "0");
        let warnings: Vec<_> = counts.map(|(count, what)| format!("{count} {what}")).collect();
        let effect = self.reloaded("reloaded", clipped([&*warnings, &changes.in_brief().changed].concat().join(", ")));
        if let Some(notice) = self.notice.as_mut().filter(|_| !warnings.is_empty()) {
            notice.tone = Tone::Warning;
        }
        effect
    }

    fn reloaded(&mut self, what: &str, detail: String) -> PaceEffect {
        self.loads += 1;
        self.problem = None;
        self.announce(Tone::Good, what, detail);
        PaceEffect::Reloaded
    }

    fn show(&mut self, headline: &'static str, diagnostic: Diagnostic) {
        self.problem = Some(Problem { headline, diagnostic });
    }

    fn fail(&mut self, headline: &'static str, diagnostic: Diagnostic, host: &Host, history: &mut History) {
        history.remark(host, "error", diagnostic.summary(), Tone::Bad);
        self.failure.get_or_insert_with(|| diagnostic.clone());
        self.show(headline, diagnostic);
    }

    /// Adds a line of the console and its answer to the transcript.
    pub fn answer(&mut self, line: String, answer: Result<String, Diagnostic>) {
        if self.transcript.len() == MAX_EXCHANGES {
            self.transcript.pop_front();
        }
        self.transcript
            .push_back(Exchange { line, answer: answer.map(clipped).map_err(|error| clipped(error.summary())) });
    }

    pub fn announce(&mut self, tone: Tone, what: &str, detail: String) {
        self.notice = Some(Notice { tone, what: what.to_owned(), detail, made: Instant::now() });
    }

    /// Puts away a handler's error, once the run has moved on from it. A failed save still stands.
    pub fn forget_error(&mut self) {
        self.problem.take_if(|problem| problem.headline == FAILED_HANDLER);
    }
}
