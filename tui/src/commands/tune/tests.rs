//! The search, on formulas whose true answers are known.

use ruleyard_lua::Data;
use ruleyard_runtime::Random;

use super::knob::{Knob, Point};
use super::trials::Trials;
use super::{Request, solve};
use crate::batch::grid::Axis;
use crate::batch::row::{Row, Status};

#[derive(Debug)]
struct Found {
    values: Vec<String>,
    is_met: bool,
    inert: Vec<String>,
    /// By their effect on the first target.
    ranking: Vec<String>,
    runs: u64,
}

impl Found {
    fn number(&self, knob: usize) -> f64 {
        self.values[knob].parse().unwrap()
    }
}

type Results = Vec<(&'static str, Data)>;

/// Each key is `NAME=VALUES` with the scenario's own value. Texts reach the `game` as their lengths.
fn tune(keys: &[(&str, &str)], targets: &[&str], budget: u64, game: impl Fn(&[f64], &mut Random) -> Results) -> Found {
    let axes: Vec<Axis> = keys.iter().map(|(axis, _)| axis.parse().unwrap()).collect();
    let own = |text: &str| text.parse().map_or_else(|_| Data::Text(text.into()), Data::Float);
    let knobs: Vec<_> = axes.iter().zip(keys).map(|(axis, (_, text))| Knob::new(axis, Some(&own(text)))).collect();
    let row = |&(point, seed): &(&Point, u64)| {
        let texts = knobs.iter().zip(point).map(|(knob, &index)| knob.values[index]);
        let values: Vec<_> = texts.map(|text| text.parse().unwrap_or(text.len() as f64)).collect();
        let results: Vec<_> =
            game(&values, &mut Random::new(seed)).into_iter().map(|(name, value)| (name.into(), value)).collect();
        Row::ended(1.0, Status::Finished, &results, |_| false)
    };
    let play = |runs: &[(&Point, u64)]| Ok(runs.iter().map(row).collect());
    let mut trials = Trials::new(&play, budget);
    let requests: Vec<Request> = targets.iter().map(|target| target.parse().unwrap()).collect();
    let answer = solve(&knobs, &requests, &mut trials).unwrap();
    assert!(trials.used <= budget);
    Found {
        values: answer.values().map(|(_, value)| value.into()).collect(),
        is_met: (0..targets.len()).all(|target| answer.is_met(target)),
        inert: answer.inert.iter().map(|&key| key.into()).collect(),
        ranking: answer.effects(0).iter().map(|effect| effect.key.into()).collect(),
        runs: trials.used,
    }
}

fn just(value: f64) -> Results {
    vec![("x", Data::Float(value))]
}

#[test]
fn a_share_and_a_mean_are_met_together_and_the_idle_key_is_left_alone() {
    let keys = [("power=1..300", "10"), ("guard=20..200", "70"), ("pace=1..20:0.1", "5"), ("paint=1..9", "3")];
    let found = tune(&keys, &["won=0.6", "length=20"], 20_000, |v, random| {
        let won = random.fraction() < v[0] / (v[0] + v[1]);
        vec![("won", Data::Bool(won)), ("length", Data::Float(60.0 / v[2] + 4.0 * random.fraction()))]
    });
    assert!(found.is_met, "{found:?}");
    assert!((found.number(0) / (found.number(0) + found.number(1)) - 0.6).abs() < 0.03, "{found:?}");
    assert!((60.0 / found.number(2) + 2.0 - 20.0).abs() < 0.5, "{found:?}");
    assert_eq!((&*found.values[3], &found.inert[..]), ("3", &["paint".to_owned()][..]));
    assert_eq!(found.ranking, ["power", "guard"]);
}

#[test]
fn values_that_serve_already_are_kept() {
    let found = tune(&[("a=0..100", "30"), ("b=0..100", "70")], &["x=101"], 20_000, |v, _| just(v[0] + v[1]));
    assert_eq!(found.values, ["30", "70"]);
    assert!(found.runs < 500, "{found:?}");
}

#[test]
fn of_many_answers_the_nearest_is_taken() {
    let found = tune(&[("a=0..100", "10"), ("b=0..100", "50")], &["x=100~0"], 20_000, |v, _| just(v[0] + v[1]));
    assert_eq!(found.values, ["30", "70"]);
    let found = tune(&[("damage=1..300", "100")], &["x=4"], 20_000, |v, _| just((100.0 / v[0]).ceil()));
    assert_eq!(found.values, ["33"]);
}

#[test]
fn a_narrow_peak_on_a_plain_is_found() {
    let peak = |v: &[f64], _: &mut Random| just((10.0 - (v[0] - 83.0).hypot(v[1] - 17.0)).max(0.0));
    let found = tune(&[("a=0..100", "10"), ("b=0..100", "90"), ("c=1..50", "7")], &["x=9~0.5"], 20_000, peak);
    assert!(found.is_met && found.values[2] == "7" && found.inert == ["c"], "{found:?}");
}

#[test]
fn a_text_changes_only_if_the_numbers_cannot_do_it() {
    let keys = [("mode=a,bbb,cccccccccc", "bbb"), ("n=1..20", "2")];
    let product = |v: &[f64], _: &mut Random| just(v[0] * v[1]);
    assert_eq!(tune(&keys, &["x=30"], 20_000, product).values, ["bbb", "10"]);
    assert_eq!(tune(&keys, &["x=150"], 20_000, product).values, ["cccccccccc", "15"]);
}

#[test]
fn coupled_curved_targets_are_met() {
    let keys = [("a=1..1000", "900"), ("b=1..1000", "20"), ("c=0.1..10:0.1", "1")];
    let found = tune(&keys, &["x=5000", "y=0.4"], 20_000, |v, random| {
        vec![("x", Data::Float(v[0] * v[1] / v[2] * (0.9 + 0.2 * random.fraction()))), ("y", Data::Float(v[0] / v[1]))]
    });
    assert!(found.is_met, "{found:?}");
}

#[test]
fn a_target_out_of_reach_gets_the_nearest_values() {
    let game = |v: &[f64], random: &mut Random| vec![("won", Data::Bool(random.fraction() < v[0] / 100.0))];
    let found = tune(&[("a=1..30", "10")], &["won=0.9"], 20_000, game);
    assert!(!found.is_met && found.number(0) >= 27.0, "{found:?}");
}

#[test]
fn any_budget_is_kept_and_gives_an_answer() {
    for budget in [128, 129, 150, 200, 333, 1000, 3000] {
        let game = |v: &[f64], random: &mut Random| just(v[0] * v[1] * random.fraction());
        let found = tune(&[("a=1..100", "10"), ("b=1..9", "2")], &["x=100~20"], budget, game);
        assert!(budget < 1000 || found.is_met, "{budget}: {found:?}");
    }
}

#[test]
fn results_whose_squares_are_out_of_range_still_give_an_answer() {
    let keys = [("a=1..100", "1"), ("b=1..100", "1")];
    assert!(!tune(&keys, &["x=1"], 1000, |v, _| just((v[0] + v[1]) * 1e-160)).is_met);
    assert!(!tune(&keys, &["x=1e100"], 1000, |v, random| just(v[0] * 1e200 * (1.0 + random.fraction()))).is_met);
}

#[test]
fn a_wrong_target_is_refused() {
    for text in ["x", "=1", "x=", "x=a", "x=1~", "x=1~-1", "x=nan", "x=1e101", "x=1~2~3"] {
        assert!(text.parse::<Request>().is_err(), "{text}");
    }
}
