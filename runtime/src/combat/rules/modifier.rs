//! The thirteen modifiers, and what each does to an amount.

use std::fmt;

use crate::EPSILON;

/// One step of a rule row. `Display` gives its wire form, such as `*2` or `F5`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Modifier(pub(super) Op);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Op {
    Multiply(f64),
    Cap(f64),
    Floor(f64),
    Add(f64),
    Subtract(f64),
    ZeroAbove(f64),
    ZeroBelow(f64),
    Absolute,
    NoHealing,
    IfAbove(f64),
    IfBelow(f64),
    Chance(f64),
    Spend(u16),
}

impl Op {
    /// Whether the row goes on, as far as the amount decides it.
    pub(super) fn admits(self, amount: f64) -> bool {
        match self {
            Self::IfAbove(bound) => amount > bound + EPSILON,
            Self::IfBelow(bound) => amount < bound - EPSILON,
            _ => true,
        }
    }

    /// The amount after this step, which stays finite.
    pub(super) fn adjust(self, amount: f64) -> f64 {
        let size = amount.abs();
        let resized = |to: f64| match to {
            _ if to == size => amount,
            _ if amount < -EPSILON => -to,
            _ => to,
        };
        let result = match self {
            Self::Multiply(factor) => amount * factor,
            Self::Cap(limit) => resized(size.min(limit)),
            Self::Floor(least) => resized(size.max(least)),
            Self::Add(more) => resized(size + more),
            Self::Subtract(less) => resized((size - less).max(0.0)),
            Self::ZeroAbove(bound) if size > bound + EPSILON => 0.0,
            Self::ZeroBelow(bound) if size < bound - EPSILON => 0.0,
            Self::Absolute => size,
            Self::NoHealing => amount.max(0.0),
            _ => amount,
        };
        result.clamp(f64::MIN, f64::MAX)
    }
}

impl fmt::Display for Op {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Multiply(v) => write!(f, "*{v}"),
            Self::Cap(v) => write!(f, "C{v}"),
            Self::Floor(v) => write!(f, "F{v}"),
            Self::Add(v) => write!(f, "+{v}"),
            Self::Subtract(v) => write!(f, "-{v}"),
            Self::ZeroAbove(v) => write!(f, "X{v}"),
            Self::ZeroBelow(v) => write!(f, "D{v}"),
            Self::Absolute => f.write_str("&"),
            Self::NoHealing => f.write_str("^"),
            Self::IfAbove(v) => write!(f, ">{v}"),
            Self::IfBelow(v) => write!(f, "<{v}"),
            Self::Chance(v) => write!(f, "%{v}"),
            Self::Spend(index) => write!(f, "${index}"),
        }
    }
}

impl fmt::Display for Modifier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
