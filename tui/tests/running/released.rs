//! Recordings that release 0.1.0 wrote. They are never made again: one that fails means that users' files would.

use std::fs;
use std::path::Path;

use super::*;

#[test]
fn each_released_recording_replays_to_the_hash_that_it_ended_on() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/running/released");
    let recordings: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(recordings.len() >= 18);
    for path in recordings {
        let text = fs::read_to_string(&path).unwrap();
        let end: Value = serde_json::from_str(text.lines().last().unwrap()).unwrap();
        let done = Yard::with(&[("run.jsonl", &text)]).call("replay run.jsonl --format json --time-limit 600");
        assert_eq!(done.hash(), end["hash"], "{}: {}", path.display(), done.err);
    }
}

#[test]
fn a_recording_whose_script_now_plays_otherwise_fails() {
    let recording = include_str!("released/language-order.jsonl").replace("pairs(", "ipairs(");
    Yard::with(&[("run.jsonl", &recording)]).call("replay run.jsonl").exits(1).complains(&["differ"]);
}
