use serde_json::json;

use super::*;

const DOOR: &str = r#"
local door = world:object("door")
local lock = door:switch("lock")
world:after(1.5, function() lock.active = true end)
lock:on("rise", function() log("door opens") end)
world:after(2, function() world:finish { visits = 1, who = "me" } end)
"#;

#[test]
fn json_lines_are_exactly_as_documented() {
    let done = Yard::with(&[("door.lua", DOOR)]).json("run door.lua --seed 7");
    let end = format!(
        r#"{{"tick":60,"time":2.0,"event":"end","hash":"{}","results":{{"visits":1,"who":"me"}}}}"#,
        done.hash()
    );
    let expected = [
        r#"{"tick":0,"time":0.0,"event":"start","seed":7,"rate":30}"#,
        r#"{"tick":45,"time":1.5,"event":"rise","path":"door/lock"}"#,
        r#"{"tick":45,"time":1.5,"event":"log","text":"door opens"}"#,
        &end,
    ];
    assert_eq!((done.out.lines().collect::<Vec<_>>(), done.err.as_str()), (expected.to_vec(), ""));
}

#[test]
fn filters_choose_events_and_leave_the_hash_alone() {
    let yard = Yard::with(&[("door.lua", DOOR)]);
    let hash = yard.json("run door.lua --seed 7").hash();
    for (flags, names) in [("--quiet", "end"), ("--only log", "start log end"), ("--only change", "start change end")] {
        let done = yard.json(&format!("run door.lua --seed 7 {flags}"));
        assert_eq!((done.names().join(" "), done.hash()), (names.to_owned(), hash.clone()));
    }
    yard.call("run door.lua --only log,rize").exits(2).complains(&["did you mean `rise`"]);
}

#[test]
fn a_run_stops_at_its_length_or_says_that_it_had_none() {
    let yard = Yard::with(&[("a.lua", "")]);
    for (flags, tick) in [("--for 0", 0), ("--for 0.1", 3), ("--for 2m", 3600), ("--ticks 7", 7), ("", 1800)] {
        let done = yard.json(&format!("run a.lua {flags}"));
        assert_eq!(done.events().pop().unwrap()["tick"], tick);
        assert_eq!(done.err.contains("stopped after 60 simulated seconds"), flags.is_empty(), "{}", done.err);
    }
}

#[test]
fn a_handler_that_keeps_failing_is_shown_once_and_fails_the_run() {
    let yard = Yard::with(&[("a.lua", "local x\nworld:every(1, function() log(x.y) end)")]);
    let done = yard.call("run a.lua --for 3 --quiet --format json").exits(1).complains(&["a.lua:2", "2 more"]);
    assert_eq!(done.names(), ["error", "error", "error", "end"]);
    assert_eq!((&done.events()[0]["file"], &done.events()[0]["line"]), (&json!("a.lua"), &json!(2)));
    assert_eq!(done.err.matches("error:").count(), 1);
}

#[test]
fn a_failed_reload_is_reported_and_is_no_failure() {
    let yard = Yard::with(&[("a.lua", COUNTER), ("bad.lua", "\n= 1"), ("in.yaml", "- { at: 1.5, reload: bad.lua }")]);
    for mode in ["keep", "replay", "restart"] {
        let done = yard.json(&format!("run a.lua --inputs in.yaml --for 2 --reload {mode}")).complains(&["a.lua:2"]);
        let reload = done.events().into_iter().find(|event| event["event"] == "reload").unwrap();
        assert_eq!([&reload["tick"], &reload["ok"], &reload["line"]], [&json!(45), &json!(false), &json!(2)]);
        assert_eq!(done.logs(), ["old 1", "old 2"]);
    }
}

#[test]
fn each_reload_mode_treats_the_past_in_its_own_way() {
    let edited = COUNTER.replace("gain = 1", "gain = 10");
    let yard = Yard::with(&[("a.lua", COUNTER), ("in/b.lua", &edited), ("in/in.yaml", "- { at: 2.5, reload: b.lua }")]);
    for (mode, after) in [("keep", "old 12"), ("replay", "old 30"), ("restart", "old 10, old 20, old 30")] {
        let done = yard.json(&format!("run a.lua --inputs in/in.yaml --for 3 --reload {mode} --record {mode}.jsonl"));
        assert_eq!(done.logs().join(", "), format!("old 1, old 2, {after}"));
        assert_eq!(yard.json(&format!("replay {mode}.jsonl")).out, done.out);
    }
}

#[test]
fn nothing_that_a_script_writes_can_drive_the_terminal() {
    let script = r#"
        local wild = "\27[2J\u{9b}2J\u{202e}\r\n\255"
        local o = world:object("o" .. wild, { health = 1 })
        world:after(0.1, function() log(wild); warn(wild); o:damage(1); world:finish { [wild] = wild }; error(wild) end)"#;
    let yard = Yard::with(&[("a.lua", script)]);
    for format in ["text", "json"] {
        let done = yard.call(&format!("run a.lua --format {format}")).exits(1).prints(&["2J"]);
        let obeyed = |c: char| (c.is_control() && c != '\n') || c == '\u{202e}';
        assert!(!done.out.contains(obeyed) && !done.err.contains(obeyed), "{:?} {:?}", done.out, done.err);
    }
}

#[test]
fn wrong_calls_exit_with_2_and_the_fix() {
    let yard = Yard::with(&[("a.lua", "tuning { range = 5 }")]);
    for (call, fix) in [
        ("run b.lua", "a.lua"),
        ("run a.lua --for soon", "30s"),
        ("run a.lua --for 1 --ticks 1", "--ticks"),
        ("run a.lua --set rnage=1", "`range`"),
        ("run a.lua --set range=1 --set range=2", "repeated"),
        ("run a.lua --tuning absent.yaml", "absent.yaml"),
        ("run a.lua --inputs absent.yaml", "absent.yaml"),
        ("run a.lua --root absent", "not a folder"),
        ("run a.lua --reload never", "restart"),
        ("demo arnea", "did you mean `arena`"),
        ("replay absent.jsonl", "absent.jsonl"),
    ] {
        assert_eq!(yard.call(call).exits(2).complains(&[fix]).out, "");
    }
}

#[test]
fn the_first_agent_starts_where_it_is_told() {
    let script = r#"
        world:room("attic", { size = { 9, 9 } })
        local me = world:object("me", { agent = true })
        world:on("start", function() log(me.room.name, ("%g %g %g"):format(me.x, me.y, me.yaw)) end)"#;
    assert_eq!(
        Yard::with(&[("a.lua", script)]).json("run a.lua --ticks 1 --room attic --at 2,3,-1").logs(),
        ["attic 2 3 -1"]
    );
}

#[test]
fn demo_lists_the_scenarios_and_runs_one_from_an_empty_folder() {
    let yard = Yard::with(&[]);
    let names: Vec<&str> = ruleyard_scenarios::ALL.iter().map(|scenario| scenario.name).collect();
    yard.call("demo").exits(0).prints(&names);
    assert!(yard.json("demo arena --seed 1 --for 10").names().contains(&"combat".to_owned()));
}
