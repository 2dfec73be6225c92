//! One world from its first tick to its last: it can stand at any of them, and play on from there as it did before.

use std::time::{Duration, Instant};

use ruleyard_runtime::{EPSILON, EventKind};

use super::checkpoints::{Checkpoints, Saved};
use super::clock::Clock;
use super::follower::Follower;
use super::input_log::{InputLog, Logged};
use super::marks::{Mark, Marks};
use super::stopwatch::Stopwatch;
use crate::diagnostic::{Diagnostic, Fault};
use crate::engine::report::{Report, What};
use crate::engine::setup::Setup;
use crate::formats::files::Files;
use crate::host::{Checkpoint, Host, Input};
use crate::session::recording::{Action, Entry, When};

pub(super) struct Timeline {
    pub host: Host,
    pub setup: Setup,
    pub follower: Option<Box<dyn Follower>>,
    pub log: InputLog,
    pub marks: Marks,
    pub clock: Clock,
    /// What has happened since these were last taken.
    pub reports: Vec<Report>,
    pub failed_saves: Vec<Entry>,
    pub divergence: Option<(u64, String)>,
    /// The ticks to which a recording is about to go back, and so the best for checkpoints.
    pub rewinds_ahead: Vec<u64>,
    checkpoints: Checkpoints<Moment>,
    last_checkpoint_at: Instant,
    /// The last tick played, while the world stands before it.
    present: Option<Present>,
    /// Whether what has been played again may be other than it was. The next checkpoint then replaces it.
    doubt: Option<Doubt>,
    stopwatch: Stopwatch,
    /// The processor time that play has taken since the last checkpoint that it passed.
    since_checkpoint: Duration,
    time_on_checkpoints: Duration,
}

/// What the checkpoints of a run take.
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub struct CheckpointCosts {
    pub kept: usize,
    /// About.
    pub bytes: usize,
    /// The processor time that making them all has taken.
    pub time: Duration,
}

/// All that is put back by going to a tick.
struct Moment {
    run: Checkpoint,
    follower: Option<Box<dyn Follower>>,
    played: usize,
}

/// How the run stood when it was left for the past.
pub(super) struct Present {
    pub tick: u64,
    pub time: f64,
    pub hash: u64,
    pub files: Files,
    /// `None` if the run will not come back.
    moment: Option<Moment>,
    since_checkpoint: Duration,
}

#[derive(Clone, Copy)]
enum Doubt {
    TimedOut(u64),
    Told,
}

impl Saved for Moment {
    fn tick(&self) -> u64 {
        self.run.tick()
    }

    fn bytes(&self) -> usize {
        self.run.bytes() + self.follower.as_ref().map_or(0, |follower| follower.bytes())
    }
}

impl Timeline {
    /// Loads a world, which may keep checkpoints of up to `memory` bytes.
    pub(super) fn load(setup: Setup, memory: usize) -> Result<Self, Diagnostic> {
        Ok(Self {
            host: Host::load(setup.clone())?,
            checkpoints: Checkpoints::new(if setup.reloadable { memory } else { 0 }),
            setup,
            follower: None,
            log: InputLog::default(),
            marks: Marks::default(),
            clock: Clock::default(),
            reports: Vec::new(),
            failed_saves: Vec::new(),
            divergence: None,
            rewinds_ahead: Vec::new(),
            last_checkpoint_at: Instant::now(),
            present: None,
            doubt: None,
            stopwatch: Stopwatch::new(),
            since_checkpoint: Duration::ZERO,
            time_on_checkpoints: Duration::ZERO,
        })
    }

    /// Loads a world that is to take this one's place.
    pub(super) fn successor(&self, setup: Setup) -> Result<Self, Diagnostic> {
        let follower = self.follower.as_ref().map(|follower| follower.empty());
        Ok(Self { follower, ..Self::load(setup, self.checkpoints.budget())? })
    }

    pub(super) fn start(&mut self) {
        self.host.start();
        self.collect();
        self.keep_hash();
        if self.checkpoints.budget() > 0 {
            self.take_checkpoint();
        }
    }

    pub(super) fn present(&self) -> Option<&Present> {
        self.present.as_ref()
    }

    pub(super) fn latest_tick(&self) -> u64 {
        self.present.as_ref().map_or_else(|| self.host.tick(), |present| present.tick)
    }

    pub(super) fn can_go_back(&self) -> bool {
        self.checkpoints.len() > 0
    }

    pub(super) fn checkpoint_costs(&self) -> CheckpointCosts {
        let bytes = self.checkpoints.bytes() + self.reserved();
        CheckpointCosts { kept: self.checkpoints.len(), bytes, time: self.time_on_checkpoints }
    }

    fn reserved(&self) -> usize {
        self.present.as_ref().and_then(|present| present.moment.as_ref()).map_or(0, Moment::bytes)
    }

    /// Gives the world something new. It must be at its last tick.
    pub(super) fn add(&mut self, logged: Logged) {
        let entry = logged.entry.clone();
        self.keep(logged);
        self.play(entry);
    }

    /// Keeps what the world is about to be given, to play it again.
    pub(super) fn keep(&mut self, logged: Logged) {
        if self.setup.reloadable {
            if logged.is_players() {
                self.marks.add(Mark::Input, logged.entry.when.due() + 1);
            }
            self.log.add(logged);
        }
    }

    fn play(&mut self, Entry { when, action, failed }: Entry) {
        match (action, failed, when) {
            (_, Some(why), _) => self.report(when.tick(), What::Reload(Err(*why))),
            (Action::Input(input), None, When::In(_)) => self.host.send(*input),
            (Action::Input(input), None, When::After(_)) => self.host.apply(*input),
            (Action::TimeOut(call), ..) => self.host.time_out_next_tick(call),
            (Action::Hash(kept), ..) => self.check(kept),
            _ => {}
        }
    }

    /// Runs a tick: a new one, or in the past the one that came next. `goal` is the tick that a jump is making for.
    pub(super) fn step(&mut self, goal: Option<u64>) {
        let began = Instant::now();
        if self.present.is_some() {
            self.step_again();
        } else {
            self.step_anew();
        }
        if self.checkpoints.budget() == 0 {
            return;
        }
        self.since_checkpoint += self.stopwatch.count(began);
        let tick = self.host.tick();
        if self.checkpoints.at_or_before(tick).is_some_and(|moment| moment.tick() == tick) {
            self.since_checkpoint = Duration::ZERO;
            if self.doubt.is_some() {
                self.divergence.take_if(|(at, _)| *at == tick);
                self.go_to_checkpoint(tick);
            }
        } else if self.doubt.is_none() && self.wants_checkpoint(goal, began) {
            self.take_checkpoint();
        }
    }

    fn wants_checkpoint(&self, goal: Option<u64>, now: Instant) -> bool {
        let tick = self.host.tick();
        // The point at which a handler timed out cannot be repeated, so what it left is kept.
        self.timed_out().is_some()
            || self.rewinds_ahead.contains(&tick)
            || self.checkpoints.is_due(tick, self.since_checkpoint, goal)
            || self.checkpoints.is_affordable(self.since_checkpoint, now - self.last_checkpoint_at)
    }

    /// Once the past has been played up to the last tick, plays what was done after that, and is in the present again.
    pub(super) fn rejoin_present(&mut self) {
        if self.present.as_ref().is_some_and(|present| self.host.tick() >= present.tick) {
            self.play_due();
            self.return_to_present();
        }
    }

    fn step_anew(&mut self) {
        let second = self.second();
        self.host.step();
        self.collect();
        let timed_out = self.timed_out();
        if let Some(entry) = timed_out.clone().filter(|_| self.setup.reloadable) {
            self.log.add(Logged { entry, recorded: true });
        }
        if timed_out.is_some() || self.second() != second {
            self.keep_hash();
        }
    }

    fn step_again(&mut self) {
        self.play_due();
        self.host.step();
        self.collect();
        if self.timed_out().is_some() {
            self.doubt.get_or_insert(Doubt::TimedOut(self.host.tick()));
        }
        let tick = self.host.tick();
        while let Some(entry) = self.log.next_if(|entry| entry.when.due() == tick && entry.is_hash()) {
            self.play(entry);
        }
    }

    /// Gives the world what came between this tick and the next.
    fn play_due(&mut self) {
        let tick = self.host.tick();
        while let Some(entry) = self.log.next_if(|entry| entry.when.due() <= tick) {
            let at_once = matches!(entry.when, When::After(_));
            self.play(entry);
            if at_once {
                self.collect();
            }
        }
    }

    /// The entry for the last tick's time-out, if it had one.
    pub(super) fn timed_out(&self) -> Option<Entry> {
        self.host.halted().filter(|why| why.fault == Fault::TimeLimit)?;
        Some(Entry::new(When::In(self.host.tick()), Action::TimeOut(self.host.time_out())))
    }

    /// The whole seconds that have passed.
    pub(super) fn second(&self) -> f64 {
        (self.host.time() + EPSILON).floor()
    }

    fn keep_hash(&mut self) {
        if self.setup.reloadable {
            let entry = Entry::new(When::After(self.host.tick()), Action::Hash(self.host.hash()));
            self.log.add(Logged { entry, recorded: true });
        }
    }

    fn check(&mut self, kept: u64) {
        if matches!(self.doubt, Some(Doubt::Told)) || kept == self.host.hash() {
            return;
        }
        let tick = self.host.tick();
        let cause = match self.doubt.replace(Doubt::Told) {
            Some(Doubt::TimedOut(at)) => {
                format!(": a handler timed out in tick {at}, at a point that cannot be repeated")
            }
            _ => String::new(),
        };
        self.divergence = Some((tick, format!("played again, tick {tick} differs from what it was{cause}")));
    }

    /// Reports something that the host has no part in.
    pub(super) fn report(&mut self, tick: u64, what: What) {
        let report = Report::new(tick, self.host.world().time_of(tick), what);
        if let Some(follower) = &mut self.follower {
            follower.follow(&self.host, std::slice::from_ref(&report));
        }
        self.reports.push(report);
    }

    /// Reports a load that has failed. One that was tried in the past is no part of what led up to there.
    pub(super) fn report_failed_load(&mut self, tick: u64, why: Diagnostic) {
        if self.present.is_none() {
            return self.report(tick, What::Reload(Err(why)));
        }
        self.reports.push(Report::new(tick, self.host.world().time_of(tick), What::Reload(Err(why))));
    }

    /// Passes on what the host has reported.
    pub(super) fn collect(&mut self) {
        let first = self.reports.len();
        self.reports.extend(self.host.reports());
        let reports = &self.reports[first..];
        if let Some(follower) = &mut self.follower {
            follower.follow(&self.host, reports);
        }
        if self.present.is_some() || !self.setup.reloadable {
            return;
        }
        self.clock.follow(&self.host);
        for report in reports {
            match &report.what {
                What::Reload(outcome) => match self.log.answer_save(outcome.as_ref().err()) {
                    Some(entry) if outcome.is_ok() => self.marks.add(Mark::Save, entry.when.due() + 1),
                    entry => self.failed_saves.extend(entry.cloned()),
                },
                What::Error(_) => self.marks.add(Mark::Error, report.tick),
                What::World { event, .. } if *event == EventKind::Death.name() => {
                    self.marks.add(Mark::Death, report.tick);
                }
                _ => {}
            }
        }
    }

    fn moment(&self) -> Moment {
        let follower = self.follower.as_ref().map(|follower| follower.copy());
        Moment { run: self.host.checkpoint(), follower, played: self.log.played().len() }
    }

    pub(super) fn take_checkpoint(&mut self) {
        let since = std::mem::take(&mut self.since_checkpoint);
        let cost = Stopwatch::time(|| self.checkpoints.add(self.moment(), since, self.reserved()));
        self.checkpoints.note_cost(cost);
        self.time_on_checkpoints += cost;
        self.last_checkpoint_at = Instant::now();
    }

    /// Has no more checkpoints come due by the clock, so that a test knows where they all are.
    #[cfg(test)]
    pub(super) fn stop_timed_checkpoints(&mut self) {
        self.checkpoints.note_cost(Duration::from_secs(1_000_000));
    }

    /// Stands at the nearest tick from which `goal` can be reached by stepping. Unless the future is to be kept, the
    /// caller must go on to [drop](Self::drop_future) it.
    pub(super) fn approach(&mut self, goal: u64, keep_future: bool) {
        let tick = self.host.tick();
        let nearest = self.checkpoints.at_or_before(goal).map_or(0, Moment::tick);
        if self.present.is_none() {
            self.leave_present(keep_future);
        } else if (nearest..=goal).contains(&tick) && self.doubt.is_none() {
            return;
        }
        self.go_to_checkpoint(goal);
    }

    fn leave_present(&mut self, keep_future: bool) {
        self.collect();
        let tick = self.host.tick();
        let untouched = self.log.played().last().is_none_or(|last| last.entry.when.due() < tick);
        if untouched && !self.host.has_ended() {
            self.keep_hash();
        }
        self.present = Some(Present {
            tick,
            time: self.host.time(),
            hash: self.log.hash_after(tick).filter(|_| !self.host.has_ended()).unwrap_or_else(|| self.host.hash()),
            files: self.host.files(),
            moment: keep_future.then(|| self.moment()),
            since_checkpoint: self.since_checkpoint,
        });
    }

    fn go_to_checkpoint(&mut self, tick: u64) {
        if let Some(moment) = self.checkpoints.at_or_before(tick) {
            moment.put_back(&mut self.host, &mut self.follower, &mut self.log);
            self.doubt = None;
            self.since_checkpoint = Duration::ZERO;
        }
    }

    /// The tick of the last checkpoint up to `tick`, and how many entries of the log had been played by then.
    pub(super) fn checkpoint_before(&self, tick: u64) -> Option<(u64, usize)> {
        self.checkpoints.at_or_before(tick).map(|moment| (moment.tick(), moment.played))
    }

    /// Takes the host alone to that checkpoint. The caller must put it back.
    pub(super) fn lend_host_at(&mut self, tick: u64) {
        if let Some(moment) = self.checkpoints.at_or_before(tick) {
            self.host.restore(&moment.run).expect("a timeline has one host");
        }
    }

    pub(super) fn return_to_present(&mut self) {
        if let Some(Present { moment: Some(moment), since_checkpoint, .. }) = self.present.take() {
            moment.put_back(&mut self.host, &mut self.follower, &mut self.log);
            self.doubt = None;
            self.since_checkpoint = since_checkpoint;
        }
    }

    /// Makes this tick the last. Gives the one that was, and all that lay between.
    pub(super) fn drop_future(&mut self) -> Option<(Present, Vec<Logged>)> {
        let present = self.present.take()?;
        let tick = self.host.tick();
        self.checkpoints.drop_after(tick);
        self.marks.drop_after(tick);
        self.clock.drop_future(&self.host);
        self.doubt = None;
        Some((present, self.log.drop_future()))
    }

    /// Why a save would fail here, if it would. It changes nothing.
    pub(super) fn try_save(&mut self, files: Files) -> Option<Diagnostic> {
        let moment = self.moment();
        self.host.apply(Input::Reload(files));
        let failure = |report: Report| if let What::Reload(Err(why)) = report.what { Some(why) } else { None };
        let failure = self.host.reports().find_map(failure);
        moment.put_back(&mut self.host, &mut self.follower, &mut self.log);
        failure
    }
}

impl Moment {
    fn put_back(&self, host: &mut Host, follower: &mut Option<Box<dyn Follower>>, log: &mut InputLog) {
        host.restore(&self.run).expect("a timeline has one host");
        *follower = self.follower.as_ref().map(|follower| follower.copy());
        log.seek(self.played);
    }
}
