//! The real binary in a pseudo-terminal.

#![cfg(unix)]

#[path = "dashboard/keys.rs"]
mod keys;
mod pty;
#[path = "dashboard/timeline.rs"]
mod timeline;
#[path = "dashboard/why.rs"]
mod why;

use std::fs;
use std::process::{Command, Stdio};
use std::time::Duration;

use portable_pty::PtySize;
use pty::Pty;
use rustix::process::{Pid, Signal, kill_process};
use tempfile::TempDir;
use vt100::{Color, MouseProtocolMode};

const BINARY: &str = env!("CARGO_BIN_EXE_ruleyard");
const LEFT: &str = "\x1b[D";
const END_OF_FRAME: &str = "\x1b[?2026l";

const YARD: &str = r#"
local size = world:param("size", { max = 100, step = 40, decay = { delay = 0.1, rate = 1 } })
world:key("left", function() size:bump() end)
local turret, tank = world:object("turret"), world:object("tank", { pos = { 3, 0 }, health = 5000 })
tank:tag()
turret:sensor("eye"):on("rise", function() tank:damage(7, { type = "acid", source = turret }) end)
"#;

fn open(source: &str, flags: &[&str], size: (u16, u16)) -> (TempDir, Pty) {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("yard.lua"), source).unwrap();
    let pty = Pty::spawn(pty::command(BINARY, folder.path(), &[&["run", "yard.lua"], flags].concat()), size);
    (folder, pty)
}

/// Waits for the end, checks that the terminal is as it was found, and gives the exit code.
fn ends_restored(pty: &mut Pty) -> u32 {
    let screen = pty.until("the end", |output| output.closed.then(|| output.parser.screen().clone()));
    assert!(!screen.alternate_screen() && !screen.hide_cursor() && !screen.bracketed_paste());
    assert_eq!(screen.mouse_protocol_mode(), MouseProtocolMode::None);
    let modes = format!("{:?}", pty.master.get_termios().unwrap().local_flags);
    assert!(modes.contains("ICANON") && modes.contains("ECHO |"), "{modes}");
    pty.child.wait().unwrap().exit_code()
}

fn ask(pty: &mut Pty, lua: &str, answer: &str) {
    pty.press(&format!(":{lua}\r"));
    pty.see(answer);
    pty.press("\x1b");
    pty.see("? help");
}

#[test]
fn a_save_takes_effect_with_the_value_kept_and_a_bad_save_leaves_the_old_rules_running() {
    let (folder, mut pty) = open(YARD, &["--paused"], (80, 24));
    let save = |source: &str| fs::write(folder.path().join("yard.lua"), source).unwrap();
    pty.see("paused");
    // The tick that takes the key, the delay of three, and a second of decay.
    pty.press(&format!("{LEFT}{}", ".".repeat(34)));
    let screen = pty.see("tick 34");
    for part in ["Sensors", "turret/eye", "Params", " 39 ", "Combat", "acid"] {
        assert!(screen.contains(part), "no {part:?} in\n{screen}");
    }

    let faster = YARD.replace("rate = 1", "rate = 9");
    save(&faster);
    assert!(pty.see("reloaded").contains(" 39 "));
    pty.press(&".".repeat(30));
    assert!(pty.see("tick 64").contains(" 30 "));

    save(&faster.replace("max = 100", "max = = 100"));
    assert!(pty.see("yard.lua:2").contains("max = = 100"));
    pty.press(&".".repeat(30));
    assert!(pty.see("tick 94").contains(" 21 "));
    pty.press(" ");
    pty.see("resting");

    pty.press("q");
    assert_eq!(ends_restored(&mut pty), 0);
}

#[test]
fn it_survives_any_size_and_fills_a_large_one() {
    let (_folder, mut pty) = open(YARD, &[], (80, 24));
    pty.see("Sensors");
    let resize = |pty: &Pty, cols, rows| pty.master.resize(PtySize { rows, cols, ..PtySize::default() }).unwrap();
    for (cols, rows) in [(0, 0), (1, 1), (0, 24), (30, 5)] {
        resize(&pty, cols, rows);
        pty.press("\t");
    }
    pty.see("Too small: 30×5");
    pty.output.0.lock().unwrap().parser.screen_mut().set_size(50, 200);
    resize(&pty, 200, 50);
    pty.until("the far corner", |output| output.parser.screen().cell(47, 199)?.has_contents().then_some(()));
    pty.press("\x03");
    assert_eq!(ends_restored(&mut pty), 0);
}

#[test]
fn a_signal_restores_the_terminal_and_ends_the_recording() {
    for signal in [Signal::HUP, Signal::INT, Signal::TERM] {
        let (folder, mut pty) = open(YARD, &["--record", "run.jsonl"], (80, 24));
        pty.see("acid");
        kill_process(Pid::from_raw(pty.child.process_id().unwrap() as i32).unwrap(), signal).unwrap();
        assert_eq!(ends_restored(&mut pty), 0);
        let recording = fs::read_to_string(folder.path().join("run.jsonl")).unwrap();
        assert!(recording.lines().last().unwrap().contains("\"end\""), "{recording}");
    }
}

/// With no controlling terminal there is no hang-up signal either, as under `setsid` or `nohup`.
#[test]
fn a_closed_terminal_ends_the_process_even_without_a_signal() {
    for controlling in [true, false] {
        let pair = portable_pty::native_pty_system().openpty(PtySize::default()).unwrap();
        let mut command = pty::command(BINARY, &std::env::temp_dir(), &["demo", "arena", "--paused"]);
        command.set_controlling_tty(controlling);
        let mut child = pair.slave.spawn_command(command).unwrap();
        let mut reader = pair.master.try_clone_reader().unwrap();
        let (sender, drawn) = std::sync::mpsc::channel();
        std::thread::spawn(move || {
            sender.send(std::io::Read::read_exact(&mut reader, &mut [0; 2000]).map(|()| reader))
        });
        drop(drawn.recv_timeout(Duration::from_secs(60)).unwrap().unwrap());
        drop(pair);

        let mut killer = child.clone_killer();
        let (sender, ended) = std::sync::mpsc::channel();
        std::thread::spawn(move || sender.send(child.wait().unwrap()));
        let Ok(status) = ended.recv_timeout(Duration::from_secs(60)) else {
            killer.kill().unwrap();
            panic!("it outlived its terminal");
        };
        assert_eq!(status.exit_code(), 0);
    }
}

#[test]
fn a_pattern_that_backtracks_pauses_the_run_as_any_endless_loop_does() {
    let slow = r#"world:key("left", function() string.find(("a"):rep(40), ("a*"):rep(40) .. "b") end)"#;
    let (_folder, mut pty) = open(slow, &["--time-limit", "0.2"], (80, 24));
    pty.see("Events");
    pty.press(LEFT);
    pty.see("Paused by an error");
    pty.see("time limit");
    pty.press("\x03");
    assert_eq!(ends_restored(&mut pty), 1);
}

#[test]
fn keys_work_while_a_tick_holds_the_simulation_and_the_header_says_so() {
    let (_folder, mut pty) =
        open("world:after(0.1, function() while true do end end)", &["--time-limit", "600"], (80, 24));
    pty.see("cannot keep up");
    pty.press("?");
    pty.see("save a recording");
    pty.press("\x03");
    assert_eq!(ends_restored(&mut pty), 0);
}

#[test]
fn a_frame_is_written_only_when_it_changes_the_screen() {
    let (_folder, mut pty) = open(YARD, &["--paused"], (80, 24));
    pty.see("paused");
    for tick in 1..=20 {
        // A key that is bound to nothing, and the mouse passing over.
        pty.press("u\x1b[<35;10;10M");
        pty.press(".");
        pty.see(&format!("tick {tick} "));
    }
    let written = String::from_utf8(pty.until("a whole frame", |output| Some(output.bytes.clone()))).unwrap();
    let mut parser = vt100::Parser::new(24, 80, 0);
    for frame in written.split_inclusive(END_OF_FRAME).filter(|frame| frame.ends_with(END_OF_FRAME)) {
        let before = parser.screen().rows_formatted(0, 80).collect::<Vec<_>>();
        parser.process(frame.as_bytes());
        assert!(parser.screen().rows_formatted(0, 80).ne(before), "{frame:?}");
    }
}

#[test]
fn a_change_of_size_at_the_very_start_is_followed() {
    for _ in 0..10 {
        let (_folder, pty) = open(YARD, &["--paused"], (80, 24));
        pty.until("the first byte", |output| (!output.bytes.is_empty()).then_some(()));
        pty.master.resize(PtySize { rows: 5, cols: 30, ..PtySize::default() }).unwrap();
        pty.see("Too small: 30×5");
    }
}

#[test]
fn a_flood_of_lines_with_control_codes_is_shown_as_text() {
    let flood = r#"world:after(0.1, function() for i = 1, 1e6 do log(i) end log("left\27[?1049lright") end)"#;
    let (_folder, mut pty) = open(flood, &["--time-limit", "120"], (80, 24));
    assert!(pty.see("[?1049lright").contains("1000000"));
    assert!(pty.output.0.lock().unwrap().parser.screen().alternate_screen());
    pty.press("q");
    assert_eq!(ends_restored(&mut pty), 0);
}

#[test]
fn no_color_is_obeyed() {
    let mut command = pty::command(BINARY, &std::env::temp_dir(), &["demo", "arena"]);
    command.env("NO_COLOR", "1");
    let pty = Pty::spawn(command, (80, 24));
    pty.see("Combat");
    let screen = pty.output.0.lock().unwrap().parser.screen().clone();
    for cell in
        (0..24).flat_map(|row| (0..80).map(move |column| (row, column))).filter_map(|at| screen.cell(at.0, at.1))
    {
        assert_eq!((cell.fgcolor(), cell.bgcolor()), (Color::Default, Color::Default));
    }
}

#[test]
fn what_is_played_replays_headless_and_watching_changes_nothing() {
    let headless = |folder: &TempDir, args: &[&str]| {
        let mut command = Command::new(BINARY);
        let output =
            command.args(args).args(["--format", "json"]).current_dir(folder).stdin(Stdio::null()).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    };
    let (folder, mut pty) = open(YARD, &["--seed", "5", "--paused", "--record", "played.jsonl"], (160, 50));
    pty.see("paused");
    pty.press(&format!("{LEFT}.2j\r3z1vvz8j]"));
    pty.see("tick 151");
    ask(&mut pty, "log('by' .. 'hand')", "byhand");
    pty.press("w");
    pty.see("yard-5.jsonl");
    pty.press("q");
    assert_eq!(ends_restored(&mut pty), 0);

    // A replay fails at the first hash that differs, and these were taken while every pane was being drawn.
    for recording in ["played.jsonl", "yard-5.jsonl"] {
        assert!(headless(&folder, &["replay", recording]).contains("byhand"));
    }
}

#[test]
fn a_click_reaches_the_scenario_and_its_recording_plays_in_the_dashboard() {
    let source =
        r#"world:room("pen", { size = { 9, 9 } }); world:on("click", function(_, room) log("poked", room.name) end)"#;
    let (folder, mut pty) = open(source, &["--record", "run.jsonl"], (80, 24));
    pty.see("pen ·");
    pty.press("\x1b[<0;40;9M\x1b[<0;40;9m");
    pty.see("poked pen");
    pty.press("q");
    assert_eq!(ends_restored(&mut pty), 0);

    let mut pty = Pty::spawn(pty::command(BINARY, folder.path(), &["replay", "run.jsonl"]), (80, 24));
    assert!(pty.see("ended").contains("poked pen"));
    pty.press("q");
    assert_eq!(ends_restored(&mut pty), 0);
}
