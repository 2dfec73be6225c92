//! The whole run on one row: how far it has come, where it stands, and its marks.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Line;
use ruleyard_lua::Mark;

use super::{Screen, text};
use crate::dashboard::frame::Tone;
use crate::dashboard::layout::Layout;
use crate::dashboard::model::Target;
use crate::events::clock;

pub fn draw(screen: &mut Screen, layout: &Layout) {
    let bar = layout.timeline_bar();
    let timeline = &screen.frame.timeline;
    let theme = screen.theme;
    let here = timeline.column_of(screen.frame.status.tick);
    let latest = timeline.column_of(timeline.latest);
    let cell = |(column, mark): (usize, &Option<(Mark, u64)>)| match mark {
        _ if column == here => text::span("●", Style::new().bold()),
        Some((Mark::Error, _)) => text::span("!", theme.tone(Tone::Bad).bold()),
        Some((Mark::Save, _)) => text::span("↻", theme.tone(Tone::Warning)),
        Some((Mark::Input, _)) => text::span("▴", theme.tone(Tone::Good)),
        Some(_) => text::span("†", if column < here { theme.accent() } else { theme.quiet() }),
        None if column < here => text::span("━", theme.accent()),
        None if column <= latest => text::span("─", theme.quiet()),
        None => text::span("┄", theme.quiet()),
    };
    screen.write(bar, [timeline.marks.iter().enumerate().take(bar.width.into()).map(cell).collect::<Line>()]);
    let label = Rect { x: bar.right(), width: layout.timeline.right().saturating_sub(bar.right()), ..bar };
    screen.write(label, [text::line(format!(" {:>9}", clock(timeline.latest_time)), theme.quiet())]);
    screen.drawn.timeline = bar;
    screen.target(layout.timeline, Target::Timeline);
}
