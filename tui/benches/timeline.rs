//! The real binary in a pseudo-terminal: how long going back takes, and what its checkpoints cost.

#[path = "../tests/pty/mod.rs"]
mod pty;

use std::fs;
use std::time::Instant;

use pty::Pty;
use tempfile::TempDir;

const MINUTE: u64 = 1800;
const MOVES: u64 = 40;

/// Spawned units that bounce off the walls, and once a second hit one that they sense.
const CROWD: &str = r#"
local SIDE = 126
local field = world:room("field", { size = { SIDE, SIDE } })
local sightings = 0
world:prefab("unit", { health = 1e9 }, function(unit)
  unit:tag()
  local eye = unit:sensor("eye", { range = 4 })
  unit:on("wall", function(contact) unit.vel = unit.vel:reflect(contact.normal) end)
  unit:every(1, function()
    local seen = eye:detected()
    sightings = sightings + #seen
    if seen[2] then seen[2].object:damage(1) end
  end)
end)
world:on("start", function()
  for _ = 1, 1000 do
    local pos = vec(math.random(), math.random()) * SIDE
    field:spawn("unit", { pos = pos, vel = vec(2, 0):rotate(math.random() * 2 * math.pi) })
  end
end)
"#;

fn main() {
    let wanted = |part: &str| std::env::args().all(|arg| !["arena", "crowd"].contains(&&*arg) || arg == part);
    if wanted("arena") {
        measure("an hour of arena", &["demo", "arena"], 60 * MINUTE);
    }
    if wanted("crowd") {
        measure("ten minutes of 1,000 units", &["run", "crowd.lua"], 10 * MINUTE);
    }
}

fn measure(name: &str, call: &[&str], last: u64) {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("crowd.lua"), CROWD).unwrap();
    let flags = [call, &["--seed=1", "--paused", "--log-file=log"]].concat();
    let mut command = pty::command(env!("CARGO_BIN_EXE_ruleyard"), folder.path(), &flags);
    command.env("RUST_LOG", "ruleyard::dashboard::simulation=debug");
    let mut pty = Pty::spawn(command, (160, 48));
    pty.see("paused");
    let resident_at_first = resident(&pty);
    pty.press(":");
    // A minute at a time, so that a slow machine is not taken for one that has stopped.
    for tick in (MINUTE..=last).step_by(MINUTE as usize) {
        go(&mut pty, &format!("/goto tick {tick}\r"), tick);
    }
    let played = simulation_millis(&pty);
    // Each move logs what the checkpoints have cost so far.
    pty.press("/goto end\r");
    pty.see("│ :/goto end");
    let log = fs::read_to_string(folder.path().join("log")).unwrap();
    let logged = |field: &str| -> f64 {
        log.rsplit_once(&format!(" {field}=")).unwrap().1.split_whitespace().next().unwrap().parse().unwrap()
    };
    println!("{name}: {:.1} s on the simulation's thread", played / 1e3);
    println!(
        "  checkpoints: {:.1}% of that; {} kept, counted as {:.0} MiB; resident memory grew by {:.0} MiB",
        logged("micros") / 10.0 / played,
        logged("kept"),
        logged("bytes") / f64::from(1 << 20),
        resident(&pty) - resident_at_first,
    );

    println!("  ms, as median and slowest {:>20} {:>20}", "to the screen", "of processor time");
    pty.press("\x1b");
    pty.see("? help");
    row("a step back", (1..=MOVES).map(|step| go(&mut pty, ",", last - step)));
    pty.press(":");
    // Steps of the golden ratio spread evenly, and land on no tick twice.
    let ticks = (1..=MOVES).map(|jump| ((jump as f64 * 0.618_034).fract() * last as f64) as u64);
    row("a jump to anywhere", ticks.map(|tick| go(&mut pty, &format!("/goto tick {tick}\r"), tick)));
    let window = pty.master.get_size().unwrap();
    println!("  in a window of {}x{}", window.cols, window.rows);
}

/// Presses keys, and gives the milliseconds until the header shows the tick: by the wall, and of the simulation's.
fn go(pty: &mut Pty, keys: &str, tick: u64) -> [f64; 2] {
    let used = simulation_millis(pty);
    let began = Instant::now();
    pty.press(keys);
    let wanted = format!("tick {tick} ");
    pty.until(&wanted, |output| {
        let header = output.parser.screen().rows(0, u16::MAX).next()?;
        (header.contains(&wanted) && !header.contains('%')).then_some(())
    });
    [began.elapsed().as_secs_f64() * 1e3, simulation_millis(pty) - used]
}

fn row(name: &str, times: impl Iterator<Item = [f64; 2]>) {
    let times: Vec<_> = times.collect();
    let [wall, processor] = [0, 1].map(|clock| {
        let mut millis: Vec<f64> = times.iter().map(|time| time[clock]).collect();
        millis.sort_by(f64::total_cmp);
        format!("{:.0}, {:.0}", millis[millis.len() / 2], millis[millis.len() - 1])
    });
    println!("  {name:<25} {wall:>20} {processor:>20}");
}

/// Linux counts the nanoseconds that each thread has run. Elsewhere this is not a number.
fn simulation_millis(pty: &Pty) -> f64 {
    let threads = fs::read_dir(format!("/proc/{}/task", pty.child.process_id().unwrap())).into_iter().flatten();
    let mut threads = threads.filter_map(|thread| Some(thread.ok()?.path()));
    let found = threads.find(|thread| fs::read_to_string(thread.join("comm")).is_ok_and(|name| name == "simulation\n"));
    let stat = found.and_then(|thread| fs::read_to_string(thread.join("schedstat")).ok()).unwrap_or_default();
    stat.split(' ').next().and_then(|nanos| nanos.parse().ok()).unwrap_or(f64::NAN) / 1e6
}

/// In MiB.
fn resident(pty: &Pty) -> f64 {
    let status = fs::read_to_string(format!("/proc/{}/status", pty.child.process_id().unwrap())).unwrap_or_default();
    let kibibytes =
        status.lines().find_map(|line| line.strip_prefix("VmRSS:")?.split_whitespace().next()?.parse().ok());
    kibibytes.unwrap_or(f64::NAN) / 1024.0
}
