//! Events in words.

use std::fmt::Write;

use ruleyard_lua::{Changes, CombatReport, Data, Diagnostic, Report, What, printable};
use ruleyard_runtime::{CombatEntry, DamageType, Outcome};

/// A time as `0:42.1`, or `1:00:42.1` from an hour on.
pub(crate) fn clock(seconds: f64) -> String {
    let tenths = (seconds * 10.0 + 1e-6) as u64;
    let hours = tenths / 36_000;
    let minutes = tenths / 600 % 60;
    let seconds = tenths / 10 % 60;
    let tenth = tenths % 10;
    match hours {
        0 => format!("{minutes}:{seconds:02}.{tenth}"),
        _ => format!("{hours}:{minutes:02}:{seconds:02}.{tenth}"),
    }
}

/// The event's name and its [`details`].
pub(crate) fn describe(report: &Report) -> String {
    format!("{} {}", report.name(), details(report)).trim_end().to_owned()
}

/// What a report says, on one line that is safe to show.
pub(crate) fn details(report: &Report) -> String {
    let text = match &report.what {
        What::Start { seed, rate, .. } => format!("seed {seed}, {rate} ticks a second"),
        What::End { hash, results, .. } => {
            format!("hash {hash:016x}{}", fields(results.iter().map(|(name, value)| (name.as_str(), value))))
        }
        What::Log(text) => text.clone(),
        What::Warn(problem) | What::Error(problem) => with_location(problem),
        What::Console { line, result: Ok(value), .. } if value.is_empty() => line.clone(),
        What::Console { line, result: Ok(value), .. } => format!("{line} → {value}"),
        What::Console { line, result: Err(error), .. } => format!("{line} failed: {}", error.summary()),
        What::Reload(Ok(changes)) => changed(changes.in_brief()),
        What::Reload(Err(error)) => format!("failed, so the old rules run on: {}", with_location(error)),
        What::Combat(combat) => hit(combat),
        What::World { fields: more, .. } => {
            let more = fields(more.iter().map(|(name, value)| (*name, value)));
            format!("{}{more}", report.path.as_deref().unwrap_or_default()).trim_start().to_owned()
        }
        _ => String::new(),
    };
    printable(&text).into_owned()
}

fn with_location(problem: &Diagnostic) -> String {
    problem.place().map_or_else(|| problem.summary(), |location| format!("{location}: {}", problem.summary()))
}

fn fields<'a>(fields: impl Iterator<Item = (&'a str, &'a Data)>) -> String {
    fields.fold(String::new(), |mut text, (name, value)| {
        let _ = write!(text, "  {name}={}", rounded(value));
        text
    })
}

/// Text is for reading, so it leaves float noise to the JSON.
fn rounded(value: &Data) -> Data {
    match value {
        Data::Float(number) if (1e-3..1e9).contains(&number.abs()) => Data::Float((number * 1e6).round() / 1e6),
        Data::List(items) => Data::List(items.iter().map(rounded).collect()),
        Data::Map(pairs) => Data::Map(pairs.iter().map(|(key, value)| (key.clone(), rounded(value))).collect()),
        other => other.clone(),
    }
}

fn changed(Changes { changed, dropped, unapplied, stale, stale_code, .. }: &Changes) -> String {
    let mut parts = vec![if changed.is_empty() { "ok".to_owned() } else { changed.join(", ") }];
    for (heading, lines) in [("not applied", unapplied), ("dropped", dropped)] {
        parts.extend((!lines.is_empty()).then(|| format!("{heading}: {}", lines.join(", "))));
    }
    let mut places: Vec<_> = stale_code.iter().map(|code| format!("{}:{}", code.file, code.line)).collect();
    places.dedup();
    match stale {
        0 => {}
        1 => parts.push(format!("1 callback still runs old code: {}", places.join(", "))),
        _ => parts.push(format!("{stale} callbacks still run old code: {}", places.join(", "))),
    }
    parts.join("; ")
}

fn hit(combat: &CombatReport) -> String {
    let number = |value: f64| rounded(&Data::Float(value));
    let CombatEntry { outcome, hit, fired, .. } = &combat.entry;
    let source = combat.source.as_deref().map(|source| format!("{source} → ")).unwrap_or_default();
    if *outcome != Outcome::Damage {
        let label = combat.label.as_deref().map(|label| format!(" of {label}")).unwrap_or_default();
        return format!("{source}{} dies{label}", combat.target);
    }
    let kind = hit.damage_type.name().map_or_else(|| format!("type {}", hit.damage_type), str::to_owned);
    let kind = match &combat.label {
        Some(label) if *label == kind || hit.damage_type == DamageType::default() => label.clone(),
        Some(label) => format!("{label}, {kind}"),
        None => kind,
    };
    let mut text = format!("{source}{}  {kind} {}", combat.target, number(hit.initial));
    if hit.amount != hit.initial {
        let _ = write!(text, " → {}", number(hit.amount));
    }
    if !fired.is_empty() {
        let _ = write!(text, "  ({})", fired.iter().map(ToString::to_string).collect::<Vec<_>>().join(", "));
    }
    if let Some((health, max)) = combat.pool {
        let _ = write!(text, "  leaves {}/{}", number(health), number(max));
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_clock_never_runs_ahead_and_shows_hours_when_it_has_them() {
        assert_eq!([0.0, 0.3, 42.19, 59.99, 3661.0].map(clock), ["0:00.0", "0:00.3", "0:42.1", "0:59.9", "1:01:01.0"]);
    }
}
