//! Every bundled scenario, under every key.

use crossterm::event::{Event, MouseButton, MouseEventKind};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use ratatui::layout::Rect;
use ruleyard_lua::Files;
use ruleyard_scenarios::Scenario;
use tempfile::TempDir;

use super::rig::Rig;
use crate::dashboard::keys::TABLE;

fn open(scenario: &Scenario, width: u16, height: u16) -> Rig {
    let files = scenario.files.iter().map(|(name, text)| ((*name).to_owned(), (*text).to_owned()));
    let files = Files::in_memory(&format!("{}.lua", scenario.name), files);
    Rig::of(files, TempDir::new().unwrap(), Rect::new(0, 0, width, height))
}

#[test]
fn watching_scrubbing_asking_and_profiling_never_change_a_run() {
    for scenario in ruleyard_scenarios::ALL {
        let mut watched = open(scenario, 100, 30);
        let mut unwatched = open(scenario, 0, 0);
        watched.press("esc").run(20).press("5 y").run(0).press("2 y").run(0).press("y p");
        unwatched.run(20);
        for keys in
            ["2 j enter", "1 v", "v", "v n", "3 G", "4 o", "6 s s j", "7 j", "8 G enter", "P", "3 0", "9 G enter"]
        {
            watched.press(keys).run(20);
            unwatched.run(20);
        }
        let tick = watched.model.frame.status.tick;
        watched.press(":").write("/break math.random() > 2").press("enter esc");
        for keys in ["[", "(", "}", ",", "5 k t", "{ ]"] {
            watched.press(keys).run(0).press(". . .");
        }
        watched.press(":").write(&format!("/goto tick {}", tick + 200)).press("enter esc").run(0);
        unwatched.run(200);
        assert_eq!(watched.simulation.hash(), unwatched.simulation.hash(), "{}", scenario.name);
    }
}

#[test]
fn every_pane_of_the_arena_is_alive_within_seconds_at_80_by_24() {
    let mut rig = open(ruleyard_scenarios::find("arena").unwrap(), 80, 24);
    rig.run(5 * 30).sees(&["Map", "Sensors"]).sees(&["Params"]).sees(&["Combat"]).sees(&["hit", "damage"]).sees(&["●"]);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 12, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    /// The rig itself checks that the screen comes to rest after each of them.
    #[test]
    fn no_run_of_keys_clicks_and_sizes_breaks_it(
        scenario in select(vec!["arena", "impossible-house"]),
        steps in vec((any::<Index>(), 0..130_u16, 0..45_u16), 40),
    ) {
        let keys: Vec<&str> = TABLE.iter().flat_map(|binding| binding.keys).copied().collect();
        let mut rig = open(ruleyard_scenarios::find(scenario).unwrap(), 80, 24);
        for (key, x, y) in steps {
            match (x + y) % 8 {
                0 => rig.event(&Event::Resize(x, y)),
                1 => rig.mouse(MouseEventKind::Down(MouseButton::Left), (x, y).into()),
                2 => rig.mouse(MouseEventKind::ScrollUp, (x, y).into()),
                3 => rig.run(5),
                _ => rig.press(keys[key.index(keys.len())]),
            };
            prop_assert_eq!(rig.screen.lines().count(), usize::from(rig.model.area.height));
        }
    }
}
