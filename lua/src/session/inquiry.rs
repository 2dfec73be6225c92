//! Answering why: a stretch of the run is played again with tracing on, and then a longer one, until the chain is whole.

use std::rc::Rc;
use std::time::{Duration, Instant};

use super::{Progress, Session};
use crate::diagnostic::Diagnostic;
use crate::engine::setup::Setup;
use crate::engine::trace::question::Question;
use crate::formats::files::Files;
use crate::host::{Checkpoint, Finding, Host, Link};
use crate::session::recording::{Action, Entry, When};

/// The first stretch, in ticks.
const FIRST_SPAN: u64 = 120;
/// Each stretch is this many times the last, so that all before the longest add a third to its cost.
const GROWTH: u64 = 4;

/// Why something happened, as far as is known.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Answer {
    /// Newest first; or why there is none.
    pub chain: Result<Vec<Link>, Diagnostic>,
    /// Whether more [work](Inquiry::work) will look further back.
    pub is_partial: bool,
    /// The first tick that came out otherwise when it was played again, as after a handler that timed out.
    pub differs_at: Option<u64>,
}

/// A question that is being answered. It holds for as long as the run keeps the past that it was asked about.
pub struct Inquiry {
    question: Rc<Question>,
    setup: Setup,
    until: u64,
    /// All that the world had been given by then.
    entries: Vec<Entry>,
    /// Whether the `finish` handlers had run too.
    has_ended: bool,
    span: u64,
    lines_at: Option<u64>,
    pass: Option<Pass>,
}

/// One stretch that is being traced.
struct Pass {
    place: Place,
    first_tick: u64,
    tick: u64,
    /// The next of the entries.
    next: usize,
    differs_at: Option<u64>,
}

enum Place {
    /// From before the `start` handlers, where no checkpoint is.
    OwnHost(Box<Host>),
    /// On the session's host, which is put back after each slice. It is `None` before the first.
    Borrowed(Option<Box<Checkpoint>>),
}

impl Session {
    /// Asks why of the last such thing up to a tick, which is at most the one at which the world stands. Neither
    /// asking nor answering changes the run. The setup must be reloadable.
    #[doc(hidden)]
    pub fn ask_why(&self, question: Question, until: u64) -> Inquiry {
        let until = until.min(self.host().tick());
        let entries = self.timeline.log.played().iter().map(|logged| &logged.entry);
        Inquiry {
            question: Rc::new(question),
            setup: self.timeline.setup.clone(),
            until,
            entries: entries.take_while(|entry| entry.when.due() <= until).cloned().collect(),
            has_ended: self.host().has_ended() && until == self.host().tick(),
            span: FIRST_SPAN,
            lines_at: None,
            pass: None,
        }
    }
}

impl Inquiry {
    /// The last tick that it concerns.
    pub fn until(&self) -> u64 {
        self.until
    }

    /// How far the present stretch has come.
    pub fn progress(&self) -> Progress {
        let (done, first) = self.pass.as_ref().map_or((0, 0), |pass| (pass.tick - pass.first_tick, pass.first_tick));
        Progress { done, total: self.until - first }
    }

    /// Works for about `budget`, and gives an answer each time that a stretch has been traced.
    pub fn work(&mut self, session: &mut Session, budget: Duration) -> Option<Answer> {
        let failure = |problem| Answer { chain: Err(problem), is_partial: false, differs_at: None };
        self.try_work(session, budget).unwrap_or_else(|problem| Some(failure(problem)))
    }

    fn try_work(&mut self, session: &mut Session, budget: Duration) -> Result<Option<Answer>, Diagnostic> {
        let mut pass = match self.pass.take() {
            Some(pass) => pass,
            None => self.begin_pass(session)?,
        };
        let finding = match std::mem::replace(&mut pass.place, Place::Borrowed(None)) {
            Place::OwnHost(mut host) => {
                let finding = self.play(&mut pass, &mut host, budget);
                pass.place = Place::OwnHost(host);
                finding
            }
            Place::Borrowed(resume) => self.play_borrowed(&mut pass, session, resume.as_deref(), budget)?,
        };
        let Some(Finding { mut chain, is_partial, needs_lines }) = finding else {
            self.pass = Some(pass);
            return Ok(None);
        };
        if needs_lines.is_some() && self.lines_at.is_none() {
            self.lines_at = needs_lines;
            return Ok(None);
        }
        self.span = (self.until - pass.first_tick).saturating_mul(GROWTH);
        if let Ok(links) = &mut chain {
            self.add_saves(links, session.host().rate());
        }
        Ok(Some(Answer { chain, is_partial, differs_at: pass.differs_at }))
    }

    fn begin_pass(&self, session: &Session) -> Result<Pass, Diagnostic> {
        let checkpoint = self.until.checked_sub(self.span).and_then(|tick| session.timeline.checkpoint_before(tick));
        // Past the middle, the next stretch would be the whole run anyway.
        if let Some((tick, next)) = checkpoint.filter(|&(tick, _)| tick > self.until / 2) {
            return Ok(Pass { place: Place::Borrowed(None), first_tick: tick, tick, next, differs_at: None });
        }
        let mut host = Box::new(Host::load(self.setup.clone())?);
        host.set_interest(Host::interest_for(&self.question));
        host.start_tracing(self.question.clone(), self.lines_at);
        host.start();
        Ok(Pass { place: Place::OwnHost(host), first_tick: 0, tick: 0, next: 0, differs_at: None })
    }

    fn play_borrowed(
        &self,
        pass: &mut Pass,
        session: &mut Session,
        resume: Option<&Checkpoint>,
        budget: Duration,
    ) -> Result<Option<Finding>, Diagnostic> {
        let began = Instant::now();
        let home = session.host().checkpoint();
        let timeline = &mut session.timeline;
        if let Some(checkpoint) = resume {
            timeline.host.set_interest(Host::interest_for(&self.question));
            timeline.host.restore(checkpoint).inspect_err(|_| session.pass_on_interest())?;
        } else {
            timeline.lend_host_at(pass.first_tick);
            timeline.host.set_interest(Host::interest_for(&self.question));
            timeline.host.start_tracing(self.question.clone(), self.lines_at);
        }
        // Going there and back must not take most of the time, however large the world.
        let host = &mut session.timeline.host;
        let finding = self.play(pass, host, budget.max(began.elapsed() * 4));
        pass.place = Place::Borrowed(finding.is_none().then(|| Box::new(host.checkpoint())));
        session.pass_on_interest();
        session.timeline.host.restore(&home)?;
        Ok(finding)
    }

    /// Gives what has been found once the last tick has been played.
    fn play(&self, pass: &mut Pass, host: &mut Host, budget: Duration) -> Option<Finding> {
        let began = Instant::now();
        loop {
            while let Some(entry) = self.entries.get(pass.next).filter(|entry| entry.when.due() <= pass.tick) {
                pass.next += 1;
                match (&entry.action, entry.when) {
                    _ if entry.failed.is_some() => {}
                    (Action::Input(input), When::In(_)) => host.send((**input).clone()),
                    (Action::Input(input), When::After(_)) => host.apply((**input).clone()),
                    (Action::TimeOut(call), _) if pass.tick < self.until => host.time_out_next_tick(*call),
                    (Action::Hash(kept), _) if pass.differs_at.is_none() && *kept != host.hash() => {
                        pass.differs_at = Some(pass.tick);
                    }
                    _ => {}
                }
            }
            host.reports().for_each(drop);
            if pass.tick >= self.until {
                if self.has_ended {
                    host.finish();
                }
                return Some(host.finding(pass.first_tick == 0));
            }
            host.step();
            pass.tick += 1;
            if began.elapsed() >= budget {
                return None;
            }
        }
    }

    /// Adds each save that wrote the text of a statement in the chain.
    fn add_saves(&self, links: &mut Vec<Link>, rate: f64) {
        let good_saves = self.entries.iter().filter(|entry| entry.failed.is_none());
        let saves: Vec<_> = good_saves.filter_map(|entry| Some((entry.when, entry.saved_files()?))).collect();
        let statements = links.iter().filter(|link| link.event != "declared");
        let statements: Vec<_> = statements.filter_map(|link| Some((link.tick, link.line.clone()?))).collect();
        for (tick, (file, number)) in statements {
            let before = &saves[..saves.partition_point(|(when, _)| when.due() < tick)];
            let Some(when) = self.save_that_wrote(before, &file, number) else { continue };
            let wrote = format!("it wrote {file}:{number}");
            match links.iter_mut().find(|link| link.event == "reload" && link.tick == when.tick()) {
                Some(link) if link.remarks.contains(&wrote) || link.detail == wrote => {}
                Some(link) => link.remarks.push(wrote),
                None => {
                    let index = links.partition_point(|link| link.tick > when.due());
                    let newer = &links[index.saturating_sub(1)];
                    let time = newer.time - newer.tick.saturating_sub(when.tick()) as f64 / rate;
                    links.insert(index, Link::save(when.tick(), time, wrote));
                }
            }
        }
    }

    /// The last of `saves` before which the file had no line like this one of the latest.
    fn save_that_wrote(&self, saves: &[(When, &Files)], file: &str, number: u32) -> Option<When> {
        let text = saves.last()?.1.text_read(file)?;
        let line = text.lines().nth(number.checked_sub(1)? as usize)?.trim();
        let has_line =
            |files: &Files| files.text_read(file).is_some_and(|text| text.lines().any(|it| it.trim() == line));
        let earlier = |index: usize| index.checked_sub(1).map_or(&self.setup.files, |index| saves[index].1);
        (0..saves.len()).rev().find(|&index| !has_line(earlier(index))).map(|index| saves[index].0)
    }
}
