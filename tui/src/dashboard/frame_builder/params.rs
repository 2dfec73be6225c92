//! The rows of the Params pane, and its chart.

use ruleyard_runtime::{self as runtime, Id, Kind, Param, World};

use super::effects;
use super::listing::Subjects;
use crate::dashboard::frame::{Chart, ParamRow, ParamState};
use crate::dashboard::history::History;
use crate::dashboard::pane::Pane;
use crate::dashboard::request::Request;
use crate::dashboard::words::round_up;

/// A gauge with no end of its own is scaled to what it has been in this time.
const GAUGE_SECONDS: f64 = 110.0;

pub const SUBJECTS: Subjects = Subjects {
    kinds: &[Kind::Param, Kind::Effect, Kind::Machine, Kind::Cooldown, Kind::Stat],
    wired_kinds: &[],
    by_kind: true,
    value: |world, id| effects::row(world, id, String::new()).map_or(world.signal(id).value, |row| row.value),
    words: |world, id| {
        let state = world.param_state(id).map_or("", runtime::ParamState::name);
        let group = world.effect_rules(id).and_then(|rules| rules.group.as_deref());
        format!("{} {state}", world.band(id).or(world.state_name(id)).or(group).unwrap_or_default())
    },
};

pub fn row(world: &World, id: Id, path: String, history: &mut History) -> ParamRow {
    let Some(param) = world.get::<Param>(id) else { return effects::row(world, id, path).unwrap_or_default() };
    let value = world.signal(id).value;
    let goal = param.decay.and_then(|decay| decay.toward).unwrap_or(param.min);
    let delay = world.decays_in(id).unwrap_or_default();
    let state = match world.param_state(id) {
        _ if param.computed => ParamState::Computed,
        Some(runtime::ParamState::Waiting) if goal > value => ParamState::WillRise(delay),
        Some(runtime::ParamState::Waiting) => ParamState::WillFall(delay),
        Some(runtime::ParamState::Decaying) if param.speed == 0.0 => ParamState::Held,
        Some(runtime::ParamState::Decaying) if goal > value => ParamState::Rising,
        Some(runtime::ParamState::Decaying) => ParamState::Falling,
        Some(runtime::ParamState::Resting) => ParamState::Resting,
        _ if world.awaits_first_bump(id) => ParamState::Unbumped,
        _ => ParamState::Idle,
    };
    let curve = history.traces.curve_of(world, id);
    let is_bounded = param.min.is_finite() && param.max.is_some_and(f64::is_finite);
    let lately = if is_bounded { Vec::new() } else { curve.points(world.time() - GAUGE_SECONDS) };
    let (low, high) = bounds(&param, value, &lately);
    ParamRow { path, value, fill: (value - low) / (high - low), band: world.band(id).map(str::to_owned), state }
}

pub fn chart(world: &World, id: Id, history: &mut History, request: &Request) -> Option<Chart> {
    let param = world.get::<Param>(id)?;
    let value = world.signal(id).value;
    let now = world.time();
    let usual = if request.sizes[Pane::Params].is_some_and(|(width, _)| width > 90) { 60.0 } else { 30.0 };
    let is_whole_run = request.chart_seconds.is_some_and(f64::is_infinite);
    let seconds = if is_whole_run { now.max(1.0) } else { request.chart_seconds.unwrap_or(usual) };
    // A young run fills the chart from the left, and an old one scrolls.
    let from = (now - seconds).max(0.0);
    let points = history.traces.curve_of(world, id).points(from);
    let (low, high) = bounds(&param, value, &points);
    let points = points.into_iter().chain([(now, value)]).map(|(time, value)| (time, value.clamp(low, high)));
    Some(Chart {
        path: world.path(id),
        from,
        to: from + seconds,
        is_whole_run,
        points: points.collect(),
        low,
        high,
        bands: param.bands.iter().map(|(name, edge)| (name.to_string(), edge.max(low))).collect(),
        reloads: history.reloads.iter().copied().collect(),
    })
}

/// The ends of a gauge: the param's own, or where it has none, a round number past its bands and its `points`.
fn bounds(param: &Param, value: f64, points: &[(f64, f64)]) -> (f64, f64) {
    let edges = || param.bands.iter().map(|band| band.1);
    let seen = || points.iter().map(|point| point.1).chain(edges()).chain([value]).filter(|value| value.is_finite());
    let low = Some(param.min).filter(|min| min.is_finite());
    let low = low.unwrap_or_else(|| -round_up(-seen().fold(0.0, f64::min)));
    let high = param.max.filter(|max| max.is_finite());
    let high = high.unwrap_or_else(|| round_up(seen().fold(low + 1.0, f64::max)));
    // Within what a chart can subtract and divide.
    let (low, high) = (low.clamp(-1e30, 1e30), high.clamp(-1e30, 1e30));
    (low, if high > low { high } else { low + low.abs().max(1.0) })
}
