//! The three ways of reloading, and rewinding.

use std::time::Duration;

use super::input_log::{Rerun, Take};
use super::rebuild::{Asker, Goal, Progress, Rebuild};
use super::{Event, ReloadMode, Session};
use crate::diagnostic::Diagnostic;
use crate::formats::files::Files;
use crate::host::{Host, Input, Report, Setup, What};
use crate::session::recording::{Deed, Load, When};

impl Session {
    /// Answers a save: reads the files afresh, in the plan's mode. A load that fails changes nothing.
    pub fn reload(&mut self) {
        if self.watcher.as_ref().is_none_or(crate::session::watch::Watcher::at_rest) {
            // A replay that is under way would bring the older text with it.
            let replaying = matches!(self.rebuild, Some(Rebuild { goal: Goal::Replay(_), asker: Asker::User, .. }));
            self.reload_as(if replaying { ReloadMode::Replay } else { self.mode });
        }
    }

    /// Reads the files afresh, in this mode. In a playback, a restart goes back to the recording's beginning.
    pub fn reload_as(&mut self, mode: ReloadMode) {
        self.stop_waiting();
        self.attempt = match &self.playback {
            Some(playback) if mode == ReloadMode::Restart => playback.first_files(),
            _ => self.host.files().fresh(),
        };
        self.load(mode, Load { files: self.attempt.clone(), seed: None }, Asker::User);
        self.collect();
        self.follow_files();
    }

    /// Begins to build the world as it was at `tick`. Saves made since then are applied to it again.
    pub fn rewind(&mut self, tick: u64) {
        let tick = tick.max(self.playback.as_ref().map_or(0, super::Playback::earliest_tick));
        if !self.waiting() && self.take.setup.reloadable {
            self.begin(Goal::Rewind(tick.min(self.host.tick())), Asker::User);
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
        match rebuild.work(&self.take, self.host.tick(), budget) {
            Ok(false) => return self.rebuild = Some(rebuild),
            Ok(true) => self.adopt(rebuild),
            Err(error) => self.refuse(rebuild.goal, rebuild.asker, error),
        }
        self.settle();
        self.follow_files();
    }

    /// Gives up the rewind or the replay, unless it is part of the inputs or the recording.
    pub fn cancel(&mut self) {
        self.rebuild.take_if(|rebuild| rebuild.asker == Asker::User);
    }

    /// Whether the world must stand still until another has been built.
    pub(super) fn waiting(&self) -> bool {
        self.rebuild.as_ref().is_some_and(|rebuild| rebuild.asker != Asker::User)
    }

    pub(super) fn stop_waiting(&mut self) {
        while self.waiting() {
            self.work(Duration::MAX);
        }
    }

    pub(super) fn load(&mut self, mode: ReloadMode, Load { files, seed }: Load, asker: Asker) {
        let mut setup = self.take.setup.clone();
        (setup.files, setup.seed) = (files, seed.or(setup.seed));
        match mode {
            ReloadMode::Replay if setup.reloadable => self.begin(Goal::Replay(Box::new(setup)), asker),
            ReloadMode::Replay | ReloadMode::Restart => self.restart(setup, asker),
            ReloadMode::Keep => self.deliver(self.moment(asker), Input::Reload(setup.files)),
        }
    }

    pub(super) fn begin(&mut self, goal: Goal, asker: Asker) {
        match Rebuild::begin(goal.clone(), asker, &self.take) {
            Ok(rebuild) => self.rebuild = Some(rebuild),
            Err(error) => self.refuse(goal, asker, error),
        }
    }

    fn moment(&self, asker: Asker) -> When {
        match asker {
            Asker::User => When::After(self.host.tick()),
            Asker::Script(when) => when,
        }
    }

    fn restart(&mut self, setup: Setup, asker: Asker) {
        let when = self.moment(asker);
        let loaded = Host::load(setup.clone());
        self.note(when, deed(Deed::Restart, &setup.files, loaded.as_ref().ok()));
        let host = match loaded {
            Ok(host) => host,
            Err(error) => return self.report(when.tick(), What::Reload(Err(error))),
        };
        self.swap(host, asker, Event::Restarted { from: when.tick(), time: self.time_of(when.tick()) });
        (self.take, self.rebuild) = (Take::new(setup), None);
        self.feed.seek(&self.host);
        if let Some(playback) = self.playback.as_mut().filter(|_| asker == Asker::User) {
            playback.start_over();
        }
        self.host.start();
        self.checkpoint();
        if asker == Asker::User {
            self.settle();
        }
    }

    fn adopt(&mut self, Rebuild { goal, asker, rerun, differs_at, .. }: Rebuild) {
        let Rerun { host, first_error, .. } = rerun;
        let (when, tick) = (self.moment(asker), host.tick());
        let time = self.time_of(when.tick());
        match goal {
            Goal::Rewind(_) => {
                let latest = self.host.files();
                self.note(when, Deed::Rewind(tick));
                self.swap(host, asker, Event::Rewound { from: when.tick(), time, to: tick });
                self.take.rewind(tick);
                self.feed.seek(&self.host);
                match &mut self.playback {
                    Some(playback) if asker == Asker::User => playback.seek(tick),
                    None if !latest.is(&self.host.files()) => self.deliver(When::After(tick), Input::Reload(latest)),
                    _ => {}
                }
            }
            Goal::Replay(setup) => {
                self.note(when, deed(Deed::Replay, &setup.files, Some(&host)));
                self.swap(host, asker, Event::Replayed { tick: when.tick(), time, differs_at });
                self.take.rewrite(*setup, tick);
                if let Some((at, error)) = first_error {
                    let message = format!("in the replay, at tick {at}: {}", error.message);
                    self.report(when.tick(), What::Warn(Diagnostic { message, ..error }));
                }
            }
        }
    }

    fn refuse(&mut self, goal: Goal, asker: Asker, error: Diagnostic) {
        let when = self.moment(asker);
        match goal {
            Goal::Rewind(_) => self.report(when.tick(), What::Error(error)),
            Goal::Replay(setup) => {
                self.note(when, deed(Deed::Replay, &setup.files, None));
                self.report(when.tick(), What::Reload(Err(error)));
            }
        }
    }

    fn swap(&mut self, host: Host, asker: Asker, event: Event) {
        self.collect();
        (self.host, self.ended) = (host, false);
        self.pass_on_interest();
        self.events.push(event);
        if let Some(playback) = self.playback.as_mut().filter(|_| asker != Asker::User) {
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

fn deed(kind: fn(Box<Load>) -> Deed, files: &Files, host: Option<&Host>) -> Deed {
    kind(Box::new(Load { files: files.clone(), seed: host.map(Host::seed) }))
}
