//! Between Lua's values and ours.

use std::borrow::Cow;
use std::cmp::Ordering;

use ruleyard_runtime::DVec3;

use super::{Engine, Root};
use crate::error::{Result, fail};
use crate::formats::data::tree::MAX_TEXT_BYTES;
use crate::formats::data::{Data, MAX_DEPTH, MAX_VALUES};
use crate::schema::val::Val;
use crate::vm::{Table, Value};

/// No option is larger, and a table that holds itself has to end somewhere.
const MAX_PARTS: usize = 1 << 20;
/// A string counts by its length, since Lua shares it and each copy of ours lies outside the memory limit.
const TEXT_BYTES_PER_PART: usize = 64;

/// How much plain data has been made of one value.
#[derive(Default)]
struct Size {
    values: usize,
    text_bytes: usize,
}

/// How many items a table has, if it has nothing but those from 1 up.
fn list_length(table: &Table) -> Option<usize> {
    let length = table.len();
    let is_item = |key: Value| key.as_integer().is_some_and(|index| (1..=length as i64).contains(&index));
    let count = table.entries().try_fold(0, |count, (key, _)| is_item(key).then_some(count + 1))?;
    (count == length).then_some(length)
}

impl Engine {
    /// The table behind a read-only view, or the table itself.
    #[inline]
    pub fn unfrozen<'a>(&'a self, table: &Table<'a>) -> Table<'a> {
        let contents = self.lua.metatable(table).and_then(|_| self.table(Root::FrozenContents).get(table).into_table());
        contents.unwrap_or_else(|| table.clone())
    }

    #[inline]
    pub fn val(&self, value: &Value) -> Val {
        self.val_within(value, 4, &mut MAX_PARTS.clone())
    }

    /// Several values as one option.
    pub fn val_list<'a>(&self, values: impl Iterator<Item = Value<'a>>) -> Val {
        let mut left = MAX_PARTS;
        Val::list(values.map(|value| self.val_within(&value, 4, &mut left)))
    }

    /// The top of a script's own table, read without running or changing anything.
    pub fn preview(&self, table: &Table) -> Val {
        const MAX_ENTRIES: usize = 64;
        let plain = |value: &Value| self.val_within(value, 0, &mut MAX_PARTS.clone());
        let name = |key: &Value| match key {
            Value::String(name) => name.to_string_lossy().into_owned(),
            other => plain(other).display(&self.world()).to_string(),
        };
        let entries = table.entries().take(MAX_ENTRIES);
        let mut fields: Vec<(Cow<str>, Val)> = entries.map(|(key, value)| (name(&key).into(), plain(&value))).collect();
        fields.sort_by(|a, b| a.0.cmp(&b.0));
        Val::Record(fields)
    }

    #[inline]
    fn val_within(&self, value: &Value, depth: usize, left: &mut usize) -> Val {
        *left = left.saturating_sub(1);
        match value {
            Value::Nil => Val::Nil,
            Value::Boolean(value) => Val::Bool(*value),
            Value::Integer(value) => Val::Int(*value),
            Value::Number(value) => Val::Float(*value),
            Value::String(_) if *left == 0 => Val::Other("too much text"),
            Value::String(text) => {
                *left = left.saturating_sub(text.as_bytes().len() / TEXT_BYTES_PER_PART);
                text.to_string_lossy().as_ref().into()
            }
            Value::Userdata(_) => {
                value.read::<DVec3>().map(Val::Vector).or(value.id().map(Val::Thing)).unwrap_or(Val::Other("a hit"))
            }
            Value::Table(table) if depth > 0 && *left > 0 => self.table_as_val(table, depth, left),
            Value::Table(_) => Val::Other("a table"),
            Value::Function(_) => Val::Other("a function"),
            Value::Thread(_) => Val::Other("a coroutine"),
        }
    }

    fn table_as_val(&self, table: &Table, depth: usize, left: &mut usize) -> Val {
        let table = self.unfrozen(table);
        if let Some(length) = table.plain_list_length() {
            let item = |index| self.val_within(&table.get_index(index as i64 + 1), depth - 1, left);
            return Val::List((0..length).map(item).collect());
        }
        let mut fields = Vec::new();
        let mut item_count = 0;
        let mut has_other_keys = false;
        for (key, item) in table.entries() {
            match key {
                Value::Integer(_) => item_count += 1,
                Value::String(name) => {
                    *left = left.saturating_sub(name.as_bytes().len() / TEXT_BYTES_PER_PART);
                    fields.push((
                        Cow::from(name.to_string_lossy().into_owned()),
                        self.val_within(&item, depth - 1, left),
                    ));
                }
                _ => has_other_keys = true,
            }
        }
        fields.sort_by(|a, b| a.0.cmp(&b.0));
        let mut items = Vec::with_capacity(item_count);
        items.extend(table.items().map(|item| self.val_within(&item, depth - 1, left)));
        match (item_count, fields.is_empty()) {
            (_, true) if !has_other_keys && items.len() == item_count => Val::List(items),
            (0, false) if !has_other_keys => Val::Record(fields),
            (1.., true) => Val::Other("a list with gaps"),
            _ => Val::Other("a table with mixed keys"),
        }
    }

    /// With `frozen`, tables refuse writes, which could only be a mistake.
    #[inline]
    pub fn value(&self, value: &Val, frozen: bool) -> Result<Value<'_>> {
        Ok(match value {
            Val::Nil | Val::Default | Val::Other(_) | Val::Cells(_) | Val::Outlines(_) => Value::Nil,
            Val::Bool(value) => Value::Boolean(*value),
            Val::Int(value) => Value::Integer(*value),
            Val::Float(value) => Value::Number(*value),
            Val::Text(text) => self.lua.value(&**text),
            Val::Vector(vector) => self.lua.value(vector),
            Val::Thing(id) => self.handle(*id),
            Val::Wire(wire) => Value::Boolean(self.world().carried(*wire).active),
            Val::List(items) => self.list_value(items, frozen)?,
            Val::Record(fields) => self.record_value(fields, frozen)?,
        })
    }

    fn list_value(&self, items: &[Val], frozen: bool) -> Result<Value<'_>> {
        let table = self.lua.table_with_capacity(items.len(), 0);
        for (index, item) in (1..).zip(items) {
            table.set_index(index, self.value(item, frozen)?);
        }
        self.finish_table(table, frozen)
    }

    fn record_value(&self, fields: &[(Cow<str>, Val)], frozen: bool) -> Result<Value<'_>> {
        let table = self.lua.table_with_capacity(0, fields.len());
        for (name, item) in fields {
            table.set_field(name, self.value(item, frozen)?);
        }
        self.finish_table(table, frozen)
    }

    fn finish_table<'a>(&'a self, table: Table<'a>, frozen: bool) -> Result<Value<'a>> {
        self.lua.check_memory()?;
        if frozen { self.call_library("lib.tables", "freeze", &[&table]) } else { Ok(Value::Table(table)) }
    }

    /// A value as plain data. `whose` says what it is for, in an error.
    pub fn data(&self, value: &Value, whose: &str) -> Result<Data> {
        self.data_within(value, whose, 0, &mut Size::default())
    }

    fn data_within(&self, value: &Value, whose: &str, depth: usize, size: &mut Size) -> Result<Data> {
        size.values += 1;
        size.text_bytes += value.as_string().map_or(0, |text| text.as_bytes().len());
        self.lua.check_time()?;
        if size.text_bytes > MAX_TEXT_BYTES {
            return fail(
                format!("{whose} passes the limit of {} MiB of text", MAX_TEXT_BYTES >> 20),
                "look for a long string that it holds many times",
            );
        }
        if depth > MAX_DEPTH || size.values > MAX_VALUES {
            return fail(
                format!("{whose} passes the limit of {MAX_DEPTH} levels or 16 million values"),
                "look for a table that holds itself",
            );
        }
        let Value::Table(table) = value else {
            return match self.val(value) {
                Val::Other(what) => {
                    fail(format!("{whose} cannot hold {what}"), "use numbers, strings, booleans, vectors and tables")
                }
                plain => Ok(plain.to_data(&self.world())),
            };
        };
        let table = self.unfrozen(table);
        if let Some(length) = list_length(&table) {
            let item = |index| self.data_within(&table.get_index(index), whose, depth + 1, size);
            return (1..=length as i64).map(item).collect::<Result<_>>().map(Data::List);
        }
        let mut pairs = Vec::new();
        // In order, so that of several faults it is always the same one that is told.
        for key in self.lua.keys(&table).items() {
            if !matches!(key, Value::String(_) | Value::Integer(_) | Value::Number(_) | Value::Boolean(_)) {
                return fail(format!("{whose} cannot have a {} as a key", key.type_name()), "use strings or numbers");
            }
            let item = self.data_within(&table.get(&key), whose, depth + 1, size)?;
            pairs.push((self.data_within(&key, whose, depth, size)?, item));
        }
        let rank = |key: &Data| (key.number().is_none(), key.number().unwrap_or(0.0), key.to_string());
        pairs.sort_by(|a, b| rank(&a.0).partial_cmp(&rank(&b.0)).unwrap_or(Ordering::Equal));
        Ok(Data::Map(pairs))
    }

    pub fn data_value(&self, data: &Data) -> Result<Value<'_>> {
        self.lua.check_memory()?;
        Ok(match data {
            Data::Nil => Value::Nil,
            Data::Bool(value) => Value::Boolean(*value),
            Data::Int(value) => Value::Integer(*value),
            Data::Float(value) => Value::Number(*value),
            Data::Text(text) => self.lua.value(text),
            Data::List(items) => {
                let table = self.lua.table_with_capacity(items.len(), 0);
                for (index, item) in (1..).zip(items) {
                    table.set_index(index, self.data_value(item)?);
                }
                Value::Table(table)
            }
            Data::Map(pairs) => {
                let table = self.lua.table_with_capacity(0, pairs.len());
                pairs.iter().try_for_each(|(key, item)| table.set(self.data_value(key)?, self.data_value(item)?))?;
                Value::Table(table)
            }
        })
    }
}
