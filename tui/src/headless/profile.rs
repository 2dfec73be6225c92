//! The `profile` event.

use std::fmt::Write;

use ruleyard_lua::{Data, HandlerTime, Profile, printable};

use super::line::{SessionEvent, count, string};
use crate::words::{counted, elapsed};

/// The text is for reading, so it leaves the rest to the JSON.
const MAX_IN_TEXT: usize = 20;

pub(super) fn event(profile: &Profile, tick: u64, time: f64) -> SessionEvent {
    let handler = |handler: &HandlerTime| {
        let fields = [
            ("file", string(&handler.file)),
            ("line", count(handler.line.into())),
            ("calls", count(handler.calls)),
            ("seconds", Data::Float(handler.seconds)),
        ];
        Data::Map(fields.into_iter().map(|(name, value)| (string(name), value)).collect())
    };
    let phases = profile.phases.iter().map(|&(phase, seconds)| (string(phase.name()), Data::Float(seconds)));
    let fields = vec![
        ("ticks", count(profile.ticks)),
        ("handlers", Data::List(profile.handlers.iter().map(handler).collect())),
        ("phases", Data::Map(phases.collect())),
    ];
    SessionEvent { name: "profile", tick, time, text: table(profile), fields }
}

fn table(profile: &Profile) -> String {
    let total = profile.seconds();
    let mut text = format!("{} in {}", counted(profile.ticks as usize, "tick"), elapsed(total));
    let mut row = |seconds: f64, what: String| {
        let share = 100.0 * seconds / total.max(f64::MIN_POSITIVE);
        let _ = write!(text, "\n{share:>19.0}% {:>9}  {}", elapsed(seconds), printable(&what));
    };
    let (shown, rest) = profile.handlers.split_at(profile.handlers.len().min(MAX_IN_TEXT));
    for HandlerTime { file, line, calls, seconds, .. } in shown {
        row(*seconds, format!("{file}:{line}, {}", counted(*calls as usize, "call")));
    }
    if !rest.is_empty() {
        row(rest.iter().map(|handler| handler.seconds).sum(), counted(rest.len(), "more handler"));
    }
    for &(phase, seconds) in &profile.phases {
        row(seconds, format!("engine: {}", phase.name()));
    }
    text
}
