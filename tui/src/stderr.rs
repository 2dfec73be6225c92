//! What is said on standard error. Nothing here fails if that is closed.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};

use crossterm::style::{Color, Stylize};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use ruleyard_lua::{Diagnostic, printable};

pub(crate) fn error(error: &Diagnostic) {
    say("error", Color::Red, error);
}

pub(crate) fn warning(warning: &Diagnostic) {
    say("warning", Color::DarkYellow, warning);
}

pub(crate) fn note(note: &str) {
    say("note", Color::DarkCyan, &printable(note));
}

/// A bar, followed by `template`. It is drawn only on a terminal, and cleared when it is dropped.
pub(crate) fn progress_bar(length: u64, template: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(&format!("{{bar:30}} {template}"));
    let style = style.unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::new(length).with_style(style).with_finish(ProgressFinish::AndClear)
}

fn say(label: &str, color: Color, text: &impl Display) {
    let mut out = io::stderr();
    let plain = !out.is_terminal() || std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
    let line = if plain { format!("{label}: {text}\n") } else { format!("{}: {text}\n", label.with(color).bold()) };
    let _ = out.write_all(line.as_bytes());
}
