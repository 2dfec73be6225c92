//! What one load may read, and what it did read.

mod decode;
mod disk;

use std::collections::BTreeMap;
use std::fmt;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::diagnostic::Diagnostic;
use crate::formats::syntax::strings::string_literals;
pub(crate) use decode::is_lua;
use disk::Disk;
pub(crate) use disk::{Stamp, read_named, read_named_log};

/// The largest file that is read, in bytes.
pub const LARGEST_FILE: u64 = 64 << 20;
/// Everything read is kept outside Lua's memory limit, so it has bounds of its own.
const MAX_READS: usize = 10_000;
const MAX_KEPT_BYTES: usize = 1 << 30;

/// The files of one load of a scenario.
///
/// A name gives the same text for as long as this value and its clones live, whatever happens on disk meanwhile.
/// That is what lets a run be repeated.
#[derive(Clone)]
pub struct Files {
    script: Arc<str>,
    disk: Option<Arc<Disk>>,
    /// Answers that are given without looking at the disk.
    stored: Arc<BTreeMap<Request, Answer>>,
    log: Arc<Mutex<Log>>,
}

/// What a load asked for, by its name relative to the script.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Request {
    File(String),
    Folder(String),
}

/// What a load was given.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Answer {
    Text(Arc<str>),
    Names(Vec<String>),
    Missing,
    Refused(Box<Diagnostic>),
}

/// One request and its answer.
#[derive(Clone, Debug)]
pub(crate) struct Read {
    pub request: Request,
    pub answer: Answer,
    /// Where on disk the answer came from, and what was there.
    pub origin: Option<(PathBuf, Stamp)>,
}

#[derive(Default)]
struct Log {
    reads: Vec<Read>,
    index: BTreeMap<Request, usize>,
    bytes: usize,
    /// What answers in place of the disk, for files that came from a recording.
    fallback: Option<Files>,
}

impl Files {
    /// The script at `script`, which may read what lies under `root`, or else under its own folder.
    pub fn on_disk(script: &Path, root: Option<&Path>) -> Result<Self, Diagnostic> {
        let disk = Disk::around(script, root)?;
        let script = script.file_name().unwrap_or_default().to_string_lossy().into();
        Ok(Self { script, disk: Some(Arc::new(disk)), stored: Arc::default(), log: Arc::default() })
    }

    /// A scenario that touches no disk: the script's name, and the name and text of each file, the script included.
    pub fn in_memory(script: &str, files: impl IntoIterator<Item = (String, String)>) -> Self {
        Self::from_answers(script, files.into_iter().map(|(name, text)| stored_text(&name, &text)))
    }

    /// Files that give these answers, and find nothing else.
    pub(crate) fn from_answers(script: &str, answers: impl IntoIterator<Item = (Request, Answer)>) -> Self {
        Self { script: script.into(), disk: None, stored: Arc::new(answers.into_iter().collect()), log: Arc::default() }
    }

    /// The script's name, relative to its folder.
    pub fn script(&self) -> &str {
        &self.script
    }

    /// Whether they are read from a disk, and so can be saved.
    #[doc(hidden)]
    pub fn is_on_disk(&self) -> bool {
        self.disk.is_some()
    }

    /// The folder on disk to which names are relative.
    #[doc(hidden)]
    pub fn folder(&self) -> Option<PathBuf> {
        self.fresh().disk.map(|disk| disk.path_of(""))
    }

    /// The same source with nothing read yet, for a reload. Files on disk are read from there again.
    pub fn fresh(&self) -> Self {
        if let Some(fallback) = &self.log().fallback {
            return fallback.fresh();
        }
        let stored = if self.disk.is_some() { Arc::default() } else { self.stored.clone() };
        Self { stored, log: Arc::default(), ..self.clone() }
    }

    /// The same source with nothing read yet, as if the file `name` held `text`.
    #[expect(clippy::needless_pass_by_value, reason = "the text is given away")]
    pub(crate) fn with_text(mut self, name: &str, text: String) -> Self {
        let (request, answer) = stored_text(name, &text);
        Arc::make_mut(&mut self.stored).insert(request, answer);
        Self { log: Arc::default(), ..self }
    }

    /// Like `with_text`, but the text outlasts [`fresh`](Self::fresh), since it is not on the disk.
    pub(crate) fn with_kept_text(mut self, name: &str, text: &str) -> Self {
        if let Some(disk) = &mut self.disk {
            Arc::make_mut(disk).kept.insert(normalize(name), text.into());
            return self.fresh();
        }
        self.with_text(name, text.to_owned())
    }

    /// Has `files` answer what is not stored here, and be the source of [`fresh`](Self::fresh), for all clones.
    pub(crate) fn fall_back_on(&self, files: Self) {
        self.log().fallback = Some(files);
    }

    /// Whether `other` gives each answer that is stored here. It is asked for every one, so that all can be watched.
    pub(crate) fn stores_what_is_in(&self, other: &Self) -> bool {
        self.stored.iter().filter(|(request, answer)| other.answer((*request).clone()) != **answer).count() == 0
    }

    /// Lets the scenario read a file that the user named, wherever it lies. Returns the name to read it by.
    pub fn allow(&mut self, path: &Path) -> Result<String, Diagnostic> {
        if let Some(disk) = &mut self.disk {
            return Arc::make_mut(disk).allow(path);
        }
        let name = normalize(&path.to_string_lossy());
        let text = read_named(path)?;
        Arc::make_mut(&mut self.stored).insert(Request::File(name.clone()), Answer::Text(text.into()));
        Ok(name)
    }

    /// Whether `path` is, under any name or link, a file that this load or a reload of it has read or looked for, or
    /// one that the Lua read so far names in quotes, and so may read during play.
    #[doc(hidden)]
    pub fn loads(&self, path: &Path) -> bool {
        let Some(disk) = &self.disk else { return false };
        let log = self.log();
        let mut quoted = log.reads.iter().flat_map(|read| match (&read.request, &read.answer) {
            (Request::File(name), Answer::Text(text)) if decode::is_lua(name) => quoted_names(text, path),
            _ => Vec::new(),
        });
        disk.visited().iter().any(|read| same_place(read, path))
            || quoted.any(|name| same_place(&disk.path_of(&name), path))
    }

    /// A number that stands for all that has been read or looked for. It may differ between versions of Ruleyard.
    #[doc(hidden)]
    pub fn digest(&self) -> u64 {
        let log = self.log();
        let mut hasher = DefaultHasher::new();
        for &index in log.index.values() {
            match &log.reads[index].answer {
                Answer::Text(text) => text.hash(&mut hasher),
                Answer::Names(names) => names.hash(&mut hasher),
                Answer::Missing | Answer::Refused(_) => {}
            }
        }
        hasher.finish()
    }

    /// The text of the file `name`, which is relative to the script, or `None` if there is no such file.
    pub(crate) fn read(&self, name: &str) -> Result<Option<Arc<str>>, Diagnostic> {
        match self.answer(Request::File(normalize(name))) {
            Answer::Text(text) => Ok(Some(text)),
            Answer::Refused(error) => Err(*error),
            Answer::Missing | Answer::Names(_) => Ok(None),
        }
    }

    /// The text of a file that has been [read](Self::read). Asking is not counted as a read.
    pub(crate) fn text_read(&self, name: &str) -> Option<Arc<str>> {
        let log = self.log();
        let known = *log.index.get(&Request::File(normalize(name)))?;
        if let Answer::Text(text) = &log.reads[known].answer { Some(text.clone()) } else { None }
    }

    /// The names of the files in `folder`, sorted.
    pub(crate) fn list(&self, folder: &str) -> Result<Vec<String>, Diagnostic> {
        match self.answer(Request::Folder(normalize(folder))) {
            Answer::Names(names) => Ok(names),
            Answer::Refused(error) => Err(*error),
            Answer::Missing | Answer::Text(_) => Ok(Vec::new()),
        }
    }

    /// What has been asked for, in order, less the first `skip` requests.
    pub(crate) fn reads_after(&self, skip: usize) -> Vec<Read> {
        self.log().reads.get(skip..).unwrap_or_default().to_vec()
    }

    /// Whether both are clones of one value.
    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.log, &other.log)
    }

    fn log(&self) -> MutexGuard<'_, Log> {
        self.log.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn answer(&self, request: Request) -> Answer {
        let mut log = self.log();
        if let Some(&known) = log.index.get(&request) {
            return log.reads[known].answer.clone();
        }
        if log.reads.len() >= MAX_READS || log.bytes > MAX_KEPT_BYTES {
            let message = format!("a scenario may read at most {MAX_READS} files, and {} GiB", MAX_KEPT_BYTES >> 30);
            return Answer::Refused(Box::new(Diagnostic::new(message)));
        }
        let (answer, origin) = match (self.stored.get(&request), &self.disk, &log.fallback, &request) {
            (Some(answer), ..) => (answer.clone(), None),
            (None, Some(disk), ..) => disk.answer(&request, &self.script),
            (None, None, Some(fallback), _) => (fallback.answer(request.clone()), None),
            (None, None, None, Request::Folder(folder)) => (Answer::Names(self.stored_in(folder)), None),
            (None, None, None, Request::File(_)) => (Answer::Missing, None),
        };
        let (Request::File(name) | Request::Folder(name)) = &request;
        log.bytes += name.len() + if let Answer::Text(text) = &answer { text.len() } else { 0 };
        let index = log.reads.len();
        log.index.insert(request.clone(), index);
        log.reads.push(Read { request, answer: answer.clone(), origin });
        answer
    }

    fn stored_in(&self, folder: &str) -> Vec<String> {
        let names = self.stored.keys().filter_map(|request| match request {
            Request::File(name) => Some(name.rsplit_once('/').unwrap_or(("", name))),
            Request::Folder(_) => None,
        });
        names.filter(|(parent, _)| *parent == folder).map(|(_, name)| name.to_owned()).collect()
    }
}

impl fmt::Debug for Files {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Files").field("script", &self.script).finish_non_exhaustive()
    }
}

/// Whether two paths lead to one file, or would if it were made.
pub fn same_place(a: &Path, b: &Path) -> bool {
    // Opening a pipe to compare it would wait for a writer.
    disk::resolve(a) == disk::resolve(b)
        || (a.is_file() && b.is_file() && same_file::is_same_file(a, b).unwrap_or(false))
}

/// The strings in `lua` that could name the file at `path`, as data or as a module.
fn quoted_names(lua: &str, path: &Path) -> Vec<String> {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let literals = string_literals(lua).filter(|text| text.contains(&*stem) && !text.contains('\n'));
    let names = literals.flat_map(|text| [text.replace('.', "/") + ".lua", text]);
    names.filter(|name| name.contains('.')).collect()
}

fn stored_text(name: &str, text: &str) -> (Request, Answer) {
    let name = normalize(name);
    let text = decode::plain(text, decode::is_lua(&name));
    (Request::File(name), Answer::Text(text.into()))
}

/// One spelling for a name: forward slashes, no `.`, and `..` only at the front.
pub(crate) fn normalize(name: &str) -> String {
    let absolute = name.starts_with(['/', '\\']);
    let mut parts: Vec<&str> = Vec::new();
    for part in name.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." if absolute || parts.last().is_some_and(|last| *last != "..") => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    format!("{}{}", if absolute { "/" } else { "" }, parts.join("/"))
}

#[cfg(test)]
mod tests;
