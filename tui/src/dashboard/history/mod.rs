//! What the dashboard remembers of a run, which the world does not. All of it is bounded.
//!
//! The session copies it with each checkpoint, so it always holds what led up to the tick on screen, and nothing else.

mod combat_totals;
mod curve;
mod log;
mod recap;
mod rows;
mod shared_deque;
mod trace;
mod traces;

use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::Arc;

use ruleyard_lua::{Diagnostic, Follower, Host, Report, What};
use ruleyard_runtime::Happening;

use super::frame::{CombatKind, CombatRow, EventRow, Save, Tone, Totals};
use super::request::Query;
use crate::events::details;
use combat_totals::CombatTotals;
pub use log::{Log, Logged};
use recap::EndedEffects;
use rows::{brief, combat_row, event_text, flag_row, gate_formula, is_noise, without_shots};
use traces::Traces;

const MAX_RELOADS: usize = 256;
/// In characters: about a screenful.
const MAX_TEXT_CHARS: usize = 2000;

#[derive(Clone, Debug, Default)]
pub struct History {
    pub events: Log<EventRow>,
    pub combat: Log<CombatRow>,
    combat_totals: CombatTotals,
    ended_effects: EndedEffects,
    pub traces: Traces,
    /// The times of the last good reloads.
    pub reloads: VecDeque<f64>,
    pub last_save: Option<Arc<Save>>,
    /// The first error in a handler since the last good save.
    pub unfixed: Option<Rc<Diagnostic>>,
    /// The last tick in which a handler failed, and its first error.
    pub last_error: Option<(u64, Rc<Diagnostic>)>,
    /// What the run has ended with.
    pub results: String,
    /// The last tick that it has followed.
    tick: Option<u64>,
}

impl Follower for History {
    fn follow(&mut self, host: &Host, reports: &[Report]) {
        let is_between_ticks = self.tick.replace(host.tick()) == Some(host.tick());
        if is_between_ticks && reports.is_empty() {
            return;
        }
        let tick = host.tick() + u64::from(is_between_ticks);
        // Those that end with an object are reported after its death.
        self.ended_effects.follow(&host.world(), reports);
        for report in without_shots(reports, host) {
            self.add_rows(tick, report, host);
            self.remember(tick, report);
        }
        self.traces.sample(&host.world());
    }

    fn copy(&self) -> Box<dyn Follower> {
        Box::new(self.clone())
    }

    fn empty(&self) -> Box<dyn Follower> {
        Box::<Self>::default()
    }

    fn bytes(&self) -> usize {
        self.events.bytes()
            + self.combat.bytes()
            + self.combat_totals.bytes()
            + self.ended_effects.bytes()
            + self.traces.bytes()
    }
}

impl History {
    fn add_rows(&mut self, tick: u64, report: &Report, host: &Host) {
        let time = report.time;
        let (tone, text) = match &report.what {
            What::Combat(combat) => {
                let mut row = combat_row(tick, time, combat);
                if matches!(row.what, CombatKind::Death) {
                    row.effects = self.ended_effects.lately_on(&host.world(), combat.entry.hit.target, time);
                }
                return self.add_combat_row(row);
            }
            What::World { happening, .. } if is_noise(happening, report, host) => return,
            What::World { happening, fields, .. } => {
                let is_grave = matches!(happening, Happening::Flag(_) | Happening::Death(_));
                (
                    if is_grave { Tone::Warning } else { Tone::Quiet },
                    gate_formula(host, report).unwrap_or_else(|| event_text(happening, fields)),
                )
            }
            What::Warn(_) => (Tone::Warning, details(report)),
            What::Error(_) | What::Reload(Err(_)) | What::Console { result: Err(_), .. } => {
                (Tone::Bad, details(report))
            }
            What::Reload(Ok(_)) | What::End { .. } => (Tone::Good, details(report)),
            What::Log(_) | What::Console { .. } => (Tone::Plain, details(report)),
            _ => (Tone::Quiet, details(report)),
        };
        let line = match &report.what {
            What::Warn(problem) | What::Error(problem) | What::Reload(Err(problem)) => {
                problem.file.as_deref().map(Into::into).zip(problem.line)
            }
            _ => report.logged_at.clone(),
        };
        let path = report.path.clone().map(clipped);
        self.log(EventRow {
            tick,
            time,
            name: report.name().to_owned(),
            path,
            text: clipped(text),
            line,
            tone,
            repeats: 1,
        });
        if let What::World { happening: Happening::Flag(flag), .. } = &report.what {
            self.add_combat_row(flag_row(tick, time, &host.world(), flag));
        }
    }

    fn remember(&mut self, tick: u64, report: &Report) {
        match &report.what {
            // The first error of a tick is the likely cause of the rest.
            What::Error(error) if self.last_error.as_ref().is_none_or(|(at, _)| *at != tick) => {
                let error = Rc::new(error.clone());
                self.unfixed.get_or_insert_with(|| error.clone());
                self.last_error = Some((tick, error));
            }
            What::Reload(Ok(changes)) => {
                self.last_save = Some(Arc::new(Save { time: report.time, changes: changes.clone() }));
                self.reloaded(report.time);
            }
            What::End { results, .. } => {
                let results: Vec<_> = results.iter().map(|(name, value)| format!("{name} {}", brief(value))).collect();
                self.results = clipped(results.join(", "));
            }
            _ => {}
        }
    }

    fn log(&mut self, row: EventRow) {
        match self.events.last_mut() {
            Some(last)
                if (&last.name, &last.path, &last.text, &last.line) == (&row.name, &row.path, &row.text, &row.line) =>
            {
                *last = EventRow { repeats: last.repeats + 1, ..row };
            }
            _ => self.events.push(row),
        }
    }

    /// Logs something that the world has no part in.
    pub fn remark(&mut self, host: &Host, name: &str, text: String, tone: Tone) {
        let (tick, time) = (host.tick(), host.time());
        self.log(EventRow { tick, time, name: name.to_owned(), path: None, text, line: None, tone, repeats: 1 });
    }

    /// The totals of the whole run, or of the rows that a query narrows the combat log to.
    pub fn totals(&self, query: &Query, selected: Option<&str>, limit: usize) -> Totals {
        if !query.is_narrowed() {
            return self.combat_totals.totals(limit);
        }
        let mut narrowed = CombatTotals::default();
        self.combat.matching(query, selected).for_each(|(_, row)| narrowed.add(row));
        Totals { since: self.combat.first_kept().map(|row| row.time), ..narrowed.totals(limit) }
    }

    fn add_combat_row(&mut self, row: CombatRow) {
        self.combat_totals.add(&row);
        self.combat.push(row);
    }

    pub fn reloaded(&mut self, time: f64) {
        if self.reloads.len() == MAX_RELOADS {
            self.reloads.pop_front();
        }
        self.reloads.push_back(time);
        self.unfixed = None;
        self.last_error = None;
    }
}

pub fn clipped(text: String) -> String {
    match text.char_indices().nth(MAX_TEXT_CHARS) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text,
    }
}
