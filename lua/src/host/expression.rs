//! Lua expressions that only read the live world, as a breakpoint's does.

use super::Host;
use super::console::{UNKNOWN_NAME, roots, string_keys};
use crate::diagnostic::Diagnostic;
use crate::engine::{Context, Root};
use crate::error::{Error, Result};
use crate::formats::syntax::variables::{has_own_names, variable_names};
use crate::vm::{Function, Table, Value};

impl Host {
    /// Refuses text that is no expression.
    pub(crate) fn check_expression(&self, lua: &str) -> Result<(), Diagnostic> {
        let help = "write an expression, such as score >= 10";
        if lua.trim().is_empty() {
            return Err(Diagnostic::new("the expression is empty").help(help));
        }
        let compiled = self.compile_expression(lua, &self.engine.lua().table());
        compiled.map(drop).map_err(|error| self.engine.locate(error).help(help))
    }

    /// Whether an expression is true. It never changes the run.
    pub(crate) fn is_true(&self, lua: &str) -> Result<bool, Diagnostic> {
        self.read(lua, |value| Ok(value.is_truthy()))
    }

    /// The value of an expression, as `log` would write it. It never changes the run.
    pub(crate) fn peek(&self, lua: &str) -> Result<String, Diagnostic> {
        self.check_expression(lua)?;
        self.read(lua, |value| self.engine.text_of(value))
    }

    fn read<R>(&self, lua: &str, convert: impl FnOnce(&Value) -> Result<R>) -> Result<R, Diagnostic> {
        let engine = &*self.engine;
        engine.begin_work();
        let prepared = engine.lua().timed(|| self.prepare(lua).map_err(|error| engine.locate(error)));
        let run = || {
            let function = self.prepared(lua).and_then(|entry| entry.get("function").into_function());
            engine.set_context(Context::Immediate("an expression that only reads"));
            convert(&engine.lua().call_script(&function.ok_or_else(|| Error::new("it is not compiled"))?, &[])?)
        };
        let outcome = prepared.and_then(|()| {
            match engine.only_reading(|| engine.lua().timed(|| run().map_err(|error| engine.locate(error)))) {
                (_, true) => Err(Diagnostic::new("this may only read, and it acts on the world")
                    .help("leave out what changes a thing, makes one, or logs")),
                (outcome, false) => outcome.map_err(|error| self.with_nearest_name(error, lua)),
            }
        });
        engine.begin_work();
        outcome
    }

    fn compile_expression(&self, lua: &str, scope: &Table) -> Result<Function<'_>> {
        self.engine.lua().compile("=console", &format!("return {lua}"), scope)
    }

    fn prepared(&self, lua: &str) -> Option<Table<'_>> {
        self.engine.root(Root::Expressions).into_table()?.get(lua).into_table()
    }

    /// Finding a local is slow, so that is done again only after a save, or each second while a name is unknown.
    fn prepare(&self, lua: &str) -> Result<()> {
        let engine = &*self.engine;
        let saves = self.state.saves;
        let second = self.time() as i64;
        let holds = |entry: Table| {
            entry.get("saves").as_integer() == Some(saves)
                && (entry.get("unknown").is_nil() || entry.get("second").as_integer() == Some(second))
        };
        if self.prepared(lua).is_some_and(holds) {
            return Ok(());
        }
        let names = engine.lua().list(variable_names(lua));
        let sandbox = engine.root(Root::Sandbox);
        let entry =
            engine.library_table("lib.console", "fixed_scope", &[&sandbox, &engine.lua().function(roots), &names])?;
        let scope = entry.get("scope").into_table().ok_or_else(|| Error::new("it has no scope"))?;
        entry.set_field("function", self.compile_expression(lua, &scope)?);
        entry.set_field("saves", saves);
        entry.set_field("second", second);
        let all = engine.root(Root::Expressions).into_table().unwrap_or_else(|| engine.lua().table());
        all.set_field(lua, entry);
        engine.set_root(Root::Expressions, all);
        Ok(())
    }

    fn with_nearest_name(&self, error: Diagnostic, lua: &str) -> Diagnostic {
        match self.unknown_name_in(lua).filter(|_| error.file.is_none()) {
            Some(help) => error.help(help),
            None => error,
        }
    }

    /// Words for a name in an expression that nothing has as yet, if there is one, with the nearest that something has.
    pub(crate) fn unknown_name_in(&self, lua: &str) -> Option<String> {
        let engine = &*self.engine;
        engine.lua().timed(|| self.prepare(lua).map_err(|error| engine.locate(error))).ok()?;
        let unknown = self.prepared(lua)?.get("unknown").into_string().filter(|_| !has_own_names(lua))?;
        let unknown = unknown.to_string_lossy();
        let arguments = [engine.root(Root::Sandbox), Value::Function(engine.lua().function(roots))];
        let names = engine.library_table("lib.console", "reachable", &[&arguments[0], &arguments[1]]);
        let names = names.as_ref().map(string_keys).unwrap_or_default();
        let others = names.iter().map(String::as_str).filter(|name| *name != unknown);
        Some(match crate::diagnostic::nearest(&unknown, others) {
            Some(name) => format!("there is no `{unknown}`; did you mean `{name}`?"),
            None => format!("there is no `{unknown}`: {UNKNOWN_NAME}"),
        })
    }
}
