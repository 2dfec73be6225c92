//! The combat log as a file of JSON lines.

use std::io::Write;

use serde::Serialize;

use super::cannot_write;
use crate::diagnostic::Diagnostic;
use crate::engine::report::{CombatReport, Interest, Report};
use crate::formats::data::{Data, push_json_line};

const EVENT: &str = "combat";

pub(super) struct CombatLog {
    name: String,
    out: Box<dyn Write>,
    pending: Vec<u8>,
}

#[derive(Serialize)]
struct Line<'a> {
    tick: u64,
    time: f64,
    #[serde(flatten)]
    entry: &'a Data,
    source_path: Option<&'a str>,
    target_path: &'a str,
}

impl CombatLog {
    pub(super) fn new(name: &str, out: Box<dyn Write>) -> Self {
        Self { name: name.into(), out, pending: Vec::new() }
    }

    pub(super) fn add(&mut self, report: &Report, combat: &CombatReport) {
        let source_path = combat.source.as_deref();
        let target_path = combat.target.as_str();
        let line = Line { tick: report.tick, time: report.time, entry: &combat.json, source_path, target_path };
        push_json_line(&mut self.pending, &line);
    }

    /// Writes out the tick's entries, so that a run that is killed loses none from the ticks before.
    pub(super) fn flush(&mut self) -> Result<(), Diagnostic> {
        if self.pending.is_empty() {
            return Ok(());
        }
        let outcome = self.out.write_all(&self.pending).and_then(|()| self.out.flush());
        self.pending.clear();
        outcome.map_err(|error| cannot_write(&self.name, &error))
    }
}

pub(super) fn is_in(interest: &Interest) -> bool {
    match interest {
        Interest::Essential => false,
        Interest::Default => true,
        Interest::Only(names) => names.iter().any(|name| name == EVENT),
    }
}

pub(super) fn added_to(interest: Interest) -> Interest {
    match interest {
        Interest::Essential => Interest::Only(vec![EVENT.into()]),
        Interest::Default => Interest::Default,
        Interest::Only(names) => Interest::Only([names, vec![EVENT.into()]].concat()),
    }
}
