//! Output files, which replace nothing unasked and no input ever.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use ruleyard_lua::{Diagnostic, Files, LARGEST_FILE, same_place};

/// Refuses `path` if the run reads it, or if it exists and `force` is off. `files` must have been loaded.
pub(crate) fn check(path: &Path, force: bool, files: &Files, also_read: &[&Path]) -> Result<(), Diagnostic> {
    if files.loads(path) || also_read.iter().any(|read| same_place(read, path)) {
        return Err(is_read(path, "will not be written"));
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

/// What `--force` is about to replace. A script may work out a file's name in play, so only the end of the run shows
/// that it was no input.
pub(crate) struct Replaced(Vec<(PathBuf, Vec<u8>)>);

impl Replaced {
    pub(crate) fn keep<'a>(paths: impl IntoIterator<Item = &'a PathBuf>, force: bool) -> Self {
        let readable =
            |path: &&PathBuf| force && fs::metadata(path).is_ok_and(|it| it.is_file() && it.len() <= LARGEST_FILE);
        Self(paths.into_iter().filter(readable).filter_map(|path| Some((path.clone(), fs::read(path).ok()?))).collect())
    }

    /// Call it once the outputs are closed. It is an error if there was anything to put back.
    pub(crate) fn put_back_inputs(self, files: &Files) -> Result<(), Diagnostic> {
        let mut outcome = Ok(());
        for (path, old) in self.0.into_iter().filter(|(path, _)| files.loads(path)) {
            if fs::read(&path).ok().as_ref() != Some(&old) {
                fs::write(&path, old).map_err(|error| cannot_create(&path, &error))?;
                outcome = Err(is_read(&path, "has been put back as it was"));
            }
        }
        outcome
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

/// Makes a file that holds `text`.
pub(crate) fn write(path: &Path, force: bool, text: &str) -> Result<(), Diagnostic> {
    create(path, force)?.write_all(text.as_bytes()).map_err(|error| cannot_create(path, &error))
}

/// `.NAME.ending`, in the folder of `path`.
pub(crate) fn hidden_beside(path: &Path, ending: &str) -> PathBuf {
    path.with_file_name(format!(".{}.{ending}", path.file_name().unwrap_or_default().display()))
}

/// Where to write what is to [`replace`] `path`.
pub(crate) fn draft_of(path: &Path) -> PathBuf {
    hidden_beside(path, &format!("{}.part", std::process::id()))
}

/// Puts `draft` in the place of `path` in one step, with its permissions.
pub(crate) fn replace(path: &Path, draft: &Path) -> io::Result<()> {
    fs::set_permissions(draft, fs::metadata(path)?.permissions())?;
    fs::rename(draft, path)
}

pub(crate) fn cannot_create(path: &Path, error: &io::Error) -> Diagnostic {
    Diagnostic::usage(format!("cannot write `{}`: {error}", path.display()))
}

fn is_read(path: &Path, fate: &str) -> Diagnostic {
    Diagnostic::usage(format!("`{}` is a file that this run reads, so it {fate}", path.display()))
        .help("choose another name")
}

fn exists(path: &Path) -> Diagnostic {
    Diagnostic::usage(format!("`{}` exists already", path.display()))
        .help("choose another name, or add --force to replace it")
}
