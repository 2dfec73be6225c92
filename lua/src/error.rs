//! Errors on their way between Rust and Lua.

use std::ops::Deref;

use crate::diagnostic::{Diagnostic, Fault};

/// A [`Diagnostic`] that is cheap to return, and that `?` can make from any of the errors that bindings meet.
#[derive(Debug)]
pub(crate) struct Error(Box<(Diagnostic, Origin)>);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Origin {
    Engine,
    /// The use of a thing that has gone, which the message names.
    GoneThing,
    /// A function of Lua's standard library, whose errors are plain strings.
    Library,
}

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

pub(crate) fn fail<T>(problem: impl Into<String>, help: impl Into<String>) -> Result<T> {
    Err(Diagnostic::new(problem).help(help).into())
}

impl Error {
    pub fn new(message: impl Into<String>) -> Self {
        Diagnostic::new(message).into()
    }

    /// An error of a standard function that is written here, raised as Lua's own would be.
    pub fn library(message: impl Into<String>) -> Self {
        Self(Box::new((Diagnostic::new(message), Origin::Library)))
    }

    pub fn is_library_error(&self) -> bool {
        self.0.1 == Origin::Library
    }

    /// Says which thing the error is about.
    pub fn about(mut self, subject: impl FnOnce() -> String) -> Self {
        let (diagnostic, origin) = &mut *self.0;
        if diagnostic.fault == Fault::Scenario && *origin != Origin::GoneThing {
            diagnostic.message = format!("{}: {}", subject(), diagnostic.message);
        }
        self
    }

    pub fn into_diagnostic(self) -> Diagnostic {
        self.0.0
    }
}

impl Deref for Error {
    type Target = Diagnostic;

    fn deref(&self) -> &Diagnostic {
        &self.0.0
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Self(Box::new((diagnostic, Origin::Engine)))
    }
}

impl From<Error> for Diagnostic {
    fn from(error: Error) -> Self {
        error.into_diagnostic()
    }
}

impl From<ruleyard_runtime::Error> for Error {
    fn from(error: ruleyard_runtime::Error) -> Self {
        use ruleyard_runtime::Error as Runtime;
        let plain = Diagnostic::new(error.to_string());
        match error {
            Runtime::Invalid { problem, help, .. } => Diagnostic::new(problem).help(help).into(),
            Runtime::Gone { .. } => Self(Box::new((plain.help("check `alive` first"), Origin::GoneThing))),
            Runtime::Limit(_) => {
                plain.fault(Fault::Limit).help("look for something that multiplies without end").into()
            }
            Runtime::TooManyDetections => plain.fault(Fault::Limit).help("lower the sensors' `range`").into(),
            Runtime::TooManyViews(_) => plain.fault(Fault::Limit).help("lower its `portals` or its `range`").into(),
            _ => plain.into(),
        }
    }
}
