//! Reports on standard output, for the commands that print no events.

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};

use ruleyard_lua::Diagnostic;

/// Prints `text` and a line end, and tells whether anyone still reads. A closed pipe is no error; a full disk is.
pub(crate) fn line(text: impl Display) -> Result<bool, Diagnostic> {
    match writeln!(io::stdout().lock(), "{text}") {
        Ok(()) => Ok(true),
        Err(error) if is_closed_pipe(&error) => Ok(false),
        Err(error) => Err(Diagnostic::new(format!("cannot write to standard output: {error}"))),
    }
}

/// Whether a write failed because its reader has gone, as `head` does.
pub(crate) fn is_closed_pipe(error: &io::Error) -> bool {
    /// Windows gives this too for a closed pipe, and the standard library has no kind for it.
    const ERROR_PIPE_NOT_CONNECTED: i32 = 233;
    error.kind() == ErrorKind::BrokenPipe || cfg!(windows) && error.raw_os_error() == Some(ERROR_PIPE_NOT_CONNECTED)
}
