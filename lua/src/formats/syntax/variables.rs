//! The variables that a piece of code may use.

use super::lexer::{Kind, tokens};

/// Each name that does not follow a `.` or a `:`.
pub(crate) fn variable_names(source: &str) -> impl Iterator<Item = &str> {
    let mut previous = "";
    tokens(source).filter_map(move |token| {
        let is_member = matches!(std::mem::replace(&mut previous, token.text), "." | ":");
        (token.kind == Kind::Name && !is_member).then_some(token.text)
    })
}

/// Whether it may have names that are not the script's: a function's own variables, or the keys of a table.
pub(crate) fn has_own_names(source: &str) -> bool {
    tokens(source).any(|token| matches!(token.text, "function" | "="))
}
