//! Output files, which replace nothing unasked and no input ever.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::Path;

use ruleyard_lua::{Diagnostic, Files, same_place};

/// Refuses `path` if the run reads it, or if it exists and `force` is off. `files` must have been loaded.
pub(crate) fn check(path: &Path, force: bool, files: &Files, also_read: &[&Path]) -> Result<(), Diagnostic> {
    if files.loads(path) || also_read.iter().any(|read| same_place(read, path)) {
        let refusal = format!("`{}` is a file that this run reads, so it will not be written", path.display());
        return Err(Diagnostic::usage(refusal).help("choose another name"));
    }
    if path.is_file() && !force {
        return Err(exists(path));
    }
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
    match folder.filter(|folder| !folder.is_dir()) {
        Some(folder) => Err(Diagnostic::usage(format!("cannot write `{}`", path.display()))
            .help(format!("make the folder `{}` first", folder.display()))),
        None if path.is_dir() => Err(cannot_create(path, &ErrorKind::IsADirectory.into())),
        None => Ok(()),
    }
}

/// Opens `path` empty. A pipe or a device holds nothing to lose, so it needs no `force`.
pub(crate) fn create(path: &Path, force: bool) -> Result<File, Diagnostic> {
    let stream = path.exists() && !path.is_file();
    let opened = if force || stream { File::create(path) } else { File::create_new(path) };
    opened.map_err(
        |error| if error.kind() == ErrorKind::AlreadyExists { exists(path) } else { cannot_create(path, &error) },
    )
}

pub(crate) fn cannot_create(path: &Path, error: &io::Error) -> Diagnostic {
    Diagnostic::usage(format!("cannot write `{}`: {error}", path.display()))
}

fn exists(path: &Path) -> Diagnostic {
    Diagnostic::usage(format!("`{}` exists already", path.display()))
        .help("choose another name, or add --force to replace it")
}
