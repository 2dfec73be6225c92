//! `obj:say` and `obj:listen`.

use std::sync::Arc;

use ruleyard_runtime::{Kind, Message};

use super::call::{Call, parse_options};
use crate::engine::NewThing;
use crate::error::Result;
use crate::schema::val::Val;
use crate::vm::Value;

pub(super) fn say(call: Call) -> Result<Value> {
    let mut message = Message::new(call.get(0, "channel")?, &call.get::<Arc<str>>(1, "text")?);
    let (to, name) = call.fields(2, &["to", "as"], |fields| {
        let to = if let Val::Text(uuid) = fields.raw("to") { Err(uuid.to_lowercase()) } else { Ok(fields.get("to")?) };
        Ok((to, fields.get("as")?))
    })?;
    message.to = match to {
        Ok(to) => to,
        Err(uuid) => {
            let found = call.engine.world_to_search().object_with_uuid(&uuid);
            // What is said to nobody is said to the sender, who does not hear itself.
            found.or(Some(call.id))
        }
    };
    message.sender = Some(call.id);
    message.name = name.unwrap_or_default();
    call.act(|world| world.say(message))
}

pub(super) fn listen(call: Call) -> Result<Value> {
    let (filter, index) = call.options_before_function(1);
    let new = parse_options(call.engine, NewThing::new(Kind::Listener, call.id), &filter)?
        .with("channel", call.get::<i64>(0, "channel")?);
    call.make(NewThing { code: Some(call.function(index)?), ..new })
}
