//! A tick with more events than can be reported. The run itself goes on as it would, and the combat log stays whole.

use std::cell::{Cell, RefCell};

use ruleyard_runtime::{CombatEntry, Happening, Id};

use super::Host;
use crate::diagnostic::Diagnostic;
use crate::engine::report::{CombatReport, What};

/// Reports are far larger than the events that they describe.
const MAX_REPORTS_IN_A_TICK: usize = 500_000;
/// How many lines are written under one allowance of time.
const LINES_AT_ONCE: usize = 10_000;

#[derive(Default)]
pub(super) struct Flood {
    events: Cell<usize>,
    /// Whether a combat log is being written.
    logs_combat: bool,
    /// The entries of this tick that were not reported, and once it has ended, their lines.
    entries: RefCell<Vec<CombatEntry>>,
    lines: Vec<u8>,
}

impl Flood {
    pub fn begin_tick(&mut self) {
        self.events.set(0);
        self.lines = Vec::new();
    }
}

impl Host {
    /// Has the entries of the combat log that are not reported kept as lines.
    pub(crate) fn keep_unreported_combat(&mut self, keep: bool) {
        self.flood.logs_combat = keep;
    }

    /// Those lines of the last tick. They follow its reported entries.
    pub(crate) fn take_unreported_combat(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.flood.lines)
    }

    /// Reports an event, unless the tick has had too many or has passed a limit.
    pub(super) fn report_event(&self, subject: Id, what: &Happening) {
        let before = self.flood.events.replace(self.flood.events.get() + 1);
        if before == MAX_REPORTS_IN_A_TICK {
            let flood = format!(
                "this tick has more than {MAX_REPORTS_IN_A_TICK} events; the rest happen, but are not reported"
            );
            self.engine.report(None, What::Warn(Diagnostic::new(flood)));
        }
        if before < MAX_REPORTS_IN_A_TICK && !self.engine.is_halted() {
            self.engine.report(Some(subject), What::of(&self.world(), subject, what));
        } else if let (Happening::Combat(entry), true) = (what, self.flood.logs_combat) {
            self.flood.entries.borrow_mut().push((**entry).clone());
        }
    }

    /// It is no work of the script's, so it does not count towards the time limit.
    pub(super) fn write_unreported_combat(&mut self) {
        let world = self.engine.world();
        for entries in self.flood.entries.take().chunks(LINES_AT_ONCE) {
            self.engine.lua().timed(|| {
                for entry in entries {
                    CombatReport::new(&world, entry).push_line(world.tick(), world.time(), &mut self.flood.lines);
                }
            });
        }
    }
}
