//! The wording of a save's report. `random.rs` holds it to what really changed.

use crate::Run;

#[test]
fn edits_of_a_class_are_named() {
    let mut run = Run::new(
        "local Beast, Bird = { legs = 4 }, { legs = 2 }
        kinds = { Beast, Bird }
        Orc = setmetatable({}, { __index = Beast })
        function Orc:greet() return 'ugh' end --",
    );
    assert_eq!(run.edit("ugh", "hello").changed, ["the code of Orc:greet"]);
    assert_eq!(run.edit("--", "function Orc:heal() end").changed, ["Orc.heal nil → Orc:heal"]);
    assert!(run.edit("= Beast }", "= Bird }").changed[0].starts_with("getmetatable(Orc).__index"));
}

#[test]
fn an_edit_that_play_cannot_get_is_listed_with_its_reason() {
    let mut run = Run::new(
        "world:configure { seed = 1 }
        state = { speed = 1 }
        world:on('start', function() state = { speed = 0 } end)
        world:after(0, function() log('old') end)",
    );
    run.wait(0.1);
    for (old, new, line) in [
        ("speed = 1", "speed = 9", "state.speed 1 → 9: play has replaced or dropped that table"),
        ("speed = 0", "speed = 5", "the code of the start handler of world: the run has started"),
        ("'old'", "'new'", "the code of schedule: it has ended, or play has destroyed it"),
        ("seed = 1", "seed = 2", "the seed 1 → 2: it takes effect at the next restart"),
    ] {
        let changes = run.edit(old, new);
        assert_eq!((changes.changed, changes.unapplied), (vec![], vec![line.to_owned()]));
    }
}

#[test]
fn one_edit_of_many_instances_is_one_line_in_brief_and_hides_no_other() {
    let mut run = Run::new(
        "world:prefab('creep', function(self) self:sensor('eye', { range = 3 }) end)
        world:prefab('boss', function(self) self:sensor('eye', { range = 3 }) end)
        world:on('start', function() for _ = 1, 300 do world:spawn('creep') end; world:spawn('boss') end)",
    );
    let changes = run.wait(0.1).edit("range = 3", "range = 4");
    let brief = &changes.in_brief().changed;
    assert_eq!(brief[2..], ["creep/eye range 3 → 4 (and 299 more like it)", "boss/eye range 3 → 4"]);
    // Two prefabs and 301 instances, of which 200 are listed.
    assert_eq!([&changes.changed[3], &changes.changed[200]], ["creep@2/eye range 3 → 4", "and 103 more"]);
}

#[test]
fn the_live_value_of_a_renamed_local_is_dropped() {
    let mut run = Run::new("local coins = 0\nworld:every(1, function() coins = coins + 5 end)");
    assert_eq!(run.wait(2.0).edit("coins", "gold").dropped, ["coins was 10"]);
}

#[test]
fn stale_code_is_named_by_file_and_line_for_as_long_as_it_runs() {
    let mut run = Run::new(
        "function nap() wait(1); log('old') end
        function spare() return 0 end
        function make(a, b) return function() return a end end
        for _ = 1, 2 do world:after(0, function() nap() end) end",
    );
    run.wait(0.1).ask("kept, made = spare, make(1, 2)");
    run.edit("old", "new");
    run.edit("return a end", "return a + b end");
    let changes = run.edit("function spare() return 0 end", "");
    assert_eq!(changes.stale, 4);
    assert_eq!(
        changes.stale_code.iter().map(ToString::to_string).collect::<Vec<_>>(),
        [
            "main.lua:1 nap (×2): it is in the middle of a wait",
            "main.lua:2 spare: it is no longer in the files",
            "main.lua:3 a function: its new code needs `b`, which it has not captured",
        ]
    );
    run.wait(1.0).ask("kept, made = nil");
    assert_eq!(run.edit("", "").stale, 0);
}
