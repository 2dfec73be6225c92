//! From the text of a pattern to its items.

use smallvec::SmallVec;

/// What one byte may be.
#[derive(Clone, Copy)]
pub(super) enum Class<'a> {
    Any,
    Byte(u8),
    /// The byte after a `%`.
    Escaped(u8),
    /// What stands between `[` and `]`.
    Set(&'a [u8]),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Repeat {
    Once,
    /// `?`
    Optional,
    /// `*`
    Longest,
    /// `+`
    AtLeastOnce,
    /// `-`
    Shortest,
}

#[derive(Clone, Copy)]
pub(super) enum Item<'a> {
    Bytes(Class<'a>, Repeat),
    OpenCapture,
    CloseCapture,
    PositionCapture,
    /// `%1`, with its digit.
    BackReference(u8),
    Balanced(u8, u8),
    Frontier(Class<'a>),
    End,
    /// As in Lua, a mistake is an error only if a match gets as far as it.
    Malformed(&'static str),
}

pub(super) type Items<'a> = SmallVec<[Item<'a>; 16]>;

pub(super) fn parse(mut pattern: &[u8]) -> Items<'_> {
    let mut items = Items::new();
    while !pattern.is_empty() {
        let (item, rest) = first_item(pattern).unwrap_or_else(|problem| (Item::Malformed(problem), &[]));
        items.push(item);
        pattern = rest;
    }
    items
}

fn first_item(pattern: &[u8]) -> Result<(Item<'_>, &[u8]), &'static str> {
    Ok(match pattern {
        [b'(', b')', rest @ ..] => (Item::PositionCapture, rest),
        [b'(', rest @ ..] => (Item::OpenCapture, rest),
        [b')', rest @ ..] => (Item::CloseCapture, rest),
        [b'$'] => (Item::End, &[]),
        [b'%', b'b', open, close, rest @ ..] => (Item::Balanced(*open, *close), rest),
        [b'%', b'b', ..] => return Err("malformed pattern (missing arguments to '%b')"),
        [b'%', b'f', b'[', ..] => first_class(&pattern[2..]).map(|(set, rest)| (Item::Frontier(set), rest))?,
        [b'%', b'f', ..] => return Err("missing '[' after '%f' in pattern"),
        [b'%', digit @ b'0'..=b'9', rest @ ..] => (Item::BackReference(digit - b'0'), rest),
        _ => match first_class(pattern)? {
            (class, [b'?', rest @ ..]) => (Item::Bytes(class, Repeat::Optional), rest),
            (class, [b'*', rest @ ..]) => (Item::Bytes(class, Repeat::Longest), rest),
            (class, [b'+', rest @ ..]) => (Item::Bytes(class, Repeat::AtLeastOnce), rest),
            (class, [b'-', rest @ ..]) => (Item::Bytes(class, Repeat::Shortest), rest),
            (class, rest) => (Item::Bytes(class, Repeat::Once), rest),
        },
    })
}

fn first_class(pattern: &[u8]) -> Result<(Class<'_>, &[u8]), &'static str> {
    match pattern {
        [b'%', byte, rest @ ..] => Ok((Class::Escaped(*byte), rest)),
        [] | [b'%'] => Err("malformed pattern (ends with '%')"),
        [b'.', rest @ ..] => Ok((Class::Any, rest)),
        [b'[', inside @ ..] => {
            // The first member may be a `]`.
            let first = usize::from(inside.starts_with(b"^"));
            let mut end = first;
            loop {
                match inside.get(end) {
                    None => return Err("malformed pattern (missing ']')"),
                    Some(b']') if end > first => return Ok((Class::Set(&inside[..end]), &inside[end + 1..])),
                    Some(b'%') => end += 2,
                    Some(_) => end += 1,
                }
            }
        }
        [byte, rest @ ..] => Ok((Class::Byte(*byte), rest)),
    }
}

impl Class<'_> {
    #[inline]
    pub fn contains(self, byte: u8) -> bool {
        match self {
            Self::Any => true,
            Self::Byte(own) => own == byte,
            Self::Escaped(letter) => is_in_named_class(letter, byte),
            Self::Set([b'^', members @ ..]) => !is_in_set(members, byte),
            Self::Set(members) => is_in_set(members, byte),
        }
    }
}

/// The classes are those of the C locale, whatever the program's own is.
fn is_in_named_class(letter: u8, byte: u8) -> bool {
    let is_in = match letter.to_ascii_lowercase() {
        b'a' => byte.is_ascii_alphabetic(),
        b'c' => byte.is_ascii_control(),
        b'd' => byte.is_ascii_digit(),
        b'g' => byte.is_ascii_graphic(),
        b'l' => byte.is_ascii_lowercase(),
        b'p' => byte.is_ascii_punctuation(),
        b's' => matches!(byte, b' ' | b'\t'..=b'\r'),
        b'u' => byte.is_ascii_uppercase(),
        b'w' => byte.is_ascii_alphanumeric(),
        b'x' => byte.is_ascii_hexdigit(),
        // The manual has dropped it, but Lua still takes it, and libraries written for 5.1 use it.
        b'z' => byte == 0,
        _ => return letter == byte,
    };
    is_in == letter.is_ascii_lowercase()
}

fn is_in_set(mut members: &[u8], byte: u8) -> bool {
    loop {
        let (found, rest) = match members {
            [] => return false,
            [b'%', letter, rest @ ..] => (is_in_named_class(*letter, byte), rest),
            // A range that ends in `%` has taken the place of an escape, so the bracket that closes the set is next.
            [b'%'] => (byte == b']', &[][..]),
            [low, b'-', high, rest @ ..] => ((*low..=*high).contains(&byte), rest),
            [own, rest @ ..] => (*own == byte, rest),
        };
        if found {
            return true;
        }
        members = rest;
    }
}
