//! Sensors, scanners and areas, and why the one under the cursor does or does not see each thing near it.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Line;

use super::table::{self, Column};
use super::{Screen, list, text};
use crate::dashboard::frame::{Sensing, SensorRow, Tone};
use crate::dashboard::layout::{take_bottom, take_top};
use crate::dashboard::model::Target;
use crate::dashboard::pane::Pane;
use crate::dashboard::theme::Theme;
use crate::dashboard::words::number;

const MIN_HISTORY_WIDTH: usize = 6;

pub fn draw(screen: &mut Screen, mut area: Rect) -> String {
    let page = &screen.frame.sensors;
    let theme = screen.theme;
    if let Some(sensing) = &screen.frame.sensing {
        let rows = screen.model.demand[Pane::Sensors].min(area.height.into()) as u16;
        let height = (area.height - rows).max((area.height * 2 / 5).min(9));
        findings(screen, take_bottom(&mut area, height), sensing);
    }

    let columns = [
        Column::LEFT,
        Column::PATH.whole_up_to(20),
        Column::PROSE.optional(1),
        Column::RIGHT,
        Column::RIGHT.at_least(4),
    ];
    let cells = page.rows.iter().map(|row| cells(row, theme)).collect();
    let mut lines = table::lay(cells, columns, list::width(area).saturating_sub(MIN_HISTORY_WIDTH + 1));
    for (line, row) in lines.iter_mut().zip(&page.rows) {
        let width = list::width(area).saturating_sub(line.width() + 1);
        let style = theme.named(row.color.as_deref()).unwrap_or(theme.accent());
        line.push_span(" ");
        line.spans.extend(text::sparkline(&row.history, width, style, theme).spans);
    }
    list::draw(screen, Pane::Sensors, area, lines, "No sensors. Make one with obj:sensor { range = 5 }.");
    String::new()
}

fn cells(row: &SensorRow, theme: Theme) -> [Line<'static>; 5] {
    let mut seeks = Line::default();
    if let Some(color) = &row.color {
        seeks.push_span(text::span(color, theme.named(Some(color)).unwrap_or_default()));
        seeks.push_span(if row.seeks.is_empty() { "" } else { " " });
    }
    seeks.push_span(text::span(&row.seeks, theme.quiet()));
    let count = row.required.map_or_else(|| row.count.to_string(), |required| format!("{}/{required}", row.count));
    let figure = if row.active { Style::new() } else { theme.quiet() };
    let lamp = text::lamp(row.active, theme).into();
    [lamp, text::plain(&row.path), seeks, text::line(count, figure), text::line(number(row.value), figure)]
}

fn findings(screen: &mut Screen, mut area: Rect, sensing: &Sensing) {
    let theme = screen.theme;
    if area.height >= 3 {
        let heading =
            [text::span(&sensing.path, Style::new()), text::span(format!(" {}", sensing.reach), theme.quiet())];
        list::rule(screen, take_top(&mut area, 1), Line::from(heading.to_vec()));
    }
    if sensing.findings.is_empty() {
        return list::hint(screen, area, "Nothing that it could detect is near.");
    }
    // A reason runs on to more lines while that leaves one for each of the next few findings.
    let width = list::width(area);
    for (at, finding) in sensing.findings.iter().enumerate() {
        let (mark, tone) = if finding.detected { ("✓ ", Tone::Good) } else { ("✗ ", Tone::Bad) };
        let mut line = Line::from(vec![text::span(mark, theme.tone(tone)), text::span(&finding.path, Style::new())]);
        let reason = format!(": {}", finding.reason);
        let waiting = (sensing.findings.len() - at - 1).min(2_usize.saturating_sub(at));
        let spare = usize::from(area.height).saturating_sub(waiting + 1).min(2);
        let first = text::wrap(&reason, width.saturating_sub(line.width())).into_iter().next();
        let first = first.filter(|first| spare > 0 && reason.starts_with(first)).unwrap_or_else(|| reason.clone());
        let rest = text::wrap(reason[first.len()..].trim_start(), width.saturating_sub(2));
        line.push_span(text::span(first, theme.quiet()));
        let rest = rest.iter().take(spare).map(|rest| text::line(format!("  {rest}"), theme.quiet()));
        let lines: Vec<Line> = [line].into_iter().chain(rest).collect();
        let rows_area = take_top(&mut area, lines.len() as u16);
        screen.write(list::inset(rows_area), lines);
        screen.target(rows_area, Target::Thing(Pane::Sensors, finding.path.clone()));
    }
}
