//! Sensing through portals, and spawning and destroying, through the binary. The time comes from its tracing.

use std::process::Command;

use crate::{best_of, traced_run};

/// The seconds of one tick after the first, and the number that the script logs as it finishes.
fn measure(script: &str, ticks: u32, settings: &[String]) -> (f64, u64) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_ruleyard"));
    command.args(["run", &format!("{}/benches/engine/{script}", env!("CARGO_MANIFEST_DIR"))]);
    command.args(["--ticks", &ticks.to_string(), "--only", "log", "--format", "json", "--seed", "1"]);
    command.args(settings.iter().flat_map(|setting| ["--set", setting]));
    let mut logged = 0;
    let tick = best_of(5, || {
        let (events, tick) = traced_run(&mut command, ticks);
        logged = events[1]["text"].as_str().unwrap().parse().unwrap();
        tick
    });
    (tick, logged)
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
