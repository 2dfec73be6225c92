//! The methods of every handle, and those that holders add.

use std::sync::Arc;

use ruleyard_runtime::{EventKind, Id, Kind};

use super::call::Call;
use super::methods::Methods;
use super::{effect, machine, time};
use crate::diagnostic::Diagnostic;
use crate::engine::{Engine, NewThing};
use crate::error::Result;
use crate::schema::schema;
use crate::vm::Value;

pub(super) fn with_handle_methods(own: Methods) -> Methods {
    own.with("destroy", |call| call.act(|world| world.destroy(call.id))).with_each(&["on", "once"], subscribe)
}

/// Those of the world, a room, an object, a chip, an effect and a state.
pub(super) fn holder_methods() -> Methods {
    Methods::default()
        .with("get", |call| {
            let path = call.get::<Arc<str>>(0, "path")?;
            call.give(call.world().find(call.id, &path))
        })
        .with_each(&["after", "every", "task"], time::schedule)
        .with_each(&["param", "switch", "counter", "timer", "delay", "selector", "randomizer", "chip"], make)
        .with("cooldown", make)
        .with("modify", effect::modify)
        .with("machine", machine::make)
        .with("subscribe", subscribe_to_other)
}

/// Those of a holder that has a position.
pub(super) fn mount_methods() -> Methods {
    holder_methods().with_each(&["tag", "sensor", "scanner", "emitter", "destroyer"], make)
}

pub(super) fn event_of(engine: &Engine, subject: Id, name: &str) -> Result<EventKind> {
    let events = &schema(engine.world().kind(subject).unwrap_or(Kind::World)).events;
    events.iter().copied().find(|event| event.name() == name).ok_or_else(|| {
        let problem = Diagnostic::new(format!("{} has no event `{name}`", engine.describe(subject)));
        problem.suggest(name, events.iter().map(|event| event.name())).into()
    })
}

fn subscribe(call: Call) -> Result<Value> {
    let event = event_of(call.engine, call.id, &call.get::<Arc<str>>(0, "event")?)?;
    let new = NewThing { code: Some(call.function(1)?), ..NewThing::new(Kind::Subscription, call.id) };
    call.make(new.called(event.name()).with("event", event.name()).with("once", call.name == "once"))
}

/// `holder:subscribe(thing, event, fn)`.
fn subscribe_to_other(call: Call) -> Result<Value> {
    let subject: Id = call.get(0, "thing")?;
    let event = event_of(call.engine, subject, &call.get::<Arc<str>>(1, "event")?)?;
    call.world().present(subject)?;
    let new = NewThing { code: Some(call.function(2)?), ..NewThing::new(Kind::Subscription, call.id) };
    call.make(new.called(event.name()).with("event", event.name()).with("subject", subject))
}

pub(super) fn cancel(call: Call) -> Result<Value> {
    call.change(|world| world.destroy(call.id))
}

/// Makes the kind that the method is named for.
pub(super) fn make(call: Call) -> Result<Value> {
    let new = call.new_thing(Kind::named(call.name).unwrap_or(Kind::Object))?;
    call.make(if new.code.is_some() { new.with("computed", true) } else { new })
}

/// Gives the living thing of this kind and these options on the caller, making it if there is none.
pub(super) fn make_once<'a>(call: Call<'a>, new: NewThing) -> Result<Value<'a>> {
    let world = call.world();
    let fits = |&id: &Id| {
        new.options.0.iter().all(|(index, value)| schema(new.kind).read_option(&world, id, *index).is_equivalent(value))
    };
    let found = world.held(call.id).filter(|&id| world.alive(id) && world.kind(id) == Some(new.kind)).find(fits);
    drop(world);
    found.map_or_else(|| call.make(new), |id| call.give(id))
}
