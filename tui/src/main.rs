//! The `ruleyard` command: runs scenarios, in a dashboard or headless.

mod args;
mod batch;
mod chain;
mod cli;
mod commands;
mod dashboard;
mod events;
mod explorer;
mod headless;
mod jobs;
mod launch;
mod logging;
mod output;
mod saved_game;
mod signals;
mod stderr;
mod stdout;
mod words;

use std::process::ExitCode;

use ruleyard_lua::{Diagnostic, Fault};

/// Lua allocates through it too, and makes and drops small blocks by the million.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    ruleyard_lua::name_settings_by_flag();
    let outcome = if cfg!(windows) { run_with_more_stack() } else { cli::run() };
    outcome.unwrap_or_else(|error| {
        stderr::error(&error);
        ExitCode::from(if error.fault == Fault::Usage { 2 } else { 1 })
    })
}

fn run_with_more_stack() -> Result<ExitCode, Diagnostic> {
    match jobs::script_thread().spawn(cli::run) {
        Ok(command) => command.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
        Err(error) => Err(Diagnostic::new(format!("cannot start a thread: {error}"))),
    }
}
