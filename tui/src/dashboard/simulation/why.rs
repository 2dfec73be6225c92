//! The last question why, which is answered a slice at a time.

use std::time::Duration;

use ruleyard_lua::{Diagnostic, Event, Inquiry, Progress, Question};

use super::{Simulation, followed};
use crate::chain::doubt;
use crate::dashboard::frame::Tone;
use crate::dashboard::frame_builder::Explanation;
use crate::dashboard::history::{Log, Logged};
use crate::dashboard::pane::Pane;
use crate::dashboard::request::Asked;
use crate::events::clock;

pub struct Why {
    pub explanation: Explanation,
    /// The last tick that it concerns.
    until: u64,
    /// `None` once the answer is whole, or has been given up.
    inquiry: Option<Inquiry>,
}

impl Why {
    /// An answer holds only while the run keeps the past that it is about.
    pub(super) fn follow(&mut self, events: &[Event]) {
        let drops_it = |event: &Event| match event {
            Event::Rewound { to, .. } => *to < self.until,
            Event::Replayed { .. } | Event::Restarted { .. } => true,
            _ => false,
        };
        if events.iter().any(drops_it) {
            self.explanation.chain = Ok(Vec::new());
            self.stop("That part of the run has been dropped. Ask again.");
        }
    }

    fn stop(&mut self, note: &str) {
        self.inquiry = None;
        self.explanation.notes = vec![(Tone::Warning, note.to_owned())];
    }
}

impl Simulation {
    /// The run pauses, so that what was asked about stays in sight. An error's pause still ends with a good save.
    pub(super) fn ask_why(&mut self, asked: Option<Asked>) {
        self.why = asked.map(|asked| {
            self.pace.paused = true;
            let (asked, question) = self.question(asked);
            let inquiry = question.map(|(question, until)| self.session.ask_why(question, until));
            let chain = inquiry.as_ref().map(|_| Vec::new()).map_err(Clone::clone);
            let notes = inquiry.iter().map(|_| (Tone::Quiet, "Tracing… x cancels.".to_owned())).collect();
            let until = inquiry.as_ref().map_or(0, Inquiry::until);
            Why { explanation: Explanation { asked, chain, notes }, until, inquiry: inquiry.ok() }
        });
    }

    /// The question in words, and as the session takes it, with the last tick that it concerns.
    fn question(&mut self, asked: Asked) -> (String, Result<(Question, u64), Diagnostic>) {
        fn entry<T: Logged>(log: &Log<T>, number: u64) -> Option<(Option<String>, f64, usize)> {
            log.entry(number).map(|(row, later)| (row.what(), row.time(), later))
        }
        let (host, history) = followed(&mut self.session);
        let entry = match asked {
            Asked::What(what) => {
                let question = Question::parse(&what).map(|question| (question, host.tick()));
                return (format!("{what}, up to {}", clock(host.time())), question);
            }
            Asked::Entry(Pane::Combat, number) => entry(&history.combat, number),
            Asked::Entry(_, number) => entry(&history.events, number),
        };
        match entry {
            Some((Some(what), time, later)) => {
                let tick = self.session.tick_at(time);
                let question = Question::parse(&what).map(|question| (question.reported_in(tick, later), tick));
                (format!("{} at {}", what.trim_end_matches(':'), clock(time)), question)
            }
            Some(_) => (String::new(), Err(Diagnostic::new("that was done to the run, and has no cause in it"))),
            None => (String::new(), Err(Diagnostic::new("that row is no longer in the log"))),
        }
    }

    /// How far the stretch that is being traced has come.
    pub(super) fn tracing(&self) -> Option<Progress> {
        Some(self.why.as_ref()?.inquiry.as_ref()?.progress())
    }

    /// Shows each chain as it comes, while a longer stretch is searched for its earlier causes.
    pub(super) fn trace(&mut self, budget: Duration) {
        let Some(Why { explanation, inquiry, .. }) = &mut self.why else { return };
        let Some(answer) = inquiry.as_mut().and_then(|inquiry| inquiry.work(&mut self.session, budget)) else { return };
        explanation.notes = answer.differs_at.map(|tick| (Tone::Warning, doubt(tick))).into_iter().collect();
        if answer.is_partial {
            // A misspelt name need not wait for the search of the whole run.
            let hint = answer.chain.as_ref().err().and_then(|problem| problem.help.as_ref());
            explanation.notes.extend(hint.map(|hint| (Tone::Warning, format!("None so far; {hint}"))));
            explanation.notes.push((Tone::Quiet, "Looking further back… x cancels.".to_owned()));
            explanation.chain = answer.chain.or(Ok(Vec::new()));
        } else {
            explanation.chain = answer.chain;
            *inquiry = None;
        }
    }

    pub(super) fn stop_tracing(&mut self) {
        if let Some(why) = self.why.as_mut().filter(|why| why.inquiry.is_some()) {
            let has_links = why.explanation.chain.as_ref().is_ok_and(|links| !links.is_empty());
            why.stop(if has_links { "Stopped: earlier causes may be missing." } else { "Stopped before an answer." });
        }
    }
}
