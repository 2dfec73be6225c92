//! CSV as spreadsheets and people write it: a list of records, keyed by the header.

use std::collections::HashSet;

use super::Data;
use super::cells::{self, DecimalMarks};
use super::quotes;
use super::tree::ParseState;
use crate::diagnostic::Diagnostic;

/// In order of preference: a comma also turns up inside the numbers of a file that uses another.
const DELIMITERS: [u8; 4] = [b'\t', b';', b',', b'|'];
/// How many rows are looked at to find the delimiter and the header.
const SAMPLE_ROWS: usize = 50;

struct Row {
    line: u32,
    cells: csv::StringRecord,
}

impl Row {
    fn filled(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.is_empty()).count()
    }

    fn is_comment(&self) -> bool {
        self.cells.get(0).is_some_and(|first| first.starts_with("# "))
    }

    /// Whether it is the header of one column beside the rows' own labels, and so no title.
    fn is_corner_and_name(&self) -> bool {
        self.cells.len() == 2 && self.cells[0].is_empty()
    }
}

pub(super) fn parse_csv(text: &str) -> Result<Data, Diagnostic> {
    parse(text, find_delimiter)
}

pub(super) fn parse_tsv(text: &str) -> Result<Data, Diagnostic> {
    parse(text, find_tsv_delimiter)
}

fn parse(text: &str, find: fn(&str) -> u8) -> Result<Data, Diagnostic> {
    let declared = match text.lines().next().unwrap_or_default().trim_matches('"').as_bytes() {
        [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', delimiter] => Some(*delimiter),
        _ => None,
    };
    let delimiter = declared.unwrap_or_else(|| find(text));
    let quoting = quotes::enclose_cells(text, delimiter)?;
    let all = || rows(text, delimiter, quoting).skip(usize::from(declared.is_some()));
    let titles = count_titles(&all().take(SAMPLE_ROWS).collect::<Vec<_>>());
    let Some(header) = all().nth(titles) else { return Ok(Data::List(Vec::new())) };
    let mut seen = HashSet::new();
    if let Some(name) = header.cells.iter().find(|name| !name.is_empty() && !seen.insert(*name)) {
        let repeated = Diagnostic::new(format!("two columns are named `{name}`")).help("rename one of them");
        return Err(repeated.at_line(header.line, text));
    }

    let body = || all().skip(titles + 1).filter(|row| row.cells != header.cells);
    let mut marks = DecimalMarks::new(delimiter);
    body().for_each(|row| row.cells.iter().for_each(|cell| marks.learn(cell)));
    let state = ParseState::default();
    let records = body().map(|row| record(&row, &header, marks, &state).map_err(|error| error.at_line(row.line, text)));
    records.collect::<Result<_, _>>().map(Data::List)
}

fn record(row: &Row, header: &Row, marks: DecimalMarks, state: &ParseState) -> Result<Data, Diagnostic> {
    let mut pairs = Vec::new();
    for (column, cell) in row.cells.iter().enumerate().filter(|(_, cell)| !cell.is_empty()) {
        // pandas, and a chart of one thing against another, leave the corner over the rows' labels empty.
        let name = header.cells.get(column).filter(|name| !name.is_empty() || column == 0).ok_or_else(|| {
            Diagnostic::new(format!("`{cell}` is in column {}, which has no name on line {}", column + 1, header.line))
                .help("name the column, or put quotes round a value that holds the separator")
        })?;
        state.count(name.len() + cell.len())?;
        pairs.push((Data::Text(name.to_owned()), cells::value(cell, marks)?));
    }
    state.count(0)?;
    Ok(Data::Map(pairs))
}

/// The rows that have anything in them.
fn rows(text: &str, delimiter: u8, quoting: bool) -> impl Iterator<Item = Row> {
    let mut reader = csv::ReaderBuilder::new();
    reader.delimiter(delimiter).quoting(quoting).has_headers(false).flexible(true).trim(csv::Trim::All);
    // Text in memory can fail neither to be read nor to be UTF-8.
    let records = reader.from_reader(text.as_bytes()).into_records().flatten();
    let rows = records.map(|cells| {
        // A record's position is that of the blank lines before it.
        let (line, start) = cells.position().map_or((1, 0), |position| (position.line(), position.byte() as usize));
        let blank = text.as_bytes()[start..].iter().take_while(|&&byte| byte == b'\n').count();
        Row { line: line as u32 + blank as u32, cells }
    });
    rows.filter(|row| row.filled() > 0)
}

/// The delimiter that splits the most rows, the header among them, to one width.
fn find_delimiter(text: &str) -> u8 {
    let agreeing = |delimiter: u8| {
        let sample: Vec<Row> = rows(text, delimiter, true).take(SAMPLE_ROWS).collect();
        let table = &sample[count_titles(&sample)..];
        let width = table
            .first()
            .filter(|header| header.filled() > 1 || header.is_corner_and_name())
            .map(|header| header.cells.len());
        table.iter().filter(|row| Some(row.cells.len()) == width).count()
    };
    let best = DELIMITERS.into_iter().rev().map(|delimiter| (agreeing(delimiter), delimiter)).max_by_key(|pair| pair.0);
    best.filter(|(rows, _)| *rows > 0).map_or(b',', |(_, delimiter)| delimiter)
}

/// A tab, unless no tab separates two values and another delimiter splits the first row: then it is CSV, misnamed.
///
/// Only the first row can show that, since a single column of sentences has commas too.
fn find_tsv_delimiter(text: &str) -> u8 {
    if rows(text, b'\t', false).any(|row| row.filled() > 1) {
        return b'\t';
    }
    let other = find_delimiter(text);
    let first = rows(text, other, true).find(|row| !row.is_comment());
    if first.is_some_and(|row| row.cells.len() > 1) { other } else { b'\t' }
}

/// How many rows are above the header: comments, and lone cells over a table whose header is all words.
fn count_titles(sample: &[Row]) -> usize {
    let has_labels = sample.iter().any(|row| row.filled() > 1 && !row.cells[0].is_empty());
    let is_title = |row: &Row| row.filled() == 1 && !(has_labels && row.is_corner_and_name());
    let titles = sample.iter().take_while(|row| is_title(row) || row.is_comment()).count();
    let words = |row: &Row| row.cells.iter().all(|cell| !cell.starts_with(|c: char| c.is_ascii_digit()));
    match &sample[titles..] {
        [header, first, ..] if words(header) && first.filled() > 1 => titles,
        _ => sample.iter().take_while(|row| row.is_comment()).count(),
    }
}
