//! A scrolling list with a cursor, which every pane but the map is built on.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Line;

use super::{Screen, text};
use crate::dashboard::model::Target;
use crate::dashboard::pane::Pane;

/// The columns left for a row's own text, between the cursor's mark and the border.
pub fn width(area: Rect) -> usize {
    area.width.saturating_sub(2).into()
}

/// Draws those of a page's `lines` that are in view, or else says why there are none.
pub fn draw(screen: &mut Screen, pane: Pane, area: Rect, lines: Vec<Line<'static>>, when_empty: &str) {
    let model = screen.model;
    let height = usize::from(area.height);
    let Some(window) = screen.frame.window(pane) else { return };
    screen.drawn.heights[pane] = height;
    if window.total == 0 {
        return hint(screen, area, if model.queries[pane].is_narrowed() { "Nothing matches." } else { when_empty });
    }

    let cursor = model.cursor(pane);
    let last_top = window.total.saturating_sub(height);
    let top = match cursor {
        Some(cursor) => model.drawn.tops[pane].min(cursor).max((cursor + 1).saturating_sub(height)).min(last_top),
        None => last_top,
    };
    screen.drawn.tops[pane] = top;

    for (position, (line, key)) in (window.first..).zip(lines.into_iter().zip(&window.keys)) {
        let Some(row) = position.checked_sub(top).and_then(|offset| area.rows().nth(offset)) else { continue };
        let focused = model.focus() == pane;
        let at_cursor = cursor == Some(position) && (focused || matches!(pane, Pane::Sensors | Pane::Params));
        let mark = match (at_cursor, key.related) {
            (true, _) if focused || key.related => text::line("›", screen.theme.key()),
            (true, _) => text::line("›", screen.theme.quiet()),
            (false, true) => text::line("▎", screen.theme.accent()),
            (false, false) => Line::default(),
        };
        screen.write(row, [mark]);
        screen.write(inset(row), [line]);
        if at_cursor && focused {
            screen.buffer.set_style(row, Style::new().bold());
        }
        screen.target(row, Target::Row(pane, position));
    }
}

/// A quiet remark in place of rows.
pub fn hint(screen: &mut Screen, area: Rect, words: &str) {
    let style = screen.theme.quiet();
    screen.write(inset(area), text::wrap(words, width(area)).iter().map(|line| text::line(line, style)));
}

/// A line across a pane, with a heading in it.
pub fn rule(screen: &mut Screen, area: Rect, heading: Line<'static>) {
    let quiet = screen.theme.quiet();
    let mut line = text::line("╌ ", quiet);
    line.spans.extend(heading.spans);
    let rest = width(area).saturating_sub(line.width() + 1);
    if rest > 0 {
        line.push_span(text::span(format!(" {}", "╌".repeat(rest)), quiet));
    }
    screen.write(inset(area), [line]);
}

/// An area less a column at each side.
pub fn inset(area: Rect) -> Rect {
    Rect { x: area.x.saturating_add(1), width: area.width.saturating_sub(2), ..area }
}
