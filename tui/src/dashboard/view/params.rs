//! Params: a gauge, the band and what decay is doing, over a chart of the one under the cursor. Effects,
//! machines, cooldowns and stats follow them, over what lies behind the one under the cursor.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::table::{self, Column};
use super::{Screen, chart, list, text};
use crate::dashboard::frame::{Breakdown, BreakdownLine, ParamRow, ParamState, Tone};
use crate::dashboard::layout::{take_bottom, take_top};
use crate::dashboard::pane::Pane;
use crate::dashboard::theme::Theme;
use crate::dashboard::words::{self, number};

const MIN_CHART_HEIGHT: u16 = 3;
const MIN_HEIGHT_FOR_TABLE: u16 = 8;

pub fn draw(screen: &mut Screen, mut area: Rect) -> String {
    let page = &screen.frame.params;
    let theme = screen.theme;
    let rows = screen.model.demand[Pane::Params].min(area.height.into()) as u16;
    let height = (area.height - rows).max(if area.height >= 12 { area.height / 2 } else { 0 });
    if let Some(chart) = screen.frame.chart.as_ref().filter(|_| height >= MIN_CHART_HEIGHT) {
        chart::draw(screen, take_bottom(&mut area, height), chart);
    }
    if let Some(breakdown) = screen.frame.breakdown.as_ref().filter(|it| !it.lines.is_empty()) {
        draw_breakdown(screen, &mut area, breakdown);
    }

    let width = list::width(area);
    let widest = |cell: fn(&ParamRow) -> usize| page.rows.iter().map(cell).max().unwrap_or(0);
    let names = widest(|row| row.path.len()) + widest(|row| band_of(row).map_or(0, str::len));
    let brief = width < names + 35;
    let gauge = width.saturating_sub(names + if brief { 16 } else { 27 }).clamp(4, 30);
    let columns = [
        Column::PATH,
        Column::LEFT,
        Column::RIGHT.at_least(4),
        Column::PROSE,
        Column::PROSE.whole_up_to(15).at_least(if brief { 8 } else { 15 }),
    ];
    let cells = page.rows.iter().map(|row| cells(row, gauge, brief, theme)).collect();
    let lines = table::lay(cells, columns, width);
    list::draw(screen, Pane::Params, area, lines, "No params. Make one with world:param(\"heat\", { max = 10 }).");
    String::new()
}

/// It takes one line of a low pane, and otherwise up to half.
fn draw_breakdown(screen: &mut Screen, area: &mut Rect, breakdown: &Breakdown) {
    let theme = screen.theme;
    let cells = |line: &BreakdownLine| {
        let style = if line.counts { Style::new() } else { theme.quiet() };
        [text::lamp(line.counts, theme).into(), text::line(&line.what, style.bold()), text::line(&line.about, style)]
    };
    if area.height >= MIN_HEIGHT_FOR_TABLE {
        let mut below = take_bottom(area, (breakdown.lines.len() as u16 + 1).min(area.height / 2));
        list::rule(screen, take_top(&mut below, 1), text::plain(&breakdown.path));
        let rows = breakdown.lines.iter().map(cells).collect();
        screen.write(
            list::inset(below),
            table::lay(rows, [Column::LEFT, Column::RIGHT, Column::PATH], list::width(below)),
        );
    } else if area.height >= 2 {
        let mut joined = text::line("╌", theme.quiet());
        for (at, [_, what, about]) in breakdown.lines.iter().map(cells).enumerate() {
            joined.push_span(text::span(if at == 0 { " " } else { ", " }, theme.quiet()));
            joined.spans.extend(what.spans.into_iter().chain([Span::raw(" ")]).chain(about.spans));
        }
        screen.write(list::inset(take_bottom(area, 1)), [joined]);
    }
}

fn band_of(row: &ParamRow) -> Option<&str> {
    row.band.as_deref().filter(|_| !matches!(row.state, ParamState::Machine(_)))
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
        ParamState::Unbumped => (if brief { "no bump" } else { "awaits a bump" }.to_owned(), Tone::Quiet),
        ParamState::Idle => ("idle".to_owned(), Tone::Quiet),
        ParamState::Resting => ("resting".to_owned(), Tone::Quiet),
        ParamState::Computed => ("computed".to_owned(), Tone::Quiet),
        ParamState::Effect { left: Some(left), .. } => {
            (words::span(left) + if brief { "" } else { " left" }, Tone::Warning)
        }
        ParamState::Effect { left: None, .. } => ("lasts".to_owned(), Tone::Warning),
        ParamState::Cooldown { charges, .. } if row.value == f64::from(charges) => ("ready".to_owned(), Tone::Good),
        ParamState::Cooldown { left, .. } => countdown(if brief { "↑" } else { "charges in" }, left),
        ParamState::Stat { base } if base == row.value => (String::new(), Tone::Quiet),
        ParamState::Stat { base } => (format!("base {}", number(base)), Tone::Plain),
        ParamState::Machine(seconds) => {
            let time = if brief { String::new() } else { format!(" for {}", words::span(seconds)) };
            (row.band.clone().unwrap_or_default() + &time, Tone::Plain)
        }
    };
    let value = match row.state {
        ParamState::Effect { can_stack: true, .. } => format!("×{}", row.value),
        ParamState::Cooldown { charges: charges @ 2.., .. } => format!("{}/{charges}", row.value),
        ParamState::Effect { .. } | ParamState::Cooldown { .. } | ParamState::Machine(_) => String::new(),
        _ => number(row.value),
    };
    let gauge = if matches!(row.state, ParamState::Stat { .. } | ParamState::Machine(_)) { 0 } else { gauge };
    [
        text::plain(&row.path),
        text::gauge(row.fill, gauge, band.unwrap_or(theme.accent()), theme),
        text::plain(value),
        text::line(band_of(row).unwrap_or_default(), band.unwrap_or_default()),
        text::line(state, theme.tone(tone)),
    ]
}
