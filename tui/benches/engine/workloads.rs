//! Sensing through portals, and spawning and destroying, through the binary. The time comes from its tracing.

use std::process::Command;

use crate::best_of;

/// The seconds of one tick after the first, and the number that the script logs as it finishes.
fn measure(script: &str, ticks: u32, settings: &[String]) -> (f64, u64) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_ruleyard"));
    command.args(["run", &format!("{}/benches/engine/{script}", env!("CARGO_MANIFEST_DIR"))]);
    command.args(["--ticks", &ticks.to_string(), "--only", "log", "--format", "json", "--seed", "1"]);
    command.args(settings.iter().flat_map(|setting| ["--set", setting]));
    command.env("RUST_LOG", "ruleyard::headless=info");
    let mut logged = 0;
    let micros = best_of(5, || {
        let output = command.output().unwrap();
        let tracing = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success(), "{tracing}");
        let events = String::from_utf8_lossy(&output.stdout);
        let log: serde_json::Value = serde_json::from_str(events.lines().nth(1).unwrap()).unwrap();
        logged = log["text"].as_str().unwrap().parse().unwrap();
        tracing.split_once("micros=").unwrap().1.trim().parse().unwrap()
    });
    (micros / 1e6 / f64::from(ticks - 1), logged)
}

pub fn portals() {
    for line_of_sight in [false, true] {
        for portals in 1..=3 {
            let settings = [format!("portals={portals}"), format!("line_of_sight={line_of_sight}")];
            let (tick, detections) = measure("portals.lua", 60, &settings);
            println!("2,000 sensors, {}: {:.2} ms a tick, {detections} detections", settings.join(" "), tick * 1e3);
        }
    }
}

pub fn spawning() {
    for per_tick in [50, 200] {
        let (tick, spawned) = measure("spawning.lua", 300, &[format!("per_tick={per_tick}")]);
        println!("{} objects a second: {:.2} ms a tick, {spawned} spawned", per_tick * 30, tick * 1e3);
    }
}
