//! The keys that lead from a row to its causes, and from there to a tick or to a line of the script.

use super::frame::{Anchor, RowKey};
use super::model::{Mode, Model};
use super::pane::Pane;
use super::request::{Asked, Command, Destination, Query};
use super::update::{chosen_row, go_to};

pub fn ask_or_close(model: &mut Model) -> Option<Command> {
    let focus = model.focus();
    if focus == Pane::Why {
        model.recent.rotate_left(1);
        return Some(Command::Why(None));
    }
    let inspected = model.frame.inspected.as_ref().map(|thing| thing.path.clone());
    let asked = match chosen_row(model, focus) {
        Some(RowKey { anchor: Anchor::Entry(number), .. }) if focus.is_log() => Some(Asked::Entry(focus, *number)),
        Some(row) if focus == Pane::Inspector => {
            row.field.clone().or(row.subject.clone()).or(inspected).map(Asked::What)
        }
        Some(row) => row.subject.clone().map(Asked::What),
        None if matches!(focus, Pane::Map | Pane::Inspector) => model.selected.clone().map(Asked::What),
        None => None,
    };
    model.set_focus(Pane::Why);
    Some(ask(model, asked?))
}

/// A line that starts with `/why` closes the console, so that the keys go to its answer.
pub fn from_console(model: &mut Model, command: Command) -> Command {
    let Command::Lua(line) = &command else { return command };
    let Some(("/why", what)) = line.split_once(char::is_whitespace) else { return command };
    model.mode = Mode::Watching;
    model.set_focus(Pane::Why);
    ask(model, Asked::What(what.trim().to_owned()))
}

fn ask(model: &mut Model, asked: Asked) -> Command {
    model.queries[Pane::Why] = Query::default();
    model.pace.paused = true;
    Command::Why(Some(asked))
}

/// Stands in the tick of the link at the cursor, with its thing selected.
pub fn follow_link(model: &mut Model) -> Option<Command> {
    let RowKey { tick, subject, .. } = chosen_row(model, Pane::Why)?.clone();
    if let Some(subject) = subject {
        model.select(&subject);
    }
    Some(go_to(model, Destination::Played(tick?)))
}

/// Has the editor opened on the line of the row at the cursor, or else on that of the error on screen.
pub fn edit_line(model: &mut Model) -> Option<Command> {
    let failed = |reason| Some(Command::Failed("cannot edit", reason));
    let of_row = chosen_row(model, model.focus()).and_then(|row| row.line.clone());
    let problem = model.frame.problem.as_ref().map(|problem| &problem.diagnostic);
    let of_problem = problem.and_then(|problem| problem.file.as_deref().map(Into::into).zip(problem.line));
    let Some((file, line)) = of_row.or(of_problem) else { return failed("this row has no line of a script".into()) };
    let path = model.frame.folder.as_ref().map(|folder| folder.join(&*file));
    let Some(path) = path.filter(|path| path.is_file()) else { return failed(format!("{file} is not on disk")) };
    model.editing = Some((path, line));
    // The run would otherwise go on unseen.
    (!std::mem::replace(&mut model.pace.paused, true)).then_some(Command::Pause(true))
}
