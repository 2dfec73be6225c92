//! Where the rows go as they come: in order, and so that a sweep cut off at any moment leaves a sound file.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::table::{BYTE_ORDER_MARK, Table, to_csv};
use crate::output;

pub(super) struct Sink {
    out: Box<dyn Write>,
    /// The file, if it is one that can be written anew.
    path: Option<PathBuf>,
    /// Every run below this has been written.
    next: usize,
    /// How many columns of results the last header had.
    columns: Option<usize>,
    has_mark: bool,
    /// The runs of an earlier start that lie beyond a gap, and so come too early in the file for now.
    kept: Vec<usize>,
}

impl Sink {
    /// Rows for a pipe or a terminal, where a new column can only be shown by a new header.
    pub fn stream(out: impl Write + 'static) -> Self {
        Self { out: Box::new(out), path: None, next: 0, columns: None, has_mark: false, kept: Vec::new() }
    }

    /// Rows for the file at `path`, starting with those that `table` has.
    pub fn file(path: &Path, table: &Table) -> io::Result<Self> {
        let mut sink = Self { path: Some(path.canonicalize()?), ..Self::stream(io::sink()) };
        sink.kept = table.rows.keys().copied().collect();
        sink.next = sink.kept.iter().enumerate().take_while(|(index, run)| index == *run).count();
        sink.rewrite(table, sink.kept.clone())?;
        Ok(sink)
    }

    /// Writes the rows whose turn has come.
    pub fn advance(&mut self, table: &Table) -> io::Result<()> {
        let first = self.next;
        while table.rows.contains_key(&self.next) {
            self.next += 1;
        }
        let runs: Vec<_> = (first..self.next).filter(|run| self.kept.binary_search(run).is_err()).collect();
        self.append(table, &runs)
    }

    /// Writes the rows that were still waiting for an earlier one, and puts the file in order.
    pub fn close(mut self, table: &Table) -> io::Result<()> {
        if self.path.is_some() {
            return self.rewrite(table, table.rows.keys().copied());
        }
        let waiting: Vec<_> = table.rows.range(self.next..).map(|(run, _)| *run).collect();
        self.append(table, &waiting)
    }

    fn append(&mut self, table: &Table, runs: &[usize]) -> io::Result<()> {
        if runs.is_empty() {
            return Ok(());
        }
        let has_grown = self.columns.replace(table.columns.len()) != Some(table.columns.len());
        let header = has_grown.then(|| table.header());
        let text = to_csv(header.into_iter().chain(runs.iter().map(|&run| table.cells(run))))?;
        if self.path.is_some() && (has_grown || !(self.has_mark || text.is_ascii())) {
            let later: Vec<_> = self.kept.iter().copied().filter(|&run| run >= self.next).collect();
            return self.rewrite(table, (0..self.next).chain(later));
        }
        self.out.write_all(&text).and_then(|()| self.out.flush())
    }

    /// Replaces the file in one step, so that there is no moment at which it has lost a row.
    fn rewrite(&mut self, table: &Table, runs: impl IntoIterator<Item = usize>) -> io::Result<()> {
        let Some(path) = &self.path else { return Ok(()) };
        let text = to_csv([table.header()].into_iter().chain(runs.into_iter().map(|run| table.cells(run))))?;
        self.columns = Some(table.columns.len());
        self.has_mark = !text.is_ascii();
        let draft = output::draft_of(path);
        let mut file = File::create_new(&draft)?;
        let mark = if self.has_mark { BYTE_ORDER_MARK } else { "" };
        // Windows may refuse to replace a file that is open.
        self.out = Box::new(io::sink());
        let written = file.write_all(&[mark.as_bytes(), &text].concat());
        written.and_then(|()| output::replace(path, &draft)).inspect_err(|_| drop(fs::remove_file(&draft)))?;
        self.out = Box::new(file);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::{Sink, Table};
    use crate::batch::grid::Grid;
    use crate::batch::row::{Row, Status};

    #[test]
    fn a_row_waits_for_its_turn_but_is_kept_if_that_never_comes() {
        let file = tempfile::NamedTempFile::new().unwrap().into_temp_path();
        let grid = Grid::new(&[], 9.try_into().unwrap(), "1/1".parse().unwrap()).unwrap();
        let mut table = Table::new(&grid);
        let seeds = || fs::read_to_string(&file).unwrap().lines().skip(1).map(|row| &row[..1]).collect::<String>();
        for session in [[(1, ""), (0, "01"), (4, "01")], [(2, "0142"), (6, "0142"), (3, "01423")]] {
            let mut sink = Sink::file(&file, &table).unwrap();
            for (run, expected) in session {
                table.insert(run, Row::ended(1.0, Status::Finished, &[], |_| false));
                sink.advance(&table).unwrap();
                assert_eq!(seeds(), expected);
            }
            sink.close(&table).unwrap();
            assert_eq!(seeds(), table.rows.keys().map(ToString::to_string).collect::<String>());
        }
    }
}
