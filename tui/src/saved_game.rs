//! A recording that each run continues, and then takes the place of.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use ruleyard_lua::{Diagnostic, Session};

use crate::output;

/// The run is recorded to a draft, which replaces the file only once it holds all that the file did.
#[derive(Clone)]
pub(crate) struct SavedGame {
    path: PathBuf,
    draft: PathBuf,
}

impl SavedGame {
    /// `path` exists. If it is a link, what it leads to is replaced.
    pub(crate) fn new(path: &Path) -> Result<Self, Diagnostic> {
        let path = path.canonicalize().map_err(|error| output::cannot_create(path, &error))?;
        Ok(Self { draft: output::draft_of(&path), path })
    }

    pub(crate) fn record(&self, session: &mut Session) -> Result<(), Diagnostic> {
        let Self { path, draft } = self.clone();
        let file = File::create_new(&draft).map_err(|error| output::cannot_create(&path, &error))?;
        session.record(&path.to_string_lossy(), file);
        session.when_caught_up(move || {
            output::replace(&path, &draft).map_err(|error| output::cannot_create(&path, &error))
        });
        Ok(())
    }

    /// Call it once the run has ended. Tells whether the file was left as it was.
    pub(crate) fn discard_draft(&self) -> bool {
        fs::remove_file(&self.draft).is_ok()
    }
}
