//! Reading arguments as Lua's own library does, with its conversions and its errors.

use crate::error::Result;
use crate::vm::{Frame, Text, Value, exact_integer};

#[inline]
pub(super) fn number(frame: Frame, index: usize, name: &str) -> Result<f64> {
    let given = frame.get(index);
    let number = given.as_number().or_else(|| frame.lua().coerce_number(&given)?.as_number());
    number.ok_or_else(|| frame.wrong_type(index, name, "number"))
}

#[inline]
pub(super) fn integer(frame: Frame, index: usize, name: &str) -> Result<i64> {
    match frame.lua().coerce_number(&frame.get(index)) {
        Some(Value::Integer(whole)) => Ok(whole),
        Some(Value::Number(number)) => {
            exact_integer(number).ok_or_else(|| frame.bad_argument(index, name, "number has no integer representation"))
        }
        _ => Err(frame.wrong_type(index, name, "number")),
    }
}

#[inline]
pub(super) fn string<'a>(frame: Frame<'a>, index: usize, name: &str) -> Result<Text<'a>> {
    frame.lua().coerce_string(frame.get(index)).ok_or_else(|| frame.wrong_type(index, name, "string"))
}
