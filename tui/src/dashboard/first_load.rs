//! Loading a scenario for the first time, and waiting for a save for as long as that fails.

use std::time::Instant;

use crossbeam_channel::{Receiver, select};
use ruleyard_lua::{Diagnostic, Fault, Watcher};

use super::frame::{Frame, Notice, Problem, Tone};
use super::request::{Command, Message};
use super::simulation::Simulation;
use crate::launch::Launch;

/// Also gives what the screen has last asked for meanwhile. It fails if no save can help, or if the user quits first.
pub fn load(
    mut launch: Launch,
    messages: &Receiver<Message>,
    send: impl Fn(Frame),
) -> Result<(Simulation, Option<Message>), Diagnostic> {
    let mut watcher = None;
    let mut asked = None;
    loop {
        let files = launch.plan.setup.files.clone();
        let diagnostic = match Simulation::open(launch.clone()) {
            Ok(simulation) => return Ok((simulation, asked)),
            Err(error) if error.fault == Fault::Usage || !files.is_on_disk() => return Err(error),
            Err(error) => error,
        };
        let watcher = watcher.get_or_insert_with(Watcher::new);
        watcher.follow(std::slice::from_ref(&files));
        let problem = Problem { headline: "It does not load: save a fix to start", diagnostic: diagnostic.clone() };
        let mut frame = Frame { problem: Some(problem), folder: files.folder(), ..Frame::default() };
        frame.status.script.clone_from(&launch.title);
        send(frame.clone());
        let saves = watcher.saves();
        loop {
            select! {
                recv(messages) -> message => match message {
                    Ok(mut message) => {
                        if let Some(Command::Failed(what, detail)) = message.command.take() {
                            let notice = Notice { tone: Tone::Bad, what: what.into(), detail, made: Instant::now() };
                            frame.status.notice = Some(notice);
                            send(frame.clone());
                        }
                        asked = Some(message);
                    }
                    Err(_) => return Err(diagnostic),
                },
                recv(saves) -> _ => if watcher.at_rest() { break },
            }
        }
        launch.plan.setup.files = files.fresh();
    }
}
