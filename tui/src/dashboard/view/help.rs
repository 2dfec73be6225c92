//! Every key, over the panes.

use ratatui::layout::{Constraint, Rect};
use ratatui::style::Style;
use ratatui::text::Line;
use ratatui::widgets::{Clear, Widget};
use unicode_width::UnicodeWidthStr;

use super::{Screen, border, footer, text};
use crate::dashboard::frame::Tone;
use crate::dashboard::keys::{Group, TABLE};

const KEYS_WIDTH: usize = 10;
const COLUMN_WIDTH: u16 = 38;

pub fn draw(screen: &mut Screen, scroll: usize) {
    let whole = screen.model.area;
    let across = usize::from(((whole.width - 4) / COLUMN_WIDTH).clamp(1, 3));
    let columns = into_columns(sections(screen), across);
    let longest = columns.iter().map(Vec::len).max().unwrap_or(0);
    let width = across as u16 * COLUMN_WIDTH + 4;
    let height = longest.min(whole.height.into()) as u16 + 2;
    let area = whole.centered(Constraint::Length(width), Constraint::Length(height));

    screen.drawn.overflow = longest.saturating_sub(usize::from(area.height) - 2);
    let title = if screen.drawn.overflow > 0 { "Keys (↓ for more)" } else { "Keys" };
    Clear.render(area, screen.buffer);
    let inside = border::panel(screen, area, title, screen.theme.accent());
    for (at, lines) in columns.into_iter().enumerate() {
        let column = Rect { x: inside.x + at as u16 * COLUMN_WIDTH, width: COLUMN_WIDTH - 1, ..inside };
        screen.write(column.intersection(inside), lines.into_iter().skip(scroll));
    }
}

fn sections(screen: &Screen) -> Vec<Vec<Line<'static>>> {
    let theme = screen.theme;
    let heading = |name: &str| text::line(name, Style::new().bold());
    let entry = |keys: &str, style: Style, about: &str| {
        let gap = " ".repeat(KEYS_WIDTH.saturating_sub(keys.width()) + 1);
        Line::from(vec![text::span(keys, style), gap.into(), text::span(about, Style::new())])
    };
    let mut sections = Vec::new();
    if !screen.frame.keys.is_empty() {
        let own = footer::scenario_keys(&screen.frame.keys);
        let entries = own.iter().map(|(keys, label, _)| entry(keys, theme.tone(Tone::Good).bold(), label));
        sections.push([heading("This scenario (these win, until esc)")].into_iter().chain(entries).collect());
    }
    for (group, name) in Group::ALL {
        let bindings = TABLE.iter().filter(|binding| binding.group == group);
        let entries = bindings.map(|binding| entry(&binding.label(), theme.key(), binding.about));
        sections.push([heading(name)].into_iter().chain(entries).collect());
    }
    sections
}

/// Puts each section, whole, at the foot of the shortest column.
fn into_columns(sections: Vec<Vec<Line<'static>>>, across: usize) -> Vec<Vec<Line<'static>>> {
    let mut columns = vec![Vec::new(); across];
    for section in sections {
        if let Some(shortest) = columns.iter_mut().min_by_key(|column| column.len()) {
            if !shortest.is_empty() {
                shortest.push(Line::default());
            }
            shortest.extend(section);
        }
    }
    columns
}
