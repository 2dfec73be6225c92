//! All that the screen knows.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use glam::DVec2;
use ratatui::layout::{Position, Rect};

use super::frame::{Anchor, Camera, Frame, Pace};
use super::keyboard::Keyboard;
use super::keys::{self, Action};
use super::layout::Layout;
use super::pane::{Pane, PerPane};
use super::prompt::{Console, Prompt};
use super::request::{Command, MapQuery, Message, Query, Request};
use super::theme::Theme;

#[derive(Debug)]
pub struct Model {
    pub theme: Theme,
    pub area: Rect,
    pub frame: Frame,
    /// The real time at which it is drawn.
    pub now: Instant,
    /// Runs ahead of the frame's, so that a key shows at once even while a slow tick holds the simulation.
    pub pace: Pace,
    /// No frame has come for longer than a tick should take.
    pub stalled: bool,
    /// The most rows that each pane has had since the last load, so that the layout holds still as things come and go.
    pub demand: PerPane<usize>,
    /// Every pane, the focused one first and then by how lately it was. Of panes that share a slot, the first shows.
    pub recent: Vec<Pane>,
    pub zoomed: bool,
    pub mode: Mode,
    pub selected: Option<String>,
    pub queries: PerPane<Query>,
    pub map: MapQuery,
    pub chart_seconds: Option<f64>,
    pub open_tables: BTreeSet<String>,
    pub room_colors: bool,
    pub console: Console,
    /// The keys that the scenario binds go to it.
    pub playing: bool,
    /// The scenario's key that was pressed last, until the simulation has taken it.
    pub pressed: Option<String>,
    pub keyboard: Keyboard,
    pub mouse: bool,
    /// Where a drag on the map has got to.
    pub drag: Option<Position>,
    /// Whether a drag on the timeline is under way.
    pub scrubbing: bool,
    pub drawn: Drawn,
    /// The terminal may hold something other than what was last drawn.
    pub needs_redraw: bool,
    pub suspending: bool,
    /// The file and the line for which an editor is to have the terminal.
    pub editing: Option<(PathBuf, u32)>,
    pub quitting: bool,
    sent: Request,
    serial: u64,
}

#[derive(Debug, Default)]
pub enum Mode {
    #[default]
    Watching,
    Console,
    Filter(Prompt),
    Help {
        scroll: usize,
    },
    SaveReport {
        scroll: usize,
    },
}

/// What drawing found out: where things are, for the mouse, and how far each list has scrolled.
#[derive(Debug, Default)]
pub struct Drawn {
    /// Later ones lie over earlier ones.
    pub targets: Vec<(Rect, Target)>,
    pub tops: PerPane<usize>,
    /// How many rows each list had room for.
    pub heights: PerPane<usize>,
    pub map: Rect,
    pub timeline: Rect,
    /// How many lines of the help, or of a save's report, do not fit.
    pub overflow: usize,
    pub cursor: Option<Position>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Target {
    Pane(Pane),
    Row(Pane, usize),
    Thing(Pane, String),
    Button(Action),
    Timeline,
}

impl Model {
    pub fn new(theme: Theme, area: Rect) -> Self {
        Self {
            theme,
            area,
            frame: Frame::default(),
            now: Instant::now(),
            pace: Pace::default(),
            stalled: false,
            demand: PerPane::default(),
            recent: Pane::ALL.to_vec(),
            zoomed: false,
            mode: Mode::default(),
            selected: None,
            queries: PerPane::default(),
            map: MapQuery::default(),
            chart_seconds: None,
            open_tables: BTreeSet::new(),
            room_colors: false,
            console: Console::default(),
            playing: true,
            pressed: None,
            keyboard: Keyboard::default(),
            mouse: true,
            drag: None,
            scrubbing: false,
            drawn: Drawn::default(),
            needs_redraw: false,
            suspending: false,
            editing: None,
            quitting: false,
            sent: Request::default(),
            serial: 0,
        }
    }

    pub fn focus(&self) -> Pane {
        self.recent[0]
    }

    pub fn set_focus(&mut self, pane: Pane) {
        self.recent.retain(|other| *other != pane);
        self.recent.insert(0, pane);
    }

    /// Whether a pane has rows, and so gets space. Events always has: it is where `log` writes.
    pub fn offers(&self, pane: Pane) -> bool {
        self.demand[pane] > 0 || pane == Pane::Events
    }

    /// Whether a key goes to the scenario now.
    pub fn scenario_takes(&self, key: &str) -> bool {
        self.scenario_key(key).is_some()
    }

    /// The scenario's key that a key stands for now. A letter takes both cases, unless the other is bound too.
    pub fn scenario_key(&self, key: &str) -> Option<&str> {
        let bound = |key: &str| self.frame.keys.iter().map(|bound| bound.key.as_str()).find(|bound| *bound == key);
        bound(key).or_else(|| bound(&keys::in_other_case(key)?)).filter(|_| self.gives_keys())
    }

    /// While a chain is being read, an arrow is for its rows. Sent to the scenario, it could drop the future.
    pub fn gives_keys(&self) -> bool {
        self.playing && !(self.focus() == Pane::Why && self.pace.paused)
    }

    /// How long a tick should take, while one is awaited.
    pub fn tick_length(&self) -> Option<Duration> {
        let running = !self.pace.paused && !self.stalled && !self.frame.status.ended && self.frame.status.loads > 0;
        running.then(|| self.pace.speed.tick_length(self.frame.status.rate))
    }

    /// How long ago the last notice was given, in real time.
    pub fn notice_age(&self) -> Option<Duration> {
        Some(self.now.saturating_duration_since(self.frame.status.notice.as_ref()?.made))
    }

    /// Selects a thing everywhere: each list moves to it, or to its nearest relation there.
    pub fn select(&mut self, path: &str) {
        if self.selected.as_deref() == Some(path) {
            return;
        }
        self.selected = Some(path.to_owned());
        self.map.room = None;
        for pane in Pane::ALL.into_iter().filter(|pane| pane.lists_things()) {
            self.queries[pane].position = self.cursor(pane);
            self.queries[pane].anchor = Some(Anchor::Path(path.to_owned()));
        }
        let inspector = &mut self.queries[Pane::Inspector];
        inspector.anchor = None;
        inspector.position = None;
    }

    /// The row under a pane's cursor. A log that follows its end has none.
    pub fn cursor(&self, pane: Pane) -> Option<usize> {
        let window = self.frame.window(pane)?;
        let query = &self.queries[pane];
        let anchored = query.anchor.as_ref().and_then(|anchor| window.position_of(anchor));
        let position = anchored.or(query.position).or((!pane.is_log()).then_some(window.cursor))?;
        Some(position.min(window.total.checked_sub(1)?))
    }

    /// The map's camera as it is wanted now, which the last frame may not have caught up with.
    pub fn camera(&self, area: Rect) -> Camera {
        let framed = self.frame.map.as_ref().map(|map| map.camera).unwrap_or_default();
        Camera {
            centre: self.map.centre.unwrap_or(framed.centre),
            scale: self.map.scale.unwrap_or(framed.scale),
            width: area.width.into(),
            height: usize::from(area.height) * 2,
        }
    }

    /// The point of the map in the middle of a cell of the screen.
    pub fn map_point(&self, cell: Position) -> DVec2 {
        let area = self.drawn.map;
        let (column, row) = (f64::from(cell.x) - f64::from(area.x), f64::from(cell.y) - f64::from(area.y));
        self.camera(area).unproject(DVec2::new(column + 0.5, row * 2.0 + 1.0))
    }

    /// The message for the simulation, if there is a command or the screen now wants something else.
    pub fn message(&mut self, command: Option<Command>) -> Option<Message> {
        let mut sizes = PerPane::default();
        let layout = Layout::of(self);
        for slot in &layout.slots {
            sizes[slot.showing] = Some((slot.inner().width, slot.inner().height));
        }
        let request = Request {
            selected: self.selected.clone(),
            panes: self.queries.clone(),
            sizes,
            map: self.map.clone(),
            chart_seconds: self.chart_seconds,
            open_tables: self.open_tables.clone(),
            timeline_columns: layout.timeline_bar().width,
            completing: matches!(self.mode, Mode::Console).then(|| self.console.prompt.text().to_owned()),
        };
        if command.is_none() && request == self.sent {
            return None;
        }
        self.serial += 1;
        self.sent = request.clone();
        Some(Message { serial: self.serial, request, command })
    }

    /// Takes a new frame, and from it whatever the screen has not changed since asking.
    pub fn receive(&mut self, frame: Frame) {
        let first = self.frame.status.loads == 0;
        let reloaded = frame.status.loads != self.frame.status.loads;
        self.frame = frame;
        self.stalled = false;
        for pane in Pane::ALL {
            let floor = if reloaded || matches!(pane, Pane::Profile | Pane::Why) { 0 } else { self.demand[pane] };
            self.demand[pane] = self.frame.row_counts[pane].max(floor);
        }
        if first || (reloaded && !self.offers(self.focus())) {
            let preferred = [Pane::Sensors, Pane::Params, Pane::Map].into_iter().find(|pane| self.offers(*pane));
            self.set_focus(preferred.unwrap_or(Pane::Events));
        }
        if first || self.frame.serial == self.serial {
            self.pace = self.frame.status.pace;
            self.pressed = None;
            self.settle_cursors();
        }
        if self.console.wants_completion {
            self.console.complete(&self.frame.completions);
        }
    }

    /// Ties each cursor to the row that the simulation found for it.
    fn settle_cursors(&mut self) {
        for pane in Pane::ALL {
            let query = &mut self.queries[pane];
            let placed = query.anchor.is_some() || query.position.is_some();
            let Some(window) = self.frame.window(pane).filter(|_| placed) else { continue };
            let Some(key) = window.key(window.cursor) else { continue };
            let jumped = query.anchor.is_none();
            query.anchor = Some(key.anchor.clone());
            query.position = Some(window.cursor);
            // A jump past the rows at hand could not select anything until now.
            if let Some(subject) = key.subject.clone().filter(|_| jumped && pane.lists_things()) {
                self.select(&subject);
            }
        }
    }
}
