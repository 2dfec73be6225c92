//! The names of keys.

use crate::diagnostic::{Diagnostic, nearest};

const NAMED_KEYS: [&str; 26] = [
    "left",
    "right",
    "up",
    "down",
    "space",
    "enter",
    "tab",
    "backspace",
    "delete",
    "insert",
    "home",
    "end",
    "pageup",
    "pagedown",
    "f1",
    "f2",
    "f3",
    "f4",
    "f5",
    "f6",
    "f7",
    "f8",
    "f9",
    "f10",
    "f11",
    "f12",
];

/// The one spelling of a key: a character, or a name in lower case.
pub(crate) fn key_name(text: &str) -> Result<String, Diagnostic> {
    let name = match &*text.to_lowercase() {
        " " => "space".to_owned(),
        "return" => "enter".to_owned(),
        _ if text.chars().count() == 1 && !text.chars().any(char::is_control) => return Ok(text.to_owned()),
        "esc" | "escape" => return Err(Diagnostic::new("Esc belongs to the dashboard").help("use another key")),
        name => name.to_owned(),
    };
    if NAMED_KEYS.contains(&&*name) {
        return Ok(name);
    }
    let help = match nearest(text, NAMED_KEYS) {
        Some(near) => format!("did you mean `{near}`?"),
        None => format!("use one character, or one of: {}", NAMED_KEYS.join(", ")),
    };
    Err(Diagnostic::new(format!("there is no key `{text}`")).help(help))
}
