use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;

use super::yard::PATIENCE;
use super::*;

/// A run with `--watch`, and its events as they come.
struct Live {
    child: Child,
    events: Receiver<Value>,
    reloads: usize,
}

impl Live {
    fn start(yard: &Yard, flags: &str) -> Self {
        let mut command = yard.command(&format!("run a.lua --watch --speed 20 --format json {flags}"));
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let lines = BufReader::new(child.stdout.take().unwrap()).lines().map_while(Result::ok);
        let (sender, events) = mpsc::channel();
        thread::spawn(move || {
            lines.map_while(|line| serde_json::from_str(&line).ok()).try_for_each(|event| sender.send(event))
        });
        Self { child, events, reloads: 0 }
    }

    /// The next event whose line has `part`.
    #[track_caller]
    fn see(&mut self, part: &str) -> Value {
        let deadline = std::time::Instant::now() + PATIENCE;
        loop {
            let left = deadline.checked_duration_since(std::time::Instant::now());
            let event =
                left.and_then(|left| self.events.recv_timeout(left).ok()).unwrap_or_else(|| panic!("never saw {part}"));
            self.reloads += usize::from(event["event"] == "reload");
            if event.to_string().contains(part) {
                return event;
            }
        }
    }

    fn signal(&self, name: &str) {
        let kill = format!("kill -{name} {}", self.child.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }
}

impl Drop for Live {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn saying(word: &str) -> String {
    format!("local cfg = tuning {{ mark = '' }}\nworld:every(1, function() log('{word}' .. cfg.mark) end)")
}

#[test]
fn each_save_reloads_once_and_the_recording_repeats_them_all() {
    for mode in ["keep", "replay", "restart"] {
        let yard = Yard::with(&[("a.lua", &saying("first"))]);
        let mut live = Live::start(&yard, &format!("--reload {mode} --record run.jsonl"));
        live.see("first");
        yard.write("a.tmp", &saying("renamed"));
        fs::rename(yard.path("a.tmp"), yard.path("a.lua")).unwrap();
        live.see(r#""text":"renamed""#);
        yard.write("a.yaml", "mark: '!'");
        live.see(r#""text":"renamed!""#);
        yard.write("a.lua", &format!("require 'later'\n{}", saying("needy")));
        live.see(r#""ok":false"#);
        live.see(r#""text":"renamed!""#);
        yard.write("later.lua", "return {}");
        live.see(r#""text":"needy!""#);

        live.signal("INT");
        let end = live.see(r#""event":"end""#);
        assert_eq!((live.child.wait().unwrap().code(), live.reloads), (Some(0), 4), "{mode}");
        assert_eq!(yard.json("replay run.jsonl").events().pop(), Some(end));
    }
}

#[test]
fn a_run_that_is_killed_replays_as_far_as_it_came() {
    let yard = Yard::with(&[("a.lua", COUNTER)]);
    let mut live = Live::start(&yard, "--record run.jsonl");
    live.see("old 3");
    live.signal("KILL");
    live.child.wait().unwrap();
    assert_eq!(yard.json("replay run.jsonl").complains(&["cut short"]).logs()[..3], ["old 1", "old 2", "old 3"]);
}

#[test]
fn a_runaway_waits_for_the_save_that_mends_it() {
    let yard = Yard::with(&[("a.lua", "world:every(1, function() while true do end end)")]);
    let mut live = Live::start(&yard, "--time-limit 0.2");
    assert_eq!(live.see(r#""event":"error""#)["tick"], 30);
    yard.write("a.lua", &saying("mended"));
    assert_eq!(live.see(r#""event":"reload""#)["tick"], 30);
    live.see(r#""text":"mended""#);
}
