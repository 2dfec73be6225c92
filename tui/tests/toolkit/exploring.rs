use serde_json::Value;

use crate::yard::Yard;

/// Selling a potion that was brewed from a bought herb gains a coin. No readout shows any of it.
const BREWERY: &str = "
local coins, herbs, potions = 10, 0, 0
world:key('h', function() if coins >= 4 then coins, herbs = coins - 4, herbs + 1 end end)
world:key('b', function() if herbs > 0 then herbs, potions = herbs - 1, potions + 1 end end)
world:key('#', function() if potions > 0 then potions, coins = potions - 1, coins + 5 end end)
world:key('t', function() herbs = 0 end)
world:always('no profit', function() return coins <= 11 end)";

const YARD: &str = "
local yard = world:room('yard', { size = { 9, 3 } })
local well = world:room('well', { size = { 2, 2 } })
world:room('attic', { size = { 2, 2 } })
local hero = yard:object('hero', { agent = true, pos = { 4.5, 1.5 } })
hero:steer { speed = 5 }
local bell = yard:switch('bell')
bell:on('rise', function() log('ding') end)
world:goal('gate', function() return hero.room == yard and hero.x > 8 end)
world:on('finish', function() log('in', hero.room.name) end)
";
const WELL: &str =
    "yard:object('hole', { pos = { 1, 1.5 } }):on('collide', function() hero.room, hero.pos = well, { 1, 1 } end)";

fn explore(yard: &Yard, flags: &str, code: i32) -> Vec<Value> {
    let done = yard.call(&format!("explore a.lua --force --format json {flags}")).exits(code);
    done.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn events(findings: &[Value]) -> Vec<&str> {
    findings.iter().map(|finding| finding["event"].as_str().unwrap()).collect()
}

fn shown(finding: &Value) -> String {
    format!(
        "run a.lua --seed {} --inputs {} --ticks {}",
        finding["seed"],
        finding["inputs"].as_str().unwrap(),
        finding["tick"]
    )
}

fn entries(yard: &Yard, finding: &Value) -> Vec<String> {
    yard.read(finding["inputs"].as_str().unwrap())
        .lines()
        .filter(|line| line.starts_with('-'))
        .map(str::to_owned)
        .collect()
}

#[test]
fn an_exploit_in_plain_variables_is_found_shrunk_and_becomes_a_test() {
    let yard = Yard::with(&[("a.lua", BREWERY)]);
    let found = explore(&yard, "--budget 20k --for 10", 1);
    assert_eq!((events(&found), &found[0]["name"]), (vec!["broken"], &"no profit".into()));
    yard.call(&shown(&found[0])).exits(1).complains(&["no profit"]);
    // Two rounds of three trades are the least that gain two coins.
    let entries = entries(&yard, &found[0]);
    assert!(entries.len() == 6 && entries.iter().all(|entry| entry.contains("key:")), "{entries:?}");
    yard.write("a_test.lua", "test('found', function() play 'findings/broken-no-profit.yaml' end)");
    yard.call("test a_test.lua").exits(1).prints(&["no profit"]);
    yard.write("a.lua", &BREWERY.replace("coins + 5", "coins + 4"));
    yard.call("test a_test.lua").exits(0);
    assert_eq!(explore(&yard, "--budget 10k", 0), [Value::Null; 0]);
}

#[test]
fn neither_jobs_nor_memory_change_the_findings() {
    let yard = Yard::with(&[("a.lua", &format!("{YARD}{BREWERY}"))]);
    let outcome = |flags| {
        let done = yard.call(&format!("explore a.lua --force --seed 5 --budget 15k --for 10 {flags}")).exits(1);
        [done.out, yard.read("findings/reached-gate.yaml"), yard.read("findings/broken-no-profit.yaml")]
    };
    assert_eq!(outcome("-j 1"), outcome("-j 3 --checkpoint-memory 1M"));
}

#[test]
fn the_summary_names_what_was_never_exercised() {
    let yard = Yard::with(&[("a.lua", &format!("{YARD}world:goal('fly', function() return hero.z > 1 end)"))]);
    yard.call("explore a.lua --budget 5k --for 5").exits(1).prints(&[
        "reached    \"gate\"",
        "unreached  \"fly\"",
        "handlers that never ran: a.lua:8\n",
        "signals that never came on: yard/bell\n",
        "rooms that were never entered: attic, well\n",
    ]);
}

#[test]
fn a_trap_is_a_dead_end_and_a_lost_game_is_not() {
    let flags = "--dead-ends --budget 40k --for 6";
    let yard = Yard::with(&[("a.lua", &format!("{YARD}{WELL}"))]);
    let found = explore(&yard, flags, 1);
    assert_eq!(events(&found), ["reached", "dead_end"]);
    yard.call(&shown(&found[1])).exits(0).prints(&["in well"]);
    yard.write("a.lua", &format!("{YARD}{}", WELL.replace("{ 1, 1 } end", "{ 1, 1 }; wait(1); world:finish() end")));
    assert_eq!(events(&explore(&yard, flags, 0)), ["reached"]);
}

#[test]
fn a_dead_end_tells_what_was_done_and_what_is_out_of_reach() {
    let script = "local spent, gate = world:switch('spent'), world:switch('gate')
        world:key('a', function() spent.active = true end)
        world:key('b', function() gate.active = gate.active or not spent.active end)
        world:goal('out', function() return gate.active end)";
    let yard = Yard::with(&[("a.lua", script)]);
    let call = "explore a.lua --force --dead-ends --budget 40k --for 6";
    let said = ["on the way there: spent came on\n", "in none from there: gate came on\n"];
    let text = yard.call(call).exits(1).prints(&said).out;
    let why = text.lines().find_map(|line| line.strip_prefix("  ruleyard why")).unwrap();
    yard.call(&format!("why {why}")).exits(0).prints(&["key a was pressed"]);
    yard.call("why a.lua out").exits(1).complains(&["is a goal"]);

    yard.write("a.lua", &script.replace("not spent.active", "true"));
    yard.call(call).exits(0).prints(&["No dead end was found in", "dead-end-out.yaml is from an earlier search"]);
}

#[test]
fn errors_and_limits_are_findings_once_for_each_line_and_the_search_goes_on() {
    let script = "local n = 0
world:key('a', function() n = n + 1; error('a ' .. n) end)
world:key('b', function()
  while n == 2 do
    n = n + 0
  end
end)
world:on('click', function(point) if point.x > 1 then n = -1 end end)
world:after(9, function() error('late') end)
world:goal('clicked', function() return n < 0 end)";
    let yard = Yard::with(&[("a.lua", script)]);
    let found = explore(&yard, "--budget 60k --for 10 --time-limit 0.05", 1);
    assert_eq!(events(&found), ["error", "error", "error", "reached"]);
    for (finding, (said, inputs)) in found.iter().zip([("a 1", 1), ("time limit", 3), ("late", 0)]) {
        assert!(finding["message"].as_str().unwrap().contains(said) && finding.get("name").is_none(), "{finding}");
        assert_eq!(entries(&yard, finding).len(), inputs);
        yard.call(&format!("{} --time-limit 0.05", shown(finding))).exits(1).complains(&[said]);
    }
}

#[test]
fn a_hint_shows_what_nothing_else_does() {
    // A task's own locals cannot be read, so only the hint tells one step of the code from the next.
    let script = "local keys = {}
for key in ('abcdef'):gmatch('.') do keys[key] = world:key(key) end
local lock = coroutine.wrap(function(key)
  local right = 0
  while true do
    if key and right < 9 then right = key == ('cafebabed'):sub(right + 1, right + 1) and right + 1 or 0 end
    key = coroutine.yield(right)
  end
end)
for key, signal in pairs(keys) do signal:on('press', function() lock(key) end) end
world:goal('open', function() return lock() == 9 end)
";
    let yard = Yard::with(&[("a.lua", &format!("{script}world:progress(function() return {{ lock() }} end)"))]);
    assert_eq!(entries(&yard, &explore(&yard, "--budget 40k", 0)[0]).len(), 9);
}

#[test]
fn a_machines_states_are_told_apart_and_those_never_entered_are_named() {
    let script = "local keys, states = {}, {}
for key in ('abcdef'):gmatch('.') do keys[key] = world:key(key) end
for i = 1, 8 do
  states['s' .. i] = function(state)
    for key, signal in pairs(keys) do state:when(signal, key == ('decafbad'):sub(i, i) and 's' .. i + 1 or 's1') end
  end
end
states.s9 = function() end
states.unused = function() end
local lock = world:machine('lock', { start = 's1', states = states })
world:goal('open', function() return lock.state == 's9' end)";
    let done = Yard::with(&[("a.lua", script)]).call("explore a.lua --budget 40k");
    done.exits(0).prints(&["after 8 inputs", "handlers that never ran: a.lua:9\n"]);
}

#[test]
fn nothing_is_replaced_unasked_and_wrong_requests_are_refused() {
    let yard = Yard::with(&[
        ("a.lua", BREWERY),
        ("still.lua", "world:object('rock')"),
        ("findings/broken-no-profit.yaml", "mine"),
    ]);
    yard.call("explore still.lua").exits(1).complains(&["nothing to try"]);
    for (flags, said) in
        [("", "exists already"), ("--out a.lua/x", "not a folder"), ("--for 0", "no time"), ("--budget 0", "from 1")]
    {
        yard.call(&format!("explore a.lua {flags}")).exits(2).complains(&[said]);
    }
    assert_eq!(yard.read("findings/broken-no-profit.yaml"), "mine");
    yard.write("a.lua", "world:key('a'); world:on('start', function() error('at once') end)");
    assert_eq!(explore(&yard, "--budget 1", 1)[0]["tick"], 0);
}
