//! The engine, beside what people would write by hand: `cargo bench -p ruleyard --bench engine [-- SECTION…]`.

mod effects;
mod hosted;
mod peers;
mod scripts;
mod swarm;
mod workloads;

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
