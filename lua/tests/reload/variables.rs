use crate::{Run, assert_saves_change_nothing};

const SCORE: &str = "
local score = 0
local gain = 1
world:every(1, function() score = score + gain; log('old', score) end)";

#[test]
fn a_local_keeps_its_value_under_new_code() {
    let mut run = Run::new(SCORE);
    assert_eq!(run.wait(2.5).edit("'old'", "'new'").changed, ["the code of schedule"]);
    assert_eq!(run.wait(1.5).logged(), "old 1, old 2, new 3, new 4");
}

#[test]
fn an_edited_local_takes_its_new_value_and_the_lost_one_is_told() {
    let mut run = Run::new(SCORE);
    let changes = run.wait(2.5).edit("score = 0", "score = 100");
    assert_eq!((changes.changed, changes.dropped), (vec!["score 0 → 100".into()], vec!["score was 2".into()]));
    assert_eq!(run.wait(1.0).logged(), "old 1, old 2, old 101");
}

#[test]
fn the_baseline_is_what_was_declared_and_not_what_was_merged() {
    let mut run = Run::new(SCORE);
    run.wait(1.0).edit("gain = 1", "gain = 10");
    run.wait(1.0).edit("'old'", "'new'");
    run.wait(1.0).edit("gain = 10", "gain = 1");
    assert_eq!(run.wait(1.0).logged(), "old 1, old 11, new 21, new 22");
}

#[test]
fn a_failed_save_leaves_no_trace_in_globals_or_libraries() {
    let mut run = Run::new("kept = 1\nworld:every(1, function() log(kept, string.shout, ('a'):upper()) end)");
    let problem = run
        .try_edit("kept = 1", "kept = 2; string.shout = 3; string.upper = nil; log('no')\nerror('boom')")
        .unwrap_err();
    assert_eq!((problem.place().unwrap(), problem.message), ("main.lua:2".into(), "boom".into()));
    assert_eq!(run.wait(1.0).logged(), "1 nil A");
}

#[test]
fn nested_tables_merge_and_keep_their_identity() {
    let mut run = Run::new(
        "stats = { hero = { hp = 10, speed = 2 }, gone = 1 }
        world:on('start', function() held = stats.hero; held.hp = 7; held.extra = true end)",
    );
    let changes = run.wait(0.1).edit("speed = 2 }, gone = 1", "speed = 3 }, fresh = 4");
    assert_eq!(run.ask("stats, held == stats.hero"), "{ fresh = 4, hero = { extra = true, hp = 7, speed = 3 } } true");
    assert_eq!(changes.changed, ["stats.fresh nil → 4", "stats.gone 1 → nil", "stats.hero.speed 2 → 3"]);
}

#[test]
fn tuning_and_modules_merge_like_the_rest() {
    let mut run = Run::with(&[
        (
            "main.lua",
            "local cfg, m = tuning { gain = 1 }, require 'lib.count'\nworld:every(1, function() log(m.add(cfg.gain)) end)",
        ),
        ("lib/count.lua", "local M, total = {}, 0\nfunction M.add(n) total = total + n; return total end\nreturn M"),
        ("main.yaml", "gain: 2"),
    ]);
    assert_eq!(run.wait(1.0).edit("gain: 2", "gain: 5").changed, ["cfg.gain 2 → 5"]);
    run.wait(1.0).edit("return total", "return -total");
    assert_eq!(run.wait(1.0).logged(), "2, 7, -12");
}

#[test]
fn a_function_is_replaced_wherever_play_has_put_it() {
    let mut run = Run::new(
        "local state
        local function chase() log('chase old') end
        local function idle() state = chase; held = { [chase] = chase } end
        state = idle
        world:every(1, function() state() end)",
    );
    run.wait(2.0).edit("chase old", "chase new");
    run.wait(1.0).ask("select(2, next(held))(), next(held)()");
    assert_eq!(run.logged(), "chase old, chase new, chase new, chase new");
}

#[test]
fn choosing_another_function_or_table_does_not_overwrite_the_first() {
    let mut run = Run::new(
        "easy, hard = { hp = 1 }, { hp = 9 }
        function walk() return 'walk' end
        function sprint() return 'sprint' end
        level, gait = easy, walk
        world:on('start', function() easy.hp, first = 2, walk end)",
    );
    run.wait(0.1).edit("= easy, walk", "= hard, sprint");
    assert_eq!(run.ask("easy.hp, hard.hp, level == hard, gait(), first()"), "2 9 true sprint walk");
}

#[test]
fn objects_of_a_class_get_its_new_methods() {
    let mut run = Run::new(
        "local Pet = {}
        Pet.__index = Pet
        function Pet:say() return 'old ' .. self.age end
        declared = setmetatable({ age = 1 }, Pet)
        world:on('start', function() declared.age = 2; played = setmetatable({ age = 3 }, Pet) end)",
    );
    run.wait(0.1).edit("'old '", "'new '");
    assert_eq!(run.ask("declared:say(), played:say()"), "new 2 new 3");
}

#[test]
fn locals_of_one_name_follow_their_own_things() {
    let mut run = Run::new(
        "for _, name in ipairs { 'a', 'bb' } do
          local n = 0
          world:object(name):every(1, function() n = n + #name; log(name, n) end)
        end",
    );
    run.wait(1.0).edit("'a', 'bb'", "'ccc', 'bb', 'a'");
    assert_eq!(run.wait(1.0).logged(), "a 1, bb 2, a 2, bb 4, ccc 3");
}

#[test]
fn a_local_that_one_save_drops_comes_back_with_the_next() {
    let handler = "world:every(1, function() score = score + gain; log('old', score) end)";
    let mut run = Run::new(SCORE);
    run.wait(2.0).edit(handler, "-- resting");
    run.wait(2.0).edit("-- resting", handler);
    assert_eq!(run.wait(1.0).logged(), "old 1, old 2, old 3");
}

#[test]
fn data_merges_and_handles_keep_their_identity() {
    let mut run = Run::new(
        "local a = world:object('a', { data = { hp = 5, kind = 'x' } })
        local b = world:object('b')
        seen = { [a] = 0 }
        world:every(1, function() a.data.hp = a.data.hp - 1; b.data.n = 1; seen[a] = seen[a] + 1; held = a end)",
    );
    run.wait(2.0).edit("kind = 'x'", "kind = 'y'");
    run.edit("world:object('b')", "world:object('b', { data = { m = 2 } })");
    let asked = run.wait(1.0).ask("held == world:get 'a', held.data, world:get('b').data, seen[held]");
    assert_eq!(asked, r#"true { hp = 2, kind = "y" } { m = 2, n = 1 } 3"#);
}

#[test]
fn a_waiting_handler_finishes_on_old_code_and_a_closure_of_play_takes_the_new() {
    let mut run = Run::new(
        "local coins = 0
        world:on('start', function()
          world:after(2, function()
            coins = coins + 1; log('late old', coins)
          end)
          wait(3)
          log('waited old', coins)
        end)
        world:every(1, function() coins = coins + 10 end)",
    );
    assert_eq!(run.wait(1.0).edit("coins + 10", "coins + 100").stale, 0);
    assert_eq!(run.edit(" old'", " new'").stale, 1);
    assert_eq!(run.wait(2.0).logged(), "late new 111, waited old 111");
}

#[test]
fn a_new_draw_while_declaring_does_not_shift_the_others() {
    let mut run = Run::new("-- first\nplaces = {}\nfor i = 1, 3 do places[i] = math.random(1000) end");
    let before = run.ask("places");
    assert_eq!(run.edit("-- first", "local _ = math.random()").changed, [""; 0]);
    assert_eq!(run.ask("places"), before);
}

#[test]
fn a_top_level_log_line_is_told_once() {
    let mut run = Run::new(
        "log('hello')\nworld:on('reload', function() log('again') end)\nworld:on('start', function() log('start') end)",
    );
    run.wait(0.1).edit("log('hello')", "log('hello'); log('news')");
    assert_eq!(run.logged(), "hello, start, news, again");
}

#[test]
fn unchanged_text_changes_no_kind_of_value() {
    assert_saves_change_nothing(
        "local ring, nan, place, words = {}, 0 / 0, vec(1, 2), ('a b c d e f g h'):gmatch('%a')
        ring.next, ring[ring], ring[true] = ring, { n = 0 }, 1.0
        local numbers = coroutine.wrap(function() for i = 1, math.huge do coroutine.yield(i) end end)
        local decay = world:param({ decay = { rate = 1 } }).decay
        local c2a, floor = require 'ruleyard.c2a', math.floor
        function string.twice(text) return text .. text end
        world:every(0.5, function()
          ring[ring].n, nan, place = ring[ring].n + 1, 1, place * 2
          log(ring[ring].n, nan, place, words(), numbers(), decay.rate, ('a'):twice(), floor(math.random(99)), c2a.parse(''))
        end)",
        3,
    );
}

#[test]
fn a_task_runs_on_through_edits_beside_its_code_and_sees_an_edited_constant() {
    let mut run = Run::new(
        "local gain <const> = 1
        world:object('o', { radius = 1 }):task(function() -- counts
          for n = 1, 9 do log(n * gain) wait(1) end
        end) local after = 1",
    );
    run.wait(0.5);
    for (old, new) in
        [("radius = 1", "radius = 2"), ("counts", "adds"), ("after = 1", "after = 2"), ("> = 1", "> = 10")]
    {
        assert_eq!(run.edit(old, new).stale, 0);
        run.wait(1.0);
    }
    assert_eq!(run.logged(), "1, 2, 3, 4, 50");
    assert!(run.try_edit("local after", "gain").unwrap_err().message.contains("const"));
}

#[test]
fn unchanged_text_changes_no_kind_of_key() {
    assert_saves_change_nothing(
        "local quests, left, listeners = {}, {}, {}
        for i = 1, 3 do quests[{ number = i }], left[vec(i // 2, 0)] = true, { n = 9 + i } end
        local function first() log('first', first) end
        listeners[first] = 1
        world:prefab('seeker', function(self)
          local seen = { [{ 'a' }] = 0, [vec(1, 1)] = 0 }
          self:every(0.5, function() for key, n in pairs(seen) do seen[key] = n + 1; log(key, n) end end)
        end)
        world:on('start', function() listeners[function() log('second') end] = 2; world:spawn('seeker') end)
        world:every(0.5, function()
          local quest = next(quests)
          if quest then quests[quest] = nil; log(quest.number) end
          for place, count in pairs(left) do count.n = count.n - 1; log(place, count.n) end
          for listener in pairs(listeners) do listener() end
        end)",
        3,
    );
}
