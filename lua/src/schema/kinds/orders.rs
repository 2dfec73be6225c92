//! An object's standing orders. Each is a hidden option, so that a reload compares it like any other.

use std::sync::Arc;

use ruleyard_runtime::{DVec3, Facing, Order, Steering, Target};

use crate::schema::convert::{Convert, Fields, Fix};
use crate::schema::key_name::key_name;
use crate::schema::val::{Val, record};

impl Convert for Arc<Order> {
    fn from_val(value: &Val) -> Result<Self, Fix> {
        let fields = Fields::of(value, &["move_to", "go_to", "patrol", "route", "room", "loop", "pause"])?;
        let room = fields.get("room")?;
        if let Some(target) = fields.get("go_to")? {
            return Ok(Self::new(Order::GoTo { target, room }));
        }
        if fields.get("route")? == Some(true) {
            let stops = fields.need::<Arc<[Target]>>("patrol")?.to_vec();
            return Ok(Self::new(Order::RoutedPatrol {
                stops,
                room,
                repeat: fields.need("loop")?,
                pause: fields.need("pause")?,
            }));
        }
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
            Order::GoTo { target, room } => record! { "go_to": target.to_val(), "room": *room },
            Order::RoutedPatrol { stops, room, repeat, pause } => {
                let stops = Val::list(stops.iter().map(Target::to_val));
                record! { "patrol": stops, "route": true, "room": *room, "loop": *repeat, "pause": *pause }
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
        for (way, key) in steering.keys.iter_mut().enumerate() {
            let given = match &row {
                Some(row) if row.len() == 4 => Some(row[IN_A_ROW[way]].clone()),
                Some(_) => {
                    return Err("use \"wasd\", or { left = \"a\", right = \"d\", up = \"w\", down = \"s\" }".to_owned());
                }
                None => Fields::of(value, &WAYS)?.get(WAYS[way])?,
            };
            *key = key_name(given.as_ref().unwrap_or(key)).map_err(|problem| problem.summary())?.into();
        }
        Ok(Self::new(steering))
    }

    fn to_val(&self) -> Val {
        Val::Record(WAYS.into_iter().zip(&self.keys).map(|(way, key)| (way.into(), key.clone().into())).collect())
    }
}
