//! The selected thing: the line that declared it, and its fields.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Line;

use super::table::{self, Column};
use super::{Screen, list, text};
use crate::dashboard::frame::InspectorRow;
use crate::dashboard::layout::take_top;
use crate::dashboard::pane::Pane;

pub fn draw(screen: &mut Screen, mut area: Rect) -> String {
    let theme = screen.theme;
    let Some(thing) = &screen.frame.inspected else {
        list::hint(screen, area, "Nothing is selected. Move to a row of any pane, or click it.");
        return String::new();
    };
    let kind = text::span(format!(" {}", thing.kind.as_deref().unwrap_or("is gone")), theme.quiet());
    let mut heading = vec![Line::from(vec![text::span(&thing.path, Style::new().bold()), kind])];
    if let Some((location, source)) = &thing.origin {
        let lines = text::wrap(&source.trim().replace('\t', " "), list::width(area));
        let max_lines = usize::from(area.height / 5).max(1);
        heading.push(text::line(location, theme.accent()));
        heading.extend(lines.iter().take(max_lines).map(|line| text::line(line, theme.accent())));
    }
    screen.write(list::inset(take_top(&mut area, heading.len() as u16)), heading);

    let cells = |row: &InspectorRow| [text::line(&row.name, theme.quiet()), text::plain(&row.value)];
    let rows = screen.frame.inspector.rows.iter().map(cells).collect();
    let lines = table::lay(rows, [Column::PATH, Column::PROSE], list::width(area));
    list::draw(screen, Pane::Inspector, area, lines, "");
    String::new()
}
