//! What a spreadsheet's cell means: a number in the file's own spelling, a boolean, or text.

use super::Data;
use crate::diagnostic::Diagnostic;

/// What a file's numbers reveal about its decimal mark.
#[derive(Clone, Copy)]
pub(super) struct DecimalMarks {
    /// Where commas separate the cells, a quoted `3,4` is more likely a pair than a number.
    comma_possible: bool,
    point_seen: bool,
    comma_seen: bool,
}

impl DecimalMarks {
    pub(super) fn new(delimiter: u8) -> Self {
        Self { comma_possible: delimiter != b',', point_seen: false, comma_seen: false }
    }

    pub(super) fn learn(&mut self, cell: &str) {
        match both_values(cell) {
            (Some(_), None) => self.point_seen = true,
            (None, Some(_)) => self.comma_seen = true,
            _ => {}
        }
    }
}

/// The cell's value with a decimal point, and with a decimal comma.
fn both_values(cell: &str) -> (Option<Data>, Option<Data>) {
    (number(cell, '.', ','), number(cell, ',', '.'))
}

pub(super) fn value(cell: &str, marks: DecimalMarks) -> Result<Data, Diagnostic> {
    Ok(match both_values(cell) {
        (None, None) if cell.eq_ignore_ascii_case("true") => Data::Bool(true),
        (None, None) if cell.eq_ignore_ascii_case("false") => Data::Bool(false),
        (None, None) => Data::Text(cell.to_owned()),
        (None, Some(_)) if !marks.comma_possible => Data::Text(cell.to_owned()),
        (Some(only), None) | (None, Some(only)) => only,
        (Some(point), Some(comma)) => match (marks.point_seen, marks.comma_seen) {
            _ if point == comma => point,
            (true, false) => point,
            (false, true) if marks.comma_possible => comma,
            (_, seen) if !(marks.comma_possible || (seen && cell.contains(','))) => point,
            _ => {
                return Err(Diagnostic::new(format!("`{cell}` could mean {point} or {comma}"))
                    .help("write thousands with no separator, and a fraction with other than three digits"));
            }
        },
    })
}

/// `cell` as a number with this decimal mark, and perhaps with its thousands grouped.
/// Leading zeros, and more digits than a number holds, mark a code such as `007`, which stays text.
fn number(cell: &str, decimal: char, group: char) -> Option<Data> {
    let (sign, digits) = match cell.strip_prefix(['-', '\u{2212}']) {
        Some(digits) => ("-", digits),
        None => ("", cell.strip_prefix('+').unwrap_or(cell)),
    };
    let (digits, exponent) = digits.split_once(['e', 'E']).map_or((digits, None), |(d, e)| (d, Some(e)));
    let (whole, fraction) = digits.split_once(decimal).map_or((digits, None), |(w, f)| (w, Some(f)));
    let all_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    let mut groups = whole.split([group, '\u{a0}', '\u{202f}', '\'', '\u{2019}']);
    let first = groups.next()?;
    let grouped = first.len() < whole.len();
    let well_formed = all_digits(first)
        && fraction.is_none_or(all_digits)
        && groups.all(|group| group.len() == 3 && all_digits(group))
        && (!grouped || (1..=3).contains(&first.len()))
        && (!first.starts_with('0') || whole == "0");
    if !well_formed {
        return None;
    }
    let whole: String = whole.chars().filter(char::is_ascii_digit).collect();
    if fraction.is_none() && exponent.is_none() {
        return format!("{sign}{whole}").parse().ok().map(Data::Int);
    }
    let plain = format!("{sign}{whole}.{}e{}", fraction.unwrap_or_default(), exponent.unwrap_or("0"));
    plain.parse().ok().filter(|number: &f64| number.is_finite()).map(Data::Float)
}
