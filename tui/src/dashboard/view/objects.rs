//! Every object, with where it is and how it fares.

use ratatui::layout::Rect;
use ratatui::text::Line;

use super::table::{self, Column};
use super::{Screen, list, text};
use crate::dashboard::frame::ObjectRow;
use crate::dashboard::pane::Pane;
use crate::dashboard::theme::Theme;
use crate::dashboard::words::number;

pub fn draw(screen: &mut Screen, area: Rect) -> String {
    let cells = screen.frame.objects.rows.iter().map(|row| cells(row, screen.theme)).collect();
    let columns = [
        Column::LEFT,
        Column::PATH,
        Column::PROSE.optional(2),
        Column::LEFT.at_least(10).optional(3),
        Column::RIGHT.at_least(8).optional(1),
        Column::LEFT.optional(4),
    ];
    let lines = table::lay(cells, columns, list::width(area));
    list::draw(screen, Pane::Objects, area, lines, "No objects. Make one with world:object(\"crate\").");
    String::new()
}

fn cells(row: &ObjectRow, theme: Theme) -> [Line<'static>; 6] {
    let speed = if row.speed > 0.0 { format!("{} m/s", number(row.speed)) } else { "still".to_owned() };
    let tenths = |metres: f64| if metres.abs() < 1e5 { format!("{metres:.1}") } else { number(metres) };
    [
        text::line(&row.glyph, theme.named(row.color.as_deref()).unwrap_or_default().bold()),
        text::plain(&row.path),
        text::line(&row.room, theme.quiet()),
        text::line(format!("{}, {}", tenths(row.pos.0), tenths(row.pos.1)), theme.quiet()),
        text::line(speed, theme.quiet()),
        text::health_bar(row.pool, 6, theme),
    ]
}
