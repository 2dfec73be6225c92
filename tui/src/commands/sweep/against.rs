//! `--against`: how each result differs from an earlier sweep's, run by run.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::Path;

use ruleyard_lua::Diagnostic;

use super::table::{BYTE_ORDER_MARK, Table, as_we_wrote_it, key_column, parse_row};
use crate::batch::grid::{Combination, Grid};
use crate::batch::measure::Measure;
use crate::batch::row::{FIXED_COLUMNS, Row, Status, number, unmarked};
use crate::batch::stats::{self, Estimate};
use crate::batch::text::{clipped, decimals_for, fixed, in_columns, paragraph};
use crate::words::counted;

const HELP: &str = "give the file that an earlier `ruleyard sweep --out` wrote";

/// Where this sweep has the value of a key that the earlier one varied.
enum Source {
    Axis(usize),
    Set(String),
}

/// A key that the earlier sweep varied.
struct Key {
    source: Source,
    /// Each value that it had, by its own spelling and by its [`plain`] one.
    values: HashMap<String, String>,
}

impl Key {
    fn add(&mut self, value: &str) {
        if self.values.get(value).is_none_or(|known| known != value) {
            self.values.insert(value.into(), value.into());
            self.values.entry(plain(value)).or_insert_with(|| value.into());
        }
    }

    /// The earlier value that stands for this sweep's. Its own spelling comes first, since as text `1.1` is not `1.10`.
    fn earlier_value(&self, combination: &Combination) -> Option<String> {
        let value = match &self.source {
            Source::Axis(axis) => combination.values[*axis],
            Source::Set(value) => value,
        };
        self.values.get(value).or_else(|| self.values.get(&plain(value))).cloned()
    }
}

/// The rows of an earlier sweep.
pub(super) struct Earlier {
    name: String,
    keys: Vec<Key>,
    /// By values and seed.
    rows: HashMap<(Vec<String>, u64), Row>,
}

/// One spelling for `0.5` and `0.50`.
fn plain(value: &str) -> String {
    number(value).map_or_else(|| value.to_owned(), |number| (number + 0.0).to_string())
}

/// `text` up to an empty line, after which a sweep's standard output has its summary.
fn before_summary(text: &str) -> &str {
    let mut quoted = false;
    let mut end = 0;
    for line in text.split_inclusive('\n') {
        if !quoted && line.trim().is_empty() && text[end..].trim_start().lines().next().is_some_and(is_summary) {
            break;
        }
        quoted ^= line.matches('"').count() % 2 == 1;
        end += line.len();
    }
    &text[..end]
}

/// A row has a cell for each fixed column.
fn is_summary(line: &str) -> bool {
    line.split(',').count() < FIXED_COLUMNS.len()
}

impl Earlier {
    /// Refuses a file that is no sweep's, or that shares no run with `grid`.
    pub fn read(path: &Path, grid: &Grid, sets: &[(String, String)]) -> Result<Self, Diagnostic> {
        let name = path.display().to_string();
        let bytes =
            fs::read(path).map_err(|error| Diagnostic::usage(format!("cannot read `{name}`: {error}")).help(HELP))?;
        let text = str::from_utf8(&bytes)
            .map_err(|_| Diagnostic::usage(format!("`{name}` is not UTF-8")).help("save it as CSV in UTF-8"))?;
        let mut earlier = Self { name, keys: Vec::new(), rows: HashMap::new() };
        earlier.take_rows(before_summary(text.trim_start_matches(BYTE_ORDER_MARK)), grid, sets)?;
        if (0..grid.len).all(|run| earlier.row(grid, run).is_none()) {
            return Err(Diagnostic::usage(format!(
                "`{}` has no run with the values and seed of one of these",
                earlier.name
            ))
            .help("repeat the earlier sweep's --vary and --seeds"));
        }
        Ok(earlier)
    }

    fn take_rows(&mut self, text: &str, grid: &Grid, sets: &[(String, String)]) -> Result<(), Diagnostic> {
        let name = self.name.clone();
        let wrong = |why: String| Diagnostic::usage(format!("`{name}` is not a sweep's rows: {why}")).help(HELP);
        let mut reader = csv::ReaderBuilder::new().has_headers(false).flexible(true).from_reader(text.as_bytes());
        let mut records = reader.records().map(|record| record.map_err(|error| wrong(error.to_string())));
        let mut header = records.next().transpose()?.unwrap_or_default();
        let titles: Vec<_> = header.iter().collect();
        let keys = titles.windows(FIXED_COLUMNS.len()).position(|titles| titles == FIXED_COLUMNS);
        let keys = keys.ok_or_else(|| wrong(format!("its first line lacks {}", FIXED_COLUMNS.join(","))))?;
        for title in &titles[..keys] {
            let source = self.source(title, grid, sets)?;
            self.keys.push(Key { source, values: HashMap::new() });
        }
        for record in records {
            let record = record?;
            let line = record.position().map_or(0, csv::Position::line);
            // On standard output, a new result brings a new header.
            if record.get(keys) == Some(FIXED_COLUMNS[0]) {
                header = record;
                continue;
            }
            if record.iter().all(str::is_empty) {
                continue;
            }
            let cells: Vec<_> = record.iter().map(as_we_wrote_it).collect();
            let parsed = (cells.len() == header.len()).then(|| parse_row(&cells, &header, keys)).flatten();
            let (seed, row) = parsed.ok_or_else(|| wrong(format!("line {line} is no run")))?;
            let values: Vec<_> = cells[..keys].iter().map(|cell| unmarked(cell).to_owned()).collect();
            self.keys.iter_mut().zip(&values).for_each(|(key, value)| key.add(value));
            if self.rows.insert((values, seed), row).is_some() {
                return Err(wrong(format!("line {line} repeats a run")));
            }
        }
        Ok(())
    }

    fn source(&self, title: &str, grid: &Grid, sets: &[(String, String)]) -> Result<Source, Diagnostic> {
        let axis = grid.axes.iter().position(|axis| key_column(&axis.key) == title).map(Source::Axis);
        let set = || sets.iter().find(|(key, _)| key_column(key) == title).map(|(_, value)| Source::Set(value.clone()));
        axis.or_else(set).ok_or_else(|| {
            Diagnostic::usage(format!("`{}` varies `{}`, and this sweep does not", self.name, clipped(title)))
                .help("vary it too, or choose one of its values with --set")
        })
    }

    fn row(&self, grid: &Grid, run: usize) -> Option<&Row> {
        let combination = grid.combination(run);
        let values = self.keys.iter().map(|key| key.earlier_value(&combination)).collect::<Option<_>>()?;
        self.rows.get(&(values, combination.seed))
    }

    /// A line for each result, with its mean before and after, and the difference.
    pub fn compare(&self, table: &Table) -> String {
        let pair = |(&run, new)| Some((table.grid.combination(run).seed, self.row(table.grid, run)?, new));
        let pairs: Vec<Pair> = table.rows.iter().filter_map(pair).collect();
        let mut lines = vec![["result", "before", "after", "change", "95% interval", ""].map(String::from).into()];
        for measure in Measure::all(pairs.iter().flat_map(|&(_, old, new)| [old, new])) {
            lines.push([vec![clipped(&measure.name())], compared(&measure, &pairs)].concat());
        }
        let mut lines = in_columns(&lines, |column| (1..5).contains(&column));
        let failed = pairs.iter().filter(|(_, old, new)| [old.status, new.status].contains(&Status::Error)).count();
        let unpaired = table.rows.len() - pairs.len();
        lines.extend((failed > 0).then(|| format!("left out: {} in which a run failed", counted(failed, "pair"))));
        lines.extend((unpaired > 0).then(|| format!("left out: {} that it lacks", counted(unpaired, "run"))));
        paragraph(&format!("against {}, over {} of runs", self.name, counted(pairs.len() - failed, "pair")), &lines)
    }
}

/// A seed, and its row before and after.
type Pair<'a> = (u64, &'a Row, &'a Row);

/// The mean of the differences. Runs of one seed are alike, so the interval counts each seed as one sample.
fn mean_difference(samples: &[(u64, f64, f64)]) -> Estimate {
    let value = stats::mean(&samples.iter().map(|(_, old, new)| new - old).collect::<Vec<_>>()).value;
    let mut residuals = BTreeMap::<u64, f64>::new();
    for (seed, old, new) in samples {
        *residuals.entry(*seed).or_default() += new - old - value;
    }
    let runs_per_seed = samples.len() as f64 / residuals.len() as f64;
    stats::mean(&residuals.values().map(|residual| value + residual / runs_per_seed).collect::<Vec<_>>())
}

/// The cells after a measure's name.
fn compared(measure: &Measure, pairs: &[Pair]) -> Vec<String> {
    let both = |&(seed, old, new): &Pair| Some((seed, measure.sample(old)?, measure.sample(new)?));
    let samples: Vec<_> = pairs.iter().filter_map(both).collect();
    if samples.is_empty() {
        return ["-", "-", "-", "-", "no pair has it twice"].map(String::from).into();
    }
    let mean = |side: fn(&(u64, f64, f64)) -> f64| stats::mean(&samples.iter().map(side).collect::<Vec<_>>()).value;
    let (before, after) = (mean(|sample| sample.1), mean(|sample| sample.2));
    let Estimate { value, interval } = mean_difference(&samples);
    let width = interval.map_or(0.0, |(low, high)| high - low);
    // What rounding leaves of a change that is the same in every run.
    let width = if width <= before.abs().max(after.abs()) * 1e-12 { 0.0 } else { width };
    let (scale, decimals, unit) =
        if measure.is_share() { (100.0, 1, " points") } else { (1.0, decimals_for(width, value), "") };
    let signed = |value: f64| {
        let text = fixed(value * scale, decimals);
        if text.starts_with('-') { text } else { format!("+{text}") }
    };
    let verdict = match interval {
        _ if samples.iter().all(|(_, old, new)| old == new) => "same in every pair",
        Some((low, _)) if low > 0.0 => "higher",
        Some((_, high)) if high < 0.0 => "lower",
        Some(_) => "may be chance",
        None => "one seed only",
    };
    let interval = interval.map_or_else(|| "-".into(), |(low, high)| format!("{} to {}", signed(low), signed(high)));
    vec![measure.shown(before), measure.shown(after), signed(value) + unit, interval, verdict.into()]
}

#[cfg(test)]
mod tests {
    use super::mean_difference;
    use crate::batch::stats;

    #[test]
    fn runs_of_one_seed_count_as_one_sample() {
        let differences = [1.0, 2.0, 6.0];
        let thrice: Vec<_> = (0..9).map(|run| (run % 3, 10.0, 10.0 + differences[run as usize % 3])).collect();
        let (low, high) = mean_difference(&thrice).interval.unwrap();
        let expected = stats::mean(&differences).interval.unwrap();
        assert!((low - expected.0).abs() + (high - expected.1).abs() < 1e-9, "{low} to {high}");
    }
}
