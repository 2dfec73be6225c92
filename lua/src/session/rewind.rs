//! The three ways of reloading, and rewinding.

use std::time::Duration;

use super::input_log::{InputLog, Rerun};
use super::rebuild::{Goal, Progress, Rebuild, Requester};
use super::{Event, ReloadMode, Session};
use crate::diagnostic::Diagnostic;
use crate::engine::report::{Report, What};
use crate::engine::setup::Setup;
use crate::formats::files::Files;
use crate::host::{Host, Input};
use crate::session::recording::{Action, Load, When};

impl Session {
    /// Answers a save: reads the files afresh, in the plan's mode. A load that fails changes nothing.
    pub fn reload(&mut self) {
        if self.watcher.as_ref().is_none_or(crate::session::watch::Watcher::at_rest) {
            // A replay that is under way would bring the older text with it.
            let replaying =
                matches!(self.rebuild, Some(Rebuild { goal: Goal::Replay(_), requester: Requester::User, .. }));
            self.reload_as(if replaying { ReloadMode::Replay } else { self.mode });
        }
    }

    /// Reads the files afresh, in this mode. In a playback, a restart goes back to the recording's beginning.
    pub fn reload_as(&mut self, mode: ReloadMode) {
        self.finish_rebuild();
        self.attempt = match &self.playback {
            Some(playback) if mode == ReloadMode::Restart => playback.first_files(),
            _ => self.host.files().fresh(),
        };
        self.load(mode, Load { files: self.attempt.clone(), seed: None }, Requester::User);
        self.collect();
        self.follow_files();
    }

    /// Begins to build the world as it was at `tick`. Saves made since then are applied to it again.
    pub fn rewind(&mut self, tick: u64) {
        let tick = tick.max(self.playback.as_ref().map_or(0, super::Playback::earliest_tick));
        if !self.waiting() && self.input_log.setup.reloadable {
            self.begin(Goal::Rewind(tick.min(self.host.tick())), Requester::User);
        }
    }

    /// How far the rewind or the replay has come, while there is one. It needs calls to [`work`](Self::work).
    pub fn progress(&self) -> Option<Progress> {
        self.rebuild.as_ref().map(|rebuild| rebuild.progress(self.host.tick()))
    }

    /// The tick that a rewind is heading for.
    pub fn rewinding_to(&self) -> Option<u64> {
        match self.rebuild.as_ref()?.goal {
            Goal::Rewind(tick) => Some(tick),
            Goal::Replay(_) => None,
        }
    }

    /// Builds for about `budget`, and swaps the worlds once the new one is ready.
    pub fn work(&mut self, budget: Duration) {
        let Some(mut rebuild) = self.rebuild.take() else { return };
        match rebuild.work(&self.input_log, self.host.tick(), budget) {
            Ok(false) => return self.rebuild = Some(rebuild),
            Ok(true) => self.adopt(rebuild),
            Err(error) => self.refuse(rebuild.goal, rebuild.requester, error),
        }
        self.after_change();
        self.follow_files();
    }

    /// Gives up the rewind or the replay, unless it is part of the inputs or the recording.
    pub fn cancel(&mut self) {
        self.rebuild.take_if(|rebuild| rebuild.requester == Requester::User);
    }

    /// Whether the world must stand still until another has been built.
    pub(super) fn waiting(&self) -> bool {
        self.rebuild.as_ref().is_some_and(|rebuild| rebuild.requester != Requester::User)
    }

    pub(super) fn finish_rebuild(&mut self) {
        while self.waiting() {
            self.work(Duration::MAX);
        }
    }

    pub(super) fn load(&mut self, mode: ReloadMode, Load { files, seed }: Load, requester: Requester) {
        let mut setup = self.input_log.setup.clone();
        setup.files = files;
        setup.seed = seed.or(setup.seed);
        match mode {
            ReloadMode::Replay if setup.reloadable => self.begin(Goal::Replay(Box::new(setup)), requester),
            ReloadMode::Replay | ReloadMode::Restart => self.restart(setup, requester),
            ReloadMode::Keep => self.deliver(self.when_requested(requester), Input::Reload(setup.files)),
        }
    }

    pub(super) fn begin(&mut self, goal: Goal, requester: Requester) {
        match Rebuild::begin(goal.clone(), requester, &self.input_log) {
            Ok(rebuild) => self.rebuild = Some(rebuild),
            Err(error) => self.refuse(goal, requester, error),
        }
    }

    fn when_requested(&self, requester: Requester) -> When {
        match requester {
            Requester::User => When::After(self.host.tick()),
            Requester::Script(when) => when,
        }
    }

    fn restart(&mut self, setup: Setup, requester: Requester) {
        let when = self.when_requested(requester);
        let loaded = Host::load(setup.clone());
        self.log_action(when, action(Action::Restart, &setup.files, loaded.as_ref().ok()));
        let host = match loaded {
            Ok(host) => host,
            Err(error) => return self.report(when.tick(), What::Reload(Err(error))),
        };
        self.swap(host, requester, Event::Restarted { from: when.tick(), time: self.time_of(when.tick()) });
        self.input_log = InputLog::new(setup);
        self.rebuild = None;
        self.feed.seek(&self.host);
        if let Some(playback) = self.playback.as_mut().filter(|_| requester == Requester::User) {
            playback.start_over();
        }
        self.host.start();
        self.record_hash();
        if requester == Requester::User {
            self.after_change();
        }
    }

    fn adopt(&mut self, Rebuild { goal, requester, rerun, differs_at, .. }: Rebuild) {
        let Rerun { host, first_error, .. } = rerun;
        let when = self.when_requested(requester);
        let tick = host.tick();
        let time = self.time_of(when.tick());
        match goal {
            Goal::Rewind(_) => {
                let latest = self.host.files();
                self.log_action(when, Action::Rewind(tick));
                self.swap(host, requester, Event::Rewound { from: when.tick(), time, to: tick });
                self.input_log.rewind(tick);
                self.feed.seek(&self.host);
                match &mut self.playback {
                    Some(playback) if requester == Requester::User => playback.seek(tick),
                    None if !latest.is(&self.host.files()) => self.deliver(When::After(tick), Input::Reload(latest)),
                    _ => {}
                }
            }
            Goal::Replay(setup) => {
                self.log_action(when, action(Action::Replay, &setup.files, Some(&host)));
                self.swap(host, requester, Event::Replayed { tick: when.tick(), time, differs_at });
                self.input_log.rewrite(*setup, tick);
                if let Some((at, error)) = first_error {
                    let message = format!("in the replay, at tick {at}: {}", error.message);
                    self.report(when.tick(), What::Warn(Diagnostic { message, ..error }));
                }
            }
        }
    }

    fn refuse(&mut self, goal: Goal, requester: Requester, error: Diagnostic) {
        let when = self.when_requested(requester);
        match goal {
            Goal::Rewind(_) => self.report(when.tick(), What::Error(error)),
            Goal::Replay(setup) => {
                self.log_action(when, action(Action::Replay, &setup.files, None));
                self.report(when.tick(), What::Reload(Err(error)));
            }
        }
    }

    fn swap(&mut self, host: Host, requester: Requester, event: Event) {
        self.collect();
        self.host = host;
        self.ended = false;
        self.pass_on_interest();
        self.events.push(event);
        if let Some(playback) = self.playback.as_mut().filter(|_| requester != Requester::User) {
            playback.swapped(self.host.tick());
        }
    }

    fn time_of(&self, tick: u64) -> f64 {
        self.host.world().time_of(tick)
    }

    fn report(&mut self, tick: u64, what: What) {
        let time = self.time_of(tick);
        self.events.push(Event::Report(Report { tick, time, subject: None, path: None, what }));
    }
}

fn action(kind: fn(Box<Load>) -> Action, files: &Files, host: Option<&Host>) -> Action {
    kind(Box::new(Load { files: files.clone(), seed: host.map(Host::seed) }))
}
