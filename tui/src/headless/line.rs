//! One event as a line of text or of JSON.

use std::io::Write;

use ruleyard_lua::{Data, Diagnostic, Link, Report, StaleCode, What, push_json_line};

use crate::events::{clock, details};

#[derive(clap::ValueEnum, Clone, Copy, Debug)]
pub(crate) enum Format {
    Text,
    Json,
}

type Fields = Vec<(&'static str, Data)>;

/// An event that comes from the session, not from its world.
pub(super) struct SessionEvent {
    pub name: &'static str,
    pub tick: u64,
    pub time: f64,
    pub text: String,
    pub fields: Fields,
}

impl Format {
    pub(super) fn report(self, out: &mut Vec<u8>, report: &Report) {
        match self {
            Self::Text => text(out, report.tick, report.time, report.name(), &details(report)),
            Self::Json => json(out, report.tick, report.time, report.name(), fields(report)),
        }
    }

    /// A chain of causes, a line for each link.
    pub(crate) fn json_links(links: &[Link]) -> String {
        let mut out = Vec::new();
        for link in links {
            let mut fields = vec![("text", Data::Text(link.text()))];
            fields.extend(link.path.as_deref().map(|path| ("path", string(path))));
            fields.extend(
                link.line.iter().flat_map(|(file, line)| [("file", string(file)), ("line", count((*line).into()))]),
            );
            json(&mut out, link.tick, link.time, link.event, fields);
        }
        String::from_utf8_lossy(&out).into_owned()
    }

    pub(super) fn session_event(self, out: &mut Vec<u8>, event: SessionEvent) {
        match self {
            Self::Text => text(out, event.tick, event.time, event.name, &event.text),
            Self::Json => json(out, event.tick, event.time, event.name, event.fields),
        }
    }
}

fn text(out: &mut Vec<u8>, tick: u64, time: f64, name: &str, details: &str) {
    let _ = writeln!(out, "{} {tick:>6}  {name:<8} {details}", clock(time));
}

fn json(out: &mut Vec<u8>, tick: u64, time: f64, name: &str, more: Fields) {
    let mut line = vec![("tick", count(tick)), ("time", Data::Float(time)), ("event", string(name))];
    line.extend(more);
    push_json_line(out, &Line(line));
}

struct Line(Fields);

impl serde::Serialize for Line {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, value)| (name, value)))
    }
}

fn fields(report: &Report) -> Fields {
    let strings = |lines: &[String]| Data::List(lines.iter().map(|line| string(line)).collect());
    let mut fields: Fields = report.path.iter().map(|path| ("path", string(path))).collect();
    match &report.what {
        What::Start { seed, rate, .. } => {
            let rate = if rate.fract() == 0.0 { Data::Int(*rate as i64) } else { Data::Float(*rate) };
            fields.extend([("seed", count(*seed)), ("rate", rate)]);
        }
        What::End { hash, results, .. } => {
            let results = results.iter().map(|(name, value)| (string(name), value.clone())).collect();
            fields.extend([("hash", Data::Text(format!("{hash:016x}"))), ("results", Data::Map(results))]);
        }
        What::Log(text) => fields.push(("text", string(text))),
        What::Warn(warning) => {
            fields.push(("text", Data::Text(warning.summary())));
            fields.extend(problem(warning));
        }
        What::Error(error) => fields.extend(problem(error)),
        What::Console { line, result, .. } => {
            fields.extend([("lua", string(line)), ("ok", Data::Bool(result.is_ok()))]);
            fields.extend(result.as_ref().map_or_else(problem, |value| vec![("result", string(value))]));
        }
        What::Reload(Ok(changes)) => fields.extend([
            ("ok", Data::Bool(true)),
            ("changed", strings(&changes.changed)),
            ("dropped", strings(&changes.dropped)),
            ("unapplied", strings(&changes.unapplied)),
            ("stale", count(changes.stale as u64)),
            ("stale_code", Data::List(changes.stale_code.iter().map(stale_code).collect())),
        ]),
        What::Reload(Err(error)) => {
            fields.push(("ok", Data::Bool(false)));
            fields.extend(problem(error));
        }
        What::Combat(combat) => {
            fields.extend(combat.source.as_deref().map(|source| ("source", string(source))));
            fields.push(("target", string(&combat.target)));
            fields.extend(combat.label.as_deref().map(|label| ("label", string(label))));
            fields.push(("entry", combat.json.clone()));
        }
        What::World { fields: more, .. } => fields.extend(more.iter().cloned()),
        _ => {}
    }
    fields
}

fn stale_code(code: &StaleCode) -> Data {
    let mut fields = vec![("file", string(&code.file)), ("line", count(code.line.into()))];
    fields.extend(code.name.as_deref().map(|name| ("name", string(name))));
    fields.extend([("count", count(code.count as u64)), ("reason", string(&code.reason))]);
    Data::Map(fields.into_iter().map(|(name, value)| (string(name), value)).collect())
}

pub(super) fn problem(problem: &Diagnostic) -> Fields {
    let mut fields = vec![("message", Data::Text(problem.summary()))];
    fields.extend(problem.file.as_deref().map(|file| ("file", string(file))));
    fields.extend(problem.line.map(|line| ("line", count(line.into()))));
    fields
}

pub(super) fn string(text: &str) -> Data {
    Data::Text(text.to_owned())
}

/// Ticks and seeds stay far below the point where this would wrap: `--seed` sees to it.
pub(super) fn count(number: u64) -> Data {
    Data::Int(number as i64)
}
