//! Playing a recording in silence, and going on live from its last tick.

use std::time::{Duration, Instant};

use super::feed::Feed;
use super::{Event, Length, Session};
use crate::diagnostic::Diagnostic;
use crate::engine::report::{Report, What};
use crate::formats::files::Files;
use crate::host::Input;
use crate::session::recording::When;

/// What takes effect once the recording has been played.
pub(super) struct Continuing {
    pub files: Files,
    pub feed: Feed,
    pub length: Option<Length>,
    /// Whether the `start` report has gone out, which is all that does.
    pub started: bool,
    pub when_caught_up: Option<Box<dyn FnOnce() -> Result<(), Diagnostic>>>,
}

impl Continuing {
    pub(super) fn passes(&mut self, report: &Report) -> bool {
        matches!(report.what, What::Start { .. }) && !std::mem::replace(&mut self.started, true)
    }
}

impl Session {
    /// Whether the recording that it [continues](super::Plan::continuing) is still being played.
    pub fn is_catching_up(&self) -> bool {
        self.continuing.is_some()
    }

    /// Has `work` done once the whole of that recording has been played, and [recorded](Self::record) anew. If that
    /// never comes to be, it is not done.
    #[doc(hidden)]
    pub fn when_caught_up(&mut self, work: impl FnOnce() -> Result<(), Diagnostic> + 'static) {
        if let Some(continuing) = &mut self.continuing {
            continuing.when_caught_up = Some(Box::new(work));
        }
    }

    pub(super) fn catch_up(&mut self, budget: Duration) {
        let began = Instant::now();
        while !self.has_run_out() {
            if self.waiting() {
                self.work_on_world(budget);
            } else {
                self.advance();
            }
            let swap = |event: &Event| {
                matches!(event, Event::Rewound { .. } | Event::Replayed { .. } | Event::Restarted { .. })
            };
            self.events.retain(|event| !swap(event));
            if began.elapsed() >= budget {
                return;
            }
        }
        self.go_live();
    }

    pub(super) fn go_live(&mut self) {
        let Some(Continuing { files, feed, length, when_caught_up, .. }) = self.continuing.take() else { return };
        let tick = self.host().tick();
        let is_whole = self.playback.take().is_some_and(|playback| playback.is_over(tick));
        self.began = (tick, self.host().time());
        self.length = length;
        self.feed = feed;
        self.feed.skip_past(&self.timeline.host);
        self.pass_on_interest();
        self.events.push(Event::Continued { tick, time: self.began.1 });

        let recorded = self.host().files();
        self.attempt = files.fresh();
        let same = recorded.stores_what_is_in(&self.attempt);
        recorded.fall_back_on(self.attempt.clone());
        if !same {
            self.attempt = files.fresh();
            self.deliver(When::After(tick), Input::Reload(self.attempt.clone()));
        }
        if self.host().finished() {
            let problem = Diagnostic::new("this game had ended by `world:finish`, so there is no more to play");
            self.timeline.report(tick, What::Warn(problem.help("start anew, or go back in the dashboard")));
        }
        self.collect();
        self.follow_files();
        if let Some(work) = when_caught_up.filter(|_| is_whole && self.journal.is_recording()) {
            self.events.extend(work().err().map(Event::WriteFailed));
        }
    }
}
