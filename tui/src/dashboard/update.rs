//! What each key does to the model, and what it asks of the simulation.

use crossterm::event::{Event, KeyEvent, KeyEventKind};
use glam::DVec2;
use ratatui::layout::Rect;

use super::asking;
use super::frame::RowKey;
use super::keys::{self, Action};
use super::model::{Mode, Model};
use super::mouse;
use super::pane::Pane;
use super::prompt::Prompt;
use super::request::{Command, Destination, MapQuery};

const SEEK_SECONDS: f64 = 5.0;
const MIN_CHART_SECONDS: f64 = 3.75;

pub fn update(model: &mut Model, event: &Event) -> Option<Command> {
    match event {
        Event::Key(key) if key.kind == KeyEventKind::Release => return release(model.keyboard.release(key.code)),
        Event::Key(key) => return key_down(model, *key),
        Event::FocusLost => return release(model.keyboard.release_all()),
        Event::Mouse(mouse) => return mouse::update(model, *mouse),
        Event::Resize(width, height) => {
            model.area = Rect::new(0, 0, *width, *height);
            model.needs_redraw = true;
        }
        Event::Paste(text) => edit(model, |prompt| prompt.insert(text)),
        Event::FocusGained => {}
    }
    None
}

pub fn release(keys: Vec<String>) -> Option<Command> {
    (!keys.is_empty()).then_some(Command::Release(keys))
}

fn key_down(model: &mut Model, event: KeyEvent) -> Option<Command> {
    let key = keys::name_of(event)?;
    let bound = model.scenario_key(&key).filter(|_| matches!(model.mode, Mode::Watching)).map(str::to_owned);
    let is_held = model.keyboard.press(event.code, bound.as_deref());
    let Some(bound) = bound else { return press(model, &key) };
    model.pressed = Some(bound.clone());
    Some(if is_held { Command::Hold(bound) } else { Command::Key(bound) })
}

fn press(model: &mut Model, key: &str) -> Option<Command> {
    if key == "ctrl-c" {
        return act(model, Action::Quit);
    }
    let page = usize::from(model.area.height.saturating_sub(4));
    match model.mode {
        Mode::Console => return press_in_console(model, key),
        Mode::Filter(_) => press_in_filter(model, key),
        Mode::Help { ref mut scroll } | Mode::SaveReport { ref mut scroll } => match keys::action_of(key) {
            Some(Action::Up) => *scroll = scroll.saturating_sub(3),
            Some(Action::Down) => *scroll = (*scroll + 3).min(model.drawn.overflow),
            Some(Action::PageUp) => *scroll = scroll.saturating_sub(page),
            Some(Action::PageDown) => *scroll = (*scroll + page).min(model.drawn.overflow),
            Some(Action::First) => *scroll = 0,
            Some(Action::Last) => *scroll = model.drawn.overflow,
            _ => model.mode = Mode::Watching,
        },
        Mode::Watching => return act(model, keys::action_of(key)?),
    }
    None
}

fn press_in_console(model: &mut Model, key: &str) -> Option<Command> {
    let console = &mut model.console;
    if key != "tab" {
        console.cycle = None;
        console.wants_completion = false;
    }
    match key {
        "esc" => model.mode = Mode::Watching,
        "enter" => return console.submit().map(|command| asking::from_console(model, command)),
        "alt-enter" | "ctrl-j" => console.prompt.insert("\n"),
        "up" | "ctrl-p" => console.recall_older(),
        "down" | "ctrl-n" => console.recall_newer(),
        "tab" => console.complete(&model.frame.completions),
        _ => console.prompt.press(key),
    }
    None
}

fn press_in_filter(model: &mut Model, key: &str) {
    match key {
        "esc" => edit(model, |prompt| *prompt = Prompt::default()),
        _ => edit(model, |prompt| prompt.press(key)),
    }
    if matches!(key, "esc" | "enter") {
        model.mode = Mode::Watching;
    }
}

/// Changes the line being typed, if there is one. A filter takes effect as it is typed.
fn edit(model: &mut Model, change: impl FnOnce(&mut Prompt)) {
    let focus = model.focus();
    match &mut model.mode {
        Mode::Console => change(&mut model.console.prompt),
        Mode::Filter(prompt) => {
            change(prompt);
            let query = &mut model.queries[focus];
            if query.filter != prompt.text() {
                prompt.text().clone_into(&mut query.filter);
                query.anchor = None;
                query.position = None;
            }
        }
        Mode::Watching | Mode::Help { .. } | Mode::SaveReport { .. } => {}
    }
}

pub fn act(model: &mut Model, action: Action) -> Option<Command> {
    let focus = model.focus();
    let seek = (SEEK_SECONDS * model.frame.status.rate).ceil() as i64;
    let screenful = model.drawn.heights[focus].max(1) as isize;
    match action {
        Action::Pause => {
            model.pace.paused = !model.pace.paused;
            return Some(Command::Pause(model.pace.paused));
        }
        Action::Step | Action::StepBack => {
            model.pace.paused = true;
            return Some(if action == Action::Step { Command::Step } else { Command::Seek(-1) });
        }
        Action::Slower | Action::Faster => {
            let speed = model.pace.speed;
            let achieved = model.frame.status.achieved.filter(|_| model.frame.status.pace == model.pace);
            model.pace.speed = if action == Action::Faster { speed.faster(achieved) } else { speed.slower(achieved) };
            return Some(Command::Speed(model.pace.speed));
        }
        Action::Rewind => return Some(Command::Seek(-seek)),
        Action::Skip => return Some(Command::Seek(seek)),
        Action::PreviousMark => return Some(go_to(model, Destination::PreviousMark)),
        Action::NextMark => return Some(go_to(model, Destination::NextMark)),
        Action::Start => return Some(go_to(model, Destination::Tick(0))),
        Action::Present => return Some(go_to(model, Destination::Played(u64::MAX))),
        Action::Inspect | Action::GoToRow if focus == Pane::Why => return asking::follow_link(model),
        Action::Why => return asking::ask_or_close(model),
        Action::Edit => return asking::edit_line(model),
        Action::GoToRow => {
            let tick = chosen_row(model, focus)?.tick?;
            return Some(go_to(model, Destination::Played(tick)));
        }
        Action::Profile => return toggle_profile(model),
        Action::Replay => return Some(Command::Replay),
        Action::Restart => return Some(Command::Restart),
        Action::SaveRecording => return Some(Command::SaveRecording),
        Action::Dismiss => return Some(Command::Dismiss),
        Action::NextPane => cycle_focus(model, 1),
        Action::PreviousPane => cycle_focus(model, Pane::ALL.len() - 1),
        Action::Focus(pane) => model.set_focus(pane),
        Action::Zoom => model.zoomed = !model.zoomed,
        Action::Up | Action::PageUp if focus == Pane::Map => pan(model, DVec2::Y),
        Action::Down | Action::PageDown if focus == Pane::Map => pan(model, DVec2::NEG_Y),
        Action::Left => pan(model, DVec2::NEG_X),
        Action::Right => pan(model, DVec2::X),
        Action::Up => move_cursor(model, focus, -1),
        Action::Down => move_cursor(model, focus, 1),
        Action::PageUp => move_cursor(model, focus, -screenful),
        Action::PageDown => move_cursor(model, focus, screenful),
        Action::First => move_cursor(model, focus, isize::MIN),
        Action::Last => move_cursor(model, focus, isize::MAX),
        Action::Inspect => inspect(model),
        Action::Filter => model.mode = Mode::Filter(Prompt::holding(&model.queries[focus].filter)),
        Action::Sort if focus.lists_things() => model.queries[focus].sort = model.queries[focus].sort.next(),
        Action::OnlySelected if focus.is_log() => model.queries[focus].only_selected ^= true,
        Action::Sort | Action::OnlySelected => {}
        Action::ZoomIn if focus == Pane::Params => zoom_chart(model, 0.5),
        Action::ZoomOut if focus == Pane::Params => zoom_chart(model, 2.0),
        Action::Fit if focus == Pane::Params => {
            model.chart_seconds = Some(f64::INFINITY).filter(|whole| model.chart_seconds != Some(*whole));
        }
        Action::ZoomIn => zoom_map(model, 2.0),
        Action::ZoomOut => zoom_map(model, 0.5),
        Action::Fit => model.map = MapQuery { view: model.map.view, ..MapQuery::default() },
        Action::Follow => model.map = MapQuery { follow: !model.map.follow, centre: None, room: None, ..model.map },
        Action::View => model.map = MapQuery { view: model.map.view.next(), ..MapQuery::default() },
        Action::NextRoom => {
            let room = model.frame.map.as_ref().and_then(|map| map.next_room.clone());
            model.map = MapQuery { view: model.map.view, room, ..MapQuery::default() };
        }
        Action::RoomColors => model.room_colors = !model.room_colors,
        Action::Console => model.mode = Mode::Console,
        Action::Escape if model.frame.keys.is_empty() => {
            model.zoomed = false;
            model.playing = true;
        }
        Action::Escape => model.playing = !model.playing,
        Action::Mouse => model.mouse = !model.mouse,
        Action::Redraw => model.needs_redraw = true,
        Action::Suspend => {
            model.suspending = true;
            return release(model.keyboard.release_all());
        }
        Action::Help => model.mode = Mode::Help { scroll: 0 },
        Action::SaveReport => model.mode = Mode::SaveReport { scroll: 0 },
        Action::Quit => model.quitting = true,
    }
    None
}

fn cycle_focus(model: &mut Model, stride: usize) {
    let count = Pane::ALL.len();
    let mut others = (1..count).map(|hop| Pane::ALL[(model.focus() as usize + hop * stride) % count]);
    if let Some(pane) = others.find(|pane| model.offers(*pane)) {
        model.set_focus(pane);
    }
}

pub fn move_cursor(model: &mut Model, pane: Pane, by: isize) {
    let Some(total) = model.frame.window(pane).map(|window| window.total) else { return };
    let position = model.cursor(pane).unwrap_or(total).saturating_add_signed(by);
    if pane.is_log() && position >= total {
        model.queries[pane].anchor = None;
        model.queries[pane].position = None;
    } else if total > 0 {
        place_cursor(model, pane, position.min(total - 1));
    }
}

/// Puts a cursor on a row. In a list of things that also selects it.
pub fn place_cursor(model: &mut Model, pane: Pane, position: usize) {
    let key = model.frame.window(pane).and_then(|window| window.key(position)).cloned();
    if let Some(subject) = key.as_ref().and_then(|key| key.subject.as_ref()).filter(|_| pane.lists_things()) {
        model.select(subject);
    }
    let query = &mut model.queries[pane];
    query.anchor = key.map(|key| key.anchor);
    query.position = Some(position);
}

/// The row under a pane's cursor. In a log that follows its end, that is the newest.
pub fn chosen_row(model: &Model, pane: Pane) -> Option<&RowKey> {
    let window = model.frame.window(pane)?;
    window.key(model.cursor(pane).or(window.total.checked_sub(1))?)
}

/// Selects what the row under a pane's cursor is about, or opens or shuts its table. Tells whether it is about a thing.
pub fn select_row(model: &mut Model, pane: Pane) -> bool {
    let Some(RowKey { subject, table, .. }) = chosen_row(model, pane).cloned() else { return false };
    if let Some(table) = table
        && !model.open_tables.remove(&table)
    {
        model.open_tables.insert(table);
    }
    subject.inspect(|subject| model.select(subject)).is_some()
}

/// A row that is about no thing stays where it is, since the Inspector would show another.
fn inspect(model: &mut Model) {
    let focus = model.focus();
    if select_row(model, focus) || focus == Pane::Map {
        model.set_focus(Pane::Inspector);
    } else if focus.is_log() && model.cursor(focus).is_none() {
        move_cursor(model, focus, -1);
    }
}

pub fn go_to(model: &mut Model, destination: Destination) -> Command {
    model.pace.paused = true;
    Command::GoTo(destination)
}

fn toggle_profile(model: &mut Model) -> Option<Command> {
    if model.focus() == Pane::Profile {
        model.recent.rotate_left(1);
        return Some(Command::Profile(false));
    }
    model.set_focus(Pane::Profile);
    (!model.offers(Pane::Profile)).then_some(Command::Profile(true))
}

fn zoom_chart(model: &mut Model, factor: f64) {
    let Some(chart) = &model.frame.chart else { return };
    let shown = model.chart_seconds.filter(|seconds| seconds.is_finite()).unwrap_or(chart.to - chart.from);
    let seconds = (shown * factor).max(MIN_CHART_SECONDS);
    let is_whole_run = factor > 1.0 && seconds >= model.frame.status.time;
    model.chart_seconds = Some(if is_whole_run { f64::INFINITY } else { seconds });
}

/// Moves the map by an eighth of its width.
fn pan(model: &mut Model, direction: DVec2) {
    let camera = model.camera(model.drawn.map);
    shift_map(model, direction * (camera.width / 8).max(2) as f64);
}

pub fn shift_map(model: &mut Model, pixels: DVec2) {
    let camera = model.camera(model.drawn.map);
    model.map.centre = Some(camera.centre + pixels / camera.scale);
    model.map.scale = Some(camera.scale);
    model.map.follow = false;
}

pub fn zoom_map(model: &mut Model, factor: f64) {
    model.map.scale = Some((model.camera(model.drawn.map).scale * factor).clamp(1e-9, 256.0));
}
