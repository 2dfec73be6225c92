//! The keys that move time, and what saves and errors do to it.

use super::rig::Rig;

const COUNTER: &str = r#"
local score, gain = 0, 1
local tank = world:object("tank", { health = 100 })
world:every(1, function() score = score + gain; log("scored", score); tank:damage(2) end)
world:show("score", function() return score end)
"#;

#[test]
fn pause_and_step() {
    let mut rig = Rig::new(COUNTER);
    rig.run(10).sees(&["▶ 1x", "tick 10 "]);
    rig.press("space").run(10).sees(&["paused", "tick 10 "]);
    rig.press(". .").run(10).sees(&["paused", "tick 12 "]);
    rig.press("p").run(3).sees(&["▶ 1x", "tick 15 "]);
    rig.press(",").run(10).sees(&["paused", "tick 14 "]);
}

#[test]
fn speeds_run_from_an_eighth_to_flat_out() {
    let mut rig = Rig::new(COUNTER);
    rig.press("< < < < <").sees(&["▶ 1/8x"]);
    assert_eq!(rig.simulation.tick_length().unwrap().as_millis(), 8000 / 30);
    rig.press(&[">"; 12].join(" ")).sees(&["▶ 512x"]);
    rig.press(&[">"; 8].join(" ")).sees(&["▶ flat out"]);
    assert!(rig.simulation.tick_length().unwrap().is_zero());
}

#[test]
fn a_rewind_takes_back_the_world_the_logs_and_the_totals() {
    let mut rig = Rig::new(COUNTER);
    rig.press("] ] ]").run(0).sees(&["0:15.0"]).sees(&["15 hits · 30 damage"]);
    rig.press("[ [").sees(&["seeking"]).run(0).sees(&["0:05.0", "in the past", "drops 10 s"]);
    rig.sees(&["score 5"]).sees(&["scored 5"]).lacks("scored 6").sees(&["5 hits · 10 damage"]);
}

#[test]
fn a_rewind_can_be_cancelled() {
    Rig::new(COUNTER).run(300).press("[").sees(&["x cancel"]).press("x").run(0).sees(&["0:10.0"]).lacks("seeking");
}

#[test]
fn a_replay_changes_the_past_and_a_restart_forgets_it() {
    let mut rig = Rig::new(COUNTER);
    rig.run(90).save(&COUNTER.replace("0, 1", "0, 10")).run(1).sees(&["score 3"]);
    rig.press("r").run(0).sees(&["replayed: differs from tick"]).sees(&["score 30"]);
    rig.press("R").run(1).sees(&["tick 1 ", "restarted"]).sees(&["score 0"]).lacks("scored");
}

#[test]
fn a_recording_never_replaces_a_file() {
    let mut rig = Rig::new(COUNTER);
    let taken = rig.folder.path().join("yard-7.jsonl");
    std::fs::write(&taken, "precious").unwrap();
    rig.run(40).press("w").sees(&["saved: yard-7-2.jsonl"]);
    assert_eq!(std::fs::read_to_string(taken).unwrap(), "precious");
    rig.simulation.folder.push("missing");
    rig.press("w").sees(&["cannot save a recording"]);
}

#[test]
fn a_save_shows_what_changed_and_marks_the_chart() {
    let source = r#"world:object("turret"):sensor("eye", { range = 8 }); world:param("heat", { max = 5 })"#;
    let mut rig = Rig::new(source);
    rig.run(30).lacks("↻").save(&source.replace('8', "12")).run(90);
    rig.sees(&["reloaded: ", "turret/eye", "range", "8", "12"]).sees(&["↻"]);
    rig.model.now = rig.model.frame.status.notice.as_ref().unwrap().made + std::time::Duration::from_secs(10);
    rig.run(0).sees(&["reloaded 10 s ago"]);
}

#[test]
fn a_failed_save_shows_its_line_until_a_good_one() {
    let mut rig = Rig::new(COUNTER);
    let bad = COUNTER.replace("health = 100", "helth = 100");
    rig.save(&bad).run(60).sees(&["yard.lua:3", "helth = 100"]).sees(&["did you mean `health`"]).sees(&["score 2"]);
    rig.save(COUNTER).lacks("Reload failed");
    rig.save(&bad).sees(&["Reload failed"]).press("x").lacks("Reload failed");
}

#[test]
fn an_error_pauses_until_a_good_save_but_a_pause_by_hand_stays() {
    let broken = "local function aim(at) return at.x end\nworld:every(1, function() aim(nil) end)";
    let mut rig = Rig::new(broken);
    rig.run(100).sees(&["paused", "tick 30 "]).sees(&["yard.lua:1", "return at.x"]).sees(&["from", "yard.lua:2"]);
    rig.save("not lua").run(5).sees(&["paused", "tick 30 "]);
    let fixed = broken.replace("nil", "vec(1, 1)");
    rig.save(&fixed).run(60).sees(&["▶", "0:03.0"]).lacks("Paused by");
    rig.press("space").save(&fixed).run(5).sees(&["paused", "0:03.0"]);
}

#[test]
fn quitting_fails_only_with_an_error_that_no_save_has_followed() {
    let broken = "world:after(1, function() error 'oops' end)";
    let mut left = Rig::new(broken);
    let mut fixed = Rig::new(broken);
    left.run(40).press("space").run(5);
    fixed.run(40).save("").run(5);
    assert_eq!(left.simulation.close().failure.unwrap().message, "oops");
    assert!(fixed.simulation.close().failure.is_none());
}

#[test]
fn a_stop_shows_how_to_go_on_however_many_keys_the_scenario_has() {
    let source = "for key in ('abcdefgh'):gmatch '.' do world:key(key, print, 'do thing ' .. key) end";
    Rig::sized(source, 80, 24).press("space").sees(&["space resume", "q quit"]);
    Rig::sized(&format!("{source} world:after(0, function() world:finish {{}} end)"), 80, 24)
        .run(2)
        .sees(&["R restart"]);
}

#[test]
fn a_finished_run_shows_its_results_and_can_be_wound_back() {
    let mut rig = Rig::new(r#"world:after(6, function() world:finish { winner = "red" } end)"#);
    rig.run(999).sees(&["ended", "0:06.0", "winner", "red"]).sees(&["R restart"]);
    rig.press("[").run(3).sees(&["▶", "0:01.1"]).lacks("winner");
}

#[test]
fn keys_show_at_once_while_the_simulation_is_held_up() {
    let mut rig = Rig::new(r#"for i = 1, 50 do world:param("p" .. i) end"#);
    rig.stuck = true;
    rig.press("space").sees(&["paused"]).press("j j").sees(&["›p3"]).press(": a").sees(&[":a"]);
}
