//! A chain of causes, newest first. Links that lie after the tick on screen are dim.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Line;

use super::{Screen, list, text};
use crate::dashboard::frame::{LinkRow, Tone};
use crate::dashboard::pane::Pane;

pub fn draw(screen: &mut Screen, area: Rect) -> String {
    let theme = screen.theme;
    let line = |row: &LinkRow| {
        let title = match row.tone {
            Tone::Plain if row.is_statement => theme.accent(),
            Tone::Plain => Style::new().bold(),
            tone => theme.tone(tone),
        };
        Line::from(vec![
            text::span(&row.time, theme.quiet()),
            text::span(if row.detail.is_empty() { row.title.trim_end() } else { &row.title }, title),
            text::span(&row.detail, theme.tone(row.tone)),
        ])
    };
    let lines = screen.frame.why.rows.iter().map(line).collect();
    list::draw(screen, Pane::Why, area, lines, "Press y on a row of any pane, or type :/why tank:death.");
    screen.frame.asked.clone()
}
