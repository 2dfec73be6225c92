//! What a sweep found: for each result, a table by combination, a histogram and the extreme runs.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use ruleyard_lua::printable;
use unicode_width::UnicodeWidthStr;

use super::row::{Status, number, unmarked};
use super::runner::Runner;
use super::stats::{self, Estimate};
use super::table::Table;
use crate::words::counted;

const MAX_COMBINATIONS: usize = 200;
const MAX_LABELS: usize = 6;
const MAX_ERRORS: usize = 3;
const MAX_BAR_WIDTH: usize = 40;
const NO_RESULT: &str = "(none)";

pub(super) struct Summary<'a> {
    pub table: &'a Table<'a>,
    pub runner: &'a Runner<'a>,
}

impl Summary<'_> {
    /// Paragraphs for a terminal, free of control codes.
    pub fn paragraphs(&self) -> Vec<String> {
        let rows = &self.table.rows;
        let sound = || rows.iter().filter(|(_, row)| row.status != Status::Error);
        let mut paragraphs = vec![self.counts()];
        let times: Vec<_> = sound().map(|(&run, row)| (run, row.time)).collect();
        if times.iter().any(|&(_, time)| time != times[0].1) {
            paragraphs.push(self.numbers("time", &times));
        }
        for name in &self.table.columns {
            let cells: Vec<_> = sound().map(|(&run, row)| (run, row.results.get(name).map(String::as_str))).collect();
            let numbers: Vec<_> = cells.iter().filter_map(|&(run, cell)| Some((run, number(cell?)?))).collect();
            let has_text = cells.iter().any(|(_, cell)| cell.is_some_and(|cell| number(cell).is_none()));
            if !numbers.is_empty() {
                paragraphs.push(self.numbers(unmarked(name), &numbers));
            }
            if has_text {
                let labels: Vec<_> = cells.iter().map(|&(run, cell)| (run, label(cell))).collect();
                paragraphs.push(self.shares(unmarked(name), &labels));
            }
        }
        paragraphs.extend(self.errors());
        paragraphs
    }

    fn counts(&self) -> String {
        let count = |status: Status| self.table.rows.values().filter(|row| row.status == status).count();
        let [finished, timeout, error] = Status::ALL.map(count);
        format!("{}: {finished} finished, {timeout} timed out, {error} failed", counted(self.table.rows.len(), "run"))
    }

    fn numbers(&self, name: &str, samples: &[(usize, f64)]) -> String {
        let mut lines = self.by_combination(samples, &["mean", "95% interval", "min", "max"], |values| {
            let Estimate { value, interval } = stats::mean(values);
            let (low, high) = stats::extremes(values);
            let decimals = decimals_for(interval.map_or(0.0, |(low, high)| high - low), value);
            let interval = interval.map(|(low, high)| format!("{} to {}", fixed(low, decimals), fixed(high, decimals)));
            vec![fixed(value, decimals), interval.unwrap_or_else(|| "-".into()), short(low), short(high)]
        });
        let values: Vec<_> = samples.iter().map(|&(_, value)| value).collect();
        if let Some(stats::Histogram { start, width, counts }) = stats::histogram(&values) {
            let decimals = (-width.log10().floor()).max(0.0) as usize;
            let edge = |bin: usize| format!("from {}", fixed(start + width * bin as f64, decimals));
            lines.push(String::new());
            lines.extend(bars(counts.iter().enumerate().map(|(bin, &count)| (edge(bin), count)).collect()));
        }
        let (low, high) = stats::extremes(&values);
        lines.push(String::new());
        let ends = if low == high { vec![("always", low)] } else { vec![("lowest ", low), ("highest", high)] };
        for (end, value) in ends {
            let first = samples.iter().filter(|sample| sample.1 == value).take(1);
            lines.extend(first.map(|&(run, _)| format!("{end} {}: {}", short(value), self.command(run))));
        }
        paragraph(name, &lines)
    }

    fn shares(&self, name: &str, samples: &[(usize, &str)]) -> String {
        let ranked = ranked(samples);
        let mut shown: Vec<_> = ranked.iter().take(MAX_LABELS).map(|group| group.text).collect();
        shown.sort_by_key(|&label| (label == NO_RESULT, label));
        let mut lines = self.by_combination(samples, &shown, |labels| {
            let cell = |label: &&str| {
                let share = stats::share(labels.iter().filter(|it| *it == label).count(), labels.len());
                let (low, high) = share.interval.unwrap_or_default();
                format!("{:.1}% ({:.0} to {:.0})", share.value * 100.0, low * 100.0, high * 100.0)
            };
            shown.iter().map(cell).collect()
        });
        let mut counts: Vec<_> =
            ranked.iter().take(MAX_LABELS).map(|group| (clipped(group.text), group.count)).collect();
        if let Some(rest @ [_, ..]) = ranked.get(MAX_LABELS..) {
            counts.push((format!("({})", counted(rest.len(), "other")), rest.iter().map(|group| group.count).sum()));
        }
        lines.push(String::new());
        lines.extend(bars(counts));
        if let [_, .., rarest] = &ranked[..] {
            lines.extend([
                String::new(),
                format!("rarest {}: {}", clipped(rarest.text), self.command(rarest.first_run)),
            ]);
        }
        paragraph(name, &lines)
    }

    fn errors(&self) -> Option<String> {
        let failed = self.table.rows.iter().filter(|(_, row)| row.status == Status::Error);
        let ranked = ranked(&failed.map(|(&run, row)| (run, unmarked(&row.error))).collect::<Vec<_>>());
        let mut lines = Vec::new();
        for group in ranked.iter().take(MAX_ERRORS) {
            lines.push(format!("{}: {}", counted(group.count, "run"), printable(group.text)));
            lines.push(format!("  {}", self.command(group.first_run)));
        }
        if ranked.len() > MAX_ERRORS {
            lines.push(format!("and {}", counted(ranked.len() - MAX_ERRORS, "other error")));
        }
        (!lines.is_empty()).then(|| paragraph("errors", &lines))
    }

    /// A table with a line for each combination of the varied values: its number of runs, and the `cells` for its
    /// samples.
    fn by_combination<T: Copy>(
        &self,
        samples: &[(usize, T)],
        titles: &[&str],
        cells: impl Fn(&[T]) -> Vec<String>,
    ) -> Vec<String> {
        let grid = self.table.grid;
        let keys = grid.axes.iter().map(|axis| &*axis.key);
        let mut lines = vec![keys.chain(["runs"]).chain(titles.iter().copied()).map(clipped).collect()];
        let mut combinations = samples.chunk_by(|a, b| grid.combination(a.0).values == grid.combination(b.0).values);
        for combination in combinations.by_ref().take(MAX_COMBINATIONS) {
            let values: Vec<_> = combination.iter().map(|&(_, value)| value).collect();
            let varied = grid.combination(combination[0].0).values.into_iter().map(clipped);
            lines.push(varied.chain([combination.len().to_string()]).chain(cells(&values)).collect());
        }
        let mut lines = aligned(&lines);
        let more = combinations.count();
        lines.extend((more > 0).then(|| format!("and {more} more, which are in the rows")));
        lines
    }

    fn command(&self, run: usize) -> String {
        self.runner.command(&self.table.grid.combination(run))
    }
}

fn label(cell: Option<&str>) -> &str {
    cell.map_or(NO_RESULT, |cell| if number(cell).is_some() { "(a number)" } else { unmarked(cell) })
}

/// The runs that gave one text.
struct Group<'a> {
    text: &'a str,
    count: usize,
    first_run: usize,
}

/// Commonest first.
fn ranked<'a>(samples: &[(usize, &'a str)]) -> Vec<Group<'a>> {
    let mut groups = BTreeMap::new();
    for &(first_run, text) in samples {
        groups.entry(text).or_insert(Group { text, count: 0, first_run }).count += 1;
    }
    let mut groups: Vec<_> = groups.into_values().collect();
    groups.sort_by_key(|group| Reverse(group.count));
    groups
}

fn paragraph(title: &str, lines: &[String]) -> String {
    let indented = lines.iter().map(|line| if line.is_empty() { String::new() } else { format!("  {line}") });
    [printable(title).into_owned()].into_iter().chain(indented).collect::<Vec<_>>().join("\n")
}

fn bars(counts: Vec<(String, usize)>) -> Vec<String> {
    let max_count = counts.iter().map(|&(_, count)| count).max().unwrap_or(0).max(1);
    let lengths: Vec<_> = counts.iter().map(|(_, count)| (count * MAX_BAR_WIDTH).div_ceil(max_count)).collect();
    let cells: Vec<_> = counts.into_iter().map(|(label, count)| vec![label, count.to_string()]).collect();
    let bar = |(line, length)| format!("{line} {}", "█".repeat(length)).trim_end().to_owned();
    aligned(&cells).into_iter().zip(lengths).map(bar).collect()
}

/// Lines of cells, with each column set flush right.
fn aligned(lines: &[Vec<String>]) -> Vec<String> {
    let columns = lines.first().map_or(0, Vec::len);
    let widths: Vec<_> =
        (0..columns).map(|column| lines.iter().map(|line| line[column].width()).max().unwrap_or(0)).collect();
    let padded = |(cell, width): (&String, &usize)| " ".repeat(width - cell.width()) + cell;
    lines.iter().map(|line| line.iter().zip(&widths).map(padded).collect::<Vec<_>>().join("  ")).collect()
}

fn clipped(text: &str) -> String {
    const MAX_CHARS: usize = 30;
    let text = printable(text);
    text.char_indices().nth(MAX_CHARS).map_or_else(|| text.to_string(), |(end, _)| format!("{}…", &text[..end]))
}

/// Enough decimals for two digits of an interval's `width`; with no width, for the digits of the `value` itself.
fn decimals_for(width: f64, value: f64) -> usize {
    if width > 0.0 {
        return (1.0 - width.log10().floor()).max(0.0) as usize;
    }
    short(value).split_once('.').map_or(0, |(_, decimals)| decimals.len())
}

fn fixed(value: f64, decimals: usize) -> String {
    if value.abs() >= 1e15 || decimals > 12 || (value != 0.0 && value.abs() < 1e-12) {
        return format!("{value:.3e}");
    }
    let text = format!("{value:.decimals$}");
    if number(&text) == Some(0.0) { text.replace('-', "") } else { text }
}

/// To four significant digits, or the nearest whole number, without zeros at the end.
fn short(value: f64) -> String {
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
