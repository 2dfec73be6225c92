//! Moving along the timeline: by a jump over ticks that have been played, and by a skip over those that have not.

use ruleyard_lua::{CheckpointCosts, Mark};

use super::Simulation;
use crate::dashboard::frame::{Timeline, Tone};
use crate::dashboard::request::Destination;
use crate::events::clock;

/// Where several fall on one column, the first shows.
const MARKS: [Mark; 4] = [Mark::Error, Mark::Save, Mark::Input, Mark::Death];
/// A younger run fills the timeline from the left.
const MIN_SECONDS: f64 = 30.0;

impl Simulation {
    /// Where the run is, or will be once it has moved. Presses add up: each goes on from where the last was heading.
    pub(super) fn heading(&self) -> u64 {
        self.skip.map(|(_, to)| to).or(self.session.rewinding_to()).unwrap_or_else(|| self.session.host().tick())
    }

    pub(super) fn seek(&mut self, ticks: i64) {
        self.pace.paused |= ticks == -1;
        self.move_to(self.heading().saturating_add_signed(ticks));
    }

    /// Goes there, and stays.
    pub(super) fn go_to(&mut self, destination: Destination) {
        let now = self.heading();
        let marks = MARKS.iter().map(|mark| self.session.marks(*mark));
        let latest = self.session.latest_tick();
        let goal = match destination {
            Destination::Tick(tick) => tick,
            Destination::Played(tick) => tick.min(latest),
            Destination::PreviousMark => marks
                .filter_map(|ticks| ticks[..ticks.partition_point(|tick| *tick < now)].last())
                .max()
                .map_or(0, |tick| *tick),
            Destination::NextMark => {
                let next = marks.filter_map(|ticks| ticks.get(ticks.partition_point(|tick| *tick <= now))).min();
                next.map_or(latest, |tick| latest.min(*tick))
            }
        };
        self.pace.paused = true;
        self.stopped_by_error = false;
        self.move_to(goal);
    }

    fn move_to(&mut self, goal: u64) {
        if self.session.is_catching_up() {
            return;
        }
        let CheckpointCosts { kept, bytes, time } = self.session.checkpoint_costs();
        tracing::debug!(goal, kept, bytes, micros = time.as_micros(), "sets out, with these checkpoints");
        let latest = self.session.latest_tick();
        self.skip = (goal > latest).then_some((latest, goal));
        if goal < latest || self.session.is_in_past() || self.session.rewinding_to().is_some() {
            self.session.go_to(goal);
        }
    }

    /// Says what has been dropped, ahead of whatever dropped it.
    pub(super) fn announce_drop(&mut self, from: f64, to: f64) {
        let cause = self.feedback.notice.take().map(|notice| format!("; {} {}", notice.what, notice.detail));
        let detail = format!("{} to {}{}", clock(from), clock(to), cause.unwrap_or_default().trim_end());
        self.feedback.announce(Tone::Warning, "dropped the future", detail);
    }

    /// The whole run, in so many columns.
    pub(super) fn timeline(&self, columns: u16) -> Timeline {
        let session = &self.session;
        let latest = session.latest_tick();
        let last = session.last_tick().filter(|_| session.is_playback());
        let mut timeline = Timeline {
            latest,
            latest_time: session.latest_time(),
            reach: last.unwrap_or(0).max(latest),
            end: last.unwrap_or_else(|| session.tick_at(MIN_SECONDS)).max(latest).max(1),
            marks: vec![None; columns.into()],
        };
        for column in 0..timeline.marks.len() {
            let ticks = timeline.ticks_of(column);
            timeline.marks[column] = MARKS.into_iter().find_map(|mark| {
                let marked = session.marks(mark);
                let first = marked.get(marked.partition_point(|tick| *tick < ticks.start))?;
                // What was done after the last tick marks the next, which has not come.
                let is_last = ticks.contains(&latest) && *first == latest + 1;
                (*first < ticks.end.min(latest + 1) || is_last).then_some((mark, latest.min(*first)))
            });
        }
        timeline
    }
}
