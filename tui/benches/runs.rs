//! The real binary: how soon a save shows, how fast an hour replays, and whether memory stays flat.

#[path = "../tests/pty/mod.rs"]
mod pty;

use std::fs;
use std::path::Path;
use std::process::Command;
use std::thread::sleep;
use std::time::{Duration, Instant};

use pty::Pty;
use ruleyard_scenarios::Scenario;
use tempfile::TempDir;

const BINARY: &str = env!("CARGO_BIN_EXE_ruleyard");
const WINDOW: (u16, u16) = (160, 48);

fn main() {
    let wanted =
        |part: &str| std::env::args().all(|arg| !["saves", "replay", "memory"].contains(&&*arg) || arg == part);
    if wanted("saves") {
        println!("save to screen, in ms, of 15 saves   median  slowest");
        ruleyard_scenarios::ALL.iter().for_each(save_to_screen);
    }
    if wanted("replay") {
        replay_an_hour();
    }
    if wanted("memory") {
        memory_over_eight_hours();
    }
}

fn unpack(scenario: &Scenario) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (name, text) in scenario.files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    folder
}

/// From the start of the write to the end of the first frame that shows the new text.
fn save_to_screen(scenario: &Scenario) {
    let folder = unpack(scenario);
    let script = format!("{}.lua", scenario.name);
    let path = folder.path().join(&script);
    let original = fs::read_to_string(&path).unwrap();
    let pty = Pty::spawn(pty::command(BINARY, folder.path(), &["run", &script, "--seed=1"]), WINDOW);
    pty.see("seed 1");
    let mut times: Vec<f64> = (0..15)
        .map(|save| {
            // Uneven, so that saves fall on every part of a tick and of a frame.
            sleep(Duration::from_millis(200 + 7 * save));
            let began = Instant::now();
            fs::write(&path, format!("{original}\nworld:show('edit', function() return '<{save}>' end)")).unwrap();
            pty.see(&format!("<{save}>"));
            began.elapsed().as_secs_f64() * 1e3
        })
        .collect();
    times.sort_by(f64::total_cmp);
    println!("{:<36} {:>6.0} {:>8.0}", scenario.name, times[7], times[14]);
}

fn timed(folder: &Path, args: &[&str]) -> f64 {
    let began = Instant::now();
    let output = Command::new(BINARY).args(args).current_dir(folder).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    began.elapsed().as_secs_f64()
}

fn replay_an_hour() {
    let folder = TempDir::new().unwrap();
    timed(folder.path(), &["demo", "arena", "--seed=1", "--for=1h", "--quiet", "--record=hour.jsonl"]);
    let mut times: Vec<f64> = (0..5).map(|_| timed(folder.path(), &["replay", "hour.jsonl", "--quiet"])).collect();
    times.sort_by(f64::total_cmp);
    let size = fs::metadata(folder.path().join("hour.jsonl")).unwrap().len();
    println!("an hour of arena: {} KiB, replayed in {:.2} s (median of 5)", size >> 10, times[2]);
}

fn memory_over_eight_hours() {
    let folder = TempDir::new().unwrap();
    let mut pty =
        Pty::spawn(pty::command(BINARY, folder.path(), &["demo", "arena", "--seed=1", "--speed=max"]), WINDOW);
    let status = format!("/proc/{}/status", pty.child.process_id().unwrap());
    let window = pty.master.get_size().unwrap();
    println!("resident memory, with arena flat out in a dashboard of {}x{}", window.cols, window.rows);
    for hour in 1..=8 {
        // A minute at a time, so that a slow machine is not taken for one that has stopped.
        for minute in (hour - 1) * 60 + 1..=hour * 60 {
            pty.until("the next minute", |output| {
                let header = output.parser.screen().rows(0, WINDOW.0).next()?;
                let tick: u64 = header.split("tick ").nth(1)?.split_whitespace().next()?.parse().ok()?;
                (tick >= minute * 60 * 30).then_some(())
            });
        }
        let status = fs::read_to_string(&status).unwrap_or_default();
        let resident = status.lines().find_map(|line| line.strip_prefix("VmRSS:")).unwrap_or("unknown without /proc");
        println!("after {hour} h: {}", resident.trim());
        pty.press("rb");
    }
}
