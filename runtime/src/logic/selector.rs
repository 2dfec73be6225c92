//! Gadgets with one of several outputs on: selectors and randomizers.

use std::sync::Arc;

use smallvec::smallvec;

use super::Edge;
use super::chip::Freeze;
use crate::digest::digest;
use crate::error::{period, require};
use crate::thing::kind::{Behaviour, Holders, Wires};
use crate::time::Repeat;
use crate::{Id, Kind, Random, Result, Signal, Wire, World};

fn check_choice(option: &str, choice: u32, outputs: u32) -> Result<()> {
    require(outputs > 0, "outputs", 0.0, "use 1 or more")?;
    require(
        (1..=outputs).contains(&choice),
        option,
        choice.into(),
        &format!("use 1 to {outputs}, the number of outputs"),
    )
}

fn update_output(world: &mut World, id: Id, selected: u32) {
    world.set_output(id, Signal { active: true, value: selected.into() });
}

/// Chooses one of its [`Output`]s by wire. Its own value is the number of that one.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Selector {
    /// How many outputs it has, or 0 for one for each of `inputs`, and at least two.
    pub outputs: u32,
    /// Moves on to the next output on each rise.
    pub cycle: Wire,
    /// A rise of one selects the output of its number.
    pub inputs: Arc<[Wire]>,
    /// The output that is on, from 1.
    pub selected: u32,
}

impl Default for Selector {
    fn default() -> Self {
        Self { outputs: 0, cycle: Wire::OFF, inputs: Arc::default(), selected: 1 }
    }
}

impl Selector {
    /// How many outputs it has.
    pub fn output_count(&self) -> u32 {
        if self.outputs == 0 { (self.inputs.len() as u32).max(2) } else { self.outputs }
    }
}

#[derive(Clone, Debug, Default)]
pub struct SelectorState(Vec<Edge>);

impl Behaviour for Selector {
    type State = SelectorState;

    fn check(&self, _: &World, _: Id, old: Option<(Id, &Self)>) -> Result<()> {
        let outputs = self.output_count();
        let inputs = self.inputs.len();
        let help = format!("use at least {inputs}, one for each of `inputs`");
        require(inputs <= outputs as usize, "outputs", outputs.into(), &help)?;
        let kept = old.is_some_and(|(_, old)| old.selected == self.selected);
        check_choice("selected", if kept { 1 } else { self.selected }, outputs)
    }

    fn wires(&self) -> Wires {
        std::iter::once(self.cycle).chain(self.inputs.iter().copied()).collect()
    }

    fn on_create(world: &mut World, id: Id) {
        Self::on_change(world, id, &Self::default());
    }

    fn on_change(world: &mut World, id: Id, _: &Self) {
        let node = world.node::<Self>(id);
        let wires = node.settings.wires();
        let known = wires.iter().enumerate().map(|(i, &wire)| node.state.0.get(i).copied().unwrap_or(world.edge(wire)));
        let edges = known.collect();
        let selected = node.settings.selected.min(node.settings.output_count());
        let node = world.node_mut::<Self>(id);
        node.state.0 = edges;
        node.settings.selected = selected;
        world.wake(id);
        update_output(world, id, selected);
    }

    fn evaluate(world: &mut World, id: Id) {
        let mut edges = std::mem::take(&mut world.node_mut::<Self>(id).state.0);
        let selector = &world.node::<Self>(id).settings;
        let mut selected = selector.selected;
        for (number, (wire, edge)) in (0..).zip(selector.wires().into_iter().zip(&mut edges)) {
            if world.rose(id, wire, edge) && !world.frozen(id) {
                selected = if number == 0 { selected % selector.output_count() + 1 } else { number };
            }
        }
        let node = world.node_mut::<Self>(id);
        node.state.0 = edges;
        node.settings.selected = selected;
        update_output(world, id, selected);
    }

    fn digest(world: &World, id: Id, hash: u64) -> u64 {
        let selector = &world.node::<Self>(id).settings;
        digest!(hash, selector.selected, selector.outputs)
    }
}

/// Chooses one of its [`Output`]s by chance. Its own value is the number of that one.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Randomizer {
    /// How many outputs it has.
    pub outputs: u32,
    /// The seconds between draws. Without it, there is a draw for each rise of `input`.
    pub every: Option<f64>,
    /// It draws only while this is on.
    pub input: Wire,
    /// The output that is on, from 1. It is drawn when the randomizer is made.
    pub selected: u32,
}

impl Default for Randomizer {
    fn default() -> Self {
        Self { outputs: 2, every: None, input: Wire::ON, selected: 1 }
    }
}

#[derive(Clone, Debug, Default)]
pub struct RandomizerState {
    random: Random,
    repeat: Repeat,
    input: Edge,
    freeze: Freeze,
}

impl Behaviour for Randomizer {
    type State = RandomizerState;

    fn check(&self, _: &World, _: Id, old: Option<(Id, &Self)>) -> Result<()> {
        period("every", self.every.unwrap_or(1.0))?;
        let kept = old.is_none_or(|(_, old)| old.selected == self.selected);
        check_choice("selected", if kept { 1 } else { self.selected }, self.outputs)
    }

    fn wires(&self) -> Wires {
        smallvec![self.input]
    }

    fn on_create(world: &mut World, id: Id) {
        let Self { outputs, input, .. } = world.node::<Self>(id).settings;
        let mut random = world.random(id);
        let selected = 1 + random.up_to(u64::from(outputs) - 1) as u32;
        let state = RandomizerState {
            random,
            repeat: Repeat::from(world.time()),
            input: world.edge(input),
            freeze: Freeze::default(),
        };
        let node = world.node_mut::<Self>(id);
        node.state = state;
        node.settings.selected = selected;
        world.wake(id);
        update_output(world, id, selected);
    }

    fn on_change(world: &mut World, id: Id, old: &Self) {
        let now = world.time();
        let node = world.node_mut::<Self>(id);
        match (old.every, node.settings.every) {
            (Some(old), Some(new)) => node.state.repeat.retime(old, new, now),
            _ => node.state.repeat = Repeat::from(now),
        }
        node.settings.selected = node.settings.selected.min(node.settings.outputs);
        let selected = node.settings.selected;
        world.wake(id);
        update_output(world, id, selected);
    }

    fn evaluate(world: &mut World, id: Id) {
        let node = world.node::<Self>(id);
        let Self { outputs, every, input, mut selected } = node.settings.clone();
        let mut state = node.state.clone();
        let rose = world.rose(id, input, &mut state.input);
        let now = world.circuit.now;
        if let Some(lost) = state.freeze.lost(world.frozen(id), now).filter(|_| world.input(id, input).active) {
            state.repeat.start += lost;
            let mut draws = usize::from(rose);
            if rose {
                state.repeat = Repeat::from(now);
            }
            if let Some(every) = every {
                draws += std::iter::from_fn(|| state.repeat.take_due(every, now).then_some(())).count();
                world.wake_at(id, state.repeat.next(every));
            }
            for _ in 0..draws {
                selected = 1 + state.random.up_to(u64::from(outputs) - 1) as u32;
            }
        }
        let node = world.node_mut::<Self>(id);
        node.state = state;
        node.settings.selected = selected;
        update_output(world, id, selected);
    }

    fn digest(world: &World, id: Id, hash: u64) -> u64 {
        let node = world.node::<Self>(id);
        digest!(hash, node.settings.selected, node.settings.outputs, node.settings.every, node.state.repeat.count)
    }
}

/// A signal that is on while the [`Selector`] or [`Randomizer`] that holds it has chosen its number.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Output {
    /// Its number, from 1.
    pub index: u32,
}

impl Behaviour for Output {
    type State = ();

    const HOLDERS: Holders = Holders::Only(&[Kind::Selector, Kind::Randomizer]);

    fn check(&self, world: &World, holder: Id, _: Option<(Id, &Self)>) -> Result<()> {
        let selector = world.try_node::<Selector>(holder).map(|node| node.settings.output_count());
        check_choice(
            "output",
            self.index,
            selector.unwrap_or_else(|| world.node::<Randomizer>(holder).settings.outputs),
        )
    }

    fn on_create(world: &mut World, id: Id) {
        Self::evaluate(world, id);
    }

    fn on_change(world: &mut World, id: Id, _: &Self) {
        world.wake(id);
    }

    fn evaluate(world: &mut World, id: Id) {
        let chosen = world.input(id, Wire::From(world.things[id].holder)).value;
        world.set_signal(id, (chosen == f64::from(world.node::<Self>(id).settings.index)).into());
    }
}
