//! Through handlers, waits and conditions, and who changed a value.

use super::*;

#[test]
fn the_statement_that_changed_a_value_is_named_however_it_is_written() {
    let mut session = run(
        "local hero, count = world:object('hero', { data = { bag = {} } }), 0
        local function seven()
          return 7
        end
        world:after(1, function()
          count = seven()
          total = math.max(1, 2); hero:damage(0)
          table.insert(hero.data.bag, 'key')
          coroutine.wrap(function()
            hero.data.mood = 'sly'
          end)()
          hero.radius = 2
          late = wait_for(hero, 'death', 1); hero:move_to({ 99, 0 }, { speed = 1 })
          count, hero.radius = 7, 2
        end)",
        "",
    );
    for (what, link) in [
        ("count", "30 write 6"),
        ("total", "30 write 7"),
        ("hero.data.bag", "30 write 8"),
        ("hero.data.bag[1]", "30 write 8"),
        ("hero.data['mood']", "30 write 10"),
        ("hero.radius", "30 write 12"),
        ("late", "60 write 13"),
        ("hero.order", "60 call 13"),
    ] {
        assert_eq!(session.why(what), format!("{link}, 0 declared 5"), "{what}");
    }
    assert_eq!(session.why_in_words("total")[0], "game.lua:7 total = math.max(1, 2); total: nil → 2");
}

#[test]
fn until_picks_the_last_change_by_then_and_a_thing_comes_before_a_variable() {
    let mut session = run(
        "local n, lever = 0, 0
        world:every(1, function() n = n + 1; lever = n end)
        world:switch('lever')",
        "",
    );
    assert_eq!(
        [session.why_until("n", 89), session.why_until("n", 90)],
        ["60 write 2, 0 declared 2", "90 write 2, 0 declared 2"]
    );
    assert_eq!(session.why("lever"), "150 state lever, 0 declared 3");
}

#[test]
fn a_local_of_a_prefab_leads_back_through_its_spawn() {
    let mut session = run(
        "world:prefab('boss', function(self)
          local phase = 1
          self:task(function() wait(1); phase = 2 end)
        end)
        world:key('a', function() world:spawn('boss') end)",
        "{at: 1, key: a}, {at: 1.5, key: a}",
    );
    assert_eq!(session.why("phase"), "75 write 3, 45 call 3, 45 spawn boss@2, 45 call 5, 45 key");
}

#[test]
fn a_condition_is_a_cause_of_what_it_decides_and_of_nothing_else() {
    let mut session = run(
        "local a, b, c = world:switch('a'), world:switch('b'), world:switch('c')
        world:key('a', function() a.active = true end)
        world:key('b', function() b.active = true end)
        world:key('c', function() c.active = true end)
        world:every(4, function()
          if not c.active then return end
          if a.active then log('first') end
          for _, switch in ipairs { a, b } do
            if switch.active then
              log('second')
            end
          end
        end)",
        "{at: 1, key: a}, {at: 2, key: b}, {at: 3, key: c}",
    );
    let c = "90 rise c, 90 write 4, 90 key";
    assert_eq!(session.why("log:first"), format!("120 log 7, {c}, 30 rise a, 30 write 2, 30 key, 0 declared 5"));
    assert_eq!(session.why("log:second"), format!("120 log 10, {c}, 60 rise b, 60 write 3, 60 key, 0 declared 5"));
}

#[test]
fn a_wait_adds_what_ended_it_and_each_round_of_a_loop_stands_by_itself() {
    let mut session = run(
        "local ready, key = world:switch('ready'), world:key('b')
        world:key('a', function() ready.active = true end)
        world:task(function()
          wait_until(function() return ready.active end)
          while true do
            wait_for(key, 'press')
            wait(0.5)
            log('go')
          end
        end)",
        "{at: 1, key: a}, {at: 2, key: b}, {at: 3, key: b}",
    );
    assert_eq!(session.why("log:go"), "105 log 8, 90 key, 30 rise ready, 30 write 2, 30 key, 0 declared 3");
}

#[test]
fn a_chain_ends_in_a_click_the_console_the_start_or_a_save() {
    let text = "local hero, speed = world:object('hero'), 1
        world:on('click', function() error('ouch') end)
        world:on('start', function() hero.yaw = 1 end)
        world:every(1, function() hero.x = speed * world.time end)";
    let mut session = run(text, "{at: 1, click: [1, 1]}, {at: 2, lua: 'speed = 2; world:get(\"hero\").drag = 1'}");
    assert_eq!(session.why("error:ouch"), "30 error 2, 30 click");
    assert_eq!(session.why("hero.yaw"), "0 write 3, 0 start");
    assert_eq!([session.why("speed"), session.why("hero.drag")], ["60 write, 60 lua", "60 write hero, 60 lua"]);

    session.save(ReloadMode::Keep, &text.replace("'), 1", "'), 5").replace("speed *", "1 + speed *"));
    session.save(ReloadMode::Keep, "not Lua");
    session.run_to(180);
    assert_eq!(session.why("speed"), "150 change, 150 reload");
    assert!(session.why("hero.x").starts_with("180 write 4, 150 reload"));
}

#[test]
fn a_loop_that_feeds_itself_is_counted_and_still_ends_at_its_origin() {
    let mut session = run(
        "local function again() log('round'); world:after(0, again) end
        world:key('a', function() again() end)",
        "{at: 1, key: a}",
    );
    session.run_to(2030);
    let words = session.why_in_words("log:round");
    assert_eq!(words[2..], ["game.lua:1 world:after(0, again); and 1998 times before", "key a was pressed"]);
}

#[test]
fn the_end_of_a_run_is_the_call_that_finished_it() {
    let mut session = run("world:key('q', function() world:finish {} end)", "{at: 1, key: q}");
    assert_eq!(session.why("world:finish"), "30 call 1, 30 key");
}
