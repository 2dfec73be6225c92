use ruleyard_runtime::{Gate, Id, Operation, Settings, Signal, Switch, Wire, World};

use crate::rng::{Rng, for_seeds};
use crate::step;

const SWITCHES: usize = 3;

/// A circuit as plain lists. The first nodes are switches, and the rest gates.
struct Circuit {
    world: World,
    ids: Vec<Id>,
    operations: Vec<Operation>,
    /// Source and reader, in the order connected.
    wires: Vec<(usize, usize)>,
    signals: Vec<Signal>,
}

impl Circuit {
    fn new(rng: &mut Rng) -> Self {
        let mut world = World::new(0);
        let mut ids = Vec::new();
        let mut operations = Vec::new();
        for node in 0..SWITCHES + 2 + rng.below(8) {
            let operation = rng.pick(&[Operation::And, Operation::Or, Operation::Xor, Operation::Not]);
            let gate = Gate::with(|gate| {
                gate.operation = operation;
                gate.inputs = [Wire::OFF].into();
            });
            let made = if node < SWITCHES {
                world.add(Id::WORLD, "", Switch::default())
            } else {
                world.add(Id::WORLD, "", gate)
            };
            ids.push(made.unwrap());
            operations.push(operation);
        }
        step(&mut world);
        let signals = ids.iter().map(|&id| world.signal(id)).collect();
        Self { world, ids, operations, wires: Vec::new(), signals }
    }

    fn sources(&self, reader: usize) -> impl Iterator<Item = usize> {
        self.wires.iter().filter(move |wire| wire.1 == reader).map(|wire| wire.0)
    }

    /// Adds the wire, or cuts it if it is there.
    fn toggle_wire(&mut self, source: usize, reader: usize) {
        let had = self.wires.contains(&(source, reader));
        let only_one = self.operations[reader] == Operation::Not;
        self.wires.retain(|wire| wire.1 != reader || !(only_one || wire.0 == source));
        self.wires.extend((!had).then_some((source, reader)));
        let mut inputs: Vec<_> = self.sources(reader).map(|source| Wire::From(self.ids[source])).collect();
        inputs.extend(inputs.is_empty().then_some(Wire::OFF));
        self.world.edit(self.ids[reader], |gate: &mut Gate| gate.inputs = inputs.into()).unwrap();
    }

    /// Whether this wire is the last connected of some loop.
    fn closes_a_loop(&self, source: usize, reader: usize) -> bool {
        let older: Vec<_> = self.wires.iter().take_while(|&&wire| wire != (source, reader)).collect();
        let mut reached = vec![reader];
        while let Some(wire) = older.iter().find(|wire| reached.contains(&wire.0) && !reached.contains(&wire.1)) {
            reached.push(wire.1);
        }
        reached.contains(&source)
    }

    fn expected(&self, node: usize) -> Signal {
        if node < SWITCHES {
            let Switch { active, value, .. } = self.world.get(self.ids[node]).unwrap();
            return Signal { active, value: value.unwrap_or(0.0) };
        }
        let carried =
            |source| if self.closes_a_loop(source, node) { self.signals[source] } else { self.expected(source) };
        let mut inputs: Vec<_> = self.sources(node).map(carried).collect();
        inputs.extend(inputs.is_empty().then_some(Signal::OFF));
        let on: Vec<_> = inputs.iter().filter(|input| input.active).collect();
        let values = inputs.iter().map(|input| input.value);
        match self.operations[node] {
            Operation::And => Signal { active: on.len() == inputs.len(), value: values.fold(f64::MAX, f64::min) },
            Operation::Or => Signal { active: !on.is_empty(), value: values.fold(0.0, f64::max) },
            Operation::Xor if on.len() == 1 => *on[0],
            Operation::Xor => Signal::OFF,
            _ => Signal { active: on.is_empty(), value: 1.0 - inputs[0].value },
        }
    }
}

#[test]
fn a_circuit_settles_each_tick_with_each_loop_delayed_at_its_last_wire() {
    for_seeds(200, |rng| {
        let mut circuit = Circuit::new(rng);
        let nodes = circuit.ids.len();
        for _ in 0..30 {
            for _ in 0..rng.below(3) {
                circuit.toggle_wire(rng.below(nodes), SWITCHES + rng.below(nodes - SWITCHES));
            }
            let value = rng.pick(&[0.0, 0.25, 1.0]);
            let set = Switch::with(|switch| {
                switch.active = value > 0.0;
                switch.value = Some(value);
            });
            circuit.world.set(circuit.ids[rng.below(SWITCHES)], set).unwrap();
            step(&mut circuit.world);
            circuit.signals = (0..nodes).map(|node| circuit.expected(node)).collect();
            let signals: Vec<_> = circuit.ids.iter().map(|&id| circuit.world.signal(id)).collect();
            assert_eq!(signals, circuit.signals, "{:?} wired {:?}", circuit.operations, circuit.wires);
        }
    });
}

#[test]
fn a_long_chain_wired_from_its_end_settles_in_one_tick() {
    let mut world = World::new(0);
    let not = |input| {
        Gate::with(|gate| {
            gate.operation = Operation::Not;
            gate.inputs = [input].into();
        })
    };
    let mut chain: Vec<_> = (0..20_000).map(|_| world.add(Id::WORLD, "", not(Wire::OFF)).unwrap()).collect();
    chain.push(world.add(Id::WORLD, "", Switch::default()).unwrap());
    for pair in chain.windows(2) {
        world.set(pair[0], not(Wire::From(pair[1]))).unwrap();
    }
    for active in [true, false] {
        world.edit(chain[20_000], |switch: &mut Switch| switch.active = active).unwrap();
        step(&mut world);
        assert_eq!(world.signal(chain[0]).active, active);
    }
}
