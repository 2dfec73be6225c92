//! Handles: reading their fields, writing them, and finding their methods.

use ruleyard_runtime::{DVec3, Id, Kind};

use super::call::Call;
use super::methods;
use crate::diagnostic::{Diagnostic, nearest};
use crate::engine::trace::Statement;
use crate::engine::{Engine, Root};
use crate::error::{Error, Result, fail};
use crate::formats::data::Data;
use crate::formats::syntax::dotted_call::dotted_call;
use crate::schema::options::Options;
use crate::schema::schema;
use crate::schema::table::{Member, Stored};
use crate::vm::{Frame, Handle, Lua, Outcome, Value};

pub(super) fn register(lua: &Lua) {
    // For each kind, the names that have been used: each with its method, or the number of its field.
    let known = lua.list(Kind::ALL.iter().map(|_| lua.table()));
    let metatable = lua.metatable_of::<Handle>();
    metatable.set_field("__index", lua.closure(read, &[&known]));
    metatable.set_field("__newindex", lua.closure(write, &[&known]));
    let describe =
        lua.function(|frame| frame.give(Engine::of(frame).describe(frame.get(0).id().unwrap_or(Id::NOTHING))));
    metatable.set_field("__tostring", describe);
}

#[inline]
fn kind_of(engine: &Engine, id: Id) -> Result<Kind> {
    engine.world().kind(id).ok_or_else(|| ruleyard_runtime::Error::NoSuch("thing").into())
}

/// The thing that a metamethod was called on, and the method or the number of the field that its key names.
#[inline]
fn look_up<'a>(engine: &Engine, frame: Frame<'a>) -> Result<(Id, Kind, Value<'a>)> {
    let id = frame.get(0).id().unwrap_or(Id::NOTHING);
    let kind = kind_of(engine, id)?;
    let known = frame.upvalue(0).into_table().and_then(|known| known.get_index(kind as i64 + 1).into_table());
    let key = frame.get(1);
    let mut meaning = known.as_ref().map(|known| known.get(&key)).unwrap_or_default();
    if meaning.is_nil() {
        meaning = meaning_of(frame.lua(), kind, &key).ok_or_else(|| no_such_field(engine, id, kind, &key))?;
        known.inspect(|known| known.set_object(&key, &meaning));
    }
    Ok((id, kind, meaning))
}

#[cold]
fn meaning_of<'a>(lua: &'a Lua, kind: Kind, key: &Value) -> Option<Value<'a>> {
    let name = key.as_string()?.as_bytes();
    match methods::find(kind, name) {
        Some(index) => Some(Value::Function(lua.closure(call_method, &[&(kind as usize), &index]))),
        None => schema(kind).find(name).map(|member| lua.value(member.number)),
    }
}

#[cold]
fn no_such_field(engine: &Engine, id: Id, kind: Kind, key: &Value) -> Error {
    const OWNERS: [(Kind, &str); 3] =
        [(Kind::Object, "an object: obj"), (Kind::Room, "a room: room"), (Kind::World, "the world: world")];
    let name = key.as_string().map_or(key.type_name().into(), |name| name.to_string_lossy());
    let valid = || schema(kind).names_where(|_| true).into_iter().chain(methods::names(kind));
    let problem = Diagnostic::new(format!("{} has no field `{name}`", engine.describe(id)));
    match OWNERS.into_iter().find(|&(kind, _)| methods::find(kind, name.as_bytes()).is_some()) {
        Some((_, owner)) => problem.help(format!("call it on {owner}:{name}(…)")),
        None if schema(kind).find(b"data").is_some() => {
            let near = nearest(&name, valid()).map(|near| format!("did you mean `{near}`? If not, "));
            problem.help(format!("{}keep your own values in `.data.{name}`", near.unwrap_or_default()))
        }
        None => problem.suggest(&name, valid()),
    }
    .into()
}

fn read(frame: Frame) -> Result<Outcome> {
    let engine = Engine::of(frame);
    let (id, kind, meaning) = look_up(engine, frame)?;
    let Value::Integer(number) = meaning else { return frame.give(meaning) };
    let schema = schema(kind);
    let member = &schema.members[number as usize];
    if engine.is_tracing() {
        engine.trace_read(id, member.name);
    }
    match member.stored {
        None => {
            let value = schema.read(&engine.world(), id, member).unwrap_or_default();
            frame.give(engine.value(&value, true)?)
        }
        Some(Stored::Data) => frame.give(engine.data_of(id)),
        Some(Stored::Code | Stored::States) => frame.give(engine.stored(Root::Code, id)),
        Some(Stored::Results) => {
            let as_pair = |(key, value): &(String, Data)| (Data::Text(key.clone()), value.clone());
            let results = engine.program().results().map(|results| Data::Map(results.iter().map(as_pair).collect()));
            frame.give(engine.data_value(&results.unwrap_or_default())?)
        }
    }
}

fn write(frame: Frame) -> Result<Outcome> {
    let engine = Engine::of(frame);
    let (id, kind, meaning) = look_up(engine, frame)?;
    let member = meaning.as_integer().map(|number| &schema(kind).members[number as usize]);
    match member.filter(|_| engine.is_tracing()) {
        Some(member) => {
            engine.trace_statement(id, Statement::Write(member.name), || write_member(frame, id, kind, Some(member)))
        }
        None => write_member(frame, id, kind, member),
    }
}

#[inline]
fn write_member(frame: Frame, id: Id, kind: Kind, member: Option<&Member>) -> Result<Outcome> {
    let engine = Engine::of(frame);
    let value = frame.get(2);
    if let Some(member) = member.filter(|_| kind == Kind::Object && !engine.is_declaring())
        && let Some(written) = write_motion(engine, id, member, &value)
    {
        return written.and_then(|()| frame.done());
    }
    engine.world().present(id)?;
    let refuse = |why: &str, help: &str| {
        let key = frame.get(1);
        let name = member.map(|member| member.name.into()).or(key.as_string().map(|name| name.to_string_lossy()));
        fail(format!("`{}` of {} {why}", name.unwrap_or_default(), engine.describe(id)), help)
    };
    let is_fixed = |member: &Member| {
        member.stored == Some(Stored::States) || member.option.is_some_and(|index| schema(kind).options[index].fixed)
    };
    match (member, &value) {
        (Some(member), _) if is_fixed(member) => refuse("is fixed", "give it in the options, when the thing is made")?,
        (Some(&Member { option: Some(index), .. }), _) => {
            let mut options = Options::default();
            options.put(index, engine.val(&value));
            engine.write(id, options)?;
        }
        (Some(Member { stored: Some(Stored::Data), .. }), Value::Table(_)) => engine.store(Root::Data, id, &value),
        (Some(Member { stored: Some(Stored::Data), .. }), _) => refuse("must be a table", "write { … }")?,
        (Some(Member { stored: Some(Stored::Code), .. }), Value::Function(_) | Value::Nil) => {
            engine.write_one(id, kind, "computed", !value.is_nil())?;
            engine.store(Root::Code, id, &value);
        }
        (Some(Member { stored: Some(Stored::Code), .. }), _) => {
            refuse("must be a function", "write function() return … end")?;
        }
        (Some(Member { name: "state", .. }), _) if kind == Kind::Machine => {
            refuse("cannot be written", "call machine:go(name)")?;
        }
        (Some(Member { name: "value", .. }), _) if kind == Kind::Stat => {
            refuse("cannot be written", "write its `base`, or modify it")?;
        }
        _ => {
            let writable = schema(kind).names_where(|member| member.is_option() && !is_fixed(member));
            let writable = if writable.is_empty() { "none".to_owned() } else { writable.join(", ") };
            refuse("cannot be written", &format!("these can: {writable}"))?;
        }
    }
    frame.done()
}

/// Writes an object's position or velocity in play, which scripts do in floods, with no copy of its settings. `None`
/// for any other write, and for a value that needs converting or explaining.
#[inline]
fn write_motion(engine: &Engine, id: Id, member: &Member, value: &Value) -> Option<Result<()>> {
    let vector = || value.read::<DVec3>().filter(|vector| !vector.is_nan());
    let mut world = engine.world_mut();
    let written = match member.name {
        "vel" => world.set_vel(id, vector()?),
        "pos" => world.set_pos(id, vector()?),
        axis @ ("x" | "y" | "z") => {
            let mut pos = world.pos(id)?;
            pos[usize::from(axis.as_bytes()[0] - b'x')] = value.as_number().filter(|number| !number.is_nan())?;
            world.set_pos(id, pos)
        }
        _ => return None,
    };
    Some(written.map_err(|error| Error::from(error).about(|| world.describe(id))))
}

/// Runs the method of this name of the kind that it is called on, which need not be the kind that it was read from.
fn call_method(frame: Frame) -> Result<Outcome> {
    let engine = Engine::of(frame);
    let [read_from, index] = [0, 1].map(|upvalue| frame.upvalue(upvalue).as_integer().unwrap_or(0) as usize);
    let (name, mut method) = methods::of(Kind::ALL[read_from])[index];
    let misused = || dot_for_colon(engine, name, None);
    let id = frame.get(0).id().ok_or_else(misused)?;
    let kind = kind_of(engine, id)?;
    if kind as usize != read_from {
        method = methods::of(kind)[methods::find(kind, name.as_bytes()).ok_or_else(misused)?].1;
    }
    let call = || method(Call { engine, frame, id, kind, name });
    let result = if engine.is_tracing() { engine.trace_statement(id, Statement::Call(name), call) } else { call() };
    frame.give(result.map_err(|error| dot_for_colon(engine, name, Some(error)))?)
}

/// The error for a method that failed: `error`, unless its line shows that it was called with a dot.
#[cold]
fn dot_for_colon(engine: &Engine, name: &str, error: Option<Error>) -> Error {
    let program = engine.program();
    let line = engine.caller().and_then(|line| program.sources().line(&line)).unwrap_or_default();
    let call = dotted_call(line, name);
    match error {
        Some(error) if error.file.is_some() || call.is_none_or(|call| call.also_with_colon) => error,
        _ => {
            let receiver = call.map(|call| call.receiver).filter(|receiver| !receiver.is_empty()).unwrap_or("thing");
            Diagnostic::new(format!("`{name}` was called with a dot, and needs a colon"))
                .help(format!("write {receiver}:{name}(…)"))
                .into()
        }
    }
}
