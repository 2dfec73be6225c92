//! Hashing that is the same in every process, and the random streams built on it.

use std::sync::Arc;

use glam::{DVec2, DVec3};

/// Mixes `value` into `hash`, with the finaliser of `SplitMix64`.
pub(crate) fn mix(hash: u64, value: u64) -> u64 {
    let mut z = hash.rotate_left(23).wrapping_add(0x9e37_79b9_7f4a_7c15) ^ value;
    z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ (z >> 31)
}

/// A value that can be mixed into a hash.
pub(crate) trait Digest {
    fn digest(&self, hash: u64) -> u64;
}

/// Mixes each value in turn into the first.
macro_rules! digest {
    ($hash:expr $(, $value:expr)* $(,)?) => {{
        let hash: u64 = $hash;
        $(let hash = $crate::digest::Digest::digest(&$value, hash);)*
        hash
    }};
}
pub(crate) use digest;

macro_rules! digest_as {
    ($($ty:ty: |$value:ident, $hash:ident| $body:expr;)*) => {$(
        impl Digest for $ty {
            fn digest(&self, $hash: u64) -> u64 {
                let $value = self;
                $body
            }
        }
    )*};
}

digest_as! {
    u64: |value, hash| mix(hash, *value);
    i64: |value, hash| mix(hash, *value as u64);
    u32: |value, hash| mix(hash, u64::from(*value));
    usize: |value, hash| mix(hash, *value as u64);
    bool: |value, hash| mix(hash, u64::from(*value));
    f64: |value, hash| mix(hash, (value + 0.0).to_bits());
    DVec2: |value, hash| digest!(hash, value.x, value.y);
    DVec3: |value, hash| digest!(hash, value.x, value.y, value.z);
    &str: |value, hash| mix(hash, text_hash(FNV_START, value.as_bytes()));
    Arc<str>: |value, hash| digest!(hash, &**value);
}

impl<T: Digest> Digest for Option<T> {
    fn digest(&self, hash: u64) -> u64 {
        self.as_ref().map_or(mix(hash, 0), |value| value.digest(mix(hash, 1)))
    }
}

pub(crate) const FNV_START: u64 = 0xcbf2_9ce4_8422_2325;

/// FNV-1a, which can be continued: hashing two pieces in turn equals hashing them joined.
pub(crate) fn text_hash(hash: u64, bytes: &[u8]) -> u64 {
    bytes.iter().fold(hash, |hash, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3))
}

/// A stream of random numbers that depends only on what it was keyed by.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Random {
    key: u64,
    drawn: u64,
}

impl Random {
    /// The stream for a seed.
    pub fn new(seed: u64) -> Self {
        Self { key: mix(0, seed), drawn: 0 }
    }

    /// A separate stream for `label`, which draws from this one do not move.
    pub fn keyed(self, label: impl AsRef<[u8]>) -> Self {
        Self { key: mix(self.key, text_hash(FNV_START, label.as_ref())), drawn: 0 }
    }

    /// 64 random bits.
    pub fn bits(&mut self) -> u64 {
        self.drawn += 1;
        mix(mix(self.key, self.drawn), self.key)
    }

    /// A number from 0 up to, but not including, 1.
    pub fn fraction(&mut self) -> f64 {
        (self.bits() >> 11) as f64 / (1_u64 << 53) as f64
    }

    /// A whole number from 0 to `max`, both included.
    pub fn up_to(&mut self, max: u64) -> u64 {
        ((u128::from(self.bits()) * (u128::from(max) + 1)) >> 64) as u64
    }
}
