//! Decides from what is on disk, and for how long it has been, whether a save is complete.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use crate::formats::files::{Files, Request, Stamp};

/// How long new bytes must stay as they are.
const DEBOUNCE: Duration = Duration::from_millis(40);
/// How long a file may be missing or empty in the middle of a save.
const MAX_MISSING_TIME: Duration = Duration::from_secs(1);
/// Some file systems keep times to two seconds, so for that long an unchanged time proves nothing.
const MAX_MTIME_RESOLUTION: Duration = Duration::from_millis(2500);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum SaveState {
    Quiet,
    Saving,
    Saved,
}

#[derive(Default)]
pub(super) struct Tracker {
    /// Each with the number of its reads that have been taken in.
    loads: Vec<(Files, usize)>,
    paths: BTreeMap<PathBuf, Watched>,
    /// A save was announced, but another began before it could be loaded.
    save_pending: bool,
    moved: bool,
}

struct Watched {
    request: Request,
    /// What was last loaded or announced.
    known: Stamp,
    /// What is there now, and since when.
    found: Option<(Stamp, Instant)>,
    /// The metadata, and since when. It saves reading a file that cannot have changed.
    metadata: Option<(Option<Metadata>, Instant)>,
}

#[derive(PartialEq)]
struct Metadata {
    size: u64,
    modified: Option<SystemTime>,
    /// Changes even when a copy keeps the size and the time, or a link is pointed at such a copy.
    #[cfg(unix)]
    inode: (u64, i64, i64),
}

impl Metadata {
    fn of(path: &Path) -> Option<Self> {
        #[cfg(unix)]
        use std::os::unix::fs::MetadataExt;
        let metadata = fs::metadata(path).ok()?;
        Some(Self {
            size: metadata.len(),
            modified: metadata.modified().ok(),
            #[cfg(unix)]
            inode: (metadata.ino(), metadata.ctime(), metadata.ctime_nsec()),
        })
    }
}

impl Tracker {
    pub(super) fn follow(&mut self, loads: &[Files]) {
        let taken = |files: &Files| self.loads.iter().find(|(old, _)| old.is(files)).map_or(0, |(_, taken)| *taken);
        self.loads = loads.iter().map(|files| (files.clone(), taken(files))).collect();
        let reads = loads.iter().flat_map(|files| files.reads_after(0));
        let wanted: BTreeSet<PathBuf> = reads.filter_map(|read| Some(read.origin?.0)).collect();
        self.paths.retain(|path, _| wanted.contains(path));
        self.take_in_reads();
    }

    pub(super) fn look(&mut self, now: Instant) -> SaveState {
        self.refresh(now);
        if self.paths.values().any(|watched| watched.unsettled(now, self.save_pending)) {
            return SaveState::Saving;
        }
        let mut saved = std::mem::take(&mut self.save_pending);
        for watched in self.paths.values_mut() {
            if let Some((found, _)) = watched.found {
                saved |= std::mem::replace(&mut watched.known, found) != found;
            }
        }
        if saved { SaveState::Saved } else { SaveState::Quiet }
    }

    pub(super) fn at_rest(&mut self, now: Instant) -> bool {
        self.refresh(now);
        self.save_pending = self.paths.values().any(|watched| watched.unsettled(now, false));
        !self.save_pending
    }

    /// The folders in which a change could matter, if they may differ from the last time.
    pub(super) fn moved_folders(&mut self) -> Option<BTreeSet<PathBuf>> {
        std::mem::take(&mut self.moved).then(|| {
            let paths = self.paths.keys().flat_map(|path| [Some(path.clone()), path.canonicalize().ok()]).flatten();
            paths.filter_map(|path| path.ancestors().find(|folder| folder.is_dir())?.canonicalize().ok()).collect()
        })
    }

    fn take_in_reads(&mut self) {
        for (files, taken) in &mut self.loads {
            for read in files.reads_after(*taken) {
                *taken += 1;
                if let Some((path, known)) = read.origin {
                    self.paths.insert(path, Watched { request: read.request, known, found: None, metadata: None });
                }
            }
        }
    }

    fn refresh(&mut self, now: Instant) {
        self.take_in_reads();
        for (path, watched) in &mut self.paths {
            let metadata = Metadata::of(path);
            match &watched.metadata {
                Some((old, since)) if *old == metadata && now - *since > MAX_MTIME_RESOLUTION => continue,
                Some((old, _)) if *old == metadata => {}
                _ => {
                    watched.metadata = Some((metadata, now));
                    self.moved = true;
                }
            }
            let stamp = Stamp::of(path, &watched.request);
            if watched.found.is_none_or(|(old, _)| old != stamp) {
                watched.found = Some((stamp, now));
            }
        }
    }
}

impl Watched {
    /// Whether a save may still be under way. With `any`, that includes one that brought back the known bytes.
    fn unsettled(&self, now: Instant, any: bool) -> bool {
        self.found.is_some_and(|(found, since)| match found {
            Stamp::Content(_) => (any || found != self.known) && now - since < DEBOUNCE,
            Stamp::Missing | Stamp::Empty | Stamp::Unreadable => found != self.known && now - since < MAX_MISSING_TIME,
        })
    }
}
