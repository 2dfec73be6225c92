//! The test report that people read.

use std::env;
use std::io::{self, IsTerminal};

use crossterm::style::{Color, Stylize};
use ruleyard_lua::printable;

use super::Outcome;

/// One test's line, under its file's name if the test `before` it was in another.
pub(super) fn line(outcome: &Outcome, before: Option<&Outcome>) -> String {
    let verdict = if outcome.failure.is_some() { painted("FAIL", Color::Red) } else { painted("ok  ", Color::Green) };
    let line = format!("  {verdict}  {}", printable(&outcome.name));
    if before.is_some_and(|before| before.file == outcome.file) {
        return line;
    }
    format!("{}\n{line}", printable(&outcome.file))
}

/// Each failure in full, where it stays on screen, and then the count.
pub(super) fn ending(outcomes: &[Outcome]) -> String {
    let mut parts = Vec::new();
    for Outcome { file, name, failure, .. } in outcomes {
        if let Some(failure) = failure {
            let details = failure.details().replace('\n', "\n  ");
            parts.push(format!(
                "{} {}: {}\n  {details}",
                painted("FAIL", Color::Red),
                printable(file),
                printable(name)
            ));
        }
    }
    let (passed, failed) = (outcomes.len() - parts.len(), parts.len());
    let color = if failed == 0 && passed > 0 { Color::Green } else { Color::Red };
    parts.push(painted(&format!("{passed} passed, {failed} failed"), color));
    format!("\n{}", parts.join("\n\n"))
}

fn painted(text: &str, color: Color) -> String {
    let wanted = io::stdout().is_terminal() && env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
    if wanted { text.with(color).to_string() } else { text.to_owned() }
}
