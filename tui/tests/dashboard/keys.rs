//! Keys as terminals send them.

use std::process::Command;
use std::time::{Duration, Instant};

use tempfile::TempDir;

use super::pty::Pty;
use super::{BINARY, ask, ends_restored, open};

const GAME: &str = r#"
player = world:object("player", { agent = true })
player:steer { speed = 30, keys = "wasd" }
world:key("r", function() log("reloading") end)
world:key("e", function() log("small e") end)
world:key("E", function() log("large E") end)
bang = world:key("!")
function where() return ("at %.1f,%.1f"):format(player.x, player.y) end
"#;

/// What the kitty protocol sends when the key of a character comes up.
fn up(key: char) -> String {
    format!("\x1b[{};1:3u", u32::from(key))
}

fn count(bytes: &[u8], text: &str) -> usize {
    bytes.windows(text.len()).filter(|window| *window == text.as_bytes()).count()
}

/// Plays a terminal that has these flags of the kitty protocol in force.
///
/// The dashboard waits half a second for each answer, so it is started again if this test was held up for that long.
fn open_with_flags(flags: u8, args: &[&str]) -> (TempDir, Pty) {
    const FOCUS_REPORTS: &str = "\x1b[?1004h";
    for _ in 0..20 {
        let (folder, mut pty) = open(GAME, args, (80, 24));
        let is_asked = |pty: &Pty, times| {
            pty.until("the query", |it| {
                let has_given_up = count(&it.bytes, FOCUS_REPORTS) > 0;
                (has_given_up || count(&it.bytes, "\x1b[?u") >= times).then_some(!has_given_up)
            })
        };
        let answer = format!("\x1b[?{flags}u");
        is_asked(&pty, 1);
        let began = Instant::now();
        pty.press(&answer);
        let was_asked_again = is_asked(&pty, 2);
        pty.press(&answer);
        if was_asked_again && began.elapsed() < Duration::from_millis(500) {
            pty.until("the end of the queries", |output| (count(&output.bytes, FOCUS_REPORTS) > 0).then_some(()));
            return (folder, pty);
        }
    }
    panic!("it never asked twice");
}

fn steps(ticks: usize) -> String {
    format!("{}{}", ".".repeat(ticks), up('.'))
}

#[test]
fn caps_lock_steers_and_a_bound_letter_keeps_its_capital_from_the_dashboard() {
    let (_folder, mut pty) = open(GAME, &["--paused"], (100, 30));
    pty.see("paused");
    pty.press(&format!("DRE{}", ".".repeat(10)));
    let screen = pty.see("tick 10");
    assert!(screen.contains("reloading") && screen.contains("large E") && !screen.contains("small e"), "{screen}");
    ask(&mut pty, "where()", "at 6.0,0.0");
}

#[test]
fn alt_makes_another_key_and_moves_by_words_in_the_console() {
    let (_folder, mut pty) = open(GAME, &["--paused"], (80, 24));
    pty.see("paused");
    pty.press("\x1bq");
    ask(&mut pty, "700 + 20\x1bb3", "1020");
}

#[test]
fn a_pasted_comment_ends_with_its_line() {
    let (_folder, mut pty) = open(GAME, &["--paused"], (80, 24));
    pty.see("paused");
    pty.press(":\x1b[200~local n = 600 -- a start\rreturn n + 54\x1b[201~");
    assert!(!pty.see("a start↵return").contains("654"));
    pty.press("\r");
    pty.see("654");
}

#[test]
fn keys_steer_until_they_come_up_and_the_recording_agrees() {
    let (folder, mut pty) = open_with_flags(7, &["--paused", "--record", "run.jsonl"]);
    // Twenty ticks east, ten north-east, and five north. Shift has come and gone between a press and its release.
    pty.press(&["D", &steps(20), "w", &steps(10), &up('d'), &steps(5), &up('w'), &steps(15)].concat());
    pty.see("tick 50");
    ask(&mut pty, "where()", "at 27.1,12.1");
    pty.press("q");
    assert_eq!(ends_restored(&mut pty), 0);
    let bytes = pty.output.0.lock().unwrap().bytes.clone();
    assert_eq!([count(&bytes, "\x1b[>7u"), count(&bytes, "\x1b[<1u"), count(&bytes, "\x1b[?1004l")], [1; 3]);

    let replay = Command::new(BINARY).args(["replay", "run.jsonl"]).current_dir(folder.path()).output().unwrap();
    assert!(replay.status.success() && count(&replay.stdout, "at 27.1,12.1") == 1, "{replay:?}");
}

#[test]
fn no_key_stays_down_after_a_loss_of_focus_a_step_back_or_shift() {
    let (_folder, mut pty) = open(GAME, &["--paused"], (80, 24));
    pty.see("paused");
    // A terminal that was slow to answer is known by its first release.
    pty.press(&[&up('x'), "d", &steps(10), "\x1b[O", &steps(10)].concat());
    pty.see("tick 20");
    ask(&mut pty, "where()", "at 10.0,0.0");

    pty.press(&["w", &steps(10), &up('w'), ","].concat());
    pty.see("tick 29");
    ask(&mut pty, "where()", "at 10.0,9.0");
    pty.press(&["!", &steps(1), &up('1'), &steps(10)].concat());
    pty.see("tick 40");
    ask(&mut pty, "where() .. tostring(bang.held)", "at 10.0,9.0false");
}

#[test]
fn a_key_that_an_inputs_file_leaves_held_comes_up_at_the_first_press() {
    let folder = TempDir::new().unwrap();
    std::fs::write(folder.path().join("yard.lua"), GAME).unwrap();
    std::fs::write(folder.path().join("keys.yaml"), "[{ at: 0, hold: d }]").unwrap();
    let flags = ["run", "yard.lua", "--inputs", "keys.yaml", "--paused"];
    let mut pty = Pty::spawn(super::pty::command(BINARY, folder.path(), &flags), (80, 24));
    pty.see("paused");
    pty.press(&[&".".repeat(10), "r", &".".repeat(20)].concat());
    pty.see("tick 30");
    ask(&mut pty, "where()", "at 10.0,0.0");
}

#[test]
fn a_press_lasts_a_fifth_of_a_second_where_the_protocol_lacks_releases() {
    let (_folder, mut pty) = open_with_flags(1, &["--paused"]);
    pty.press(&format!("d{}", ".".repeat(20)));
    pty.see("tick 20");
    ask(&mut pty, "where()", "at 6.0,0.0");
}
