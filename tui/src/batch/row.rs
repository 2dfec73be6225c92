//! What one run leaves behind, as the cells of its row.

use std::collections::BTreeMap;

use ruleyard_lua::{Data, Diagnostic, printable};

/// The columns between the varied keys and the results.
pub(crate) const FIXED_COLUMNS: [&str; 4] = ["seed", "time", "status", "error"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Status {
    Finished,
    Timeout,
    Error,
}

impl Status {
    pub const ALL: [Self; 3] = [Self::Finished, Self::Timeout, Self::Error];

    pub fn name(self) -> &'static str {
        match self {
            Self::Finished => "finished",
            Self::Timeout => "timeout",
            Self::Error => "error",
        }
    }
}

/// Holds cells as they are in the file, so that a resumed sweep sums up exactly as an unbroken one.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Row {
    pub time: f64,
    pub status: Status,
    pub error: String,
    /// By column. No cell is empty.
    pub results: BTreeMap<String, String>,
}

impl Row {
    pub fn failed(time: f64, error: &Diagnostic) -> Self {
        let location = error.place().map(|location| location + ": ").unwrap_or_default();
        let error = text_cell(&printable(&(location + &error.summary())));
        Self { time, status: Status::Error, error, results: BTreeMap::new() }
    }

    /// A result whose name `is_taken` by another column goes under `result.NAME`.
    pub fn ended(time: f64, status: Status, results: &[(String, Data)], is_taken: impl Fn(&str) -> bool) -> Self {
        let mut cells = BTreeMap::new();
        for (name, value) in results {
            let mut column = name.clone();
            while is_taken(&column) || (column != *name && results.iter().any(|(other, _)| *other == column)) {
                column.insert_str(0, "result.");
            }
            let cell = match value {
                Data::Nil => continue,
                Data::Text(text) if text.is_empty() => continue,
                Data::Bool(value) => value.to_string(),
                _ if value.number().is_some_and(f64::is_finite) => value.to_string(),
                _ => text_cell(&value.to_string()),
            };
            cells.insert(plain_cell(&column), cell);
        }
        Self { time, status, error: String::new(), results: cells }
    }
}

/// The number in a cell, if it holds one.
pub(crate) fn number(cell: &str) -> Option<f64> {
    cell.trim().parse().ok().filter(|number: &f64| number.is_finite())
}

/// A cell for what may be a number, such as a varied value.
pub(crate) fn plain_cell(text: &str) -> String {
    let is_padded = matches!(text.as_bytes(), [b'0', b'0'..=b'9', ..]);
    let is_value = number(text).is_some() && !is_padded || matches!(text, "true" | "false");
    if is_value { text.to_owned() } else { text_cell(text) }
}

/// Whether a spreadsheet would read `text` as a number, a date, a time or a boolean: `3-1`, `50%`, `4 Mar`, `TRUE`.
fn reads_as_value(text: &str) -> bool {
    const WORDS: &str = "january february march april may june july august september october november december";
    let text = text.trim().to_lowercase();
    let is_part_of_value = |word: &str| {
        matches!(word, "" | "am" | "pm" | "e" | "t" | "z")
            || word.len() >= 3 && WORDS.split(' ').any(|month| month.starts_with(word))
    };
    matches!(&*text, "true" | "false")
        || text.contains(|c: char| c.is_ascii_digit()) && text.split(|c: char| !c.is_alphabetic()).all(is_part_of_value)
}

/// A cell that a spreadsheet takes neither for a formula nor for a value, and that a terminal does not obey.
fn text_cell(text: &str) -> String {
    let is_risky = text.trim_start().starts_with(['=', '+', '-', '@', '\'']) || reads_as_value(text);
    let lines: Vec<_> = text.split('\n').map(printable).collect();
    format!("{}{}", if is_risky { "'" } else { "" }, lines.join("\n"))
}

/// What a cell says, without the mark that keeps it text.
pub(crate) fn unmarked(cell: &str) -> &str {
    cell.strip_prefix('\'').unwrap_or(cell)
}

#[cfg(test)]
mod tests {
    use ruleyard_lua::Data;

    use super::{Row, Status};

    fn cells(results: &[(&str, Data)]) -> Vec<String> {
        let results: Vec<_> = results.iter().map(|(name, value)| ((*name).to_owned(), value.clone())).collect();
        let row = Row::ended(0.0, Status::Finished, &results, |name| name == "time");
        row.results.iter().map(|(column, cell)| format!("{column}:{cell}")).collect()
    }

    #[test]
    fn text_stays_text_and_numbers_stay_numbers() {
        for text in
            ["=1+1", "+x", "-x", "@SUM(A1)", " =1", "007", "1e5", "'tis", "3-1", "12:30 PM", "$5", "4 Mar", "TRUE"]
        {
            assert_eq!(cells(&[("a", Data::Text(text.into()))]), [format!("a:'{text}")]);
        }
        for text in ["red", "wave 2", "1v1", "may"] {
            assert_eq!(cells(&[("a", Data::Text(text.into()))]), [format!("a:{text}")]);
        }
        assert_eq!(cells(&[("a", Data::Bool(true))]), ["a:true"]);
        let results =
            [("=a", Data::Float(-0.5)), ("b", Data::Float(f64::NEG_INFINITY)), ("c", Data::Text("x\x1b\ny".into()))];
        assert_eq!(cells(&results), ["'=a:-0.5", "b:'-inf", "c:x\\u{1b}\ny"]);
    }

    #[test]
    fn no_result_is_lost_to_another_column_of_its_name() {
        let results = [("time", Data::Int(1)), ("result.time", Data::Int(2))];
        assert_eq!(cells(&results), ["result.result.time:1", "result.time:2"]);
    }
}
