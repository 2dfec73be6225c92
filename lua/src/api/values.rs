//! Between Lua's values and ours.

use std::borrow::Cow;

use mlua::{Lua, Table, Value};

use super::vector::Vector;
use super::{Handle, Val};
use crate::engine::{Engine, Result, fail};
use crate::formats::data::{Data, MAX_DEPTH, MAX_VALUES};

/// The entries of a table: those of a list in order, or else by key.
enum Entries {
    List(usize),
    Keyed,
}

fn entries(table: &Table) -> mlua::Result<Entries> {
    let (length, mut count) = (table.raw_len(), 0);
    let mut listed = true;
    table.for_each(|key: Value, _: Value| {
        count += 1;
        listed &= key.as_integer().is_some_and(|place| (1..=length as i64).contains(&place));
        Ok(())
    })?;
    Ok(if listed && count == length { Entries::List(length) } else { Entries::Keyed })
}

pub(crate) fn id_of(value: &Value) -> Option<ruleyard_runtime::Id> {
    value.as_userdata()?.borrow::<Handle>().ok().map(|handle| handle.0)
}

impl Engine {
    /// The table behind a read-only view, or the table itself.
    pub fn thawed<'a>(&self, table: &'a Table) -> mlua::Result<Cow<'a, Table>> {
        if table.raw_len() > 0 || table.metatable().is_none() {
            Ok(Cow::Borrowed(table))
        } else {
            self.library.thaw.call(table).map(Cow::Owned)
        }
    }

    pub fn val(&self, value: &Value) -> mlua::Result<Val> {
        /// No option is larger, and a table that holds itself has to end somewhere.
        const MOST: usize = 1 << 20;
        self.val_within(value, 4, &mut MOST.clone())
    }

    /// The top of a script's own table, read without running anything.
    pub fn glimpse(&self, value: &Value) -> Option<Val> {
        const MOST: usize = 64;
        let pairs = value.as_table()?.pairs::<Value, Value>().take(MOST).filter_map(Result::ok);
        let plain = |value: &Value| self.val_within(value, 0, &mut 1).unwrap_or_default();
        let name = |key: &Value| {
            key.as_string()
                .map_or_else(|| plain(key).shown(&self.world.borrow()).to_string(), mlua::String::to_string_lossy)
        };
        let mut fields: Vec<(Cow<str>, Val)> = pairs.map(|(key, value)| (name(&key).into(), plain(&value))).collect();
        fields.sort_by(|a, b| a.0.cmp(&b.0));
        Some(Val::Record(fields))
    }

    fn val_within(&self, value: &Value, depth: usize, left: &mut usize) -> mlua::Result<Val> {
        *left = left.saturating_sub(1);
        Ok(match value {
            Value::Nil => Val::Nil,
            Value::Boolean(value) => Val::Bool(*value),
            Value::Integer(value) => Val::Int(*value),
            Value::Number(value) => Val::Float(*value),
            Value::String(text) => String::from_utf8_lossy(&text.as_bytes()).as_ref().into(),
            Value::UserData(data) => match id_of(value) {
                Some(id) => Val::Thing(id),
                None => data.borrow::<Vector>().map_or(Val::Other("a hit"), |vector| Val::Vector(vector.0)),
            },
            Value::Table(table) if depth > 0 && *left > 0 => {
                let (mut items, mut fields, mut odd) = (Vec::new(), Vec::new(), false);
                self.thawed(table)?.for_each(|key: Value, item: Value| {
                    let item = self.val_within(&item, depth - 1, left)?;
                    match key {
                        Value::Integer(place) => items.push((place, item)),
                        Value::String(name) => fields.push((Cow::<str>::Owned(name.to_string_lossy()), item)),
                        _ => odd = true,
                    }
                    Ok(())
                })?;
                items.sort_by_key(|item| item.0);
                fields.sort_by(|a, b| a.0.cmp(&b.0));
                match (items.is_empty(), fields.is_empty()) {
                    (_, true) if !odd && (1..).zip(&items).all(|(place, item)| item.0 == place) => {
                        Val::list(items.into_iter().map(|item| item.1))
                    }
                    (true, false) if !odd => Val::Record(fields),
                    (false, true) => Val::Other("a list with gaps"),
                    _ => Val::Other("a table with mixed keys"),
                }
            }
            Value::Table(_) => Val::Other("a table"),
            Value::Function(_) => Val::Other("a function"),
            _ => Val::Other("a coroutine"),
        })
    }

    /// With `frozen`, tables refuse writes, which could only be a mistake.
    pub fn value(&self, lua: &Lua, value: &Val, frozen: bool) -> mlua::Result<Value> {
        let table = match value {
            Val::Nil | Val::Default | Val::Other(_) | Val::Cells(_) | Val::Outlines(_) => return Ok(Value::Nil),
            Val::Bool(value) => return Ok(Value::Boolean(*value)),
            Val::Int(value) => return Ok(Value::Integer(*value)),
            Val::Float(value) => return Ok(Value::Number(*value)),
            Val::Text(text) => return lua.create_string(&**text).map(Value::String),
            Val::Vector(vector) => return lua.create_userdata(Vector(*vector)).map(Value::UserData),
            Val::Thing(id) => return self.handle(*id),
            Val::Wire(wire) => return Ok(Value::Boolean(self.world.borrow().carried(*wire).active)),
            Val::List(items) => {
                let table = lua.create_table_with_capacity(items.len(), 0)?;
                (1..).zip(items).try_for_each(|(place, item)| table.raw_seti(place, self.value(lua, item, frozen)?))?;
                table
            }
            Val::Record(fields) => {
                let table = lua.create_table_with_capacity(0, fields.len())?;
                fields.iter().try_for_each(|(name, item)| table.raw_set(&**name, self.value(lua, item, frozen)?))?;
                table
            }
        };
        if frozen { self.library.freeze.call(table) } else { Ok(Value::Table(table)) }
    }

    /// A value as plain data. `whose` says what it is for, in an error.
    pub fn data(&self, value: &Value, whose: &str) -> Result<Data> {
        self.data_within(value, whose, 0, &mut 0)
    }

    fn data_within(&self, value: &Value, whose: &str, depth: usize, count: &mut usize) -> Result<Data> {
        *count += 1;
        if self.budget.is_spent() {
            return Err(self.setup.limits.out_of_time().into());
        }
        if depth > MAX_DEPTH || *count > MAX_VALUES {
            return fail(
                format!("{whose} passes the limit of {MAX_DEPTH} levels or 16 million values"),
                "look for a table that holds itself",
            );
        }
        let Value::Table(table) = value else {
            return match self.val(value)? {
                Val::Other(what) => {
                    fail(format!("{whose} cannot hold {what}"), "use numbers, strings, booleans, vectors and tables")
                }
                plain => Ok(plain.to_data(&self.world.borrow())),
            };
        };
        let table = self.thawed(table)?;
        if let Entries::List(length) = entries(&table)? {
            return (1..=length)
                .map(|place| self.data_within(&table.raw_get(place)?, whose, depth + 1, count))
                .collect::<Result<_>>()
                .map(Data::List);
        }
        let mut pairs = Vec::new();
        for pair in table.pairs::<Value, Value>() {
            let (key, item) = pair?;
            if !matches!(key, Value::String(_) | Value::Integer(_) | Value::Number(_) | Value::Boolean(_)) {
                return fail(format!("{whose} cannot have a {} as a key", key.type_name()), "use strings or numbers");
            }
            pairs.push((
                self.data_within(&key, whose, depth, count)?,
                self.data_within(&item, whose, depth + 1, count)?,
            ));
        }
        let rank = |key: &Data| (key.number().is_none(), key.number().unwrap_or(0.0), key.to_string());
        pairs.sort_by(|a, b| rank(&a.0).partial_cmp(&rank(&b.0)).unwrap_or(std::cmp::Ordering::Equal));
        Ok(Data::Map(pairs))
    }
}

pub(crate) fn from_data(lua: &Lua, data: &Data) -> mlua::Result<Value> {
    Ok(match data {
        Data::Nil => Value::Nil,
        Data::Bool(value) => Value::Boolean(*value),
        Data::Int(value) => Value::Integer(*value),
        Data::Float(value) => Value::Number(*value),
        Data::Text(text) => Value::String(lua.create_string(text)?),
        Data::List(items) => {
            let table = lua.create_table_with_capacity(items.len(), 0)?;
            (1..).zip(items).try_for_each(|(place, item)| table.raw_seti(place, from_data(lua, item)?))?;
            Value::Table(table)
        }
        Data::Map(pairs) => {
            let table = lua.create_table_with_capacity(0, pairs.len())?;
            pairs.iter().try_for_each(|(key, item)| table.raw_set(from_data(lua, key)?, from_data(lua, item)?))?;
            Value::Table(table)
        }
    })
}
