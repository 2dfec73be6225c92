//! How soon `explore` wins and `tune` settles, over ten seeds: `cargo bench -p ruleyard --bench explore`.
//!
//! Name parts to run only those: `heist`, `speed`, `games` and `tune`. `RULEYARD` names another binary to measure.

use std::fmt::Write;
use std::path::Path;
use std::process::Command;
use std::time::Instant;
use std::{env, fs};

use serde_json::Value;

const SEEDS: u64 = 10;
/// Small games that each defeat a simpler search in their own way.
const GAMES: [(&str, &str); 6] = [
    ("crates", include_str!("crates.lua")),
    ("lamps", include_str!("lamps.lua")),
    ("lander", include_str!("lander.lua")),
    ("market", include_str!("market.lua")),
    ("traffic", include_str!("traffic.lua")),
    ("vaults", include_str!("vaults.lua")),
];

fn main() {
    let parts: Vec<_> = env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let wanted = |part: &str| parts.is_empty() || parts.iter().any(|name| name == part);
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    ruleyard(folder, "new heist --from heist");
    if wanted("heist") {
        // A rule that is never broken would keep the search going to the end of its budget.
        let script = fs::read_to_string(folder.join("heist/heist.lua")).unwrap();
        let lines: Vec<_> = script.lines().filter(|line| !line.starts_with("world:always")).collect();
        fs::write(folder.join("heist/goal.lua"), lines.join("\n")).unwrap();
        wins(folder, "heist/goal.lua --budget 30M --for 180", SEEDS);
    }
    if wanted("speed") {
        speed(folder);
    }
    for (name, script) in GAMES.iter().filter(|_| wanted("games")) {
        fs::write(folder.join(format!("{name}.lua")), script).unwrap();
        let seconds = if *name == "vaults" { 600 } else { 180 };
        wins(folder, &format!("{name}.lua --for {seconds}"), 1);
    }
    if wanted("tune") {
        ruleyard(folder, "new duel --from tank-duel");
        for seed in (0..SEEDS).map(|seed| seed * 100_000) {
            let call = format!(
                "tune duel/duel.lua --vary red.damage=50..300 --target winner.red=0.5 --seed {seed} --format json"
            );
            let answer: Value = serde_json::from_str(&ruleyard(folder, &call)).unwrap();
            println!(
                "tank-duel: {} runs, {} gives {}, met {}",
                answer["runs"], answer["set"], answer["results"], answer["met"]
            );
        }
    }
}

/// Prints after how many ticks each seed reached the goal.
fn wins(folder: &Path, flags: &str, seeds: u64) {
    for seed in 0..seeds {
        let out = ruleyard(folder, &format!("explore {flags} --seed {seed} --force --format json"));
        let mut findings = out.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
        match findings.find(|finding| finding["event"] == "reached") {
            Some(win) => {
                println!("{flags} --seed {seed}: won after {} ticks, in a play of {}", win["searched"], win["tick"]);
            }
            None => println!("{flags} --seed {seed}: not won"),
        }
    }
}

/// Exploring `heist` with no goal, and so nothing to shrink, against a headless run in which the thief walks about.
fn speed(folder: &Path) {
    const EXPLORED: u32 = 1_000_000;
    const RUN: u32 = 300_000;
    let script = fs::read_to_string(folder.join("heist/heist.lua")).unwrap();
    let game = &script[..script.find("world:goal").unwrap()];
    fs::write(folder.join("heist/bare.lua"), game).unwrap();
    let endless = game.replace("world:finish", "local _ =").replace("agent = true,", "agent = true, health = 1e9,");
    fs::write(folder.join("heist/endless.lua"), endless).unwrap();
    let mut random = ruleyard_runtime::Random::new(0);
    let mut inputs = String::new();
    for second in 0..RUN / 30 {
        let key = ["left", "right", "up", "down"][random.up_to(3) as usize];
        writeln!(inputs, "- {{ at: {second}, hold: {key} }}\n- {{ at: {second}.9, release: {key} }}").unwrap();
    }
    fs::write(folder.join("walk.yaml"), inputs).unwrap();
    let rate = |ticks: u32, call: &str| {
        let began = Instant::now();
        ruleyard(folder, call);
        f64::from(ticks) / began.elapsed().as_secs_f64()
    };
    let plain = rate(RUN, &format!("run heist/endless.lua --quiet --seed 0 --inputs walk.yaml --ticks {RUN}"));
    println!("a headless run: {plain:.0} ticks a second");
    for jobs in [1, 2] {
        let own = rate(EXPLORED, &format!("explore heist/bare.lua --budget {EXPLORED} --for 180 --jobs {jobs}"));
        println!(
            "exploring with --jobs {jobs}: {own:.0}, or {:.0}% for each job",
            100.0 * own / plain / f64::from(jobs)
        );
    }
}

/// What a call prints.
fn ruleyard(folder: &Path, call: &str) -> String {
    let binary = env::var_os("RULEYARD").unwrap_or_else(|| env!("CARGO_BIN_EXE_ruleyard").into());
    let done = Command::new(binary).args(call.split(' ')).current_dir(folder).output().unwrap();
    let is_sound = done.status.success()
        || done.status.code() == Some(1) && call.contains("--format json") && !done.stdout.is_empty();
    assert!(is_sound, "{call}: {}", String::from_utf8_lossy(&done.stderr));
    String::from_utf8(done.stdout).unwrap()
}
