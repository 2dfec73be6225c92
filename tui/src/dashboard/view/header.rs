//! The top of the screen: how the run stands, what was last done to it, and the scenario's own figures.

use std::time::Duration;

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::{Screen, list, text};
use crate::dashboard::frame::{Notice, Tone};
use crate::dashboard::keys::Action;
use crate::dashboard::layout::take_right;
use crate::dashboard::model::{Model, Target};
use crate::dashboard::request::Speed;
use crate::dashboard::words::{self, number};
use crate::events::clock;
use crate::words::counted;

/// How long a notice stands out.
const FRESH: Duration = Duration::from_secs(6);

pub fn draw(screen: &mut Screen, area: Rect) {
    let status = &screen.frame.status;
    let theme = screen.theme;
    let mut area = list::inset(area);
    let mut line = text::cut_middle(text::line(&status.script, Style::new().bold()), usize::from(area.width) / 3);
    line.push_span("  ");
    if status.loads == 0 {
        line.push_span(text::span(" not loaded ", theme.tone(Tone::Bad).bold().reversed()));
        return screen.write(area, [line]);
    }
    let pace = pace(screen);
    let button = Rect { x: area.x + line.width() as u16, width: pace.width() as u16, ..area };
    screen.target(button, Target::Button(Action::Pause));
    line.push_span(pace);
    line.push_span(format!("  {}", clock(status.time)));

    let news = news(screen);
    // The seed and then the tick give way to news while it is fresh, but whoever steps needs the tick.
    let is_urgent = status.work.is_some() || status.slowest.is_some() || is_in_past(screen);
    let stale = !is_urgent && screen.model.notice_age().is_some_and(|age| age >= FRESH);
    let wanted = if stale { 0 } else { news.iter().map(Span::width).sum() };
    let stepping = screen.model.pace.paused && status.work.is_none();
    for (figure, needed) in [(format!("  tick {}", status.tick), stepping), (format!("  seed {}", status.seed), false)]
    {
        if !needed && line.width() + figure.len() + wanted > area.width.into() {
            break;
        }
        line.push_span(text::span(figure, theme.quiet()));
    }
    line.spans.extend(news);

    let title = text::line(status.title.as_deref().unwrap_or_default(), theme.quiet());
    if line.width() + title.width() + 3 <= area.width.into() {
        screen.write(take_right(&mut area, title.width() as u16), [title]);
    }
    screen.write(area, [line]);
}

fn pace(screen: &Screen) -> Span<'static> {
    let pace = screen.model.pace;
    let theme = screen.theme;
    let speed = match pace.speed {
        Speed(f64::INFINITY) => "flat out".to_owned(),
        Speed(slow @ (0.125 | 0.25 | 0.5)) => format!("1/{}x", 1.0 / slow),
        Speed(speed) => format!("{}x", number(speed)),
    };
    if screen.frame.status.ended {
        text::span(" ■ ended ", theme.accent().bold().reversed())
    } else if pace.paused {
        let speed = if pace.speed == Speed::default() { String::new() } else { speed + " " };
        text::span(format!(" ‖ paused {speed}"), theme.tone(Tone::Warning).bold().reversed())
    } else {
        text::span(format!("▶ {speed}"), theme.tone(Tone::Good).bold())
    }
}

/// What most needs saying: work in progress, a simulation that is behind, being in the past, or the last notice.
fn news(screen: &Screen) -> Vec<Span<'static>> {
    let status = &screen.frame.status;
    let theme = screen.theme;
    let model = screen.model;
    let say = |words: String, tone| text::span(format!("   {words}"), theme.tone(tone));
    if let Some((work, done)) = &status.work {
        let mut spans = vec![say(format!("{work} "), Tone::Warning)];
        spans.extend(text::gauge(*done, 10, theme.accent(), theme).spans);
        spans.push(text::span(format!(" {:.0}%", done * 100.0), Style::new()));
        return spans;
    }
    let mut spans = Vec::new();
    let slowest = status.slowest.as_ref().map(|slowest| format!("; {slowest}")).unwrap_or_default();
    match status.achieved.filter(|_| !model.pace.paused) {
        Some(speed) if model.pace.speed.0.is_infinite() => spans.push(say(format!("{}x", number(speed)), Tone::Plain)),
        Some(speed) => spans.push(say(format!("cannot keep up: {}x{slowest}", number(speed)), Tone::Warning)),
        None if model.stalled => spans.push(say("cannot keep up".to_owned(), Tone::Warning)),
        None => {}
    }
    let age = model.notice_age().unwrap_or(FRESH);
    if is_in_past(screen) && age >= FRESH {
        let ahead = words::span(screen.frame.timeline.latest_time - status.time);
        let warning = if status.is_playback { String::new() } else { format!(": an input drops {ahead}") };
        spans.push(say(format!("in the past{warning}"), Tone::Warning));
    } else if let Some(Notice { tone, what, detail, .. }) = &status.notice {
        let ago = match age.as_secs() {
            0 => String::new(),
            seconds @ ..60 => format!(" {seconds} s ago"),
            seconds @ ..7200 => format!(" {} min ago", seconds / 60),
            seconds => format!(" {} h ago", seconds / 3600),
        };
        let (tone, detail_tone) = if age < FRESH { (*tone, Tone::Plain) } else { (Tone::Quiet, Tone::Quiet) };
        spans.push(say(format!("{what}{ago}"), tone));
        if !detail.is_empty() {
            spans.push(text::span(format!(": {detail}"), theme.tone(detail_tone)));
        }
    }
    if status.breakpoints > 0 {
        spans.push(say(counted(status.breakpoints, "breakpoint"), Tone::Quiet));
    }
    spans
}

fn is_in_past(screen: &Screen) -> bool {
    screen.frame.status.tick < screen.frame.timeline.latest
}

/// How long until the age of the notice is written otherwise.
pub fn next_change(model: &Model) -> Option<Duration> {
    let age = model.notice_age()?;
    let unit = if age.as_secs() < 60 { 1 } else { 60 };
    Duration::from_secs((age.as_secs() / unit + 1) * unit).checked_sub(age)
}

/// The values of `world:show`, flowed into lines.
fn shown_lines(model: &Model) -> Vec<Line<'static>> {
    let mut lines: Vec<Line> = Vec::new();
    for (name, value) in &model.frame.shown {
        let pair = [text::span(format!("{name} "), model.theme.quiet()), text::span(value, Style::new().bold())];
        let width = pair[0].width() + pair[1].width() + 3;
        match lines.last_mut().filter(|line| line.width() + width <= list::width(model.area)) {
            Some(line) => line.spans.extend([Span::raw("   ")].into_iter().chain(pair)),
            None => lines.push(Line::from(pair.to_vec())),
        }
    }
    lines
}

pub fn shown_height(model: &Model) -> u16 {
    shown_lines(model).len().try_into().unwrap_or(u16::MAX)
}

pub fn draw_shown(screen: &mut Screen, area: Rect) {
    screen.write(list::inset(area), shown_lines(screen.model));
}
