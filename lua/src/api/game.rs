//! `game`: the functions that the program which hosts a scenario offers to it.

use crate::engine::Engine;
use crate::error::Result;
use crate::formats::data::Data;
use crate::vm::{Frame, Outcome, Table};

/// `None` if nothing is offered, so that a script can tell when it runs alone.
pub(super) fn table(engine: &Engine) -> Option<Table<'_>> {
    let lua = engine.lua();
    let offered = &engine.setup().offered;
    (!offered.is_empty()).then(|| {
        let game = lua.table();
        for (index, function) in offered.iter().enumerate() {
            game.set_field(&function.name, lua.closure(call, &[&index]));
        }
        game
    })
}

fn call(frame: Frame) -> Result<Outcome> {
    let engine = Engine::of(frame);
    let function = &engine.setup().offered[frame.upvalue(0).as_integer().unwrap_or(0) as usize];
    let about = |error: crate::error::Error| error.about(|| format!("game.{}", function.name));
    let arguments = frame.arguments(0).map(|argument| engine.data(&argument, "an argument"));
    let arguments: Vec<Data> = arguments.collect::<Result<_>>().map_err(about)?;
    let answer = (function.body)(&arguments).and_then(|answer| answer.check_depth().map(|()| answer));
    frame.give(engine.data_value(&answer.map_err(|error| about(error.into()))?).map_err(about)?)
}
