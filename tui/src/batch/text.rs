//! Tables and numbers for a terminal.

use ruleyard_lua::printable;
use unicode_width::UnicodeWidthStr;

use super::row::number;

pub(crate) fn paragraph(title: &str, lines: &[String]) -> String {
    let indented = lines.iter().map(|line| if line.is_empty() { String::new() } else { format!("  {line}") });
    [printable(title).into_owned()].into_iter().chain(indented).collect::<Vec<_>>().join("\n")
}

/// Lines of cells, with each column set flush right.
pub(crate) fn aligned(lines: &[Vec<String>]) -> Vec<String> {
    in_columns(lines, |_| true)
}

/// Lines of cells, with each column set flush left unless it `is_right`.
pub(crate) fn in_columns(lines: &[Vec<String>], is_right: impl Fn(usize) -> bool) -> Vec<String> {
    let columns = lines.first().map_or(0, Vec::len);
    let widths: Vec<_> =
        (0..columns).map(|column| lines.iter().map(|line| line[column].width()).max().unwrap_or(0)).collect();
    let padded = |(column, cell): (usize, &String)| {
        let gap = " ".repeat(widths[column] - cell.width());
        if is_right(column) { gap + cell } else { format!("{cell}{gap}") }
    };
    let joined = |line: &Vec<String>| line.iter().enumerate().map(padded).collect::<Vec<_>>().join("  ");
    lines.iter().map(|line| joined(line).trim_end().to_owned()).collect()
}

pub(crate) fn clipped(text: &str) -> String {
    const MAX_CHARS: usize = 30;
    let text = printable(text);
    text.char_indices().nth(MAX_CHARS).map_or_else(|| text.to_string(), |(end, _)| format!("{}…", &text[..end]))
}

/// Enough decimals for two digits of an interval's `width`; with no width, for the digits of the `value` itself.
pub(crate) fn decimals_for(width: f64, value: f64) -> usize {
    if width > 0.0 {
        return (1.0 - width.log10().floor()).max(0.0) as usize;
    }
    short(value).split_once('.').map_or(0, |(_, decimals)| decimals.len())
}

pub(crate) fn fixed(value: f64, decimals: usize) -> String {
    if value.abs() >= 1e15 || decimals > 12 || (value != 0.0 && value.abs() < 1e-12) {
        return format!("{value:.3e}");
    }
    let text = format!("{value:.decimals$}");
    if number(&text) == Some(0.0) { text.replace('-', "") } else { text }
}

/// To four significant digits, or the nearest whole number, without zeros at the end.
pub(crate) fn short(value: f64) -> String {
    let text = fixed(value, if value == 0.0 { 0 } else { (3.0 - value.abs().log10().floor()).max(0.0) as usize });
    if text.contains('.') && !text.contains('e') {
        text.trim_end_matches('0').trim_end_matches('.').into()
    } else {
        text
    }
}

#[cfg(test)]
mod tests {
    use super::{decimals_for, fixed, short};

    #[test]
    fn numbers_show_the_digits_that_matter() {
        let shown = [0.0, 100.0, 2.0 / 3.0, -12.5, 123_456.7, 0.000_25, 1e300, 1e-20].map(short);
        assert_eq!(shown, ["0", "100", "0.6667", "-12.5", "123457", "0.00025", "1.000e300", "1.000e-20"]);
        assert_eq!(fixed(1_000.123_456, decimals_for(0.02, 1000.0)), "1000.123");
        assert_eq!(fixed(-0.004, decimals_for(3.0, 0.0)), "0.0");
    }
}
