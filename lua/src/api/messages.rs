//! `obj:say` and `obj:listen`.

use std::sync::Arc;

use mlua::Value;
use ruleyard_runtime::{Kind, Listener, Message};

use super::{Call, Spec, Val, common, opt};
use crate::engine::{Making, Result};

pub(super) fn say(call: &Call) -> Result<Value> {
    let mut message = Message::new(call.get(0, "channel")?, &call.get::<Arc<str>>(1, "text")?);
    let (to, name) = call.fields(2, &["to", "as"], |fields| {
        let to = if let Val::Text(uuid) = fields.raw("to") { Err(uuid.to_lowercase()) } else { Ok(fields.get("to")?) };
        Ok((to, fields.get("as")?))
    })?;
    message.to = match to {
        Ok(to) => to,
        Err(uuid) => {
            let world = call.world();
            let found = world.list(Kind::Object).iter().copied().find(|&id| world.uuid(id).as_ref() == Some(&uuid));
            // What is said to nobody is said to the sender, who does not hear itself.
            found.or(Some(call.id))
        }
    };
    (message.sender, message.name) = (Some(call.id), name.unwrap_or_default());
    call.act(|world| world.say(message))
}

pub(super) fn listen(call: &Call) -> Result<Value> {
    let (filter, place) = if call.arguments[1].is_function() { (&Value::Nil, 1) } else { (&call.arguments[1], 2) };
    let making = call
        .engine
        .parse(Making::new(Kind::Listener, call.id), filter)?
        .with("channel", call.get::<i64>(0, "channel")?);
    call.make(Making { code: Some(call.function(place)?), ..making })
}

pub(super) fn listeners() -> Spec {
    type K = Listener;
    Spec::new(vec![opt!(channel), opt!(named), opt!(id), opt!(text)]).method("cancel", common::cancel)
}
