//! The values of flags. Each error says what to write instead.

use std::time::Duration;

use ruleyard_lua::parse_duration;

/// Where the first agent starts: x, y and perhaps yaw.
pub(crate) type StartPose = (f64, f64, Option<f64>);

pub(crate) fn time_limit(text: &str) -> Result<Duration, String> {
    let limit = Duration::from_secs_f64(parse_duration(text)?);
    if limit.is_zero() { Err("the limit must be more than 0".into()) } else { Ok(limit) }
}

/// A time of a run: as the clock shows it, `1:23.5` or `1:00:42`, or as a span since the start.
pub(crate) fn moment(text: &str) -> Result<f64, String> {
    let Some((minutes, seconds)) = text.trim().rsplit_once(':') else { return parse_duration(text) };
    let (hours, minutes) = minutes.split_once(':').unwrap_or(("0", minutes));
    let is_number = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
    let span = [hours, minutes, seconds].into_iter().all(is_number).then(|| format!("{hours}h{minutes}m{seconds}s"));
    span.and_then(|span| parse_duration(&span).ok()).ok_or_else(|| "write a time as in 42, 2m or 1:23.5".into())
}

/// For a type that cannot be zero.
pub(crate) fn at_least_one<T: std::str::FromStr>(text: &str) -> Result<T, &'static str> {
    text.parse().map_err(|_| "write a whole number, from 1")
}

/// Bytes, with K, M, G or T as powers of 1024.
pub(crate) fn size(text: &str) -> Result<usize, String> {
    let text = text.trim().to_lowercase();
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let prefix = unit.strip_suffix("ib").or(unit.strip_suffix('b')).unwrap_or(unit);
    let power = ["", "k", "m", "g", "t"].iter().position(|known| *known == prefix);
    let bytes = number.trim().parse().ok().zip(power).map(|(n, power): (f64, _)| n * 1024_f64.powi(power as i32));
    match bytes {
        Some(bytes) if (65536.0..isize::MAX as f64).contains(&bytes) => Ok(bytes as usize),
        Some(bytes) if bytes > 0.0 && unit.is_empty() && bytes < 65536.0 => {
            Err(format!("that is a number of bytes; did you mean {number}M?"))
        }
        _ => Err("write a size of at least 64K, as in 64M or 2G".into()),
    }
}

/// A number from 1, with K, M or G as powers of 1000.
pub(crate) fn count(text: &str) -> Result<u64, &'static str> {
    let text = text.trim().to_lowercase().replace('_', "");
    let scaled = |(unit, factor)| Some((text.strip_suffix(unit)?, factor));
    let (number, factor) = [('k', 1e3), ('m', 1e6), ('g', 1e9)].into_iter().find_map(scaled).unwrap_or((&text, 1.0));
    let count =
        number.trim().parse().ok().map(|number: f64| number * factor).filter(|count| (1.0..1e18).contains(count));
    count.map(|count| count.round() as u64).ok_or("write a number from 1, as in 500000 or 20M")
}

/// `key=value`, split at the first `=`.
pub(crate) fn pair(text: &str) -> Result<(String, String), String> {
    let (key, value) =
        text.split_once('=').filter(|(key, _)| !key.trim().is_empty()).ok_or("write key=value, as in gun.range=8")?;
    Ok((key.trim().into(), value.into()))
}

pub(crate) fn start_pose(text: &str) -> Result<StartPose, String> {
    let numbers: Option<Vec<f64>> =
        text.split(',').map(|part| part.trim().parse().ok().filter(|n: &f64| n.is_finite())).collect();
    match numbers.as_deref() {
        Some(&[x, y]) => Ok((x, y, None)),
        Some(&[x, y, yaw]) => Ok((x, y, Some(yaw))),
        _ => Err("write X,Y in metres, or X,Y,YAW with the yaw in radians, as in 3,4.5,1.57".into()),
    }
}

/// A multiple of real time. `max` is infinite.
pub(crate) fn speed(text: &str) -> Result<f64, String> {
    if text == "max" {
        return Ok(f64::INFINITY);
    }
    let text = text.trim_end_matches('x');
    let (over, under) = text.split_once('/').unwrap_or((text, "1"));
    let speed = over.parse().ok().zip(under.parse().ok()).map(|(over, under): (f64, f64)| over / under);
    speed
        .filter(|speed| *speed >= 0.001)
        .ok_or_else(|| "write a speed of 0.001 or more, as in 2, 0.5, 1/8 or max".into())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn sizes_count_in_powers_of_two() {
        for (text, bytes) in
            [("64M", 64 << 20), ("64 MiB", 64 << 20), ("1.5g", 3 << 29), ("512kb", 512 << 10), ("70000", 70000)]
        {
            assert_eq!(size(text), Ok(bytes), "{text}");
        }
        assert!(size("64").unwrap_err().contains("64M?"));
        assert!(["", "0", "-1M", "M", "64X", "1e99", "99999999T"].iter().all(|text| size(text).is_err()));
    }

    #[test]
    fn counts_go_by_thousands() {
        assert_eq!(["500_000", "20M", "1.5k", "1"].map(count), [Ok(500_000), Ok(20_000_000), Ok(1500), Ok(1)]);
        assert!(["", "0", "-1", "M", "5x", "nan", "1e99"].iter().all(|text| count(text).is_err()));
    }

    #[test]
    fn a_value_may_hold_equals_signs_and_blanks() {
        assert_eq!(pair("rule= a=b"), Ok(("rule".into(), " a=b".into())));
        assert!(pair("=1").is_err() && pair("range").is_err());
    }

    #[test]
    fn poses_and_speeds_are_read_as_people_write_them() {
        assert_eq!(start_pose("-3, 4.5"), Ok((-3.0, 4.5, None)));
        assert_eq!(start_pose("1,2,3"), Ok((1.0, 2.0, Some(3.0))));
        assert!(["1", "1,2,3,4", "1,nan", "1;2"].iter().all(|text| start_pose(text).is_err()));
        assert_eq!(["2x", "1/8", "max"].map(speed), [Ok(2.0), Ok(0.125), Ok(f64::INFINITY)]);
        assert!(["0", "-1", "nan", "0/0", "fast"].iter().all(|text| speed(text).is_err()));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(2000) })]

        #[test]
        fn whatever_is_accepted_is_usable(text in "([-+0-9.,/=ekmgxibİ ]|inf|nan){0,8}") {
            prop_assert!(size(&text).ok().is_none_or(|bytes| bytes >= 65536));
            prop_assert!(time_limit(&text).ok().is_none_or(|limit| !limit.is_zero()));
            prop_assert!(speed(&text).ok().is_none_or(|speed| speed > 0.0));
            prop_assert!(start_pose(&text).ok().is_none_or(|(x, y, _)| x.is_finite() && y.is_finite()));
            prop_assert!(pair(&text).ok().is_none_or(|(key, _)| !key.is_empty()));
        }
    }
}
