//! Reports on standard output, for the commands that print no events.

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};

use ruleyard_lua::Diagnostic;

/// Prints `text` and a line end, and tells whether anyone still reads. A closed pipe is no error; a full disk is.
pub(crate) fn line(text: impl Display) -> Result<bool, Diagnostic> {
    match writeln!(io::stdout().lock(), "{text}") {
        Ok(()) => Ok(true),
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(false),
        Err(error) => Err(Diagnostic::new(format!("cannot write to standard output: {error}"))),
    }
}
