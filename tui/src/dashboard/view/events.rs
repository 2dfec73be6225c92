//! The event log.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Line;

use super::table::{self, Column};
use super::{Screen, list, text};
use crate::dashboard::frame::{EventRow, Tone};
use crate::dashboard::layout::{take_bottom, take_top};
use crate::dashboard::model::Target;
use crate::dashboard::pane::Pane;
use crate::dashboard::theme::Theme;
use crate::events::clock;

pub fn draw(screen: &mut Screen, mut area: Rect) -> String {
    let page = &screen.frame.events;
    let theme = screen.theme;
    let is_at_end = screen.model.queries[Pane::Events].is_at_end();
    let kept = if is_at_end { kept_in_sight(&screen.frame.logged, page.window.total, area.height.into()) } else { &[] };
    let cells = page.rows.iter().chain(kept.iter().map(|(_, row)| row)).map(|row| cells(row, theme)).collect();
    let mut lines = table::lay(
        cells,
        [Column::RIGHT, Column::LEFT.at_least(6), Column::PROSE.whole_up_to(50), Column::LEFT.optional(1)],
        list::width(area),
    );
    for (line, (position, _)) in lines.split_off(page.rows.len()).into_iter().zip(kept) {
        let row = take_top(&mut area, 1);
        screen.write(list::inset(row), [line]);
        screen.target(row, Target::Row(Pane::Events, *position));
    }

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

    at_cursor.and_then(|at| line_of(page.rows.get(at)?)).unwrap_or_default()
}

/// The logged lines that later events would have pushed out of sight. They leave those a third of the pane.
fn kept_in_sight(logged: &[(usize, EventRow)], total: usize, height: usize) -> &[(usize, EventRow)] {
    let least = (height / 3).max(1);
    let logged = &logged[logged.len().saturating_sub(height.saturating_sub(least))..];
    let before_last = |rows: usize| logged.partition_point(|(position, _)| position + rows < total);
    let rows = (least..=height).rfind(|rows| rows + before_last(*rows) <= height).unwrap_or(least);
    &logged[..before_last(rows)]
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
