//! The bundled scenarios, as the binary embeds them.

use std::collections::BTreeMap;

use ruleyard_scenarios::ALL;
use serde_json::Value;

use crate::yard::Yard;

#[test]
fn each_passes_its_own_tests_whatever_the_seed() {
    for scenario in ALL {
        let yard = Yard::with(scenario.files);
        for seed in 0..2 {
            yard.call(&format!("test {}_test.lua --seed {seed}", scenario.name)).exits(0);
        }
    }
}

#[test]
fn none_draws_a_warning() {
    for scenario in ALL {
        let checked = Yard::with(scenario.files).call(&format!("check {}.lua", scenario.name)).exits(0);
        assert!(!checked.err.contains("warning"), "{}", checked.err);
    }
}

#[test]
fn the_tank_duel_goes_either_way_but_mostly_to_blue() {
    let yard = Yard::with(&[]);
    let mut wins = BTreeMap::new();
    for seed in 0..40 {
        let duel = yard.call(&format!("demo tank-duel --headless --quiet --format json --seed {seed}")).exits(0);
        let end: Value = serde_json::from_str(duel.out.lines().last().unwrap()).unwrap();
        *wins.entry(end["results"]["winner"].as_str().unwrap().to_owned()).or_insert(0) += 1;
    }
    assert!(wins["red"] > 0 && wins["blue"] > 2 * wins["red"], "{wins:?}");
}
