//! AND, OR, XOR and NOT.

use std::sync::Arc;

use crate::error::invalid;
use crate::named::named;
use crate::thing::kind::{Behaviour, Wires};
use crate::{Id, Result, Signal, Wire, World};

named! {
    /// What a [`Gate`] works out.
    #[derive(Default)]
    pub enum Operation {
        /// On when all are; the value of least magnitude.
        #[default]
        And = "AND",
        /// On when any is; the value of greatest magnitude.
        Or = "OR",
        /// On when exactly one is; the value of that one.
        Xor = "XOR",
        /// On when its one input is not; 1 less the magnitude.
        Not = "NOT",
    }
}

/// Combines signals.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Gate {
    /// How.
    pub operation: Operation,
    /// The signals.
    pub inputs: Arc<[Wire]>,
}

impl Behaviour for Gate {
    type State = ();

    fn check(&self, _: &World, _: Id, _: Option<(Id, &Self)>) -> Result<()> {
        match (self.operation, self.inputs.len()) {
            (Operation::Not, 2..) => invalid("NOT takes one signal", "for none of several, write NOT(OR(a, b))"),
            (operation, 0) => invalid(format!("{} has no signals", operation.name()), "give it at least one"),
            _ => Ok(()),
        }
    }

    fn wires(&self) -> Wires {
        self.inputs.iter().copied().collect()
    }

    fn on_create(world: &mut World, id: Id) {
        Self::evaluate(world, id);
    }

    fn on_change(world: &mut World, id: Id, _: &Self) {
        world.wake(id);
    }

    fn evaluate(world: &mut World, id: Id) {
        let gate = &world.node::<Self>(id).settings;
        let inputs = || gate.inputs.iter().map(|&wire| world.input(id, wire));
        let on = inputs().filter(|input| input.active).count();
        let pick = |better: fn(f64, f64) -> bool| {
            let values = inputs().map(|input| input.value);
            values.reduce(|best, value| if better(value.abs(), best.abs()) { value } else { best }).unwrap_or(0.0)
        };
        let signal = match gate.operation {
            Operation::And => Signal { active: on == gate.inputs.len(), value: pick(|a, b| a < b) },
            Operation::Or => Signal { active: on > 0, value: pick(|a, b| a > b) },
            Operation::Xor => inputs().find(|input| input.active && on == 1).unwrap_or_default(),
            Operation::Not => Signal { active: on == 0, value: 1.0 - pick(|a, b| a > b).abs() },
        };
        world.set_output(id, signal);
    }
}
