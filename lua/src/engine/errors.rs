//! Giving errors their file, line and fix, and reporting them.

use ruleyard_runtime::Id;

use super::report::What;
use super::{Engine, SourceLine, absent};
use crate::diagnostic::{Diagnostic, Fault};
use crate::error::Error;
use crate::vm::{Function, Text, Value};

/// The names of the chunks that are no file, as Lua puts them before a message.
const LIBRARY_CHUNK: &str = "ruleyard";
const OTHER_CHUNKS: [&str; 3] = [LIBRARY_CHUNK, "ruleyard.c2a", "console"];

/// Splits `door.lua:12: message`.
fn split_position(message: &str) -> Option<(&str, u32, &str)> {
    message.match_indices(": ").find_map(|(at, _)| {
        let (file, line) = message[..at].rsplit_once(':')?;
        Some((file, line.parse().ok()?, &message[at + 2..]))
    })
}

/// The fix for one of Lua's own errors that designers meet often.
fn advice(message: &str) -> Option<&'static str> {
    [
        ("stack overflow", "look for a function, or a prefab, that calls itself without end"),
        ("yield across a C-call", "`wait` cannot be used here; move it to a handler or a task"),
        (
            "a Handle value (method",
            "here that is a field, not a method; make objects on the world, a room or an object",
        ),
        ("a nil value (global '", "check its spelling, and that it is defined above the line that uses it"),
        ("a nil value", "check the spelling, and that the value has been set"),
    ]
    .into_iter()
    .find_map(|(sign, help)| message.contains(sign).then_some(help))
}

impl Engine {
    /// The line of a script that has led here.
    pub fn caller(&self) -> Option<SourceLine> {
        self.lua.find_in_calls(false, |call| Some(self.program().sources.at(call.source.strip_prefix('@')?, call.line)))
    }

    /// The calls in scripts that have led here, innermost first, each with the name of its function.
    fn traceback(&self) -> Vec<(SourceLine, Option<String>)> {
        const MAX_CALLS: usize = 12;
        let mut calls = Vec::new();
        self.lua.find_in_calls(true, |call| {
            calls.push((
                self.program().sources.at(call.source.strip_prefix('@')?, call.line),
                call.name.map(Into::into),
            ));
            (calls.len() == MAX_CALLS).then_some(())
        });
        calls.dedup();
        calls
    }

    /// Points a diagnostic at a line of a script.
    pub fn at_line(&self, diagnostic: Diagnostic, line: &SourceLine) -> Diagnostic {
        let source = self.program().sources.line(line).map(str::to_owned);
        Diagnostic { line: Some(line.number), source, ..diagnostic.in_file(&*line.file) }
    }

    /// Points a diagnostic at the line of a script that has led here, if one has.
    pub fn at_caller(&self, diagnostic: Diagnostic) -> Diagnostic {
        match self.caller() {
            Some(line) => self.at_line(diagnostic, &line),
            None => diagnostic,
        }
    }

    /// Points a diagnostic at the line on which a function starts.
    pub fn at_function(&self, diagnostic: Diagnostic, function: &Function) -> Diagnostic {
        let Some(definition) = function.definition() else { return diagnostic };
        self.at_line(diagnostic, &SourceLine { file: definition.file.into(), number: definition.first_line })
    }

    /// Gives an error its line and its traceback, from the calls that are under way. One that is a limit halts.
    pub fn locate(&self, error: Error) -> Diagnostic {
        let mut diagnostic = self.limit_passed(&error.message).unwrap_or_else(|| error.into());
        let whole = std::mem::take(&mut diagnostic.message);
        let mut message = &*whole;
        while diagnostic.file.is_none()
            && let Some((file, number, rest)) = split_position(message)
        {
            let known = self.program().sources.resolve(file);
            if known.is_none() && !OTHER_CHUNKS.contains(&file) {
                break;
            }
            message = rest;
            if let Some(file) = known {
                diagnostic = self.at_line(diagnostic, &SourceLine { file, number });
            }
        }
        message.clone_into(&mut diagnostic.message);
        let fix = absent::advice(&diagnostic.message, diagnostic.source.as_deref()).or(advice(&diagnostic.message));
        diagnostic.help = diagnostic.help.or(fix.map(Into::into));
        if diagnostic.traceback.is_empty() {
            let calls = self.traceback();
            if let Some((line, _)) = calls.first().filter(|_| diagnostic.file.is_none()) {
                diagnostic = self.at_line(diagnostic, line);
            }
            let is_elsewhere = |(line, _): &(SourceLine, _)| Some(&*line.file) != diagnostic.file.as_deref();
            if calls.len() > 1 || calls.first().is_some_and(is_elsewhere) {
                let describe = |(line, name): (SourceLine, Option<String>)| {
                    format!("{line}{}", name.map(|name| format!(", in {name}")).unwrap_or_default())
                };
                diagnostic.traceback = calls.into_iter().map(describe).collect();
            }
        }
        if matches!(diagnostic.fault, Fault::Limit | Fault::TimeLimit) {
            diagnostic.file.get_or_insert_with(|| self.program().files.script().to_owned());
            return self.halted.borrow_mut().get_or_insert(diagnostic).clone();
        }
        diagnostic
    }

    fn limit_passed(&self, message: &str) -> Option<Diagnostic> {
        if self.lua.budget().is_spent() {
            return Some(self.setup.limits.out_of_time());
        }
        self.lua.is_out_of_memory(message).then(|| self.setup.limits.out_of_memory())
    }

    /// [Locates](Self::locate) any value that has been raised.
    pub fn diagnose(&self, problem: &Value) -> Diagnostic {
        self.locate(self.lua.own_error(problem).unwrap_or_else(|| match problem {
            Value::String(text) => Error::new(text.to_string_lossy()),
            Value::Nil => Error::new("error, with no message"),
            other => Error::new(self.text_of(other).unwrap_or_else(|_| "error".into())),
        }))
    }

    /// What a script's own `pcall` is to give back for an error.
    pub fn as_text<'a>(&'a self, problem: Value<'a>) -> Value<'a> {
        let is_from_library = |text: &Text| {
            text.as_bytes().strip_prefix(LIBRARY_CHUNK.as_bytes()).is_some_and(|rest| rest.starts_with(b":"))
        };
        let is_ours = self.lua.own_error(&problem).is_some() || problem.as_string().is_some_and(is_from_library);
        let is_ours = is_ours || self.lua.budget().is_spent();
        if !is_ours && !problem.as_string().is_some_and(|text| absent::is_called(&text.to_string_lossy())) {
            return problem;
        }
        let diagnostic = self.diagnose(&problem);
        if !is_ours && absent::advice(&diagnostic.message, diagnostic.source.as_deref()).is_none() {
            return problem;
        }
        let position = diagnostic.place().map(|position| position + ": ").unwrap_or_default();
        self.lua.value(position + &diagnostic.summary())
    }

    /// Whether a limit has been passed, perhaps by the error that was just caught.
    pub fn is_halted_by(&self, problem: &Value) -> bool {
        let text = problem.as_string().map(Text::to_string_lossy).unwrap_or_default();
        if let Some(limit) = self.limit_passed(&text) {
            self.locate(limit.into());
        }
        self.is_halted()
    }

    /// Reports the error that ended a handler. A limit is reported once, as the work ends.
    pub fn report_error(&self, error: impl Into<Error>) {
        let mut diagnostic = self.locate(error.into());
        if !self.is_halted() {
            diagnostic.file.get_or_insert_with(|| self.program().files.script().to_owned());
            self.report_located(diagnostic);
        }
    }

    /// Reports an error as it is.
    pub fn report_located(&self, diagnostic: Diagnostic) {
        self.report_error_of(None, diagnostic);
    }

    /// Reports an error as it is, with the thing that it concerns.
    pub fn report_error_of(&self, subject: Option<Id>, diagnostic: Diagnostic) {
        self.calls.borrow_mut().first_error.get_or_insert_with(|| diagnostic.clone().into());
        let error = What::Error(diagnostic);
        if self.is_tracing() {
            self.trace_report(&error);
        }
        self.report(subject, error);
    }

    /// The first error that has been reported since this was last called.
    pub fn take_first_error(&self) -> Option<Diagnostic> {
        self.calls.borrow_mut().first_error.take().map(|error| *error)
    }
}
