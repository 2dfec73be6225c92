//! Colours. Text uses only mid-tones, which read on white and on black, so the terminal need not be asked which it is.

use ratatui::style::{Color, Modifier, Style};

use super::frame::Tone;

const BLUE: u8 = 32;
const CYAN: u8 = 30;
const GREEN: u8 = 64;
const GREY: u8 = 244;
const ORANGE: u8 = 166;
const PINK: u8 = 168;
const PURPLE: u8 = 98;
const RED: u8 = 167;
const YELLOW: u8 = 136;

/// A name, its colour as text, its colour on the map's dark floor, and its colour as a floor.
const PALETTE: [(&str, u8, u8, u8); 8] = [
    ("blue", BLUE, 75, 24),
    ("green", GREEN, 77, 22),
    ("purple", PURPLE, 141, 54),
    ("orange", ORANGE, 208, 94),
    ("cyan", CYAN, 44, 23),
    ("red", RED, 203, 52),
    ("yellow", YELLOW, 220, 58),
    ("pink", PINK, 212, 89),
];

/// Colours that only things on the map have. White is left to the terminal, or to the floor, to choose.
const MAP_ONLY_COLORS: [(&str, u8, u8, u8); 3] =
    [("brown", 130, 173, 94), ("grey", GREY, 248, 239), ("black", GREY, 244, 233)];

pub const WALL: Color = Color::Indexed(245);
pub const PORTAL: Color = Color::Indexed(39);
pub const SHUT: Color = Color::Indexed(130);
pub const NAME_ON_FLOOR: Color = Color::Indexed(250);
pub const ON_FLOOR: Color = Color::Indexed(255);

#[derive(Clone, Copy, Debug)]
pub struct Theme {
    pub colored: bool,
}

impl Theme {
    pub fn from_environment() -> Self {
        Self { colored: std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty()) }
    }

    fn ink(self, index: u8) -> Style {
        if self.colored { Style::new().fg(Color::Indexed(index)) } else { Style::new() }
    }

    pub fn quiet(self) -> Style {
        if self.colored { self.ink(GREY) } else { Style::new().add_modifier(Modifier::DIM) }
    }

    pub fn accent(self) -> Style {
        self.ink(BLUE)
    }

    pub fn key(self) -> Style {
        self.accent().add_modifier(Modifier::BOLD)
    }

    pub fn tone(self, tone: Tone) -> Style {
        match tone {
            Tone::Plain => Style::new(),
            Tone::Quiet => self.quiet(),
            Tone::Good => self.ink(GREEN),
            Tone::Warning => self.ink(YELLOW),
            Tone::Bad => self.ink(RED),
        }
    }

    /// A colour that a script named, if it is one.
    pub fn named(self, name: Option<&str>) -> Option<Style> {
        swatch(name?).map(|(_, text, ..)| self.ink(text))
    }

    /// Green while there is plenty, then yellow, then red.
    pub fn health(self, share: f64) -> Style {
        self.tone(match share {
            0.5.. => Tone::Good,
            0.25.. => Tone::Warning,
            _ => Tone::Bad,
        })
    }
}

fn swatch(name: &str) -> Option<(&'static str, u8, u8, u8)> {
    PALETTE.into_iter().chain(MAP_ONLY_COLORS).find(|(known, ..)| known.eq_ignore_ascii_case(name))
}

/// A colour that a script named, bright enough for the map's floor.
pub fn on_floor(name: Option<&str>) -> Option<Color> {
    swatch(name?).map(|(_, _, bright, _)| Color::Indexed(bright))
}

/// A floor under this much light.
pub fn lit_floor(light: f64) -> Color {
    Color::Indexed(232 + (light.clamp(0.0, 1.4) * 5.0).round() as u8)
}

/// A room's plain colour: its own, or else one that its neighbours in the list do not have.
pub fn plain_floor(name: Option<&str>, number: usize) -> Color {
    Color::Indexed(name.and_then(swatch).unwrap_or(PALETTE[number % PALETTE.len()]).3)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Relative luminance, as WCAG defines it, of one of xterm's colours past the first 16.
    fn luminance(index: u8) -> f64 {
        let level = |step: u8| if step == 0 { 0 } else { 55 + 40 * step };
        let rgb = match index {
            232.. => [8 + 10 * (index - 232); 3],
            _ => [(index - 16) / 36, (index - 16) / 6 % 6, (index - 16) % 6].map(level),
        };
        let linear = |byte: u8| match f64::from(byte) / 255.0 {
            dark @ ..0.04045 => dark / 12.92,
            light => ((light + 0.055) / 1.055).powf(2.4),
        };
        rgb.into_iter().zip([0.2126, 0.7152, 0.0722]).map(|(byte, weight)| linear(byte) * weight).sum()
    }

    fn contrast(a: u8, b: u8) -> f64 {
        let (a, b) = (luminance(a) + 0.05, luminance(b) + 0.05);
        a.max(b) / a.min(b)
    }

    #[test]
    fn text_reads_on_white_and_on_a_dark_background() {
        for ink in PALETTE.map(|(_, text, ..)| text).into_iter().chain([GREY]) {
            for paper in [231, 234] {
                assert!(contrast(ink, paper) >= 3.0, "{ink} on {paper} has {:.2}", contrast(ink, paper));
            }
        }
    }

    #[test]
    fn glyphs_read_on_a_fully_lit_floor() {
        let Color::Indexed(floor) = lit_floor(1.0) else { panic!("floors are indexed colours") };
        for (name, _, bright, _) in PALETTE {
            assert!(contrast(bright, floor) >= 3.0, "{name} has {:.2}", contrast(bright, floor));
        }
    }
}
