//! One world's history, from which it can be made again.

use std::collections::VecDeque;

use crate::diagnostic::Diagnostic;
use crate::engine::TimeOut;
use crate::engine::report::{Interest, What};
use crate::engine::setup::Setup;
use crate::host::{Host, Input};
use crate::session::recording::{Action, Entry, When};

/// A setup, and each input and time-out since, in order.
pub(super) struct InputLog {
    pub setup: Setup,
    inputs: Vec<TimedInput>,
    /// The reloads among the inputs that the host has yet to answer.
    unanswered: VecDeque<usize>,
}

struct TimedInput {
    when: When,
    kind: InputKind,
}

enum InputKind {
    Input(Input),
    TimeOut(TimeOut),
    /// A reload that failed, and so changed nothing.
    Nothing,
}

impl InputKind {
    /// Whether it comes from the script that was running (a reload or a time-out), and not from the player.
    fn depends_on_script(&self) -> bool {
        !matches!(self, Self::Input(input) if !matches!(input, Input::Reload(_)))
    }
}

impl InputLog {
    pub(super) fn new(setup: Setup) -> Self {
        Self { setup, inputs: Vec::new(), unanswered: VecDeque::new() }
    }

    pub(super) fn add(&mut self, entry: &Entry) {
        let kind = match &entry.action {
            _ if !self.setup.reloadable => return,
            Action::Input(input) => InputKind::Input((**input).clone()),
            Action::TimeOut(call) => InputKind::TimeOut(*call),
            _ => return,
        };
        if let InputKind::Input(Input::Reload(_)) = kind {
            match entry.when {
                When::In(_) => self.unanswered.push_back(self.inputs.len()),
                When::After(_) => self.unanswered.push_front(self.inputs.len()),
            }
        }
        self.inputs.push(TimedInput { when: entry.when, kind });
    }

    /// Takes the host's answer to the next reload. A failure is forgotten, since it may have been slow to fail.
    pub(super) fn reloaded(&mut self, ok: bool) {
        if let Some(index) = self.unanswered.pop_front().filter(|_| !ok) {
            self.inputs[index].kind = InputKind::Nothing;
        }
    }

    /// Forgets whatever came once `tick` had passed.
    pub(super) fn rewind(&mut self, tick: u64) {
        self.inputs.retain(|timed| timed.when.due() < tick);
        self.unanswered.clear();
    }

    /// Keeps the player's inputs up to `tick`, under a new `setup`.
    pub(super) fn rewrite(&mut self, setup: Setup, tick: u64) {
        self.setup = setup;
        self.inputs.retain(|timed| timed.when.due() <= tick && !timed.kind.depends_on_script());
        self.unanswered.clear();
    }
}

pub(super) fn deliver(host: &mut Host, when: When, input: Input) {
    match when {
        When::In(_) => host.send(input),
        When::After(_) => host.apply(input),
    }
}

/// A host that goes through an input log, and drops its reports.
pub(super) struct Rerun {
    pub host: Host,
    next: usize,
    new_script: bool,
    /// The first error in a handler, and its tick.
    pub first_error: Option<(u64, Diagnostic)>,
}

impl Rerun {
    /// A started host. With `new_script`, it will take only the player's inputs.
    pub(super) fn start(setup: Setup, new_script: bool) -> Result<Self, Diagnostic> {
        let mut host = Host::load(setup)?;
        host.set_interest(Interest::Essential);
        host.start();
        let mut rerun = Self { host, next: 0, new_script, first_error: None };
        rerun.drain_reports();
        Ok(rerun)
    }

    /// Gives the host what came between its last tick and the next.
    pub(super) fn catch_up(&mut self, input_log: &InputLog) {
        while let Some(timed) = input_log.inputs.get(self.next).filter(|timed| timed.when.due() <= self.host.tick()) {
            self.next += 1;
            match &timed.kind {
                kind if self.new_script && kind.depends_on_script() => {}
                InputKind::Input(input) => deliver(&mut self.host, timed.when, input.clone()),
                InputKind::TimeOut(call) => self.host.time_out_next_tick(*call),
                InputKind::Nothing => {}
            }
        }
        self.drain_reports();
    }

    pub(super) fn step(&mut self, input_log: &InputLog) {
        self.catch_up(input_log);
        self.host.step();
        self.drain_reports();
    }

    fn drain_reports(&mut self) {
        for report in self.host.reports() {
            if let (What::Error(error), None) = (report.what, &self.first_error) {
                self.first_error = Some((report.tick, error));
            }
        }
    }
}
