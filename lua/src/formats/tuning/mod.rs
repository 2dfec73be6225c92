//! A script's defaults, overridden by its tuning file and then by `--set`.

mod overlay;
mod scalar;
mod values;

use std::path::Path;

use crate::diagnostic::{Diagnostic, Fault};
use crate::formats::data::tree::ParseState;
use crate::formats::data::{Data, yaml};
use crate::formats::files::Files;
use overlay::{Overlay, find};
pub use values::Tuning;

/// What the user lays over a script's `tuning` defaults.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Overrides {
    pub(crate) file: Option<String>,
    pub(crate) sets: Vec<(String, String)>,
}

impl Overrides {
    /// Reads `name` in place of the script's own tuning file. [`Files::allow`] gives the name for a path.
    pub fn file(self, name: impl Into<String>) -> Self {
        Self { file: Some(name.into()), ..self }
    }

    /// Sets a key such as `gun.range`, in place of any earlier value for it. The text takes the type of the default.
    pub fn set(mut self, key: &str, value: &str) -> Self {
        self.sets.retain(|(earlier, _)| earlier != key);
        self.sets.push((key.to_owned(), value.to_owned()));
        self
    }
}

/// `defaults` with the tuning file and the `--set` values laid over them.
pub(crate) fn apply(mut defaults: Data, files: &Files, overrides: &Overrides) -> Result<Data, Diagnostic> {
    if let Some((name, text)) = tuning_file(files, overrides)? {
        overlay(&mut defaults, "", &text).map_err(|error| error.in_file(name))?;
    }
    for (key, value) in &overrides.sets {
        set(&mut defaults, key, value).map_err(|error| Diagnostic {
            help: error.help,
            ..Diagnostic::new(format!("cannot set `{key}={value}` in {}: {}", files.script(), error.message))
                .fault(Fault::Usage)
        })?;
    }
    Ok(defaults)
}

/// Refuses overrides for a script that never called `tuning`, since they would change nothing.
pub(crate) fn unused(files: &Files, overrides: &Overrides) -> Result<(), Diagnostic> {
    let given = match (overrides.sets.first(), &overrides.file) {
        (Some((key, _)), _) => format!("the key `{key}`"),
        (None, Some(file)) => format!("the tuning file `{file}`"),
        (None, None) => return Ok(()),
    };
    Err(Diagnostic::usage(format!("{} has no tuning, so {given} would change nothing", files.script()))
        .help("declare the defaults in the script: `local cfg = tuning { range = 5 }`"))
}

/// The name and the text of the tuning file, if there is one.
fn tuning_file(files: &Files, overrides: &Overrides) -> Result<Option<(String, String)>, Diagnostic> {
    if let Some(name) = &overrides.file {
        let text = files.read(name)?.ok_or_else(|| Diagnostic::usage(format!("there is no tuning file `{name}`")))?;
        return Ok(Some((name.clone(), text.to_string())));
    }
    for extension in ["yaml", "yml"] {
        let name = Path::new(files.script()).with_extension(extension).to_string_lossy().into_owned();
        if let Some(text) = files.read(&name)? {
            return Ok(Some((name, text.to_string())));
        }
    }
    Ok(None)
}

fn overlay(target: &mut Data, path: &str, text: &str) -> Result<(), Diagnostic> {
    let state = ParseState::default();
    yaml::parse_with(text, &state, Overlay::new(target, path, &state)).map(drop)
}

fn set(tuning: &mut Data, key: &str, value: &str) -> Result<(), Diagnostic> {
    let target = find(tuning, "", key)?;
    let bracketed = value.trim_start().starts_with(['[', '{']);
    match target {
        Data::Map(pairs) if !bracketed && !pairs.is_empty() => {
            Err(Diagnostic::new(format!("`{key}` is a table"))
                .help(format!("set one key, as in `{key}.{}`", pairs[0].0)))
        }
        Data::List(_) | Data::Map(_) if !bracketed => overlay(target, key, &format!("[{value}]")),
        Data::List(_) | Data::Map(_) => overlay(target, key, value),
        _ => scalar::parse_like(target, key, value).map(|typed| *target = typed),
    }
}

#[cfg(test)]
mod tests;
