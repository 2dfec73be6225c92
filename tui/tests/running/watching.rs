use rustix::process::Signal;

use super::live::Live;
use super::*;

fn watch(yard: &Yard, flags: &str) -> Live {
    Live::start(yard.command(&format!("run a.lua --watch --speed 20 --format json {flags}")))
}

fn event(line: &str) -> Value {
    serde_json::from_str(line).unwrap()
}

fn saying(word: &str) -> String {
    format!("local cfg = tuning {{ mark = '' }}\nworld:every(1, function() log('{word}' .. cfg.mark) end)")
}

#[test]
fn each_save_reloads_once_and_the_recording_repeats_them_all() {
    for mode in ["keep", "replay", "restart"] {
        let yard = Yard::with(&[("a.lua", &saying("first"))]);
        let mut live = watch(&yard, &format!("--reload {mode} --record run.jsonl"));
        live.see("first");
        yard.write("a.lua", &saying("renamed"));
        live.see(r#""text":"renamed""#);
        yard.write("a.yaml", "mark: '!'");
        live.see(r#""text":"renamed!""#);
        yard.write("a.lua", &format!("require 'later'\n{}", saying("needy")));
        live.see(r#""ok":false"#);
        live.see(r#""text":"renamed!""#);
        yard.write("later.lua", "return {}");
        live.see(r#""text":"needy!""#);

        let code = live.end_by(Signal::INT);
        let named = |name: &str| {
            let field = format!(r#""event":"{name}""#);
            live.seen.iter().filter(|line| line.contains(&field)).map(|line| event(line)).collect::<Vec<_>>()
        };
        assert_eq!((code, named("reload").len()), (Some(0), 4), "{mode}");
        assert_eq!(named("end"), [yard.json("replay run.jsonl").events().pop().unwrap()]);
    }
}

#[test]
fn a_run_that_is_killed_replays_as_far_as_it_came() {
    let yard = Yard::with(&[("a.lua", COUNTER)]);
    let mut live = watch(&yard, "--record run.jsonl");
    live.see("old 3");
    live.end_by(Signal::KILL);
    assert_eq!(yard.json("replay run.jsonl").complains(&["cut short"]).logs()[..3], ["old 1", "old 2", "old 3"]);
}

#[test]
fn a_runaway_waits_for_the_save_that_mends_it() {
    let yard = Yard::with(&[("a.lua", "world:every(1, function() while true do end end)")]);
    let mut live = watch(&yard, "--time-limit 0.2");
    assert_eq!(event(&live.see(r#""event":"error""#))["tick"], 30);
    yard.write("a.lua", &saying("mended"));
    assert_eq!(event(&live.see(r#""event":"reload""#))["tick"], 30);
    live.see(r#""text":"mended""#);
}
