//! State machines.

use std::sync::Arc;

use ruleyard_runtime::{Id, Kind, Machine};

use super::call::Call;
use super::common;
use super::methods::Methods;
use crate::diagnostic::Diagnostic;
use crate::engine::{NewThing, Root};
use crate::error::{Error, Result, fail};
use crate::schema::convert::Convert;
use crate::schema::val::Val;
use crate::vm::Value;

pub(super) fn machine_methods() -> Methods {
    Methods::default().with("go", go).with("is", |call| {
        let state = state_name(call, 0)?;
        let new = NewThing { name: Some(format!("is_{state}").into()), ..NewThing::new(Kind::InState, call.id) };
        common::make_once(call, new.with("state", state))
    })
}

pub(super) fn state_methods() -> Methods {
    common::mount_methods().with("go", go).with("when", |call| {
        let input = call.get::<ruleyard_runtime::Wire>(0, "signal")?;
        let to = state_name(call, 1)?;
        let new = NewThing::new(Kind::Transition, call.id).called(&format!("to_{to}"));
        call.make(new.with("input", input.to_val()).with("to", to))
    })
}

fn check_state(subject: impl FnOnce() -> String, name: &str, states: &[Arc<str>]) -> Result<()> {
    if states.iter().any(|state| **state == *name) {
        return Ok(());
    }
    let problem = Diagnostic::new(format!("{} has no state `{name:.80}`", subject()));
    Err(problem.help("add it to `states`").suggest(name, states.iter().map(|state| &**state)).into())
}

/// An argument that names a state of the machine that was called, or whose state was.
fn state_name(call: Call, index: usize) -> Result<Arc<str>> {
    let name: Arc<str> = call.get(index, "state")?;
    let world = call.world();
    let machine = if call.kind == Kind::State { world.holder(call.id).unwrap_or(Id::NOTHING) } else { call.id };
    let states = world.get::<Machine>(machine).unwrap_or_default().states;
    check_state(|| world.describe(machine), &name, &states).map(|()| name)
}

fn go(call: Call) -> Result<Value> {
    let name = state_name(call, 0)?;
    call.act(|world| world.go(call.id, &name))
}

/// `holder:machine`.
pub(super) fn make(call: Call) -> Result<Value> {
    let new = call.new_thing(Kind::Machine)?;
    let name = new.name.clone();
    let subject = || format!("machine \"{:.80}\"", name.as_deref().unwrap_or("machine"));
    let given = call.argument(call.optional_name().1).into_table().map(|given| call.engine.unfrozen(&given));
    let Some(states) = given.and_then(|given| given.get("states").into_table()) else {
        return fail(
            format!("{}: `states` is missing", subject()),
            "give it: states = { idle = function(state) … end }",
        );
    };
    let states = call.engine.unfrozen(&states);
    let names = call.engine.state_names(&states).map_err(|error: Error| error.about(subject))?;
    if let Some(Val::Text(start)) = new.options.get(Kind::Machine, "start") {
        check_state(subject, start, &names)?;
    }
    let (id, handle) = call.engine.make(new.with("states", names.to_val()))?;
    call.engine.store(Root::Code, id, &states);
    call.engine.note_handler(id, &Value::Table(states), false);
    Ok(handle)
}
