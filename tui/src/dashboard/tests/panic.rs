//! A panic, on another thread than the one that draws.

#[path = "../../../tests/pty/mod.rs"]
mod pty;

use std::path::Path;

use vt100::MouseProtocolMode;

use crate::dashboard::model::Model;
use crate::dashboard::terminal::Terminal;
use crate::dashboard::theme::Theme;

const INSIDE: &str = "RULEYARD_TEST_IS_IN_A_TERMINAL";

/// The product has no way to be made to panic, so this test runs itself in a pseudo-terminal and panics there.
#[test]
fn a_panic_restores_the_terminal_and_ends_the_process() {
    if std::env::var_os(INSIDE).is_some() {
        let (sender, events) = crossbeam_channel::unbounded();
        let mut terminal = Terminal::take(&sender).unwrap();
        terminal.draw(&mut Model::new(Theme { colored: true }, Terminal::area())).unwrap();
        events.recv().unwrap();
        std::thread::spawn(|| panic!("on purpose"));
        loop {
            std::thread::park();
        }
    }
    let args = ["a_panic_restores_the_terminal", "--nocapture"];
    let mut command = pty::command(std::env::current_exe().unwrap(), Path::new("."), &args);
    command.env(INSIDE, "1");
    command.env("RUST_BACKTRACE", "0");
    let mut pty = pty::Pty::spawn(command, (80, 24));
    pty.see("Events");
    let taken = |pty: &pty::Pty| {
        let screen = pty.until("the screen", |output| Some(output.parser.screen().clone()));
        let raw = !format!("{:?}", pty.master.get_termios().unwrap().local_flags).contains("ICANON");
        [screen.alternate_screen(), screen.hide_cursor(), screen.mouse_protocol_mode() != MouseProtocolMode::None, raw]
    };
    assert_eq!(taken(&pty), [true; 4]);
    pty.press("x");
    pty.see("on purpose");
    assert_eq!(pty.child.wait().unwrap().exit_code(), 101);
    assert_eq!(taken(&pty), [false; 4]);
}
