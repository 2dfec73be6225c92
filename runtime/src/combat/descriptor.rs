//! How armor tells others about itself: the descriptor in its object's description, and its LBA channel.

use std::fmt;

use md5::{Digest, Md5};

use crate::EPSILON;

const VERSION: &str = "0.2.0";
const OPENING: &str = "[C2A ";

/// What armor publishes in its object's description. `Display` writes it, with `points` rounded down and `max` to
/// the nearest.
///
/// ```
/// use ruleyard_runtime::Descriptor;
///
/// let text = Descriptor::new("ABCDEFGH", true, 31.5, 50.0).to_string();
/// assert_eq!(text, "LBA.v.[C2A LBA v0.2.0:ABCDEFGH],31,50");
/// assert_eq!(Descriptor::find(&text).unwrap().points, 31.0);
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Descriptor {
    /// The protocol's version, without the `v`.
    pub version: String,
    /// The name under which a sender must speak to be answered.
    pub filter: String,
    /// Whether the armor takes LBA messages.
    pub lba: bool,
    /// The points left.
    pub points: f64,
    /// The points when whole.
    pub max: f64,
}

impl Descriptor {
    /// A descriptor of the version that this crate speaks.
    pub fn new(filter: impl Into<String>, lba: bool, points: f64, max: f64) -> Self {
        Self { version: VERSION.to_owned(), filter: filter.into(), lba, points, max }
    }

    /// The first whole descriptor anywhere in `text`.
    pub fn find(text: &str) -> Option<Self> {
        text.split(OPENING).skip(1).find_map(Self::after_opening)
    }

    fn after_opening(text: &str) -> Option<Self> {
        let (inside, rest) = text.split_once(']')?;
        let (head, filter) = inside.split_once(':')?;
        let mut tags = head.split_whitespace();
        let version = tags.next_back()?.strip_prefix('v')?;
        let lba = tags.any(|tag| tag == "LBA");
        let (points, rest) = number_after_comma(rest)?;
        let (max, _) = number_after_comma(rest)?;
        let whole = version.starts_with(|c: char| c.is_ascii_digit()) && !filter.is_empty();
        whole.then(|| Self { version: version.to_owned(), filter: filter.to_owned(), lba, points, max })
    }
}

/// The decimal number that follows a comma at the start of `text`, and what is left.
fn number_after_comma(text: &str) -> Option<(f64, &str)> {
    let text = text.strip_prefix(',')?.trim_start();
    let digits_end = |from: usize| from + text[from..].bytes().take_while(u8::is_ascii_digit).count();
    let whole = digits_end(usize::from(text.starts_with('-')));
    let end = if text[whole..].starts_with('.') { digits_end(whole + 1) } else { whole };
    let number = text[..end].parse().ok().filter(|number: &f64| number.is_finite())?;
    Some((number, &text[end..]))
}

impl fmt::Display for Descriptor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (prefix, tag) = if self.lba { ("LBA.v.", "LBA ") } else { ("", "") };
        let points = (self.points + EPSILON).floor();
        let max = (self.max + EPSILON).round();
        write!(f, "{prefix}{OPENING}{tag}v{}:{}],{points},{max}", self.version, self.filter)
    }
}

/// The channel on which the armor of the object with this id takes LBA hits.
pub fn lba_channel(id: &str) -> i64 {
    let digest = Md5::new().chain_update(id).chain_update(":0").finalize();
    u16::from_be_bytes([digest[0], digest[1]]).into()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::{Descriptor, lba_channel};

    #[test]
    fn points_round_down_and_max_to_the_nearest_forgiving_noise() {
        let text = |points, max| Descriptor::new("F", false, points, max).to_string();
        assert_eq!(text(0.4, 2.6), "[C2A v0.2.0:F],0,3");
        assert_eq!(text(3.0 - 1e-12, 2.5 - 1e-12), "[C2A v0.2.0:F],3,3");
        assert_eq!(text(-0.0, 2.4), "[C2A v0.2.0:F],0,2");
    }

    #[test]
    fn a_broken_descriptor_does_not_hide_a_whole_one() {
        let found = Descriptor::find("[C2A soon] v2: [C2A v1.10.3:a:b],7,9. Mind the tracks").unwrap();
        assert_eq!((&*found.version, &*found.filter, found.lba), ("1.10.3", "a:b", false));
        assert_eq!((found.points, found.max), (7.0, 9.0));
    }

    #[test]
    fn part_of_a_descriptor_is_none() {
        let huge = format!("[C2A v1:F],1,{}", "9".repeat(400));
        for text in ["", "LBA.v.L.2.3,5,10", "[C2A v1:F]", "[C2A v1:F],1", "[C2A v1:],1,2", "[C2A :F],1,2", &huge] {
            assert_eq!(Descriptor::find(text), None, "{text}");
        }
    }

    #[test]
    fn the_lba_channel_is_the_start_of_an_md5() {
        // printf 'gun:0' | md5sum
        assert_eq!(lba_channel("gun"), 0x93a4);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_descriptor_is_found_amid_any_text(
            before in ".{0,12}", filter in "[A-Z]{8}", lba: bool, points: u32, max: u32, after in "( .{0,12})?",
        ) {
            let descriptor = Descriptor::new(filter, lba, points.into(), max.into());
            prop_assert_eq!(Descriptor::find(&format!("{before}{descriptor}{after}")), Some(descriptor));
        }

        #[test]
        fn whatever_is_found_has_finite_numbers(text in r"(\[C2A (LBA )?v1:é\]|\[C2A |[-,.:\]é 0-9]|,1){0,12}") {
            let found = Descriptor::find(&text);
            prop_assert!(found.is_none_or(|found| found.points.is_finite() && found.max.is_finite()));
        }
    }
}
