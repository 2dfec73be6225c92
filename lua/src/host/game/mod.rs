//! What a game does to the scenario that it hosts: it calls its functions, and changes its things.

#[cfg(test)]
mod tests;

use ruleyard_runtime::{Id, Settings};

use super::Host;
use crate::diagnostic::Diagnostic;
use crate::engine::Context;
use crate::error::{Error, Result};
use crate::formats::data::Data;
use crate::vm::{Function, ToLua, Value};

impl Host {
    /// Calls a global function of the script, such as `price` or `shop.price`, between ticks, and gives its first
    /// result. It runs under the limits of a tick and must answer at once; what it sets off is told in the next tick.
    ///
    /// ```
    /// use ruleyard_lua::{Data, Files, Host, Setup};
    ///
    /// let script = "function price(item, count) return ({ sword = 12 })[item] * count end";
    /// let mut host = Host::load(Setup::new(Files::in_memory("a.lua", [("a.lua".into(), script.into())])))?;
    /// assert_eq!(host.call("price", &["sword".into(), 3.into()])?, Data::Int(36));
    /// # Ok::<(), ruleyard_lua::Diagnostic>(())
    /// ```
    pub fn call(&mut self, function: &str, arguments: &[Data]) -> Result<Data, Diagnostic> {
        self.for_game(|host| host.call_global(function, arguments))
    }

    /// Writes a field of the thing at `path` between ticks, as `thing.field = value` does in the script.
    pub fn set(&mut self, path: &str, field: &str, value: impl Into<Data>) -> Result<(), Diagnostic> {
        self.for_game(|host| host.write_field(path, field, &value.into()))
    }

    /// Changes a thing's settings between ticks, as [`World::edit`](ruleyard_runtime::World::edit) does. No recording
    /// could hold that, so a [`Session`](crate::Session) has only [`set`](Self::set).
    pub fn edit<K: Settings>(&mut self, id: Id, change: impl FnOnce(&mut K)) -> Result<(), Diagnostic> {
        self.start();
        self.engine.world_mut().edit(id, change).map_err(|error| Error::from(error).into())
    }

    fn for_game<T>(&mut self, work: impl FnOnce(&Self) -> Result<T>) -> Result<T, Diagnostic> {
        self.start();
        let outcome = self.work(|host| work(host).map_err(|error| host.engine.locate(error)));
        self.state.halted.clone().map_or(outcome, Err)
    }

    pub(super) fn call_global(&self, name: &str, arguments: &[Data]) -> Result<Data> {
        let engine = &*self.engine;
        let function = self.global_function(name)?;
        let arguments: Vec<Value> = arguments.iter().map(|argument| self.value_of(argument)).collect::<Result<_>>()?;
        let arguments: Vec<&dyn ToLua> = arguments.iter().map(|argument| argument as _).collect();
        engine.set_context(Context::Immediate("a function that the game calls"));
        let result = engine.lua().call_script(&function, &arguments);
        engine.end_unfinished_line();
        let at_function = |error: Error| engine.at_function(error.into(), &function).into();
        engine.data(&result?, &format!("what `{name}` returns")).map_err(at_function)
    }

    fn global_function(&self, name: &str) -> Result<Function<'_>> {
        let mut value = Value::Table(self.globals());
        for part in name.split('.') {
            let table = value.into_table();
            value = table.as_ref().map(|table| table.get(part)).unwrap_or_default();
            if value.is_nil() {
                let names = table.as_ref().map(super::console::string_keys).unwrap_or_default();
                let help = crate::diagnostic::nearest(part, names.iter().map(String::as_str))
                    .map_or("declare it without `local`".into(), |near| format!("did you mean `{near}`?"));
                return Err(Diagnostic::usage(format!("the script has no function `{name}`")).help(help).into());
            }
        }
        let kind = value.type_name();
        value.into_function().ok_or_else(|| Diagnostic::usage(format!("`{name}` is a {kind}, not a function")).into())
    }

    pub(super) fn write_field(&self, path: &str, field: &str, value: &Data) -> Result<()> {
        let engine = &*self.engine;
        let found = self.world().find(Id::WORLD, path);
        let thing = found.ok_or_else(|| {
            let near = self.paths_starting(&path[..path.rfind('/').map_or(0, |slash| slash + 1)], usize::MAX);
            Diagnostic::usage(format!("there is no thing `{path}`")).suggest(path, near.iter().map(String::as_str))
        })?;
        engine.set_context(Context::Immediate("a write by the game"));
        engine.call_library("lib.tables", "assign", &[&engine.handle(thing), &field, &self.value_of(value)?]).map(drop)
    }

    fn value_of(&self, data: &Data) -> Result<Value<'_>> {
        data.check_depth()?;
        self.engine.data_value(data)
    }
}
