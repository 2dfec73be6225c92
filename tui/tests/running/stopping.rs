//! Breakpoints, the profile, and continuing from where a run stopped.

use super::*;

fn breaking(yard: &Yard, call: &str, lua: &str) -> Done {
    Done::of(call, yard.command(call).args(["--format", "json", "--break", lua]))
}

#[test]
fn a_breakpoint_ends_a_run_or_a_replay_as_its_length_would() {
    let yard = Yard::with(&[("a.lua", &format!("{COUNTER} world:on('finish', function() log 'over' end)"))]);
    let short = yard.json("run a.lua --seed 1 --ticks 90");
    yard.json("run a.lua --seed 1 --for 9 --record run.jsonl");
    for call in ["run a.lua --seed 1", "replay run.jsonl"] {
        let stopped = breaking(&yard, call, "score == 3").exits(0);
        assert_eq!(stopped.names(), ["start", "log", "log", "log", "break", "log", "end"]);
        assert_eq!((stopped.hash(), stopped.err.as_str()), (short.hash(), ""));
    }
}

#[test]
fn a_breakpoint_that_is_wrong_says_why_and_leaves_the_run_alone() {
    let yard = Yard::with(&[("a.lua", COUNTER)]);
    let call = "run a.lua --seed 1 --for 3";
    let plain = yard.json(call);
    breaking(&yard, call, "score = 3").exits(2).complains(&["--break `score = 3`", "write an expression"]);
    for (lua, code, why) in [
        ("scroe > 1", 1, "did you mean `score`?"),
        ("scroe == 1", 0, "did you mean `score`?"),
        ("world:object('x')", 1, "may only read"),
        ("score > 99", 0, "never turned true"),
    ] {
        let done = breaking(&yard, call, lua).exits(code).complains(&[why]);
        assert_eq!((done.hash(), done.err.matches(why).count()), (plain.hash(), 1), "{lua}");
    }
}

#[test]
fn profiling_and_breakpoints_change_no_bundled_scenario() {
    let yard = Yard::with(&[]);
    for scenario in ruleyard_scenarios::ALL {
        let call = format!("demo {} --seed 1 --for 3 --quiet", scenario.name);
        let watched = breaking(&yard, &format!("{call} --profile"), "#world:objects() * math.random() < 0").exits(0);
        assert_eq!(watched.names(), ["profile", "end"]);
        assert_eq!(watched.hash(), yard.json(&call).hash(), "{}", scenario.name);
    }
}

#[test]
fn a_recording_that_cannot_be_continued_is_refused_and_left_as_it_was() {
    let yard = Yard::with(&[("a.lua", COUNTER)]);
    yard.json("run a.lua --for 3 --record day.jsonl");
    let good = yard.read("day.jsonl");
    for (text, flags, code, why) in [
        (good.replacen(r#""version":1"#, r#""version":99"#, 1), "", 1, "99"),
        (good.replacen(r#"{"kind":"hash""#, "{oops", 1), "", 1, "day.jsonl"),
        (good.clone(), "--record day.jsonl --force", 2, "day.jsonl"),
        (good.clone(), "--seed 4", 2, "--seed"),
    ] {
        yard.write("day.jsonl", &text);
        yard.call(&format!("run a.lua --continue day.jsonl {flags}")).exits(code).complains(&[why]);
        assert_eq!(yard.read("day.jsonl"), text);
    }
}
