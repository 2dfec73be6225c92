//! The event log.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Line;

use super::table::{self, Column};
use super::{Screen, list, text};
use crate::dashboard::frame::{EventRow, Tone};
use crate::dashboard::layout::take_bottom;
use crate::dashboard::pane::Pane;
use crate::dashboard::theme::Theme;
use crate::events::clock;

pub fn draw(screen: &mut Screen, mut area: Rect) -> String {
    let page = &screen.frame.events;
    let theme = screen.theme;
    let cells = page.rows.iter().map(|row| cells(row, theme)).collect();
    let lines = table::lay(
        cells,
        [Column::RIGHT, Column::LEFT.at_least(6), Column::PROSE.whole_up_to(50), Column::LEFT.optional(1)],
        list::width(area),
    );

    // A line that is cut short can be read whole by putting the cursor on it.
    let at_cursor = screen.model.cursor(Pane::Events).and_then(|at| at.checked_sub(page.window.first));
    let was_cut = |at: &usize| lines.get(*at).is_some_and(|line| line.spans.iter().any(|s| s.content.ends_with('…')));
    // So can the newest, while the pane has rows to spare.
    let spare = usize::from(area.height).saturating_sub(page.window.total);
    let newest = page.rows.len().checked_sub(1).filter(|_| spare > 0);
    if let Some(row) = at_cursor.or(newest).filter(was_cut).and_then(|at| page.rows.get(at)) {
        let whole = text::wrap(&row.text, list::width(area));
        let height = whole.len().min(if at_cursor.is_some() { usize::from(area.height) * 2 / 3 } else { spare }) as u16;
        let style = theme.accent();
        screen.write(list::inset(take_bottom(&mut area, height)), whole.iter().map(|line| text::line(line, style)));
    }
    list::draw(screen, Pane::Events, area, lines, "Nothing has happened yet.");

    if let Some(line) = at_cursor.and_then(|at| line_of(page.rows.get(at)?)) {
        return line;
    }
    // While the log follows its end, a line that other events have pushed out of sight stays in the border.
    let query = &screen.model.queries[Pane::Events];
    let following = query.filter.is_empty() && !query.only_selected && at_cursor.is_none();
    let in_sight = || page.rows.iter().rev().take(area.height.into());
    let hidden = |last: &&EventRow| following && in_sight().all(|row| row.text != last.text);
    let last = screen.frame.last_log.as_ref().filter(hidden);
    last.map(|last| format!("{} {}: {}", clock(last.time), last.name, last.text)).unwrap_or_default()
}

fn cells(row: &EventRow, theme: Theme) -> [Line<'static>; 4] {
    let mut what = Line::default();
    if row.repeats > 1 {
        what.push_span(text::span(format!("×{} ", row.repeats), theme.accent()));
    }
    if let Some(path) = &row.path {
        what.push_span(text::span(format!("{path} "), Style::new()));
    }
    let spoken = row.tone == Tone::Plain;
    what.push_span(text::span(&row.text, if spoken { Style::new().bold() } else { theme.tone(row.tone) }));
    // A warning or an error has its line in its text.
    let line = line_of(row).filter(|_| spoken).unwrap_or_default();
    let name = if spoken { theme.accent() } else { theme.tone(row.tone) };
    [text::line(clock(row.time), theme.quiet()), text::line(&row.name, name), what, text::line(line, theme.quiet())]
}

fn line_of(row: &EventRow) -> Option<String> {
    row.line.as_ref().map(|(file, line)| format!("{file}:{line}"))
}
