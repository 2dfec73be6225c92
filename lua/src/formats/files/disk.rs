//! The part of the disk that a scenario may see.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, ErrorKind, Read};
use std::path::{self, Component, Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::{Answer, LARGEST_FILE, Request, decode, normalize};
use crate::diagnostic::{Diagnostic, Fault};
use crate::wording;

/// Links are followed at each read, never remembered, so that one can be pointed elsewhere while a run goes on.
#[derive(Clone)]
pub(super) struct Disk {
    script: PathBuf,
    folder: PathBuf,
    root: PathBuf,
    /// Files that the user named, which may lie outside the root.
    allowed: BTreeMap<String, PathBuf>,
    /// Texts that are given in place of files on disk.
    pub kept: BTreeMap<String, Arc<str>>,
    /// Each path that any load of this script has read or looked for.
    visited: Arc<Mutex<BTreeSet<PathBuf>>>,
}

/// What is at a path, in just enough detail to notice a change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stamp {
    Missing,
    Empty,
    Unreadable,
    Content(u64),
}

impl Stamp {
    /// What a load would find at `path` now.
    pub(crate) fn of(path: &Path, request: &Request) -> Self {
        match request {
            Request::File(_) => Self::of_result(&bytes_of(path)),
            Request::Folder(_) => Self::of_result(&names_in(path)),
        }
    }

    fn of_result<T: Hash>(found: &io::Result<Vec<T>>) -> Self {
        match found {
            Ok(content) if content.is_empty() => Self::Empty,
            Ok(content) => {
                let mut hasher = DefaultHasher::new();
                content.hash(&mut hasher);
                Self::Content(hasher.finish())
            }
            Err(error) if is_missing(error) => Self::Missing,
            Err(_) => Self::Unreadable,
        }
    }
}

impl Disk {
    pub(super) fn around(script: &Path, root: Option<&Path>) -> Result<Self, Diagnostic> {
        let script = existing_file(script)?;
        let folder = script.parent().unwrap_or(&script).to_owned();
        let root = match root {
            None => folder.clone(),
            Some(root) => path::absolute(root).ok().filter(|root| root.is_dir()).ok_or_else(|| {
                Diagnostic::usage(format!("the root `{}` is not a folder", root.display()))
                    .help(format!("give {} the folder that holds everything the scenario reads", wording::root()))
            })?,
        };
        Ok(Self { script, folder, root, allowed: BTreeMap::new(), kept: BTreeMap::new(), visited: Arc::default() })
    }

    pub(super) fn visited(&self) -> MutexGuard<'_, BTreeSet<PathBuf>> {
        self.visited.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn allow(&mut self, path: &Path) -> Result<String, Diagnostic> {
        let path = existing_file(path)?;
        let target = resolve(path.parent().unwrap_or(&path)).join(path.file_name().unwrap_or_default());
        let folder = resolve(&self.folder);
        let shared = folder.components().zip(target.components()).take_while(|(a, b)| a == b).count();
        let up = folder.components().skip(shared).map(|_| Component::ParentDir);
        let name = normalize(&up.chain(target.components().skip(shared)).collect::<PathBuf>().to_string_lossy());
        self.allowed.insert(name.clone(), path);
        Ok(name)
    }

    pub(super) fn answer(&self, request: &Request, script: &str) -> (Answer, Option<(PathBuf, Stamp)>) {
        let (Request::File(name) | Request::Folder(name)) = request;
        if let Some(text) = self.kept.get(name) {
            return (Answer::Text(text.clone()), None);
        }
        let path = match self.locate(name, script) {
            Ok(path) => path,
            Err(outside) => return (Answer::Refused(Box::new(outside)), None),
        };
        let (stamp, found) = if let Request::File(_) = request {
            let bytes = bytes_of(&path);
            let lua = name == script || decode::is_lua(name);
            let text = |bytes: Vec<u8>| decode::text(&bytes, name, lua).map(|text| Answer::Text(text.into()));
            (Stamp::of_result(&bytes), bytes.map(text))
        } else {
            let names = names_in(&path);
            (Stamp::of_result(&names), names.map(|names| Ok(Answer::Names(names))))
        };
        let answer = match found {
            Ok(Ok(answer)) => answer,
            Ok(Err(undecodable)) => Answer::Refused(Box::new(undecodable)),
            Err(error) if is_missing(&error) => Answer::Missing,
            Err(error) => Answer::Refused(Box::new(unreadable(name, &error))),
        };
        self.visited().insert(path.clone());
        (answer, Some((path, stamp)))
    }

    pub(super) fn path_of(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }

    fn locate(&self, name: &str, script: &str) -> Result<PathBuf, Diagnostic> {
        if name == script {
            return Ok(self.script.clone());
        }
        if let Some(path) = self.allowed.get(name) {
            return Ok(path.clone());
        }
        let path = self.path_of(name);
        let real = resolve(&path);
        let is_tuning = |extension| real == resolve(&self.folder).join(Path::new(script).with_extension(extension));
        if real.starts_with(resolve(&self.root)) || ["yaml", "yml"].into_iter().any(is_tuning) {
            return Ok(path);
        }
        Err(Diagnostic::new(format!("`{name}` is outside the folder that this scenario may read"))
            .help(format!("move it beside the script, or name a wider folder with {}", wording::root())))
    }
}

/// Reads a text file that the user named.
pub(crate) fn read_named(path: &Path) -> Result<String, Diagnostic> {
    let name = path.to_string_lossy();
    let bytes = bytes_of(&existing_file(path)?).map_err(|error| unreadable(&name, &error).fault(Fault::Usage))?;
    decode::text(&bytes, &name, decode::is_lua(&name))
}

/// Reads a file that grows as a run goes. It has no size limit, and may end in the middle of a character.
pub(crate) fn read_named_log(path: &Path) -> Result<String, Diagnostic> {
    let name = path.to_string_lossy();
    let mut bytes = fs::read(existing_file(path)?).map_err(|error| unreadable(&name, &error).fault(Fault::Usage))?;
    if let Some(cut) = std::str::from_utf8(&bytes).err().filter(|error| error.error_len().is_none()) {
        bytes.truncate(cut.valid_up_to());
    }
    decode::text(&bytes, &name, false)
}

/// Where `path` really leads, as far as it exists, with the rest added as written.
pub(super) fn resolve(path: &Path) -> PathBuf {
    let path = path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let real = path.ancestors().find_map(|known| Some(known.canonicalize().ok()?.join(path.strip_prefix(known).ok()?)));
    real.unwrap_or(path)
}

/// `path` made absolute, or why it is no file.
fn existing_file(path: &Path) -> Result<PathBuf, Diagnostic> {
    let shown = path.display();
    match fs::metadata(path).and_then(|found| Ok((found, path::absolute(path)?))) {
        Ok((found, absolute)) if found.is_file() => Ok(absolute),
        Ok((found, _)) if found.is_dir() => {
            Err(suggest_files(Diagnostic::usage(format!("`{shown}` is a folder, not a file")), path, ""))
        }
        Ok(_) => Err(Diagnostic::usage(format!("`{shown}` is not a regular file"))),
        Err(error) if is_missing(&error) => {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let missing = Diagnostic::usage(format!("there is no file `{shown}`"));
            Err(suggest_files(missing, path.parent().unwrap_or(path), &name))
        }
        Err(error) => Err(unreadable(&shown.to_string(), &error).fault(Fault::Usage)),
    }
}

/// Suggests the files in `folder` that could have been meant by `name`.
fn suggest_files(error: Diagnostic, folder: &Path, name: &str) -> Diagnostic {
    let extension = Path::new(name).extension().unwrap_or("lua".as_ref());
    let names = names_in(&Path::new(".").join(folder)).unwrap_or_default();
    let alike = names.iter().filter(|other| Path::new(other).extension() == Some(extension));
    let paths: Vec<String> = alike.map(|other| folder.join(other).to_string_lossy().into_owned()).collect();
    error.suggest(&folder.join(name).to_string_lossy(), paths.iter().map(String::as_str))
}

fn bytes_of(path: &Path) -> io::Result<Vec<u8>> {
    let too_large = || io::Error::other(format!("it is larger than the limit of {} MiB", LARGEST_FILE >> 20));
    // Opening a pipe or a device can wait for ever, so look first.
    let found = fs::metadata(path)?;
    if !found.is_file() {
        return Err(io::Error::other(if found.is_dir() { "it is a folder" } else { "it is not a regular file" }));
    }
    if found.len() > LARGEST_FILE {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(found.len() as usize);
    File::open(path)?.take(LARGEST_FILE + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > LARGEST_FILE { Err(too_large()) } else { Ok(bytes) }
}

/// The files in `folder`, less hidden ones and what editors leave while they work.
fn names_in(folder: &Path) -> io::Result<Vec<String>> {
    let temporary = |name: &str| name.starts_with(['.', '#']) || name.ends_with('~');
    let files = fs::read_dir(folder)?.flatten().filter(|entry| entry.path().is_file());
    let mut names: Vec<String> =
        files.filter_map(|entry| entry.file_name().into_string().ok()).filter(|name| !temporary(name)).collect();
    names.sort();
    Ok(names)
}

fn is_missing(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
}

fn unreadable(name: &str, error: &io::Error) -> Diagnostic {
    Diagnostic::new(format!("cannot read `{name}`: {error}"))
}
