//! YAML, with errors that say what to change.

use std::fmt;

use serde::de::{self, DeserializeSeed, Deserializer, Visitor};

use super::Data;
use super::tree::{MAX_DEPTH, ParseState, Tree, too_deep};
use crate::diagnostic::Diagnostic;

pub(super) fn parse(text: &str) -> Result<Data, Diagnostic> {
    let state = ParseState::default();
    Ok(parse_with(text, &state, Tree::new(&state))?.unwrap_or_default())
}

/// Reads the one document in `text` through `seed`, or gives `None` if it has nothing but comments.
pub(crate) fn parse_with<'de, S: DeserializeSeed<'de>>(
    text: &'de str,
    state: &ParseState,
    seed: S,
) -> Result<Option<S::Value>, Diagnostic> {
    let blank = |line: &str| matches!(line.split('#').next().unwrap_or_default().trim(), "" | "---" | "...");
    if text.lines().all(blank) {
        return Ok(None);
    }
    check_brackets(text)?;
    if text.contains('&') && text.contains('*') {
        // Aliases can multiply a small file past any memory, so they are counted before anything is built.
        let measuring = ParseState::measuring();
        run(text, &measuring, Tree::new(&measuring))?;
    }
    run(text, state, seed).map(Some)
}

fn run<'de, S: DeserializeSeed<'de>>(text: &'de str, state: &ParseState, seed: S) -> Result<S::Value, Diagnostic> {
    seed.deserialize(serde_yaml::Deserializer::from_str(text)).map_err(|error| {
        let line = error.location().map(|location| location.line() as u32);
        let error = state.take_error().unwrap_or_else(|| explain(&error.to_string(), line, text));
        match line {
            Some(line) => error.at_line(line.min(text.lines().count() as u32), text),
            None => error,
        }
    })
}

fn explain(message: &str, line: Option<u32>, text: &str) -> Diagnostic {
    if message.starts_with("recursion limit") {
        return too_deep();
    }
    if message.starts_with("repetition limit") {
        return Diagnostic::new("the aliases in this file expand past the limit");
    }
    if message.contains("more than one document") {
        return Diagnostic::new("this file holds more than one YAML document").help("remove the `---` between them");
    }
    let invalid = Diagnostic::new(format!("invalid YAML: {message}"));
    let source = line.and_then(|line| text.lines().nth(line as usize - 1)).unwrap_or_default();
    if text.contains(":\u{a0}") {
        invalid.help("a `:` is followed by a no-break space; type a plain one")
    } else if source.starts_with("```") {
        invalid.help("remove the lines with ```")
    } else if source.chars().take_while(|c| c.is_whitespace()).any(|c| c != ' ') {
        invalid.help("indent with plain spaces, not tabs")
    } else if message.contains("mapping values are not allowed") {
        invalid.help("check the indentation, put a space after each `:`, and quote text that holds `: `")
    } else if message.contains("alias") || message.contains("anchor") {
        invalid.help("put text that starts with `*` or `&` in quotes")
    } else {
        invalid
    }
}

/// The parser slows with the square of the brackets that are open, and checks the depth only when it is done.
fn check_brackets(text: &str) -> Result<(), Diagnostic> {
    // Brackets inside strings and comments are counted too, so the limit is wider than that of the depth.
    const MAX_OPEN_BRACKETS: usize = 16 * MAX_DEPTH;
    let mut open = 0_usize;
    let mut line = 1;
    for byte in text.bytes() {
        match byte {
            b'[' | b'{' if open == MAX_OPEN_BRACKETS => return Err(too_deep().at_line(line, text)),
            b'[' | b'{' => open += 1,
            b']' | b'}' => open = open.saturating_sub(1),
            b'\n' => line += 1,
            _ => {}
        }
    }
    Ok(())
}

/// Reads a scalar as it was written, so that `007` and `no` are not yet a number and a boolean.
/// What `convert` refuses is reported at that scalar's line.
pub(crate) struct Scalar<'a, F> {
    pub state: &'a ParseState,
    pub expected: &'a str,
    pub convert: F,
}

impl<'de, T, F: FnOnce(&str) -> Result<T, Diagnostic>> DeserializeSeed<'de> for Scalar<'_, F> {
    type Value = T;

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<T, D::Error> {
        parser.deserialize_str(self)
    }
}

impl<T, F: FnOnce(&str) -> Result<T, Diagnostic>> Visitor<'_> for Scalar<'_, F> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.expected)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<T, E> {
        (self.convert)(text).map_err(|error| self.state.stop(error))
    }
}
