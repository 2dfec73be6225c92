//! Where each pane goes. Panes with nothing to show get no room, and those that do not fit become tabs of another.

use ratatui::layout::{Margin, Rect};

use super::model::{Mode, Model};
use super::pane::Pane;
use super::request::MapView;
use super::view;

/// The smallest window that shows anything but its own size.
pub const MIN_SIZE: (u16, u16) = (40, 10);
/// Below this the panes are tabs of one slot.
const MIN_SPLIT_SIZE: (u16, u16) = (64, 12);
/// From this width there is a third column, and the two logs sit side by side.
const WIDE: u16 = 150;
/// With less left over, the other panes are tabs of one slot.
const MIN_HEIGHT_ABOVE_WHY: u16 = 18;
const BORDERS: u16 = 2;
/// For zooming in on a corridor.
const MIN_MAP_ROWS: u16 = 5;
/// The height that Combat grows to while it is being read.
const STUDY_HEIGHT: u16 = 13;
/// A lower window needs the timeline's row for its panes.
const MIN_TIMELINE_HEIGHT: u16 = 15;
/// For the time at its right end.
const TIMELINE_LABEL: u16 = 10;

#[derive(Debug, Default)]
pub struct Layout {
    pub header: Rect,
    pub shown: Rect,
    /// Empty if the window is too small.
    pub slots: Vec<Slot>,
    pub problem: Rect,
    pub console: Rect,
    pub timeline: Rect,
    pub footer: Rect,
}

/// An area of the screen, and the panes that are its tabs.
#[derive(Debug)]
pub struct Slot {
    pub area: Rect,
    pub tabs: Vec<Pane>,
    pub showing: Pane,
}

impl Slot {
    pub fn inner(&self) -> Rect {
        self.area.inner(Margin::new(1, 1))
    }
}

impl Layout {
    pub fn of(model: &Model) -> Self {
        let mut rest = model.area;
        if rest.width < MIN_SIZE.0 || rest.height < MIN_SIZE.1 {
            return Self::default();
        }
        let header = take_top(&mut rest, 1);
        let footer = take_bottom(&mut rest, 1);
        let timeline = take_bottom(&mut rest, u16::from(model.area.height >= MIN_TIMELINE_HEIGHT));
        let shown = take_top(&mut rest, view::shown_height(model).min(model.area.height / 10));
        let console_height = if matches!(model.mode, Mode::Console) { (rest.height / 4).clamp(3, 10) } else { 0 };
        let console = take_bottom(&mut rest, console_height);
        let problem_height = view::problem_height(model).min(rest.height.saturating_sub(3)).min(rest.height * 2 / 3);
        let problem = take_bottom(&mut rest, problem_height);
        let slots = arrange(model, rest)
            .into_iter()
            .filter_map(|(area, tabs)| {
                let showing = model.recent.iter().copied().find(|pane| tabs.contains(pane))?;
                Some(Slot { area, tabs, showing })
            })
            .collect();
        Self { header, shown, slots, problem, console, timeline, footer }
    }

    /// The part of the timeline that stands for ticks.
    pub fn timeline_bar(&self) -> Rect {
        Rect { x: self.timeline.x + 1, width: self.timeline.width.saturating_sub(2 + TIMELINE_LABEL), ..self.timeline }
    }
}

fn arrange(model: &Model, mut body: Rect) -> Vec<(Rect, Vec<Pane>)> {
    let offered = |panes: &[Pane]| -> Vec<Pane> {
        panes.iter().copied().filter(|pane| model.offers(*pane) || *pane == model.focus()).collect()
    };
    let mut all = offered(&Pane::ALL);
    if model.zoomed || body.width < MIN_SPLIT_SIZE.0 || body.height < MIN_SPLIT_SIZE.1 {
        return vec![(body, all)];
    }
    let mut placed = Vec::new();
    // A chain has long lines, and is read beside whatever else shows the tick that it has led to.
    if let Some(why) = all.pop_if(|pane| *pane == Pane::Why) {
        let height = wanted_height(model, why).min(body.height * 3 / 5);
        placed.push((take_bottom(&mut body, height), vec![why]));
        if body.height < MIN_HEIGHT_ABOVE_WHY {
            placed.push((body, all));
            return placed;
        }
    }
    let wide = body.width >= WIDE;
    let has_map = !offered(&[Pane::Map]).is_empty();
    let has_combat = !offered(&[Pane::Combat]).is_empty();
    let mut lists = offered(&[Pane::Sensors, Pane::Params, Pane::Logic, Pane::Timers]);
    let mut details = offered(&[Pane::Objects, Pane::Inspector, Pane::Profile]);

    let logs_height = match (has_map || !lists.is_empty(), has_combat && !wide) {
        (false, _) => body.height,
        (true, true) => (body.height * 2 / 5).max((body.height * 9 / 20).min(9)),
        (true, false) => (body.height * 3 / 10).max(5),
    };
    let studies_combat = has_combat && is_studying_combat(model);
    let logs_height = logs_height.max(if studies_combat { STUDY_HEIGHT.min(body.height * 2 / 3) } else { 0 });
    let mut logs = take_bottom(&mut body, logs_height);
    if wide && body.height > 0 && !details.is_empty() {
        let width = (body.width / 4).min(56);
        stack(model, take_right(&mut body, width), &std::mem::take(&mut details), &mut placed);
    }

    // Sensors and Params always keep a slot of their own; Logic and Timers do if there is room.
    let crowded = |lists: &[Pane]| match lists {
        [only] => has_map && *only == Pane::Timers,
        _ => lists.iter().map(|pane| wanted_height(model, *pane).min(12)).sum::<u16>() > body.height,
    };
    let mut spare = Vec::new();
    while crowded(&lists) {
        let Some(pane) = lists.pop_if(|pane| matches!(pane, Pane::Logic | Pane::Timers)) else { break };
        spare.insert(0, pane);
    }
    if has_map {
        let width = if lists.is_empty() { 0 } else { (body.width / 2).clamp(44, 80).min(body.width * 11 / 20) };
        stack(model, take_right(&mut body, width), &lists, &mut placed);
        let below = rows_below_map(model, body);
        let extra_panes = if spare.contains(&Pane::Logic) || details.is_empty() { &mut spare } else { &mut details };
        if below > 0 && !extra_panes.is_empty() {
            placed.push((take_bottom(&mut body, below), std::mem::take(extra_panes)));
        }
        details.insert(0, Pane::Map);
        placed.push((body, std::mem::take(&mut details)));
    } else {
        stack(model, body, &lists, &mut placed);
    }
    let mut with_events = [vec![Pane::Events], spare, details].concat();

    if has_combat && !wide && (logs.height < 8 || studies_combat) {
        with_events.insert(0, Pane::Combat);
        placed.push((logs, with_events));
    } else if has_combat {
        // Until the first hit, Combat has only a line to show.
        let quiet = model.demand[Pane::Combat] == 1;
        let (width, height) =
            (logs.width * 2 / 5, if quiet { logs.height.saturating_sub(3) } else { logs.height * 9 / 20 });
        let events = if wide { take_right(&mut logs, width) } else { take_bottom(&mut logs, height) };
        placed.extend([(logs, vec![Pane::Combat]), (events, with_events)]);
    } else {
        placed.push((logs, with_events));
    }
    placed
}

/// The rows of its column that the map can spare, if they are enough for another pane.
fn rows_below_map(model: &Model, column: Rect) -> u16 {
    let extents = model.frame.room_extents.iter().filter(|_| model.map.view == MapView::Room);
    let tallest = extents.map(|extent| extent.rows_within(column.width.saturating_sub(BORDERS))).max();
    let unused = tallest.map_or(0, |rows| column.height.saturating_sub(rows.max(MIN_MAP_ROWS).saturating_add(BORDERS)));
    // What cannot be measured is mostly wider than it is tall. A tall room is shrunk to the same shape.
    let beyond_usual = column.height.saturating_sub((column.width * 5 / 16).max(14));
    match (unused, beyond_usual) {
        (4.., _) | (_, 7..) => unused.max(beyond_usual),
        _ => 0,
    }
}

/// Whether Combat is being read through or filtered, and so needs room for its totals or for a recap.
fn is_studying_combat(model: &Model) -> bool {
    let is_narrowed = model.queries[Pane::Combat].is_narrowed();
    model.focus() == Pane::Combat
        && (is_narrowed || model.cursor(Pane::Combat).is_some() || model.frame.recap.is_some())
}

/// The height at which a pane shows all that it has.
fn wanted_height(model: &Model, pane: Pane) -> u16 {
    let rows = model.demand[pane].clamp(1, 200) as u16;
    BORDERS
        + match pane {
            Pane::Sensors => rows + 3,
            Pane::Params => rows + 4,
            Pane::Inspector => 18,
            _ => rows,
        }
}

/// Gives out a column's rows one at a time: first to the panes that still want more, then to those that can use more.
fn stack(model: &Model, mut column: Rect, panes: &[Pane], placed: &mut Vec<(Rect, Vec<Pane>)>) {
    let mut heights = vec![0_u16; panes.len()];
    for _ in 0..column.height {
        let claim = |at: &usize| {
            let pane = panes[*at];
            let height = heights[*at];
            let spare = height.saturating_sub(wanted_height(model, pane));
            match pane {
                _ if height < wanted_height(model, pane) => (0, height),
                Pane::Params => (1, spare / 3),
                Pane::Sensors | Pane::Inspector => (1, spare),
                _ => (2, spare),
            }
        };
        if let Some(neediest) = (0..panes.len()).min_by_key(claim) {
            heights[neediest] += 1;
        }
    }
    placed.extend(panes.iter().zip(heights).map(|(pane, height)| (take_top(&mut column, height), vec![*pane])));
}

pub fn take_top(area: &mut Rect, height: u16) -> Rect {
    let taken = Rect { height: height.min(area.height), ..*area };
    *area = Rect { y: taken.bottom(), height: area.height - taken.height, ..*area };
    taken
}

pub fn take_bottom(area: &mut Rect, height: u16) -> Rect {
    let height = height.min(area.height);
    area.height -= height;
    Rect { y: area.bottom(), height, ..*area }
}

pub fn take_right(area: &mut Rect, width: u16) -> Rect {
    let width = width.min(area.width);
    area.width -= width;
    Rect { x: area.right(), width, ..*area }
}
