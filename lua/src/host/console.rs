//! Lua typed against the live world.

use ruleyard_runtime::{Id, Kind};

use super::Host;
use crate::api::methods;
use crate::diagnostic::Diagnostic;
use crate::engine::report::What;
use crate::engine::{Context, Engine, Root, absent};
use crate::error::Result;
use crate::formats::syntax::completion::{Expected, Partial, Receiver, partial};
use crate::schema::schema;
use crate::vm::{Frame, Function, Outcome, Table, Value};

pub(super) const UNKNOWN_NAME: &str =
    "the console sees globals, and locals that a handler uses; find a thing with world:get \"name\"";

/// The tables under which to look for a script's locals.
pub(super) fn roots(frame: Frame) -> Result<Outcome> {
    let engine = Engine::of(frame);
    frame.give(frame.lua().list(engine.script_roots()))
}

/// Reports the line that is its upvalue, given whether that ran well, and its text or its error.
fn answer(frame: Frame) -> Result<Outcome> {
    let engine = Engine::of(frame);
    let result = if frame.get(0).is_truthy() {
        Ok(frame.get(1).as_name().into_owned())
    } else {
        let problem = engine.diagnose(&frame.get(1));
        let unknown_name = problem.file.is_none()
            && problem.message.contains("a nil value (global '")
            && !absent::is_called(&problem.message);
        Err(if unknown_name { problem.help(UNKNOWN_NAME) } else { problem })
    };
    engine.report(None, What::Console { line: frame.upvalue(0).as_name().into_owned(), result });
    frame.done()
}

impl Host {
    pub(super) fn globals(&self) -> Table<'_> {
        self.engine.sandbox_table("env")
    }

    pub(super) fn run_console(&self, line: String) {
        if let Err(error) = self.start_console(&line) {
            self.engine.report(None, What::Console { line, result: Err(self.engine.locate(error)) });
        }
    }

    /// It runs as a handler does, so it may wait.
    fn start_console(&self, line: &str) -> Result<()> {
        let lua = self.engine.lua();
        let scope = self.engine.library_table(
            "lib.console",
            "scope",
            &[&self.engine.root(Root::Sandbox), &lua.function(roots)],
        )?;
        let chunk = self.compile_line(line, &scope)?;
        let run = self.engine.call_library("lib.console", "handler", &[&chunk, &lua.closure(answer, &[&line])])?;
        self.engine.start(Id::WORLD, Context::Handler, &run, &[]);
        Ok(())
    }

    fn compile_line(&self, line: &str, scope: &Table) -> Result<Function<'_>> {
        let compile = |text: &str| self.engine.lua().compile("=console", text, scope);
        compile(&format!("return {line}")).or_else(|_| compile(line))
    }

    /// Why a line of the console does not compile, if it does not. Nothing is run.
    #[doc(hidden)]
    pub fn syntax_error(&self, line: &str) -> Option<Diagnostic> {
        self.compile_line(line, &self.engine.lua().table()).err().map(|error| self.engine.locate(error))
    }

    /// The ways to complete a line of the console, each as a whole line: paths within quotes, and otherwise globals,
    /// fields and methods.
    pub fn completions(&self, line: &str) -> Vec<String> {
        const MAX_LINES: usize = 200;
        let Some(Partial { start, expected }) = partial(line) else { return Vec::new() };
        let names = match expected {
            Expected::Text => self.paths_starting(&line[start..], MAX_LINES),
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
        lines.truncate(MAX_LINES);
        lines
    }

    pub(super) fn paths_starting(&self, prefix: &str, max: usize) -> Vec<String> {
        let world = self.world();
        let kinds = Kind::ALL
            .iter()
            .filter(|kind| !matches!(kind, Kind::World | Kind::Subscription | Kind::Key | Kind::Readout | Kind::Rule));
        let things = kinds
            .flat_map(|&kind| world.list(kind))
            .filter(|&&id| world.alive(id) && (id != Id::MAIN || world.main_in_use()));
        let paths = things
            .map(|&id| world.path(id))
            .filter(|path| path.strip_prefix(prefix).is_some_and(|rest| !rest.contains('/')));
        paths.take(max).collect()
    }

    pub(super) fn global_names(&self) -> Vec<String> {
        string_keys(&self.globals())
    }

    /// Nothing is run to find them: only globals, their fields and `get "path"` are followed.
    pub(super) fn member_names(&self, receiver: &Receiver, methods: bool) -> Option<Vec<String>> {
        let value = match receiver {
            Receiver::Path(path) => self.engine.handle(self.world().find(Id::WORLD, path)?),
            Receiver::Names(names) => {
                names.iter().try_fold(Value::Table(self.globals()), |value, name| Some(value.as_table()?.get(name)))?
            }
        };
        let Some(id) = value.id() else { return value.as_table().map(string_keys) };
        let kind = self.world().kind(id)?;
        let names = if methods { methods::names(kind).collect() } else { schema(kind).names_where(|_| true) };
        Some(names.into_iter().map(str::to_owned).collect())
    }
}

pub(super) fn string_keys(table: &Table) -> Vec<String> {
    let mut names: Vec<_> =
        table.entries().filter_map(|(key, _)| Some(key.as_string()?.to_string_lossy().into())).collect();
    names.sort();
    names
}
