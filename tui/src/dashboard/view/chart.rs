//! A param over time, with its bands and a mark at each reload, so that the effect of an edit can be seen.

use ratatui::layout::Rect;
use ratatui::style::{Color, Style};
use ratatui::symbols::Marker;
use ratatui::text::Line;
use ratatui::widgets::Widget;
use ratatui::widgets::canvas::{self, Canvas};

use super::{Screen, list, text};
use crate::dashboard::frame::{Chart, Tone};
use crate::dashboard::layout::{take_right, take_top};
use crate::dashboard::words::{self, number};

const AXIS_WIDTH: u16 = 5;

pub fn draw(screen: &mut Screen, mut area: Rect, chart: &Chart) {
    let theme = screen.theme;
    let Chart { from, to, .. } = *chart;
    if area.height > 4 {
        let whole = if chart.is_whole_run { "the whole run, " } else { "" };
        let span = text::span(format!(" over {whole}{}", words::span(to - from)), theme.quiet());
        list::rule(screen, take_top(&mut area, 1), Line::from(vec![text::span(&chart.path, Style::new()), span]));
    }

    let mut axis = list::inset(area);
    let names = chart.bands.iter().map(|(name, _)| text::plain(name).width() + 1).max().unwrap_or(0);
    let legend = take_right(&mut axis, names.min(10) as u16);
    let plot_width = axis.width.saturating_sub(AXIS_WIDTH);
    let plot = take_right(&mut axis, plot_width);
    if plot.is_empty() {
        return;
    }
    let dots = f64::from(plot.height) * 4.0 - 1.0;
    let row_of = |value: f64| plot.y + ((chart.high - value) / (chart.high - chart.low) * dots / 4.0) as u16;
    let row = |area: Rect, y: u16| Rect { y, height: 1, ..area };

    let inner_bands = chart.bands.iter().filter(|(_, edge)| (chart.low..=chart.high).contains(edge));
    let mut labels = Vec::new();
    for (name, edge) in inner_bands {
        let style = theme.named(Some(name)).unwrap_or(theme.quiet());
        if *edge > chart.low {
            screen.write(row(plot, row_of(*edge)), [text::line("┈".repeat(plot.width.into()), theme.quiet())]);
        }
        screen.write(row(legend, row_of(*edge)), [text::line(format!(" {name:<9}").trim_end(), style)]);
        labels.push(*edge);
    }
    for value in labels.into_iter().chain([chart.high, chart.low]) {
        screen.write(row(axis, row_of(value)), [text::line(format!("{:>4}", number(value)), theme.quiet())]);
    }
    for time in chart.reloads.iter().filter(|time| (from..=to).contains(*time)) {
        let x = plot.x + ((time - from) / (to - from) * f64::from(plot.width - 1)).round() as u16;
        let marks = std::iter::once("↻").chain(std::iter::repeat("┊"));
        screen.write(Rect { x, width: 1, ..plot }, marks.map(|mark| text::line(mark, theme.tone(Tone::Warning))));
    }

    let color = theme.accent().fg.unwrap_or(Color::Reset);
    let curve = Canvas::default().marker(Marker::Braille).x_bounds([from, to]).y_bounds([chart.low, chart.high]);
    let curve = curve.paint(|context| {
        for pair in chart.points.windows(2) {
            context.draw(&canvas::Line::new(pair[0].0, pair[0].1, pair[1].0, pair[1].1, color));
        }
    });
    curve.render(plot, screen.buffer);
}
