use crate::formats::files::Files;
use crate::host::{Host, Setup};

fn warnings(files: &[(&str, &str)]) -> Vec<String> {
    let files = Files::in_memory("main.lua", files.iter().map(|&(name, text)| (name.into(), text.into())));
    let warnings = Host::load(Setup::new(files)).unwrap().warnings();
    warnings.iter().map(|warning| format!("{}: {}", warning.place().unwrap(), warning.summary())).collect()
}

/// The script has one warning, on its last line.
#[track_caller]
fn warns(script: &str, text: &str) {
    let found = warnings(&[("main.lua", script)]);
    let place = format!("main.lua:{}:", script.lines().count());
    assert!(found.len() == 1 && found[0].starts_with(&place) && found[0].contains(text), "{script}\n{found:#?}");
}

#[track_caller]
fn passes(script: &str) {
    assert_eq!(warnings(&[("main.lua", script)]), [""; 0], "{script}");
}

#[test]
fn a_global_that_nothing_sets() {
    warns("score = 0\nworld:every(1, function() log(scroe, scroe) end)", "did you mean `score`?");
    warns("local function early() return late end local late = 1", "only below its declaration");
    passes("function a() total = (total or 0) + math.pi end local b = function(x) return x, _VERSION end");
    passes("_G['made' .. 1] = 1 function a() _G.later = made1 return later end");
    passes("local function boxed(_ENV) return function() return anything end end");
    passes("local function boxed(_ENV) return anything end -- nothing, 'nor this'");
}

#[test]
fn globals_are_followed_in_modules_and_past_long_names_many_constants_and_many_lines() {
    let module = "shared = nil\nreturn function() return shared, lost end";
    let found = warnings(&[("main.lua", "require 'extra' log(shared)"), ("extra.lua", module)]);
    assert!(found.len() == 1 && found[0].starts_with("extra.lua:2: the global `lost`"), "{found:?}");

    let long = "a_very_long_name".repeat(3);
    let constants = (0..300).fold(String::new(), |text, n| format!("{text}log('{n}')\n"));
    passes(&format!("function a() {long} = f(1) {constants} far = 1 end function f() return far, {long} end"));
    warns(&format!("function a() {constants}{} return far end", "\n".repeat(200)), "`far`");
}

const PAIR: &str = "local a, b = world:object 'a', world:object 'b'";

#[test]
fn a_sensor_that_no_tag_matches_gets_the_likely_fix() {
    for (tag, sensor, help) in [
        ("label = 'gold'", "label = 'Gold'", "only in letter case"),
        ("label = 'gold'", "label = 'glod'", "did you mean the label \"gold\"?"),
        ("label = 'gold', color = 'red'", "label = 'gold'", "with that label are red"),
        ("label = 'gold'", "", "a green tag with the label \"gold\""),
        ("", "colour = 'Red'", "there is no red tag"),
    ] {
        warns(&format!("{PAIR} a:tag {{ {tag} }}\nfor _ = 1, 3 do b:sensor {{ {sensor} }} end"), help);
        let prefabs = format!(
            "world:prefab('a', function(a) a:tag('t', {{ {tag} }}) end)
            world:prefab('b', function(b) return b:sensor {{ {sensor} }} end)"
        );
        warns(&prefabs, help);
    }
    warns(&format!("{PAIR} local chip = a:chip() chip:tag()\nchip:sensor()"), "own chip");
}

#[test]
fn a_tag_that_play_may_make_is_a_match() {
    for call in
        ["tag()", "tag 't'", "tag { color = 'Green', offset = { 1, 2 } }", "tag { label = x }", "tag(x)", "tag(x())"]
    {
        passes(&format!("{PAIR} b:sensor() function later(x) a:{call} end"));
    }
    passes(&format!("{PAIR} b:sensor {{ color = 'red' }} function later(x) a:tag(x or {{}}) end"));
    warns(&format!("{PAIR} function later(x) a:tag {{ color = 'red', label = x }} end\nb:sensor()"), "no green tag");
}

#[test]
fn a_portal_that_nothing_links() {
    let room = "local room = world:room 'hall' local exit = room:portal 'exit'";
    warns(room, "portal \"hall/exit\" leads nowhere");
    passes(&format!("{room} room:portal('in', {{ to = exit, one_way = true }})"));
    passes(&format!("{room} world:key('a', function() exit.to = exit end)"));
}

#[test]
fn armor_rows_that_can_never_run() {
    let armor = |options: &str| format!("world:object('a'):armor {{ {options} }}");
    warns(&armor("rules = 'fire|C5,>10,*2'"), "past `>10`");
    warns(&armor("rules = '*|$1,*0', consumables = { 3 }"), "past `$1`");
    warns(&armor("rules = 'Z|0|*|*2'"), "give the armor a `size`");
    warns(&armor("rules = 'Z|5,6|*|*2', size = { 1, 1, 1 }"), "zone 6");
    warns(&format!("function later() {} end", armor("rules = '*|%0,*2'")), "past `%0`");
    warns(&format!("local function make() {} end make()", armor("rules = '*|%0,*2'")), "past `%0`");
    warns(&format!("function later() {} end", armor("rules = 'fyre|*2'")), "`fire`");
    passes(&(armor("rules = 'Z|0|*|*2'") + " function hit(a) a:damage(1, { zone = 0 }) end"));
}

#[test]
fn an_agent_in_a_wall() {
    warns("world:room('cell', { map = '.#' }):object('a', { agent = true, pos = { 1.5, 0.5 } })", "in a wall");
}

#[test]
fn an_agent_left_out_of_the_rooms() {
    let script = "local hall = world:room 'hall'\nlocal hero = world:object('hero', { agent = true })";
    warns(script, "give it room = \"hall\"");
    passes(&format!("{script} world:on('start', function() hero.room = hall end)"));
    passes(&format!("{script} world:object 'company'"));
}

#[test]
fn an_impact_above_the_cap() {
    warns("world:object('shell', { impact = { amount = 300 } })", "is 300, but is capped at 100");
    let prefab = "world:prefab('shell', { impact = { amount = 300 } })";
    assert!(warnings(&[("main.lua", prefab)])[0].starts_with("main.lua: the impact of prefab \"shell\" is 300"));
    passes(&format!("{prefab} world:configure {{ max_impact = 300 }}"));
}

#[test]
fn a_modifier_that_no_stat_is_named_for() {
    warns("world:object():stat('speed')\nworld:object():modify('sped', { mul = 2 })", "did you mean `speed`?");
    warns("world:effect('slow', function(slow) slow:modify('speed', { mul = 0.5 }) end)", "no stat has that name");
    passes("world:prefab('imp', function(imp) imp:stat('speed') end) world:object():modify('speed', { add = 1 })");
    passes("function give(to, name) to:stat(name) end world:object():modify('luck', { add = 1 })");
    passes("function rename(form) form:modify('title', { text = 'new' }) end");
}

#[test]
fn an_immunity_to_no_effect() {
    warns("world:effect('stun', { group = 'control' })\nworld:effect('ward', { immune = { 'contrl' } })", "`control`?");
    passes("world:effect('ward', { immune = { 'stun', 'control' } }) world:effect('stun', { group = 'control' })");
    passes("world:effect('ward', { immune = { 'hex' } }) world:after(1, function() world:effect('hex') end)");
}

#[test]
fn a_transition_to_no_state() {
    let machine = "world:machine { start = 'rest', states = { rest = function(s) s:when(true, 'rets') end } }";
    warns(machine, "did you mean `rest`?");
    passes(&machine.replace("rets", "rest"));
    passes(&format!("{machine} world:after(1, function() world:machine(more) end) more = nil"));
}
