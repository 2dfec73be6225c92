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
mod signals;
mod stderr;
mod stdout;
mod words;

use std::process::ExitCode;

use ruleyard_lua::Fault;

/// Lua allocates through it too, and makes and drops small blocks by the million.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    cli::run().unwrap_or_else(|error| {
        stderr::error(&error);
        ExitCode::from(if error.fault == Fault::Usage { 2 } else { 1 })
    })
}
