//! Sensing, through the binary. The time of a tick comes from its tracing.

use std::process::{Command, Stdio};

use crate::{peers, traced_run};

/// What a run of the swarm found, and the seconds of one tick.
#[derive(Clone, Copy, Debug, Default)]
pub struct Outcome {
    pub rises: u64,
    pub detections: u64,
    pub tick: f64,
}

fn command(ticks: u32, settings: &[String]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_ruleyard"));
    command.args(["run", concat!(env!("CARGO_MANIFEST_DIR"), "/benches/engine/swarm.lua")]);
    command
        .args(format!("--ticks {ticks} --quiet --format json --seed 1 --time-limit 600 --memory-limit 4G").split(' '));
    command.args(settings.iter().flat_map(|setting| ["--set", setting]));
    command
}

fn run(tags: usize, ticks: u32, setting: &str) -> Outcome {
    let (events, tick) = traced_run(&mut command(ticks, &[format!("n={tags}"), setting.to_owned()]), ticks);
    let result = |name: &str| events.last().unwrap()["results"][name].as_u64().unwrap();
    Outcome { rises: result("rises"), detections: result("detections"), tick }
}

fn ours(tags: usize, ticks: u32, setting: &str) -> Outcome {
    best(if tags > 100_000 { 2 } else { 5 }, || Some(run(tags, ticks, setting))).unwrap()
}

fn best(tries: usize, run: impl Fn() -> Option<Outcome>) -> Option<Outcome> {
    (0..tries).map_while(|_| run()).min_by(|a, b| a.tick.total_cmp(&b.tick))
}

pub fn against_peers() {
    const TICKS: u32 = 300;
    println!("{:>9} {:>10} {:>10} {:>10} {:>10}   ms a tick", "tags", "Ruleyard", "LuaJIT", "kiddo", "bare grid");
    for tags in [1_000, 10_000, 100_000, 1_000_000] {
        let ours = ours(tags, TICKS, "moving=1");
        let tries = if tags > 100_000 { 1 } else { 5 };
        let peers = [
            best(tries, || peers::luajit(tags, TICKS)),
            best(tries, || Some(peers::kiddo(tags, TICKS))),
            best(tries, || Some(peers::bare_grid(tags, TICKS))),
        ];
        print!("{tags:>9} {:>10.4}", ours.tick * 1e3);
        for peer in peers {
            assert!(
                peer.is_none_or(|peer| (peer.rises, peer.detections) == (ours.rises, ours.detections)),
                "{peer:?} {ours:?}"
            );
            print!(" {:>10}", peer.map_or("absent".to_owned(), |peer| format!("{:.4}", peer.tick * 1e3)));
        }
        println!("   {} rises, {} detections", ours.rises, ours.detections);
    }
}

pub fn shapes() {
    let even = ours(100_000, 300, "shape=even");
    let few = ours(100_000, 300, "moving=0.001");
    println!("even: {:.3} ms, {} detections", even.tick * 1e3, even.detections);
    println!("0.1% moving: {:.3} ms, {:.1}% of all moving", few.tick * 1e3, few.tick / even.tick * 100.0);
    for shape in ["clusters", "outlier", "ranges", "labels", "rooms"] {
        let Outcome { tick, detections, .. } = ours(100_000, 300, &format!("shape={shape}"));
        println!("{shape}: {:.3} ms, {:.2} times even, {detections} detections", tick * 1e3, tick / even.tick);
    }
}

/// Reads the peak from Linux's `/proc`, for as long as the run lasts.
pub fn memory() {
    let mut child = command(30, &["n=1000000".to_owned()]).stdout(Stdio::null()).spawn().unwrap();
    let mut kilobytes: Option<f64> = None;
    while child.try_wait().unwrap().is_none() {
        let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
        kilobytes = status
            .lines()
            .find_map(|line| line.strip_prefix("VmHWM:")?.trim().strip_suffix(" kB")?.parse().ok())
            .or(kilobytes);
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    println!(
        "1,000,000 tags: {}",
        kilobytes.map_or("not measured".to_owned(), |peak| format!("{:.2} GB at the peak", peak * 1024.0 / 1e9))
    );
}
