use serde_json::{Value, json};

use crate::yard::Yard;

const RACE: &str = "
local cfg = tuning { car = { speed = 2, paint = 'red' }, track = 100, laps = 1 }
world:on('start', function()
  assert(cfg.car.speed ~= 13, 'unlucky')
  local seconds = cfg.laps * cfg.track / cfg.car.speed
  world:finish { seconds = seconds, medal = seconds < 10 and 'gold' or 'none' }
end)";

fn race() -> Yard {
    Yard::with(&[("race.lua", RACE), ("race.yaml", "track: 120")])
}

#[test]
fn the_tuning_file_repeats_the_answer_with_what_was_tuned_before() {
    let yard = race();
    let call = "tune race.lua --vary car.speed=1..50 --vary car.paint=blue,red --set laps=2 --target seconds=12 --out tuned.yaml";
    let answer: Value = serde_json::from_str(&yard.call(&format!("{call} --format json")).exits(0).out).unwrap();
    assert_eq!(answer["set"], json!({ "car.speed": 20, "car.paint": "red" }));
    assert_eq!((&answer["results"], &answer["inert"]), (&json!({ "seconds": 12.0 }), &json!(["car.paint"])));
    yard.call("run race.lua --tuning tuned.yaml --format json").exits(0).prints(&[r#""seconds":12"#]);
    yard.call(call).exits(2).complains(&["exists already"]);
    yard.call(&format!("{call} --force")).exits(0).prints(&[
        "was 2",
        "meets 12 ± 0.24",
        "what moves seconds",
        "no effect: car.paint",
    ]);
}

#[test]
fn the_answer_is_the_same_for_any_jobs() {
    let [one, three] = [1, 3].map(|jobs| {
        race().call(&format!("tune race.lua --vary car.speed=1..50 --target medal.gold=1 -j {jobs}")).exits(0).out
    });
    assert_eq!(one, three);
}

#[test]
fn a_miss_is_admitted() {
    race()
        .call("tune race.lua --vary car.speed=1..5 --target seconds=1")
        .exits(1)
        .prints(&["car.speed  5"])
        .complains(&["out of tolerance"]);
    race()
        .call("tune race.lua --vary car.speed=1..5 --target medal.glod=1 --runs 200")
        .exits(1)
        .complains(&["they gave none"]);
    race()
        .call("tune race.lua --vary car.speed=13 --target seconds=1")
        .exits(1)
        .complains(&["every run failed", "race.lua:4"]);
}

#[test]
fn a_wrong_request_says_what_there_is() {
    for (flags, said) in [
        ("--target speed=1", "use one of: time, medal.gold, medal.none, seconds"),
        ("--target medal=1", "is text"),
        ("--target medal.gold=50", "from 0 to 1"),
        ("--target seconds=1 --target seconds=2", "twice"),
        ("--target seconds=1 --runs 5", "at least 64"),
        ("--target seconds=1 --vary lap=1,2", "did you mean `laps`"),
        ("--target seconds=1 --out race.yaml --force", "that this run reads"),
    ] {
        race().call(&format!("tune race.lua --vary car.speed=1..50 {flags}")).exits(2).complains(&[said]);
    }
}
