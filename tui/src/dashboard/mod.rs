//! The terminal dashboard.
//!
//! Two threads share nothing but messages, so a slow tick never holds up a key:
//!
//! - The screen keeps a [`Model`], changes it in `update` and `mouse`, and draws it in `view`. It sends messages, each
//!   with a `request` that says what is on screen.
//! - The `driver` runs the `simulation` in real time, which keeps its `history`. `frame_builder` answers the request
//!   with a `frame`, of which only the latest is kept.

mod asking;
mod driver;
mod editor;
mod first_load;
mod frame;
mod frame_builder;
mod history;
mod keyboard;
mod keys;
mod layout;
mod model;
mod mouse;
mod pacer;
mod paging;
mod pane;
mod prompt;
mod request;
mod simulation;
mod terminal;
#[cfg(test)]
mod tests;
mod theme;
mod update;
mod view;
mod words;

use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender, select_biased};
use ruleyard_lua::Diagnostic;

use crate::launch::Launch;
use frame::Frame;
use model::Model;
use request::{Command, Message};
pub(crate) use terminal::restore_terminal;
use terminal::{Terminal, TerminalEvent};
use theme::Theme;

/// How much later than it was due a frame may be before the header says that the simulation is behind.
const STALL_TIMEOUT: Duration = Duration::from_millis(750);
/// How long quitting waits for the current tick, and for `finish` handlers.
const QUIT_TIMEOUT: Duration = Duration::from_secs(3);

/// Shows a run until the user quits or the terminal goes.
pub(crate) fn run(launch: Launch) -> Result<ExitCode, Diagnostic> {
    let (messages, frames, simulation) = driver::spawn(launch);
    // The first frame comes once the scenario has loaded, or needs a save. After a wrong call the terminal is never taken.
    let shown = frames.recv().map_or(Ok(()), |first| show(first, &messages, &frames));
    drop(messages);
    let deadline = Instant::now() + QUIT_TIMEOUT;
    let ended = std::iter::repeat_with(|| frames.recv_deadline(deadline)).find_map(Result::err);
    if ended == Some(RecvTimeoutError::Timeout) {
        let _ = writeln!(io::stderr(), "stopped in the middle of a tick, so `finish` handlers have not run");
        return Ok(ExitCode::SUCCESS);
    }
    let outcome = simulation.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
    shown.map_err(|error| Diagnostic::usage(format!("cannot use the terminal: {error}")).help("try --headless"))?;
    let _ = writeln!(io::stderr(), "{}", outcome.exit_line);
    outcome.failure.map_or(Ok(ExitCode::SUCCESS), Err)
}

fn show(first: Frame, messages: &Sender<Message>, frames: &Receiver<Frame>) -> io::Result<()> {
    let (sender, events) = crossbeam_channel::unbounded();
    let mut terminal = Terminal::take(&sender)?;
    let mut model = Model::new(Theme::from_environment(), Terminal::area());
    let send = |model: &mut Model, command: Option<Command>| {
        if let Some(message) = model.message(command) {
            // If the simulation has gone, so have its frames, and the loop below ends.
            let _ = messages.send(message);
        }
    };
    model.receive(first);
    send(&mut model, None);
    // The first frame had no request to answer, so its panes are empty; the answer is worth a short wait.
    if let Ok(frame) = frames.recv_timeout(Duration::from_millis(100)) {
        model.receive(frame);
    }

    let mut last_heard = Instant::now();
    while !model.quitting {
        if std::mem::take(&mut model.suspending) {
            terminal.suspend()?;
            model.area = Terminal::area();
            last_heard = Instant::now();
        }
        send(&mut model, None);
        model.now = Instant::now();
        if events.is_empty() && terminal.draw(&mut model).is_err() {
            break;
        }
        let overdue = model
            .tick_length()
            .map_or_else(crossbeam_channel::never, |tick| crossbeam_channel::at(last_heard + tick + STALL_TIMEOUT));
        let outdated = view::next_change(&model).map_or_else(crossbeam_channel::never, crossbeam_channel::after);
        select_biased! {
            recv(events) -> received => {
                match received {
                    Ok(TerminalEvent::Event(event, _reader_waits)) => {
                        let command = update::update(&mut model, &event);
                        send(&mut model, command);
                        if let Some((file, line)) = model.editing.take() {
                            let released = update::release(model.keyboard.release_all());
                            send(&mut model, released);
                            let failure = edit(&mut terminal, &file, line)?;
                            model.area = Terminal::area();
                            send(&mut model, failure.map(|reason| Command::Failed("cannot edit", reason)));
                        }
                    }
                    Ok(TerminalEvent::ReportsReleases) => model.keyboard.reports_releases = true,
                    Ok(TerminalEvent::End) | Err(_) => break,
                }
            }
            recv(frames) -> frame => {
                let Ok(frame) = frame else { break };
                model.receive(frame);
            }
            recv(overdue) -> _ => model.stalled = true,
            recv(outdated) -> _ => continue,
        }
        last_heard = Instant::now();
    }
    Ok(())
}

/// Gives the terminal to the editor until that ends, and tells what went wrong with it.
fn edit(terminal: &mut Terminal, file: &Path, line: u32) -> io::Result<Option<String>> {
    let mut editor = match editor::command(file, line) {
        Ok(editor) => editor,
        Err(reason) => return Ok(Some(reason)),
    };
    let name = editor.get_program().to_string_lossy().into_owned();
    Ok(match terminal.lend(|| editor.status())? {
        Ok(status) => (!status.success()).then(|| format!("{name} ended with {status}")),
        Err(error) => Some(format!("{name} did not start: {error}")),
    })
}
