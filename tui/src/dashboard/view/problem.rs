//! An error, with its location, its line of source and its fix.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Line;

use super::{Screen, border, text};
use crate::dashboard::frame::Tone;
use crate::dashboard::model::Model;

/// Leaves room for the location and the fix, however long the message.
const MAX_MESSAGE_LINES: usize = 4;

fn lines(model: &Model) -> Vec<Line<'static>> {
    let Some(problem) = &model.frame.problem else { return Vec::new() };
    let error = &problem.diagnostic;
    let theme = model.theme;
    let width = usize::from(model.area.width).saturating_sub(4);
    let wrapped = |words: &str, style: Style| -> Vec<Line<'static>> {
        let start = text::head(words, width * MAX_MESSAGE_LINES);
        text::wrap(start, width).iter().take(MAX_MESSAGE_LINES).map(|line| text::line(line, style)).collect()
    };
    let mut lines = wrapped(&error.message, Style::new().bold());
    if let Some(location) = error.place() {
        let mut line = text::line(location, theme.key());
        if let Some(source) = &error.source {
            line.push_span(text::span(" │ ", theme.quiet()));
            line.push_span(text::span(text::head(source.trim(), width).replace('\t', " "), Style::new()));
        }
        lines.push(line);
    }
    lines.extend(error.help.iter().flat_map(|help| wrapped(help, theme.tone(Tone::Good))));
    lines.extend(error.traceback.iter().take(8).map(|call| text::line(format!("from {call}"), theme.quiet())));
    lines
}

pub fn height(model: &Model) -> u16 {
    model.frame.problem.as_ref().map_or(0, |_| lines(model).len() as u16 + 2)
}

pub fn draw(screen: &mut Screen, area: Rect) {
    if let Some(problem) = &screen.frame.problem {
        let inside = border::panel(screen, area, problem.headline, screen.theme.tone(Tone::Bad));
        screen.write(inside, lines(screen.model));
    }
}
