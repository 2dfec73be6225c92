//! From a death to its line, in an editor that has the terminal to itself.

use std::fs;

use tempfile::TempDir;

use super::pty::{self, Pty};
use super::{BINARY, ends_restored};

const TRAP: &str = r#"local victim = world:object("victim", { health = 10 })
world:key("a", function()
  victim:damage(50)
end)
"#;

/// Shows its arguments, and adds a typed line to the file.
const EDITOR: &str = r#"trap '' INT
echo "editing $1 of ${2##*/}"
read -r line
echo "$line" >> "$2"
"#;

fn edit_with(editor: &str) -> (TempDir, Pty) {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("yard.lua"), TRAP).unwrap();
    fs::write(folder.path().join("my editor"), EDITOR).unwrap();
    let mut command = pty::command(BINARY, folder.path(), &["run", "yard.lua", "--paused"]);
    command.env("EDITOR", editor);
    command.env_remove("VISUAL");
    let mut pty = Pty::spawn(command, (120, 30));
    pty.see("paused");
    pty.press("a...:/why victim:death\r");
    pty.see("key a was pressed");
    pty.press("je");
    (folder, pty)
}

#[test]
fn the_editor_gets_the_line_and_every_key_and_its_save_is_reloaded() {
    let (_folder, mut pty) = edit_with("sh 'my editor'");
    pty.see("editing +3 of yard.lua");
    pty.press("\x03");
    pty.see("^C");
    pty.press("world:show('quota', function() return 100 + 23 end)\r");
    assert!(pty.see("reloaded").contains("victim died"));
    pty.press(".");
    pty.see("123");
    pty.press("q");
    assert_eq!(ends_restored(&mut pty), 0);
}

#[test]
fn an_editor_that_is_missing_or_fails_is_named() {
    for (editor, said) in [("", "set EDITOR"), ("./nothing", "./nothing did not"), ("false", "false ended with")] {
        edit_with(editor).1.see(said);
    }
}

#[test]
fn the_line_that_stops_the_first_load_can_be_opened() {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("yard.lua"), "local a\nlocal = 1").unwrap();
    let mut command = pty::command(BINARY, folder.path(), &["run", "yard.lua"]);
    command.env("EDITOR", r#"sh -c 'echo "log(\"mended at $0\")" > "$1"'"#);
    let mut pty = Pty::spawn(command, (80, 24));
    pty.see("does not load");
    pty.press("e");
    pty.see("mended at +2");
}
