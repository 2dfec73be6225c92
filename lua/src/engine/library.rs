//! The part of the engine that is written in Lua, in `lib/`.

use std::sync::OnceLock;

use mlua::{ChunkMode, Function, Lua, Table, Value};

macro_rules! modules {
    ($($name:literal),*) => { [$((concat!("lib.", $name), include_str!(concat!("../../lib/", $name, ".lua")))),*] };
}

const MODULES: [(&str, &str); 12] = modules!(
    "order", "text", "tasks", "asserts", "sandbox", "tables", "survey", "pairing", "merge", "heap", "reload", "console"
);

/// Each module is compiled once in a process, since a sweep loads thousands of states.
static COMPILED: [OnceLock<Vec<u8>>; MODULES.len()] = [const { OnceLock::new() }; MODULES.len()];

/// The functions of the library that are called often.
pub(crate) struct Library {
    loaded: Table,
    pub line: Function,
    pub guarded: Function,
    pub freeze: Function,
    pub thaw: Function,
    pub age: Function,
    pub xpcall: Function,
    pub capture: Function,
    pub set_user_value: Function,
    /// The coroutines that run handlers, which scripts must not resume.
    pub workers: Table,
}

fn require(lua: &Lua, loaded: &Table, name: &str) -> mlua::Result<Table> {
    if let Value::Table(module) = loaded.raw_get(name)? {
        return Ok(module);
    }
    let place = MODULES
        .iter()
        .position(|module| module.0 == name)
        .ok_or_else(|| mlua::Error::runtime(format!("no module {name}")))?;
    let chunk = if let Some(compiled) = COMPILED[place].get() {
        lua.load(compiled.as_slice()).set_mode(ChunkMode::Binary).into_function()?
    } else {
        let chunk = lua.load(MODULES[place].1).set_name("=ruleyard").into_function()?;
        COMPILED[place].get_or_init(|| chunk.dump(false));
        chunk
    };
    let module: Table = chunk.call(())?;
    loaded.raw_set(name, &module)?;
    Ok(module)
}

impl Library {
    pub fn open(lua: &Lua, native: &Table) -> mlua::Result<Self> {
        const LOADED: &str = "loaded";
        let loaded = lua.create_table_from([("lib.native", native)])?;
        lua.globals().raw_set(LOADED, &loaded)?;
        lua.globals().raw_set(
            "require",
            lua.create_function(|lua, name: String| require(lua, &lua.globals().raw_get(LOADED)?, &name))?,
        )?;
        let function = |module, name: &str| require(lua, &loaded, module)?.raw_get::<Function>(name);
        Ok(Self {
            line: function("lib.text", "line")?,
            guarded: function("lib.tasks", "guarded")?,
            freeze: function("lib.tables", "freeze")?,
            thaw: function("lib.tables", "thaw")?,
            age: native.raw_get("age")?,
            xpcall: lua.globals().raw_get("xpcall")?,
            capture: native.raw_get("capture")?,
            set_user_value: lua.globals().raw_get::<Table>("debug")?.raw_get("setuservalue")?,
            workers: require(lua, &loaded, "lib.tasks")?.raw_get("workers")?,
            loaded,
        })
    }

    /// Calls a function of a module.
    pub fn call<R: mlua::FromLuaMulti>(
        &self,
        lua: &Lua,
        module: &str,
        name: &str,
        arguments: impl mlua::IntoLuaMulti,
    ) -> mlua::Result<R> {
        require(lua, &self.loaded, module)?.raw_get::<Function>(name)?.call(arguments)
    }

    /// An age that all that is made from now on exceeds.
    pub fn now(&self, lua: &Lua) -> mlua::Result<i64> {
        self.age.call(lua.create_table()?)
    }
}
