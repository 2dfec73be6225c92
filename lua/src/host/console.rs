//! Lua typed against the live world.

use mlua::{ChunkMode, Function, MultiValue, Table, Value};
use ruleyard_runtime::{Id, Kind};

use super::{Host, What};
use crate::api::{id_of, spec};
use crate::engine::{Context, Result, Stage};
use crate::formats::syntax::completion::{Expected, Partial, Receiver, partial};
use crate::vm::Callee;

const UNKNOWN_NAME: &str =
    "the console sees globals, and locals that a handler uses; find a thing with world:get \"name\"";

impl Host {
    fn env(&self) -> mlua::Result<Table> {
        self.engine.stage.borrow().realm.raw_get("env")
    }

    pub(super) fn run_console(&self, line: String) {
        if let Err(trouble) = self.start_console(&line) {
            self.engine.report(None, What::Console { line, result: Err(self.engine.locate(self.vm.lua(), trouble)) });
        }
    }

    /// It runs as a handler does, so it may wait.
    fn start_console(&self, line: &str) -> Result<()> {
        let lua = self.vm.lua();
        // What has gone is left out, since how long it is remembered differs between runs.
        let roots = self.engine.binder().function(lua, |engine, lua, ()| {
            let Stage { realm, shelves, .. } = &*engine.stage.borrow();
            let (code, data) = (engine.living_only(lua, &shelves.code)?, engine.living_only(lua, &shelves.data)?);
            Ok([realm.clone(), code, data])
        })?;
        let env: Table = self.engine.library.call(lua, "lib.console", "scope", (self.env()?, roots))?;
        let compile = |text: &str| {
            lua.load(text).set_name("=console").set_mode(ChunkMode::Text).set_environment(env.clone()).into_function()
        };
        let chunk = compile(&format!("return {line}")).or_else(|_| compile(line))?;
        let line = line.to_owned();
        let answer = self.engine.binder().function(lua, move |engine, lua, (ok, values): (bool, MultiValue)| {
            let result = if ok {
                Ok(engine.library.line.call::<mlua::String>(values)?.to_string_lossy())
            } else {
                let problem = engine.diagnose(lua, values.into_iter().next().unwrap_or(Value::Nil));
                let unknown_name = problem.file.is_none() && problem.message.contains("a nil value (global '");
                Err(if unknown_name { problem.help(UNKNOWN_NAME) } else { problem })
            };
            engine.report(None, What::Console { line: line.clone(), result });
            Ok(())
        })?;
        let run: Function = self.engine.library.call(lua, "lib.tasks", "answering", (chunk, answer))?;
        self.engine.start(&self.vm, Id::WORLD, Context::Handler, Callee::Function(run), &[]);
        Ok(())
    }

    /// The ways to complete a line of the console, each as a whole line: paths within quotes, and otherwise globals,
    /// fields and methods.
    pub fn completions(&self, line: &str) -> Vec<String> {
        const MOST: usize = 200;
        let Some(Partial { start, expected }) = partial(line) else { return Vec::new() };
        let names = match expected {
            Expected::Text => self.paths_starting(&line[start..], MOST),
            Expected::Global => self.global_names(),
            Expected::Field(receiver) => self.member_names(&receiver, false).unwrap_or_default(),
            Expected::Method(receiver) => self.member_names(&receiver, true).unwrap_or_default(),
        };
        let mut lines: Vec<String> = names
            .iter()
            .filter(|name| name.starts_with(&line[start..]))
            .map(|name| format!("{}{name}", &line[..start]))
            .collect();
        lines.sort();
        lines.dedup();
        lines.truncate(MOST);
        lines
    }

    fn paths_starting(&self, prefix: &str, most: usize) -> Vec<String> {
        let world = self.world();
        let kinds = Kind::ALL
            .iter()
            .filter(|kind| !matches!(kind, Kind::World | Kind::Subscription | Kind::Key | Kind::Readout));
        let things = kinds
            .flat_map(|&kind| world.list(kind))
            .filter(|&&id| world.alive(id) && (id != Id::MAIN || world.main_in_use()));
        let paths = things
            .map(|&id| world.path(id))
            .filter(|path| path.strip_prefix(prefix).is_some_and(|rest| !rest.contains('/')));
        paths.take(most).collect()
    }

    pub(super) fn global_names(&self) -> Vec<String> {
        self.env().map(|env| string_keys(&env)).unwrap_or_default()
    }

    /// Nothing is run to find them: only globals, their fields and `get "path"` are followed.
    fn member_names(&self, receiver: &Receiver, methods: bool) -> Option<Vec<String>> {
        let value = match receiver {
            Receiver::Path(path) => self.engine.handle(self.world().find(Id::WORLD, path)?).ok()?,
            Receiver::Names(names) => names
                .iter()
                .try_fold(Value::Table(self.env().ok()?), |value, name| value.as_table()?.raw_get(*name).ok())?,
        };
        let Some(id) = id_of(&value) else { return value.as_table().map(string_keys) };
        let names = spec(self.world().kind(id)?).names_where(|member| member.method.is_some() == methods);
        Some(names.into_iter().map(str::to_owned).collect())
    }
}

fn string_keys(table: &Table) -> Vec<String> {
    table
        .pairs::<Value, Value>()
        .filter_map(|pair| pair.ok()?.0.as_string().map(mlua::String::to_string_lossy))
        .collect()
}
