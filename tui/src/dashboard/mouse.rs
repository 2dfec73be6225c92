//! What the mouse does: a click picks, the wheel scrolls or zooms, and a drag pans or scrubs.

use crossterm::event::{MouseButton, MouseEvent, MouseEventKind};
use glam::DVec2;
use ratatui::layout::Position;

use super::frame::Ground;
use super::keys::Action;
use super::model::{Mode, Model, Target};
use super::pane::Pane;
use super::request::{Command, Destination};
use super::update::{act, go_to, move_cursor, place_cursor, select_row, shift_map, zoom_map};

pub fn update(model: &mut Model, event: MouseEvent) -> Option<Command> {
    let at = Position::new(event.column, event.row);
    let target = model.drawn.targets.iter().rfind(|(area, _)| area.contains(at)).map(|(_, target)| target.clone());
    match event.kind {
        MouseEventKind::Down(_) if matches!(model.mode, Mode::Help { .. } | Mode::SaveReport { .. }) => {
            model.mode = Mode::Watching;
        }
        MouseEventKind::Down(button) => {
            model.drag = model.drawn.map.contains(at).then_some(at);
            model.scrubbing = button == MouseButton::Left && target == Some(Target::Timeline);
            if button == MouseButton::Left {
                return click(model, target?, at);
            }
        }
        MouseEventKind::Drag(_) if model.scrubbing => {
            let tick = model.frame.timeline.tick_at(timeline_column(model, at));
            return Some(go_to(model, Destination::Tick(tick)));
        }
        MouseEventKind::Drag(_) => {
            let from = model.drag?;
            model.drag = Some(at);
            let (across, down) = (f64::from(at.x) - f64::from(from.x), f64::from(at.y) - f64::from(from.y));
            shift_map(model, DVec2::new(-across, down * 2.0));
        }
        MouseEventKind::Up(_) => {
            model.drag = None;
            model.scrubbing = false;
        }
        MouseEventKind::ScrollUp if target == Some(Target::Timeline) => return act(model, Action::StepBack),
        MouseEventKind::ScrollDown if target == Some(Target::Timeline) => return act(model, Action::Step),
        MouseEventKind::ScrollUp => wheel(model, &target?, at, -1),
        MouseEventKind::ScrollDown => wheel(model, &target?, at, 1),
        _ => {}
    }
    None
}

fn click(model: &mut Model, target: Target, at: Position) -> Option<Command> {
    if matches!(model.mode, Mode::Filter(_)) {
        model.mode = Mode::Watching;
    }
    // Worked out first, since selecting can move the map.
    let on_map = click_on_map(model, at);
    match target {
        Target::Button(action) => return act(model, action),
        Target::Timeline => {
            let column = timeline_column(model, at);
            let timeline = &model.frame.timeline;
            let marked = timeline.marks.get(column).and_then(|mark| Some(mark.as_ref()?.1));
            let tick = marked.filter(|_| column + 1 < timeline.marks.len()).unwrap_or_else(|| timeline.tick_at(column));
            return Some(go_to(model, Destination::Tick(tick)));
        }
        Target::Pane(pane) => model.set_focus(pane),
        Target::Row(pane, position) => {
            model.set_focus(pane);
            place_cursor(model, pane, position);
            select_row(model, pane);
        }
        Target::Thing(pane, path) => {
            model.set_focus(pane);
            model.select(&path);
        }
    }
    on_map
}

fn timeline_column(model: &Model, at: Position) -> usize {
    at.x.saturating_sub(model.drawn.timeline.x).into()
}

/// The click as the scenario hears it: in the room that is drawn there, in that room's coordinates.
fn click_on_map(model: &Model, at: Position) -> Option<Command> {
    let map = model.frame.map.as_ref().filter(|_| model.playing && model.drawn.map.contains(at))?;
    let point = model.map_point(at);
    let pixel = Some(map.pixel_at(point)).filter(|pixel| pixel.ground != Ground::Void)?;
    let patch = map.patches.get(usize::from(pixel.patch))?;
    Some(Command::Click { room: patch.room.clone(), at: patch.placement.inverse().transform_point2(point) })
}

fn wheel(model: &mut Model, target: &Target, at: Position, turn: isize) {
    if let Mode::Help { scroll } | Mode::SaveReport { scroll } = &mut model.mode {
        *scroll = scroll.saturating_add_signed(turn).min(model.drawn.overflow);
        return;
    }
    match *target {
        Target::Pane(Pane::Map) | Target::Thing(Pane::Map, _) => {
            let under_pointer = model.map_point(at);
            zoom_map(model, if turn < 0 { 2.0 } else { 0.5 });
            if !model.map.follow {
                let centre = model.camera(model.drawn.map).centre;
                model.map.centre = Some(centre + under_pointer - model.map_point(at));
            }
        }
        Target::Pane(pane) | Target::Row(pane, _) | Target::Thing(pane, _) => {
            move_cursor(model, pane, if pane.is_log() { turn * 3 } else { turn });
        }
        Target::Button(_) | Target::Timeline => {}
    }
}
