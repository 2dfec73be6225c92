//! The values of string literals.

use super::lexer::{Kind, Token, is_space, long_opener, strip_line_break, tokens};

/// The value of each well-formed string in `source`, in order. Bytes that are not UTF-8 become U+FFFD.
pub(crate) fn string_literals(source: &str) -> impl Iterator<Item = String> {
    tokens(source).filter_map(|token| string_value(&token))
}

/// `None` unless `token` is a finished string whose escapes are all valid.
pub(super) fn string_value(token: &Token) -> Option<String> {
    let text = (token.kind == Kind::String).then_some(token.text)?;
    match long_opener(text) {
        Some(opener) => Some(long_value(&text[opener..text.len() - opener])),
        None => quoted_value(&text[1..text.len() - 1]),
    }
}

fn long_value(inside: &str) -> String {
    let mut rest = strip_line_break(inside).unwrap_or(inside);
    let mut value = String::new();
    while let Some(at) = rest.find(['\r', '\n']) {
        value.push_str(&rest[..at]);
        value.push('\n');
        rest = strip_line_break(&rest[at..]).unwrap_or_default();
    }
    value + rest
}

fn quoted_value(mut rest: &str) -> Option<String> {
    let mut bytes = Vec::new();
    while let Some((plain, escape)) = rest.split_once('\\') {
        bytes.extend(plain.bytes());
        rest = unescape(escape, &mut bytes)?;
    }
    bytes.extend(rest.bytes());
    Some(String::from_utf8_lossy(&bytes).into_owned())
}

/// Adds to `bytes` the escape whose backslash comes just before `text`, and returns what follows it.
fn unescape<'a>(text: &'a str, bytes: &mut Vec<u8>) -> Option<&'a str> {
    let (byte, length) = match *text.as_bytes().first()? {
        b'a' => (0x07, 1),
        b'b' => (0x08, 1),
        b'f' => (0x0c, 1),
        b'n' => (b'\n', 1),
        b'r' => (b'\r', 1),
        b't' => (b'\t', 1),
        b'v' => (0x0b, 1),
        itself @ (b'\\' | b'"' | b'\'') => (itself, 1),
        b'\r' | b'\n' => (b'\n', text.len() - strip_line_break(text)?.len()),
        b'x' => (hexadecimal(text.get(1..3)?)? as u8, 3),
        b'0'..=b'9' => {
            let digits = text.bytes().take(3).take_while(u8::is_ascii_digit).count();
            (text[..digits].parse().ok()?, digits)
        }
        b'z' => return Some(text[1..].trim_start_matches(is_space)),
        b'u' => {
            let (digits, rest) = text.strip_prefix("u{")?.split_once('}')?;
            let code = hexadecimal(digits).filter(|&code| code < 1 << 31)?;
            let c = char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER);
            bytes.extend(c.encode_utf8(&mut [0; 4]).bytes());
            return Some(rest);
        }
        _ => return None,
    };
    bytes.push(byte);
    Some(&text[length..])
}

fn hexadecimal(digits: &str) -> Option<u32> {
    u32::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+'))
}
