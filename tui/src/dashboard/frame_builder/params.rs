//! The rows of the Params pane, and its chart.

use ruleyard_runtime::{self as runtime, Id, Kind, Param, World};

use super::listing::Subjects;
use crate::dashboard::frame::{Chart, ParamRow, ParamState};
use crate::dashboard::history::{History, Trace};
use crate::dashboard::words::round_up;

pub const SUBJECTS: Subjects = Subjects {
    kinds: &[Kind::Param],
    value: |world, id| world.signal(id).value,
    words: |world, id| {
        let state = world.param_state(id).map_or("", runtime::ParamState::name);
        format!("{} {state}", world.band(id).unwrap_or_default())
    },
};

pub fn row(world: &World, id: Id, path: String, history: &mut History) -> ParamRow {
    let Some(param) = world.get::<Param>(id) else { return ParamRow::default() };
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
        _ => ParamState::Idle,
    };
    let (low, high) = bounds(&param, value, history.traces.of(world, id));
    ParamRow { path, value, fill: (value - low) / (high - low), band: world.band(id).map(str::to_owned), state }
}

pub fn chart(world: &World, id: Id, history: &mut History) -> Option<Chart> {
    let param = world.get::<Param>(id)?;
    let value = world.signal(id).value;
    let trace = history.traces.of(world, id);
    let (low, high) = bounds(&param, value, trace);
    let points = trace.points().chain([(world.time(), value)]).map(|(time, value)| (time, value.clamp(low, high)));
    Some(Chart {
        path: world.path(id),
        points: points.collect(),
        low,
        high,
        bands: param.bands.iter().map(|(name, edge)| (name.to_string(), edge.max(low))).collect(),
        reloads: history.reloads.iter().copied().collect(),
    })
}

/// The ends of a gauge: the param's own, or where it has none, a round number past its bands and what it has lately
/// been.
fn bounds(param: &Param, value: f64, trace: &Trace) -> (f64, f64) {
    let edges = || param.bands.iter().map(|band| band.1);
    let seen = || trace.points().map(|point| point.1).chain(edges()).chain([value]).filter(|value| value.is_finite());
    let low = Some(param.min).filter(|min| min.is_finite());
    let low = low.unwrap_or_else(|| -round_up(-seen().fold(0.0, f64::min)));
    let high = param.max.filter(|max| max.is_finite());
    let high = high.unwrap_or_else(|| round_up(seen().fold(low + 1.0, f64::max)));
    // Within what a chart can subtract and divide.
    let (low, high) = (low.clamp(-1e30, 1e30), high.clamp(-1e30, 1e30));
    (low, if high > low { high } else { low + low.abs().max(1.0) })
}
