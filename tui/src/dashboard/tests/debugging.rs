//! Breakpoints, the profile, and what the Inspector, Events and Logic tell of a script.

use super::rig::Rig;
use crate::dashboard::pane::Pane;

#[test]
fn a_breakpoint_pauses_when_it_turns_true() {
    let mut rig = Rig::new("local n = 0\nworld:every(1, function() n = n + 1 end)");
    rig.run(1).console("/break n % 2 == 1").sees(&["pauses when it turns true"]).press("esc");
    rig.run(999).sees(&["paused", "tick 30 ", "break: n % 2 == 1"]);
    rig.press("]").run(0).sees(&["paused", "tick 90 "]);
    rig.console("/break off").press("esc space").run(100).sees(&["▶", "tick 190 "]);
}

#[test]
fn a_breakpoint_that_fails_says_so_and_is_switched_off() {
    let mut rig = Rig::new("boss = { health = 9 }\nworld:after(1, function() boss = nil end)");
    rig.run(1).console("/break bos.health < 5").sees(&["did you mean `boss`?"]).press("esc");
    rig.console("/break boss.health < 5").press("esc").sees(&["1 breakpoint"]);
    rig.run(40).sees(&["`boss.health < 5` failed, and is switched off"]).lacks("1 breakpoint").sees(&["▶", "tick 41 "]);
}

#[test]
fn the_console_completes_its_commands_and_points_out_a_name_that_nothing_has() {
    let mut rig = Rig::new("local score = 0\nworld:every(1, function() score = score + 1 end)");
    rig.press(": /").sees(&["/goto", "/break", "/peek"]).press("b tab").write("scroe == 3").press("enter");
    rig.sees(&["pauses when it turns true"]).sees(&["did you mean `score`?"]);
}

const SLOW: &str = "world:on('tick', function() end)\nworld:on('tick', function() for _ = 1, 3e6 do end end)";

#[test]
fn the_profile_lists_handlers_by_their_lines() {
    let mut rig = Rig::new(SLOW);
    rig.lacks("Profile").press("P z").sees(&["timed from the next tick"]).run(5);
    rig.sees(&["yard.lua:2", "×5", "for _ = 1, 3e6"]).sees(&["engine: sense"]).sees(&["a tick, over 5 ticks"]);
    rig.press("P").lacks("Profile");
}

#[test]
fn a_run_that_cannot_keep_up_names_its_slowest_handler() {
    let mut rig = Rig::new(SLOW);
    rig.simulation.frame(Some(10.0));
    (0..5).for_each(|_| rig.simulation.tick());
    rig.model.receive(rig.simulation.frame(Some(10.0)));
    rig.stuck = true;
    rig.press("z").sees(&["cannot keep up: 0.33x", "yard.lua:2 takes"]);
}

#[test]
fn the_inspector_opens_tables_and_lists_handlers() {
    let mut rig = Rig::new(
        r#"local pet = world:object("pet")
        local hero = world:object("hero", { data = { bag = { "rope" }, friend = pet } })
        hero.data.self, hero.data.bag[2] = hero.data, { gems = 3 }
        hero:on("death", function() log "farewell" end)"#,
    );
    rig.press("8 j enter z").sees(&["on death", "yard.lua:4", "farewell"]).sees(&["▸ data", "bag = {…}, friend = pet"]);
    rig.click("▸ data").sees(&["▸ bag", r#"{ "rope", {…} }"#]).press("j enter j j enter").sees(&["gems", "3"]);
    rig.click("▸ self").sees(&["    ▸ self"]).click("▾ bag").lacks("gems").click("↳ pet").sees(&["pet object"]);
}

#[test]
fn a_log_row_knows_its_line() {
    let mut rig =
        Rig::new("log 'loading'\nlocal function say(text)\n  log(text)\nend\nworld:after(0, function() say 'hi' end)");
    rig.run(2).sees(&["loading", "yard.lua:1"]).sees(&["hi", "yard.lua:3"]);
}

#[test]
fn enter_in_a_log_inspects_its_newest_row_or_nothing() {
    let mut rig = Rig::new(
        r#"world:object("bystander"); local tank = world:object("tank", { health = 9 })
        world:after(0, function() tank:damage(1); wait(0.1); log "later" end)"#,
    );
    assert_eq!(rig.run(9).press("5 enter").model.focus(), Pane::Events);
    rig.press("4 enter").sees(&["tank object"]);
}

#[test]
fn logic_shows_what_wires_open_and_names_a_gate_by_its_inputs() {
    let mut rig = Rig::new(
        r#"local card, alarm = world:switch("card", { active = true }), world:switch("alarm")
        local vault = world:room("vault")
        vault:wall("gate", { from = { 0, 0 }, to = { 0, 1 }, open = AND(card, NOT(alarm)) })
        vault:wall("plain", { from = { 1, 0 }, to = { 1, 1 } })
        world:after(1, function() alarm.active = true end)"#,
    );
    rig.run(1).press("6 z").sees(&["● ", "vault/gate", "open ← ● AND(card, NOT(alarm))"]).lacks("plain");
    rig.run(40).sees(&["○ ", "vault/gate", "shut"]).sees(&["○ ", "NOT(alarm)", "← ● alarm"]);
}
