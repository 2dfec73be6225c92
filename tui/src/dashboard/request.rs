//! What the screen asks of the simulation: the part of the world to describe, and things to do.

use std::time::Duration;

use glam::DVec2;

use super::frame::Anchor;
use super::pane::PerPane;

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
    Replay,
    Restart,
    SaveRecording,
    /// Cancels a replay that is being built, or else puts away the error.
    Dismiss,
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
    const STEPS: [f64; 11] = [0.125, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0, 32.0, 64.0, f64::INFINITY];

    /// The real time that a tick takes at this speed.
    pub fn tick_length(self, rate: f64) -> Duration {
        const A_DAY: f64 = 86_400.0;
        Duration::from_secs_f64((1.0 / (rate * self.0)).clamp(0.0, A_DAY))
    }

    pub fn faster(self) -> Self {
        Self::STEPS.into_iter().find(|&step| step > self.0).map_or(self, Self)
    }

    pub fn slower(self) -> Self {
        Self::STEPS.into_iter().rfind(|&step| step < self.0).map_or(self, Self)
    }
}

impl Default for Speed {
    fn default() -> Self {
        Self(1.0)
    }
}
