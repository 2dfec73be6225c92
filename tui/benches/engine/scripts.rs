//! Scripts as people write them, beside the same work under stock interpreters. Each time is of a whole process.

use std::process::Command;
use std::time::Instant;

use crate::best_of;

/// The seconds that a program took, and what it printed. `None` if it is not installed.
fn time(program: &str, arguments: &str) -> Option<(f64, String)> {
    let mut command = Command::new(program);
    command.args(arguments.split(' ')).current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/benches/engine"));
    let output = command.output().ok()?;
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let seconds = best_of(5, || {
        let began = Instant::now();
        command.output().unwrap();
        began.elapsed().as_secs_f64()
    });
    Some((seconds, String::from_utf8(output.stdout).unwrap()))
}

/// The seconds that a run took, and what it logged.
fn ours(arguments: &str) -> (f64, String) {
    let arguments = format!("run {arguments} --only log --format json");
    let (seconds, events) = time(env!("CARGO_BIN_EXE_ruleyard"), &arguments).unwrap();
    let log: serde_json::Value = serde_json::from_str(events.lines().nth(1).unwrap()).unwrap();
    (seconds, log["text"].as_str().unwrap().to_owned())
}

fn compare(name: &str, arguments: &str, by_hand: &str, peers: &[&str]) {
    let (seconds, logged) = ours(arguments);
    println!("{name}: {:.0} ms", seconds * 1e3);
    for peer in peers {
        let Some((theirs, printed)) = time(peer, by_hand) else {
            println!("  {peer} is not installed");
            continue;
        };
        assert_eq!(printed.trim(), logged, "{peer} did other work");
        println!("  {peer}: {:.0} ms, so Ruleyard is {:.2} times as fast", theirs * 1e3, theirs / seconds);
    }
}

pub fn against_interpreters() {
    compare("100 ticks of 1,000 birds", "flock.lua --ticks 100", "flock_by_hand.lua 1000 100", &["lua5.4", "luajit"]);
    compare("plain Lua", "plain.lua --ticks 0", "plain.lua", &["lua5.4"]);
}
