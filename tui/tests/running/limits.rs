//! Each guard is tripped under the system's own caps, so that one that fails cannot take the machine with it.

use std::process::{Command, Stdio};

use super::*;

/// For scripts that never end. Each test waits the limit out, so it is short.
const TIGHT: &str = "--time-limit 0.1 --memory-limit 32M";
/// For scripts that another limit must stop, however slow the machine is.
const UNHURRIED: &str = "--time-limit 200 --memory-limit 32M";

#[track_caller]
fn capped(yard: &Yard, flags: &str) -> Done {
    let call = format!("run wild.lua --for 1 {flags}");
    let shell = format!("ulimit -d 4000000; ulimit -t 240; exec \"$0\" {call}");
    let mut command = Command::new("sh");
    command.args(["-c", &shell, env!("CARGO_BIN_EXE_ruleyard")]).current_dir(yard.path(""));
    command.stdin(Stdio::null()).env_remove("RUST_LOG");
    Done::of(&format!("{call}\n{}", yard.read("wild.lua")), &mut command)
}

/// Runs `body` in a handler, and expects the run to end there with `word`.
#[track_caller]
fn stopped(body: &str, flags: &str, word: &str) -> Done {
    let script = format!("world:after(0.1, function()\n{body}\nend)\nworld:after(0.5, function() log('survived') end)");
    let done = capped(&Yard::with(&[("wild.lua", &script)]), flags).exits(1).complains(&["wild.lua", word]);
    assert!(!done.out.contains("survived"), "{body}");
    done
}

/// Runs `body` in a handler, and expects an error that says one of `words`.
#[track_caller]
fn refused(body: &str, flags: &str, words: &[&str]) {
    let yard = Yard::with(&[("wild.lua", &format!("world:after(0.1, function()\n{body}\nend)"))]);
    let done = capped(&yard, flags).exits(1).complains(&["wild.lua"]);
    let message = done.err.lines().next().unwrap();
    assert!(words.iter().any(|word| message.contains(word)), "{body}: {}", done.err);
}

#[test]
fn no_loop_outlasts_the_time_limit() {
    for body in [
        "while true do end",
        "while true do pcall(function() while true do end end) end",
        "xpcall(function() while true do end end, function() while true do end end)",
        "while true do coroutine.resume(coroutine.create(function() while true do end end)) end",
        "local x <close> = setmetatable({}, { __close = function() while true do end end }); while true do end",
        "table.sort({ 1, 2 }, function() while true do end end)",
        "log(setmetatable({}, { __tostring = function() while true do end end }))",
        "local function f() return f() end f()",
        "string.gsub(('a'):rep(40), ('a-'):rep(40) .. 'b', '')",
        "string.find(('('):rep(1e6), '%b()')",
        "for _ in ('a'):rep(1e6):gmatch('.*b') do end",
        "table.insert(setmetatable({}, { __len = function() return 1e15 // 1 end }), 1, 0)",
        "table.remove(setmetatable({}, { __len = function() return 1e15 // 1 end }), 1)",
    ] {
        stopped(body, TIGHT, "time limit");
    }
    capped(&Yard::with(&[("wild.lua", "while true do end")]), TIGHT).exits(1).complains(&["wild.lua:1", "time limit"]);
}

#[test]
fn a_pattern_that_backtracks_is_stopped_as_a_loop_is_and_its_recording_replays() {
    let script = r#"
        world:key("a", function() log("before") string.find(("a"):rep(40), ("a*"):rep(40) .. "b") log("after") end)
        world:on("finish", function() log("finished") end)"#;
    let yard = Yard::with(&[("wild.lua", script), ("in.yaml", "- { at: 0.2, key: a }")]);
    let live = capped(&yard, &format!("{TIGHT} --inputs in.yaml --record run.jsonl --format json")).exits(1);
    let again = yard.call("replay run.jsonl --format json").exits(1);
    assert_eq!((again.logs(), again.hash()), (vec!["before".into(), "finished".into()], live.hash()));
    live.complains(&["wild.lua:2", "time limit"]);
}

#[test]
fn no_hoard_outgrows_the_memory_limit() {
    let hoard = "local t = {} for i = 1, 1e9 do t[i] = ('x'):rep(1e6) .. i end";
    for body in [
        hoard.to_owned(),
        format!("pcall(function() {hoard} end)"),
        format!("coroutine.resume(coroutine.create(function() {hoard} end))"),
    ] {
        stopped(&body, UNHURRIED, "memory");
    }
}

#[test]
fn a_limit_that_is_caught_at_the_top_level_is_still_named() {
    for catcher in ["pcall(hoard)", "coroutine.wrap(hoard)()"] {
        let script = format!("local function hoard() local s = 'x' while true do s = s .. s end end {catcher}");
        capped(&Yard::with(&[("wild.lua", &script)]), "--memory-limit 8M")
            .exits(1)
            .complains(&["wild.lua", "--memory-limit"]);
    }
}

#[test]
fn a_library_call_cannot_be_made_to_take_all_time_or_memory() {
    for body in [
        "string.rep('x', 1e12)",
        "while true do string.rep('', 1e15) end",
        "table.move({}, 1, 1e15, 2)",
        "table.concat(setmetatable({}, { __index = function() return 'x' end }), '', 1, 1e15)",
        "table.sort(setmetatable({}, { __len = function() return 1e15 // 1 end }))",
        "table.unpack({}, 1, 1e9)",
        "local t = { ('x'):rep(1e6) } for _ = 1, 60 do t = { t, t } end json.encode(t)",
        "local t = {} t[1] = t json.encode(t)",
        "json.decode(('['):rep(1e6))",
    ] {
        refused(body, TIGHT, &["limit", "too", "itself", "deep"]);
    }
}

#[test]
fn endless_recursion_is_an_ordinary_error() {
    let yard = Yard::with(&[("wild.lua", "local function f() return 1 + f() end f()")]);
    capped(&yard, "--memory-limit 256M --time-limit 60").exits(1).complains(&["wild.lua:1", "stack overflow"]);
    for body in [
        "local function f() string.gsub('a', 'a', f) end f()",
        "local function f() coroutine.wrap(f)() end f()",
        "world:prefab('egg', function() world:spawn('egg') end) world:spawn('egg')",
    ] {
        refused(body, UNHURRIED, &["overflow", "deep", "limit", "itself"]);
    }
}

#[test]
fn pending_work_has_a_limit() {
    // A sender's name counts towards a message's length, so these leave room for only 93,750 empty ones.
    let long_messages = "local long = world:object(('x'):rep(1000)) for _ = 1, 1e6 do long:say(1, '') end";
    for (before, call) in [("", "o:damage(1)"), (long_messages, "o:say(1, '')")] {
        let body = format!(
            "local o = world:object {{ health = 1 }} {before}
            while true do pcall(function() while true do {call} end end) end"
        );
        stopped(&body, "--time-limit 200", "4000000");
    }
}

#[test]
fn things_alive_have_a_limit() {
    stopped("while true do world:switch() end", "--time-limit 200 --memory-limit 3G", "4000000 things alive");
}

#[test]
fn events_pending_have_a_limit() {
    // Each of 2,100 sensors sees 2,100 tags enter at once.
    let script = "for _ = 1, 2100 do local o = world:object() o:tag() o:sensor() end";
    let done = capped(&Yard::with(&[("wild.lua", script)]), "--time-limit 200 --only enter");
    done.exits(1).complains(&["wild.lua", "4000000 events pending"]);
}

#[test]
fn a_corridor_without_end_is_crossed_and_seen_only_so_far() {
    let corridor = r#"
        local room = world:room("loop", { size = { 10, 10 } })
        room:portal("east", { pos = { 10, 5 }, yaw = math.pi, to = room:portal("west", { pos = { 0, 5 } }) })
        local dart, crossings = room:object("dart", { pos = { 5, 5 }, vel = { 1e6, 0 } }), 0
        dart:on("cross", function() crossings = crossings + 1; dart.vel = { 0, 0 } end)
        world:on("finish", function() log("crossings", crossings) end)"#;
    capped(&Yard::with(&[("wild.lua", corridor)]), "--only warn,log").exits(0).prints(&["64 portals", "crossings 64"]);
    refused("world:object():sensor { portals = 17 }", UNHURRIED, &["portals"]);
}

#[test]
fn a_hall_of_mirrors_has_a_limit_of_views() {
    // Three portals in one place, each leading back to face them all, make three views of every view.
    let hall = "local room = world:room()
        local back = room:portal { pos = { -1, 0 } }
        for _ = 1, 3 do room:portal { pos = { 1, 0 }, yaw = math.pi, to = back, one_way = true } end
        local eye = room:object()";
    for query in [
        "eye:sensor { range = 99, portals = 9 }",
        "eye:scanner { every = 0.1, portals = 9 }",
        "eye:scan { portals = 9 }",
    ] {
        stopped(&format!("{hall}\n{query}"), UNHURRIED, "4096 views");
    }
    let within = format!("{hall}\neye:sensor {{ range = 99, portals = 7 }}");
    capped(&Yard::with(&[("wild.lua", &within)]), UNHURRIED).exits(0);
}

#[test]
fn a_runaway_spawner_is_warned_of_by_its_prefab() {
    let script = "world:prefab('rabbit'); world:prefab('bullet', { lifetime = 0.05 })
        world:every(0.1, function()
          for _ = 1, 950 do world:spawn('rabbit') end
          for _ = 1, 1100 do world:spawn('bullet') end
        end)";
    let done = capped(&Yard::with(&[("wild.lua", script)]), "--only warn --time-limit 60").exits(0);
    assert_eq!(done.out.matches("\"rabbit\"").count(), 1, "{}", done.out);
    done.prints(&["wild.lua:3"]);
    let emitter =
        "world:prefab('rabbit')\nfor _ = 1, 500 do\nworld:object():emitter { prefab = 'rabbit', every = 0.01 } end";
    capped(&Yard::with(&[("wild.lua", emitter)]), "--only warn --time-limit 60").exits(0).prints(&["wild.lua:3"]);
}

#[test]
fn a_pile_meets_a_limit_that_names_it() {
    for (equipment, limit) in [
        ("unit:tag() unit:sensor():on('enter', function() end)", "events pending"),
        ("unit:on('collide', function() end)", "collisions"),
    ] {
        let script = format!(
            "for _ = 1, 3000 do local unit = world:object('unit', {{ physical = true, x = 4 }}) {equipment} end"
        );
        let done = capped(&Yard::with(&[("wild.lua", &script)]), "--time-limit 200").exits(1);
        done.complains(&["wild.lua:1", limit, "3000 objects, all \"unit\", are piled at (4, 0)"]);
    }
}

#[test]
fn a_search_that_passes_the_time_limit_is_dropped_again_in_a_replay() {
    // Were the search not dropped, the shot would be spent on the post. It has 900 million pairs, which no machine
    // compares in a second, while the script's own work takes a twentieth of that in any one tick.
    let script = "world:object('post', { health = 1, pos = { 100, 0 } })
        local ghosts = {}
        world:every(0.01, function() for _ = 1, 3000 do ghosts[#ghosts + 1] = world:object('ghost') end end)
        world:after(0.3, function()
          for index = 1, 10000 do ghosts[index]:on('collide', print) end
          world:object('shot', { pos = { 100, 0 }, impact = { amount = 1 } })
        end)";
    let yard = Yard::with(&[("wild.lua", script)]);
    let live = capped(&yard, "--time-limit 1 --record run.jsonl").exits(1).complains(&["time limit", "\"ghost\""]);
    assert!(yard.read("run.jsonl").contains("\"search\":1"));
    let again = yard.call("replay run.jsonl --time-limit 100").exits(1).complains(&["time limit", "\"ghost\""]);
    assert_eq!(live.out.lines().last(), again.out.lines().last());
}

#[test]
fn the_combat_log_has_the_entries_that_are_not_reported() {
    let script = "for _ = 1, 710 do local o = world:object() o:tag() o:sensor() end
        local post = world:object('post', { health = 100 })
        world:on('start', function() post:damage(1) post:damage(2) end)";
    let yard = Yard::with(&[("wild.lua", script)]);
    capped(&yard, "--time-limit 200 --only enter --combat-log hits.jsonl").exits(0);
    assert_eq!(yard.read("hits.jsonl").matches("\"target_path\":\"post\"}\n").count(), 2);
}

#[test]
fn detaching_from_what_was_destroyed_warns() {
    let script = "local runner, flag = world:object('runner', { health = 1 }), world:object('flag')
        flag:attach(runner)
        runner:on('death', function() flag:detach() end)
        world:on('start', function() runner:damage(1) end)";
    capped(&Yard::with(&[("wild.lua", script)]), "--only warn").exits(0).prints(&["wild.lua:3", "\"flag\"", "drop"]);
}

#[test]
fn a_file_cannot_expand_without_end() {
    let bomb = format!("a: &a [{0}1]\nb: [{1}*a]\n", "1,".repeat(20_000), "*a,".repeat(20_000));
    let yard = Yard::with(&[("wild.lua", "data('big.yaml')"), ("big.yaml", &bomb)]);
    capped(&yard, "--time-limit 200").exits(1).complains(&["big.yaml", "16 million"]);
}

#[test]
fn the_sandbox_has_no_way_out() {
    let script = r#"
        world:on("start", function()
          local ways = {
            io = function() return io.open "../secret.yaml" or io.open("own.yaml", "w") end,
            execute = function() return os.execute end,
            getenv = function() return os.getenv "PATH" end,
            debug = function() return debug.getupvalue or debug.getinfo(1, "f").func end,
            required_debug = function() return require("debug").getregistry end,
            loadlib = function() return package.loadlib end,
            dofile = function() return dofile "../secret.lua" end,
            loadfile = function() return loadfile "../secret.lua" end,
            dump = function() return load(string.dump(function() end)) end,
            gc = function() return setmetatable({}, { __gc = print }) end,
            path = function() package.path = "../?.lua;./?.lua" return require "secret" end,
            search = function() return package.searchpath("secret", "../?.lua") end,
            up = function() return data "../secret.yaml" end,
            link = function() return data "link.yaml" end,
            module = function() return require "../secret" end,
            map = function() return world:tiled "../secret.tmj" end,
            own = function() return data "own.yaml" end,
          }
          for name, way in pairs(ways) do
            local ok, found = pcall(way)
            if ok and found then log(name) end
          end
        end)"#;
    let map = r#"{"orientation":"orthogonal","width":1,"height":1,"tilewidth":1,"tileheight":1,"layers":[]}"#;
    let secrets = [("secret.yaml", "a: 1"), ("secret.lua", "return 1"), ("secret.tmj", map)];
    let yard = Yard::with(&[&[("level/a.lua", script), ("level/own.yaml", "a: 1")], &secrets[..]].concat());
    std::os::unix::fs::symlink(yard.path("secret.yaml"), yard.path("level/link.yaml")).unwrap();
    assert_eq!(yard.json("run level/a.lua --ticks 1").logs(), ["own"]);
    let wider = yard.json("run level/a.lua --ticks 1 --root .").logs();
    assert!(wider.contains(&"up".into()) && wider.contains(&"link".into()), "{wider:?}");
}
