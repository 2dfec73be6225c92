//! What every handle has, and what holders and signals add to it.

use std::sync::Arc;

use mlua::Value;
use ruleyard_runtime::{EventKind, Id, Kind, Subscription};

use super::{Call, Spec, Val, opt, spec, time};
use crate::diagnostic::Diagnostic;
use crate::engine::{Engine, Making, Result};

pub(super) fn event_of(engine: &Engine, subject: Id, name: &str) -> Result<EventKind> {
    let events = &spec(engine.world.borrow().kind(subject).unwrap_or(Kind::World)).events;
    events.iter().copied().find(|event| event.name() == name).ok_or_else(|| {
        let problem = Diagnostic::new(format!("{} has no event `{name}`", engine.describe(subject)));
        problem.suggest(name, events.iter().map(|event| event.name())).into()
    })
}

fn subscribe(call: &Call) -> Result<Value> {
    let event = event_of(call.engine, call.id, &call.get::<Arc<str>>(0, "event")?)?;
    let making = Making { code: Some(call.function(1)?), ..Making::new(Kind::Subscription, call.id) };
    call.make(making.called(event.name()).with("event", event.name()).with("once", call.name == "once"))
}

pub(super) fn cancel(call: &Call) -> Result<Value> {
    call.engine.world.borrow_mut().destroy(call.id)?;
    Ok(Value::Nil)
}

/// Makes the kind that the method is named for.
pub(super) fn make(call: &Call) -> Result<Value> {
    let making = call.making(Kind::named(call.name).unwrap_or(Kind::Object))?;
    call.make(if making.code.is_some() { making.with("computed", true) } else { making })
}

/// Gives the living thing of this kind and these options on the caller, making it if there is none.
pub(super) fn make_once(call: &Call, making: Making) -> Result<Value> {
    let (world, spec) = (call.world(), spec(making.kind));
    let fits =
        |&id: &Id| making.options.0.iter().all(|(place, value)| spec.read_option(&world, id, *place).means(value));
    let found = world.held(call.id).filter(|&id| world.alive(id) && world.kind(id) == Some(making.kind)).find(fits);
    drop(world);
    found.map_or_else(|| call.make(making), |id| call.give(id))
}

impl Spec {
    /// Adds what every handle has.
    pub(super) fn handle(self) -> Self {
        let is_component = !matches!(self.kind, Kind::World | Kind::Room | Kind::Object);
        let spec = self
            .field("name", |world, id| world.name(id).into())
            .field("kind", |world, id| world.kind(id).map(Kind::name).into())
            .field("path", |world, id| world.path(id).into())
            .field("alive", |world, id| world.alive(id).into())
            .method("destroy", |call| call.act(|world| world.destroy(call.id)))
            .methods(&["on", "once"], subscribe)
            .events(&[EventKind::Destroy]);
        let spec = if is_component { spec.field("object", |world, id| world.object_of(id).into()) } else { spec };
        if !spec.kind.is_signal() {
            return spec;
        }
        spec.field("active", |world, id| world.signal(id).active.into())
            .field("value", |world, id| world.signal(id).value.into())
            .events(&[EventKind::Rise, EventKind::Fall, EventKind::Change])
    }

    /// Adds what the world, a room, an object and a chip can make.
    pub(super) fn holder(self) -> Self {
        self.method("get", |call| {
            let path = call.get::<Arc<str>>(0, "path")?;
            let found = call.world().find(call.id, &path);
            call.give(found)
        })
        .methods(&["after", "every", "task"], time::schedule)
        .methods(&["param", "switch", "counter", "timer", "delay", "selector", "randomizer", "chip"], make)
    }

    /// Adds what needs a place.
    pub(super) fn mount(self) -> Self {
        self.holder().methods(&["tag", "sensor", "scanner", "emitter", "destroyer"], make)
    }
}

pub(super) fn subscription() -> Spec {
    type K = Subscription;
    Spec::new(vec![opt!(event).hidden().fixed(), opt!(once).hidden().fixed()])
        .field("event", |world, id| {
            world.get::<K>(id).map_or(Val::Nil, |subscription| subscription.event.name().into())
        })
        .method("cancel", cancel)
}
