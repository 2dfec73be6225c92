//! The three ways of reloading.

use std::time::Duration;

use super::rebuild::{Rebuild, Requester, Rerun};
use super::timeline::Timeline;
use super::watch::Watcher;
use super::{Event, ReloadMode, Session};
use crate::diagnostic::Diagnostic;
use crate::engine::report::What;
use crate::engine::setup::Setup;
use crate::formats::files::Files;
use crate::host::Input;
use crate::session::recording::{Action, Entry, Load, When};

impl Session {
    /// Answers a save: reads the files afresh, in the plan's mode. A load that fails changes nothing.
    pub fn reload(&mut self) {
        if self.watcher.as_ref().is_none_or(Watcher::at_rest) {
            // A replay that is under way would bring the older text with it.
            let replaying = matches!(self.rebuild, Some(Rebuild { requester: Requester::User, .. }));
            self.reload_as(if replaying { ReloadMode::Replay } else { self.mode });
        }
    }

    /// Reads the files afresh, in this mode. In a playback, a restart goes back to the recording's beginning.
    ///
    /// In the past, a load that succeeds drops the future.
    pub fn reload_as(&mut self, mode: ReloadMode) {
        // The files are read as they then are, once the recording has been played.
        if self.continuing.is_some() {
            return;
        }
        self.finish_work();
        self.attempt = match &self.playback {
            Some(playback) if mode == ReloadMode::Restart => playback.first_files(),
            _ => self.latest_files().fresh(),
        };
        self.load(mode, Load { files: self.attempt.clone(), seed: None }, Requester::User);
        self.collect();
        self.follow_files();
    }

    pub(super) fn load(&mut self, mode: ReloadMode, Load { files, seed }: Load, requester: Requester) {
        let mut setup = self.timeline.setup.clone();
        setup.files = files;
        setup.seed = seed.or(setup.seed);
        match mode {
            ReloadMode::Replay if setup.reloadable => self.begin_replay(setup, requester),
            ReloadMode::Replay | ReloadMode::Restart => self.restart(setup, requester),
            ReloadMode::Keep => self.merge(setup.files, requester),
        }
    }

    /// The moment of a request, by the recording's clock, which stands at the last tick played.
    pub(super) fn when_requested(&self, requester: Requester) -> When {
        match requester {
            Requester::User => When::After(self.latest_tick()),
            Requester::Script(when) => when,
        }
    }

    fn merge(&mut self, files: Files, requester: Requester) {
        if self.is_in_past() {
            if let Some(failure) = self.timeline.try_save(files.clone()) {
                return self.timeline.report_failed_load(self.host().tick(), failure);
            }
            self.drop_future(Requester::User);
        }
        self.deliver(self.when_requested(requester), Input::Reload(files));
    }

    fn restart(&mut self, setup: Setup, requester: Requester) {
        let files = setup.files.clone();
        let timeline = match self.timeline.successor(setup) {
            Ok(timeline) => timeline,
            Err(error) => return self.refuse(Action::Restart, files, requester, error),
        };
        let when = self.when_requested(requester);
        let seed = Some(timeline.host.seed());
        self.journal.add(Entry::new(when, Action::Restart(Box::new(Load { files, seed }))));
        self.swap(timeline, Event::Restarted { from: when.tick(), time: self.time_of(when.tick()) });
        self.rebuild = None;
        self.began = (0, 0.0);
        self.feed.seek(&self.timeline.host);
        if let Some(playback) = self.playback.as_mut().filter(|_| requester == Requester::User) {
            playback.start_over();
        }
        self.timeline.start();
        self.record_hash();
        if requester == Requester::User {
            self.after_change();
        }
    }

    fn begin_replay(&mut self, setup: Setup, requester: Requester) {
        let files = setup.files.clone();
        match Rebuild::begin(setup, requester, &self.timeline, self.silent_interest()) {
            Ok(rebuild) => self.rebuild = Some(rebuild),
            Err(error) => self.refuse(Action::Replay, files, requester, error),
        }
    }

    /// Builds the replay for about `budget`, and swaps the worlds once the new one is ready.
    pub(super) fn build_replay(&mut self, budget: Duration) {
        let Some(mut rebuild) = self.rebuild.take() else { return };
        match rebuild.work(&self.timeline, budget) {
            Ok(false) => return self.rebuild = Some(rebuild),
            Ok(true) => self.adopt(rebuild),
            Err(error) => self.refuse(Action::Replay, rebuild.new.timeline.setup.files, rebuild.requester, error),
        }
        self.after_change();
        self.follow_files();
    }

    fn adopt(&mut self, Rebuild { requester, new, differs_at, .. }: Rebuild) {
        let Rerun { timeline, first_error, .. } = new;
        self.drop_future(Requester::User);
        let when = self.when_requested(requester);
        let load = Load { files: timeline.setup.files.clone(), seed: Some(timeline.host.seed()) };
        self.journal.add(Entry::new(when, Action::Replay(Box::new(load))));
        self.swap(timeline, Event::Replayed { tick: when.tick(), time: self.time_of(when.tick()), differs_at });
        if let Some((at, error)) = first_error {
            let message = format!("in the replay, at tick {at}: {}", error.message);
            self.timeline.report(when.tick(), What::Warn(Diagnostic { message, ..error }));
        }
    }

    fn refuse(&mut self, mode: fn(Box<Load>) -> Action, files: Files, requester: Requester, error: Diagnostic) {
        let mut tick = self.host().tick();
        // At the last tick, where the recording stands, the same text might not fail.
        if !self.is_in_past() {
            let when = self.when_requested(requester);
            let entry = Entry::new(when, mode(Box::new(Load { files, seed: None })));
            self.journal.add(Entry { failed: Some(Box::new(error.clone())), ..entry });
            tick = when.tick();
        }
        self.timeline.report_failed_load(tick, error);
    }

    fn swap(&mut self, timeline: Timeline, event: Event) {
        self.collect();
        self.timeline = timeline;
        self.ended = false;
        self.pass_on_interest();
        self.settle_breakpoints();
        self.look_for_rewinds();
        self.events.push(event);
        if let Some(playback) = &mut self.playback {
            playback.forget_agreement();
        }
    }

    pub(super) fn time_of(&self, tick: u64) -> f64 {
        self.host().world().time_of(tick)
    }
}
