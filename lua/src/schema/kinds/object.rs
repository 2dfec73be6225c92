//! Objects.

use ruleyard_runtime::{DVec3, EventKind, Frame, Impact, Layers, Object};

use crate::schema::convert::{Convert, Fields, Fix};
use crate::schema::options::{Opt, OptionInfo, opt};
use crate::schema::table::Schema;
use crate::schema::val::{Val, record};

type K = Object;

/// The world keeps the label beside the impact, which is plain numbers.
fn impact() -> Opt<K> {
    Opt {
        info: OptionInfo { name: "impact", ..OptionInfo::default() },
        get: |object| {
            object.impact.map_or(Val::Nil, |Impact { amount, damage_type, .. }| {
                record! { "amount": amount, "type": damage_type.to_val(), "label": object.impact_label.clone() }
            })
        },
        set: |object, value| {
            let fields = Fields::of(value, &["amount", "type", "label"])?;
            object.impact = match value {
                Val::Nil => None,
                _ => Some(Impact::new(fields.need("amount")?, fields.get("type")?.unwrap_or_default())),
            };
            fields.get("label").map(|label| object.impact_label = label)
        },
        copy: |object, other| {
            object.impact = other.impact;
            object.impact_label.clone_from(&other.impact_label);
        },
    }
}

fn options() -> Vec<Opt<K>> {
    let forward = Opt {
        info: OptionInfo { name: "forward", covers: &["yaw", "pitch"], ..OptionInfo::default() },
        get: |object: &K| Frame::new(object.yaw, object.pitch).forward().into(),
        set: |object, value| {
            let direction = DVec3::from_val(value)?.try_normalize().ok_or("use a vector that has a length")?;
            (object.yaw, object.pitch) = Frame::angles(direction, object.yaw);
            Ok(())
        },
        copy: |object, other| {
            object.yaw = other.yaw;
            object.pitch = other.pitch;
        },
    };
    vec![
        opt!(pos).covering(&["x", "y", "z"]),
        opt!("x" => pos.x),
        opt!("y" => pos.y),
        opt!("z" => pos.z),
        opt!(vel),
        forward,
        opt!(yaw),
        opt!(pitch),
        opt!(room),
        opt!(offset),
        opt!(radius),
        opt!(layers),
        opt!(agent),
        opt!(physical),
        opt!(solid),
        opt!(mass),
        opt!(worn),
        opt!(drop),
        opt!(script),
        opt!(id).fixed(),
        opt!(owner),
        opt!(description),
        opt!(health),
        opt!(max_health),
        impact(),
        opt!(lifetime),
        opt!(drag),
        opt!(speed),
        opt!(glyph),
        opt!(color),
        opt!(rezzer).hidden(),
        opt!(parent).hidden().late(),
        opt!(order).hidden().late(),
        opt!(facing).hidden().late(),
        opt!(steering).hidden(),
    ]
}

pub(super) fn objects() -> Schema {
    use EventKind::{Arrive, Attach, Blocked, Collide, Cross, Damage, Death, Detach, FinalDamage, Spawn, Wall};
    Schema::new(options())
        .with_data()
        .field("pos", |world, id| world.pos(id).into())
        .field("x", |world, id| world.pos(id).map(|pos| pos.x).into())
        .field("y", |world, id| world.pos(id).map(|pos| pos.y).into())
        .field("z", |world, id| world.pos(id).map(|pos| pos.z).into())
        .field("vel", |world, id| world.vel(id).into())
        .field("forward", |world, id| world.frame(id).map(Frame::forward).into())
        .field("room", |world, id| world.room_of(id).into())
        .field("script", |world, id| world.script(id).to_val())
        .field("id", |world, id| world.uuid(id).into())
        .field("owner", |world, id| world.owner(id).into())
        .field("description", |world, id| world.description(id).unwrap_or_default().into())
        .field("health", |world, id| world.pool(id).map(|pool| pool.0).into())
        .field("max_health", |world, id| world.pool(id).map(|pool| pool.1).into())
        .field("parent", |world, id| world.holder(id).and_then(|holder| world.object_of(holder)).into())
        .field("root", |world, id| world.root(id).into())
        .field("rezzer", |world, id| world.get::<K>(id).and_then(|object| object.rezzer).into())
        .events(&[Spawn, Attach, Detach, Wall, Arrive, Blocked, Collide, Cross, Damage, FinalDamage, Death])
        .events(&[EventKind::Apply, EventKind::Resist])
}

impl Convert for Layers {
    fn from_val(value: &Val) -> Result<Self, Fix> {
        let layer = |value| i64::from_val(value).unwrap_or(0);
        let (back, front) = match value {
            Val::List(span) if span.len() == 2 && layer(&span[0]) < layer(&span[1]) => {
                (layer(&span[0]), layer(&span[1]))
            }
            other => (layer(other), layer(other)),
        };
        Self::new(back, front)
            .map_err(|_| "use one of the layers 1 to 7, or the span {2, 4}, {4, 6} or {2, 6}".to_owned())
    }

    fn to_val(&self) -> Val {
        match self.span() {
            (back, front) if back == front => i64::from(back).into(),
            (back, front) => Val::list([back, front].map(i64::from)),
        }
    }
}
