//! `world:always`, `world:goal`, `world:progress` and `play`, outside `explore`.

use serde_json::Value;

use crate::yard::Yard;

const DICE: &str = "world:every(0.1, function() log(math.random(1000)) end)\n";

fn events(yard: &Yard, call: &str, name: &str) -> Vec<Value> {
    let out = yard.call(&format!("{call} --format json --seed 1")).out;
    out.lines()
        .map(|line| serde_json::from_str::<Value>(line).unwrap())
        .filter(|event| event["event"] == name)
        .collect()
}

#[test]
fn a_broken_rule_is_raised_once_until_it_holds_again() {
    let yard = Yard::with(&[("a.lua", "\nworld:always('calm', function() return world.tick % 10 < 7 end)")]);
    let errors = events(&yard, "run a.lua --ticks 20", "error");
    assert_eq!(errors.iter().map(|error| error["tick"].as_u64().unwrap()).collect::<Vec<_>>(), [7, 17]);
    yard.call("run a.lua --ticks 7 --quiet").exits(1).complains(&["the rule \"calm\" is broken", "a.lua:2"]);
    yard.call("run a.lua --ticks 6 --quiet").exits(0);
    yard.call("sweep a.lua").exits(1).prints(&["a.lua:2", "calm"]);
}

#[test]
fn a_rule_that_fails_or_forgets_to_answer_says_so_once() {
    for (body, said) in [("error('oops')", "oops"), ("", "gave nil"), ("wait(1)", "must answer at once")] {
        let yard = Yard::with(&[("a.lua", &format!("world:always('x', function() {body} end)"))]);
        assert_eq!(events(&yard, "run a.lua --ticks 9", "error").len(), 1, "{body}");
        yard.call("run a.lua --ticks 9 --quiet").exits(1).complains(&[said]);
    }
    Yard::with(&[("a.lua", "world:goal(function() end)")]).call("run a.lua").exits(1).complains(&["needs a name"]);
}

#[test]
fn rules_change_no_run_and_only_explore_asks_goals() {
    let ruled = format!(
        "world:always('a', function() return math.random() < 1 end)
        world:goal('b', function() log('asked') end)
        world:progress(function() error('asked') end)
        world:always('c', function() return false end):cancel()
        {DICE}"
    );
    let yard = Yard::with(&[("plain.lua", DICE), ("ruled.lua", &ruled)]);
    yard.call("run ruled.lua --for 1").exits(0);
    assert_eq!(events(&yard, "run ruled.lua --for 1", "end"), events(&yard, "run plain.lua --for 1", "end"));
}

#[test]
fn a_save_edits_adds_and_removes_rules() {
    let rule = |name: &str, last: u32| format!("world:always('{name}', function() return world.tick < {last} end)\n");
    let yard = Yard::with(&[
        ("a.lua", &(rule("edited", 40) + &rule("removed", 40))),
        ("b.lua", &(rule("added", 45) + &rule("edited", 50))),
        ("in.yaml", "[{ at: 1, reload: b.lua }]"),
    ]);
    let errors = events(&yard, "run a.lua --inputs in.yaml --for 2", "error");
    assert_eq!(errors.iter().map(|error| error["tick"].as_u64().unwrap()).collect::<Vec<_>>(), [45, 50]);
}

#[test]
fn play_feeds_a_file_as_run_does_and_counts_from_its_call() {
    let script = "
local ticks, hero = {}, world:object('hero')
hero:steer { speed = 3 }
world:key('a', function() ticks[#ticks + 1] = world.tick end)
world:on('click', function(point) ticks[#ticks + 1] = point.x end)
test('twice', function()
  play 'in.yaml'
  assert.equal(60, world.tick)
  assert.near(3, hero.x, 1e-6)
  play 'in.yaml'
  assert.same({ 1, 15, 7, 61, 75, 7 }, ticks)
end)";
    let inputs = "[{ at: 0, key: a }, { at: 0.5, key: a }, { at: 0.5, hold: right }, { at: 1.5, release: right }, { at: 2, click: [7, 0] }]";
    Yard::with(&[("a.lua", script), ("in.yaml", inputs)]).call("test a.lua").exits(0);
}

#[test]
fn play_refuses_what_it_cannot_feed() {
    for (code, said) in [
        ("play 'absent.yaml'", "there is no file `absent.yaml`"),
        ("play 'wrong.yaml'", "wrong.yaml:2"),
        ("play 'saves.yaml'", "cannot play a `reload`"),
        ("world:after(0, function() play 'wrong.yaml' end); step(2)", "cannot be used in a handler"),
    ] {
        let script = format!("test('t', function() {code} end)");
        let files = [
            ("a.lua", &*script),
            ("wrong.yaml", "- { at: 1, key: a }\n- { key: b }"),
            ("saves.yaml", "[{ at: 1, reload: a.lua }]"),
        ];
        Yard::with(&files).call("test a.lua").exits(1).prints(&[said]);
    }
}
