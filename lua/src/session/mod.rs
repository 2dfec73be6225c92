//! A run from its start to its end: a host, what is fed to it, and the ways of going back.

mod combat_log;
mod feed;
mod input_log;
pub(crate) mod inputs;
mod journal;
mod keyboard;
mod plan;
mod playback;
mod rebuild;
pub(crate) mod recording;
mod rewind;
pub(crate) mod watch;

use std::io::{self, Write};

use crossbeam_channel::Receiver;

use crate::diagnostic::{Diagnostic, Fault};
use crate::engine::report::{Interest, Report, What};
use crate::formats::files::Files;
use crate::host::{Host, Input};
use crate::session::recording::{Action, Entry, When};
use crate::session::watch::Watcher;
use combat_log::CombatLog;
use feed::Feed;
use input_log::InputLog;
use journal::Journal;
use keyboard::Keyboard;
pub use plan::{Length, Plan, ReloadMode};
use playback::Playback;
pub use rebuild::Progress;
use rebuild::Rebuild;

/// What a session tells its driver.
#[derive(Debug)]
#[non_exhaustive]
#[expect(clippy::large_enum_variant, reason = "nearly every event is a report, which a box would only slow")]
pub enum Event {
    /// Something happened in the world.
    Report(Report),
    /// The world is now as it was at an earlier tick.
    #[non_exhaustive]
    Rewound {
        /// The tick that was left.
        from: u64,
        /// That tick's time.
        time: f64,
        /// The tick that it is now.
        to: u64,
    },
    /// The world is now what the same inputs give under the new text.
    #[non_exhaustive]
    Replayed {
        /// The tick of the reload.
        tick: u64,
        /// That tick's time, in the world that was left.
        time: f64,
        /// The first tick that came out otherwise.
        differs_at: Option<u64>,
    },
    /// The world has started over. Its `start` report follows.
    #[non_exhaustive]
    Restarted {
        /// The tick of the reload.
        from: u64,
        /// That tick's time.
        time: f64,
    },
    /// A playback has left what was recorded. It plays on.
    #[non_exhaustive]
    Differs {
        /// The first tick known to differ.
        tick: u64,
        /// That tick and what else is known, in words.
        message: String,
    },
    /// The recording or the combat log could not be written, and has stopped.
    WriteFailed(Diagnostic),
}

/// Drives one scenario: feeds it its inputs, records it, reloads it and winds it back.
///
/// A rewind, a replay or a restart swaps the world for another, in which the old world's ids mean nothing.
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
    host: Host,
    /// How to make this world again.
    input_log: InputLog,
    /// Everything that has been done, in this world and those before it.
    journal: Journal,
    feed: Feed,
    playback: Option<Playback>,
    rebuild: Option<Rebuild>,
    length: Option<Length>,
    mode: ReloadMode,
    interest: Interest,
    /// The last load from disk, good or not.
    attempt: Files,
    watcher: Option<Watcher>,
    keyboard: Keyboard,
    combat_log: Option<CombatLog>,
    events: Vec<Event>,
    ended: bool,
}

impl Session {
    /// Loads the scenario. Nothing runs before [`start`](Self::start).
    pub fn open(plan: Plan) -> Result<Self, Diagnostic> {
        let host = Host::load(plan.setup.clone())?;
        Ok(Self {
            playback: plan.playback.map(|recording| Playback::new(recording, &plan.setup)),
            journal: Journal::new(plan.setup.clone(), host.seed()),
            attempt: plan.setup.files.clone(),
            input_log: InputLog::new(plan.setup),
            host,
            feed: Feed::new(plan.inputs),
            rebuild: None,
            length: plan.length,
            mode: plan.reload,
            interest: Interest::Default,
            watcher: None,
            keyboard: Keyboard::default(),
            combat_log: None,
            events: Vec::new(),
            ended: false,
        })
    }

    /// Chooses which reports are made. It never changes the run.
    pub fn set_interest(&mut self, interest: Interest) {
        self.interest = interest;
        self.pass_on_interest();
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
        let now = Entry { when: When::After(self.host.tick()), action: Action::Hash(self.host.hash()) };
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
        self.host.start();
        self.record_hash();
        self.after_change();
    }

    /// Runs one tick, with whatever the inputs or the recording have due in it.
    ///
    /// If they ask for a replay or a rewind, calls go to building that until it is done.
    pub fn step(&mut self) {
        if self.waiting() {
            return self.work(rebuild::SLICE);
        }
        if self.over() {
            return;
        }
        self.release_keys();
        self.feed_inputs();
        if self.waiting() {
            return;
        }
        // Inputs go out ahead of their tick, so that a recording of a run that hangs has what made it hang.
        self.events.extend(self.journal.write_ahead().map(Event::WriteFailed));
        let second = self.second();
        self.host.step();
        let tick = self.host.tick();
        if self.host.halted().is_some_and(|why| why.fault == Fault::TimeLimit) {
            self.log_action(When::In(tick), Action::TimeOut(self.host.time_out()));
        }
        if self.second() != second {
            self.record_hash();
        }
        if let Some(playback) = &mut self.playback {
            playback.step_original();
        }
        self.after_change();
    }

    /// Whether the run has come to its end: by `world:finish`, by its length, or with its recording.
    pub fn over(&self) -> bool {
        let tick = self.host.tick();
        let played = self.playback.as_ref().is_some_and(|playback| playback.is_over(tick));
        let timed = self.length.is_some_and(|length| tick >= length.last_tick(&self.host));
        self.ended || (!self.waiting() && (self.host.finished() || played || timed))
    }

    /// Runs the `finish` handlers and reports the end, once for each world.
    pub fn finish(&mut self) {
        if self.ended {
            return;
        }
        self.host.finish();
        let hash = self.host.hash();
        self.log_action(When::After(self.host.tick()), Action::End(hash));
        self.ended = true;
        // Ahead of the end, which is always the last event.
        self.events.extend(self.playback.as_mut().and_then(|playback| playback.check_end(self.host.tick(), hash)));
        self.collect();
    }

    /// Queues an input for the next tick. A playback takes no keys or clicks but its own.
    pub fn send(&mut self, input: Input) {
        if matches!(input, Input::Release(_)) {
            return self.keyboard.follow(&input);
        }
        if self.accepts(&input) && !self.ended {
            self.deliver(When::In(self.host.tick() + 1), input);
        }
    }

    /// Runs a console line or a `keep` reload at once, between ticks. Other inputs are queued.
    pub fn apply(&mut self, input: Input) {
        if !matches!(input, Input::Lua(_) | Input::Reload(_)) {
            return self.send(input);
        }
        self.deliver(When::After(self.host.tick()), input);
        self.collect();
    }

    /// Takes what has happened since the last call.
    pub fn events(&mut self) -> std::vec::Drain<'_, Event> {
        self.events.drain(..)
    }

    /// The running scenario, to read from.
    pub fn host(&self) -> &Host {
        &self.host
    }

    /// Whether a recording is being played.
    pub fn is_playback(&self) -> bool {
        self.playback.is_some()
    }

    /// The tick at which the run will end, if that is known.
    pub fn last_tick(&self) -> Option<u64> {
        let timed = self.length.map(|length| length.last_tick(&self.host));
        timed.into_iter().chain(self.playback.as_ref().map(Playback::last_tick)).min()
    }

    fn accepts(&self, input: &Input) -> bool {
        self.playback.is_none() || !matches!(input, Input::Key(_) | Input::Hold(_) | Input::Click { .. })
    }

    fn second(&self) -> f64 {
        (self.host.time() + ruleyard_runtime::EPSILON).floor()
    }

    fn deliver(&mut self, when: When, input: Input) {
        self.keyboard.follow(&input);
        // A world that has ended can only be swapped, so nothing done to it can matter later.
        if !self.ended {
            self.log_action(when, Action::Input(Box::new(input.clone())));
        }
        input_log::deliver(&mut self.host, when, input);
    }

    fn log_action(&mut self, when: When, action: Action) {
        let entry = Entry { when, action };
        self.input_log.add(&entry);
        self.journal.add(entry);
    }

    fn record_hash(&mut self) {
        if self.journal.is_wanted() {
            self.log_action(When::After(self.host.tick()), Action::Hash(self.host.hash()));
        }
    }

    /// Ends every change to the world: passes on its reports, then plays what a recording has due.
    fn after_change(&mut self) {
        self.collect();
        self.play_due();
    }

    fn collect(&mut self) {
        let combat_wanted = combat_log::is_in(&self.interest);
        let mut reloaded = false;
        for report in self.host.reports() {
            match (&report.what, &mut self.combat_log) {
                (What::Reload(outcome), _) => {
                    self.input_log.reloaded(outcome.is_ok());
                    reloaded = true;
                }
                (What::Combat(combat), Some(log)) => {
                    log.add(&report, combat);
                    if !combat_wanted {
                        continue;
                    }
                }
                _ => {}
            }
            self.events.push(Event::Report(report));
        }
        if let Some(log) = &mut self.combat_log {
            log.add_lines(&self.host.take_unreported_combat());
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
        let interest = self.interest.clone();
        self.host.keep_unreported_combat(self.combat_log.is_some());
        self.host.set_interest(if self.combat_log.is_some() { combat_log::added_to(interest) } else { interest });
    }

    fn follow_files(&self) {
        if let Some(watcher) = &self.watcher {
            watcher.follow(&[self.host.files(), self.attempt.clone()]);
        }
    }
}

fn cannot_write(name: &str, error: &io::Error) -> Diagnostic {
    Diagnostic::new(format!("cannot write `{name}`: {error}")).help("it holds the run only up to here")
}

#[cfg(test)]
mod tests;
