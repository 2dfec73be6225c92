//! `string.find`, `string.match` and `string.gmatch`.

use super::matcher::Matcher;
use super::{split_anchor, start_index, string};
use crate::error::Result;
use crate::vm::{Frame, Outcome, Value};

const SPECIAL: &[u8] = b"^$*+?.([%-";

pub(super) fn find(frame: Frame) -> Result<Outcome> {
    search(frame, "find", true)
}

pub(super) fn first_match(frame: Frame) -> Result<Outcome> {
    search(frame, "match", false)
}

fn search(frame: Frame, name: &str, gives_position: bool) -> Result<Outcome> {
    let text = string(frame, 0, name)?;
    let pattern = string(frame, 1, name)?;
    let (text, pattern) = (text.as_bytes(), pattern.as_bytes());
    let from = start_index(frame, 2, name, text.len())?;
    let Some(rest) = text.get(from..) else { return frame.give(Value::Nil) };
    if gives_position && (frame.get(3).is_truthy() || !pattern.iter().any(|byte| SPECIAL.contains(byte))) {
        let Some(offset) = memchr::memmem::find(rest, pattern) else { return frame.give(Value::Nil) };
        frame.push(from + offset + 1)?;
        return frame.give(from + offset + pattern.len());
    }
    let (anchored, pattern) = split_anchor(pattern);
    let mut matcher = Matcher::new(frame.lua(), text, pattern)?;
    let last_start = if anchored { from } else { text.len() };
    let Some(whole) = matcher.search(from..last_start + 1, None)? else { return frame.give(Value::Nil) };
    if gives_position {
        frame.push(whole.start + 1)?;
        frame.push(whole.end)?;
    }
    matcher.push_captures(frame, matcher.capture_count().max(usize::from(!gives_position)), &whole)?;
    frame.done()
}

pub(super) fn all_matches(frame: Frame) -> Result<Outcome> {
    let text = string(frame, 0, "gmatch")?;
    let pattern = string(frame, 1, "gmatch")?;
    let length = text.as_bytes().len();
    let from = start_index(frame, 2, "gmatch", length)?.min(length + 1);
    frame.give(frame.lua().closure(next_match, &[&text, &pattern, &from, &-1_i64]))
}

/// Its upvalues are the text, the pattern, where to go on from, and where the last match ended or -1.
fn next_match(frame: Frame) -> Result<Outcome> {
    let (Value::String(text), Value::String(pattern)) = (frame.upvalue(0), frame.upvalue(1)) else {
        return frame.done();
    };
    let index = |upvalue| frame.upvalue(upvalue).as_integer().and_then(|index| usize::try_from(index).ok());
    let mut matcher = Matcher::new(frame.lua(), text.as_bytes(), pattern.as_bytes())?;
    if let Some(whole) = matcher.search(index(2).unwrap_or(0)..text.as_bytes().len() + 1, index(3))? {
        frame.set_integer_upvalue(2, whole.end as i64);
        frame.set_integer_upvalue(3, whole.end as i64);
        matcher.push_captures(frame, matcher.capture_count().max(1), &whole)?;
    }
    frame.done()
}
