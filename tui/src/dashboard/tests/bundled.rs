//! Every bundled scenario, under every key.

use ratatui::layout::Rect;
use ruleyard_lua::Files;
use ruleyard_scenarios::Scenario;
use tempfile::TempDir;

use super::rig::Rig;

fn open(scenario: &Scenario, width: u16, height: u16) -> Rig {
    let files = scenario.files.iter().map(|(name, text)| ((*name).to_owned(), (*text).to_owned()));
    let files = Files::in_memory(&format!("{}.lua", scenario.name), files);
    Rig::of(files, TempDir::new().unwrap(), Rect::new(0, 0, width, height))
}

#[test]
fn watching_never_changes_a_run() {
    for scenario in ruleyard_scenarios::ALL {
        let (mut watched, mut unwatched) = (open(scenario, 100, 30), open(scenario, 0, 0));
        watched.press("esc");
        for keys in ["2 j enter", "1 v", "v", "v n", "3 G", "4 o", "6 s s j", "7 j", "8 G enter"] {
            watched.press(keys).run(20);
            unwatched.run(20);
        }
        assert_eq!(watched.simulation.hash(), unwatched.simulation.hash(), "{}", scenario.name);
    }
}

#[test]
fn every_pane_of_the_arena_is_alive_within_seconds_at_80_by_24() {
    let mut rig = open(ruleyard_scenarios::find("arena").unwrap(), 80, 24);
    rig.run(5 * 30).sees(&["Map", "Sensors"]).sees(&["Params"]).sees(&["Combat"]).sees(&["hit", "damage"]).sees(&["●"]);
}
