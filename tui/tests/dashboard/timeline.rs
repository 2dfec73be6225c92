//! Going back, continuing, and a first load that fails.

use std::fs;
use std::path::Path;
use std::process::Command;

use super::pty::{self, Pty};
use super::{BINARY, ask, ends_restored, open};

/// Its state depends on the order of keys, saves and random draws, and a handler waits across the save.
const GAME: &str = r#"
local score, gain = 0, 1
world:key("a", function() local prize = 1000 * math.random(9); wait(6); score = score * 2 + prize end)
world:every(1, function() score = score + gain; log("scored", score) end)
world:show("score", function() return score .. "." end)
"#;

fn score(screen: &str) -> &str {
    screen.lines().nth(1).unwrap().trim()
}

fn last_hash(folder: &Path, args: &[&str]) -> String {
    let output = Command::new(BINARY).args(args).args(["--format", "json"]).current_dir(folder).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let end: serde_json::Value =
        serde_json::from_str(String::from_utf8(output.stdout).unwrap().lines().last().unwrap()).unwrap();
    end["hash"].as_str().unwrap().to_owned()
}

#[test]
fn it_goes_back_past_keys_and_a_save_and_forward_to_the_same_state() {
    let (folder, mut pty) = open(GAME, &["--seed", "3", "--paused", "--record", "run.jsonl"], (80, 24));
    pty.see("paused");
    pty.press("]");
    let before_keys = pty.see("tick 150");
    pty.press("a]");
    pty.see("tick 300");
    fs::write(folder.path().join("yard.lua"), GAME.replace("0, 1", "0, 10")).unwrap();
    pty.see("reloaded");
    pty.press("a]]");
    let present = pty.see("tick 600");
    pty.press("w");
    pty.see("yard-3.jsonl");

    pty.press("[[[");
    let past = pty.see("tick 150");
    assert!(past.contains("in the past") && past.contains("scored 5") && !past.contains("scored 6"), "{past}");
    assert_eq!(score(&past), score(&before_keys));
    // Each of these ticks is played again, short of the last, which is kept whole.
    ask(&mut pty, "/break world.tick == 599", "pauses when");
    pty.press(">>>>>>>> ");
    pty.see("break: world.tick == 599");
    pty.press(".");
    assert_eq!(score(&pty.see("tick 600")), score(&present));
    pty.press("q");
    assert_eq!(ends_restored(&mut pty), 0);

    let recording = fs::read_to_string(folder.path().join("run.jsonl")).unwrap();
    assert!(!recording.contains("rewind"), "{recording}");
    assert_eq!(
        last_hash(folder.path(), &["replay", "run.jsonl"]),
        last_hash(folder.path(), &["replay", "yard-3.jsonl"])
    );
}

#[test]
fn a_continued_run_can_be_gone_back_into() {
    let folder = tempfile::TempDir::new().unwrap();
    fs::write(folder.path().join("yard.lua"), GAME).unwrap();
    last_hash(folder.path(), &["run", "yard.lua", "--for", "20", "--record", "day.jsonl"]);
    let flags = ["run", "yard.lua", "--continue", "day.jsonl", "--paused"];
    let mut pty = Pty::spawn(pty::command(BINARY, folder.path(), &flags), (80, 24));
    assert_eq!(score(&pty.see("continued")), "score 20.");
    pty.press("[");
    assert_eq!(score(&pty.see("tick 450")), "score 15.");
    pty.press("q");
    assert_eq!(ends_restored(&mut pty), 0);
}

#[test]
fn a_first_load_that_fails_shows_the_error_and_waits_for_a_save() {
    let (folder, mut pty) = open("\nworld:object('door', { helth = 3 })", &[], (80, 24));
    let screen = pty.see("did you mean `health`");
    assert!(screen.contains("yard.lua:2") && screen.contains("not loaded"), "{screen}");
    pty.press(" ]r:1\r\x1b");
    fs::write(folder.path().join("yard.lua"), "require 'later'").unwrap();
    pty.see("later");
    fs::write(folder.path().join("later.lua"), "world:after(0.1, function() log 'running' end)").unwrap();
    assert!(!pty.see("running").contains("not load"));
    pty.press("\x03");
    assert_eq!(ends_restored(&mut pty), 0);

    let (_folder, mut pty) = open("local = 1", &[], (80, 24));
    pty.see("not loaded");
    pty.press("q");
    assert_eq!(ends_restored(&mut pty), 1);
    pty.see("yard.lua:1");
}
