//! The whole report of the last save, over the panes.

use ratatui::layout::Constraint;
use ratatui::style::Style;
use ratatui::text::Line;
use ratatui::widgets::{Clear, Widget};
use ruleyard_lua::Changes;

use super::{Screen, border, text};
use crate::dashboard::frame::Tone;
use crate::dashboard::theme::Theme;
use crate::dashboard::words::save_count;
use crate::events::clock;

const MAX_WIDTH: u16 = 110;

pub fn draw(screen: &mut Screen, scroll: usize) {
    let whole = screen.model.area;
    let width = whole.width.min(MAX_WIDTH);
    let room = usize::from(width) - 4;
    let plain = |words| text::wrap(words, room).iter().map(text::plain).collect();
    let (title, lines): (String, Vec<Line>) = match &screen.frame.last_save {
        Some(save) if save.changes == Changes::default() => {
            (format!("The save at {}", clock(save.time)), plain("It changed nothing."))
        }
        Some(save) => (format!("The save at {}", clock(save.time)), sections(&save.changes, room, screen.theme)),
        None => ("The last save".to_owned(), plain("No save has been merged into this run yet.")),
    };
    let height = lines.len().min(whole.height.into()) as u16 + 2;
    let area = whole.centered(Constraint::Length(width), Constraint::Length(height));

    let overflow = lines.len().saturating_sub(usize::from(area.height) - 2);
    screen.drawn.overflow = overflow;
    let title = if scroll < overflow { format!("{title} (↓ for more)") } else { title };
    Clear.render(area, screen.buffer);
    let inside = border::panel(screen, area, &title, screen.theme.accent());
    screen.write(inside, lines.into_iter().skip(scroll.min(overflow)));
}

/// What needs a look comes first.
fn sections(changes: &Changes, width: usize, theme: Theme) -> Vec<Line<'static>> {
    let stale: Vec<String> = changes.stale_code.iter().map(ToString::to_string).collect();
    let sections = [
        ("Not applied", save_count(&changes.unapplied), Tone::Warning, &changes.in_brief().unapplied),
        ("Still running old code", changes.stale.to_string(), Tone::Warning, &stale),
        ("Dropped from play", save_count(&changes.dropped), Tone::Warning, &changes.in_brief().dropped),
        ("Changed", save_count(&changes.changed), Tone::Good, &changes.in_brief().changed),
    ];
    let mut lines = Vec::new();
    for (heading, count, tone, entries) in sections.into_iter().filter(|(.., entries)| !entries.is_empty()) {
        lines.extend((!lines.is_empty()).then(Line::default));
        lines.push(text::line(format!("{heading} ({count})"), theme.tone(tone).bold()));
        for entry in entries {
            for (index, piece) in text::wrap(entry, width - 4).into_iter().enumerate() {
                let indent = if index == 0 { "  " } else { "    " };
                lines.push(text::line(format!("{indent}{piece}"), Style::new()));
            }
        }
    }
    lines
}
