//! Notices saves, however an editor makes them.
//!
//! The system's events only say when to look; what counts is the bytes at each path. So the same code serves where
//! there are no events, by looking every so often.

mod tracker;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::thread;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, Sender, bounded};
use notify::{RecommendedWatcher, RecursiveMode, Watcher as _};

use crate::formats::files::Files;
use tracker::{SaveState, Tracker};

const POLL: Duration = Duration::from_millis(250);
/// Between checks during a save, and the least between any two, so that a busy folder costs little.
const CHECK_INTERVAL: Duration = Duration::from_millis(10);

/// Watches every file that some loads read or tried to read, and tells once for each save.
pub struct Watcher {
    tracker: Arc<Mutex<Tracker>>,
    wake: Sender<()>,
    saves: Receiver<()>,
}

impl Watcher {
    /// A watcher that follows nothing yet. Its thread ends soon after it is dropped.
    pub fn new() -> Self {
        Self::start(true)
    }

    fn start(with_events: bool) -> Self {
        let tracker = Arc::default();
        let (wake, woken) = bounded(1);
        let (announce, saves) = bounded(1);
        let weak = Arc::downgrade(&tracker);
        let events = with_events.then(|| wake.clone());
        thread::spawn(move || watch_loop(&weak, events.and_then(Events::new), &woken, &announce));
        Self { tracker, wake, saves }
    }

    /// Watches what `loads` have read and go on to read, in place of any earlier ones.
    /// A save made since a file was read counts.
    pub fn follow(&self, loads: &[Files]) {
        lock(&self.tracker).follow(loads);
        let _ = self.wake.try_send(());
    }

    /// Gets a message when a save has settled. Saves that come before it is taken add no more.
    pub fn saves(&self) -> Receiver<()> {
        self.saves.clone()
    }

    /// Whether it is safe to load now. If another save has begun it is not, and a message will follow that save.
    pub fn at_rest(&self) -> bool {
        lock(&self.tracker).at_rest(Instant::now())
    }
}

impl Default for Watcher {
    fn default() -> Self {
        Self::new()
    }
}

fn lock(tracker: &Mutex<Tracker>) -> MutexGuard<'_, Tracker> {
    tracker.lock().unwrap_or_else(PoisonError::into_inner)
}

fn watch_loop(tracker: &Weak<Mutex<Tracker>>, mut events: Option<Events>, woken: &Receiver<()>, announce: &Sender<()>) {
    while let Some(shared) = tracker.upgrade() {
        let (state, folders) = {
            let mut tracker = lock(&shared);
            (tracker.look(Instant::now()), tracker.moved_folders())
        };
        drop(shared);
        if state == SaveState::Saved {
            tracing::debug!("a save has settled");
            let _ = announce.try_send(());
        }
        if let Some((events, folders)) = events.as_mut().zip(folders) {
            events.listen_to(folders);
        }
        thread::sleep(CHECK_INTERVAL);
        if state != SaveState::Saving {
            let _ = woken.recv_timeout(POLL);
        }
    }
}

/// The system's events, for folders, since a save often replaces the file itself.
struct Events {
    source: RecommendedWatcher,
    folders: BTreeSet<PathBuf>,
}

impl Events {
    fn new(wake: Sender<()>) -> Option<Self> {
        let source = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
            if !event.is_ok_and(|event| event.kind.is_access()) {
                let _ = wake.try_send(());
            }
        });
        let source = source.inspect_err(|error| tracing::info!(%error, "no file events, so polling")).ok()?;
        Some(Self { source, folders: BTreeSet::new() })
    }

    fn listen_to(&mut self, folders: BTreeSet<PathBuf>) {
        for gone in self.folders.difference(&folders) {
            let _ = self.source.unwatch(gone);
        }
        // Asking again is harmless, and picks up a folder that was deleted and made anew.
        for folder in &folders {
            if let Err(error) = self.source.watch(folder, RecursiveMode::NonRecursive) {
                tracing::info!(%error, ?folder, "no file events here, so polling");
            }
        }
        self.folders = folders;
    }
}

#[cfg(test)]
mod tests;
