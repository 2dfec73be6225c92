use std::collections::BTreeSet;
use std::fmt::Write;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};

use super::*;

/// Logs whatever could differ between processes: key order, addresses, sort order and draws.
const RESTLESS: &str = r#"
local seen, list = {}, {}
for i = 1, 40 do
  seen[world:object()], seen["k" .. i], seen[{}], seen[function() return i end] = i, -i, i * 100, i * 1000
  list[i] = { rank = i % 3, i }
end
world:every(1, function()
  local order = {}
  for _, v in pairs(seen) do order[#order + 1] = v end
  table.sort(list, function(a, b) return a.rank < b.rank end)
  log(table.concat(order, " "), list[7][1], tostring({}), ("%p"):format(seen), math.random(1e9), collectgarbage("count"))
end)
"#;

#[test]
fn one_seed_gives_one_run_in_any_process_and_at_any_speed() {
    let yard = Yard::with(&[("a.lua", RESTLESS)]);
    let run = |flags: &str| yard.json(&format!("run a.lua --for 3 {flags}")).out;
    let same: BTreeSet<String> =
        ["--seed 7", "--seed 7", "--seed 7 --watch --speed 50", "--seed 7 --record r"].map(run).into();
    assert_eq!(same.len(), 1);
    assert_ne!(yard.json("run a.lua --for 3 --seed 7").hash(), yard.json("run a.lua --for 3 --seed 8").hash());
}

#[test]
fn the_number_of_threads_changes_nothing() {
    let crowd = "for i = 1, 6000 do
          local o = world:object { pos = { math.random() * 200, math.random() * 200 }, vel = { math.random(-3, 3), 1 } }
          o:tag { color = i % 2 == 0 and 'red' or 'blue', input = math.random() }
          local eye = o:sensor { color = i % 5 == 0 and 'red' or 'blue', range = 3, same_layer = i % 20 == 0 }
          eye:on(i % 20 == 0 and 'enter' or 'rise', function() log(i, eye.value) end)
        end";
    let yard = Yard::with(&[("crowd.lua", crowd)]);
    let [one, four] = ["1", "4"].map(|threads| {
        let call = "run crowd.lua --ticks 10 --seed 1 --time-limit 60";
        Done::of(call, yard.command(call).env("RAYON_NUM_THREADS", threads)).exits(0).prints(&["rise", "hash"]).out
    });
    assert!(one == four, "the runs differ");
}

#[test]
fn a_drawn_seed_is_shown_and_repeats_the_run() {
    let yard = Yard::with(&[("a.lua", RESTLESS)]);
    let [one, other] = [(); 2].map(|()| yard.json("run a.lua --for 1"));
    let seed = one.events()[0]["seed"].as_u64().unwrap();
    assert!(seed < 1 << 32 && other.events()[0]["seed"] != seed);
    assert_eq!(yard.json(&format!("run a.lua --for 1 --seed {seed}")).out, one.out);
}

#[test]
fn a_restart_under_another_rate_is_stamped_with_the_old_clock() {
    let inputs = "- { at: 2, reload: b.lua }";
    let yard = Yard::with(&[("a.lua", ""), ("b.lua", "world:configure { rate = 60 }"), ("in.yaml", inputs)]);
    let events = yard.json("run a.lua --for 3 --inputs in.yaml --reload restart").events();
    assert_eq!(events.iter().find(|event| event["event"] == "reload").unwrap()["time"], 2.0);
}

#[test]
fn a_quiet_run_that_fails_tells_its_seed() {
    let yard = Yard::with(&[("a.lua", "world:after(0, function() error(math.random(1e9)) end)")]);
    let failed = yard.call("run a.lua --ticks 1 --quiet").exits(1);
    let seed = failed.err.rsplit_once("--seed ").unwrap().1;
    assert_eq!(yard.call(&format!("run a.lua --ticks 1 --quiet --seed {seed}")).out, failed.out);
}

#[test]
fn a_click_in_no_room_is_an_error_and_a_root_need_not_hold_the_script() {
    let inputs = "- { at: 0, click: [1, 2], room: hal }";
    let yard = Yard::with(&[("a.lua", "tuning {}; world:room('hall')"), ("in.yaml", inputs), ("assets/x", "")]);
    yard.call("run a.lua --ticks 1 --inputs in.yaml").exits(1).complains(&["`hal`", "`hall`"]);
    yard.call("run a.lua --ticks 1 --root assets").exits(0);
}

#[test]
fn a_recording_needs_no_other_file() {
    let script = r#"
        local cfg = tuning { a = 0, b = 0 }
        world:key("k", function() log(cfg.a, cfg.b, require("lib.late"), data("late.csv")[1].n, pcall(data, "../t.yaml.bak")) end)"#;
    let yard = Yard::with(&[
        ("game/a.lua", script),
        ("game/lib/late.lua", "return 'module'"),
        ("game/late.csv", "n\n3"),
        ("game/in.yaml", "- { at: 1.5, key: k }"),
        ("t.yaml", "a: 1"),
    ]);
    let live = yard.json("run game/a.lua --tuning t.yaml --set b=2 --inputs game/in.yaml --for 2 --record run.jsonl");
    assert!(live.logs()[0].starts_with("1 2 module 3 false"), "{}", live.out);
    fs::remove_dir_all(yard.path("game")).unwrap();
    yard.write("t.yaml", "a: 9");
    assert_eq!(yard.json("replay run.jsonl").complains(&["agrees"]).out, live.out);

    yard.write("b.lua", "local cfg = tuning { a = 0, b = 0 }\nworld:key('k', function() log(cfg.a, cfg.b) end)");
    assert_eq!(
        yard.call("replay run.jsonl --with b.lua --format json").exits(1).complains(&["tick 45"]).logs(),
        ["1 2"]
    );
}

#[test]
fn a_recording_that_differs_or_is_damaged_exits_with_1() {
    let yard = Yard::with(&[("a.lua", COUNTER)]);
    yard.json("run a.lua --for 3 --record run.jsonl");
    let recording = yard.read("run.jsonl");
    yard.write("other.jsonl", &recording.replace("gain = 1", "gain = 1 + score // 1e9 + 1"));
    yard.call("replay other.jsonl").exits(1).complains(&["differs", "tick 30"]);
    yard.write("damaged.jsonl", &recording.replacen(r#""tick":30"#, "\0\0\0", 1));
    yard.call("replay damaged.jsonl").exits(1).complains(&["damaged.jsonl:4"]);
    yard.call("replay run.jsonl --combat-log run.jsonl --force").exits(2);
}

#[test]
fn files_as_windows_saves_them_give_the_same_run() {
    let script = "#!/usr/bin/env ruleyard\nlocal cfg = tuning { w = '' }\nworld:key('a', function() log(cfg.w, [[\na\nb]], data('d.csv')[1]['é'], data('d.json')['é']) end)\n";
    let files = [
        ("a.lua", script),
        ("a.yaml", "w: café\n"),
        ("d.csv", "é;b\n1,5;2\n"),
        ("d.json", "{\"é\":\n7}"),
        ("in.yaml", "- at: 0\n  key: a\n"),
    ];
    let encodings: [fn(&str) -> Vec<u8>; 3] = [
        |text| text.into(),
        |text| text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    let yard = Yard::with(&[]);
    for encode in encodings {
        for (name, text) in files {
            fs::write(yard.path(name), encode(&format!("\u{feff}{}", text.replace('\n', "\r\n")))).unwrap();
        }
        assert_eq!(yard.json("run a.lua --inputs in.yaml --ticks 1").logs(), ["café a\nb 1.5 7"]);
    }
}

#[test]
fn lua_pasted_from_a_page_is_refused_with_the_cause() {
    for (script, cause) in [("local\u{a0}x", "no-break space"), ("x = “a”", "curly quotes"), ("café = 1", "ASCII")]
    {
        Yard::with(&[("a.lua", script)]).call("run a.lua").exits(1).complains(&["a.lua:1", cause]);
    }
}

#[test]
fn saving_a_bundled_scenario_unchanged_changes_nothing() {
    let keys = ["left", "up", "right", "space", "down", "f", "1", "r"];
    for scenario in ruleyard_scenarios::ALL {
        let yard = Yard::with(scenario.files);
        let script = format!("{}.lua", scenario.name);
        let mut inputs = String::new();
        for (second, key) in (1..20).zip(keys.iter().cycle()) {
            writeln!(inputs, "- {{ at: {second}, key: '{key}' }}").unwrap();
        }
        yard.write("keys.yaml", &inputs);
        for save in 0..8 {
            let mut random = DefaultHasher::new();
            (scenario.name, save).hash(&mut random);
            writeln!(inputs, "- {{ at: {}, reload: {script} }}", (random.finish() % 600) as f64 / 30.0).unwrap();
        }
        yard.write("saves.yaml", &inputs);
        let [calm, saved] =
            ["keys", "saves"].map(|name| yard.json(&format!("run {script} --seed 3 --for 20 --inputs {name}.yaml")));
        assert_eq!((saved.logs(), saved.hash()), (calm.logs(), calm.hash()), "{script}");
        for reload in saved.events().iter().filter(|event| event["event"] == "reload") {
            assert_eq!(reload["changed"], serde_json::json!([]), "{script}: {reload}");
        }
    }
}

#[test]
fn holds_are_fed_and_recorded_and_end_with_the_run_that_is_continued() {
    let script = "local o = world:object() o:steer { speed = 2 }
        world:on('finish', function() log(('at %.2f,%.2f'):format(o.x, o.y)) end)";
    let inputs = "- { at: 1, hold: right }\n- { at: 3, release: right }\n- { at: 4, hold: up }";
    let yard = Yard::with(&[("a.lua", script), ("keys.yaml", inputs)]);
    // The hold of `up` moves it in the ticks at 4 s and at 5 s, and in those between.
    yard.call("run a.lua --for 5 --inputs keys.yaml --record run.jsonl").exits(0).prints(&["at 4.00,2.07"]);
    yard.call("replay run.jsonl").exits(0).prints(&["at 4.00,2.07"]);
    yard.call("run a.lua --continue run.jsonl --for 5").exits(0).prints(&["at 4.00,2.07"]);
}
