//! The part of the engine that is written in Lua, in `lib/`.

use super::{Engine, Root};
use crate::error::{Error, Result};
use crate::vm::{Chunk, Function, Table, ToLua, Value};

macro_rules! modules {
    ($($name:literal),*) => {
        [$((concat!("lib.", $name), Chunk::new("=ruleyard", include_str!(concat!("../../lib/", $name, ".lua"))))),*]
    };
}

static MODULES: [(&str, Chunk); 11] =
    modules!("order", "text", "tasks", "asserts", "modules", "system", "sandbox", "tables", "heap", "console", "why");

impl Engine {
    pub(super) fn open_library(&self, native: &Table) -> Result<()> {
        let lua = self.lua();
        let capture = lua.function(|frame| {
            let engine = Self::of(frame);
            frame.give(engine.lua.error_value(&engine.diagnose(&frame.get(0)).into()))
        });
        lua.set_message_handler(&capture);
        native.set_field("capture", capture);
        for (name, root) in [("workers", Root::Workers), ("frozen_contents", Root::FrozenContents)] {
            self.set_root(root, lua.table_with_weak_keys());
            native.set_field(name, self.root(root));
        }
        self.set_root(Root::Modules, lua.table());
        self.table(Root::Modules).set_field("lib.native", native);
        let require = lua.function(|frame| {
            let name = frame.get(0).into_string().ok_or_else(|| frame.wrong_type(0, "require", "string"))?;
            frame.give(Self::of(frame).module(&name.to_string_lossy())?)
        });
        lua.globals().set_field("require", require);
        // These come before all that a script makes, which is what orders their functions as keys.
        ["lib.text", "lib.tasks", "lib.tables"].into_iter().try_for_each(|name| self.module(name).map(drop))
    }

    fn module(&self, name: &str) -> Result<Table<'_>> {
        let loaded = self.table(Root::Modules);
        if let Value::Table(module) = loaded.get(name) {
            return Ok(module);
        }
        let missing = || Error::new(format!("the library has no module {name}"));
        let (_, chunk) = MODULES.iter().find(|module| module.0 == name).ok_or_else(missing)?;
        let module = self.lua.call(&self.lua.load_chunk(chunk, &self.lua.globals())?, &[])?;
        loaded.set_field(name, &module);
        module.into_table().ok_or_else(missing)
    }

    pub fn library_function(&self, module: &str, name: &str) -> Result<Function<'_>> {
        self.module(module)?.get(name).into_function().ok_or_else(|| Error::new(format!("{module} has no {name}")))
    }

    /// Calls a function of the library, and returns its first result.
    pub fn call_library(&self, module: &str, name: &str, arguments: &[&dyn ToLua]) -> Result<Value<'_>> {
        self.lua.call(&self.library_function(module, name)?, arguments)
    }

    /// Calls a function of the library that returns a table.
    pub fn library_table(&self, module: &str, name: &str, arguments: &[&dyn ToLua]) -> Result<Table<'_>> {
        let result = self.call_library(module, name, arguments)?;
        result.into_table().ok_or_else(|| Error::new(format!("{module}.{name} gave no table")))
    }

    /// A value as `log` would write it. That may run its `__tostring`.
    pub fn text_of(&self, value: &Value) -> Result<String> {
        let text = self.call_library("lib.text", "line", &[value])?;
        Ok(text.as_string().map(|text| text.to_string_lossy().into_owned()).unwrap_or_default())
    }
}
