//! A pane's border: its tabs on top, a scroll bar at the right, and how it is filtered and sorted below.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Line;
use ratatui::widgets::{Block, BorderType, Widget};

use super::{Screen, list, text};
use crate::dashboard::layout::{Slot, take_bottom, take_right};
use crate::dashboard::model::Target;
use crate::dashboard::pane::Pane;
use crate::dashboard::request::Sort;

const NUMBERS: [&str; Pane::ALL.len()] = ["¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹", "ᴾ", "ʸ"];

pub fn draw(screen: &mut Screen, slot: &Slot, caption: &str) {
    if slot.area.height < 2 {
        return;
    }
    let focused = screen.model.focus() == slot.showing;
    let (kind, style) =
        if focused { (BorderType::Thick, screen.theme.accent()) } else { (BorderType::Rounded, screen.theme.quiet()) };
    Block::bordered().border_type(kind).border_style(style).render(slot.area, screen.buffer);
    tabs(screen, slot, focused);
    let position = scroll_bar(screen, slot, style);

    let mut bottom = take_bottom(&mut list::inset(slot.area), 1);
    let settings = text::cut(padded(&settings(screen, slot.showing), screen.theme.key()), bottom.width.into());
    let position = padded(&position, screen.theme.quiet());
    let taken = settings.width() as u16;
    screen.write(bottom, [settings]);
    bottom.x += taken;
    bottom.width -= taken;
    for label in [position, padded(caption, screen.theme.quiet())] {
        let label = text::cut(label, bottom.width.into());
        let area = take_right(&mut bottom, label.width() as u16);
        screen.write(area, [label]);
    }
}

/// A box with a title, for what opens over or beside the panes. Gives the room inside it.
pub fn panel(screen: &mut Screen, area: Rect, title: &str, style: Style) -> Rect {
    let block = Block::bordered().border_type(BorderType::Rounded).border_style(style);
    let inside = list::inset(block.inner(area));
    block.title(padded(title, style.bold())).render(area, screen.buffer);
    inside
}

fn padded(words: &str, style: Style) -> Line<'static> {
    if words.is_empty() { Line::default() } else { text::line(format!(" {words} "), style) }
}

/// Writes each tab by name, or the hidden ones by number alone if that is all that fits.
fn tabs(screen: &mut Screen, slot: &Slot, focused: bool) {
    let theme = screen.theme;
    let mut room = Rect { height: 1, ..list::inset(slot.area) };
    let all_fit = slot.tabs.iter().map(|pane| pane.title().len() + 2).sum::<usize>() < room.width.into();
    for (at, &pane) in slot.tabs.iter().enumerate() {
        let style = match (pane == slot.showing, focused) {
            (true, true) => theme.key(),
            (true, false) => Style::reset().bold(),
            (false, _) => theme.quiet(),
        };
        let name = if all_fit || pane == slot.showing { pane.title() } else { "" };
        let end = if at + 1 == slot.tabs.len() { " " } else { "" };
        let number = text::span(format!(" {}", NUMBERS[pane as usize]), theme.quiet());
        let tab = Line::from(vec![number, text::span(format!("{name}{end}"), style)]);
        let area = Rect { width: room.width.min(tab.width() as u16), ..room };
        screen.write(area, [tab]);
        screen.target(area, Target::Pane(pane));
        room.x = area.right();
        room.width -= area.width;
    }
}

/// Marks the border of a list that does not fit, and gives the cursor's position in it.
fn scroll_bar(screen: &mut Screen, slot: &Slot, style: Style) -> String {
    let pane = slot.showing;
    let height = screen.drawn.heights[pane];
    let track = usize::from(slot.inner().height);
    let total = screen.frame.window(pane).map_or(0, |window| window.total);
    let Some(cursor) = screen.model.cursor(pane) else { return String::new() };
    if total <= height || track == 0 {
        return String::new();
    }
    let thumb = (track * height / total).max(1).min(track);
    let start = (track - thumb) * screen.drawn.tops[pane] / (total - height);
    let bar = Rect::new(slot.area.right() - 1, slot.inner().y + start as u16, 1, thumb as u16);
    screen.write(bar, std::iter::repeat(text::line("▐", style)));
    format!("{}/{total}", cursor + 1)
}

fn settings(screen: &Screen, pane: Pane) -> String {
    let query = &screen.model.queries[pane];
    let held = pane.is_log() && screen.model.cursor(pane).is_some();
    let words = [
        (!query.filter.is_empty()).then(|| format!("/{}", query.filter)),
        query.only_selected.then(|| format!("only {}", screen.model.selected.as_deref().unwrap_or("the selection"))),
        (query.sort == Sort::Name).then(|| "by name".to_owned()),
        (query.sort == Sort::Value).then(|| "by value".to_owned()),
        held.then(|| "held: G follows".to_owned()),
    ];
    words.into_iter().flatten().collect::<Vec<_>>().join(" · ")
}
