//! The combat log: each hit from raw to final, over totals or the recap of a death.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Line;

use super::table::{self, Column};
use super::{Screen, list, recap, text};
use crate::dashboard::frame::{CombatKind, CombatRow, Tally, Tone};
use crate::dashboard::layout::{take_bottom, take_right, take_top};
use crate::dashboard::pane::Pane;
use crate::dashboard::theme::Theme;
use crate::dashboard::words::number;
use crate::events::clock;
use crate::words::counted;

pub fn draw(screen: &mut Screen, mut area: Rect) -> String {
    let totals = &screen.frame.totals;
    let theme = screen.theme;
    let tables = [&totals.by_source, &totals.by_target, &totals.by_type, &totals.by_label];
    let longest = tables.iter().map(|table| table.len()).max().unwrap_or(0) as u16;
    if let Some(recap) = screen.frame.recap.as_ref().filter(|_| area.height >= recap::MIN_PANE_HEIGHT) {
        recap::draw(screen, &mut area, recap);
    } else if longest > 0 && area.height >= 9 {
        let height = (longest + 1).min(area.height * 2 / 5);
        let mut rest = take_bottom(&mut area, height);
        let has_labels = !totals.by_label.is_empty();
        let has_both = has_labels && rest.width >= 110;
        let narrow = rest.width * if has_both { 21 } else { 27 } / 100;
        if has_both || !has_labels {
            tallies(screen, take_right(&mut rest, narrow), "by type", &totals.by_type);
        }
        if has_labels {
            tallies(screen, take_right(&mut rest, narrow), "by label", &totals.by_label);
        }
        tallies(screen, take_right(&mut rest, narrow), "by source", &totals.by_source);
        tallies(screen, rest, "by target", &totals.by_target);
    } else if longest > 0 && area.width >= 120 {
        tallies(screen, take_right(&mut area, 38), "by target", &totals.by_target);
    }

    let bar = if area.width >= 100 { 12 } else { 6 };
    let columns = [
        Column::RIGHT,
        Column::PATH,
        Column::LEFT,
        Column::PATH,
        Column::PROSE,
        Column::RIGHT,
        Column::LEFT,
        Column::PROSE.optional(2),
        Column::LEFT.at_least(bar + 8).optional(1),
    ];
    let cells = screen.frame.combat.rows.iter().map(|row| cells(row, bar, theme)).collect();
    list::draw(screen, Pane::Combat, area, table::lay(cells, columns, list::width(area)), "No hits yet.");
    if totals.hits + totals.deaths == 0 {
        return String::new();
    }
    format!(
        "{}{} · {} damage · {}",
        totals.since.map(|time| format!("since {}: ", clock(time))).unwrap_or_default(),
        counted(totals.hits as usize, "hit"),
        number(totals.damage),
        counted(totals.deaths as usize, "death")
    )
}

fn cells(row: &CombatRow, bar: usize, theme: Theme) -> [Line<'static>; 9] {
    let none = Line::default;
    let (what, raw, dealt, rules) = match &row.what {
        CombatKind::Hit { kind, raw, dealt, rules } => {
            let kind = row.label.as_ref().unwrap_or(kind);
            let tone = match dealt {
                ..0.0 => Tone::Good,
                0.0 => Tone::Quiet,
                _ => Tone::Bad,
            };
            let amount = |value: f64| text::line(number(value), theme.tone(tone).bold());
            let rules = if rules.is_empty() { none() } else { text::plain(format!("({})", rules.join(", "))) };
            if raw == dealt {
                (text::plain(kind), amount(*raw), none(), rules)
            } else {
                let mut result = amount(*dealt);
                result.spans.insert(0, text::span("→ ", theme.quiet()));
                (text::plain(kind), text::plain(number(*raw)), result, rules)
            }
        }
        CombatKind::Death => (text::line("† dies", theme.tone(Tone::Bad).bold()), none(), none(), none()),
        CombatKind::Flag { damage } => {
            (text::line("⚑ flagged", theme.tone(Tone::Warning).bold()), text::plain(number(*damage)), none(), none())
        }
    };
    [
        text::line(clock(row.time), theme.quiet()),
        text::plain(row.source.as_deref().unwrap_or_default()),
        text::line("→", theme.quiet()),
        text::plain(&row.target),
        what,
        raw,
        dealt,
        rules,
        text::health_bar(row.pool, bar, theme),
    ]
}

fn tallies(screen: &mut Screen, mut area: Rect, heading: &str, tallies: &[Tally]) {
    let theme = screen.theme;
    list::rule(screen, take_top(&mut area, 1), text::plain(heading));
    let cells = |tally: &Tally| {
        let hits = text::line(format!("×{}", tally.hits), theme.quiet());
        let damage = text::line(number(tally.damage), Style::new().bold());
        [text::plain(&tally.name), damage, hits, text::health_bar(tally.pool, 6, theme)]
    };
    let rows = tallies.iter().take(area.height.into()).map(cells).collect();
    let columns = [Column::PATH, Column::RIGHT, Column::LEFT.optional(1), Column::LEFT.optional(2)];
    screen.write(list::inset(area), table::lay(rows, columns, list::width(area)));
}
