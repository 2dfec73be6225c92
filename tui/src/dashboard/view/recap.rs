//! The last seconds of a death: its hits by name and source, and the effects that were on.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Line;

use super::table::{self, Column};
use super::{Screen, list, text};
use crate::dashboard::frame::{PastEffect, Recap, RecapLine, Tone};
use crate::dashboard::layout::{take_bottom, take_right, take_top};
use crate::dashboard::words::{number, span};

pub const MIN_PANE_HEIGHT: u16 = 5;
/// The rows that the log above it keeps.
const MIN_LOG_HEIGHT: u16 = 2;
/// From this width, lines that do not fit go in a second column.
const MIN_WIDTH_FOR_TWO: u16 = 72;

/// Draws it at the bottom of a pane, and leaves `area` as what is left.
pub fn draw(screen: &mut Screen, area: &mut Rect, recap: &Recap) {
    let theme = screen.theme;
    let effects: Vec<_> = recap.effects.iter().map(effect_words).collect();
    let effects = if effects.is_empty() { String::new() } else { format!("effects: {}", effects.join(", ")) };
    let mut effects = text::wrap(&effects, list::width(*area));
    effects.truncate(usize::from(area.height / 5));
    let room = usize::from(area.height - MIN_LOG_HEIGHT) - 1 - effects.len();
    let has_two_columns = recap.hits.len() > room && area.width >= MIN_WIDTH_FOR_TWO;
    let rows = room.min(if has_two_columns { recap.hits.len().div_ceil(2) } else { recap.hits.len() });
    let mut below = take_bottom(area, (1 + rows + effects.len()) as u16);

    let healed = if recap.healing > 0.0 { format!(", {} healed", number(recap.healing)) } else { String::new() };
    let sums = format!(" in its last {} s: {} damage{healed}", recap.seconds, number(recap.damage));
    let heading = Line::from(vec![text::span(&recap.target, Style::new().bold()), text::span(sums, Style::new())]);
    list::rule(screen, take_top(&mut below, 1), heading);
    let last_lines = list::inset(take_bottom(&mut below, effects.len() as u16));
    screen.write(last_lines, effects.iter().map(|line| text::line(line, theme.tone(Tone::Warning))));

    if has_two_columns {
        let (first, rest) = recap.hits.split_at(rows);
        let half = below.width / 2;
        draw_hits(screen, take_right(&mut below, half), rest);
        draw_hits(screen, below, first);
    } else {
        draw_hits(screen, below, &recap.hits);
    }
}

fn effect_words(PastEffect { name, stacks, ended }: &PastEffect) -> String {
    let stacks = if *stacks > 1 { format!(" ×{stacks}") } else { String::new() };
    let ended = ended.map(|ago| format!(" (until {} before)", span(ago))).unwrap_or_default();
    format!("{name}{stacks}{ended}")
}

fn draw_hits(screen: &mut Screen, area: Rect, hits: &[RecapLine]) {
    let theme = screen.theme;
    let cells = |line: &RecapLine| {
        let tone = if line.damage < 0.0 { Tone::Good } else { Tone::Bad };
        [
            text::line(number(line.damage), theme.tone(tone).bold()),
            text::plain(format!("{}{}", line.name, if line.killed { " †" } else { "" })),
            text::plain(&line.source),
            text::line(format!("×{}", line.hits), theme.quiet()),
        ]
    };
    let fitting = if hits.len() > area.height.into() { usize::from(area.height).saturating_sub(1) } else { hits.len() };
    let columns = [Column::RIGHT, Column::PROSE, Column::PATH, Column::LEFT];
    let mut lines = table::lay(hits[..fitting].iter().map(cells).collect(), columns, list::width(area));
    lines.extend(
        (fitting < hits.len()).then(|| text::line(format!("and {} more", hits.len() - fitting), theme.quiet())),
    );
    screen.write(list::inset(area), lines);
}
