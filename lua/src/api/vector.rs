//! `vec`.

use mlua::{MetaMethod, UserData, UserDataFields, UserDataMethods, Value};
use ruleyard_runtime::{DVec3, Frame};

use crate::engine::{Result, fail};

/// A vector, which cannot be changed.
#[derive(Clone, Copy)]
pub(crate) struct Vector(pub DVec3);

fn number(value: &Value) -> Option<f64> {
    value.as_number().or(value.as_integer().map(|whole| whole as f64))
}

/// Unlike an option, it lets NaN through, as arithmetic does.
fn vector(value: &Value) -> Result<DVec3> {
    let of_table = |table: &mlua::Table| {
        let listed = table.raw_len();
        let part = |axis: usize| {
            if listed > 0 { table.raw_get::<Value>(axis + 1) } else { table.raw_get(["x", "y", "z"][axis]) }.ok()
        };
        let parts = [part(0)?, part(1)?, part(2)?];
        let given = table.pairs::<Value, Value>().take(4).count();
        let well_formed =
            listed != 1 && given > 0 && given == parts.iter().filter(|part| number(part).is_some()).count();
        well_formed.then(|| DVec3::from_array(parts.map(|part| number(&part).unwrap_or(0.0))))
    };
    let found = match value {
        Value::UserData(data) => data.borrow::<Vector>().ok().map(|vector| vector.0),
        Value::Table(table) => of_table(table),
        _ => None,
    };
    let name = if value.is_userdata() {
        "handle"
    } else if value.is_integer() {
        "number"
    } else {
        value.type_name()
    };
    found
        .map_or_else(|| fail(format!("that {name} is not a vector"), "use vec(1, 2), {1, 2}, or an object's `pos`"), Ok)
}

/// `vec(x, y, z)`, or `vec(vector)`.
pub(super) fn construct(parts: (Value, Value, Value)) -> Result<Vector> {
    if parts.0.is_table() || parts.0.is_userdata() {
        return vector(&parts.0).map(Vector);
    }
    let part = |value: Value| match number(&value) {
        None if !value.is_nil() => {
            fail(format!("vec takes numbers, not a {}", value.type_name()), "write vec(1, 2) or vec(1, 2, 3)")
        }
        found => Ok(found.unwrap_or(0.0)),
    };
    Ok(Vector(DVec3::new(part(parts.0)?, part(parts.1)?, part(parts.2)?)))
}

/// Either side of `*` and `/` may be a number.
fn factor(value: &Value) -> Result<DVec3> {
    number(value).map_or_else(|| vector(value), |number| Ok(DVec3::splat(number)))
}

impl UserData for Vector {
    fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
        fields.add_field_method_get("x", |_, this| Ok(this.0.x));
        fields.add_field_method_get("y", |_, this| Ok(this.0.y));
        fields.add_field_method_get("z", |_, this| Ok(this.0.z));
    }

    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        type Pair = (Value, Value);
        methods.add_function("length", |_, this: Value| Ok(vector(&this)?.length()));
        methods.add_function("unit", |_, this: Value| Ok(Self(vector(&this)?.normalize_or_zero())));
        methods.add_function("distance", |_, (a, b): Pair| Ok(vector(&a)?.distance(vector(&b)?)));
        methods.add_function("dot", |_, (a, b): Pair| Ok(vector(&a)?.dot(vector(&b)?)));
        methods.add_function("cross", |_, (a, b): Pair| Ok(Self(vector(&a)?.cross(vector(&b)?) + 0.0)));
        methods.add_function("reflect", |_, (this, normal): Pair| {
            Ok(Self(vector(&this)?.reflect(vector(&normal)?.normalize_or_zero()) + 0.0))
        });
        methods.add_function("rotate", |_, (this, yaw): Pair| {
            let yaw = number(&yaw).map_or_else(|| fail("`rotate` needs a yaw", "write v:rotate(math.rad(90))"), Ok)?;
            Ok(Self(Frame::new(yaw, 0.0).to_room(vector(&this)?)))
        });
        methods.add_meta_function(MetaMethod::Add, |_, (a, b): Pair| Ok(Self(vector(&a)? + vector(&b)?)));
        methods.add_meta_function(MetaMethod::Sub, |_, (a, b): Pair| Ok(Self(vector(&a)? - vector(&b)?)));
        methods.add_meta_function(MetaMethod::Mul, |_, (a, b): Pair| Ok(Self(factor(&a)? * factor(&b)? + 0.0)));
        methods.add_meta_function(MetaMethod::Div, |_, (a, b): Pair| Ok(Self(factor(&a)? / factor(&b)? + 0.0)));
        methods.add_meta_function(MetaMethod::Eq, |_, (a, b): Pair| {
            Ok(vector(&a).is_ok_and(|a| vector(&b).is_ok_and(|b| a == b)))
        });
        methods.add_meta_method(MetaMethod::Unm, |_, this, _: Value| Ok(Self(DVec3::ZERO - this.0)));
        methods.add_meta_method(MetaMethod::ToString, |_, this, ()| {
            let [x, y, z] = this
                .0
                .to_array()
                .map(|part| format!("{part:.13e}").parse().unwrap_or(part))
                .map(crate::formats::data::Data::Float);
            Ok(format!("vec({x}, {y}, {z})"))
        });
        methods.add_meta_method(MetaMethod::Index, |_, this, key: Value| match key.as_integer() {
            Some(place) => {
                Ok(usize::try_from(place.saturating_sub(1)).ok().and_then(|axis| this.0.to_array().get(axis).copied()))
            }
            None => Ok(fail(
                format!("a vector has no field `{}`", key.to_string()?),
                "use x, y, z, length, distance, unit, dot, cross, reflect or rotate",
            )?),
        });
        methods.add_meta_method(MetaMethod::NewIndex, |_, _, (key, _): Pair| {
            let part = key.as_string().map_or("x".to_owned(), mlua::String::to_string_lossy);
            Ok(fail::<()>(
                "a vector cannot be changed",
                format!("write obj.{part} = …, or give a new one: obj.pos = vec(x, y)"),
            )?)
        });
    }
}
