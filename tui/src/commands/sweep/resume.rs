//! `--resume`: takes over the rows of an earlier start, if they are this sweep's.

use std::path::Path;
use std::{fs, io};

use ruleyard_lua::Diagnostic;

use super::table::Table;
use crate::batch::row::Status;
use crate::batch::runner::Runner;
use crate::output::hidden_beside;

/// Leaves a note beside the rows of what they were made from, which their own columns cannot show.
pub(super) fn leave_note(path: &Path, runner: &Runner) -> io::Result<()> {
    let note = hidden_beside(path, "sweep");
    // Removed first, so that a link is not written through.
    let _ = fs::remove_file(&note);
    fs::write(note, note_text(runner))
}

fn note_text(runner: &Runner) -> String {
    format!("ruleyard sweep {:016x}\n", runner.fingerprint())
}

pub(super) fn read(path: &Path, runner: &Runner, table: &mut Table) -> Result<(), Diagnostic> {
    take_over(path, runner, table).map_err(|why| {
        Diagnostic::usage(format!("`{}` is not from this sweep: {why}", path.display()))
            .help("give --out another file, or start again with --force in place of --resume")
    })
}

fn take_over(path: &Path, runner: &Runner, table: &mut Table) -> Result<(), String> {
    let bytes = fs::read(path).map_err(|error| error.to_string())?;
    let text = match str::from_utf8(&bytes) {
        // A killed sweep may have written half a character.
        Err(error) if error.error_len().is_some() => return Err("it is not UTF-8".into()),
        _ => String::from_utf8_lossy(&bytes),
    };
    table.read(&text)?;
    let note = fs::read_to_string(hidden_beside(path, "sweep"));
    if !table.rows.is_empty() && note.is_ok_and(|note| note != note_text(runner)) {
        return Err("the scenario's files, --set, --inputs or the length have changed since".into());
    }
    // The note does not travel with a copy of the file. Runs repeat exactly, though, unless a time limit cut them off.
    let mut sound = table.rows.iter().filter(|(_, row)| row.status != Status::Error);
    for (&run, row) in [sound.next(), sound.next_back()].into_iter().flatten() {
        let combination = table.grid.combination(run);
        if runner.play(&combination).is_some_and(|again| again != *row) {
            return Err(format!(
                "the file or the scenario has been edited, since `{}` does not give its row",
                runner.command(&combination)
            ));
        }
    }
    Ok(())
}
