//! What a session tells its driver.

use crate::diagnostic::Diagnostic;
use crate::engine::report::Report;

/// What a session tells its driver.
#[derive(Debug)]
#[non_exhaustive]
#[expect(clippy::large_enum_variant, reason = "nearly every event is a report, which a box would only slow")]
pub enum Event {
    /// Something happened in the world.
    Report(Report),
    /// The world now stands at this tick, where [`go_to`](super::Session::go_to) sent it.
    #[non_exhaustive]
    WentTo {
        /// The tick.
        tick: u64,
    },
    /// The world goes on from an earlier tick, and what came after that has been dropped.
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
    /// A stretch of the past that was played again came out otherwise than it was. Further on, the world is put back
    /// as it was, unless the future is dropped first.
    #[non_exhaustive]
    Diverged {
        /// The first tick known to differ.
        tick: u64,
        /// That tick and what else is known, in words.
        message: String,
    },
    /// The recording that the run continues has been played, and the run is now live.
    #[non_exhaustive]
    Continued {
        /// Its last tick.
        tick: u64,
        /// That tick's time.
        time: f64,
    },
    /// A [breakpoint](super::Session::add_breakpoint) has turned true.
    #[doc(hidden)]
    #[non_exhaustive]
    Break {
        /// The tick after which it did.
        tick: u64,
        /// That tick's time.
        time: f64,
        /// Its expression.
        lua: String,
    },
    /// A breakpoint has failed, and is switched off.
    #[doc(hidden)]
    #[non_exhaustive]
    BreakFailed {
        /// The tick after which it did.
        tick: u64,
        /// That tick's time.
        time: f64,
        /// Why.
        error: Diagnostic,
    },
    /// The recording or the combat log could not be written, and has stopped.
    WriteFailed(Diagnostic),
}
