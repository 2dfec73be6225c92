//! An object's standing orders. Each is a hidden option, so that a reload compares it like any other.

use std::sync::Arc;

use mlua::Value;
use ruleyard_runtime::{DVec3, Facing, Frame, Kind, Object, Order, Steering, Target};

use super::{Call, Convert, Fields, Fix, Val, key_name, record};
use crate::engine::{Result, fail};

fn target(call: &Call) -> Result<Target> {
    match call.get(0, "target")? {
        Target::Thing(id) if !matches!(call.world().kind(id), Some(Kind::Object | Kind::Portal)) => fail(
            format!("{}: `target` cannot be {}", call.name, call.engine.describe(id)),
            "use a point, an object or a portal",
        ),
        target => Ok(target),
    }
}

fn speed(fields: &Fields) -> Result<Option<Val>, Fix> {
    Ok(fields.get::<f64>("speed")?.map(Val::from))
}

pub(super) fn move_to(call: &Call) -> Result<Value> {
    let order = Arc::new(Order::MoveTo(target(call)?));
    call.write([("order", Some(order.to_val())), ("speed", call.fields(1, &["speed"], speed)?)])
}

pub(super) fn patrol(call: &Call) -> Result<Value> {
    let points = call.get::<Arc<[DVec3]>>(0, "points")?.to_vec();
    let (speed, repeat, pause) = call.fields(1, &["speed", "loop", "pause"], |fields| {
        Ok((speed(fields)?, fields.get("loop")?, fields.get("pause")?))
    })?;
    let order = Arc::new(Order::Patrol { points, repeat: repeat.unwrap_or(true), pause: pause.unwrap_or(0.0) });
    call.write([("order", Some(order.to_val())), ("speed", speed)])
}

pub(super) fn steer(call: &Call) -> Result<Value> {
    let (speed, steering) =
        call.fields(0, &["speed", "keys"], |fields| Ok((speed(fields)?, fields.get::<Arc<Steering>>("keys")?)))?;
    call.write([("steering", Some(steering.unwrap_or_default().to_val())), ("speed", speed)])
}

pub(super) fn face(call: &Call) -> Result<Value> {
    let target = target(call)?;
    if let Some(rate) = call.fields(1, &["rate"], |fields| fields.get("rate"))? {
        return call.write([("facing", Some(Arc::new(Facing::new(target, rate)).to_val()))]);
    }
    let aim = call.world().aim(call.id, target);
    call.write([
        ("facing", Some(Val::Nil)),
        ("yaw", aim.map(|aim| aim.0.into())),
        ("pitch", aim.map(|aim| aim.1.into())),
    ])
}

pub(super) fn stop(call: &Call) -> Result<Value> {
    let object = call.world().get::<Object>(call.id).unwrap_or_default();
    // With no order to end, it stops whatever is moving it.
    let halts = object.order.is_none() && object.facing.is_none() && object.parent.is_none();
    call.write([("order", Some(Val::Nil)), ("facing", Some(Val::Nil)), ("vel", halts.then(|| DVec3::ZERO.into()))])
}

pub(super) fn attach(call: &Call) -> Result<Value> {
    let parent = call.thing(0, "parent", Kind::Object)?;
    let (offset, worn, yaw) = call.fields(1, &["offset", "worn", "yaw"], |fields| {
        Ok((fields.get::<DVec3>("offset")?, fields.get("worn")?, fields.get("yaw")?))
    })?;
    call.write([
        ("parent", Some(parent.into())),
        ("offset", Some(offset.unwrap_or_default().into())),
        ("worn", Some(worn.unwrap_or(false).into())),
        ("yaw", Some(yaw.unwrap_or(0.0_f64).into())),
        ("pitch", Some(0.0.into())),
        ("order", Some(Val::Nil)),
    ])
}

pub(super) fn detach(call: &Call) -> Result<Value> {
    call.write([("parent", Some(Val::Nil)), ("worn", Some(false.into()))])
}

/// `bearing`, `distance` and `can_see`.
pub(super) fn measure(call: &Call) -> Result<Value> {
    let (target, world) = (target(call)?, call.world());
    let way = || world.way_to(call.id, target);
    match call.name {
        "can_see" => call.give(world.can_see(call.id, target)),
        "distance" => call.give(way().map_or(f64::INFINITY, DVec3::length)),
        _ => call.give(way().map(|way| Frame::angles(way, world.heading(call.id, 0.0, 0.0).unwrap_or_default().0).0)),
    }
}

impl Convert for Arc<Order> {
    fn from_val(value: &Val) -> Result<Self, Fix> {
        let fields = Fields::of(value, &["move_to", "patrol", "loop", "pause"])?;
        Ok(Self::new(match fields.get::<Arc<[DVec3]>>("patrol")? {
            Some(points) => {
                Order::Patrol { points: points.to_vec(), repeat: fields.need("loop")?, pause: fields.need("pause")? }
            }
            None => Order::MoveTo(fields.need("move_to")?),
        }))
    }

    fn to_val(&self) -> Val {
        match &**self {
            Order::MoveTo(target) => record! { "move_to": target.to_val() },
            Order::Patrol { points, repeat, pause } => {
                record! { "patrol": Val::list(points.iter().copied()), "loop": *repeat, "pause": *pause }
            }
            _ => Val::Nil,
        }
    }
}

impl Convert for Arc<Facing> {
    fn from_val(value: &Val) -> Result<Self, Fix> {
        let fields = Fields::of(value, &["target", "rate"])?;
        Ok(Self::new(Facing::new(fields.need("target")?, fields.need("rate")?)))
    }

    fn to_val(&self) -> Val {
        record! { "target": self.target.to_val(), "rate": self.rate }
    }
}

const WAYS: [&str; 4] = ["left", "right", "up", "down"];

impl Convert for Arc<Steering> {
    fn from_val(value: &Val) -> Result<Self, Fix> {
        // Four keys in a row are in the order of "wasd": up, left, down, right.
        const IN_A_ROW: [usize; 4] = [1, 3, 0, 2];
        let row: Option<Vec<Arc<str>>> = match value {
            Val::Text(text) if &**text == "arrows" => return Ok(Self::default()),
            Val::Text(text) => Some(text.chars().map(|key| key.to_string().into()).collect()),
            Val::List(_) => Some(Arc::<[Arc<str>]>::from_val(value)?.to_vec()),
            _ => None,
        };
        let mut steering = Steering::default();
        for (place, key) in steering.keys.iter_mut().enumerate() {
            let given = match &row {
                Some(row) if row.len() == 4 => Some(row[IN_A_ROW[place]].clone()),
                Some(_) => {
                    return Err("use \"wasd\", or { left = \"a\", right = \"d\", up = \"w\", down = \"s\" }".to_owned());
                }
                None => Fields::of(value, &WAYS)?.get(WAYS[place])?,
            };
            *key = key_name(given.as_ref().unwrap_or(key)).map_err(|problem| problem.summary())?.into();
        }
        Ok(Self::new(steering))
    }

    fn to_val(&self) -> Val {
        Val::Record(WAYS.into_iter().zip(&self.keys).map(|(way, key)| (way.into(), key.clone().into())).collect())
    }
}
