//! `obj:damage`, and the hits that handlers are given.

use mlua::{Lua, MetaMethod, UserDataMethods, Value};
use ruleyard_runtime::{Blow, Hit};

use super::{Call, Convert, Val, nearest, record};
use crate::engine::{Binder, Result, fail};

pub(super) fn damage(call: &Call) -> Result<Value> {
    let mut blow = Blow::new(call.get(0, "amount")?);
    call.fields(1, &["type", "source", "owner", "from", "zone"], |fields| {
        (blow.damage_type, blow.source, blow.owner) =
            (fields.get("type")?.unwrap_or_default(), fields.get("source")?, fields.get("owner")?);
        (blow.from, blow.zone) = (fields.get("from")?, fields.get("zone")?);
        Ok(())
    })?;
    call.act(|world| world.damage(call.id, blow))
}

/// A hit as a script holds it.
pub(crate) struct HeldHit {
    pub hit: Hit,
    /// Whether it can still be changed.
    pub open: bool,
    pub cancelled: bool,
}

const FIELDS: [&str; 10] =
    ["amount", "initial", "points", "type", "type_name", "zone", "source", "owner", "target", "cancel"];

pub(crate) fn fields(hit: &Hit) -> Val {
    record! {
        "amount": hit.amount, "initial": hit.initial, "points": hit.points, "type": hit.damage_type.to_val(),
        "type_name": hit.damage_type.name(), "zone": hit.zone, "source": hit.source, "owner": hit.owner, "target": hit.target,
    }
}

fn field(hit: &Hit, name: &str) -> Result<Val> {
    Ok(match name {
        "amount" => hit.amount.into(),
        "initial" => hit.initial.into(),
        "points" => hit.points.into(),
        "type" => hit.damage_type.to_val(),
        "type_name" => hit.damage_type.name().into(),
        "zone" => hit.zone.into(),
        "source" => hit.source.into(),
        "owner" => hit.owner.into(),
        "target" => hit.target.into(),
        _ => return fail(format!("a hit has no field `{name}`"), nearest(name, FIELDS)),
    })
}

impl HeldHit {
    fn changeable(&self) -> Result<()> {
        if self.open {
            Ok(())
        } else {
            fail("this hit has landed, and cannot be changed", "change it in a `damage` handler")
        }
    }
}

pub(super) fn register(lua: &Lua, binder: &Binder) -> mlua::Result<()> {
    let [reader, writer, namer] = [(); 3].map(|()| binder.clone());
    lua.register_userdata_type::<HeldHit>(|hit| {
        hit.add_function("cancel", |_, this: Value| {
            match this.as_userdata().and_then(|data| data.borrow_mut::<HeldHit>().ok()) {
                Some(mut this) => Ok(this.changeable().map(|()| this.cancelled = true)?),
                None => Ok(fail("`cancel` was called with a dot, and needs a colon", "write hit:cancel()")?),
            }
        });
        hit.add_meta_method(MetaMethod::Index, move |lua, this, key: Value| {
            reader.with(|engine| Ok(engine.value(lua, &field(&this.hit, &key.to_string()?)?, true)?))
        });
        hit.add_meta_method_mut(MetaMethod::NewIndex, move |_, this, (key, value): (Value, Value)| {
            writer.with(|engine| {
                let name = key.to_string()?;
                if field(&this.hit, &name).map(|_| name != "amount")? {
                    return fail(format!("a hit's `{name}` cannot be written"), "set `amount`, or call hit:cancel()");
                }
                let amount: f64 = engine.argument(&value, "hit", "amount")?;
                if !amount.is_finite() {
                    return fail(format!("hit: `amount` cannot be {amount}"), "use a finite amount of damage");
                }
                this.changeable()?;
                (this.hit.amount, this.hit.points) = (amount, this.hit.points.map(|_| amount / 100.0));
                Ok(())
            })
        });
        hit.add_meta_method(MetaMethod::ToString, move |_, this, ()| {
            namer.with(|engine| Ok(fields(&this.hit).shown(&engine.world.borrow()).to_string()))
        });
    })
}
