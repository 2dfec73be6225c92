//! The rows of the Profile pane.

use ruleyard_lua::{HandlerTime, Host, Profile};

use crate::dashboard::frame::{Anchor, Frame, ProfileRow, RowKey};
use crate::dashboard::history::clipped;
use crate::dashboard::paging::{self, Filter};
use crate::dashboard::pane::Pane;
use crate::dashboard::request::Request;

pub fn add_profile(frame: &mut Frame, host: &Host, profile: &Profile, request: &Request) {
    frame.row_counts[Pane::Profile] = profile.handlers.len() + profile.phases.len();
    let Some((_, height)) = request.sizes[Pane::Profile] else { return };
    let query = &request.panes[Pane::Profile];
    let handlers = profile.handlers.iter().map(|HandlerTime { file, line, calls, seconds, .. }| ProfileRow {
        name: format!("{file}:{line}"),
        source: clipped(host.source_line(file, *line).unwrap_or_default().trim().replace('\t', " ")),
        calls: Some(*calls),
        seconds: *seconds,
        line: Some((file.as_str().into(), *line)),
    });
    let phases = profile.phases.iter().map(|&(phase, seconds)| ProfileRow {
        name: format!("engine: {}", phase.name()),
        seconds,
        ..ProfileRow::default()
    });
    let filter = Filter::new(&query.filter);
    let wanted = |row: &ProfileRow| profile.ticks > 0 && filter.admits(|| format!("{} {}", row.name, row.source));
    let mut rows: Vec<_> = handlers.chain(phases).filter(wanted).collect();
    rows.sort_by(|a, b| b.seconds.total_cmp(&a.seconds));
    frame.profiled = (profile.ticks, profile.seconds());
    frame.profile = paging::page(rows.len(), query.position.unwrap_or(0), height, |position| {
        let row = rows[position].clone();
        (RowKey { line: row.line.clone(), ..RowKey::new(Anchor::Entry(position as u64)) }, row)
    });
}
