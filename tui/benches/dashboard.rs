//! The real binary in a pseudo-terminal: how soon a key shows, what a frame costs, and what a pause costs.

#[path = "../tests/pty/mod.rs"]
mod pty;

use std::fs;
use std::thread::sleep;
use std::time::{Duration, Instant};

use pty::Pty;
use tempfile::TempDir;

/// Tagged objects at one density whatever their number, with a sensor and a param on every tenth.
const CROWD: &str = r#"
local cfg = tuning { n = 1000, burn = 0 }
local side = math.sqrt(cfg.n * 5)
for i = 1, cfg.n do
  local object = world:object("o", {
    pos = { math.random() * side, math.random() * side },
    vel = { math.random() - 0.5, math.random() - 0.5 },
  })
  object:tag()
  if i % 10 == 1 then
    object:sensor { range = 4, required = 8 }
    object:param("heat", { max = 10 })
  end
end
local presses = 0
world:key("a", function() presses = presses + 1 end)
world:show("presses", function() return presses .. "." end)
world:on("tick", function() for _ = 1, cfg.burn do end end)
"#;

struct Run {
    pty: Pty,
    folder: TempDir,
}

fn open(objects: u32, burn: u32, traced: bool) -> Run {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("crowd.lua"), CROWD).unwrap();
    let objects = format!("n={objects}");
    let burn = format!("burn={burn}");
    let flags =
        ["run", "crowd.lua", "--seed=1", "--time-limit=60", "--set", &objects, "--set", &burn, "--log-file=log"];
    let mut command = pty::command(env!("CARGO_BIN_EXE_ruleyard"), folder.path(), &flags);
    command.env("RUST_LOG", if traced { "ruleyard::dashboard=trace" } else { "off" });
    let pty = Pty::spawn(command, (160, 48));
    pty.see("Sensors");
    sleep(Duration::from_secs(2));
    Run { pty, folder }
}

/// The median and the greatest, in milliseconds.
fn summary(mut times: Vec<Duration>) -> String {
    times.sort();
    let millis = |time: Duration| time.as_secs_f64() * 1e3;
    format!("{:6.2} ms, at worst {:6.2}", millis(times[times.len() / 2]), millis(times[times.len() - 1]))
}

/// Times 60 presses, each until the text that it should bring is on screen.
fn latency(pty: &mut Pty, key: &str, shows: impl Fn(u64) -> String) -> String {
    let press = |nth: u64| {
        // Uneven, so as to land at every point of a tick.
        sleep(Duration::from_millis(40 + nth * 7 % 33));
        let began = Instant::now();
        pty.press(key);
        pty.see(&shows(nth));
        began.elapsed()
    };
    summary((1..=60).map(press).collect())
}

fn keys() {
    for (name, objects, burn) in
        [("1,000 objects", 1000, 0), ("100,000 objects", 100_000, 0), ("slow ticks", 1000, 40_000_000)]
    {
        let mut run = open(objects, burn, false);
        let header = run.pty.see("crowd.lua").lines().next().unwrap_or_default().trim().to_owned();
        println!("{name}: {header}");
        let pause = |nth| if nth % 2 == 1 { "space resume" } else { "space pause" }.to_owned();
        println!("  pause           {}", latency(&mut run.pty, " ", pause));
        println!("  next row        {}", latency(&mut run.pty, "j", |nth| format!(" {}/", nth + 1)));
        println!("  scenario's key  {}", latency(&mut run.pty, "a", |nth| format!("presses {nth}.")));
    }
}

fn frames() {
    for objects in [1000, 100_000] {
        let run = open(objects, 0, true);
        sleep(Duration::from_secs(5));
        let log = fs::read_to_string(run.folder.path().join("log")).unwrap();
        let times = |stage: &str| {
            let micros = log.lines().filter_map(|line| line.split_once(&format!("{stage} micros="))?.1.parse().ok());
            summary(micros.map(Duration::from_micros).collect())
        };
        println!("a frame of {objects:>6} objects: build {}; draw {}", times("built a frame"), times("drew"));
    }
}

/// Linux counts the nanoseconds that each thread has run.
fn pause() {
    let mut run = open(1000, 0, false);
    run.pty.press(" ");
    run.pty.see("paused");
    sleep(Duration::from_secs(1));
    let used = || -> Option<u64> {
        let threads = fs::read_dir(format!("/proc/{}/task", run.pty.child.process_id()?)).ok()?;
        let nanos = |stat: String| stat.split(' ').next()?.parse::<u64>().ok();
        threads.map(|thread| nanos(fs::read_to_string(thread.ok()?.path().join("schedstat")).ok()?)).sum()
    };
    let before = used();
    sleep(Duration::from_secs(10));
    match before.zip(used()) {
        Some((before, after)) => println!("paused for 10 s: {:.2} ms of processor time", (after - before) as f64 / 1e6),
        None => println!("paused: this system does not give processor time by thread"),
    }
}

fn main() {
    keys();
    frames();
    pause();
}
