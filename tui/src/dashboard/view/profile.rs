//! Where the time of a tick goes, slowest first.

use ratatui::layout::Rect;
use ratatui::text::Line;

use super::table::{self, Column};
use super::{Screen, list, text};
use crate::dashboard::frame::ProfileRow;
use crate::dashboard::pane::Pane;
use crate::dashboard::words::number;
use crate::words::{counted, elapsed};

pub fn draw(screen: &mut Screen, area: Rect) -> String {
    let theme = screen.theme;
    let (ticks, total) = screen.frame.profiled;
    let per_tick = |seconds: f64| elapsed(seconds / ticks.max(1) as f64);
    let cells = |row: &ProfileRow| {
        let share = row.seconds / total.max(f64::MIN_POSITIVE);
        [
            text::plain(format!("{:.0}%", share * 100.0)),
            text::gauge(share, 6, theme.accent(), theme),
            text::plain(per_tick(row.seconds)),
            if row.calls.is_some() { text::plain(&row.name) } else { text::line(&row.name, theme.quiet()) },
            row.calls
                .map_or_else(Line::default, |calls| text::line(format!("×{}", number(calls as f64)), theme.quiet())),
            text::line(&row.source, theme.accent()),
        ]
    };
    let columns = [
        Column::RIGHT.at_least(3),
        Column::LEFT.optional(1),
        Column::RIGHT.at_least(7),
        Column::PATH,
        Column::RIGHT.optional(3),
        Column::PROSE.whole_up_to(20).optional(2),
    ];
    let lines = table::lay(screen.frame.profile.rows.iter().map(cells).collect(), columns, list::width(area));
    list::draw(screen, Pane::Profile, area, lines, "Handlers are timed from the next tick. P closes this.");
    if ticks == 0 {
        String::new()
    } else {
        format!("{} a tick, over {}", per_tick(total), counted(ticks as usize, "tick"))
    }
}
