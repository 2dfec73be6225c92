//! A run from its start to its end: a host, what is fed to it, and the ways of going back.

mod breakpoints;
mod checkpoints;
mod clock;
mod combat_log;
mod continuing;
mod event;
mod feed;
mod follower;
mod game;
mod going_back;
mod input_log;
mod inquiry;
mod journal;
mod keyboard;
mod marks;
mod plan;
mod playback;
mod rebuild;
pub(crate) mod recording;
mod reloading;
mod sending;
mod stopwatch;
mod timeline;
pub(crate) mod watch;
mod work;

use std::io::{self, Write};

use crossbeam_channel::Receiver;

use crate::diagnostic::Diagnostic;
use crate::engine::profile::{Profile, Profiler};
use crate::engine::report::{Interest, What};
use crate::formats::files::Files;
use crate::host::Host;
use crate::session::recording::{Action, Entry, When};
use crate::session::watch::Watcher;
use breakpoints::Breakpoint;
use combat_log::CombatLog;
use continuing::Continuing;
pub use event::Event;
use feed::Feed;
pub use follower::Follower;
use going_back::Jump;
pub use inquiry::{Answer, Inquiry};
use journal::Journal;
use keyboard::Keyboard;
pub use marks::Mark;
pub use plan::{Length, Plan, ReloadMode};
use playback::Playback;
pub use rebuild::Progress;
use rebuild::Rebuild;
pub use timeline::CheckpointCosts;
use timeline::Timeline;

/// Drives one scenario: feeds it its inputs, records it, reloads it and winds it back.
///
/// After going back, a replay or a restart, the ids of the world that was left mean nothing.
///
/// ```
/// use ruleyard_lua::{Files, Length, Plan, Session, Setup};
///
/// let files = Files::in_memory("a.lua", [("a.lua".into(), "world:object('crate')".into())]);
/// let mut plan = Plan::new(Setup::new(files));
/// plan.length = Some(Length::Seconds(2.0));
/// let mut session = Session::open(plan)?;
/// session.start();
/// while !session.over() {
///     session.step();
/// }
/// session.finish();
/// assert_eq!(session.host().tick(), 60);
/// # Ok::<(), ruleyard_lua::Diagnostic>(())
/// ```
pub struct Session {
    timeline: Timeline,
    /// Everything that has been done, in this world and those before it.
    journal: Journal,
    feed: Feed,
    playback: Option<Playback>,
    continuing: Option<Continuing>,
    rebuild: Option<Rebuild>,
    jump: Option<Jump>,
    length: Option<Length>,
    /// The tick and the time from which the length counts.
    began: (u64, f64),
    mode: ReloadMode,
    interest: Interest,
    /// The last load from disk, good or not.
    attempt: Files,
    watcher: Option<Watcher>,
    keyboard: Keyboard,
    combat_log: Option<CombatLog>,
    breakpoints: Vec<Breakpoint>,
    profiler: Option<Box<Profiler>>,
    events: Vec<Event>,
    /// Whether the `finish` handlers have run, at the last tick.
    ended: bool,
}

impl Session {
    /// Loads the scenario. Nothing runs before [`start`](Self::start).
    pub fn open(plan: Plan) -> Result<Self, Diagnostic> {
        game::check_offered(&plan)?;
        let timeline = Timeline::load(plan.setup.clone(), plan.memory_for_checkpoints())?;
        let mut feed = Feed::new(plan.inputs);
        let mut length = plan.length;
        let continuing = plan.continues_with.map(|files| Continuing {
            files,
            feed: std::mem::take(&mut feed),
            length: length.take(),
            started: false,
            when_caught_up: None,
        });
        Ok(Self {
            playback: plan.playback.map(|recording| Playback::new(recording, &plan.setup)),
            journal: Journal::new(plan.setup.clone(), timeline.host.seed()),
            attempt: plan.setup.files,
            timeline,
            feed,
            continuing,
            rebuild: None,
            jump: None,
            length,
            began: (0, 0.0),
            mode: plan.reload,
            interest: Interest::Default,
            watcher: None,
            keyboard: Keyboard::default(),
            combat_log: None,
            breakpoints: Vec::new(),
            profiler: None,
            events: Vec::new(),
            ended: false,
        })
    }

    /// Chooses which reports are made. It never changes the run.
    pub fn set_interest(&mut self, interest: Interest) {
        self.interest = interest;
        self.pass_on_interest();
    }

    /// Has `follower` hear the run. Call it before [`start`](Self::start).
    #[doc(hidden)]
    pub fn set_follower(&mut self, follower: Box<dyn Follower>) {
        self.timeline.follower = Some(follower);
        self.pass_on_interest();
    }

    /// The running scenario, and what has followed it up to the tick at which it stands.
    #[doc(hidden)]
    pub fn followed<T: Follower>(&mut self) -> Option<(&Host, &mut T)> {
        let follower: &mut dyn std::any::Any = self.timeline.follower.as_deref_mut()?;
        Some((&self.timeline.host, follower.downcast_mut()?))
    }

    /// Begins afresh to time each handler and phase, or stops. It never changes the run. Ticks that are played in
    /// silence are left out.
    #[doc(hidden)]
    pub fn set_profiling(&mut self, on: bool) {
        self.profiler = on.then(|| Box::new(Profiler::new()));
    }

    /// What has been timed, if profiling is on.
    #[doc(hidden)]
    pub fn profile(&self) -> Option<Profile> {
        self.profiler.as_ref().map(|profiler| profiler.profile())
    }

    fn profiled(&mut self, work: impl FnOnce(&mut Timeline)) {
        if self.profiler.is_none() || self.is_catching_up() {
            return work(&mut self.timeline);
        }
        self.timeline.host.swap_profiler(self.profiler.take());
        work(&mut self.timeline);
        self.profiler = self.timeline.host.swap_profiler(None);
    }

    /// Records the run to `out` as it goes. Call it before [`start`](Self::start). `name` is for error messages.
    pub fn record(&mut self, name: &str, out: impl Write + 'static) {
        self.journal.record(name, Box::new(out));
    }

    /// Writes each entry of the combat log to `out`, as a line of JSON. `name` is for error messages.
    pub fn log_combat(&mut self, name: &str, out: impl Write + 'static) {
        self.combat_log = Some(CombatLog::new(name, Box::new(out)));
        self.pass_on_interest();
    }

    /// Writes a recording of all that has been played so far. The setup must be reloadable.
    pub fn save_recording(&self, out: impl Write) -> io::Result<()> {
        let hash = self.timeline.present().map_or_else(|| self.host().hash(), |present| present.hash);
        let now = Entry::new(When::After(self.latest_tick()), Action::Hash(hash));
        self.journal.save(out, (!self.ended).then_some(now).as_slice())
    }

    /// Starts watching the scenario's files. Answer each message with [`reload`](Self::reload).
    pub fn watch(&mut self) -> Receiver<()> {
        let saves = self.watcher.get_or_insert_default().saves();
        self.follow_files();
        saves
    }

    /// Runs the `start` handlers.
    pub fn start(&mut self) {
        self.pass_on_interest();
        self.look_for_rewinds();
        self.profiled(Timeline::start);
        self.record_hash();
        self.after_change();
    }

    /// Runs one tick, with whatever the inputs or the recording have due in it; in the past, with what it had then.
    ///
    /// While the world is on its way to another tick, or waits for a replay, calls go to that [work](Self::work).
    pub fn step(&mut self) {
        if self.waiting() || self.is_catching_up() {
            self.work(rebuild::SLICE);
        } else if self.is_in_past() {
            self.step_in_past();
        } else if !self.over() {
            self.advance();
        }
    }

    fn step_in_past(&mut self) {
        self.collect();
        self.profiled(|timeline| timeline.step(None));
        self.timeline.rejoin_present();
        // These hits are in the combat log already.
        let combat_log = self.combat_log.take();
        let combat_wanted = combat_log::is_in(&self.interest);
        self.timeline.reports.retain(|report| combat_wanted || !matches!(report.what, What::Combat(_)));
        self.collect();
        self.combat_log = combat_log;
        self.test_breakpoints();
        self.play_due();
    }

    /// Runs a tick that has not been played before.
    fn advance(&mut self) {
        self.release_keys();
        self.feed_inputs();
        if self.waiting() {
            return;
        }
        // Inputs go out ahead of their tick, so that a recording of a run that hangs has what made it hang.
        self.events.extend(self.journal.write_ahead().map(Event::WriteFailed));
        let second = self.timeline.second();
        self.profiled(|timeline| timeline.step(None));
        if let Some(entry) = self.timeline.timed_out() {
            self.journal.add(entry);
        }
        if self.timeline.second() != second {
            self.record_hash();
        }
        if let Some(playback) = &mut self.playback {
            self.events.extend(playback.step_original());
        }
        self.test_breakpoints();
        self.after_change();
    }

    /// Whether the run has come to its end: by `world:finish`, by its length, or with its recording.
    pub fn over(&self) -> bool {
        let stands_at_last_tick = !self.is_in_past() && self.jump.is_none();
        stands_at_last_tick && (self.ended || (!self.is_catching_up() && self.has_run_out()))
    }

    fn has_run_out(&self) -> bool {
        let tick = self.host().tick();
        let played = self.playback.as_ref().is_some_and(|playback| playback.is_over(tick));
        let timed = self.length.is_some_and(|length| tick >= length.last_tick(self.host(), self.began));
        !self.waiting() && (self.host().finished() || played || timed)
    }

    /// Runs the `finish` handlers and reports the end, once for each world. From the past, it first goes to the last
    /// tick. A run that is still [catching up](Self::is_catching_up) just stops.
    pub fn finish(&mut self) {
        if self.is_catching_up() {
            return;
        }
        self.cancel_jump();
        self.finish_work();
        self.timeline.return_to_present();
        if self.ended {
            return;
        }
        self.profiled(|timeline| timeline.host.finish());
        let tick = self.host().tick();
        let hash = self.host().hash();
        self.journal.add(Entry::new(When::After(tick), Action::End(hash)));
        self.ended = true;
        // Ahead of the end, which is always the last event.
        self.events.extend(self.playback.as_mut().and_then(|playback| playback.check_end(tick, hash)));
        self.collect();
    }

    /// Takes what has happened since the last call.
    pub fn events(&mut self) -> std::vec::Drain<'_, Event> {
        self.events.drain(..)
    }

    /// The running scenario, to read from.
    pub fn host(&self) -> &Host {
        &self.timeline.host
    }

    /// The script's folder, if it is read from a disk.
    #[doc(hidden)]
    pub fn folder(&self) -> Option<std::path::PathBuf> {
        self.attempt.folder()
    }

    /// Whether a recording is being played.
    pub fn is_playback(&self) -> bool {
        self.playback.is_some()
    }

    /// The tick at which the run will end, if that is known.
    pub fn last_tick(&self) -> Option<u64> {
        let timed = self.length.map(|length| length.last_tick(self.host(), self.began));
        timed.into_iter().chain(self.playback.as_ref().map(Playback::last_tick)).min()
    }

    fn record_hash(&mut self) {
        if self.journal.is_wanted() {
            let tick = self.host().tick();
            let hash = self.timeline.log.hash_after(tick).unwrap_or_else(|| self.host().hash());
            self.journal.add(Entry::new(When::After(tick), Action::Hash(hash)));
        }
    }

    /// Ends every change to the world: passes on its reports, then plays what a recording has due.
    fn after_change(&mut self) {
        self.collect();
        self.play_due();
    }

    fn collect(&mut self) {
        self.timeline.collect();
        let combat_wanted = combat_log::is_in(&self.interest);
        let mut reloaded = false;
        for report in self.timeline.reports.drain(..) {
            if self.continuing.as_mut().is_some_and(|continuing| !continuing.passes(&report)) {
                continue;
            }
            reloaded |= matches!(report.what, What::Reload(_));
            if let (What::Combat(combat), Some(log)) = (&report.what, &mut self.combat_log) {
                log.add(&report, combat);
                if !combat_wanted {
                    continue;
                }
            }
            self.events.push(Event::Report(report));
        }
        let unreported = self.timeline.host.take_unreported_combat();
        if let Some(log) = &mut self.combat_log {
            log.add_lines(&unreported);
        }
        self.events.extend(self.timeline.divergence.take().map(|(tick, message)| Event::Diverged { tick, message }));
        for save in self.timeline.failed_saves.drain(..) {
            self.journal.mark_failed(save);
        }
        if reloaded {
            self.follow_files();
        }
        if let Some(Err(failure)) = self.combat_log.as_mut().map(CombatLog::flush) {
            self.combat_log = None;
            self.events.push(Event::WriteFailed(failure));
        }
        self.events.extend(self.journal.write().map(Event::WriteFailed));
    }

    fn pass_on_interest(&mut self) {
        let interest = match self.combat_log {
            _ if self.is_catching_up() => self.silent_interest(),
            Some(_) => combat_log::added_to(self.interest.clone()),
            None => self.interest.clone(),
        };
        self.timeline.host.keep_unreported_combat(self.combat_log.is_some() && self.continuing.is_none());
        self.timeline.host.set_interest(interest);
    }

    /// What is reported of ticks that only the follower hears.
    fn silent_interest(&self) -> Interest {
        if self.timeline.follower.is_some() { self.interest.clone() } else { Interest::Essential }
    }

    fn follow_files(&self) {
        if let Some(watcher) = &self.watcher {
            watcher.follow(&[self.latest_files(), self.attempt.clone()]);
        }
    }
}

fn cannot_write(name: &str, error: &io::Error) -> Diagnostic {
    Diagnostic::new(format!("cannot write `{name}`: {error}")).help("it holds the run only up to here")
}

#[cfg(test)]
mod tests;
