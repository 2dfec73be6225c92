//! The console's lines that start with a slash, which are for the dashboard and not for Lua.

use ruleyard_lua::{Diagnostic, parse_duration};

use super::Simulation;
use crate::dashboard::request::{Destination, SLASH_COMMANDS};

impl Simulation {
    pub(super) fn run_slash(&mut self, line: String) {
        let (name, rest) = line.split_once(char::is_whitespace).unwrap_or((&line, ""));
        let answer = match (name, rest.trim()) {
            ("/goto", place) => self.tick_of(place).map(|tick| {
                self.go_to(Destination::Tick(tick));
                format!("tick {tick}")
            }),
            ("/break", "") => {
                let set: Vec<&str> = self.session.breakpoints().collect();
                Ok(if set.is_empty() { "none is set; write /break score >= 10".into() } else { set.join("\n") })
            }
            ("/break", "off") => {
                self.session.clear_breakpoints();
                Ok("none is set now".into())
            }
            ("/break", lua) => self.session.add_breakpoint(lua).map(|is_true| {
                let answer = if is_true {
                    "it is true now; pauses when it next turns true"
                } else {
                    "pauses when it turns true"
                };
                self.with_unknown_name(answer, lua)
            }),
            // With something to explain, the screen has made it a question.
            ("/why", _) => Err(Diagnostic::usage("/why needs something to explain")
                .help("write /why tank:death, door.pos, score or vault/gate")),
            ("/peek", "") => Err(Diagnostic::usage("/peek needs an expression").help("write /peek score")),
            ("/peek", lua) => self.session.peek(lua).map(|value| self.with_unknown_name(&value, lua)),
            _ => Err(Diagnostic::usage(format!("there is no command `{name}`"))
                .suggest(name, SLASH_COMMANDS.iter().copied())),
        };
        self.feedback.answer(line, answer);
    }

    fn with_unknown_name(&self, answer: &str, lua: &str) -> String {
        self.session.unknown_name_in(lua).map_or_else(|| answer.to_owned(), |hint| format!("{answer}\n{hint}"))
    }

    fn tick_of(&self, place: &str) -> Result<u64, Diagnostic> {
        let session = &self.session;
        let now = session.host().time();
        let tick = match place {
            "start" => Some(0),
            "end" => {
                Some(session.last_tick().filter(|_| session.is_playback()).unwrap_or(0).max(session.latest_tick()))
            }
            _ if place.starts_with("tick") => place["tick".len()..].trim().parse().ok(),
            _ if place.starts_with('+') => seconds(&place[1..]).map(|on| session.tick_at(now + on)),
            _ if place.starts_with('-') => seconds(&place[1..]).map(|back| session.tick_at((now - back).max(0.0))),
            _ => seconds(place).map(|time| session.tick_at(time)),
        };
        let problem = if place.is_empty() { "/goto needs a time".into() } else { format!("`{place}` is no time") };
        tick.ok_or_else(|| Diagnostic::usage(problem).help("write 1:23, 90, 2m, -10, +10, tick 450, start or end"))
    }
}

/// A time as the clock shows it, or as a duration.
fn seconds(text: &str) -> Option<f64> {
    if !text.contains(':') {
        return parse_duration(text).ok();
    }
    let part = |text: &str| text.parse().ok().filter(|_| text.chars().all(|c| c.is_ascii_digit() || c == '.'));
    let parts: Vec<f64> = text.trim().split(':').map(part).collect::<Option<_>>()?;
    let is_clock = parts.len() <= 3 && parts[1..].iter().all(|part| *part < 60.0);
    is_clock.then(|| parts.iter().fold(0.0, |sum, part| sum * 60.0 + part))
}

#[cfg(test)]
mod tests {
    use super::seconds;

    #[test]
    fn a_time_is_read_as_the_clock_shows_it() {
        assert_eq!(
            ["1:23", "0:02.5", "1:00:01", "90:00", "2m"].map(seconds),
            [83.0, 2.5, 3601.0, 5400.0, 120.0].map(Some)
        );
        assert!(
            ["", ":", "1:", "1:75", "1:-2", "1:2:3:4", "1e9:00", "soon"].iter().all(|text| seconds(text).is_none())
        );
    }
}
