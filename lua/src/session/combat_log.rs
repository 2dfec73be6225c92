//! The combat log as a file of JSON lines.

use std::io::Write;

use super::cannot_write;
use crate::diagnostic::Diagnostic;
use crate::engine::report::{CombatReport, Interest, Report};

const EVENT: &str = "combat";

pub(super) struct CombatLog {
    name: String,
    out: Box<dyn Write>,
    pending: Vec<u8>,
}

impl CombatLog {
    pub(super) fn new(name: &str, out: Box<dyn Write>) -> Self {
        Self { name: name.into(), out, pending: Vec::new() }
    }

    pub(super) fn add(&mut self, report: &Report, combat: &CombatReport) {
        combat.push_line(report.tick, report.time, &mut self.pending);
    }

    pub(super) fn add_lines(&mut self, lines: &[u8]) {
        self.pending.extend_from_slice(lines);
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
