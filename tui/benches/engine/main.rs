//! The engine, beside what people would write by hand: `cargo bench -p ruleyard --bench engine [-- SECTION…]`.

mod effects;
mod hosted;
mod peers;
mod scripts;
mod swarm;
mod workloads;

use std::process::Command;

use serde_json::Value;

/// As in the binary.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const SECTIONS: [(&str, fn()); 13] = [
    ("scripts", scripts::against_interpreters),
    ("peers", swarm::against_peers),
    ("shapes", swarm::shapes),
    ("memory", swarm::memory),
    ("portals", workloads::portals),
    ("spawning", workloads::spawning),
    ("idle", hosted::idle),
    ("loading", hosted::loading),
    ("calls", hosted::calls),
    ("checkpoints", hosted::checkpoints),
    ("hits", hosted::hits),
    ("effects", effects::all),
    ("traces", hosted::traces),
];

/// Noise only ever adds time, so the least is the truest.
fn best_of(tries: usize, mut seconds: impl FnMut() -> f64) -> f64 {
    (0..tries).map(|_| seconds()).fold(f64::INFINITY, f64::min)
}

/// Runs the binary for so many `ticks`, and gives its JSON events and the seconds of one tick, from its tracing.
/// The first tick builds every index, so it is counted with the load.
fn traced_run(command: &mut Command, ticks: u32) -> (Vec<Value>, f64) {
    let output = command.env("RUST_LOG", "ruleyard::headless=info").output().unwrap();
    let tracing = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{tracing}");
    let micros: f64 = tracing.split_once("micros=").unwrap().1.trim().parse().unwrap();
    let events = String::from_utf8_lossy(&output.stdout);
    (events.lines().map(|line| serde_json::from_str(line).unwrap()).collect(), micros / 1e6 / f64::from(ticks - 1))
}

fn main() {
    let chosen: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let names = SECTIONS.map(|section| section.0);
    assert!(chosen.iter().all(|name| names.contains(&&**name)), "the sections are {names:?}");
    for (name, run) in
        SECTIONS.into_iter().filter(|section| chosen.is_empty() || chosen.iter().any(|name| name == section.0))
    {
        println!("\n== {name}");
        run();
    }
}
