//! Lua typed against the live world.

use mlua::{ChunkMode, Function, MultiValue, Table, Value};
use ruleyard_runtime::{Id, Kind};

use super::{Host, What};
use crate::api::{id_of, spec};
use crate::engine::{Context, Result, Stage};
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
        let in_name = |c: char| c.is_alphanumeric() || c == '_';
        let (start, names) = if let Some(quote) = open_quote(line) {
            (quote + 1, self.paths_starting(&line[quote + 1..], MOST))
        } else {
            let start = line.trim_end_matches(in_name).len();
            (start, self.names_after(&line[..start]).unwrap_or_default())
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

    /// What may follow `before`. Nothing is run to find out: only globals, their fields and `get "path"` are followed.
    pub(super) fn names_after(&self, before: &str) -> Option<Vec<String>> {
        let keys = |table: Table| {
            table
                .pairs::<Value, Value>()
                .filter_map(|pair| pair.ok()?.0.as_string().map(mlua::String::to_string_lossy))
                .collect()
        };
        let Some(subject) = before.strip_suffix(['.', ':']) else { return self.env().ok().map(keys) };
        let value = if let Some(quoted) = subject.trim_end_matches([')', ' ']).strip_suffix(['"', '\'']) {
            self.engine.handle(self.world().find(Id::WORLD, &quoted[open_quote(quoted)? + 1..])?).ok()?
        } else {
            let chain = subject.rsplit(|c: char| !c.is_alphanumeric() && !matches!(c, '_' | '.')).next()?;
            chain
                .split('.')
                .try_fold(Value::Table(self.env().ok()?), |value, name| value.as_table()?.raw_get(name).ok())?
        };
        let Some(id) = id_of(&value) else { return value.as_table().cloned().map(keys) };
        let names = spec(self.world().kind(id)?).names_where(|member| member.method.is_some() == before.ends_with(':'));
        Some(names.into_iter().map(str::to_owned).collect())
    }
}

/// Where the string starts that `line` ends within, if it does.
fn open_quote(line: &str) -> Option<usize> {
    let toggle = |open: Option<(usize, char)>, (at, c)| match open {
        Some((_, quote)) if quote == c => None,
        None if matches!(c, '"' | '\'') => Some((at, c)),
        _ => open,
    };
    line.char_indices().fold(None, toggle).map(|(at, _)| at)
}
