//! What the dashboard remembers of a run, which the world does not. All of it is bounded.

mod combat_totals;
mod log;
mod rows;
mod trace;
mod traces;

use std::collections::VecDeque;

use ruleyard_lua::{Diagnostic, Event, Host, Report, What};

use super::frame::{CombatRow, EventRow, Exchange, Notice, Problem, Tone};
use crate::events::{clock, details};
use combat_totals::CombatTotals;
use log::Log;
pub use rows::without_shots;
use rows::{brief, combat_row, field_summary, flag_row, is_agent, is_key};
pub use trace::Trace;
use traces::Traces;

const MAX_EXCHANGES: usize = 12;
const MAX_RELOADS: usize = 64;
/// In characters: about a screenful.
const MAX_TEXT_CHARS: usize = 2000;
const FAILED_RELOAD: &str = "Reload failed: the old rules run on";
const FAILED_HANDLER: &str = "Paused by an error: save a fix to resume";

#[derive(Debug, Default)]
pub struct History {
    pub events: Log<EventRow>,
    pub combat: Log<CombatRow>,
    pub combat_totals: CombatTotals,
    pub traces: Traces,
    /// The times of the last good reloads.
    pub reloads: VecDeque<f64>,
    /// How many times the scenario has been loaded again.
    pub loads: u64,
    pub transcript: VecDeque<Exchange>,
    pub notice: Option<Notice>,
    pub problem: Option<Problem>,
    /// What the program is to fail with once it is quit.
    pub failure: Option<Diagnostic>,
    /// The first error in a handler since the last good save, which it fails with otherwise.
    pub unfixed: Option<Diagnostic>,
}

/// What an event means for the pace of the run.
pub enum PaceEffect {
    None,
    Error,
    Reloaded,
}

impl History {
    pub fn note(&mut self, event: Event, host: &Host) -> PaceEffect {
        let now = host.time();
        match event {
            Event::Report(report) => return self.report(report, host),
            Event::Rewound { time, .. } => {
                self.rewind(host);
                self.announce(now, Tone::Good, "rewound", format!("from {}", clock(time)));
            }
            Event::Replayed { differs_at, .. } => {
                self.combat = Log::default();
                self.combat_totals = CombatTotals::default();
                self.traces.carry_over(&host.world());
                let verdict =
                    differs_at.map_or("nothing differs".to_owned(), |tick| format!("differs from tick {tick}"));
                self.log(now, "replay", None, verdict.clone(), Tone::Good);
                return self.reloaded(now, "replayed", verdict);
            }
            Event::Restarted { .. } => {
                let Self { transcript, loads, failure, .. } = std::mem::take(self);
                *self = Self { transcript, loads: loads + 1, failure, ..Self::default() };
                self.announce(now, Tone::Good, "restarted", String::new());
                return PaceEffect::Reloaded;
            }
            Event::Differs { message, .. } => self.fail(now, "The replay differs", Diagnostic::new(message)),
            Event::WriteFailed(error) => self.fail(now, "An output has stopped", error),
            _ => {}
        }
        PaceEffect::None
    }

    fn report(&mut self, report: Report, host: &Host) -> PaceEffect {
        let time = report.time;
        let (tone, text) = match &report.what {
            What::Combat(combat) => {
                self.add_combat_row(combat_row(time, combat));
                return PaceEffect::None;
            }
            // What was emitted has its own `spawn`.
            What::World { event: "emit", .. } => return PaceEffect::None,
            What::World { event: "wall", .. } if !is_agent(host, &report) => return PaceEffect::None,
            // Its `press` has said it.
            What::World { event: "rise" | "fall", .. } if is_key(host, &report) => return PaceEffect::None,
            What::World { event: "flag" | "death", fields, .. } => (Tone::Warning, field_summary(fields)),
            What::World { fields, .. } => (Tone::Quiet, field_summary(fields)),
            What::Warn(_) => (Tone::Warning, details(&report)),
            What::Error(_) | What::Reload(Err(_)) | What::Console { result: Err(_), .. } => {
                (Tone::Bad, details(&report))
            }
            What::Reload(Ok(_)) | What::End { .. } => (Tone::Good, details(&report)),
            What::Log(_) | What::Console { .. } => (Tone::Plain, details(&report)),
            _ => (Tone::Quiet, details(&report)),
        };
        let text = clipped(text);
        self.log(time, report.name(), report.path.clone().map(clipped), text.clone(), tone);

        match report.what {
            What::Error(diagnostic) => {
                self.unfixed.get_or_insert_with(|| diagnostic.clone());
                // The first error of a tick is the likely cause of the rest.
                if self.problem.as_ref().is_none_or(|problem| problem.headline != FAILED_HANDLER) {
                    self.problem = Some(Problem { headline: FAILED_HANDLER, diagnostic });
                }
                return PaceEffect::Error;
            }
            What::Reload(Ok(_)) => {
                return self.reloaded(time, "reloaded", if text == "ok" { String::new() } else { text });
            }
            What::Reload(Err(diagnostic)) => {
                self.announce(time, Tone::Bad, "reload failed", diagnostic.place().unwrap_or_default());
                self.problem = Some(Problem { headline: FAILED_RELOAD, diagnostic });
            }
            What::Console { line, result, .. } => {
                self.exchange(line, result.map(clipped).map_err(|error| clipped(error.summary())));
            }
            What::End { results, .. } => {
                let results: Vec<String> =
                    results.iter().map(|(name, value)| format!("{name} {}", brief(value))).collect();
                self.announce(time, Tone::Good, "finished", clipped(results.join(", ")));
            }
            What::World { event: "flag", fields, .. } => self.add_combat_row(flag_row(time, &fields)),
            _ => {}
        }
        PaceEffect::None
    }

    fn log(&mut self, time: f64, name: &str, path: Option<String>, text: String, tone: Tone) {
        match self.events.last_mut() {
            Some(last) if (last.name.as_str(), &last.path, &last.text) == (name, &path, &text) => {
                last.time = time;
                last.repeats += 1;
            }
            _ => self.events.push(EventRow { time, name: name.to_owned(), path, text, tone, repeats: 1 }),
        }
    }

    fn add_combat_row(&mut self, row: CombatRow) {
        self.combat_totals.add(&row);
        self.combat.push(row);
    }

    fn reloaded(&mut self, time: f64, what: &str, detail: String) -> PaceEffect {
        if self.reloads.len() == MAX_RELOADS {
            self.reloads.pop_front();
        }
        self.reloads.push_back(time);
        self.loads += 1;
        self.problem = None;
        self.unfixed = None;
        self.announce(time, Tone::Good, what, detail);
        PaceEffect::Reloaded
    }

    fn rewind(&mut self, host: &Host) {
        let now = host.time();
        self.events.rewind(now).for_each(drop);
        self.combat.rewind(now).for_each(|row| self.combat_totals.take_back(&row));
        if self.combat.len() == 0 {
            self.combat_totals = CombatTotals::default();
        }
        self.reloads.retain(|time| *time <= now);
        self.traces.carry_over(&host.world());
        self.forget_error();
    }

    fn fail(&mut self, time: f64, headline: &'static str, diagnostic: Diagnostic) {
        self.log(time, "error", None, diagnostic.summary(), Tone::Bad);
        self.failure.get_or_insert_with(|| diagnostic.clone());
        self.problem = Some(Problem { headline, diagnostic });
    }

    fn exchange(&mut self, line: String, answer: Result<String, String>) {
        if self.transcript.len() == MAX_EXCHANGES {
            self.transcript.pop_front();
        }
        self.transcript.push_back(Exchange { line, answer });
    }

    pub fn said(&mut self, channel: i64, text: &str) {
        self.exchange(format!("/{channel} {text}"), Ok(String::new()));
    }

    pub fn announce(&mut self, time: f64, tone: Tone, what: &str, detail: String) {
        self.notice = Some(Notice { tone, what: what.to_owned(), detail, time });
    }

    /// Puts away a handler's error, once the run has moved on from it. A failed save still stands.
    pub fn forget_error(&mut self) {
        self.problem.take_if(|problem| problem.headline == FAILED_HANDLER);
    }
}

pub fn clipped(text: String) -> String {
    match text.char_indices().nth(MAX_TEXT_CHARS) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text,
    }
}
