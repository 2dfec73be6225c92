//! Lua source as tokens, by the lexical rules of the Lua 5.4 reference manual.

/// Those that start with another come before it.
const SYMBOLS: [&str; 33] = [
    "...", "..", "==", "~=", "<=", ">=", "<<", ">>", "//", "::", "(", ")", ",", ".", "=", "{", "}", "[", "]", ":", ";",
    "+", "-", "*", "/", "%", "^", "#", "&", "~", "|", "<", ">",
];
const KEYWORDS: [&str; 22] = [
    "and", "break", "do", "else", "elseif", "end", "false", "for", "function", "goto", "if", "in", "local", "nil",
    "not", "or", "repeat", "return", "then", "true", "until", "while",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Name,
    Keyword,
    Number,
    String,
    /// A quoted string that its line ends within, or a long one that the source ends within.
    OpenString,
    Symbol,
    Comment,
    /// A malformed numeral, or a character that Lua has no use for.
    Invalid,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'a> {
    pub kind: Kind,
    /// As written. A string has its quotes, so the text alone tells a keyword or a symbol from any other token.
    pub text: &'a str,
    /// In bytes.
    pub start: usize,
    /// The line on which it starts, from 1.
    pub line: u32,
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }
}

/// The tokens of `source`, less its comments.
pub(super) fn tokens(source: &str) -> impl Iterator<Item = Token<'_>> {
    tokens_and_comments(source).filter(|token| token.kind != Kind::Comment)
}

pub(super) fn tokens_and_comments(source: &str) -> impl Iterator<Item = Token<'_>> {
    let mut end = 0;
    let mut previous_start = 0;
    let mut line = 1_u32;
    std::iter::from_fn(move || {
        let rest = source[end..].trim_start_matches(is_space);
        let (kind, length) = scan(rest)?;
        let start = source.len() - rest.len();
        line = line.saturating_add(count_line_breaks(&source[previous_start..start]));
        previous_start = start;
        end = start + length;
        Some(Token { kind, text: &rest[..length], start, line })
    })
}

/// The text of the names and `separators` that `tokens` ends in, as far back as nothing lies between them.
pub(super) fn trailing_path<'a>(source: &'a str, tokens: &[Token], separators: &[&str]) -> &'a str {
    let end = tokens.last().map_or(0, Token::end);
    let mut start = end;
    for token in tokens.iter().rev() {
        if token.end() != start || !(token.kind == Kind::Name || separators.contains(&token.text)) {
            break;
        }
        start = token.start;
    }
    &source[start..end]
}

/// Rust's ASCII whitespace lacks the vertical tab.
pub(super) fn is_space(c: char) -> bool {
    c.is_ascii_whitespace() || c == '\x0b'
}

/// `text` less the line break that it starts with, if it does. A carriage return and a line feed, in either order,
/// are one break.
pub(super) fn strip_line_break(text: &str) -> Option<&str> {
    match text.as_bytes() {
        [b'\r', b'\n', ..] | [b'\n', b'\r', ..] => Some(&text[2..]),
        [b'\r' | b'\n', ..] => Some(&text[1..]),
        _ => None,
    }
}

/// The length of the `[==[` that `text` starts with, if it does.
pub(super) fn long_opener(text: &str) -> Option<usize> {
    let inside = text.strip_prefix('[')?.trim_start_matches('=').strip_prefix('[')?;
    Some(text.len() - inside.len())
}

fn count_line_breaks(mut text: &str) -> u32 {
    let mut count = 0_u32;
    while let Some(rest) = text.find(['\r', '\n']).and_then(|at| strip_line_break(&text[at..])) {
        count = count.saturating_add(1);
        text = rest;
    }
    count
}

/// The kind and the length of the token that `text` starts with. `None` if `text` is empty.
fn scan(text: &str) -> Option<(Kind, usize)> {
    let first = text.chars().next()?;
    Some(match text.as_bytes() {
        [b'-', b'-', ..] => (Kind::Comment, 2 + comment(&text[2..])),
        [b'"' | b'\'', ..] => quoted_string(text, first),
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => numeral(text),
        _ if in_name(first) => {
            let word = &text[..text.find(|c| !in_name(c)).unwrap_or(text.len())];
            (if KEYWORDS.contains(&word) { Kind::Keyword } else { Kind::Name }, word.len())
        }
        _ => long_string(text).unwrap_or_else(|| {
            let symbol = SYMBOLS.iter().find(|symbol| text.starts_with(**symbol));
            symbol.map_or((Kind::Invalid, first.len_utf8()), |symbol| (Kind::Symbol, symbol.len()))
        }),
    })
}

/// Whether `text` is spelled as a name is. A keyword is too.
pub(crate) fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| !c.is_ascii_digit()) && text.chars().all(in_name)
}

fn in_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

/// The length of a comment whose `--` comes just before `text`.
fn comment(text: &str) -> usize {
    long_string(text).map(|(_, length)| length).or_else(|| text.find(['\r', '\n'])).unwrap_or(text.len())
}

fn long_string(text: &str) -> Option<(Kind, usize)> {
    let opener = long_opener(text)?;
    let closer = text[..opener].replace('[', "]");
    Some(text[opener..].find(&closer).map_or((Kind::OpenString, text.len()), |at| (Kind::String, at + 2 * opener)))
}

fn quoted_string(text: &str, quote: char) -> (Kind, usize) {
    let mut rest = &text[1..];
    while let Some(at) = rest.find([quote, '\\', '\r', '\n']) {
        let length = text.len() - rest.len() + at;
        let after = &rest[at + 1..];
        rest = match rest.as_bytes()[at] {
            b'\r' | b'\n' => return (Kind::OpenString, length),
            b'\\' if after.starts_with('z') => after[1..].trim_start_matches(is_space),
            b'\\' => strip_line_break(after).or_else(|| after.strip_prefix([quote, '\\'])).unwrap_or(after),
            _ => return (Kind::String, length + 1),
        };
    }
    (Kind::OpenString, text.len())
}

/// Letters and points that touch a numeral are part of it, so `1..2` and `3x` are each one malformed token.
fn numeral(text: &str) -> (Kind, usize) {
    let (prefix, radix, marks) = match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => (2, 16, ['p', 'P']),
        _ => (0, 10, ['e', 'E']),
    };
    let belongs =
        |at: usize, c: char| in_name(c) || c == '.' || (matches!(c, '+' | '-') && text[..at].ends_with(marks));
    let length = text.char_indices().find(|&(at, c)| !belongs(at, c)).map_or(text.len(), |(at, _)| at);

    let body = &text[prefix..length];
    let (mantissa, exponent) = body.split_once(marks).unwrap_or((body, "0"));
    let are_digits = |text: &str, radix| !text.is_empty() && text.chars().all(|c| c.is_digit(radix));
    let well_formed = are_digits(&mantissa.replacen('.', "", 1), radix)
        && are_digits(exponent.strip_prefix(['+', '-']).unwrap_or(exponent), 10);
    (if well_formed { Kind::Number } else { Kind::Invalid }, length)
}
