use crate::live::Live;
use crate::yard::Yard;

const DOOR: &str = "world:object('door')\ntest('inline', function() end)";
const DOOR_TEST: &str = "\
test('The first removes it', function() world:get('door'):destroy() step() end)
test('the second still has it', function() assert(world:get('door').alive) end)";

#[test]
fn each_test_in_a_folder_runs_once_in_a_fresh_world_and_in_order() {
    let yard = Yard::with(&[
        ("a/door.lua", DOOR),
        ("a/door_test.lua", DOOR_TEST),
        ("a/module.lua", "error('no scenario')"),
        (".hidden/x_test.lua", "error('hidden')"),
    ]);
    let expected = "\
a/door.lua
  ok    inline
a/door_test.lua
  ok    The first removes it
  ok    the second still has it

3 passed, 0 failed
";
    for call in ["test", "test --jobs 1 a", "test --jobs 3 a a/door.lua ./a"] {
        assert_eq!(yard.call(call).exits(0).out, expected, "{call}");
    }
}

#[test]
fn a_scenario_without_tests_of_its_own_stands_for_its_test_file() {
    let yard = Yard::with(&[("door.lua", "world:object('door')"), ("door_test.lua", DOOR_TEST)]);
    yard.call("test door.lua").exits(0).prints(&["2 passed, 0 failed"]);
}

#[test]
fn a_failure_shows_the_line_both_values_the_tick_and_the_last_events() {
    let test = "test('sums', function()\n  for i = 1, 20 do step() log('beat', i) end\n  assert.equal(111, 222)\nend)";
    let done = Yard::with(&[("x/a.lua", test)]).call("test").exits(1);
    let done = done.prints(&["x/a.lua:3", "assert.equal(111, 222)", "tick 20", "seed 0", "beat 11", "beat 20"]);
    assert!(!done.out.contains("beat 10") && done.out.ends_with("\n0 passed, 1 failed\n"), "{}", done.out);
    assert_eq!(done.out.matches("222").count(), 2);
}

#[test]
fn a_filter_picks_tests_but_hides_no_broken_file() {
    let yard = Yard::with(&[("door.lua", DOOR), ("door_test.lua", DOOR_TEST)]);
    yard.call("test --filter THE").exits(0).prints(&["2 passed, 0 failed"]);
    yard.call("test --filter nothing").exits(1).prints(&["0 passed, 0 failed"]).complains(&["`nothing`"]);
    yard.write("broken_test.lua", "test(");
    yard.call("test --filter inline").exits(1).prints(&["broken_test.lua:1", "1 passed, 1 failed"]);
}

#[test]
fn no_tests_is_a_failure_and_a_missing_path_a_wrong_call() {
    let yard = Yard::with(&[("a.lua", "")]);
    yard.call("test").exits(1).complains(&["no tests"]);
    yard.call("test a.lua").exits(1).complains(&["no tests"]);
    yard.call("test gone").exits(2).complains(&["gone"]);
}

#[test]
fn the_seed_is_the_flags_or_the_scenarios_or_zero() {
    let yard = Yard::with(&[("a.lua", "test('a', error)"), ("b.lua", "world:configure { seed = 5 } test('b', error)")]);
    yard.call("test a.lua").prints(&["seed 0"]);
    yard.call("test b.lua").prints(&["seed 5"]);
    yard.call("test b.lua --seed 9").prints(&["seed 9"]);
}

#[test]
fn a_junit_report_is_sound_xml_whatever_the_tests_say() {
    let tests = r#"test("<a> & \"b\"\27[2J\u{ffff}", function() error("]]>\0") end) test("fine", function() end)"#;
    let yard = Yard::with(&[("a.lua", tests), ("report.xml", "old")]);
    assert!(!yard.call("test --junit report.xml").exits(1).out.contains(['\x1b', '\0']));
    let text = yard.read("report.xml");
    let report = roxmltree::Document::parse(&text).unwrap();
    let root = report.root_element();
    assert_eq!([root.attribute("tests"), root.attribute("failures")], [Some("2"), Some("1")]);
    let failure = report.descendants().find(|node| node.has_tag_name("failure")).unwrap();
    assert!(failure.parent().unwrap().attribute("name").unwrap().starts_with("<a> & \"b\""));
    assert!(failure.text().unwrap().contains("a.lua:1"));
}

#[test]
fn a_junit_report_tells_every_test_apart() {
    let tests = "for _, name in ipairs { 'x', 'x', 'x (2)' } do test(name, function() end) end";
    let yard = Yard::with(&[("levels/v1.2_test.lua", tests)]);
    yard.call("test --junit report.xml").exits(0);
    let text = yard.read("report.xml");
    let report = roxmltree::Document::parse(&text).unwrap();
    let cases: Vec<_> =
        report.descendants().filter_map(|it| it.attribute("classname").zip(it.attribute("name"))).collect();
    assert_eq!(cases, ["x", "x (2)", "x (2) (2)"].map(|name| ("levels.v1_2_test", name)));
}

#[test]
fn a_junit_report_never_replaces_what_the_tests_read() {
    let late = "test('reads', function() data('late.json') end)";
    let yard = Yard::with(&[("a.lua", late), ("b.lua", ""), ("late.json", "[1]")]);
    yard.call("test --junit a.lua b.lua").exits(2);
    yard.call("test --junit late.json").exits(2);
    assert_eq!([yard.read("a.lua"), yard.read("late.json")], [late, "[1]"]);
}

#[test]
fn watch_runs_again_for_a_save_and_for_a_new_file() {
    let yard =
        Yard::with(&[("a.lua", "test('a', function() assert(require 'fact' == 1) end)"), ("fact.lua", "return 1")]);
    let mut live = Live::start(yard.command("test --watch"));
    assert_eq!(live.see(" passed, "), "1 passed, 0 failed");
    yard.write("fact.lua", "return 2");
    assert_eq!(live.see(" passed, "), "0 passed, 1 failed");
    yard.write("b_test.lua", "test('b', function() end)");
    assert_eq!(live.see(" passed, "), "1 passed, 1 failed");
}

#[test]
fn one_wait_may_last_days_but_many_short_ones_may_not() {
    let script = "world:configure { rate = 0.1 }
        test('a day', function() wait(86400); wait(60); assert.near(86460, world.time) end)
        test('for ever', function() while true do wait(100) end end)
        test('an age', function() wait(1e9) end)";
    let done = Yard::with(&[("a.lua", script)]).call("test a.lua").exits(1);
    done.prints(&["1 passed, 2 failed", "after a simulated hour", "past 10 million ticks"]);
}
