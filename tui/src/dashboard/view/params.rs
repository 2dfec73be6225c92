//! Params: a gauge, the band and what decay is doing, over a chart of the one under the cursor.

use ratatui::layout::Rect;
use ratatui::text::Line;

use super::table::{self, Column};
use super::{Screen, chart, list, text};
use crate::dashboard::frame::{ParamRow, ParamState, Tone};
use crate::dashboard::layout::take_bottom;
use crate::dashboard::pane::Pane;
use crate::dashboard::theme::Theme;
use crate::dashboard::words::{self, number};

const MIN_CHART_HEIGHT: u16 = 3;

pub fn draw(screen: &mut Screen, mut area: Rect) -> String {
    let page = &screen.frame.params;
    let theme = screen.theme;
    let rows = screen.model.demand[Pane::Params].min(area.height.into()) as u16;
    let height = (area.height - rows).max(if area.height >= 12 { area.height / 2 } else { 0 });
    if let Some(chart) = screen.frame.chart.as_ref().filter(|_| height >= MIN_CHART_HEIGHT) {
        chart::draw(screen, take_bottom(&mut area, height), chart);
    }

    let width = list::width(area);
    let widest = |cell: fn(&ParamRow) -> usize| page.rows.iter().map(cell).max().unwrap_or(0);
    let names = widest(|row| row.path.len()) + widest(|row| row.band.as_ref().map_or(0, String::len));
    let brief = width < names + 35;
    let gauge = width.saturating_sub(names + if brief { 16 } else { 27 }).clamp(4, 30);
    let columns = [
        Column::PATH,
        Column::LEFT,
        Column::RIGHT.at_least(4),
        Column::PROSE,
        Column::LEFT.at_least(if brief { 8 } else { 15 }),
    ];
    let cells = page.rows.iter().map(|row| cells(row, gauge, brief, theme)).collect();
    let lines = table::lay(cells, columns, width);
    list::draw(screen, Pane::Params, area, lines, "No params. Make one with world:param(\"heat\", { max = 10 }).");
    String::new()
}

fn cells(row: &ParamRow, gauge: usize, brief: bool, theme: Theme) -> [Line<'static>; 5] {
    let band = theme.named(row.band.as_deref());
    let countdown = |verb: &str, seconds| (format!("{verb} {}", words::span(seconds)), Tone::Plain);
    let (state, tone) = match row.state {
        ParamState::WillFall(seconds) => countdown(if brief { "↓" } else { "decays in" }, seconds),
        ParamState::WillRise(seconds) => countdown(if brief { "↑" } else { "rises in" }, seconds),
        ParamState::Falling => ("decaying".to_owned(), Tone::Warning),
        ParamState::Rising => ("rising".to_owned(), Tone::Good),
        ParamState::Held => ("held".to_owned(), Tone::Plain),
        ParamState::Idle => ("idle".to_owned(), Tone::Quiet),
        ParamState::Resting => ("resting".to_owned(), Tone::Quiet),
        ParamState::Computed => ("computed".to_owned(), Tone::Quiet),
    };
    [
        text::plain(&row.path),
        text::gauge(row.fill, gauge, band.unwrap_or(theme.accent()), theme),
        text::plain(number(row.value)),
        text::line(row.band.as_deref().unwrap_or_default(), band.unwrap_or_default()),
        text::line(state, theme.tone(tone)),
    ]
}
