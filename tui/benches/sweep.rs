//! What a sweep costs for each run, and what a second job gains: `cargo bench -p ruleyard --bench sweep`.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

const ROUNDS: usize = 5;
const EMPTY_RUNS: u32 = 2000;
const DUELS: u32 = 2000;
const FIGHTS: u32 = 1000;

fn main() {
    let folder = tempfile::tempdir().unwrap();
    let seconds = |call: &str| ruleyard(folder.path(), call);
    let sweep = |script: &str, runs: u32, jobs: u32| {
        seconds(&format!("sweep {script} --seeds {runs} --jobs {jobs} --out rows.csv --force"))
    };

    fs::write(folder.path().join("empty.lua"), "world:on('start', function() world:finish { n = 1 } end)").unwrap();
    let empty = median([(); ROUNDS].map(|()| sweep("empty.lua", EMPTY_RUNS, 1)));
    println!("a run that finishes at once: {:.2} ms", empty * 1000.0 / f64::from(EMPTY_RUNS));

    seconds("new duel --from tank-duel");
    let rounds = [(); ROUNDS].map(|()| [1, 2].map(|jobs| sweep("duel/duel.lua", DUELS, jobs)));
    let [one, two] = [0, 1].map(|column| median(rounds.map(|round| round[column])));
    println!("{DUELS} runs of tank-duel: {one:.2} s with one job, {two:.2} s with two, {:.2} times as fast", one / two);

    seconds("new fight --from skirmish");
    let fights = median([(); ROUNDS].map(|()| sweep("fight/fight.lua", FIGHTS, 1)));
    println!("{FIGHTS} runs of skirmish: {fights:.2} s with one job");
}

/// The seconds that a call takes.
fn ruleyard(folder: &Path, call: &str) -> f64 {
    let began = Instant::now();
    let mut command = Command::new(env!("CARGO_BIN_EXE_ruleyard"));
    let status = command.args(call.split(' ')).current_dir(folder).stdout(Stdio::null()).status().unwrap();
    assert!(status.success(), "{call}: {status}");
    began.elapsed().as_secs_f64()
}

fn median(mut times: [f64; ROUNDS]) -> f64 {
    times.sort_by(f64::total_cmp);
    times[ROUNDS / 2]
}
