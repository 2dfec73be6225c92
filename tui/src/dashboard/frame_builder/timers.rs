//! The rows of the Timers pane.

use ruleyard_runtime::{Id, Kind, Schedule, World};

use super::listing::Subjects;
use crate::dashboard::frame::TimerRow;
use crate::dashboard::words::number;

pub const SUBJECTS: Subjects = Subjects {
    kinds: &[Kind::Schedule, Kind::Task],
    wired_kinds: &[],
    by_kind: false,
    value: |world, id| -world.remaining(id).unwrap_or(f64::INFINITY),
    words: |world, id| row(world, id, String::new()).plan,
};

pub fn row(world: &World, id: Id, path: String) -> TimerRow {
    let remaining = world.remaining(id);
    let Some(Schedule { seconds, repeats, paused, .. }) = world.get(id) else {
        return TimerRow { path, plan: "task".to_owned(), remaining, ..TimerRow::default() };
    };
    let plan = format!("{} {} s", if repeats { "every" } else { "after" }, number(seconds));
    TimerRow { path, plan, remaining, progress: remaining.map(|left| 1.0 - left / seconds), paused }
}
