//! The tracker is given its clock, so that no test here depends on how fast the machine is.

use std::fs::{self, File};
use std::path::Path;

use tempfile::TempDir;

use super::*;

struct Desk {
    dir: TempDir,
    files: Files,
    tracker: Tracker,
    now: Instant,
}

impl Desk {
    /// A loaded `main.lua`, which looked in vain for `main.yaml` and `lib/mod.lua`.
    fn new() -> Self {
        let dir = TempDir::new().unwrap();
        fs::write(dir.path().join("main.lua"), "first").unwrap();
        let files = Files::on_disk(&dir.path().join("main.lua"), None).unwrap();
        let mut desk = Self { dir, files, tracker: Tracker::default(), now: Instant::now() };
        desk.load();
        assert_eq!(desk.saves_within(5000), 0);
        desk
    }

    fn path(&self, name: &str) -> PathBuf {
        self.dir.path().join(name)
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.path(name), text).unwrap();
    }

    fn load(&mut self) {
        self.files = self.files.fresh();
        for name in ["main.lua", "main.yaml", "lib/mod.lua"] {
            self.files.read(name).unwrap();
        }
        self.tracker.follow(std::slice::from_ref(&self.files));
    }

    /// Lets time pass, and loads at each save.
    fn saves_within(&mut self, milliseconds: u64) -> usize {
        let mut saves = 0;
        for _ in 0..milliseconds / 10 {
            self.now += Duration::from_millis(10);
            if self.tracker.look(self.now) == SaveState::Saved {
                saves += 1;
                self.load();
            }
        }
        saves
    }
}

#[test]
fn saving_by_rename_works_many_times_running() {
    let mut desk = Desk::new();
    for n in 0..20 {
        desk.write("main.lua.tmp", &format!("save {n}"));
        fs::rename(desk.path("main.lua.tmp"), desk.path("main.lua")).unwrap();
        assert_eq!(desk.saves_within(100), 1);
    }
    assert_eq!(desk.saves_within(5000), 0);
}

#[test]
fn a_file_that_is_empty_or_missing_for_a_moment_is_one_save() {
    let begin: [fn(&Path); 2] = [|path| drop(File::create(path)), |path| fs::remove_file(path).unwrap()];
    for begin in begin {
        let mut desk = Desk::new();
        begin(&desk.path("main.lua"));
        assert_eq!(desk.saves_within(900), 0);
        desk.write("main.lua", "second");
        assert_eq!((desk.saves_within(100), desk.saves_within(3000)), (1, 0));

        begin(&desk.path("main.lua"));
        assert_eq!((desk.saves_within(1100), desk.saves_within(3000)), (1, 0), "after a second it is meant");
    }
}

#[test]
fn a_file_written_in_pieces_is_one_save() {
    let mut desk = Desk::new();
    for length in 1..10 {
        desk.write("main.lua", &"x".repeat(length));
        assert_eq!(desk.saves_within(20), 0);
    }
    assert_eq!(desk.saves_within(3000), 1);
}

#[test]
fn a_file_that_was_looked_for_counts_when_it_appears() {
    let mut desk = Desk::new();
    desk.write("main.yaml", "a: 1");
    assert_eq!(desk.saves_within(100), 1);
    fs::create_dir(desk.path("lib")).unwrap();
    desk.write("lib/mod.lua", "return 1");
    assert_eq!(desk.saves_within(100), 1);
}

#[test]
fn a_file_first_read_during_play_is_watched_from_then_on() {
    let mut desk = Desk::new();
    desk.write("waves.csv", "a");
    desk.files.read("waves.csv").unwrap();
    assert_eq!(desk.saves_within(100), 0);
    desk.write("waves.csv", "b");
    assert_eq!(desk.saves_within(100), 1);
    desk.write("waves.csv", "c");
    assert_eq!(desk.saves_within(100), 0, "the last load did not read it");
}

#[test]
fn a_save_that_keeps_the_size_and_the_time_is_noticed() {
    let mut desk = Desk::new();
    // Of another size than before, since the file system's clock may not have moved since then.
    desk.write("main.lua", "aaa");
    let modified = fs::metadata(desk.path("main.lua")).unwrap().modified().unwrap();
    assert_eq!(desk.saves_within(100), 1);
    desk.write("main.lua", "bbb");
    File::options().write(true).open(desk.path("main.lua")).unwrap().set_modified(modified).unwrap();
    assert_eq!(desk.saves_within(100), 1);
}

#[cfg(unix)]
#[test]
fn a_link_is_followed_to_wherever_it_points_now() {
    let mut desk = Desk::new();
    for target in ["a.lua", "b.lua"] {
        desk.write(target, target);
        std::os::unix::fs::symlink(target, desk.path("link")).unwrap();
        fs::rename(desk.path("link"), desk.path("main.lua")).unwrap();
        assert_eq!(desk.saves_within(3000), 1);
    }
    desk.write("a.lua", "no longer the script");
    assert_eq!(desk.saves_within(100), 0);
    desk.write("b.lua", "edited");
    assert_eq!(desk.saves_within(100), 1);
}

#[test]
fn the_same_bytes_and_an_editors_own_files_are_no_save() {
    let mut desk = Desk::new();
    desk.files.list(".").unwrap();
    for name in [".main.lua.swp", "main.lua~", "#main.lua#"] {
        desk.write(name, "scratch");
    }
    desk.write("main.lua", "first");
    assert_eq!(desk.saves_within(3000), 0);
}

#[test]
fn a_save_is_not_loaded_in_the_middle_of_the_next_and_not_lost() {
    let mut desk = Desk::new();
    desk.write("main.lua", "second");
    desk.tracker.look(desk.now);
    desk.now += Duration::from_millis(100);
    assert_eq!(desk.tracker.look(desk.now), SaveState::Saved);
    desk.write("main.lua", "");
    assert!(!desk.tracker.at_rest(desk.now));
    desk.write("main.lua", "second");
    assert_eq!(desk.saves_within(3000), 1);
}

#[test]
fn the_thread_reports_saves_with_events_and_without() {
    for with_events in [true, false] {
        let desk = Desk::new();
        let watcher = Watcher::start(with_events);
        watcher.follow(std::slice::from_ref(&desk.files));
        for text in ["second", "third"] {
            desk.write("main.lua", text);
            assert_eq!(watcher.saves().recv_timeout(Duration::from_secs(30)), Ok(()));
        }
    }
}
