//! The console: what has been asked and answered, and how the line being typed could go on.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Line;

use super::{Screen, border, text};
use crate::dashboard::frame::Tone;
use crate::dashboard::layout::take_bottom;
use crate::dashboard::prompt::shared_start;

const WELCOME: &str = "Lua against the live world, such as world:get \"door\". /why WHAT explains, \
    /goto 1:23 goes to a time, /break LUA pauses when it turns true, /peek LUA only reads, \
    and /1 text says text on channel 1.";

pub fn draw(screen: &mut Screen, area: Rect) {
    if area.is_empty() {
        return;
    }
    let theme = screen.theme;
    let mut inside = border::panel(screen, area, "Console", theme.accent());
    if let Some(offers) = offers(screen) {
        screen.write(take_bottom(&mut inside, 1), [offers]);
    }
    let wrapped = |words: &str, style: Style| {
        text::wrap(words, inside.width.into()).into_iter().map(move |line| text::line(line, style))
    };
    let mut lines = Vec::new();
    for exchange in &screen.frame.transcript {
        lines.extend(wrapped(&format!(":{}", exchange.line), theme.quiet()));
        let (answer, tone) = match &exchange.answer {
            Ok(value) => (value, Tone::Plain),
            Err(error) => (error, Tone::Bad),
        };
        lines.extend(wrapped(answer, theme.tone(tone)).take(inside.height.into()));
    }
    if screen.frame.transcript.is_empty() {
        lines.extend(wrapped(WELCOME, theme.quiet()).take(inside.height.into()));
    }
    let hidden = lines.len().saturating_sub(inside.height.into());
    screen.write(inside, lines.into_iter().skip(hidden));
}

/// The last word of each completion, starting from the one that Tab has reached.
fn offers(screen: &Screen) -> Option<Line<'static>> {
    let console = &screen.model.console;
    let (options, reached) = match &console.cycle {
        Some((options, reached)) => (options, Some(*reached)),
        None if console.prompt.text().is_empty() => return None,
        None => (&screen.frame.completions.1, None),
    };
    let agreed = options.iter().fold(options.first()?.as_str(), |agreed, option| shared_start(agreed, option));
    let stem = agreed.trim_end_matches(['"', '\'', ')', '(']).trim_end_matches(|c: char| !"\"'.:( ".contains(c)).len();
    let stem = if options.len() > 1 && agreed.ends_with(['"', '\'', '(']) { agreed.len() } else { stem };
    let words = options.iter().enumerate().skip(reached.unwrap_or(0).saturating_sub(2)).flat_map(|(at, option)| {
        let style = if reached == Some(at) { screen.theme.key().reversed() } else { screen.theme.accent() };
        [text::span(&option[stem..], style), "  ".into()]
    });
    Some(words.collect())
}
