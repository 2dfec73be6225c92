//! One world's history, from which it can be made again.

use std::collections::VecDeque;

use crate::diagnostic::Diagnostic;
use crate::host::{Host, Input, Interest, Setup, What};
use crate::session::recording::{Deed, Entry, When};

/// A setup, and each input and time-out since, in order.
pub(super) struct Take {
    pub setup: Setup,
    cues: Vec<Cue>,
    /// The reloads among the cues that the host has yet to answer.
    unanswered: VecDeque<usize>,
}

struct Cue {
    when: When,
    act: Act,
}

enum Act {
    Input(Input),
    TimeOut(u64),
    /// A reload that failed, and so changed nothing.
    Nothing,
}

impl Act {
    /// Whether it belongs to the text that was running, and not to the player.
    fn is_of_the_text(&self) -> bool {
        !matches!(self, Self::Input(input) if !matches!(input, Input::Reload(_)))
    }
}

impl Take {
    pub(super) fn new(setup: Setup) -> Self {
        Self { setup, cues: Vec::new(), unanswered: VecDeque::new() }
    }

    pub(super) fn add(&mut self, entry: &Entry) {
        let act = match &entry.deed {
            _ if !self.setup.reloadable => return,
            Deed::Input(input) => Act::Input((**input).clone()),
            Deed::TimeOut(call) => Act::TimeOut(*call),
            _ => return,
        };
        if let Act::Input(Input::Reload(_)) = act {
            match entry.when {
                When::In(_) => self.unanswered.push_back(self.cues.len()),
                When::After(_) => self.unanswered.push_front(self.cues.len()),
            }
        }
        self.cues.push(Cue { when: entry.when, act });
    }

    /// Takes the host's answer to the next reload. A failure is forgotten, since it may have been slow to fail.
    pub(super) fn reloaded(&mut self, ok: bool) {
        if let Some(index) = self.unanswered.pop_front().filter(|_| !ok) {
            self.cues[index].act = Act::Nothing;
        }
    }

    /// Forgets whatever came once `tick` had passed.
    pub(super) fn rewind(&mut self, tick: u64) {
        self.cues.retain(|cue| cue.when.due() < tick);
        self.unanswered.clear();
    }

    /// Keeps the player's inputs up to `tick`, under a new `setup`.
    pub(super) fn rewrite(&mut self, setup: Setup, tick: u64) {
        self.setup = setup;
        self.cues.retain(|cue| cue.when.due() <= tick && !cue.act.is_of_the_text());
        self.unanswered.clear();
    }
}

pub(super) fn deliver(host: &mut Host, when: When, input: Input) {
    match when {
        When::In(_) => host.send(input),
        When::After(_) => host.apply(input),
    }
}

/// A host that goes through a take in silence.
pub(super) struct Rerun {
    pub host: Host,
    next: usize,
    new_text: bool,
    /// The first error in a handler, and its tick.
    pub first_error: Option<(u64, Diagnostic)>,
}

impl Rerun {
    /// A started host. With `new_text`, it will take only the player's inputs.
    pub(super) fn start(setup: Setup, new_text: bool) -> Result<Self, Diagnostic> {
        let mut host = Host::load(setup)?;
        host.set_interest(Interest::Essential);
        host.start();
        let mut rerun = Self { host, next: 0, new_text, first_error: None };
        rerun.hush();
        Ok(rerun)
    }

    /// Gives the host what came between its last tick and the next.
    pub(super) fn catch_up(&mut self, take: &Take) {
        while let Some(cue) = take.cues.get(self.next).filter(|cue| cue.when.due() <= self.host.tick()) {
            self.next += 1;
            match &cue.act {
                act if self.new_text && act.is_of_the_text() => {}
                Act::Input(input) => deliver(&mut self.host, cue.when, input.clone()),
                Act::TimeOut(call) => self.host.time_out_next_tick(*call),
                Act::Nothing => {}
            }
        }
        self.hush();
    }

    pub(super) fn step(&mut self, take: &Take) {
        self.catch_up(take);
        self.host.step();
        self.hush();
    }

    fn hush(&mut self) {
        for report in self.host.reports() {
            if let (What::Error(error), None) = (report.what, &self.first_error) {
                self.first_error = Some((report.tick, error));
            }
        }
    }
}
