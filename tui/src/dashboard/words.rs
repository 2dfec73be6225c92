//! Numbers as a person would write them.

/// A number with no more digits than help: `0.64`, `31.5`, `1200`, `3.4M`.
pub fn number(value: f64) -> String {
    let trimmed = |value: f64, decimals: usize| {
        let text = format!("{value:.decimals$}");
        if decimals == 0 { text } else { text.trim_end_matches('0').trim_end_matches('.').to_owned() }
    };
    match value.abs() {
        f64::INFINITY => if value < 0.0 { "-∞" } else { "∞" }.to_owned(),
        ..1e-9 => "0".to_owned(),
        ..0.001 | 1e12.. => format!("{value:.1e}"),
        ..0.01 => trimmed(value, 3),
        ..10.0 => trimmed(value, 2),
        ..1e3 => trimmed(value, 1),
        ..1e6 => trimmed(value, 0),
        ..1e9 => trimmed(value / 1e6, 1) + "M",
        _ => trimmed(value / 1e9, 1) + "G",
    }
}

/// A countdown, whose width holds still as it runs: `1.2 s`, `45 s`, `3 min`.
pub fn span(seconds: f64) -> String {
    match seconds {
        ..9.95 => format!("{:.1} s", seconds.max(0.0)),
        ..120.0 => format!("{seconds:.0} s"),
        ..7200.0 => format!("{:.0} min", seconds / 60.0),
        _ => format!("{} h", number((seconds / 3600.0).round())),
    }
}

/// The first of 1, 2, 5, 10, 20… that is at least `value`; 0 for what is not positive.
pub fn round_up(value: f64) -> f64 {
    if value <= 0.0 {
        return 0.0;
    }
    let decade = 10_f64.powf(value.log10().floor());
    [1.0, 2.0, 5.0].into_iter().map(|step| step * decade).find(|round| *round >= value).unwrap_or(decade * 10.0)
}

pub fn degrees(radians: f64) -> String {
    format!("{}°", number(radians.to_degrees()))
}

/// How many entries a list of a save's report has. One that is full ends with a line that counts the rest.
pub fn save_count(lines: &[String]) -> String {
    const MAX_ENTRIES: usize = 200;
    if lines.len() > MAX_ENTRIES { format!("over {MAX_ENTRIES}") } else { lines.len().to_string() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_keeps_the_digits_that_matter() {
        let cases = [
            (0.6449, "0.64"),
            (31.5, "31.5"),
            (100.0, "100"),
            (1200.4, "1200"),
            (-3_400_000.0, "-3.4M"),
            (0.004, "0.004"),
            (-0.0, "0"),
            (1e300, "1.0e300"),
            (f64::NEG_INFINITY, "-∞"),
        ];
        for (value, written) in cases {
            assert_eq!(number(value), written);
        }
    }
}
