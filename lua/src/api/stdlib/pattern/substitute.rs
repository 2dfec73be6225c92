//! `string.gsub`. Where it has to call a function, it keeps its state among its arguments and has the trampoline call.

use std::ops::Range;

use smallvec::SmallVec;

use super::matcher::{Captured, Matcher};
use super::{integer, split_anchor, string};
use crate::error::{Error, Result};
use crate::vm::{Frame, Lua, Outcome, ToLua, Value};

const TEXT: usize = 0;
const PATTERN: usize = 1;
const REPLACEMENT: usize = 2;
/// A Lua function that indexes a table, with its metamethods.
const INDEXER: usize = 3;
/// A list of the result's pieces from before the last call.
const PIECES: usize = 4;
const MAX_COUNT: usize = 5;
const COUNT: usize = 6;
/// Where the last match starts and ends.
const START: usize = 7;
const END: usize = 8;
const ANSWER: usize = 9;

/// `substituter(indexer)` makes `string.gsub`.
pub(super) fn substituter(frame: Frame) -> Result<Outcome> {
    frame.give(frame.lua().closure(begin, &[&frame.get(0)]))
}

fn begin(frame: Frame) -> Result<Outcome> {
    let text = string(frame, 0, "gsub")?;
    let pattern = string(frame, 1, "gsub")?;
    let max_count = if frame.get(3).is_nil() { i64::MAX } else { integer(frame, 3, "gsub")? };
    let replacement = match frame.get(2) {
        given @ (Value::Table(_) | Value::Function(_)) => Some(given),
        other => frame.lua().coerce_string(other).map(Value::String),
    };
    let replacement = replacement.ok_or_else(|| frame.wrong_type(2, "gsub", "string/function/table"))?;
    let pieces = replacement.as_string().is_none().then(|| frame.lua().table());
    let max_count = if split_anchor(pattern.as_bytes()).0 { max_count.min(1) } else { max_count };
    let state: [&dyn ToLua; ANSWER] =
        [&text, &pattern, &replacement, &frame.upvalue(0), &pieces, &max_count, &0_i64, &0_i64, &0_i64];
    state.into_iter().try_for_each(|value| frame.push(value))?;
    frame.continue_with(go_on)
}

/// Text that is to become a Lua string, and so is held to the memory limit as it grows.
struct Output<'a> {
    lua: &'a Lua,
    bytes: Vec<u8>,
}

impl Output<'_> {
    fn add(&mut self, bytes: &[u8]) -> Result<()> {
        self.lua.reserve(self.bytes.len() + bytes.len())?;
        self.bytes.extend_from_slice(bytes);
        Ok(())
    }

    /// Adds what a function or a table has given for the `matched` text.
    fn add_answer(&mut self, answer: Value, matched: &[u8]) -> Result<()> {
        if !answer.is_truthy() {
            return self.add(matched);
        }
        let type_name = answer.type_name();
        let invalid = || Error::library(format!("invalid replacement value (a {type_name})"));
        self.add(self.lua.coerce_string(answer).ok_or_else(invalid)?.as_bytes())
    }

    /// Adds a replacement string, with its `%1` and their like filled in.
    fn add_template(
        &mut self,
        mut template: &[u8],
        matcher: &Matcher,
        text: &[u8],
        whole: &Range<usize>,
    ) -> Result<()> {
        while let Some(at) = memchr::memchr(b'%', template) {
            self.lua.check_time()?;
            self.add(&template[..at])?;
            match template.get(at + 1) {
                Some(b'%') => self.add(b"%"),
                Some(b'0') => self.add(&text[whole.clone()]),
                Some(digit @ b'1'..=b'9') => match matcher.capture((digit - b'1').into(), whole)? {
                    Captured::Text(captured) => self.add(captured),
                    Captured::Position(position) => self.add(position.to_string().as_bytes()),
                },
                _ => Err(Error::library("invalid use of '%' in replacement string")),
            }?;
            template = &template[at + 2..];
        }
        self.add(template)
    }
}

fn go_on(frame: Frame) -> Result<Outcome> {
    let lua = frame.lua();
    let (Value::String(text), Value::String(pattern)) = (frame.get(TEXT), frame.get(PATTERN)) else {
        return frame.done();
    };
    let text = text.as_bytes();
    let (anchored, pattern) = split_anchor(pattern.as_bytes());
    let mut matcher = Matcher::new(lua, text, pattern)?;
    let mut output = Output { lua, bytes: Vec::new() };
    let mut count = frame.integer(COUNT);
    let mut done = frame.integer(END) as usize;
    if frame.len() > ANSWER {
        output.add_answer(frame.get(ANSWER), &text[frame.integer(START) as usize..done])?;
    }
    let last_start = if anchored { 0 } else { text.len() };
    while count < frame.integer(MAX_COUNT)
        && let Some(whole) = matcher.search(done..last_start + 1, (count > 0).then_some(done))?
    {
        lua.check_time()?;
        output.add(&text[done..whole.start])?;
        count += 1;
        done = whole.end;
        match frame.get(REPLACEMENT) {
            Value::String(template) => output.add_template(template.as_bytes(), &matcher, text, &whole)?,
            Value::Table(table) if lua.metatable(&table).is_none() => {
                output.add_answer(table.get(matcher.capture_value(0, &whole)?), &text[whole])?;
            }
            _ => return ask(frame, &matcher, &output, count, &whole),
        }
    }
    output.add(&text[done..])?;
    if let Some(pieces) = frame.get(PIECES).as_table().filter(|pieces| pieces.len() > 0) {
        let last = std::mem::take(&mut output.bytes);
        pieces.items().filter_map(Value::into_string).try_for_each(|piece| output.add(piece.as_bytes()))?;
        output.add(&last)?;
    }
    frame.push(&*output.bytes)?;
    frame.give(count)
}

/// Has the replacement for a match worked out by Lua, and goes on with the answer.
fn ask(frame: Frame, matcher: &Matcher, output: &Output, count: i64, whole: &Range<usize>) -> Result<Outcome> {
    let pieces = frame.table(PIECES, "gsub")?;
    pieces.set_index(pieces.len() as i64 + 1, &*output.bytes);
    frame.set_integer(COUNT, count);
    frame.set_integer(START, whole.start as i64);
    frame.set_integer(END, whole.end as i64);
    let (function, values): (_, SmallVec<[Value; 4]>) = match frame.get(REPLACEMENT) {
        table @ Value::Table(_) => {
            (frame.get(INDEXER), [table, matcher.capture_value(0, whole)?].into_iter().collect())
        }
        function => {
            let captures = (0..matcher.capture_count().max(1)).map(|index| matcher.capture_value(index, whole));
            (function, captures.collect::<Result<_>>()?)
        }
    };
    let arguments: SmallVec<[&dyn ToLua; 4]> = values.iter().map(|value| value as _).collect();
    frame.call(function, &arguments, ANSWER as u8, go_on).map(Outcome::without_yielding)
}
