//! Pieces of text, measured in columns. Whatever a script wrote comes to the screen through `span`.

use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ruleyard_lua::printable;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::dashboard::frame::{Pool, Tone};
use crate::dashboard::theme::Theme;
use crate::dashboard::words::number;

pub fn span(text: impl AsRef<str>, style: Style) -> Span<'static> {
    Span::styled(printable(text.as_ref()).into_owned(), style)
}

pub fn line(text: impl AsRef<str>, style: Style) -> Line<'static> {
    span(text, style).into()
}

pub fn plain(text: impl AsRef<str>) -> Line<'static> {
    line(text, Style::new())
}

/// The longest start of `text` that fits.
pub fn head(text: &str, width: usize) -> &str {
    let mut used = 0;
    let over = text.char_indices().find(|(_, c)| {
        used += c.width().unwrap_or(0);
        used > width
    });
    over.map_or(text, |(at, _)| &text[..at])
}

/// The longest end of `text` that fits.
pub fn tail(text: &str, width: usize) -> &str {
    let mut used = 0;
    let over = text.char_indices().rfind(|(_, c)| {
        used += c.width().unwrap_or(0);
        used > width
    });
    over.map_or(text, |(at, c)| &text[at + c.len_utf8()..])
}

/// Shortens a line to `width`, ending it with `…` if anything went.
pub fn cut(line: Line<'static>, width: usize) -> Line<'static> {
    if line.width() <= width {
        return line;
    }
    let Some(mut left) = width.checked_sub(1) else { return Line::default() };
    let mut kept = Line::default().style(line.style);
    for span in line.spans {
        if span.width() > left {
            kept.push_span(Span::styled(format!("{}…", head(&span.content, left)), span.style));
            break;
        }
        left -= span.width();
        kept.push_span(span);
    }
    kept
}

/// Shortens a path from its middle, since both its ends tell it from its neighbours.
pub fn cut_middle(line: Line<'static>, width: usize) -> Line<'static> {
    match line.spans.as_slice() {
        [only] if only.width() > width && width > 4 => {
            let start = head(&only.content, (width - 1) / 2);
            let end = tail(&only.content, width - 1 - start.width());
            Span::styled(format!("{start}…{end}"), only.style).into()
        }
        _ => cut(line, width),
    }
}

/// Breaks text into lines, between words where it can.
pub fn wrap(text: &str, width: usize) -> Vec<String> {
    let mut lines = Vec::new();
    for paragraph in text.lines() {
        let safe = printable(paragraph);
        let mut rest = safe.as_ref();
        while !rest.is_empty() {
            let fits = head(rest, width);
            let at_word = fits.rfind(' ').filter(|at| *at > 0 && fits.len() < rest.len());
            let end = at_word.unwrap_or(fits.len());
            if end == 0 {
                break;
            }
            lines.push(rest[..end].to_owned());
            rest = rest[end..].trim_start();
        }
    }
    lines
}

/// On or off, told by shape as well as colour.
pub fn lamp(active: bool, theme: Theme) -> Span<'static> {
    if active { span("●", theme.tone(Tone::Good)) } else { span("○", theme.quiet()) }
}

/// A bar that is empty only at 0 and full only at 1.
pub fn gauge(share: f64, width: usize, style: Style, theme: Theme) -> Line<'static> {
    let max_halves = width * 2;
    let halves = match share {
        1.0.. => max_halves,
        _ if share > 0.0 => ((share * max_halves as f64).round() as usize).min(max_halves.saturating_sub(1)).max(1),
        _ => 0,
    };
    let filled = "━".repeat(halves / 2) + if halves % 2 == 1 { "╸" } else { "" };
    let track = "┄".repeat(width.saturating_sub(halves.div_ceil(2)));
    Line::from(vec![span(filled, style.bold()), span(track, theme.quiet())])
}

pub fn health_bar(pool: Option<Pool>, width: usize, theme: Theme) -> Line<'static> {
    let Some(Pool { health, max }) = pool else { return Line::default() };
    let mut bar = gauge(health / max, width, theme.health(health / max), theme);
    bar.push_span(span(format!(" {}/{}", number(health), number(max)), Style::new()));
    bar
}

/// The last `width` values of a signal, as bars against the greatest of them.
pub fn sparkline(history: &[Option<f32>], width: usize, style: Style, theme: Theme) -> Line<'static> {
    const BARS: [&str; 5] = ["▂", "▃", "▄", "▅", "▆"];
    let recent = &history[history.len().saturating_sub(width)..];
    let greatest = recent.iter().flatten().fold(1.0_f32, |greatest, value| greatest.max(value.abs()));
    let bars = recent.iter().map(|value| match value {
        Some(value) => Span::styled(BARS[((value.abs() / greatest * 4.0).round() as usize).min(4)], style),
        None => Span::styled("▁", theme.quiet()),
    });
    std::iter::once(Span::raw(" ".repeat(width - recent.len()))).chain(bars).collect()
}
