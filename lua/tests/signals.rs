//! The time limit beside a program's own use of the signal that keeps it. It has a process to itself.
#![cfg(unix)]

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::Duration;

use ruleyard_lua::{Fault, Files, Host, Setup};
use signal_hook::consts::SIGURG;

fn assert_a_loop_is_stopped() {
    let mut setup = Setup::new(Files::in_memory("a.lua", [("a.lua".into(), "while true do end".into())]));
    setup.limits.time = Duration::from_millis(100);
    assert_eq!(Host::load(setup).err().map(|problem| problem.fault), Some(Fault::TimeLimit));
}

#[test]
fn an_embedders_handler_gets_its_own_signals_and_none_of_ours() {
    let heard = Arc::new(AtomicBool::new(false));
    signal_hook::flag::register(SIGURG, heard.clone()).unwrap();
    assert_a_loop_is_stopped();
    assert!(!heard.load(SeqCst));
    signal_hook::low_level::raise(SIGURG).unwrap();
    assert!(heard.load(SeqCst));
    assert_a_loop_is_stopped();
}
