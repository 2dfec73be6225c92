//! The rows of the Logic pane.

use ruleyard_runtime::{Chip, Counter, Delay, Destroyer, Emitter, Gate, Randomizer, Selector, Switch, Timer, Within};
use ruleyard_runtime::{Id, Kind, Portal, Signal, Transition, Wall, Wire, World};

use super::listing::Subjects;
use crate::dashboard::frame::{self, GadgetRow};
use crate::dashboard::words::number;

/// More wires than fit on any line.
const MAX_WIRES: usize = 24;
/// How much of a gate's formula is written out: gates within gates, and the inputs of each.
const MAX_DEPTH: usize = 3;
const MAX_TERMS: usize = 6;

pub const SUBJECTS: Subjects = Subjects {
    kinds: &[
        Kind::Gate,
        Kind::Switch,
        Kind::Counter,
        Kind::Timer,
        Kind::Delay,
        Kind::Selector,
        Kind::Randomizer,
        Kind::Emitter,
        Kind::Destroyer,
        Kind::Chip,
        Kind::Within,
        Kind::InState,
        Kind::Transition,
    ],
    wired_kinds: &[Kind::Wall, Kind::Portal],
    by_kind: false,
    value: |world, id| output(world, id).value,
    words: |world, id| world.sources(id).map(|source| name_of(world, source, MAX_DEPTH) + " ").collect(),
};

pub fn row(world: &World, id: Id, path: String) -> GadgetRow {
    let Signal { active, value } = output(world, id);
    let (state, sockets) = state_and_inputs(world, id).unwrap_or_default();
    let wire = |(socket, wire): (String, Wire)| {
        let source = match wire {
            // A socket with its default value is not shown.
            Wire::OFF if !socket.is_empty() => return None,
            Wire::ON if socket.is_empty() && world.kind(id) != Some(Kind::Gate) => return None,
            _ => source_of(world, wire, MAX_DEPTH),
        };
        Some(frame::Wire { socket, source, active: world.carried(wire).active })
    };
    let kind = match world.get::<Gate>(id) {
        Some(gate) => gate.operation.name().to_uppercase(),
        None => world.kind(id).map_or("", Kind::name).to_owned(),
    };
    let state = if world.enabled(id) { state } else { format!("frozen, {state}").trim_end_matches(", ").to_owned() };
    let path = if world.kind(id) == Some(Kind::Gate) { name_of(world, id, MAX_DEPTH) } else { path };
    GadgetRow { path, kind, active, value, state, wires: sockets.into_iter().filter_map(wire).collect() }
}

/// The wire that opens a wall or a portal.
fn opener(world: &World, id: Id) -> Option<Wire> {
    world.get::<Wall>(id).map(|wall| wall.open).or_else(|| world.get::<Portal>(id).map(|portal| portal.open))
}

fn output(world: &World, id: Id) -> Signal {
    opener(world, id).map_or_else(|| world.signal(id), |wire| world.carried(wire))
}

fn source_of(world: &World, wire: Wire, depth: usize) -> String {
    match wire {
        Wire::From(source) => name_of(world, source, depth),
        Wire::OFF => "off".to_owned(),
        Wire::ON => "on".to_owned(),
        Wire::Fixed(signal) => number(signal.value),
    }
}

/// A gate has no name of its own, so it goes by its inputs: `AND(card, NOT(alarm))`.
fn name_of(world: &World, id: Id, depth: usize) -> String {
    match world.get::<Gate>(id) {
        _ if !world.alive(id) => "(gone)".to_owned(),
        Some(gate) => {
            let shown = if depth == 0 { 0 } else { MAX_TERMS };
            let terms = gate.inputs.iter().take(shown).map(|wire| source_of(world, *wire, depth - 1));
            let terms: Vec<String> = terms.chain((gate.inputs.len() > shown).then(|| "…".to_owned())).collect();
            format!("{}({})", gate.operation.name(), terms.join(", "))
        }
        None if world.kind(id) == Some(Kind::Key) => format!("key {}", world.name(id)),
        None => world.path(id),
    }
}

/// What a gadget holds, in words, and its sockets with their wires.
fn state_and_inputs(world: &World, id: Id) -> Option<(String, Vec<(String, Wire)>)> {
    let named = |sockets: &[(&str, Wire)]| sockets.iter().map(|(name, wire)| ((*name).to_owned(), *wire)).collect();
    Some(match world.kind(id)? {
        Kind::Gate => {
            let inputs = world.get::<Gate>(id)?.inputs;
            (String::new(), inputs.iter().take(MAX_WIRES).map(|wire| (String::new(), *wire)).collect())
        }
        Kind::Switch => (String::new(), named(&[("toggle", world.get::<Switch>(id)?.toggle_on)])),
        Kind::Counter => {
            let Counter { input, down, reset_on, target, count, .. } = world.get(id)?;
            (format!("{count}/{target}"), named(&[("", input), ("down", down), ("reset", reset_on)]))
        }
        Kind::Timer => {
            let Timer { input, reset_on, duration, elapsed, .. } = world.get(id)?;
            (format!("{elapsed:.1}/{} s", number(duration)), named(&[("", input), ("reset", reset_on)]))
        }
        Kind::Delay => {
            let Delay { input, by, .. } = world.get(id)?;
            (format!("by {} s", number(by)), named(&[("", input)]))
        }
        Kind::Selector => {
            let selector: Selector = world.get(id)?;
            let inputs = (1..=MAX_WIRES).zip(selector.inputs.iter()).map(|(at, wire)| (at.to_string(), *wire));
            let sockets = [("cycle".to_owned(), selector.cycle)].into_iter().chain(inputs).collect();
            (format!("{} of {}", selector.selected, selector.output_count()), sockets)
        }
        Kind::Randomizer => {
            let Randomizer { input, outputs, selected, .. } = world.get(id)?;
            (format!("{selected} of {outputs}"), named(&[("", input)]))
        }
        Kind::Emitter => {
            let (made, alive) = world.emitted_counts(id);
            (format!("{alive} alive, {made} made"), named(&[("", world.get::<Emitter>(id)?.input)]))
        }
        Kind::Destroyer => (String::new(), named(&[("", world.get::<Destroyer>(id)?.input)])),
        Kind::Chip => (String::new(), named(&[("", world.get::<Chip>(id)?.enable)])),
        Kind::InState => (format!("in {}", world.state_name(world.holder(id)?)?), Vec::new()),
        Kind::Transition => (String::new(), named(&[("", world.get::<Transition>(id)?.input)])),
        Kind::Within => {
            let Within { low, high, band, .. } = world.get(id)?;
            let stretch = band.map_or_else(|| format!("{}…{}", number(low), number(high)), |band| format!("in {band}"));
            (stretch, named(&[("", Wire::From(world.holder(id)?))]))
        }
        _ => {
            let wire = opener(world, id)?;
            (if world.carried(wire).active { "open" } else { "shut" }.to_owned(), named(&[("", wire)]))
        }
    })
}
