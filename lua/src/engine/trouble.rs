//! Errors on their way between Rust and Lua, and how they get a place.

use mlua::{Lua, Value};

use super::Engine;
use crate::diagnostic::{Diagnostic, Fault};

/// A [`Diagnostic`] that `?` can make from any of the errors that bindings meet.
#[derive(Debug)]
pub(crate) struct Trouble(pub Box<Diagnostic>);

pub(crate) type Result<T, E = Trouble> = std::result::Result<T, E>;

pub(crate) fn fail<T>(problem: impl Into<String>, help: impl Into<String>) -> Result<T> {
    Err(Diagnostic::new(problem).help(help).into())
}

impl Trouble {
    /// Says which thing the trouble is with.
    pub fn about(mut self, subject: impl FnOnce() -> String) -> Self {
        if self.0.fault == Fault::Scenario && !self.0.message.contains("was destroyed at") {
            self.0.message = format!("{}: {}", subject(), self.0.message);
        }
        self
    }
}

impl From<Diagnostic> for Trouble {
    fn from(diagnostic: Diagnostic) -> Self {
        Self(Box::new(diagnostic))
    }
}

impl From<Trouble> for Diagnostic {
    fn from(trouble: Trouble) -> Self {
        *trouble.0
    }
}

impl From<Trouble> for mlua::Error {
    fn from(trouble: Trouble) -> Self {
        Self::external(*trouble.0)
    }
}

impl From<ruleyard_runtime::Error> for Trouble {
    fn from(error: ruleyard_runtime::Error) -> Self {
        use ruleyard_runtime::Error;
        match error {
            Error::Invalid { problem, help, .. } => Diagnostic::new(problem).help(help),
            Error::Gone { .. } => Diagnostic::new(error.to_string()).help("check `alive` first"),
            Error::Limit(_) => Diagnostic::new(error.to_string())
                .fault(Fault::Limit)
                .help("look for something that multiplies without end"),
            Error::TooManyViews(_) => {
                Diagnostic::new(error.to_string()).fault(Fault::Limit).help("lower its `portals` or its `range`")
            }
            _ => Diagnostic::new(error.to_string()),
        }
        .into()
    }
}

const OUT_OF_MEMORY: &str = "not enough memory";

impl From<mlua::Error> for Trouble {
    fn from(error: mlua::Error) -> Self {
        match error {
            mlua::Error::CallbackError { cause, .. } | mlua::Error::WithContext { cause, .. } => {
                (*cause).clone().into()
            }
            mlua::Error::MemoryError(_) => Diagnostic::new(OUT_OF_MEMORY).into(),
            mlua::Error::RuntimeError(message) | mlua::Error::SyntaxError { message, .. } => {
                Diagnostic::new(message.split("\nstack traceback:").next().unwrap_or_default()).into()
            }
            other => {
                other.downcast_ref::<Diagnostic>().cloned().unwrap_or_else(|| Diagnostic::new(other.to_string())).into()
            }
        }
    }
}

/// Splits `door.lua:12: message`.
fn split_place(message: &str) -> Option<(&str, u32, &str)> {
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
    /// The file and line of each call in a script, innermost first.
    fn frames(lua: &Lua, most: usize) -> Vec<(String, u32, Option<String>)> {
        const DEEPEST: usize = 200;
        let frame = |level| {
            lua.inspect_stack(level, |frame| {
                let file = frame.source().source?.strip_prefix('@')?.to_owned();
                Some((
                    file,
                    frame.current_line()? as u32,
                    (most > 1).then(|| frame.names().name.map(Into::into)).flatten(),
                ))
            })
        };
        (1..DEEPEST).map_while(frame).flatten().take(most).collect()
    }

    /// The line of a script that has led here.
    pub fn caller(lua: &Lua) -> Option<(String, u32)> {
        Self::frames(lua, 1).pop().map(|(file, line, _)| (file, line))
    }

    /// Points a diagnostic at a line of a script.
    pub fn place(&self, diagnostic: Diagnostic, file: &str, line: u32) -> Diagnostic {
        let mut diagnostic = diagnostic.in_file(file);
        (diagnostic.line, diagnostic.source) =
            (Some(line), self.stage.borrow().sources.line(file, line).map(str::to_owned));
        diagnostic
    }

    /// Gives trouble its place and its traceback, from the calls that are under way. Trouble with a limit halts.
    pub fn locate(&self, lua: &Lua, trouble: Trouble) -> Diagnostic {
        const MOST_FRAMES: usize = 12;
        let mut diagnostic = self.limit_passed(&trouble.0.message).unwrap_or(*trouble.0);
        while let Some((file, line, rest)) = split_place(&diagnostic.message).filter(|_| diagnostic.file.is_none()) {
            let known = self.stage.borrow().sources.resolve(file);
            if known.is_none() && !matches!(file, "ruleyard" | "ruleyard.c2a" | "console") {
                break;
            }
            diagnostic.message = String::from(rest);
            if let Some(file) = known {
                diagnostic = self.place(diagnostic, &file, line);
            }
        }
        diagnostic.help = diagnostic.help.or(advice(&diagnostic.message).map(Into::into));
        if diagnostic.traceback.is_empty() {
            let mut frames = Self::frames(lua, MOST_FRAMES);
            frames.dedup();
            if let Some((file, line, _)) = frames.first().filter(|_| diagnostic.file.is_none()) {
                diagnostic = self.place(diagnostic, file, *line);
            }
            let shown =
                frames.len() > 1 || frames.first().is_some_and(|(file, ..)| Some(file) != diagnostic.file.as_ref());
            let describe = |(file, line, name): (String, u32, Option<String>)| {
                format!("{file}:{line}{}", name.map(|name| format!(", in {name}")).unwrap_or_default())
            };
            diagnostic.traceback = frames.into_iter().filter(|_| shown).map(describe).collect();
        }
        if matches!(diagnostic.fault, Fault::Limit | Fault::TimeLimit) {
            diagnostic.file.get_or_insert_with(|| self.stage.borrow().files.script().to_owned());
            return self.halted.borrow_mut().get_or_insert(diagnostic).clone();
        }
        diagnostic
    }

    fn limit_passed(&self, message: &str) -> Option<Diagnostic> {
        if self.budget.is_spent() {
            return Some(self.setup.limits.out_of_time());
        }
        (message.ends_with(OUT_OF_MEMORY) && (self.memory_refused)()).then(|| self.setup.limits.out_of_memory())
    }

    fn trouble_of(&self, problem: Value) -> Trouble {
        match problem {
            Value::Error(error) => (*error).into(),
            Value::String(text) => Diagnostic::new(text.to_string_lossy()).into(),
            Value::Nil => Diagnostic::new("error, with no message").into(),
            other => Diagnostic::new(
                self.library.line.call::<mlua::String>(other).map_or("error".into(), |text| text.to_string_lossy()),
            )
            .into(),
        }
    }

    pub(crate) fn diagnose(&self, lua: &Lua, problem: Value) -> Diagnostic {
        self.locate(lua, self.trouble_of(problem))
    }

    /// What a script's own `pcall` is to give back for an error.
    pub(crate) fn as_text(&self, lua: &Lua, problem: Value) -> mlua::Result<Value> {
        let ours =
            problem.is_error() || problem.as_string().is_some_and(|text| text.as_bytes().starts_with(b"ruleyard:"));
        if !ours && !self.budget.is_spent() {
            return Ok(problem);
        }
        let diagnostic = self.diagnose(lua, problem);
        let place = diagnostic.place().map(|place| place + ": ").unwrap_or_default();
        lua.create_string(place + &diagnostic.summary()).map(Value::String)
    }

    /// Whether a limit has been passed, perhaps by the error that was just caught.
    pub(crate) fn is_halted_by(&self, lua: &Lua, problem: &Value) -> bool {
        let text = problem.as_string().map(mlua::String::to_string_lossy).unwrap_or_default();
        if let Some(limit) = self.limit_passed(&text) {
            self.locate(lua, limit.into());
        }
        self.halted.borrow().is_some()
    }
}
