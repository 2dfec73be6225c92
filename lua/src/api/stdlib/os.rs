//! `os`, on simulated time. A run starts at midnight on 1 January 1970, and every zone is UTC.

use std::fmt::Write;

use chrono::{DateTime, Datelike, NaiveDate, TimeDelta, Timelike, Utc};

use super::arguments::{integer, string};
use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::vm::{Frame, Lua, Outcome, Table, Value};

/// The conversions of C's `strftime`, and those that may follow its modifiers `E` and `O`, which change nothing here.
const CONVERSIONS: &str = "aAbBcCdDeFgGhHIjmMnprRStTuUVwWxXyYzZ%";
const MODIFIED: [(u8, &str); 2] = [(b'E', "cCxXyY"), (b'O', "deHImMSuUVwWy")];

pub(super) fn table(lua: &Lua) -> Table<'_> {
    let os = lua.table();
    os.set_functions(&[
        ("clock", |frame| frame.give(Engine::of(frame).world().time())),
        ("time", time),
        ("date", date),
        ("difftime", |frame| frame.give(integer(frame, 0, "difftime")? as f64 - integer(frame, 1, "difftime")? as f64)),
        ("getenv", |frame| string(frame, 0, "getenv").and_then(|_| frame.give(Value::Nil))),
    ]);
    os
}

fn now(frame: Frame) -> i64 {
    Engine::of(frame).world().time().floor() as i64
}

fn write_fields(table: &Table, moment: DateTime<Utc>) {
    table.set_field("year", i64::from(moment.year()));
    let fields = [
        ("month", moment.month()),
        ("day", moment.day()),
        ("hour", moment.hour()),
        ("min", moment.minute()),
        ("sec", moment.second()),
        ("yday", moment.ordinal()),
        ("wday", moment.weekday().number_from_sunday()),
    ];
    for (name, value) in fields {
        table.set_field(name, value);
    }
    table.set_field("isdst", false);
}

/// As in Lua, a field may be out of its range, and the table is put right.
fn time(frame: Frame) -> Result<Outcome> {
    let Value::Table(table) = frame.get(0) else { return frame.give(now(frame)) };
    let field = |name: &str, default: Option<i64>| {
        let problem = |what| Error::library(format!("field '{name}' {what}"));
        let given = table.get(name);
        if given.is_nil() {
            return default.ok_or_else(|| problem("missing in date table"));
        }
        let number = frame.lua().coerce_number(&given).and_then(|number| number.as_number());
        let whole = number.filter(|number| number.fract() == 0.0).ok_or_else(|| problem("is not an integer"))?;
        if whole.abs() > i32::MAX.into() { Err(problem("is out-of-bound")) } else { Ok(whole as i64) }
    };
    let months = field("year", None)? * 12 + field("month", None)? - 1;
    let hours = (field("day", None)? - 1) * 24 + field("hour", Some(12))?;
    let seconds = (hours * 60 + field("min", Some(0))?) * 60 + field("sec", Some(0))?;
    let moment = || {
        let first =
            NaiveDate::from_ymd_opt(months.div_euclid(12).try_into().ok()?, months.rem_euclid(12) as u32 + 1, 1)?;
        first.and_hms_opt(0, 0, 0)?.and_utc().checked_add_signed(TimeDelta::try_seconds(seconds)?)
    };
    let moment = moment().ok_or_else(|| Error::library("time result cannot be represented in this installation"))?;
    write_fields(&table, moment);
    frame.give(moment.timestamp())
}

fn date(frame: Frame) -> Result<Outcome> {
    let format = (!frame.get(0).is_nil()).then(|| string(frame, 0, "date")).transpose()?;
    let format = format.as_ref().map_or(&b"%c"[..], |format| format.as_bytes());
    let mut format = format.strip_prefix(b"!").unwrap_or(format);
    let seconds = if frame.get(1).is_nil() { now(frame) } else { integer(frame, 1, "date")? };
    let moment = DateTime::from_timestamp(seconds, 0);
    let moment = moment.ok_or_else(|| Error::library("date result cannot be represented in this installation"))?;
    if format == b"*t" {
        let table = frame.lua().table();
        write_fields(&table, moment);
        return frame.give(table);
    }
    let mut text = Vec::new();
    while let Some(at) = memchr::memchr(b'%', format) {
        frame.lua().check_time().and(frame.lua().reserve(text.len()))?;
        text.extend_from_slice(&format[..at]);
        let modifier = MODIFIED.iter().find(|(modifier, _)| format.get(at + 1) == Some(modifier));
        let (valid, letter_at) = modifier.map_or((CONVERSIONS, at + 1), |&(_, valid)| (valid, at + 2));
        let Some(&letter) = format.get(letter_at).filter(|letter| valid.as_bytes().contains(letter)) else {
            let rest = String::from_utf8_lossy(&format[at..]);
            return Err(frame.bad_argument(0, "date", format_args!("invalid conversion specifier '{rest:.40}'")));
        };
        let mut piece = String::new();
        // It fails only for a year that the conversion has too few digits for, which then comes out as nothing.
        let _ = write!(piece, "{}", moment.format(&format!("%{}", char::from(letter))));
        text.extend(piece.bytes());
        format = &format[letter_at + 1..];
    }
    text.extend_from_slice(format);
    frame.give(&*text)
}
