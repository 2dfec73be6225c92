//! Focus, lists, selection and the console, by key and by mouse.

use crossterm::event::MouseEventKind;

use super::rig::Rig;
use crate::dashboard::keys::{self, TABLE};
use crate::dashboard::model::Mode;
use crate::dashboard::pane::Pane;

const DOOR: &str = r#"
local player = world:object("player", { agent = true })
player:tag("key", { color = "red", label = "gold" })
local door = world:object("door", { pos = { 4.2, 0 } })
door:sensor("lock", { color = "red", label = "gold", range = 3 })
door:sensor("bell", { color = "red", label = "gold", range = 9 })
door:param("wear", { max = 10 })
player:listen(1, function(message) log("heard", message.text) end)
"#;

const MANY: &str = r#"for i = 1, 2000 do world:param("p" .. i, { value = i % 700 }) end"#;

#[test]
fn no_key_is_bound_twice_and_the_manual_lists_them_all() {
    let manual = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/dashboard.md")).unwrap();
    let mut seen = std::collections::HashSet::new();
    for binding in TABLE {
        assert!(binding.keys.iter().all(|key| seen.insert(key)), "{:?}", binding.keys);
        let row = format!("| `{}` | {} |", binding.label().replace(' ', "` `"), binding.about);
        assert!(manual.contains(&row), "the manual lacks {row}");
    }
}

#[test]
fn the_help_has_every_key_and_scrolls_when_it_must() {
    let mut rig = Rig::sized(DOOR, 130, 40);
    rig.press("?");
    for binding in TABLE {
        rig.sees(&[&binding.label(), binding.about]);
    }
    rig.press("q").lacks("this help");
    assert!(!rig.model.quitting);
    Rig::sized(DOOR, 60, 20).press("f1").lacks("next room").press(&["j"; 20].join(" ")).sees(&["next room"]);
}

#[test]
fn panes_with_nothing_to_show_are_left_out() {
    let mut rig = Rig::new(r#"world:param("heat")"#);
    rig.sees(&["Params"]).sees(&["Events"]).lacks("Map").lacks("Sensors").lacks("Combat").lacks("Logic");
    rig.press("2").sees(&["No sensors"]);
}

#[test]
fn tab_numbers_and_clicks_move_the_focus_and_z_zooms() {
    let mut rig = Rig::new(DOOR);
    let mut focus = |keys: &str| rig.press(keys).model.focus();
    let visited = [focus("tab"), focus("tab"), focus("shift-tab"), focus("8"), focus("tab tab")];
    assert_eq!(visited, [Pane::Params, Pane::Events, Pane::Params, Pane::Objects, Pane::Map]);
    assert_eq!(rig.click("Inspector").model.focus(), Pane::Inspector);
    rig.press("3 z").lacks("door/lock").press("z").sees(&["door/lock"]);
    rig.press("z esc").sees(&["door/lock"]);
    rig.click("space pause").sees(&["paused"]);
}

#[test]
fn a_long_list_scrolls_by_row_page_end_and_wheel() {
    let mut rig = Rig::new(MANY);
    rig.press("j down j k").sees(&["›p3 "]).sees(&["3/2000"]);
    let page = rig.model.drawn.heights[Pane::Params];
    rig.press("pagedown ctrl-d pageup").sees(&[&format!("›p{} ", 3 + page)]);
    rig.press("G").sees(&["›p2000 "]);
    assert_eq!(rig.model.selected.as_deref(), Some("p2000"));
    let at = rig.find("p1999");
    rig.mouse(MouseEventKind::ScrollUp, at).sees(&["›p1999 "]).click("p1997").sees(&["›p1997 "]);
    rig.press("home").sees(&["›p1 "]);
    assert!(rig.model.frame.params.rows.len() < 60, "a frame holds only what is near the screen");
}

#[test]
fn a_filter_narrows_as_it_is_typed_and_a_sort_keeps_the_cursor_on_its_row() {
    let mut rig = Rig::new(MANY);
    rig.press("space / P 1 9 9").sees(&["›p199 "]).sees(&["p1990"]).lacks("p2 ");
    rig.write(" !0").lacks("p1990").press("enter").sees(&["/P199 !0"]);
    rig.press("/ ctrl-u y").sees(&["Nothing matches"]).press("esc").sees(&["›p1 "]);
    rig.press("j s").sees(&["by name"]).sees(&["2/2000"]);
    rig.press("s").sees(&["›p2 "]).press("g").sees(&["›p699 ", "699"]);
}

#[test]
fn the_cursor_stays_on_its_thing_as_others_go() {
    let mut rig = Rig::new(r#"for i = 1, 5 do world:object("o" .. i, { lifetime = i }) end"#);
    rig.press("8 j j").sees(&["›", "o3"]).run(70).lacks("o2 ·").sees(&["›", "o3"]);
    rig.run(30).press("9").sees(&["o3 is gone"]);
}

#[test]
fn a_log_follows_its_end_until_it_is_scrolled() {
    let mut rig = Rig::new(r#"world:on("tick", function() log("line", world.tick, ".") end)"#);
    rig.run(100).sees(&["line 100 ."]).press("k k").run(100).sees(&["›", "line 99 ."]).lacks("line 200 .");
    rig.press("G").run(6000).sees(&["line 6200 ."]).press("g").sees(&["›", "line 1201 ."]).sees(&["1/5000"]);
}

#[test]
fn each_pane_tells_what_the_world_is_doing() {
    let mut rig = Rig::sized(
        r#"
        local turret, tank = world:object("turret"), world:object("tank", { pos = { 4.2, 0 } })
        tank:tag { color = "red" }
        tank:armor { max = 50, rules = "acid|*2,F5" }
        local eye = turret:sensor("eye", { color = "red", range = 3 })
        turret:scanner("radar", { every = 0.5, range = 10 })
        turret:counter("seen", { input = NOT(eye), reset_on = eye, target = 3 })
        local heat = turret:param("heat", { max = 10, decay = { delay = 3, rate = 1 }, bands = { cold = 0, hot = 5 } })
        turret:every("fire", 1.5, function() heat:bump(7); tank:damage(100, { type = "acid", source = turret }) end)
        turret:task("nap", function() wait(9) end)
        world:moderate { limit = 50, window = 1 }"#,
        100,
        30,
    );
    rig.run(60).press("z");
    rig.sees(&["○", "turret/eye", "red", "0/1"]).sees(&["✗ tank/tag: 4.2 m away, range is 3"]);
    rig.press("j").sees(&["●", "turret/radar", "1"]).sees(&["✓ tank: 4.2 m away"]);
    rig.press("3").sees(&["turret/heat", "7", "hot", "decays in 2.5 s"]);
    rig.press("4").sees(&["0:01.5", "turret", "tank", "acid", "100", "→ 500", "(*2, F5)", "45/50"]);
    rig.sees(&["turret", "tank", "flagged"]).sees(&["tank", "500", "×1", "turret", "500", "acid", "500"]);
    rig.press("6").sees(&["turret/seen", "counter", "0/3", "● NOT", "reset ○ eye"]);
    rig.press("7").sees(&["turret/fire", "every 1.5 s", "in 1.0 s"]).sees(&["turret/nap", "task", "in 7.0 s"]);
    rig.press("8").sees(&["tank", "main", "4.2, 0.0", "45/50"]);
}

#[test]
fn a_long_log_line_can_be_read_whole() {
    let mut rig = Rig::new(
        r#"local lamp = world:switch("lamp")
        world:on("start", function() log(("word "):rep(30) .. "end") end)
        world:on("tick", function() lamp:toggle() end)"#,
    );
    rig.sees(&["word end"])
        .run(100)
        .sees(&["0:00.0", "log", "word"])
        .lacks("word end")
        .press("5 g j")
        .sees(&["word end"]);
}

#[test]
fn events_leads_with_what_was_logged_and_leaves_a_third_to_the_newest_events() {
    let source = r#"local lamp = world:switch("lamp")
        world:on("tick", function() lamp:toggle(); if world.tick <= 30 then log("line", world.tick, ".") end end)"#;
    let mut rig = Rig::sized(source, 80, 17);
    rig.run(100).press("5 z");
    let count = |rig: &Rig, text: &str| rig.screen.matches(text).count();
    assert_eq!([count(&rig, "line "), count(&rig, "lamp")], [8, 4], "{}", rig.screen);
    assert!(rig.find("line 23 .").y < rig.find("line 30 .").y && rig.find("line 30 .").y < rig.find("lamp").y);
    rig.press("k").lacks("line ").press("G").click("line 25 .").sees(&["›", "line 25 ."]);
}

#[test]
fn a_gate_is_in_events_only_if_the_script_listens_to_it() {
    let mut rig = Rig::new(
        r#"local lamp = world:switch("lamp")
        local quiet, heard = NOT(lamp), OR(lamp)
        heard:on("rise", function() end)
        world:after(0.1, function() lamp:toggle() end)"#,
    );
    rig.run(9).press("5 z").sees(&["rise", "lamp"]).sees(&["rise", "OR", "(lamp)"]).lacks("NOT");
}

#[test]
fn a_param_that_was_never_bumped_says_why_it_does_not_decay() {
    let mut rig = Rig::new(r#"world:param("food", { value = 80, decay = { rate = 4 } }) world:param("gold")"#);
    rig.run(99).sees(&["food", "80", "awaits a bump"]).sees(&["gold", "idle"]);
    rig.press("y").run(0).sees(&["autostart"]);
}

#[test]
fn a_selection_reaches_every_pane() {
    let mut rig = Rig::sized(DOOR, 170, 50);
    rig.run(2).press("j").sees(&["▎", "rise", "door/bell"]).sees(&["yard.lua:6"]).sees(&["door:sensor(\"bell\""]);
    rig.click("@").sees(&["player object"]).lacks("▎ 0:00.0");
    rig.press("5 o").sees(&["only player"]).lacks("rise").press("o").sees(&["rise"]);
    rig.press("8 j enter");
    assert_eq!(rig.model.focus(), Pane::Inspector);
    rig.press("G enter").sees(&["door/wear param"]);
}

#[test]
fn the_scenario_has_its_keys_until_esc() {
    let mut rig = Rig::new(
        r#"for _, key in ipairs { "q", "space", "left" } do world:key(key, function() log("got", key) end) end"#,
    );
    rig.sees(&["q space ←", "│", "p pause", "esc keys", "^C quit"]);
    rig.press("q space left").run(1).sees(&["got q"]).sees(&["got space"]).sees(&["got left"]).lacks("paused");
    rig.press("esc space").sees(&["paused"]).sees(&["space resume", "esc play", "q quit"]);
    assert!(!rig.press("esc q").model.quitting);
    assert!(rig.press(": ctrl-c").model.quitting);
    assert!(Rig::new(DOOR).press("q").model.quitting);
}

#[test]
fn the_mouse_can_be_freed_and_the_screen_redrawn() {
    let mut rig = Rig::new(DOOR);
    assert!(!rig.press("m").model.mouse && rig.press("m").model.mouse);
    assert!(!rig.model.needs_redraw && rig.press("ctrl-l").model.needs_redraw);
    assert!(!rig.model.suspending && rig.press("ctrl-z").model.suspending);
    assert_eq!(keys::action_of("u"), None);
}

#[test]
fn the_console_runs_lua_chats_and_remembers() {
    let mut rig = Rig::new(DOOR);
    rig.press("space :").write("6 * 7").press("enter").sees(&["│ 42"]);
    rig.write("nothing.x").press("enter").sees(&["nothing"]).lacks("Paused by");
    rig.write("/1 open up").press("enter esc .").sees(&["heard open up"]);
    rig.press(": d up up up").sees(&[" :6 * 7 ", "esc close"]).press("down down down").sees(&[" :d ", "esc close"]);
    rig.press("ctrl-u").write("héllo wörld").press("ctrl-w backspace home delete H end !");
    assert_eq!(rig.model.console.prompt.text(), "Héllo!");
    assert!(matches!(rig.press("esc").model.mode, Mode::Watching));
}

#[test]
fn tab_completes_a_path_and_steps_through_the_choices() {
    let mut rig = Rig::new(DOOR);
    rig.press(":").write("world:get(\"door/").sees(&["bell", "lock", "wear"]);
    assert!(rig.press("tab tab").model.console.prompt.text().starts_with("world:get(\"door/lock"));
    rig.press("ctrl-u").write("world:get(\"pla");
    assert!(rig.press("tab").model.console.prompt.text().starts_with("world:get(\"player"));
}

#[test]
fn what_the_console_does_is_played_again_by_a_rewind() {
    let mut rig = Rig::new(DOOR);
    rig.press(":").write("world:get('door/wear').value = 6.5").press("enter esc").run(300);
    rig.press("[").run(0).sees(&["0:05.0"]).sees(&["door/wear", "6.5"]);
}

#[test]
fn a_shot_shows_in_combat_with_its_cause_and_not_in_events() {
    let mut rig = Rig::new(
        r#"
        world:prefab("bolt", { impact = { amount = 30 } })
        world:object("turret"):emitter("gun", { prefab = "bolt", vel = { 30, 0 }, input = true })
        world:object("tank", { pos = { 5, 0 }, health = 99 }):on("damage", function(hit) hit.amount = 7 end)"#,
    );
    rig.run(20).sees(&["tank", "30", "→ 7", "(handler)"]).lacks("collide").lacks("emit ");
}
