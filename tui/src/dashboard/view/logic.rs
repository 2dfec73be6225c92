//! Gadgets, each with its output and the live state of every wire into it.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Line;

use super::table::{self, Column};
use super::{Screen, list, text};
use crate::dashboard::frame::GadgetRow;
use crate::dashboard::pane::Pane;
use crate::dashboard::theme::Theme;
use crate::dashboard::words::number;

pub fn draw(screen: &mut Screen, area: Rect) -> String {
    let cells = screen.frame.logic.rows.iter().map(|row| cells(row, screen.theme)).collect();
    let columns = [
        Column::LEFT,
        Column::PATH,
        Column::LEFT.optional(1),
        Column::RIGHT.at_least(4),
        Column::PROSE.whole_up_to(30),
    ];
    let lines = table::lay(cells, columns, list::width(area));
    list::draw(screen, Pane::Logic, area, lines, "No gadgets. Make one with world:counter { input = …, target = 3 }.");
    String::new()
}

fn cells(row: &GadgetRow, theme: Theme) -> [Line<'static>; 5] {
    let mut wires =
        text::line(if row.state.is_empty() { String::new() } else { format!("{} ", row.state) }, theme.accent());
    // A source on the gadget's own holder needs no more than its name.
    let holder = &row.path[..row.path.rfind('/').map_or(0, |slash| slash + 1)];
    for (at, wire) in row.wires.iter().enumerate() {
        wires.push_span(text::span(if at == 0 { "← " } else { "  " }, theme.quiet()));
        if !wire.socket.is_empty() {
            wires.push_span(text::span(format!("{} ", wire.socket), theme.quiet()));
        }
        wires.push_span(text::lamp(wire.active, theme));
        wires.push_span(text::span(
            format!(" {}", wire.source.strip_prefix(holder).unwrap_or(&wire.source)),
            Style::new(),
        ));
    }
    [
        text::lamp(row.active, theme).into(),
        text::plain(&row.path),
        text::line(&row.kind, theme.quiet()),
        text::line(number(row.value), if row.active { Style::new() } else { theme.quiet() }),
        wires,
    ]
}
