//! A state as the search sees it: where the player is, and what else differs from the start.

use std::hash::{BuildHasher, Hash};

use rustc_hash::{FxBuildHasher, FxHashSet};

/// A hash that is well mixed, so that sums of them do not collide.
pub(super) fn hash(value: impl Hash) -> u64 {
    let bits = FxBuildHasher.hash_one(value);
    let bits = (bits ^ (bits >> 32)).wrapping_mul(0xd6e8_feb8_6659_fd93);
    bits ^ (bits >> 29)
}

/// What is known of a feature before any play.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Class {
    /// Play shows whether it marks progress.
    Plain,
    /// It changes whatever the player does, as the time does.
    Restless,
    Goal,
    Hint,
}

/// One thing about a state, such as whether a switch is on, or the value of a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Feature(u64);

impl Feature {
    pub fn new(class: Class, name: impl Hash) -> Self {
        Self(hash(name) << 2 | class as u64)
    }

    pub fn plain(name: impl Hash) -> Self {
        Self::new(Class::Plain, name)
    }

    pub fn goal(name: &str) -> Self {
        Self::new(Class::Goal, name)
    }

    pub fn class(self) -> Class {
        [Class::Plain, Class::Restless, Class::Goal, Class::Hint][(self.0 & 3) as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Value {
    AsAtStart,
    Number(f64),
    Symbol(u64),
}

impl Value {
    /// The value of several things that share a feature. Their order does not count, but for rounding.
    pub fn plus(self, other: Self) -> Self {
        match (self, other) {
            (Self::Number(a), Self::Number(b)) => Self::Number(a + b),
            _ => Self::Symbol(self.exact().wrapping_add(other.exact())),
        }
    }

    fn exact(self) -> u64 {
        match self {
            Self::AsAtStart => 0,
            Self::Number(number) => hash(number.to_bits() ^ 1),
            Self::Symbol(symbol) => symbol,
        }
    }

    /// The same for values that are alike: small whole numbers stay apart, and others go by quarters of a doubling.
    pub fn fine(self, feature: Feature) -> u64 {
        self.bucket(feature, 32.0, 2)
    }

    /// Like [`fine`](Self::fine), by whole doublings.
    pub fn coarse(self, feature: Feature) -> u64 {
        self.bucket(feature, 8.0, 0)
    }

    fn bucket(self, feature: Feature, whole_up_to: f64, fraction_bits: u32) -> u64 {
        match self {
            Self::Number(number) if feature.class() != Class::Hint => {
                let is_small_whole = number.abs() <= whole_up_to && number.fract() == 0.0;
                let kept = if is_small_whole { number } else { rounded(number, fraction_bits) };
                hash((kept.to_bits(), is_small_whole))
            }
            _ => self.exact(),
        }
    }
}

/// `number` with only so many binary digits after its first, and at least a sixteenth from 0.
pub(super) fn rounded(number: f64, fraction_bits: u32) -> f64 {
    let dropped = f64::MANTISSA_DIGITS - 1 - fraction_bits;
    f64::from_bits(number.abs().max(0.0625).to_bits() >> dropped << dropped).copysign(number)
}

/// The features that differ from the start, in order.
pub(super) type Features = [(Feature, Value)];

pub(super) fn value_of(features: &Features, feature: Feature) -> Value {
    features.binary_search_by_key(&feature, |it| it.0).map_or(Value::AsAtStart, |index| features[index].1)
}

/// Calls `change` with each feature that differs between two states, and its new value.
pub(super) fn differences(old: &Features, new: &Features, mut change: impl FnMut(Feature, Value)) {
    let mut old = old.iter().peekable();
    for &(feature, value) in new {
        while let Some(&(gone, _)) = old.next_if(|it| it.0 < feature) {
            change(gone, Value::AsAtStart);
        }
        if old.next_if(|it| it.0 == feature).is_none_or(|it| it.1 != value) {
            change(feature, value);
        }
    }
    old.for_each(|&(gone, _)| change(gone, Value::AsAtStart));
}

/// Where the player is, on two grids.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Place {
    pub fine: u64,
    pub coarse: u64,
    /// How many quarters of their health they have lost.
    pub wounds: u8,
}

/// The features that keep changing when nobody plays.
pub(super) type Restless = FxHashSet<Feature>;

pub(super) fn is_restless(feature: Feature, restless: &Restless) -> bool {
    feature.class() == Class::Restless || restless.contains(&feature)
}

/// The same for states that differ only in what is restless.
pub(super) fn position(place: Place, features: &Features, restless: &Restless) -> u64 {
    let steady = features.iter().filter(|(feature, _)| !is_restless(*feature, restless));
    steady.map(|&(feature, value)| hash((feature, value.fine(feature)))).fold(place.fine, u64::wrapping_add)
}
