//! The map's three views, its keys and its mouse.

use crossterm::event::{MouseButton, MouseEventKind};
use glam::DVec2;
use insta::assert_snapshot;

use super::rig::Rig;
use crate::dashboard::frame::{Ground, MapFrame, Mark};

/// The hall's east door opens on the south of the den, whose west door opens on the north of the loft.
const HOUSE: &str = r#"
local hall, den = world:room("hall", { size = { 10, 6 } }), world:room("den", { size = { 6, 8 }, light = 0.4 })
local loft = world:room("loft", { size = { 12, 5 } })
hall:portal("east", { pos = { 10, 3 }, yaw = math.pi, to = den:portal("south", { pos = { 3, 0 }, yaw = math.pi / 2 }) })
den:portal("west", { pos = { 0, 4 }, yaw = 0, to = loft:portal("north", { pos = { 2, 5 }, yaw = -math.pi / 2 }) })
hall:wall { from = { 3, 0 }, to = { 3, 2 } }
local player = hall:object("player", { agent = true, pos = { 6, 3 } })
player:sensor("eye", { range = 7, arc = 0.4, line_of_sight = true, portals = 1 })
den:object("cat", { pos = { 3, 5 } })
den:object("mouse", { pos = { 0.5, 0.5 }, glyph = "M" })
world:on("click", function(at, room) log(("%s %.0f %.0f"):format(room.name, at.x, at.y)) end)
"#;

fn house() -> Rig {
    let mut rig = Rig::sized(HOUSE, 80, 26);
    rig.run(1).press("1 z");
    rig
}

fn map(rig: &Rig) -> &MapFrame {
    rig.model.frame.map.as_ref().unwrap()
}

fn positions(rig: &Rig, path: &str) -> Vec<DVec2> {
    map(rig).markers.iter().filter(|marker| marker.path == path).map(|marker| marker.at.round()).collect()
}

#[test]
fn the_three_views() {
    let mut rig = house();
    assert_snapshot!("room", rig.screen);
    assert_snapshot!("unfolded", rig.press("v").screen);
    assert_snapshot!("as_seen", rig.press("v").screen);
}

#[test]
fn unfolding_turns_a_room_about_its_portal_and_marks_only_real_overlaps() {
    let mut rig = house();
    rig.press("v");
    // The cat is five metres in from the den's door.
    assert_eq!(positions(&rig, "cat"), [DVec2::new(15.0, 3.0)]);
    assert!(map(&rig).pixels.iter().all(|pixel| pixel.ground != Ground::Overlap));

    // Now the loft comes back over the hall.
    rig.save(&HOUSE.replace("pos = { 0, 4 }, yaw = 0", "pos = { 1, 0 }, yaw = math.pi / 2, width = 1"));
    assert_eq!(map(&rig).pixel_at(DVec2::new(7.5, 1.0)).ground, Ground::Overlap);
    assert_eq!(map(&rig).pixel_at(DVec2::new(1.5, 4.0)).ground, Ground::Floor);
}

#[test]
fn as_seen_shows_what_is_in_sight_once_for_each_way_to_it() {
    let mut rig = house();
    rig.press("v v");
    assert_eq!((positions(&rig, "cat"), positions(&rig, "mouse")), (vec![DVec2::new(15.0, 3.0)], vec![]));
    assert_eq!(map(&rig).pixel_at(DVec2::new(1.5, 0.5)).ground, Ground::Void, "the wall hides this corner");

    let endless = r#"
        local hall = world:room("hall", { size = { 6, 4 } })
        hall:portal("a", { pos = { 6, 2 }, yaw = math.pi, to = hall:portal("b", { pos = { 0, 2 }, yaw = 0 }) })
        hall:object("player", { agent = true, pos = { 3, 2 } })"#;
    let mut rig = Rig::sized(endless, 60, 24);
    let mut seen: Vec<f64> = positions(rig.press("1 z v v"), "player").iter().map(|at| at.x).collect();
    seen.sort_by(f64::total_cmp);
    assert_eq!(seen, [-9.0, -3.0, 3.0, 9.0, 15.0]);
}

#[test]
fn a_filter_picks_objects() {
    let mut rig = house();
    assert_eq!(positions(rig.press("v"), "mouse").len(), 1);
    rig.press("/ c a t enter");
    assert_eq!((positions(&rig, "cat").len(), positions(&rig, "mouse").len()), (1, 0));
}

#[test]
fn a_cone_goes_through_a_portal_and_no_further_than_its_range() {
    let mut rig = house();
    rig.press("z 2 enter 1 z v");
    let covered = [(8.0, 3.0), (12.0, 3.0), (14.0, 3.0), (4.0, 3.0)].map(|at| map(&rig).pixel_at(at.into()).in_cone);
    assert_eq!(covered, [true, true, false, false]);
}

#[test]
fn keys_pan_zoom_follow_and_fit() {
    let mut rig = house();
    let fitted = map(&rig).camera;
    assert_eq!(map(rig.press("+ = -")).camera.scale, fitted.scale * 2.0);
    let before = map(&rig).camera.centre;
    let moved = map(rig.press("right l h up k j")).camera.centre - before;
    assert!(moved.x > 0.0 && moved.abs_diff_eq(DVec2::splat(moved.x), 1e-9), "{moved}");
    assert_eq!(map(rig.press("f").sees(&["follows player"])).camera.centre, DVec2::new(6.0, 3.0));
    assert_eq!(map(rig.press("0")).camera, fitted);
}

#[test]
fn other_rooms_show_their_light_and_their_plain_colour() {
    let mut rig = house();
    rig.lacks("░").press("n").sees(&["den ·"]).sees(&["░"]).press("c").lacks("░").sees(&["cccc"]);
    rig.press("n n").sees(&["hall ·"]).sees(&["bbbb"]);
}

#[test]
fn a_click_reaches_the_scenario_in_the_room_under_it_and_selects() {
    let mut rig = house();
    rig.press("v");
    let cat = rig.model.drawn.targets.iter().find(|(_, target)| format!("{target:?}").contains("cat")).unwrap().0;
    rig.mouse(MouseEventKind::Down(MouseButton::Left), (cat.x + 1, cat.y).into());
    rig.run(1).press("5").sees(&["log", "den 3 5"]);
    rig.press("9").sees(&["cat object"]).sees(&["3.16 m to den/west"]).sees(&["5 m to den/south"]);
}

#[test]
fn the_wheel_zooms_about_the_pointer_and_a_drag_carries_the_map_along() {
    let mut rig = house();
    let player = rig.find("@");
    let zoomed = rig.mouse(MouseEventKind::ScrollUp, player).find("@");
    assert!(zoomed.x.abs_diff(player.x) <= 1 && zoomed.y.abs_diff(player.y) <= 1);
    rig.mouse(MouseEventKind::Down(MouseButton::Right), (10, 10).into());
    rig.mouse(MouseEventKind::Drag(MouseButton::Right), (15, 8).into());
    assert_eq!(rig.find("@"), (zoomed.x + 5, zoomed.y - 2).into());
}

#[test]
fn a_big_world_draws_a_bounded_number_and_finds_what_comes_into_view() {
    let crowd = r#"
        for i = 1, 3000 do world:object("o" .. i, { pos = { i * 37 % 3001, 0 } }) end
        world:after(1, function() world:get("o1700").pos = { 38, 1 } end)"#;
    let mut rig = Rig::new(crowd);
    rig.sees(&["not all shown"]);
    assert_eq!(map(&rig).markers.len(), 1000);
    rig.press("1 f + + + + + +").lacks("not all shown").run(30).run(0);
    assert_eq!(positions(&rig, "o1700"), [DVec2::new(38.0, 1.0)]);
}

#[test]
fn an_object_beside_a_wall_is_never_drawn_in_it() {
    let cell = r#"
        local cell = world:room("cell", { size = { 30, 7 } })
        cell:object("north", { pos = { 3, 6.8 }, glyph = "^" })
        cell:object("south", { pos = { 3, 0.2 }, glyph = "_" })"#;
    for width in 40..48 {
        let mut rig = Rig::sized(cell, width, 16);
        rig.press("1 z");
        for glyph in ["^", "_"] {
            let line = rig.screen.lines().nth(rig.find(glyph).y.into()).unwrap();
            assert!(!line.contains(['▀', '▄']), "{}", rig.screen);
        }
    }
}

#[test]
fn the_route_of_the_selected_object_is_drawn_in_each_view() {
    let mut rig = Rig::sized(&format!("{HOUSE}player:go_to({{ 3, 3 }}, {{ room = den }})"), 80, 26);
    rig.run(1).press("1 z");
    let mark = |rig: &Rig, x: f64| [2.9, 3.1].map(|y| map(rig).mark_at(DVec2::new(x, y))).into_iter().max().unwrap();
    assert_eq!([4.0, 8.0, 13.0].map(|x| mark(&rig, x)), [Mark::None, Mark::Route, Mark::None]);
    assert!(rig.screen.contains("∘∘∘") && !rig.screen.contains('×'), "{}", rig.screen);
    for _ in ["unfolded", "as seen"] {
        rig.press("v");
        assert_eq!([4.0, 8.0, 12.0, 15.0].map(|x| mark(&rig, x)), [Mark::None, Mark::Route, Mark::Route, Mark::None]);
        assert!(rig.screen.contains("∘×"), "{}", rig.screen);
    }
}

#[test]
fn a_solid_object_is_drawn_at_its_size() {
    let mut rig = Rig::sized(&format!("{HOUSE}player.solid = true"), 80, 26);
    assert!(!house().screen.contains('░'));
    assert!(rig.run(1).press("1 z").screen.contains("░@░"), "{}", rig.screen);
}

#[test]
fn an_area_is_drawn_in_each_view_and_explained_among_the_sensors() {
    let areas = "den:area('rug', { rect = { 2, 1, 4, 3 } }) hall:area('plate', { circle = { 6, 3, 1.5 } })";
    let mut rig = Rig::sized(&format!("{HOUSE}{areas}"), 80, 26);
    rig.run(1).press("1 z").sees(&["≡≡@≡≡"]).sees(&["plate"]);
    assert!(!rig.screen.contains("::"));
    for _ in ["unfolded", "as seen"] {
        rig.press("v").sees(&["≡≡@≡≡"]).sees(&["::"]);
        assert!(matches!(map(&rig).mark_at(DVec2::new(12.0, 3.0)), Mark::Area(_)));
    }
    rig.press("2 G").sees(&["hall/plate", "area", "1/1"]).sees(&["✓ player: inside"]).sees(&["✗ cat", "not physical"]);
}

#[test]
fn a_low_room_leaves_the_rest_of_its_column_to_another_pane() {
    let corridor = r#"world:room("corridor", { size = { 40, 10 } }):object("guard", { pos = { 5, 5 } }):sensor("eye")"#;
    for (width, height) in [(80, 24), (120, 36), (149, 60)] {
        let rig = Rig::sized(corridor, width, height);
        let shown = map(&rig).camera;
        let margin = shown.height as f64 - 10.0 * shown.scale;
        assert!((0.0..4.0).contains(&margin), "{}", rig.screen);
        assert!(rig.find("Objects").y > rig.find("corridor ·").y, "{}", rig.screen);
    }
}

#[test]
fn a_name_hides_no_glyph_and_keeps_out_of_the_cone() {
    let yard = r#"
        local yard = world:room("yard", { size = { 30, 10 } })
        yard:object("guard", { pos = { 10, 5 }, glyph = "G" }):sensor("eye", { range = 8, arc = 0.6 })
        yard:object("nurse", { pos = { 23, 2 }, glyph = "N" })
        yard:object("kit", { pos = { 24.5, 2 }, glyph = "+" })"#;
    let mut rig = Rig::sized(yard, 80, 24);
    rig.press("enter 1 z").sees(&["guard G", "··"]).sees(&["nurse N", "+ kit"]);
}

#[test]
fn a_door_stands_out_from_the_walls_until_it_opens() {
    let door = "hall:wall('door', { from = { 8, 0 }, to = { 8, 2 }, open = world:key('o') })";
    let mut rig = Rig::sized(&format!("{HOUSE}{door}"), 80, 26);
    rig.run(1).press("1 z");
    let grounds = |rig: &Rig| [3.0, 8.0].map(|x| map(rig).pixel_at(DVec2::new(x, 1.0)).ground);
    assert_eq!(grounds(&rig), [Ground::Wall, Ground::Shut]);
    assert_eq!(grounds(rig.press("o").run(1)), [Ground::Wall, Ground::Floor]);
}
