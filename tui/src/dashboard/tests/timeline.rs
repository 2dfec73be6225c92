//! Going back and forth, by keys, the mouse and the console.

use crossterm::event::{MouseButton, MouseEventKind};
use ratatui::layout::Position;

use super::rig::Rig;
use crate::dashboard::pane::Pane;

const YARD: &str = r#"
local score, gain = 0, 1
local heat = world:param("heat", { max = 100 })
local tank = world:object("tank", { health = 20 })
world:key("a", function() score = score + 100 end)
world:every(1, function() score = score + gain; heat.value = score; log("scored", score) end)
tank:every(1, function() tank:damage(2) end)
world:show("score", function() return score end)
"#;

/// A key in tick 61, a save after tick 150 and a death in tick 300, in a run of 20 seconds.
fn played() -> Rig {
    let mut rig = Rig::new(YARD);
    rig.run(60).press("a").run(90).save(&YARD.replace("0, 1", "0, 10")).run(450);
    rig
}

fn tick(rig: &mut Rig) -> u64 {
    rig.run(0).model.frame.status.tick
}

#[test]
fn the_marks_show_and_keys_go_from_one_to_the_next() {
    let mut rig = played();
    rig.sees(&["━▴━", "━↻━", "━†━", "━●┄", "0:20.0"]);
    assert_eq!(["{", "{", "{", "{", "} }", ")", "("].map(|keys| tick(rig.press(keys))), [300, 151, 61, 0, 151, 600, 0]);
    rig.sees(&["paused"]).sees(&["●─", "─▴─", "─↻─", "─†─", "0:20.0"]);
}

#[test]
fn every_pane_of_the_past_is_as_it_was_then() {
    let mut rig = Rig::new(YARD);
    let panes = |rig: &mut Rig| {
        ["3", "4", "5", "8"].map(|pane| rig.press(pane).screen.lines().skip(1).take(27).collect::<Vec<_>>().join("\n"))
    };
    rig.press("z").run(60).press("a").run(40);
    let then = panes(&mut rig);
    rig.run(50).save(&YARD.replace("0, 1", "0, 10")).run(450).console("/goto tick 100").press("esc");
    let tabs_aside = |screens: [String; 4]| screens.map(|screen| screen.lines().skip(2).collect::<String>());
    assert_eq!(tabs_aside(panes(&mut rig)), tabs_aside(then));
}

#[test]
fn playing_on_from_the_past_comes_to_the_same_present() {
    let mut rig = played();
    let hash = rig.simulation.hash();
    rig.press("(").run(0).press("space").run(600).lacks("in the past");
    assert_eq!(rig.simulation.hash(), hash);
}

#[test]
fn a_key_in_the_past_drops_the_future_and_play_goes_on_under_the_last_save() {
    let mut rig = played();
    rig.console("/goto 0:01").press("esc").sees(&["in the past", "drops 19 s"]);
    rig.press("a").sees(&["dropped the future", "0:01.0 to 0:20.0"]).lacks("†");
    rig.press("space").run(30).sees(&["score 111"]);
}

#[test]
fn peeking_mistyping_and_selecting_drop_nothing() {
    let mut rig = played();
    rig.console("/goto -17").press("esc").console("/peek score + 0.5").sees(&["103.5"]).press("esc");
    rig.console("score +").sees(&["near"]).press("esc");
    let map = rig.model.drawn.map;
    rig.mouse(MouseEventKind::Down(MouseButton::Left), Position::new(map.x + map.width / 2, map.y + map.height / 2));
    assert_eq!((tick(&mut rig), rig.model.frame.timeline.latest), (90, 600));
}

#[test]
fn a_click_lands_on_a_mark_and_a_drag_scrubs() {
    let mut rig = played();
    let bar = rig.model.drawn.timeline;
    assert_eq!(tick(rig.click("▴")), 61);
    rig.mouse(MouseEventKind::Down(MouseButton::Left), bar.as_position());
    // The 88 columns stand for the first 30 seconds.
    assert_eq!(tick(rig.mouse(MouseEventKind::Drag(MouseButton::Left), Position::new(bar.x + 44, 3))), 451);
    assert_eq!(tick(rig.mouse(MouseEventKind::Drag(MouseButton::Left), Position::new(99, 3))), 600);
}

#[test]
fn goto_takes_times_and_ticks_and_plays_on_to_one_that_is_yet_to_come() {
    let mut rig = played();
    for (place, expected) in [("0:02.5", 75), ("+1", 105), ("start", 0), ("1m", 1800), ("tick 7", 7), ("end", 1800)] {
        assert_eq!(tick(rig.console(&format!("/goto {place}")).press("esc")), expected, "{place}");
    }
    rig.console("/goto soon").sees(&["`soon` is no time", "1:23"]).press("esc");
    rig.console("/gotp 3").sees(&["did you mean `/goto`?"]);
}

#[test]
fn a_row_of_a_log_leads_to_its_tick() {
    let mut rig = played();
    assert_eq!(tick(rig.press("5 k k k t")), 540);
    assert_eq!(tick(rig.press("4 t")), 300);
    assert_eq!(tick(rig.press("g t")), 30);
}

#[test]
fn an_error_shows_again_at_its_tick() {
    let mut rig = Rig::new("world:after(1, function() error 'oops' end)");
    rig.run(40).press("space").run(30).lacks("Paused by").sees(&["━!━"]);
    rig.press("{").run(0).sees(&["tick 30 "]).sees(&["Paused by an error"]).press(",").run(0).lacks("oops");
}

#[test]
fn after_a_replay_every_pane_has_the_new_past() {
    let mut rig = Rig::new(YARD);
    rig.run(90).save(&YARD.replace("0, 1", "0, 10").replace("damage(2)", "damage(3)")).press("r").run(0);
    rig.sees(&["3 hits · 9 damage"]);
    assert!(rig.model.frame.chart.as_ref().unwrap().points.contains(&(1.5, 10.0)));
    rig.press("5 z").sees(&["scored 20"]).lacks("scored 2 ");
}

#[test]
fn a_chart_zooms_out_to_the_whole_run() {
    let mut rig = Rig::sized(
        r#"local p = world:param("p"); world:after(2, function() p.value = 9; wait(0); p.value = 1 end)"#,
        80,
        24,
    );
    let highest =
        |rig: &mut Rig| rig.model.frame.chart.as_ref().unwrap().points.iter().map(|it| it.1).fold(0.0, f64::max);
    rig.console("/goto 10m").press("esc").sees(&["p over 30 s"]);
    assert_eq!((rig.model.focus(), highest(&mut rig)), (Pane::Params, 1.0));
    rig.press("- -").sees(&["over 2 min"]).press("- - -").sees(&["over the whole run, 10 min"]);
    assert_eq!(highest(&mut rig), 9.0);
    rig.press("0").sees(&["over 30 s"]).press("+").sees(&["over 15 s"]);
}
