use std::io::Read;
use std::process::Stdio;

use super::*;

const FIGHT: &str = r#"
local cfg = tuning { hit = 4 }
local dummy, gun = world:object("dummy", { health = 8 }), world:object("gun")
world:every(1, function() dummy:damage(cfg.hit, { source = gun }) end)
world:after(99, function() data("late.csv") end)
"#;

#[test]
fn no_output_replaces_a_file_unasked_or_an_input_at_all() {
    let inputs = [
        ("a.lua", FIGHT),
        ("late.csv", "a"),
        ("t.yaml", "hit: 1"),
        ("in.yaml", "- {at: 9, reload: b.lua}"),
        ("b.lua", ""),
    ];
    let yard = Yard::with(&inputs);
    let run = "run a.lua --ticks 1 --tuning t.yaml --inputs in.yaml";
    for flag in ["--record", "--combat-log", "--log-file"] {
        for (name, text) in inputs {
            yard.call(&format!("{run} {flag} ./{name} --force")).exits(2).complains(&[name]);
            assert_eq!(yard.read(name), text);
        }
        yard.write("old.log", "precious");
        // Not every command that takes --log-file has --force.
        let fix = if flag == "--log-file" { "a new name" } else { "--force" };
        yard.call(&format!("{run} {flag} old.log")).exits(2).complains(&["exists already", fix]);
        assert_eq!(yard.read("old.log"), "precious");
        yard.call(&format!("{run} {flag} old.log --force")).exits(0);
        assert!(!yard.read("old.log").contains("precious"));
    }
}

#[test]
fn an_input_whose_name_is_worked_out_in_play_is_put_back() {
    let script = "world:object('duel')\nworld:after(1, function() data('wave' .. 1 .. '.json') end)";
    let yard = Yard::with(&[("a.lua", script), ("wave1.json", "[1]"), ("duel", "old")]);
    for call in ["run a.lua --record", "run a.lua --combat-log", "sweep a.lua --out"] {
        yard.call(&format!("{call} wave1.json --for 2 --force")).exits(2).complains(&["put back"]);
        assert_eq!(yard.read("wave1.json"), "[1]");
    }
    yard.call("run a.lua --for 2 --record duel --force").exits(0);
}

#[test]
fn a_refused_run_touches_no_output() {
    let yard = Yard::with(&[("a.lua", FIGHT), ("bad.lua", "= 1"), ("old", "precious")]);
    yard.call("run bad.lua --record old --force").exits(1);
    yard.call("run a.lua --record old --combat-log absent/log --force").exits(2).complains(&["make the folder"]);
    yard.call("run a.lua --record new --combat-log old").exits(2);
    yard.call("run a.lua --record new --combat-log ./new").exits(2).complains(&["both"]);
    yard.call("run a.lua --record a.yaml").exits(2);
    assert_eq!((yard.read("old").as_str(), yard.path("new").exists()), ("precious", false));
}

#[test]
fn the_combat_log_is_whole_whatever_is_printed() {
    let yard = Yard::with(&[("a.lua", FIGHT)]);
    assert_eq!(yard.json("run a.lua --for 2 --quiet --combat-log hits.jsonl").names(), ["end"]);
    let brief = |line: &str| {
        let entry: Value = serde_json::from_str(line).unwrap();
        format!("{} {} {} {:?}", entry["tick"], entry["event"], entry["target_path"], entry["damage"].as_f64())
    };
    let expected =
        [r#"30 "DAMAGE" "dummy" Some(4.0)"#, r#"60 "DAMAGE" "dummy" Some(4.0)"#, r#"60 "OBJECT_DEATH" "dummy" None"#];
    assert_eq!(yard.read("hits.jsonl").lines().map(brief).collect::<Vec<_>>(), expected);
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error() {
    let yard = Yard::with(&[("a.lua", FIGHT)]);
    for flag in ["--record", "--combat-log"] {
        yard.call(&format!("run a.lua --for 2 {flag} /dev/full")).exits(1).complains(&["/dev/full", "No space"]);
    }
    let full = std::fs::File::create("/dev/full").unwrap();
    Done::of("run > /dev/full", yard.command("run a.lua --for 2").stdout(full)).exits(1).complains(&["No space"]);
}

#[test]
fn a_closed_pipe_ends_the_run_quietly_with_its_recording_whole() {
    let yard = Yard::with(&[("a.lua", COUNTER)]);
    let mut command = yard.command("run a.lua --for 100000h --record run.jsonl");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &*output.stderr), (Some(0), &b""[..]));
    assert!(yard.read("run.jsonl").lines().last().unwrap().contains(r#""kind":"end""#));
}

#[test]
fn tracing_goes_where_it_is_sent_and_never_among_the_events() {
    let yard = Yard::with(&[("a.lua", COUNTER)]);
    let traced = Done::of("traced", yard.command("run a.lua --for 1 --format json").env("RUST_LOG", "info"));
    assert_eq!(traced.complains(&["loaded"]).names(), ["start", "log", "end"]);
    for _ in 0..2 {
        assert_eq!(yard.json("run a.lua --for 1 --log-file trace.log").err, "");
    }
    assert_eq!(yard.read("trace.log").matches("loaded").count(), 2);
}
