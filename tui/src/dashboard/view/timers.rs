//! Schedules and tasks: what is due, and when.

use ratatui::layout::Rect;
use ratatui::text::Line;

use super::table::{self, Column};
use super::{Screen, list, text};
use crate::dashboard::frame::{TimerRow, Tone};
use crate::dashboard::pane::Pane;
use crate::dashboard::theme::Theme;
use crate::dashboard::words;

pub fn draw(screen: &mut Screen, area: Rect) -> String {
    let cells = screen.frame.timers.rows.iter().map(|row| cells(row, screen.theme)).collect();
    let columns = [Column::PATH, Column::PROSE, Column::LEFT.optional(1), Column::LEFT.at_least(8)];
    let lines = table::lay(cells, columns, list::width(area));
    list::draw(screen, Pane::Timers, area, lines, "Nothing is due. Make a timer with world:every(1, fn).");
    String::new()
}

fn cells(row: &TimerRow, theme: Theme) -> [Line<'static>; 4] {
    let due = match row.remaining.map(words::span) {
        Some(left) if row.paused => text::line(format!("paused, {left} left"), theme.tone(Tone::Warning)),
        Some(left) => text::plain(format!("in {left}")),
        None => Line::default(),
    };
    let gauge = row.progress.map(|share| text::gauge(share, 10, theme.accent(), theme));
    [text::plain(&row.path), text::line(&row.plan, theme.quiet()), gauge.unwrap_or_default(), due]
}
