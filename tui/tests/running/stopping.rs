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

#[test]
fn a_saved_game_goes_on_from_run_to_run_as_if_it_had_never_stopped() {
    let yard = Yard::with(&[("a.lua", COUNTER)]);
    let hash = |call: &str| yard.json(call).hash();
    yard.json("run a.lua --saved-game game.jsonl --for 2 --seed 1");
    yard.json("run a.lua --saved-game game.jsonl --for 3");
    let third = hash("run a.lua --saved-game game.jsonl --for 4");
    assert_eq!([&third, &third], [&hash("run a.lua --for 9 --seed 1"), &hash("replay game.jsonl")]);
    assert_eq!(std::fs::read_dir(yard.path("")).unwrap().count(), 2);
    yard.call("run a.lua --saved-game game.jsonl --seed 1").exits(2).complains(&["--seed", "leave it out"]);
    yard.call("run game.jsonl").exits(2).complains(&["--continue"]);
}

#[test]
fn a_saved_game_that_cannot_be_played_to_its_end_is_left_as_it_was() {
    let yard = Yard::with(&[(
        "a.lua",
        "local _ = 'go on' world:after(1, function() if _ == 'stop!' then world:finish() end end)",
    )]);
    yard.json("run a.lua --saved-game game.jsonl --for 3");
    let good = yard.read("game.jsonl");
    for (text, why) in [(good.replace("go on", "stop!"), "as it was"), (good.replace("\"hash\",", "oops"), "damaged")] {
        yard.write("game.jsonl", &text);
        let done = yard.call("run a.lua --saved-game game.jsonl --for 1");
        assert!(done.err.contains(why), "{}", done.err);
        assert_eq!((yard.read("game.jsonl"), std::fs::read_dir(yard.path("")).unwrap().count()), (text, 2));
    }
}

#[test]
fn continuing_a_game_that_has_ended_says_so() {
    let yard = Yard::with(&[("a.lua", "world:after(1, function() world:finish() end)")]);
    yard.json("run a.lua --saved-game game.jsonl");
    yard.call("run a.lua --saved-game game.jsonl --format json").exits(0).prints(&["no more to play"]);
    yard.call("replay game.jsonl").exits(0);
}
