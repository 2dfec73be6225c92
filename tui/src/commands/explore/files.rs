//! The folder of findings, and the names of the files in it.

use std::fs;
use std::path::{Path, PathBuf};

use ruleyard_lua::{Diagnostic, Files};

use crate::explorer::Incident;
use crate::output;

pub(super) struct Folder<'a> {
    pub path: &'a Path,
    pub force: bool,
    /// The scenario's own, which are never replaced.
    pub files: Files,
}

/// `text` as a part of a file's name, on any system.
fn slug(text: &str) -> String {
    const MAX_CHARS: usize = 48;
    let lower: String = text.to_lowercase().chars().take(MAX_CHARS).collect();
    lower.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-")
}

fn error_prefix(file: &str) -> String {
    slug(&format!("error {}", file.trim_end_matches(".lua")))
}

fn stem(incident: &Incident) -> String {
    match incident {
        Incident::Broken(name) => slug(&format!("broken {name}")),
        Incident::Reached(name) => slug(&format!("reached {name}")),
        Incident::DeadEnd(name) => slug(&format!("dead end {name}")),
        Incident::Error { file, line: Some(line) } => format!("{}-{line}", error_prefix(file)),
        Incident::Error { file, line: None } => error_prefix(file),
    }
}

impl Folder<'_> {
    /// Refuses, before any search, a folder that cannot be made or has a file that a finding would replace.
    pub fn check(&self, sought: &[Incident], dead_ends: bool) -> Result<(), Diagnostic> {
        if let Some(file) = self.path.ancestors().find(|path| path.exists()).filter(|path| !path.is_dir()) {
            return Err(Diagnostic::usage(format!("`{}` is not a folder", file.display())).help("give --out a folder"));
        }
        match self.earlier_findings(sought, dead_ends).first().filter(|_| !self.force) {
            Some(path) => Err(Diagnostic::usage(format!("`{}` exists already", path.display()))
                .help("give --out another folder, or add --force to replace the findings in it")),
            None => Ok(()),
        }
    }

    /// The files that are named as this search's findings would be, in order.
    pub fn earlier_findings(&self, sought: &[Incident], dead_ends: bool) -> Vec<PathBuf> {
        let dead_end = |incident: &Incident| match incident {
            Incident::Reached(name) if dead_ends => Some(stem(&Incident::DeadEnd(name.clone()))),
            _ => None,
        };
        let stems: Vec<_> = sought.iter().map(stem).chain(sought.iter().filter_map(dead_end)).collect();
        let errors = error_prefix(self.files.script());
        let is_in_the_way = |path: &PathBuf| {
            let stem = path.file_name().and_then(|name| name.to_str()?.strip_suffix(".yaml"));
            let is_error = |stem: &str| {
                stem.trim_end_matches(|c: char| c.is_ascii_digit() || c == '-')
                    == errors.trim_end_matches(|c: char| c.is_ascii_digit() || c == '-')
            };
            stem.is_some_and(|stem| stems.iter().any(|own| own == stem) || is_error(stem))
        };
        let entries = fs::read_dir(self.path).into_iter().flatten().flatten();
        let mut paths: Vec<_> = entries.map(|entry| entry.path()).filter(is_in_the_way).collect();
        paths.sort();
        paths
    }

    /// A finding is never lost for want of a name: if its own is `taken`, or may not be replaced, it gets a number.
    pub fn choose_name(&self, incident: &Incident, taken: &[PathBuf]) -> PathBuf {
        let stem = stem(incident);
        let is_free = |path: &PathBuf| {
            let is_replaceable = self.force && path.is_file() && !self.files.loads(path);
            !taken.contains(path) && (is_replaceable || fs::symlink_metadata(path).is_err())
        };
        let numbered = (2_u64..u64::MAX).map(|number| format!("{stem}-{number}.yaml"));
        // A backslash would not last in a shell such as Git's, or in a Lua string.
        let within = |name: String| match self.path.join(name) {
            path if cfg!(windows) => path.to_string_lossy().replace('\\', "/").into(),
            path => path,
        };
        let mut paths = [format!("{stem}.yaml")].into_iter().chain(numbered).map(within);
        paths.find(is_free).unwrap_or_default()
    }

    pub fn write(&self, path: &Path, text: &str) -> Result<(), Diagnostic> {
        fs::create_dir_all(self.path).map_err(|error| output::cannot_create(self.path, &error))?;
        output::write(path, self.force, text)
    }
}
