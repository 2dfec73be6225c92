//! The words of `explore`: each finding, its inputs file, and what was never exercised.

use std::collections::BTreeMap;
use std::path::Path;

use indicatif::HumanCount;
use ruleyard_lua::printable;
use serde_json::json;

use super::Args;
use crate::events::clock;
use crate::explorer::{Action, Change, Checked, Ending, Finding, Incident, Report, Story};
use crate::headless::Format;
use crate::words::{command_line, counted, json_line};

/// How many of a dead end's changes are told in text.
const MAX_CHANGES: usize = 5;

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

fn words_of(changes: &[Change]) -> Vec<&str> {
    changes.iter().map(|change| &*change.words).collect()
}

fn listed(title: &str, changes: &[Change]) -> Option<String> {
    (!changes.is_empty()).then(|| format!("{title}: {}", words_of(changes).join(", ")))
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

    /// A command on the play of a finding: its name, what follows the script, and how it stops.
    fn command_on(&self, path: &Path, name: &str, what: Option<&str>, stop: [&str; 2]) -> String {
        let [file, inputs] = [&self.args.file, path].map(|path| path.display().to_string());
        let seed = self.seed.to_string();
        let settings = [self.args.tuning.words(), self.args.load.words()].concat();
        let words = ["ruleyard", name, &file].into_iter().chain(what).chain(["--seed", &seed, "--inputs", &inputs]);
        command_line(words.chain(stop).chain(settings.iter().map(String::as_str)))
    }

    /// The command that shows a finding in the dashboard. At a dead end it only pauses, so that one can try to get out.
    fn command(&self, finding: &Finding, path: &Path) -> String {
        match finding.incident {
            Incident::DeadEnd(_) if finding.tick > 0 => {
                self.command_on(path, "run", None, ["--break", &format!("world.tick == {}", finding.tick)])
            }
            _ => self.command_on(path, "run", None, ["--ticks", &finding.tick.to_string()]),
        }
    }

    /// The command that explains the last thing done on the way to a dead end.
    fn why_command(&self, finding: &Finding, path: &Path) -> Option<String> {
        let topic = finding.story.done.iter().rev().find_map(|change| change.topic.as_deref())?;
        Some(self.command_on(path, "why", Some(topic), ["--ticks", &finding.tick.to_string()]))
    }

    pub fn finding(&self, finding: &Finding, path: &Path) -> String {
        if !self.is_json() {
            let error = finding.error.as_ref().filter(|_| matches!(finding.incident, Incident::Error { .. }));
            let Story { done, missing } = &finding.story;
            let details = [
                error.map(ruleyard_lua::Diagnostic::summary),
                listed("on the way there", &done[done.len().saturating_sub(MAX_CHANGES)..]),
                listed("in a winning play, and in none from there", &missing[..missing.len().min(MAX_CHANGES)]),
            ];
            let details = details.into_iter().flatten().map(|line| printable(&line).into_owned());
            let lines = details.chain([self.command(finding, path)]).chain(self.why_command(finding, path));
            return lines.fold(headline(finding), |text, line| text + "\n  " + &line) + "\n";
        }
        let mut line = match &finding.incident {
            Incident::Broken(name) => json!({ "event": "broken", "name": name }),
            Incident::Error { .. } => {
                json!({ "event": "error", "message": finding.error.as_ref().map(|error| &error.message) })
            }
            Incident::Reached(name) => json!({ "event": "reached", "name": name }),
            Incident::DeadEnd(name) => {
                let Story { done, missing } = &finding.story;
                json!({ "event": "dead_end", "name": name, "done": words_of(done), "missing": words_of(missing) })
            }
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
        Ending::HalfSpent => "half the budget was spent, and then looked for dead ends",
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
    let has_dead_end = report.findings.iter().any(|finding| matches!(finding.incident, Incident::DeadEnd(_)));
    lines.extend(report.checked.map(|Checked { all, left_out }| {
        let verdict = if has_dead_end { "Dead ends were looked for" } else { "No dead end was found" };
        match (all, left_out) {
            (0, _) => "No goal was reached, so no dead end could be looked for.".to_owned(),
            (_, 0) => format!("{verdict} in {}.", counted(all, "state")),
            _ => format!("{verdict} in {}; {left_out} more went unchecked.", counted(all - left_out, "state")),
        }
    }));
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
