//! Moving along the timeline, and dropping its future.

use std::time::{Duration, Instant};

use super::rebuild::{Progress, Requester};
use super::{CheckpointCosts, Event, Mark, Session};
use crate::formats::files::Files;
use crate::host::Input;
use crate::session::recording::{Action, Entry, When};

/// A move to another tick that has been played.
#[derive(Clone, Copy)]
pub(super) struct Jump {
    goal: u64,
    /// The tick from which it steps. `None` until it has set out.
    from: Option<u64>,
    began_in_past: bool,
    /// For a rewind, which drops the future, who asked for it.
    rewind_for: Option<Requester>,
}

impl Session {
    /// Begins to go to any tick that has been played, in silence. It needs calls to [`work`](Self::work).
    ///
    /// Nothing is lost: from there, [`step`](Self::step) plays the same inputs and saves again, with their reports.
    /// Only a new input or save drops the future, and the files of the last tick are then applied as a save.
    ///
    /// ```
    /// use ruleyard_lua::{Files, Input, Plan, Session, Setup};
    /// use std::time::Duration;
    ///
    /// let files = Files::in_memory("a.lua", [("a.lua".into(), "world:key('a', function() log('a') end)".into())]);
    /// let mut session = Session::open(Plan::new(Setup::new(files)))?;
    /// session.start();
    /// (0..10).for_each(|_| session.step());
    /// session.send(Input::Key("a".into()));
    /// (0..10).for_each(|_| session.step());
    /// let hash = session.host().hash();
    ///
    /// session.go_to(5);
    /// session.work(Duration::MAX);
    /// assert_eq!((session.host().tick(), session.latest_tick()), (5, 20));
    /// (0..15).for_each(|_| session.step());
    /// assert_eq!(session.host().hash(), hash);
    /// # Ok::<(), ruleyard_lua::Diagnostic>(())
    /// ```
    pub fn go_to(&mut self, tick: u64) {
        self.begin_jump(tick.min(self.latest_tick()), None);
    }

    /// Begins to go back to `tick`, and to drop all that came after it. Saves made since then are applied to it again.
    pub fn rewind(&mut self, tick: u64) {
        self.begin_jump(tick.min(self.host().tick()), Some(Requester::User));
    }

    /// The last tick that has been played. The world stands there unless it has [gone back](Self::go_to).
    pub fn latest_tick(&self) -> u64 {
        self.timeline.latest_tick()
    }

    /// That tick's time.
    #[doc(hidden)]
    pub fn latest_time(&self) -> f64 {
        self.timeline.present().map_or_else(|| self.host().time(), |present| present.time)
    }

    /// The first tick at or after a time, by the rates that the run has had.
    pub fn tick_at(&self, seconds: f64) -> u64 {
        self.timeline.clock.tick_at(seconds).unwrap_or_else(|| self.host().tick_at(seconds))
    }

    /// Whether the world stands before the last tick that has been played.
    pub fn is_in_past(&self) -> bool {
        self.timeline.present().is_some()
    }

    /// The ticks that have this mark, in order, those of the future too. What is done between ticks marks the next.
    #[doc(hidden)]
    pub fn marks(&self, mark: Mark) -> &[u64] {
        self.timeline.marks.of(mark)
    }

    #[doc(hidden)]
    pub fn checkpoint_costs(&self) -> CheckpointCosts {
        self.timeline.checkpoint_costs()
    }

    /// The tick that a rewind, or a [`go_to`](Self::go_to), is heading for.
    pub fn rewinding_to(&self) -> Option<u64> {
        self.jump.map(|jump| jump.goal)
    }

    pub(super) fn latest_files(&self) -> Files {
        self.timeline.present().map_or_else(|| self.host().files(), |present| present.files.clone())
    }

    pub(super) fn begin_jump(&mut self, goal: u64, rewind_for: Option<Requester>) {
        let scripted = matches!(rewind_for, Some(Requester::Script(_)));
        if self.timeline.can_go_back() && (scripted || !self.is_scripted_work()) {
            let began_in_past = self.jump.map_or_else(|| self.is_in_past(), |jump| jump.began_in_past);
            self.rebuild = None;
            self.jump = Some(Jump { goal, from: None, began_in_past, rewind_for });
        }
    }

    pub(super) fn is_scripted_jump(&self) -> bool {
        self.jump.is_some_and(|jump| matches!(jump.rewind_for, Some(Requester::Script(_))))
    }

    pub(super) fn jump_progress(&self) -> Option<Progress> {
        let Jump { goal, from, .. } = self.jump?;
        let done = from.map_or(0, |from| self.host().tick().saturating_sub(from));
        Some(Progress { done, total: goal.saturating_sub(from.unwrap_or(0)) })
    }

    pub(super) fn work_on_jump(&mut self, budget: Duration) {
        let began = Instant::now();
        self.collect();
        let Some(jump) = &mut self.jump else { return };
        let Jump { goal, rewind_for, .. } = *jump;
        if jump.from.is_none() {
            match rewind_for {
                None if goal == self.timeline.latest_tick() => self.timeline.return_to_present(),
                _ => self.timeline.approach(goal, !matches!(rewind_for, Some(Requester::Script(_)))),
            }
            jump.from = Some(self.timeline.host.tick());
        }
        self.timeline.host.keep_unreported_combat(false);
        self.timeline.host.set_interest(self.silent_interest());
        while self.host().tick() < goal {
            self.timeline.step(Some(goal));
            self.timeline.reports.clear();
            if began.elapsed() >= budget {
                break;
            }
        }
        self.pass_on_interest();
        if self.host().tick() >= goal {
            self.arrive(rewind_for);
        }
        self.after_change();
    }

    fn arrive(&mut self, rewind_for: Option<Requester>) {
        self.jump = None;
        self.settle_breakpoints();
        match rewind_for {
            Some(requester) => self.branch(requester),
            None => self.events.push(Event::WentTo { tick: self.host().tick() }),
        }
    }

    /// Gives up the user's jump. One that left the last tick goes back there, and any other stops where it is.
    pub(super) fn cancel_jump(&mut self) {
        if !self.is_scripted_jump()
            && let Some(jump) = self.jump.take()
            && !jump.began_in_past
        {
            self.timeline.return_to_present();
        }
    }

    /// Makes this tick the last, under the rules that the last one had.
    pub(super) fn branch(&mut self, requester: Requester) {
        let latest = self.drop_future(requester).filter(|latest| !latest.is(&self.host().files()));
        // A recording holds that save as a line of its own.
        if let Some(files) = latest.filter(|_| self.playback.is_none()) {
            self.deliver(When::After(self.host().tick()), Input::Reload(files));
            self.collect();
        }
    }

    /// Makes this tick the last, if it is not, and gives the files of the one that was.
    pub(super) fn drop_future(&mut self, requester: Requester) -> Option<Files> {
        self.collect();
        let (left, future) = self.timeline.drop_future()?;
        let to = self.host().tick();
        self.journal.add(Entry::new(When::After(left.tick), Action::Rewind(to)));
        self.events.push(Event::Rewound { from: left.tick, time: left.time, to });
        self.ended = false;
        self.feed.seek(&self.timeline.host);
        if let Some(playback) = &mut self.playback {
            playback.forget_agreement();
            if requester == Requester::User {
                playback.play_again(future.into_iter().filter(|logged| logged.recorded).map(|logged| logged.entry));
            }
        }
        Some(left.files)
    }
}
