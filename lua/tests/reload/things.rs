use crate::{Run, assert_saves_change_nothing};

#[test]
fn an_edited_option_takes_effect_and_the_rest_stay_as_played() {
    let mut run = Run::new("walker = world:object('walker', { vel = { 1, 0 }, radius = 1 })\nwalker.drag = 0");
    assert_eq!(run.wait(2.0).edit("radius = 1", "radius = 2").changed, ["walker radius 1 → 2"]);
    assert_eq!(run.ask("walker.radius, math.floor(walker.x + 0.5)"), "2.0 2");
    assert_eq!(run.edit(", radius = 2", ", pos = { 9, 9 }").dropped, ["walker pos was {2, 0}"]);
    assert_eq!(run.ask("walker.radius, walker.pos"), "0.5 vec(9, 9, 0)");
}

#[test]
fn a_timer_keeps_its_phase_when_its_period_is_edited() {
    let mut run = Run::new("world:every(1, function() log(world.tick) end)");
    run.wait(1.5).edit("every(1,", "every(2,");
    assert_eq!(run.wait(4.0).logged(), "30, 90, 150");
}

#[test]
fn unnamed_things_match_by_their_code_before_their_order() {
    let mut run = Run::new(
        "-- top\nworld:every(1, function() log('a', world.tick) end)\nworld:after(2, function() log('b') end)",
    );
    run.wait(0.5).edit("-- top", "world:every(1, function() log('c', world.tick) end)");
    assert_eq!(run.wait(1.5).logged(), "a 30, c 45, a 60, b");
}

#[test]
fn what_has_fired_once_does_not_fire_again_for_new_code() {
    let mut run =
        Run::new("world:after(1, function() log('old') end)\nworld:once('tick', function() log('once old') end)");
    run.wait(2.0).edit("old'", "new'");
    assert_eq!(run.wait(2.0).logged(), "once old, old");
}

#[test]
fn a_task_restarts_only_if_its_own_text_changed() {
    let mut run = Run::new(
        "local function say(n) log('say', n) end
        world:task(function()
          for n = 1, 9 do say(n); wait(1) end
        end)",
    );
    run.wait(1.5).edit("'say'", "'tell'");
    run.wait(1.0).edit("1, 9", "5, 9");
    assert_eq!(run.wait(1.5).logged(), "say 1, say 2, tell 3, tell 5, tell 6");
}

#[test]
fn what_play_destroyed_comes_back_only_if_its_declaration_changed() {
    let mut run = Run::new(
        "crate = world:object('crate', { radius = 1 })
        crate:tag('mark')
        world:on('start', function() crate:destroy() end)",
    );
    run.wait(0.5).edit("crate:tag('mark')", "crate:tag('mark'); eye = crate:sensor()");
    assert_eq!(run.wait(0.5).ask("crate.alive, eye.alive, eye.active, world:get 'crate'"), "false false false nil");
    run.edit("radius = 1", "radius = 2");
    assert_eq!(run.ask("crate.alive, crate:get('mark').alive, eye.alive"), "true true true");
}

#[test]
fn a_fixed_option_makes_the_thing_afresh_and_its_wires_follow() {
    let mut run = Run::new(
        "local post = world:object('post')
        post:tag { color = 'red' }
        eye = post:sensor('eye', { color = 'blue' })
        lamp = NOT(eye)
        local rises = 0
        eye:on('rise', function() rises = rises + 1; log('rise', rises) end)
        world:on('start', function() held = eye end)",
    );
    run.wait(0.5).edit("'blue'", "'red'");
    assert_eq!(run.wait(0.5).ask("eye.path, lamp.active, held == eye"), "post/eye false true");
    assert_eq!(run.logged(), "rise 1");
}

#[test]
fn gadgets_params_and_armor_keep_their_state() {
    let mut run = Run::new(
        "world:prefab('spark')
        local o = world:object('o')
        counter = o:counter { input = world:key('a'), target = 5 }
        timer = o:timer { duration = 10 }
        gun = o:emitter { prefab = 'spark', every = 1, total = 3 }
        heat = o:param { max = 10, decay = { delay = 5, rate = 1 } }
        armor = o:armor { max = 10, rules = 'fire|*2' }
        world:on('start', function() counter.count = 2; heat:bump(8); o:damage(300) end)",
    );
    run.wait(2.0).edit("target = 5", "target = 4");
    run.edit("duration = 10", "duration = 8");
    run.edit("total = 3", "total = 4");
    run.edit("rate = 1", "rate = 2");
    run.edit("max = 10, rules = 'fire|*2'", "max = 20, rules = 'fire|*3'");
    let asked = run.wait(4.0).ask(
        "counter.value, timer.value, #world:objects('spark'), heat.value, armor.points, armor:preview(1, { type = 5 })",
    );
    assert_eq!(asked, "0.5 0.75 4 6.0 7.0 3.0");
}

#[test]
fn a_patrol_goes_on_at_a_new_speed_and_takes_a_new_route() {
    let mut run = Run::new("guard = world:object('guard')\nguard:patrol({ { 10, 0 }, { 0, 0 } }, { speed = 1 })");
    run.wait(2.0).edit("speed = 1", "speed = 2");
    assert_eq!(run.wait(1.0).ask("guard.pos"), "vec(4, 0, 0)");
    run.edit("{ 10, 0 }", "{ 4, 10 }");
    assert_eq!(run.wait(1.0).ask("guard.pos"), "vec(4, 2, 0)");
}

#[test]
fn an_object_in_a_new_wall_or_a_lost_room_goes_back_to_its_declared_place() {
    let mut run = Run::new(
        "local hall = world:room('hall', { map = '.....' })
        attic = world:room('attic')
        player = hall:object('player', { pos = { 0.5, 0.5 } })",
    );
    run.ask("player.x = 3.5");
    assert_eq!(run.edit("'.....'", "'....#'").dropped, [""; 0]);
    assert_eq!(
        run.edit("'....#'", "'...##'").dropped,
        ["player went back to its declared place, since a wall is where it stood"]
    );
    run.ask("player.room = attic");
    assert_eq!(
        run.edit("attic = world:room('attic')", "").dropped,
        ["player went back to its declared place, since attic is gone"]
    );
    assert_eq!(run.wait(0.1).ask("player.room.name, player.x"), "hall 0.5");
}

#[test]
fn dropping_a_thing_runs_none_of_its_old_handlers_and_frees_what_was_attached() {
    let mut run = Run::new(
        "hat = world:object('hat')\nlocal bob = world:object('bob'); bob:on('destroy', print); hat:attach(bob)",
    );
    run.wait(0.1).edit("local bob = world:object('bob'); bob:on('destroy', print); hat:attach(bob)", "");
    assert_eq!(run.wait(0.1).ask("hat.alive, hat.parent, world:get 'bob'"), "true nil nil");
    assert_eq!(run.logs.len(), 0);
}

#[test]
fn new_things_may_name_each_other_in_any_order() {
    let mut run = Run::new("local a, b = world:room('a'), world:room('b')\n-- more");
    run.edit(
        "-- more",
        "door = a:portal('door', { to = 'b/door' }); b:portal('door')
        clock = world:timer { duration = 1 }; clock.reset_on = clock
        hat = world:object('hat', { pos = { 5, 5 } }); hat:attach(b:object('bob'), { offset = { 0, 0, 2 } })",
    );
    assert_eq!(run.wait(1.5).ask("door.to.to == door, clock.value, hat.room.name, hat.pos"), "true 0.5 b vec(0, 0, 2)");
}

#[test]
fn an_edit_that_clashes_with_a_live_value_wins() {
    let mut run = Run::new("eye = world:object():sensor { min_range = 1, range = 9 }");
    run.ask("eye.min_range = 8");
    run.edit("range = 9", "range = 3");
    assert_eq!(run.ask("eye.min_range, eye.range"), "1.0 3.0");
}

#[test]
fn unchanged_text_changes_no_kind_of_thing() {
    assert_saves_change_nothing(
        "world:configure { rate = 30, title = 'all' }
        world:moderate { limit = 1000, window = 1 }
        local a, b = world:room('a', { size = { 9, 9 }, gravity = 9 }), world:room('b', { map = '###\\n#.#\\n###' })
        a:portal { pos = { 8, 4 }, snap = true, to = b:portal { pos = { 1.2, 1.5 }, snap = true, width = 1 } }
        local dice = world:randomizer { outputs = 3, every = 0.2 }
        a:wall { from = { 5, 0 }, to = { 5, 9 }, open = dice:output(1) }
        local o = a:object { agent = true, pos = { 1, 4, 2 }, vel = { 3, 0 }, lifetime = 2.2 }
        o.y = 4.1
        o:object({ offset = { 1, 0 } }):face({ 0, 0 }, { rate = 1 })
        o:chip({ enable = world:delay { input = NOT(dice:output(2)), by = 0.3 } }):tag()
        a:object():sensor({ range = 50, portals = 1 }):on('enter', function(seen) log(seen.distance) end)
        world:every(0.3, function() log(math.random()) end):cancel()
        world:task(function() while true do log(math.random(), dice.selected); wait(0.4) end end)",
        3,
    );
}

#[test]
fn every_kind_of_value_that_an_edit_replaces_is_listed_and_no_other() {
    let mut run = Run::new(
        "local o = world:object('o', { glyph = 'a', health = 50 })
        o:armor { rules = 'fire|*0.50' }
        world:object('p', { health = 50 })
        world:param('heat', { decay = { rate = 1 } })",
    );
    assert_eq!(run.edit("0.50", "0.25").dropped, [""; 0]);
    run.ask("world:get('o').glyph = 'z'; world:get('p').max_health = 500; world:get('heat').decay = { rate = 7 }");
    assert_eq!(run.edit("'a'", "'b'").dropped, ["o glyph was \"z\""]);
    assert_eq!(run.edit("'p', { health = 50", "'p', { health = 60").dropped, ["p max_health was 500"]);
    assert!(run.edit("rate = 1", "rate = 2").dropped[0].contains("rate = 7"));
}

#[test]
fn rows_added_below_a_map_carry_the_player_from_where_they_stood() {
    let mut run =
        Run::new(r"local r = world:room('r', { map = 'P...\n....' }); r:object('me', { pos = r:find('P')[1] })");
    run.ask("world:get('me').pos = { 3, 1 }");
    assert_eq!(run.edit("....'", r"....\n....\n....'").dropped, [""; 0]);
    assert_eq!(run.ask("world:get('me').x, world:get('me').y"), run.ask("3.0, 3.0"));
}

#[test]
fn a_tiled_portal_between_two_walls_as_near_faces_into_the_room() {
    let script = "world:tiled('m.tmj')";
    let gaps = "1,1,0,1,1, 1,0,0,0,1, 0,0,0,0,0, 1,0,0,0,1, 1,1,0,1,1";
    let margin = "0,0,0,0,0, 0,1,1,1,0, 0,1,0,1,0, 0,1,1,1,0, 0,0,0,0,0";
    for (tiles, out) in [(gaps, 2), (margin, 1)] {
        let portals =
            [("e", 2 + out, 2), ("w", 2 - out, 2), ("n", 2, 2 - out), ("s", 2, 2 + out)].map(|(name, x, y)| {
                format!(r#"{{"id":1{x}{y},"name":"{name}","type":"portal","x":{x},"y":{y},"width":1,"height":1}}"#)
            });
        let map = format!(
            r#"{{"orientation":"orthogonal","width":5,"height":5,"tilewidth":1,"tileheight":1,
            "tilesets":[{{"firstgid":1,"name":"t","tilecount":1}}],"layers":[
            {{"type":"tilelayer","name":"walls","width":5,"height":5,"data":[{tiles}]}},
            {{"type":"objectgroup","objects":[{}]}}]}}"#,
            portals.join(",")
        );
        let mut run = Run::with(&[("main.lua", script), ("m.tmj", &map)]);
        for (name, degrees) in [("e", "180"), ("w", "0"), ("n", "-90"), ("s", "90")] {
            assert_eq!(run.ask(&format!("math.floor(math.deg(world:get('m/{name}').yaw) + 0.5)")), degrees, "{tiles}");
        }
    }
}

#[test]
fn an_edited_destination_is_gone_to_and_an_unedited_one_is_left_alone() {
    let script = "local yard = world:room('yard', { size = { 10, 10 } })
        yard:wall { from = { 5, 0 }, to = { 5, 6 }, open = false }
        guard = yard:object('guard', { pos = { 2, 2 } })
        guard:go_to({ 8, 2 }, { speed = 2 })
        yard:object('dog'):patrol({ guard, { 1, 9 } }, { route = true })";
    assert_saves_change_nothing(script, 6);
    let mut run = Run::new(script);
    run.wait(2.0).edit("{ 8, 2 }", "{ 1, 1 }");
    assert_eq!(run.wait(4.0).ask("guard.x == 1 and guard.y == 1"), "true");
}

#[test]
fn areas_drawn_in_tiled_follow_a_save_and_keep_what_is_in_them() {
    let map = r#"<map orientation="orthogonal" width="10" height="10" tilewidth="16" tileheight="16">
        <objectgroup name="Blocked off">
          <object id="1" name="plate" x="16" y="16" width="32" height="16">
            <properties><property name="required" type="int" value="2"/><property name="opens" value="vault"/></properties>
          </object>
          <object id="2" name="pond" x="64" y="64" width="32" height="32"><ellipse/></object>
          <object id="3" name="lawn" x="0" y="160"><polygon points="0,0 32,0 0,-32"/></object>
          <object id="4" name="spot" x="8" y="8"><point/></object>
        </objectgroup></map>"#;
    let script = "hall = world:tiled('hall.tmx', { areas = { 'Blocked off' } })[1]
        plate, pond, lawn = hall:get 'plate', hall:get 'pond', hall:get 'lawn'
        hall:object('crate', { solid = true, pos = { 2, 8.5 } })
        plate:on('enter', function() log 'enter' end)
        plate:on('leave', function() log 'leave' end)";
    let mut run = Run::with(&[("main.lua", script), ("hall.tmx", map)]);
    assert_eq!(
        run.wait(0.1).ask("table.concat(plate.rect, ' '), table.concat(pond.circle, ' ')"),
        "1.0 8.0 3.0 9.0 5.0 5.0 1.0"
    );
    assert_eq!(run.ask("plate.count, plate.active, plate.data.opens, #hall:objects()"), "1 false vault 2");
    assert_eq!(run.ask("lawn:contains { 0.5, 0.5 }, lawn:contains { 1.5, 1.5 }"), "true false");
    run.edit(r#"y="16" width="32""#, r#"y="16" width="48""#);
    assert_eq!(run.wait(0.1).logged(), "enter");
    run.edit(r#"x="16" y="16" width="48" height="16">"#, r#"x="96" y="16" width="16" height="16"><ellipse/>"#);
    assert_eq!(run.wait(0.1).logged(), "leave");
    assert!(run.try_edit("<polygon", "<polyline").unwrap_err().message.contains("not one closed shape"));
    assert!(run.try_edit("{ 'Blocked off' }", "{ 'Traps' }").unwrap_err().message.contains("`areas` lists"));
}
