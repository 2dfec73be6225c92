//! Matching a pattern's items against a text, by backtracking.

use std::ops::Range;

use smallvec::SmallVec;

use super::parse::{Class, Item, Items, Repeat, parse};
use crate::error::{Error, Result};
use crate::vm::{Frame, Lua, Value};

/// Both are Lua's own limits.
const MAX_CAPTURES: usize = 32;
const MAX_DEPTH: usize = 200;

#[derive(Clone, Copy)]
enum Capture {
    Open { start: usize },
    Closed { start: usize, end: usize },
    Position(usize),
}

/// What a match has captured.
pub(super) enum Captured<'a> {
    Text(&'a [u8]),
    /// From 1.
    Position(usize),
}

pub(super) struct Matcher<'a> {
    lua: &'a Lua,
    text: &'a [u8],
    items: Items<'a>,
    captures: SmallVec<[Capture; 4]>,
}

impl<'a> Matcher<'a> {
    /// `pattern` has no `^` that is an anchor.
    pub fn new(lua: &'a Lua, text: &'a [u8], pattern: &'a [u8]) -> Result<Self> {
        lua.reserve(pattern.len().saturating_mul(size_of::<Item>()))?;
        Ok(Self { lua, text, items: parse(pattern), captures: SmallVec::new() })
    }

    /// The first match that starts in `starts`, and does not end at `not_at`. That is where the last one ended, so that
    /// an empty match never follows another at once.
    pub fn search(&mut self, starts: Range<usize>, not_at: Option<usize>) -> Result<Option<Range<usize>>> {
        for start in starts {
            self.captures.clear();
            if let Some(end) = self.match_from(start, 0, 0)?.filter(|&end| Some(end) != not_at) {
                return Ok(Some(start..end));
            }
        }
        Ok(None)
    }

    fn has_at(&self, at: usize, class: Class) -> bool {
        self.text.get(at).is_some_and(|&byte| class.contains(byte))
    }

    /// Where the items from `index` on end, if they match the text from `at`.
    fn match_from(&mut self, mut at: usize, index: usize, depth: usize) -> Result<Option<usize>> {
        if depth == MAX_DEPTH {
            return Err(Error::library("pattern too complex"));
        }
        for index in index..self.items.len() {
            self.lua.check_time()?;
            let rest = |matcher: &mut Self, at| matcher.match_from(at, index + 1, depth + 1);
            let after = match self.items[index] {
                Item::Bytes(class, repeat) if !self.has_at(at, class) => {
                    (!matches!(repeat, Repeat::Once | Repeat::AtLeastOnce)).then_some(at)
                }
                Item::Bytes(_, Repeat::Once) => Some(at + 1),
                Item::Bytes(_, Repeat::Optional) => match rest(self, at + 1)? {
                    None => Some(at),
                    end => return Ok(end),
                },
                Item::Bytes(class, Repeat::Longest) => return self.longest(at, class, rest),
                Item::Bytes(class, Repeat::AtLeastOnce) => return self.longest(at + 1, class, rest),
                Item::Bytes(class, Repeat::Shortest) => return self.shortest(at, class, rest),
                Item::OpenCapture => return self.with_capture(Capture::Open { start: at }, at, rest),
                Item::PositionCapture => return self.with_capture(Capture::Position(at), at, rest),
                Item::CloseCapture => return self.with_capture_closed(at, rest),
                Item::BackReference(digit) => self.after_back_reference(at, digit)?,
                Item::Balanced(open, close) => self.after_balanced(at, open, close),
                Item::Frontier(set) => {
                    let byte = |at: Option<usize>| at.and_then(|at| self.text.get(at)).copied().unwrap_or(0);
                    (!set.contains(byte(at.checked_sub(1))) && set.contains(byte(Some(at)))).then_some(at)
                }
                Item::End => (at == self.text.len()).then_some(at),
                Item::Malformed(problem) => return Err(Error::library(problem)),
            };
            let Some(after) = after else { return Ok(None) };
            at = after;
        }
        Ok(Some(at))
    }

    fn longest(&mut self, from: usize, class: Class, rest: impl Rest<'a>) -> Result<Option<usize>> {
        let mut most = from;
        while self.has_at(most, class) {
            self.lua.check_time()?;
            most += 1;
        }
        (from..=most).rev().find_map(|at| rest(self, at).transpose()).transpose()
    }

    fn shortest(&mut self, mut at: usize, class: Class, rest: impl Rest<'a>) -> Result<Option<usize>> {
        loop {
            match rest(self, at)? {
                None if self.has_at(at, class) => at += 1,
                end => return Ok(end),
            }
        }
    }

    fn with_capture(&mut self, capture: Capture, at: usize, rest: impl Rest<'a>) -> Result<Option<usize>> {
        if self.captures.len() == MAX_CAPTURES {
            return Err(Error::library("too many captures"));
        }
        self.captures.push(capture);
        let end = rest(self, at)?;
        if end.is_none() {
            self.captures.pop();
        }
        Ok(end)
    }

    fn with_capture_closed(&mut self, at: usize, rest: impl Rest<'a>) -> Result<Option<usize>> {
        let innermost = self.captures.iter().enumerate().rev().find_map(|(index, capture)| match *capture {
            Capture::Open { start } => Some((index, start)),
            _ => None,
        });
        let (index, start) = innermost.ok_or_else(|| Error::library("invalid pattern capture"))?;
        self.captures[index] = Capture::Closed { start, end: at };
        let end = rest(self, at)?;
        if end.is_none() {
            self.captures[index] = Capture::Open { start };
        }
        Ok(end)
    }

    fn after_back_reference(&self, at: usize, digit: u8) -> Result<Option<usize>> {
        match usize::from(digit).checked_sub(1).and_then(|index| self.captures.get(index)) {
            Some(&Capture::Closed { start, end }) => {
                Ok(self.text[at..].starts_with(&self.text[start..end]).then_some(at + end - start))
            }
            Some(Capture::Position(_)) => Ok(None),
            _ => Err(Error::library(format!("invalid capture index %{digit}"))),
        }
    }

    fn after_balanced(&self, at: usize, open: u8, close: u8) -> Option<usize> {
        let mut unclosed = 1_usize;
        let closes = |&byte: &u8| {
            unclosed = if byte == close { unclosed - 1 } else { unclosed + usize::from(byte == open) };
            unclosed == 0
        };
        Some(at + 2 + self.text[at..].strip_prefix(&[open])?.iter().position(closes)?)
    }

    pub fn capture_count(&self) -> usize {
        self.captures.len()
    }

    /// A capture of the last match, from 0. With none in the pattern, the first is the `whole` match.
    pub fn capture(&self, index: usize, whole: &Range<usize>) -> Result<Captured<'a>> {
        match self.captures.get(index) {
            Some(&Capture::Closed { start, end }) => Ok(Captured::Text(&self.text[start..end])),
            Some(&Capture::Position(at)) => Ok(Captured::Position(at + 1)),
            Some(Capture::Open { .. }) => Err(Error::library("unfinished capture")),
            None if index == 0 => Ok(Captured::Text(&self.text[whole.clone()])),
            None => Err(Error::library(format!("invalid capture index %{}", index + 1))),
        }
    }

    pub fn capture_value(&self, index: usize, whole: &Range<usize>) -> Result<Value<'a>> {
        self.lua.check_memory()?;
        Ok(match self.capture(index, whole)? {
            Captured::Text(text) => self.lua.value(text),
            Captured::Position(position) => self.lua.value(position),
        })
    }

    /// Pushes the first so many captures of the last match.
    pub fn push_captures(&self, frame: Frame, count: usize, whole: &Range<usize>) -> Result<()> {
        (0..count).try_for_each(|index| frame.push(self.capture_value(index, whole)?))
    }
}

/// Matches the rest of the pattern from a position.
trait Rest<'a>: Fn(&mut Matcher<'a>, usize) -> Result<Option<usize>> {}

impl<'a, F: Fn(&mut Matcher<'a>, usize) -> Result<Option<usize>>> Rest<'a> for F {}
