//! One picture of a run, as plain data. It holds only what is on screen, so its size does not grow with the world.

mod map;
mod rows;
mod timeline;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use ruleyard_lua::{Changes, Diagnostic};

pub use map::{AreaStyle, Camera, Extent, Ground, Label, MAX_FIT_SCALE, MapFrame, Mark, Marker, Patch, Pixel};
pub use rows::*;
pub use timeline::Timeline;

use super::pane::{Pane, PerPane};
use super::request::Speed;

#[derive(Clone, Debug, Default)]
pub struct Frame {
    /// Of the last message that this frame reflects.
    pub serial: u64,
    pub status: Status,
    pub timeline: Timeline,
    /// How many rows each pane has before any filter, on screen or not. A pane with none gives up its room.
    pub row_counts: PerPane<usize>,
    /// The names and values of `world:show`.
    pub shown: Vec<(String, String)>,
    pub keys: Vec<BoundKey>,
    pub map: Option<MapFrame>,
    /// Of every room, if there are few and all have bounds.
    pub room_extents: Vec<Extent>,
    pub sensors: Page<SensorRow>,
    pub sensing: Option<Sensing>,
    pub params: Page<ParamRow>,
    pub chart: Option<Chart>,
    pub breakdown: Option<Breakdown>,
    pub combat: Page<CombatRow>,
    pub totals: Totals,
    pub recap: Option<Recap>,
    pub events: Page<EventRow>,
    /// While Events follows its end: the last lines that the scenario logged, oldest first, with their positions.
    pub logged: Vec<(usize, EventRow)>,
    pub logic: Page<GadgetRow>,
    pub timers: Page<TimerRow>,
    pub objects: Page<ObjectRow>,
    pub inspector: Page<InspectorRow>,
    pub inspected: Option<Inspected>,
    pub profile: Page<ProfileRow>,
    /// How many ticks the profile has timed, and their seconds.
    pub profiled: (u64, f64),
    pub why: Page<LinkRow>,
    /// What the Why pane explains.
    pub asked: String,
    /// The script's folder, if it is on disk.
    pub folder: Option<PathBuf>,
    pub problem: Option<Problem>,
    pub last_save: Option<Arc<Save>>,
    pub transcript: Vec<Exchange>,
    /// A console line, and the whole lines that would complete it.
    pub completions: (String, Vec<String>),
}

impl Frame {
    /// The rows that a pane holds. The map has none.
    pub fn window(&self, pane: Pane) -> Option<&Window> {
        Some(match pane {
            Pane::Map => return None,
            Pane::Sensors => &self.sensors.window,
            Pane::Params => &self.params.window,
            Pane::Combat => &self.combat.window,
            Pane::Events => &self.events.window,
            Pane::Logic => &self.logic.window,
            Pane::Timers => &self.timers.window,
            Pane::Objects => &self.objects.window,
            Pane::Inspector => &self.inspector.window,
            Pane::Profile => &self.profile.window,
            Pane::Why => &self.why.window,
        })
    }
}

#[derive(Clone, Debug, Default)]
pub struct Status {
    pub script: String,
    pub title: Option<String>,
    pub tick: u64,
    pub time: f64,
    pub rate: f64,
    pub seed: u64,
    pub pace: Pace,
    /// The speed really reached, when the simulation is flat out or cannot keep up.
    pub achieved: Option<f64>,
    /// What takes the time, while it cannot keep up.
    pub slowest: Option<String>,
    pub is_playback: bool,
    pub breakpoints: usize,
    pub ended: bool,
    /// What is being built aside, and the share that is done.
    pub work: Option<(&'static str, f64)>,
    pub notice: Option<Notice>,
    /// Counts the loads, since each may change what the scenario has. It is 0 until one has succeeded.
    pub loads: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Pace {
    pub paused: bool,
    pub speed: Speed,
}

/// The last thing that was done to the run, for the header.
#[derive(Clone, Debug)]
pub struct Notice {
    pub tone: Tone,
    pub what: String,
    pub detail: String,
    pub made: Instant,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tone {
    #[default]
    Plain,
    Quiet,
    Good,
    Warning,
    Bad,
}

#[derive(Clone, Debug)]
pub struct Problem {
    pub headline: &'static str,
    pub diagnostic: Diagnostic,
}

/// A save that was merged into the run.
#[derive(Debug)]
pub struct Save {
    pub time: f64,
    pub changes: Changes,
}

/// A key that the scenario listens for.
#[derive(Clone, Debug)]
pub struct BoundKey {
    pub key: String,
    pub label: Option<String>,
}

/// A console line and its answer.
#[derive(Clone, Debug)]
pub struct Exchange {
    pub line: String,
    pub answer: Result<String, String>,
}

/// The rows of a list that lie around its cursor.
#[derive(Clone, Debug)]
pub struct Page<T> {
    pub window: Window,
    pub rows: Vec<T>,
}

impl<T> Default for Page<T> {
    fn default() -> Self {
        Self { window: Window::default(), rows: Vec::new() }
    }
}

/// Where a page lies in its list, and what its rows stand for.
#[derive(Clone, Debug, Default)]
pub struct Window {
    /// The length of the list, once filtered.
    pub total: usize,
    pub first: usize,
    pub cursor: usize,
    pub keys: Vec<RowKey>,
}

impl Window {
    pub fn key(&self, position: usize) -> Option<&RowKey> {
        self.keys.get(position.checked_sub(self.first)?)
    }

    pub fn position_of(&self, anchor: &Anchor) -> Option<usize> {
        self.keys.iter().position(|key| key.anchor == *anchor).map(|at| self.first + at)
    }
}

#[derive(Clone, Debug)]
pub struct RowKey {
    pub anchor: Anchor,
    /// The path of the thing that choosing this row selects.
    pub subject: Option<String>,
    /// Whether the row concerns the selected thing.
    pub related: bool,
    /// For a row of a log or of a chain, the first tick at which the world shows it.
    pub tick: Option<u64>,
    /// The table that choosing this row opens or shuts.
    pub table: Option<String>,
    /// The field that the row shows, as `ruleyard why` names it.
    pub field: Option<String>,
    /// The file and the line that an editor opens for it.
    pub line: Option<(Arc<str>, u32)>,
}

impl RowKey {
    pub fn new(anchor: Anchor) -> Self {
        Self { anchor, subject: None, related: false, tick: None, table: None, field: None, line: None }
    }
}

/// What makes a row the same row from one frame to the next.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Anchor {
    Path(String),
    Entry(u64),
}
