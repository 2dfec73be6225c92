//! Finds a method that was called with a dot in place of a colon.

use super::lexer::{Kind, Token, tokens, trailing_path};

/// A call such as `door.open()`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct DottedCall<'a> {
    /// The names and dots before the method: `level.door`. Empty after any other expression.
    pub receiver: &'a str,
    /// Whether the line also calls that method with a colon, which may be the call that failed.
    pub also_with_colon: bool,
}

/// The first call of `.method` on `line`.
pub(crate) fn dotted_call<'a>(line: &'a str, method: &str) -> Option<DottedCall<'a>> {
    let tokens: Vec<_> = tokens(line).collect();
    let starts_arguments =
        |token: &Token| matches!(token.kind, Kind::String | Kind::OpenString) || matches!(token.text, "(" | "{");
    let is_call = |three: &[Token]| three[0].text == "." && three[1].text == method && starts_arguments(&three[2]);
    let dot = tokens.windows(3).position(is_call)?;
    Some(DottedCall {
        receiver: trailing_path(line, &tokens[..dot], &["."]),
        also_with_colon: tokens.windows(2).any(|two| two[0].text == ":" && two[1].text == method),
    })
}
