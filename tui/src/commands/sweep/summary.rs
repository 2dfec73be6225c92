//! What a sweep found: for each result, a table by combination, a histogram and the extreme runs.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use ruleyard_lua::printable;

use super::effects;
use super::table::Table;
use crate::batch::measure::MAX_LABELS;
use crate::batch::row::{Status, number, unmarked};
use crate::batch::runner::Runner;
use crate::batch::stats::{self, Estimate};
use crate::batch::text::{aligned, clipped, decimals_for, fixed, paragraph, short};
use crate::words::counted;

const MAX_COMBINATIONS: usize = 200;
/// With several keys varied, a summary longer than this is made brief.
const MAX_LINES: usize = 72;
const MAX_ERRORS: usize = 3;
const MAX_BAR_WIDTH: usize = 40;
const NO_RESULT: &str = "(none)";

/// Paragraphs for a terminal, free of control codes.
pub(super) fn paragraphs(table: &Table, runner: &Runner) -> Vec<String> {
    let effects = effects::paragraphs(table);
    let with_results = |is_brief| {
        let summary = Summary { table, runner, is_brief };
        [vec![summary.counts()], effects.clone(), summary.results()].concat()
    };
    let whole = with_results(false);
    let lines: usize = whole.iter().map(|paragraph| paragraph.lines().count() + 1).sum();
    if effects.is_empty() || lines <= MAX_LINES { whole } else { with_results(true) }
}

struct Summary<'a> {
    table: &'a Table<'a>,
    runner: &'a Runner<'a>,
    /// Whether each result has one line for all combinations together, and no histogram.
    is_brief: bool,
}

impl Summary<'_> {
    fn results(&self) -> Vec<String> {
        let rows = &self.table.rows;
        let sound = || rows.iter().filter(|(_, row)| row.status != Status::Error);
        let mut paragraphs = Vec::new();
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
        if let Some(stats::Histogram { start, width, counts }) = stats::histogram(&values).filter(|_| !self.is_brief) {
            let decimals = (-width.log10().floor()).max(0.0) as usize;
            let edge = |bin: usize| format!("from {}", fixed(start + width * bin as f64, decimals));
            lines.push(String::new());
            lines.extend(bars(counts.iter().enumerate().map(|(bin, &count)| (edge(bin), count)).collect()));
        }
        let (low, high) = stats::extremes(&values);
        lines.extend((!self.is_brief).then(String::new));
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
        if !self.is_brief {
            lines.push(String::new());
            lines.extend(bars(counts));
        }
        if let [_, .., rarest] = &ranked[..] {
            lines.extend((!self.is_brief).then(String::new));
            lines.push(format!("rarest {}: {}", clipped(rarest.text), self.command(rarest.first_run)));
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
        let shown = if self.is_brief { 0 } else { grid.axes.len() };
        let values_of = |run: usize| grid.combination(run).values.into_iter().take(shown);
        let keys = grid.axes[..shown].iter().map(|axis| &*axis.key);
        let mut lines = vec![keys.chain(["runs"]).chain(titles.iter().copied()).map(clipped).collect()];
        let mut combinations = samples.chunk_by(|a, b| values_of(a.0).eq(values_of(b.0)));
        for combination in combinations.by_ref().take(MAX_COMBINATIONS) {
            let values: Vec<_> = combination.iter().map(|&(_, value)| value).collect();
            let varied = values_of(combination[0].0).map(clipped);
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

fn bars(counts: Vec<(String, usize)>) -> Vec<String> {
    let max_count = counts.iter().map(|&(_, count)| count).max().unwrap_or(0).max(1);
    let lengths: Vec<_> = counts.iter().map(|(_, count)| (count * MAX_BAR_WIDTH).div_ceil(max_count)).collect();
    let cells: Vec<_> = counts.into_iter().map(|(label, count)| vec![label, count.to_string()]).collect();
    let bar = |(line, length)| format!("{line} {}", "█".repeat(length)).trim_end().to_owned();
    aligned(&cells).into_iter().zip(lengths).map(bar).collect()
}
