//! What an unfinished line ends in, for completing it.

use super::lexer::{Kind, Token, long_opener, tokens_and_comments};
use super::strings::string_value;

/// The part of a line that can be completed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Partial<'a> {
    /// The byte at which it starts. It runs to the end of the line, and may be empty.
    pub start: usize,
    pub expected: Expected<'a>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Expected<'a> {
    /// The text of an open string.
    Text,
    /// A name on its own.
    Global,
    /// A name after a dot.
    Field(Receiver<'a>),
    /// A name after a colon.
    Method(Receiver<'a>),
}

/// What comes before a dot or a colon.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Receiver<'a> {
    /// A variable and then its fields, as in `a.b`. Never empty.
    Names(Vec<&'a str>),
    /// The string of `get "path"` or `get("path")`.
    Path(String),
}

/// `None` within a comment or a number, and after a receiver that only a run could tell.
pub(crate) fn partial(line: &str) -> Option<Partial<'_>> {
    let mut tokens: Vec<_> = tokens_and_comments(line).collect();
    let mut start = line.len();
    if let Some(&last) = tokens.last().filter(|last| last.end() == line.len()) {
        match last.kind {
            Kind::OpenString => {
                let start = last.start + long_opener(last.text).unwrap_or(1);
                return Some(Partial { start, expected: Expected::Text });
            }
            // A keyword may be the start of a name: `do`, of `door`.
            Kind::Name | Kind::Keyword => start = last.start,
            Kind::Comment | Kind::Number | Kind::Invalid => return None,
            Kind::String | Kind::Symbol => {}
        }
    }
    tokens.retain(|token| token.start < start && token.kind != Kind::Comment);
    let expected = match tokens.split_last() {
        Some((Token { text: ".", .. }, before)) => Expected::Field(receiver(before)?),
        Some((Token { text: ":", .. }, before)) => Expected::Method(receiver(before)?),
        _ => Expected::Global,
    };
    Some(Partial { start, expected })
}

fn receiver<'a>(tokens: &[Token<'a>]) -> Option<Receiver<'a>> {
    path(tokens).map(Receiver::Path).or_else(|| names(tokens).map(Receiver::Names))
}

fn path(tokens: &[Token]) -> Option<String> {
    let mut backwards = tokens.iter().rev().skip_while(|token| token.text == ")");
    let path = string_value(backwards.next()?)?;
    (backwards.find(|token| token.text != "(")?.text == "get").then_some(path)
}

fn names<'a>(tokens: &[Token<'a>]) -> Option<Vec<&'a str>> {
    let mut backwards = tokens.iter().rev();
    let mut names = Vec::new();
    loop {
        names.push(backwards.next().filter(|token| token.kind == Kind::Name)?.text);
        if backwards.next().is_none_or(|token| token.text != ".") {
            names.reverse();
            return Some(names);
        }
    }
}
