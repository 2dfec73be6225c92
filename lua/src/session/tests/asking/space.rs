//! Routes, bodies and areas.

use super::*;

const CELLAR: &str = r#"local cellar = world:room("cellar", { size = { 20, 10 } })
local plate = cellar:area("plate", { rect = { 6, 4, 9, 6 } })
cellar:wall("door", { from = { 15, 0 }, to = { 15, 10 }, open = NOT(plate) })
cellar:object("crate", { solid = true, pos = { 5, 5 } })
local player = cellar:object("player", { solid = true, pos = { 3, 5 } })
world:key("a", function() player:move_to({ 7.5, 5 }, { speed = 3 }) end)
local guard = cellar:object("guard", { pos = { 1, 1 } })
guard:go_to { 19, 1 }
guard:sensor("ear", { route = true, range = 30 })
cellar:object("mouse", { pos = { 18, 8 } }):tag()
cellar:area("far", { circle = { 12, 5, 1 }, required = 2 })
"#;

fn assert_has(chain: &[String], links: &[&str]) {
    for link in links {
        assert!(chain.iter().any(|text| text.contains(link)), "{link} is not in {chain:#?}");
    }
}

#[test]
fn a_plate_is_traced_through_a_push_to_the_key() {
    let mut session = run(CELLAR, "{at: 1, key: a}");
    let push = ["crate was pushed by player", "player:move_to", "key a was pressed"];
    for (what, first) in [("cellar/plate:rise", "as it counted crate"), ("cellar/door", "cellar/plate is on")] {
        let chain = session.why_in_words(what);
        assert_has(&chain, &[first]);
        assert_has(&chain, &push);
    }
    assert_has(&session.why_in_words("cellar/far"), &["off, with 0 of 2 objects"]);
}

#[test]
fn a_walker_and_an_ear_that_have_no_route_are_traced_to_the_door() {
    let mut session = run(CELLAR, "{at: 1, key: a}");
    for what in ["guard:blocked", "guard/ear:fall"] {
        assert_has(&session.why_in_words(what), &["cellar/door is shut", "cellar/plate rose", "key a was pressed"]);
    }
}

#[test]
fn what_a_moving_portal_takes_in_is_traced_to_the_portal() {
    let script = r#"local yard = world:room("yard")
local maw = yard:portal("maw", { to = world:room("pit"):portal() })
yard:object("cat", { pos = { 2, 0 } })
world:key("a", function() maw.vel = { 2, 0 } end)"#;
    assert_has(&run(script, "{at: 1, key: a}").why_in_words("cat:cross"), &["maw.vel", "key a was pressed"]);
}
