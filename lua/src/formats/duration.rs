//! Spans of time as people type them.

const UNITS: [(&[&str], f64); 5] = [
    (&["ms"], 0.001),
    (&["s", "sec", "secs", "second", "seconds"], 1.0),
    (&["m", "min", "mins", "minute", "minutes"], 60.0),
    (&["h", "hr", "hrs", "hour", "hours"], 3600.0),
    (&["d", "day", "days"], 86_400.0),
];
/// About thirty years, which leaves any count of ticks exact.
const MAX_SECONDS: f64 = 1e9;

/// The seconds in `30`, `1.5s`, `250ms`, `2m`, `1h30m` or `2d`. The error says what to write instead.
pub fn parse_duration(text: &str) -> Result<f64, String> {
    let text = text.trim().to_lowercase();
    match text.parse().ok().or_else(|| with_units(&text)) {
        Some(seconds) if (0.0..=MAX_SECONDS).contains(&seconds) => Ok(seconds.abs()),
        Some(seconds) if seconds < 0.0 => Err("a time cannot be negative".into()),
        Some(seconds) if seconds > MAX_SECONDS => Err(format!("the longest time is {MAX_SECONDS} seconds")),
        _ => Err("write seconds as in 30 or 1.5, or give a unit as in 250ms, 30s, 2m, 1h30m or 2d".into()),
    }
}

fn with_units(mut text: &str) -> Option<f64> {
    let mut seconds = None;
    while !text.is_empty() {
        let (number, rest) = text.split_at(text.find(char::is_alphabetic)?);
        let (unit, rest) = rest.split_at(rest.find(|c: char| !c.is_alphabetic()).unwrap_or(rest.len()));
        let (_, scale) = UNITS.iter().find(|(names, _)| names.contains(&unit))?;
        let number: f64 = number.trim().parse().ok().filter(|number| *number >= 0.0 || seconds.is_none())?;
        let sum = seconds.unwrap_or(0.0_f64);
        seconds = Some(if sum < 0.0 { sum } else { sum + number * scale });
        text = rest;
    }
    seconds
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_time_is_seconds_unless_it_has_a_unit() {
        for (text, seconds) in [
            ("30", 30.0),
            ("1e1", 10.0),
            (".5S", 0.5),
            ("250ms", 0.25),
            ("2 min", 120.0),
            ("1h 30m", 5400.0),
            ("2d1h", 176_400.0),
        ] {
            assert_eq!(parse_duration(text), Ok(seconds), "{text}");
        }
    }

    #[test]
    fn what_is_no_time_is_refused() {
        for text in ["", "s", "-1", "-1m90s", "1m-5s", "1,5", "1h30", "nan", "inf", "1e99", "3 years", "1:30"] {
            assert!(parse_duration(text).is_err(), "{text}");
        }
    }

    proptest! {
        #![proptest_config(crate::fuzzing::seeded(2000))]

        #[test]
        fn any_text_is_refused_or_in_range(text in "[-+0-9.emshinfİé ]{0,10}") {
            prop_assert!(parse_duration(&text).is_err() || parse_duration(&text).is_ok_and(|s| (0.0..=MAX_SECONDS).contains(&s)));
        }
    }
}
