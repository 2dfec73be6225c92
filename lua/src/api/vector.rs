//! `vec`. Sums, products and reads of `x`, `y` and `z` seldom get here: `vm/c/vectors.h` does the usual ones.

use ruleyard_runtime::{self as runtime, DVec3};

use crate::error::{Result, fail};
use crate::formats::data::Data;
use crate::vm::{Frame, Lua, Native, Outcome, Table, Value};

const METHODS: [(&str, Native); 7] = [
    ("length", |frame| frame.give(vector(frame, 0)?.length())),
    ("unit", |frame| frame.give(vector(frame, 0)?.normalize_or_zero())),
    ("distance", |frame| frame.give(vector(frame, 0)?.distance(vector(frame, 1)?))),
    ("dot", |frame| frame.give(vector(frame, 0)?.dot(vector(frame, 1)?))),
    // Adding zero turns a negative zero into a plain one.
    ("cross", |frame| frame.give(vector(frame, 0)?.cross(vector(frame, 1)?) + 0.0)),
    ("reflect", |frame| frame.give(vector(frame, 0)?.reflect(vector(frame, 1)?.normalize_or_zero()) + 0.0)),
    ("rotate", |frame| match frame.get(1).as_number() {
        Some(yaw) => frame.give(runtime::Frame::new(yaw, 0.0).to_room(vector(frame, 0)?)),
        None => fail("`rotate` needs a yaw", "write v:rotate(math.rad(90))"),
    }),
];

const METAMETHODS: [(&str, Native); 8] = [
    ("__add", |frame| frame.give(vector(frame, 0)? + vector(frame, 1)?)),
    ("__sub", |frame| frame.give(vector(frame, 0)? - vector(frame, 1)?)),
    ("__mul", |frame| frame.give(factor(frame, 0)? * factor(frame, 1)? + 0.0)),
    ("__div", |frame| frame.give(factor(frame, 0)? / factor(frame, 1)? + 0.0)),
    ("__unm", |frame| frame.give(DVec3::ZERO - vector(frame, 0)?)),
    ("__eq", |frame| frame.give(frame.get(0).read::<DVec3>().is_some_and(|a| Some(a) == frame.get(1).read()))),
    ("__tostring", |frame| {
        let rounded = |part: f64| Data::Float(format!("{part:.13e}").parse().unwrap_or(part));
        let [x, y, z] = vector(frame, 0)?.to_array().map(rounded);
        frame.give(format!("vec({x}, {y}, {z})"))
    }),
    ("__newindex", |frame| {
        let key = frame.get(1);
        let part = key.as_string().map_or("x".into(), |name| name.to_string_lossy());
        fail("a vector cannot be changed", format!("write obj.{part} = …, or give a new one: obj.pos = vec(x, y)"))
    }),
];

pub(super) fn register(lua: &Lua) {
    // The index of each part, and each method.
    let members = lua.table();
    ["x", "y", "z"].into_iter().zip(1_i64..).for_each(|(name, index)| members.set_field(name, index));
    members.set_functions(&METHODS);
    let metatable = lua.metatable_of::<DVec3>();
    metatable.set_functions(&METAMETHODS);
    metatable.set_field("__index", lua.closure(read, &[&members]));
}

fn read(frame: Frame) -> Result<Outcome> {
    let key = frame.get(1);
    let member = frame.upvalue(0).as_table().filter(|_| key.as_integer().is_none()).map(|members| members.get(&key));
    match member.as_ref().unwrap_or(&key) {
        &Value::Integer(index @ 1..=3) => frame.give(vector(frame, 0)?[index as usize - 1]),
        Value::Integer(_) => frame.give(Value::Nil),
        Value::Function(method) => frame.give(method),
        _ => fail(
            format!("a vector has no field `{}`", key.as_name()),
            "use x, y, z, length, distance, unit, dot, cross, reflect or rotate",
        ),
    }
}

/// `{ 1, 2 }` or `{ x = 1, y = 2 }`, with nothing else in it.
fn from_table(table: &Table) -> Option<DVec3> {
    let listed = table.len();
    let parts = if listed > 0 {
        [1, 2, 3].map(|axis| table.get_index(axis))
    } else {
        ["x", "y", "z"].map(|axis| table.get(axis))
    };
    let parts = parts.map(|part| part.as_number());
    let given = table.entries().take(4).count();
    let well_formed = listed != 1 && given > 0 && given == parts.iter().flatten().count();
    well_formed.then(|| DVec3::from_array(parts.map(Option::unwrap_or_default)))
}

/// Unlike an option, it lets NaN through, as arithmetic does.
#[inline]
pub(super) fn as_vector(value: &Value) -> Result<DVec3> {
    value.read().map_or_else(|| convert(value), Ok)
}

fn convert(value: &Value) -> Result<DVec3> {
    value.as_table().and_then(from_table).map_or_else(
        || {
            let name = if let Value::Userdata(_) = value { "handle" } else { value.type_name() };
            fail(format!("that {name} is not a vector"), "use vec(1, 2), {1, 2}, or an object's `pos`")
        },
        Ok,
    )
}

#[inline]
fn vector(frame: Frame, index: usize) -> Result<DVec3> {
    as_vector(&frame.get(index))
}

/// Either side of `*` and `/` may be a number.
#[inline]
fn factor(frame: Frame, index: usize) -> Result<DVec3> {
    frame.get(index).as_number().map_or_else(|| vector(frame, index), |number| Ok(DVec3::splat(number)))
}

/// `vec(x, y, z)`, or `vec(vector)`.
pub(super) fn construct(frame: Frame) -> Result<Outcome> {
    if matches!(frame.get(0), Value::Table(_) | Value::Userdata(_)) {
        return frame.give(vector(frame, 0)?);
    }
    let part = |index| match frame.get(index) {
        Value::Nil => Ok(0.0),
        part => part.as_number().map_or_else(
            || fail(format!("vec takes numbers, not a {}", part.type_name()), "write vec(1, 2) or vec(1, 2, 3)"),
            Ok,
        ),
    };
    frame.give(DVec3::new(part(0)?, part(1)?, part(2)?))
}
