//! Finds the files that hold tests, and says how each is loaded.

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use ruleyard_lua::{Diagnostic, Setup, same_place};

use crate::args::LoadArgs;

const TEST_ENDING: &str = "_test.lua";
const SKIPPED_FOLDERS: [&str; 2] = ["target", "node_modules"];
/// A file past the loader's limit is not read whole just to look for a word.
const MAX_SCANNED: u64 = 64 << 20;

/// A Lua file, and the scenario that is loaded before it, if there is one.
#[derive(Debug, PartialEq)]
pub(crate) struct Suite {
    pub(super) file: PathBuf,
    pub(super) scenario: Option<PathBuf>,
}

impl Suite {
    pub(crate) fn of(file: &Path) -> Self {
        let stem = file.file_name().and_then(|name| name.to_str()?.strip_suffix(TEST_ENDING));
        let scenario = stem.map(|stem| file.with_file_name(format!("{stem}.lua")));
        Self { file: file.to_owned(), scenario: scenario.filter(|scenario| scenario.is_file() && file.is_file()) }
    }

    pub(crate) fn setup(&self, load: &LoadArgs) -> Result<Setup, Diagnostic> {
        let mut setup = load.setup(self.scenario.as_ref().unwrap_or(&self.file))?;
        if self.scenario.is_some() {
            setup.test_file = Some(setup.files.allow(&self.file)?);
        }
        Ok(setup)
    }

    /// Names the file of `diagnostic` as the user would, since two folders may each have a `main.lua`.
    pub(crate) fn locate(&self, mut diagnostic: Diagnostic) -> Diagnostic {
        diagnostic.file = diagnostic.file.map(|name| self.file.with_file_name(name).to_string_lossy().into_owned());
        diagnostic
    }
}

/// The suites in these files and folders, each once.
pub(super) fn find(paths: &[PathBuf]) -> Result<Vec<Suite>, Diagnostic> {
    let mut files: Vec<PathBuf> = Vec::new();
    for path in paths {
        let mut found = Vec::new();
        if path.is_dir() {
            search(path, &mut found)?;
        } else {
            let beside =
                path.with_file_name(format!("{}{TEST_ENDING}", path.file_stem().unwrap_or_default().display()));
            found.push(if path.is_file() && beside.is_file() && !has_tests(path) { beside } else { path.clone() });
        }
        found
            .retain(|file| !files.iter().any(|known| known.file_name() == file.file_name() && same_place(known, file)));
        files.append(&mut found);
    }
    Ok(files.iter().map(|file| Suite::of(file.strip_prefix(".").unwrap_or(file))).collect())
}

fn search(folder: &Path, found: &mut Vec<PathBuf>) -> Result<(), Diagnostic> {
    let listed = fs::read_dir(folder).and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let mut entries =
        listed.map_err(|error| Diagnostic::usage(format!("cannot read `{}`: {error}", folder.display())))?;
    entries.sort_by_key(fs::DirEntry::file_name);
    for entry in entries {
        let name = entry.file_name().to_string_lossy().into_owned();
        let path = entry.path();
        if name.starts_with('.') || SKIPPED_FOLDERS.contains(&&*name) {
            continue;
        }
        // A link to a folder is not followed, since it may lead in a circle.
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            search(&path, found)?;
        } else if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("lua"))
            && path.is_file()
            && (name.ends_with(TEST_ENDING) || has_tests(&path))
        {
            found.push(path);
        }
    }
    Ok(())
}

/// A module may not load on its own, so only files that call `test` are tried. So is one that cannot be read, which
/// then fails where it is seen.
fn has_tests(file: &Path) -> bool {
    let mut bytes = Vec::new();
    let read = fs::File::open(file).and_then(|file| file.take(MAX_SCANNED).read_to_end(&mut bytes));
    // Without its zero bytes, the ASCII in UTF-16 reads as ASCII.
    bytes.retain(|&byte| byte != 0);
    read.is_err() || calls_test(&String::from_utf8_lossy(&bytes))
}

fn calls_test(source: &str) -> bool {
    source.match_indices("test").any(|(start, word)| {
        let (before, after) = (&source[..start], source[start + word.len()..].trim_start());
        let is_called = after.starts_with('(') && !before.trim_end().ends_with("function");
        let is_global = !before.ends_with(|c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '.' | ':'));
        is_called && is_global && !before.rsplit(['\n', '\r']).next().unwrap_or_default().trim_start().starts_with("--")
    })
}

#[cfg(test)]
mod tests {
    use super::calls_test;

    #[test]
    fn only_a_call_of_the_global_counts() {
        for source in ["test('a', f)", "for i = 1, 3 do test (name, f) end", "-- tests\r\ttest(\n'a', f)"] {
            assert!(calls_test(source), "{source}");
        }
        for source in
            ["latest(1)", "M.test(1)", "o:test()", "function test(name, fn) end", "--- test('a', f)", "a test"]
        {
            assert!(!calls_test(source), "{source}");
        }
    }
}
