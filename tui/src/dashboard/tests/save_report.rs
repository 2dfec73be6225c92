//! The report of the last save.

use super::rig::Rig;

const GAME: &str = "
local score = 0
state = { speed = 1 }
local function nap() wait(60); log('old') end
world:after(0, function() score = 40; state = {}; nap() end)";

#[test]
fn it_lists_what_changed_what_did_not_what_was_lost_and_what_is_stale() {
    let mut rig = Rig::sized(GAME, 80, 24);
    rig.press("S").sees(&["No save has been merged"]).press("esc");
    rig.run(30).save(&GAME.replace("= 0", "= 5").replace("= 1", "= 2").replace("old", "new"));
    rig.sees(&["1 not applied, 1 dropped, 1 stale"]).sees(&["S report"]).press("S");
    rig.sees(&["Not applied (1)"]).sees(&["state.speed 1 → 2: play has replaced"]);
    rig.sees(&["yard.lua:4", "nap", "in the middle of a wait"]).sees(&["score was 40"]).sees(&["score 0 → 5"]);
    rig.press("esc R").run(0).press("S").sees(&["No save has been merged"]);
}

#[test]
fn a_long_one_scrolls_to_its_end() {
    let source = "t = {} for i = 100, 399 do t['k' .. i] = 1 end";
    let mut rig = Rig::sized(source, 80, 24);
    rig.run(1).save(&source.replace("= 1 end", "= 2 end")).press("S").sees(&["↓ for more"]);
    rig.sees(&["Changed (over 200)"]).press("end").sees(&["and 100 more"]).lacks("↓ for more");
}
