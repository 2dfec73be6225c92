//! The rows of a sweep, and their form as CSV.

use std::collections::{BTreeMap, BTreeSet};
use std::io;

use csv::StringRecord;

use crate::batch::grid::{Combination, Grid};
use crate::batch::row::{FIXED_COLUMNS, Row, Status, number, plain_cell, unmarked};

/// Without it, Excel reads UTF-8 as a local code page.
pub(super) const BYTE_ORDER_MARK: &str = "\u{feff}";

pub(super) struct Table<'a> {
    pub grid: &'a Grid<'a>,
    /// By the number of the run.
    pub rows: BTreeMap<usize, Row>,
    /// The names of the results of all rows.
    pub columns: BTreeSet<String>,
}

impl<'a> Table<'a> {
    pub fn new(grid: &'a Grid<'a>) -> Self {
        Self { grid, rows: BTreeMap::new(), columns: BTreeSet::new() }
    }

    pub fn insert(&mut self, run: usize, row: Row) {
        for name in row.results.keys() {
            if !self.columns.contains(name) {
                self.columns.insert(name.clone());
            }
        }
        self.rows.insert(run, row);
    }

    pub fn header(&self) -> Vec<String> {
        let keys = self.grid.axes.iter().map(|axis| key_column(&axis.key));
        keys.chain(FIXED_COLUMNS.map(String::from)).chain(self.columns.iter().cloned()).collect()
    }

    pub fn cells(&self, run: usize) -> Vec<String> {
        let combination = self.grid.combination(run);
        let row = &self.rows[&run];
        let fixed = [combination.seed.to_string(), row.time.to_string(), row.status.name().into(), row.error.clone()];
        let results = self.columns.iter().map(|name| row.results.get(name).cloned().unwrap_or_default());
        combination.values.into_iter().map(plain_cell).chain(fixed).chain(results).collect()
    }

    /// Takes in the rows of an earlier start of this sweep, or says why `text` is something else.
    pub fn read(&mut self, text: &str) -> Result<(), String> {
        let text = text.trim_start_matches(BYTE_ORDER_MARK);
        let expected = self.header();
        let mut records =
            csv::ReaderBuilder::new().has_headers(false).from_reader(whole_records(text).as_bytes()).into_records();
        let header = records.next().transpose().map_err(|error| error.to_string())?.unwrap_or_default();
        let is_cut_header = header.is_empty() && text.bytes().zip(expected.join(",").bytes()).all(|(a, b)| a == b);
        if !is_cut_header && !header.iter().take(expected.len()).eq(&expected) {
            return Err(format!("its columns do not start with {}", expected.join(",")));
        }
        for record in records {
            let record = record.map_err(|error| error.to_string())?;
            let line = record.position().map_or(0, csv::Position::line);
            let cells: Vec<&str> = record.iter().map(as_we_wrote_it).collect();
            let (run, row) =
                self.parse(&cells, &header).ok_or_else(|| format!("line {line} is none of this sweep's runs"))?;
            if self.rows.contains_key(&run) {
                return Err(format!("line {line} repeats a run"));
            }
            self.insert(run, row);
        }
        Ok(())
    }

    fn parse(&self, cells: &[&str], header: &StringRecord) -> Option<(usize, Row)> {
        let keys = self.grid.axes.len();
        let (seed, row) = parse_row(cells, header, keys)?;
        let values = cells[..keys].iter().map(|cell| unmarked(cell)).collect();
        Some((self.grid.find(&Combination { values, seed })?, row))
    }
}

/// The seed and the row in a line's `cells`, of which the first so many are of varied `keys`.
pub(super) fn parse_row(cells: &[&str], header: &StringRecord, keys: usize) -> Option<(u64, Row)> {
    let [seed, time, status, error, ..] = cells.get(keys..)? else { return None };
    let status = Status::ALL.into_iter().find(|known| known.name() == *status)?;
    let results = header.iter().zip(cells).skip(keys + FIXED_COLUMNS.len()).filter(|(_, cell)| !cell.is_empty());
    let results = results.map(|(title, &cell)| (title.to_owned(), cell.to_owned())).collect();
    Some((seed.parse().ok()?, Row { time: number(time)?, status, error: (*error).to_owned(), results }))
}

/// The heading of a varied key's column.
pub(super) fn key_column(key: &str) -> String {
    plain_cell(&format!("{}{key}", if FIXED_COLUMNS.contains(&key) { "vary." } else { "" }))
}

/// A spreadsheet saves booleans in capitals.
pub(super) fn as_we_wrote_it(cell: &str) -> &str {
    match cell {
        "TRUE" => "true",
        "FALSE" => "false",
        other => other,
    }
}

/// `text` less a last record that was cut short.
fn whole_records(text: &str) -> &str {
    let mut quoted = false;
    let mut end = 0;
    for (offset, byte) in text.bytes().enumerate() {
        quoted ^= byte == b'"';
        if byte == b'\n' && !quoted {
            end = offset + 1;
        }
    }
    &text[..end]
}

pub(super) fn to_csv(records: impl IntoIterator<Item = Vec<String>>) -> io::Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    records.into_iter().try_for_each(|record| writer.write_record(record))?;
    writer.into_inner().map_err(csv::IntoInnerError::into_error)
}
