//! State machines, whether declared or made in play: each keeps its state, and restarts it if its code has changed.
//! One whose function has failed restarts at any edit, since the fix may lie elsewhere.

use std::sync::Arc;

use ruleyard_runtime::{Id, Kind, Machine};

use super::heap::Heap;
use super::notes::Notes;
use crate::engine::{Engine, Root};
use crate::error::Result;
use crate::vm::pool::Item;

/// A machine, and the state that it was in before a save.
pub(super) struct Stay {
    machine: Id,
    state: Option<Id>,
    name: Arc<str>,
    function: Item,
}

pub(super) fn stays(heap: &Heap) -> Vec<Stay> {
    let world = heap.engine.world();
    let stay = |&machine: &Id| {
        let name = world.state_name(machine).filter(|_| world.alive(machine))?;
        let function = heap.pool.add(heap.engine.state_function(machine, name));
        Some(Stay { machine, state: world.present_state(machine), name: name.into(), function })
    };
    world.list(Kind::Machine).iter().filter_map(stay).collect()
}

pub(super) fn update(heap: &Heap, stays: Vec<Stay>, is_edited: impl Fn() -> bool, notes: &mut Notes) {
    let engine = heap.engine;
    for Stay { machine, state, name, function } in stays {
        if !engine.world().alive(machine) {
            continue;
        }
        let path = || engine.world().path(machine);
        if let Err(error) = follow_table(engine, machine) {
            notes.unapplied.add(|| format!("the states of {}: {}", path(), error.message));
        }
        if engine.world().state_name(machine) != Some(&name) {
            notes.dropped.add(|| format!("{} state was \"{name}\"", path()));
        } else if state.is_some() && engine.world().present_state(machine) == state {
            let now = heap.current(heap.pool.add(engine.state_function(machine, &name)));
            let has_failed = engine.world().has_failed_state(machine);
            if !heap.same_code(function, now) || (has_failed && is_edited()) {
                engine.world_mut().restart_state(machine);
                notes.changed.add(|| format!("restarted {}/{name}", path()));
            }
        }
    }
}

/// A machine that play has made has no declaration to compare, but its table of states may have been edited.
fn follow_table(engine: &Engine, machine: Id) -> Result<()> {
    let Some(states) = engine.stored(Root::Code, machine).into_table() else { return Ok(()) };
    let names = engine.state_names(&states)?;
    if engine.world().get::<Machine>(machine).is_some_and(|machine| machine.states != names) {
        engine.world_mut().edit(machine, |machine: &mut Machine| machine.states = names)?;
    }
    Ok(())
}
