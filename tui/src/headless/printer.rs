//! Sends events to standard output and their diagnostics to standard error, and notes whether the run has failed.

use std::collections::HashSet;
use std::io::{self, IsTerminal, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use ruleyard_lua::{Data, Diagnostic, Event, Fault, Profile, Report, Session, What, printable};

use super::Headless;
use super::line::{Format, SessionEvent, count, problem, string};
use super::profile;
use crate::stderr;

/// Lines on their way out. They are global so that the watchdog can reach them.
static PENDING: Mutex<Vec<u8>> = Mutex::new(Vec::new());
const MAX_PENDING: usize = 64 << 10;
const MAX_FLUSH_DELAY: Duration = Duration::from_millis(100);
/// How many different errors are shown in full. The events have every one.
const MAX_SHOWN: usize = 20;

/// The format of a headless run, and the tick that it is in, with its time.
static CURRENT_TICK: Mutex<Option<(Format, u64, f64)>> = Mutex::new(None);

/// Ends the events with `why`, for a process that is about to exit in the middle of a tick.
pub(crate) fn flush_before_exit(why: &Diagnostic) {
    let current = *CURRENT_TICK.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some((format, tick, time)) = current {
        let last = SessionEvent { name: "error", tick, time, text: why.summary(), fields: problem(why) };
        format.session_event(&mut pending(), last);
    }
    let _ = write_out(&mut pending());
}

fn pending() -> MutexGuard<'static, Vec<u8>> {
    PENDING.lock().unwrap_or_else(PoisonError::into_inner)
}

fn write_out(lines: &mut Vec<u8>) -> io::Result<()> {
    let mut out = io::stdout().lock();
    let written = out.write_all(lines).and_then(|()| out.flush());
    lines.clear();
    written
}

pub(super) struct Printer<'a> {
    how: &'a Headless,
    /// Whether an error's line would land on the screen right beside its full form.
    one_screen: bool,
    flushed: Instant,
    broken: Option<io::Error>,
    /// The locations of the errors shown since the last reload.
    shown: HashSet<String>,
    unshown: u64,
    output_lost: bool,
    pub failed: bool,
    pub differs: bool,
    /// Whether a limit has been passed since the last good reload.
    pub halted: bool,
    pub at_breakpoint: bool,
}

impl<'a> Printer<'a> {
    pub(super) fn new(how: &'a Headless) -> Self {
        Self {
            how,
            one_screen: matches!(how.format, Format::Text) && io::stdout().is_terminal() && io::stderr().is_terminal(),
            flushed: Instant::now(),
            broken: None,
            shown: HashSet::new(),
            unshown: 0,
            output_lost: false,
            failed: false,
            differs: false,
            halted: false,
            at_breakpoint: false,
        }
    }

    /// Whether something that the run was asked to write can no longer be written.
    pub(super) fn must_stop(&self) -> bool {
        self.broken.is_some() || self.output_lost
    }

    pub(super) fn print(&mut self, session: &mut Session) {
        let next = session.host().tick() + 1;
        let playback = session.is_playback();
        *CURRENT_TICK.lock().unwrap_or_else(PoisonError::into_inner) =
            Some((self.how.format, next, session.host().world().time_of(next)));
        for event in session.events() {
            self.event(event, playback);
        }
        let waiting = !pending().is_empty();
        if waiting && (self.how.speed.is_some() || self.flushed.elapsed() > MAX_FLUSH_DELAY) {
            self.flush();
        }
    }

    /// Prints the last events, with the profile ahead of `end`.
    pub(super) fn print_end(&mut self, session: &mut Session) {
        let playback = session.is_playback();
        let mut profile: Option<Profile> = session.profile();
        for event in session.events() {
            if let Event::Report(Report { tick, time, what: What::End { .. }, .. }) = event
                && let Some(profile) = profile.take()
            {
                self.how.format.session_event(&mut pending(), profile::event(&profile, tick, time));
            }
            self.event(event, playback);
        }
    }

    pub(super) fn close(&mut self) -> io::Result<()> {
        self.flush();
        if self.unshown > 0 {
            stderr::note(&format!("{} more errors like these were not shown in full", self.unshown));
        }
        self.broken.take().map_or(Ok(()), Err)
    }

    fn flush(&mut self) {
        self.broken = self.broken.take().or(write_out(&mut pending()).err());
        self.flushed = Instant::now();
    }

    fn event(&mut self, event: Event, playback: bool) {
        let line = |name, tick, time, text, fields| SessionEvent { name, tick, time, text, fields };
        let reload = |mode| vec![("ok", Data::Bool(true)), ("mode", string(mode))];
        let line = match event {
            Event::Report(report) => return self.report(&report, playback),
            Event::Rewound { from, time, to, .. } => {
                line("rewind", from, time, format!("to tick {to}"), vec![("to", count(to))])
            }
            Event::Restarted { from, time, .. } => line("reload", from, time, "restarted".into(), reload("restart")),
            Event::Replayed { tick, time, differs_at, .. } => {
                let outcome =
                    differs_at.map_or("no tick differs".into(), |at| format!("tick {at} is the first that differs"));
                let fields = [reload("replay"), vec![("differs_at", differs_at.map_or(Data::Nil, count))]].concat();
                line("reload", tick, time, format!("replayed; {outcome}"), fields)
            }
            Event::Continued { tick, time, .. } => {
                line("continue", tick, time, "from the end of the recording".into(), Vec::new())
            }
            Event::Break { tick, time, lua, .. } => {
                self.at_breakpoint = true;
                let text = printable(&lua).into_owned();
                return self
                    .how
                    .format
                    .session_event(&mut pending(), line("break", tick, time, text, vec![("lua", string(&lua))]));
            }
            Event::BreakFailed { tick, time, error, .. } => {
                if self.how.filter.shows("error", true) && !self.one_screen {
                    let text = printable(&error.summary()).into_owned();
                    self.how.format.session_event(&mut pending(), line("error", tick, time, text, problem(&error)));
                }
                return self.fail(&error);
            }
            Event::Diverged { message, .. } => {
                self.flush();
                return stderr::warning(&Diagnostic::new(message));
            }
            Event::Differs { message, .. } => {
                self.differs = true;
                return self.fail(&Diagnostic::new(message));
            }
            Event::WriteFailed(error) => {
                self.output_lost = true;
                return self.fail(&error);
            }
            _ => return,
        };
        self.reloaded();
        if self.how.filter.shows(line.name, false) {
            self.how.format.session_event(&mut pending(), line);
        }
    }

    fn report(&mut self, report: &Report, playback: bool) {
        let error = match &report.what {
            What::Error(error) | What::Reload(Err(error)) | What::Console { result: Err(error), .. } => Some(error),
            _ => None,
        };
        if self.how.filter.shows(report.name(), error.is_some()) && !(self.one_screen && error.is_some()) {
            let mut lines = pending();
            self.how.format.report(&mut lines, report);
            if lines.len() > MAX_PENDING {
                drop(lines);
                self.flush();
            }
        }
        match &report.what {
            What::Reload(Ok(_)) => self.reloaded(),
            What::Reload(Err(error)) => {
                self.flush();
                stderr::error(error);
                stderr::note("the reload failed, so the old rules run on");
            }
            // A mistake that someone once typed at the console is no fault of the replay.
            What::Console { result: Err(error), .. } if playback => self.show_once(error),
            What::Error(error) | What::Console { result: Err(error), .. } => {
                self.failed = true;
                self.halted |= matches!(error.fault, Fault::TimeLimit | Fault::Limit);
                self.show_once(error);
            }
            _ => {}
        }
    }

    fn reloaded(&mut self) {
        self.halted = false;
        self.shown.clear();
    }

    fn fail(&mut self, error: &Diagnostic) {
        self.failed = true;
        self.flush();
        stderr::error(error);
    }

    /// A handler that fails on every tick is shown once, so that it does not bury the rest. A limit always is.
    fn show_once(&mut self, error: &Diagnostic) {
        let location = error.place().unwrap_or_else(|| error.message.clone());
        let fresh = self.shown.len() < MAX_SHOWN && self.shown.insert(location);
        if fresh || error.fault != Fault::Scenario {
            self.flush();
            stderr::error(error);
        } else {
            self.unshown += 1;
        }
    }
}
