use crate::yard::Yard;

const SLIP: &str = "world:object('key'):tag { label = 'gold' }\nworld:object('door'):sensor { label = 'Gold' }";

#[test]
fn a_prefab_that_comes_after_its_map_is_warned_of() {
    let map =
        "<map width='2' height='2' tilewidth='8' tileheight='8'><objectgroup><object type='orc'/></objectgroup></map>";
    let late = "world:tiled('cave.tmx')\nworld:prefab('orc')\nworld:prefab('imp')";
    let early = "world:prefab('orc')\nworld:tiled('cave.tmx')";
    let yard = Yard::with(&[("cave.tmx", map), ("late.lua", late), ("early.lua", early)]);
    yard.call("check --strict late.lua").exits(1).complains(&["late.lua:2", "cave.tmx"]).prints(&["1 warning"]);
    yard.call("run late.lua --headless --ticks 1").exits(0).prints(&["late.lua:2", "cave.tmx"]);
    yard.call("check --strict early.lua").exits(0);
}

#[test]
fn check_runs_nothing() {
    let yard = Yard::with(&[("a.lua", "world:on('start', function() error('ran') end)")]);
    assert_eq!(yard.call("check a.lua").exits(0).out, "a.lua: ok\n");
}

#[test]
fn a_warning_fails_only_when_strict() {
    let yard = Yard::with(&[("level/slip.lua", SLIP)]);
    yard.call("check level/slip.lua").exits(0).prints(&["1 warning"]).complains(&["level/slip.lua:2", "gold"]);
    yard.call("check --strict level/slip.lua").exits(1);
}

#[test]
fn every_file_is_checked_and_the_worst_decides() {
    let yard = Yard::with(&[("bad.lua", "\nworld:object(1, 2"), ("good.lua", "")]);
    yard.call("check bad.lua good.lua").exits(1).prints(&["good.lua: ok"]).complains(&["bad.lua:2"]);
    yard.call("check gone.lua bad.lua").exits(2).complains(&["gone.lua", "bad.lua:2"]);
}

#[test]
fn a_test_file_is_checked_with_its_scenario() {
    let yard = Yard::with(&[("a.lua", "world:object('door')"), ("a_test.lua", "world:get('door'):tag {}")]);
    yard.call("check a_test.lua").exits(0);
}
