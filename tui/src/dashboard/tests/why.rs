//! Asking why of a row, and following the answer to a tick or a line.

use super::rig::Rig;
use crate::dashboard::pane::Pane;

const TRAP: &str = r#"local lever = world:switch("lever")
local victim = world:object("victim", { agent = true, data = { bag = { gold = 1 } } })
world:key("down", function() lever.active = true end)
world:delay("fuse", { input = lever, by = 1 }):on("rise", function()
  wait(0.5)
  victim:damage(30)
  victim:damage(80)
  log "ouch"
  victim.data.bag.gold = 0
  log "ouch"
end)
world:every(0.7, function() world:object("noise", { lifetime = 0.2 }) end)"#;

/// The key comes in tick 30, and the hits in tick 75.
fn sprung(width: u16, height: u16) -> Rig {
    let mut rig = Rig::sized(TRAP, width, height);
    rig.run(29).press("down").run(71);
    rig
}

fn chain(rig: &Rig) -> String {
    let rows = rig.model.frame.why.rows.iter();
    let words: Vec<_> =
        rows.flat_map(|row| row.title.split_whitespace().chain(row.detail.split_whitespace())).collect();
    words.join(" ")
}

#[test]
fn a_death_leads_back_to_the_key_and_enter_stands_in_each_tick() {
    let mut rig = sprung(80, 24);
    let hash = rig.simulation.hash();
    rig.press("4 y").sees(&["Tracing"]).run(0).sees(&["paused", "tick 100"]).sees(&["victim:death at 0:02.5"]);
    rig.sees(&["0:02.5", "victim died"]).sees(&["0:01.0", "yard.lua:3", "lever.active = true"]);
    assert!(chain(&rig).ends_with("key down was pressed") && !chain(&rig).contains("noise"), "{}", rig.screen);
    rig.press("G enter").run(0).sees(&["paused", "tick 30 "]).sees(&["victim died"]);
    rig.press("up up up up down enter").run(0).sees(&["paused", "tick 60 "]);
    assert_eq!(rig.model.selected.as_deref(), Some("fuse"));
    rig.press("y").lacks("victim died").press(")").run(0);
    assert_eq!((rig.model.focus(), rig.simulation.hash()), (Pane::Combat, hash));
}

#[test]
fn each_of_several_like_rows_of_one_tick_has_its_own_cause() {
    let mut rig = sprung(120, 40);
    for (keys, line) in [("4 g y", 6), ("4 j y", 7), ("5 / o u c h enter g y", 8), ("5 j y", 10)] {
        let chain = chain(rig.press(keys).run(0));
        assert!(chain.contains(&format!("yard.lua:{line} ")) && chain.matches("yard.lua").count() == 2, "{chain}");
    }
}

#[test]
fn a_field_a_signal_and_a_typed_question_are_answered_as_of_the_tick_on_screen() {
    let mut rig = sprung(120, 40);
    rig.press("8 g enter z").click("▸ data").click("▸ bag").press("j y").run(0);
    rig.sees(&["yard.lua:9", "victim.data.bag.gold = 0"]).sees(&["victim.data.bag.gold: 1 → 0"]);
    rig.press("6 g y").run(0).sees(&["lever is on"]).sees(&["key down was pressed"]);
    rig.console("/goto 0.5").press("esc :").write("/why le").press("tab enter").run(0);
    rig.sees(&["lever is off"]).lacks("was pressed");
    assert_eq!(rig.model.focus(), Pane::Why);
}

#[test]
fn what_has_no_answer_is_said() {
    let mut rig = sprung(100, 30);
    rig.console("/why victm:death").sees(&["did you mean `victim`?"]);
    rig.console("/why a..b").sees(&["cannot ask why of `a..b`"]);
    rig.console("/why").sees(&["/why needs something to explain"]).press("esc");
    rig.press("5 g y").run(0).sees(&["has no cause in it"]);
    rig.press("y P y").sees(&["Press y on a row"]);
}

#[test]
fn tracing_shows_its_progress_and_can_be_cancelled() {
    let mut rig = sprung(100, 30);
    rig.press("4 y").sees(&["tracing", "0%"]).press("x").sees(&["Stopped before an answer"]);
    assert!(!rig.simulation.is_busy());
    rig.press("4 y space").sees(&["Stopped before an answer"]).run(5).sees(&["▶", "tick 105"]);
}

#[test]
fn an_answer_goes_with_the_past_that_it_is_about() {
    let mut rig = sprung(100, 30);
    rig.press("4 y").run(0).press("G enter").run(0).save(&TRAP.replace("80", "8"));
    rig.sees(&["has been dropped. Ask again"]).lacks("victim died");
    rig.console("/why lever").sees(&["lever is on"]).press("R").run(0).lacks("lever is on");
}

#[test]
fn a_narrow_window_wraps_a_chain_and_loses_no_word() {
    let chains = [40, 200].map(|width| chain(sprung(width, 40).press("4 y").run(0)));
    assert_eq!(chains[0], chains[1]);
}

#[test]
fn the_editor_is_wanted_for_the_line_of_a_link_a_log_row_or_a_thing() {
    let mut rig = sprung(100, 30);
    rig.press("4 y").run(0).press("e").sees(&["cannot edit", "no line"]);
    for (keys, line) in [("j e", 7), ("5 / o u c h enter e", 10), ("8 g enter e", 2)] {
        let (file, number) = rig.press(keys).model.editing.take().unwrap();
        assert_eq!((std::fs::read_to_string(file).unwrap().as_str(), number), (TRAP, line));
    }
}

#[test]
fn every_row_of_events_but_the_start_has_a_chain() {
    let mut rig = Rig::new(
        r#"local hall, yard = world:room("hall", { size = { 9, 9 } }), world:room("yard", { size = { 9, 9 } })
        hall:portal("out", { pos = { 4, 4 }, yaw = math.pi, to = yard:portal("in", { pos = { 4, 4 } }) })
        local cat = hall:object("cat", { agent = true, pos = { 3.8, 4 }, vel = { 2, 0 } })
        local heat = world:param("heat", { max = 5, bands = { cool = 0, hot = 3 } })
        log "loaded"
        world:key("a", function() heat:bump(9); yard:object("hat"):attach(cat); cat:damage(500) end)
        world:on("finish", function() log "bye" end)
        world:after(0.4, function() log "done"; world:finish {} end)"#,
    );
    rig.run(8).press("a").run(9).press("5 g");
    let total = rig.model.frame.events.window.total;
    assert!(total >= 12, "{}", rig.screen);
    for _ in 1..total {
        rig.press("5 j y").run(0);
        assert!(rig.model.frame.why.window.key(0).unwrap().tick.is_some(), "{}", rig.screen);
    }
    rig.sees(&["yard.lua:8", "world:finish"]);
}
