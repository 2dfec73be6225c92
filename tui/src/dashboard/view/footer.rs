//! The bottom line: the keys that work just now, or the line being typed.

use ratatui::layout::{Position, Rect};
use ratatui::style::Style;
use ratatui::text::Line;
use ruleyard_lua::Changes;
use unicode_width::UnicodeWidthStr;

use super::{Screen, list, text};
use crate::dashboard::frame::{BoundKey, Tone};
use crate::dashboard::keys::{self, Action};
use crate::dashboard::layout::take_right;
use crate::dashboard::model::{Mode, Model, Target};
use crate::dashboard::pane::Pane;
use crate::dashboard::prompt::Prompt;

/// The columns that the scenario's keys must leave, for help and quitting.
const MIN_HINTS_WIDTH: usize = 18;
/// And those for resuming or restarting, while the run is paused or ended.
const RESUME_HINT: usize = 14;

pub fn draw(screen: &mut Screen, area: Rect) {
    let area = list::inset(area);
    match &screen.model.mode {
        Mode::Console => {
            typing(screen, area, ":", &screen.model.console.prompt, "tab complete  ↑↓ history  esc close");
        }
        Mode::Filter(prompt) => typing(screen, area, "/", prompt, "enter keep  esc clear"),
        Mode::Watching | Mode::Help { .. } | Mode::SaveReport { .. } => hints(screen, area),
    }
}

fn typing(screen: &mut Screen, mut area: Rect, sign: &str, prompt: &Prompt, hint: &str) {
    let on_one_line = |text: &str| text.replace('\n', "↵").replace('\t', " ");
    let before = on_one_line(prompt.before_cursor());
    let after = on_one_line(&prompt.text()[prompt.before_cursor().len()..]);
    if before.width() + after.width() + hint.width() + 4 <= area.width.into() {
        screen.write(take_right(&mut area, hint.width() as u16), [text::line(hint, screen.theme.quiet())]);
    }
    let before = text::span(text::tail(&before, usize::from(area.width).saturating_sub(3)), Style::new());
    let after = text::span(after, Style::new());
    screen.drawn.cursor = Some(Position::new(area.x + (before.width() as u16 + 1).min(area.width), area.y));
    screen.write(area, [Line::from(vec![text::span(sign, screen.theme.key()), before, after])]);
}

/// The scenario's keys as symbols and a label. Neighbours with one label share it, as the four arrows do.
pub fn scenario_keys(keys: &[BoundKey]) -> Vec<(String, &str, &[BoundKey])> {
    let groups = keys.chunk_by(|a, b| a.label == b.label).map(|group| {
        let symbols: Vec<&str> = group.iter().map(|bound| keys::symbol(&bound.key)).collect();
        let arrows = symbols.iter().all(|symbol| "←↑→↓".contains(symbol));
        (symbols.join(if arrows { "" } else { " " }), group[0].label.as_deref().unwrap_or_default(), group)
    });
    groups.collect()
}

fn is_stopped(model: &Model) -> bool {
    model.pace.paused || model.frame.status.ended
}

/// The dashboard's actions that are worth a mention, the most needed first.
fn suggestions(model: &Model) -> Vec<Action> {
    let status = &model.frame.status;
    let mut actions = vec![Action::Quit, Action::Help];
    if status.loads == 0 {
        return actions;
    }
    let stop_or_go = if status.ended { Action::Restart } else { Action::Pause };
    if is_stopped(model) {
        actions.push(stop_or_go);
    }
    if !model.frame.keys.is_empty() && (!model.playing || model.scenario_takes("space")) {
        actions.push(Action::Escape);
    }
    if status.work.is_some() || model.frame.problem.is_some() {
        actions.push(Action::Dismiss);
    }
    if model.frame.last_save.as_ref().is_some_and(|save| save.changes != Changes::default()) {
        actions.push(Action::SaveReport);
    }
    actions.push(stop_or_go);
    if status.tick < model.frame.timeline.latest {
        actions.push(Action::Present);
    }
    match model.focus() {
        Pane::Why => actions.extend([Action::Inspect, Action::Edit, Action::Why]),
        Pane::Combat | Pane::Events => actions.extend([Action::Why, Action::GoToRow]),
        Pane::Inspector => actions.push(Action::Why),
        _ => {}
    }
    if model.zoomed {
        actions.push(Action::Zoom);
    }
    if model.pace.paused {
        actions.push(Action::Step);
    }
    actions.extend([Action::NextPane, Action::Console, Action::Rewind]);
    actions.extend(match model.focus() {
        Pane::Map => {
            &[Action::View, Action::Zoom, Action::Follow, Action::ZoomIn, Action::ZoomOut, Action::NextRoom][..]
        }
        Pane::Combat | Pane::Events => &[Action::Filter, Action::Zoom, Action::OnlySelected],
        Pane::Params => &[Action::Filter, Action::Zoom, Action::Inspect, Action::ZoomOut, Action::ZoomIn, Action::Sort],
        Pane::Profile => &[Action::Profile, Action::Zoom, Action::Edit, Action::Filter],
        _ => &[Action::Filter, Action::Zoom, Action::Inspect, Action::Sort],
    });
    actions.extend(model.focus().lists_things().then_some(Action::Why));
    actions.extend([Action::Step, Action::Slower, Action::Faster, Action::Escape, Action::Replay, Action::Restart]);
    actions.retain(|action| *action != Action::Escape || !model.frame.keys.is_empty());
    actions
}

fn hint(model: &Model, action: Action) -> Option<Line<'static>> {
    let binding = keys::binding_of(action)?;
    let key = binding.keys.iter().find(|key| !model.scenario_takes(key))?;
    let word = match action {
        Action::Pause if model.pace.paused => "resume",
        Action::Profile => "close",
        Action::Why if model.focus() == Pane::Why => "close",
        Action::Inspect if model.focus() == Pane::Why => "go to",
        Action::Zoom if model.zoomed => "unzoom",
        Action::Escape if !model.playing => "play",
        Action::Dismiss if model.frame.status.work.is_some() => "cancel",
        _ => binding.word,
    };
    Some(Line::from(vec![text::span(keys::symbol(key), model.theme.key()), format!(" {word}").into()]))
}

fn hints(screen: &mut Screen, mut area: Rect) {
    let model = screen.model;
    let theme = screen.theme;
    let mut own = Line::default();
    let groups = if model.gives_keys() { scenario_keys(&model.frame.keys) } else { Vec::new() };
    let room = usize::from(area.width).saturating_sub(MIN_HINTS_WIDTH + usize::from(is_stopped(model)) * RESUME_HINT);
    // Labels go from the right until the keys fit. The help has them all.
    let width = |labelled: usize| -> usize {
        let label = |at: usize| if at < labelled { groups[at].1.width() + 1 } else { 0 };
        (0..groups.len()).map(|at| groups[at].0.width() + label(at) + 2).sum()
    };
    let labelled = (0..=groups.len()).rfind(|labelled| width(*labelled) <= room + 2).unwrap_or(0);
    for (at, (symbols, label, group)) in groups.iter().enumerate() {
        let style = theme.tone(Tone::Good).bold();
        let pressed = group.iter().any(|bound| Some(&bound.key) == model.pressed.as_ref());
        own.push_span(if at == 0 { "" } else { "  " });
        own.push_span(text::span(symbols, if pressed { style.reversed() } else { style }));
        if at < labelled && !label.is_empty() {
            own.push_span(text::span(format!(" {label}"), Style::new()));
        }
    }
    if !groups.is_empty() {
        own = text::cut(own, room);
        own.push_span(text::span(" │ ", theme.quiet()));
    }

    let mut left = (usize::from(area.width) + 2).saturating_sub(own.width());
    let mut chosen: Vec<(Action, Line)> = Vec::new();
    for action in suggestions(model) {
        let Some(hint) = hint(model, action).filter(|_| chosen.iter().all(|(had, _)| *had != action)) else { continue };
        let Some(rest) = left.checked_sub(hint.width() + 2) else { break };
        left = rest;
        chosen.push((action, hint));
    }
    chosen.sort_by_key(|(action, _)| keys::TABLE.iter().position(|binding| binding.action == *action));

    let mut append = |screen: &mut Screen, line: Line<'static>, gap: u16| {
        let at = Rect { width: area.width.min(line.width() as u16), ..area };
        let used = (at.width + gap).min(area.width);
        area.x += used;
        area.width -= used;
        screen.write(at, [line]);
        at
    };
    append(screen, own, 0);
    for (action, hint) in chosen {
        let at = append(screen, hint, 2);
        screen.target(at, Target::Button(action));
    }
}
