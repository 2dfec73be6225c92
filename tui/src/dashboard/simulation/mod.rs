//! A session as the dashboard plays it: what each command does, and what pauses and resumes it.

mod feedback;
mod profiling;
mod slash;
mod travel;
mod why;

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use crossbeam_channel::Receiver;
use ruleyard_lua::{Diagnostic, Event, Host, Input, Interest, ReloadMode, Session, printable};
use ruleyard_runtime::{EventKind, Id};

use super::frame::{Frame, Pace, Status, Tone};
use super::frame_builder::{FrameBuilder, add_explanation, add_profile};
use super::history::History;
use super::request::{Command, Message, Request, Speed};
use crate::events::clock;
use crate::launch::Launch;
use feedback::{Feedback, PaceEffect};
use why::Why;

pub struct Simulation {
    session: Session,
    script: String,
    feedback: Feedback,
    frame_builder: FrameBuilder,
    request: Request,
    serial: u64,
    pace: Pace,
    /// It was an error that paused it, so a good save resumes it.
    stopped_by_error: bool,
    /// The ticks from and to which a skip is running.
    skip: Option<(u64, u64)>,
    was_over: bool,
    profile_is_open: bool,
    why: Option<Why>,
    script_folder: Option<PathBuf>,
    /// Whether ticks take longer than they should.
    is_behind: bool,
    /// Where recordings are saved.
    pub folder: PathBuf,
}

pub struct Outcome {
    /// A line for the terminal once it is restored, with what it takes to repeat the run.
    pub exit_line: String,
    pub failure: Option<Diagnostic>,
}

impl Simulation {
    pub fn open(launch: Launch) -> Result<Self, Diagnostic> {
        let script = launch.title.clone();
        let pace = Pace { paused: launch.paused, speed: Speed(launch.speed) };
        Ok(Self::new(launch.open()?, script, pace))
    }

    pub fn new(mut session: Session, script: String, pace: Pace) -> Self {
        session.set_interest(Interest::Default);
        session.set_follower(Box::<History>::default());
        Self {
            profile_is_open: session.profile().is_some(),
            why: None,
            script_folder: session.folder(),
            is_behind: false,
            was_over: false,
            session,
            script,
            feedback: Feedback::default(),
            frame_builder: FrameBuilder::default(),
            request: Request::default(),
            serial: 0,
            pace,
            stopped_by_error: false,
            skip: None,
            folder: PathBuf::new(),
        }
    }

    pub fn watch(&mut self) -> Receiver<()> {
        self.session.watch()
    }

    pub fn start(&mut self) {
        self.session.start();
        self.take_events();
    }

    /// The real time that a tick should take, while ticks are running by the clock.
    pub fn tick_length(&self) -> Option<Duration> {
        let running = !self.pace.paused && !self.session.over() && !self.is_busy();
        running.then(|| self.pace.speed.tick_length(self.session.host().rate()))
    }

    pub fn tick(&mut self) {
        let again = self.session.is_in_past();
        self.session.step();
        self.take_events_of(again);
    }

    /// Whether the run is on its way to a tick that has been played.
    pub fn is_jumping(&self) -> bool {
        self.session.rewinding_to().is_some()
    }

    /// Whether a jump, a replay, a skip or a question is under way. It needs calls to `work`.
    pub fn is_busy(&self) -> bool {
        self.skip.is_some() || self.session.progress().is_some() || self.tracing().is_some()
    }

    pub fn work(&mut self, budget: Duration) {
        if self.session.progress().is_some() {
            self.session.work(budget);
            return self.take_events();
        }
        if self.skip.is_none() {
            return self.trace(budget);
        }
        let began = Instant::now();
        while self.skip.is_some() && began.elapsed() < budget {
            self.tick();
        }
    }

    /// Answers a save.
    pub fn reload(&mut self) {
        self.session.reload();
        self.take_events();
    }

    pub fn handle(&mut self, message: Message) {
        self.serial = message.serial;
        self.request = message.request;
        let Some(command) = message.command else { return };
        match command {
            Command::Lua(line) if line.starts_with('/') => self.run_slash(line),
            // They would have to wait for all of the recording, and nothing could be cancelled meanwhile.
            Command::Key(_) | Command::Click { .. } | Command::Say { .. } | Command::Lua(_) | Command::Step
                if self.session.is_catching_up() => {}
            // Selecting a thing on the map must not cost the future.
            Command::Click { .. } if self.session.is_in_past() && !hears_clicks(self.session.host()) => {}
            Command::Key(key) => self.session.send(Input::Key(key)),
            Command::Hold(key) => self.session.send(Input::Hold(key)),
            Command::Release(keys) => keys.into_iter().for_each(|key| self.session.send(Input::Release(key))),
            Command::Click { room, at } => self.session.send(Input::Click { room, x: at.x, y: at.y }),
            Command::Say { channel, text } => {
                self.feedback.answer(format!("/{channel} {text}"), Ok(String::new()));
                self.session.send(Input::Say { channel, text });
            }
            Command::Lua(line) => self.run_lua(line),
            Command::Pause(paused) => self.pause(paused),
            Command::Speed(speed) => self.pace.speed = speed,
            Command::Step => {
                self.pause(true);
                self.feedback.forget_error();
                self.tick();
            }
            Command::Seek(ticks) => self.seek(ticks),
            Command::GoTo(destination) => self.go_to(destination),
            Command::Profile(open) => self.open_profile(open),
            Command::Why(asked) => self.ask_why(asked),
            Command::Failed(what, reason) => self.feedback.announce(Tone::Bad, what, reason),
            Command::Replay => self.session.reload_as(ReloadMode::Replay),
            Command::Restart => self.session.reload_as(ReloadMode::Restart),
            Command::SaveRecording => self.save_recording(),
            Command::Dismiss if self.is_busy() => {
                self.skip = None;
                self.session.cancel();
                self.stop_tracing();
            }
            Command::Dismiss => self.feedback.problem = None,
        }
        self.take_events();
    }

    fn run_lua(&mut self, line: String) {
        // A slip of the finger must not cost the future.
        match self.session.is_in_past().then(|| self.session.host().syntax_error(&line)).flatten() {
            Some(error) => self.feedback.answer(line, Err(error)),
            None if self.tick_length().is_some() => self.session.send(Input::Lua(line)),
            None => self.session.apply(Input::Lua(line)),
        }
    }

    fn pause(&mut self, paused: bool) {
        self.pace.paused = paused;
        self.stopped_by_error = false;
        if !paused {
            self.feedback.forget_error();
            self.stop_tracing();
        }
    }

    /// Takes in whatever the session has just done.
    fn take_events(&mut self) {
        self.take_events_of(false);
    }

    /// `again` says that what it did was to play a tick of the past.
    fn take_events_of(&mut self, again: bool) {
        let is_over = self.session.over();
        if is_over {
            self.session.finish();
        }
        let events: Vec<_> = self.session.events().collect();
        if let Some(why) = &mut self.why {
            why.follow(&events);
        }
        let is_playback = self.session.is_playback();
        let (host, history) = followed(&mut self.session);
        let mut dropped = None;
        let mut reloaded = false;
        for event in events {
            if let Event::Rewound { time, .. } = event {
                self.feedback.notice = None;
                dropped = Some((host.time(), time));
            }
            match self.feedback.note(event, host, history, again) {
                PaceEffect::Error => {
                    self.stopped_by_error |= !self.pace.paused;
                    self.pace.paused = true;
                    self.skip = None;
                }
                PaceEffect::Break => {
                    self.pace.paused = true;
                    self.skip = None;
                }
                PaceEffect::Reloaded => {
                    self.pace.paused &= !std::mem::take(&mut self.stopped_by_error);
                    reloaded = true;
                }
                PaceEffect::None => {}
            }
        }
        if !std::mem::replace(&mut self.was_over, is_over) && is_over {
            self.feedback.announce(Tone::Good, "finished", history.results.clone());
        }
        self.skip.take_if(|(_, to)| host.tick() >= *to || is_over);
        match dropped {
            Some((_, to)) if is_playback => {
                self.feedback.announce(Tone::Good, "rewound", format!("from {}", clock(to)));
            }
            Some((from, to)) => self.announce_drop(from, to),
            None => {}
        }
        if reloaded {
            self.profile_afresh();
        }
    }

    fn save_recording(&mut self) {
        let host = self.session.host();
        let stem = Path::new(&self.script).file_stem().unwrap_or_default().to_string_lossy();
        let (tone, what, detail) = match self.write_recording(&format!("{stem}-{}", host.seed())) {
            Ok(name) => (Tone::Good, "saved", name),
            Err(error) => (Tone::Bad, "cannot save a recording", error.to_string()),
        };
        self.feedback.announce(tone, what, detail);
    }

    /// Writes to the first free name, so that no file is replaced.
    fn write_recording(&self, stem: &str) -> io::Result<String> {
        let mut name = format!("{stem}.jsonl");
        let mut copy = 1;
        let file = loop {
            match File::create_new(self.folder.join(&name)) {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => copy += 1,
                file => break file?,
            }
            name = format!("{stem}-{copy}.jsonl");
        };
        let mut out = BufWriter::new(file);
        self.session.save_recording(&mut out)?;
        out.flush().map(|()| name)
    }

    /// `shortfall` is the ticks a second that were reached, if that is fewer than were due.
    pub fn frame(&mut self, shortfall: Option<f64>) -> Frame {
        self.set_behind(shortfall.is_some() && self.pace.speed.0.is_finite());
        let running = self.tick_length().is_some() || self.is_busy();
        let share = |done: u64, total: u64| done as f64 / total.max(1) as f64;
        let doing = match self.session.rewinding_to() {
            _ if self.session.is_catching_up() => "continuing",
            Some(_) => "seeking",
            None => "replaying",
        };
        let skipped = |(from, to)| ("skipping", share(self.session.host().tick().saturating_sub(from), to - from));
        let work = self.session.progress().map(|it| (doing, share(it.done, it.total))).or(self.skip.map(skipped));
        let work = work.or(self.tracing().map(|it| ("tracing", share(it.done, it.total))));
        let profile = self.session.profile();
        let loads = self.feedback.loads;
        let (host, history) = followed(&mut self.session);
        let mut frame = self.frame_builder.build(host, history, &self.request, running, loads);
        if let Some(profile) = profile.as_ref().filter(|_| self.profile_is_open) {
            add_profile(&mut frame, host, profile, &self.request);
        }
        let host = self.session.host();
        if let Some(why) = &self.why {
            add_explanation(&mut frame, &why.explanation, host.tick(), &self.request);
        }
        frame.folder.clone_from(&self.script_folder);
        frame.problem.clone_from(&self.feedback.problem);
        frame.transcript = self.feedback.transcript.iter().cloned().collect();
        frame.timeline = self.timeline(self.request.timeline_columns);
        frame.serial = self.serial;
        frame.status = Status {
            script: self.script.clone(),
            tick: host.tick(),
            time: host.time(),
            rate: host.rate(),
            seed: host.seed(),
            pace: self.pace,
            achieved: shortfall.map(|ticks| ticks / host.rate()),
            ended: self.session.over(),
            work,
            slowest: profile.as_ref().filter(|_| self.is_behind).and_then(profiling::slowest),
            is_playback: self.session.is_playback(),
            breakpoints: self.session.breakpoints().count(),
            notice: self.feedback.notice.clone(),
            loads: loads + 1,
            ..frame.status
        };
        if self.session.is_playback() {
            frame.keys.clear();
        }
        frame
    }

    #[cfg(test)]
    pub fn hash(&self) -> u64 {
        self.session.host().hash()
    }

    pub fn close(mut self) -> Outcome {
        // A recording that is left part of the way through has no final hash to be checked against.
        if !self.session.is_playback() {
            self.session.finish();
        }
        self.take_events();
        let (host, history) = followed(&mut self.session);
        let exit_line = format!("{}: stopped at {} with seed {}", self.script, clock(host.time()), host.seed());
        Outcome {
            exit_line: printable(&exit_line).into_owned(),
            failure: self.feedback.failure.or(history.unfixed.as_deref().cloned()),
        }
    }
}

fn followed(session: &mut Session) -> (&Host, &mut History) {
    session.followed().expect("it has been given a history")
}

fn hears_clicks(host: &Host) -> bool {
    !host.world().subscribers(Id::WORLD, EventKind::Click).is_empty()
}
