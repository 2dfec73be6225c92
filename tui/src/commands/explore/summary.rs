//! The words of `explore`: each finding, its inputs file, and what was never exercised.

use std::collections::BTreeMap;
use std::path::Path;

use indicatif::HumanCount;
use ruleyard_lua::printable;
use serde_json::json;

use super::Args;
use crate::events::clock;
use crate::explorer::{Action, Ending, Finding, Incident, Report};
use crate::headless::Format;
use crate::words::{command_line, counted, json_line};

pub(super) struct Printer<'a> {
    pub args: &'a Args,
    pub seed: u64,
}

/// Text as YAML has it, in quotes unless it is one plain word.
fn scalar(text: &str) -> String {
    let is_plain = text.chars().all(|c| c.is_ascii_alphanumeric())
        && !["", "null", "true", "false"].contains(&&*text.to_lowercase());
    if is_plain { text.to_owned() } else { json_line(&json!(text)) }
}

/// What was found, in one line.
fn headline(finding: &Finding) -> String {
    let location = finding.error.as_ref().and_then(ruleyard_lua::Diagnostic::place);
    let what = match &finding.incident {
        Incident::Broken(name) => format!("broken     \"{name}\" ({})", location.unwrap_or_default()),
        Incident::Error { .. } => format!("error      {}", location.unwrap_or_default()),
        Incident::Reached(name) => format!("reached    \"{name}\""),
        Incident::DeadEnd(name) => format!("dead end   no way found to \"{name}\""),
    };
    let unshrunk = if finding.is_minimal { "" } else { " (not fully shrunk)" };
    printable(&format!("{what} at {}, after {}{unshrunk}", clock(finding.time), counted(finding.inputs.len(), "input")))
        .into_owned()
}

impl Printer<'_> {
    fn is_json(&self) -> bool {
        matches!(self.args.format, Some(Format::Json))
    }

    /// The command that shows a finding in the dashboard.
    fn command(&self, finding: &Finding, path: &Path) -> String {
        let own = [
            "ruleyard".into(),
            "run".into(),
            self.args.file.display().to_string(),
            "--seed".into(),
            self.seed.to_string(),
            "--inputs".into(),
            path.display().to_string(),
            "--ticks".into(),
            finding.tick.to_string(),
        ];
        command_line(
            [own.to_vec(), self.args.tuning.words(), self.args.load.words()].concat().iter().map(String::as_str),
        )
    }

    pub fn finding(&self, finding: &Finding, path: &Path) -> String {
        if !self.is_json() {
            let error = finding.error.as_ref().filter(|_| matches!(finding.incident, Incident::Error { .. }));
            let message = error.map(|error| format!("\n  {}", printable(&error.summary()))).unwrap_or_default();
            return format!("{}{message}\n  {}\n", headline(finding), self.command(finding, path));
        }
        let mut line = match &finding.incident {
            Incident::Broken(name) => json!({ "event": "broken", "name": name }),
            Incident::Error { .. } => {
                json!({ "event": "error", "message": finding.error.as_ref().map(|error| &error.message) })
            }
            Incident::Reached(name) => json!({ "event": "reached", "name": name }),
            Incident::DeadEnd(name) => json!({ "event": "dead_end", "name": name }),
        };
        line["seed"] = json!(self.seed);
        line["tick"] = json!(finding.tick);
        line["inputs"] = json!(path.to_string_lossy());
        line["searched"] = json!(finding.found_after);
        if let Some(error) = &finding.error {
            line["file"] = json!(error.file);
            line["line"] = json!(error.line);
        }
        json_line(&line)
    }

    pub fn unreached(&self, goal: &str) -> String {
        if self.is_json() {
            json_line(&json!({ "event": "unreached", "name": goal }))
        } else {
            format!("unreached  \"{}\"\n", printable(goal))
        }
    }

    /// An inputs file, with a comment that says how to use it.
    pub fn inputs_file(&self, finding: &Finding, path: &Path) -> String {
        let entry = |(at, action): &(f64, Action)| match action {
            Action::Tap(key) => format!("- {{ at: {at}, key: {} }}", scalar(key)),
            Action::Hold(key) => format!("- {{ at: {at}, hold: {} }}", scalar(key)),
            Action::Release(key) => format!("- {{ at: {at}, release: {} }}", scalar(key)),
            Action::Click { room, x, y } => format!("- {{ at: {at}, click: [{x}, {y}], room: {} }}", scalar(room)),
        };
        let words: Vec<_> = headline(finding).split(' ').filter(|word| !word.is_empty()).map(str::to_owned).collect();
        let mut lines = vec![format!("# {}", words.join(" ")), format!("# {}", self.command(finding, path))];
        if finding.ticks_after > 0 {
            lines.push(format!("# In a test, that is `step({})` after `play`.", finding.ticks_after));
        }
        lines.extend(finding.inputs.iter().map(entry));
        lines.extend(finding.inputs.is_empty().then(|| "[]".to_owned()));
        lines.join("\n") + "\n"
    }
}

/// How the search went, and what it never exercised.
pub(super) fn lines(report: &Report) -> Vec<String> {
    let why = match report.ending {
        Ending::AllFound => "no rule or goal was left",
        Ending::Exhausted => "nothing new was turning up",
        Ending::Spent => "the budget was spent",
        Ending::Interrupted => "it was interrupted",
    };
    let mut lines = vec![format!(
        "Explored {} ticks and {} cells, until {why}.",
        HumanCount(report.ticks),
        HumanCount(report.cells as u64)
    )];
    let coverage = &report.coverage;
    lines.extend(idle("handlers that never ran", &coverage.handlers, |(file, line)| format!("{file}:{line}")));
    lines.extend(idle("signals that never came on", &coverage.signals, String::clone));
    // With no player, no room is entered.
    if coverage.rooms.values().any(|&is_entered| is_entered) {
        lines.extend(idle("rooms that were never entered", &coverage.rooms, String::clone));
    }
    if lines.len() == 1 {
        lines.push("No handler, signal or room went unexercised.".into());
    }
    if report.unchecked > 0 {
        lines.push(format!("{} with no known way to a goal went unchecked.", counted(report.unchecked, "state")));
    }
    lines
}

fn idle<K>(title: &str, all: &BTreeMap<K, bool>, name: impl Fn(&K) -> String) -> Option<String> {
    const MAX_LISTED: usize = 30;
    let names: Vec<_> = all.iter().filter(|(_, is_exercised)| !**is_exercised).map(|(key, _)| name(key)).collect();
    let more =
        if names.len() > MAX_LISTED { format!(", and {} more", names.len() - MAX_LISTED) } else { String::new() };
    (!names.is_empty())
        .then(|| printable(&format!("{title}: {}{more}", names[..names.len().min(MAX_LISTED)].join(", "))).into_owned())
}
