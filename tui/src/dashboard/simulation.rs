//! A session as the dashboard plays it: what each command does, and what pauses and resumes it.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use crossbeam_channel::Receiver;
use ruleyard_lua::{Diagnostic, Input, Interest, ReloadMode, Session, printable};

use super::frame::{Frame, Pace, Status, Tone};
use super::frame_builder::FrameBuilder;
use super::history::{History, PaceEffect, without_shots};
use super::request::{Command, Message, Request, Speed};
use crate::events::clock;
use crate::launch::Launch;

pub struct Simulation {
    session: Session,
    script: String,
    history: History,
    frame_builder: FrameBuilder,
    request: Request,
    serial: u64,
    pace: Pace,
    /// It was an error that paused it, so a good save resumes it.
    stopped_by_error: bool,
    /// The ticks from and to which a skip is running.
    skip: Option<(u64, u64)>,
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
        Self {
            session,
            script,
            history: History::default(),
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
        self.session.step();
        self.take_events();
    }

    /// Whether a rewind, a replay or a skip is under way. It needs calls to `work`.
    pub fn is_busy(&self) -> bool {
        self.skip.is_some() || self.session.progress().is_some()
    }

    pub fn work(&mut self, budget: Duration) {
        if self.session.progress().is_some() {
            self.session.work(budget);
            return self.take_events();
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
            Command::Key(key) => self.session.send(Input::Key(key)),
            Command::Hold(key) => self.session.send(Input::Hold(key)),
            Command::Release(keys) => keys.into_iter().for_each(|key| self.session.send(Input::Release(key))),
            Command::Click { room, at } => self.session.send(Input::Click { room, x: at.x, y: at.y }),
            Command::Say { channel, text } => {
                self.history.said(channel, &text);
                self.session.send(Input::Say { channel, text });
            }
            Command::Lua(line) if self.tick_length().is_some() => self.session.send(Input::Lua(line)),
            Command::Lua(line) => self.session.apply(Input::Lua(line)),
            Command::Pause(paused) => self.pause(paused),
            Command::Speed(speed) => self.pace.speed = speed,
            Command::Step => {
                self.pause(true);
                self.history.forget_error();
                self.session.step();
            }
            Command::Seek(ticks) => self.seek(ticks),
            Command::Replay => self.session.reload_as(ReloadMode::Replay),
            Command::Restart => self.session.reload_as(ReloadMode::Restart),
            Command::SaveRecording => self.save_recording(),
            Command::Dismiss if self.is_busy() => {
                self.skip = None;
                self.session.cancel();
            }
            Command::Dismiss => self.history.problem = None,
        }
        self.take_events();
    }

    fn pause(&mut self, paused: bool) {
        self.pace.paused = paused;
        self.stopped_by_error = false;
        if !paused {
            self.history.forget_error();
        }
    }

    /// Presses add up: each goes on from where the last was heading.
    fn seek(&mut self, ticks: i64) {
        let now = self.session.host().tick();
        let heading = self.session.rewinding_to().or(self.skip.take().map(|(_, to)| to)).unwrap_or(now);
        let goal = heading.saturating_add_signed(ticks);
        self.pace.paused |= ticks == -1;
        if goal < now {
            self.session.rewind(goal);
        } else {
            self.session.cancel();
            self.skip = Some((now, goal));
        }
    }

    /// Takes in whatever the session has just done.
    fn take_events(&mut self) {
        if self.session.over() {
            self.session.finish();
        }
        let events: Vec<_> = self.session.events().collect();
        let host = self.session.host();
        for event in without_shots(events, host) {
            match self.history.note(event, host) {
                PaceEffect::Error => {
                    self.stopped_by_error |= !self.pace.paused;
                    self.pace.paused = true;
                    self.skip = None;
                }
                PaceEffect::Reloaded if std::mem::take(&mut self.stopped_by_error) => self.pace.paused = false,
                PaceEffect::Reloaded | PaceEffect::None => {}
            }
        }
        self.history.traces.sample(&host.world());
        self.skip.take_if(|(_, to)| host.tick() >= *to || self.session.over());
    }

    fn save_recording(&mut self) {
        let host = self.session.host();
        let stem = Path::new(&self.script).file_stem().unwrap_or_default().to_string_lossy();
        let (tone, what, detail) = match self.write_recording(&format!("{stem}-{}", host.seed())) {
            Ok(name) => (Tone::Good, "saved", name),
            Err(error) => (Tone::Bad, "cannot save a recording", error.to_string()),
        };
        self.history.announce(host.time(), tone, what, detail);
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
        let host = self.session.host();
        let running = self.tick_length().is_some() || self.is_busy();
        let share = |done: u64, total: u64| done as f64 / total.max(1) as f64;
        let work = match (self.session.progress(), self.session.rewinding_to(), self.skip) {
            (Some(progress), Some(_), _) => Some(("rewinding", share(progress.done, progress.total))),
            (Some(progress), None, _) => Some(("replaying", share(progress.done, progress.total))),
            (None, _, Some((from, to))) => Some(("skipping", share(host.tick().saturating_sub(from), to - from))),
            (None, _, None) => None,
        };
        let mut frame = self.frame_builder.build(host, &mut self.history, &self.request, running);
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
            notice: self.history.notice.clone(),
            loads: self.history.loads + 1,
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
        let host = self.session.host();
        let exit_line = format!("{}: stopped at {} with seed {}", self.script, clock(host.time()), host.seed());
        Outcome {
            exit_line: printable(&exit_line).into_owned(),
            failure: self.history.failure.or(self.history.unfixed),
        }
    }
}
