//! Reading a script's own variables, so that a search can tell apart states that differ only in Lua.

use std::collections::VecDeque;
use std::hash::BuildHasher;

use ruleyard_runtime::{DVec3, Kind};
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::Host;
use crate::engine::Root;
use crate::vm::{Function, Table, Value};

/// How many functions and tables are searched for variables, and how many variables are kept.
const MAX_SEARCHED: usize = 20_000;
const MAX_VARIABLES: usize = 1000;
/// A table with more values than this, at all depths, counts only by its length.
const MAX_VALUES: usize = 512;
const MAX_DEPTH: usize = 3;

/// As much of a value as a search needs. It is the same in every host that has had the same inputs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Glimpse {
    /// A finite number.
    Number(f64),
    /// A hash of anything else.
    Other(u64),
}

impl Glimpse {
    /// A hash of it, together with the hash of a name.
    fn hashed_with(self, name: u64) -> u64 {
        match self {
            Self::Number(number) => hash((name, number.to_bits())),
            Self::Other(other) => hash((name, other)),
        }
    }
}

fn hash(value: impl std::hash::Hash) -> u64 {
    ruleyard_runtime::Random::new(FxBuildHasher.hash_one(value)).bits()
}

#[doc(hidden)]
impl Host {
    /// Finds the variables that handlers can reach, and gives their number: the globals as one, each local that a
    /// function uses, and each object's `data`. Call it before any checkpoint is taken.
    pub fn list_variables(&mut self) -> usize {
        let engine = &*self.engine;
        let lua = engine.lua();
        let globals = engine.sandbox_table("env");
        let builtins = engine.sandbox_table("builtins");
        let mut places: Vec<(Value, i64)> = vec![(Value::Table(globals.clone()), 0)];
        let roots = [engine.table(Root::Code), globals.clone(), engine.sandbox_table("prefabs")];
        let mut open: VecDeque<_> = roots.map(Value::Table).into();
        let mut seen: FxHashSet<i64> = builtins.entries().map(|(_, value)| lua.age(&value)).collect();
        seen.remove(&lua.age(&Value::Table(globals.clone())));
        let mut searched = 0;
        while let Some(value) = open.pop_front().filter(|_| searched < MAX_SEARCHED) {
            if !seen.insert(lua.age(&value)) {
                continue;
            }
            searched += 1;
            let holds_more = |value: &Value| matches!(value, Value::Table(_) | Value::Function(_));
            if let Value::Table(table) = &value {
                // In the order of `pairs`, which no address decides.
                let keys = lua.keys(table);
                open.extend(
                    keys.items()
                        .map(|key| table.get(&key))
                        .filter(holds_more)
                        .take(MAX_SEARCHED.saturating_sub(open.len())),
                );
            }
            let Some(function) = value.as_function().filter(|function| self.is_scripts_own(function)) else { continue };
            for (index, (age, held)) in (1..).map_while(|index| Some((index, lua.upvalue(function, index)?))) {
                if seen.insert(age) && !held.as_table().is_some_and(|table| table.is(&globals)) {
                    places.push((value.clone(), index));
                    open.extend(Some(held).filter(holds_more));
                }
            }
        }
        places.truncate(MAX_VARIABLES * 3 / 4);
        let objects = self.world().list(Kind::Object).to_vec();
        places.extend(objects.into_iter().map(|id| (engine.handle(id), 0)).take(MAX_VARIABLES - places.len()));
        let count = places.len();
        engine.set_root(
            Root::Variables,
            lua.list(places.into_iter().flat_map(|(holder, index)| [holder, Value::Integer(index)])),
        );
        count
    }

    /// Adds what a variable holds to `out`, each value with a hash of where in it that lies, in no fixed order.
    pub fn read_variable(&self, variable: usize, out: &mut Vec<(u64, Glimpse)>) {
        let engine = &*self.engine;
        let places = engine.table(Root::Variables);
        let [holder, index] = [1, 2].map(|offset| places.get_index(2 * variable as i64 + offset));
        let name = hash(variable);
        let value = match &holder {
            Value::Function(function) => {
                engine.lua().upvalue(function, index.as_integer().unwrap_or(0)).map_or(Value::Nil, |(_, value)| value)
            }
            Value::Table(globals) => {
                let builtins = engine.sandbox_table("builtins");
                for (key, value) in globals.entries().filter(|(key, _)| builtins.get(key).is_nil()) {
                    self.read_value(self.glimpse(&key).hashed_with(name), &value, out);
                }
                return;
            }
            // A thing's `data` is made when it is first asked for, which is no change.
            handle => {
                let data = handle.id().filter(|&id| self.world().alive(id)).map(|id| engine.stored(Root::Data, id));
                let Some(data) =
                    data.filter(|data| data.as_table().is_some_and(|data| data.entries().next().is_some()))
                else {
                    return;
                };
                data
            }
        };
        self.read_value(name, &value, out);
    }
}

impl Host {
    fn is_scripts_own(&self, function: &Function) -> bool {
        function
            .definition()
            .is_some_and(|definition| self.engine.program().files().text_read(&definition.file).is_some())
    }

    fn read_value(&self, name: u64, value: &Value, out: &mut Vec<(u64, Glimpse)>) {
        let Value::Table(table) = value else { return out.push((name, self.glimpse(value))) };
        let start = out.len();
        if self.read_table(name, table, MAX_DEPTH, start + MAX_VALUES, out).is_none() {
            out.truncate(start);
            out.push((name, Glimpse::Number(table.len() as f64)));
        }
    }

    /// A table counts as its number of entries, and each of those. `None` if `out` would grow past `limit`.
    fn read_table(
        &self,
        name: u64,
        table: &Table,
        depth: usize,
        limit: usize,
        out: &mut Vec<(u64, Glimpse)>,
    ) -> Option<()> {
        let mut count = 0.0;
        for (key, value) in table.entries() {
            count += 1.0;
            let name = self.glimpse(&key).hashed_with(name);
            match &value {
                Value::Table(inner) if depth > 1 => self.read_table(name, inner, depth - 1, limit, out)?,
                _ => out.push((name, self.glimpse(&value))),
            }
            if out.len() > limit {
                return None;
            }
        }
        out.push((name, Glimpse::Number(count)));
        Some(())
    }

    fn glimpse(&self, value: &Value) -> Glimpse {
        Glimpse::Other(match (value, value.as_number()) {
            (_, Some(number)) if number.is_finite() => return Glimpse::Number(number + 0.0),
            (_, Some(number)) => hash(("infinite", number > 0.0)),
            (Value::String(text), _) => hash(text.as_bytes()),
            (Value::Function(function), _) => hash(function.definition().map(|definition| definition.first_line)),
            (other, _) => match (other.id(), other.read::<DVec3>()) {
                (Some(id), _) => hash(self.world().name(id)),
                (_, Some(vector)) => hash(vector.floor().as_i64vec3().to_array()),
                _ => hash((other.type_name(), other.is_truthy())),
            },
        })
    }

    /// A number as it is, and for any other value a whole number that stands for what it holds.
    pub(super) fn as_hint(&self, value: &Value) -> f64 {
        let mut values = Vec::new();
        self.read_value(0, value, &mut values);
        let bits = |&(name, glimpse): &(u64, Glimpse)| glimpse.hashed_with(name);
        let whole = || (values.iter().map(bits).fold(0, u64::wrapping_add) >> 12) as f64;
        value.as_number().filter(|number| number.is_finite()).unwrap_or_else(whole)
    }
}
