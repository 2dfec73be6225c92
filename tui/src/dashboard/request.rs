//! What the screen asks of the simulation: the part of the world to describe, and things to do.

use std::collections::BTreeSet;
use std::time::Duration;

use glam::DVec2;

use super::frame::Anchor;
use super::pane::{Pane, PerPane};

/// The console's lines that are for the dashboard start with one of these.
pub const SLASH_COMMANDS: &[&str] = &["/why", "/goto", "/break", "/peek"];

/// One message to the simulation. Frames echo `serial`, which tells the screen what they already reflect.
#[derive(Clone, Debug)]
pub struct Message {
    pub serial: u64,
    pub request: Request,
    pub command: Option<Command>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    Key(String),
    /// A key that stays down until its release.
    Hold(String),
    Release(Vec<String>),
    Click {
        room: String,
        at: DVec2,
    },
    Lua(String),
    Say {
        channel: i64,
        text: String,
    },
    Pause(bool),
    Speed(Speed),
    Step,
    /// Moves by this many ticks, backwards if negative.
    Seek(i64),
    GoTo(Destination),
    /// Opens or closes the profile.
    Profile(bool),
    /// Asks why, or with `None` puts the answer away.
    Why(Option<Asked>),
    /// Says in the header what has failed, and why.
    Failed(&'static str, String),
    Replay,
    Restart,
    SaveRecording,
    /// Cancels long work, or else puts away the error.
    Dismiss,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Asked {
    /// The WHAT of `ruleyard why`, up to the tick on screen.
    What(String),
    /// A row of a log, by its number.
    Entry(Pane, u64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Destination {
    /// The run plays on to it, if it has yet to come.
    Tick(u64),
    /// This tick, or the last that has been played.
    Played(u64),
    PreviousMark,
    NextMark,
}

/// What is on screen, and so all that a frame has to hold.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Request {
    /// The path of the selected thing. Unlike an id, it outlasts a rewind or a restart.
    pub selected: Option<String>,
    pub panes: PerPane<Query>,
    /// The columns and rows inside each pane that is showing.
    pub sizes: PerPane<Option<(u16, u16)>>,
    pub map: MapQuery,
    /// How long a stretch the chart shows, if that has been chosen. Infinite is the whole run.
    pub chart_seconds: Option<f64>,
    /// The tables that are open in the Inspector, such as `data.bag`. They stay open from one thing to the next.
    pub open_tables: BTreeSet<String>,
    pub timeline_columns: u16,
    /// The console's line, while it is open.
    pub completing: Option<String>,
}

/// Which rows a pane wants.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Query {
    /// The row under the cursor, which the cursor stays on as rows come and go.
    pub anchor: Option<Anchor>,
    /// Where the cursor is if there is no such row. Without either it is at the top of a list, or the end of a log.
    pub position: Option<usize>,
    pub filter: String,
    pub sort: Sort,
    /// Leaves out the rows that do not concern the selected thing.
    pub only_selected: bool,
}

impl Query {
    /// For a log, whether it follows its end.
    pub fn is_at_end(&self) -> bool {
        self.anchor.is_none() && self.position.is_none()
    }

    /// Whether it may leave rows out.
    pub fn is_narrowed(&self) -> bool {
        !self.filter.is_empty() || self.only_selected
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Sort {
    #[default]
    Age,
    Name,
    Value,
}

impl Sort {
    pub fn next(self) -> Self {
        match self {
            Self::Age => Self::Name,
            Self::Name => Self::Value,
            Self::Value => Self::Age,
        }
    }
}

/// What the map looks at. Whatever is left out is chosen to fit.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MapQuery {
    pub view: MapView,
    pub room: Option<String>,
    pub centre: Option<DVec2>,
    /// Columns to a metre.
    pub scale: Option<f64>,
    /// Keeps the selected object in the middle.
    pub follow: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum MapView {
    #[default]
    Room,
    Unfolded,
    AsSeen,
}

impl MapView {
    pub fn next(self) -> Self {
        match self {
            Self::Room => Self::Unfolded,
            Self::Unfolded => Self::AsSeen,
            Self::AsSeen => Self::Room,
        }
    }
}

/// Simulated seconds to a real one. Infinite is flat out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Speed(pub f64);

impl Speed {
    /// From 1/8 to about an hour in a twentieth of a second.
    fn steps() -> impl DoubleEndedIterator<Item = f64> {
        (-3..=16).map(|power| 2_f64.powi(power)).chain([f64::INFINITY])
    }

    /// The real time that a tick takes at this speed.
    pub fn tick_length(self, rate: f64) -> Duration {
        const A_DAY: f64 = 86_400.0;
        Duration::from_secs_f64((1.0 / (rate * self.0)).clamp(0.0, A_DAY))
    }

    /// `achieved` is the speed reached, if that is less. Past that, only flat out is any faster.
    pub fn faster(self, achieved: Option<f64>) -> Self {
        let next = Self::steps().find(|&step| step > self.0).filter(|_| achieved.is_none());
        Self(next.unwrap_or(f64::INFINITY))
    }

    /// From flat out, it goes to a speed that can be reached.
    pub fn slower(self, achieved: Option<f64>) -> Self {
        let from = achieved.filter(|_| self.0.is_infinite()).map_or(self.0, |achieved| achieved.max(2.0));
        Self::steps().rfind(|&step| step < from).map_or(self, Self)
    }
}

impl Default for Speed {
    fn default() -> Self {
        Self(1.0)
    }
}
