//! What a driver works out from a run, and wants as it was after going back.

use std::any::Any;

use crate::engine::report::Report;
use crate::host::Host;

/// Logs, totals and the like. A session copies its follower with each checkpoint and tells it of every tick, those
/// played in silence too, so it always holds what led up to the tick at which the world stands.
#[doc(hidden)]
pub trait Follower: Any {
    /// Takes in a tick, or something done between ticks.
    fn follow(&mut self, host: &Host, reports: &[Report]);

    /// A copy, for a checkpoint.
    fn copy(&self) -> Box<dyn Follower>;

    /// One that has followed nothing, for a world that starts over.
    fn empty(&self) -> Box<dyn Follower>;

    /// About how much memory it holds. What several copies share counts for each in equal parts.
    fn bytes(&self) -> usize;
}
