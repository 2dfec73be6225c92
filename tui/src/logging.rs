//! The program's own tracing.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use ruleyard_lua::Diagnostic;
use tracing_subscriber::EnvFilter;
use tracing_subscriber::fmt::writer::OptionalWriter;

use crate::output;

const FIRST_LINE: &str = "# Ruleyard's tracing\n";

static TERMINAL_IS_TAKEN: AtomicBool = AtomicBool::new(false);

/// Traces to `file`, or else to standard error if `RUST_LOG` asks for it.
pub(crate) fn start(file: Option<&Path>, force: bool) -> Result<(), Diagnostic> {
    let filter = |default| EnvFilter::try_from_default_env().unwrap_or_else(|_| EnvFilter::new(default));
    let subscriber = tracing_subscriber::fmt().with_ansi(false).log_internal_errors(false);
    if let Some(path) = file {
        subscriber.with_env_filter(filter("info")).with_writer(Mutex::new(open(path, force)?)).init();
    } else {
        let free = || OptionalWriter::from((!TERMINAL_IS_TAKEN.load(Ordering::Relaxed)).then(io::stderr));
        subscriber.with_env_filter(filter("off")).with_writer(free).init();
    }
    tracing::info!(version = env!("CARGO_PKG_VERSION"), "started");
    Ok(())
}

/// Stops tracing to standard error, where it would spoil the dashboard.
pub(crate) fn leave_terminal() {
    TERMINAL_IS_TAKEN.store(true, Ordering::Relaxed);
}

/// Adds to an earlier log. The file is opened before anything is loaded, so what a scenario might read is never
/// replaced.
fn open(path: &Path, force: bool) -> Result<File, Diagnostic> {
    let mut first = String::new();
    if path.is_file() {
        let _ = File::open(path).and_then(|file| BufReader::new(file.take(100)).read_line(&mut first));
    }
    if first == FIRST_LINE {
        return File::options().append(true).open(path).map_err(|error| output::cannot_create(path, &error));
    }
    if force && path.is_file() && !path.extension().is_some_and(|extension| extension == "log" || extension == "txt") {
        return Err(Diagnostic::usage(format!("`{}` is not a log, so it will not be replaced", path.display()))
            .help("give --log-file a name that ends in .log"));
    }
    let mut file = output::create(path, force).map_err(|error| {
        if path.is_file() { error.help("give --log-file a new name, or that of an earlier log") } else { error }
    })?;
    file.write_all(FIRST_LINE.as_bytes()).map_err(|error| output::cannot_create(path, &error))?;
    Ok(file)
}
