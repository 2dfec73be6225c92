//! Routes, crowds and areas: `cargo bench -p ruleyard-runtime --bench space [-- SECTION…]`.

mod areas;
mod crowds;
mod maps;

use cpu_time::ThreadTime;

const SECTIONS: [(&str, fn()); 5] = [
    ("maps", maps::large),
    ("cut", maps::cut),
    ("walkers", crowds::walkers),
    ("doors", crowds::doors),
    ("areas", areas::many),
];

/// The milliseconds of processor time that some work takes. None of it runs on another thread.
fn millis(work: impl FnOnce()) -> f64 {
    let began = ThreadTime::now();
    work();
    began.elapsed().as_secs_f64() * 1e3
}

fn main() {
    let chosen: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let names = SECTIONS.map(|section| section.0);
    assert!(chosen.iter().all(|name| names.contains(&&**name)), "the sections are {names:?}");
    for (name, run) in SECTIONS {
        if chosen.is_empty() || chosen.iter().any(|chosen| chosen == name) {
            println!("\n== {name}");
            run();
        }
    }
}
